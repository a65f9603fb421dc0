"""What a picture of the network holds: its neurons and weights, its outcome, and the sums to point at."""

from collections.abc import Iterator

import numpy as np

from fwdcalc.core.arrays import Vector
from fwdcalc.core.prediction import predict
from fwdcalc.core.steps import A, Quantity, asked_in, input_of
from fwdcalc.core.trace import LayerTrace, Trace
from fwdcalc.errors import counted
from fwdcalc.show.diagram import Column, Diagram, Edge, Neuron, NeuronValue, Point, Readout
from fwdcalc.show.document import GAP, Paragraph, Working
from fwdcalc.show.math.arithmetic import Arithmetic
from fwdcalc.show.math.numbers import fixed, short, sized
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.pages.lesson.style import Lesson, spoken
from fwdcalc.show.pages.pictures import ink_of
from fwdcalc.show.shown import MAX_SHOWN

MAX_DRAWN = 20  # neurons of a layer, when the grids are shown in full
LEAST_REACH = 4.0  # of a curve, on each side of z = 0: enough for a sigmoid to level off


def diagram(lesson: Lesson, hide_answers: bool = False) -> Diagram:
    """The picture alone. Its `readouts` take as long again, so the live page waits until it needs them."""
    grids, trace = lesson.grids, lesson.trace
    samples, image = trace.samples.tolist(), trace.network.image
    images = {n: ink_of(raw, image).tolist() for n, raw in zip(samples, trace.raw, strict=True) if image}
    columns = [Column(("X", "input"), _neurons(grids, 0, None), [], [], images=images)]
    columns += [_layer(grids, number, hide_answers) for number in trace.network.numbers]
    hidden = dict.fromkeys(samples, "The results are hidden while you work.")
    return Diagram(columns, hidden if hide_answers else _outcomes(lesson), hide_answers)


def readouts(lesson: Lesson, number: int) -> list[Readout]:
    """What to show for each neuron of a layer that can be pointed at."""
    grids = lesson.grids
    sources, neurons = _drawn(grids, number - 1), sorted({*_drawn(grids, number), *grids.columns(number)})
    sums = _sums(lesson.arithmetic._replace(among=sources), number, neurons)
    return [*sums, *_factors(grids, number, sources, neurons)]


class Plot:
    """An activation's curve, from z = -`reach` to `reach`."""

    @np.errstate(all="ignore")  # the user's own formula may have no value at some z
    def __init__(self, traced: LayerTrace, reach: float) -> None:
        z = reach * np.linspace(-1, 1, 49)
        a = traced.layer.activation(z[np.newaxis])[0]
        z, a = z[np.isfinite(a)], a[np.isfinite(a)]
        self._reach, self._low, self._high = reach, float(a.min(initial=0)), float(a.max(initial=1e-9))
        self.curve = list(map(self.point, z.tolist(), a.tolist()))

    def point(self, z: float, a: float) -> Point:
        height = (a / 2 - self._low / 2) / (self._high / 2 - self._low / 2)  # halves cannot overflow
        return 50 + 50 * (z / self._reach), 100 - 100 * min(1, max(0, height))


def _layer(grids: GridMaker, number: int, hide_answers: bool) -> Column:
    traced = grids.trace.layers[number - 1]
    sources, targets = _drawn(grids, number - 1), _drawn(grids, number)
    weights = traced.W[np.ix_(sources, targets)]
    largest = float(np.abs(weights).max()) or 1.0
    edges = [
        Edge(sources[i] + 1, targets[j] + 1, sized(weight, 3), float(weight) / largest)
        for (i, j), weight in np.ndenumerate(weights)
    ]
    g, reach = traced.layer.activation, 0.0 if hide_answers else float(np.abs(traced.Z[:, targets]).max())
    plot = None if g.whole_row else Plot(traced, max(LEAST_REACH, reach))
    titles = grids.notation.name(Quantity(A, number)), g.symbol
    column = Column(titles, _neurons(grids, number, plot, hide_answers), edges, [])
    return column._replace(curve=plot.curve, origin=plot.point(0, 0)) if plot else column


def _winners(trace: Trace, layer: int) -> list[int]:
    """For each sample, the neuron of this layer that is its predicted class, if the layer has such."""
    network = trace.network
    is_output = layer == len(network.layers) and network.class_count == network.width(layer)
    return predict(trace).chosen.tolist() if is_output and network.is_classifier else []


def _drawn(grids: GridMaker, layer: int) -> list[int]:
    """The same neurons as in the grids, and any that wins; but never more than a picture has room for."""
    count = grids.trace.network.width(layer)
    chosen = [grids.neuron - 1] if layer and grids.neuron and grids.neuron <= count else []
    shown = grids._replace(full=grids.full and count <= MAX_DRAWN).columns(layer, whole=True)
    return sorted({*shown, *chosen, *_winners(grids.trace, layer)[:MAX_SHOWN]})


def _neurons(
    grids: GridMaker, layer: int, plot: Plot | None, hide_answers: bool = False
) -> list[Neuron | None]:
    trace, traced = grids.trace, grids.trace.layers[layer - 1]
    values, samples = trace.value(input_of(layer + 1)), trace.samples.tolist()
    winners = _winners(trace, layer)
    largest = float(np.abs(values).max()) or 1.0

    def value(row: int, j: int) -> NeuronValue:
        if hide_answers:
            return NeuronValue("?")
        a = float(values[row, j])
        on_curve = plot.point(float(traced.Z[row, j]), a) if plot else None
        return NeuronValue(_brief(a), a / largest, on_curve, winners[row : row + 1] == [j])

    def neuron(j: int, label: str) -> Neuron:
        by_sample = {sample: value(row, j) for row, sample in enumerate(samples)}
        if not layer:
            return Neuron(j + 1, label, "", by_sample)
        letter, bias = ("θ", traced.threshold) if traced.layer.bias_form == "threshold" else ("b", traced.b)
        return Neuron(j + 1, spoken(label), f"{letter} = {_brief(float(bias[j]))}", by_sample)

    axis = grids.neurons(layer, _drawn(grids, layer))
    return [neuron(number - 1, label) if number else None for label, number in zip(*axis, strict=True)]


def _brief(value: float) -> str:
    """Few enough digits to fit inside a circle."""
    if abs(value) >= 1e5:
        return f"{value:.0e}".replace("e+0", "e").replace("e+", "e")
    return short(value, 3 if abs(value) < 10 else 1 if abs(value) < 1000 else 0)


def _outcomes(lesson: Lesson) -> dict[int, str]:
    """Each sample's class, or else its output."""
    grids, trace, last = lesson.grids, lesson.trace, len(lesson.trace.layers)
    decimals = grids.decimals if lesson.carried is None else lesson.carried
    if trace.network.is_classifier:
        labels, chosen, probabilities = predict(trace)
        texts = [f"the network predicts {spoken(labels[j])}" for j in chosen]
        if probabilities is not None:
            shares = (fixed(row[j], decimals) for row, j in zip(probabilities, chosen, strict=True))
            texts = [f"{text}, with probability {share}" for text, share in zip(texts, shares, strict=True)]
    else:
        drawn = _drawn(grids, last)
        texts = [f"the output is {', '.join(_entries(grids, last, drawn, row))}" for row in trace.output]
    pairs = zip(trace.samples.tolist(), texts, strict=True)
    return {n: f"For sample {n}, {t}." if grids.total > 1 else f"For this input, {t}." for n, t in pairs}


def _sums(arithmetic: Arithmetic, number: int, neurons: list[int]) -> Iterator[Readout]:
    """A sum has a product for each edge that is drawn, and one total for all the others."""
    network = arithmetic.trace.network
    labels = network.labels(number)
    for row, sample in enumerate(arithmetic.trace.samples.tolist()):
        for j in neurons:
            equations = [arithmetic.worked(each, row, j) for each in asked_in(number)]
            title = Paragraph(f"Layer {number}, {spoken(labels[j])}, sample {sample}", "strong")
            yield Readout(number, j + 1, sample, [title, Working(equations)])
    if others := network.width(number - 1) - len(arithmetic.among):
        text = f"The number after the products is the total of {counted(others, 'product')} not drawn."
        yield Readout(number, None, None, [Paragraph(text, "dim")])


def _factors(grids: GridMaker, number: int, sources: list[int], neurons: list[int]) -> list[Readout]:
    """The row and the column that make each sum, since their matrices may be out of sight."""
    traced, notation = grids.trace.layers[number - 1], grids.notation
    layer = traced.layer
    input_name, weights_name = notation.factors(number, layer)
    input_line, weights_line = notation.in_order("Row", "Column")

    def line(title: str, values: Vector, for_bias: float) -> list[Paragraph | Working]:
        texts = _entries(grids, number - 1, sources, values)
        if layer.holds_bias:
            texts.insert(0 if layer.bias_form == "first" else len(texts), sized(for_bias, grids.decimals))
        return [Paragraph(f"{title}: {', '.join(texts)}")]

    inputs = [
        Readout(number, None, sample, line(f"{input_line} {sample} of {input_name}", values, 1.0))
        for sample, values in zip(grids.trace.samples.tolist(), traced.inputs, strict=True)
    ]
    titles = {j: f"{weights_line} {j + 1} of {weights_name}" for j in neurons}
    weights = [Readout(number, j + 1, None, line(titles[j], traced.W[:, j], traced.b[j])) for j in neurons]
    rows, columns = notation.in_order(inputs, weights)
    return rows + columns


def _entries(grids: GridMaker, layer: int, drawn: list[int], values: Vector) -> list[str]:
    """Of a value for each of a layer's neurons, those that are drawn."""
    numbers = grids.neurons(layer, drawn).numbers
    return [sized(values[number - 1], grids.decimals) if number else GAP for number in numbers]
