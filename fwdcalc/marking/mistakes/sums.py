"""Misunderstandings of a layer's sums: of what goes into them, of the weights, and of the bias."""

import numpy as np

from fwdcalc.core.activations import LINEAR
from fwdcalc.core.arrays import Integers
from fwdcalc.core.steps import BIAS, WEIGHTS, XW, A, Quantity, X, Z, input_of
from fwdcalc.marking.mistakes.record import (
    RAW,
    Change,
    Function,
    InLayer,
    Variants,
    mistake,
    rare,
    unchanged,
    variant,
)


@mistake("Check whether a neuron's weights are a row or a column of W.", weight=2)
def weights_transposed(at: InLayer) -> Variants:
    if at.layer.inputs == at.layer.neurons > 1:
        what, swapped = "the rows and columns of W were swapped", at.with_weights(at.layer.weights.T)
        yield variant(what, swapped)
        if at.layer.bias.any():
            yield rare(f"{what}, and nothing was added to the sums", swapped, at.z(unchanged), key="bare")


@mistake("Use @, not *: each cell is a whole row times a whole column, added up.")
def elementwise_product(at: InLayer) -> Variants:
    weights = at.layer.weights
    what = "the inputs and W were multiplied cell by cell, with no sums"
    if at.layer.inputs == at.layer.neurons == at.samples > 1:
        yield variant(what, at.product(lambda x: x * weights))
        if at.network.file_notation.weight_rows == "neurons":
            yield variant(what, at.product(lambda x: x * weights.T))


@mistake("After the products are summed, add each neuron's bias.", weight=4)
def bias_omitted(at: InLayer) -> Variants:
    if at.layer.bias.any():
        yield at.about_bias("the bias was not added", "the threshold was not subtracted", at.z(unchanged))
    if at.layer.bias.any() and at.layer.bias_form != "threshold" and at.samples > 1:
        first_row = np.outer(np.arange(at.samples) == 0, at.layer.bias)
        yield rare("the bias was added to the first sample alone", at.with_bias(first_row), key="first row")


@mistake("A bias is added, with its own sign.", weight=1.5)
def bias_subtracted(at: InLayer) -> Variants:
    if at.layer.bias.any():
        yield at.about_bias(
            "the bias was subtracted", "the threshold was added", at.with_bias(-at.layer.bias)
        )


@mistake("Add the bias first, and apply the activation to the whole sum.", weight=1.5)
def bias_after_activation(at: InLayer) -> Variants:
    bias, g = at.layer.bias, at.layer.activation
    if bias.any():
        what = "the bias was added after the activation", "the threshold came after the activation"
        yield at.about_bias(*what, at.z(unchanged), at.a(lambda z: g(z) + bias))
        yield at.about_bias(*what, at.a(lambda z: g(z - bias) + bias))  # though Z was written with it


@mistake("A bias belongs to a neuron, and every sample gets the same one.")
def bias_wrong_axis(at: InLayer) -> Variants:
    if at.samples == at.layer.neurons > 1:
        yield variant("each bias went to a sample, not to a neuron", at.with_bias(at.layer.bias[:, None]))


@mistake("Add it once, after the products are summed.")
def bias_per_term(at: InLayer) -> Variants:
    if at.layer.bias.any() and at.layer.inputs > 1:
        yield at.about_bias(
            "the bias was added to every product",
            "the threshold was taken from every product",
            at.with_bias(at.layer.inputs * at.layer.bias),
        )


@mistake("The bias is added to the sum of the products.")
def bias_multiplied(at: InLayer) -> Variants:
    if at.layer.bias.any():
        yield variant("the sum was multiplied by the bias", at.z(lambda product: product * at.layer.bias))


@mistake("The next layer's input is the values after the activation.")
def z_passed_on(at: InLayer) -> Variants:
    if at.number < len(at.network.layers) and at.layer.activation != LINEAR:
        weights, z = at.network.layers[at.number].weights, Quantity(Z, at.number)

        def handed_on(function: Function) -> Change:
            return Change(Quantity(XW, at.number + 1), z, lambda values: function(values) @ weights)

        what = f"{at.name(Z)} was handed on to the next layer in place of {at.name(A)}"
        yield from at.unactivated(what, handed_on)


@mistake("The inputs go into the sums as they are. Only a neuron has an activation.")
def input_activated(at: InLayer) -> Variants:
    g, weights = at.layer.activation, at.layer.weights
    if at.number == 1 and g != LINEAR:
        yield variant("the activation was applied to the inputs", at.product(lambda x: g(x) @ weights))


@mistake("First work out X = (raw - subtract) / divide.", weight=2)
def normalize_skipped(at: InLayer) -> Variants:
    if at.number == 1 and at.network.normalize:
        what = "the raw inputs were used without normalising"
        yield variant(what, Change(X, RAW, unchanged))
        yield variant(what, Change(Quantity(XW, 1), RAW, lambda raw: raw @ at.layer.weights))


@mistake(
    "Each layer has its own W and b, and works on its own sample's values from the layer before.",
    in_one_cell=True,
)
def wrong_source(at: InLayer) -> Variants:
    weights, layers = at.layer.weights, at.network.layers
    for number in range(max(1, at.number - 2), min(len(layers), at.number + 2) + 1):
        other, step = layers[number - 1], number - at.number
        if step and other.neurons == at.layer.neurons:
            its_w, its_b = at.name(WEIGHTS, number), at.name(BIAS, number)
            yield variant(f"{its_b} was used as the bias", at.with_bias(other.bias), key=(BIAS, number))
            if other.inputs == at.layer.inputs:
                changes = at.with_weights(other.weights), at.with_bias(other.bias)
                yield variant(f"{its_w} was used as the weights", changes[0], key=(WEIGHTS, number))
                yield variant(f"{its_w} and {its_b} were used", *changes, key=number)
        if step < 0 and other.inputs == at.layer.inputs:
            source = input_of(number)
            change = Change(Quantity(XW, at.number), source, lambda x: x @ weights)
            yield variant(f"{at.name(*source)} was used as the input", change, key=source)
    for row in range(at.samples if 1 < at.samples <= 4 else 0):
        for other_row in set(range(at.samples)) - {row}:
            rows = np.where(np.arange(at.samples) == row, other_row, np.arange(at.samples))
            what = f"sample {row + 1} was worked from the inputs of sample {other_row + 1}"
            yield rare(what, _from_rows(at, rows), key=(at.number, row, other_row))
    if at.samples > 1:
        first, reverse = np.zeros(at.samples, dtype=int), np.arange(at.samples)[::-1]
        yield rare("the samples were taken in reverse", _from_rows(at, reverse), key=(at.number, "reverse"))
        if at.samples > 2:
            yield rare("every sample was worked from the first", _from_rows(at, first), key=(at.number, 0))


def _from_rows(at: InLayer, rows: Integers) -> Change:
    return at.product(lambda x: x[..., rows, :] @ at.layer.weights)
