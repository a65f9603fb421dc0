"""Many books set a perceptron's products against its threshold, as in `1.2 < 1.4, so 0`, and have no z."""

from collections.abc import Collection

import numpy as np

from fwdcalc.core.calculation import terms_of
from fwdcalc.core.noise import tidy_sum
from fwdcalc.core.sheet import Address
from fwdcalc.core.steps import A, Quantity, Z
from fwdcalc.read.answers.cells import Cells
from fwdcalc.read.answers.results import Stated


def before_thresholds(cells: Cells, at_their_word: Collection[Stated]) -> None:
    """Move each z to the cell of its products, if it has fewer faults there.

    In a network that has biases, those may just have been forgotten. So the sheet must show a comparison.
    """
    layers = cells.trace.network.layers
    sums = {cell: result for cell, (result, _) in cells.claims.items() if cell[0].step is Z}
    sums = {cell: result for cell, result in sums.items() if layers[cell[0].layer - 1].activation.is_step}
    gains = {cell: _gain(cells, cell, result) for cell, result in sums.items() if result not in at_their_word}
    shows_a_comparison = any(gain == 2 or sums[cell].is_compared for cell, gain in gains.items())
    for cell, gain in gains.items():
        result, layer, products = sums[cell], layers[cell[0].layer - 1], cells.source_of(cell)
        has_only_products = result.working and len(terms_of(result.sides[0])) <= layer.inputs
        wins_a_tie = result.is_compared or (has_only_products and not cells.agreement(products, result))
        if (layer.compares or shows_a_comparison) and (gain > 0 or (gain == 0 and wins_a_tie)):
            cells.move(cell, products)


def _gain(cells: Cells, cell: Address, result: Stated) -> int:
    """How many faults fewer a value has as the products: its own, and that of the a which follows it."""
    (quantity, row, column), layer = cell, cells.trace.network.layers[cell[0].layer - 1]
    a = cells.claims.get((Quantity(A, quantity.layer), row, column))

    def faults(place: Address, bias: float) -> int:
        z = tidy_sum(np.array(result.value), np.array(bias))
        is_off = not cells.agreement(place, result, is_strict=True)
        return is_off + bool(a and a.result.value != layer.activation(z))

    return faults(cell, 0) - faults(cells.source_of(cell), layer.bias[column])
