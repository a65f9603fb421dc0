"""Errors that have no id, and so are never named as the cause.

They are here as rivals: without them, a common mistake would be blamed whenever it happened to give
the same numbers. One that fits a sheet is offered in words.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, product

import numpy as np

from fwdcalc.core.activations import LINEAR
from fwdcalc.core.arrays import Array
from fwdcalc.core.steps import A, Z
from fwdcalc.marking.mistakes.activations import worked_as
from fwdcalc.marking.mistakes.record import (
    Change,
    FreeNumber,
    Function,
    InLayer,
    Variant,
    Variants,
    mistake,
    variant,
)
from fwdcalc.marking.mistakes.slips import pairs, swapped

_NUDGE = 1e-8  # of z, to find a slope


def _each(ways: dict[str, Function], change: Callable[[Function], Change]) -> Iterator[Variant]:
    return (variant(what, change(function), key=what) for what, function in ways.items())


@mistake(weight=0.3)
def diagonal_alone(at: InLayer) -> Variants:
    if at.layer.inputs == at.layer.neurons > 1:
        opposite = at.product(lambda x: x * at.layer.weights.diagonal())
        yield variant("each neuron took only the input opposite it", opposite)


@mistake()
def other_bias(at: InLayer) -> Variants:
    bias, g = at.layer.bias, at.layer.activation
    if not bias.any():
        return
    word, sign = at.bias_word
    biases = {f"1 was taken as the {word}": np.full_like(bias, sign)}
    if (sign * bias < 0).sum() > 1:
        biases[f"the minus sign of each {word} was dropped"] = sign * np.abs(bias)
    if at.layer.inputs != 2:  # there it is the same as a bias for each product
        biases[f"the {word} was counted twice"] = 2 * bias
    if at.layer.neurons > 1:
        biases[f"every neuron got the first {word}"] = np.full_like(bias, bias[0])
        biases[f"every neuron got every {word}"] = np.full_like(bias, bias.sum())
        biases[f"the neurons got each other's {word}, in reverse order"] = bias[::-1]
    for what, other in biases.items():
        yield variant(what, at.with_bias(other), key=what)
    what = f"the {word} went to the inputs, before they were multiplied"
    yield variant(what, at.with_bias(bias * at.layer.weights.sum(axis=0)), key="inputs")
    yield variant(f"the {word} came again after the activation", at.a(lambda z: g(z) + bias), key="again")


@mistake(weight=0.4)
def signs_lost(at: InLayer) -> Variants:
    """Throughout a layer. Where there is just one sign to lose, that is a slip like any other."""
    w, ways = at.layer.weights, dict[str, Function]()
    minus_inputs, minus_weights = (at.inputs < 0).sum(axis=0), (w < 0).sum(axis=1)
    if minus_inputs.sum() > 1:
        ways["the minus signs of the inputs were dropped"] = lambda x: np.abs(x) @ w
    if minus_weights.sum() > 1:
        ways["the minus signs of the weights were dropped"] = lambda x: x @ np.abs(w)
    if minus_inputs @ minus_weights > 1:
        what = "a minus times a minus was taken as a minus"
        ways[what] = lambda x: x @ w - 2 * np.minimum(x, 0) @ np.minimum(w, 0)
    yield from _each(ways, at.product)


@mistake(weight=0.7)
def other_arithmetic(at: InLayer) -> Variants:
    def left_to_right(x: Array) -> Array:
        total: Array = x[..., :1] * w[0]
        for i in range(1, inputs):
            total = (total + x[..., i, None]) * w[i]
        return total

    w, inputs, ways = at.layer.weights, at.layer.inputs, dict[str, Function]()
    ways["each weight was added to its input"] = lambda x: x.sum(axis=-1)[..., None] + w.sum(axis=0)
    if at.number > 1:
        ways["the values of the layer before went on as whole numbers"] = lambda x: np.rint(x) @ w
    if inputs > 1:
        ways["no product was added at all"] = lambda x: 0 * x @ w
        ways["the products were averaged"] = lambda x: x @ w / inputs
        what = "the sum of the inputs was multiplied by the sum of the weights"
        ways[what] = lambda x: x.sum(axis=-1)[..., None] * w.sum(axis=0)
    if inputs > 1 and at.layer.hand_sized:
        ways["each sum was worked from left to right, with no × before +"] = left_to_right
    if inputs > 2:  # of two products, to keep one is to cut a loop short
        ways["each sum kept only its last product, as with = for +="] = lambda x: x[..., -1:] * w[-1]
        ways["each sum kept only its first product"] = lambda x: x[..., :1] * w[0]
    yield from _each(ways, at.product)


@mistake(weight=0.4)
def other_pairing(at: InLayer) -> Variants:
    """Inputs are multiplied by weights that are not theirs."""
    w, (inputs, neurons), ways = at.layer.weights, at.layer.weights.shape, dict[str, Function]()
    if inputs > (3 if at.number > 1 else 1):  # of fewer neurons, to reverse them is to swap two
        ways["each neuron's weights were read in reverse order"] = lambda x: x @ w[::-1]
    if neurons > 1:
        ways["every neuron used the first neuron's weights"] = lambda x: x @ w[:, [0] * neurons]
    if inputs >= neurons > 1:
        ways["all of a neuron's weights went with one input"] = lambda x: x[..., :neurons] * w.sum(axis=0)
    if inputs == at.samples > 1:
        ways["the inputs' rows and columns were swapped"] = lambda x: x.swapaxes(-1, -2) @ w
    if inputs == at.samples == neurons > 1:
        ways["the two matrices were multiplied in the other order"] = lambda x: w @ x
    yield from _each(ways, at.product)


@mistake(in_one_cell=True)
def other_formula(at: InLayer) -> Variants:
    g = at.layer.activation
    ways = {f"{g.name} was worked as {each}": worked_as(g, each) for each in g.mistypings}
    if not g.is_exact and not g.whole_row:
        ways["e^x was worked as e × x"] = worked_as(g, g.formula, partial(np.multiply, np.e))
    if g.whole_row and g.probability:
        ways |= _other_softmaxes(at)
    elif not g.whole_row and not g.can_tie:
        ways["the activation's derivative was used"] = lambda z: (g(z + _NUDGE) - g(z)) / _NUDGE
    if g.probability:
        ways["each value was turned into 0 or 1"] = lambda z: np.rint(g(z))
    yield from _each(ways, at.a)
    if g.can_die:
        overwritten = at.z(lambda xw: g(xw + at.layer.bias))
        yield variant(f"{at.name(Z)} was overwritten by {at.name(A)}", overwritten, key="overwritten")


def _other_softmaxes(at: InLayer) -> dict[str, Function]:
    def sums(z: Array) -> Array:
        total: Array = np.exp(z).sum(axis=-1, keepdims=True)
        return total

    g, ways = at.layer.activation, dict[str, Function]()
    ways["e^(-z) was used in place of e^z"] = lambda z: g(-z)
    for first in (each for each in at.activations if not each.whole_row and each != LINEAR):
        ways[f"{first} was applied before the softmax"] = lambda z, first=first: g(first(z))  # type: ignore[misc]
    if at.samples > 1:
        ways["every sample was divided by the first one's sum"] = lambda z: np.exp(z) / sums(z)[..., :1, :]
    if at.samples == at.layer.neurons > 1:
        what = "each sample's sum divided a neuron's values, as when keepdims is left out"
        ways[what] = lambda z: np.exp(z) / sums(z).swapaxes(-1, -2)
    return ways


@mistake(is_slip=True, weight=1.5)
def other_slip(at: InLayer) -> Variants:
    w = at.layer.weights

    def plus_for_times(i: int, j: int, x: Array) -> Array:
        sums = x @ w
        sums[..., j] += x[..., i] + w[i, j] - x[..., i] * w[i, j]
        return sums

    for (i, j), weight in np.ndenumerate(w):
        term = f"neuron {j + 1}'s term for {at.input_name(i)}"
        yield variant(f"{term} was added twice", at.with_weight(i, j, 2 * weight))
        yield variant(f"{term} lacks its weight", at.with_weight(i, j, 1))
        yield variant(f"{term} has + in place of ×", at.product(partial(plus_for_times, i, j)))
    rows, columns = np.indices(w.shape)
    for j, (i, k) in product(range(at.layer.neurons), pairwise(range(at.layer.inputs))):
        what = f"neuron {j + 1}'s weights for {at.input_name(i)} and {at.input_name(k)} changed places"
        yield variant(what, at.with_weights(np.where(columns == j, swapped(i, k, w.T).T, w)))
    for i, (j, k) in product(range(at.layer.inputs), pairs(at.layer.neurons)):
        what = f"neurons {j + 1} and {k + 1} had each other's weights for {at.input_name(i)}"
        yield variant(what, at.with_weights(np.where(rows == i, swapped(j, k, w), w)))


@mistake(is_slip=True, weight=5)
def unlisted(at: InLayer) -> Variants:
    """Any other error in a sum that is not shown. It has no words, so it is never offered."""

    def changed(j: int, factor: float, error: float) -> Variant:
        here = np.arange(at.layer.neurons) == j
        return variant("", at.z(lambda xw: (xw + at.layer.bias) * np.where(here, factor, 1) + error * here))

    for j in range(at.layer.neurons):
        yield changed(j, -1, 0)._replace(weight=0.2)
        yield FreeNumber(0.0, partial(changed, j, 1))
