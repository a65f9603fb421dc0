"""The steps of one step back, as records on the graph: each gradient, the new weights, and a second pass.

`dW2` is short for ∂loss/∂W2, and is laid out as W2 is. By the chain rule, from the last layer to the first:

    dZ = dA * g'(Z)      dW = inputs.T @ dZ      db = dZ.sum(axis=0)      the dA before = dZ @ W.T
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from fwdcalc.core.activations import LINEAR
from fwdcalc.core.arrays import Array
from fwdcalc.core.expression import (
    ONE,
    ZERO,
    Expression,
    Number,
    Operation,
    Symbol,
    add,
    divide,
    evaluate,
    exp,
    multiply,
    subtract,
)
from fwdcalc.core.network import Network
from fwdcalc.core.own_activation import ON_ARRAYS, Operations, tidied
from fwdcalc.core.slopes import is_in_a, slope_of
from fwdcalc.core.steps import (
    BIAS,
    INPUT,
    LOSS,
    LOSSES,
    STEPS,
    TARGETS,
    THRESHOLD,
    WEIGHTS,
    A,
    P,
    Quantity,
    Recipe,
    Step,
    TermOf,
    Z,
    bias_of,
    forward_steps,
    input_of,
    loss_steps,
    output_of,
)

# A target of 0 adds nothing to an entropy, even where the output is 0 too.
_OPERATIONS: Operations = ON_ARRAYS | {"/": lambda top, bottom: np.where(top == 0, 0.0, top / bottom)}
_TIDIED = tidied(_OPERATIONS)


def _from_the_next_layer(network: Network, number: int) -> Recipe:
    if number == len(network.layers):
        return _from_the_loss(network)
    sources = _lettered(network, Quantity(DZ, number + 1), Quantity(WEIGHTS, number + 1))
    return Recipe(sources, lambda dz, w: dz @ w.swapaxes(-1, -2), multiply, summed_over="input")


def _from_the_loss(network: Network) -> Recipe:
    """The last layer's dA. With no loss, it is the output's own derivative."""
    loss, output, g = network.loss, output_of(network), network.layers[-1].activation
    if not loss:
        return _cell_by_cell(network, lambda a: Number(str(network.backward.delta_sign)), output)
    if not loss.entropy:
        term = subtract if loss.power == 2 else lambda a, t: Operation("sign", (subtract(a, t),))
        return _of_the_loss(network, term, output, times=loss.power)
    if g == LINEAR:  # the outputs are logits
        return _less_the_targets(network)
    return _of_the_loss(network, partial(_of_an_entropy, network), output)


def _of_an_entropy(network: Network, a: Expression, t: Expression) -> Expression:
    """The derivative of one output's entropy. A part whose factor is 0 is left out.

                  among classes    of yes and no
    a is p:       -t / a           -t / a + (1 - t) / (1 - a)
    a is ln p:    -t               -t + (1 - t) / (e^-a - 1)
    """
    is_log = bool(network.named_loss().to_probabilities(network.layers[-1].activation))
    first = Operation("-", (t if is_log else divide(t, a),))
    if network.named_loss().entropy == "classes" or t == ONE:
        return ZERO if t == ZERO else first
    bottom = subtract(exp(Operation("-", (a,))), ONE) if is_log else subtract(ONE, a)
    return divide(ONE, bottom) if t == ZERO else add(first, divide(subtract(ONE, t), bottom))


def _less_the_targets(network: Network) -> Recipe:
    """An entropy and the softmax or sigmoid before it have one derivative together: p - t."""
    p, *_ = LOSSES.recipe(network).sources.values()
    if network.backward.targets_add_up:
        return _of_the_loss(network, subtract, p)
    total = Quantity(TOTAL, p.layer)
    return _of_the_loss(network, lambda p, t, total: subtract(multiply(p, total), t), p, total)


def _of_the_loss(network: Network, term: TermOf, first: Quantity, *more: Quantity, times: int = 1) -> Recipe:
    """A term of an output and its target, shared out as the loss is among the outputs and the samples."""
    loss = network.named_loss()
    samples = 1 if network.backward.is_mean_last else loss.samples_divisor(network.backward.samples)
    share = Fraction(times, loss.divisor(network.layers[-1].neurons) * samples)

    def shared(*operands: Expression) -> Expression:
        if (whole := term(*operands)) == ZERO:
            return whole
        whole = multiply(Number(str(share.numerator)), whole) if share.numerator > 1 else whole
        whole = divide(whole, Number(str(share.denominator))) if share.denominator > 1 else whole
        return whole if network.backward.delta_sign > 0 else Operation("-", (whole,))

    return _cell_by_cell(network, shared, first, Quantity(TARGETS, first.layer), *more)


def has_shortcut(network: Network) -> bool:
    """Whether the last dZ is p - t, which needs no dA."""
    loss, g = network.loss, network.layers[-1].activation
    entropy = loss.entropy if loss else ""
    is_a_pair = entropy == "classes" if g.whole_row else entropy == "binary" and g.probability
    return is_a_pair and network.backward.has_shortcut


def first_gradient(network: Network) -> Quantity:
    """The gradient that the loss hands back."""
    return Quantity(DZ if has_shortcut(network) else DA, len(network.layers))


def _slope(network: Network, number: int) -> Recipe:
    g = network.layers[number - 1].activation
    slope = slope_of(g)
    sources = _lettered(network, Quantity(A if is_in_a(g) else Z, number))
    return Recipe(sources, slope.__call__, slope.term, activation=slope)


def _common_part(network: Network, number: int) -> Recipe:
    """In a softmax each z moves every a. What comes back by way of their total S is the same for all."""
    da, a = Quantity(DA, number), Quantity(A, number)
    if network.layers[number - 1].activation.probability:
        sources = _lettered(network, da, a)
        return Recipe(sources, lambda da, a: (da * a).sum(-1, keepdims=True), multiply, "neuron")
    return _total(DA, network, number)


def _total(step: Step, network: Network, number: int) -> Recipe:
    """A step's values added up over the neurons."""
    sources = _lettered(network, Quantity(step, number))
    return Recipe(sources, partial(np.sum, axis=-1, keepdims=True), lambda term: term, "neuron")


def _through_the_activation(network: Network, number: int) -> Recipe:
    g = network.layers[number - 1].activation
    da, a, common = (Quantity(step, number) for step in (DA, A, COMMON))
    if number == len(network.layers) and has_shortcut(network):
        return _less_the_targets(network)
    if g == LINEAR:
        return _cell_by_cell(network, lambda da: da, da)
    if not g.whole_row:
        return _cell_by_cell(network, multiply, da, Quantity(SLOPE, number))
    if g.probability:
        return _cell_by_cell(network, lambda da, a, c: multiply(a, subtract(da, c)), da, a, common)
    return _cell_by_cell(network, lambda da, a, c: subtract(da, multiply(c, exp(a))), da, a, common)


def _of_the_weights(network: Network, number: int) -> Recipe:
    sources = _lettered(network, Quantity(DZ, number)) | {network.prefix(number - 1): input_of(number)}
    by = _weights_divisor(network)
    return Recipe(sources, lambda dz, x: x.swapaxes(-1, -2) @ dz / by, multiply, "sample", lambda _: by)


def _of_the_bias(sign: int, network: Network, number: int) -> Recipe:
    sources, by = _lettered(network, Quantity(DZ, number)), sign * _weights_divisor(network)
    return Recipe(sources, lambda dz: dz.sum(-2, keepdims=True) / by, lambda dz: dz, "sample", lambda _: by)


def _weights_divisor(network: Network) -> int:
    """1, but for books that leave the mean over the samples to dW and db, or that change a sign there."""
    loss, backward = network.loss, network.backward
    samples = loss.samples_divisor(backward.samples) if loss and backward.is_mean_last else 1
    return samples * backward.delta_sign * backward.dw_sign


def _descent(step: Step, network: Network, number: int) -> Recipe:
    """A step of gradient descent, w - rate × dw."""
    old, backward = Quantity(step, number), network.backward
    if step is not WEIGHTS and not backward.update_bias:
        return _cell_by_cell(network, lambda b: b, old)
    downhill = subtract if backward.dw_sign > 0 else add
    rate = Number(f"{backward.learning_rate:.15g}")
    return _cell_by_cell(network, lambda w, dw: downhill(w, multiply(rate, dw)), old, gradient(old))


def _again(step: Step, network: Network, number: int) -> Recipe:
    """A forward step, from the new weights."""
    recipe = Quantity(step, number).recipe(network)
    return recipe._replace(sources={letter: new(source) for letter, source in recipe.sources.items()})


def _cell_by_cell(network: Network, term: TermOf, *sources: Quantity) -> Recipe:
    lettered = _lettered(network, *sources)
    tree = term(*map(Symbol, lettered))

    def at_every_cell(*matrices: Array, is_tidied: bool = False) -> Array:
        operands = dict(zip(lettered, matrices, strict=True))
        values = evaluate(tree, operands, _TIDIED if is_tidied else _OPERATIONS)
        return np.array(values + np.zeros_like(matrices[0]))  # a constant takes the step's shape

    return Recipe(lettered, at_every_cell, term)


def _lettered(network: Network, *sources: Quantity) -> dict[str, Quantity]:
    """Each source under its letter. If a book's letter is in use already, as t may be, it gets a prime."""
    lettered: dict[str, Quantity] = {}
    for each in sources:
        letter = "t" if each.step is TARGETS else network.notation.letter(each.step)
        lettered[f"{letter}'" if letter in lettered else letter] = each
    return lettered


def _gradient_of(step: Step, recipe: Callable[[Network, int], Recipe], asked: bool = True) -> Step:
    return Step(f"d{step.name}", "", step.axes, recipe, asked=asked, phase="gradient", of=step)


def _new_value_of(step: Step, recipe: Callable[[Step, Network, int], Recipe]) -> Step:
    name, asked = f"{step.name}_new", step in (WEIGHTS, BIAS, THRESHOLD)
    return replace(step, name=name, recipe=partial(recipe, step), asked=asked, phase="update", of=step)


DA = _gradient_of(A, _from_the_next_layer, asked=False)
SLOPE = Step("slope", "", recipe=_slope, phase="gradient")
COMMON = Step("c", "", ("sample",), _common_part, phase="gradient")
TOTAL = Step("total", "", ("sample",), partial(_total, TARGETS), numbered=False, phase="gradient")
DZ = _gradient_of(Z, _through_the_activation)
DW = _gradient_of(WEIGHTS, _of_the_weights)
DB = _gradient_of(BIAS, partial(_of_the_bias, 1))
D_THRESHOLD = _gradient_of(THRESHOLD, partial(_of_the_bias, -1))
DX = Quantity(_gradient_of(INPUT, _from_the_next_layer, asked=False))
GRADIENTS = {step.of: step for step in (DA, DZ, DW, DB, D_THRESHOLD, DX.step) if step.of}

NEW = {step: _new_value_of(step, _descent) for step in (WEIGHTS, BIAS, THRESHOLD)}
NEW |= {step: _new_value_of(step, _again) for step in (*STEPS, P, LOSSES.step, LOSS.step)}
NAMED = (DA, DZ, DW, DB, D_THRESHOLD, *(NEW[step] for step in (WEIGHTS, BIAS, THRESHOLD, Z, A)))


def gradient(quantity: Quantity) -> Quantity:
    return Quantity(GRADIENTS[quantity.step], quantity.layer)


def new(quantity: Quantity) -> Quantity:
    """What it is after the update. The inputs and the targets stay."""
    return Quantity(NEW.get(quantity.step, quantity.step), quantity.layer)


def parameters_of(network: Network, number: int) -> list[Quantity]:
    return [Quantity(WEIGHTS, number), bias_of(network, number)]


def steps_back_through(network: Network, number: int) -> Iterator[Quantity]:
    """A layer's gradients in order, with what its dZ needs on the way."""
    g, da, dz = network.layers[number - 1].activation, Quantity(DA, number), Quantity(DZ, number)
    needed = [source for each in (da, dz) for source in each.recipe(network).sources.values()]
    yield from (each for each in needed if each.step is TOTAL)  # if the targets do not add up to 1
    yield da
    if g != LINEAR and not g.whole_row:
        yield Quantity(SLOPE, number)
    yield from (each for each in needed if each.step is COMMON)  # in a softmax
    yield dz
    yield from map(gradient, parameters_of(network, number))


def gradient_steps(network: Network) -> list[Quantity]:
    return [*(each for n in reversed(network.numbers) for each in steps_back_through(network, n)), DX]


def changed_by_update(network: Network) -> list[Quantity]:
    """The steps that get a new value: the parameters, last layer first; and then the pass, to its loss."""
    if network.backward.learning_rate is None:
        return []
    parameters = [each for number in reversed(network.numbers) for each in parameters_of(network, number)]
    return [*parameters, *forward_steps(len(network.layers))[1:], *loss_steps(network)]
