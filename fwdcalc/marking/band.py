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
from fwdcalc.core.graph import AXIS, Graph, StepValues, along_axes, spare_axis
from fwdcalc.core.own_activation import ON_ARRAYS, as_on_paper
from fwdcalc.core.steps import Quantity, Recipe
from fwdcalc.marking.written import Digits, WrittenStep

Interval = Array

MAX_DRIFT_UNITS, MAX_DRIFT = 40, 0.05  # of steps not shown, lest a deep network's band take in everything
_HAIR = 1e-6  # of a last digit: a float this near to a number of few digits is that number
_ROUNDED_TWICE = 0.56  # 0.445 goes up to 0.45, then to 0.5, then to 1
_EXACT_OPERATIONS = ("-", "if", "min", "max", "abs")  # which give no new digits
_ON_PAPER = as_on_paper(ON_ARRAYS)


class Band(NamedTuple):
    """The range of one step, in each of several versions of the working: (versions, samples, neurons)."""

    centre: Array  # with no rounding since the last value written
    ends: Interval
    drifted: bool = False  # it has come through a step that the sheet does not show

    def unseen(self, digits: Digits) -> "Band":
        """The band as passed on from a step that is not shown, which may have kept one decimal fewer."""
        most = np.minimum(MAX_DRIFT_UNITS * digits.unit, MAX_DRIFT * np.fmax(1, np.abs(self.centre)))
        coarser = _to_nearest(self.ends, np.minimum(10 * digits.unit, 0.01))
        ends = hull(*_rounded_any_way(self.ends, digits), *coarser)
        return Band(self.centre, np.clip(ends, self.centre - most, self.centre + most), drifted=True)

    def seen(self, step: WrittenStep, taken: Mask, digits: Digits) -> "Band":
        """The band as passed on where the written values are `taken`, perhaps with digits not shown."""
        values, unit = step.values, np.minimum(step.unit, digits.unit)
        as_worked = np.clip(self.ends, values - step.unit, values + step.unit)
        within_one_unit = np.stack([values - unit, values + unit])[:, np.newaxis]
        with_hidden_digits = np.where(self.holds(step, digits), as_worked, within_one_unit)
        ends = np.where(taken, hull(values, *with_hidden_digits), self.unseen(digits).ends)
        return Band(np.where(taken, values, self.centre), ends)

    def holds(self, step: WrittenStep, digits: Digits) -> Mask:
        """Where the value written could have come from this band, rounded to decimals or to figures."""
        units = np.clip(self.centre, *self.ends) / digits.unit  # the centre's last digit may go either way
        either_way = np.floor(units + _HAIR) * digits.unit, np.ceil(units - _HAIR) * digits.unit
        nearest = np.clip(step.values, *hull(*_to_decimals(self.ends, digits.unit), *either_way))
        figure = _unit_of_figures(step.values, digits.figures)
        is_in_figures = np.abs(np.rint(step.values / figure) * figure - step.values) <= step.noise
        holds: Mask = step.fits(nearest) | (is_in_figures & (np.abs(step.values - nearest) <= figure / 2))
        return holds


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
    """A corner is one choice of the low or the high end for each source. They lie along a new first axis."""
    corners = list(product(*(band.ends for band in bands.values())))
    return {source: np.stack([corner[index] for corner in corners]) for index, source in enumerate(bands)}


def _possible_values(
    graph: Graph, quantity: Quantity, corners: StepValues, digits: Digits, drifted: bool
) -> Iterable[Array]:
    """Some values of a step, among which are its least and its greatest."""
    recipe, term, operands = graph.recipes[quantity], graph.term(quantity), graph.operands(quantity, corners)
    if recipe.activation and recipe.activation.is_exact and recipe.activation.increasing:
        return graph.work(quantity, corners)  # it has nothing to round, and its ends are at the corners
    intervals = _Intervals(recipe, Digits(*(along_axes(quantity, quantity, each) for each in digits)))
    if recipe.summed_over:
        ends = list(intervals.sum(intervals.rounded(term, operands), drifted))
    else:
        ends = [corner for way in intervals.each_way(term, operands) for end in way for corner in end]
    return [end.squeeze(spare_axis(quantity)) for end in ends]


class _Intervals(NamedTuple):
    """Interval arithmetic for one step. Its arrays are (2, corners, versions, samples, inputs, neurons)."""

    recipe: Recipe
    digits: Digits

    def each_way(self, term: Expression, operands: dict[str, Array]) -> Iterator[Interval]:
        """The term, not yet rounded, by each textbook's way of working it."""
        g, (letter, z) = self.recipe.activation, next(iter(operands.items()))
        terms = [term, g.term(Symbol(letter), g.other_formula)] if g and g.other_formula else [term]
        shifts = [0, z.max(axis=(0, -1), keepdims=True)] if self.recipe.whole_row else [0]
        for each, shift in product(terms, shifts):
            names = self._names(operands | {letter: z - shift})
            if isinstance(each, Operation):
                parts = (evaluate(part, names, self._operations()) for part in each.operands)
                yield self._unrounded(each.name, *parts)
            else:
                yield evaluate(each, names, self._operations())

    def rounded(self, term: Expression, operands: dict[str, Array]) -> Interval:
        return evaluate(term, self._names(operands), self._operations())

    def sum(self, terms: Interval, drifted: bool) -> Interval:
        """The sum of a step's terms, each at its own worst corner. The result has no axis of corners."""
        assert self.recipe.summed_over
        axis = AXIS[self.recipe.summed_over]
        if (divisor := self.recipe.divisor(terms.shape[axis])) != 1:  # each term may be divided by itself
            terms = _rounded_any_way(terms / divisor, self.digits)
        lows, highs = terms  # of each term, at each corner
        low, high = hull(*lows, *highs).sum(axis, keepdims=True)
        least, most = hull(*(lows + highs) / 2)  # of each term over the corners, but for its own rounding
        wider = _lost_in_running_totals((least + most) / 2, axis, self.digits)
        narrower = _cancelled((most - least) / 2, axis) if drifted else 0
        return np.stack([low - wider + narrower, high + wider - narrower])

    def _names(self, operands: dict[str, Array]) -> dict[str, Interval]:
        names = {letter: _point(values) for letter, values in operands.items()}
        if self.recipe.whole_row:  # a neuron's share is least when its own z is low and the others' are high
            powers = self._operate("exp", *names.values())
            others = powers.sum(axis=-1, keepdims=True) - powers
            at_the_opposite_corner = others[:, ::-1]  # in reverse order, each corner has its opposite
            names["S"] = _rounded_any_way(powers + at_the_opposite_corner, self.digits, any_size=True)
        return names

    def _operations(self) -> dict[str, partial[Interval]]:
        return {name: partial(self._operate, name) for name in ON_ARRAYS} | {"number": partial(_point)}

    def _operate(self, name: str, *operands: Interval) -> Interval:
        result = self._unrounded(name, *operands)
        if name in _EXACT_OPERATIONS or (name == "+" and (result[0] == result[1]).all()):
            return result
        return _rounded_any_way(result, self.digits, any_size=not self.recipe.is_product)

    def _unrounded(self, name: str, *operands: Interval) -> Interval:
        """An operation at each end of its operands. Over a few digits, any smooth function is straight."""
        can_tie = self.recipe.activation and self.recipe.activation.can_tie
        operation = (_ON_PAPER if can_tie else ON_ARRAYS)[name]
        result = hull(*(operation(*ends) for ends in product(*operands)))
        if can_tie and name in JUMPS:  # nothing lies between the two sides of a jump
            return np.where(np.ptp(result, axis=(0, 1)) == 0, result, np.nan)
        if name == "×":  # a target of 0 leaves out its logarithm, even of 0
            result = np.where((operands[0] == 0).all(axis=0) | (operands[1] == 0).all(axis=0), 0, result)
        return np.where(np.isinf(result) & (name == "ln"), np.nan, result)


def _cancelled(errors: Array, axis: int) -> Array:
    """How much of the terms' errors cancels in their sum. Independent errors add as squares."""
    cancelled: Array = errors.sum(axis, keepdims=True) - np.sqrt((errors**2).sum(axis, keepdims=True))
    return cancelled


def _lost_in_running_totals(terms: Array, axis: int, digits: Digits) -> Array:
    """What a sum can lose when it is kept to significant figures, as its total outgrows its terms."""
    totals = np.delete(terms.cumsum(axis), 0, axis)
    figure = _unit_of_figures(np.minimum(np.abs(totals), 1), digits.figures)
    lost = np.where(figure > digits.unit, np.abs(np.rint(totals / figure) * figure - totals), 0)
    in_all: Array = lost.sum(axis, keepdims=True)
    return in_all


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
    reach = ends * outwards  # so that both ends are widened by making them larger
    rounded = np.floor(reach / unit + np.where(reach < 0, 1 - _HAIR, _ROUNDED_TWICE)) * unit
    widened: Interval = np.fmax(reach, rounded) * outwards
    return widened


def _to_nearest(ends: Interval, unit: Array) -> Interval:
    """Each end rounded to the nearest unit, and outwards at a tie."""
    low, high = ends / unit + 0.5
    rounded: Interval = np.stack([np.floor(low - _HAIR), np.floor(high + _HAIR)]) * unit
    return rounded


def _unit_of_figures(values: Array, figures: Array) -> Array:
    unit: Array = 10.0 ** (np.floor(np.log10(np.abs(values))) + 1 - figures)
    return unit


def hull(*values: Array) -> Interval:
    """The least interval that holds them all. What could not be worked out, such as 0 / 0, is left out."""
    low = high = values[0]
    for each in values[1:]:
        low, high = np.fmin(low, each), np.fmax(high, each)
    return np.array([low, high], dtype=float)
