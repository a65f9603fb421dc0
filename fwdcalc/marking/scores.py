"""From verdicts to marks. One slip costs one mark, and follow-through is for work really done.

A cell is *counted* if it is worth a mark, and *earned* if it gets that mark. It is *sound* if it is right,
rounded or carried; *trivial* if it took no work from the writer's own values; and *worked* if it shows work
on this problem's own numbers. A sheet with no worked cell earns nothing.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from fwdcalc.core.arrays import Array, Mask
from fwdcalc.core.graph import Graph, StepMasks, count
from fwdcalc.core.prediction import chosen_classes
from fwdcalc.core.sheet import Sheet
from fwdcalc.core.steps import CLASS, WEIGHTS, XW, Quantity, Z
from fwdcalc.marking.diagnosis import Cause, accounted_for
from fwdcalc.marking.results import MarkedCell, Rules, Verdict
from fwdcalc.marking.verdicts import Attempt

MAX_FOR_ONE_MATCH = 3  # among more values, a single one that is sound may be so by luck


def marked_cells(attempt: Attempt, sheet: Sheet, causes: Sequence[Cause], rules: Rules) -> list[MarkedCell]:
    """Every cell that was given or is required, in the order of the pass, and then the classes."""
    graph, counted = attempt.graph, counted_cells(attempt.graph, sheet, rules)
    earned, has_worked = {quantity: step.shown for quantity, step in attempt.written.items()}, True
    if attempt.wrong_count:
        worked = _worked_cells(attempt, causes)
        earned, has_worked = _earned_cells(attempt, counted, causes, worked), count(worked) > 0
    cells = []
    for quantity in graph.order:
        step, true = attempt.written.get(quantity), (graph.trace.value(quantity) + 0.0).tolist()  # never -0
        for i, j in np.argwhere(counted[quantity] | (step.shown if step else False)).tolist():
            answer = sheet.steps[quantity][i][j] if quantity in sheet.steps else None
            verdict = attempt.verdicts[quantity].at(i, j) if step else "missing"
            is_earned = bool(step and has_worked and earned[quantity][i, j])
            score = int(is_earned) if counted[quantity][i, j] else None
            text, line = (answer.text, answer.line) if answer else (None, 0)
            cells.append(MarkedCell(quantity, i + 1, j + 1, text, true[i][j], verdict, score, line))
    return [*cells, *_marked_classes(attempt, sheet, rules, has_worked)]


def counted_cells(graph: Graph, sheet: Sheet, rules: Rules) -> dict[Quantity, Mask]:
    """The cells of each step that are worth a mark: those that are required, and by some rules all given."""
    given = {each: np.array([[*map(bool, row)] for row in rows]) for each, rows in sheet.steps.items()}
    asked = [each for each in graph.asked if rules.asks_for_gradients or not each.step.is_backward]
    ending = [graph.output]
    if not any(each.step.is_backward for each in given):  # it stopped early, so dW and W_new are due too
        ending += [each for each in asked if each.step.of is WEIGHTS]
    by_rule = {"given": [], "output": [graph.output], "finished": ending, "all": asked}
    counted = {each: _narrowed(graph, each, rules) & (each in by_rule[rules.require]) for each in graph.order}
    if rules.require == "finished":  # whoever gives a later step, such as the loss, did not stop short
        for later in given.keys() & graph.order[graph.order.index(graph.output) + 1 :]:
            axis = 1 if "sample" in later.step.axes else None
            counted[graph.output] &= ~given[later].any(axis=axis, keepdims=True)
    for number, layer in enumerate(graph.trace.network.layers, 1):
        products, z = Quantity(XW, number), Quantity(Z, number)
        if layer.activation.is_step and products in given:  # a perceptron's products stand for its z
            counted[products] = counted[z] & given[products] & ~given.get(z, np.False_)
            counted[z] &= ~counted[products]
    for quantity in given.keys() & graph.order:
        if rules.require == "given" or (rules.require == "finished" and not graph.is_copied(quantity)):
            counted[quantity] |= given[quantity]
    return counted


def has_too_few_decimals(attempt: Attempt, asked: int) -> bool:
    """Whether most sound values that needed rounding are shorter than asked, and not by a dropped zero."""
    short = full = 0
    for quantity, step in attempt.written.items():
        has_enough = step.typed_decimals >= asked
        lost_a_digit = np.abs(step.expected - step.values) >= 10.0**-asked
        short += int((step.needed_rounding & ~has_enough & lost_a_digit & ~attempt.wrong[quantity]).sum())
        full += int((step.needed_rounding & has_enough).sum())
    return short > full


def _narrowed(graph: Graph, quantity: Quantity, rules: Rules) -> Mask:
    """The cells that `--sample` and `--neuron` leave. A step without that axis has none left."""
    cells = np.ones(graph.trace.shape(quantity), dtype=bool)
    rows, columns = np.indices(cells.shape) + 1
    if rules.sample:
        cells &= (rows == rules.sample) & ("sample" in quantity.step.axes)
    if rules.neuron:
        cells &= (columns == rules.neuron) & ("neuron" in quantity.step.axes)
    return cells


def _earned_cells(
    attempt: Attempt, counted: StepMasks, causes: Sequence[Cause], worked: StepMasks
) -> dict[Quantity, Mask]:
    """The written cells that earn their mark, if they are worth one, on a sheet that has wrong ones."""
    earned = {quantity: step.shown.copy() for quantity, step in attempt.written.items()}
    not_slips = attempt.wrong
    for slip in _slips(attempt, causes):
        not_slips = {each: cells & ~slip.get(each, np.False_) for each, cells in not_slips.items()}
        if paying := next(_paying_for(attempt, counted, slip), None):
            quantity, cells = paying
            earned[quantity].flat[cells.argmax()] = False  # the first cell pays for them all
    for quantity, cells in _paying_for(attempt, counted, not_slips):
        earned[quantity] &= ~cells
    trivial = _trivial_cells(attempt)
    values_in_worked_steps = sum(attempt.written[each].shown.sum() for each in worked if worked[each].any())
    is_by_luck = count(worked) == 1 and values_in_worked_steps > MAX_FOR_ONE_MATCH
    for quantity, verdicts in attempt.verdicts.items():
        earned[quantity] &= ~(verdicts.carried & (trivial[quantity] | is_by_luck))
    return earned


def _slips(attempt: Attempt, causes: Sequence[Cause]) -> Iterator[StepMasks]:
    """The cells that each slip spoilt. A lone neuron off alike in every sample has one in its bias."""
    yield from (cause.cells for cause in causes if cause.is_slip)
    for quantity, wrong in attempt.wrong.items():
        is_explained = any(cause.cells[quantity].any() for cause in causes)
        if wrong.any(axis=0).sum() == 1 and not is_explained and attempt.written[quantity].is_off_by_neuron:
            yield {quantity: wrong}


def _paying_for(attempt: Attempt, counted: StepMasks, wrong: StepMasks) -> Iterator[tuple[Quantity, Mask]]:
    """The cells that lose a mark for wrong ones.

    An error in a cell that is worth no mark flows on, through carried or hidden cells, to the next that is.
    """
    unpaid: dict[Quantity, Mask] = {}
    for quantity in attempt.graph.order:
        errors = attempt.graph.reached(quantity, unpaid)
        if step := attempt.written.get(quantity):
            errors &= attempt.verdicts[quantity].carried | ~step.shown
            errors |= wrong.get(quantity, np.False_)
            if (paying := errors & step.shown & counted[quantity]).any():
                yield quantity, paying
            errors &= ~paying
        unpaid[quantity] = errors


def _marked_classes(attempt: Attempt, sheet: Sheet, rules: Rules, has_worked: bool) -> Iterator[MarkedCell]:
    last = attempt.graph.trace.layers[-1]
    true = chosen_classes(last.layer, last.Z, last.A).tolist()
    for row, (answer,) in enumerate(sheet.steps.get(CLASS, [])):
        if answer:
            is_right = answer.value == true[row]
            verdict = "right" if is_right else _other_class(attempt, row, answer.value, rules)
            score = int(verdict not in ("wrong", "missing") and has_worked)
            counted = score if rules.require in ("given", "finished") else None
            yield MarkedCell(CLASS, row + 1, 1, answer.text, true[row], verdict, counted, answer.line)


def _other_class(attempt: Attempt, row: int, given: float | None, rules: Rules) -> Verdict:
    """A class that is not the true one may be the one that the writer's own output gives."""
    output = attempt.written.get(attempt.graph.output)
    if given is None:
        return "missing"
    if output is None:
        return "wrong"
    scores = output.filled(output.expected)[row].tolist()
    if len(scores) == 1:  # a lone output is set against the middle of its range
        scores.insert(0, attempt.graph.trace.layers[-1].layer.activation.middle or 0.0)
    if given not in np.flatnonzero(scores == np.max(scores)):  # outputs that tie as written allow either
        return "wrong"
    _, _, carried, wrong = attempt.verdicts[attempt.graph.output]
    if (carried | wrong)[row].any():
        return "carried"
    return "wrong" if rules.strict else "rounded"


def _trivial_cells(attempt: Attempt) -> dict[Quantity, Mask]:
    """The cells that take no work: scaling the writer's earlier values does not change them.

    Doubling finds inputs that are all 0, and a saturated curve. Going forward they are negated too,
    so that relu(-2) = 0 still counts as work. A gradient of 0 behind it does not.
    """
    negated, doubled = _with_sources_times(attempt, -1), _with_sources_times(attempt, 2)
    trivial: dict[Quantity, Mask] = {}
    for quantity, step in attempt.written.items():
        scaled = [doubled[quantity]] if quantity.step.is_backward else [doubled[quantity], negated[quantity]]
        trivial[quantity] = np.abs(np.array(scaled) - step.expected).max(axis=0) <= 1e-12
        if (g := attempt.graph.recipes[quantity].activation) and (g.whole_row or g.flat_beyond):
            trivial[quantity] |= step.is_whole & step.agrees_with(doubled[quantity])
    return trivial


def _worked_cells(attempt: Attempt, causes: Sequence[Cause]) -> dict[Quantity, Mask]:
    """The cells that came through this problem's own weights, rightly or by one of these causes."""
    values = np.concatenate([step.values[step.shown] for step in attempt.written.values()])
    is_flat = len(values) > 2 and (values == values[0]).all()
    explained, trivial, worked = accounted_for(attempt, causes), _trivial_cells(attempt), {}
    from_nothing = _with_sources_times(attempt, 0)
    for quantity, step in attempt.written.items():
        right, rounded, carried, wrong = attempt.verdicts[quantity]
        shows_work = right | rounded | (carried & ~trivial[quantity])
        if step.is_off_by_neuron:  # only its biases are at fault
            shows_work[:] = True
        if 2 * explained[quantity].sum() > wrong.sum():  # among guesses, a few may fit by luck
            took_inputs = (step.values != 0) & ~step.agrees_with(from_nothing[quantity])
            shows_work |= explained[quantity] & took_inputs
        can_count = not is_flat and not attempt.graph.is_copied(quantity)
        worked[quantity] = _without_mere_activations(attempt, quantity, shows_work) & can_count
    return worked


def unworked_start(attempt: Attempt, causes: Sequence[Cause]) -> Quantity | None:
    """The first step written, if no more of its layer came from the problem's inputs than luck would give."""
    first = next((quantity for quantity in attempt.written if quantity.layer), None)
    if first is None or not attempt.wrong[first].any():
        return None
    worked = _worked_cells(attempt, [cause for cause in causes if cause.is_alone])
    steps = [quantity for quantity in attempt.written if quantity.layer == first.layer]
    steps = [q for q in steps if q.step.axes == first.step.axes and q.step.phase == first.step.phase]
    is_worked = np.any([worked[each] & (attempt.written[each].values != 0) for each in steps], axis=0)
    given = attempt.written[first].values[attempt.written[first].shown]
    if len(given) <= MAX_FOR_ONE_MATCH:
        lucky = 0
    else:
        lucky = len(given) // 2 if (given == np.rint(given)).all() else 1  # small whole numbers often agree
    return first if is_worked.sum() <= lucky else None


def _without_mere_activations(attempt: Attempt, quantity: Quantity, shows_work: Mask) -> Mask:
    """`shows_work`, without each a whose z is written, since anyone's z can go through a sigmoid.

    One is kept: a right a after a z that is not right. That shows work which its z does not.
    """
    graph, source = attempt.graph, attempt.graph.sources[quantity][0]
    if source not in attempt.written or graph.recipes[quantity].is_product or quantity.step.is_backward:
        return shows_work
    has_source = graph.reached(quantity, {source: attempt.written[source].shown})
    has_right_source = graph.reached(quantity, {source: attempt.verdicts[source].right})
    is_right = attempt.verdicts[quantity].right & ~attempt.written[quantity].is_whole
    return np.where(has_source, is_right & ~has_right_source, shows_work)


def _with_sources_times(attempt: Attempt, factor: float) -> dict[Quantity, Array]:
    """What each step would come to, if the values that the writer began it from were scaled."""

    def scaled(quantity: Quantity, result: Array) -> Array:
        if step := attempt.written.get(quantity):
            return np.where(step.shown, factor * step.values, result)
        return factor * result if quantity == attempt.graph.order[0] else result

    return attempt.graph.walk(scaled)
