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
    SOLVED = 3  # one of its numbers was solved for, to suit the sheet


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
        return Rank(min(_rank(self.hypothesis) + is_partial, Rank.SOLVED))


def fits_beyond_chance(comparison: Comparison, hypotheses: Sequence[Hypothesis]) -> Iterator[Fit]:
    """The fits that are no luck. A convention is spared this test.

        chance = guesses × places / combinations

    The guesses are those made at a fit's cells, the places are the wrong cells that it could have been
    lucky in for each that it has, and the combinations are the sets of values that its cells could have had.
    """
    outcomes = comparison.test(hypotheses)
    ranks, tries = np.array([*map(_rank, hypotheses)]), np.array([each.tries for each in hypotheses])
    have_ids = np.array([each.kind.has_id for each in hypotheses])

    def guesses_at(fit: Fit) -> float:
        """Each different prediction of no higher rank, each other value that the solver could have tried,
        and one more for the errors that nobody has listed."""
        is_rival = outcomes.is_near[:, fit.cells].all(axis=1) & (ranks <= fit.rank)
        if fit.hypothesis.kind.has_id:
            is_rival &= have_ids
        different = np.unique(outcomes.moves[is_rival][:, fit.cells].round(9), axis=0)
        return len(different) + float((tries[is_rival] - 1).sum()) + 1

    for index in np.flatnonzero(outcomes.reproduces.any(axis=1)).tolist():
        reproduces, contradicts = outcomes.reproduces[index], outcomes.contradicts[index]
        for fit in _fits(comparison, hypotheses[index], reproduces, contradicts):
            places = comparison.wrong_in_steps_of(fit.cells) / fit.cells.sum()
            chance = guesses_at(fit) * places / _combinations(comparison, fit, outcomes.choices[index])
            if chance <= MAX_CHANCE or fit.rank == Rank.CONVENTION:
                yield fit._replace(is_sure=_is_sure(comparison, fit, chance))


def _is_sure(comparison: Comparison, fit: Fit, chance: float) -> bool:
    """Whether a fit may be named. A slip in a step that is not shown needs more evidence than the rest."""
    if fit.rank < Rank.SLIP or comparison.shows_step_before(fit.cells):
        return True
    is_in_one_sample = len(set(comparison.rows[fit.cells].tolist())) == 1
    could_be_any_slip = fit.hypothesis.variant.only_shifts_a_sum or (fit.sample and fit.rank == Rank.SOLVED)
    return chance <= MAX_CHANCE_UNSEEN and not (is_in_one_sample and could_be_any_slip)


def are_few(missed: int, reproduced: int) -> bool:
    """Whether the wrong cells that a hypothesis misses could be slips made on top of it."""
    return 3 * missed <= reproduced


def _rank(hypothesis: Hypothesis) -> Rank:
    kind = hypothesis.kind
    if hypothesis.tries > 1:
        return Rank.SOLVED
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
        fails_in = set(rows[contradicts].tolist()) - {NO_SAMPLE}
        holds_in = set(rows[reproduces].tolist()) - {NO_SAMPLE, *fails_in}
        for row in holds_in if fails_in else ():  # one sample can be told apart only from another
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
            sample = row + 1 if rows.max() > 0 and rows[index] != NO_SAMPLE else None  # if there are several
            yield Fit(hypothesis, np.arange(len(rows)) == index, sample, neuron=column + 1)


def _combinations(comparison: Comparison, fit: Fit, of_each_cell: Vector) -> float:
    """How many sets of values the cells could have. A slip in an earlier layer is one choice in a sample."""
    first_step, _, _ = comparison.cells[fit.cells.argmax()]
    if not fit.hypothesis.kind.is_slip or first_step.layer == fit.hypothesis.layers[0]:
        return float(of_each_cell[fit.cells].prod())
    samples = set(comparison.rows[fit.cells].tolist())
    return math.prod(float(of_each_cell[fit.cells & (comparison.rows == row)].max()) for row in samples)
