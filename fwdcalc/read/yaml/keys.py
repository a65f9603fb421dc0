"""Asking a YAML file for text and keys, with an error at the right place if it has something else."""

import re
from collections import abc
from collections.abc import Iterable
from contextlib import suppress
from os import PathLike

import numpy as np

from fwdcalc.core.arrays import Array
from fwdcalc.errors import InputError, quoted, suggestion
from fwdcalc.read.text.numbers import plain
from fwdcalc.read.yaml.tree import MAX_LEVELS, Mapping, Node, Numbers, Scalar, Sequence, YamlTree, is_null


class YamlFile(YamlTree):
    @classmethod
    def from_python(cls, value: object, name: str) -> "YamlFile":
        """Dicts, lists and arrays, as if they had been read from a file."""
        file = cls(b"", name)
        file.root = _node(value, 0)
        return file

    def text(self, node: Node, what: str) -> str:
        if not isinstance(node, Scalar):
            raise self.error(node, f"{what} must be text", hint="put it in quotes")
        return node.text

    def array(self, node: Node, length: int = 0) -> Array:
        """Its numbers: one axis for a flat list, else two. `length` is that of the list expected."""
        if (numbers := _plain_numbers(node)) is not None:
            return numbers
        from fwdcalc.read.yaml.matrix import yaml_cells

        return yaml_cells(self, node).as_one_list(length).array()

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


def _node(value: object, level: int) -> Node:
    if level > MAX_LEVELS:
        raise InputError(f"this is nested more than {MAX_LEVELS} levels deep")
    if isinstance(value, abc.Mapping):
        return Mapping([(_node(key, level), _node(each, level + 1)) for key, each in value.items()], 0, 0)
    if isinstance(value, list | tuple) and not any(getattr(each, "ndim", 0) for each in value):
        return Sequence([_node(each, level + 1) for each in value], 0, 0, bracketed=False)
    if isinstance(value, str | int | float | PathLike) or value is None or np.isscalar(value):
        text = "" if value is None else repr(float(value)) if isinstance(value, np.floating) else str(value)
        return Scalar(text, 0, 0, "|" if isinstance(value, str) else "", 0)
    return Numbers(value)


def _misplaced(key: str) -> str:
    """A hint for a key that is right in spirit, but belongs elsewhere."""
    if key in ("alpha", "at_zero"):
        return "a setting goes with its activation: `activation: {name: leaky_relu, alpha: 0.2}`"
    if re.fullmatch(r"(w|b|weights|bias)_?[0-9]+", key, re.IGNORECASE):
        return "list the layers in order, as in `layers: [{weights: [[1, 2]], bias: [3, 4]}]`"
    return ""
