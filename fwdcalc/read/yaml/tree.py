"""YAML as a tree that remembers what was typed and where.

`yaml.safe_load` reads 010 as 8, `no` as false and 0.650 as 0.65, and forgets the line. The parser's
events have none of those faults, and they are several times faster.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import yaml

from fwdcalc.errors import InputError, Place, quoted
from fwdcalc.read.files import MEGABYTE, decoded

MAX_YAML_BYTES = 64 * MEGABYTE
MAX_YAML_VALUES = 20_000_000
MAX_LEVELS = 32

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # some builds lack the C parser
TOO_DEEP = f"this is nested more than {MAX_LEVELS} levels deep"
_NULLS = ("", "~", "null", "Null", "NULL")


class Scalar(NamedTuple):
    text: str
    line: int
    column: int
    style: str  # "" when unquoted, or one of ' " | >
    last_line: int


class Sequence(NamedTuple):
    items: list["Node"]
    line: int
    column: int
    bracketed: bool


class Mapping(NamedTuple):
    pairs: list[tuple["Node", "Node"]]
    line: int
    column: int


class Numbers(NamedTuple):
    """An array that was given from Python, and so was never text."""

    array: object
    line: int = 0
    column: int = 0


Node: TypeAlias = Scalar | Sequence | Mapping | Numbers


def is_null(node: Node | None) -> bool:
    return node is None or (isinstance(node, Scalar) and not node.style and node.text in _NULLS)


def _count_values(text: str) -> int:
    """A string may hold a whole matrix. A very long word counts for the work of reading it."""
    return max(len(text.replace(",", " ").replace(";", " ").split()), len(text) // 100, 1)


class YamlTree:
    """The nodes of one file, under `root`, and the way to point at any of them."""

    def __init__(self, data: bytes, name: str, max_values: int = MAX_YAML_VALUES) -> None:
        self.name = name
        text = decoded(data)
        if "```" in text or not text.isascii():
            from fwdcalc.read.yaml.pasted import as_meant

            text = as_meant(text)
        self._text = text
        self._max_values = max_values
        self._values = 0
        self._anchors: dict[str, tuple[Node, int]] = {}  # each with its count of values
        if text.count(",") > max_values:  # known without the wait for parsing
            raise self._too_many_values()
        try:
            self.root = self._document(iter(_Loader(text).get_event, None))
        except yaml.reader.ReaderError:
            hint = "save it as plain text in UTF-8"
            raise InputError("this is not plain text", Place(self.name), hint=hint) from None
        except yaml.MarkedYAMLError as error:
            from fwdcalc.read.yaml.syntax import syntax_error

            raise syntax_error(self, error) from None

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.splitlines()

    def locate(self, line: int, column: int) -> Place:
        return Place(self.name, line, column, self._lines[line - 1] if 0 < line <= len(self._lines) else "")

    def place(self, node: Node) -> Place:
        return self.locate(node.line, node.column)

    def error(self, node: Node, message: str, *, detail: str = "", hint: str = "") -> InputError:
        return InputError(message, self.place(node), detail=detail, hint=hint)

    def _document(self, events: Iterator[Any]) -> Node | None:
        roots: list[Node] = []
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                roots += [root for root in self._children(events, 0) if not is_null(root)]
            if len(roots) > 1:
                raise self.error(roots[1], "a second YAML document starts here", hint="remove the `---`")
        return roots[0] if roots else None

    def _children(self, events: Iterator[Any], level: int) -> list[Node]:
        """The nodes up to the end of the list, mapping or document that has just begun."""
        nodes: list[Node] = []
        for event in events:
            if self._values > self._max_values:
                raise self._too_many_values()
            kind, mark, before = type(event), event.start_mark, self._values
            node: Node
            if kind is yaml.ScalarEvent:
                text, style = event.value, event.style or ""
                fields = text, mark.line + 1, mark.column + 1, style, event.end_mark.line + 1
                node = tuple.__new__(Scalar, fields)  # quicker than `Scalar(*fields)`, for every weight
                self._values += 1 if len(text) < 25 and not style else _count_values(text)
            elif kind is yaml.AliasEvent:
                nodes.append(self._alias(event.anchor, mark.line + 1, mark.column + 1))
                continue
            elif kind is yaml.SequenceStartEvent or kind is yaml.MappingStartEvent:
                node = self._collection(event, events, level + 1)
            else:
                break
            if event.tag:
                from fwdcalc.read.yaml.syntax import tag_error

                raise tag_error(self, node, event.tag)
            if event.anchor:
                self._anchors[event.anchor] = (node, self._values - before)
            nodes.append(node)
        return nodes

    def _collection(self, start: Any, events: Iterator[Any], level: int) -> Node:
        line, column = start.start_mark.line + 1, start.start_mark.column + 1
        if level > MAX_LEVELS:
            raise InputError(TOO_DEEP, self.locate(line, column))
        nodes = self._children(events, level)
        self._values += not nodes
        if isinstance(start, yaml.SequenceStartEvent):
            return Sequence(nodes, line, column, bool(start.flow_style))
        return Mapping(list(zip(nodes[::2], nodes[1::2], strict=True)), line, column)

    def _alias(self, anchor: str, line: int, column: int) -> Node:
        if anchor not in self._anchors:
            raise InputError(f"{quoted('*' + anchor)} refers to nothing before it", self.locate(line, column))
        node, values = self._anchors[anchor]
        self._values += values
        return node

    def _too_many_values(self) -> InputError:
        message = f"the file holds more than the limit of {self._max_values:,} values"
        return InputError(message, Place(self.name), detail="each alias counts as all that it stands for")
