"""Replaying a pass with fewer decimals carried than the sheet has, which no band allows for.

Someone may look z up in a table of two decimals, or write A in full and go on from 0.73. Each such
habit gives one exact set of numbers, so a sheet either follows it or does not.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array, Mask
from fwdcalc.core.expression import evaluate
from fwdcalc.core.graph import AXIS, Graph, StepValues
from fwdcalc.core.own_activation import ON_ARRAYS, by_formula
from fwdcalc.core.steps import Quantity
from fwdcalc.marking.written import WrittenSteps

MAX_CARRIED = 4  # decimals; the band of a step that is not shown allows for one fewer than the sheet's
VARIED_LAYERS = 3  # the last few may each have their own decimals
MANY_VALUES = 4  # too many to follow a habit by chance
MAX_CELLS = 500_000  # in one step of all the replays together
_NEAREST, _CUT_SHORT = 0.5 + 1e-7, 1e-7  # added before the digits are dropped; the hair is for float noise
_ALL = math.inf  # as a number of decimals


class Habit(NamedTuple):
    """One way of working. To replay many at once, each field is an array with a value for each."""

    sums: Any = (_ALL,) * VARIED_LAYERS  # the decimals kept of a layer's sums, from the last layer back
    results: Any = (_ALL,) * VARIED_LAYERS  # and of its other steps
    products: Any = _ALL
    exponentials: Any = _ALL
    e: Any = math.e
    rounding: Any = _NEAREST
    retypes: Any = True  # it goes on from the values as written, and not from the calculator's


def replays(graph: Graph, written: WrittenSteps, min_decimals: int, coarsest: int) -> dict[Quantity, Mask]:
    """For each written step, the cells that each habit reproduces: (habits, samples, neurons).

    Products and exponentials may have one decimal fewer than the `coarsest` step of the sheet, or
    fewer still if that gives nearly all of a sheet with many values.
    """
    order = graph.up_to(next(reversed(written)))
    habits = _habits(min_decimals, most=max(1, MAX_CELLS // graph.largest))
    last_layer, reproduced = max(quantity.layer for quantity in order), {}
    passed_on: dict[Quantity, Array] = {}
    for quantity in order:
        values = _by_each_habit(graph, quantity, passed_on, habits)
        if step := written.get(quantity):
            reproduced[quantity] = step.agrees_with(values)
            stays_in_calculator = reproduced[quantity] & ~habits.retypes
            values = np.where(step.shown & ~stays_in_calculator, step.values, values)
        if graph.is_rounded_by_hand(quantity):
            values = _carried_on(graph, quantity, values, habits, layers_back=last_layer - quantity.layer)
        passed_on[quantity] = values

    shown = sum(step.shown.sum() for step in written.values())
    missed = shown - sum(cells.sum(axis=(1, 2), keepdims=True) for cells in reproduced.values())
    is_usual = np.minimum(habits.products, habits.exponentials) >= min(coarsest, MAX_CARRIED) - 1
    is_credible = is_usual | ((shown >= MANY_VALUES) & (missed < shown / 4))
    return {quantity: cells & is_credible for quantity, cells in reproduced.items()}


def _carried_on(graph: Graph, quantity: Quantity, values: Array, habits: Habit, layers_back: int) -> Array:
    """A step to the decimals that each habit keeps of it."""
    is_sum = quantity.layer and not graph.recipes[quantity].activation
    decimals = (habits.sums if is_sum else habits.results)[..., min(layers_back, VARIED_LAYERS - 1)]
    return _kept(quantity, values, decimals, habits.rounding)


def _kept(quantity: Quantity, values: Array, decimals: Array, added: Array | float = _NEAREST) -> Array:
    """The values to so many decimals; but nobody rounds a small gradient away, nor its products."""
    is_too_small = (quantity.step.phase == "gradient") & (np.abs(values) < 10.0 ** (1 - decimals))
    return np.where(is_too_small, values, shortened(values, decimals, added))


def _by_each_habit(graph: Graph, quantity: Quantity, passed_on: StepValues, habits: Habit) -> Array:
    """One step by each habit, with its products or its exponentials rounded."""
    recipe, g = graph.recipes[quantity], graph.recipes[quantity].activation
    values = np.broadcast_to(graph.work(quantity, passed_on), (len(habits.e), *graph.trace.shape(quantity)))
    operands = graph.operands(quantity, passed_on)
    if recipe.summed_over and recipe.is_product and graph.trace.network.layers[quantity.layer - 1].hand_sized:
        terms = evaluate(graph.term(quantity), operands, ON_ARRAYS)
        kept = _kept(quantity, terms, habits.products[..., np.newaxis])
        return kept.sum(axis=AXIS[recipe.summed_over]) / recipe.divisor(1)
    if not g or g.is_exact or g.has_jumps:
        return values

    def exp(power: Array) -> Array:
        return shortened(habits.e[..., np.newaxis] ** power, habits.exponentials[..., np.newaxis])

    by_hand = by_formula(g, exp=exp)(*operands.values())[..., 0, :]
    return np.where(np.isfinite(by_hand), by_hand, values)


@cache
def _habits(min_decimals: int, most: int) -> Habit:
    """The commonest habits, side by side: each field is (habits, 1, 1), and then any layers."""
    habits = list(dict.fromkeys(_each_habit(range(min_decimals, MAX_CARRIED + 1))))[:most]
    return Habit._make(np.array(field)[:, np.newaxis, np.newaxis] for field in zip(*habits, strict=True))


def _each_habit(few: range) -> Iterator[Habit]:
    """Each way to carry a `few` decimals, the commonest first."""

    def throughout(sums: float, results: float, **others: Any) -> Habit:
        return Habit((sums,) * VARIED_LAYERS, (results,) * VARIED_LAYERS, **others)

    for of_sums, of_results in product([*few, _ALL], repeat=2):
        yield throughout(of_sums, of_results)
    for decimals in few:
        yield throughout(decimals, decimals, retypes=False)
        yield throughout(decimals, decimals, rounding=_CUT_SHORT)
    for decimals, extra in product(few, (0, 1)):  # parts of a step are rounded, and it may keep one more
        for parts in (["products"], ["exponentials"], ["products", "exponentials"]):
            yield throughout(decimals + extra, decimals + extra, **dict.fromkeys(parts, decimals))
    for e, retypes, kept in product((2.718, 2.72), (False, True), (_ALL, MAX_CARRIED, MAX_CARRIED + 1)):
        yield throughout(kept, kept, e=e, retypes=retypes)
    for of_each_layer in product(few, repeat=VARIED_LAYERS):
        yield Habit(of_each_layer, of_each_layer)


def shortened(values: Array, decimals: Array | int, added: Array | float = _NEAREST) -> Array:
    """The values to so many decimals, rounded as on paper unless less is `added` first."""
    scale = 10.0**decimals
    kept = np.copysign(np.floor(np.abs(values) * scale + added) / scale, values)
    return np.where(np.isfinite(kept), kept, values)
