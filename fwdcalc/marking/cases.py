"""The case against each suspect: which cells it explains, and its odds against chance.

Chance is any error that no suspect stands for.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Integers, Mask, Matrix
from fwdcalc.core.steps import A, Quantity, Z
from fwdcalc.errors import counted
from fwdcalc.marking.chance import chance_of_digit_slip
from fwdcalc.marking.evidence import SLIP_ON_TOP, Evidence
from fwdcalc.marking.mistakes.activations import too_few_digits
from fwdcalc.marking.mistakes.record import variant
from fwdcalc.marking.mistakes.slips import digit_slip
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.suspects import Suspect
from fwdcalc.marking.verdicts import Verdicts
from fwdcalc.marking.written import Page

UNLISTED = 6.0  # the weight of chance
IN_ONE_SAMPLE, IN_ONE_CELL = 0.05, 0.15  # the shares of a misunderstanding that are made only there
SLIP_IN_ONE_SAMPLE = 0.5
MAX_PLACES = 10  # samples or cells, in each of which one suspect is tried alone
SECOND_ERROR = 0.2  # how much rarer a sheet with two errors is, and again if both are in one step
SHORT, WHOLE = 10.0, 0.3  # how much more often than other mistakes a value is written too short, or whole


class Case(NamedTuple):
    suspect: Suspect
    explains: Mask  # (samples, cells), with the written steps side by side
    odds: float  # their logarithm


class Examiner:
    """Makes the cases on one sheet."""

    def __init__(self, steps: Steps, page: Page, verdicts: Verdicts) -> None:
        self._steps, self._page, self._verdicts = steps, page, verdicts
        self.evidence = Evidence(steps, page, verdicts)
        widths = [written.shown.shape[1] for written in page.values()]
        self._starts = np.cumsum([0, *widths[:-1]])
        self._columns = [
            (each.layer, j) for each, width in zip(page, widths, strict=True) for j in range(width)
        ]
        self._cells_shown, self._cells_wrong = map(self._counts, (self.evidence.shown, self.evidence.wrong))

    def by_step(self, cells: Mask) -> dict[Quantity, Mask]:
        return dict(zip(self._page, np.split(cells, self._starts[1:], axis=1), strict=True))

    def cases(self, suspects: Sequence[Suspect]) -> Iterator[Case]:
        """Against each suspect on the whole sheet; and in one sample or one cell, if it can be made so."""
        for batch, evidence in self.evidence.of(suspects):
            for index in np.flatnonzero((evidence > 0).any(axis=(1, 2))).tolist():
                yield from self._against(batch[index], evidence[index])

    def digit_slips(self) -> Iterator[Case]:
        for index, (quantity, written) in enumerate(self._page.items()):
            wrong = self._verdicts[quantity].wrong
            if likelihood := chance_of_digit_slip(written, wrong):
                what = f"a value of {self._steps.name(quantity)} had one digit wrong, or two swapped"
                prior = digit_slip.weight / len(self._page) / self._cells_shown[index]
                suspect = Suspect(digit_slip, (max(quantity.layer, 1),), variant(what), prior)
                row, column = np.argwhere(wrong)[0]
                cell = self._only(row, self._starts[index] + column)
                yield self._case(suspect, cell, math.log(likelihood / self.evidence.chance[cell].item()), 1)

    def short_values(self, min_decimals: int) -> Iterator[Case]:
        """Wrong cells that would be right, were they not written with too few decimals.

        Longer values in the same step speak against it: then these may just have lost their zeros.
        """
        evidence = self.evidence
        typed = np.hstack([written.typed_decimals for written in self._page.values()])
        is_near = np.abs(evidence.values - evidence.expected) <= 0.5000001 * 10.0**-typed
        short = evidence.wrong & (typed < min_decimals) & is_near
        if not short.any():
            return
        longer = self._counts(evidence.shown & (typed >= min_decimals))[self._counts(short) > 0]
        layers = tuple({max(q.layer, 1): 0 for q, cells in self.by_step(short).items() if cells.any()})
        what = f"values were written with fewer than the {counted(min_decimals, 'decimal')} needed"
        prior = too_few_digits.weight * (SHORT if typed[short].any() else WHOLE)
        total = -np.log(evidence.chance[short]).sum() + SLIP_ON_TOP * longer.sum()
        yield self._case(Suspect(too_few_digits, layers, variant(what), prior), short, total, 1)

    def _against(self, suspect: Suspect, cells: Matrix) -> Iterator[Case]:
        samples, alone = cells.any(axis=1).sum(), 0.0
        if samples > 1:
            alone = SLIP_IN_ONE_SAMPLE if suspect.kind.is_slip else IN_ONE_SAMPLE
        if cells.sum() > 0:
            yield self._case(suspect, cells > 0, cells.sum(), 1 - alone)
        if alone:
            yield from islice(self._in_one_sample(suspect, cells, alone / samples), MAX_PLACES)
        if suspect.kind.in_one_cell and len(suspect.layers) == 1 and cells.min() < 0:
            share = IN_ONE_CELL / np.count_nonzero(cells)
            yield from islice(self._in_one_cell(suspect, cells, share), MAX_PLACES)

    def _in_one_sample(self, suspect: Suspect, cells: Matrix, share: float) -> Iterator[Case]:
        """One cell is too little to show a misunderstanding that the other samples contradict."""
        is_enough = (cells > 0).sum(axis=1) > (not suspect.kind.is_slip)
        for row in np.flatnonzero(is_enough & (cells.sum(axis=1) > 0)).tolist():
            explains = (cells > 0) & self._only(row, slice(None))
            yield self._case(suspect._replace(only=f"sample {row + 1}"), explains, cells[row].sum(), share)

    def _in_one_cell(self, suspect: Suspect, cells: Matrix, share: float) -> Iterator[Case]:
        for row, column in np.argwhere(cells > 0).tolist():
            layer, neuron = self._columns[column]
            if suspect.layers == (layer,):
                place = f"neuron {neuron + 1}" + f" of sample {row + 1}" * (len(cells) > 1)
                yield self._case(
                    suspect._replace(only=place), self._only(row, column), cells[row, column], share
                )

    def _case(self, suspect: Suspect, explains: Mask, evidence: float, share: float) -> Case:
        prior = suspect.prior * share * (1 if self._is_seen(suspect) else suspect.kind.if_unseen)
        return Case(suspect, explains, float(evidence + np.log(prior / self._chance_of_place(explains))))

    def _is_seen(self, suspect: Suspect) -> bool:
        """Whether the sheet has the Z or the A in which the suspect would first show."""
        changed = (change.quantity for change in suspect.variant.changes[:1])
        return all(Quantity(A if step == A else Z, layer) in self._page for step, layer in changed)

    def _chance_of_place(self, explains: Mask) -> float:
        """The weight of an unlisted error in just these cells. It rises if other cells are wrong too."""
        counts = self._counts(explains)
        step = int((counts > 0).argmax())
        chance = UNLISTED / (SECOND_ERROR if counts.sum() < self._cells_wrong.sum() else 1)
        if counts[step] < self._cells_wrong[step]:  # an error is in this step anyway, and may reach these
            return chance / SECOND_ERROR
        places = self._cells_shown[step] if counts[step] < self._cells_shown[step] else 1
        return float(chance / len(self._page) / places)

    def _counts(self, cells: Mask) -> Integers:
        return np.add.reduceat(cells.sum(axis=0), self._starts)

    def _only(self, row: int, columns: int | slice) -> Mask:
        cells = np.zeros_like(self.evidence.wrong)
        cells[row, columns] = True
        return cells
