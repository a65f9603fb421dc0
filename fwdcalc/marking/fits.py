"""Which wrong cells each hypothesis reproduces, and whether that could be luck."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Mask, Vector
from fwdcalc.marking.comparison import NO_SAMPLE, Comparison
from fwdcalc.marking.hypotheses import Hypothesis

MAX_CHANCE = 1 / 3  # that some hypothesis would have reproduced any other values about as wrong
MAX_CHANCE_UNSEEN = 1 / 30  # to be sure of a slip where steps are not shown, in which far more can go wrong


class Rank(IntEnum):
    """How much a hypothesis takes for granted. Of two that fit, the one of lower rank is preferred."""

    CONVENTION = 0  # some books do it so
    MISUNDERSTANDING = 1  # a common one, made throughout a layer
    SLIP = 2  # or an uncommon misunderstanding
    FITTED = 3  # one of its numbers was chosen to suit the sheet


class Fit(NamedTuple):
    """A hypothesis, with the wrong cells that it reproduces."""

    hypothesis: Hypothesis
    cells: Mask  # in the row of a `Comparison`
    sample: int | None = None  # the one sample that it holds for, if it fails in another
    neuron: int | None = None  # and the one neuron
    is_sure: bool = True

    @property
    def rank(self) -> Rank:
        """A misunderstanding that holds only in part of the sheet takes one thing more for granted."""
        is_partial = bool(self.sample or self.neuron) and not self.hypothesis.kind.is_slip
        return Rank(min(_rank(self.hypothesis) + is_partial, Rank.FITTED))


def fits_beyond_chance(comparison: Comparison, hypotheses: Sequence[Hypothesis]) -> Iterator[Fit]:
    """The chance of a fit is the number of guesses made at its cells, over the values that those could have.

    Each different prediction of no higher rank is a guess, and so is each value that a solver could try.
    One more stands for the errors that nobody has listed.
    """
    outcomes = comparison.test(hypotheses)
    ranks, tries = np.array([*map(_rank, hypotheses)]), np.array([each.tries for each in hypotheses])
    have_ids = np.array([each.kind.has_id for each in hypotheses])

    def guesses_at(fit: Fit) -> float:
        is_rival = outcomes.is_near[:, fit.cells].all(axis=1) & (ranks <= fit.rank)
        if fit.hypothesis.kind.has_id:
            is_rival &= have_ids
        different = np.unique(outcomes.moves[is_rival][:, fit.cells].round(9), axis=0)
        return len(different) + float((tries[is_rival] - 1).sum()) + 1

    for index in np.flatnonzero(outcomes.reproduces.any(axis=1)).tolist():
        reproduces, contradicts = outcomes.reproduces[index], outcomes.contradicts[index]
        for fit in _fits(comparison, hypotheses[index], reproduces, contradicts):
            places = comparison.wrong_in_steps_of(fit.cells) / fit.cells.sum()  # to have been lucky in
            chance = guesses_at(fit) * places / _combinations(comparison, fit, outcomes.choices[index])
            if chance <= MAX_CHANCE or fit.rank == Rank.CONVENTION:
                is_unseen_slip = fit.rank >= Rank.SLIP and not comparison.shows_step_before(fit.cells)
                yield fit._replace(is_sure=chance <= MAX_CHANCE_UNSEEN or not is_unseen_slip)


def are_few(missed: int, reproduced: int) -> bool:
    """Whether the wrong cells that a hypothesis misses could be slips made on top of it."""
    return 3 * missed <= reproduced


def _rank(hypothesis: Hypothesis) -> Rank:
    kind = hypothesis.kind
    if hypothesis.tries > 1:
        return Rank.FITTED
    if kind.is_slip or not kind.has_id or hypothesis.variant.is_rare:
        return Rank.SLIP
    return Rank.CONVENTION if kind.is_convention else Rank.MISUNDERSTANDING


def _fits(
    comparison: Comparison, hypothesis: Hypothesis, reproduces: Mask, contradicts: Mask
) -> Iterator[Fit]:
    """A hypothesis on the whole sheet; or, if that contradicts it, in each sample or cell where it holds."""
    if not (contradicts & ~comparison.wrong).any() and are_few(contradicts.sum(), reproduces.sum()):
        yield Fit(hypothesis, reproduces)
    elif not hypothesis.kind.is_of_code:  # a program treats every sample alike
        rows = comparison.rows
        for row in set(rows[reproduces].tolist()) - {NO_SAMPLE, *rows[contradicts].tolist()}:
            cells = reproduces & (rows == row)
            if hypothesis.kind.is_slip or cells.sum() > 1:  # one cell cannot show a misunderstanding
                yield Fit(hypothesis, cells, sample=row + 1)
        if hypothesis.kind.in_one_cell:
            yield from _in_single_cells(comparison, hypothesis, reproduces)


def _in_single_cells(comparison: Comparison, hypothesis: Hypothesis, reproduces: Mask) -> Iterator[Fit]:
    """A fit for each cell that it reproduces in its own layer."""
    rows = comparison.rows
    for index in np.flatnonzero(reproduces).tolist():
        quantity, row, column = comparison.cells[index]
        if hypothesis.layers == (quantity.layer,):
            is_one_of_several = rows.max() > 0 and rows[index] != NO_SAMPLE
            yield Fit(
                hypothesis, np.arange(len(rows)) == index, row + 1 if is_one_of_several else None, column + 1
            )


def _combinations(comparison: Comparison, fit: Fit, of_each_cell: Vector) -> float:
    """How many sets of values the cells could have. A slip in an earlier layer is one choice in a sample."""
    first_step, _, _ = comparison.cells[fit.cells.argmax()]
    if not fit.hypothesis.kind.is_slip or first_step.layer == fit.hypothesis.layers[0]:
        return float(of_each_cell[fit.cells].prod())
    samples = set(comparison.rows[fit.cells].tolist())
    return math.prod(float(of_each_cell[fit.cells & (comparison.rows == row)].max()) for row in samples)
