"""NumPy's .npy and .npz files. No header is trusted: a size is checked before anything is read.

Rows are read a block at a time, where `np.load` would hold them all.
"""

import math
import mmap
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from tokenize import TokenError
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy_format

from fwdcalc.core.arrays import Array, Matrix, all_finite
from fwdcalc.core.network import Network
from fwdcalc.errors import InputError, Place, listed, placed, quoted
from fwdcalc.read.arrays import is_one_image, real_array
from fwdcalc.read.files import file_size
from fwdcalc.read.misfits import misfit
from fwdcalc.read.samples import RowOptions, as_samples, block_rows

MAX_ARRAY_VALUES = 250_000_000  # of an array that is read whole: 2 GB
MAX_VALUE_BYTES = 256  # of one item of an array: a number, or a class's label
MAX_ARRAYS = 10_000
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # no other unpacks a little at a time


class ArrayHeader(NamedTuple):
    shape: tuple[int, ...]
    fortran_order: bool  # columns are stored one after the other, not rows
    dtype: np.dtype[Any]


def npy_blocks(stream: IO[bytes], network: Network, options: RowOptions) -> Iterator[Matrix]:
    """The samples of an .npy file. A stack of images gives one sample for each, row after row."""
    options.refuse_picking("an .npy file")
    header = read_header(stream)
    shape, features, size = header.shape, network.width(0), block_rows(network)
    if file_size(stream) and file_size(stream) > stream.tell() + math.prod(shape) * header.dtype.itemsize:
        hint = "join them with np.concatenate, or give each its own file"
        raise InputError("the file goes on after its array, as if a second were saved there", hint=hint)
    if len(shape) == 0 or is_one_image(shape, features) or (len(shape) == 1 and features > 1):
        yield as_samples(real_array(read_whole(stream, header), "the array").ravel(), network, "rows")
        return
    if len(shape) > 2:
        options.refuse_columns("this is a stack of images")
    elif options.samples_in == "columns":
        header = ArrayHeader(shape[::-1], not header.fortran_order, header.dtype)
    if math.prod(header.shape[1:]) != features:
        raise misfit(header.shape[0], math.prod(header.shape[1:]), network, options.samples_in)
    for number, rows in enumerate(_blocks(stream, header, size)):
        block = rows.reshape(-1, features)
        if block.dtype.kind == "f" and not all_finite(block):
            row, column = np.argwhere(~np.isfinite(block))[0]
            found = f"sample {number * size + row + 1}, value {column + 1} is {block[row, column]}"
            raise InputError(f"{found}, not a finite number")
        yield block.astype(np.float64, copy=False)


def read_header(stream: IO[bytes], may_be_text: bool = False) -> ArrayHeader:
    readers = {1: npy_format.read_array_header_1_0, 2: npy_format.read_array_header_2_0}
    try:
        header = ArrayHeader(*readers[npy_format.read_magic(stream)[0]](stream, max_header_size=1000))
    except (ValueError, KeyError, SyntaxError, TypeError, TokenError):
        raise InputError("this is not a NumPy .npy file", hint="write one with np.save") from None
    if header.dtype.kind not in "biuf" + "U" * may_be_text or header.dtype.itemsize > MAX_VALUE_BYTES:
        hint = "save it with np.save(path, array.astype(float))"
        raise InputError(f"the array holds {header.dtype} values, not real numbers", hint=hint)
    if any(size <= 0 for size in header.shape):
        raise InputError(f"the array is empty: its shape is {header.shape}")
    return header


def read_whole(stream: IO[bytes], header: ArrayHeader) -> Array:
    if math.prod(header.shape) > MAX_ARRAY_VALUES:
        raise InputError(f"the array has more than the limit of {MAX_ARRAY_VALUES:,} values")
    return read_values(stream, header, header.shape)


def _blocks(stream: IO[bytes], header: ArrayHeader, size: int) -> Iterator[Array]:
    """The samples, so many at a time. A long file is mapped into memory, which saves copying it."""
    (total, *sample_shape), is_by_column, dtype = header
    length = math.prod(header.shape) * dtype.itemsize
    if total > size and file_size(stream) and file_size(stream) == stream.tell() + length:
        mapped, offset = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), stream.tell()
        array: Array = np.ndarray(header.shape, dtype, mapped, offset, order="F" if is_by_column else "C")
        for start in range(0, total, size):
            if sys.platform != "win32":
                mapped.madvise(mmap.MADV_DONTNEED)  # the blocks before give their memory back
            stream.seek(offset + array[: start + size].nbytes)  # which shows the progress
            yield array[start : start + size]
    elif total > size and is_by_column and math.prod(sample_shape) > 1:
        raise InputError("this array is stored column by column, so it cannot be piped, or cut short")
    else:
        left = range(total, 0, -size)
        yield from (read_values(stream, header, (min(size, n), *sample_shape)) for n in left)


def read_values(stream: IO[bytes], header: ArrayHeader, shape: tuple[int, ...]) -> Array:
    size = math.prod(shape) * header.dtype.itemsize
    data = stream.read(size)
    if len(data) < size:
        raise InputError(f"the file ends before its array of shape {header.shape} does", hint="save it again")
    if header.dtype.kind == "U":
        data.decode("utf-32-be" if header.dtype.byteorder == ">" else "utf-32-le")  # or it is damaged
    return np.frombuffer(data, header.dtype).reshape(shape, order="F" if header.fortran_order else "C")


def npz_arrays(
    stream: IO[bytes], name: str, is_wanted: Callable[[str], bool] = bool, most: int = MAX_ARRAY_VALUES
) -> dict[str, Any]:
    """The wanted arrays in the order and the types that they were saved in, with at `most` so many values."""
    arrays, room = {}, most
    try:
        with placed(Place(name)), zipfile.ZipFile(stream) as archive:
            members = archive.infolist()
            if not all(each.filename.endswith(".npy") and each.compress_type in _METHODS for each in members):
                hint = "save a document as plain text, or a spreadsheet as CSV"
                raise InputError("this is neither plain text nor a NumPy .npz file", hint=hint)
            if len(members) > min(most, MAX_ARRAYS):
                raise InputError(f"the file holds more than the limit of {min(most, MAX_ARRAYS):,} arrays")
            for member in (each for each in members if is_wanted(each.filename.removesuffix(".npy"))):
                with placed(Place(f"{name} ({member.filename})")), archive.open(member) as content:
                    header = read_header(content, may_be_text=True)
                    if (room := room - math.prod(header.shape)) < 0:
                        raise InputError(f"the file holds more than the limit of {most:,} values")
                    arrays[member.filename.removesuffix(".npy")] = read_values(content, header, header.shape)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError):
        raise InputError("this is not a NumPy .npz file, or it is damaged", Place(name)) from None
    return arrays


def npz_array(stream: IO[bytes], name: str, key: str | None) -> Any:
    """The array called `key`, or the only one."""
    arrays = list(npz_arrays(stream, name, lambda each: key in (None, each)).values())
    if len(arrays) == 1:
        return arrays[0]
    keys = listed(each.removesuffix(".npy") for each in zipfile.ZipFile(stream).namelist()) or "nothing"
    if key is None:
        raise InputError(f"{name} holds {keys}", hint="pick one array with `key`")
    raise InputError(f"{name} has no array {quoted(key)}", hint=f"it has {keys}")
