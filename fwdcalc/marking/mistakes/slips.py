"""Slips: things that go wrong once, in one sum or one value."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, pairwise

import numpy as np

from fwdcalc.core.arrays import Array
from fwdcalc.core.noise import decimals_of
from fwdcalc.core.steps import A, Z, input_of
from fwdcalc.marking.mistakes.missteps import FEW, InLayer, replaced
from fwdcalc.marking.mistakes.record import (
    FreeNumber,
    MistakeKind,
    Variant,
    Variants,
    advice_on_bias,
    mistake,
    variant,
)


@mistake("A sum has a product for every input, and then the bias.", is_slip=True, is_basic=True)
def term_dropped(at: InLayer) -> Variants:
    yield from one_product_times(at, 0, "In {place}, neuron {neuron}'s term for {x} was left out of its sum.")
    yield from _one_bias_times(at, 0, "In {place}, neuron {neuron}'s {bias} was left out of its sum.")


@mistake("Put negative numbers in brackets before you multiply and add.", is_slip=True, is_basic=True)
def term_sign(at: InLayer) -> Variants:
    yield from one_product_times(at, -1, "In {place}, neuron {neuron}'s term for {x} has the wrong sign.")
    yield from _one_bias_times(at, -1, "In {place}, neuron {neuron}'s {bias} has the wrong sign.")


@mistake("A product has as many decimals as its two factors together.", is_slip=True)
def decimal_point(at: InLayer) -> Variants:
    yield from one_product_times(at, 10, "In {place}, neuron {neuron}'s term for {x} is ten times too large.")
    small = "In {place}, neuron {neuron}'s term for {x} is ten times too small."
    yield from one_product_times(at, 0.1, small)


@mistake("Check each number that you copied against the problem.", is_slip=True)
def number_miscopied(at: InLayer) -> Variants:
    def weight(i: int, j: int, value: float) -> Variant:
        sentence = "In {place}, neuron {neuron}'s weight for {x} was taken as {value:.12g}, not {true:.12g}."
        misstep, x = at.with_weight(i, j, value), at.input_name(i)
        return variant(sentence, misstep, neuron=j + 1, x=x, value=value, true=weights[i, j])

    def bias(j: int, value: float) -> Variant:
        sentence = "In {place}, neuron {neuron}'s {bias} was taken as {value:.12g}, not {true:.12g}."
        misstep, sign, word = at.with_bias(replaced(biases, j, value)), at.layer.bias_sign, at.layer.bias_word
        way = variant(sentence, misstep, neuron=j + 1, bias=word, value=sign * value, true=sign * biases[j])
        return way._replace(only_shifts_a_sum=True)

    def one_input(row: int, i: int, value: float) -> Variant:
        misstep = at.product(lambda x: replaced(x, (..., row, i), value) @ weights)
        sentence = "In {place}, {x} of sample {row} was taken as {value:.12g}."
        return variant(sentence, misstep, x=at.input_name(i), row=row + 1, value=value)

    weights, biases = at.layer.weights, at.layer.bias
    weight_decimals, input_decimals = _decimals(np.append(weights, biases)), _decimals(at.inputs)
    for (i, j), true in np.ndenumerate(weights):
        yield from (weight(i, j, each) for each in _beside(weights[i], j) | _beside(weights[:, j], i))
        yield FreeNumber(true, partial(weight, i, j), weight_decimals)
    for (j,), true in np.ndenumerate(biases):
        yield from (bias(j, each) for each in _beside(biases, j) | {true / 10, true * 10} - {0})
        yield FreeNumber(true, partial(bias, j), weight_decimals)
    for (row, i), true in np.ndenumerate(at.inputs):
        copied_from = input_of(at.number) if at.number > 1 else None
        yield FreeNumber(true, partial(one_input, row, i), input_decimals, copied_from)
        if at.number == 1 and at.layer.neurons > 1 and true != 0:  # its sign: one slip, in every sum
            yield one_input(row, i, -true)


@mistake("Keep the neurons in the same order in every step.", is_slip=True)
def neurons_swapped(at: InLayer) -> Variants:
    sentence = "In {place}, neurons {j} and {k} changed places in {step}."
    for j, k in pairs(at.layer.neurons):
        yield variant(sentence, at.after_z(partial(swapped, j, k)), j=j + 1, k=k + 1, step=at.name(Z))
        yield variant(sentence, at.after_a(partial(swapped, j, k)), j=j + 1, k=k + 1, step=at.name(A))
    sentence = "In {place}, neurons {j} and {k} of the layer before were read in each other's place."
    for j, k in pairs(at.layer.inputs) if at.number > 1 else ():
        yield variant(sentence, at.with_weights(swapped(j, k, at.layer.weights.T).T), j=j + 1, k=k + 1)


# These two have no variants. diagnosis.py finds the first in the digits, and working.py the second.
digit_slip = MistakeKind("digit-slip", "Read each value back against your calculator.", is_slip=True)
arithmetic_slip = MistakeKind("arithmetic-slip", "Work that step again.", is_slip=True)


def pairs(count: int) -> Iterator[tuple[int, int]]:
    """Every pair of a few places; of more, just those side by side."""
    return combinations(range(count), 2) if count <= FEW else pairwise(range(count))


def swapped(j: int, k: int, values: Array) -> Array:
    """The values with two places of the last axis changed over."""
    return replaced(values, (..., [j, k]), values[..., [k, j]])


def one_product_times(at: InLayer, factor: float, sentence: str) -> Variants:
    for i, j in np.argwhere(at.layer.weights).tolist():
        misstep = at.with_weight(i, j, factor * at.layer.weights[i, j])
        yield variant(sentence, misstep, neuron=j + 1, x=at.input_name(i))


def _one_bias_times(at: InLayer, factor: float, sentence: str) -> Variants:
    layer = at.layer
    for j in np.flatnonzero(layer.bias).tolist():
        misstep = at.with_bias(replaced(layer.bias, j, factor * layer.bias[j]))
        yield variant(sentence, misstep, advice=advice_on_bias(layer), neuron=j + 1, bias=layer.bias_word)


def _beside(numbers: Array, index: int) -> set[float]:
    """The other numbers next to this one, to which the eye may stray."""
    return {*numbers[max(0, index - 1) : index + 2].tolist()} - {numbers[index], 0}


def _decimals(numbers: Array) -> int:
    """The decimals that these numbers are printed with. Nobody copies more than four."""
    return int(np.clip(decimals_of(numbers).max(), 0, 4))
