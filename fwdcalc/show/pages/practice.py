"""What `fwdcalc practice` says at each turn. Only `working` shows a value that has yet to be answered."""

from collections.abc import Sequence

import numpy as np

from fwdcalc.core.expression import Number, Symbol, parts_of
from fwdcalc.core.gradients import DA, DB, DZ, NEW, SLOPE
from fwdcalc.core.sheet import Address
from fwdcalc.core.steps import LOSS, LOSSES, TARGETS, WEIGHTS, A, Quantity, Z, input_of
from fwdcalc.core.trace import Trace
from fwdcalc.errors import counted, listed
from fwdcalc.marking.results import MarkedCell, Marks
from fwdcalc.show.document import Document, Grids, Heading, Paragraph, Working
from fwdcalc.show.math.equations import Equation
from fwdcalc.show.pages.backward import factors_to, task
from fwdcalc.show.pages.check import how_sure
from fwdcalc.show.pages.common import layer_heading, said, title
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.pages.lesson.backward import BackSection
from fwdcalc.show.pages.lesson.layers import LayerSection, scaling_section
from fwdcalc.show.pages.lesson.problem import problem_section
from fwdcalc.show.pages.lesson.style import Lesson, spoken
from fwdcalc.show.pages.loss import loss_rule
from fwdcalc.show.shown import MAX_SHOWN

WORKED_DECIMALS = 6
GIVEN_DECIMALS = 12  # a weight must be shown whole, or an exact answer could not be found from it


def opening(trace: Trace) -> Document:
    network = trace.network
    problem = problem_section(_given(trace), list(network.numbers))
    rules = (
        "Type each step's values on one line, with spaces between. Keep at least 2 decimals; 4 is better. "
        "For a hint type ?, and to stop type q. An empty line shows the working and goes on."
    )
    scaling = scaling_section(_lesson(trace)) if network.normalize else []
    return [*title(network, None), *problem, *scaling, Heading("Your turn"), Paragraph(rules)]


def question(trace: Trace, quantity: Quantity) -> Document:
    """A layer starts with its numbers again, since the problem will have scrolled away."""
    network, number, recipe = trace.network, quantity.layer, quantity.recipe(trace.network)
    if quantity == LOSS:
        targets = Grids([_given(trace).values(Quantity(TARGETS, len(network.layers)))])
        asked = Paragraph("Work out the loss.", "strong")
        return [Heading("The loss"), *loss_rule(network, 1), targets, asked]
    if quantity.step.is_backward:
        return _question_on_the_way_back(trace, quantity)
    title = network.notation.title(quantity, network)
    asked = Paragraph(f"Work out {title}, for {_neurons(trace, number)}.", "strong")
    if recipe.activation:
        total = [Paragraph("S is the total of the exponentials.")] * recipe.whole_row
        return [asked, *total, Working(_lesson(trace).arithmetic.definition(quantity))]
    if len(network.layers) == 1:
        return [asked]
    is_worked = number > 1 or network.normalize
    inputs = _lesson(trace._replace(on_paper=True)).grids if is_worked else _given(trace)
    numbers = Grids([inputs.inputs(number), *_given(trace).parameters(number)])
    return [layer_heading(network, number), numbers, asked]


def _question_on_the_way_back(trace: Trace, quantity: Quantity) -> Document:
    """It comes with the numbers that it is made from."""
    network, factors = trace.network, factors_to(trace.network, quantity)
    sources = dict.fromkeys(s for each in (*factors, quantity) for s in each.recipe(network).sources.values())
    grids = _lesson(trace._replace(on_paper=True)).grids
    known = [(grids if s.step.recipe else _given(trace)).values(s) for s in sources if s not in factors]
    heading = {DZ: f"Back through layer {quantity.layer}", NEW[WEIGHTS]: f"Updating layer {quantity.layer}"}
    page: Document = [Heading(heading[quantity.step])] if quantity.step in heading else []
    page += [Grids(known)] * (quantity.step is not DB) + task(trace, quantity)
    return page + said(f"Type {_what_to_type(trace, quantity)}." * ("input" in quantity.step.axes))


def lines_to(trace: Trace, quantity: Quantity, row: int, j: int) -> list[Equation]:
    """One cell's working, after that of the factors that lead to it."""
    arithmetic, samples = _lesson(trace).arithmetic, len(trace.X)
    if quantity == LOSS:
        each = [arithmetic.worked(LOSSES, n, 0, f"sample {n + 1}" * (samples > 1)) for n in range(samples)]
        return each + [arithmetic.worked(LOSS, 0, 0)] * (samples > 1)
    if not quantity.step.is_backward:
        label = spoken(trace.network.labels(quantity.layer)[j])
        total = arithmetic.total_of_exponentials(quantity, row, "the sum")
        return [*total, arithmetic.worked(quantity, row, j, label)]
    section = BackSection(_lesson(trace), quantity.layer, samples)
    steps = [*factors_to(trace.network, quantity), quantity]
    rates = {DA: section.rate(A), SLOPE: section.rate(Z, A)}
    return [section.line(q, row, j if "neuron" in q.step.axes else 0, rates.get(q.step)) for q in steps]


def _unfinished(line: Equation, with_numbers: bool) -> Equation:
    """As far as the numbers are put in, but never to its result."""
    has_letters = [any(isinstance(part, Symbol) for part in parts_of(side)) for side in line.sides]
    count = sum(has_letters) + (with_numbers and not isinstance(line.sides[sum(has_letters)], Number))
    return line._replace(sides=line.sides[:count], signs=line.signs[: count - 1], size=None)


def hint(trace: Trace, quantity: Quantity, row: int, j: int) -> Document:
    """The rule, and one cell's numbers put into it, but not worked out."""
    if quantity == LOSS or quantity.step.is_backward:
        afresh = [quantity, *factors_to(trace.network, quantity)]  # from the person's own values
        kept = {each: values for each, values in trace.backward.items() if each not in afresh}
        *factors, own = lines_to(trace._replace(backward=kept), quantity, row, j)
        lines = [*(_unfinished(each, True) for each in factors), _unfinished(own, not factors)]
        lines = [each for each in lines if each.signs]
        return said(f"For {_cells(trace, [(quantity, row, j)])}:") + [Working(lines)] * bool(lines)
    section = LayerSection(_lesson(trace), quantity.layer, set())
    rule = section.activation_rule() if quantity.recipe(trace.network).activation else section.sum_rule()
    equation = lines_to(trace, quantity, row, j)[0]
    is_the_answer = isinstance(equation.sides[1], Number)
    first_step = equation._replace(sides=equation.sides[:2], signs=equation.signs[:1], size=None)
    return rule if is_the_answer else [*rule, Working([first_step])]


def working(trace: Trace, as_written: Trace, quantity: Quantity) -> Document:
    """The working of the true pass, with a remark if that is not quite the person's own."""
    if quantity == LOSS or quantity.step.is_backward:
        cells = [(quantity, row, j) for row, j in np.ndindex(trace.shape(quantity))]
        return [Working(lines_to(trace, *cell), f"For {_cells(trace, [cell])}") for cell in cells[:MAX_SHOWN]]
    section, recipe = LayerSection(_lesson(trace), quantity.layer, set()), quantity.recipe(trace.network)
    if recipe.activation:
        (source,), lines = recipe.sources.values(), section.activations() or section.activation_rule()
    else:
        source, lines = input_of(quantity.layer), section.sums()
    if (trace.value(source) == as_written.value(source)).all():
        return lines
    return [Paragraph(f"From {trace.network.notation.name(source)} before it was rounded:", "dim"), *lines]


def right(cells: Sequence[MarkedCell]) -> Document:
    is_exact = all(cell.verdict == "right" for cell in cells)
    return [Paragraph("✓ Right." if is_exact else "✓ Right, allowing for rounding.", "good")]


def wrong(trace: Trace, cells: Sequence[Address], marks: Marks) -> Document:
    which, layer = _cells(trace, cells), cells[0][0].layer or len(trace.layers)
    verdict = Paragraph(f"✗ Not yet: {which} {'is' if len(cells) == 1 else 'are'} wrong.", "bad")
    page: Document = []
    for ties in marks.causes:
        likeliest, *others = ties
        if layer in likeliest.layers:
            page.append(Paragraph(f"{how_sure(ties)}: {likeliest.message}"))
            page += [Paragraph(f"Or: {other.what}", "dim") for other in others[:1]]  # more would be noise
    advice = Paragraph("No common mistake is sure to be behind it. Look for a slip, or type ? for a hint.")
    return [verdict, *(page or [advice])]


def unreadable(trace: Trace, quantity: Quantity, reason: str) -> Document:
    return [
        Paragraph(f"That could not be read, and does not count as a try: {reason}.", "fair"),
        Paragraph(f"Type {_what_to_type(trace, quantity)}."),
    ]


def summary(steps: int, first_try: int, solved: int, left: int) -> Document:
    shown = steps - solved - left
    others = {"right at a later try": solved - first_try, "shown": shown, "not answered": left}
    rest = listed(f"{count} {what}" for what, count in others.items() if count)
    text = f"{first_try} of {steps} steps right at the first try" + (f"; {rest}." if rest else ".")
    return [Heading("Result"), Paragraph(text, "good" if solved == steps else "fair")]


def _given(trace: Trace) -> GridMaker:
    return GridMaker(trace, 1, GIVEN_DECIMALS, full=True)


def _lesson(trace: Trace) -> Lesson:
    return Lesson(GridMaker(trace, 1, WORKED_DECIMALS, full=True))


def _what_to_type(trace: Trace, quantity: Quantity) -> str:
    if "input" in quantity.step.axes:
        size = trace.network.layers[quantity.layer - 1].written_weights.size
        return f"{counted(size, 'number')}, laid out as W{quantity.layer} is, row after row"
    each = f", for {_neurons(trace, quantity.layer)}" if quantity.layer else ""
    return counted(trace.shape(quantity)[1], "number") + each


def _cells(trace: Trace, cells: Sequence[Address]) -> str:
    def name(quantity: Quantity, row: int, j: int) -> str:
        neuron = spoken(trace.network.labels(quantity.layer)[j]) if quantity.layer else "the loss"
        is_a_weight = "input" in quantity.step.axes
        return f"{trace.network.labels(quantity.layer - 1)[row]} to {neuron}" if is_a_weight else neuron

    return listed((name(*cell) for cell in cells), MAX_SHOWN)


def _neurons(trace: Trace, layer: int) -> str:
    return listed(map(spoken, trace.network.labels(layer)), MAX_SHOWN)
