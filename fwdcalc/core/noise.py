"""Float noise: how large it can be, and how to take it out of a sum of short decimals."""

import numpy as np

from fwdcalc.core.arrays import Array, Matrix, Vector

EPSILON = 2.0**-52


def sum_error(inputs: Array, weights: Matrix, bias: Vector | float) -> Array:
    """A bound on the rounding error in each cell of `inputs @ weights + bias`."""
    size = (EPSILON * np.abs(inputs)) @ np.abs(weights) + EPSILON * np.abs(bias)
    error: Array = (len(weights) + 2) * size
    return error


def tidy_normalized(raw: Matrix, subtract: Vector, divide: Vector) -> Matrix:
    """`(raw - subtract) / divide`, where 100.1 - 100 is 0.1, and not 0.09999999999999432."""
    quotient = denoised(raw - subtract, 2 * EPSILON * (np.abs(raw) + np.abs(subtract))) / divide
    return denoised(quotient, 2 * EPSILON * np.abs(quotient))


def denoised(values: Array, error: Array) -> Array:
    """Move each value that is within its error of a much shorter decimal on to that decimal.

    "Much shorter" is by three digits, so that few values qualify by chance. Sums too large or
    too small to have been typed as decimals are left alone.
    """
    with np.errstate(all="ignore"):
        decimals = np.floor(-np.log10(error)) - 3
        scale = 10.0 ** np.clip(decimals, 0, 22)  # a float holds these powers of ten exactly
        shorter = np.rint(values * scale) / scale
        return np.where((decimals >= 2) & (np.abs(shorter - values) <= error), shorter, values)
