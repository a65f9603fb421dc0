"""Many books set a perceptron's products against its threshold, as in `1.2 < 1.4, so 0`, and have no z."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from fwdcalc.core.calculation import terms_of
from fwdcalc.core.layer import Layer
from fwdcalc.core.noise import tidy_sum
from fwdcalc.core.sheet import Address, Review
from fwdcalc.core.steps import XW, A, Quantity, Z
from fwdcalc.read.answers.cells import Cells
from fwdcalc.read.answers.results import Stated

OTHER_THRESHOLD = "{number} is set against {other:g}, which is not its threshold."


def before_thresholds(cells: Cells, at_their_word: Collection[Stated]) -> None:
    """Move the z to the cells of their products, if the sheet has fewer faults so. A writer has one habit.

    In a network that has biases, those may just have been forgotten. So the sheet must show a comparison.
    """
    layers = cells.trace.network.layers
    sums = {cell: result for cell, (result, _) in cells.claims.items() if cell[0].step is Z}
    sums = {cell: result for cell, result in sums.items() if layers[cell[0].layer - 1].activation.is_step}
    gains = [_gain(cells, cell, result) for cell, result in sums.items()]
    shows_a_comparison = 2 in gains or any(result.compared_with for result in sums.values())
    for cell, result in sums.items():
        layer = layers[cell[0].layer - 1]
        is_the_habit = sum(gains) > 0 and (layer.compares or shows_a_comparison)
        is_whole_sum = result in at_their_word or _has_bias(result, layer, cell[2])
        if (is_the_habit or result.compared_with) and not is_whole_sum:
            cells.move(cell, cells.source_of(cell))


def other_thresholds(cells: Cells, results: Iterable[Stated]) -> Iterator[Review]:
    """The sums that are set against a number which is not their threshold, there or where repeated."""
    layers = cells.trace.network.layers
    sums = [(cell, each) for cell, (each, _) in cells.claims.items() if cell[0].step is XW]
    for result in (each for each in results if each.compared_with):
        same = ((layers[q.layer - 1], j) for (q, _, j), each in sums if each.value == result.value)
        limits = [-layer.bias[j] for layer, j in same if layer.activation.is_step]
        if limits and not np.isclose(limits, result.compared_with, atol=0.005).any():
            reason = OTHER_THRESHOLD.format(number=result.answer.text, other=result.compared_with)
            yield Review(reason, result.answer.line)


def _gain(cells: Cells, cell: Address, result: Stated) -> float:
    """How many faults fewer a value has as the products: its own, and that of the a which follows it."""
    (quantity, row, column), layer = cell, cells.trace.network.layers[cell[0].layer - 1]
    a = cells.claims.get((Quantity(A, quantity.layer), row, column))
    zs = tidy_sum(np.array(result.value), np.array([0, layer.bias[column]]))  # as it stands, and as products
    a_is_off, a_would_be_off = (bool(a and a.result.value != each) for each in layer.activation(zs))
    is_z = cells.agreement(cell, result, is_strict=True) > 0
    is_products = cells.agreement(cells.source_of(cell), result) > 0
    if result.working and not (is_products or _has_bias(result, layer, column)):  # they are, but wrong
        return a_is_off - a_would_be_off + 0.5
    return is_products - is_z + a_is_off - a_would_be_off


def _has_bias(result: Stated, layer: Layer, column: int) -> bool:
    """Whether its working has a term besides the products."""
    sums = [terms_of(side) for side in result.sides]
    lone = (term.value for terms in sums if terms[1:] for term in terms if len(term.numbers) == 1)
    return any(len(terms) > layer.inputs for terms in sums) or layer.bias[column] in lone
