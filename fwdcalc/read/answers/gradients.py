"""Placing the results of the way back: by a firm name; or else by their values, their working, a loose name.

People number weights and deltas in endless ways, so a loose name mostly tells which kind of step it is.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import cast

from fwdcalc.core.activations import LINEAR
from fwdcalc.core.calculation import is_copy_of, value_of
from fwdcalc.core.expression import Number, parts_of
from fwdcalc.core.gradients import DA, DB, DW, DX, DZ, NEW
from fwdcalc.core.sheet import Address
from fwdcalc.core.steps import BIAS, WEIGHTS, XW, Quantity, Step
from fwdcalc.read.answers.by_name import fit_of, spots_of
from fwdcalc.read.answers.cells import EXACT, Cells
from fwdcalc.read.answers.copies import Copies, is_among
from fwdcalc.read.answers.names import Label
from fwdcalc.read.answers.naming import Group
from fwdcalc.read.answers.results import Stated, rows_or_values

UNNAMED_FIGURES = 3  # that must agree, where neither a name nor working says what a value is
NEAR = 2e-3  # of its size: a gradient's factors were rounded, each in its own way
_LACKING = {DZ: {DA}, DW: {DA, DZ, DB}}  # what a step would be with a factor left out
_ALIKE = [{DW, DB}, {NEW[WEIGHTS], NEW[BIAS]}]  # where the bias is among the weights
Cited = Sequence[Address]  # the cells that a name points at


class Gradients:
    def __init__(self, cells: Cells, copies: Copies) -> None:
        self._cells, self._copies = cells, copies
        self._steps = [quantity for quantity in cells.backward if quantity.step.of is not XW]
        self.kinds: dict[Stated, Step] = {}  # of the results that are named for the way back
        self.answers: dict[Stated, str] = {}  # those that stand right beside their name, with its number
        self.start = math.inf  # where that begins in the text
        self.forward_section: Label = {}  # what the headings said last in the forward pass
        self.has_updated = False

    def name_of(self, group: Group) -> Label:
        """Its label, if that is of the way back. After a gradient W is the new W, and after that so is Z."""
        label, step = group.label, group.label.get("step")
        if self.start < math.inf and (updated := label.get("updated")):
            layer: Label = {"layer": updated.layer} if updated.layer else {}
            return {**layer, "step": updated.step, "is_loose": group.is_loose}
        if self.has_updated and step in NEW and step is not WEIGHTS and self.has_the_output():
            is_a_summary = all(self._copies.is_stated(result.answer) for result in group.results)
            return {} if is_a_summary else {**label, "step": NEW[step], "is_firm": False}
        return label if step and step.is_backward else {}

    def has_the_output(self) -> bool:
        """Or its Z, which stands for it in a linear layer."""
        cells, output = self._cells, self._cells.graph.output
        steps = [output, *cells.graph.sources[output] * (cells.graph.recipes[output].activation == LINEAR)]
        return any(self._steps and {*cells.of(each)} <= cells.claims.keys() for each in steps)

    def place_named(self, group: Group) -> bool:
        """Whether the name fits the values."""
        cells, label, results = self._cells, self.name_of(group), group.results
        stale = {each for each in self.forward_section.items() if each != ("layer", len(cells.trace.layers))}
        section = cast(Label, dict(group.section.items() - stale))
        step, named = label["step"], Group(label, section, results, group.fillers)
        self.kinds |= dict.fromkeys(results, step)
        fit = fit_of(cells, named, {})
        pairs = [*zip(fit.spot.cells, fit.results, strict=True)] if fit else []
        if len(results) == 1 and results[0].is_stated and not named.is_loose:
            self.answers[results[0]] = label.get("numbered", "")
        if fit and (named.is_firm or ("named" in label and not named.is_loose)):
            cells.layouts[fit.spot.cells[0][0]] = fit.spot.layout
            for cell, result in pairs:
                self._claim(cell, result, is_firm=True)
        has_both = any(layer.holds_bias for layer in cells.trace.network.layers)
        kinds = next((each for each in _ALIKE if step in each and has_both), {step})
        own, at = [each for each in self._steps if each.step in kinds], [cell for cell, _ in pairs]
        self._by_working([*filter(_is_false, results)], own, True, at)
        self._by_values(results, own, True, at)
        if not any(cells.places.get(result) == cell for cell, result in pairs):  # or the name is borne out
            others = [each for each in self._steps if each.step not in _LACKING.get(step, ())]
            others = [each for each in others if each.step.asked or each.step.phase == "gradient"]
            self._by_values([each for each in results if not self._is_a_copy(each)], others)
        self._by_working(results, own, True, at)
        for cell, result in pairs if not named.is_loose else ():
            is_a_part = result.working and self._copies.is_on_the_way(result.answer)
            is_spare = is_a_part and cell in cells.claims
            if cells.unplaced([result]) and not (self._is_a_copy(result) or is_spare):
                self._claim(cell, result, is_firm=not (result.working or result.is_whole))
        return bool(fit)

    def place_unnamed(self, results: Sequence[Stated]) -> None:
        self._by_working([*filter(_is_false, results)], self._steps)
        self._by_values(results, self._steps)
        self._by_working(results, self._steps)

    def place_in_gaps(self, results: Sequence[Stated]) -> None:
        """A named value that is left takes the one empty cell of the step that its neighbour is in."""
        cells = self._cells
        for placed, result in (each for pair in pairwise(results) for each in (pair, pair[::-1])):
            quantity, _, _ = cells.places.get(placed, (cells.graph.output, 0, 0))
            if cells.unplaced([result]) and self.kinds.get(result) is quantity.step:
                empty = [cell for cell in cells.of(quantity) if cell not in cells.claims]
                if len(empty) == 1 and not self._copies.is_known(result.answer):
                    self._claim(empty[0], result, is_firm=False)

    def _claim(self, cell: Address, result: Stated, is_firm: bool) -> None:
        self._cells.claim(cell, result, is_firm)
        self.start = min(self.start, result.start)
        self.has_updated |= cell[0].step.phase == "update"

    def _by_values(
        self, results: Sequence[Stated], steps: list[Quantity], is_named: bool = False, at: Cited = ()
    ) -> None:
        """As a whole, or else in parts. Of spots that agree alike, the one that the name points `at` wins."""
        cells, results = self._cells, self._cells.unplaced(results)
        if not (results and steps and cells.may_search(5)):
            return

        def merit(spot: list[Address]) -> tuple[int, ...]:
            agreements = [self._agreement(*pair, is_named) for pair in zip(spot, results, strict=True)]
            return sum(map(bool, agreements)), all(map(cells.is_open, spot)), sum(agreements), spot == at

        spots = (spot for quantity in steps for spot in self._spots(quantity, results))
        best = max(spots, key=merit, default=[])
        agreeing = [r for cell, r in zip(best, results, strict=False) if self._agreement(cell, r, is_named)]
        is_most = 2 * len(agreeing) > len(results) and merit(best)[1]
        is_sure = len(agreeing) == len(results) or is_most
        if not is_named:
            figures = sum(_figures(result) + bool(result.working) for result in agreeing)
            is_new = any(result.working or not self._is_a_copy(result) for result in agreeing)
            is_sure = is_sure and is_new and figures >= UNNAMED_FIGURES * (1 + len(results) - len(agreeing))
        for cell, result in zip(best if is_sure else (), results, strict=False):
            self._claim(cell, result, is_firm=self._agreement(cell, result, is_named) + is_named > 1)
        for part in () if is_sure else rows_or_values(results):
            self._by_values(part, steps, is_named)

    def _spots(self, quantity: Quantity, results: Sequence[Stated]) -> Iterator[list[Address]]:
        """The whole step, one of its rows or columns, or one cell."""
        cells = self._cells
        if len(results) == 1:
            yield from ([cell] for cell in cells.of(quantity))
            return
        for label in (Label(), *(Label(neuron=j + 1) for j in range(cells.trace.shape(quantity)[1]))):
            yield from (spot.cells for spot in spots_of(cells, quantity, label, results))

    def _agreement(self, cell: Address, result: Stated, is_named: bool) -> int:
        """2 for the cell's value, true or carried; 1 for nearly that, or for that in another convention."""
        cells, (quantity, *place) = self._cells, cell
        numbers = {self.answers.get(each) for each in (result, cells.claims.get(cell, [result])[0])}
        if len(numbers - {None, ""}) > 1:  # `w5` and `w6` are two weights
            return 0
        values = [cells.true[quantity].item(*place), cells.expected(cell)]
        unit, samples = 10.0 ** -min(12, max(2, result.answer.exactness)), len(cells.trace.X)
        if any(abs(value - result.value) <= 0.51 * unit for value in values):
            return 2
        may_be_a_copy = not result.working and (result.value or not is_named)
        if (may_be_a_copy and self._is_a_copy(result)) or (quantity == DX and not is_named):
            return 0
        if quantity.step.phase == "gradient":
            factors = (-1, samples, -samples) if is_named or result.working else (-1,)
            values += [factor * value for factor in factors for value in values]
        elif quantity.step.asked:  # the step went the other way
            values.append(2 * cells.own_value((cells.graph.sources[quantity][0], *cell[1:])) - values[1])
        return any(abs(value - result.value) <= max(1.01 * unit, NEAR * abs(value)) for value in values)

    def _is_a_copy(self, result: Stated) -> bool:
        return is_among(self._copies.given, result.answer) or self._copies.is_stated(result.answer)

    def _by_working(
        self, results: Sequence[Stated], steps: list[Quantity], is_named: bool = False, at: Cited = ()
    ) -> None:
        """In the cell that its arithmetic comes to, whatever was made of that; or whose operands it has."""
        cells = self._cells
        for result in (each for each in cells.unplaced(results) if each.working and cells.may_search(20)):
            is_known = not is_named and self._copies.is_known(result.answer)
            if (is_known or self._copies.is_a_change(result.answer)) and not _is_false(result):
                continue
            if not is_named and any(cells.agreement(cell, result) == EXACT for cell in cells.sought):
                continue
            numbers = [part for part in parts_of(result.sides[0]) if isinstance(part, Number)]
            meant, shares = value_of(result.sides[0]), dict[Address, float]()
            for cell in filter(cells.is_open, cells.of(*steps)):
                signs = (1, -1) if cell[0].step.phase == "gradient" else (1,)
                is_meant = meant and any(
                    math.isclose(meant, s * cells.expected(cell), rel_tol=NEAR) for s in signs
                )
                shares[cell] = 2 if is_meant else self._share(cell, numbers) * cell[0].step.asked
            best = max(shares, key=lambda c: (shares[c], c in at, c not in cells.claims), default=None)
            if best and shares[best] >= (0.5 if is_named else 1) and len(numbers) > 1:
                self._claim(best, result, is_firm=shares[best] > 1)

    def _share(self, cell: Address, numbers: list[Number], depth: int = 3) -> float:
        """How many of a cell's operands are among the numbers, themselves or by way of their own."""
        shares, nonzero = [], [number for number in numbers if float(number.text)]
        for operand in self._cells.graph.term_cells(*cell):
            value = self._cells.own_value(operand)
            if any(is_copy_of(number, value) for number in (nonzero if value else numbers)):
                shares.append(1.0)
            else:
                goes_on = depth and operand[0].step.phase == "gradient"
                shares.append(self._share(operand, numbers, depth - 1) if goes_on else 0)
        return sum(shares) / len(shares)


def _is_false(result: Stated) -> bool:
    """Whether its arithmetic does not come to it. Then the arithmetic tells its cell better than it does."""
    gap = abs(value_of(result.sides[0]) - result.value) if result.working else 0
    return gap > max(2 * 10.0**-result.answer.exactness, 10 * NEAR * abs(result.value))


def _figures(result: Stated) -> int:
    """The zeros of a small value count for one."""
    digits = result.answer.text.partition("e")[0].replace(".", "").lstrip("-0")
    return len(digits) + (0 < abs(result.value) < 0.01)
