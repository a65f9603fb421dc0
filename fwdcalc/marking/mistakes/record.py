"""What the record of a mistake holds, and the words in which one is written."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.layer import Layer
from fwdcalc.core.steps import XW, A, Quantity, Step, Z, input_of
from fwdcalc.core.trace import Trace

FEW = 6  # neurons or inputs, each of which can be tried by itself

Function = Callable[[Array], Array] | Activation  # on arrays of (..., samples, neurons)


class Misstep(NamedTuple):
    """One step, done another way."""

    quantity: Quantity
    source: Quantity  # what it is made from
    function: Callable[..., Array] | Activation
    others: tuple[Quantity, ...] = ()  # that it is made from too


class Variant(NamedTuple):
    """One way to make a mistake in one layer."""

    sentence: str  # what was done, with the field {place} for where
    missteps: tuple[Misstep, ...]
    fields: Mapping[str, object]  # the sentence's others, and any place that is not a layer
    is_rare: bool = False  # exercises are not drawn to expose a rare one
    advice: str = ""  # in place of its kind's
    only_shifts_a_sum: bool = False  # by a round amount, as in one sample a slip in adding would too


class FreeNumber(NamedTuple):
    """A variant in which one number of the problem was taken as another, which has to be solved for."""

    true: float
    taken_as: Callable[[float], Variant]
    decimals: int  # that such a number has
    copied_from: Quantity | None = None  # the step of the writer's own that it is in, if it is not given


class InLayer(NamedTuple):
    """The layer in which a mistake might be made, with a way to change each of its steps."""

    trace: Trace
    number: int
    activations: tuple[Activation, ...]  # each that the network has, once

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
        recipe = quantity.recipe(self.trace.network)
        first, *others = recipe.sources.values()
        return Misstep(quantity, first, lambda *sources: change(recipe.function(*sources)), tuple(others))

    def times(self, quantity: Quantity, factor: float) -> Misstep:
        return self.after(quantity, lambda values: factor * values)

    def product(self, function: Function) -> Misstep:
        return Misstep(Quantity(XW, self.number), input_of(self.number), function)

    def z(self, function: Function) -> Misstep:
        return Misstep(Quantity(Z, self.number), Quantity(XW, self.number), function)

    def a(self, function: Function) -> Misstep:
        return Misstep(Quantity(A, self.number), Quantity(Z, self.number), function)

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


Variants = Iterator[Variant | FreeNumber]


class MistakeKind(NamedTuple):
    id: str
    advice: str
    variants: Callable[[InLayer], Variants] = lambda _: iter(())
    is_slip: bool = False  # made once, perhaps in one sample alone; or else a misunderstanding of a step
    in_one_cell: bool = False  # a misunderstanding that may also be made in one cell alone
    is_of_code: bool = False  # a bug in a program
    is_convention: bool = False  # some books do it so
    is_basic: bool = False  # every course meets it, so an exercise is drawn on which it cannot hide
    is_backward: bool = False  # only a pass with gradients has room for it

    @property
    def has_id(self) -> bool:
        """Whether it may be named by its id. An uncommon error may not, and is known by having no advice."""
        return bool(self.advice)


def mistake(advice: str = "", **traits: bool) -> Callable[[Callable[[InLayer], Variants]], MistakeKind]:
    """Make a function into the record of a mistake, whose id is the function's name."""
    return lambda variants: MistakeKind(variants.__name__.replace("_", "-"), advice, variants, **traits)


def variant(sentence: str, *missteps: Misstep, advice: str = "", **fields: Any) -> Variant:
    return Variant(sentence, missteps, fields, advice=advice)


def rare(sentence: str, *missteps: Misstep, **fields: Any) -> Variant:
    return Variant(sentence, missteps, fields, is_rare=True)


def advice_on_bias(layer: Layer) -> str:
    """Advice to add a bias would be wrong of a threshold, so that has its own."""
    return "Subtract each neuron's threshold from its sum, once." if layer.bias_form == "threshold" else ""


def composed(then: Function, first: Function) -> Function:
    return lambda values: then(first(values))


def unchanged(values: Array) -> Array:
    return values


def replaced(values: Array, index: Any, value: Array | float) -> Array:
    copy = values.copy()
    copy[index] = value
    return copy
