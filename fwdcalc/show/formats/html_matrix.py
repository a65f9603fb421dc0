"""Matrices as HTML tables. One that is wider than a sheet of paper is split between its columns."""

from collections.abc import Iterator
from itertools import zip_longest

from fwdcalc.core.steps import Z
from fwdcalc.show.document import Cell, Grid, Grids
from fwdcalc.show.formats.line_breaks import runs
from fwdcalc.show.formats.tags import escaped, tag

ROOM = 76  # the width of a page, in digits
WIDEST_LABEL = 11  # in digits; page.css wraps a longer one


def matrices(block: Grids, fillable: bool) -> str:
    """Side by side as far as they fit. If the page is `fillable`, its blank cells can be typed in."""
    panels = [
        tag("div", _sign("" if position else sign) + _matrix(part, fillable))
        for sign, grid in zip_longest(["", *block.signs], block.grids)
        for position, part in enumerate(_parts(grid))
    ]
    return tag("div", "\n".join(panels), class_="grids")


def _sign(sign: str | None) -> str:
    return tag("span", escaped(sign), class_="sign") if sign else ""


def _parts(grid: Grid) -> Iterator[Grid]:
    def width(label: str) -> int:
        return min(len(label.encode(errors="replace")), WIDEST_LABEL)  # a wide letter has several bytes

    widths = [
        2 + max(width(label), *(len(cell.text) for cell in column))
        for label, column in zip(grid.columns.labels, zip(*grid.cells, strict=True), strict=True)
    ]
    for start, stop in runs(widths, ROOM - max(map(width, grid.rows.labels))):
        yield grid.part(start, stop)


def _matrix(grid: Grid, fillable: bool) -> str:
    step, layer = grid.quantity or (None, None)
    head = "<td></td>" + "".join(tag("th", escaped(label), scope="col") for label in grid.columns.labels)
    rows = []
    for label, row, cells in zip(*grid.rows, grid.cells, strict=True):
        entries = (
            _blank(grid, row, f"{label}, {above}", cell, fillable)
            if cell.is_blank
            else _number(grid, row, column, cell)
            for above, column, cell in zip(*grid.columns, cells, strict=True)
        )
        rows.append(tag("tr", tag("th", escaped(label), scope="row") + "".join(entries)))
    table = tag(
        "table",
        tag("thead", tag("tr", head)) + tag("tbody", "\n".join(rows)),
        class_="matrix",
        aria_label=grid.title,
        data_kind=step and step.name,
        data_layer=layer,
    )
    title = tag("p", f"{tag('b', escaped(grid.title))} {tag('span', escaped(grid.shape), class_='dim')}")
    note = tag("p", escaped(grid.note), class_="dim") if grid.note else ""
    return tag("div", title + tag("div", table, class_="scroll") + note, class_="grid")


def _number(grid: Grid, row: int | None, column: int | None, cell: Cell) -> str:
    """It carries its row and column as they are for `X @ W`, whatever the notation."""
    tone = None if cell.tone == "plain" else cell.tone
    if not (row and column and grid.quantity):
        return tag("td", escaped(cell.text), class_=tone)
    row, column = (column, row) if grid.turned else (row, column)
    tabindex = 0 if grid.quantity.step == Z else None
    return tag("td", escaped(cell.text), class_=tone, data_row=row, data_column=column, tabindex=tabindex)


def _blank(grid: Grid, row: int | None, place: str, cell: Cell, fillable: bool) -> str:
    width = f"width: {len(cell.text)}ch"
    if not fillable:
        return tag("td", tag("span", "", style=width), class_="blank")
    box = tag(
        "input",
        None,
        type="text",
        style=width,
        autocomplete="off",  # or a browser may put back what was typed in another worksheet of this name
        spellcheck="false",
        aria_label=f"{grid.title}, {place}",
        data_step=grid.title,
        data_line=row,
    )
    return tag("td", box + tag("small", ""), class_="blank")  # the script shows the box's answer there
