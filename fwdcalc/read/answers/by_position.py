"""Placing what is left by its position: in the gap that its neighbours leave."""

from collections.abc import Sequence
from itertools import zip_longest
from operator import itemgetter

from fwdcalc.core.activations import LINEAR
from fwdcalc.core.calculation import arguments_of, is_copy_of
from fwdcalc.core.expression import Number
from fwdcalc.core.sheet import Address
from fwdcalc.read.answers.cells import Cells, spots_unnamed
from fwdcalc.read.answers.results import Stated

SAMPLE, LAYER, STEP, NEURON = range(4)
ORDERS = [  # in which people work, outermost first
    itemgetter(SAMPLE, LAYER, STEP, NEURON),
    itemgetter(SAMPLE, LAYER, NEURON, STEP),
    itemgetter(LAYER, STEP, SAMPLE, NEURON),
    itemgetter(LAYER, STEP, NEURON, SAMPLE),
    itemgetter(LAYER, SAMPLE, STEP, NEURON),
    itemgetter(LAYER, SAMPLE, NEURON, STEP),
    itemgetter(LAYER, NEURON, STEP, SAMPLE),
]
LOOK_AHEAD = 30  # results that may bear a position out


class ByPosition:
    def __init__(self, cells: Cells, results: Sequence[Stated]) -> None:
        """`results` are all that the sheet has, in order."""
        self._cells, self._results = cells, results
        self._numbers = {result: number for number, result in enumerate(results)}

    def spots_between(self, result: Stated) -> list[list[Address]]:
        """Each empty cell between its neighbours, the nearest first."""
        ranks = zip_longest(*self._gaps([result]))
        return [[cell] for cell in dict.fromkeys(cell for rank in ranks for cell in rank if cell)]

    def place(self, results: Sequence[Stated], is_copy: bool) -> bool:
        """Where the later values were worked from; or else in the only gap, if they do not contradict it."""
        cells, later = self._cells, self._results[self._numbers[results[-1]] + 1 :][:LOOK_AHEAD]
        gaps = [[cell for cell in gap if not self._is_stated_as_z(cell)] for gap in self._gaps(results)]
        shown = {cell[0].step for cell in cells.claims}  # a writer who skips every Z leaves no gap for one
        wanted = [[c for c in gap if c[0].step in shown or c[0] == cells.graph.output] for gap in gaps]
        found, at_first, between = [], self._following(later), [*map(set, gaps)]
        for spot in spots_unnamed(cells, results):
            own = {*spot}
            is_between = any(own <= gap for gap in between)
            if is_between and all(map(self._could_be, spot, results)) and cells.may_search(5):
                gain = self._following_with(spot, results, later) - at_first
                is_the_gap = own in map(set, wanted) and (not is_copy or spot[0][0] == cells.graph.output)
                is_next = any(own == {*gap[: len(own)]} for gap in wanted + gaps)
                if (gain > 0 and (is_next or not is_copy)) or (gain == 0 and is_the_gap):
                    found.append(((gain > 0, is_the_gap, is_next, gain), spot))
        for cell, result in zip(max(found, key=itemgetter(0))[1] if found else (), results, strict=False):
            cells.claim(cell, result, is_firm=True)
        return bool(found)

    def _gaps(self, results: Sequence[Stated]) -> list[list[Address]]:
        """The empty cells between the results' neighbours, in each order."""
        cells, first, last = self._cells, self._numbers[results[0]], self._numbers[results[-1]]

        def numbers(cell: Address) -> tuple[int, ...]:
            return cell[1], cell[0].layer, cells.graph.order.index(cell[0]), cell[2]

        def neighbour(others: Sequence[Stated], default: int) -> tuple[int, ...]:
            places = (cell for each in others if (cell := cells.places.get(each)))
            placed = (numbers(cell) for cell in places if cell[0].layer and not cell[0].step.is_backward)
            return next(placed, (default,) * 4)

        before = neighbour(self._results[:first][::-1], -1)
        after = neighbour(self._results[last + 1 :], 10**9)
        empty = {numbers(cell): cell for cell in cells.sought if cell[0].layer and cell not in cells.claims}
        return [[empty[n] for n in sorted(empty, key=by) if by(before) < by(n) < by(after)] for by in ORDERS]

    def _is_stated_as_z(self, cell: Address) -> bool:
        """A linear layer's value need not be given twice."""
        cells = self._cells
        return cells.graph.recipes[cell[0]].activation == LINEAR and cells.source_of(cell) in cells.claims

    def _could_be(self, cell: Address, result: Stated) -> bool:
        """An activation's result is no sum; and a bare whole number is a count, unless the cell is whole."""
        cells = self._cells
        is_count = result.is_whole and not result.working and cells.true[cell[0]].item(*cell[1:]) % 1 != 0
        is_other_kind = any(map(arguments_of, result.sides)) and not cells.is_activation(cell)
        return cells.is_due(cell) and not (is_count or is_other_kind)

    def _following_with(self, spot: list[Address], results: Sequence[Stated], later: Sequence[Stated]) -> int:
        cells, first_answer = self._cells, self._cells.first_answer
        for cell, result in zip(spot, results, strict=True):
            cells.claim(cell, result, is_firm=True)
        count, cells.first_answer = self._following(later), first_answer
        for cell in spot:
            cells.release(cell)
        return count

    def _following(self, later: Sequence[Stated]) -> int:
        """How many of the later results follow from the sheet as it now stands."""
        cells, count = self._cells, 0
        empty = [cells.expected(cell) for cell in cells.sought if cell not in cells.claims]
        for result in later:
            unit, cell = 1.01 * 10.0 ** -min(4, max(2, result.answer.exactness)), cells.places.get(result)
            is_telling = result.figures > 1 or result.is_stated
            values = [cells.expected(cell)] if cell else empty if is_telling else []
            count += any(abs(value - result.value) <= unit for value in values)
            zs = (z for side in result.sides for z in arguments_of(side) if isinstance(z, Number))
            if z := next(zs, None):
                count += any(is_copy_of(z, claim.result.value) for claim in cells.claims.values())
        return count
