"""Samples or weights from CSV, TSV or plain text."""

import re
from collections.abc import Iterable, Iterator
from io import BufferedReader
from itertools import chain

import numpy as np

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.network import Network
from fwdcalc.errors import InputError, Place
from fwdcalc.read.files import MEGABYTE
from fwdcalc.read.samples import RowOptions, as_samples, block_rows, misfit
from fwdcalc.read.tables.columns import choose_columns, expected_names
from fwdcalc.read.tables.csv_cells import CellReader
from fwdcalc.read.tables.header import find_layout, holds, is_value
from fwdcalc.read.tables.lines import LONGEST_LINE, TableLine, read_lines
from fwdcalc.read.text.matrix import matrix_from_option
from fwdcalc.read.text.numbers import parse_number
from fwdcalc.read.yaml.tree import MAX_YAML_BYTES

HEAD_LINES = 100  # the header must be among this many first lines
MAX_SPARE_CELLS = 100_000  # in a row, beyond those that the network takes

_BRACKETED = re.compile(r"\s*(?:[\w.]+\()?[\[(][\s\[(]*(?:[-+.0-9]|$)")
_ROWS_ON_ONE_LINE = re.compile(r"[^;]*[0-9.](,\s*|\s+)[-+.0-9][^;]*;")


def csv_blocks(stream: BufferedReader, name: str, network: Network, options: RowOptions) -> Iterator[Matrix]:
    """The samples of a text file."""
    head, rest = _head(stream, name)
    features, in_columns = network.width(0), options.samples_in == "columns"
    if features > 1 and not in_columns:
        _refuse_endless_rows(head, name, features)
    if _BRACKETED.match(head[0].text):
        options.refuse_picking("a matrix in brackets")
        yield as_samples(_typed_array(chain(head, rest), name, features), network, options.samples_in)
        return
    is_lone_line = len(head) == 1 and ";" in head[0].text and _ROWS_ON_ONE_LINE.match(head[0].text[:1000])
    if is_lone_line and not (options.drop or options.columns):
        yield _lone_line(head[0], name, network, options)
        return

    expected = expected_names(network, options)
    layout = find_layout(head, name, 0 if in_columns else features, expected)
    reader = CellReader(layout, name)
    lines = chain(layout.data, (line for line in rest if not line.is_comment))
    try:
        if in_columns and not _has_samples_in_rows(reader, network, options):
            yield _transposed(reader, list(lines), network, options)
            return
        chosen = choose_columns(layout.names, reader.count, network, options)
        columns = [each for each in chosen if each >= reader.margin]
    except InputError as error:
        raise error.at((layout.header or layout.data[0]).place(name)) from None
    if features == 1 and len(head) == 1:  # a flat list
        yield reader.whole(lines, columns).T
    elif len(columns) != features:
        raise _wrong_width(reader, columns, network, len(head) < HEAD_LINES).at(layout.data[0].place(name))
    else:
        yield from reader.blocks(lines, columns, block_rows(network))


def csv_array(stream: BufferedReader, name: str) -> Array:
    """Every number of a text file of weights or biases."""
    head, rest = _head(stream, name)
    if _BRACKETED.match(head[0].text):
        return _typed_array(chain(head, rest), name, 0)
    layout = find_layout(head, name)
    if len(head) == 1 and layout.separator == ";" and "," in head[0].text:
        raise _two_readings(head[0], name)
    reader = CellReader(layout, name)
    columns = list(range(reader.margin + (layout.names[:1] == [""]), reader.count))
    return reader.whole(chain(layout.data, (line for line in rest if not line.is_comment)), columns)


def _head(stream: BufferedReader, name: str) -> tuple[list[TableLine], Iterator[TableLine]]:
    """The first lines, and the rest."""
    lines, head, size = read_lines(stream, name), [], 0
    for line in lines:
        head.append(line)
        size += len(line.text)
        if len(head) == HEAD_LINES or (size > LONGEST_LINE and len(head) > 2):
            break
    if not head:
        raise InputError("there are no rows to read", Place(name))
    return head, lines


def _refuse_endless_rows(head: list[TableLine], name: str, features: int) -> None:
    """Counting is quick, where splitting millions of cells and finding each to be a number is not."""
    for line in head:
        text = line.text if len(line.text) > MAX_SPARE_CELLS else ""
        cells = max(*map(text.count, ",;\t|"), len(text.split(maxsplit=features + MAX_SPARE_CELLS + 1)) - 1)
        if cells > (features + MAX_SPARE_CELLS) * (1 + text.count("]")):  # brackets may hold many rows
            message = f"this line is over the limit of {features + MAX_SPARE_CELLS:,} cells"
            raise InputError(message, line.place(name), hint="put each sample on a line of its own")


def _row_labels(reader: CellReader, lines: list[TableLine]) -> list[str]:
    """The names that start the rows, if every row has one."""
    labels = [line.cells(reader.layout.separator)[0] for line in lines]
    return labels if all(label and not is_value(label) for label in labels) else []


def _has_samples_in_rows(reader: CellReader, network: Network, options: RowOptions) -> bool:
    """Whether a file's header shows it to be in rows, though samples are expected in columns."""
    layout, features = reader.layout, network.width(0)
    if holds(layout.names, expected_names(network, RowOptions())):
        options.refuse_columns("the header names the features")
        return True
    if options.insisted or not layout.header or _row_labels(reader, layout.data):
        return False
    if len(layout.data) == features == reader.count:
        hint = "say which with `--samples-in rows` or `--samples-in columns`"
        raise InputError("this header could name the features, or the samples", hint=hint)
    return len(layout.data) != features or bool(options.drop or options.columns) or layout.names[0] == ""


def _transposed(reader: CellReader, lines: list[TableLine], network: Network, options: RowOptions) -> Matrix:
    """A file with a sample in each column. Names that start its rows act as the header."""
    labels = [] if "1" in options.drop else _row_labels(reader, lines)
    if labels:
        rows = choose_columns(labels, len(labels), network, options)
        matrix = reader.whole([lines[row] for row in rows], list(range(1, reader.count)))
        return as_samples(matrix, network, "columns")
    if options.columns:
        hint = "start each row with its name"
        raise InputError("--columns picks features, but here a column is a sample", hint=hint)
    first = reader.margin + (reader.layout.names[:1] == [""])
    chosen = choose_columns([], reader.count, network, options)
    matrix = reader.whole(lines, [each for each in chosen if each >= first])
    return as_samples(matrix[0] if len(matrix) == 1 else matrix, network, "columns")


def _typed_array(lines: Iterable[TableLine], name: str, length: int) -> Array:
    texts: list[str] = []
    size = 0
    for line in lines:
        size += len(line.text)
        if size > MAX_YAML_BYTES:
            message = f"a matrix in brackets is limited to {MAX_YAML_BYTES // MEGABYTE} MB"
            raise InputError(message, Place(name), hint="CSV and .npy files have no limit")
        texts += [""] * (line.number - len(texts) - 1) + ["" if line.is_comment else line.text]
    return matrix_from_option("\n".join(texts), name).as_one_list(length).array()


def _lone_line(line: TableLine, name: str, network: Network, options: RowOptions) -> Matrix:
    """`1,2;3,4` alone in a file is two samples, or one with decimal commas. Only one may fit."""
    if re.search(r"(?<![.,0-9])[0-9]{1,3} [0-9]{3}(?![0-9])", line.text):
        hint = "put each row on a line of its own, and write no space within a number"
        raise InputError("a space here could separate two numbers, or thousands", line.place(name), hint=hint)
    readings = (
        lambda: _typed_array([line], name, network.width(0)),
        lambda: np.array([parse_number(cell.replace(",", ".")) for cell in line.text.strip("; ").split(";")]),
    )
    fitting, errors = [], []
    for reading in readings:
        try:
            fitting.append(as_samples(reading(), network, options.samples_in))
        except InputError as error:
            errors.append(error)
    if len(fitting) != 1:
        raise _two_readings(line, name) if fitting else errors[0]
    return fitting[0]


def _two_readings(line: TableLine, name: str) -> InputError:
    message = "this line could be rows with `;` between them, or one row with decimal commas"
    hint = "put each row on a line of its own, or write decimal points"
    return InputError(message, line.place(name), hint=hint)


def _wrong_width(reader: CellReader, columns: list[int], network: Network, counted_all: bool) -> InputError:
    layout, spare = reader.layout, len(columns) > network.width(0)
    if layout.header is None:
        try:
            reader.whole(layout.data[:1], columns)
        except InputError as typo:  # in the first line, it is the better explanation
            if spare:
                typo.hint = "if that column holds labels, leave it out with `--drop` and its number"
            return typo
    error = misfit(len(layout.data) if counted_all else None, len(columns), network, "rows")
    if layout.separator == "," and len(columns) == 2 * network.width(0) and "." not in layout.data[0].text:
        error.hint = "drop a spare column with `--drop NUMBER`; decimal commas need `;` between the cells"
    elif spare and not error.hint:
        error.hint = "leave a column out by its number, as in `--drop 1`"
    return error
