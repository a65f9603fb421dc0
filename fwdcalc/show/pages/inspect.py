"""The page of `fwdcalc inspect`, and the same as JSON."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fwdcalc.core.findings import Finding, Survey
from fwdcalc.core.forward import forward
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network
from fwdcalc.core.notation import Notation
from fwdcalc.core.statistics import Histogram, Spread
from fwdcalc.core.steps import A, Quantity, Z
from fwdcalc.errors import counted
from fwdcalc.show.data.passes import FORMAT, activation_json
from fwdcalc.show.document import Cell, Document, Grids, Heading, Paragraph, Table
from fwdcalc.show.math.numbers import fixed, scientific
from fwdcalc.show.pages.common import title
from fwdcalc.show.pages.grids import GridMaker

BINS = 16
_BARS = "▁▂▃▄▅▆▇█"


def inspect_page(survey: Survey, findings: Sequence[Finding], decimals: int) -> Document:
    network = survey.network
    rows = [_layer(number, layer, network.notation) for number, layer in survey.layers]
    page = [
        *title(network, survey.samples or None),
        Table(["layer", "W", "b", "parameters", "activation"], rows, "lllrl"),
        Paragraph(f"{counted(sum(layer.parameters for layer in network.layers), 'parameter')} in all."),
    ]
    if survey.samples:
        page += [Heading("Values"), _values(survey, decimals)]
    elif not survey.overflow:
        page.append(Paragraph("Give --input to see the values of Z and A, and findings about them.", "dim"))
    if survey.statistics.first_gradient.count:
        text = "The size of each layer's gradients, as the root of their mean square."
        page += [Heading("Gradients"), Paragraph(text), _gradients(survey)]
    page.append(Heading("Findings"))
    for finding in findings:
        page += [Heading(f"Layer {finding.layer}: {finding.id}", 3), Paragraph(finding.message)]
        page += [_equivalent(finding.equivalent, network.notation)] if finding.equivalent else []
    return page if findings else [*page, Paragraph("✓ Nothing looks unhealthy.", "good")]


def inspect_json(survey: Survey, findings: Sequence[Finding]) -> dict[str, Any]:
    layers = []
    for layer, gathered in zip(survey.network.layers, survey.statistics.layers, strict=True):
        shapes = {"W": list(layer.weights.shape), "b": [layer.neurons]}
        activation = activation_json(layer.activation)
        name = layer.name or None
        layers.append({"name": name, **activation, "shapes": shapes, "parameters": layer.parameters})
        if survey.samples:
            layers[-1] |= {"Z": gathered.Z.overall(), "A": gathered.A.overall()}
            layers[-1]["histogram"] = gathered.histogram.counts(BINS)
        if gathered.dZ.count:
            layers[-1]["gradients"] = gathered.gradient_sizes
    return {
        "format": FORMAT,
        "network": survey.network.name,
        "parameters": sum(layer.parameters for layer in survey.network.layers),
        "samples": survey.samples,
        **({"X": survey.statistics.X.overall()} if survey.samples else {}),
        "layers": layers,
        "findings": [_finding_json(finding) for finding in findings],
    }


def _finding_json(finding: Finding) -> dict[str, Any]:
    fields = {"id": finding.id, "layer": finding.layer, "message": finding.message}
    equivalent = finding.equivalent
    merged = {"W": equivalent.weights.tolist(), "b": equivalent.bias.tolist()} if equivalent else {}
    return {**fields, **merged}


def _layer(number: int, layer: Layer, notation: Notation) -> list[Cell]:
    name = f"{number} {layer.name}".strip()
    bias = f"{layer.bias_form} in W" if layer.holds_bias else notation.vector_shape(layer.neurons)
    texts = name, notation.weights_shape(layer), bias, f"{layer.parameters:,}", str(layer.activation)
    return list(map(Cell, texts))


def _values(survey: Survey, decimals: int) -> Table:
    def row(name: str, spread: Spread, picture: str = "") -> list[Cell]:
        figures = spread.overall().values()
        texts = (fixed(each, decimals) if abs(each) < 1e7 else scientific(each, decimals) for each in figures)
        return [Cell(name, "strong"), *map(Cell, texts), Cell(picture)]

    rows = [row("X", survey.statistics.X)]
    for number, gathered in enumerate(survey.statistics.layers, 1):
        z, a = (survey.network.notation.name(Quantity(step, number)) for step in (Z, A))
        rows += [row(z, gathered.Z), row(a, gathered.A, _picture(gathered.histogram))]
    return Table(["", "mean", "deviation", "minimum", "maximum", "minimum to maximum"], rows, "lrrrrl")


def _gradients(survey: Survey) -> Table:
    sizes = (each.gradient_sizes.values() for each in survey.statistics.layers)
    rows = [[str(n), *(f"{size:.1e}" if size else "0" for size in each)] for n, each in enumerate(sizes, 1)]
    return Table(["layer", f"d{survey.z}", "dW"], [[*map(Cell, row)] for row in rows], "lrr")


def _picture(histogram: Histogram) -> str:
    counts = histogram.counts(BINS)
    return "".join(_BARS[math.ceil(len(_BARS) * n / max(counts)) - 1] if n else "·" for n in counts)


def _equivalent(layer: Layer, notation: Notation) -> Grids:
    trace = forward(Network((layer,), notation=notation), np.zeros((0, layer.inputs)))
    weights, bias = GridMaker(trace, 0, 6).parameters(1)
    return Grids([weights._replace(title="The one layer's W"), bias._replace(title="and its b")])
