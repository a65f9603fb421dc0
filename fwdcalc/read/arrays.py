"""A network's arrays, whether they stand in its YAML, in a file that it names, or in a Python dict."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from fwdcalc.core.arrays import Array, Vector
from fwdcalc.errors import InputError, counted, quoted
from fwdcalc.read.files import open_file
from fwdcalc.read.text.numbers import decimal_comma_hint, is_number
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import Mapping, Node, Numbers, Scalar


class ArrayReader:
    """Reads the arrays of one network file, and remembers which other files they came from."""

    def __init__(self, file: YamlFile, folder: Path) -> None:
        self.file = file
        self.folder = folder
        self.files: list[Path] = []

    def reference(self, node: Mapping, *more_keys: str) -> tuple[Path, dict[str, Node]]:
        """The path in `{file: weights.npz, key: W2}`, and its other keys."""
        keys = self.file.fields(node, "a reference to a file", ("file", "key", *more_keys))
        if "file" not in keys:
            raise self.file.error(node, "`file` is missing", hint="write {file: weights.npz, key: W1}")
        self.files.append(self.folder / self.file.text(keys.pop("file"), "`file`"))
        return self.files[-1], keys

    def array(self, node: Node, length: int = 0) -> Array:
        """A flat list or a matrix. `length` is that of the list expected, if one is."""
        if isinstance(node, Scalar) and node.text.lower().endswith((".npy", ".npz", ".csv")):
            hint = f"write {{file: {node.text}}}"
            raise self.file.error(node, "expected numbers, found a file's name", hint=hint)
        if isinstance(node, Numbers):
            return _list_or_matrix(np.atleast_1d(real_array(node.array, "an array")), "the array")
        if not isinstance(node, Mapping):
            return self.file.array(node, length)
        try:
            path, keys = self.reference(node)
            return stored_array(path, self.file.text(keys["key"], "`key`") if keys else None)
        except InputError as error:
            raise error.at(self.file.place(node)) from None

    def vector(self, node: Node, length: int, what: str, wanted: str) -> Vector:
        """`length` numbers as a list, a row or a column, or one bare number that stands for all."""
        array = self.array(node, length)
        if isinstance(node, Scalar) and is_number(node.text):
            return np.full(length, array[0])
        if array.shape in ((length,), (1, length), (length, 1)):
            return array.ravel()
        found = counted(array.size, "value") if array.size == max(array.shape) else f"shape {array.shape}"
        place = self.file.place(node)
        hint = f"give {counted(length, 'number')}, or one without brackets for all"
        hint = decimal_comma_hint(place.text) or hint
        detail = f"{array.shape} ≠ ({length},)"
        raise InputError(f"{what} has {found}, but {wanted}", place, detail=detail, hint=hint)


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
    if not array.size or not np.isfinite(array).all():
        raise InputError(f"{what} must be one or more finite numbers, with none missing")
    return array


def data_frame(value: Any) -> tuple[Any, list[str]] | None:
    """A DataFrame, or one row of one, with its names as a header; None for anything else."""
    if hasattr(value, "to_frame") and all(isinstance(name, str) for name in getattr(value, "index", [0])):
        value = value.to_frame().T
    if not (hasattr(value, "iloc") and hasattr(value, "columns")):
        return None
    return value, list(value.columns) if all(isinstance(name, str) for name in value.columns) else []


def stored_array(path: Path, key: str | None) -> Array:
    # These readers are imported here because most networks are all inline.
    from fwdcalc.read.tables import csv_rows, npy, npz

    suffix = path.suffix.lower()
    if key is not None and suffix != ".npz":
        raise InputError(f"`key` picks an array from an .npz file, which {path.name} is not")
    with open_file(path) as stream:
        if suffix == ".npz":
            array = npz.npz_array(stream, str(path), key)
        elif suffix == ".npy":
            array = npy.npy_array(stream, str(path))
        else:
            array = csv_rows.csv_array(stream, str(path))
    return _list_or_matrix(array, f"the array in {path.name}")


def _list_or_matrix(array: Array, what: str) -> Array:
    if array.ndim not in (1, 2):
        raise InputError(f"{what} has shape {array.shape}, but a list or a matrix is needed")
    return array
