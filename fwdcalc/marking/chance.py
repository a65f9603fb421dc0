"""How likely a wrong value is if no listed mistake made it, and the slips of the pen that can."""

from itertools import pairwise

import numpy as np

from fwdcalc.core.arrays import Array, Mask, Matrix
from fwdcalc.marking.written import Written

USUAL_ERROR = 0.5  # of the size of the values
ERROR_SPREAD = 1.2  # half of all errors are within this many powers of e of the usual one
DAMPED = 0.25  # an error in a sum that is not shown is about this much smaller after the activation
NEAR_MISS = 0.07  # rounding more coarsely than is allowed often leaves just the last digit wrong
SWAPPED = 0.25  # the share of slips of the pen that swap two digits
ZERO_OR_ONE = 0.08  # the chance of each: all sorts of mistakes arrive at them
LOST_SIGN = 0.1
SAME_VALUE, SAME_ERROR = 0.3, 0.025  # as another wrong cell of the step has


def blur(written: Written) -> Matrix:
    """The least difference that a value can show."""
    size = np.abs(np.nan_to_num(written.values, posinf=0, neginf=0))
    least: Matrix = written.unit + written.slack + 2e-7 * size + 1e-300
    return least


def by_chance(written: Written, wrong: Mask, from_unseen: bool) -> Matrix:
    """The probability of each wrong value. People's errors favour round numbers, and repeat themselves."""
    if not wrong.any():
        return np.ones(wrong.shape)
    values, unit = written.values, blur(written)
    error = np.abs(values - written.expected)
    # An error that is round in one digit is a digit slip, which is a suspect in its own right.
    of_error = roundness(error, 0.6 * unit) * (not chance_of_digit_slip(written, wrong))
    grain = np.maximum(of_error, roundness(values, written.noise))
    size = np.fmax(np.abs(written.expected).mean(), 0.5) * (DAMPED if from_unseen else 1)
    chance = chance_of_error(error, unit, grain, size)
    chance = np.fmax(chance, NEAR_MISS * (error < 10 * unit) * unit / np.fmax(error, unit))
    chance = np.fmax(chance, ZERO_OR_ONE * (np.minimum(np.abs(values), np.abs(values - 1)) < unit / 2))
    chance = np.fmax(chance, LOST_SIGN * (np.abs(values + written.expected) <= 2 * unit))
    for numbers, of_repeat in ((values, SAME_VALUE), (values - written.expected, SAME_ERROR)):
        order = np.flatnonzero(wrong)[np.argsort(numbers[wrong])]
        repeats = order[1:][np.diff(numbers.flat[order]) <= 1.5 * unit.flat[order[1:]]]
        chance.flat[repeats] = np.fmax(chance.flat[repeats], of_repeat)
    return np.where(chance > 0, chance, ZERO_OR_ONE)


def chance_of_digit_slip(written: Written, wrong: Mask) -> float:
    """That a slip of the pen would give just this value, if it is the only wrong one of its step."""
    if wrong.sum() != 1:
        return 0.0
    decimals = int(np.clip(written.decimals[wrong].item(), 0, 15))
    expected, value = written.expected[wrong].item(), round(written.values[wrong].item(), decimals)
    if not written.needed_rounding[wrong].item():
        return digit_slips(np.format_float_positional(expected, decimals, trim="-")).get(value, 0.0)
    return sum(  # the value meant may have been rounded otherwise
        share * digit_slips(f"{expected + units * 10.0**-decimals:.{decimals}f}").get(value, 0.0)
        for units, share in ((0, 0.8), (-1, 0.1), (1, 0.1))
    )


def chance_of_error(error: Array, unit: Array, grain: Array, size: float = 1.0) -> Array:
    """Of an error in values of some `size` that is known to within `unit`, and is a multiple of `grain`.

    The logarithms of errors follow a Cauchy curve, whose long tails allow for any size.
    """
    error = np.fmax(np.abs(error), unit)
    distance = np.log(error / (USUAL_ERROR * size)) / ERROR_SPREAD
    chance: Array = np.fmax(unit, grain / 2) / (2 * error * np.pi * ERROR_SPREAD * (1 + distance**2))
    return chance


def roundness(values: Array, within: Array) -> Array:
    """The largest of 1, 0.1, 0.01 and 0.001 that each value is a multiple of; or else 0."""
    grains = 10.0 ** -np.arange(4).reshape(-1, *[1] * values.ndim)
    multiples = np.rint(values / grains)
    fits = (np.abs(multiples * grains - values) <= within) & (multiples != 0)
    largest: Array = (fits * grains).max(axis=0)
    return largest


def digit_slips(text: str) -> dict[float, float]:
    """Each number that differs from this in one digit, or by two swapped, with its share of such slips."""
    places = [index for index, character in enumerate(text) if character.isdigit()]
    changed = [
        float(text[:place] + digit + text[place + 1 :])
        for place in places
        for digit in "0123456789"
        if digit != text[place]
    ]
    swapped = [
        float(text[:left] + text[right] + text[left + 1 : right] + text[left] + text[right + 1 :])
        for left, right in pairwise(places)
        if text[left] != text[right]
    ]
    shares = {number: (1 - SWAPPED) / len(changed) for number in changed}
    return shares | {number: SWAPPED / max(2, len(swapped)) for number in swapped}
