"""Remarks that go with the marks, and change none of them. A clue may give a true value away."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from fwdcalc.core.arrays import Array, Mask
from fwdcalc.core.network import Network
from fwdcalc.core.noise import decimals_of
from fwdcalc.core.steps import XW, Quantity, Z
from fwdcalc.errors import counted
from fwdcalc.marking.chance import roundness
from fwdcalc.marking.diagnosis import MAX_LAYERS, Explanation
from fwdcalc.marking.mistakes.sums import weights_transposed
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.suspects import Suspects, outcomes
from fwdcalc.marking.written import Page, Written

MIN_PRINTED = 3  # weights with fewer decimals were surely chosen, and not rounded for print


class Lookalikes:
    """Every step of one pass, as it would be after each of the commonest misunderstandings."""

    def __init__(self, steps: Steps, suspects: Suspects) -> None:
        self._steps = steps
        found = suspects.misunderstandings(range(1, len(steps.trace.layers) + 1)[-MAX_LAYERS:])
        self._suspects = [
            it for it in found if it.kind.is_catalogued and it.kind.weight > 1 and not it.variant.is_rare
        ]

    @cached_property
    def _predicted(self) -> dict[Quantity, Array]:
        return {quantity: values[:, 0] for quantity, values in outcomes(self._steps, self._suspects, {})}

    def note(self, page: Page) -> Iterator[str]:
        """If a mistake would have been written down just as this passing sheet was."""
        alike, gap = np.ones(len(self._suspects), dtype=bool), np.zeros(len(self._suspects))
        for quantity, written in page.items():
            alike &= (written.fits(self._predicted[quantity]) | ~written.shown).all(axis=(1, 2))
            off = np.abs(self._predicted[quantity] - self._steps.trace.value(quantity))
            gap = np.maximum(gap, np.where(written.shown & (off > 1e-12), off, 0.0).max(axis=(1, 2)))
        alike &= gap > 0
        if alike.any():
            first = int(alike.argmax())
            suspect = self._suspects[first]
            typed = min(12, *(each.typed_decimals.min() for each in page.values()))
            decimals = max(math.ceil(-math.log10(gap[first] / 2)), int(typed) + 1)
            yield (
                f"These digits would come out too if, in {suspect.where}, {suspect.variant.what} "
                f"({suspect.kind.id}); "
                f"{counted(decimals, 'decimal')} would tell the two apart."
            )


def doubtful_layout(network: Network, named: Sequence[Explanation]) -> Iterator[str]:
    """If every square layer looks transposed, the file may be at fault and not the student."""
    square = {number for number, layer in enumerate(network.layers, 1) if layer.is_transposable}
    suspects = (it for each in named for it in each.suspects if it.kind is weights_transposed and not it.only)
    if square and square <= {layer for suspect in suspects for layer in suspect.layers}:
        other, row = network.file_notation.other_weight_rows
        yield (
            "Every square layer looks transposed, so the network file may be at fault: "
            f"if each row of its weights is {row}, it needs `weight_rows: {other}`."
        )


def clues(steps: Steps, page: Page, unexplained: Mapping[Quantity, Mask]) -> Iterator[str]:
    """What is certainly true of the first step with wrong values that no mistake explains."""
    quantity = next((each for each in page if unexplained[each].any()), None)
    if quantity is None:
        return
    written, cells, name = page[quantity], unexplained[quantity], steps.name(quantity)
    these = f"The wrong value of {name} is" if cells.sum() == 1 else f"The wrong values of {name} are each"
    error = written.values - written.expected
    grain = roundness(error, 0.5 * written.unit + written.slack)
    offsets = np.rint(error / grain)[cells] * grain[cells]
    if other := _same_values(steps, quantity, written):
        yield f"What you gave as {name} are the values of {other}."
    elif written.fits(-written.expected)[cells].all():
        yield f"{these} right but for the sign."
    elif (grain >= 10 * written.unit)[cells].all() and np.ptp(offsets) < 1e-12:
        yield f"{these} too {'high' if offsets[0] > 0 else 'low'} by exactly {abs(offsets[0]):.12g}."
    elif quantity.step == Z and written.is_off_by_neuron:
        yield f"In {name}, each neuron is off by the same amount in every sample: look at its bias."
    yield from _printed_weights(steps, page)


def offered(explanations: Sequence[Explanation], unexplained: int) -> Iterator[str]:
    """The errors that give the same values, where none is sure enough to be named."""
    for cells, suspects, _ in (each for each in explanations if not each.is_named):
        fitted = sum(int(step.sum()) for step in cells.values())
        which = "The value" + "s" * (fitted > 1) if fitted == unexplained else f"{fitted} of the values"
        conditions = (
            f"if, in {where}, " + ", or ".join(each.variant.what for each in group)
            for where, group in groupby(suspects, lambda each: each.where)
        )
        yield f"{which} would fit {'; or '.join(conditions)}."


def _same_values(steps: Steps, quantity: Quantity, written: Written) -> str:
    """Another step that this one's values belong to, as when layers are counted from the input."""
    if written.is_whole[written.shown].all():  # 0 and 1 are everywhere
        return ""
    for other in sorted(steps.order, key=lambda each: each.step != quantity.step):
        true = steps.trace.value(other)
        candidates = {steps.name(other): true}
        if other == quantity:
            candidates = {f"{steps.name(other)} transposed": true.T}
        for name, values in candidates.items():
            if values.shape == written.values.shape and written.fits(values)[written.shown].all():
                return name
    return ""


def _printed_weights(steps: Steps, page: Page) -> Iterator[str]:
    """Answers from the full weights differ a little from those of weights that were rounded for print."""
    trace, unit, drift = steps.trace, 0.0, {}
    decimals = max(float(decimals_of(step.layer.weights).max()) for step in trace.layers)
    if not MIN_PRINTED <= decimals <= 8:
        return
    unit, error = 10.0**-decimals / 2, np.zeros_like(trace.X)
    for number, step in enumerate(trace.layers, 1):
        error = error @ np.abs(step.W) + unit * (
            np.abs(step.inputs).sum(axis=1, keepdims=True) + step.b.any()
        )
        drift[Quantity(XW, number)] = drift[Quantity(Z, number)] = error
        error = drift[steps.order[3 * number]] = steps.error_passed_on(number, error)
    gaps = {quantity: np.abs(it.values - trace.value(quantity)) for quantity, it in page.items()}
    if all((gaps[each] <= drift.get(each, 0) + it.unit)[it.shown].all() for each, it in page.items()):
        widest = max(float(gaps[each][it.shown].max()) for each, it in page.items())
        digit = 10.0 ** math.floor(math.log10(widest))
        yield (
            f"Every value is within what weights printed to {decimals:.0f} decimals would explain. "
            f"If these were, `--tolerance {(widest // digit + 1) * digit:.1g}` accepts the sheet."
        )
