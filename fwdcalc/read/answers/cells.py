"""The cells of a pass while a sheet is read: what is in each, what is due, and where values could go."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fwdcalc.core.arrays import Array
from fwdcalc.core.graph import Graph
from fwdcalc.core.sheet import Address
from fwdcalc.core.steps import LOSSES, Quantity, Z
from fwdcalc.core.trace import Trace
from fwdcalc.read.answers.results import Stated, rows_of

MAX_CELLS = 1000  # of a pass in which a single value is sought without a name
MAX_TRIES = 300_000  # of a value against a cell, for one sheet; what is left after those is unplaced
ROUGH, CLOSE, EXACT = 1, 2, 3  # a value agrees to two decimals, to all but its last digit, or wholly


class Claim(NamedTuple):
    result: Stated
    is_firm: bool  # or else it stands only until another result has a claim


class Cells:
    def __init__(self, trace: Trace) -> None:
        self.graph, self.trace = Graph(trace), trace
        self.true = {quantity: trace.value(quantity) for quantity in self.graph.order}
        forward = [each for each in self.true if not each.step.is_backward]
        self.asked = [each for each in forward if each.step.asked or (each == LOSSES and len(trace.X) > 1)]
        size = sum(self.true[quantity].size for quantity in self.asked)
        self.sought = [*self.of(*self.asked)] if size <= MAX_CELLS else []
        backward = self.graph.order[len(forward) :]  # which are sought apart, by gradients.py
        is_small = self.sought and sum(self.true[quantity].size for quantity in backward) <= MAX_CELLS
        self.backward = backward if is_small else []
        self.claims: dict[Address, Claim] = {}
        self.places: dict[Stated, Address] = {}  # of those, and of the results that repeat or contradict them
        self.overruled: dict[Stated, Address] = {}
        self.layouts: dict[Quantity, str] = {}  # of the steps that were not written in their own shape
        self.first_answer = math.inf  # where it stands in the text
        self.version = self._version_worked = self._tries = 0  # the version goes up with each change
        self._own, self._expected = dict(self.true), dict(self.true)

    def of(self, *quantities: Quantity) -> Iterator[Address]:
        for quantity in quantities:
            rows, columns = self.trace.shape(quantity)
            yield from ((quantity, row, column) for row in range(rows) for column in range(columns))

    def may_search(self, cost: int = 1) -> bool:
        """Count one more search of the cells, and say whether there is time for it."""
        self._tries += cost * (len(self.sought) + 20)
        return self._tries < MAX_TRIES

    def unplaced(self, results: Iterable[Stated]) -> list[Stated]:
        return [each for each in results if each not in self.places and each.answer.value is not None]

    def is_open(self, cell: Address) -> bool:
        return cell not in self.claims or not self.claims[cell].is_firm

    def is_due(self, cell: Address) -> bool:
        """Whether the writer has come this far: they have the layer before, or this is the first."""
        quantity, row, _ = cell
        before = self.graph.layer_of(quantity) - bool(quantity.layer)
        return not before or any((each, row, 0) in self.claims for each in self.asked if each.layer >= before)

    def is_activation(self, cell: Address) -> bool:
        return cell[0] in self.asked and self.graph.recipes[cell[0]].activation is not None

    def source_of(self, cell: Address) -> Address:
        return self.graph.sources[cell[0]][0], cell[1], cell[2]

    def claim(self, cell: Address, result: Stated, is_firm: bool) -> None:
        """Of two results that agree the longer is kept, and of two firm ones that differ the later."""
        old, new = self.claims.get(cell), Claim(result, is_firm and result.answer.value is not None)
        stands_in = old and not old.is_firm and self.places.get(old.result) != cell  # as a z may for its a
        if old and not stands_in and old.result.answer.agrees_with(result.answer):
            longer = max(old.result, result, key=lambda each: each.answer.exactness)
            new = Claim(longer, new.is_firm or old.is_firm)
        elif old and not old.is_firm:
            self.release(cell)
        elif old and not is_firm:
            return
        elif old:
            self.overruled[old.result] = cell
        self.claims[cell] = new
        self.places.setdefault(result, cell)
        self.version += 1
        if result.answer.value is not None:
            self.first_answer = min(self.first_answer, result.start)

    def release(self, cell: Address) -> None:
        if self.places.get(result := self.claims.pop(cell).result) == cell:
            del self.places[result]
        self.version += 1

    def move(self, cell: Address, to: Address) -> None:
        self.claims.setdefault(to, self.claims.pop(cell))
        for places in (self.places, self.overruled):
            places |= {result: to for result, place in places.items() if place == cell}
        self.version += 1

    def own(self) -> dict[Quantity, Array]:
        """Each step as the writer has it, filled out by working on from their values."""
        if self._version_worked < self.version and self.sought:
            written = defaultdict(list)
            for (quantity, row, column), (result, _) in self.claims.items():
                if result.answer.value is not None:
                    written[quantity].append((row, column, result.value))

            def as_written(quantity: Quantity, values: Array) -> Array:
                own = self._own[quantity] = values.copy()
                for row, column, value in written[quantity]:
                    own[row, column] = value
                return own

            self._expected, self._version_worked = self.graph.walk(as_written), self.version
        return self._own

    def own_value(self, cell: Address) -> float:
        quantity, row, column = cell
        return float((self.own() if quantity in self.true else self.graph.given)[quantity].item(row, column))

    def expected(self, cell: Address) -> float:
        """What a cell comes to from the writer's earlier values. Of a large pass, its true value."""
        self.own()
        return self._expected[cell[0]].item(cell[1], cell[2]) if cell[0] in self.true else math.nan

    def agreement(self, cell: Address, result: Stated, is_strict: bool = False) -> int:
        """How well a result agrees with the cell's value, true or carried; 0 if it is another number.

        Unless this `is_strict`, a perceptron's z may be written before its threshold is taken off.
        """
        true = self.true[cell[0]].item(cell[1], cell[2]) if cell[0] in self.true else math.nan
        gap = min(abs(true - result.value), abs(self.expected(cell) - result.value))
        if cell[0].step is Z and self.trace.network.layers[cell[0].layer - 1].compares and not is_strict:
            gap = min(gap, abs(self.expected(self.source_of(cell)) - result.value))
        if not gap < 0.0151:
            return 0
        decimals = min(6, result.answer.exactness)
        unit = 10.0 ** -max(2, decimals)
        if gap <= 0.501 * unit:
            return EXACT
        return CLOSE if gap <= 1.5 * unit and decimals > 1 else ROUGH * (gap < 0.002)


class Spot(NamedTuple):
    cells: list[Address]  # one for each value, in the order in which they were written
    layout: str = ""  # `transposed`, `row by row` or `sample by sample`, where that is worth a note


def spots_in(
    quantity: Quantity, rows: range, columns: range, results: Sequence[Stated], in_columns: bool
) -> Iterator[Spot]:
    """The ways in which the values fill these rows and columns of a step, the notation's own way first."""
    if len(results) != len(rows) * len(columns):
        return
    by_sample = [(quantity, row, column) for row in rows for column in columns]
    if 1 in (len(rows), len(columns)):
        yield Spot(by_sample)
        return
    by_neuron = [(quantity, row, column) for column in columns for row in rows]
    widths = set(map(len, rows_of(results)))
    in_columns ^= results[0].is_in_column and widths != {len(results)}
    usual, other = (by_neuron, by_sample) if in_columns else (by_sample, by_neuron)
    width, height = (len(rows), len(columns)) if in_columns else (len(columns), len(rows))
    if widths == {width}:
        yield Spot(usual)
    if widths == {height}:
        yield Spot(other, "transposed")
    elif widths != {width}:
        yield Spot(usual, "row by row" * in_columns)
        yield Spot(other, "sample by sample" if in_columns else "transposed")


def spots_unnamed(cells: Cells, results: Sequence[Stated]) -> Iterator[list[Address]]:
    """Each step, each sample's and each neuron's part of one, or each cell, as there are values for."""
    if len(results) == 1:
        yield from ([cell] for cell in cells.sought)
        return
    for quantity in cells.asked:
        rows, columns = map(range, cells.trace.shape(quantity))
        spots = spots_in(quantity, rows, columns, results, cells.trace.network.notation.in_columns)
        yield from (spot.cells for spot in spots)
        if cells.sought and len(results) == len(columns) and len(rows) > 1:
            yield from ([(quantity, row, column) for column in columns] for row in rows)
        if cells.sought and len(results) == len(rows) and len(columns) > 1:
            yield from ([(quantity, row, column) for row in rows] for column in columns)
