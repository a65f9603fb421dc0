"""The honest ways in which people round as they work."""

from collections.abc import Callable
from enum import IntEnum
from itertools import product
from typing import NamedTuple

import numpy as np

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array, Integers
from fwdcalc.core.network import Network
from fwdcalc.core.quantities import Quantity
from fwdcalc.marking.steps import Steps

UNROUNDED = -1  # in place of a number of decimals
_HAIR = 1e-7  # of a last digit: a float this near to a tie, or to the next digit up, is on it

Exp = Callable[[Array], Array]


class Cut(IntEnum):
    HALF_UP = 0  # a tie goes away from zero, as on paper
    TRUNCATE = 1
    HALF_EVEN = 2
    HALF_DOWN = 3


class Products(IntEnum):
    EXACT = 0
    EACH_ROUNDED = 1
    TOTAL_ROUNDED = 2  # before the bias is added


class Exponentials(IntEnum):
    EXACT = 0
    ROUNDED = 1
    SHIFTED_AND_ROUNDED = 2  # in a softmax, after the largest z is taken off


class Habits(NamedTuple):
    """Several habits side by side: each array has one entry for each. A habit lasts for a whole sheet."""

    cut: Integers
    products: Integers
    exponentials: Integers
    decimals: Integers  # of the products and exponentials

    def take(self, which: Integers) -> "Habits":
        return Habits(*(column[which] for column in self))

    @property
    def oddity(self) -> Array:
        """0 for the commonest habit, and more for each way in which one departs from it."""
        oddity: Array = np.array([0.0, 0.5, 1.5, 1.5])[self.cut]
        oddity += 0.5 * (self.products > 0) + 0.5 * (self.exponentials > 0)
        return oddity


def plausible_habits(network: Network, decimals: range) -> Habits:
    """Every habit that makes a difference to this network, with products and exponentials at `decimals`."""
    activations = [layer.activation for layer in network.layers if layer.activation.name in _WITH_EXP]
    exponentials = list(Exponentials)[: 1 + bool(activations) + any(each.whole_row for each in activations)]
    habits = [(cut, Products.EXACT, Exponentials.EXACT, UNROUNDED) for cut in Cut]
    for cut, products, powers, places in product(
        (Cut.HALF_UP, Cut.TRUNCATE), Products, exponentials, decimals
    ):
        if products or powers:
            habits.append((cut, products, powers, places))
    return Habits(*np.array(habits).T)


def cut_to(values: Array, decimals: Integers, cut: Integers) -> Array:
    """Round each of a stack of arrays to its own decimals, in its own way."""
    each = (-1,) + (1,) * (values.ndim - 1)
    scale = (10.0**decimals).reshape(each)
    digits = np.abs(values) * scale
    kept = np.floor(digits + np.array([0.5 + _HAIR, _HAIR, 0.5 + _HAIR, 0.5 - _HAIR])[cut].reshape(each))
    even = cut == Cut.HALF_EVEN
    kept[even] = np.rint(digits[even].round(7))
    rounded: Array = np.copysign(kept / scale, values)
    return rounded


def do_by_habit(steps: Steps, quantity: Quantity, before: Array, habits: Habits) -> Array:
    """Work one step once for each habit. `before` is (habits, samples, values)."""
    result = steps.do(quantity, before)
    layer = steps.layer(quantity)
    if quantity.kind == "XW":
        each = (habits.products == Products.EACH_ROUNDED) & layer.hand_sized
        terms = before[each][..., np.newaxis] * layer.weights  # (habits, samples, inputs, neurons)
        result[each] = cut_to(terms, habits.decimals[each], habits.cut[each]).sum(axis=-2)
        total = habits.products == Products.TOTAL_ROUNDED
        result[total] = cut_to(result[total], habits.decimals[total], habits.cut[total])
    elif quantity.kind == "A" and layer.activation.name in _WITH_EXP:
        some = habits.exponentials > 0
        z = before[some]
        if layer.activation.whole_row:
            shifted = habits.exponentials[some] == Exponentials.SHIFTED_AND_ROUNDED
            z[shifted] -= z[shifted].max(axis=-1, keepdims=True)
        result[some] = _WITH_EXP[layer.activation.name](
            z, lambda power: cut_to(np.exp(power), habits.decimals[some], habits.cut[some]), layer.activation
        )
    return result


# The textbook formulas, for someone who looks up each power of e and rounds it.
_WITH_EXP: dict[str, Callable[[Array, Exp, Activation], Array]] = {
    "sigmoid": lambda z, exp, _: 1 / (1 + exp(-z)),
    "tanh": lambda z, exp, _: (exp(z) - exp(-z)) / (exp(z) + exp(-z)),
    "silu": lambda z, exp, _: z / (1 + exp(-z)),
    "softplus": lambda z, exp, _: np.log(1 + exp(z)),
    "elu": lambda z, exp, elu: np.where(z > 0, z, elu.value * (exp(z) - 1)),
    "softmax": lambda z, exp, _: exp(z) / exp(z).sum(axis=-1, keepdims=True),
    "log_softmax": lambda z, exp, _: z - np.log(exp(z).sum(axis=-1, keepdims=True)),
}
