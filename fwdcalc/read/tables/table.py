"""A text file as a table, whose rows become numbers: by NumPy where they are tidy, or else cell by cell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.errors import InputError, Place, counted, quoted
from fwdcalc.read.samples import MAX_BLOCK_ROWS
from fwdcalc.read.tables.header import find_header, is_value
from fwdcalc.read.tables.lines import TableLine, TextFile, separator_of, split_cells
from fwdcalc.read.text.numbers import parse_number

_MARKED = re.compile(r"[-+]?[0-9]*([.,])[0-9]+(?:[eE][-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # its mark could be a thousands separator


class NumberTable:
    def __init__(self, file: TextFile, wanted: int = 0, expected: Sequence[set[str]] = ()) -> None:
        """A row should have `wanted` numbers, if that is known. A set of `expected` names marks a header."""
        self.name = file.name
        texts = [line.text for line in file.head if not line.is_comment]
        self.separator = separator_of(texts[-8:], wanted or 1)
        self.header, self.names, self.first_rows = find_header(file, self.separator, wanted, expected)
        self.rows = chain(self.first_rows, (line for line in file.rest if not line.is_comment))
        self.width = len(self.names or self.first_rows[0].cells(self.separator))
        self.margin = 0 if self.header else min(map(self._blank_cells, self.first_rows))
        self._marks = _DecimalMarks(self.separator)

    @property
    def columns(self) -> list[int]:
        """All but the blank ones of a sheet that does not start at A1, and the index of pandas or R."""
        return list(range(1 if self.names[:1] == [""] else self.margin, self.width))

    def blocks(self, rows: Iterable[TableLine], columns: list[int], size: int) -> Iterator[Matrix]:
        """These columns of the rows, `size` rows at a time."""
        rows = iter(rows)
        while block := list(islice(rows, size)):
            matrix = self._read_quickly(block, columns)
            yield self._read_carefully(block, columns) if matrix is None else matrix

    def whole(self, rows: Iterable[TableLine], columns: list[int]) -> Matrix:
        matrix = np.concatenate(list(self.blocks(rows, columns, MAX_BLOCK_ROWS)))
        if not columns:
            raise InputError("no column of numbers is left to read", Place(self.name))
        return matrix

    def _read_quickly(self, block: list[TableLine], columns: list[int]) -> Matrix | None:
        """NumPy's parser. Whatever it cannot vouch for is left to `_read_carefully`."""
        separator, texts = self.separator, [line.text for line in block]
        if separator == "|" or self.margin or not columns or any('"' in text for text in texts):
            return None
        if separator in (";", "\t"):
            marks = [mark for mark in ".," if any(mark in text for text in texts)]
            if not all(map(self._marks.is_settled, marks)):
                return None
            texts = [text.replace(",", ".") for text in texts]
        # With every column in use NumPy compares the rows' lengths itself; with some left out, we must.
        picking, delimiter = len(columns) < self.width, separator.strip(" ") or None
        if picking and any(len(text.split(delimiter)) != self.width for text in texts):
            return None
        try:
            used = columns if picking else None
            matrix = np.loadtxt(texts, delimiter=delimiter, usecols=used, comments=None, ndmin=2)
        except ValueError:
            return None
        if matrix.shape != (len(block), len(columns)) or not np.isfinite(matrix).all():
            return None
        return matrix if picking or columns == sorted(columns) else matrix[:, columns]

    def _read_carefully(self, block: list[TableLine], columns: list[int]) -> Matrix:
        """Read one cell at a time, by the full grammar of numbers."""
        matrix = np.empty((len(block), len(columns)))
        for row, line in enumerate(block):
            cells, place = self._row(line), line.place(self.name)
            for position, column in enumerate(columns):
                try:
                    matrix[row, position] = parse_number(self._marks.with_point(cells[column], place))
                except InputError as error:
                    error.detail = f"in column {column + 1}"
                    error.hint = self._second_header_hint(line) or error.hint
                    raise error.at(place) from None
        self._marks.verify()
        return matrix

    def _row(self, line: TableLine) -> list[str]:
        cells = split_cells(line.text, self.separator)
        if len(cells) < self.width or any(cells[self.width :]) or any(cells[: self.margin]):
            first = self.header or self.first_rows[0]
            commas = self.separator == "," and len(cells) > self.width
            count = counted(len(line.cells(self.separator)), "cell")
            message = f"this row has {count}, but line {first.number} has {self.width}"
            hint = "decimal commas need semicolons or tabs between the cells" if commas else ""
            raise InputError(message, line.place(self.name), hint=hint)
        return cells

    def _second_header_hint(self, line: TableLine) -> str:
        if self.header and line == self.first_rows[0] and not any(map(is_value, line.cells(self.separator))):
            number = self.header.number
            return f"line {number} is the header, so this one must be a sample; remove one of the two"
        return ""

    def _blank_cells(self, line: TableLine) -> int:
        """How many it starts with."""
        return next((column for column, cell in enumerate(line.cells(self.separator)) if cell), 0)


class _DecimalMarks:
    """What the cells of one file have shown so far about its decimal mark.

    `0,5` is a half wherever it is one cell, but `1,234` and `1.234` can each be two things.
    """

    def __init__(self, separator: str) -> None:
        self._separator = separator
        self._proven: set[str] = set()  # marks seen where they can only be decimal
        self._doubtful: dict[str, tuple[str, Place]] = {}  # for each mark, its first grouped cell

    def is_settled(self, mark: str) -> bool:
        """Whether this is the file's decimal mark, with no sign of the other."""
        return self._proven == {mark} and self._doubtful.keys() <= {mark}

    def with_point(self, cell: str, place: Place) -> str:
        """The cell with a decimal point. `verify` must pass before its value is used."""
        match = _MARKED.fullmatch(cell)
        if not match:
            return cell
        if _GROUPED.fullmatch(cell):
            self._doubtful.setdefault(match[1], (cell, place))
        else:
            self._proven.add(match[1])
        return cell.replace(",", ".")

    def verify(self) -> None:
        """Refuse a cell that has two readings."""
        for mark, (cell, place) in self._doubtful.items():
            other = "." if mark == "," else ","
            contradicted = other in self._proven or (other in self._doubtful and mark not in self._proven)
            # Semicolons separate where the comma is the decimal mark, so there it needs no proof.
            unproven = mark == "," and mark not in self._proven and self._separator != ";"
            if contradicted or unproven:
                decimal, whole = cell.replace(",", "."), cell.replace(mark, "")
                ways = f"the decimal {decimal}, or {whole} with a thousands separator"
                hint = "save the file with decimal points and no thousands separators"
                raise InputError(f"{quoted(cell)} could be {ways}", place, hint=hint)
