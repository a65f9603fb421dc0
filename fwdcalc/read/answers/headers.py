"""The labels above a table's columns, and the names of classes or features beside its rows."""

import re

from fwdcalc.core.steps import A, Quantity
from fwdcalc.read.answers.cells import is_value
from fwdcalc.read.answers.entry import Axis, Header, Labels
from fwdcalc.read.answers.heads import Head
from fwdcalc.read.answers.names import Found, Names, label_at
from fwdcalc.read.text.pasted import Line

DOTS = ("…", "...")  # where columns were left out
_NEURON = re.compile(r"(?<![\w.(])(h\d{1,6}\.|h|y)(\d{1,6})(?![\w.]| ?[:=≈])")
_CLASS_COLUMN = re.compile(r"(?i)(?<![^\t,;]) ?class (\d{1,6}) ?(?![^\t,;])")


def header_of(text: str, names: Names, quantity: Quantity | None) -> Header | None:
    """A line of two or more labels, all of samples or all of neurons."""
    named = names.neuron_names(quantity) if quantity else {}
    spaced = "".join(f"{re.escape(label)}|" for label in named if " " in label) + r"(?:sample |neuron )?\S+"
    cells = re.findall(r"[^\t,;]+" if re.search("[\t,;]", text) else spaced, text.casefold())
    labels: list[Labels | None] = []
    for position, cell in enumerate(filter(None, map(str.strip, cells))):
        label = label_at(cell, 0, names.depth)
        if cell in named and not is_value(cell):
            labels.append({"named": named[cell]})
        elif cell in DOTS or (label and label[1] == len(cell)):
            labels.append(label[0] if label else None)
        elif position or is_value(cell) or names.at(cell):  # the corner may say anything else
            return None
    axes = {axis for label in labels for axis in label or ()}
    if len(labels) < 2 or len(axes) != 1 or axes & {"layer", "row"}:
        return None
    (axis,) = axes
    return Header(axis, [label[axis] if label else None for label in labels])


def with_plain_labels(lines: list[Line], names: Names) -> list[Line]:
    """Pages label neurons `h2`, `h1.2` and `y1`. Those become `n2` and `n1`, as `h1` is also a name of A1."""
    network = names.network
    taken = {*network.features, *network.classes}
    symbols = {symbol.lower() for symbol in network.notation.symbols}
    found = {match[0] for line in lines for match in _NEURON.finditer(line.text)}
    h_is_a_neuron = names.depth == 2 and ("h2" in found or (network.width(1) == 1 and "y1" in found))

    def plain_label(match: re.Match[str]) -> str:
        is_name = match[1] in symbols or (match[1] == "h" and not h_is_a_neuron)
        return match[0] if is_name or match[0] in taken else f"n{match[2]}".rjust(len(match[0]))

    return [line._replace(text=_NEURON.sub(plain_label, line.text)) for line in lines]


def classes_as_neurons(text: str) -> str:
    """Columns headed `Class 0`, `Class 1` are the output's neurons."""
    numbers = [int(number) for number in _CLASS_COLUMN.findall(text)]
    if len(set(numbers)) < 2 or len(set(numbers)) < len(numbers) or re.search(r"\.\d", text):
        return text
    return _CLASS_COLUMN.sub(lambda match: f"n{int(match[1]) + (0 in numbers)}", text)


def numbered_header(text: str, named: dict[str, int], row_labels: Labels) -> Header | None:
    """A line of whole numbers, as the labels of whatever the rows below it are not labelled by."""
    cells = re.findall(r"[^\s,;]+", text)
    if not cells or not all(re.fullmatch(r"\d{1,6}", cell) or cell in DOTS for cell in cells):
        return None
    are_classes = all(cell in named or cell in DOTS for cell in cells)
    axis: Axis = "sample" if "sample" not in row_labels else "named" if are_classes else "neuron"
    return Header(
        axis, [None if cell in DOTS else named[cell] if axis == "named" else int(cell) for cell in cells]
    )


def named_row(text: str, names: Names, quantity: Quantity | None) -> Head | None:
    """A row that begins with the class or the feature that it belongs to."""
    named = names.neuron_names(quantity) if quantity else {}
    parts = re.match(r"[\t,;]?([^\W\d][^:=,;\t]{0,60}?)((?: ?[:=,;\t]| (?=[-\d])).*|$)", text)
    if parts and parts[1].casefold() in named:
        return Head(None, "", {"named": named[parts[1].casefold()]}, {}, parts[2])
    return None


def neuron_alone(text: str, names: Names, letters: set[str]) -> Head | None:
    """`h2 = 0.66`, under no step, is a neuron of the one hidden layer, if `letters` has its h."""
    parts = re.match(r"([hH])(\d{1,6})( ?[=≈:].*)", text)
    if not (parts and names.depth == 2 and parts[1] in letters):
        return None
    return Head(Found(Quantity(A, 1), 0, {"neuron": int(parts[2])}), parts[1] + parts[2], {}, {}, parts[3])
