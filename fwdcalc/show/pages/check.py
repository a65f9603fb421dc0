"""The page of `fwdcalc check`: the verdict and the cause, then the first wrong step and the marked sheet."""

import math
from collections.abc import Iterable, Sequence

from fwdcalc.core.steps import CLASS, Quantity, output_of
from fwdcalc.core.trace import Trace
from fwdcalc.errors import counted, listed
from fwdcalc.marking.results import MarkedCell, Marks, Mistake
from fwdcalc.show.document import Cell, Document, Heading, Paragraph, Table, Working
from fwdcalc.show.math.arithmetic import Arithmetic
from fwdcalc.show.math.equations import Equation
from fwdcalc.show.math.numbers import sized
from fwdcalc.show.pages.backward import factors_to
from fwdcalc.show.pages.marked import (
    DECIMALS,
    as_shown,
    cell_name,
    decimals_shown,
    marked_lines,
    marked_steps,
    tally,
    true_text,
    typed_decimals,
)
from fwdcalc.show.shown import MAX_SHOWN


def check_page(trace: Trace, marks: Marks, hide_answers: bool) -> Document:
    if hide_answers:  # the decimals shown must not tell how near a value is
        marks = marks._replace(cells=tuple(cell._replace(true=math.nan) for cell in marks.cells))
    notes, wrong = [Paragraph(note, "fair") for note in marks.notes], marks.marked("wrong")
    if marks.passed:
        return [Paragraph(_passed(marks), "good"), *notes, *marked_lines(trace, marks)]
    page = _verdict(trace, marks)
    if wrong:
        page += _causes(marks, hide_answers)
        page += _first_wrong_step(trace, wrong[0], hide_answers) + _consequences(trace, marks)
    sheet = marked_lines(trace, marks) or [Heading("Your sheet"), *marked_steps(trace, marks.cells)]
    page += [*notes, *sheet]
    if marks.unexplained and len(wrong) > 1 and not hide_answers:
        page += _corrections(trace, wrong)
    return page


def how_sure(ties: Sequence[Mistake]) -> str:
    return "Possible mistake" if len(ties) > 1 else "Likely mistake"


def cause_lines(ties: Sequence[Mistake]) -> list[str]:
    """A headline, what the simplest mistake is, and then each other that fits as well."""
    first, *others = ties
    alternatives = (f"Or: {each.what} ({each.id})" for each in others)
    return [f"{how_sure(ties)}: {first.id}", first.message, *alternatives]


def _passed(marks: Marks) -> str:
    rounded = len(marks.marked("rounded"))
    if len(marks.cells) > 1:
        text = f"✓ Passed: all {len(marks.cells):,} values are right"
        text += f", allowing for rounding in {rounded:,}." if rounded else "."
    else:
        text = f"✓ Passed: your value is right{', allowing for rounding' * rounded}."
    return f"{text} Score {marks.score} of {marks.max_score}." if marks.penalty else text


def _verdict(trace: Trace, marks: Marks) -> Document:
    score = "Score {score} of {most}: {tally}."
    if marks.score == marks.max_score and not marks.review:
        score = "Score {score} of {most} for the required values, but not passed: {tally}."
    elif any(cell.score is None and cell.quantity != CLASS for cell in marks.cells):
        score = "Score {score} of {most} for the required values. In all: {tally}."
    score = score.format(score=marks.score, most=marks.max_score, tally=tally(marks.cells))
    held, failed = Paragraph(f"? Held for review. {score}", "fair"), Paragraph(f"✗ {score}", "bad")
    page: Document = [held if marks.review else failed]
    page += [Paragraph(str(reason)) for reason in marks.review]
    output = output_of(trace.network)
    if any(cell.quantity == output and cell.given is None for cell in marks.marked("missing")):
        name = trace.network.notation.name(output)
        page.append(Paragraph(f"The sheet is unfinished: it stops short of the output, {name}."))
    elif not any(cell.given for cell in marks.cells if cell.quantity.step.is_backward) and trace.backward:
        page += [Paragraph("The sheet is unfinished: it has no gradients.")] * bool(marks.marked("missing"))
    return page


def _causes(marks: Marks, hide_answers: bool) -> Document:
    page: Document = []
    for headline, message, *others in map(cause_lines, marks.causes):
        page += [Heading(headline, 3), Paragraph(message), *(Paragraph(other, "dim") for other in others)]
    if not marks.unexplained:
        return page
    which = "this value" if marks.unexplained == 1 else "these values"
    which = counted(marks.unexplained, "other wrong value") if marks.causes else which
    advice = "Look for a slip in the arithmetic or in copying."
    if remarks := (*(() if hide_answers else marks.clues), *marks.offered):
        advice = " ".join(remarks)
    elif not hide_answers and all(map(_is_near_miss, marks.marked("wrong"))):
        advice = "Only the last digit is off: keep more digits along the way, and round once at the end."
    text = f"No common mistake is sure to be behind {which}. {advice}"
    return [*page, Heading("Unexplained", 3), Paragraph(text)]


def _is_near_miss(cell: MarkedCell) -> bool:
    """Whether the true value, rounded alike, differs by no more than 2 in the last of several decimals."""
    decimals = typed_decimals(cell)
    return decimals >= 3 and abs(float(cell.given or 0) - cell.true) <= 2.5 * 10.0**-decimals


def _first_wrong_step(trace: Trace, cell: MarkedCell, hide_answers: bool) -> Document:
    heading, given = Heading(f"First wrong step: {cell_name(trace, cell)}"), as_shown(cell).rstrip(".")
    if hide_answers:
        return [heading, Paragraph(f"You wrote {given}.")]
    said = Paragraph(f"You wrote {given}, but it is {true_text(trace, cell)}.")
    if cell.quantity == CLASS:
        return [heading, said, Paragraph(_why_that_class(trace, cell))]
    arithmetic = Arithmetic(trace, decimals_shown(cell))
    equations = _working(arithmetic, cell.quantity, cell.sample - 1, cell.neuron - 1)
    return [heading, said, Working(equations)] if equations else [heading, said]


def _working(arithmetic: Arithmetic, quantity: Quantity, row: int, j: int) -> list[Equation]:
    """How a cell is made, after its z if it has one. A mere copy of what is given has no working."""
    recipe = quantity.recipe(arithmetic.trace.network)
    source, *others = recipe.sources.values()
    if quantity.step.is_backward:  # after each factor that no sheet is asked for
        steps = [*factors_to(arithmetic.trace.network, quantity), quantity]
        return [arithmetic.worked(each, row, j if "neuron" in each.step.axes else 0) for each in steps]
    if recipe.summed_over == "sample" and len(arithmetic.trace.X) == 1:
        return _working(arithmetic, source, row, j)
    if not (others or source.step.recipe):
        return []
    before = _working(arithmetic, source, row, j) if recipe.activation else []
    return [*before, *arithmetic.total_of_exponentials(quantity, row), arithmetic.worked(quantity, row, j)]


def _why_that_class(trace: Trace, cell: MarkedCell) -> str:
    outputs, number = trace.output[cell.sample - 1], int(cell.true)
    rule = f"Output {number + 1} is the largest, at {sized(outputs.max(), DECIMALS)}."
    if len(outputs) == 1:
        middle = trace.layers[-1].layer.activation.middle
        rule = f"The output is {sized(outputs[0], DECIMALS)}, and the second class is from {middle:g} up."
    is_an_index = (cell.given or "").isdigit() and not any(map(str.isdigit, trace.network.classes))
    return f"{rule} Classes count from 0, so that is class {number}." if is_an_index else rule


def _consequences(trace: Trace, marks: Marks) -> Document:
    """Whether the steps after the first wrong one follow from it, and what they earn."""

    def steps_of(cells: Iterable[MarkedCell]) -> str:
        return listed(dict.fromkeys(trace.network.notation.name(cell.quantity) for cell in cells))

    first = marks.marked("wrong")[0]
    last_of_it = max(index for index, cell in enumerate(marks.cells) if cell.quantity == first.quantity)
    later, said = [cell for cell in marks.cells[last_of_it + 1 :] if cell.verdict != "missing"], []
    if wrong_too := steps_of(cell for cell in later if cell.verdict == "wrong"):
        said.append(f"Even going on from your {steps_of([first])}, there is more to mend in {wrong_too}.")
    elif any(cell.verdict == "carried" for cell in later):
        name = steps_of([first])
        said.append(f"Your later steps follow correctly from your {name}: mend it, and rework them.")
    elif later:
        said.append("Your later steps are right.")
    sound = (cell for cell in marks.cells if cell.verdict not in ("wrong", "missing"))
    if unpaid := [cell for cell in sound if cell.score == 0]:
        said.append(
            f"No mark goes to {counted(len(unpaid), 'value')} in {steps_of(unpaid)}. A carried value earns "
            "none if it took no work on this problem's numbers, or if the error before it has cost nothing."
        )
    if any(cell.score for cell in marks.marked("wrong")):
        said.append("A slip costs one mark, however many values it spoils.")
    return [Paragraph(" ".join(said))] if said else []


def _corrections(trace: Trace, wrong: Sequence[MarkedCell]) -> Document:
    texts = ((cell_name(trace, cell), as_shown(cell), true_text(trace, cell)) for cell in wrong[:MAX_SHOWN])
    table = Table(["wrong value", "you wrote", "true"], [list(map(Cell, row)) for row in texts], "lrr")
    rest = len(wrong) - MAX_SHOWN
    return [table, Paragraph(f"… and {counted(rest, 'other')}.", "dim")] if rest > 0 else [table]
