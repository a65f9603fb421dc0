"""A verdict on each value written: right, rounded, carried or wrong.

The working is followed in three versions at once. One has every value that is not right mended, one
takes the sheet as it stands, and one mends only the wrong values, which may have been miscopied
from a calculator that went on with the right ones.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Mask, Matrix
from fwdcalc.core.steps import A, Quantity
from fwdcalc.marking.band import Band
from fwdcalc.marking.replay import replays
from fwdcalc.marking.results import Rules, Verdict
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.written import Page, Written, digits_kept, steps_to_last_written


class StepVerdicts(NamedTuple):
    """The cells of one step that have each verdict."""

    right: Mask
    rounded: Mask
    carried: Mask
    wrong: Mask

    def at(self, row: int, column: int) -> Verdict:
        names: tuple[Verdict, ...] = ("right", "rounded", "carried", "wrong")
        return next((name for name, cells in zip(names, self, strict=True) if cells[row, column]), "missing")


Verdicts = dict[Quantity, StepVerdicts]


def judge(steps: Steps, page: Page, rules: Rules) -> Verdicts:
    right = {quantity: each.is_rounding_of(steps.trace.value(quantity)) for quantity, each in page.items()}
    plain = {quantity: right[quantity] | each.fits(each.expected) for quantity, each in page.items()}
    if not rules.strict and all((plain[quantity] == each.shown).all() for quantity, each in page.items()):
        none = {quantity: np.zeros_like(cells) for quantity, cells in right.items()}  # most sheets end here
        return {
            each: StepVerdicts(right[each], plain[each] & ~right[each], none[each], none[each])
            for each in page
        }

    verdicts, digits = {}, digits_kept(steps, page)
    coarsest = int(min((digits[quantity].decimals.min() for quantity in page), default=0))
    replayed = cache(partial(replays, steps, page, rules.min_decimals, coarsest))
    band = Band.at(steps.trace.raw[np.newaxis])
    tainted = np.zeros(steps.trace.X.shape, dtype=bool)  # made from a value that was not accepted
    for quantity in steps_to_last_written(steps, page):
        band, tainted = band.then(steps, quantity, digits[quantity]), steps.reached(quantity, tainted)
        if quantity not in page:
            band = band.unseen(digits[quantity]) if steps.is_rounded_by_hand(quantity) else band
            continue
        written, true = page[quantity], steps.trace.value(quantity)
        in_band = band.holds(written, digits[quantity])
        rounded = in_band[0] | written.fits(true) | _is_within(written, true, rules.tolerance)
        follows = in_band.any(axis=0) | _is_within(written, written.expected, rules.tolerance)
        if (written.shown & ~rounded & ~follows).any():
            follows |= _best_replay(replayed()[quantity], rounded | follows)
            follows |= _is_remainder(steps, quantity, written, rounded | follows)

        rounded = (rounded | (follows & ~tainted)) & ~right[quantity] & (not rules.strict)
        accepted = right[quantity] | rounded
        carried = follows & tainted & ~accepted
        wrong = written.shown & ~accepted & ~carried
        verdicts[quantity] = StepVerdicts(right[quantity], rounded, carried, wrong)

        tainted = np.where(written.shown, ~accepted, tainted)
        taken = np.stack([accepted, written.shown, accepted | carried])
        band = band.seen(written, taken if tainted.any() else taken[:1], digits[quantity])
    return verdicts


def count_wrong(verdicts: Verdicts) -> int:
    return sum(int(step.wrong.sum()) for step in verdicts.values())


def _is_within(written: Written, numbers: Matrix, tolerance: float) -> Mask:
    within: Mask = np.abs(written.values - numbers) <= tolerance + written.noise
    return within


def _best_replay(reproduced: Mask, in_band: Mask) -> Mask:
    """The cells of the replay that has the most of a step. It must do better than the band by itself."""
    best: Mask = reproduced[reproduced.sum(axis=(1, 2)).argmax()]
    return best if best.sum() > in_band.sum() else np.zeros_like(best)


def _is_remainder(steps: Steps, quantity: Quantity, written: Written, follows: Mask) -> Mask:
    """Where the one remaining value of a softmax was found as 1 less the others."""
    activation = steps.layer(quantity).activation
    adds_up = (np.abs(written.values.sum(axis=1) - 1) < written.unit.min(axis=1) / 2 + 1e-15) & (
        (~follows).sum(axis=1) == 1
    )
    remainder: Mask = ~follows & adds_up[:, np.newaxis]
    return remainder & (quantity.step == A and activation.whole_row and activation.probability)
