"""Remarks that go with the marks, and change none of them. A clue may give a true value away."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fwdcalc.core.graph import Graph, StepMasks, count
from fwdcalc.core.network import Network
from fwdcalc.core.noise import decimals_of
from fwdcalc.core.steps import PARAMETERS, Quantity
from fwdcalc.marking.diagnosis import Cause
from fwdcalc.marking.hypotheses import MAX_LAYERS, Hypotheses, predictions
from fwdcalc.marking.mistakes.sums import weights_transposed
from fwdcalc.marking.verdicts import Attempt
from fwdcalc.marking.written import WrittenStep, WrittenSteps, roundness

PRINTED_DECIMALS = range(3, 9)  # weights with fewer were surely chosen, and not rounded for print


class Lookalikes:
    """Every step of one pass, as it would be after each of the common misunderstandings."""

    def __init__(self, graph: Graph, hypotheses: Hypotheses) -> None:
        found = hypotheses.misunderstandings(hypotheses.layers[-MAX_LAYERS:])
        self._trace = graph.trace
        self._hypotheses = [each for each in found if each.kind.is_basic and not each.variant.is_rare]
        worked = predictions(graph, [each.variant for each in self._hypotheses])
        self._predicted = {quantity: values[:, 0] for quantity, values in worked}

    def notes(self, written: WrittenSteps) -> Iterator[str]:
        """A note, if some mistake would have been written down just as this passing sheet was."""
        alike, gap = np.ones(len(self._hypotheses), dtype=bool), np.zeros(len(self._hypotheses))
        for quantity, step in written.items():
            alike &= (step.agrees_with(self._predicted[quantity]) | ~step.shown).all(axis=(1, 2))
            off = np.abs(self._predicted[quantity] - self._trace.value(quantity))
            gap = np.maximum(gap, np.where(step.shown & (off > 1e-12), off, 0.0).max(axis=(1, 2)))
        if (is_hidden := alike & (gap > 0)).any():
            index = int(is_hidden.argmax())
            typed = min(12, *(step.typed_decimals.min() for step in written.values()))
            decimals = max(math.ceil(-math.log10(gap[index] / 2)), int(typed) + 1)
            name, _, what, _ = self._hypotheses[index].mistake()
            yield f"It takes {decimals} decimals to tell this sheet from one with {name}. {what}"


def doubtful_layout(network: Network, named: Sequence[Cause]) -> Iterator[str]:
    """If every square layer looks transposed, the network may be at fault and not the student."""
    square = {number for number, layer in enumerate(network.layers, 1) if layer.is_transposable}
    turned = set[int]()
    for cause in named:
        is_forward = any(cells.any() for each, cells in cause.cells.items() if not each.step.is_backward)
        if is_forward and cause.is_throughout:
            turned.update(*(each.layers for each in cause.mistakes if each.id == weights_transposed.id))
    if square and square <= turned:
        hint = network.other_layout_hint
        yield f"Every square layer looks transposed, so the network may be at fault: {hint}."


def offered(causes: Sequence[Cause], unexplained: int) -> Iterator[str]:
    """The errors that give half of the same values or more, where none is sure enough to be named."""
    for cause in (each for each in causes if not each.is_named):
        fitted, errors = count(cause.cells), " Or: ".join(each.what for each in cause.mistakes)
        if fitted == unexplained:
            yield f"Here is an error that would fit. {errors}"
        elif 2 * fitted >= unexplained:
            yield f"Here is an error that would fit {fitted} of the {unexplained}. {errors}"


def clues(attempt: Attempt, unexplained: StepMasks) -> Iterator[str]:
    """What is certainly true of the first step with wrong values that no mistake explains."""
    quantity = next((each for each in attempt.written if unexplained[each].any()), None)
    if quantity is None:
        return
    step, cells, name = attempt.written[quantity], unexplained[quantity], attempt.graph.name(quantity)
    error = step.values - step.expected
    grain = roundness(error, 0.5 * step.unit + step.slack)
    offsets = (np.rint(error / grain) * grain)[cells]
    if other := _same_values(attempt.graph, quantity, step):
        yield f"What you gave as {name} are the values of {other}."
    elif step.agrees_with(-step.expected)[cells].all():
        yield f"In {name}, only the sign is wrong."
    elif (grain >= 10 * step.unit)[cells].all() and np.ptp(offsets) < 1e-12 and offsets[0]:
        yield f"In {name}, the error is exactly {offsets[0]:+.12g}."
    elif step.is_off_by_neuron and not quantity.step.is_backward:
        yield f"In {name}, each neuron is off by the same amount in every sample: look at its bias."
    yield from _printed_weights(attempt)


def _same_values(graph: Graph, quantity: Quantity, step: WrittenStep) -> str:
    """The name of another step that these values belong to, as when layers are counted from the input."""
    if step.is_whole[step.shown].all():  # 0 and 1 are everywhere
        return ""
    for other in sorted(graph.order, key=lambda each: each.step != quantity.step):
        values = graph.trace.value(other).T if other == quantity else graph.trace.value(other)
        if values.shape == step.values.shape and step.agrees_with(values)[step.shown].all():
            return graph.name(other) + ".T" * (other == quantity)
    return ""


def _printed_weights(attempt: Attempt) -> Iterator[str]:
    """Answers from the full weights differ a little from those of weights that were rounded for print."""
    graph, written = attempt.graph, attempt.written
    decimals = max(float(decimals_of(layer.weights).max()) for layer in graph.trace.network.layers)
    if decimals not in PRINTED_DECIMALS:
        return
    parameters = {quantity: values for quantity, values in graph.given.items() if quantity.step in PARAMETERS}
    errors = {quantity: (values != 0) * 10.0**-decimals for quantity, values in parameters.items()}
    drift = graph.errors_from(errors)
    gaps = {quantity: np.abs(step.values - graph.trace.value(quantity)) for quantity, step in written.items()}
    if all((gaps[each] <= drift[each] + step.unit)[step.shown].all() for each, step in written.items()):
        widest = max(float(gaps[each][step.shown].max()) for each, step in written.items())
        digit = 10.0 ** math.floor(math.log10(widest))
        yield (
            f"Every value is within what weights printed to {decimals:.0f} decimals would explain. "
            f"If these were, `--tolerance {(widest // digit + 1) * digit:.1g}` accepts the sheet."
        )
