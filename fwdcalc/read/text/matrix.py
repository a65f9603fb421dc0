"""A matrix as text: `1,2;3,4`, `[1 2; 3 4]`, `[[1, 2], [3, 4]]`, lines, LaTeX, or what `print` gives."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array
from fwdcalc.errors import InputError, Place, counted
from fwdcalc.read.text.numbers import decimal_comma_hint, parse_number

_STRUCTURE = {*"[](),;|\n"}
_WRAPPED_LINE = 50  # NumPy and PyTorch only break a row once it is longer than this


class Piece(NamedTuple):
    """A cell, a bracket or a separator, as it was typed."""

    text: str
    line: int  # of the file or option, from 1
    column: int


class TypedMatrix(NamedTuple):
    """A rectangle of numbers, still as typed."""

    rows: list[list[Piece]]
    flat: bool  # one plain list, which is neither a row nor a column yet
    locate: Callable[[int, int], Place]
    maybe_flat: bool = False  # long lines in one pair of brackets: MATLAB's rows, or NumPy's one long list

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    def array(self) -> Array:
        """The numbers, with one axis if they are flat and otherwise two."""
        numbers = [[self._number(cell) for cell in row] for row in self.rows]
        return np.array(numbers[0] if self.flat else numbers)

    def _number(self, cell: Piece) -> float:
        try:
            return parse_number(cell.text)
        except InputError as error:
            raise error.at(self.locate(cell.line, cell.column)) from None

    def transposed(self) -> "TypedMatrix":
        """A flat list stays as it is, as in NumPy: it serves as a row or as a column."""
        if self.flat:
            return self
        return TypedMatrix([list(column) for column in zip(*self.rows, strict=True)], False, self.locate)

    def as_one_list(self, length: int) -> "TypedMatrix":
        """Settle `maybe_flat`, where a list of this length is what is wanted."""
        if self.maybe_flat and self.shape[0] * self.shape[1] == length:
            return TypedMatrix([[cell for row in self.rows for cell in row]], True, self.locate)
        return self


def matrix_from_option(text: str, source: str) -> TypedMatrix:
    """Split text that stands by itself, as an option's value or a whole file does."""
    lines = text.split("\n")

    def locate(line: int, column: int) -> Place:
        return Place(source, line, column, lines[line - 1]) if line else Place(source)

    return split_matrix(text, locate)


def split_matrix(text: str, locate: Callable[[int, int], Place]) -> TypedMatrix:
    """Split text into rows of cells. `locate` turns a line and column of it into a place."""
    splitter, starts = _Splitter(locate), [0, *(match.end() for match in re.finditer("\n", text))]
    is_plain = re.fullmatch(r"[-+.0-9e,;\[\] \n]*", text)
    pieces = list(_plain_pieces(text) if is_plain else _lexed_pieces(text))
    is_turned = bool(pieces) and pieces[-1][0] == "^T"
    for typed, start in [*pieces[: len(pieces) - is_turned], ("\n", len(text))]:
        line = bisect_right(starts, start)
        splitter.take(Piece(typed, line, start - starts[line - 1] + 1))
    cells = splitter.finish()
    cells = cells._replace(flat=False, maybe_flat=False) if "\\begin" in text else cells
    return cells.transposed() if is_turned else cells


def _plain_pieces(text: str) -> Iterator[tuple[str, int]]:
    """Each bracket, separator or cell, with where it starts. A small run need not wait for the lexer."""
    return ((match[0], match.start()) for match in re.finditer(r"[][,;\n]|[^][,;\s]+", text))


def _lexed_pieces(text: str) -> Iterator[tuple[str, int]]:
    from fwdcalc.read.text.tokens import Token, tokens_of

    tokens = [token for token in tokens_of(text) if token.kind != "comment"]
    last = next((token for token in reversed(tokens) if token.kind not in ("\n", ";")), None)
    turn = last if last and last.kind == "T" else None
    runs: list[list[Token]] = []  # each a bracket, a separator, or all that stands between two of those
    for token in (each for each in tokens if each is not turn):
        if not runs or token.is_spaced or {token.kind, runs[-1][-1].kind} & _STRUCTURE:
            runs.append([])
        runs[-1].append(token)
    for run in (run for run in runs if run[0].kind != "|"):
        typed, kinds = text[run[0].start : run[-1].end], "".join(token.kind for token in run)
        meant = "".join(token.text for token in run)
        is_respelt = re.search(r"[\\{ ]", typed) or len(meant) > len(typed)  # by LaTeX, or MATLAB's factor
        if is_respelt and re.fullmatch(r"[-+]?number(/number)?", kinds):
            typed = meant
        yield kinds if kinds in _STRUCTURE else typed, run[0].start
    yield from [("^T", turn.start)] if turn else ()


def rectangle(rows: list[list[Piece]], flat: bool, locate: Callable[[int, int], Place]) -> TypedMatrix:
    """Rows as a matrix, provided that they are all as long as each other."""
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            place = locate(row[0].line, row[0].column)
            message = f"row {number} has {counted(len(row), 'value')}, but row 1 has {len(rows[0])}"
            hint = decimal_comma_hint(place.text) or "every row needs the same number of values"
            raise InputError(message, place, hint=hint)
    return TypedMatrix(rows, flat, locate)


class _Splitter:
    """Gathers tokens into rows. A semicolon, a bracket or the end of a line ends a row."""

    def __init__(self, locate: Callable[[int, int], Place]) -> None:
        self.locate = locate
        self.rows: list[list[Piece]] = []
        self.row: list[Piece] = []
        self.open: list[Piece] = []  # the brackets not yet closed
        self.last = Piece("", 0, 0)  # the token before this one
        self.separator = ""  # what has separated this row's numbers so far
        self.depth = 0  # how many square brackets surround the numbers
        self.semicolons = False

    def take(self, token: Piece) -> None:
        if token.text == "\n":
            # Inside brackets a row may run on: after a comma, or within brackets of its own.
            if self.open and (self.last.text == "," or self._squares() > 1):
                return
            self._end_row()
        elif token.text in "[(":
            if self.row:
                raise self._error("a bracket opens in the middle of a row", token)
            self.open.append(token)
            if len(self.open) > 32:
                raise self._error("brackets are nested more than 32 deep", token)
        elif token.text in "])":
            if not self.open or self.open.pop().text + token.text not in ("[]", "()"):
                raise self._error(f"this `{token.text}` closes nothing", token)
            self._end_row()
        elif token.text == ";":
            self.semicolons = True
            self._end_row()
        elif token.text == ",":
            if self.last.text in ("", "[", "(", ";", "\n") or (self.last.text == "," and self.row):
                raise self._error("a value is missing before this comma", token)
        else:
            self._add(token)
        self.last = token

    def finish(self) -> TypedMatrix:
        if self.open:
            raise self._error(f"this `{self.open[-1].text}` is never closed", self.open[-1])
        if not self.rows:
            raise InputError("there are no numbers here", self.locate(0, 0))
        wrapped = self.depth == 1 and not self.semicolons and self.rows[0][-1].column > _WRAPPED_LINE
        if wrapped and len(self.rows[-1]) < len(self.rows[0]):
            self.rows = [[cell for row in self.rows for cell in row]]
        cells = rectangle(self.rows, len(self.rows) == 1 and self.depth < 2, self.locate)
        return cells._replace(maybe_flat=wrapped)

    def _add(self, token: Piece) -> None:
        if (self.rows or self.row) and self._squares() != self.depth:
            raise self._error("this value is not bracketed as the first one is", token)
        self.depth = self._squares()
        if self.depth > 2:
            raise self._error("a matrix has two levels of brackets at most", token)
        if self.row:
            separator = "," if self.last.text == "," else " "
            if self.separator not in ("", separator):
                place = self.locate(token.line, token.column)
                hint = decimal_comma_hint(place.text) or "use one of the two, and `;` between rows"
                raise InputError("both commas and spaces separate the values of this row", place, hint=hint)
            self.separator = separator
        self.row.append(token)

    def _end_row(self) -> None:
        if self.row:
            self.rows.append(self.row)
        self.row, self.separator = [], ""

    def _squares(self) -> int:
        return sum(bracket.text == "[" for bracket in self.open)

    def _error(self, message: str, token: Piece) -> InputError:
        hint = "write a matrix as 1,2;3,4 or [[1, 2], [3, 4]]"
        return InputError(message, self.locate(token.line, token.column), hint=hint)
