"""From verdicts to marks. One slip costs one mark, and follow-through is for work really done."""

from collections.abc import Iterator, Sequence

import numpy as np

from fwdcalc.core.arrays import Mask
from fwdcalc.core.graph import Graph, StepMasks
from fwdcalc.core.prediction import chosen_classes
from fwdcalc.core.sheet import Sheet
from fwdcalc.core.steps import CLASS, Quantity
from fwdcalc.marking import effort
from fwdcalc.marking.diagnosis import Cause
from fwdcalc.marking.results import MarkedCell, Rules, Verdict
from fwdcalc.marking.verdicts import Attempt
from fwdcalc.marking.written import WrittenSteps


def marked_cells(attempt: Attempt, sheet: Sheet, causes: Sequence[Cause], rules: Rules) -> list[MarkedCell]:
    """Every cell that was given or is required, in the order of the pass, and then the classes."""
    graph, counted, cells = attempt.graph, counted_cells(attempt.graph, sheet, rules), []
    earned = _earned_cells(attempt, counted, causes)
    for quantity in graph.order:
        step, true = attempt.written.get(quantity), graph.trace.value(quantity) + 0.0  # -0 + 0 is 0
        for row, column in np.argwhere(counted[quantity] | (step.shown if step else False)).tolist():
            answer = sheet.steps[quantity][row][column] if quantity in sheet.steps else None
            verdict = attempt.verdicts[quantity].at(row, column) if step else "missing"
            score = (
                int(bool(step and earned[quantity][row, column])) if counted[quantity][row, column] else None
            )
            text = answer and answer.text
            cells.append(
                MarkedCell(quantity, row + 1, column + 1, text, float(true[row, column]), verdict, score)
            )
    has_worked = not attempt.wrong_count or any(
        each.any() for each in effort.worked_cells(attempt, causes).values()
    )
    return [*cells, *_marked_classes(attempt, sheet, rules, has_worked)]


def counted_cells(graph: Graph, sheet: Sheet, rules: Rules) -> dict[Quantity, Mask]:
    """The cells of each step that are worth a mark: those that are required, and by some rules all given."""
    given = {
        quantity: np.array([[*map(bool, row)] for row in rows]) for quantity, rows in sheet.steps.items()
    }
    required = {"given": [], "all": [each for each in graph.order if each.step.asked]}.get(
        rules.require, [graph.output]
    )
    counted = {
        quantity: _narrowed(graph, quantity, rules) & (quantity in required) for quantity in graph.order
    }
    if rules.require == "finished":  # whoever gives a later step, such as the loss, did not stop short
        for later in given.keys() & graph.order[graph.order.index(graph.output) + 1 :]:
            counted[graph.output] &= ~given[later].any(axis=1, keepdims=True)
    for quantity in given.keys() & graph.order:
        if rules.require == "given" or (rules.require == "finished" and not graph.is_copied(quantity)):
            counted[quantity] |= given[quantity]
    return counted


def has_too_few_decimals(written: WrittenSteps, asked: int) -> bool:
    """Whether most values that needed rounding are shorter than asked. A dropped zero does not count."""
    short = full = 0
    for step in written.values():
        has_enough = step.typed_decimals >= asked
        lost_a_digit = np.abs(step.expected - step.values) >= 10.0**-asked
        short += int((step.needed_rounding & ~has_enough & lost_a_digit).sum())
        full += int((step.needed_rounding & has_enough).sum())
    return short > full


def _narrowed(graph: Graph, quantity: Quantity, rules: Rules) -> Mask:
    """The cells that `--sample` and `--neuron` leave. A step without that axis has none left."""
    rows, columns = np.indices(graph.trace.shape(quantity)) + 1
    in_sample = (rows == rules.sample) & ("sample" in quantity.step.axes) if rules.sample else rows > 0
    in_neuron = (columns == rules.neuron) & ("neuron" in quantity.step.axes) if rules.neuron else True
    narrowed: Mask = in_sample & in_neuron
    return narrowed


def _earned_cells(attempt: Attempt, counted: StepMasks, causes: Sequence[Cause]) -> dict[Quantity, Mask]:
    """The written cells that earn their mark, if they are worth one."""
    earned = {quantity: step.shown.copy() for quantity, step in attempt.written.items()}
    if not attempt.wrong_count:
        return earned
    not_slips = attempt.wrong
    for slip in _slips(attempt, causes):
        not_slips = {
            quantity: cells & ~slip.get(quantity, np.False_) for quantity, cells in not_slips.items()
        }
        if paying := next(_paying_for(attempt, counted, slip), None):
            quantity, cells = paying
            earned[quantity].flat[cells.argmax()] = False  # the first cell pays for them all
    for quantity, cells in _paying_for(attempt, counted, not_slips):
        earned[quantity] &= ~cells

    worked, trivial = effort.worked_cells(attempt, causes), effort.trivial_cells(attempt)
    has_worked, is_by_luck = any(cells.any() for cells in worked.values()), effort.is_by_luck(attempt, worked)
    for quantity, verdicts in attempt.verdicts.items():
        earned[quantity] &= has_worked & ~(verdicts.carried & (trivial[quantity] | is_by_luck))
    return earned


def _slips(attempt: Attempt, causes: Sequence[Cause]) -> Iterator[StepMasks]:
    """The cells that each slip spoilt. A lone neuron off alike in every sample has one in its bias."""
    yield from (cause.cells for cause in causes if cause.is_slip)
    for quantity, wrong in attempt.wrong.items():
        is_explained = any(cause.cells[quantity].any() for cause in causes)
        if wrong.any(axis=0).sum() == 1 and not is_explained and attempt.written[quantity].is_off_by_neuron:
            yield {quantity: wrong}


def _paying_for(attempt: Attempt, counted: StepMasks, wrong: StepMasks) -> Iterator[tuple[Quantity, Mask]]:
    """The cells that pay for wrong ones: themselves, or if they are worth no mark, the next that are."""
    unpaid: dict[Quantity, Mask] = {}
    for quantity in attempt.graph.order:
        cells = attempt.graph.reached(quantity, unpaid)
        if step := attempt.written.get(quantity):
            cells = (cells & (attempt.verdicts[quantity].carried | ~step.shown)) | wrong.get(quantity, False)
            if (paying := cells & step.shown & counted[quantity]).any():
                yield quantity, paying
            cells &= ~paying
        unpaid[quantity] = cells


def _marked_classes(attempt: Attempt, sheet: Sheet, rules: Rules, has_worked: bool) -> Iterator[MarkedCell]:
    last = attempt.graph.trace.layers[-1]
    true = chosen_classes(last.layer, last.Z, last.A).tolist()
    for row, (answer,) in enumerate(sheet.steps.get(CLASS, [])):
        if answer:
            verdict = (
                "right" if answer.value == true[row] else _other_class(attempt, row, answer.value, rules)
            )
            score = int(verdict not in ("wrong", "missing") and has_worked)
            counts = rules.require in ("given", "finished")
            yield MarkedCell(CLASS, row + 1, 1, answer.text, true[row], verdict, score if counts else None)


def _other_class(attempt: Attempt, row: int, given: float | None, rules: Rules) -> Verdict:
    """A class that is not the true one may be the one that the writer's own output gives."""
    output = attempt.written.get(attempt.graph.output)
    if given is None or output is None:
        return "missing" if given is None else "wrong"
    scores = np.where(output.shown, output.values, output.expected)[row].tolist()
    if len(scores) == 1:  # a lone output is set against the middle of its range
        scores.insert(0, attempt.graph.trace.layers[-1].layer.activation.middle or 0.0)
    if scores[int(given)] != max(scores):  # outputs that tie as written allow either class
        return "wrong"
    _, _, carried, wrong = attempt.verdicts[attempt.graph.output]
    return "carried" if (carried | wrong)[row].any() else "wrong" if rules.strict else "rounded"
