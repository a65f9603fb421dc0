"""Which of a sheet's values took real work on this problem, so that follow-through goes to no others."""

from collections.abc import Sequence

import numpy as np

from fwdcalc.core.arrays import Array, Mask
from fwdcalc.core.graph import StepMasks
from fwdcalc.core.steps import Quantity
from fwdcalc.marking.diagnosis import Cause, cells_of
from fwdcalc.marking.verdicts import Attempt

MAX_FOR_ONE_MATCH = 3  # among more values, a single one that is sound may be so by luck


def trivial_cells(attempt: Attempt) -> dict[Quantity, Mask]:
    """The cells that take no work from this writer's own values.

    If negating those changes nothing, they are all 0. If doubling them does not, they saturate the step.
    """
    negated, doubled, trivial = _with_sources_times(attempt, -1), _with_sources_times(attempt, 2), {}
    for quantity, step in attempt.written.items():
        g = attempt.graph.recipes[quantity].activation
        can_saturate = bool(g and (g.whole_row or g.flat_beyond))
        is_saturated = can_saturate & step.is_whole & step.fits(doubled[quantity])
        trivial[quantity] = np.isclose(negated[quantity], step.expected, rtol=0, atol=1e-12) | is_saturated
    return trivial


def worked_cells(attempt: Attempt, causes: Sequence[Cause]) -> dict[Quantity, Mask]:
    """The cells that came through this problem's own weights, rightly or by one of these causes."""
    values = np.concatenate([step.values[step.shown] for step in attempt.written.values()])
    is_flat = len(values) > 2 and (values == values[0]).all()
    explained, trivial, worked = cells_of(attempt, causes), trivial_cells(attempt), {}
    from_nothing = _with_sources_times(attempt, 0)
    for quantity, step in attempt.written.items():
        right, rounded, carried, wrong = attempt.verdicts[quantity]
        is_sound = right | rounded | (carried & ~trivial[quantity]) | step.is_off_by_neuron
        if 2 * explained[quantity].sum() > wrong.sum():  # among guesses, a few may fit by luck
            took_inputs = (step.values != 0) & ~step.fits(from_nothing[quantity])
            is_sound |= explained[quantity] & took_inputs
        can_count = not is_flat and not attempt.graph.is_copied(quantity)
        worked[quantity] = _beyond_its_source(attempt, quantity, is_sound) & can_count
    return worked


def is_by_luck(attempt: Attempt, worked: StepMasks) -> bool:
    """Whether all the work that there is, is one value among several."""
    found = [quantity for quantity, cells in worked.items() for _ in range(cells.sum())]
    return len(found) == 1 and attempt.written[found[0]].shown.sum() > MAX_FOR_ONE_MATCH


def unworked_start(attempt: Attempt, causes: Sequence[Cause]) -> Quantity | None:
    """The first step written, if no more of its layer came from the problem's inputs than luck would give."""
    first = next((quantity for quantity in attempt.written if quantity.layer), None)
    if first is None or not attempt.wrong[first].any():
        return None
    worked = worked_cells(attempt, [cause for cause in causes if cause.is_alone])
    steps = [quantity for quantity in attempt.written if quantity.layer == first.layer]
    is_worked = np.any([worked[each] & (attempt.written[each].values != 0) for each in steps], axis=0)
    given = attempt.written[first].values[attempt.written[first].shown]
    lucky = len(given) // 2 if (given == np.rint(given)).all() else 1  # small whole numbers often agree
    return first if is_worked.sum() <= (lucky if len(given) > MAX_FOR_ONE_MATCH else 0) else None


def _beyond_its_source(attempt: Attempt, quantity: Quantity, is_sound: Mask) -> Mask:
    """Anyone's z can go through a sigmoid, so an a whose z is shown is no work of its own.

    But a right a beside a wrong z shows that the true z was worked, and then miscopied.
    """
    graph, source = attempt.graph, attempt.graph.sources[quantity][0]
    if source not in attempt.written or graph.recipes[quantity].is_product:
        return is_sound
    has_source = graph.reached(quantity, {source: attempt.written[source].shown})
    has_right_source = graph.reached(quantity, {source: attempt.verdicts[source].right})
    is_right = attempt.verdicts[quantity].right & ~attempt.written[quantity].is_whole
    return np.where(has_source, is_right & ~has_right_source, is_sound)


def _with_sources_times(attempt: Attempt, factor: float) -> dict[Quantity, Array]:
    """What each step would come to, if the values that the writer began it from were scaled."""

    def scaled(quantity: Quantity, result: Array) -> Array:
        if step := attempt.written.get(quantity):
            return np.where(step.shown, factor * step.values, result)
        return factor * result if quantity == attempt.graph.order[0] else result

    return dict(attempt.graph.walk(scaled))
