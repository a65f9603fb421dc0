"""The lines of a text file, and the cells of a line."""

import csv
import re
from collections.abc import Iterator
from io import BufferedReader
from typing import NamedTuple

from fwdcalc.errors import InputError, Place
from fwdcalc.read.files import MEGABYTE, text_stream
from fwdcalc.read.text.numbers import plain

LONGEST_LINE = 16 * MEGABYTE
NO_SEPARATOR = ""  # a file of one column

# Lines with no cells: blank, separators only, or the fence or rule of a Markdown table.
# A lone "" is not blank: it is how pandas writes a missing value in a file of one column.
_EMPTY = re.compile(r"""(?!""$)[\s,;|"\x1a]*|(```|~~~) ?\w*|(\|?[ :]*---|\| *(--|:-|-:))[-|: ]*""")
_COMMENT = re.compile(r"#( |$)|#+ +[^\W\d]")
_OPEN_QUOTE = re.compile(r'(?:^|[,;\t])"[^"]*$')


class Line(NamedTuple):
    number: int
    text: str

    @property
    def is_empty(self) -> bool:
        return bool(_EMPTY.fullmatch(self.text.strip()))

    @property
    def is_comment(self) -> bool:
        """`# remark`, as np.savetxt writes it. Excel's `#N/A` is no comment, and nor is `####,3`."""
        return bool(_COMMENT.match(self.text))

    def cells(self, separator: str) -> list[str]:
        """Up to the last that is not blank."""
        cells = split_cells(self.text, separator)
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def names(self, separator: str) -> list[str]:
        """Its cells, were it a header: that may be written as a comment."""
        is_marked = self.is_comment or re.match(r"#[a-z]", self.text)
        return (self._replace(text=self.text.lstrip("# ")) if is_marked else self).cells(separator)

    def place(self, name: str) -> Place:
        return Place(name, self.number, 0, self.text)


def read_lines(stream: BufferedReader, name: str) -> Iterator[Line]:
    """The lines that hold anything, each with its true number."""
    text, number = text_stream(stream), 0
    while line := text.readline(LONGEST_LINE):
        number += 1
        first = number
        if "\0" in line:
            raise InputError(
                "this is binary, and not text", Place(name, number), hint="save it as CSV in UTF-8"
            )
        while '"' in line and line.count('"') % 2 and _OPEN_QUOTE.search(line):  # a cell of several lines
            more = text.readline(LONGEST_LINE)
            number += 1
            if not more or number - first > 20:
                raise InputError("a quote is never closed", Place(name, first, 0, line.partition("\n")[0]))
            line = f"{line.rstrip()} {more}"
        if len(line) >= LONGEST_LINE:
            raise InputError(
                f"the line is over the limit of {LONGEST_LINE // MEGABYTE} MB", Place(name, first)
            )
        if not (found := Line(first, plain(line).rstrip("\n").lstrip("\ufeff"))).is_empty:
            yield found


def split_cells(text: str, separator: str) -> list[str]:
    """A line's cells, without their quotes or the spaces around them."""
    if separator == " ":
        text = " ".join(text.split())
    elif separator == "|":
        text = text.strip().strip("|")
    if '"' not in text:
        cells = text.split(separator) if separator else [text]
    else:
        try:
            cells = next(csv.reader([text], delimiter=separator or "\x1f", skipinitialspace=True))
        except csv.Error:
            cells = [text]
    return [cell.strip() for cell in cells]
