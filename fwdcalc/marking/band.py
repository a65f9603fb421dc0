"""The band: all that honest rounding can make of one step, by interval arithmetic.

Every product, sum, exponential and quotient may or may not have been rounded to the sheet's digits.
An interval is an array whose first axis holds its low and its high end.
"""

import math
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array, Mask
from fwdcalc.core.formula import evaluate, parse_formula
from fwdcalc.core.layer import Layer
from fwdcalc.core.own_activation import ON_ARRAYS
from fwdcalc.core.steps import XW, A, Quantity
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.written import Digits, Written

Interval = Array

MAX_DRIFT_UNITS, MAX_DRIFT = 40, 0.05  # of steps not shown, lest a deep network's band take in everything
_HAIR = 1e-6  # of a last digit: a float this near to a number of few digits is that number
_ROUNDED_TWICE = 0.56  # 0.445 goes up to 0.45, then to 0.5, then to 1
_OUTWARDS = np.array([-1.0, 1.0])
_EXACT_OPERATIONS = frozenset(("-", "if", "min", "max", "abs"))  # which give no new digits


class Band(NamedTuple):
    """One step, for each of several versions of the working: (versions, samples, neurons)."""

    centre: Array  # with no rounding since the last value written
    ends: Interval
    drifted: bool = False  # it has come through a step that the sheet does not show

    @classmethod
    def at(cls, values: Array) -> "Band":
        return cls(values, np.stack([values, values]))

    def then(self, steps: Steps, quantity: Quantity, digits: Digits) -> "Band":
        """The band of `quantity`, the next step, before it is written down."""
        centre, layer = steps.do(quantity, self.centre), steps.layer(quantity)
        if quantity.step == XW:
            ends = _sums(layer, self, digits)
        elif quantity.step != A:
            ends = steps.do(quantity, self.ends)
        elif (
            layer.activation.can_tie and layer.activation.is_exact
        ):  # nothing lies between the sides of a jump
            return Band.at(centre)
        else:
            ends = _activated(layer.activation, steps.settled(quantity, self.ends), digits)
        return Band(centre, hull(centre, *ends), self.drifted)

    def unseen(self, digits: Digits) -> "Band":
        """As carried on from a step that is not shown, which may have kept one decimal fewer."""
        most = np.minimum(MAX_DRIFT_UNITS * digits.unit, MAX_DRIFT * np.fmax(1, np.abs(self.centre)))
        ends = hull(
            *rounded_any_way(self.ends, digits), *_to_nearest(self.ends, np.minimum(10 * digits.unit, 0.01))
        )
        return Band(self.centre, np.clip(ends, self.centre - most, self.centre + most), drifted=True)

    def seen(self, written: Written, taken: Mask, digits: Digits) -> "Band":
        """As carried on where the values written are `taken`: as they stand, or with more digits."""
        values, unit = written.values, np.minimum(written.unit, digits.unit)
        fuller = np.clip(self.ends, values - written.unit, values + written.unit)
        fuller = np.where(
            self.holds(written, digits), fuller, np.stack([values - unit, values + unit])[:, None]
        )
        rest = self.unseen(digits)
        ends = np.where(taken, hull(values, *fuller), rest.ends)
        return Band(np.where(taken, values, self.centre), ends)

    def holds(self, written: Written, digits: Digits) -> Mask:
        """Where the value written could have come from this band."""
        ends = _to_either_side(self.ends, digits.unit)
        figure = _unit_of_figures(written.values, digits.figures)
        to_figures = np.abs(_to_nearest(written.values[None], figure)[0] - written.values) <= written.noise
        nearest = np.clip(written.values, *ends)
        near_enough: Mask = to_figures & (np.abs(written.values - nearest) <= figure / 2)
        return written.fits(nearest) | near_enough


def _sums(layer: Layer, inputs: Band, digits: Digits) -> Interval:
    """Each neuron's sum of products."""
    weights = layer.weights
    middle, radius = inputs.ends.mean(axis=0), np.ptp(inputs.ends, axis=0) / 2
    worst = radius @ np.abs(weights)
    # The roundings of unseen steps do not all push one way, so they add as squares.
    spread = np.sqrt(radius**2 @ weights**2) if inputs.drifted else worst
    if not layer.hand_sized:
        return np.stack([middle @ weights - spread, middle @ weights + spread])
    terms = middle[..., None] * weights  # (versions, samples, inputs, neurons)
    digits = Digits._make(each[:, None] for each in digits)
    radii = radius[..., None] * np.abs(weights) * np.nan_to_num(spread / worst)[..., None, :]
    low, high = rounded_any_way(np.stack([terms - radii, terms + radii]), digits).sum(axis=-2)
    # To significant figures, a running total can lose a digit that its terms have.
    totals = terms.cumsum(axis=-2)[..., 1:, :]
    figure = _unit_of_figures(np.minimum(np.abs(totals), 1), digits.figures)
    lost = np.abs(_to_nearest(totals[None], figure)[0] - totals)
    slop = np.where(figure > digits.unit, lost, 0).sum(axis=-2)
    return np.stack([low - slop, high + slop])


def _activated(activation: Activation, z: Interval, digits: Digits) -> Interval:
    """Any textbook's formula, worked at each end of z. One z serves wherever the formula has it."""
    if activation.is_exact and activation.increasing:
        return activation(z)
    operations = {name: partial(_operate, name, digits) for name in ON_ARRAYS}
    operations["number"] = partial(_constant, z.ndim)
    names = {name: _constant(z.ndim, value) for name, value in {"pi": math.pi, **activation.settings}.items()}
    results = []
    for shift in (0, z.max(axis=(0, -1), keepdims=True)) if activation.whole_row else (0,):
        names["z"] = np.stack([z - shift, z - shift])  # (ends of a rounding, ends of z, ...)
        if activation.whole_row:  # a neuron's share is least when its z is low and the others are high
            powers = operations["exp"](names["z"])
            others = powers.sum(axis=-1, keepdims=True) - powers
            names["S"] = rounded_any_way(powers + others[:, ::-1], digits, any_size=True)
        for formula in filter(None, (activation.formula, activation.other_formula)):
            results += [*np.broadcast_to(evaluate(parse_formula(formula), names, operations), (2, *z.shape))]
    return hull(*np.concatenate(results))


def _operate(name: str, digits: Digits, *operands: Interval) -> Interval:
    """Do any operation at every corner of its operands, each of which someone could have met.

    The intervals are a few digits wide, so between the corners a smooth function is all but straight.
    """
    result = hull(*(ON_ARRAYS[name](*corner) for corner in product(*operands)))
    return result if name in _EXACT_OPERATIONS else rounded_any_way(result, digits, any_size=True)


def _constant(axes: int, value: float) -> Interval:
    return np.full((2, *[1] * axes), value)


def rounded_any_way(ends: Interval, digits: Digits, any_size: bool = False) -> Interval:
    """Widen an interval to all that it may be rounded to, or cut short to.

    A term of a sum keeps the figures of a number below 10, or the sum could not have its decimals.
    """
    figure = _unit_of_figures(ends if any_size else np.minimum(np.abs(ends), 1), digits.figures)
    outwards = _OUTWARDS.reshape(2, *[1] * (ends.ndim - 1))
    reach = ends * outwards  # so that both ends are widened by making them larger
    in_decimals = np.floor(reach / digits.unit + np.where(reach < 0, 1 - _HAIR, _ROUNDED_TWICE)) * digits.unit
    in_figures = np.floor(reach / figure + 0.5 + _HAIR) * figure
    widened: Interval = np.fmax(reach, np.fmax(in_decimals, in_figures)) * outwards
    return widened


def _to_either_side(ends: Interval, unit: Array) -> Interval:
    """A result may be written with its last digit rounded either way; one that fits stays as it is."""
    low, high = ends / unit
    return hull(*ends, np.floor(low + _HAIR) * unit, np.ceil(high - _HAIR) * unit)


def _to_nearest(ends: Interval, unit: Array) -> Interval:
    """At a tie, each end goes outwards."""
    ties = np.array([0.5 - _HAIR, 0.5 + _HAIR])[: len(ends)].reshape(-1, *[1] * (ends.ndim - 1))
    nearest: Interval = np.floor(ends / unit + ties) * unit
    return nearest


def _unit_of_figures(values: Array, figures: Array) -> Array:
    unit: Array = 10.0 ** (np.floor(np.log10(np.abs(values))) + 1 - figures)
    return unit


def hull(*values: Array) -> Interval:
    """The least interval that holds them all. What could not be worked out, such as 0 / 0, is left out."""
    low = high = values[0]
    for each in values[1:]:
        low, high = np.fmin(low, each), np.fmax(high, each)
    return np.array([low, high], dtype=float)
