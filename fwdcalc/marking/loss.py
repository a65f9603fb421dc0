"""Marking the loss, which is made from the writer's own output, sample by sample and then in all."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Mask
from fwdcalc.core.loss import Loss, entropy_terms, loss_terms, probabilities
from fwdcalc.core.sheet import LOSS, SAMPLE_LOSS, Answer, Sheet
from fwdcalc.core.steps import Quantity, Z
from fwdcalc.marking.band import Interval, hull, rounded_any_way
from fwdcalc.marking.results import MarkedCell, Mistake, Rules, Verdict
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.written import MIN_FIGURES, Digits, Page, could_be_float32

MAX_CHANCE = 0.05  # a mistake is named only if the band is narrower than this share of the loss


class LossMistake(NamedTuple):
    id: str
    what: str
    advice: str
    factor: float  # by which it changes the loss


class MarkedLoss(NamedTuple):
    cells: list[MarkedCell]
    causes: list[tuple[Mistake, ...]]
    unexplained: int


def is_loss_required(steps: Steps, rules: Rules) -> bool:
    return steps.trace.has_loss and rules.require == "all" and rules.neuron is None


def mark_loss(
    steps: Steps, sheet: Sheet, page: Page, earlier: Sequence[MarkedCell], rules: Rules
) -> MarkedLoss:
    """`earlier` are the cells of the pass itself, already marked."""
    trace, loss = steps.trace, steps.trace.network.loss
    if loss is None or not trace.has_loss:
        return MarkedLoss([], [], 0)
    rows = np.array([rules.sample in (None, number) for number in trace.samples])
    tainted = np.isin(
        trace.samples, [cell.sample for cell in earlier if cell.verdict in ("wrong", "carried")]
    )
    lost_a_mark, any_work = any(cell.score == 0 for cell in earlier), any(cell.score for cell in earlier)
    cells, causes, unexplained = [], dict[tuple[Mistake, ...], None](), 0
    own_losses: dict[int, float] = {}  # as written, by row

    for quantity, answer, chosen in _asked(sheet, rows, is_loss_required(steps, rules)):
        true = loss.reduced(float(trace.losses[chosen].sum()), int(chosen.sum()))
        verdict: Verdict = "missing"
        if answer and answer.value is not None:
            band = _band(steps, loss, page, own_losses, chosen, _unit(answer, rules))
            verdict = _verdict(answer, true, band, bool(tainted[chosen].any()), rules)
            if verdict == "wrong" and not _is_in(answer, band, rules):
                found = _causes(answer, band, loss, steps, int(chosen.sum()), rules)
                causes |= dict.fromkeys([found] if found else [])
                unexplained += not found
                tainted |= chosen
            own_losses |= {int(chosen.argmax()): answer.value} if quantity == SAMPLE_LOSS else {}
        counts = rules.require in ("given", "finished") or (
            quantity == LOSS and is_loss_required(steps, rules)
        )
        earns = verdict in ("right", "rounded") or (verdict == "carried" and lost_a_mark and any_work)
        lost_a_mark, any_work = lost_a_mark or (counts and not earns), any_work or earns
        if counts or verdict != "missing":
            sample, score = int(chosen.argmax()) + 1, int(earns) if counts else None
            cells.append(MarkedCell(quantity, sample, 1, answer and answer.text, true + 0.0, verdict, score))
    return MarkedLoss(cells, list(causes), unexplained)


def _asked(sheet: Sheet, rows: Mask, required: bool) -> Iterator[tuple[Quantity, Answer | None, Mask]]:
    """Each loss to mark, with the samples that it is of."""
    for row, answer in enumerate(sheet.losses):
        if answer is not None:
            yield SAMPLE_LOSS, answer, np.arange(len(rows)) == row
    if sheet.loss is not None or required:
        yield LOSS, sheet.loss, rows


def _unit(answer: Answer, rules: Rules) -> float:
    """Of its last digit; a fraction has none."""
    return 0.0 if answer.decimals is None else 10.0 ** -min(max(answer.decimals, rules.min_decimals), 15)


def _band(
    steps: Steps, loss: Loss, page: Page, own_losses: dict[int, float], rows: Mask, unit: float
) -> Interval:
    """All that honest rounding can make of the loss of these samples, from the writer's own values."""
    activation, output, targets = (
        steps.trace.layers[-1].layer.activation,
        steps.order[-1],
        steps.trace.targets,
    )
    z = values = steps.trace.raw
    for quantity in steps.order:
        z, worked = values, steps.do(quantity, values)
        values = page[quantity].or_else(worked) if quantity in page else worked
    places = np.full((1, 1), -math.log10(unit or 1e-15))
    digits = Digits(places, np.maximum(places, MIN_FIGURES))

    outputs = hull(
        values, worked, *(() if output in page else rounded_any_way(np.stack([worked, worked]), digits))
    )
    if not {output, Quantity(Z, output.layer)} & page.keys():  # rounding that is not shown came before it too
        outputs = outputs + np.array([-0.5, 0.5]).reshape(2, 1, 1) * unit * (not activation.is_exact)
    if loss.entropy:
        p = probabilities(loss, activation, outputs, outputs)
        p = rounded_any_way(hull(*p), digits) if not activation.probability else np.clip(p, 0, 1)
        ends = entropy_terms(loss, np.log(p), np.log1p(-p), targets)
    else:
        ends = loss_terms(loss, activation, z, outputs, targets)
    exact = loss_terms(loss, activation, z, worked, targets)
    terms = rounded_any_way(hull(exact, *np.where(np.isfinite(ends), ends, exact)), digits)
    divisor = loss.divisor(targets.shape[1])
    losses = rounded_any_way(terms / divisor, digits).sum(
        axis=-1
    )  # each term may have been divided by itself
    for row, own in own_losses.items():
        losses[:, row] = min(losses[0, row], own), max(losses[1, row], own)
    total: Interval = losses[:, rows].sum(axis=1) * loss.reduced(1.0, int(rows.sum()))
    return total


def _is_in(answer: Answer, band: Interval, rules: Rules) -> bool:
    """Rounded or cut short, or worked in float32."""
    assert answer.value is not None
    unit, slack = _unit(answer, rules), rules.tolerance
    slack += (1e-6 if could_be_float32(np.array(answer.value), np.array(unit)) else 1e-13) * float(
        np.abs(band).max()
    )
    return bool(band[0] - 0.999 * unit - slack <= answer.value <= band[1] + unit / 2 + slack)


def _verdict(answer: Answer, true: float, band: Interval, tainted: bool, rules: Rules) -> Verdict:
    assert answer.value is not None
    if abs(answer.value - true) <= _unit(answer, rules) / 2 + 1e-13 * abs(true):
        return "right"
    if _is_in(answer, np.array([true, true]), rules) or (not tainted and _is_in(answer, band, rules)):
        return "wrong" if rules.strict else "rounded"
    return "carried" if _is_in(answer, band, rules) else "wrong"


def _causes(
    answer: Answer, band: Interval, loss: Loss, steps: Steps, samples: int, rules: Rules
) -> tuple[Mistake, ...]:
    """The mistakes that give this value, the simplest first."""
    if not np.ptp(band) + _unit(answer, rules) < MAX_CHANCE * band[0]:
        return ()
    found: dict[str, Mistake] = {}
    for id, what, advice, factor in _mistakes(loss, steps.trace.output.shape[1], samples):
        if factor != 1 and _is_in(answer, band * factor, rules):
            found.setdefault(id, Mistake(id, (len(steps.trace.layers),), f"In the loss, {what}.", advice))
    return tuple(found.values())


def _mistakes(loss: Loss, outputs: int, samples: int) -> Iterator[LossMistake]:
    advice = (
        f"For {loss.name}, take {loss.how_combined} over a sample's outputs, "
        f"and the {loss.reduction} over the samples."
    )
    over_outputs = {loss.divisor(outputs): ""}
    over_outputs.setdefault(
        1, "the half was left out" if loss.half else "the outputs' terms were not averaged"
    )
    if loss.power == 2 and not loss.entropy:
        over_outputs.setdefault(2, "half the sum was taken")
    over_outputs.setdefault(outputs, "the outputs' terms were averaged")
    if loss.power == 2 and not loss.entropy:
        over_outputs.setdefault(2 * outputs, "half the mean was taken")
    over_samples = {1.0: ""}
    if loss.reduction == "mean":
        over_samples.setdefault(samples, "the samples' losses were added up, and not averaged")
    else:
        over_samples.setdefault(1 / samples, "the samples' losses were averaged, and not added up")
    for (times, second), (divisor, first) in product(over_samples.items(), over_outputs.items()):
        what = "; and ".join(filter(None, [first, second]))
        yield LossMistake("loss-factor", what, advice, times * loss.divisor(outputs) / divisor)
    for base in (10, 2) if loss.entropy else ():
        advice = "Use ln, the natural logarithm; a calculator's log key is to base 10."
        yield LossMistake("log-base", f"logarithms were taken to base {base}", advice, 1 / math.log(base))
