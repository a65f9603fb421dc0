"""One layer's inputs and weights, from a matrix product or from the many sums of a loop."""

from itertools import takewhile
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array, Integers, Matrix, Vector
from fwdcalc.importers.code.sums import Sums
from fwdcalc.importers.code.tape import Key


class SumGrid(NamedTuple):
    """Sums that together are `inputs @ weights + constant`."""

    inputs: Matrix  # (samples, terms)
    weights: Matrix  # (terms, neurons)
    constant: Vector
    side: int  # the factor that holds the inputs
    first: Sums
    cells: dict[Key, tuple[Integers, Integers]]  # the sample and the neuron of each value of each sum

    def replacements(self, values: Array) -> dict[Key, Array]:
        """What a tape needs to give the sums these values: a row for each sample, or for the first alone."""
        rows = np.vstack([values, np.full(self.weights.shape[1], np.nan)])
        last = len(rows) - 1
        return {key: rows[samples.clip(max=last), neurons] for key, (samples, neurons) in self.cells.items()}


def grids(sums: list[tuple[Key, Sums]], side: int, samples: int) -> list[SumGrid]:
    """Each way to read the first of these sums as a layer for at most so many samples, the longest first."""
    shapes = sums[0][1].left.shape, sums[0][1].right.shape
    sums = list(takewhile(lambda pair: (pair[1].left.shape, pair[1].right.shape) == shapes, sums))
    xs, ws = (np.array([each.rows(factor) for _, each in sums]) for factor in (side, 1 - side))
    # A matrix holds all of a layer's samples, or all of its neurons.
    by_sample, by_neuron = (xs, samples if len(xs[0]) == 1 else 1), (ws, len(ws) if len(ws[0]) == 1 else 1)
    found: dict[tuple[int, int], SumGrid | None] = {}
    for (outer, most_rounds), (inner, most_turns) in ((by_sample, by_neuron), (by_neuron, by_sample)):
        # The inner loop has come round when the outer factor changes, or else when its own comes back.
        for turns in (_leading(_equal(outer, outer[0])), 1 + _leading(~_equal(inner[1:], inner[0]))):
            turns = min(turns, most_turns)
            rounds, turn = np.divmod(np.arange(len(sums)), turns)
            fits = _equal(outer, outer[rounds * turns]) & _equal(inner, inner[turn]) & (rounds < most_rounds)
            places = list(zip(*((rounds, turn) if outer is xs else (turn, rounds)), strict=True))
            places = places[: _leading(fits) // turns * turns]
            if places and places[-1] not in found:
                found[places[-1]] = _grid(dict(zip(places, sums, strict=False)), side)
    return sorted(filter(None, found.values()), key=lambda grid: -len(grid.cells))


def _equal(matrices: Array, others: Array) -> Integers:
    return np.array((matrices == others).all(axis=(1, 2)))


def _leading(flags: Integers) -> int:
    """How many are true before the first that is false."""
    return int(np.argmin([*flags, False]))


def _grid(sums: dict[tuple[int, int], tuple[Key, Sums]], side: int) -> SumGrid | None:
    """The sums come by their turn in the loop over samples, and in that over neurons."""
    inputs = np.vstack([each.rows(side) for (_, neuron), (_, each) in sums.items() if not neuron])
    weights = np.vstack([each.rows(1 - side) for (sample, _), (_, each) in sums.items() if not sample]).T
    constants, cells = np.zeros((len(inputs), weights.shape[1])), {}
    for (sample, neuron), (key, each) in sums.items():
        cells[key] = sample + each.row_numbers(side), neuron + each.row_numbers(1 - side)
        constants[cells[key]] = each.constant
    is_by_neuron = (constants == constants[0]).all()
    return SumGrid(inputs, weights, constants[0], side, sums[0, 0][1], cells) if is_by_neuron else None
