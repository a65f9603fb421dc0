"""Samples or weights from CSV, TSV or plain text."""

import re
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain

import numpy as np

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.network import Network
from fwdcalc.errors import InputError, Place, placed
from fwdcalc.read.files import MEGABYTE
from fwdcalc.read.misfits import misfit
from fwdcalc.read.samples import RowOptions, as_samples, block_rows
from fwdcalc.read.tables.columns import choose_columns, expected_names
from fwdcalc.read.tables.header import holds, is_value
from fwdcalc.read.tables.lines import HEAD_LINES, TableLine, TextFile
from fwdcalc.read.tables.table import NumberTable
from fwdcalc.read.text.matrix import matrix_from_option
from fwdcalc.read.text.numbers import parse_number
from fwdcalc.read.yaml.tree import MAX_YAML_BYTES

MAX_SPARE_CELLS = 100_000  # in a row, beyond those that the network takes

_BRACKETED = re.compile(r"\s*(?:[\w.]+\()?[\[(][\s\[(]*(?:[-+.0-9]|$)")
_ROWS_ON_ONE_LINE = re.compile(r"[^;]*[0-9.](,\s*|\s+)[-+.0-9][^;]*;")


def csv_blocks(stream: BufferedReader, name: str, network: Network, options: RowOptions) -> Iterator[Matrix]:
    """The samples of a text file."""
    file = TextFile(stream, name)
    features, in_columns, first = network.width(0), options.samples_in == "columns", file.head[0].text
    if features > 1 and not in_columns:
        _refuse_endless_rows(file, features)
    if _BRACKETED.match(first):
        options.refuse_picking("a matrix in brackets")
        yield as_samples(_typed_array(file, features), network, options.samples_in)
        return
    is_lone_line = len(file.head) == 1 and ";" in first and _ROWS_ON_ONE_LINE.match(first[:1000])
    if is_lone_line and not (options.drop or options.columns):
        yield _lone_line(file, network, options)
        return

    table = NumberTable(file, 0 if in_columns else features, expected_names(network, options))
    with placed((table.header or table.first_rows[0]).place(name)):
        if in_columns and not _has_samples_in_rows(table, network, options):
            yield _transposed(table, network, options)
            return
        chosen = choose_columns(table.names, table.width, network, options)
    columns = [each for each in chosen if each >= table.margin]
    if features == 1 and len(file.head) == 1:  # a flat list
        yield table.whole(table.rows, columns).T
    elif len(columns) != features:
        error = _wrong_width(table, columns, network, counted_all=len(file.head) < HEAD_LINES)
        raise error.at(table.first_rows[0].place(name))
    else:
        yield from table.blocks(table.rows, columns, block_rows(network))


def csv_array(stream: BufferedReader, name: str) -> Array:
    """Every number of a text file of weights or biases."""
    file = TextFile(stream, name)
    if _BRACKETED.match(file.head[0].text):
        return _typed_array(file, 0)
    table = NumberTable(file)
    if len(file.head) == 1 and table.separator == ";" and "," in file.head[0].text:
        raise _two_readings(file.head[0].place(name))
    return table.whole(table.rows, table.columns)


def _refuse_endless_rows(file: TextFile, features: int) -> None:
    """Counting is quick, where splitting millions of cells and finding each to be a number is not."""
    for line in file.head:
        text = line.text if len(line.text) > MAX_SPARE_CELLS else ""
        cells = max(*map(text.count, ",;\t|"), len(text.split(maxsplit=features + MAX_SPARE_CELLS + 1)) - 1)
        if cells > (features + MAX_SPARE_CELLS) * (1 + text.count("]")):  # brackets may hold many rows
            message = f"this line is over the limit of {features + MAX_SPARE_CELLS:,} cells"
            raise InputError(message, line.place(file.name), hint="put each sample on a line of its own")


def _row_labels(table: NumberTable, lines: list[TableLine]) -> list[str]:
    """The names that start the rows, if every row has one."""
    labels = [line.cells(table.separator)[0] for line in lines]
    return labels if all(label and not is_value(label) for label in labels) else []


def _has_samples_in_rows(table: NumberTable, network: Network, options: RowOptions) -> bool:
    """Whether a file's header shows it to be in rows, though samples are expected in columns."""
    features = network.width(0)
    if holds(table.names, expected_names(network, RowOptions())):
        options.refuse_columns("the header names the features")
        return True
    if options.insisted or not table.header or _row_labels(table, table.first_rows):
        return False
    if len(table.first_rows) == features == table.width:
        hint = "say which with `--samples-in rows` or `--samples-in columns`"
        raise InputError("this header could name the features, or the samples", hint=hint)
    return len(table.first_rows) != features or bool(options.drop or options.columns) or table.names[0] == ""


def _transposed(table: NumberTable, network: Network, options: RowOptions) -> Matrix:
    """A file with a sample in each column. Names that start its rows act as the header."""
    lines = list(table.rows)
    labels = [] if "1" in options.drop else _row_labels(table, lines)
    if labels:
        rows = choose_columns(labels, len(labels), network, options)
        matrix = table.whole([lines[row] for row in rows], list(range(1, table.width)))
        return as_samples(matrix, network, "columns")
    if options.columns:
        hint = "start each row with its name"
        raise InputError("--columns picks features, but here a column is a sample", hint=hint)
    chosen = choose_columns([], table.width, network, options)
    matrix = table.whole(lines, sorted(set(chosen) & set(table.columns)))
    return as_samples(matrix[0] if len(matrix) == 1 else matrix, network, "columns")


def _typed_array(file: TextFile, length: int) -> Array:
    texts: list[str] = []
    size = 0
    for line in chain(file.head, file.rest):
        size += len(line.text)
        if size > MAX_YAML_BYTES:
            message = f"a matrix in brackets is limited to {MAX_YAML_BYTES // MEGABYTE} MB"
            raise InputError(message, Place(file.name), hint="CSV and .npy files have no limit")
        texts += [""] * (line.number - len(texts) - 1) + ["" if line.is_comment else line.text]
    return matrix_from_option("\n".join(texts), file.name).as_one_list(length).array()


def _lone_line(file: TextFile, network: Network, options: RowOptions) -> Matrix:
    """`1,2;3,4` alone in a file is two samples, or one with decimal commas. Only one may fit."""
    text, place = file.head[0].text, file.head[0].place(file.name)
    if re.search(r"(?<![.,0-9])[0-9]{1,3} [0-9]{3}(?![0-9])", text):
        hint = "put each row on a line of its own, and write no space within a number"
        raise InputError("a space here could separate two numbers, or thousands", place, hint=hint)
    try:
        cells = [parse_number(cell.replace(",", ".")) for cell in text.strip("; ").split(";")]
        one_row = as_samples(np.array(cells), network, options.samples_in)
    except InputError:
        return as_samples(_typed_array(file, network.width(0)), network, options.samples_in)
    try:
        as_samples(_typed_array(file, network.width(0)), network, options.samples_in)
    except InputError:
        return one_row
    raise _two_readings(place)


def _two_readings(place: Place) -> InputError:
    message = "this line could be rows with `;` between them, or one row with decimal commas"
    return InputError(message, place, hint="put each row on a line of its own, or write decimal points")


def _wrong_width(table: NumberTable, columns: list[int], network: Network, counted_all: bool) -> InputError:
    spare = len(columns) > network.width(0)
    if table.header is None:
        try:
            table.whole(table.first_rows[:1], columns)
        except InputError as typo:  # in the first line, it is the better explanation
            if spare:
                typo.hint = "if that column holds labels, leave it out with `--drop` and its number"
            return typo
    error = misfit(len(table.first_rows) if counted_all else None, len(columns), network, "rows")
    could_be_decimals = table.separator == "," and "." not in table.first_rows[0].text
    if could_be_decimals and len(columns) == 2 * network.width(0):
        error.hint = "drop a spare column with `--drop NUMBER`; decimal commas need `;` between the cells"
    elif spare and not error.hint:
        error.hint = "leave a column out by its number, as in `--drop 1`"
    return error
