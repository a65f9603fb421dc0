"""Tables with several steps side by side, rewritten as one step after another."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import takewhile

from fwdcalc.core.steps import A, Quantity
from fwdcalc.read.answers.headers import DOTS, with_plain_labels
from fwdcalc.read.answers.heads import Head, head_of, is_formula, values_in
from fwdcalc.read.answers.names import Names, label_at
from fwdcalc.read.text.pasted import Line

_CHUNK = re.compile(r"\S+(?: \S+)*")
_COUNTED = ("sample", "example", "neuron", "unit", "layer")


def one_after_another(lines: list[Line], names: Names) -> Iterator[Line]:
    labelled = _neurons_titled(_numbers_labelled(_without_empty_rows(lines), names), names)
    lines, position = with_plain_labels(list(labelled), names), 0
    while position < len(lines):
        line = lines[position]
        position += 1
        separator = _separator(line.text)
        if not _are_titles(line.text, separator, names):
            yield line
            continue
        following = (lines[each] for each in range(position, len(lines)))
        body = list(takewhile(lambda row: _is_in_table(row.text, names), following))
        position += len(body)
        if not separator:
            yield from _by_position(line, body, names)
        elif body and body[0].text.lstrip().startswith("[["):
            yield from _by_brackets(line, body, separator)
        else:
            yield from _by_cells(line, body, separator, names)


def _separator(text: str) -> str:
    outside = re.sub(r"\([^()]*\)|\[[^][]*\]", "", text)
    return next((mark for mark in "\t;," if mark in outside), "")


def _cells(text: str, separator: str) -> list[str]:
    pattern = "\t" if "\t" in text else rf"{separator}(?![^][()]{{0,200}}[\])])"
    return [cell.strip() for cell in re.split(pattern, text)]


def _title(text: str, names: Names) -> Head | None:
    """The head of a cell that names a step and holds no values."""
    head = head_of(text, names) if text and len(text) < 200 else None
    rest = values_in(head.rest).strip() if head else ""
    return head if head and head.name and (not rest or is_formula(rest)) else None


def _are_titles(text: str, separator: str, names: Names) -> bool:
    if re.search(r"\d\.\d", text):
        return False
    cells = _cells(text, separator) if separator else _CHUNK.findall(text)
    if len(cells) < 2 or any(re.fullmatch(r"[-\[]*\d+\]*", cell) for cell in cells):
        return False
    titles = [cell for cell in cells if _title(cell, names)]
    return len(titles) > 1 and not all(re.fullmatch(r"x\d+", title) for title in titles)  # those label X


def _is_in_table(text: str, names: Names) -> bool:
    name = head_of(text, names).name if text else None
    return bool(text.strip(" \t,;")) and not (name and name.is_symbol and name.quantity.layer)


def _without_empty_rows(lines: list[Line]) -> Iterator[Line]:
    """A gap between two rows with as many separators is within one table."""
    lines = [line if line.text.strip(" \t,;") else line._replace(text="") for line in lines]
    for position, line in enumerate(lines):
        around = [each.text for each in lines[max(0, position - 2) : position + 3] if each.text]
        separator = _separator(around[0]) if around and not line.text else ""
        if not (separator and len({text.count(separator) for text in around}) == 1):
            yield line


def _numbers_labelled(lines: Iterable[Line], names: Names) -> Iterator[Line]:
    """Under a column headed `sample`, `2` becomes `sample 2`; under `neuron`, `h2` is given its layer."""
    headings: list[str] = []
    separator, lacks_layers = "", False
    for line in lines:
        if not line.text:
            headings = []
        elif re.search(
            rf"(?i)(?:^|[,;\t]) {{0,40}}(?:{'|'.join(_COUNTED)}) {{0,40}}(?:[,;\t]|$)", line.text
        ) and _separator(line.text):
            separator = _separator(line.text)
            headings = [cell.lower() for cell in _cells(line.text, separator)]
            lacks_layers = "layer" not in headings and {"z", "a"} <= {*headings}
        elif headings and len(cells := _cells(line.text, separator)) > 1:
            for column, heading in enumerate(headings[: len(cells)]):
                if heading in _COUNTED and re.fullmatch(r"\d+(\.0)?", cells[column]):
                    cells[column] = f"{heading} {cells[column].removesuffix('.0')}"
                elif heading == "neuron" and lacks_layers and (place := _neuron(cells[column], names)):
                    cells[column] = "layer {} neuron {}".format(*place)
            line = line._replace(text=("\t" if "\t" in line.text else separator).join(cells))
        yield line


def _neurons_titled(lines: Iterable[Line], names: Names) -> Iterator[Line]:
    """Under no step's name, columns `x1, h1, h2, y1` are of several layers: `h2` becomes `A1_2`."""
    above = ""
    for line in lines:
        separator = _separator(line.text)
        cells = _cells(line.text, separator) if separator and not re.search(r"\d\.\d\d", line.text) else []
        labels = {cell.lower() for cell in cells if re.fullmatch(r"(?i)[xhy]\d*", cell)}
        if (
            len({label[0] for label in labels}) > 1
            and {"h2", "y1"} & labels
            and not head_of(above, names).name
        ):
            places = [_neuron(cell, names) if cell[1:].isdigit() else None for cell in cells]
            cells = [
                f"{names.shown(Quantity(A, place[0]))}_{place[1]}" if place else cell
                for cell, place in zip(cells, places, strict=True)
            ]
            line = line._replace(text=separator.join(cells))
        above = line.text or above
        yield line


def _neuron(label: str, names: Names) -> tuple[int, int] | None:
    """The layer and the number of `h2`, `y1` or a lone `output`."""
    parts = re.fullmatch(r"(?i)(h|y|o|out|output) ?(\d{0,6})", label)
    if not parts:
        return None
    if parts[1] in "hH":
        return (1, int(parts[2])) if parts[2] and names.depth == 2 else None
    return (names.depth, int(parts[2] or 1)) if parts[2] or names.width(names.output) == 1 else None


def _by_cells(titles: Line, body: list[Line], separator: str, names: Names) -> Iterator[Line]:
    """A step has the columns from its title up to the next. Those before the first hold the rows' labels."""
    headings = _cells(titles.text, separator)
    first = next(column for column, heading in enumerate(headings) if _title(heading, names))
    starts = [first]
    for column, heading in enumerate(headings[first + 1 :], first + 1):
        is_label = heading.lower() in (*_COUNTED, *DOTS) or (
            label_at(heading, 0, names.depth) and not _title(heading, names)
        )
        if heading and heading != headings[starts[-1]] and not is_label:
            starts.append(column)
    rows = [(line.number, _cells(line.text, separator)) for line in body]
    margin = {
        *range(first),
        *(column for column, heading in enumerate(headings) if heading.lower() in _COUNTED),
    }
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        title = _title(headings[start], names)
        # The number in a column's `Z1_2` is a neuron's, since the rows are the samples.
        text = re.sub(r"(?<=\d)(?:_(\d+)|\[(\d+)\])$", r" neuron \1\2", headings[start])
        yield titles._replace(text=text if title else f"{text}:")
        yield titles._replace(
            text="\t".join(
                cell
                for cell in headings[start:end]
                if cell.lower() not in (headings[start].lower(), *_COUNTED)
            )
        )
        for number, cells in rows:
            labels = [cell for column, cell in enumerate(cells) if column in margin and label_at(cell, 0, 0)]
            own = [cell for column, cell in enumerate(cells[start:end], start) if column not in margin]
            if (
                own
                and not any(own[1:])
                and end in (None, start + 1)
                and any(label.lower().startswith("layer") for label in labels)
            ):
                yield Line(number, f"{' '.join(labels)} {text}:\t{own[0] or '_'}")
            elif any(own) or text != headings[start]:  # another table may just be shorter, but no neuron is
                yield Line(number, "\t".join([*labels, *(own if any(own) else "_")]))


def _by_brackets(titles: Line, body: list[Line], separator: str) -> Iterator[Line]:
    """A row of titles above a row of whole matrices, as LaTeX has them in an `array`."""
    headings = filter(None, _cells(titles.text, separator))
    for line in body:
        for part in re.split(r"(?=\[\[)", line.text):
            if part.startswith("[["):
                yield titles._replace(text=next(headings, ""))
            yield line._replace(text=re.sub(r"(?<=\]\])[\s,;@→]*$", "", part))


def _by_position(titles: Line, body: list[Line], names: Names) -> Iterator[Line]:
    """A word belongs to the last title that starts before it ends, so that no number is cut in two."""
    starts = [chunk.start() for chunk in _CHUNK.finditer(titles.text) if _title(chunk[0], names)]
    tables: list[list[Line]] = [[] for _ in starts]
    for line in [titles, *body]:
        words: dict[int, list[str]] = {}
        for word in re.finditer(r"\S+", line.text):
            words.setdefault(max(0, bisect_right(starts, word.end() - 1) - 1), []).append(word[0])
        label = re.match(r"(?i)(?:sample|neuron) \d+ |\d+ (?=\S*\.)", " ".join(words.get(0, [])))
        is_margin = label and line is not titles and len(line.text) - len(line.text.lstrip()) < starts[0]
        for table, own in words.items():
            margin = label[0] if label and is_margin and table and not own[0][0].isalpha() else ""
            if line is titles and not table:
                own = line.text[starts[0] : starts[1]].split()
            tables[table].append(line._replace(text=margin + " ".join(own)))
    for table_lines in tables:
        yield from table_lines
