"""The band: all that honest rounding can make of one step, found by working its term over intervals.

Every product, sum, exponential and quotient may or may not have been rounded to the sheet's digits.
An interval is an array whose first axis holds its low and its high end.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array, Mask
from fwdcalc.core.expression import Expression, Operation, Symbol, evaluate
from fwdcalc.core.formula import JUMPS
from fwdcalc.core.graph import AXIS, Graph, StepValues, spare_axis
from fwdcalc.core.own_activation import ON_ARRAYS, Operations, tidied
from fwdcalc.core.steps import Quantity, Recipe
from fwdcalc.marking.written import Digits, WrittenStep

Interval = Array

MAX_DRIFT_UNITS, MAX_DRIFT = 40, 0.05  # of steps not shown, lest a deep network's band take in everything
_FLOAT_ERROR = 1e-6  # of a last digit: a float this near to a number of few digits is that number
_ROUNDED_TWICE = 0.56  # added before flooring, so 0.44 can become 1: 0.445 goes to 0.45, to 0.5, and to 1
_EXACT_OPERATIONS = ("-", "if", "min", "max", "abs")  # which give no new digits
_TIDIED = tidied(ON_ARRAYS)


class Band(NamedTuple):
    """The range of one step, in each of several versions of the working."""

    centre: Array  # (versions, samples, neurons), with no rounding since the last value written
    ends: Interval  # (2, versions, samples, neurons)
    drifted: bool = False  # it has come through a step that the sheet does not show

    def after_hidden(self, digits: Digits) -> "Band":
        """The band as passed on from a step that is not shown, which may have kept one decimal fewer."""
        most = np.minimum(MAX_DRIFT_UNITS * digits.unit, MAX_DRIFT * np.fmax(1, np.abs(self.centre)))
        coarser = _to_nearest(self.ends, np.minimum(10 * digits.unit, 0.01))
        ends = hull(*_rounded_any_way(self.ends, digits), *coarser)
        return Band(self.centre, np.clip(ends, self.centre - most, self.centre + most), drifted=True)

    def after_shown(self, step: WrittenStep, taken: Mask, digits: Digits) -> "Band":
        """The band as passed on where the written values are `taken`, with the digits that they hide.

        Behind a value in the band, the calculator held a point of the band. Behind any other, anything near.
        """
        values, finest_unit = step.values, np.minimum(step.unit, digits.unit)
        points_of_band = np.clip(self.ends, values - step.unit, values + step.unit)
        anything_near = np.stack([values - finest_unit, values + finest_unit])[:, np.newaxis]  # all versions
        in_calculator = np.where(self.holds(step, digits), points_of_band, anything_near)
        ends = np.where(taken, hull(values, *in_calculator), self.after_hidden(digits).ends)
        return Band(np.where(taken, values, self.centre), ends)

    def holds(self, step: WrittenStep, digits: Digits) -> Mask:
        """Where the value written could have come from this band, rounded to decimals or to figures."""
        centre = np.clip(self.centre, *self.ends)  # it is infinite after an overflow, where they may not be
        rounded_down = np.floor(centre / digits.unit + _FLOAT_ERROR) * digits.unit
        rounded_up = np.ceil(centre / digits.unit - _FLOAT_ERROR) * digits.unit
        low, high = hull(*_to_decimals(self.ends, digits.unit), rounded_down, rounded_up)
        closest = np.clip(step.values, low, high)

        last_figure = _unit_of_figures(step.values, digits.figures)
        ends_there = np.abs(np.rint(step.values / last_figure) * last_figure - step.values) <= step.noise
        by_figures: Mask = ends_there & (np.abs(step.values - closest) <= last_figure / 2)
        return step.agrees_with(closest) | by_figures


def band_of(graph: Graph, quantity: Quantity, bands: Mapping[Quantity, Band], digits: Digits) -> Band:
    """The band of a step before it is written down, from the bands of its sources."""
    before = {source: bands[source] for source in graph.sources[quantity] if source in bands}
    if not before:  # it is made from what is given, which is exact and has one version
        first = graph.sources[quantity][0]
        given = graph.given[first][np.newaxis]
        before = {first: Band(given, np.stack([given, given]))}
    centre = graph.work(quantity, {source: band.centre for source, band in before.items()})
    drifted, recipe = any(band.drifted for band in before.values()), graph.recipes[quantity]
    if recipe.is_product and not graph.trace.network.layers[quantity.layer - 1].hand_sized:
        # Nobody rounds the products of a large layer one by one, so only its inputs' widths count.
        widths = (graph.moved(quantity, source, np.ptp(band.ends, axis=0)) for source, band in before.items())
        reach = 2 * sum(widths)
        return Band(centre, np.stack([centre - reach, centre + reach]), drifted)
    ends = _possible_values(graph, quantity, _corners(before), digits, drifted)
    return Band(centre, hull(np.where(np.isfinite(centre), centre, np.nan), *ends), drifted)


def _corners(bands: Mapping[Quantity, Band]) -> dict[Quantity, Array]:
    """Each source at each corner, along a new first axis. A corner picks the low or the high end of each."""
    corners = list(product(*(band.ends for band in bands.values())))
    return {source: np.stack([corner[index] for corner in corners]) for index, source in enumerate(bands)}


def _possible_values(
    graph: Graph, quantity: Quantity, corners: StepValues, digits: Digits, drifted: bool
) -> Iterable[Array]:
    """Some values of a step, among which are its least and its greatest."""
    recipe, term, operands = graph.recipes[quantity], graph.term(quantity), graph.operands(quantity, corners)
    if recipe.activation and recipe.activation.is_exact and recipe.activation.increasing:
        return graph.work(quantity, corners)  # it has nothing to round, and its ends are at the corners
    on_three_axes = Digits(*(np.expand_dims(each, spare_axis(quantity)) for each in digits))
    intervals = _Intervals(recipe, on_three_axes)
    if recipe.summed_over:
        candidates = list(intervals.sum(term, operands, drifted))
    else:  # the low and the high end, at each corner, by each way of working
        candidates = [each for low, high in intervals.each_way(term, operands) for each in (*low, *high)]
    return [each.squeeze(spare_axis(quantity)) for each in candidates]


class _Intervals(NamedTuple):
    """Interval arithmetic for one step. Its arrays are (2, corners, versions, samples, inputs, neurons)."""

    recipe: Recipe
    digits: Digits

    def each_way(self, term: Expression, operands: dict[str, Array]) -> Iterator[Interval]:
        """The term, not yet rounded, by each of an activation's formulas, and after a softmax's shift."""
        g, letter = self.recipe.activation, next(iter(operands))  # an activation has just the one, its z
        formulas = [term, g.term(Symbol(letter), g.other_formula)] if g and g.other_formula else [term]
        largest = operands[letter].max(axis=(0, -1), keepdims=True)  # over the corners and the neurons
        for formula, shift in product(formulas, [0, largest] if self.recipe.whole_row else [0]):
            names = self._names(operands | {letter: operands[letter] - shift})
            if isinstance(formula, Operation):
                parts = (evaluate(part, names, self._operations()) for part in formula.operands)
                yield self._unrounded(formula.name, *parts)
            else:
                yield evaluate(formula, names, self._operations())

    def sum(self, term: Expression, operands: dict[str, Array], drifted: bool) -> Interval:
        """The sum of a step's terms, each at its own worst corner. The result has no axis of corners."""
        assert self.recipe.summed_over
        axis, terms = AXIS[self.recipe.summed_over], evaluate(term, self._names(operands), self._operations())
        if (divisor := self.recipe.divisor(terms.shape[axis])) != 1:  # each term may be divided by itself
            terms = _rounded_any_way(terms / divisor, self.digits)
        low, high = hull(*terms[0], *terms[1]).sum(axis, keepdims=True)
        least, most = hull(*terms.mean(axis=0))  # each term without its rounding, as its sources move it
        margin = _lost_in_running_totals((least + most) / 2, axis, self.digits)
        margin = margin - _cancelled((most - least) / 2, axis) if drifted else margin
        return np.stack([low - margin, high + margin])

    def _names(self, operands: dict[str, Array]) -> dict[str, Interval]:
        """The interval that each letter of a term stands for, and a softmax's total S."""
        names = {letter: _point(values) for letter, values in operands.items()}
        if self.recipe.whole_row:  # a neuron's share is least when its own z is low and the others' are high
            powers = self._operate("exp", *names.values())
            others = powers.sum(axis=-1, keepdims=True) - powers
            at_the_other_corner = others[:, ::-1]  # with one source, there are just two
            names["S"] = _rounded_any_way(powers + at_the_other_corner, self.digits, any_size=True)
        return names

    def _operations(self) -> Operations:
        return {**{name: partial(self._operate, name) for name in ON_ARRAYS}, "number": _point}

    def _operate(self, name: str, *operands: Interval) -> Interval:
        result = self._unrounded(name, *operands)
        if name in _EXACT_OPERATIONS or (name == "+" and (result[0] == result[1]).all()):
            return result
        return _rounded_any_way(result, self.digits, any_size=not self.recipe.is_product)

    def _unrounded(self, name: str, *operands: Interval) -> Interval:
        """An operation at each end of its operands. Over a few digits, any smooth function is straight."""
        has_jumps = self.recipe.activation and self.recipe.activation.has_jumps
        operation = (_TIDIED if has_jumps else ON_ARRAYS)[name]
        result = hull(*(operation(*ends) for ends in product(*operands)))
        if has_jumps and name in JUMPS:  # nothing lies between the two sides of a jump
            return np.where(np.ptp(result, axis=(0, 1)) == 0, result, np.nan)
        if name == "×":  # a target of 0 leaves out its logarithm, even of 0
            result = np.where((operands[0] == 0).all(axis=0) | (operands[1] == 0).all(axis=0), 0, result)
        return np.where(np.isinf(result) & (name == "ln"), np.nan, result)


def _cancelled(errors: Array, axis: int) -> Array:
    """How much of the terms' errors cancels in their sum. Independent errors add as squares."""
    return errors.sum(axis, keepdims=True) - np.sqrt((errors**2).sum(axis, keepdims=True))


def _lost_in_running_totals(terms: Array, axis: int, digits: Digits) -> Array:
    """What a sum can lose when it is kept to significant figures, as its total outgrows its terms."""
    totals = np.delete(terms.cumsum(axis), 0, axis)
    figure = _unit_of_figures(np.minimum(np.abs(totals), 1), digits.figures)
    lost = np.where(figure > digits.unit, np.abs(np.rint(totals / figure) * figure - totals), 0)
    return lost.sum(axis, keepdims=True)


def _point(values: Array | float) -> Interval:
    return np.stack([np.array(values, ndmin=5)] * 2)


def _rounded_any_way(ends: Interval, digits: Digits, any_size: bool = False) -> Interval:
    """Widen an interval to all that it may be rounded to, or cut short to.

    A term of a sum keeps the figures of a number below 10, or the sum could not have its decimals.
    """
    figure = _unit_of_figures(ends if any_size else np.minimum(np.abs(ends), 1), digits.figures)
    in_figures = _to_nearest(ends, figure)
    return hull(*_to_decimals(ends, digits.unit), *in_figures)


def _to_decimals(ends: Interval, unit: Array) -> Interval:
    """Widen an interval to all that it may be cut short to, or be rounded to in one step or in several."""
    outwards = np.array([-1.0, 1.0]).reshape(2, *[1] * (ends.ndim - 1))
    flipped = ends * outwards  # so that both ends are widened by making them larger
    is_nearer_zero = flipped < 0  # cutting short moves that end, and rounding up moves the other
    rounded = np.floor(flipped / unit + np.where(is_nearer_zero, 1 - _FLOAT_ERROR, _ROUNDED_TWICE)) * unit
    return np.fmax(flipped, rounded) * outwards


def _to_nearest(ends: Interval, unit: Array) -> Interval:
    """Each end rounded to the nearest unit, and outwards at a tie."""
    low, high = ends / unit + 0.5
    return np.stack([np.floor(low - _FLOAT_ERROR), np.floor(high + _FLOAT_ERROR)]) * unit


def _unit_of_figures(values: Array, figures: Array) -> Array:
    """The size of each value's last digit, if it has so many significant figures."""
    return 10.0 ** (np.floor(np.log10(np.abs(values))) + 1 - figures)


def hull(*values: Array) -> Interval:
    """The least interval that holds them all. What could not be worked out, such as 0 / 0, is left out."""
    low = high = values[0]
    for each in values[1:]:
        low, high = np.fmin(low, each), np.fmax(high, each)
    return np.array([low, high], dtype=float)
