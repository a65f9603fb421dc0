"""A matrix inside YAML: nested lists, or matrix text in a string or a `|` block."""

import re

from fwdcalc.errors import InputError, Place
from fwdcalc.read.text.matrix import Piece, TypedMatrix, rectangle, split_matrix
from fwdcalc.read.text.numbers import plain
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import Node, Scalar, Sequence

_SEPARATOR = re.compile(r"[][(),;\s]")


def yaml_cells(file: YamlFile, node: Node) -> TypedMatrix:
    if isinstance(node, Scalar):
        return _from_text(file, node)
    if not isinstance(node, Sequence):
        hint = "write a matrix as [[1, 2], [3, 4]]"
        raise file.error(node, "expected numbers, found keys and values", hint=hint)
    if not node.items:
        raise file.error(node, "this list is empty")
    scalars = [item for item in node.items if isinstance(item, Scalar)]
    if len(scalars) == len(node.items):
        if not any(_SEPARATOR.search(plain(item.text)) for item in scalars):
            pieces = [Piece(item.text, item.line, item.column) for item in scalars]
            return TypedMatrix([pieces], True, file.locate)
        if node.bracketed and not any(item.style for item in scalars):
            # YAML splits only at commas, so `[1 2; 3 4]` has reached us as pieces of text.
            text = ", ".join(item.text for item in scalars)
            folded = max(scalars, key=lambda item: item.last_line - item.line)
            return _from_text(file, folded._replace(text=text))
    return rectangle([_row(file, item) for item in node.items], False, file.locate)


def _row(file: YamlFile, node: Node) -> list[Piece]:
    if isinstance(node, Sequence):
        for item in node.items:
            if isinstance(item, Sequence):
                raise file.error(item, "a matrix has two levels of brackets at most")
    cells = yaml_cells(file, node)
    if not cells.flat:
        raise file.error(node, "expected one row of numbers here")
    return cells.rows[0]


def _from_text(file: YamlFile, node: Scalar) -> TypedMatrix:
    """Split a string, with each cell given its place in the file."""

    def position(line: int, column: int) -> tuple[int, int]:
        if node.style == "|" and line:
            return node.line + line, 0
        if node.line == node.last_line and line == 1:
            return node.line, node.column + len(node.style) + column - 1
        return node.line, node.column

    def locate(line: int, column: int) -> Place:
        return file.locate(*position(line, column))

    cells = split_matrix(node.text, locate)
    lines_typed = node.last_line - node.line + (-1 if node.style == ">" else 1)
    if cells.flat and node.style != "|" and lines_typed > 1:
        message = "YAML joins these lines into one, so their rows would be lost"
        hint = "put `|` after the key to make them a block, or end each row with `;`"
        raise InputError(message, file.place(node), hint=hint)
    rows = [[Piece(cell.text, *position(cell.line, cell.column)) for cell in row] for row in cells.rows]
    return cells._replace(rows=rows, locate=file.locate)
