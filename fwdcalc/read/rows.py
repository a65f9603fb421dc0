"""Input rows from wherever they come, in blocks of (samples, features)."""

import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from io import BufferedReader
from os import PathLike
from pathlib import Path

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.network import Network
from fwdcalc.core.notation import SamplesIn
from fwdcalc.errors import InputError, Place, abridged, note, placed
from fwdcalc.read.files import file_size, open_file
from fwdcalc.read.samples import RowOptions, Source, as_samples, in_blocks
from fwdcalc.read.text.matrix import matrix_from_option
from fwdcalc.read.text.numbers import decimal_comma_hint, is_number

_END_OF_INPUT = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
# How PNG, JPEG, GIF, BMP, TIFF, WebP and HEIC start. PPM starts as a header might, so it needs its suffix.
_PICTURE_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP|\0\0\0.ftyp", re.DOTALL
)
_PICTURE_SUFFIX = re.compile(r"\.(png|jpe?g|gif|bmp|tiff?|webp|p[bgnp]m|hei[cf]|avif|svg|eps|pdf)", re.I)


def given_sources(inputs: object, network: Network, options: RowOptions) -> tuple[list[Source], RowOptions]:
    """An array; or numbers as text, a path or an open file, or a list of those."""
    sources: list[Source] = []
    for each in inputs if isinstance(inputs, list | tuple) and inputs else [inputs]:
        if isinstance(each, str):
            sources.append(_text_source(each, network, options.samples_in))
        elif isinstance(each, PathLike):
            sources.append(Path(each))
        elif not isinstance(each, BufferedReader):
            samples, samples_in = _array_samples(inputs, network, options)
            return [samples], options._replace(samples_in=samples_in)
        elif any(each is other for other in sources):
            raise InputError("stdin can be read only once", hint="give `--input -` once")
        else:
            sources.append(each)
    if all(isinstance(source, np.ndarray) for source in sources):
        options.refuse_picking("an input that is not a file")
    return sources, options


def file_blocks(
    source: Path | BufferedReader, network: Network, options: RowOptions
) -> Iterator[tuple[Matrix, float | None, str]]:
    """Each block, the share of the file that has been read if that is known, and a picture's name."""
    name = str(source) if isinstance(source, Path) else "stdin"
    opened = open_file(source) if isinstance(source, Path) else nullcontext(source)
    with opened as stream, placed(Place(name)):
        if stream.isatty():
            note(f"type a sample on each line ({abridged(network.labels(0), ', ')}), then {_END_OF_INPUT}.")
        size = file_size(stream)
        if _PICTURE_START.match(stream.peek(16)) or _PICTURE_SUFFIX.fullmatch(Path(name).suffix):
            from fwdcalc.read.pictures import read_picture

            yield read_picture(stream, name, network, options), 1.0 if size else None, Path(name).name
        else:
            for rows in _blocks(stream, name, network, options):
                yield rows, stream.tell() / size if size and not stream.closed else None, ""


def _text_source(value: str, network: Network, samples_in: SamplesIn) -> Matrix | Path:
    """What a value of `--input` stands for: its own numbers if it is numbers, and otherwise a file."""
    if re.search(r"\.[A-Za-z]{3,4}$", value) and names_a_file(value) and Path(value).is_file():
        return Path(value)  # no number ends so, and the lexer is slow to start
    try:
        array = matrix_from_option(value, "--input").as_one_list(network.width(0)).array()
    except InputError:
        if names_a_file(value):
            return Path(value)
        raise
    try:
        return as_samples(array, network, samples_in)
    except InputError as error:
        if array.size % (2 * network.width(0)) == 0:
            error.hint = decimal_comma_hint(value) or error.hint
        raise error.at(Place("--input")) from None


def _array_samples(inputs: object, network: Network, options: RowOptions) -> tuple[Matrix, SamplesIn]:
    """A copy of samples given from Python, and how they were laid out."""
    from fwdcalc.read.arrays import data_frame, is_one_image, real_array
    from fwdcalc.read.tables.columns import choose_columns

    samples_in, features = options.samples_in, network.width(0)
    if frame := data_frame(inputs):
        options.refuse_columns("a DataFrame has one in each row")
        table, header = frame
        inputs = table.iloc[:, choose_columns(header, len(table.columns), network, options)]
        samples_in = "rows"
    else:
        options.refuse_picking("an array")
    array = real_array(inputs, "the inputs")
    if is_one_image(array.shape, features):
        array = array.ravel()
    if array.ndim > 2:
        options.refuse_columns("this is a stack of images")
        array, samples_in = array.reshape(len(array), -1), "rows"
    if samples_in == "columns" and not options.insisted:  # people keep their samples in rows as often
        if array.shape == (features, features) and (array != array.T).any():
            hint = 'say which with `samples_in="columns"` or `samples_in="rows"`'
            raise InputError("the inputs are square, so each sample could be a column or a row", hint=hint)
        samples_in = "rows" if array.shape[-1] == features != len(array) else "columns"
    return as_samples(array, network, samples_in), samples_in


def _blocks(stream: BufferedReader, name: str, network: Network, options: RowOptions) -> Iterator[Matrix]:
    """The rows of an open file or of stdin. Each reader is imported when needed, to keep start-up short."""
    # Having once freed this much, glibc keeps a block's memory for the next, which saves a fifth of the time.
    bytes(30_000_000)
    start, suffix = stream.peek(64), Path(name).suffix.lower()
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        message = "this is a workbook or an .npz archive, not CSV, JSON or a NumPy .npy file"
        raise InputError(message, hint="save the sheet as CSV, or the one array with np.save")
    if suffix == ".npy" or start.startswith(b"\x93NUMPY"):
        from fwdcalc.read.tables.npy import npy_blocks

        yield from npy_blocks(stream, network, options)
    elif suffix in (".json", ".yaml", ".yml") or re.match(rb'[\s\[]*\{\s*"', start):
        from fwdcalc.read.tables.json_rows import json_samples

        yield from in_blocks(json_samples(stream, name, network, options), network)
    else:
        from fwdcalc.read.tables.csv_rows import csv_blocks

        for block in csv_blocks(stream, name, network, options):
            yield from in_blocks(block, network)


def names_a_file(value: str) -> bool:
    """Whether a value that is not a matrix was meant as a path, and not as numbers."""
    if not value.strip() or len(value) > 1000 or "\n" in value:
        return False
    has_numbers = any(map(is_number, re.split(r"[][(),;\s]", value)))
    looks_like_a_path = re.search(r"\.[A-Za-z]\w{1,4}$", value) or (value[0] in "./~" and not has_numbers)
    try:
        return bool(looks_like_a_path) or Path(value).exists()
    except (OSError, ValueError):
        return False
