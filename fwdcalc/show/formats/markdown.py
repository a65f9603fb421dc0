"""A document as Markdown, with `$$` mathematics for GitHub and Jupyter."""

import re
from collections.abc import Iterator

from fwdcalc.show import document as blocks
from fwdcalc.show.document import Block, Cell, Document, Table, Tone
from fwdcalc.show.formats import tex_math
from fwdcalc.show.text import printable

_EMPHASIS: dict[Tone, str] = {"strong": "**", "bad": "**", "dim": "*"}
_SPECIAL = {
    **{ord(each): f"\\{each}" for each in "\\`*_[]#|~$"},
    **str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"}),
}


def render(document: Document) -> str:
    return "\n\n".join(part for block in document for part in _parts(block) if part) + "\n"


def _parts(block: Block) -> Iterator[str]:
    if isinstance(block, blocks.Heading):
        yield f"{'#' * block.level} {_text(block.text)}"
    elif isinstance(block, blocks.Paragraph):
        yield _text(block.text, block.tone)
    elif isinstance(block, blocks.PageBreak):
        yield '<div style="page-break-after: always"></div>'
    elif isinstance(block, blocks.Working):
        yield _text(block.title, "dim")
        for before, rows in tex_math.equations(block):
            yield _text(before)
            yield f"$$\n{tex_math.environment('aligned', rows)}\n$$"
    elif isinstance(block, blocks.Grids):
        for formula, after in tex_math.matrices(block):
            # A line that starts with a minus sign could be taken for an item of a list.
            yield f"$$\n{formula}\n$$".replace("\n-", "\n{-}")
            yield _text(after, "dim")
    elif isinstance(block, Table):
        rule = ["--:" if side == "r" else ":--" for side in block.align]
        cells = [list(map(_text, block.columns)), rule, *(list(map(_cell, row)) for row in block.rows)]
        yield "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _cell(cell: Cell) -> str:
    bar = "" if cell.bar is None else f"{'█' * round(10 * cell.bar):░<10} "
    return bar + _text(cell.text, "strong" if cell.tone == "strong" else "plain")


def _text(text: str, tone: Tone = "plain") -> str:
    text = printable(text).strip().translate(_SPECIAL)
    text = re.sub(r"^([0-9]*)([.)](?= )|[-+=](?![0-9]))", r"\1\\\2", text)  # or it starts a list or a rule
    mark = _EMPHASIS.get(tone, "") if text else ""
    return f"{mark}{text}{mark}"
