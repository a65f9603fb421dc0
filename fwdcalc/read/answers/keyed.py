"""Sheets whose names are keys: strict YAML or JSON, `--expect`, a dict from Python, or an .npz file."""

import io
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from fwdcalc.core.steps import Quantity
from fwdcalc.errors import InputError, Place, quoted
from fwdcalc.read.answers.entry import Contents, Entry
from fwdcalc.read.answers.names import GIVEN, Found, Names, writer_key
from fwdcalc.read.answers.scopes import Scopes
from fwdcalc.read.arrays import data_frame
from fwdcalc.read.text.matrix import Cells, matrix_from_option
from fwdcalc.read.text.numbers import is_number, plain
from fwdcalc.read.text.pasted import Line, Pasted
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.matrix import yaml_cells
from fwdcalc.read.yaml.tree import MAX_LEVELS, Scalar, is_null


def yaml_sheet(data: bytes, name: str, scopes: Scopes, most_values: int) -> Contents | None:
    """A sheet that is YAML throughout, with each step in its shape. Any other is left to be read as text."""
    entries: list[Entry] = []
    about, source = {}, Pasted("", name)
    if sum(map(data.count, b"[(;\n")) > 10 * most_values:  # a string of these is slow to split
        return None
    try:
        file = YamlFile(data, name, most_values)
        for key, node in file.pairs(file.root, "an answer sheet") if file.root else []:
            if writer_key(key.text):
                about[writer_key(key.text)] = (
                    node.text if isinstance(node, Scalar) and not is_null(node) else ""
                )
                continue
            found = scopes.names.whole(key.text)
            if is_null(node):
                continue
            if not _is_whole_step(found, scopes) or any(
                found.quantity == entry.quantity for entry in entries
            ):
                return None
            cells = _exact(yaml_cells(file, node), found.quantity, scopes)
            if not cells:
                return None
            entries.append(Entry(found.quantity, cells, source, file.place(key), {}, {}))
    except InputError:
        return None
    return Contents(entries, about) if entries else None  # a `# Z1` may be a heading


def expected_entry(text: str, scopes: Scopes) -> Entry:
    """One `--expect NAME=VALUES`."""
    name, equals, values = plain(text).partition("=")
    if not equals:
        raise InputError(f"expected NAME=VALUES, found {quoted(text)}", hint="write --expect 'A1=0.57,0.66'")
    place = Place("--expect", 1, 0, text)
    entry = _entry(name, values, place, scopes)
    if entry.quantity == GIVEN:
        hint = "give XW, Z or A"
        raise InputError(f"{name.strip()} is part of the network, not an answer", place, hint=hint)
    return entry


def python_sheet(values: Mapping[Any, object], name: str, scopes: Scopes, most_values: int) -> Contents:
    entries, about = [], {}
    for key, value in values.items():
        if writer_key(str(key)):
            about[writer_key(str(key))] = "" if value is None else str(value)
        elif not _is_given(str(key), scopes.names) and value is not None:
            value = _in_order(value, str(key), scopes.names)
            text = value if isinstance(value, str) else _as_text(value, str(key), [most_values])
            entries.append(_entry(str(key), text, Place(name), scopes))
    return Contents(entries, about)


def npz_sheet(data: bytes, name: str, scopes: Scopes, most_values: int) -> Contents:
    from fwdcalc.read.tables.npz import npz_arrays

    def is_wanted(key: str) -> bool:
        if key.startswith("arr_"):
            raise InputError("the arrays have no names", hint="name each one: np.savez(path, Z1=Z1, A1=A1)")
        return bool(writer_key(key)) or not _is_given(key, scopes.names)

    return python_sheet(npz_arrays(io.BytesIO(data), name, is_wanted, most_values), name, scopes, most_values)


def _is_given(key: str, names: Names) -> bool:
    return names.whole(key).quantity == GIVEN


def _entry(name: str, values: str, place: Place, scopes: Scopes) -> Entry:
    try:
        found, source = scopes.names.whole(name), Pasted(values, place.source)
    except InputError as error:
        raise error.at(place) from None
    try:
        is_whole = _is_whole_step(found, scopes)
        cells = _exact(matrix_from_option(values, place.source), found.quantity, scopes) if is_whole else None
    except InputError:
        cells = None
    lines = (
        [Line(0, line.text.replace('"', " ")) for line in source.lines() if line.text] if not cells else []
    )
    return Entry(found.quantity, cells or lines, source, place, found.labels, {})


def _is_whole_step(found: Found, scopes: Scopes) -> bool:
    return found.quantity in scopes.names.steps and not found.labels


def _exact(cells: Cells, quantity: Quantity, scopes: Scopes) -> Cells | None:
    """The cells, if they are plain numbers and blanks in the very shape that is wanted."""
    shape = scopes.picked(quantity, scopes.narrowed).shape
    cells = cells.as_one_list(max(shape))
    texts = [plain(cell.text) for row in cells.rows for cell in row]
    if not all(is_number(text) or text.lower() in ("null", "~") or not text.strip("_") for text in texts):
        return None
    all_blank = len(texts) == 1 and set(texts[0]) == {"_"}
    fits = cells.shape == shape or (1 in shape and cells.shape == shape[::-1]) or all_blank
    rows = [[cell if cell.text else cell._replace(text="null") for cell in row] for row in cells.rows]
    return cells._replace(rows=rows) if fits else None


def _in_order(value: Any, key: str, names: Names) -> object:
    """A DataFrame whose columns are named for a step's neurons is read by those names."""
    table, header = data_frame(value) or (value, [])
    labels = list(names.network.labels(names.whole(key).quantity.layer)) if header else []
    return table[labels] if header and sorted(header) == sorted(labels) else value


def _as_text(value: Any, key: str, room: list[int], level: int = 0) -> str:
    """Nested lists, each number in the digits of its own type. `room` counts down the values allowed."""
    if hasattr(value, "detach"):  # PyTorch's, which may have a gradient, or a type that NumPy lacks
        value = value.detach().cpu()
        value = value.float() if "bfloat" in str(value.dtype) else value
    room[0] -= math.prod(value.shape) if hasattr(value, "shape") else 1
    if room[0] < 0 or level > MAX_LEVELS:
        raise InputError(f"{quoted(key)} holds far more values than the pass has")
    if hasattr(value, "shape"):
        array = np.asarray(value)
        array = array.astype(int) if array.dtype == bool else array.squeeze() if array.ndim > 2 else array
        return str(array.astype(str).tolist()).replace("'", "")
    if isinstance(value, list | tuple):
        return f"[{', '.join(_as_text(each, key, room, level + 1) for each in value)}]"
    if isinstance(value, Mapping | set):
        raise InputError(f"{quoted(key)} must be an array, a list or text")
    return "null" if value is None else str(value)
