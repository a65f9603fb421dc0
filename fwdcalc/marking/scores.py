"""From verdicts to marks. One slip costs one mark, and follow-through is for work really done."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from fwdcalc.core.arrays import Mask
from fwdcalc.core.prediction import chosen_classes
from fwdcalc.core.sheet import CLASS, Sheet
from fwdcalc.core.steps import XW, A, Quantity, X, Z, input_of
from fwdcalc.marking.diagnosis import Explanation, cells_of
from fwdcalc.marking.results import MarkedCell, Rules, Verdict
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.verdicts import Verdicts, count_wrong
from fwdcalc.marking.written import Page, Written

Place = tuple[Quantity, int, int]  # a step, a sample and a neuron

MAX_FOR_ONE_MATCH = 3  # among more values, a single one that is sound may be so by luck


def required_cells(steps: Steps, quantity: Quantity, rules: Rules) -> Mask:
    """The cells that must be there even if the sheet leaves them out."""
    samples, neurons = steps.trace.value(quantity).shape
    is_output = quantity == steps.order[-1]
    wanted = {"given": False, "finished": is_output, "output": is_output, "all": quantity.step.asked}
    rows = [rules.sample in (None, number) for number in range(1, samples + 1)]
    columns = [rules.neuron in (None, number) for number in range(1, neurons + 1)]
    return np.outer(rows, columns) & wanted[rules.require]


def marked_cells(
    steps: Steps,
    sheet: Sheet,
    page: Page,
    verdicts: Verdicts,
    explanations: Sequence[Explanation],
    rules: Rules,
) -> Iterator[MarkedCell]:
    """Every cell that was given or is required, in the order of the pass.

    A carried cell scores only if the slip behind it has already cost a mark.
    """
    flawless = not count_wrong(verdicts)
    trivial = {} if flawless else {quantity: _made_trivial(steps, page, quantity) for quantity in page}
    by_step = () if flawless else _own_work(steps, page, verdicts, cells_of(page, explanations), trivial)
    own_work = [(sound, shown) for sound, shown in by_step if sound]
    worked = flawless or bool(own_work)
    by_luck = len(own_work) == 1 and all(sound == 1 and of > MAX_FOR_ONE_MATCH for sound, of in own_work)
    debts = _Debts(steps, _slips(page, verdicts, explanations))
    for quantity in steps.order:
        debts.go_on_to(quantity)
        required = required_cells(steps, quantity, rules)
        if rules.require == "finished":  # a loss comes after the output, so its writer did not stop short
            required[
                [bool(sheet.loss or (sheet.losses and sheet.losses[row])) for row in range(len(required))]
            ] = False
        is_copied = quantity == X and not steps.trace.network.normalize
        given_counts = rules.require == "given" or (rules.require == "finished" and not is_copied)
        if quantity not in sheet.steps and not required.any():
            continue
        for (row, column), true in np.ndenumerate(steps.trace.value(quantity)):
            answer = sheet.steps[quantity][row][column] if quantity in sheet.steps else None
            counts = bool(required[row, column]) or (given_counts and answer is not None)
            verdict = verdicts[quantity].at(row, column) if quantity in verdicts else "missing"
            if verdict == "missing" and not counts:
                continue
            earns = verdict in ("right", "rounded")
            if verdict == "carried":
                earns = not (debts.charged(row, column, counts) or trivial[quantity][row, column] or by_luck)
            elif verdict == "wrong":
                earns = debts.is_paid_for(row, column, counts)
            elif earns:
                debts.clear(row, column)
            given, score = answer and answer.text, int(earns and worked) if counts else None
            yield MarkedCell(quantity, row + 1, column + 1, given, float(true) + 0.0, verdict, score)
    for cell in _classes(steps, sheet, page, verdicts, rules):
        yield cell._replace(score=cell.score * worked if cell.score is not None else None)


class _Debts:
    """Errors in values that are not required have cost nothing yet. They are followed to those that are."""

    def __init__(self, steps: Steps, slips: dict[Place, int]) -> None:
        self._steps, self._slips, self._quantity = steps, slips, steps.order[0]
        self._paid: set[int] = set()
        self._spoilt: dict[int, Mask] = {}  # by each slip, and under 0 by all other errors

    def go_on_to(self, quantity: Quantity) -> None:
        self._quantity = quantity
        self._spoilt = {slip: self._steps.reached(quantity, cells) for slip, cells in self._spoilt.items()}

    def clear(self, row: int, column: int) -> None:
        for cells in self._spoilt.values():
            cells[row, column] = False

    def is_paid_for(self, row: int, column: int, counts: bool) -> bool:
        """Of a wrong cell. One miscopied weight is in every sample's sum, and is paid for by the first."""
        self.clear(row, column)
        slip = self._slips.get((self._quantity, row, column), 0)
        was_paid = slip in self._paid
        if not counts:
            shape = self._steps.trace.value(self._quantity).shape
            self._spoilt.setdefault(slip, np.zeros(shape, dtype=bool))[row, column] = True
        elif slip:
            self._paid.add(slip)
        return was_paid

    def charged(self, row: int, column: int, counts: bool) -> bool:
        """Whether a carried cell must pay for an error behind it."""
        owing = {slip for slip, cells in self._spoilt.items() if cells[row, column]} - self._paid
        if counts:
            self._paid |= owing - {0}
            self.clear(row, column)
        return bool(owing)


def has_too_few_decimals(page: Page, asked: int) -> bool:
    """Whether most values that needed rounding are shorter than asked. A dropped zero does not count."""
    short = full = 0
    for written in page.values():
        rounded, has_enough = written.shown & written.needed_rounding, written.typed_decimals >= asked
        lost_a_digit = np.abs(written.expected - written.values) >= 10.0**-asked
        short += int((rounded & ~has_enough & lost_a_digit).sum())
        full += int((rounded & has_enough).sum())
    return short > full


def _slips(page: Page, verdicts: Verdicts, explanations: Sequence[Explanation]) -> dict[Place, int]:
    """For each cell that a slip has spoilt, the number of that slip.

    A lone neuron that is off alike in every sample has one slip in its bias, whatever that was.
    """
    slips = [each.cells for each in explanations if each.suspects[0].kind.is_slip]
    for quantity, explained in cells_of(page, explanations).items():
        wrong = verdicts[quantity].wrong
        is_lone = quantity.step == Z and wrong.any(axis=0).sum() == 1
        if is_lone and not explained.any() and page[quantity].is_off_by_neuron:
            slips.append({quantity: wrong})
    return {
        (quantity, row, column): number
        for number, steps in enumerate(slips, 1)
        for quantity, cells in steps.items()
        for row, column in np.argwhere(cells).tolist()
    }


def _made_trivial(steps: Steps, page: Page, quantity: Quantity) -> Mask:
    """The cells that take no work from this writer's values: z is 0 or saturated, or every input is 0."""
    written, layer = page[quantity], steps.layer(quantity)
    trivial = np.zeros_like(written.shown)
    sums_shown = quantity.step == A and Quantity(Z, quantity.layer) in page
    if not sums_shown and (inputs := page.get(input_of(quantity.layer))):
        trivial |= (inputs.values == 0).all(axis=1, keepdims=True)
    if quantity.step == A:
        z, g = written.source, layer.activation
        trivial |= np.ptp(z, axis=1, keepdims=True) == 0 if g.whole_row else z == 0
        if g.whole_row or g.flat_beyond:
            trivial |= written.is_whole & (np.abs(g(2 * z) - written.values) < written.unit)
    return trivial


def _own_work(
    steps: Steps,
    page: Page,
    verdicts: Verdicts,
    explained: Mapping[Quantity, Mask],
    trivial: Mapping[Quantity, Mask],
) -> Iterator[tuple[int, int]]:
    """How many of each step's values came through this problem's own weights, and how many it has."""
    values = np.concatenate([written.values[written.shown] for written in page.values()])
    if len(values) > 2 and (values == values[0]).all():
        return
    for quantity, written in page.items():
        right, rounded, carried, _ = verdicts[quantity]
        sound = right | rounded | (carried & ~trivial[quantity])
        sound |= explained[quantity] & _took_products(steps, quantity, written)
        sound |= quantity.step == Z and written.is_off_by_neuron
        source = Quantity(Z if quantity.step == A else XW, quantity.layer)
        if quantity.step.asked and source in page:  # then anyone's numbers could be carried through it
            is_news = ~verdicts[source].right & ~written.is_whole
            sound = np.where(page[source].shown, right & is_news, sound)
        yield int(sound.sum()), int(written.shown.sum())


def unworked_start(
    steps: Steps, page: Page, verdicts: Verdicts, explanations: Sequence[Explanation]
) -> Quantity | None:
    """The first step shown, if at most one lucky value of its layer came from the problem's own inputs."""
    layers = [quantity for quantity in page if quantity.layer]
    if not layers or not verdicts[layers[0]].wrong.any():
        return None
    explained, worked = cells_of(page, explanations), np.zeros_like(page[layers[0]].shown)
    for quantity in (each for each in layers if each.layer == layers[0].layer):
        written, (right, rounded, carried, _) = page[quantity], verdicts[quantity]
        sound = right | rounded | (quantity == layers[0]) & (carried | explained[quantity])
        worked |= sound & _took_products(steps, quantity, written) | (
            quantity.step == Z and written.is_off_by_neuron
        )
    return None if worked.sum() > (page[layers[0]].shown.sum() > MAX_FOR_ONE_MATCH) else layers[0]


def _took_products(steps: Steps, quantity: Quantity, written: Written) -> Mask:
    """A zero fits many a mistake, and so does what the bias gives by itself."""
    layer = steps.layer(quantity)
    bare = {Z: layer.bias, A: layer.activation(layer.bias)}.get(quantity.step, np.zeros(1))
    took: Mask = (written.values != 0) & ~written.fits(bare)
    return took


def _classes(
    steps: Steps, sheet: Sheet, page: Page, verdicts: Verdicts, rules: Rules
) -> Iterator[MarkedCell]:
    """A class is right, or else it may be the one that the writer's own output gives."""
    if not sheet.classes:
        return
    last, output = steps.trace.layers[-1], steps.order[-1]
    true = chosen_classes(last.layer, last.Z, last.A)
    for row, answer in enumerate(sheet.classes):
        if answer is None:
            continue
        verdict: Verdict = "missing" if answer.value is None else "wrong"
        if answer.value == true[row]:
            verdict = "right"
        elif output in page and answer.value in _classes_given_by(steps, page[output], row):
            went_wrong = (verdicts[output].wrong | verdicts[output].carried)[row].any()
            verdict = "carried" if went_wrong else "wrong" if rules.strict else "rounded"
        score = int(verdict not in ("wrong", "missing")) if rules.require in ("given", "finished") else None
        yield MarkedCell(CLASS, row + 1, 1, answer.text, int(true[row]), verdict, score)


def _classes_given_by(steps: Steps, output: Written, row: int) -> list[int]:
    """Outputs that tie as they are written allow either class."""
    values, middle = output.or_else(output.expected)[row], steps.trace.layers[-1].layer.activation.middle
    if len(values) == 1:
        values = np.array([middle or 0.0, values[0]])
    return np.flatnonzero(values == values.max()).tolist()
