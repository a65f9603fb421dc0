"""Slips: things that go wrong once, in one sum or one value."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, pairwise

import numpy as np

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.steps import A, Z, input_of
from fwdcalc.marking.mistakes.record import (
    FEW,
    FreeNumber,
    InLayer,
    Variant,
    Variants,
    mistake,
    variant,
)


@mistake("A sum has a product for every input, and then the bias.", is_slip=True, weight=4)
def term_dropped(at: InLayer) -> Variants:
    yield from _products_scaled(at, 0, "was left out of its sum")
    yield from _biases_scaled(at, 0, "was left out of its sum")


@mistake("Put negative numbers in brackets before you multiply and add.", is_slip=True, weight=4)
def term_sign(at: InLayer) -> Variants:
    yield from _products_scaled(at, -1, "has the wrong sign")
    yield from _biases_scaled(at, -1, "has the wrong sign")


@mistake("A product has as many decimals as its two factors together.", is_slip=True, weight=1.5)
def decimal_point(at: InLayer) -> Variants:
    yield from _products_scaled(at, 10, "is ten times too large")
    yield from _products_scaled(at, 0.1, "is ten times too small")


@mistake("Check each number that you copied against the problem.", is_slip=True, weight=2, if_unseen=0.2)
def number_miscopied(at: InLayer) -> Variants:
    def weight(i: int, j: int, value: float) -> Variant:
        what = f"neuron {j + 1}'s weight for {at.input_name(i)} was taken as {value:.12g}"
        return variant(f"{what}, not {at.layer.weights[i, j]:.12g}", at.with_weight(i, j, value))

    def bias(j: int, value: float) -> Variant:
        word, sign = at.bias_word
        what = f"neuron {j + 1}'s {word} was taken as {sign * value:.12g}, not {sign * at.layer.bias[j]:.12g}"
        return variant(what, at.with_bias(np.where(np.arange(at.layer.neurons) == j, value, at.layer.bias)))

    def one_input(row: int, i: int, value: float) -> Variant:
        place = np.zeros(at.inputs.shape, dtype=bool)
        place[row, i] = True
        sample = f" of sample {row + 1}" if at.samples > 1 else ""
        change = at.product(lambda x: np.where(place, value, x) @ at.layer.weights)
        return variant(f"{at.input_name(i)}{sample} was taken as {value:.12g}", change)

    for (i, j), true in np.ndenumerate(at.layer.weights):
        yield FreeNumber(true, partial(weight, i, j), _around(at.layer.weights, i, j))
    for (j,), true in np.ndenumerate(at.layer.bias):
        yield FreeNumber(true, partial(bias, j), _around(at.layer.bias[np.newaxis], 0, j))
    own = input_of(at.number) if at.number > 1 else None
    for (row, i), true in np.ndenumerate(at.inputs):
        yield FreeNumber(true, partial(one_input, row, i), _around(at.inputs, row, i), own)


@mistake("Keep the neurons in the same order in every step.", is_slip=True)
def neurons_swapped(at: InLayer) -> Variants:
    bias, g = at.layer.bias, at.layer.activation
    for j, k in pairs(at.layer.neurons):
        swap, what = partial(swapped, j, k), f"neurons {j + 1} and {k + 1} changed places in "
        yield variant(what + at.name(Z), at.z(lambda xw, swap=swap: swap(xw + bias)))  # type: ignore[misc]
        yield variant(what + at.name(A), at.a(lambda z, swap=swap: swap(g(z))))  # type: ignore[misc]
    for i, k in pairs(at.layer.inputs) if at.number > 1 else ():
        what = f"neurons {i + 1} and {k + 1} of the layer before were read in each other's place"
        yield variant(what, at.with_weights(swapped(i, k, at.layer.weights.T).T))


@mistake("Read each value back against your calculator.", is_slip=True, weight=3)
def digit_slip(at: InLayer) -> Variants:
    """It shows in the digits themselves, where `cases` looks for it."""
    yield from ()


def pairs(count: int) -> Iterator[tuple[int, int]]:
    """Every pair of a few places; of more, just those side by side."""
    return combinations(range(count), 2) if count <= FEW else pairwise(range(count))


def swapped(j: int, k: int, values: Array) -> Array:
    """With two places of the last axis changed over."""
    result = values.copy()
    result[..., [j, k]] = values[..., [k, j]]
    return result


def _around(numbers: Matrix, row: int, column: int) -> tuple[float, ...]:
    return tuple(numbers[max(0, row - 1) : row + 2, max(0, column - 1) : column + 2].ravel().tolist())


def _products_scaled(at: InLayer, factor: float, happened: str) -> Variants:
    for i, j in np.argwhere(at.layer.weights).tolist():
        scaled = at.with_weight(i, j, factor * at.layer.weights[i, j])
        yield variant(f"neuron {j + 1}'s term for {at.input_name(i)} {happened}", scaled)


def _biases_scaled(at: InLayer, factor: float, happened: str) -> Variants:
    for (j,) in np.argwhere(at.layer.bias).tolist():
        bias = at.layer.bias.copy()
        bias[j] *= factor
        yield at.about_bias(
            f"neuron {j + 1}'s bias {happened}", f"neuron {j + 1}'s threshold {happened}", at.with_bias(bias)
        )
