"""The backward pass and one update, worked from the recipes in gradients.py and kept in the trace."""

from collections.abc import Callable, Iterable, Mapping
from typing import cast

import numpy as np

from fwdcalc.core import functions
from fwdcalc.core.arrays import Matrix, all_finite
from fwdcalc.core.checked import Overflow, checked_pass
from fwdcalc.core.expression import Symbol
from fwdcalc.core.gradients import (
    DB,
    OPERATIONS,
    SLOPE,
    cells_of,
    gradient_steps,
    new,
    parameters_of,
    update_steps,
)
from fwdcalc.core.network import Network
from fwdcalc.core.noise import tidy, without_noise
from fwdcalc.core.own_activation import as_on_paper
from fwdcalc.core.paper import paper_pass, rounded_matrix
from fwdcalc.core.slopes import worked_out
from fwdcalc.core.steps import BIAS, TARGETS, THRESHOLD, Quantity, Recipe, output_of
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError

_NEAR_ONE = 9  # the z past which a sigmoid is 0.9999
_ON_PAPER = as_on_paper(OPERATIONS)


def with_backward(trace: Trace, decimals: int | None = None) -> Trace:
    """A whole pass with its gradients, and any update. On paper each step is rounded to `decimals`."""
    network = going_backward(trace.network, len(trace.X), trace.targets)
    return with_update(with_gradients(trace._replace(network=network), decimals), decimals)


def going_backward(network: Network, samples: int, targets: Matrix) -> Network:
    """The network, told what its gradients need to know of the whole input."""
    is_one_number = samples == 1 == network.layers[-1].neurons
    if network.loss or network.backward.learning_rate or not is_one_number:
        network.refuse_lossless()
    is_of_classes = network.loss and network.loss.entropy == "classes"
    add_up = not is_of_classes or bool((abs(targets.sum(axis=1) - 1) < 1e-14).all())
    backward = network.backward._replace(is_wanted=True, samples=samples, targets_add_up=add_up)
    return network._replace(backward=backward)


def with_gradients(trace: Trace, decimals: int | None = None) -> Trace:
    """They are worked from the pass without its float noise, so a z that is 0 on paper has ReLU's slope of 0.

    If the trace is one block of several, its dW and db are that block's share.
    """
    network = trace.network
    *steps, of_inputs = gradient_steps(network)
    steps += [Quantity(DB, number) for number in network.numbers]  # even beside a threshold's
    steps += [of_inputs] * network.layers[0].hand_sized  # a large one is worked out only if it is wanted
    clean = trace if trace.on_paper else without_noise(trace)
    return trace._replace(backward=_worked(clean._replace(backward={}), steps, decimals))


def with_update(trace: Trace, decimals: int | None = None) -> Trace:
    """The new weights, and this trace's samples sent through them."""
    if not (steps := update_steps(trace.network)):
        return trace
    values = _worked(trace, [each for each in steps if each.step.asked], decimals)
    after = second_pass(updated_network(trace._replace(backward=values)), trace.raw, trace.targets)
    after = without_noise(after) if decimals is None else paper_pass(after, decimals)
    for quantity in [*steps, *(new(Quantity(BIAS, number)) for number in trace.network.numbers)]:
        assert quantity.step.of
        values[quantity] = _checked(trace, quantity, after.value(Quantity(quantity.step.of, quantity.layer)))
    return trace._replace(backward=values)


def updated_network(trace: Trace) -> Network:
    layers = []
    for number, layer in enumerate(trace.network.layers, 1):
        weights, bias = map(new, parameters_of(trace.network, number))
        sign = -1 if bias.step.of is THRESHOLD else 1
        layers.append(layer._replace(weights=trace.value(weights), bias=sign * trace.value(bias)[0]))
    return trace.network._replace(layers=tuple(layers))


def second_pass(network: Network, raw: Matrix, targets: Matrix) -> Trace:
    try:
        return checked_pass(network, raw)._replace(targets=targets)
    except Overflow as error:
        raise InputError(f"after the update, {error.message}", hint="use a smaller learning rate") from None


@np.errstate(all="ignore")
def _worked(trace: Trace, steps: Iterable[Quantity], decimals: int | None) -> dict[Quantity, Matrix]:
    values = dict(trace.backward)
    trace = trace._replace(backward=values)  # so each step finds those before it
    for quantity in dict.fromkeys(steps):
        result = _checked(trace, quantity, _one_step(trace, quantity))
        values[quantity] = result if decimals is None else rounded_matrix(result, decimals)
    return values


def _one_step(trace: Trace, quantity: Quantity) -> Matrix:
    """A step by its recipe, unless there is a way to more of its digits."""
    recipe, layer = quantity.recipe(trace.network), trace.network.layers[max(1, quantity.layer) - 1]
    operands = [trace.value(each) for each in recipe.sources.values()]
    if not trace.on_paper and (accurate := _from_z(trace, quantity, recipe, operands)) is not None:
        return accurate
    if quantity.step is SLOPE or not layer.hand_sized:
        return recipe.function(*operands)
    if recipe.summed_over:  # nobody wants to read 0.1 + 0.2 - 0.3 as 5.6e-17
        return tidy(recipe.function(*operands), np.abs(recipe.function(*map(np.abs, operands))))
    return cells_of(recipe.term(*map(Symbol, recipe.sources)), recipe.sources, operands, _ON_PAPER)


def _from_z(trace: Trace, quantity: Quantity, recipe: Recipe, operands: list[Matrix]) -> Matrix | None:
    """Where a is near its limit, z has the digits that 1 - a has lost. That bears on two steps."""
    network, step = trace.network, trace.layers[quantity.layer - 1]
    g, function = step.layer.activation, cast(Callable[..., Matrix], recipe.function)
    if quantity.step is SLOPE and g.slope_in_z:
        return worked_out(g.slope_in_z, step.Z)
    is_of_the_loss = [*recipe.sources.values()] == [output_of(network), Quantity(TARGETS, quantity.layer)]
    if not (network.loss and is_of_the_loss and g.function is functions.sigmoid):
        return None
    mirrored = -function(g(-step.Z), 1 - trace.targets)  # with yes and no changed over
    is_near_one = (step.Z > _NEAR_ONE) & (network.loss.entropy != "classes")
    return np.where(is_near_one, mirrored, function(*operands))


def _checked(trace: Trace, quantity: Quantity, values: Matrix) -> Matrix:
    if not all_finite(values):
        hint = "use smaller inputs or weights" if quantity.step.phase == "gradient" else "use a smaller rate"
        error = Overflow(f"{trace.network.notation.name(quantity)} has no finite value", hint=hint)
        error.layer = quantity.layer
        raise error
    values = values + 0.0  # never -0
    values.flags.writeable = False
    return values


def added_up(block: Trace, before: Mapping[Quantity, Matrix]) -> Trace:
    """A block's trace, with its shares of dW and db added to those of the blocks before."""
    totals = {q: block.backward[q] + share for q, share in before.items() if "sample" not in q.step.axes}
    return block._replace(backward={**block.backward, **totals})
