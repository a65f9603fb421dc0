"""Each block of a document as HTML, for a page and for a notebook alike.

All text is escaped, unless it is `Markup` that was made here.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from html import escape

from fwdcalc.core.expression import Expression
from fwdcalc.core.steps import Z
from fwdcalc.show import document as blocks
from fwdcalc.show.document import Block, Cell, Grid
from fwdcalc.show.math.equations import Equation
from fwdcalc.show.math.writing import ExpressionWriter
from fwdcalc.show.shown import runs
from fwdcalc.show.text import printable

ROOM = 76  # the width of a page, in digits; a wider matrix is split between its columns
PHONE_ROOM = 42  # and of a phone, on which page.css folds a wider one
WIDEST_LABEL = 11  # in digits; page.css wraps a longer one


class Markup(str):
    """HTML that is safe as it stands. Anything that is made from it by hand is plain text again."""


def tag(name: str, /, *content: str, **attributes: object) -> Markup:
    """`class_` is `class`, `data_row` is `data-row`, and None leaves an attribute out."""
    opening = _opening(name, *attributes.items())
    return Markup(opening if name == "input" else f"{opening}{''.join(map(_safe, content))}</{name}>")


def joined(parts: Iterable[str], between: str = "\n") -> Markup:
    return Markup(between.join(map(_safe, parts)))


def _safe(text: str) -> str:
    return text if isinstance(text, Markup) else escape(printable(text))


@lru_cache(maxsize=4096)  # a page repeats a few of them thousands of times
def _opening(name: str, *attributes: tuple[str, object]) -> str:
    given = ((key.rstrip("_").replace("_", "-"), value) for key, value in attributes if value is not None)
    written = "".join(f' {key}="{_safe(str(value))}"' for key, value in given)
    return f"<{name}{written}>"


class HtmlWriter(ExpressionWriter):
    """Names and signs are escaped as they are written, so what it gives can be taken as markup."""

    def symbol(self, name: str) -> str:
        return joined([name])

    def power(self, base: str, exponent: Expression) -> str:
        return f"{base}<sup>{self.write(exponent)}</sup>"


HTML = HtmlWriter()


def element(block: Block, fillable: bool = False) -> Markup:
    """If the page is `fillable`, its blank cells can be typed in."""
    match block:
        case blocks.Heading(text, level):
            return tag(f"h{level}", text)
        case blocks.Paragraph(text, tone, sample):
            return tag("p", text, class_=tone, data_sample=sample)
        case blocks.Verbatim(text):
            return tag("pre", joined(text.splitlines()))
        case blocks.Drawings(drawings):
            pictures = (joined([caption, *lines]) for caption, lines in drawings.items())
            return joined(tag("pre", each, class_="drawing") for each in pictures)
        case blocks.PageBreak():
            return tag("div", class_="page-break")
        case blocks.Working(equations, title, sample):
            lines = joined(map(_equation, equations))
            caption = title and tag("p", title, class_="dim")
            return tag("div", caption, lines, class_="working", data_sample=sample)
        case blocks.Grids(grids):
            matrices = (_matrix(part, fillable) for grid in grids for part in _parts(grid))
            return tag("div", joined(matrices), class_="grids")
        case blocks.Table(columns, rows, align):
            head = (tag("th", name, class_=side) for name, side in zip(columns, align, strict=True))
            body = joined(tag("tr", *map(_entry, row, align)) for row in rows)
            table = tag("table", tag("thead", tag("tr", *head)), tag("tbody", body))
            return tag("div", table, class_="scroll")
    return Markup()


def _equation(equation: Equation) -> Markup:
    """It is set in pieces, so that a long one wraps between its terms."""
    steps = []
    for step in HTML.steps(equation):
        pieces = (tag("span", Markup(piece)) for piece in step)
        steps.append(tag("span", joined(pieces, " "), class_="step"))
    if remark := HTML.remark(equation):
        steps.append(tag("span", Markup(remark), class_="step dim"))
    label = equation.label and tag("span", equation.label, class_="label")
    parts = label, tag("var", Markup(HTML.write(equation.sides[0]))), tag("div", joined(steps, " "))
    return tag("div", joined(parts, " "), class_="equation")


def _entry(cell: Cell, side: str) -> Markup:
    bar = () if cell.bar is None else (tag("meter", value=f"{cell.bar:.4f}"), " ")
    return tag("td", *bar, cell.text, class_=f"{side} {cell.tone}")


def _widths(grid: Grid) -> tuple[int, list[int]]:
    """How many digits wide the row labels are, and each column."""

    def width(label: str) -> int:
        return min(len(label.encode(errors="replace")), WIDEST_LABEL)  # a wide letter has several bytes

    def text(cell: Cell) -> int:
        is_answer = grid.quantity and grid.quantity.step.recipe
        return max(len(cell.text), 8 if is_answer else 6) if cell.box else len(cell.text)

    columns = zip(grid.columns.labels, *grid.cells, strict=True)
    widths = [2 + max(width(label), *map(text, cells)) for label, *cells in columns]
    return max(map(width, grid.rows.labels)), widths


def _parts(grid: Grid) -> Iterator[Grid]:
    """A grid of boxes stays whole, or it would split as its numbers were typed."""
    if any(cell.box for row in grid.cells for cell in row):
        return iter([grid])
    labels, widths = _widths(grid)
    return grid.parts(widths, ROOM - labels)


def _matrix(grid: Grid, fillable: bool) -> Markup:
    """On a phone its columns go in folds, one under another, and each fold has the rows' labels again."""
    labels, widths = _widths(grid)
    folds = list(enumerate(runs(widths, PHONE_ROOM - labels)))

    def row(name: str, label: str, cell: Callable[[int, str | None], Markup]) -> Markup:
        parts = []
        for fold, (start, stop) in folds:
            order = f"order: {fold}" if fold else None
            again = order and f"{order}; display: var(--folded, none)"
            parts.append(tag(name, label, scope="row" if name == "th" else None, class_="side", style=again))
            parts += [cell(j, order) for j in range(start, stop)]
        return tag("tr", *parts)

    head = row("td", "", lambda j, style: tag("th", grid.columns.labels[j], scope="col", style=style))
    rows = (row("th", label, partial(_cell, grid, fillable, i)) for i, label in enumerate(grid.rows.labels))
    step, layer = grid.quantity or (None, None)
    about = {"aria_label": grid.title, "data_kind": step and step.name, "data_layer": layer}
    kind = "matrix folds" if len(folds) > 1 else "matrix"
    table = tag("table", tag("thead", head), tag("tbody", joined(rows)), class_=kind, **about)
    title = tag("p", tag("b", grid.title), " ", tag("span", grid.shape, class_="dim"))
    note = grid.note and tag("p", grid.note, class_="dim")
    matrix = tag("div", title, tag("div", table, class_="scroll"), note, class_="grid")
    return tag("div", grid.sign and tag("span", grid.sign, class_="sign"), matrix, class_="signed")


def _cell(grid: Grid, fillable: bool, i: int, j: int, style: str | None) -> Markup:
    """It carries its row and column as they are for `X @ W`. Tab stops once in each layer's Z."""
    cell, row, column = grid.cells[i][j], grid.rows.numbers[i], grid.columns.numbers[j]
    if cell.is_blank:
        return tag("td", *_blank(grid, i, j, fillable), class_="blank", style=style)
    tone = None if cell.tone == "plain" else cell.tone
    if not (row and column and grid.quantity):
        return tag("td", cell.text, class_=tone, style=style)
    row, column = (column, row) if grid.turned else (row, column)
    is_stop = i == j == 0 and not cell.box and grid.quantity.step is Z
    content = _box(grid, i, j, name=cell.box, value=cell.text) if cell.box else cell.text
    place = {"data_row": row, "data_column": column, "tabindex": 0 if is_stop else None}
    return tag("td", content, class_=tone, style=style, **place)


def _blank(grid: Grid, i: int, j: int, fillable: bool) -> list[Markup]:
    width = f"width: {len(grid.cells[i][j].text)}ch"
    if not fillable:
        return [tag("span", style=width)]
    box = _box(grid, i, j, style=width, data_step=grid.title, data_line=grid.rows.numbers[i])
    return [box, tag("small")]  # the script shows the box's answer there


def _box(grid: Grid, i: int, j: int, **attributes: object) -> Markup:
    label = ", ".join(filter(None, (grid.title, grid.rows.labels[i], grid.columns.labels[j])))
    invalid = "true" if grid.cells[i][j].tone == "bad" else None
    return text_box(aria_label=label, aria_invalid=invalid, **attributes)


def text_box(**attributes: object) -> Markup:
    """A browser must not complete it, or it may put back what was typed for another problem."""
    no_help = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}
    return tag("input", type="text", **no_help, **attributes)
