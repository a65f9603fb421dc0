"""Slips: things that go wrong once, in one sum or one value."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, pairwise

import numpy as np

from fwdcalc.core.arrays import Array
from fwdcalc.core.noise import decimals_of
from fwdcalc.core.steps import WEIGHTS, A, Quantity, Z, bias_of, input_of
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
    weights, biases, inputs = at.own(WEIGHTS), bias_of(at.trace.network, at.number), input_of(at.number)
    w, (b,) = at.layer.weights, at.trace.value(biases)
    decimals = decimals_printed(np.append(w, b))

    sentence = "In {place}, neuron {neuron}'s weight for {x} was taken as {value:.12g}, not {true:.12g}."
    for (i, j), number in miscopies(at, weights, sentence, decimals):
        yield from map(number.taken_as, _beside(w[i], j) | _beside(w[:, j], i))
        yield number
    sentence = "In {place}, neuron {neuron}'s {bias} was taken as {value:.12g}, not {true:.12g}."
    for (_, j), number in miscopies(at, biases, sentence, decimals):
        yield from map(number.taken_as, _beside(b, j) | {b[j] / 10, b[j] * 10} - {0})
        yield number
    sentence = "In {place}, {x} of sample {sample} was taken as {value:.12g}."
    for _, number in miscopies(at, inputs, sentence, decimals_printed(at.inputs)):
        yield number
        if at.number == 1 and at.layer.neurons > 1 and number.true != 0:  # its sign: one slip, in every sum
            yield number.taken_as(-number.true)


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


def miscopies(
    at: InLayer, source: Quantity, sentence: str, decimals: int
) -> Iterator[tuple[tuple[int, ...], FreeNumber]]:
    """Each cell of a matrix, free to be taken as another number by any run of the steps that use it."""

    def taken_as(steps: list[Quantity], i: int, j: int, value: float) -> Variant:
        missteps = tuple(at.with_cell(each, source, (i, j), value) for each in steps)
        x = at.input_name(i if source.step is WEIGHTS else j) if source in factors else ""
        names = {"x": x, "sample": i + 1, "neuron": j + 1, "bias": at.layer.bias_word}
        fields, is_bias = {"value": value, "true": values[i, j], **names}, source.step.axes == ("neuron",)
        return Variant(sentence, missteps, fields, only_shifts_a_sum=is_bias)

    values, factors = at.trace.value(source), (at.own(WEIGHTS), input_of(at.number))
    copied_from = source if source.step.asked else None
    users = [each for each, sources in at.graph.sources.items() if source in sources]
    users = [each for each in users if each.step.phase != "update" or "sample" not in each.step.axes]
    for start, stop in combinations(range(len(users) + 1), 2):
        for cell, true in np.ndenumerate(values):
            yield cell, FreeNumber(true, partial(taken_as, users[start:stop], *cell), decimals, copied_from)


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


def decimals_printed(numbers: Array) -> int:
    """The decimals that these numbers are printed with. Nobody copies more than four."""
    return int(np.clip(decimals_of(numbers).max(), 0, 4))
