"""Errors that have no id, and so are never named as the cause.

They are here as rivals: without them, a common mistake would be blamed whenever it happened to give
the same numbers. One that fits a sheet is offered in words.
"""

from functools import partial
from itertools import pairwise, product

import numpy as np

from fwdcalc.core.activations import LINEAR
from fwdcalc.core.arrays import Array
from fwdcalc.core.own_activation import by_formula
from fwdcalc.core.steps import A, Z
from fwdcalc.marking.mistakes.missteps import FEW, Function, InLayer, composed, replaced
from fwdcalc.marking.mistakes.record import FreeNumber, Variant, Variants, mistake, variant
from fwdcalc.marking.mistakes.slips import one_product_times, pairs, swapped

_NUDGE = 1e-8  # of z, to find a slope


@mistake()
def other_bias(at: InLayer) -> Variants:
    bias, sign = at.layer.bias, at.layer.bias_sign
    if not bias.any():
        return
    biases = {"In {place}, 1 was taken as the {bias}.": np.full_like(bias, sign)}
    biases["In {place}, the {bias} was added to the inputs."] = bias * at.layer.weights.sum(axis=0)
    if (sign * bias < 0).sum() > 1:
        biases["In {place}, the minus sign of each {bias} was dropped."] = sign * np.abs(bias)
    if at.layer.inputs != 2:  # there it is the same as a bias for each product
        biases["In {place}, the {bias} was counted twice."] = 2 * bias
    if at.layer.neurons > 1:
        biases["In {place}, every neuron got the first {bias}."] = np.full_like(bias, bias[0])
        biases["In {place}, every neuron got every {bias}."] = np.full_like(bias, bias.sum())
        biases["In {place}, the neurons got each other's {bias}, in reverse order."] = bias[::-1]
    for sentence, other in biases.items():
        yield variant(sentence, at.with_bias(other), bias=at.layer.bias_word)
    again = at.after_a(lambda a: a + bias)
    yield variant("In {place}, the {bias} came again after the activation.", again, bias=at.layer.bias_word)


@mistake()
def signs_lost(at: InLayer) -> Variants:
    """Minus signs are lost throughout a layer. Where there is just one to lose, that is a slip."""
    w, ways = at.layer.weights, dict[str, Function]()
    minus_inputs, minus_weights = (at.inputs < 0).sum(axis=0), (w < 0).sum(axis=1)
    if minus_inputs.sum() > 1:
        ways["In {place}, the minus signs of the inputs were dropped."] = lambda x: np.abs(x) @ w
    if minus_weights.sum() > 1:
        ways["In {place}, the minus signs of the weights were dropped."] = lambda x: x @ np.abs(w)
    if minus_inputs @ minus_weights > 1:
        sentence = "In {place}, a minus times a minus was taken as a minus."
        ways[sentence] = lambda x: x @ w - 2 * np.minimum(x, 0) @ np.minimum(w, 0)
    yield from (variant(sentence, at.product(function)) for sentence, function in ways.items())


@mistake()
def other_arithmetic(at: InLayer) -> Variants:
    def left_to_right(x: Array) -> Array:
        total: Array = x[..., :1] * w[0]
        for i in range(1, inputs):
            total = (total + x[..., i, None]) * w[i]
        return total

    w, inputs, ways = at.layer.weights, at.layer.inputs, dict[str, Function]()
    ways["In {place}, each weight was added to its input."] = lambda x: x.sum(-1)[..., None] + w.sum(0)
    if at.number > 1:
        ways["In {place}, the inputs were first rounded to whole numbers."] = lambda x: np.rint(x) @ w
    if inputs > 1:
        ways["In {place}, no product was added at all."] = lambda x: 0 * x @ w
        ways["In {place}, the later products were subtracted."] = lambda x: 2 * x[..., :1] * w[0] - x @ w
        ways["In {place}, the products were averaged."] = lambda x: x @ w / inputs
        sentence = "In {place}, the sum of the inputs was multiplied by the sum of the weights."
        ways[sentence] = lambda x: x.sum(-1)[..., None] * w.sum(0)
    if inputs > 1 and at.layer.hand_sized:
        ways["In {place}, each sum was worked from left to right, with no × before +."] = left_to_right
    if inputs > 2:  # of two products, to keep one is to cut a loop short
        ways["In {place}, each sum kept only its last product."] = lambda x: x[..., -1:] * w[-1]
        ways["In {place}, each sum kept only its first product."] = lambda x: x[..., :1] * w[0]
    yield from (variant(sentence, at.product(function)) for sentence, function in ways.items())


@mistake()
def other_pairing(at: InLayer) -> Variants:
    """Inputs are multiplied by weights that are not theirs."""
    w, (inputs, neurons), ways = at.layer.weights, at.layer.weights.shape, dict[str, Function]()
    if inputs > (3 if at.number > 1 else 1):  # of fewer neurons, to reverse them is to swap two
        ways["In {place}, each neuron's weights were read in reverse order."] = lambda x: x @ w[::-1]
    if neurons > 1:
        ways["In {place}, every neuron used the first neuron's weights."] = lambda x: x @ w[:, [0] * neurons]
    if inputs >= neurons > 1:
        sentence = "In {place}, a neuron's weights all went with one input."
        ways[sentence] = lambda x: x[..., :neurons] * w.sum(0)
    if inputs == neurons > 1:
        ways["In {place}, each neuron took only the input opposite it."] = lambda x: x * w.diagonal()
    if inputs == at.samples > 1:
        ways["In {place}, the inputs' rows and columns were swapped."] = lambda x: x.swapaxes(-1, -2) @ w
    if inputs == at.samples == neurons > 1:
        ways["In {place}, the two matrices were multiplied in the other order."] = lambda x: w @ x
    yield from (variant(sentence, at.product(function)) for sentence, function in ways.items())


@mistake(in_one_cell=True)
def other_formula(at: InLayer) -> Variants:
    g, ways = at.layer.activation, dict[str, Function]()
    for each in g.mistypings:
        mistyped = at.a(by_formula(g, each))
        yield variant("In {place}, {g} was worked as {formula}.", mistyped, g=g.name, formula=each)
    if not g.is_exact and not g.whole_row:
        ways["In {place}, e^x was worked as e × x."] = by_formula(g, exp=partial(np.multiply, np.e))
    if not g.whole_row and not g.has_jumps:
        ways["In {place}, the activation's derivative was used."] = lambda z: (g(z + _NUDGE) - g(z)) / _NUDGE
    if g.probability:
        ways["In {place}, each value was turned into 0 or 1."] = lambda z: np.rint(g(z))
    yield from (variant(sentence, at.a(function)) for sentence, function in ways.items())
    if g.can_die:
        yield variant("In {place}, {z} was overwritten by {a}.", at.after_z(g), z=at.name(Z), a=at.name(A))


@mistake(in_one_cell=True)
def other_softmax(at: InLayer) -> Variants:
    def sums(z: Array) -> Array:
        return np.exp(z).sum(axis=-1, keepdims=True)

    if not ((g := at.layer.activation).whole_row and g.probability):
        return
    yield variant("In {place}, e^(-z) was used in place of e^z.", at.a(lambda z: g(-z)))
    for first in (each for each in at.activations if not each.whole_row and each != LINEAR):
        both = at.a(composed(g, first))
        yield variant("In {place}, {first} was applied before the softmax.", both, first=first)
    if at.samples > 1:
        by_first = at.a(lambda z: np.exp(z) / sums(z)[..., :1, :])
        yield variant("In {place}, every sample was divided by the first one's sum.", by_first)
    if at.samples == at.layer.neurons > 1:
        sentence = "In {place}, each sample's sum divided a neuron's values, as when keepdims is left out."
        yield variant(sentence, at.a(lambda z: np.exp(z) / sums(z).swapaxes(-1, -2)))


@mistake(is_slip=True, in_one_cell=True)
def other_sign(at: InLayer) -> Variants:
    yield variant("In {place}, {z} was given the wrong sign.", at.after_z(np.negative), z=at.name(Z))
    for j in range(at.layer.neurons) if 1 < at.layer.neurons <= FEW else ():
        negated = at.after_z(partial(np.multiply, replaced(np.ones(at.layer.neurons), j, -1)))
        yield variant("In {place}, neuron {neuron}'s sum was given the wrong sign.", negated, neuron=j + 1)


@mistake(is_slip=True)
def other_slip(at: InLayer) -> Variants:
    def plus_for_times(i: int, j: int, x: Array) -> Array:
        sums = x @ w
        sums[..., j] += x[..., i] + w[i, j] - x[..., i] * w[i, j]
        return sums

    def one_exponential(row: int, j: int, z: float) -> Variant:
        sentence = "In {place}, neuron {neuron} of sample {row} got the exponential of about {z:.3g}."
        misstep = at.a(lambda sums: g(replaced(sums, (..., row, j), z)))
        return variant(sentence, misstep, neuron=j + 1, row=row + 1, z=z)

    w, g = at.layer.weights, at.layer.activation
    if g.whole_row and at.layer.neurons > 2:  # any two shares could have come from one wrong exponential
        for (row, j), z in np.ndenumerate(at.trace.value(at.own(Z))):
            yield FreeNumber(z, partial(one_exponential, row, j), decimals=4, copied_from=at.own(Z))
    yield from one_product_times(at, 2, "In {place}, neuron {neuron}'s term for {x} was added twice.")
    for i, j in np.ndindex(w.shape):
        term = {"neuron": j + 1, "x": at.input_name(i)}
        bare, added = at.with_weight(i, j, 1), at.product(partial(plus_for_times, i, j))
        yield variant("In {place}, neuron {neuron}'s term for {x} lacks its weight.", bare, **term)
        yield variant("In {place}, neuron {neuron}'s term for {x} has + in place of ×.", added, **term)
    for j, (i, k) in product(range(at.layer.neurons), pairwise(range(at.layer.inputs))):
        misstep = at.with_weights(replaced(w, (..., j), swapped(i, k, w[:, j])))
        sentence = "In {place}, neuron {neuron}'s weights for {x} and {other} changed places."
        yield variant(sentence, misstep, neuron=j + 1, x=at.input_name(i), other=at.input_name(k))
    for i, (j, k) in product(range(at.layer.inputs), pairs(at.layer.neurons)):
        misstep = at.with_weights(replaced(w, i, swapped(j, k, w[i])))
        sentence = "In {place}, neurons {j} and {k} had each other's weights for {x}."
        yield variant(sentence, misstep, j=j + 1, k=k + 1, x=at.input_name(i))
