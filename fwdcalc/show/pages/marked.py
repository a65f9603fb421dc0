"""A marked sheet as it is shown: a write-up line by line, and any other step by step."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from fwdcalc.core.sheet import SheetLine
from fwdcalc.core.steps import CLASS, Quantity
from fwdcalc.core.trace import Trace
from fwdcalc.errors import abridged, counted, listed
from fwdcalc.marking.results import MarkedCell, Marks, Verdict
from fwdcalc.show.document import GAP, Axis, Cell, Document, Grid, Grids, Heading, Paragraph, Table, Tone
from fwdcalc.show.math.arithmetic import FIGURES
from fwdcalc.show.math.numbers import fixed, sized, with_figures
from fwdcalc.show.pages.grids import numbered_axis
from fwdcalc.show.shown import MAX_SHOWN

MARKS: dict[Verdict, tuple[str, Tone, str]] = {
    "right": ("✓", "good", "right"),
    "rounded": ("≈", "good", "off only by rounding"),
    "carried": ("↳", "fair", "carried on from a wrong value"),
    "wrong": ("✗", "bad", "wrong"),
    "missing": ("?", "fair", "missing"),
}
DECIMALS = 6  # shown of a longer value, unless it takes more to show what is wrong
MAX_LINES, LONG_LINE = 30, 160  # of a write-up that are shown, and the characters of each
FEW_CELLS = 16  # of a sheet that is shown with its right steps too


def tally(cells: Sequence[MarkedCell]) -> str:
    """`4 right, 3 carried and 1 wrong`."""
    counts = Counter(cell.verdict for cell in cells)
    return listed(f"{counts[verdict]:,} {verdict}" for verdict in MARKS if counts[verdict])


def cell_name(trace: Trace, cell: MarkedCell) -> str:
    return trace.network.notation.cell_name(cell.quantity, cell.sample, cell.neuron, len(trace.X) == 1)


def true_text(trace: Trace, cell: MarkedCell) -> str:
    if cell.quantity == CLASS:
        return trace.network.class_labels[int(cell.true)]
    if cell.quantity.step.is_backward:
        return with_figures(cell.true, decimals_shown(cell), FIGURES)
    return sized(cell.true, decimals_shown(cell))


def marked_steps(trace: Trace, cells: Sequence[MarkedCell]) -> Document:
    """Of a long sheet, the steps shown are the few with the worst cells. The others get a line."""
    faulty = [each for each in _worst_first(cells) if each.verdict in ("wrong", "missing")]
    worst = cells if len(cells) <= FEW_CELLS else faulty
    chosen = list(dict.fromkeys(cell.quantity for cell in worst))[:MAX_SHOWN]
    shown = [cell for cell in cells if cell.quantity in chosen]
    page: Document = [
        Grids([_grid(trace, step, list(own)) for step, own in groupby(layer, lambda cell: cell.quantity)])
        for _, layer in groupby(shown, lambda cell: cell.quantity.layer)
    ]
    others = [cell for cell in cells if cell.quantity not in chosen]
    names = listed(dict.fromkeys(trace.network.notation.name(cell.quantity) for cell in others))
    page += _key(shown)
    return [*page, Paragraph(f"In {names}: {tally(others)}.")] if others else page


def marked_lines(trace: Trace, marks: Marks) -> Document:
    """A write-up's own lines, each with what was made of it. Of many, those that need a look come first."""
    name, by_line = trace.network.notation.name, defaultdict(list)
    for cell in marks.cells:
        by_line[cell.line if cell.given else 0].append(cell)

    def is_sound(line: SheetLine) -> bool:
        return not line.unplaced and all(MARKS[cell.verdict][1] == "good" for cell in by_line[line.number])

    def row(line: SheetLine) -> list[Cell]:
        cells, worst = by_line[line.number], _worst_first(by_line[line.number])[:1]
        steps = [list(own) for _, own in groupby(cells, lambda cell: cell.quantity)]
        signs = ("".join(MARKS[cell.verdict][0] for cell in own[:MAX_SHOWN]) for own in steps)
        read = [f"{_short_name(trace, own)} {next(signs)}" for own in steps]
        tone = MARKS[worst[0].verdict][1] if worst else "dim"
        tone = "fair" if line.unplaced and not marks.passed else tone
        text = " ".join(line.text.split())
        said = Cell(abridged([*read, *["unplaced"] * bool(line.unplaced)], ", "), tone)
        text = text if len(text) <= LONG_LINE else f"{text[:LONG_LINE]}{GAP}"
        return [Cell(str(line.number), "dim"), said, Cell(text)]

    lines = [line for line in marks.lines if line.unplaced or by_line[line.number]]
    if not lines:
        return []
    shown = sorted(sorted(lines, key=is_sound)[:MAX_LINES])
    table = Table(["line", "read as", "you wrote"], [*map(row, shown)], "rll")
    page: Document = [Heading("Your sheet"), table]
    if len(lines) > MAX_LINES:
        page.append(Paragraph(f"… and {counted(len(lines) - MAX_LINES, 'other line')}.", "dim"))
    page += [] if marks.passed else _key(marks.cells)
    missing = listed(dict.fromkeys(name(cell.quantity) for cell in by_line[0] if cell.verdict == "missing"))
    return [*page, Paragraph(f"Values are missing in {missing}.", "fair")] if missing else page


def _short_name(trace: Trace, cells: Sequence[MarkedCell]) -> str:
    """`Z1` for a whole step, and `Z1[2]` or `Z1[2,3]` for a part, as a sheet may name it."""
    first, notation = cells[0], trace.network.notation
    numbers = [{cell.sample for cell in cells}, {cell.neuron for cell in cells}]
    pairs = zip(numbers, trace.shape(first.quantity), strict=True)
    indices = (str(*own) if len(own) == 1 < size else ":" * (size > 1) for own, size in pairs)
    parts = [*indices][:: -1 if notation.is_turned(first.quantity.step) else 1]
    index = ",".join(filter(None, parts))
    return notation.name(first.quantity) + f"[{index}]" * bool(index.strip(":,"))


def _key(cells: Iterable[MarkedCell]) -> Document:
    used = {cell.verdict for cell in cells}
    key = "   ".join(f"{mark} {meaning}" for verdict, (mark, _, meaning) in MARKS.items() if verdict in used)
    return [Paragraph(key, "dim")] if key else []


def _worst_first(cells: Sequence[MarkedCell]) -> list[MarkedCell]:
    return sorted(cells, key=lambda cell: (cell.verdict != "wrong", cell.verdict != "missing"))


def _grid(trace: Trace, quantity: Quantity, cells: Sequence[MarkedCell]) -> Grid:
    """Of a large step, the rows and columns shown are those with the worst cells."""

    def axis(numbers: Iterable[int], labels: Sequence[str]) -> Axis:
        shown = sorted(list(dict.fromkeys(numbers))[:MAX_SHOWN])
        return numbered_axis(shown, [labels[number - 1] for number in shown], len(labels))

    notation, axes, worst = trace.network.notation, quantity.step.axes, _worst_first(cells)
    samples = [f"sample {number}" for number in trace.samples] if "sample" in axes else [""]
    samples = list(trace.network.labels(quantity.layer - 1)) if "input" in axes else samples
    rows = axis((cell.sample for cell in worst), samples)
    neurons = trace.network.labels(quantity.layer) if "neuron" in axes else [""]
    columns = axis((cell.neuron for cell in worst), neurons)
    at: dict[tuple[int | None, int | None], MarkedCell] = {(cell.sample, cell.neuron): cell for cell in cells}
    by_column = [[at.get((row, column)) for row in rows.numbers] for column in columns.numbers]
    if notation.is_turned(quantity.step):
        rows, columns, by_column = columns, rows, [list(row) for row in zip(*by_column, strict=True)]
    return Grid(notation.name(quantity), "", columns, rows, list(map(_lined_up, by_column))).transposed()


def _lined_up(column: Sequence[MarkedCell | None]) -> list[Cell]:
    """The values with their decimal points under each other, and their marks."""
    parts = {cell: as_shown(cell).partition(".") for cell in column if cell}
    longest = max((len(point + tail) for _, point, tail in parts.values()), default=0)
    texts = {cell: whole + (point + tail).ljust(longest) for cell, (whole, point, tail) in parts.items()}
    marked = {cell: Cell(f"{texts[cell]} {MARKS[cell.verdict][0]}", MARKS[cell.verdict][1]) for cell in texts}
    return [marked[cell] if cell else Cell(GAP, "dim") for cell in column]


def typed_decimals(cell: MarkedCell) -> int:
    """How many decimals a value was typed with; 0 if it is no plain decimal."""
    return len(match[1]) if (match := re.fullmatch(r"-?[0-9]*\.([0-9]+)", cell.given or "")) else 0


def decimals_shown(cell: MarkedCell) -> int:
    """Enough to show where a wrong value parts from the true one."""
    typed = typed_decimals(cell)
    gap = abs(float(cell.given or 0) - cell.true) if typed and cell.verdict == "wrong" else 1
    return max(DECIMALS, min(15, typed, 2 - math.floor(math.log10(gap)))) if 0 < gap < 1 else DECIMALS


def as_shown(cell: MarkedCell) -> str:
    """A value as it was typed, except that a program's long one is rounded."""
    is_long = typed_decimals(cell) > decimals_shown(cell) + 2
    return fixed(float(cell.given or 0), decimals_shown(cell)) if is_long else cell.given or "_"
