"""The backward pass and one update, worked from the recipes in gradients.py and kept in the trace."""

from collections.abc import Iterable, Mapping

import numpy as np

from fwdcalc.core.arrays import Matrix, all_finite
from fwdcalc.core.checked import Overflow, checked_pass
from fwdcalc.core.gradients import DB, SLOPE, changed_by_update, gradient_steps, new, parameters_of
from fwdcalc.core.network import Network
from fwdcalc.core.noise import tidy, without_noise
from fwdcalc.core.own_activation import evaluate_formula
from fwdcalc.core.paper import paper_pass, rounded_matrix
from fwdcalc.core.steps import BIAS, TARGETS, Quantity, Recipe, output_of
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError

_NEAR_ONE = 9  # the z past which a sigmoid is 0.9999


def with_backward(trace: Trace, decimals: int | None = None) -> Trace:
    """A whole pass with its gradients, and any update. On paper each step is rounded to `decimals`."""
    network = going_backward(trace.network, len(trace.X), trace.targets)
    return with_update(with_gradients(trace._replace(network=network), decimals), decimals)


def going_backward(network: Network, samples: int, targets: Matrix) -> Network:
    """The network, told what its gradients need to know of the whole input."""
    is_one_number = samples == 1 == network.layers[-1].neurons
    if network.loss or network.backward.learning_rate or not is_one_number:
        network.require_loss()
    is_of_classes = network.loss and network.loss.entropy == "classes"
    add_up = not is_of_classes or bool((abs(targets.sum(axis=1) - 1) < 1e-14).all())
    backward = network.backward._replace(is_wanted=True, samples=samples, targets_add_up=add_up)
    return network._replace(backward=backward)


def with_gradients(trace: Trace, decimals: int | None = None) -> Trace:
    """The trace with its gradients. If it is one block of several, dW and db are that block's share.

    They are worked from the pass without its float noise, so a z that is truly 0 has ReLU's slope of 0.
    """
    network = trace.network
    *steps, of_inputs = gradient_steps(network)
    steps += [Quantity(DB, number) for number in network.numbers]  # even beside a threshold's
    steps += [of_inputs] if network.layers[0].hand_sized else []  # a large dX waits until it is wanted
    clean = trace if trace.on_paper else without_noise(trace)
    return trace._replace(backward=_work_out(clean._replace(backward={}), steps, decimals))


def with_update(trace: Trace, decimals: int | None = None) -> Trace:
    """The new weights, and this trace's samples sent through them."""
    if not (changed := changed_by_update(trace.network)):
        return trace
    parameters = (each for number in trace.network.numbers for each in parameters_of(trace.network, number))
    values = _work_out(trace, map(new, parameters), decimals)
    after = second_pass(updated_network(trace._replace(backward=values)), trace.raw, trace.targets)
    after = without_noise(after) if decimals is None else paper_pass(after, decimals)
    for quantity in [*changed, *(Quantity(BIAS, number) for number in trace.network.numbers)]:
        values[new(quantity)] = _checked(trace, new(quantity), after.value(quantity))
    return trace._replace(backward=values)


def updated_network(trace: Trace) -> Network:
    layers = []
    for number, layer in enumerate(trace.network.layers, 1):
        weights, bias = (trace.value(new(each)) for each in parameters_of(trace.network, number))
        layers.append(layer._replace(weights=weights, bias=layer.bias_sign * bias[0]))
    return trace.network._replace(layers=tuple(layers))


def second_pass(network: Network, raw: Matrix, targets: Matrix) -> Trace:
    try:
        return checked_pass(network, raw)._replace(targets=targets)
    except Overflow as error:
        raise InputError(f"after the update, {error.message}", hint="use a smaller learning rate") from None


@np.errstate(all="ignore")
def _work_out(trace: Trace, steps: Iterable[Quantity], decimals: int | None) -> dict[Quantity, Matrix]:
    values = dict(trace.backward)
    trace = trace._replace(backward=values)  # so each step finds those before it
    for quantity in dict.fromkeys(steps):
        result = _checked(trace, quantity, _one_step(trace, quantity))
        values[quantity] = result if decimals is None else rounded_matrix(result, decimals)
    return values


def _one_step(trace: Trace, quantity: Quantity) -> Matrix:
    """A step's `recipe.function`, with float noise taken out in a small layer.

    A slope, or a sigmoid's distance from its target, is worked from z, as 1 - a may have lost its digits.
    """
    recipe, traced = quantity.recipe(trace.network), trace.layers[max(1, quantity.layer) - 1]  # 1 for dX
    operands, g = [trace.value(each) for each in recipe.sources.values()], traced.layer.activation
    if quantity.step is SLOPE:
        is_from_z = g.slope_in_z and not trace.on_paper
        return evaluate_formula(g.slope_in_z, traced.Z) if is_from_z else recipe.function(*operands)
    if _compares_a_sigmoid(trace.network, recipe) and not trace.on_paper:
        return _mirrored_near_one(trace, recipe, operands)
    if not traced.layer.hand_sized:
        return recipe.function(*operands)
    if recipe.summed_over:  # nobody wants to read 0.1 + 0.2 - 0.3 as 5.6e-17
        return tidy(recipe.function(*operands), np.abs(recipe.function(*map(np.abs, operands))))
    return recipe.function(*operands, is_tidied=True)  # as `_cell_by_cell` in gradients.py allows


def _compares_a_sigmoid(network: Network, recipe: Recipe) -> bool:
    """Whether a gradient is made from just a sigmoid's outputs and their targets."""
    output, g = output_of(network), network.layers[-1].activation
    is_sigmoid = g.probability and not g.whole_row
    return is_sigmoid and list(recipe.sources.values()) == [output, Quantity(TARGETS, output.layer)]


def _mirrored_near_one(trace: Trace, recipe: Recipe, operands: list[Matrix]) -> Matrix:
    """A gradient f(a, t) of the loss. Near a = 1 it is found as -f(1 - a, 1 - t), where 1 - a is σ(-z)."""
    loss, last = trace.network.loss, trace.layers[-1]
    mirrored = -recipe.function(last.layer.activation(-last.Z), 1 - trace.targets)
    is_symmetric = bool(loss and loss.entropy != "classes")
    return np.where((last.Z > _NEAR_ONE) & is_symmetric, mirrored, recipe.function(*operands))


def _checked(trace: Trace, quantity: Quantity, values: Matrix) -> Matrix:
    if not all_finite(values):
        hint = "use smaller inputs or weights" if quantity.step.phase == "gradient" else "use a smaller rate"
        hint = "give the formula an `if` for such z" if quantity.step is SLOPE else hint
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
