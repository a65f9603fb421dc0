"""Misunderstandings of a layer's sums: of what goes into them, of the weights, and of the bias."""

from itertools import permutations

import numpy as np

from fwdcalc.core.activations import LINEAR
from fwdcalc.core.arrays import Integers
from fwdcalc.core.steps import BIAS, RAW, WEIGHTS, XW, A, X, Z, input_of
from fwdcalc.marking.mistakes.activations import unactivated
from fwdcalc.marking.mistakes.missteps import InLayer, Misstep, composed, unchanged
from fwdcalc.marking.mistakes.record import Variant, Variants, advice_on_bias, mistake, rare, variant


@mistake("Check whether a neuron's weights are a row or a column of W.", is_basic=True)
def weights_transposed(at: InLayer) -> Variants:
    layer, sentence = at.layer, "In {place}, the rows and columns of W were swapped."
    if layer.holds_bias and len(layer.written_weights) == layer.neurons:
        turned = layer.with_written_weights(layer.written_weights.T)
        yield variant(sentence, at.with_weights(turned.weights), at.with_bias(turned.bias))
    if layer.inputs == layer.neurons > 1:
        swapped = at.with_weights(layer.weights.T)
        yield variant(sentence, swapped)
        if layer.bias.any():
            sentence = "In {place}, W was transposed, and nothing was added to the sums."
            yield rare(sentence, swapped, at.z(unchanged))


@mistake("Use @, not *: each cell is a whole row times a whole column, added up.", is_basic=True)
def elementwise_product(at: InLayer) -> Variants:
    if at.layer.inputs == at.layer.neurons == at.samples > 1:
        sentence = "In {place}, the inputs and W were multiplied cell by cell, with no sums."
        yield variant(sentence, at.product(lambda x: x * at.layer.weights))
        if at.trace.network.file_notation.weight_rows == "neurons":
            yield variant(sentence, at.product(lambda x: x * at.layer.weights.T))


def _of_the_bias(at: InLayer, of_bias: str, of_threshold: str, *missteps: Misstep) -> Variant:
    """A variant in the book's own words."""
    sentence = of_threshold if at.layer.bias_form == "threshold" else of_bias
    return variant(sentence, *missteps, advice=advice_on_bias(at.layer))


@mistake("After the products are summed, add each neuron's bias.", is_basic=True)
def bias_omitted(at: InLayer) -> Variants:
    if at.layer.bias.any():
        sentences = "In {place}, the bias was not added.", "In {place}, the threshold was not subtracted."
        yield _of_the_bias(at, *sentences, at.z(unchanged))
    if at.layer.bias.any() and at.layer.bias_form != "threshold" and at.samples > 1:
        first_row = np.outer(np.arange(at.samples) == 0, at.layer.bias)
        yield rare("In {place}, the bias was added to the first sample alone.", at.with_bias(first_row))


@mistake("A bias is added, with its own sign.", is_basic=True)
def bias_subtracted(at: InLayer) -> Variants:
    if at.layer.bias.any():
        sentences = "In {place}, the bias was subtracted.", "In {place}, the threshold was added."
        yield _of_the_bias(at, *sentences, at.with_bias(-at.layer.bias))


@mistake("Add the bias first, and apply the activation to the whole sum.", is_basic=True)
def bias_after_activation(at: InLayer) -> Variants:
    bias, g = at.layer.bias, at.layer.activation
    if bias.any():
        of_bias = "In {place}, the bias was added after the activation."
        sentences = of_bias, "In {place}, the threshold came last."
        yield _of_the_bias(at, *sentences, at.z(unchanged), at.after_a(lambda a: a + bias))
        yield _of_the_bias(at, *sentences, at.a(lambda z: g(z - bias) + bias))  # though Z was written with it


@mistake("A bias belongs to a neuron, and every sample gets the same one.", is_basic=True)
def bias_wrong_axis(at: InLayer) -> Variants:
    if at.samples == at.layer.neurons > 1:
        sentence = "In {place}, each bias went to a sample, not to a neuron."
        yield variant(sentence, at.with_bias(at.layer.bias[:, None]))


@mistake("Add it once, after the products are summed.")
def bias_per_term(at: InLayer) -> Variants:
    if at.layer.bias.any() and at.layer.inputs > 1:
        sentence = "In {place}, the bias was added to every product."
        of_threshold = "In {place}, the threshold was taken from every product."
        yield _of_the_bias(at, sentence, of_threshold, at.with_bias(at.layer.inputs * at.layer.bias))


@mistake("The bias is added to the sum of the products.")
def bias_multiplied(at: InLayer) -> Variants:
    if at.layer.bias.any():
        multiplied = at.z(lambda total: total * at.layer.bias_sign * at.layer.bias)
        sentence = "In {place}, the sum was multiplied by the {bias}."
        yield variant(sentence, multiplied, advice=advice_on_bias(at.layer), bias=at.layer.bias_word)


@mistake("The next layer's input is the values after the activation.", is_basic=True)
def z_passed_on(at: InLayer) -> Variants:
    if at.is_last:
        return
    following, names = at._replace(number=at.number + 1), {"z": at.name(Z), "a": at.name(A)}
    product = following.with_weights(following.layer.weights)
    for neuron, function in unactivated(at):
        misstep = Misstep(product.quantity, [at.own(Z)], composed(product.function, function))
        if neuron:
            sentence = "In {place}, neuron {neuron}'s {z} was handed on in place of its {a}."
            yield rare(sentence, misstep, neuron=neuron, **names)
        else:
            sentence = "In {place}, {z} was handed on to the next layer in place of {a}."
            yield variant(sentence, misstep, **names)


@mistake("The inputs go into the sums as they are. Only a neuron has an activation.")
def input_activated(at: InLayer) -> Variants:
    g, weights = at.layer.activation, at.layer.weights
    if at.number == 1 and g != LINEAR:
        sentence = "In {place}, the activation was applied to the inputs."
        yield variant(sentence, at.product(lambda x: g(x) @ weights))


@mistake("First work out X = (raw - subtract) / divide.", is_basic=True)
def normalize_skipped(at: InLayer) -> Variants:
    if at.number == 1 and at.trace.network.normalize:
        sentence = "In {place}, the raw inputs were used without normalising."
        yield variant(sentence, Misstep(X, [RAW], unchanged))
        yield variant(sentence, Misstep(at.own(XW), [RAW], lambda raw: raw @ at.layer.weights))


@mistake(
    "Each layer has its own W and b, and works on its own sample's values from the layer before.",
    in_one_cell=True,
)
def wrong_source(at: InLayer) -> Variants:
    layers = at.trace.network.layers
    for number in set(range(max(1, at.number - 2), min(len(layers), at.number + 2) + 1)) - {at.number}:
        other, w, b = layers[number - 1], at.name(WEIGHTS, number), at.name(BIAS, number)
        if other.neurons == at.layer.neurons:
            yield variant("In {place}, {b} was used as the bias.", at.with_bias(other.bias), b=b)
        if other.weights.shape == at.layer.weights.shape:
            missteps = at.with_weights(other.weights), at.with_bias(other.bias)
            yield variant("In {place}, {w} was used as the weights.", missteps[0], w=w)
            yield variant("In {place}, {w} and {b} were used.", *missteps, w=w, b=b)
        if number < at.number and other.inputs == at.layer.inputs:
            misstep = at.with_weights(at.layer.weights)._replace(sources=[input_of(number)])
            yield variant("In {place}, {x} was used as the input.", misstep, x=at.name(*input_of(number)))
    rows = np.arange(at.samples)
    for own, other_row in permutations(range(at.samples), 2) if at.samples <= 4 else ():
        sentence = "In {place}, sample {own} was worked from the inputs of sample {other}."
        taken = np.where(rows == own, other_row, rows)
        yield rare(sentence, _from_rows(at, taken), own=own + 1, other=other_row + 1)
    if at.samples > 1:
        yield rare("In {place}, the samples were taken in reverse.", _from_rows(at, rows[::-1]))
    if at.samples > 2:
        yield rare("In {place}, every sample was worked from the first.", _from_rows(at, 0 * rows))


def _from_rows(at: InLayer, rows: Integers) -> Misstep:
    return at.product(lambda x: x[..., rows, :] @ at.layer.weights)
