"""The page of `fwdcalc check`: the verdict, the first wrong step and its cause, then the marked sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from fwdcalc.core.prediction import class_labels
from fwdcalc.core.sheet import CLASS, LOSS, SAMPLE_LOSS
from fwdcalc.core.steps import XW, A, Quantity, X
from fwdcalc.core.trace import Trace
from fwdcalc.errors import counted, listed
from fwdcalc.marking.results import MarkedCell, Marks, Mistake, Verdict
from fwdcalc.show.document import (
    GAP,
    Axis,
    Cell,
    Document,
    Grid,
    Grids,
    Heading,
    Paragraph,
    Table,
    Tone,
    Working,
)
from fwdcalc.show.math.arithmetic import Arithmetic
from fwdcalc.show.math.numbers import sized
from fwdcalc.show.pages.grids import numbered_axis
from fwdcalc.show.shown import MAX_SHOWN

MARKS: dict[Verdict, tuple[str, Tone, str]] = {
    "right": ("✓", "good", "right"),
    "rounded": ("≈", "good", "off only by rounding"),
    "carried": ("↳", "fair", "carried on from a wrong value"),
    "wrong": ("✗", "bad", "wrong"),
    "missing": ("?", "fair", "missing"),
}
_OF_NO_NEURON = (CLASS, SAMPLE_LOSS, LOSS)


def check_page(trace: Trace, marks: Marks, hide_answers: bool) -> Document:
    notes = [Paragraph(note, "fair") for note in marks.notes]
    if marks.passed:
        return [Paragraph(_passed(marks), "good"), *notes]
    score = f"Score {marks.score} of {marks.max_score}"
    if marks.score == marks.max_score and not marks.review:
        score += " for the required values, but not passed"
    elif any(cell.score is None and cell.quantity != CLASS for cell in marks.cells):
        score += " for the required values. In all"
    page: Document = [Paragraph(f"✗ {score}: {tally(marks.cells)}.", "bad")]
    if marks.review:
        page = [Paragraph(f"? Held for review. {score}: {tally(marks.cells)}.", "fair")]
        page += [Paragraph(str(reason)) for reason in marks.review]
    output = Quantity(A, len(trace.layers))
    if any(cell.quantity == output and cell.given is None for cell in marks.marked("missing")):
        page.append(
            Paragraph(f"The sheet is unfinished: it stops short of the output, {step_name(trace, output)}.")
        )
    wrong = marks.marked("wrong")
    if wrong:
        page += _first_wrong_step(trace, wrong[0], hide_answers)
        page += [*_causes(marks, hide_answers), *_consequences(trace, marks)]
    page += [*notes, Heading("Your sheet"), *_sheet(trace, marks.cells)]
    if len(wrong) > 1 and not hide_answers:
        page += _corrections(trace, wrong)
    return page


def tally(cells: Sequence[MarkedCell]) -> str:
    """`4 right, 3 carried and 1 wrong`."""
    counts = Counter(cell.verdict for cell in cells)
    return listed(f"{counts[verdict]:,} {verdict}" for verdict in MARKS if counts[verdict])


def step_name(trace: Trace, quantity: Quantity) -> str:
    return trace.network.notation.name(quantity)


def cell_name(trace: Trace, cell: MarkedCell) -> str:
    """`Z1, neuron 2`, with the sample if there are several."""
    parts = [step_name(trace, cell.quantity)]
    if len(trace.X) > 1 and cell.quantity != LOSS:
        parts.append(f"sample {cell.sample}")
    if cell.quantity not in _OF_NO_NEURON:
        parts.append(f"{'neuron' if cell.quantity.layer else 'feature'} {cell.neuron}")
    return ", ".join(parts)


def true_text(trace: Trace, cell: MarkedCell) -> str:
    if cell.quantity == CLASS:
        return class_labels(trace.network)[int(cell.true)]
    return sized(cell.true, _decimals(cell))


def _passed(marks: Marks) -> str:
    rounded, several = len(marks.marked("rounded")), len(marks.cells) > 1
    text = f"all {len(marks.cells):,} values are right" if several else "your value is right"
    if rounded:
        text += f", allowing for rounding in {rounded:,}" if several else ", allowing for rounding"
    return f"✓ Passed: {text}." + (f" Score {marks.score} of {marks.max_score}." if marks.penalty else "")


def _decimals(cell: MarkedCell) -> int:
    """Enough to show where the given value parts from the true one."""
    return min(15, max(6, len((cell.given or "").partition(".")[2])))


def _first_wrong_step(trace: Trace, cell: MarkedCell, hide_answers: bool) -> Document:
    heading = Heading(f"First wrong step: {cell_name(trace, cell)}")
    if hide_answers:
        return [heading, Paragraph(f"You wrote {cell.given}.")]
    arithmetic, row, j = (
        Arithmetic(_decimals(cell), notation=trace.network.notation),
        cell.sample - 1,
        cell.neuron - 1,
    )
    equations = []
    if cell.quantity.layer:
        step = trace.layers[cell.quantity.layer - 1]
        with_bias = cell.quantity.step != XW
        total = step.Z[row, j] if with_bias else cell.true
        equations.append(arithmetic.weighted_sum("", step.inputs[row], step.layer, j, total, with_bias))
        if cell.quantity.step == A:
            activation = step.layer.activation
            if activation.whole_row:
                equations.append(arithmetic.sum_of_exponentials(step.Z[row])._replace(label=""))
            equations.append(arithmetic.activated("", activation, step.Z[row], j, cell.true))
    elif cell.quantity == X and (normalize := trace.network.normalize):
        subtract, divide = normalize.subtract[j], normalize.divide[j]
        equations.append(arithmetic.normalized("", trace.raw[row, j], subtract, divide, cell.true))
    said = Paragraph(f"You wrote {(cell.given or '').rstrip('.')}, but it is {true_text(trace, cell)}.")
    if cell.quantity == CLASS:
        return [heading, said, Paragraph(_why_that_class(trace, cell))]
    return [heading, said, Working(equations)] if equations else [heading, said]


def _why_that_class(trace: Trace, cell: MarkedCell) -> str:
    outputs, number = trace.output[cell.sample - 1], int(cell.true)
    rule = f"Output {number + 1} is the largest, at {sized(outputs.max(), 6)}."
    if len(outputs) == 1:
        middle = trace.layers[-1].layer.activation.middle
        rule = f"The output is {sized(outputs[0], 6)}, and the second class is from {middle:g} up."
    return (
        f"{rule} Classes count from 0, so that is class {number}." if (cell.given or "").isdigit() else rule
    )


def _is_near_miss(cell: MarkedCell) -> bool:
    """Whether the true value, rounded alike, differs by no more than 2 in the last of several decimals."""
    match = re.fullmatch(r"-?[0-9]*\.([0-9]{3,})", cell.given or "")
    return match is not None and abs(float(match[0]) - cell.true) <= 2.5 * 10.0 ** -len(match[1])


def how_sure(ties: Sequence[Mistake]) -> str:
    return "Possible mistake" if len(ties) > 1 else "Likely mistake"


def cause_lines(ties: Sequence[Mistake]) -> list[str]:
    """A headline, what the likeliest mistake is, and then each other that fits as well."""
    likeliest, *others = ties
    headline = f"{how_sure(ties)}: {likeliest.id}"
    return [headline, likeliest.message, *(f"Or: {other.what} ({other.id})" for other in others)]


def _causes(marks: Marks, hide_answers: bool) -> Document:
    """What follows the first wrong step is about that step."""
    page: Document = []
    for headline, message, *others in map(cause_lines, marks.causes):
        page += [Heading(headline, 3), Paragraph(message), *(Paragraph(other, "dim") for other in others)]
    if marks.unexplained:
        layer = max(marks.marked("wrong")[0].quantity.layer, 1)
        comes_first = all(min(mistake.layers) > layer for mistake in marks.mistakes)
        which = counted(marks.unexplained, "wrong value" if comes_first else "other wrong value")
        if not marks.causes:
            which = "this value" if marks.unexplained == 1 else "these values"
        advice = "Look for a slip in the arithmetic or in copying."
        if remarks := (*(() if hide_answers else marks.clues), *marks.fits):
            advice = " ".join(remarks)
        elif not hide_answers and all(map(_is_near_miss, marks.marked("wrong"))):
            advice = "Only the last digit is off: keep more digits along the way, and round once at the end."
        said = Paragraph(f"No common mistake is sure to be behind {which}. {advice}")
        page = (
            [Heading("Unexplained", 3), said, *page]
            if comes_first
            else [*page, Heading("Unexplained", 3), said]
        )
    return page


def _consequences(trace: Trace, marks: Marks) -> Document:
    """Whether the steps after the first wrong one follow from it, and what they earn."""
    first = marks.marked("wrong")[0].quantity
    last_of_it = max(index for index, cell in enumerate(marks.cells) if cell.quantity == first)
    later = [cell for cell in marks.cells[last_of_it + 1 :] if cell.verdict != "missing"]
    wrong_too = dict.fromkeys(step_name(trace, cell.quantity) for cell in later if cell.verdict == "wrong")
    yours, said = f"your {step_name(trace, first)}", []
    if wrong_too:
        said.append(f"Even going on from {yours}, there is more to mend in {listed(wrong_too)}.")
    elif any(cell.verdict == "carried" for cell in later):
        said.append(f"Your later steps follow correctly from {yours}: mend it, and rework them.")
    elif later:
        said.append("Your later steps are right.")
    if unpaid := [
        cell for cell in marks.cells if cell.score == 0 and cell.verdict not in ("wrong", "missing")
    ]:
        where = listed(dict.fromkeys(step_name(trace, cell.quantity) for cell in unpaid))
        said.append(
            f"No mark goes to {counted(len(unpaid), 'value')} in {where}: a carried value must take "
            "real work on this problem's own numbers, after an error that has cost a mark."
        )
    if any(cell.score for cell in marks.marked("wrong")):
        said.append("A slip costs one mark, however many values it spoils.")
    return [Paragraph(" ".join(said))] if said else []


def _sheet(trace: Trace, cells: Sequence[MarkedCell]) -> Document:
    """Of a deep network, the layers shown are those with the worst cells."""
    layers = dict.fromkeys(cell.quantity.layer for cell in _worst_first(cells))
    shown = list(layers)[:MAX_SHOWN]
    by_step = groupby((cell for cell in cells if cell.quantity.layer in shown), lambda cell: cell.quantity)
    steps = [(quantity, list(group)) for quantity, group in by_step]
    page: Document = [
        Grids([_grid(trace, *step) for step in layer])
        for _, layer in groupby(steps, lambda step: step[0].layer)
    ]
    if len(layers) > len(shown):
        page.append(Paragraph(f"… and {counted(len(layers) - len(shown), 'other layer')}.", "dim"))
    used = {cell.verdict for cell in cells}
    key = "   ".join(
        f"{symbol} {meaning}" for verdict, (symbol, _, meaning) in MARKS.items() if verdict in used
    )
    return [*page, Paragraph(key, "dim")]


def _worst_first(cells: Sequence[MarkedCell]) -> list[MarkedCell]:
    return sorted(cells, key=lambda cell: (cell.verdict != "wrong", cell.verdict != "missing"))


def _grid(trace: Trace, quantity: Quantity, cells: Sequence[MarkedCell]) -> Grid:
    """Of a large step, the rows and columns shown are those with the worst cells."""
    labels = (
        (step_name(trace, quantity),) if quantity in _OF_NO_NEURON else trace.network.labels(quantity.layer)
    )
    worst_first = _worst_first(cells)

    def first_few(numbers: Iterable[int]) -> list[int]:
        return sorted(list(dict.fromkeys(numbers))[:MAX_SHOWN])

    shown = first_few(cell.sample for cell in worst_first)
    rows = numbered_axis(shown, [f"sample {number}" for number in shown], len(trace.X))
    shown = first_few(cell.neuron for cell in worst_first)
    columns = numbered_axis(shown, [labels[number - 1] for number in shown], len(labels))

    at: dict[tuple[int | None, int | None], MarkedCell] = {(cell.sample, cell.neuron): cell for cell in cells}
    marked = [[at.get((row, column)) for column in columns.numbers] for row in rows.numbers]
    if quantity == LOSS:
        rows = columns = Axis([""], [1])
    if trace.network.notation.is_turned(quantity.step):
        rows, columns, marked = columns, rows, [list(column) for column in zip(*marked, strict=True)]
    by_column = [_lined_up(column) for column in zip(*marked, strict=True)]
    return Grid(
        step_name(trace, quantity), "", rows, columns, [list(row) for row in zip(*by_column, strict=True)]
    )


def _lined_up(column: Sequence[MarkedCell | None]) -> list[Cell]:
    """The values as typed, with their decimal points under each other, and their marks."""

    def tail(cell: MarkedCell) -> int:
        return len(_typed(cell)) - len(_typed(cell).partition(".")[0])

    longest = max((tail(cell) for cell in column if cell), default=0)
    return [
        Cell(f"{_typed(cell)}{' ' * (longest - tail(cell))} {MARKS[cell.verdict][0]}", MARKS[cell.verdict][1])
        if cell
        else Cell(GAP, "dim")
        for cell in column
    ]


def _typed(cell: MarkedCell) -> str:
    return cell.given or "_"


def _corrections(trace: Trace, wrong: Sequence[MarkedCell]) -> Document:
    rows = [
        [Cell(cell_name(trace, cell)), Cell(_typed(cell)), Cell(true_text(trace, cell))]
        for cell in wrong[:MAX_SHOWN]
    ]
    table = Table(["wrong value", "you wrote", "true"], rows, "lrr")
    rest = len(wrong) - len(rows)
    return [table, Paragraph(f"… and {counted(rest, 'other')}.", "dim")] if rest else [table]
