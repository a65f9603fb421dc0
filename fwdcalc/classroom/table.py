"""A CSV file that remembers how it was written, so that one cell can change and no other byte does.

The `csv` module cannot do that: it forgets which cells had quotes, and how each line ended.
"""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Collection, Mapping
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from fwdcalc.errors import InputError, Place
from fwdcalc.read.files import MEGABYTE, open_file, read_limited
from fwdcalc.read.tables.lines import TableLine, separator_of
from fwdcalc.read.text.numbers import plain

MAX_TABLE_BYTES = 16 * MEGABYTE
MAX_TABLE_ROWS = 20_000

_GLANCE = 200_000  # characters, which are enough to show the separator
_BYTE_ORDER_MARKS = {BOM_UTF8: "utf-8", BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be", b"": "utf-8"}
_QUOTED = r' *"[^"]*(?:""[^"]*)*" *'


class Row(NamedTuple):
    line: int
    written: list[str]  # each cell as in the file, with its quotes
    end: str
    cells: list[str]  # and as it is meant, up to the last that is not blank

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class CsvFile(NamedTuple):
    name: str
    byte_order_mark: bytes
    separator: str
    all_rows: list[Row]

    @property
    def rows(self) -> list[Row]:
        """The rows without blank lines, comments, and Markdown's fences and rules."""
        lines = ((row, TableLine(row.line, self.separator.join(row.written))) for row in self.all_rows)
        return [row for row, line in lines if row.cells and not line.is_comment and not line.is_empty]

    @property
    def from_header(self) -> list[Row]:
        """The rows from the first that has several cells; none in a file of one column."""
        return list(dropwhile(lambda row: len(row.cells) < 2, self.rows))

    def place(self, row: Row) -> Place:
        return Place(self.name, row.line, 0, self.separator.join(row.written))

    def with_cells(self, changes: Mapping[int, Mapping[int, str]], without: Collection[int] = ()) -> bytes:
        """The file with new text in some cells, `changes[line][column]`, and `without` some columns."""
        lines = []
        for row in self.all_rows:
            written = list(row.written)
            for column, text in changes.get(row.line, {}).items():
                written += [""] * (column + 1 - len(written))
                in_quotes = written[column].startswith('"') or re.search(f'[\\s"{self.separator}]', text)
                written[column] = '"{}"'.format(text.replace('"', '""')) if in_quotes else text
            kept = (text for column, text in enumerate(written) if column not in without)
            lines.append(self.separator.join(kept) + row.end)
        encoding = _BYTE_ORDER_MARKS[self.byte_order_mark]
        return self.byte_order_mark + "".join(lines).encode(encoding, "surrogateescape")


def read_table(path: Path) -> CsvFile:
    """Bytes that are not UTF-8, as in a name saved by an old Excel, are carried along untouched."""
    name = str(path)
    with open_file(path) as stream:
        data = read_limited(stream, name, MAX_TABLE_BYTES)
    mark = next(each for each in _BYTE_ORDER_MARKS if data.startswith(each))
    try:
        text = data[len(mark) :].decode(_BYTE_ORDER_MARKS[mark], "surrogateescape")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError("this is not a CSV or text file", Place(name), hint="save it as CSV in UTF-8")

    lines = re.sub(_QUOTED, "x", text[:_GLANCE]).splitlines()  # a quoted cell may hold anything
    separator = separator_of([plain(line) for line in lines if not TableLine(0, line).is_comment])
    separator = max(",，", key=text.count) if separator == "," or separator not in text else separator
    return CsvFile(name, mark, separator, _rows(text, separator, name))


def _rows(text: str, separator: str, name: str) -> list[Row]:
    next_cell = re.compile(rf'({_QUOTED}|(?! *")[^{separator}\r\n]*)([{separator}]|\r\n?|\n|\Z)').match
    rows: list[Row] = []
    written: list[str] = []
    position, line = 0, 1
    while position < len(text) or written:
        match = next_cell(text, position)
        if not match:
            hint = 'put quotes around the whole cell, and write each quote inside it as ""'
            raise InputError("a quote is never closed", Place(name, line), hint=hint)
        written.append(match[1])
        position = match.end()
        if match[2] != separator:
            rows.append(Row(line, written, match[2], _meant(written)))
            line, written = line + 1 + sum(cell.count("\n") for cell in written), []
        if len(rows) > MAX_TABLE_ROWS or len(written) > MAX_TABLE_ROWS:
            raise InputError(f"the file is over the limit of {MAX_TABLE_ROWS:,} rows or columns", Place(name))
    return rows


def _meant(written: list[str]) -> list[str]:
    cells = [cell.strip(" \ufeff\x1a") for cell in written]
    cells = [plain(cell[1:-1].replace('""', '"') if cell[:1] == '"' else cell).strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
