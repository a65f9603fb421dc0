"""Mistakes on the way back, and in the update. Some have the id of the forward mistake that they are like."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from fwdcalc.core.activations import CATALOGUE, LINEAR
from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.gradients import (
    DA,
    DW,
    DZ,
    SLOPE,
    first_gradient,
    gradient,
    has_shortcut,
    new,
    parameters_of,
)
from fwdcalc.core.loss import Loss
from fwdcalc.core.own_activation import evaluate_formula
from fwdcalc.core.slopes import is_in_a, slope_of
from fwdcalc.core.steps import TARGETS, WEIGHTS, A, Quantity, X, Z, input_of
from fwdcalc.marking.mistakes import slips
from fwdcalc.marking.mistakes.missteps import FEW, Function, InLayer, Misstep, composed, replaced, unchanged
from fwdcalc.marking.mistakes.record import FreeNumber, Variant, Variants, mistake, variant


@mistake("Multiply by the activation's slope in every layer.", in_one_cell=True)
def derivative_omitted(at: InLayer) -> Variants:
    if at.layer.activation != LINEAR:
        sentence = "In {place}, the activation's slope was left out."
        yield variant(sentence, Misstep(at.own(DZ), [at.own(DA)], unchanged))


@mistake("Check the slope's formula, and whether it takes z or a.", in_one_cell=True)
def derivative_wrong(at: InLayer) -> Variants:
    g, network = at.layer.activation, at.trace.network
    if at.is_last and has_shortcut(network) and g.probability and network.backward.targets_add_up:
        right, targets = at.own(DZ).recipe(network), at.trace.targets
        again = Misstep(at.own(DZ), [at.own(A)], lambda a: right.function(a, targets) * a * (1 - a))
        sentence = "In {place}, the output less its target was multiplied by a slope, which it has in it."
        yield variant(sentence, again)
    yield from _slopes_of_others(at)
    if not g.whole_row and g != LINEAR:
        yield from _own_slope_misused(at)


def _slopes_of_others(at: InLayer) -> Variants:
    sentence, z, a = "In {place}, the slope of {other} was used.", at.own(Z), at.own(A)
    for other in CATALOGUE:
        if not (other.common and other.slope) or other.name == at.layer.activation.name:
            continue
        slope = slope_of(other)
        if is_in_a(other):
            yield _with_slope(at, sentence, a, slope, other=other.name)
            yield _with_slope(at, sentence, z, composed(slope, other), other=other.name)
        elif (slope(at.trace.value(z)) != 1).any():  # or it is the same as leaving the slope out
            yield _with_slope(at, sentence, z, slope, other=other.name)


def _own_slope_misused(at: InLayer) -> Variants:
    """The layer's own slope, from the wrong values or by a wrong formula."""
    g, z, a, taken = at.layer.activation, at.own(Z), at.own(A), partial(_with_slope, at)
    slope = slope_of(g)
    of_z = composed(slope, g) if is_in_a(g) else slope
    yield taken("In {place}, {a} itself was taken as the slope.", a, unchanged)
    if is_in_a(g):
        yield taken("In {place}, {z} was put into the slope's formula, in place of {a}.", z, slope)
        yield taken("In {place}, {a} was put through the activation again for the slope.", a, of_z)
    else:
        yield taken("In {place}, the slope was taken at {a}, in place of {z}.", a, slope)
    yield taken("In {place}, the slope was taken at the gradient, in place of {z}.", at.own(DA), of_z)
    for formula in g.wrong_slopes:
        function = partial(evaluate_formula, formula, alpha=g.value)
        text = formula.replace("z", at.trace.network.notation.letter(A)).replace(" ** ", "^")
        yield taken("In {place}, the slope was taken as {formula}.", a, function, formula=text)
    for number in (at.number - 1, at.number + 1):  # of the layer beside it, where 0 is the inputs
        if number <= len(at.trace.layers) and at.trace.network.width(number) == at.layer.neurons:
            source = Quantity(A if is_in_a(g) else Z, number) if number else X
            yield taken("In {place}, the slope was taken at {other}.", source, slope, other=at.name(*source))


def _with_slope(at: InLayer, sentence: str, source: Quantity, slope: Function, **fields: Any) -> Variant:
    """The slope is taken as this function of `source`. Where dZ is made with no slope, it is given one."""
    g, network = at.layer.activation, at.trace.network
    misstep = Misstep(at.own(SLOPE), [source], slope)
    if g.whole_row or g == LINEAR or (at.is_last and has_shortcut(network)):
        misstep = Misstep(at.own(DZ), [at.own(DA), source], lambda da, values: da * slope(values))
    return variant(sentence, misstep, z=network.notation.letter(Z), a=network.notation.letter(A), **fields)


@mistake("Find every gradient from the old weights, and only then update them all.", in_one_cell=True)
def updated_weights_used(at: InLayer) -> Variants:
    def at_the_rate(rate: float) -> Variant:
        def after_the_update(dz: Array, dw: Array) -> Array:
            return np.array(dz @ (weights - backward.dw_sign * rate * dw).swapaxes(-1, -2))

        misstep = Misstep(at.own(DA), [Quantity(DZ, later), Quantity(DW, later)], after_the_update)
        return variant("In {place}, the way back went through weights that were updated already.", misstep)

    if not at.is_last:
        later, backward = at.number + 1, at.trace.network.backward
        weights = at.trace.layers[at.number].W
        yield at_the_rate(rate) if (rate := backward.learning_rate) else FreeNumber(0, at_the_rate, 2)


@mistake("The step goes against the gradient: w - rate × ∂loss/∂w.", in_one_cell=True)
def update_sign(at: InLayer) -> Variants:
    if at.trace.network.backward.learning_rate:
        weights, bias = (_updated(at, each, lambda change: -change) for each in _parameters(at))
        is_negated = at.trace.network.backward.dw_sign < 0
        advice = "Your gradients have the other sign, so their step is added." if is_negated else ""
        for missteps in ([weights, bias], [weights], [bias]):
            yield variant("In {place}, the step went uphill.", *missteps, advice=advice)


@mistake("A gradient has the same factors as the loss: its 2, its half, and its means.")
def loss_factor(at: InLayer) -> Variants:
    network = at.trace.network
    for sentence, factor in _factors_of_the_samples(at).items() if at.samples > 1 else ():
        yield variant(sentence, *(at.times(gradient(each), factor) for each in _parameters(at)))
    if network.loss and at.is_last:
        tried = {1.0}  # of two ways to the same factor, the first is told
        factors = _factors_of_the_samples(at) | _factors_of_a_sample(at, network.loss)
        for sentence, factor in factors.items():
            if factor not in tried:
                tried.add(factor)
                missteps = (at.times(each, factor) for each in {at.own(DA), first_gradient(network)})
                yield variant(sentence, *missteps, place="the derivative of the loss")


def _factors_of_the_samples(at: InLayer) -> dict[str, float]:
    loss = at.trace.network.loss
    if loss and loss.samples_divisor(at.samples) > 1:
        not_taken = "In {place}, the mean over the samples was not taken."
        return {not_taken: at.samples, "In {place}, a mean was taken twice.": 1 / at.samples}
    return {"In {place}, the mean over the samples was taken, in place of their sum.": 1 / at.samples}


def _factors_of_a_sample(at: InLayer, loss: Loss) -> dict[str, float]:
    outputs, divisor = at.layer.neurons, loss.divisor(at.layer.neurons)
    of_a_square = {"In {place}, a factor of 2 was lost.": 0.5, "In {place}, a factor of 2 is too much.": 2}
    mixed_up = "In {place}, the mean and the sum over the outputs were mixed up."
    return ({} if loss.entropy else of_a_square) | {
        mixed_up: outputs if divisor == outputs else 1 / outputs,
        "In {place}, no factor was used at all.": loss.samples_divisor(at.samples) * divisor / loss.power,
    }


@mistake("Check the shapes: dW is laid out as W is, and the way back goes through W transposed.")
def weights_transposed(at: InLayer) -> Variants:
    if not at.is_last and len(weights := at.trace.layers[at.number].W) == len(weights.T) > 1:
        misstep = _back_through(at, weights.T)
        yield variant("In {place}, the gradient came back through W the wrong way round.", misstep)
    if at.layer.inputs == at.layer.neurons > 1:
        turned = partial(np.swapaxes, axis1=-1, axis2=-2)
        yield variant("In {place}, the rows and columns of dW were swapped.", at.after(at.own(DW), turned))
        if at.trace.network.backward.learning_rate:
            misstep = _updated(at, at.own(WEIGHTS), turned)
            yield variant("In {place}, the weights were updated by dW transposed.", misstep)


@mistake("A weight's gradient is its neuron's delta, times the value that comes in along that weight.")
def wrong_source(at: InLayer) -> Variants:
    function, dz = at.own(DW).recipe(at.trace.network).function, at.own(DZ)
    others = [Quantity(Z, at.number - 1), input_of(at.number - 1)] if at.number > 1 else []
    for source in others:
        if at.trace.shape(source) == at.inputs.shape:
            misstep = Misstep(at.own(DW), [dz, source], function)
            yield variant("In {place}, dW was worked from {x}.", misstep, x=at.name(*source))
    misstep = Misstep(at.own(DW), [dz, at.own(A)], lambda dz, a: (dz * a).sum(axis=-2, keepdims=True))
    yield variant("In {place}, dW was worked from each neuron's output, in place of its inputs.", misstep)


@mistake("A hidden neuron's gradient has a term for each neuron of the next layer.", is_slip=True)
def term_dropped(at: InLayer) -> Variants:
    weights = np.empty((0, 0)) if at.is_last else at.trace.layers[at.number].W
    for k in range(weights.shape[1]) if 1 < weights.shape[1] <= FEW else ():
        for j in (slice(None), *range(min(FEW, len(weights)))):
            misstep = _back_through(at, replaced(weights, (j, k), 0))
            yield variant("In {place}, nothing came back from the next layer's neuron {k}.", misstep, k=k + 1)


@mistake(slips.number_miscopied.advice, is_slip=True)
def number_miscopied(at: InLayer) -> Variants:
    """The numbers that only the way back has. Those that it shares with the way forward are in slips.py."""

    def at_the_rate(layers: Sequence[int], value: float) -> Variant:
        parameters = (each for number in layers for each in parameters_of(network, number))
        missteps = (_updated(at, each, partial(np.multiply, value / rate)) for each in parameters)
        sentence = "The learning rate was taken as {value:.12g}, not {true:.12g}."
        return variant(sentence, *missteps, value=value, true=rate)

    network = at.trace.network
    sentences = {DZ: "In {place}, neuron {neuron}'s delta for sample {sample} was taken as {value:.12g}."}
    if at.is_last and at.trace.has_loss:
        sentences[TARGETS] = "Target {neuron} of sample {sample} was taken as {value:.12g}, not {true:.12g}."
    for step, sentence in sentences.items():
        decimals = max(2, slips.decimals_printed(at.trace.value(at.own(step))))
        yield from (number for _, number in slips.miscopies(at, at.own(step), sentence, decimals))
    if rate := network.backward.learning_rate or 0:  # in this layer alone, or from here back to the first
        for layers in {(at.number,), tuple(range(1, at.number + 1))}:
            yield FreeNumber(rate, partial(at_the_rate, layers), 1 + slips.decimals_printed(np.array([rate])))


@mistake(in_one_cell=True)
def other_gradient(at: InLayer) -> Variants:
    for each in (at.own(DZ), *map(gradient, _parameters(at))):
        yield variant("In {place}, {step} has the wrong sign.", at.times(each, -1), step=at.name(each.step))
    if rate := at.trace.network.backward.learning_rate:
        missteps = (_updated(at, each, lambda change: change / rate) for each in _parameters(at))
        yield variant("In {place}, the learning rate was left out.", *missteps)
        kept = _updated(at, _parameters(at)[1], lambda change: 0 * change)
        yield variant("In {place}, the biases were not updated; `update_bias: false` allows that.", kept)


def _parameters(at: InLayer) -> list[Quantity]:
    return parameters_of(at.trace.network, at.number)


def _back_through(at: InLayer, weights: Matrix) -> Misstep:
    return Misstep(at.own(DA), [Quantity(DZ, at.number + 1)], lambda dz: dz @ weights.T)


def _updated(at: InLayer, parameter: Quantity, change: Callable[[Array], Array]) -> Misstep:
    """The update, with this done to the amount by which it moves."""
    old = at.trace.value(parameter)
    return at.after(new(parameter), lambda values: old + change(values - old))
