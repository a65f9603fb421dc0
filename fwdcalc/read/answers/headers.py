"""The headers of tables, and which of their labels each item of a row stands under."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from fwdcalc.core.steps import CLASS, Z
from fwdcalc.read.answers.names import GIVEN, Label, Names
from fwdcalc.read.answers.results import Item

MAX_WORDS = 8  # of one heading
_ROW_LABEL = -1  # the place of what stands under no heading


class Header(NamedTuple):
    separator: str  # between its cells; empty if they are lined up with spaces
    labels: list[Label]
    spans: list[range]  # the columns of text that each takes up

    @property
    def name(self) -> Label:
        """That of the whole table, in its corner. Beside other steps, a given one heads just its column."""
        first, *others = self.labels
        is_a_column = first.get("step") is GIVEN and any("step" in label for label in others)
        return first if "step" in first and not (is_a_column or "is_a_neuron" in first) else {}

    @property
    def is_title(self) -> bool:
        """Whether each heading may stand over several values."""
        return any("step" in label or "heads" in label for label in self.labels)


def header_of(line: list[Item], names: Names, text: str, is_ruled: bool) -> Header | None:
    """The line as a header, if it has labels in several columns and no values. A rule may lie under it."""
    kinds = {item.kind for item in line}
    separator = next((each for each in "|;," if each in kinds), "")
    for before, item in pairwise([Item(""), *line]):
        is_a_count = separator and before.kind == "word" and item.text.isdigit()
        is_a_heading = is_a_count or (is_ruled and item.text in names.outputs)
        if item.kind == ":" or (item.rows and not is_a_heading):
            return None
    cells = list(_cells(line, separator, names))
    labels = [_label(cell, names) for cell in cells]
    if not any(labels if is_ruled else labels[1:]) or max(map(len, cells)) > MAX_WORDS:
        return None
    spanning: Label = {}
    for number, label in enumerate(labels):
        if label.get("step") is CLASS.step and not separator:  # `run` lists every class under it
            labels[number] = {"heads": "class"}
        elif "step" in label:  # a step's name stands over the columns to its right too
            spanning = label if "is_firm" in label and "index" not in label else {}
        elif "heads" not in label:
            labels[number] = label | spanning
    return Header(separator, labels, [_span(cell, text) for cell in cells if not separator])


def _span(items: list[Item], text: str) -> range:
    start, end = items[0].tokens[0].start, items[-1].tokens[-1].end
    line_start = text.rfind("\n", max(0, start - 1000), start)
    return range(start - line_start, end - line_start)


def _cells(line: list[Item], separator: str, names: Names) -> Iterator[list[Item]]:
    """With no separator, a wide gap parts two headings, and so does a space between two labels."""
    cell: list[Item] = []
    for item in line:
        is_new = item.kind == separator
        if cell and not separator and item.kind not in ("shape", "×", "→"):
            label, gap = _label(cell, names), item.tokens[0].start - cell[-1].tokens[-1].end
            is_new = gap > 1 or (bool(label) and label.keys() == names.of_item(item).keys())
        if is_new:
            yield cell
            cell = []
        if item.kind != separator:
            cell.append(item)
    yield cell


def _label(cell: list[Item], names: Names) -> Label:
    label: Label = {}
    for item in cell[:MAX_WORDS]:
        label = _merged(label, names.of_item(item))
    has_other_words = any(item.kind == "word" and not names.of_item(item) for item in cell[:MAX_WORDS])
    return {**label, "is_loose": True} if label and has_other_words else label


def _merged(first: Label, second: Label) -> Label:
    """Of two names, a step's symbol is the surer."""
    return second | first if "is_firm" in first or first.get("step") is Z else first | second


def labels_above(line: list[Item], headers: Sequence[Header], text: str) -> list[Label]:
    """For each item, the labels that it stands under; or none at all, if the line is no row."""
    labels: list[Label] = []
    for header in headers:
        of_rows: Label = {"heads": "neuron" if "sample" in header.labels[0] else "index"}
        for at, place in enumerate(_places(line, header, text)):
            own = of_rows if place == _ROW_LABEL else next(iter(header.labels[place:]), Label())
            labels[at : at + 1] = [{**_merged(labels[at] if at < len(labels) else {}, own), "column": place}]
    return labels


def _places(line: list[Item], header: Header, text: str) -> list[int]:
    """By the separators; or one value for each heading; or else by where each stands in its line."""
    if header.separator:
        places = [0, *accumulate(int(item.kind == header.separator) for item in line)]
        return places[:-1] if places[-1] else []
    counts = [*accumulate(int(item.kind in ("chain", "…")) for item in line)]
    if not counts[-1] or any(len(item.chain) > 1 for item in line):
        return []
    if counts[-1] == len(header.labels) and not header.is_title:
        return [count - 1 for count in counts]
    places = []
    for span in (_span([item], text) for item in line):
        place = max(0, sum(each.start < span.stop for each in header.spans) - 1)
        is_under = span.stop > header.spans[place].start and span.start < header.spans[place].stop
        places.append(place if is_under or header.is_title else _ROW_LABEL)
    return places
