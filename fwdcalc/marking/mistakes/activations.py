"""Mistakes in applying an activation, and in rounding."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fwdcalc.core.activations import CATALOGUE, LINEAR, Activation, activation_named
from fwdcalc.core.arrays import Array
from fwdcalc.core.own_activation import by_formula
from fwdcalc.core.steps import A, Z
from fwdcalc.marking.mistakes.missteps import FEW, Function, InLayer, replaced, unchanged
from fwdcalc.marking.mistakes.record import FreeNumber, Variant, Variants, mistake, rare, variant
from fwdcalc.marking.replay import shortened

_SIGMOID, _LEAKY = activation_named("sigmoid"), activation_named("leaky_relu")
_USUAL_ALPHAS = (0.001, 0.01, 0.1, 0.2, 0.3, -0.01)
_COMMON = tuple(each for each in CATALOGUE if each.common)
_SETTING_HINTS = {  # for each way in which a network may have been given
    "file": "write `activation: {{name: {g.name}, {g.parameter}: {value:g}}}` in the network file",
    "dict": 'write `"activation": {{"name": "{g.name}", "{g.parameter}": {value:g}}}`',
    "--set": "add `--set g{layer}={g.name}:{value:g}`",
}


@mistake("Put every z through the activation.", in_one_cell=True, is_basic=True)
def activation_skipped(at: InLayer) -> Variants:
    for neuron, function in unactivated(at):
        if neuron:
            yield rare("In {place}, neuron {neuron} was not activated.", at.a(function), neuron=neuron)
        else:
            yield variant("In {place}, the activation was not applied.", at.a(function))


def unactivated(at: InLayer) -> Iterator[tuple[int | None, Function]]:
    """Each way to take Z for A, with the one hidden neuron that it is about; None for the whole layer."""

    def but_for(j: int, z: Array) -> Array:
        return replaced(at.layer.activation(z), (..., j), z[..., j])

    if at.layer.activation != LINEAR:
        yield None, unchanged
        if 1 < at.layer.neurons <= FEW and not at.is_last:
            yield from ((j + 1, partial(but_for, j)) for j in range(at.layer.neurons))


@mistake("Apply it once.", in_one_cell=True, is_basic=True)
def activation_twice(at: InLayer) -> Variants:
    yield variant("In {place}, the activation was applied twice.", at.after_a(at.layer.activation))


@mistake("Check which activation this layer names, and its formula.", in_one_cell=True, is_basic=True)
def wrong_activation(at: InLayer) -> Variants:
    def in_its_place(g: Activation) -> Variant:
        used, right = (each.name if each.is_step else each for each in (g, own))
        return variant("In {place}, {used} was used in place of {right}.", at.a(g), used=used, right=right)

    own = at.layer.activation
    by_default = [each for each in CATALOGUE if each.function == own.function]
    for g in dict.fromkeys((*_COMMON, *by_default, *at.activations)):
        if g not in (own, LINEAR) and (at.layer.neurons > 1 or not g.whole_row):
            yield in_its_place(g)
    for formula in own.misreadings:
        sentence = "In {place}, {g} was worked as {formula}."
        yield rare(sentence, at.a(by_formula(own, formula)), g=own.name, formula=formula)
    if not own.is_exact:
        sentence = "In {place}, 10^x was used in place of e^x."
        yield rare(sentence, at.a(by_formula(own, exp=partial(np.power, 10.0))))
    if own.whole_row:
        sentence = "In {place}, the {g} had no exponentials."
        yield rare(sentence, at.a(by_formula(own, exp=unchanged)), g=own.name)
        others = (each for each in CATALOGUE if each.whole_row and not each.common and each != own)
        yield from (in_its_place(g)._replace(is_rare=True) for g in others)
    if own.can_die or (own.parameter and not own.is_step):
        family = own if own.parameter else _LEAKY
        alphas = (alpha for alpha in _USUAL_ALPHAS if alpha not in (own.value, _LEAKY.value))
        yield from (in_its_place(family._replace(value=alpha))._replace(is_rare=True) for alpha in alphas)
        yield FreeNumber(own.value, lambda alpha: in_its_place(family._replace(value=alpha)), decimals=2)


@mistake("Bracket the whole denominator: 1 / (1 + e^(-z)).", in_one_cell=True, is_basic=True)
def sigmoid_brackets(at: InLayer) -> Variants:
    if at.layer.activation == _SIGMOID:
        yield variant("In {place}, the sigmoid was worked as 1/1 + e^(-z).", at.a(lambda z: 1 + np.exp(-z)))


@mistake(
    "It is 1 / (1 + e^(-z)): a plus below the line, and a minus in the power.",
    in_one_cell=True,
    is_basic=True,
)
def sigmoid_sign(at: InLayer) -> Variants:
    if at.layer.activation == _SIGMOID:
        sentence = "In {place}, the sigmoid was worked as {formula}."
        yield variant(sentence, at.a(lambda z: 1 / (1 + np.exp(z))), formula="1 / (1 + e^z)")
        yield variant(sentence, at.a(lambda z: 1 / (1 - np.exp(-z))), formula="1 / (1 - e^(-z))")
        yield rare(sentence, at.a(lambda z: _SIGMOID(np.abs(z))), formula="1 / (1 + e^(-|z|))")


@mistake("Each sample's own outputs must add up to 1.", is_basic=True)
def softmax_wrong_axis(at: InLayer) -> Variants:
    if (g := at.layer.activation).whole_row:
        across_samples = at.a(lambda z: g(z.swapaxes(-1, -2)).swapaxes(-1, -2))
        yield variant("In {place}, the softmax was taken across the samples.", across_samples)


@mistake("Each sample has a sum of its own.", is_basic=True)
def softmax_whole_batch(at: InLayer) -> Variants:
    if (g := at.layer.activation).whole_row and at.samples > 1:
        over_all = at.a(lambda z: g(z.reshape(*z.shape[:-2], -1)).reshape(z.shape))
        yield variant("In {place}, the softmax shared one sum among all the samples.", over_all)


@mistake("Books differ here.", is_convention=True)
def threshold_tie(at: InLayer) -> Variants:
    if (g := at.layer.activation).is_step:
        below, above = g(np.array([-1.0, 1.0])).tolist()
        for value in sorted({below, above, (below + above) / 2} - {g.value}):
            hint = _SETTING_HINTS[at.trace.network.origin].format(g=g, value=value, layer=at.number)
            advice = f"Books differ here. If yours does, {hint}, and likewise for any other such layer."
            sentence = "In {place}, a z of exactly 0 gave {value:g}."
            yield variant(sentence, at.a(g._replace(value=value)), advice=advice, value=value)


@mistake("Keep more decimals in every step.")
def too_few_digits(at: InLayer) -> Variants:
    """Numbers carried on at too few decimals. Those that are written too short are found in diagnosis.py."""
    g, weights, short = at.layer.activation, at.layer.weights, partial(shortened, decimals=1)
    sentence = "In {place}, {step} was rounded to one decimal."
    yield variant(sentence, at.a(lambda z: g(short(z))), step=at.name(Z))
    yield variant(sentence, at.after_a(short), step=at.name(A))
    yield variant("In {place}, every value was rounded to one decimal.", at.after_z(short), at.after_a(short))
    yield rare("In {place}, each input was rounded to one decimal.", at.product(lambda x: short(x) @ weights))
    for decimals in (each for each in (1, 2, 3) if (shortened(weights, each) != weights).any()):
        sentence = "In {place}, the weights were rounded to the nearest {unit} before use."
        rounded, unit = at.with_weights(shortened(weights, decimals)), 10**-decimals
        yield variant(sentence, rounded, unit=unit)
        yield variant(sentence, rounded, at.with_bias(shortened(at.layer.bias, decimals)), unit=unit)
