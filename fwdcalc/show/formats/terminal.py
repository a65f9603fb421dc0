"""A document for a terminal, or for a pipe.

Rich measures text and colours it. Its own tables would crop or fold a number to fit, so tables are
laid out here: a wide matrix is split between its columns.
"""

import re
from collections.abc import Iterator, Sequence
from typing import IO

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from fwdcalc.show.document import (
    Block,
    Cell,
    Document,
    Drawings,
    Grid,
    Grids,
    Heading,
    PageBreak,
    Paragraph,
    Table,
    Tone,
    Working,
)
from fwdcalc.show.formats.line_breaks import equation_lines, runs
from fwdcalc.show.math.writing import PLAIN
from fwdcalc.show.text import encodable, printable

Line = list[Segment]

_STYLES: dict[Tone, Style] = {
    "plain": Style(),
    "strong": Style(bold=True),
    "dim": Style(dim=True),
    "good": Style(color="green"),
    "fair": Style(color="yellow"),
    "bad": Style(color="red", bold=True),
}
_HEADING = Style(color="cyan", bold=True)
_WIDEST_PROSE = 100
_WIDEST_LABEL = 32
_BETWEEN = 4  # spaces between two grids
_AROUND_SIGN = 2
_BAR = 20
# A line may break at a space, but not inside a shape; and between any two characters of Chinese or Japanese.
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60\U00020000-\U0003ffff"
_WORD = r" *(?:\(\d+, |[^ ])+"
_WORD_AMONG_WIDE = rf" *(?:[{_WIDE}]|(?:\(\d+, |[^ {_WIDE}])+)[，。、；：！？）」』]*"  # slow to compile


def render(document: Document, stream: IO[str] | None = None) -> str:
    """The text to write to `stream`, in its width, colours and encoding; or plain text for a file."""
    console = Console(file=stream) if stream else Console(color_system=None, width=_WIDEST_PROSE)
    page = _Page(console, console.encoding if stream else "utf-8")
    segments: Line = []
    for position, block in enumerate(document):
        lines = page.lines(block)
        if lines and position and not _follows_closely(document[position - 1], block):
            lines = [[], *lines]
        for line in lines:
            segments += [*line, Segment.line()]
    if stream and console.is_terminal and console.legacy_windows:  # it takes colours by calls, not by codes
        console.print(Segments(segments), end="", crop=False)
        return ""
    with console.capture() as capture:
        console.print(Segments(segments), end="", crop=False)
    return re.sub(r" +\n", "\n", capture.get())


def _follows_closely(before: Block, block: Block) -> bool:
    if isinstance(before, Heading):
        return isinstance(block, Paragraph) and before.level != 2
    return isinstance(before, Paragraph) and isinstance(block, Paragraph)


class _Page:
    def __init__(self, console: Console, encoding: str) -> None:
        self.console = console
        self.encoding = encoding
        self.width = console.width

    def lines(self, block: Block) -> list[Line]:
        if isinstance(block, Heading):
            return self._heading(block)
        if isinstance(block, Paragraph):
            return self._prose(block.text, _STYLES[block.tone])
        if isinstance(block, PageBreak):
            return [[Segment("\f")]]
        if isinstance(block, Grids):
            return self._grids(block)
        if isinstance(block, Working):
            return list(self._working(block))
        if isinstance(block, Drawings):
            return self._drawings(block)
        return self._listing(block) if isinstance(block, Table) else []

    def _safe(self, text: str) -> str:
        return encodable(printable(text), self.encoding)

    def _wrapped(self, text: str, width: int) -> list[str]:
        lines, text = [""], self._safe(text)
        for word in re.findall(_WORD if max(text, default="") < _WIDE[0] else _WORD_AMONG_WIDE, text):
            if lines[-1] and cell_len(lines[-1] + word) > width:
                lines.append("")
            lines[-1] += word if lines[-1] else word.lstrip()
        return [line for line in lines if line]

    def _prose(self, text: str, style: Style) -> list[Line]:
        return [[Segment(line, style)] for line in self._wrapped(text, min(self.width, _WIDEST_PROSE))]

    def _heading(self, heading: Heading) -> list[Line]:
        if heading.level != 2:
            return self._prose(heading.text, _STYLES["strong"])
        lines = self._prose(f"── {heading.text}", _HEADING)
        rule = self._safe("─" * (self.width - Segment.get_line_length(lines[-1]) - 1))
        return [*lines[:-1], [*lines[-1], Segment(f" {rule}", _HEADING)]]

    def _working(self, working: Working) -> Iterator[Line]:
        yield from self._prose(working.title, _STYLES["dim"])
        labels = [self._label(equation.label, self.width // 4) for equation in working.equations]
        label_width = max(map(cell_len, labels))
        for label, equation in zip(labels, working.equations, strict=True):
            lead = "  " + (set_cell_size(label, label_width + 2) if label_width else "")
            left = PLAIN.write(equation.sides[0]) + " "
            indent = cell_len(lead + left)
            note = self._safe(PLAIN.remark(equation))
            size = len(note) + 1 if equation.size else 0  # a tiny value's size stays beside it
            texts = [
                self._safe(("" if pieces[0][0] in "=≈" else "  ") + " ".join(pieces))
                for pieces in equation_lines(equation, PLAIN, self.width - indent - size)
            ]
            if note and not size and indent + len(texts[-1]) + len(note) + 2 > self.width:
                texts.append("")
            lines = [[Segment(lead, _STYLES["dim"]), Segment(left + texts[0])]]
            lines += [[Segment(" " * indent + text)] for text in texts[1:]]
            if note:
                lines[-1].append(Segment((" " if size else "  ") + note, _STYLES["dim"]))
            yield from lines

    def _label(self, text: str, room: int = _WIDEST_LABEL) -> str:
        text, room = self._safe(text), max(room, 16)
        return text if cell_len(text) <= room else set_cell_size(text, room - 3) + self._safe("…")

    def _grids(self, block: Grids) -> list[Line]:
        """Grids side by side as far as they fit, each after its sign."""
        gap = _AROUND_SIGN if block.signs else _BETWEEN
        if block.signs:  # a calculation reads best on one line, where its rows need naming only once
            panels = self._panels(_rows_named_once(block))
            if (
                len(panels) == len(block.grids)
                and sum(_width(each) + gap for each in panels) <= self.width + gap
            ):
                return _beside(panels, gap)
        return self._in_rows(self._panels(block), gap)

    def _drawings(self, block: Drawings) -> list[Line]:
        panels = []
        for caption, lines in block.drawings:
            title = [Segment(self._label(caption), _STYLES["strong"])]
            panels.append([title, *([Segment(self._safe(line))] for line in lines)])
        return self._in_rows(panels, _BETWEEN)

    def _in_rows(self, panels: list[list[Line]], gap: int) -> list[Line]:
        lines: list[Line] = []
        for start, stop in runs([_width(panel) + gap for panel in panels], self.width + gap):
            lines += [[], *_beside(panels[start:stop], gap)]
        return lines[1:]

    def _panels(self, block: Grids) -> list[list[Line]]:
        panels = []
        for position, grid in enumerate(block.grids):
            sign = self._safe(block.signs[position - 1]) if position and block.signs else ""
            room = self.width - (len(sign) + _AROUND_SIGN if sign else 0)
            for part, panel in enumerate(self._grid(grid, room)):
                margins = [sign if row == 3 and not part else " " * len(sign) for row in range(len(panel))]
                column = [[Segment(margin)] for margin in margins]
                panels.append(_beside([column, panel], _AROUND_SIGN) if sign else panel)
        return panels

    def _grid(self, grid: Grid, room: int) -> Iterator[list[Line]]:
        """A grid in as many parts as its columns need."""
        labels = [Cell(self._label(label, room // 2), "dim") for label in grid.rows.labels]
        headers = [self._label(label, room // 2) for label in grid.columns.labels]
        columns = [list(column) for column in zip(*grid.cells, strict=True)]
        widths = [self._column_width(*pair) + 2 for pair in zip(headers, columns, strict=True)]
        margin = self._column_width("", labels)
        for start, stop in runs(widths, room - margin):
            part = grid.part(start, stop)
            first = 0 if margin else 1  # a vector's one row has no label
            table = self._table(
                ["", *headers[start:stop]][first:],
                [labels, *columns[start:stop]][first:],
                ("l" + "r" * (stop - start))[first:],
            )
            title = [Segment(self._safe(part.title), _STYLES["strong"])]
            shape = Segment(self._safe(part.shape), _STYLES["dim"])
            fits = title[0].cell_length + 2 + shape.cell_length <= room
            caption = [[*title, Segment("  "), shape]] if fits else [title, [shape]]
            yield [*caption, *table, *self._prose(part.note, _STYLES["dim"])]

    def _listing(self, table: Table) -> list[Line]:
        """A table of text. Its last column wraps; if it is still too wide, the columns are dealt out."""
        columns = [[self._with_bar(cell) for cell in column] for column in zip(*table.rows, strict=True)]
        widths = [self._column_width(*pair) + 2 for pair in zip(table.columns, columns, strict=True)]
        room = max(self.width - sum(widths[:-1]), 24)
        if table.align[-1] == "l" and widths[-1] - 2 > room and table.rows[0][-1].bar is None:
            rows = [
                [*(cell if not line else Cell("") for cell in row[:-1]), row[-1]._replace(text=text)]
                for row in zip(*columns, strict=True)
                for line, text in enumerate(self._wrapped(row[-1].text, room) or [""])
            ]
            columns = [list(column) for column in zip(*rows, strict=True)]
            widths[-1] = self._column_width(table.columns[-1], columns[-1]) + 2
        lines: list[Line] = []
        for start, stop in runs(widths[1:], self.width + 2 - widths[0]):
            chosen = [0, *range(start + 1, stop + 1)]
            align = "".join(table.align[i] for i in chosen)
            lines += [
                [],
                *self._table([table.columns[i] for i in chosen], [columns[i] for i in chosen], align),
            ]
        return lines[1:]

    def _with_bar(self, cell: Cell) -> Cell:
        if cell.bar is None:
            return cell
        length = min(_BAR, self.width // 4)
        filled = round(cell.bar * length)
        return cell._replace(text=f"{'█' * filled}{'░' * (length - filled)} {cell.text}")

    def _column_width(self, header: str, cells: Sequence[Cell]) -> int:
        return max(cell_len(self._safe(text)) for text in (header, *(cell.text for cell in cells)))

    def _table(self, headers: Sequence[str], columns: Sequence[Sequence[Cell]], align: str) -> list[Line]:
        panels = []
        for header, cells, side in zip(headers, columns, align, strict=True):
            texts = [(self._safe(cell.text), _STYLES[cell.tone]) for cell in (Cell(header, "dim"), *cells)]
            width = max(1, *(cell_len(text) for text, _ in texts))
            padded = ((" " * (width - cell_len(text)), text, style) for text, style in texts)
            panels.append(
                [Segment(pad + text if side == "r" else text + pad, style) for pad, text, style in padded]
            )
        gap = Segment("  ")
        head, *rows = (
            [part for cell in row for part in (gap, cell)][1:] for row in zip(*panels, strict=True)
        )
        return [head, [Segment(self._safe("─" * Segment.get_line_length(head)), _STYLES["dim"])], *rows]


def _rows_named_once(block: Grids) -> Grids:
    first, *others = block.grids
    unnamed = first.rows._replace(labels=[""] * len(first.cells))
    others = [grid._replace(rows=unnamed) if grid.rows == first.rows else grid for grid in others]
    return block._replace(grids=[first, *others])


def _width(panel: list[Line]) -> int:
    return max(map(Segment.get_line_length, panel))


def _beside(panels: Sequence[list[Line]], gap: int) -> list[Line]:
    """Blocks of lines, side by side."""
    lines: list[Line] = [[] for _ in range(max(map(len, panels)))]
    edge = 0
    for panel in panels:
        for line, addition in zip(lines, panel, strict=False):
            line += [Segment(" " * (edge - Segment.get_line_length(line))), *addition]
        edge += _width(panel) + gap
    return lines
