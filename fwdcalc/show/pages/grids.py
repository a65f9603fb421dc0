"""A pass's matrices as labelled grids, cut down to their edges when they are large."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.notation import Notation
from fwdcalc.core.steps import DIVIDE, RAW, SUBTRACT, WEIGHTS, Quantity, X, bias_of, bias_within, input_of
from fwdcalc.core.trace import Trace
from fwdcalc.show.document import GAP, Axis, Cell, Grid
from fwdcalc.show.math.numbers import MORE_DECIMALS, aligned, decimals_for, scientific, vanishes
from fwdcalc.show.shown import edges

FIGURES = 3  # that the largest value of a gradient keeps


def numbered_axis(numbers: Sequence[int], labels: Sequence[str], count: int) -> Axis:
    """An axis with a gap wherever the numbers jump. One that was narrowed to a single number has none."""
    entries: list[tuple[str, int | None]] = []
    for before, number, label in zip([numbers[0], *numbers], numbers, labels, strict=False):
        entries += [(GAP, None)] * (number > before + 1) + [(label, number)]
    entries += [(GAP, None)] * (1 < len(numbers) < count and numbers[-1] < count)
    return Axis([label for label, _ in entries], [number for _, number in entries])


class GridMaker(NamedTuple):
    """Makes the grids of one trace, all in the same style."""

    trace: Trace  # of the samples to show
    total: int  # samples in the whole input
    decimals: int
    full: bool = False
    neuron: int | None = None  # show only this column of W and of what is made from it

    @property
    def notation(self) -> Notation:
        return self.trace.network.notation

    def values(self, quantity: Quantity, title: str = "", shape: str = "", whole: bool = False) -> Grid:
        """Any step, under its name unless there is a `title`. A `whole` one ignores `neuron`."""
        axes, matrix, network = quantity.step.axes, self.trace.value(quantity), self.trace.network
        rows, columns = self.samples() if "sample" in axes else Axis([""], [1]), Axis([""], [1])
        if "input" in axes:
            shown = self.columns(quantity.layer - 1, whole=True)
            rows, matrix = self.neurons(quantity.layer - 1, shown), matrix[shown]
        if "neuron" in axes:
            shown = self.columns(quantity.layer, whole)
            columns, matrix = self.neurons(quantity.layer, shown), matrix[:, shown]
        if "input" in axes and network.layers[quantity.layer - 1].holds_bias:
            bias = self.trace.value(bias_within(quantity))[0, shown]
            matrix, rows = self._with_constant(quantity.layer, matrix, rows, bias)
        g = quantity.recipe(network).activation if quantity.step.recipe else None
        is_exact = not g or g.is_exact or (self.trace.on_paper and quantity.step.asked)
        grid = self._grid(quantity, matrix, rows, columns, is_exact)
        return grid._replace(title=title or grid.title, shape=shape or grid.shape)

    def step(self, quantity: Quantity, shape: str = "") -> Grid:
        """A step of a layer, under the formula that makes it."""
        return self.values(quantity, self.notation.title(quantity, self.trace.network), shape)

    def given(self) -> list[Grid]:
        """X; or the raw samples, and whatever scales each of their features differently."""
        if not self.trace.network.normalize:
            return [self.values(X)]
        scales = (each for each in (SUBTRACT, DIVIDE) if np.ptp(self.trace.value(each)))
        return [self.values(each) for each in (RAW, *scales)]

    def inputs(self, number: int) -> Grid:
        """What a layer receives, with the constant 1 if its bias is among its weights."""
        layer, received = self.trace.network.layers[number - 1], input_of(number)
        if not layer.holds_bias:
            return self.values(received, whole=True)
        shown = self.columns(number - 1, whole=True)
        by_input = self.trace.value(received).T[shown]
        values, axis = self._with_constant(number, by_input, self.neurons(number - 1, shown), 1)
        title = self.notation.factors(number, layer)[0]
        shape = self.notation.factor_shapes(self.total, layer)[0]
        return self._grid(received, values.T, self.samples(), axis)._replace(title=title, shape=shape)

    def factors(self, number: int) -> list[Grid]:
        """The two matrices of a layer's product, as they are multiplied."""
        layer, weights = self.trace.network.layers[number - 1], self.values(Quantity(WEIGHTS, number))
        if self.notation.transposes_weights:
            shape = self.notation.factor_shapes(self.total, layer)[1]
            weights = weights.transposed()._replace(title=f"{weights.title}.T", shape=shape)
        return list(self.notation.in_order(self.inputs(number), weights))

    def parameters(self, number: int) -> list[Grid]:
        """W, and the bias unless it is in W."""
        network = self.trace.network
        bias = [] if network.layers[number - 1].holds_bias else [bias_of(network, number)]
        return [self.values(each) for each in (Quantity(WEIGHTS, number), *bias)]

    def broadcast(self, number: int) -> Grid:
        """The bias for every sample, with the copies dimmed."""
        bias, rows = self.values(bias_of(self.trace.network, number)), self.samples()
        bias = bias.transposed() if bias.turned else bias
        dimmed = [cell._replace(tone="dim") for cell in bias.cells[0]]
        copies = [dimmed if row else [Cell(GAP, "dim")] * len(dimmed) for row in rows.numbers[1:]]
        title, shape = f"{bias.title} broadcast", f"{bias.shape} → {self.shape(input_of(number + 1))}"
        grid = Grid(title, shape, rows, bias.columns, [*bias.cells, *copies], bias.note, bias.quantity)
        return grid.transposed() if self.notation.in_columns else grid

    def shape(self, quantity: Quantity) -> str:
        """The shape of a step in the whole pass, as the notation writes it."""
        axes, width = quantity.step.axes, self.trace.shape(quantity)[1]
        if "input" in axes:
            return self.notation.weights_shape(self.trace.network.layers[quantity.layer - 1])
        is_vector = "sample" not in axes
        return self.notation.vector_shape(width) if is_vector else self.notation.shape(self.total, width)

    def product_shapes(self, number: int) -> str:
        """`(3, 2) @ (2, 4) → (3, 4)`."""
        factors = self.notation.factor_shapes(self.total, self.trace.network.layers[number - 1])
        return f"{' @ '.join(self.notation.in_order(*factors))} → {self.shape(input_of(number + 1))}"

    def columns(self, layer: int, whole: bool = False) -> list[int]:
        """Which of a layer's neurons are shown, counting from 0."""
        if self.neuron and layer and not whole:
            return [self.neuron - 1]
        count, raw = self.trace.network.width(layer), self.trace.raw
        shown = edges(count, self.full)
        if layer == 0 and len(shown) < count and raw.any() and not raw[:, shown].any():
            # An image's margins are blank, and say nothing of where its sums come from.
            busiest = int(np.count_nonzero(raw, axis=0).argmax())
            return [0, busiest - 1, busiest, busiest + 1, count - 1]
        return shown

    def samples(self) -> Axis:
        numbers = self.trace.samples.tolist()
        return numbered_axis(numbers, [f"sample {number}" for number in numbers], self.total)

    def neurons(self, layer: int, shown: list[int]) -> Axis:
        labels = self.trace.network.labels(layer)
        return numbered_axis([j + 1 for j in shown], [labels[j] for j in shown], len(labels))

    def _grid(
        self, quantity: Quantity, values: Matrix, rows: Axis, columns: Axis, is_exact: bool = True
    ) -> Grid:
        """`values` has a row and a column for each of the axes' numbers."""
        largest, decimals = float(np.abs(values).max()), self.decimals
        needed = decimals_for(largest, decimals, FIGURES) if quantity.step.phase == "gradient" else decimals
        is_too_small = needed > decimals + MORE_DECIMALS
        if is_too_small:
            texts = (scientific(value, FIGURES) if value else "0" for value in values.flat)
        else:
            texts = (text for text in aligned(values.ravel().tolist(), needed, is_exact))
        cells = [
            [Cell(next(texts)) if row and column else Cell(GAP, "dim") for column in columns.numbers]
            for row in rows.numbers
        ]
        is_tiny = vanishes(largest, needed) and not is_too_small
        note = f"not zeros: up to {scientific(largest, 1)} in size" if is_tiny else ""
        grid = Grid(self.notation.name(quantity), self.shape(quantity), rows, columns, cells, note, quantity)
        return grid.transposed() if self.notation.is_turned(quantity.step) else grid

    def _with_constant(
        self, number: int, by_input: Matrix, axis: Axis, row: Matrix | float
    ) -> tuple[Matrix, Axis]:
        """Put in a row for the bias's constant input. It is numbered after the others, wherever it stands."""
        layer = self.trace.network.layers[number - 1]
        is_first = layer.bias_form == "first"
        axis.labels.insert(0 if is_first else len(axis.labels), "bias")
        axis.numbers.insert(0 if is_first else len(axis.numbers), layer.inputs + 1)
        return np.insert(by_input, 0 if is_first else len(by_input), row, axis=0), axis
