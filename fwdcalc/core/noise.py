"""Hiding float noise, so that 0.1 + 0.2 - 0.3 is shown as 0 and not as 5.6e-17.

A sum of products of short decimals has a known number of decimals. If the float's error is under
half of the last one, rounding there gives the exact result. That is what people are shown, what
sheets are marked against, and what gradients start from. The pass uses it only where an activation jumps.
"""

from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np

from fwdcalc.core.arrays import Array, Matrix, Vector
from fwdcalc.core.trace import LayerTrace, Trace

EPSILON = 2.0**-52
MAX_DECIMALS = 30
_PAPER = Context(prec=400, rounding=ROUND_HALF_UP)  # room for 1e308 with all its decimals


def as_decimal(value: float) -> Decimal:
    """The decimal that a float stands for: its 15 reliable digits."""
    return Decimal(f"{value:.15g}")


def paper_round(value: float, decimals: int) -> Decimal:
    """Round to `decimals` places, with ties away from zero, and never to -0.

    So 2.675 is 2.68, as on paper. Python gives 2.67, because the float nearest to 2.675 lies a hair below it.
    """
    number = as_decimal(value)
    if number.adjusted() + 1 + decimals >= 15:  # every digit is wanted, so none is dropped as noise
        number = Decimal(repr(float(value)))
    rounded = number.quantize(Decimal(1).scaleb(-decimals), context=_PAPER)
    return rounded if rounded else rounded.copy_abs()


@np.errstate(all="ignore")
def decimals_of(values: Array) -> Array:
    """3 for 0.125 and -2 for 500; infinity for a fraction of more than 12 digits, such as 1/3."""
    last = 11 - np.floor(np.log10(np.abs(values)))  # the place of the twelfth digit
    scaled = values * 10.0**last
    digits = np.rint(scaled)
    trailing_zeros = (digits.astype(np.int64)[..., np.newaxis] % 10 ** np.arange(1, 12) == 0).sum(axis=-1)
    is_short = np.abs(digits - scaled) <= 4 * EPSILON * np.abs(scaled)
    otherwise = np.where(values == np.rint(values), 0, np.inf)
    return np.where(is_short, last - trailing_zeros, otherwise)


@np.errstate(all="ignore")
def denoised(values: Array, decimals: Array, error: Array) -> Array:
    """Values that truly have these decimals, without their error wherever that is certain."""
    rounded = np.rint(values * 10.0**decimals) / 10.0**decimals
    certain = (error < 10.0**-decimals / 2) & (np.abs(rounded - values) <= error)
    cancelled = np.isinf(decimals) & (np.abs(values) < error)  # as in 1/3 × 0.3 - 0.1
    return np.where(certain, rounded, np.where(cancelled, 0.0, values))


@np.errstate(all="ignore")
def tidy(result: Array, of_terms: Array | float = 0.0) -> Array:
    """One operation's result without its noise. A sum has the noise of the size `of_terms` too."""
    size = np.abs(result) + of_terms
    return denoised(result, 12 - np.floor(np.log10(size)), 4 * EPSILON * size)


def tidy_sum(first: Array, second: Array) -> Array:
    return tidy(first + second, np.abs(first))


def exact_sum(
    total: Matrix, inputs: Matrix, weights: Matrix, bias: Vector, drift: Matrix | float = 0.0
) -> Matrix:
    """`total` is inputs @ weights + bias, but for float noise and for any `drift` that its inputs brought."""
    size = (EPSILON * np.abs(inputs)) @ np.abs(weights) + EPSILON * np.abs(bias)
    error = (len(weights) + 2) * size + drift
    of_products = decimals_of(inputs).max(axis=1, keepdims=True) + decimals_of(weights).max(axis=0)
    return denoised(total, np.maximum(of_products, decimals_of(bias)), error)


def exactly_normalized(raw: Matrix, subtract: Vector, divide: Vector) -> Matrix:
    """(raw - subtract) / divide, where 100.1 - 100 is 0.1, and not 0.09999999999999432."""
    decimals = np.maximum(decimals_of(raw), decimals_of(subtract))
    x = denoised(raw - subtract, decimals, 2 * EPSILON * np.maximum(np.abs(raw), np.abs(subtract))) / divide
    return denoised(x, decimals_of(x), 4 * EPSILON * np.abs(x))


@np.errstate(all="ignore")
def without_noise(trace: Trace) -> Trace:
    """The trace as people are shown it. No value moves by more than the error of its float."""
    layers = []
    x = inputs = inputs_without_noise(trace)
    for traced in trace.layers:
        layers.append(layer_without_noise(traced, inputs))
        inputs = layers[-1].A
    return trace._replace(X=x, layers=tuple(layers))


def inputs_without_noise(trace: Trace) -> Matrix:
    if trace.network.normalize and trace.network.layers[0].is_kept_exact:
        return exactly_normalized(trace.raw, *trace.network.normalize)
    return trace.X


def layer_without_noise(traced: LayerTrace, inputs: Matrix) -> LayerTrace:
    """A layer's trace without its noise, given its `inputs` without theirs."""
    layer = traced.layer
    if not layer.is_kept_exact:
        return traced._replace(inputs=inputs)
    drift = np.abs(traced.inputs - inputs) @ np.abs(layer.weights)
    product = exact_sum(traced.XW, inputs, layer.weights, np.zeros(1), drift)
    z = exact_sum(traced.Z, inputs, layer.weights, layer.bias, drift)
    return LayerTrace(layer, inputs, product, z, layer.activation(z))
