"""A sheet as lines of items. An item is a token that is no arithmetic, or a chain with its results.

A result is one value that a writer states, with the working that leads to it.
"""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product
from typing import NamedTuple

from fwdcalc.core.calculation import decimals_in, terms_of, value_of
from fwdcalc.core.expression import Expression, Number, Operation, substituted
from fwdcalc.core.sheet import Answer
from fwdcalc.read.answers.algebra import broadcast, shape_of
from fwdcalc.read.answers.grammar import EqualSides, Side
from fwdcalc.read.text.tokens import Token

MAX_WORKING = 300  # tokens of one side, for each of its cells
SEPARATORS = (",", ";", "|")
MAX_SIDES = 20  # of a calculation that goes on over several lines
MAX_BETWEEN = 8  # words between some arithmetic and its result
_CONSTANTS = {"e": Number(repr(math.e)), "pi": Number(repr(math.pi)), "π": Number(repr(math.pi))}


@dataclass(eq=False)
class Stated:
    answer: Answer
    tokens: list[Token] = field(default_factory=list)  # of the value itself
    working: list[tuple[Expression, Side]] = field(default_factory=list)  # each with what it is a cell of
    row: int = 0  # values that are written in one run have the same row
    cell: int = 0  # and those between the same two separators have the same cell
    sample: int | None = None  # the row of X, if its line starts with one
    is_stated: bool = True  # it is set out as a result, and is not just a number in a sentence
    is_in_column: bool = False  # its row was written as a column vector
    compared_with: float = 0  # as in `0.9 < 0.95`
    has_dash: bool = False  # before it, which was taken as a bullet
    fed_by: "list[Stated]" = field(default_factory=list)  # the earlier calculations that it uses
    in_full: Expression | None = None  # its first side, with those put in

    @property
    def sides(self) -> list[Expression]:
        return [side for side, _ in self.working]

    @property
    def start(self) -> int:
        return self.tokens[0].start if self.tokens else 0

    @property
    def value(self) -> float:
        return math.nan if self.answer.value is None else self.answer.value

    @property
    def is_whole(self) -> bool:
        return self.answer.decimals == 0

    @property
    def figures(self) -> int:
        """How many digits it has that could tell one cell from another."""
        return min(3, self.answer.exactness) + (abs(self.value) > 1) if self.value else 0

    @property
    def is_a_sum(self) -> bool:
        """Whether its working starts with several terms."""
        return bool(self.working) and len(terms_of(self.sides[0])) > 1

    @property
    def is_partial(self) -> bool:
        """Whether its working is a lone product or power, which is seldom that of a whole cell."""
        return any(isinstance(side, Operation) and side.name in ("×", "exp", "^") for side in self.sides[:1])


def rows_of(results: Sequence[Stated]) -> list[list[Stated]]:
    return [list(row) for _, row in groupby(results, lambda result: result.row)]


def clauses_of(results: Sequence[Stated], go_on: Container[Stated]) -> list[list[Stated]]:
    """The results of each line, parted where a sum of products begins. Some `go_on` from the line before."""
    clauses: list[list[Stated]] = []
    for result in results:
        has_products = result.working and sum(len(term.numbers) > 1 for term in terms_of(result.sides[0])) > 1
        is_joined = clauses and (result in go_on or result.answer.line == clauses[-1][-1].answer.line)
        if has_products or not is_joined:
            clauses.append([])
        clauses[-1].append(result)
    return clauses


def rows_or_values(results: Sequence[Stated]) -> list[list[Stated]]:
    """The rows of a group, or the single values of a row."""
    rows = rows_of(results)
    return rows if len(rows) > 1 else [[result] for result in results if len(results) > 1]


def results_of(chain: EqualSides) -> list[list[Stated]]:
    """The rows of values that a chain ends in. Arithmetic with no result is no answer."""
    sides = [side for side in chain if any(token.kind != "word" for token in side.tokens)]
    if not sides:
        return []
    *before, last = sides
    if not last.entries:
        is_unfinished = len(chain) > 1 and math.isfinite(value_of(chain[-1].cells[0][0]))
        return [[_result(sides)]] if _answer(last) or is_unfinished else []
    rows, shape = [[*map(_result, row)] for row in last.entries], shape_of(last.cells)
    for side in reversed(before):
        is_alike = shape_of(side.cells) in (shape, shape[::-1])
        grid = broadcast(side.cells, *shape) if len(side.tokens) < MAX_WORKING * math.prod(shape) else None
        for i, j in product(*map(range, shape)):
            rows[i][j].working[:0] = [(grid[i][j], side)] if grid and is_alike else []
    if shape[1] == 1 < shape[0]:
        rows = [[result for (result,) in rows]]
        for result in rows[0]:
            result.is_in_column = True
    return rows


def _result(chain: EqualSides) -> Stated:
    *before, last = chain
    typed = "".join(" " * token.is_spaced + token.text for token in last.tokens).strip()
    answer = _answer(last) or Answer(typed, None, None, last.tokens[0].line)
    longer = _answer(before[-1]) if before else None
    if longer and answer.exactness in (0, 1) and longer.agrees_with(answer):  # as in `0.9526 ≈ 1`
        return _result(before)
    singles = [side for side in before if shape_of(side.cells) == (1, 1) and len(side.tokens) < MAX_WORKING]
    working = [side for side in singles if any(token.kind == "number" for token in side.tokens)]
    return Stated(answer, last.tokens, [(side.cells[0][0], side) for side in working])


def _answer(side: Side) -> Answer | None:
    token = side.tokens[-1]
    match side.cells:
        case [[Number(text)]]:
            typed = "-" * text.startswith("-") + token.text if token.text.endswith("%") else text
            return Answer(typed, float(text), decimals_in(text), token.line)
        case [[Operation("/", (Number(top), Number(bottom))) as fraction]] if "." not in top + bottom:
            return Answer(f"{top}/{bottom}", value_of(fraction), None, token.line) if float(bottom) else None
    if token.kind in ("blank", "garbled") and len(side.tokens) == 1:
        return Answer("_" if token.kind == "blank" else token.text, None, None, token.line)
    return None


class Item(NamedTuple):
    kind: str  # `chain`, or the token's
    tokens: Sequence[Token] = ()
    chain: EqualSides = []  # noqa: RUF012
    rows: Sequence[list[Stated]] = ()

    @property
    def text(self) -> str:
        return "".join(token.text for token in self.tokens)

    @property
    def has_a_value(self) -> bool:
        return any(result.answer.value is not None for row in self.rows for result in row)


def item_of(part: EqualSides | Token) -> Item:
    if isinstance(part, Token):
        return Item(part.kind, [part])
    return Item("chain", [token for side in part for token in side.tokens], part, results_of(part))


def lines_of(parts: Iterable[EqualSides | Token]) -> list[list[Item]]:
    items = _with_results_joined(map(item_of, parts))
    return [list(line) for is_break, line in groupby(items, lambda item: item.kind == "\n") if not is_break]


def _with_results_joined(items: Iterable[Item]) -> Iterator[Item]:
    """Arithmetic with no result takes the next value for one, whatever words or arrow are between."""
    waiting: list[Item] = []  # the arithmetic, and what has come since
    for item in items:
        if waiting and item.kind != "chain" and len(waiting) <= MAX_BETWEEN:
            waiting.append(item)
            continue
        if waiting and _leads_on(waiting[0], [each.kind for each in waiting[1:]], item):
            item = item_of(waiting[0].chain + item.chain)
            waiting = [each for each in waiting[1:] if each.kind in SEPARATORS]
        yield from waiting
        is_arithmetic = item.chain and isinstance(item.chain[-1].cells[0][0], Operation)
        has_numbers = is_arithmetic and any(token.kind == "number" for token in item.chain[-1].tokens)
        waiting = [item] if has_numbers and not item.has_a_value else []
        yield from () if waiting else [item]
    yield from waiting


def _leads_on(arithmetic: Item, between: list[str], item: Item) -> bool:
    """A calculator has its result on the next line, and a table in the next cell. A name may be repeated."""
    if len(arithmetic.chain) > MAX_SIDES:
        return False
    if len(item.chain) > 1:
        names = [[token.text for token in each.chain[0].tokens] for each in (arithmetic, item)]
        return names[0] == names[1] and {*between} <= {"\n", "→"}
    is_a_bad_cell = "|" in between and len(arithmetic.chain[-1].tokens) < 4
    is_parted = between != ["\n"] and (is_a_bad_cell or {*between} & {",", ";", "<", "label", "\n"})
    return item.has_a_value and not is_parted


def with_exact_result(chain: EqualSides) -> EqualSides:
    """Give arithmetic that has no result its exact one, as `--expect` does."""
    last = chain[-1]
    if last.entries:
        return [last._replace(entries=[[*map(with_exact_result, row)] for row in last.entries])]
    value = value_of(substituted(last.cells[0][0], _CONSTANTS))
    if item_of(chain).has_a_value or not math.isfinite(value) or [*map(len, last.cells)] != [1]:
        return chain
    return [last._replace(cells=[[Number(f"{value:.12g}")]])]
