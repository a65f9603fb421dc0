"""Naming the mistakes behind the wrong cells of a sheet, by generating hypotheses and testing them.

A mistake is named when it reproduces the wrong cells of a step, contradicts no sound cell, has few
rivals, and agrees to more digits than chance would give. One that falls short may still be offered.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Mask
from fwdcalc.core.graph import StepMasks, count
from fwdcalc.core.steps import Quantity
from fwdcalc.marking.comparison import Comparison
from fwdcalc.marking.fits import Fit, Rank, are_few, fits_beyond_chance
from fwdcalc.marking.hypotheses import Hypotheses, Hypothesis, Unsolved
from fwdcalc.marking.mistakes.activations import too_few_digits
from fwdcalc.marking.mistakes.missteps import Misstep
from fwdcalc.marking.mistakes.record import variant
from fwdcalc.marking.mistakes.slips import digit_slip
from fwdcalc.marking.results import Mistake
from fwdcalc.marking.verdicts import Attempt
from fwdcalc.marking.written import WrittenStep

MAX_NAMED, MAX_CAUSES = 3, 5  # mistakes for one cause, and causes for one sheet


class Cause(NamedTuple):
    """Some wrong cells, and the mistakes that would each give them, simplest first."""

    cells: StepMasks
    mistakes: tuple[Mistake, ...]
    is_slip: bool
    is_throughout: bool  # it holds for every sample and neuron
    is_alone: bool  # little else is wrong in its steps; several errors there may be one that is not listed
    is_named: bool  # or else it is only offered, as something that would fit


def diagnose(attempt: Attempt, hypotheses: Hypotheses, min_decimals: int) -> list[Cause]:
    """The causes of a sheet's wrong cells, in the order of the pass. The solver is slow, so it comes last."""
    comparison = Comparison(attempt)
    known, unsolved = _worth_testing(attempt, hypotheses)
    fits = [*_short_values(attempt, comparison, min_decimals), *fits_beyond_chance(comparison, known)]
    causes = _causes(comparison, fits)
    if count(unexplained(attempt, causes)):
        solved = [*comparison.solved(unsolved), *_digit_slips(attempt)]
        causes = _causes(comparison, [*fits, *fits_beyond_chance(comparison, solved)])
    return sorted(causes, key=first_step)


def accounted_for(attempt: Attempt, causes: Sequence[Cause]) -> dict[Quantity, Mask]:
    """The cells of each written step that any of these causes accounts for."""
    return {
        quantity: np.any([np.zeros_like(step.shown), *(cause.cells[quantity] for cause in causes)], axis=0)
        for quantity, step in attempt.written.items()
    }


def unexplained(attempt: Attempt, causes: Sequence[Cause]) -> dict[Quantity, Mask]:
    """The wrong cells that have no named cause."""
    named = accounted_for(attempt, [cause for cause in causes if cause.is_named])
    return {quantity: wrong & ~named[quantity] for quantity, wrong in attempt.wrong.items()}


def first_step(cause: Cause) -> int:
    """Where the first of a cause's cells comes, among the written steps."""
    return next(index for index, cells in enumerate(cause.cells.values()) if cells.any())


def _worth_testing(attempt: Attempt, hypotheses: Hypotheses) -> tuple[list[Hypothesis], list[Unsolved]]:
    """The hypotheses that change a step where the fault could be: those complete, and those to be solved."""
    graph = attempt.graph
    in_full = {quantity for quantity, step in attempt.written.items() if step.shown.all()}
    doubtful = {quantity for quantity, cells in attempt.wrong.items() if cells.any()}
    for quantity in reversed(graph.order):  # a fault may lie anywhere since the last step that is shown
        if quantity in doubtful:
            doubtful |= {*graph.sources[quantity]} - in_full - graph.given.keys()

    def could_show(hypothesis: Hypothesis) -> bool:
        return any(misstep.quantity in doubtful for misstep in hypothesis.variant.missteps)

    found = hypotheses.about(doubtful)
    known = [each for each in found if isinstance(each, Hypothesis) and could_show(each)]
    unsolved = [each for each in found if isinstance(each, Unsolved) and could_show(each.taken_as(0))]
    return known, [each for each in unsolved if each.number.copied_from in (None, *in_full)]


def _causes(comparison: Comparison, fits: Iterable[Fit]) -> list[Cause]:
    """The cause that reproduces the most cells, then the best one for other cells, and so on."""
    causes, left = list[Cause](), sorted(fits, key=lambda fit: (-fit.cells.sum(), fit.rank))
    while left and len(causes) < MAX_CAUSES:
        best = left[0]
        last_rank_listed = Rank.SLIP if best.rank == Rank.MISUNDERSTANDING else best.rank
        rivals = [fit for fit in left if (fit.cells == best.cells).all() and fit.rank <= last_rank_listed]
        causes.append(_cause(comparison, rivals))
        left = [fit for fit in left if not (fit.cells & best.cells).any()]
    return causes


def _cause(comparison: Comparison, rivals: Sequence[Fit]) -> Cause:
    """What some fits of the same cells come to. The simplest of them decide whether it is named."""
    best, cells = rivals[0], comparison.by_step(rivals[0].cells)
    simplest = [fit for fit in rivals if fit.rank == best.rank]
    is_alone = are_few(comparison.wrong_in_steps_of(best.cells) - count(cells), count(cells))
    is_named, is_throughout = is_alone and _can_be_named(simplest, cells), not (best.sample or best.neuron)
    mistakes = _in_words([fit for fit in rivals if fit.hypothesis.kind.has_id or not is_named])
    is_slip = any(fit.hypothesis.kind.is_slip for fit in simplest)  # the writer has the benefit of the doubt
    return Cause(cells, mistakes[:MAX_NAMED], is_slip, is_throughout, is_alone, is_named)


def _can_be_named(simplest: Sequence[Fit], cells: StepMasks) -> bool:
    """Whether the simplest fits are few, are all in the catalogue, and have a sure one among them."""
    if len(_in_words(simplest)) > MAX_NAMED or not all(fit.hypothesis.kind.has_id for fit in simplest):
        return False
    if simplest[0].rank == Rank.CONVENTION:  # it was spared the test of chance, so must show in its own layer
        return any(cells[each].any() for each in cells if each.layer in simplest[0].hypothesis.layers)
    return any(fit.is_sure for fit in simplest)


def _in_words(fits: Sequence[Fit]) -> tuple[Mistake, ...]:
    """One mistake for each kind and place. If there are two ways to have made it, it tells both."""
    ways: dict[object, list[Mistake]] = defaultdict(list)
    for mistake in dict.fromkeys(fit.hypothesis.mistake(fit.sample, fit.neuron) for fit in fits):
        ways[mistake.id, mistake.layers].append(mistake)
    return tuple(same[0]._replace(what=" Or: ".join(way.what for way in same[:2])) for same in ways.values())


def _digit_slips(attempt: Attempt) -> Iterator[Hypothesis]:
    """A hypothesis for each step whose one wrong value is the right one but for a digit."""
    for quantity, wrong in attempt.wrong.items():
        step = attempt.written[quantity]
        if wrong.sum() == 1 and (tries := _slips_as_near(step, wrong)):
            sentence = "A value of {step} had one digit wrong, or two swapped."
            as_written = Misstep(quantity, (), partial(step.filled, step.expected))
            way = variant(sentence, as_written, step=attempt.graph.name(quantity))
            yield Hypothesis(digit_slip, (attempt.graph.layer_of(quantity),), way, tries)


def _short_values(attempt: Attempt, comparison: Comparison, min_decimals: int) -> Iterator[Fit]:
    """The wrong cells that would be right, were they not written with too few decimals.

    In a step that has longer values too, they may just have lost their zeros, and are left out.
    """
    short = {}
    for quantity, step in attempt.written.items():
        is_rounded = np.abs(step.values - step.expected) <= 10.0**-step.typed_decimals / 2 + step.slack
        are_all_short = (step.typed_decimals[step.shown] < min_decimals).all()
        short[quantity] = attempt.wrong[quantity] & is_rounded & ~step.is_whole & are_all_short
    if layers := sorted({attempt.graph.layer_of(each) for each, cells in short.items() if cells.any()}):
        sentence = "In {place}, values were written with fewer than the {decimals} decimals needed."
        hypothesis = Hypothesis(too_few_digits, tuple(layers), variant(sentence, decimals=min_decimals))
        yield Fit(hypothesis, comparison.in_a_row(list(short.values())).astype(bool))


def _slips_as_near(step: WrittenStep, cell: Mask) -> int:
    """0 if a value is no slip of a digit. Else how many such slips would have been up to twice as wrong."""
    value, expected = step.values[cell].item(), step.expected[cell].item()
    unit, decimals = step.unit[cell].item(), step.decimals[cell].item()
    if not 0 <= decimals <= 15:
        return 0
    meant = [expected, expected - unit, expected + unit] if step.needed_rounding[cell] else [expected]
    slips = [_mistyped(f"{each:.{int(decimals)}f}") for each in meant]
    if not any(f"{value:.{int(decimals)}f}" in each for each in slips):
        return 0
    return max(2, sum(abs(float(each) - expected) <= 2 * abs(value - expected) for each in slips[0]))


def _mistyped(text: str) -> set[str]:
    """Each number that differs from this one in one digit, or by two that are swapped."""
    places = [index for index, character in enumerate(text) if character.isdigit()]
    changed = {text[:place] + digit + text[place + 1 :] for place in places for digit in "0123456789"}
    swapped = {text[:i] + text[j] + text[i + 1 : j] + text[i] + text[j + 1 :] for i, j in pairwise(places)}
    return (changed | swapped) - {text}
