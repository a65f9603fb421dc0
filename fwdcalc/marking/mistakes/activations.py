"""Mistakes in applying an activation."""

from functools import partial

import numpy as np

from fwdcalc.core.activations import CATALOGUE, LINEAR, Activation, activation_named
from fwdcalc.core.arrays import Array
from fwdcalc.core.steps import A, Z
from fwdcalc.marking.mistakes.record import (
    FreeNumber,
    Function,
    InLayer,
    Variant,
    Variants,
    mistake,
    rare,
    unchanged,
    variant,
)
from fwdcalc.marking.steps import by_formula

_SIGMOID, _LEAKY = activation_named("sigmoid"), activation_named("leaky_relu")
_USUAL_SLOPES = (0.001, 0.01, 0.1, 0.2, 0.3, -0.01)
_COMMON = tuple(each for each in CATALOGUE if each.common)


@mistake("Put every z through the activation.", in_one_cell=True, weight=2)
def activation_skipped(at: InLayer) -> Variants:
    if at.layer.activation != LINEAR:
        yield from at.unactivated("the activation was not applied", at.a)


@mistake("Apply it once.", in_one_cell=True, weight=0.5)
def activation_twice(at: InLayer) -> Variants:
    g = at.layer.activation
    yield variant("the activation was applied twice", at.a(lambda z: g(g(z))))


@mistake("Check which activation this layer names, and its formula.", in_one_cell=True, weight=4)
def wrong_activation(at: InLayer) -> Variants:
    right = at.layer.activation
    by_default = [each for each in CATALOGUE if each.function == right.function]
    for g in dict.fromkeys((*_COMMON, *by_default, *at.activations)):
        if g not in (right, LINEAR) and (at.layer.neurons > 1 or not g.whole_row):
            yield variant(
                f"{_called(g)} was used in place of {_called(right)}", at.a(g.__call__), key=(g, right)
            )
    for formula in right.misreadings:
        yield rare(f"{right.name} was worked as {formula}", at.a(worked_as(right, formula)), key=formula)
    if not right.is_exact:
        base_ten = at.a(worked_as(right, right.formula, partial(np.power, 10.0)))
        yield rare("10^x was used in place of e^x", base_ten, key="base")
    if right.whole_row:
        bare = at.a(worked_as(right, right.formula, unchanged))
        yield rare(f"the {right.name} was worked with no exponentials", bare, key="bare")
        for g in (each for each in CATALOGUE if each.whole_row and not each.common and each != right):
            yield rare(f"{g} was used in place of {right}", at.a(g.__call__), key=(g, right))
    if right.can_die or (right.parameter and not right.threshold):
        family = right if right.parameter else _LEAKY
        yield FreeNumber(right.value, partial(_with_setting, at, family), _USUAL_SLOPES)


@mistake("Bracket the whole denominator: 1 / (1 + e^(-z)).", in_one_cell=True)
def sigmoid_brackets(at: InLayer) -> Variants:
    if at.layer.activation == _SIGMOID:
        yield variant("the sigmoid was worked as 1/1 + e^(-z)", at.a(lambda z: 1 + np.exp(-z)))


@mistake("It is 1 / (1 + e^(-z)): a plus below the line, and a minus in the power.", in_one_cell=True)
def sigmoid_sign(at: InLayer) -> Variants:
    if at.layer.activation == _SIGMOID:
        what = "the sigmoid was worked as {}".format
        yield variant(what("1 / (1 + e^z)"), at.a(lambda z: 1 / (1 + np.exp(z))), key="power")
        yield variant(what("1 / (1 - e^(-z))"), at.a(lambda z: 1 / (1 - np.exp(-z))), key="sum")
        yield rare(what("1 / (1 + e^(-|z|))"), at.a(lambda z: _SIGMOID(np.abs(z))), key="negative z")


@mistake("Each sample's own outputs must add up to 1.")
def softmax_wrong_axis(at: InLayer) -> Variants:
    g = at.layer.activation
    if g.whole_row:
        across_samples = at.a(lambda z: g(z.swapaxes(-1, -2)).swapaxes(-1, -2))
        yield variant("the softmax was taken across the samples", across_samples)


@mistake("Each sample has a sum of its own.")
def softmax_whole_batch(at: InLayer) -> Variants:
    g = at.layer.activation
    if g.whole_row and at.samples > 1:
        over_all = at.a(lambda z: g(z.reshape(*z.shape[:-2], -1)).reshape(z.shape))
        yield variant("the softmax shared one sum among all the samples", over_all)


# It can be made only where some z is 0, and there it is by far the likeliest mistake.
@mistake(
    "Books differ here. If yours does, set the activation's `at_zero` in the network file.",
    weight=150,
    if_unseen=0.03,
)
def threshold_tie(at: InLayer) -> Variants:
    g = at.layer.activation
    if g.threshold:
        below, above = g(np.array([-1.0, 1.0])).tolist()
        for value in {below, above, (below + above) / 2} - {g.value}:
            other_way = at.a(g._replace(value=value).__call__)
            yield variant(f"a z of exactly 0 gave {value:g}", other_way, key=value)


@mistake("Keep more decimals in every step.")
def too_few_digits(at: InLayer) -> Variants:
    """Values carried on at one decimal. Those that are written that short are found by `cases`."""

    def one_decimal(values: Array) -> Array:
        return np.trunc(values * 10 + np.sign(values) * 0.5000001) / 10

    g, what = at.layer.activation, "{} rounded to one decimal".format
    yield variant(what(f"{at.name(Z)} was"), at.a(lambda z: g(one_decimal(z))), key=Z)
    yield variant(what(f"{at.name(A)} was"), at.a(lambda z: one_decimal(g(z))), key=A)
    both = at.z(lambda product: one_decimal(product + at.layer.bias)), at.a(lambda z: one_decimal(g(z)))
    yield variant(what("every value was"), *both, key=(Z, A))
    if at.number > 1:
        retyped = at.product(lambda x: one_decimal(x) @ at.layer.weights)
        yield rare(what("each value from the layer before was"), retyped, key="inputs")


def worked_as(activation: Activation, formula: str, exp: Function = np.exp) -> Function:
    return partial(by_formula, activation, formula, exp)


def _called(activation: Activation) -> str:
    return activation.name if activation.threshold else str(activation)


def _with_setting(at: InLayer, family: Activation, value: float) -> Variant:
    g = family._replace(value=value)
    return variant(f"{g} was used in place of {at.layer.activation}", at.a(g.__call__))
