"""Mistakes on the way back, and in the update. Some have the id of the forward mistake that they are like."""

from collections.abc import Callable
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
from fwdcalc.core.slopes import is_in_a, slope_of, worked_out
from fwdcalc.core.steps import WEIGHTS, A, Quantity, Z, input_of
from fwdcalc.marking.mistakes.record import (
    FEW,
    FreeNumber,
    Function,
    InLayer,
    Misstep,
    Variant,
    Variants,
    composed,
    mistake,
    replaced,
    unchanged,
    variant,
)

_WRONG_SLOPES = {  # in terms of a, though written in z
    "sigmoid": ("1 - z", "z * (1 + z)"),
    "tanh": ("1 - z", "1 + z ** 2", "(1 - z) ** 2", "z * (1 - z)"),
    "relu": ("0 if z > 0 else 1",),
    "leaky_relu": ("alpha if z > 0 else 1", "alpha", "1 if z > 0 else -alpha", "1 if z > 0 else z"),
}


@mistake("Multiply by the activation's slope in every layer: dZ = dA × g'(Z).", in_one_cell=True)
def derivative_omitted(at: InLayer) -> Variants:
    if at.layer.activation != LINEAR:
        sentence = "In {place}, the activation's slope was left out."
        yield variant(sentence, Misstep(at.own(DZ), at.own(DA), unchanged))


@mistake("Check the slope's formula, and whether it takes z or a.", in_one_cell=True)
def derivative_wrong(at: InLayer) -> Variants:
    g, z, a = at.layer.activation, at.own(Z), at.own(A)
    names = {"z": at.trace.network.notation.letter(Z), "a": at.trace.network.notation.letter(A)}
    is_shortened = at.is_last and has_shortcut(at.trace.network)

    def taken(sentence: str, source: Quantity, slope: Function, **fields: Any) -> Variant:
        dz = Misstep(at.own(DZ), at.own(DA), lambda da, values: da * slope(values), (source,))
        misstep = dz if g.whole_row or g == LINEAR or is_shortened else Misstep(at.own(SLOPE), source, slope)
        return variant(f"In {{place}}, {sentence}.", misstep, **names, **fields)

    if is_shortened and g.probability:
        right, targets = at.own(DZ).recipe(at.trace.network), at.trace.targets
        again = Misstep(at.own(DZ), a, lambda a: right.function(*[a, targets]) * a * (1 - a))
        sentence = "In {place}, the output less its target was multiplied by a slope, which it has in it."
        yield from [variant(sentence, again)] * (len(right.sources) == 2)
    for other in (each for each in CATALOGUE if each.common and each.slope and each.name != g.name):
        slope, used = slope_of(other), {"other": other.name}
        if not is_in_a(other) and (slope(at.trace.value(z)) == 1).all():
            continue  # which is to leave it out
        yield taken("the slope of {other} was used", a if is_in_a(other) else z, slope, **used)
        if is_in_a(other):
            yield taken("the slope of {other} was used", z, composed(slope, other), **used)
    if g.whole_row or g == LINEAR:
        return
    slope = slope_of(g)
    yield taken("{a} itself was taken as the slope", a, unchanged)
    if is_in_a(g):
        yield taken("{z} was put into the slope's formula, in place of {a}", z, slope)
        yield taken("{a} was put through the activation again for the slope", a, composed(slope, g))
    else:
        yield taken("the slope was taken at {a}, in place of {z}", a, slope)
    at_the_gradient = composed(slope, g) if is_in_a(g) else slope
    yield taken("the slope was taken at the gradient, in place of {z}", at.own(DA), at_the_gradient)
    for formula in _WRONG_SLOPES.get(g.name, ()):
        function = partial(worked_out, formula, alpha=g.value)
        text = formula.replace("z", names["a"]).replace(" ** ", "^")
        yield taken("the slope was taken as {formula}", a, function, formula=text)
    for number in (n for n in (at.number - 1, at.number + 1) if 0 <= n <= len(at.trace.layers)):
        if at.trace.network.width(number) == at.layer.neurons:
            source = input_of(number + 1) if is_in_a(g) or not number else Quantity(Z, number)
            yield taken("the slope was taken at {other}", source, slope, other=at.name(*source))


@mistake("Find every gradient from the old weights, and only then update them all.", in_one_cell=True)
def updated_weights_used(at: InLayer) -> Variants:
    def at_the_rate(rate: float) -> Variant:
        def after_the_update(dz: Array, dw: Array) -> Array:
            return np.array(dz @ (weights - backward.weight_sign * rate * dw).swapaxes(-1, -2))

        misstep = Misstep(at.own(DA), Quantity(DZ, later), after_the_update, (Quantity(DW, later),))
        return variant("In {place}, the way back went through weights that were updated already.", misstep)

    if not at.is_last:
        later, backward = at.number + 1, at.trace.network.backward
        weights = at.trace.layers[at.number].W
        yield at_the_rate(rate) if (rate := backward.learning_rate) else FreeNumber(0, at_the_rate, 2)


@mistake("The step goes against the gradient: w - rate × ∂loss/∂w.", in_one_cell=True)
def update_sign(at: InLayer) -> Variants:
    if at.trace.network.backward.learning_rate:
        weights, bias = (_updated(at, each, lambda change: -change) for each in _parameters(at))
        is_negated = at.trace.network.backward.weight_sign < 0
        advice = "Your gradients have the other sign, so their step is added." * is_negated
        for missteps in ([weights, bias], [weights], [bias]):
            yield variant("In {place}, the step went uphill.", *missteps, advice=advice)


@mistake("A gradient has the same factors as the loss: its 2, its half, and its means.")
def loss_factor(at: InLayer) -> Variants:
    network = at.trace.network
    for what, factor in _factors_of_the_samples(at).items() if at.samples > 1 else ():
        missteps = (at.times(gradient(each), factor) for each in _parameters(at))
        yield variant("In {place}, {what}.", *missteps, what=what)
    if network.loss and at.is_last:
        tried = {1.0}  # of two ways to the same factor, the first is told
        for what, factor in (_factors_of_the_samples(at) | _factors_of_one_sample(at, network.loss)).items():
            if factor not in tried:
                tried.add(factor)
                steps = dict.fromkeys([at.own(DA), first_gradient(network)])
                missteps = (at.times(each, factor) for each in steps)
                yield variant("In the derivative of the loss, {what}.", *missteps, what=what)


def _factors_of_the_samples(at: InLayer) -> dict[str, float]:
    loss = at.trace.network.loss
    if loss and loss.samples_divisor(at.samples) > 1:
        return {
            "the mean over the samples was not taken": at.samples,
            "a mean was taken twice": 1 / at.samples,
        }
    return {"the mean over the samples was taken, in place of their sum": 1 / at.samples}


def _factors_of_one_sample(at: InLayer, loss: Loss) -> dict[str, float]:
    outputs, divisor = at.layer.neurons, loss.divisor(at.layer.neurons)
    of_a_square = {} if loss.entropy else {"a factor of 2 was lost": 0.5, "a factor of 2 is too much": 2}
    return of_a_square | {
        "the mean and the sum over the outputs were mixed up": outputs if divisor == outputs else 1 / outputs,
        "no factor was used at all": loss.samples_divisor(at.samples) * divisor / loss.power,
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


@mistake("A weight's gradient is its neuron's dz, times the value that comes in along that weight.")
def wrong_source(at: InLayer) -> Variants:
    function, dz = at.own(DW).recipe(at.trace.network).function, at.own(DZ)
    others = [Quantity(Z, at.number - 1), input_of(at.number - 1)] if at.number > 1 else []
    for source in others:
        if at.trace.shape(source) == at.inputs.shape:
            misstep = Misstep(at.own(DW), dz, function, (source,))
            yield variant("In {place}, dW was worked from {x}.", misstep, x=at.name(*source))
    misstep = Misstep(at.own(DW), dz, lambda dz, a: (dz * a).sum(axis=-2, keepdims=True), (at.own(A),))
    yield variant("In {place}, dW was worked from each neuron's output, in place of its inputs.", misstep)


@mistake("A hidden neuron's dA has a term for each neuron of the next layer.", is_slip=True)
def term_dropped(at: InLayer) -> Variants:
    weights = np.empty((0, 0)) if at.is_last else at.trace.layers[at.number].W
    for k in range(weights.shape[1]) if 1 < weights.shape[1] <= FEW else ():
        for j in (slice(None), *range(min(FEW, len(weights)))):
            misstep = _back_through(at, replaced(weights, (j, k), 0))
            yield variant("In {place}, nothing came back from the next layer's neuron {k}.", misstep, k=k + 1)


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
    return Misstep(at.own(DA), Quantity(DZ, at.number + 1), lambda dz: dz @ weights.T)


def _updated(at: InLayer, parameter: Quantity, change: Callable[[Array], Array]) -> Misstep:
    """The update, with this done to the amount by which it moves."""
    old = at.trace.value(parameter)
    return at.after(new(parameter), lambda values: old + change(values - old))
