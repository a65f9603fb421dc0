"""Arrays that are given from Python, or stored in a file of their own."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from fwdcalc.core.arrays import Array, all_finite
from fwdcalc.errors import InputError, Place, placed, quoted
from fwdcalc.read.files import open_file


def real_array(values: Any, what: str) -> Array:
    """A float64 copy of an array, a tensor or nested lists."""
    try:
        if hasattr(values, "requires_grad"):  # PyTorch's, which may have a gradient or be in bfloat16
            values = values.detach().cpu().double()
        given = np.asarray(values.astype(float).filled(np.nan) if hasattr(values, "filled") else values)
        kind: Literal["unsafe", "same_kind"] = "unsafe" if given.dtype == object else "same_kind"  # Fractions
        array: Array = given.astype(np.float64, casting=kind)
    except (TypeError, ValueError, OverflowError):
        message = f"{what} must be a list or a matrix of real numbers, not {quoted(repr(values)[:50])}"
        raise InputError(message) from None
    if not array.size:
        raise InputError(f"{what} must be one or more finite numbers")
    if not all_finite(array):
        index = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        detail = f"the value at index {index} is {array[index]}"
        raise InputError(f"{what} must be finite numbers, with none missing", detail=detail)
    return np.atleast_1d(array)


def list_or_matrix(values: Any, what: str) -> Array:
    array = real_array(values, what)
    if array.ndim > 2:
        raise InputError(f"{what} has shape {array.shape}, but a list or a matrix is needed")
    return array


def data_frame(value: Any) -> tuple[Any, list[str]] | None:
    """A DataFrame, or one row of one, with its names as a header; None for anything else."""
    if hasattr(value, "to_frame") and all(isinstance(name, str) for name in getattr(value, "index", [0])):
        value = value.to_frame().T
    if not (hasattr(value, "iloc") and hasattr(value, "columns")):
        return None
    return value, list(value.columns) if all(isinstance(name, str) for name in value.columns) else []


def is_one_image(shape: tuple[int, ...], features: int) -> bool:
    """A smaller matrix with as many values as inputs is more likely a mistake."""
    return len(shape) == 2 and min(shape) >= 8 and shape[0] * shape[1] == features


def stored_array(path: Path, key: str | None) -> Array:
    """The numbers of an .npy file, of one array in an .npz file, or of a text file."""
    from fwdcalc.read.tables import npy  # an array from Python needs no reader

    name, suffix = str(path), path.suffix.lower()
    if key is not None and suffix != ".npz":
        raise InputError(f"`key` picks an array from an .npz file, which {path.name} is not")
    with open_file(path) as stream:
        if suffix == ".npz":
            array = npy.npz_array(stream, name, key)
        elif suffix == ".npy":
            with placed(Place(name)):
                array = npy.read_whole(stream, npy.read_header(stream))
        else:
            from fwdcalc.read.tables.csv_rows import csv_array

            array = csv_array(stream, name)
    return list_or_matrix(array, f"the array in {path.name}")
