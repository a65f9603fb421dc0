"""The grammar of a sheet: chains such as `z = 0.5×0.4 + 0.1 = 0.3`, among tokens that are no arithmetic.

    chain   = sum, {"=", sum}
    sum     = product, {("+" | "-"), product}
    product = power, {["×" | "/"], power}
    power   = ["-"], primary, ["^", power]
    primary = number | word | word, bracket | bracket

A bracket holds one chain, or the rows of a matrix. Whatever does not parse is left as the tokens that it is.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from fwdcalc.core.calculation import decimals_in
from fwdcalc.core.expression import Number, Operation, Symbol
from fwdcalc.read.answers.algebra import UNKNOWN, ExpressionGrid, applied, product_of, shape_of, transposed
from fwdcalc.read.answers.cursor import END, OPENING, Cursor, is_name
from fwdcalc.read.text.tokens import Token

MAX_DEPTH = 20  # of brackets and powers; and the most factors of a product


class Side(NamedTuple):
    """What stands between two relations."""

    cells: ExpressionGrid
    tokens: list[Token]
    entries: "list[list[EqualSides]] | None" = None  # if it is a matrix, written out


EqualSides = list[Side]


class Parser(Cursor):
    def __init__(self, tokens: list[Token]) -> None:
        super().__init__(tokens)
        self._depth, self._brackets = 0, dict[int, Side | None]()  # so that none is parsed twice

    def parts(self) -> Iterator[EqualSides | Token]:
        """A word by itself stays a token. A dash that may be a bullet gets the kind `dash`."""
        while (token := self.peek()) is not END:
            start = self.at
            if length := self.list_number():
                self.at += length
            elif (
                not self.is_at_dash()
                and (chain := self._chain())
                and (token.kind != "word" or self.at > start + 1)
            ):
                yield chain
            else:
                self.at = start
                yield token._replace(kind="dash") if self.is_at_dash() else token
                self.at += 1

    def _chain(self) -> EqualSides:
        chain = [side] if (side := self._sum(is_first=True)) else []
        while chain and self.goes_on_with("="):
            while self.goes_on_with("="):
                self.at += 1
            relation = self.at - 1
            if any(token.kind == "number" for token in chain[-1].tokens):  # `A2 =` alone was left blank
                self.goes_on_with("number", "-", *OPENING)
            while self.peek().kind == "word" and self.peek(1).is_spaced and not self.is_at_function():
                if self.peek(1).kind not in ("word", "number") or self.peek(2).kind == "=":
                    break
                self.at += 1  # as in `= about 0.63`
            if not (side := self._sum()) or (self.tokens[relation].text == "≈" and _are_two(chain[-1], side)):
                self.at = relation
                break
            chain.append(side)
        return chain

    def _sum(self, is_first: bool = False) -> Side | None:
        start, first = self.at, self._product()
        terms = [first.cells] if first else []
        while terms and (self.goes_on_with("+") or self.peek().kind == "-"):
            sign, before, alone = self.peek().kind, self.at, terms[0][0][0] if len(terms) == 1 else None
            is_at_top = is_first and not self._depth
            is_a_dash = isinstance(alone, Symbol) and is_at_top and sign == "-" and self.kind_after(1) != "="
            is_a_list = isinstance(alone, Number) and self.is_at_next_value()
            if is_a_dash or is_a_list or (not is_at_top and self.is_at_next_column()):
                break
            self.at += 1
            self.goes_on_with("number", "-", *OPENING)
            if not (term := self._product(in_sum=True)):
                self.at = before
                break
            terms.append(applied("-", term.cells) if sign == "-" else term.cells)
        return Side(applied("+", *terms), self.since(start)) if len(terms) > 1 else first

    def _product(self, in_sum: bool = False) -> Side | None:
        start, side = self.at, self._power()
        for _ in range(MAX_DEPTH):
            before, sign = self.at, self.peek().kind
            if not side or (sign == "/" and not in_sum and self.is_at_next_row(start)):
                break
            self.at += sign in ("×", "/")
            if not (factor := (self.at > before or self.is_at_factor(start, in_sum)) and self._power()):
                self.at = before
                break
            operands = side.cells, factor.cells
            side = Side(applied("/", *operands) if sign == "/" else product_of(*operands), self.since(start))
        return side

    def _power(self) -> Side | None:
        start, sign = self.at, self.peek().kind
        self.at, self._depth = self.at + (sign in ("+", "-")), self._depth + 1
        side = self._primary() if self._depth < MAX_DEPTH else None
        if side and self.peek().kind == "T":
            self.at += 1
            side = Side(transposed(side.cells), [], side.entries and transposed(side.entries))
        if side and self.peek().kind == "^":
            self.at += 1
            if power := self._power():
                base = [] if side.cells == [[Symbol("e")]] else [side.cells]
                side = Side(applied("^" if base else "exp", *base, power.cells), [])
        self.at, self._depth = self.at if side else start, self._depth - 1
        if side and sign == "-":
            return Side(applied("-", side.cells), self.since(start))
        return side and side._replace(tokens=self.since(start))

    def _primary(self) -> Side | None:
        token, is_function = self.peek(), self.is_at_function()
        if token.kind not in ("number", "word", "blank", "garbled"):
            return self._bracket()
        self.at += 1
        if token.kind == "number":
            text = f"{Decimal(token.text[:-1]).scaleb(-2):f}" if token.text.endswith("%") else token.text
            return Side([[Number(text)]], [])
        is_called = is_function or (is_name(token) and not self.peek().is_spaced)
        is_bare = token.text in ("ln", "log", "tanh", "σ") and self.peek().kind == "number"  # as in `ln 0.6`
        if not (argument := self._primary() if is_bare else is_called and self._bracket()):
            return Side([[Symbol(token.text) if token.kind == "word" else UNKNOWN]], [])
        if (name := token.text.lower()) in ("max", "min") and shape_of(argument.cells) in ((1, 2), (2, 1)):
            return Side([[Operation(name, tuple(cell for row in argument.cells for cell in row))]], [])
        return Side(applied(name, argument.cells), [])

    def _bracket(self) -> Side | None:
        start = self.at
        if start in self.closing and start not in self._brackets:
            self._brackets[start] = _matrix(self._rows(self.closing[start]), self.tokens[start].kind == "[")
        self.at = self.closing[start] + 1 if self._brackets.get(start) else start
        return self._brackets.get(start)

    def _rows(self, end: int) -> list[list[list[EqualSides]]]:
        """What stands in a bracket: for each row, the chains between each two commas."""
        wraps = self.peek(-1).kind in ("[", "]", ",", "\n") and self._depth > 1  # as NumPy's long rows do
        rows, has_semicolons = [[list[EqualSides]()]], False
        self.at += 1
        while self.at < end:
            token, before = self.peek(), self.at
            has_semicolons |= token.kind == ";"
            if token.kind == ";" or (token.kind == "\n" and self.peek(-1).kind != "," and not wraps):
                rows.append([[]])
            elif token.kind in (",", "|"):
                rows[-1].append([])
            elif token.kind not in ("\n", "comment", "="):
                rows[-1][-1].append(self._chain() or [Side([[UNKNOWN]], [token])])
            self.at = max(self.at, before + 1)
        rows = [cells for row in rows if (cells := [*filter(None, row)])]
        is_one_list = not has_semicolons and bool(rows) and len(rows[-1][0]) < len(rows[0][0])
        return [[[chain for row in rows for cell in row for chain in cell]]] if is_one_list else rows


def _are_two(left: Side, right: Side) -> bool:
    """`≈ 0.57 ≈ 0.65` is a list, since a number is not rounded to another that is as long."""
    numbers = {n for side in (left, right) if isinstance(n := side.cells[0][0], Number) and not side.entries}
    return len(numbers) == 2 and len({decimals_in(number.text) for number in numbers}) == 1


def _matrix(typed: list[list[list[EqualSides]]], is_square: bool) -> Side | None:
    """None if the bracket holds prose, and is no arithmetic."""
    cells = [cell for row in typed for cell in row]
    has_prose = any(len(cell) > 1 and any(map(_is_prose, cell)) for cell in cells)
    has_values = any(chain[0].tokens[0].kind != "other" for cell in cells for chain in cell)
    if not has_values or (has_prose and not (is_square and len(cells) > len(typed))):
        return None
    rows = [*map(_entries, typed)]
    chains = [chain for row in rows for chain in row]
    if len(chains) == len(chains[0]) == 1 and (chains[0][0].entries or not is_square):
        return chains[0][0]
    if all(len(chain) == 1 and chain[0].entries for chain in chains):  # a list of rows
        rows = [[each for row in chain[0].entries or [] for each in row] for chain in chains]
    grid = [[chain[-1].cells[0][0] for chain in row] for row in rows]
    return Side(grid if len(set(map(len, rows))) == 1 else [[UNKNOWN]], [], rows)


def _is_prose(chain: EqualSides) -> bool:
    return isinstance(chain[-1].cells[0][0], Symbol) and chain[-1].tokens[0].kind not in ("blank", "garbled")


def _entries(row: list[list[EqualSides]]) -> list[EqualSides]:
    """Where commas part a row's values, words beside a value are passed over, and two values are none."""
    if len(row) == 1 or all(len(cell) > 1 and not any(map(_is_prose, cell)) for cell in row):
        return [chain for cell in row for chain in cell]
    entries = []
    for cell in row:
        values = [chain for chain in cell if not _is_prose(chain)] or cell
        tokens = [token for chain in cell for side in chain for token in side.tokens]
        entries.append(values[0] if len(values) == 1 else [Side([[UNKNOWN]], tokens)])
    return entries
