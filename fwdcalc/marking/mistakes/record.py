"""What the record of a mistake holds, and the words in which one is written."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network
from fwdcalc.core.steps import WEIGHTS, XW, A, Quantity, Step, Z, input_of

FEW = 6  # neurons or inputs, each of which can be suspected by itself
RAW = Quantity(Step("raw", "raw"))  # the inputs before they are normalised

Function = Callable[[Array], Array]  # on arrays of (..., samples, neurons)


class Change(NamedTuple):
    """One step, done another way."""

    quantity: Quantity
    source: Quantity  # what it is made from
    function: Function


class Variant(NamedTuple):
    """One way to make a mistake in one layer."""

    what: str  # what was done, to follow "In layer 2, "
    changes: tuple[Change, ...]
    key: Hashable = 0  # the same in each layer where this variant can be repeated
    weight: float = 1.0  # how common it is, beside the other variants
    advice: str = ""  # in place of its kind's

    @property
    def is_rare(self) -> bool:
        return self.weight < 1


class FreeNumber(NamedTuple):
    """A variant in which one number of the problem was taken as another, which has to be solved for."""

    true: float
    taken_as: Callable[[float], Variant]
    printed_with: tuple[float, ...] = ()  # the numbers around it, any of which the eye may have slipped to
    copied_from: Quantity | None = None  # the step of the writer's own that it is in, if it is not given


class InLayer(NamedTuple):
    """The layer in which a mistake might be made."""

    network: Network
    number: int
    inputs: Matrix  # what it receives
    activations: tuple[Activation, ...]  # each that the network has, once

    @property
    def layer(self) -> Layer:
        return self.network.layers[self.number - 1]

    @property
    def samples(self) -> int:
        return len(self.inputs)

    @property
    def bias_word(self) -> tuple[str, int]:
        """What the book calls a bias, and the sign that it writes it with."""
        return ("threshold", -1) if self.layer.bias_form == "threshold" else ("bias", 1)

    def name(self, step: Step = WEIGHTS, layer: int | None = None) -> str:
        """The course's own name for a step: of no layer in particular, unless one is given."""
        return self.network.notation.name(Quantity(step, layer or 0))

    def input_name(self, index: int) -> str:
        return self.network.labels(0)[index] if self.number == 1 else f"input {index + 1}"

    def product(self, function: Function) -> Change:
        return Change(Quantity(XW, self.number), input_of(self.number), function)

    def with_weights(self, weights: Matrix) -> Change:
        return self.product(lambda x: x @ weights)

    def with_weight(self, i: int, j: int, value: float) -> Change:
        weights = self.layer.weights.copy()
        weights[i, j] = value
        return self.with_weights(weights)

    def z(self, function: Function) -> Change:
        return Change(Quantity(Z, self.number), Quantity(XW, self.number), function)

    def about_bias(self, what: str, of_threshold: str, *changes: Change, key: Hashable = 0) -> Variant:
        """A variant in the book's own words. Advice to add a bias would be wrong of a threshold."""
        if self.layer.bias_form != "threshold":
            return Variant(what, changes, key)
        return Variant(
            of_threshold, changes, key, advice="Subtract each neuron's threshold from its sum, once."
        )

    def with_bias(self, bias: Array | float) -> Change:
        return self.z(lambda product: product + bias)

    def a(self, function: Function) -> Change:
        return Change(Quantity(A, self.number), Quantity(Z, self.number), function)

    def unactivated(self, what: str, change: Callable[[Function], Change]) -> Iterator[Variant]:
        """Z is taken for A: in the whole layer, or in one of a few hidden neurons."""

        def but_for(j: int, z: Array) -> Array:
            return np.where(np.arange(neurons) == j, z, self.layer.activation(z))

        neurons = self.layer.neurons
        yield variant(what, change(unchanged))
        for j in range(neurons if 1 < neurons <= FEW and self.number < len(self.network.layers) else 0):
            one = change(partial(but_for, j))
            yield Variant(f"for neuron {j + 1}, {what}", (one,), (self.number, j), weight=0.3 / neurons)


Variants = Iterator[Variant | FreeNumber]


class MistakeKind(NamedTuple):
    id: str
    variants: Callable[[InLayer], Variants]
    advice: str
    weight: float = 1.0  # how common it is where it can be made, beside the other mistakes
    is_slip: bool = False  # made once, perhaps in one sample alone; or else a misunderstanding of a step
    in_one_cell: bool = False  # a misunderstanding that may also be made in one cell alone
    if_unseen: float = 1.0  # of its weight is left where its step is not shown, and others can pass for it

    @property
    def is_catalogued(self) -> bool:
        """The others have no advice, and their ids are never shown."""
        return bool(self.advice)


def mistake(advice: str = "", **traits: Any) -> Callable[[Callable[[InLayer], Variants]], MistakeKind]:
    """Make a function into the record of a mistake, whose id is the function's name."""
    return lambda variants: MistakeKind(variants.__name__.replace("_", "-"), variants, advice, **traits)


def variant(what: str, *changes: Change, key: Hashable = 0) -> Variant:
    return Variant(what, changes, key)


def rare(what: str, *changes: Change, key: Hashable) -> Variant:
    """A variant that is less common. Exercises are not drawn to expose it."""
    return Variant(what, changes, key, weight=0.3)


def unchanged(values: Array) -> Array:
    return values
