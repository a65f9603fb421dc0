"""What code does with a layer's sums, found by running it again with other values in their place.

A ReLU whose z are all positive looks like no activation at all. With z on both sides of 0 it cannot hide.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array, Integers, Matrix, Vector
from fwdcalc.importers.code.grid import SumGrid
from fwdcalc.importers.code.sums import Site, Sums
from fwdcalc.importers.code.tape import Event, Key, Tape

WITHIN = 1e-5  # as far as float32 can be trusted
_Z = np.array([-0.8, 7.3, 0.0, -6.1, 1.9, 0.3])  # every neuron gets each of these, in one run or another

Run = Callable[[Tape], None]  # runs the code, and records it


class Probed(NamedTuple):
    """An operand or a result that changes with the first sample's sums."""

    kind: str  # of the operation that it goes into; empty for a result
    site: Site
    probed: Matrix  # (runs, those of its numbers that change)
    is_alone: bool  # no other operand changes

    @property
    def width(self) -> int:
        return int(self.probed.shape[1])

    def has(self, step: Matrix) -> Array:
        """For each neuron of a step, whether this holds its value."""
        mix = 1 / np.sqrt(2 + np.arange(len(step)))  # makes one number of all the runs, to sort by
        order = np.argsort(mixed := mix @ self.probed)
        beside = order[(np.searchsorted(mixed[order], mix @ step) - [[0], [1]]).clip(0, self.width - 1)]
        near = np.isclose(self.probed[:, beside], step[:, np.newaxis], WITHIN, WITHIN)
        return np.array(near.all(axis=0).any(axis=0))


class Probe(NamedTuple):
    sums: Matrix  # (runs, neurons), as they were given
    biases: list[Vector]  # what the code goes on to add to each, if anything; then zeros, for no bias
    values: list[Probed]  # in the order made
    reached: Key | None  # the first later sum that has a changed factor
    factors: list[Matrix]  # both of its factors, with a row for each run
    is_even: bool  # what is added is the same for each sample, as a bias is, and unlike targets
    has_bias: bool  # something is added, and alike for so many samples that it can be no target
    is_cut_short: bool  # the code may do more with them than was recorded

    @property
    def changed(self) -> list[int]:
        """How many numbers of each of those factors depend on the sums."""
        return [int(changing(each).sum()) if len(each) else 0 for each in self.factors]


def rerun(run: Run, replaced: Mapping[Key, Array], expected: Mapping[Key, Sums]) -> Tape:
    tape = Tape(replaced, expected)
    with suppress(Exception):  # the code may object to the other values; what it did until then still counts
        run(tape)
    return tape


def probe(grid: SumGrid, true: Tape, sums: Mapping[Key, Sums], run: Run) -> Probe:
    neurons = np.arange(grid.weights.shape[1])
    marks = 0.3701 + np.arange(min(8, len(grid.inputs)) * len(neurons)) / 97  # for the first few samples
    added = np.zeros((1, len(neurons)))
    if not grid.constant.any():
        tape = rerun(run, grid.replacements(marks.reshape(-1, len(neurons))), sums)
        added = _added(marks, tape, true, grid).reshape(-1, len(neurons))
    is_even = bool((added == added[0]).all())
    added = added[0] * is_even
    z = _Z[(np.arange(len(_Z))[:, np.newaxis] + neurons) % len(_Z)] * (1 + neurons / (4 * len(neurons)))
    tapes = [rerun(run, grid.replacements(row), sums) for row in z - added]
    reached = next((key for key in sums if any(key == tape.reached for tape in tapes)), None)
    keys = takewhile(lambda key: key != reached, true.events)
    values = [value for key in keys for value in _values([tape.events.get(key) for tape in tapes])]
    later = [tape.sums.get(reached, sums[reached]) for tape in tapes] if reached else []
    factors = [np.array([each.rows(side).ravel() for each in later]) for side in (0, 1)]
    biases, has_bias = [added, 0 * added][: 1 + added.any()], added.any() and len(grid.inputs) > 2
    return Probe(z - added, biases, values, reached, factors, is_even, bool(has_bias), true.is_full)


def _added(marks: Vector, tape: Tape, true: Tape, grid: SumGrid) -> Vector:
    """The first number that is added to each marked sum, taken from it, or is its threshold."""
    added = np.full(len(marks), np.nan)
    for key, (kind, site, operands, _) in tape.events.items():
        is_skip = len(site.texts) == 2 and site.texts[1] in grid.first.site.texts  # as in `x @ W + x`
        if kind in ("add", "sub", "compare") and len(operands) == 2 and not is_skip:
            left, right = np.broadcast_arrays(*operands)
            for own, other in ((left, right), (right, left))[: 1 if kind == "sub" else 2]:
                nearest = np.searchsorted(marks, own - 1e-4).clip(max=len(marks) - 1)
                found = np.isclose(marks[nearest], own, 1e-6, 0) & np.isnan(added[nearest])
                for before in true.events[key].operands if key in true.events else ():
                    found &= own != before if before.shape == own.shape else True  # a mark by chance
                added[nearest[found]] = other[found] if kind == "add" else 0 - other[found]
    return np.where(np.isnan(added), 0, added)


def _values(events: list[Event | None]) -> Iterator[Probed]:
    """What differs between the runs in one operation, if each of them has it."""
    runs = [[*event.operands, event.result] for event in events if event]
    has_one_shape = len({tuple(each.size for each in run) for run in runs}) == 1
    if events[0] and all(events) and has_one_shape:
        stacks = (np.array([each.ravel() for each in arrays]) for arrays in zip(*runs, strict=True))
        *operands, result = (stack[:, changing(stack)] for stack in stacks)
        kind, site, is_alone = events[0].kind, events[0].site, sum(each.size > 0 for each in operands) == 1
        yield from (Probed(kind, site, each, is_alone) for each in operands if each.size)
        yield from [Probed("", site, result, is_alone)] if result.size and kind != "show" else []


def changing(runs: Matrix) -> Integers:
    return np.array(~np.isclose(runs, runs[0], 0, 0, equal_nan=True).all(axis=0))
