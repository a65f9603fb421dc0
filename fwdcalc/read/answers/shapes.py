"""Fitting an entry's values to the cells that it stands for. The count is what proves a reading."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fwdcalc.errors import InputError, counted, quoted
from fwdcalc.read.answers.cells import is_value
from fwdcalc.read.answers.rows import Reading, Rows, readings
from fwdcalc.read.text.matrix import Token
from fwdcalc.read.text.pasted import Line

_TIGHT_COMMA = re.compile(r"\d,\d")
_CANNOT_BE_DECIMAL = re.compile(r"[.,]\d+,\d|\d,\d+\.\d")
# Nobody lists whole numbers as `0,05`, `0,285`, `-0,2` or `1,5 2,5`.
_ONLY_DECIMAL = re.compile(r"\d,0\d|(?<!\d)0,\d{3}|-0,\d|,\d+,?[ \t]+-?\d+,\d")
_NOT_THOUSANDS = re.compile(r"(?<![\d.,])0,\d|\d,(?:\d{1,2}|\d{4,30})(?![\d.,])")


class Scope(NamedTuple):
    """The cells that an entry stands for, counted from 0. None is a column of dots."""

    samples: Sequence[int | None]
    neurons: Sequence[int | None]
    in_columns: bool  # each sample is written as a column
    labelled: bool = False  # labels say so, and it cannot be otherwise

    @property
    def shape(self) -> tuple[int, int]:
        """As it should be written."""
        sizes = len(self.samples), len(self.neurons)
        return sizes[::-1] if self.in_columns else sizes


class Fit(NamedTuple):
    cells: Rows  # [sample][neuron]
    turned: bool = False
    by_sample: Rows | None = None  # the other way to read one list, where samples are columns
    decimal_commas: bool = False


def fit_rows(reading: Reading, scope: Scope) -> Fit | None:
    rows, samples, neurons = reading.rows, len(scope.samples), len(scope.neurons)
    if len({len(row) for row in rows}) != 1:
        return None
    if len(rows) == len(rows[0]) == 1 and _is_for_all(rows[0][0].text):
        return Fit([rows[0] * neurons] * samples)
    if reading.transposed != scope.in_columns:
        rows = _turned(rows)
    shape = len(rows), len(rows[0])
    if shape == (samples, neurons):
        return Fit(rows)
    if 1 in shape and shape[0] * shape[1] == samples * neurons:
        cells = [cell for row in rows for cell in row]
        by_sample = [cells[start : start + neurons] for start in range(0, len(cells), neurons)]
        if not scope.in_columns or 1 in (samples, neurons):
            return Fit(by_sample)
        return Fit([cells[sample::samples] for sample in range(samples)], by_sample=by_sample)
    return Fit(_turned(rows), turned=True) if shape == (neurons, samples) and not scope.labelled else None


def fit_text(lines: list[Line], scope: Scope, name: str) -> Fit | None:
    """The one reading that fits, with commas between numbers or within them. Two that fit are an error."""
    fits = [
        fit._replace(decimal_commas=decimal)
        for decimal in _decimal_commas(lines)
        if (fit := _first_fit(readings(lines, scope.shape[::-1], decimal), scope))
    ]
    if len(fits) == 2 and _texts(fits[0]) != _texts(fits[1]):
        detail = "they may be decimal commas, or they may separate values"
        hint = "write decimals with a point, and put a space after each comma between values"
        raise InputError(f"the commas of {name} can be read in two ways", detail=detail, hint=hint)
    return fits[0] if fits else None


def refuse_thousands(lines: list[Line], sheet: str) -> None:
    """`1,234` was read as one number. Something on the sheet must show which one it is."""
    doubtful = re.search(r"(?<!\d)[1-9]\d{0,2},\d{3}(?!\d)", " ".join(line.text for line in lines))
    if doubtful and not _NOT_THOUSANDS.search(sheet):
        typed = doubtful[0]
        hint = "write it with a decimal point and no thousands separator"
        raise InputError(f"`{typed}` may be {typed.replace(',', '.')} or {typed.replace(',', '')}", hint=hint)


def misfit(lines: list[Line], scope: Scope, name: str) -> tuple[InputError, int]:
    """Why no reading fits, and the line to look at (0 for the entry's own)."""
    decimal = _decimal_commas(lines)[0]
    rows = next((each.rows for each in readings(lines, scope.shape, decimal)), [])
    line = "column" if scope.in_columns else "row"
    samples, values = counted(len(scope.samples), "sample"), counted(len(scope.neurons), "value")
    detail = f"that is {samples}, each a {line} of {values}"
    hint = "give a value for each neuron of the layer, with `_` for one that you have not worked out"
    cells = [cell for row in rows for cell in row]
    if any(cell.text in ("...", "…") for cell in cells):
        hint = "it was shortened when it was printed: save the arrays with np.savez instead"
    elif len(cells) == scope.shape[0] * scope.shape[1] + len(scope.samples) and any(
        re.fullmatch(r"1(\.0*)?", cell.text) for cell in (cells[0], cells[-1])
    ):
        hint = "leave out the constant 1 of the bias, or a column of sums"
    elif word := next((cell.text for cell in cells if not is_value(cell.text)), ""):
        hint = f"{quoted(word)} was counted as a value: put `#` before anything that is not an answer"
    elif len(cells) > scope.shape[0] * scope.shape[1]:
        hint = "give each step its own name, and put `#` before anything that is not an answer"
    elif len(cells) == len(scope.neurons):
        hint = "if these are one sample's values, put `Sample 1` or its like on a line above them"
    if len({len(row) for row in rows}) > 1:
        number, row = next((n, row) for n, row in enumerate(rows, 1) if len(row) != scope.shape[1])
        message = (
            f"row {number} of {name} has {counted(len(row), 'value')}, but {name} should be {scope.shape}"
        )
        return InputError(message, detail=detail, hint=hint), row[0].line
    found = f"shape {(len(rows), len(rows[0]))}" if rows else "no values"
    return InputError(f"{name} has {found}, but it should be {scope.shape}", detail=detail, hint=hint), 0


def _is_for_all(text: str) -> bool:
    """A lone `_`, `?` or `dunno` leaves the whole step blank."""
    return not text.strip("_＿?-") or not (is_value(text) or re.search(r"\d", text))


def _decimal_commas(lines: list[Line]) -> tuple[bool, ...]:
    """Whether a comma between digits is a decimal comma: no, yes, or either."""
    text = "\n".join(line.text for line in lines)
    if not _TIGHT_COMMA.search(text) or _CANNOT_BE_DECIMAL.search(text):
        return (False,)
    return (True,) if _ONLY_DECIMAL.search(text) else (False, True)


def _first_fit(candidates: Iterable[Reading], scope: Scope) -> Fit | None:
    return next(filter(None, (fit_rows(reading, scope) for reading in candidates)), None)


def _texts(fit: Fit) -> list[str]:
    return [cell.text.rpartition("=")[2] for row in fit.cells for cell in row]


def _turned(rows: Rows) -> list[list[Token]]:
    return [list(column) for column in zip(*rows, strict=True)]
