"""Which other students' problems a sheet fits, if it does not fit its own.

Its values are compared with every problem's at once. A likeness counts only if chance, with every sheet of
the class tried against every problem, would give one like it in under one class in a hundred.
"""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from fwdcalc.core.arrays import Mask, Vector
from fwdcalc.core.sheet import Sheet
from fwdcalc.core.steps import forward_steps
from fwdcalc.core.trace import Trace

FALSE_ALARMS = 0.01  # in a whole class
FITS, FITS_NOT = 0.7, 0.35  # the shares of a sheet's values that are a problem's own


class Problems:
    """A class's true values: a row for each student, and a column for each cell of a full sheet."""

    def __init__(self, traces: Mapping[str, Trace]) -> None:
        shapes = {name: (len(trace.X), trace.network.sizes) for name, trace in traces.items()}
        [(usual, _)] = Counter(shapes.values()).most_common(1)  # a teacher may have edited some
        self._rows = {name: row for row, name in enumerate(n for n in shapes if shapes[n] == usual)}
        self._asked = [each for each in forward_steps(len(usual[1]) - 1) if each.step.asked]
        steps = [np.array([traces[name].value(each).ravel() for name in self._rows]) for each in self._asked]
        self._values = np.hstack(steps)
        self._starts = dict(zip(self._asked, np.cumsum([0, *(len(step.T) for step in steps)]), strict=False))
        # How far students' values of one cell lie apart: a bell curve is 2.5 deviations wide on average.
        self._spreads = np.hstack([[2.5 * step.var(axis=0).mean() ** 0.5] * len(step.T) for step in steps])

    def matches(self, student: str, sheet: Sheet) -> tuple[str, ...]:
        if student not in self._rows:
            return ()
        columns, values, tolerances, chances = self._written(sheet)
        own = np.abs(self._values[self._rows[student], columns] - values) <= tolerances
        if not columns or own.mean() > FITS_NOT:
            return ()
        agrees = np.abs(self._values[:, columns] - values) <= tolerances  # (students, written values)
        rows = np.flatnonzero(agrees.mean(axis=1) >= FITS).tolist()
        rows = [row for row in rows if self._is_beyond_chance(agrees[row] & ~own, chances)]
        names = list(self._rows) if rows else []
        return tuple(sorted(names[row] for row in rows))

    def _is_beyond_chance(self, agrees: Mask, chances: Vector) -> bool:
        telling = chances < 1
        ways = math.comb(int(telling.sum()), int((telling & agrees).sum()))  # to pick the values that agree
        expected = math.log(ways * len(self._rows) ** 2) + np.log(chances[agrees]).sum()
        return bool(expected < math.log(FALSE_ALARMS))

    def _written(self, sheet: Sheet) -> tuple[list[int], Vector, Vector, Vector]:
        """Each value's column, the value, how near it must be, and how often chance comes that near."""
        columns, found = [], []
        told: set[tuple[int, int]] = set()  # an a tells nothing more once its z is known
        for quantity in self._asked:
            answers = (answer for row in sheet.steps.get(quantity, ()) for answer in row)
            for cell, answer in enumerate(answers):
                column = self._starts[quantity] + cell
                if answer is None or not answer.value or not math.isfinite(answer.value):
                    continue  # a 0 is anyone's, after a ReLU
                tolerance = 1.5 * 10.0 ** -min(max(answer.decimals or 0, 2), 4)
                digits = len(f"{answer.value:.6f}".rstrip("0").partition(".")[2])
                width = max(2 * tolerance, 10.0**-digits)  # 0.5000 is as easy to hit as 0.5
                is_news = (quantity.layer, cell) not in told and width < self._spreads[column]
                told.add((quantity.layer, cell))
                columns.append(column)
                found.append((answer.value, tolerance, width / self._spreads[column] if is_news else 1.0))
        values, tolerances, chances = np.array(found).reshape(-1, 3).T
        return columns, values, tolerances, chances
