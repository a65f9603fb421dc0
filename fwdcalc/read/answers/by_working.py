"""Placing a result by its working: in the cell whose operands are the numbers in it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fwdcalc.core.calculation import (
    ARITHMETIC,
    Term,
    arguments_of,
    decimals_in,
    is_copy_of,
    pairs_for,
    terms_of,
)
from fwdcalc.core.expression import Expression, Number, Operation, add, parts_of
from fwdcalc.core.sheet import Address, Answer
from fwdcalc.core.steps import A, Quantity
from fwdcalc.read.answers.cells import EXACT, Cells
from fwdcalc.read.answers.grammar import Side
from fwdcalc.read.answers.names import Label
from fwdcalc.read.answers.results import Stated

MAX_TERMS = 40  # of a sum that anyone writes out
MAX_PARTS = 300  # of a calculation that is put into a later one
RECENT = 24  # calculations that a later line may draw on


class Match(NamedTuple):
    cell: Address
    share: float  # of the cell's operands that the working has
    is_complete: bool = True  # a sum that lacks a term may yet be added to


class ByWorking:
    def __init__(self, cells: Cells) -> None:
        self._cells, self._biases = cells, {b for layer in cells.trace.network.layers for b in layer.bias}
        self._calculations: list[Stated] = []  # that may be on the way to a cell
        self._unfinished: set[Stated] = set()  # those of them that hold a cell meanwhile
        self._numbers: dict[Stated, int] = {}  # that each has in its name, such as 2 for `a2`

    def place(
        self, result: Stated, label: Label, named: Address | None = None, is_firm: bool = False
    ) -> None:
        """`named` is the cell that its name gives. A firm name gives way only to a cell that is open."""
        cells = self._cells
        self._draw_on_earlier(result)
        is_of_a_layer = not named or named[0].layer > 0
        match = self._best_match(result, label, named) if is_of_a_layer and cells.may_search(cost=5) else None
        if not match or not match.is_complete:
            self._calculations.append(result)
        if match and is_firm and named and match.cell != named:
            is_kept = named[0] not in cells.asked or cells.agreement(named, result)
            match = None if is_kept or not cells.is_open(match.cell) else match
        if not match:
            return
        self._numbers[result] = label.get("neuron") or label.get("layer", 0)
        match = self._apart_from_its_twin(match, result)
        cells.claim(match.cell, result, match.is_complete or (is_firm and match.cell == named))
        if not match.is_complete:
            self._unfinished.add(result)
        source = cells.source_of(match.cell)
        lacks_z = cells.is_activation(match.cell) and source not in cells.claims
        z = lacks_z and _argument_of(result, cells.expected(source))
        if z and (z.working or not is_firm):
            cells.claim(source, z, is_firm=bool(z.working))

    def place_operands(self, results: Iterable[Stated]) -> None:
        """A value that is only shown in use: the z of a placed activation, or the a in a later sum."""
        cells = self._cells
        for result, cell in [(each, cells.places[each]) for each in results if each in cells.places]:
            source = cells.source_of(cell) if cells.is_activation(cell) else None
            if source and source not in cells.claims and (z := _argument_of(result, cells.expected(source))):
                cells.claim(source, z, is_firm=False)
            parts = ((part, typed) for side, typed in result.working for part in parts_of(side))
            used = [(part, typed) for part, typed in parts if isinstance(part, Number)]
            for earlier in cells.sought if used and cell[0].layer > 1 and cells.may_search() else ():
                is_an_input = earlier[0].layer == cell[0].layer - 1 and earlier[1] == cell[1]
                if is_an_input and earlier not in cells.claims:
                    self._place_operand(earlier, used)

    def _place_operand(self, cell: Address, used: list[tuple[Number, Side]]) -> None:
        for number, typed in used:
            answer = Answer(number.text, float(number.text), decimals_in(number.text), typed.tokens[0].line)
            result = Stated(answer, typed.tokens)
            if result.figures > 1 and self._cells.agreement(cell, result) == EXACT:
                self._cells.claim(cell, result, is_firm=False)

    def _apart_from_its_twin(self, match: Match, result: Stated) -> Match:
        """If `a1 = σ(0.7)` and `a2 = σ(0.7)` fit one cell, whichever names an empty neuron moves there."""
        cells, (quantity, row, _) = self._cells, match.cell
        twin = cells.is_activation(match.cell) and cells.claims.get(match.cell)
        if twin and self._numbers.get(twin.result, self._numbers[result]) != self._numbers[result]:
            for each in (result, twin.result):
                own = quantity, row, self._numbers[each] - 1
                if own not in cells.claims and cells.source_of(own) in cells.claims:
                    if each is result:
                        return Match(own, match.share, is_complete=False)
                    cells.release(match.cell)
                    cells.claim(own, each, is_firm=False)
        return match

    def _draw_on_earlier(self, result: Stated) -> None:
        """What a sum takes up is spent, and was no whole cell yet. A power of e may be used again."""
        cells, recent = self._cells, self._calculations[-RECENT:]
        earlier = [each for each in recent if each not in cells.places or self._may_go_on(each)]
        has_products = any(len(term.numbers) > 1 for term in terms_of(result.sides[0]))
        usable = [each for each in earlier if not (has_products and each.value in self._biases)]
        result.in_full = _with_earlier(result.sides[0], usable, result.fed_by)
        for each in result.fed_by if result.is_a_sum else ():
            for cell in [c for c, claim in cells.claims.items() if claim.result is each and cells.is_open(c)]:
                cells.release(cell)
            if each in earlier and not (isinstance(each.in_full, Operation) and each.in_full.name == "exp"):
                earlier.remove(each)
        self._calculations = earlier

    def _may_go_on(self, result: Stated) -> bool:
        """A sum that has been through its activation was the whole sum."""
        quantity, row, column = self._cells.places[result]
        activation = self._cells.claims.get((Quantity(A, quantity.layer), row, column))
        return result in self._unfinished and (not activation or activation.result is result)

    def _best_match(self, result: Stated, label: Label, named: Address | None) -> Match | None:
        cells = self._cells

        def is_enough(match: Match) -> bool:
            """Most of the operands; more to overrule an answer, and fewer for a cell that is named or due."""
            cell, share, is_complete = match
            if not cells.is_open(cell):
                return share > 0.75 or (share >= 0.4 and cell == named)
            is_next = is_complete and cells.is_due(cell)
            return share > 0.5 or (share >= 0.4 and cell == named) or (share == 0.5 and is_next)

        def merit(match: Match) -> tuple[float, ...]:
            """Between cells that are nearly as alike, an operand or so counts for less than being next."""
            quantity, row, column = cell = match.cell
            is_open, is_empty, is_due = cells.is_open(cell), cell not in cells.claims, cells.is_due(cell)
            is_meant = cell == named or (is_open and label.get("sample") == row + 1)
            is_next = is_empty and is_due and (not column or (quantity, row, column - 1) in cells.claims)
            is_ready = cells.source_of(cell) in cells.claims or not cells.is_activation(cell)
            share = match.share + (is_open + is_meant + is_next / 2) / 4
            is_certain = match.share == 1 and is_open and is_ready
            return is_certain, share, is_ready, is_due, is_empty, cells.agreement(cell, result)

        sides = [*dict.fromkeys([result.in_full or result.sides[0], *result.sides])]
        matches = [*filter(is_enough, self._matches(sides))]
        best = max(matches, key=merit, default=None)
        if not best or best.cell == named or cells.is_open(best.cell):
            return best
        # If it says nothing new there, it may be meant for an empty cell and have the wrong numbers for that.
        is_repeat = cells.claims[best.cell].result.answer.agrees_with(result.answer)
        empty = [each for each in matches if each.cell not in cells.claims and each.cell[0] == best.cell[0]]
        empty = [each._replace(is_complete=False) for each in empty if is_repeat and cells.is_due(each.cell)]
        return max(empty, key=merit, default=best)

    def _matches(self, sides: list[Expression]) -> Iterator[Match]:
        """An activation is that of the cell whose sum it is applied to, or else of the one whose z."""
        cells, applied = self._cells, [(side, z) for side in sides for z in arguments_of(side)[:2]]
        sums = [*map(terms_of, [z for _, z in applied] or sides)]
        sums = [terms for terms in sums if len(terms) > 1 or (not applied and len(terms[0].numbers) > 1)]
        zs = [(side, term) for side, z in applied if not sums and (term := terms_of(z)[0]).numbers]
        for cell in filter(cells.is_activation, cells.sought):
            source, g = cells.source_of(cell), cells.graph.recipes[cell[0]].activation
            own = cells.own_value(source)
            for terms in sums:
                if match := self._sum(source, terms):
                    yield Match(cell, match.share) if applied else match
            for side, z in zs:
                if is_copy_of(z.numbers[-1], own):
                    is_power = isinstance(side, Operation) and side.name in ARITHMETIC  # which may be z or -z
                    gap = abs(abs(z.value) - abs(own)) if is_power else abs(z.value - own)
                    yield Match(cell, 1 if gap < 0.5001 * 10.0 ** -decimals_in(z.numbers[-1].text) else 0.8)
            factors = [float(n.text) for terms in sums[:1] if len(terms) == 1 for n in terms[0].numbers]
            if g and factors == [g.value, own] and own < 0 and source in cells.claims:  # a slope times z
                yield Match(cell, 1)

    def _sum(self, cell: Address, terms: list[Term]) -> Match | None:
        """One product is seldom a whole sum."""
        layer = self._cells.trace.network.layers[cell[0].layer - 1]
        width, g = layer.inputs, layer.activation
        if len(terms) > 2 * width + 2 or width > MAX_TERMS:
            return None
        pairs = pairs_for(terms, self._cells.graph, cell, self._cells.own())
        is_sound = all(pair.is_sound for pair in pairs)  # then a term that is 0 need not be written
        operands = sum(len(pair.operands) or 2 for pair in pairs if pair.term or not is_sound)
        operands -= g.is_step and not (is_sound or pairs[width].term)  # its threshold may be set against it
        share = sum(pair.agreeing - pair.has_wrong_sign / 2 for pair in pairs) / operands
        is_complete = all(pair.term or pair.is_sound for pair in pairs) and (len(terms) > 1 or width == 1)
        return Match(cell, share, is_complete) if len(terms) > 1 or share == 1 else None


def _with_earlier(
    expression: Expression, earlier: list[Stated], used: list[Stated], inside: str = ""
) -> Expression:
    """Put in the calculations whose results it uses, as `0.38 + 0.1` uses `0.2 + 0.18 = 0.38`.

    A factor is taken as it stands, since it may be a weight that has the same value by chance.
    """
    if isinstance(expression, Operation) and expression.name in ("+", "/", "-" if inside else ""):
        operands = [_with_earlier(each, earlier, used, expression.name) for each in expression.operands]
        return add(*operands) if expression.name == "+" else Operation(expression.name, tuple(operands))
    if isinstance(expression, Number) and inside:
        value, sign = float(expression.text), -1 if inside == "-" else 1
        found = [each for each in earlier[::-1] if each not in used and is_copy_of(expression, each.value)]
        for result in sorted(found, key=lambda each: each.value * sign * value < 0):
            if result.in_full and len([*parts_of(result.in_full)]) < MAX_PARTS:
                used.append(result)
                return Operation("-", (result.in_full,)) if value * result.value < 0 else result.in_full
    return expression


def _argument_of(result: Stated, expected: float) -> Stated | None:
    """The z that `σ(0.2 + 0.28) = σ(0.48) = 0.62` states on the way, with its own working."""
    working: list[tuple[Expression, Side]] = []
    for side, typed in result.working:
        for z in arguments_of(side)[:1]:
            if not isinstance(z, Number):
                working.append((z, typed))
                continue
            is_power = isinstance(side, Operation) and side.name in ARITHMETIC
            is_negated = is_power and float(z.text) * expected < 0
            text = f"-{z.text}".removeprefix("--") if is_negated else z.text
            answer = result.answer._replace(text=text, value=float(text), decimals=decimals_in(text))
            return Stated(answer, typed.tokens, working)
    return None
