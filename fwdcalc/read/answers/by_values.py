"""Placing results by their values: in the cells that they agree with more closely than chance would."""

from collections.abc import Iterable, Sequence

from fwdcalc.core.sheet import Address
from fwdcalc.read.answers.cells import CLOSE, EXACT, Cells, spots_unnamed
from fwdcalc.read.answers.copies import Copies
from fwdcalc.read.answers.names import Label
from fwdcalc.read.answers.results import Stated, rows_or_values

BEYOND_CHANCE = 3  # figures that agree, which chance does one time in a thousand


class ByValues:
    def __init__(self, cells: Cells, copies: Copies) -> None:
        self._cells, self._copies = cells, copies

    def place(self, results: Sequence[Stated], label: Label) -> None:
        """As a whole, or else in parts. What may be a mere copy waits until its neighbours are placed."""
        cells, results = self._cells, self._cells.unplaced(results)
        is_doubtful = len(results) == 1 and self._copies.may_be_other(results[0])
        if not results or is_doubtful or not cells.may_search():
            return
        is_the_problem = results[0].start < cells.first_answer and self._copies.are_a_given_row(results)
        if is_the_problem or not self.place_in(spots_unnamed(cells, results), results, label):
            for part in rows_or_values(results):
                self.place(part, label)

    def place_in(self, spots: Iterable[list[Address]], results: Sequence[Stated], label: Label) -> bool:
        """Take the best of these spots, unless the values only repeat what is there."""
        cells = self._cells
        last, last_row, _ = next(reversed(cells.claims), (None, 0, 0))

        def merit(spot: list[Address]) -> tuple[int, ...]:
            """What the writer would do next comes first, and labels decide between equals."""
            (quantity, row, column), agreements = spot[0], [*map(cells.agreement, spot, results)]
            is_free, is_due = all(map(self._is_free, spot, results)), cells.is_due(spot[0])
            is_next = is_free and is_due and results[0].is_stated and (row == last_row or quantity == last)
            labels = [("step", quantity.step), ("sample", row + 1), ("neuron", column + 1)]
            meant = sum(label.get(axis) == own for axis, own in labels)
            has_source = cells.source_of(spot[0]) in cells.claims
            is_close = is_next and min(agreements) >= CLOSE
            return is_close, sum(agreements), is_free, is_due, meant, has_source

        named = label.get("named", 0) - 1  # this and the sample are never in doubt
        is_one_neuron = named >= 0 and len(results) == 1 and label.get("is_a_neuron")
        spots = (
            s for s in spots if all(r.sample in (None, cell[1]) for cell, r in zip(s, results, strict=True))
        )
        spots = (spot for spot in spots if not is_one_neuron or spot[0][2] == named)
        best = max((spot for spot in spots if self._is_sure(spot, results)), key=merit, default=[])
        if is_placed := bool(best) and all(map(self._is_free, best, results)):
            for cell, result in zip(best, results, strict=True):
                cells.claim(cell, result, is_firm=False)
        return is_placed

    def _is_sure(self, spot: list[Address], results: Sequence[Stated]) -> bool:
        """A few figures are enough only for a cell that is due. Up to half of a group may be wrong values."""
        cells, first = self._cells, results[0]
        wrong = [pair for pair in zip(spot, results, strict=True) if not cells.agreement(*pair)]
        others = [each for cell, each in wrong if not self._has_lost_its_sign(cell, each)]
        if 2 * len(wrong) > len(results) or any(map(self._is_something_else, others)):
            return False
        is_rough_copy = cells.agreement(spot[0], first) < EXACT and self._copies.may_be_other(first)
        if len(results) == 1 and (is_rough_copy or self._goes_back(spot[0], first)):
            return False
        figures = sum(result.figures for result in results) - sum(result.figures for result in others)
        is_output = spot[0][0] == cells.graph.output and not self._copies.are_given(results)
        return figures >= BEYOND_CHANCE or (not others and (is_output or cells.is_due(spot[0])))

    def _has_lost_its_sign(self, cell: Address, result: Stated) -> bool:
        return result.figures > 1 and abs(result.value + self._cells.expected(cell)) < 0.0051

    def _is_something_else(self, result: Stated) -> bool:
        """Whether a value is no wrong value of the step that its neighbours are."""
        is_elsewhere = any(self._cells.agreement(cell, result) for cell in self._cells.sought)
        return not result.is_stated or result.is_whole or is_elsewhere or self._copies.is_known(result.answer)

    def _is_free(self, cell: Address, new: Stated) -> bool:
        """A claim that is not firm gives way to a value that agrees better, unless that may be a copy."""
        cells = self._cells
        if cell not in cells.claims or (old := cells.claims[cell].result).answer.value is None:
            return True
        is_better = (cells.agreement(cell, new), new.figures) > (cells.agreement(cell, old), old.figures)
        return cells.is_open(cell) and is_better and not self._copies.may_be_other(new)

    def _goes_back(self, cell: Address, result: Stated) -> bool:
        """A number after the output is not the first mention of some earlier cell, even if it agrees."""
        cells, output = self._cells, self._cells.graph.output
        claims = [cells.claims.get((output, cell[1], j)) for j in range(cells.trace.shape(output)[1])]
        is_after = all(claim and claim.result.start < result.start for claim in claims)
        return is_after and bool(cell[0].layer) and cell[0] != output
