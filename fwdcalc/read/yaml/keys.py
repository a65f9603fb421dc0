"""Asking a YAML file for keys, text and arrays, with an error at the right place if it has something else."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from fwdcalc.core.arrays import Array, Vector
from fwdcalc.errors import counted, placed, quoted, suggestion
from fwdcalc.read.text.numbers import decimal_comma_hint, is_number, plain
from fwdcalc.read.yaml import tree
from fwdcalc.read.yaml.tree import Mapping, Node, Numbers, Scalar, Sequence, is_null

Word = TypeVar("Word", bound=str)


class YamlFile(tree.YamlTree):
    references: tuple[Path, ...] = ()  # the other files that it has named so far

    def text(self, node: Node, what: str) -> str:
        if not isinstance(node, Scalar):
            raise self.error(node, f"{what} must be text", hint="put it in quotes")
        return node.text

    def names(self, node: Node, key: str) -> tuple[str, ...]:
        if not isinstance(node, Sequence):
            raise self.error(node, f"`{key}` must be a list of names", hint=f"write `{key}: [first, second]`")
        return tuple(self.text(item, f"each name in `{key}`") for item in node.items)

    def choice(self, keys: dict[str, Node], key: str, words: tuple[Word, ...]) -> Word | None:
        """Which of these words a key has, if it is there."""
        if key not in keys:
            return None
        text = self.text(keys[key], f"`{key}`")
        for word in words:
            if plain(text).lower() == word:
                return word
        raise self.error(keys[key], f"`{key}` is {quoted(text)}, but it must be {' or '.join(words)}")

    def pairs(self, node: Node, what: str) -> list[tuple[Scalar, Node]]:
        if not isinstance(node, Mapping):
            hint = "write each as `key: value`, with a space after the colon"
            raise self.error(node, f"{what} must consist of keys and values", hint=hint)
        pairs = []
        for key, value in node.pairs:
            if not isinstance(key, Scalar):
                raise self.error(key, "a key must be text")
            pairs.append((key, value))
        return pairs

    def fields(
        self, node: Node, what: str, keys: Iterable[str], spellings: dict[str, str] | None = None
    ) -> dict[str, Node]:
        """A mapping's values by key, without the empty ones. An unknown or repeated key is an error."""
        known = {key: key for key in keys} | (spellings or {})
        found: dict[str, tuple[Scalar, Node]] = {}
        for key, value in self.pairs(node, what):
            name = known.get(plain(key.text).lower())
            if name is None:
                hint = _misplaced(key.text) or suggestion(key.text, dict.fromkeys(known.values()))
                raise self.error(key, f"unknown key {quoted(key.text)} in {what}", hint=hint)
            if name in found:
                detail = f"it is first given on line {found[name][0].line}"
                raise self.error(key, f"{what} has `{name}` twice", detail=detail, hint="keep one of the two")
            found[name] = (key, value)
        return {name: value for name, (_, value) in found.items() if not is_null(value)}

    def numbers(self, node: Node, length: int = 0) -> Array:
        """A flat list or a matrix that is typed here. `length` is that of the list expected, if one is."""
        if (numbers := _plain_numbers(node)) is not None:
            return numbers
        from fwdcalc.read.yaml.matrix import yaml_cells

        return yaml_cells(self, node).as_one_list(length).array()

    def array(self, node: Node, length: int = 0) -> Array:
        """The same, where it may also be in another file, or have been given from Python."""
        if isinstance(node, Scalar) and node.text.lower().endswith((".npy", ".npz", ".csv")):
            hint = f"write {{file: {node.text}}}"
            raise self.error(node, "expected numbers, found a file's name", hint=hint)
        if isinstance(node, Scalar | Sequence):
            return self.numbers(node, length)
        from fwdcalc.read.arrays import list_or_matrix, stored_array

        if isinstance(node, Numbers):
            return list_or_matrix(node.array, "an array")
        path, keys = self.reference(node)
        with placed(self.place(node)):
            return stored_array(path, self.text(keys["key"], "`key`") if keys else None)

    def vector(self, node: Node, length: int, what: str, wanted: str) -> Vector:
        """`length` numbers as a list, a row or a column, or one bare number that stands for all."""
        array = self.array(node, length)
        if isinstance(node, Scalar) and is_number(node.text):
            return np.full(length, array[0])
        if array.shape in ((length,), (1, length), (length, 1)):
            return array.ravel()
        found = counted(array.size, "value") if array.size == max(array.shape) else f"shape {array.shape}"
        hint = f"give {counted(length, 'number')}, or one without brackets for all"
        hint = decimal_comma_hint(self.place(node).text) or hint
        detail = f"{array.shape} ≠ ({length},)"
        raise self.error(node, f"{what} has {found}, but {wanted}", detail=detail, hint=hint)

    def reference(self, node: Mapping, *more_keys: str) -> tuple[Path, dict[str, Node]]:
        """The path in `{file: weights.npz, key: W2}`, taken from this file's folder, and the other keys."""
        keys = self.fields(node, "a reference to a file", ("file", "key", *more_keys))
        if "file" not in keys:
            raise self.error(node, "`file` is missing", hint="write {file: weights.npz, key: W1}")
        path = Path(self.name).parent / self.text(keys.pop("file"), "`file`")
        self.references += (path,)
        return path, keys


def _plain_numbers(node: Node) -> Array | None:
    """A list or a matrix of ordinary decimals, read at once. None leaves anything else to the careful way."""
    if not isinstance(node, Sequence):
        return None
    rows = [row.items for row in node.items if isinstance(row, Sequence)]
    is_flat = len(rows) < len(node.items)
    rows = [node.items] if is_flat else rows
    texts = [[each.text if type(each) is Scalar else "?" for each in row] for row in rows]
    if any(re.search("[^-+.0-9eE]", "".join(row)) for row in texts):
        return None
    with suppress(ValueError):
        array = np.array(texts[0] if is_flat else texts, dtype=np.float64)
        return array if array.size and np.isfinite(array).all() else None
    return None


def _misplaced(key: str) -> str:
    """A hint for a key that is right in spirit, but belongs elsewhere."""
    if key in ("alpha", "at_zero"):
        return "a setting goes with its activation: `activation: {name: leaky_relu, alpha: 0.2}`"
    if re.fullmatch(r"(w|b|weights|bias)_?[0-9]+", key, re.IGNORECASE):
        return "list the layers in order, as in `layers: [{weights: [[1, 2]], bias: [3, 4]}]`"
    return ""
