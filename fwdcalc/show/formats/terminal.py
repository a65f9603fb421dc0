"""A document for a terminal, or for a pipe.

Rich lays out the tables. It would crop a number to make one fit, so a wide table is first split
between its columns, and one that is still too wide is given the room that it needs.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from rich.box import Box
from rich.cells import cell_len, set_cell_size
from rich.columns import Columns
from rich.console import Console
from rich.constrain import Constrain
from rich.segment import Segment, SegmentLines, Segments
from rich.style import Style
from rich.table import Table

from fwdcalc.show import document as blocks
from fwdcalc.show.document import Block, Cell, Document, Grid, Heading, Paragraph, Tone
from fwdcalc.show.shown import runs
from fwdcalc.show.text import encodable, printable

_STYLES: dict[Tone, Style] = {
    "plain": Style(),
    "strong": Style(bold=True),
    "dim": Style(dim=True),
    "good": Style(color="green"),
    "fair": Style(color="yellow"),
    "bad": Style(color="red", bold=True),
}
_HEADING = Style(color="cyan", bold=True)
_RULED = "    \n    \n ── \n" + "    \n" * 5  # as Rich draws a box: only a rule under the header
_WIDEST_PROSE, _BAR = 100, 20
_BETWEEN, _AROUND_SIGN = 4, 2  # spaces between two grids
# A line may break at a space, but not inside a shape; and between any two characters of Chinese or Japanese.
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60\U00020000-\U0003ffff"
_WORD = r" *(?:\(\d+, |[^ ])+"
_WORD_AMONG_WIDE = rf" *(?:[{_WIDE}]|(?:\(\d+, |[^ {_WIDE}])+)[，。、；：！？）」』]*"  # slow to compile


def render(document: Document, stream: IO[str] | None = None) -> str:
    """The text to write to `stream`, in its width, colours and encoding; or plain text for a file."""
    console = Console(file=stream) if stream else Console(color_system=None, width=_WIDEST_PROSE)
    page, segments = _Page(console, console.encoding if stream else "utf-8"), list[Segment]()
    for before, block in zip([None, *document], document, strict=False):
        if own := list(page.segments(block)):
            segments += own if _follows_closely(before, block) else [Segment.line(), *own]
    if stream and console.is_terminal and console.legacy_windows:  # it takes colours by calls, not by codes
        console.print(Segments(segments), end="", crop=False)
        return ""
    with console.capture() as capture:
        console.print(Segments(segments), end="", crop=False)
    return re.sub(r"(?<! ) +\n", "\n", capture.get())


def _follows_closely(before: "Block | None", block: Block) -> bool:
    leads_on = isinstance(before, Paragraph) or (isinstance(before, Heading) and before.level != 2)
    return before is None or (leads_on and isinstance(block, Paragraph))


def _panel(lines: list[list[Segment]]) -> Constrain:
    """Lines that are laid out already, so that Rich need not lay them out again to measure or place them."""
    return Constrain(SegmentLines(lines, new_lines=True), max(map(Segment.get_line_length, lines)))


class _Page:
    def __init__(self, console: Console, encoding: str) -> None:
        self._console, self._encoding, self._width = console, encoding, console.width
        self._box = Box(encodable(_RULED, encoding), ascii=True)

    def segments(self, block: Block) -> Iterator[Segment]:
        match block:
            case Heading(text, 2):
                *lines, last = self._wrapped(f"── {text}")
                rule = self._safe("─" * (self._width - cell_len(last) - 1))
                yield Segment("\n".join([*lines, f"{last} {rule}"]), _HEADING)
                yield Segment.line()
            case Heading(text):
                yield from self._prose(text, "strong")
            case Paragraph(text, tone):
                yield from self._prose(text, tone)
            case blocks.PageBreak():
                yield Segment("\f\n")
            case blocks.Working():
                yield from self._working(block)
            case blocks.Drawings(drawings):
                texts = ((self._label(name, 32), *map(self._safe, lines)) for name, lines in drawings.items())
                panels = [_panel([[Segment(line)] for line in each]) for each in texts]
                yield from self._beside(panels, _BETWEEN)
            case blocks.Grids(grids):
                yield from self._grids(grids)
            case blocks.Table():
                yield from self._beside(list(self._listing(block)), self._width)

    def _safe(self, text: str) -> str:
        return encodable(printable(text), self._encoding)

    def _label(self, text: str, room: int) -> str:
        text, room = self._safe(text), max(room, 16)
        return text if cell_len(text) <= room else set_cell_size(text, room - 3) + self._safe("…")

    def _wrapped(self, text: str, width: int = _WIDEST_PROSE) -> list[str]:
        lines, text = [""], self._safe(text)
        for word in re.findall(_WORD if max(text, default="") < _WIDE[0] else _WORD_AMONG_WIDE, text):
            if lines[-1] and cell_len(lines[-1] + word) > min(width, self._width):
                lines.append("")
            lines[-1] += word if lines[-1] else word.lstrip()
        return [line for line in lines if line]

    def _prose(self, text: str, tone: Tone) -> Iterator[Segment]:
        for line in self._wrapped(text):
            yield from (Segment(line, _STYLES[tone]), Segment.line())

    def _working(self, working: blocks.Working) -> Iterator[Segment]:
        from fwdcalc.show.math.writing import PLAIN

        yield from self._prose(working.title, "dim")
        labels = [self._label(equation.label, self._width // 4) for equation in working.equations]
        widest = max(map(cell_len, labels))
        for label, equation in zip(labels, working.equations, strict=True):
            lead = "  " + (set_cell_size(label, widest + 2) if widest else "")
            left, note = PLAIN.write(equation.sides[0]) + " ", self._safe(PLAIN.remark(equation))
            indent = cell_len(lead + left)
            size = len(note) + 1 if equation.size else 0  # a tiny value's size stays beside it
            texts = list(map(self._safe, PLAIN.lines(equation, self._width - indent - size)))
            if note and not size and indent + len(texts[-1]) + len(note) + 2 > self._width:
                texts.append("")
            yield from (Segment(lead, _STYLES["dim"]), Segment(left + f"\n{' ' * indent}".join(texts)))
            yield from (Segment(note and (" " if size else "  ") + note, _STYLES["dim"]), Segment.line())

    def _beside(self, panels: list[Constrain], gap: int) -> Iterable[Segment]:
        """Side by side as far as they fit."""
        widest = max(each.width or 0 for each in panels)
        options = self._console.options.update_width(max(self._width, widest))
        return self._console.render(Columns(panels, padding=(1, gap)) if panels[1:] else panels[0], options)

    def _grids(self, grids: list[Grid]) -> Iterable[Segment]:
        """A calculation reads best on one line, where its rows need naming only once."""
        if not any(grid.sign for grid in grids):
            return self._beside(self._panels(grids), _BETWEEN)
        first, *others = grids
        unnamed = first.rows._replace(labels=[""] * len(first.cells))
        others = [grid._replace(rows=unnamed) if grid.rows == first.rows else grid for grid in others]
        panels = self._panels([first, *others])
        fits = sum((each.width or 0) + _AROUND_SIGN for each in panels) <= self._width + _AROUND_SIGN
        return self._beside(panels if fits else self._panels(grids), _AROUND_SIGN)

    def _panels(self, grids: list[Grid]) -> list[Constrain]:
        return [panel for grid in grids for panel in self._parts(grid)]

    def _parts(self, grid: Grid) -> Iterator[Constrain]:
        """A grid in as many parts as its columns need, with any sign beside its first row."""
        indent = len(self._safe(grid.sign)) + _AROUND_SIGN if grid.sign else 0
        room = self._width - indent
        labels = [Cell("")] + [Cell(self._label(label, room // 2), "dim") for label in grid.rows.labels]
        margin = [labels] if any(grid.rows.labels) else []  # a vector's one row has no label

        def columns(part: Grid) -> list[tuple[Cell, ...]]:
            headers = (Cell(self._label(label, room // 2), "dim") for label in part.columns.labels)
            return list(zip(headers, *part.cells, strict=True))

        widths = [self._widest(each) + 2 for each in columns(grid)]
        for part in grid.parts(widths, room - self._widest(labels)):
            title, shape = Segment(self._safe(part.title), _STYLES["strong"]), self._dim(part.shape)
            fits = title.cell_length + 2 + shape.cell_length <= room
            lines = [[title, Segment("  "), shape]] if fits else [[title], [shape]]
            lines += self._table([*margin, *columns(part)], "l" * len(margin) + "r" * len(part.cells[0]))
            lines += [[self._dim(line)] for line in self._wrapped(part.note)]
            for number, line in enumerate(lines):
                line.insert(0, Segment(self._safe(part.sign if number == 3 else "").ljust(indent)))
            yield _panel(lines)

    def _dim(self, text: str) -> Segment:
        return Segment(self._safe(text), _STYLES["dim"])

    def _listing(self, listing: blocks.Table) -> Iterator[Constrain]:
        """A table of text. Its last column wraps; if it is still too wide, the columns are dealt out."""
        rows = [[Cell(name, "dim") for name in listing.columns]]
        rows += [[self._with_bar(cell) for cell in row] for row in listing.rows]
        if listing.align[-1] == "l" and listing.rows[0][-1].bar is None:
            *before, _ = zip(*rows, strict=True)
            room = max(24, self._width - sum(self._widest(each) + 2 for each in before))
            rows[1:] = [
                [*(Cell("") if number else cell for cell in others), last._replace(text=line)]
                for *others, last in rows[1:]
                for number, line in enumerate(self._wrapped(last.text, room) or [""])
            ]
        first, *columns = zip(*rows, strict=True)
        widths = [self._widest(each) + 2 for each in columns]
        for start, stop in runs(widths, self._width - self._widest(first)):
            align = listing.align[0] + listing.align[1:][start:stop]
            yield _panel(self._table([first, *columns[start:stop]], align))

    def _with_bar(self, cell: Cell) -> Cell:
        if cell.bar is None:
            return cell
        length = min(_BAR, self._width // 4)
        return cell._replace(text=f"{'█' * round(cell.bar * length):░<{length}} {cell.text}")

    def _widest(self, cells: Sequence[Cell]) -> int:
        return max(cell_len(self._safe(cell.text)) for cell in cells)

    def _table(self, columns: Sequence[Sequence[Cell]], align: str) -> list[list[Segment]]:
        """Each column starts with its header. The rest of it is one tall cell, which Rich sets far sooner."""
        laid_out, bodies = Table(box=self._box, show_edge=False, padding=0, border_style="dim"), []
        for number, (cells, side) in enumerate(zip(columns, align, strict=True)):
            width, gap = max(1, self._widest(cells)), " " * bool(number)
            texts = [self._safe(cell.text) for cell in cells]
            padded = (gap + " " * (width - cell_len(text)) * (side == "r") + text for text in texts)
            header, *lines = map(Segment, padded, (_STYLES[cell.tone] for cell in cells))
            laid_out.add_column(Segments([header]), width=width + len(gap), header_style="not bold")
            bodies.append(Segments(lines, new_lines=True))
        laid_out.add_row(*bodies)
        return self._console.render_lines(laid_out, self._console.options.update_width(10**6), pad=False)
