"""The mistakes that show in a value's own digits: one mistyped, two swapped, or too few written."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fwdcalc.core.arrays import Mask
from fwdcalc.core.steps import Quantity
from fwdcalc.marking.comparison import Comparison
from fwdcalc.marking.fits import Fit
from fwdcalc.marking.hypotheses import Hypothesis
from fwdcalc.marking.mistakes.activations import too_few_digits
from fwdcalc.marking.mistakes.record import Misstep, variant
from fwdcalc.marking.mistakes.slips import digit_slip
from fwdcalc.marking.verdicts import Attempt
from fwdcalc.marking.written import WrittenStep


def digit_slips(attempt: Attempt) -> Iterator[Hypothesis]:
    """A hypothesis for each step whose one wrong value is the right one but for a digit."""
    for quantity, wrong in attempt.wrong.items():
        step = attempt.written[quantity]
        if wrong.sum() == 1 and (tries := _slips_as_near(step, wrong)):
            sentence = "A value of {step} had one digit wrong, or two swapped."
            way = variant(sentence, _as_written(quantity, step), step=attempt.graph.name(quantity))
            yield Hypothesis(digit_slip, (attempt.graph.layer_of(quantity),), way, tries)


def short_values(attempt: Attempt, comparison: Comparison, min_decimals: int) -> Iterator[Fit]:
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


def _as_written(quantity: Quantity, step: WrittenStep) -> Misstep:
    return Misstep(quantity, quantity, lambda _: np.where(step.shown, step.values, step.expected))
