"""The diagram as HTML: a column of circles for each layer, a line for each weight, and the sums to point at.

Places are shares of the picture's size, so its gaps stretch to the room there is while its text
keeps its size. The names at its sides are HTML, which wraps. A deep network is drawn in strips.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

from fwdcalc.show.diagram import Column, Diagram, Edge, Neuron, Point, Readout
from fwdcalc.show.formats.html_blocks import Markup, element, joined, tag

RADIUS = 24
CLOSEST, FARTHEST = 72, 190  # pixels between two columns
LETTER = 7  # pixels that a letter of a title needs
MAX_LAYERS = 3  # of one strip, which must fit on a phone and on paper
SHADES = 4  # of an image's ink

_KEY = "A solid blue line is a positive weight, a dashed orange one is negative, and thicker is larger."
_INVITATION = "Point at a neuron or a result to see what made it; or reach one with Tab and the arrows."


def figure(diagram: Diagram) -> Markup:
    """The picture with its picker of samples, and the readouts that pointing at it shows."""
    columns, (first, *others) = diagram.columns, diagram.outcomes
    depth = len(columns) - 1
    step = math.ceil(depth / math.ceil(depth / MAX_LAYERS))
    strips = joined(_strip(columns[at : at + step + 1], at, depth, first) for at in range(0, depth, step))
    choices = (tag("option", str(sample), value=sample) for sample in diagram.outcomes)
    picker = tag("label", "Sample ", tag("select", *choices, id="sample"), class_="scripted")
    outcomes = [tag("p", s, class_="outcome strong", data_sample=n) for n, s in diagram.outcomes.items()]
    dots = " The dots on a curve are its layer's sums." * (not diagram.hides_answers)
    showing = tag("span", str(first), id="showing")
    caption = tag("figcaption", "Values for sample ", showing, f". {_KEY}{dots}", class_="dim")
    parts = [
        tag("div", picker if others else "", tag("div", joined(outcomes)), id="outcomes"),
        tag("figure", tag("div", strips, class_="scroll"), caption),
        tag("p", _INVITATION * (not diagram.hides_answers), class_="scripted dim", id="invitation"),
    ]
    close = tag("button", "×", type="button", tabindex=-1, aria_label="Close")
    readout = tag("div", close, readouts_html(diagram.readouts), id="readout", aria_live="polite", hidden="")
    return joined([tag("aside", joined(parts)), readout])


def readouts_html(readouts: Sequence[Readout]) -> Markup:
    return joined(
        tag("div", *map(element, blocks), hidden="", data_layer=layer, data_neuron=neuron, data_sample=sample)
        for layer, neuron, sample, blocks in readouts
    )


def _strip(columns: list[Column], first: int, depth: int, sample: int) -> Markup:
    """A neuron takes two rows of the strip's grid, so that a column of any height can be centred."""
    tallest, gaps = max(len(column.neurons) for column in columns), len(columns) - 1
    sides = {0: "before", depth: "after"}
    centres: dict[tuple[int, int], Point] = {}
    lines, shapes, weights, names = [], [], [], []
    for layer, column in enumerate(columns, first):
        x = 100 * (layer - first) / gaps
        shapes.append(_heading(column, layer, x, sample))
        for position, neuron in enumerate(column.neurons):
            row = 2 * position + tallest - len(column.neurons) + 1
            centre = (x, 50 * row / tallest)
            if neuron is None:
                shapes.append(tag("text", "⋮", **_at(centre)))
                continue
            centres[layer, neuron.number] = centre
            tabindex = None if layer == first else 0 if (layer, position) == (1, 0) else -1
            shapes.append(_neuron(neuron, layer, centre, sample, tabindex, is_named=layer not in sides))
            if layer in sides:
                names.append(tag("span", neuron.label, class_=sides[layer], style=f"--row: {row}"))
        for edge in column.edges if layer > first else ():
            line, weight = _edge(edge, layer, centres[layer - 1, edge.source], centres[layer, edge.target])
            lines.append(line)
            weights.append(weight)
    halves = [LETTER * max(map(len, column.titles)) // 2 for column in columns]
    closest = max(CLOSEST, *map(sum, pairwise(halves)))  # so that no two titles meet
    drawing = tag("svg", joined([*lines, *shapes, *weights]), role="group", aria_label="The network")
    sizes = f"--rows: {2 * tallest}; --least: {closest * gaps}px; --most: {FARTHEST * gaps}px"
    return tag("div", tag("div", drawing), *names, class_="strip", style=sizes)


def _at(point: Point, name: str = "{}") -> dict[str, str]:
    return {name.format(axis): f"{share:.4g}%" for axis, share in zip("xy", point, strict=True)}


def _of_sample(sample: int, shown: int) -> dict[str, object]:
    return {"data_sample": sample, "hidden": None if sample == shown else ""}


def _heading(column: Column, layer: int, x: float, shown: int) -> Markup:
    """A column's titles, and under them its curve or its image."""
    title, subtitle = column.titles
    parts = [tag("text", title, y=-76, class_="title"), tag("text", subtitle, y=-62)]
    if column.curve:
        plot = _plot(column, layer, shown)
        parts.append(tag("svg", *plot, x=-28, y=-48, width=56, height=36, class_="plot"))
    for sample, ink in column.images.items():
        box = {"x": -26, "y": -54, "width": 52, "height": 52, "viewBox": f"0 -0.5 {len(ink[0])} {len(ink)}"}
        parts.append(tag("svg", *_pixels(ink), class_="image", **box, **_of_sample(sample, shown)))
    return tag("svg", *parts, **_at((x, 0)))


def _plot(column: Column, layer: int, shown: int) -> list[Markup]:
    axes = tag("path", d="M{:.0f} 0V100M0 {:.0f}H100".format(*column.origin), class_="axes")
    curve = tag("polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in column.curve))
    parts = [tag("svg", axes, curve, viewBox="0 0 100 100", preserveAspectRatio="none")]
    for neuron in filter(None, column.neurons):
        for sample, value in neuron.values.items():
            if value.on_curve:
                owner = {"data_layer": layer, "data_neuron": neuron.number, **_of_sample(sample, shown)}
                parts.append(tag("circle", r=3, class_="dot", **_at(value.on_curve, "c{}"), **owner))
    return parts


def _pixels(ink: list[list[float]]) -> list[Markup]:
    """A path for each shade, with a stroke for each of its pixels."""
    strokes = [""] * (SHADES + 1)
    for y, row in enumerate(ink):
        for x, amount in enumerate(row):
            strokes[round(SHADES * min(1, max(0, amount)))] += f"M{x} {y}h1"
    return [tag("path", d=path, opacity=shade / SHADES) for shade, path in enumerate(strokes) if shade]


def _edge(edge: Edge, layer: int, start: Point, end: Point) -> tuple[Markup, Markup]:
    """The line, which goes under the neurons, and its weight, which goes over them."""
    sign = "positive" if edge.strength > 0 else "negative" if edge.strength < 0 else "zero"
    width = f"{0.7 + 2.8 * abs(edge.strength):.2f}"
    line = tag("line", stroke_width=width, **_at(start, "{}1"), **_at(end, "{}2"))
    middle = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
    owner = {"data_layer": layer, "data_source": edge.source, "data_target": edge.target}
    titled = tag("g", tag("title", f"weight {edge.weight}"), line, class_=f"edge {sign}", **owner)
    return titled, tag("text", edge.weight, **_at(middle), class_="weight", **owner)


def _neuron(
    neuron: Neuron, layer: int, centre: Point, shown: int, tabindex: int | None, is_named: bool
) -> Markup:
    parts = [tag("circle", r=RADIUS + 4, class_="ring"), tag("circle", r=RADIUS, class_="body")]
    for sample, value in neuron.values.items():
        sign, opacity = "positive" if value.strength > 0 else "negative", 0.4 * abs(value.strength)
        tint = tag("circle", r=RADIUS, class_=f"tint {sign}", opacity=f"{opacity:.2f}")
        crown = tag("circle", r=RADIUS, class_="winner") if value.wins else ""
        text = tag("text", value.text, y=5 if is_named else None)
        parts.append(tag("g", tint, crown, text, **_of_sample(sample, shown)))
    parts += [tag("text", neuron.label, y=-10, class_="name")] * is_named
    if width := (LETTER - 1) * len(neuron.bias):  # a line that ran behind it could pass for a minus sign
        parts.append(tag("rect", x=-width / 2, y=RADIUS + 4, width=width, height=13, rx=4))
        parts.append(tag("text", neuron.bias, y=RADIUS + 10, class_="bias"))
    about = {"aria_label": neuron.label, "data_layer": layer, "data_neuron": neuron.number}
    return tag("svg", tag("g", *parts, class_="neuron", tabindex=tabindex, **about), **_at(centre))
