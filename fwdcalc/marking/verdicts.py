"""A verdict on each value written: right, rounded, carried or wrong.

From its first fault, the working is followed in three versions at once. One mends every value that is
not accepted, one takes the sheet as it stands, and one mends only the wrong values, which may have been
miscopied from a calculator that went on with the right ones.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Mask, Matrix
from fwdcalc.core.graph import Graph, count
from fwdcalc.core.steps import Quantity
from fwdcalc.marking.band import Band, band_of
from fwdcalc.marking.replay import replays
from fwdcalc.marking.results import Rules, Verdict
from fwdcalc.marking.written import WrittenStep, WrittenSteps, digits_kept

_ALL_MENDED = 0  # the first version


class StepVerdicts(NamedTuple):
    """The cells of one step that have each verdict."""

    right: Mask
    rounded: Mask
    carried: Mask
    wrong: Mask

    @property
    def accepted(self) -> Mask:
        return self.right | self.rounded

    def at(self, row: int, column: int) -> Verdict:
        names: tuple[Verdict, ...] = ("right", "rounded", "carried", "wrong")
        return next((name for name, cells in zip(names, self, strict=True) if cells[row, column]), "missing")


class Attempt(NamedTuple):
    """One person's values for the steps of a pass, with a verdict on each."""

    graph: Graph
    written: WrittenSteps
    verdicts: dict[Quantity, StepVerdicts]

    @property
    def wrong(self) -> dict[Quantity, Mask]:
        return {quantity: step.wrong for quantity, step in self.verdicts.items()}

    @property
    def wrong_count(self) -> int:
        return count(self.wrong)


def judge(graph: Graph, written: WrittenSteps, rules: Rules) -> Attempt:
    """A verdict on each value. Most sheets need no band: each value is plainly right, or plainly follows."""
    true = graph.trace.value
    plain = {quantity: _plain_verdicts(step, true(quantity)) for quantity, step in written.items()}
    is_settled = all(plain[quantity].accepted[step.shown].all() for quantity, step in written.items())
    if is_settled and not (rules.strict and written):
        return Attempt(graph, written, plain)
    return Attempt(graph, written, _judged_by_bands(graph, written, rules))


def _plain_verdicts(step: WrittenStep, true: Matrix) -> StepVerdicts:
    right, nowhere = step.is_rounding_of(true), np.zeros_like(step.shown)
    return StepVerdicts(right, step.agrees_with(step.expected) & ~right, carried=nowhere, wrong=nowhere)


def _judged_by_bands(graph: Graph, written: WrittenSteps, rules: Rules) -> dict[Quantity, StepVerdicts]:
    """Go through the pass, setting each written step against its band, and passing that band on."""
    digits = digits_kept(graph, written)
    coarsest = int(min(digits[quantity].decimals.min() for quantity in written))
    replayed = cache(partial(replays, graph, written, rules.min_decimals, coarsest))  # slow, so put off
    verdicts, bands = {}, dict[Quantity, Band]()
    spoilt: dict[Quantity, Mask] = {}  # the cells that are, or were made from, a value that was not accepted
    for quantity in graph.up_to(next(reversed(written))):
        band = band_of(graph, quantity, bands, digits[quantity])
        from_spoilt = graph.reached(quantity, spoilt)
        if quantity not in written:
            may_be_rounded = graph.is_rounded_by_hand(quantity)
            bands[quantity] = band.after_hidden(digits[quantity]) if may_be_rounded else band
            spoilt[quantity] = from_spoilt
            continue

        step, true = written[quantity], graph.trace.value(quantity)
        in_band = band.holds(step, digits[quantity])  # (versions, samples, neurons)
        near_true = in_band[_ALL_MENDED] | step.agrees_with(true) | _is_within(step, true, rules.tolerance)
        follows = in_band.any(axis=0) | _is_within(step, step.expected, rules.tolerance)
        if (step.shown & ~near_true & ~follows).any():
            follows |= _best_replay(replayed()[quantity], near_true | follows)
            follows |= _is_remainder(step, near_true | follows) & graph.recipes[quantity].whole_row
        verdicts[quantity] = _verdicts(step, true, near_true, follows, from_spoilt, rules.strict)
        spoilt[quantity] = np.where(step.shown, ~verdicts[quantity].accepted, from_spoilt)
        taken = _taken_in_each_version(step, verdicts[quantity], has_a_fault=spoilt[quantity].any())
        bands[quantity] = band.after_shown(step, taken, digits[quantity])
    return verdicts


def _verdicts(
    step: WrittenStep, true: Matrix, near_true: Mask, follows: Mask, from_spoilt: Mask, strict: bool
) -> StepVerdicts:
    """A value that `follows` from the writer's own is rounded, or carried if one of those was at fault."""
    right = step.is_rounding_of(true)
    rounded = (near_true | (follows & ~from_spoilt)) & ~right & (not strict)
    carried = follows & from_spoilt & ~right & ~rounded
    return StepVerdicts(right, rounded, carried, wrong=step.shown & ~right & ~rounded & ~carried)


def _taken_in_each_version(step: WrittenStep, verdicts: StepVerdicts, has_a_fault: np.bool_) -> Mask:
    """Which written values are gone on from: (versions, samples, neurons). With no fault, there is one."""
    all_mended, as_it_stands = verdicts.accepted, step.shown
    wrong_mended = verdicts.accepted | verdicts.carried
    return np.stack([all_mended, as_it_stands, wrong_mended] if has_a_fault else [all_mended])


def _is_within(step: WrittenStep, numbers: Matrix, tolerance: float) -> Mask:
    return np.abs(step.values - numbers) <= tolerance + step.noise


def _best_replay(reproduced: Mask, in_band: Mask) -> Mask:
    """The cells of the replay that has the most of a step. It must do better than the band by itself."""
    best: Mask = reproduced[reproduced.sum(axis=(1, 2)).argmax()]
    return best if best.sum() > in_band.sum() else np.zeros_like(best)


def _is_remainder(step: WrittenStep, follows: Mask) -> Mask:
    """Where values must add up to 1, and the one that does not follow was found as 1 less the others."""
    must_add_up = np.isclose(step.expected.sum(axis=1), 1)
    adds_up = np.abs(step.values.sum(axis=1) - 1) < step.unit.min(axis=1) / 2 + 1e-15
    return ~follows & (must_add_up & adds_up & ((~follows).sum(axis=1) == 1))[:, np.newaxis]
