"""How a text file is laid out: its separator, and which of its first lines are title, header and data.

One rule governs every choice here: a line that could be a sample is never passed over.
"""

import re
from typing import NamedTuple

from fwdcalc.errors import InputError
from fwdcalc.read.lines import NO_SEPARATOR, Line, split_cells, without_trailing_blanks
from fwdcalc.read.numbers import is_number

_SEPARATORS = ("\t", ";", "|", ",", NO_SEPARATOR, " ")  # a tie goes to the earlier
_MISSING = re.compile(r"[-+]?(nan|inf|infinity)|na|n/a|null|none|true|false|#[A-Z/0]+[!?]?", re.IGNORECASE)
_PIXEL_NAME = re.compile(r"[0-9]+x[0-9]+")


class Layout(NamedTuple):
    separator: str
    header: Line | None
    names: list[str]  # one for each column, if there is a header
    data: list[Line]  # those of the first lines that are rows


def find_layout(head: list[Line], name: str, wanted: int, features: set[str]) -> Layout:
    """Read the first lines of a file whose rows should each have `wanted` numbers.

    `features` are the names, in lower case, that would mark a line as the header.
    """
    body = [line for line in head if not line.is_comment]
    if not body:
        raise no_rows(head[-1], name)
    separator = _separator(body[-8:], wanted)
    rows = (line for line in body if numbers_in(line, separator) >= wanted)
    first = next((line for line in rows if not _is_pandas_header(split_cells(line.text, separator))), None)
    first = first or next((line for line in body if not _is_words(_names(line, separator))), None)
    if first is None:
        raise no_rows(body[0], name)

    above = [line for line in head if line.number < first.number]
    worded = [line for line in above if _is_words(_names(line, separator))]
    naming = [line for line in worded if features & {cell.casefold() for cell in _names(line, separator)}]
    columns = len(without_trailing_blanks(split_cells(first.text, separator)))
    # A title may mention a feature too, so a line of the rows' own width comes first.
    fitting = [line for line in naming if len(_names(line, separator)) >= min(columns - 1, wanted)]
    header = next(reversed(fitting or worded), None)
    data = [line for line in body if header is None or line.number > header.number]
    if header is None:
        _refuse_numbered_header(data, separator, name)
        return Layout(separator, None, [], data)

    names = _names(header, separator)
    if len(names) == columns - 1 and _has_row_labels(data, separator):
        names = ["", *names]
    is_title = header.is_comment or separator == " " or len(names) == 1
    if len(names) != columns and is_title and header not in naming and columns == wanted:
        return Layout(separator, None, [], data)
    return Layout(separator, header, names, data)


def no_rows(line: Line, name: str) -> InputError:
    return InputError("the file has no rows of numbers", line.place(name))


def _separator(lines: list[Line], wanted: int) -> str:
    """The separator that makes the most lines into rows of numbers, or failing that, into cells at all."""

    def merit(separator: str) -> tuple[int, int]:
        split = [line for line in lines if separator in line.text.strip(" ")]
        rows = sum(numbers_in(line, separator) >= wanted for line in split)
        return rows, 0 if rows else sum(numbers_in(line, separator) for line in split)

    return max(_SEPARATORS, key=merit)


def numbers_in(line: Line, separator: str) -> int:
    cells = split_cells(line.text, separator)
    if separator not in (" ", NO_SEPARATOR):
        cells = [cell.replace(",", ".") for cell in cells]
    return sum(map(is_number, cells))


def _names(line: Line, separator: str) -> list[str]:
    text = line.text.lstrip("# ") if line.is_comment or re.match(r"#[a-z]", line.text) else line.text
    return without_trailing_blanks(split_cells(text, separator))


def _is_words(cells: list[str]) -> bool:
    """Whether a line is a header or a title, and not a row of numbers with typos in it."""
    if _is_pandas_header(cells):
        return True
    filled = [cell for cell in cells if cell]
    if any(is_number(cell.replace(",", ".")) for cell in filled):
        return False
    return any(_is_word(cell) for cell in filled) and not any(_is_typo(cell) for cell in filled)


def _is_pandas_header(cells: list[str]) -> bool:
    """`,0,1,2`: its default names, after the blank above its index."""
    return len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]


def _is_word(cell: str) -> bool:
    if _MISSING.fullmatch(cell):
        return False
    return bool(
        re.match(r"[\W_]*[^\W\d_]|\ufffd|[0-9-]+ \w*[^\W\d_]{3}", cell) or _PIXEL_NAME.fullmatch(cell)
    )


def _is_typo(cell: str) -> bool:
    """`O.8`, `1.5kg`: a number gone wrong."""
    return bool(re.fullmatch(r"[-+]?[0-9OolI]*[.,][0-9OolI]*[0-9]\S*", cell))


def _has_row_labels(data: list[Line], separator: str) -> bool:
    """Whether each row starts with a label that has no header, as R writes and pandas prints them."""
    if all(line.text.startswith('"') for line in data):
        return True
    labels = [split_cells(line.text, separator)[0] for line in data]
    counting = any(labels == [str(start + row) for row in range(len(data))] for start in (0, 1))
    return counting and separator in (" ", "\t")


def _refuse_numbered_header(data: list[Line], separator: str, name: str) -> None:
    """pandas names columns 0, 1, 2, ... when they have no names, and that looks just like a sample."""
    cells = split_cells(data[0].text, separator)
    if len(data) < 2 or len(cells) < 2 or cells != [str(number) for number in range(len(cells))]:
        return
    below = [cell for line in data[1:5] for cell in split_cells(line.text, separator)]
    if len(cells) > 10 or all("." in cell or "," in cell for cell in below):
        raise InputError(
            "this line could be a sample, or the column numbers that pandas writes as a header",
            data[0].place(name),
            hint="for a header, remove it or save with header=False; for a sample, write its 0 as 0.0",
        )
