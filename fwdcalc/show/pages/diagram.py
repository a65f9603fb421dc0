"""What a picture of the network holds: its neurons and weights, its outcome, and the sums to point at."""

from collections.abc import Iterator

import numpy as np

from fwdcalc.core.arrays import Vector
from fwdcalc.core.prediction import is_classifier, predict
from fwdcalc.core.steps import A, Quantity, asked_in, input_of
from fwdcalc.errors import counted
from fwdcalc.show.document import GAP, Diagram, Edge, Neuron, Paragraph, Readout, Working
from fwdcalc.show.math.arithmetic import Arithmetic
from fwdcalc.show.math.numbers import fixed, short, sized
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.pages.lesson.style import spoken


def diagram(grids: GridMaker, arithmetic: Arithmetic) -> Diagram:
    network = grids.trace.network
    drawn = [_drawn(grids, layer) for layer in range(len(network.sizes))]
    titles = [("X", "input")]
    edges: list[Edge] = []
    readouts: list[Readout] = []
    for number, layer in enumerate(network.layers, 1):
        sources, targets = drawn[number - 1], drawn[number]
        titles.append((network.notation.name(Quantity(A, number)), layer.activation.symbol))
        weights = layer.weights[np.ix_(sources, targets)]
        largest = float(np.abs(weights).max()) or 1.0
        edges += [
            Edge(number, sources[i] + 1, targets[j] + 1, sized(weight, 3), float(weight) / largest)
            for (i, j), weight in np.ndenumerate(weights)
        ]
        neurons = sorted({*targets, *grids.columns(number)})  # all that can be pointed at
        readouts += _sums(grids, arithmetic, number, sources, neurons)
        readouts += _factors(grids, number, sources, neurons)
    columns = [_column(grids, layer, each) for layer, each in enumerate(drawn)]
    return Diagram(titles, columns, edges, _outcomes(grids, arithmetic), readouts)


def _drawn(grids: GridMaker, layer: int) -> list[int]:
    """The same neurons as in the grids, and never more than a picture has room for."""
    count = grids.trace.network.width(layer)
    chosen = [grids.neuron - 1] if layer and grids.neuron and grids.neuron <= count else []
    return sorted({*grids._replace(full=False).columns(layer, whole=True), *chosen})


def _column(grids: GridMaker, layer: int, drawn: list[int]) -> list[Neuron | None]:
    values, samples = grids.trace.value(input_of(layer + 1)), grids.trace.samples.tolist()
    largest = float(np.abs(values).max()) or 1.0

    def neuron(number: int, label: str) -> Neuron:
        own = list(zip(samples, values[:, number - 1].tolist(), strict=True))
        texts = {sample: _brief(value) for sample, value in own}
        strengths = {sample: value / largest for sample, value in own}
        return Neuron(number, spoken(label) if layer else label, texts, strengths)

    axis = grids.neurons(layer, drawn)
    return [neuron(number, label) if number else None for label, number in zip(*axis, strict=True)]


def _brief(value: float) -> str:
    """Few enough digits to fit inside a circle."""
    if abs(value) >= 1e5:
        return f"{value:.0e}".replace("e+0", "e").replace("e+", "e")
    return short(value, 3 if abs(value) < 10 else 1 if abs(value) < 1000 else 0)


def _outcomes(grids: GridMaker, arithmetic: Arithmetic) -> dict[int, str]:
    """Each sample's class, or else its output."""
    trace, last = grids.trace, len(grids.trace.layers)
    decimals = grids.decimals if arithmetic.carried is None else arithmetic.carried
    if is_classifier(trace.network):
        labels, chosen, probabilities = predict(trace)
        texts = [f"the network predicts {spoken(labels[j])}" for j in chosen]
        if probabilities is not None:
            shares = (fixed(row[j], decimals) for row, j in zip(probabilities, chosen, strict=True))
            texts = [f"{text}, with probability {share}" for text, share in zip(texts, shares, strict=True)]
    else:
        drawn = _drawn(grids, last)
        texts = [f"the output is {', '.join(_entries(grids, last, drawn, row))}" for row in trace.output]
    return {
        sample: f"For sample {sample}, {text}." if grids.total > 1 else f"For this input, {text}."
        for sample, text in zip(trace.samples.tolist(), texts, strict=True)
    }


def _sums(
    grids: GridMaker, arithmetic: Arithmetic, number: int, sources: list[int], neurons: list[int]
) -> Iterator[Readout]:
    """A sum has a product for each edge that is drawn, and one total for all the others."""
    layer, labels = grids.trace.network.layers[number - 1], grids.trace.network.labels(number)
    asked = asked_in(number)
    for row, sample in enumerate(grids.trace.samples.tolist()):
        for j in neurons:
            equations = [arithmetic._replace(among=sources).worked(each, row, j) for each in asked]
            title = Paragraph(f"Layer {number}, {spoken(labels[j])}, sample {sample}", "strong")
            yield Readout(number, j + 1, sample, [title, Working(equations)])
    if others := layer.inputs - len(sources):
        text = f"The number after the products is the total of {counted(others, 'product')} not drawn."
        yield Readout(number, None, None, [Paragraph(text, "dim")])


def _factors(grids: GridMaker, number: int, sources: list[int], neurons: list[int]) -> list[Readout]:
    """The row and the column that make each sum, since their matrices may be out of sight."""
    step, notation = grids.trace.layers[number - 1], grids.notation
    layer = step.layer
    input_name, weights_name = notation.factors(number, layer)
    input_line, weights_line = notation.in_order("Row", "Column")

    def line(title: str, values: Vector, for_bias: float) -> list[Paragraph | Working]:
        texts = _entries(grids, number - 1, sources, values)
        if layer.holds_bias:
            texts.insert(0 if layer.bias_form == "first" else len(texts), sized(for_bias, grids.decimals))
        return [Paragraph(f"{title}: {', '.join(texts)}")]

    inputs = [
        Readout(number, None, sample, line(f"{input_line} {sample} of {input_name}", values, 1.0))
        for sample, values in zip(grids.trace.samples.tolist(), step.inputs, strict=True)
    ]
    titles = {j: f"{weights_line} {j + 1} of {weights_name}" for j in neurons}
    weights = [Readout(number, j + 1, None, line(titles[j], step.W[:, j], step.b[j])) for j in neurons]
    rows, columns = notation.in_order(inputs, weights)
    return rows + columns


def _entries(grids: GridMaker, layer: int, drawn: list[int], values: Vector) -> list[str]:
    """Of a value for each of a layer's neurons, those that are drawn."""
    numbers = grids.neurons(layer, drawn).numbers
    return [sized(values[number - 1], grids.decimals) if number else GAP for number in numbers]
