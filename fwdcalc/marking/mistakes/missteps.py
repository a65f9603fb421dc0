"""Doing a step of one layer another way, which is what every mistake is made of."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.graph import Graph
from fwdcalc.core.layer import Layer
from fwdcalc.core.steps import XW, A, Quantity, Step, Z, input_of
from fwdcalc.core.trace import Trace

FEW = 6  # neurons or inputs, each of which can be tried by itself

Function = Callable[[Array], Array] | Activation  # on arrays of (..., samples, neurons)


class Misstep(NamedTuple):
    """One step, done another way."""

    quantity: Quantity
    sources: Sequence[Quantity]  # what it is made from
    function: Callable[..., Array] | Activation  # of their matrices


class InLayer(NamedTuple):
    """The layer in which a mistake might be made, with a way to change each of its steps."""

    graph: Graph
    number: int
    activations: tuple[Activation, ...]  # each that the network has, once

    @property
    def trace(self) -> Trace:
        return self.graph.trace

    @property
    def layer(self) -> Layer:
        return self.trace.network.layers[self.number - 1]

    @property
    def inputs(self) -> Matrix:
        return self.trace.layers[self.number - 1].inputs

    @property
    def samples(self) -> int:
        return len(self.trace.X)

    @property
    def is_last(self) -> bool:
        return self.number == len(self.trace.layers)

    def name(self, step: Step, layer: int = 0) -> str:
        """The course's own name for a step: of no layer in particular, unless one is given."""
        return self.trace.network.notation.name(Quantity(step, layer))

    def input_name(self, index: int) -> str:
        return self.trace.network.labels(0)[index] if self.number == 1 else f"input {index + 1}"

    def own(self, step: Step) -> Quantity:
        return Quantity(step, self.number)

    def after(self, quantity: Quantity, change: Function) -> Misstep:
        """Any step is worked properly, and then this is done to it."""
        sources, function, *_ = quantity.recipe(self.trace.network)
        return Misstep(quantity, [*sources.values()], lambda *matrices: change(function(*matrices)))

    def with_cell(self, quantity: Quantity, source: Quantity, cell: tuple[int, int], value: float) -> Misstep:
        """Any step is worked properly, but with another value in one cell of a source."""

        def function(*matrices: Array) -> Array:
            taken = dict(zip(self.graph.sources[quantity], matrices, strict=True))
            taken[source] = replaced(taken[source], (..., *cell), value)
            return self.graph.recipes[quantity].function(*taken.values())

        return Misstep(quantity, self.graph.sources[quantity], function)

    def times(self, quantity: Quantity, factor: float) -> Misstep:
        return self.after(quantity, lambda values: factor * values)

    def product(self, function: Function) -> Misstep:
        return Misstep(self.own(XW), [input_of(self.number)], function)

    def z(self, function: Function) -> Misstep:
        return Misstep(self.own(Z), [self.own(XW)], function)

    def a(self, function: Function) -> Misstep:
        return Misstep(self.own(A), [self.own(Z)], function)

    def with_weights(self, weights: Matrix) -> Misstep:
        return self.product(lambda x: x @ weights)

    def with_weight(self, i: int, j: int, value: float) -> Misstep:
        return self.with_weights(replaced(self.layer.weights, (i, j), value))

    def with_bias(self, bias: Array | float) -> Misstep:
        return self.z(lambda product: product + bias)

    def after_z(self, function: Function) -> Misstep:
        """Z is worked properly, and then this is done to it."""
        return self.z(lambda product: function(product + self.layer.bias))

    def after_a(self, function: Function) -> Misstep:
        """A is worked properly, and then this is done to it."""
        return self.a(composed(function, self.layer.activation))


def composed(then: Function, first: Function) -> Function:
    return lambda values: then(first(values))


def unchanged(values: Array) -> Array:
    return values


def replaced(values: Array, index: Any, value: Array | float) -> Array:
    copy = values.copy()
    copy[index] = value
    return copy
