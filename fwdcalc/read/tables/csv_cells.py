"""From the data lines of a text file to numbers: by NumPy where a block is tidy, and else cell by cell."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.errors import InputError, counted
from fwdcalc.read.samples import MAX_BLOCK_ROWS
from fwdcalc.read.tables.decimal_marks import DecimalMarks
from fwdcalc.read.tables.header import Layout, is_value
from fwdcalc.read.tables.lines import TableLine, split_cells
from fwdcalc.read.text.numbers import parse_number


class CellReader:
    def __init__(self, layout: Layout, name: str) -> None:
        self.layout = layout
        self.name = name
        self.marks = DecimalMarks(layout.separator)
        self.count = len(layout.names or layout.data[0].cells(layout.separator))
        self.margin = 0  # blank columns on the left, in a sheet that does not start at A1
        while not layout.names and self.margin < self.count and self._is_blank(self.margin):
            self.margin += 1

    def blocks(
        self, lines: Iterable[TableLine], columns: list[int], size: int = MAX_BLOCK_ROWS
    ) -> Iterator[Matrix]:
        """These columns of the lines, `size` rows at a time."""
        lines = iter(lines)
        while block := list(islice(lines, size)):
            matrix = self._read_quickly(block, columns)
            yield self._read_carefully(block, columns) if matrix is None else matrix

    def whole(self, lines: Iterable[TableLine], columns: list[int]) -> Matrix:
        return np.concatenate(list(self.blocks(lines, columns)))

    def _read_quickly(self, block: list[TableLine], columns: list[int]) -> Matrix | None:
        """NumPy's parser. Whatever it cannot vouch for is left to `_read_carefully`."""
        separator, texts = self.layout.separator, [line.text for line in block]
        if separator == "|" or self.margin or not columns or any('"' in text for text in texts):
            return None
        if separator in (";", "\t"):
            marks = [mark for mark in ".," if any(mark in text for text in texts)]
            if not all(map(self.marks.is_settled, marks)):
                return None
            texts = [text.replace(",", ".") for text in texts]
        # With every column in use NumPy compares the rows' lengths itself; with some left out, we must.
        picking, delimiter = len(columns) < self.count, separator.strip(" ") or None
        if picking and any(len(text.split(delimiter)) != self.count for text in texts):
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
                    matrix[row, position] = parse_number(self.marks.with_point(cells[column], place))
                except InputError as error:
                    error.detail = f"in column {column + 1}"
                    error.hint = self._second_header_hint(line) or error.hint
                    raise error.at(place) from None
        self.marks.verify()
        return matrix

    def _row(self, line: TableLine) -> list[str]:
        cells = split_cells(line.text, self.layout.separator)
        if len(cells) < self.count or any(cells[self.count :]) or any(cells[: self.margin]):
            first = self.layout.header or self.layout.data[0]
            commas = self.layout.separator == "," and len(cells) > self.count
            raise InputError(
                f"this row has {counted(len(line.cells(self.layout.separator)), 'cell')}, "
                f"but line {first.number} has {self.count}",
                line.place(self.name),
                hint="decimal commas need semicolons or tabs between the cells" if commas else "",
            )
        return cells

    def _second_header_hint(self, line: TableLine) -> str:
        header = self.layout.header
        is_words = not any(map(is_value, line.cells(self.layout.separator)))
        if header and line == self.layout.data[0] and is_words:
            return f"line {header.number} is the header, so this one must be a sample; remove one of the two"
        return ""

    def _is_blank(self, column: int) -> bool:
        rows = (line.cells(self.layout.separator) for line in self.layout.data)
        return not any(any(row[column : column + 1]) for row in rows)
