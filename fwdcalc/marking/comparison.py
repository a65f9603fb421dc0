"""Testing hypotheses against a sheet, cell by cell, and solving for a number that was miscopied.

There are two ways to carry a value on to the next step: in a calculator, with every digit; or on paper.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array, Mask, Matrix, Vector
from fwdcalc.core.graph import PassOn
from fwdcalc.core.steps import Quantity
from fwdcalc.marking.hypotheses import Hypothesis, Unsolved, predictions
from fwdcalc.marking.mistakes.record import FreeNumber, Variant, variant
from fwdcalc.marking.verdicts import Attempt
from fwdcalc.marking.written import digits_kept, roundness

MAX_CELLS = 200_000  # in one step, under all the hypotheses that are worked together
_NUDGE, _SECANT_STEPS, _CLOSE_ENOUGH = 0.01, 3, 1e-4
_NO_MISTAKE = variant("")
NO_SAMPLE = -1  # the row of a cell that is of all the samples, as a weight's gradient is


class Outcomes(NamedTuple):
    """How each of some hypotheses fares in each written cell: (hypotheses, cells)."""

    moves: Matrix  # how far it takes the cell from what the writer should have had
    reproduces: Mask  # it changes a wrong cell, and to the value written
    contradicts: Mask  # it changes a cell to some other value than that written
    is_near: Mask  # it changes the cell by no more than twice the cell's error
    choices: Matrix  # how many values that near could be told apart, of which it had to hit one


class Comparison:
    """One sheet's written cells in a single row, in the order of the pass."""

    def __init__(self, attempt: Attempt) -> None:
        self._graph, self._written = attempt.graph, attempt.written
        self._digits, steps = digits_kept(attempt.graph, attempt.written), attempt.written.values()
        self._values = self.in_a_row([step.values for step in steps])
        self._expected = self.in_a_row([step.expected for step in steps])
        self._unit = self.in_a_row([step.unit for step in steps])
        self._slack = self.in_a_row([step.slack for step in steps])
        self.wrong = self.in_a_row(list(attempt.wrong.values())).astype(bool)
        places = {quantity: np.argwhere(step.shown).tolist() for quantity, step in attempt.written.items()}
        self.cells = [(quantity, row, column) for quantity in places for row, column in places[quantity]]
        self.rows = np.array([row if "sample" in q.step.axes else NO_SAMPLE for q, row, _ in self.cells])
        self._step_of = np.repeat(np.arange(len(places)), [*map(len, places.values())])  # for each cell

    def in_a_row(self, steps: Sequence[Array] | Sequence[Mask]) -> Array:
        """The written cells of a matrix for each written step. Any axes in front stay there."""
        pairs = zip(steps, self._written.values(), strict=True)
        return np.concatenate([values[..., step.shown] for values, step in pairs], axis=-1)

    def by_step(self, chosen: Mask) -> dict[Quantity, Mask]:
        """Lay some cells of the row out again, as a matrix for each step."""
        masks = {quantity: np.zeros_like(step.shown) for quantity, step in self._written.items()}
        for quantity, row, column in compress(self.cells, chosen):
            masks[quantity][row, column] = True
        return masks

    def wrong_in_steps_of(self, chosen: Mask) -> int:
        """How many cells are wrong in the steps that these cells are in."""
        return int(self.wrong[np.isin(self._step_of, self._step_of[chosen])].sum())

    def shows_step_before(self, chosen: Mask) -> bool:
        """Whether the sheet has the step before the first of these cells, unless none is asked for."""
        first, _, _ = self.cells[chosen.argmax()]
        before = [each for each in self._graph.order[: self._graph.order.index(first)] if each.step.asked]
        return not before or before[-1] in self._written

    def test(self, hypotheses: Sequence[Hypothesis]) -> Outcomes:
        """How each hypothesis fares. A value agrees with one if it is near either way of carrying it out."""
        variants = [each.variant for each in hypotheses]
        predicted = self._predicted(variants, self._by_both_ways, ways=2)
        in_calculator, on_paper = predicted
        midway, margins = (in_calculator + on_paper) / 2, self._margins(in_calculator, on_paper)
        agrees = (np.abs(self._values - midway) <= margins) | (self._values == in_calculator)

        without_mistake = self._predicted([_NO_MISTAKE], self._by_both_ways, ways=2)
        is_either_finite = np.isfinite(predicted) | np.isfinite(without_mistake)
        moves = np.where(is_either_finite, predicted - without_mistake, 0)
        changes = ~(np.abs(moves).min(axis=0) <= self._slack + self._unit / 100)  # visibly, by both ways
        exact_moves = moves[0]  # in the calculator
        reach = 2 * np.abs(self._values - self._expected)
        return Outcomes(
            moves=exact_moves,
            reproduces=self.wrong & changes & agrees,
            contradicts=changes & ~agrees,
            is_near=changes & (np.abs(exact_moves) <= reach),
            choices=self._choices(reach, margins),
        )

    def solved(self, unsolved: Sequence[Unsolved]) -> Iterator[Hypothesis]:
        """Each hypothesis with the number, as short as those around it, that would give its wrongest cell."""
        solutions = self._solutions([each.number for each in unsolved]).tolist() if unsolved else []
        for each, solution in zip(unsolved, solutions, strict=True):
            true, decimals = each.number.true, each.number.decimals
            taken = round(solution, decimals)
            if np.isfinite(taken) and taken not in (0, round(true, decimals)):
                within = 2 * abs(taken - true)  # it could as well have tried any so near, on either side
                yield each.taken_as(taken, tries=2 * within * 10**decimals)

    def _margins(self, in_calculator: Matrix, on_paper: Matrix) -> Matrix:
        """The gap between the two ways, half a unit for rounding, and a unit more if digits may be cut."""
        is_exact = np.abs(in_calculator - np.rint(in_calculator / self._unit) * self._unit) <= self._slack
        between_the_ways = np.nan_to_num(np.abs(in_calculator - on_paper))
        return between_the_ways + self._slack + self._unit * np.where(is_exact, 0.5, 1.5)

    def _choices(self, reach: Vector, margins: Matrix) -> Matrix:
        """How many values within `reach` of the right one could be told apart, in each cell."""
        grain = np.minimum(roundness(self._values, self._slack), roundness(self._expected, self._slack))
        choices = np.fmax(1, 2 * reach / np.fmax(grain, 2 * margins))
        activations = (self._graph.recipes[quantity].activation for quantity, _, _ in self.cells)
        can_be_zero = np.array([bool(g and g.is_exact) for g in activations])
        step_is_all_zeros = ~np.isin(self._step_of, self._step_of[self._values != 0])
        is_cheap = (self._values == 0) & (can_be_zero | step_is_all_zeros)  # many a mistake gives such a 0
        return np.where(is_cheap, np.fmin(choices, 2), choices)

    def _solutions(self, free: Sequence[FreeNumber]) -> Vector:
        """Solve for each number by the secant method, on the wrong cell that it moves most; NaN if none."""

        def moves_at(numbers: Vector) -> Matrix:
            """How far each cell moves, with each number taken so: (numbers, cells)."""
            tried = [each.taken_as(value) for each, value in zip(free, numbers.tolist(), strict=True)]
            moves = self._predicted(tried, self._as_written, ways=1)[0] - self._expected
            return np.nan_to_num(moves, posinf=0, neginf=0)

        x0, f0 = np.array([each.true for each in free], dtype=float), np.zeros(len(free))  # f is the move
        x1 = x0 + _NUDGE
        moves = moves_at(x1)
        cell_of = np.abs(moves * self.wrong).argmax(axis=1)  # for each number
        error_there = (self._values - self._expected)[cell_of]
        for _ in range(_SECANT_STEPS):
            f1 = moves[np.arange(len(free)), cell_of]
            x2 = x1 + np.nan_to_num((error_there - f1) * (x1 - x0) / (f1 - f0), posinf=0, neginf=0)
            x0, f0, x1 = x1, f1, x2
            if (np.abs(x1 - x0) <= _CLOSE_ENOUGH).all():
                break
            moves = moves_at(x1)
        return np.where(self.wrong[cell_of] & (f1 != 0), x1, np.nan)

    def _predicted(self, variants: Sequence[Variant], pass_on: PassOn, ways: int) -> Array:
        """What would be written after each mistake, by each way of carrying: (ways, variants, cells)."""
        size = max(1, MAX_CELLS // self._graph.largest)
        batches = [np.empty((0, ways, len(self.cells)))]
        for batch in (variants[start : start + size] for start in range(0, len(variants), size)):
            steps = predictions(self._graph, batch, pass_on, ways)
            shown = islice((values for each, values in steps if each in self._written), len(self._written))
            for_each = [np.broadcast_to(values, (len(batch), *values.shape[1:])) for values in shown]
            batches.append(self.in_a_row(for_each))
        return np.concatenate(batches).swapaxes(0, 1)

    def _as_written(self, quantity: Quantity, values: Array) -> Array:
        """A step with the sheet's own values in it, wherever it shows any."""
        return self._written[quantity].filled(values) if quantity in self._written else values

    def _by_both_ways(self, quantity: Quantity, values: Array) -> Array:
        """What the next step receives: (variants, ways, samples, neurons)."""
        in_calculator, on_paper = values[:, 0], values[:, 1]
        if quantity in self._digits and self._graph.is_rounded_by_hand(quantity):
            unit = self._digits[quantity].unit
            on_paper = np.rint(on_paper / unit) * unit
        if step := self._written.get(quantity):  # a calculator keeps its digits if they are what was written
            is_retyped = step.shown & ~(np.abs(in_calculator - step.values) < step.unit)
            in_calculator = np.where(is_retyped, step.values, in_calculator)
        return np.stack([in_calculator, self._as_written(quantity, on_paper)], axis=1)
