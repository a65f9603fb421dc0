"""The steps of a pass, as records that make a graph: each names the steps that it is made from.

Tables, sheets, the lesson and the marker are all written against these records. So a new step needs a
record here, and its words in the lesson.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from fwdcalc.core.arrays import Array
from fwdcalc.core.expression import Expression, Number, add, divide, multiply, subtract

if TYPE_CHECKING:
    from fwdcalc.core.activations import Activation
    from fwdcalc.core.network import Network

Dimension = Literal["sample", "input", "neuron"]
Phase = Literal["forward", "gradient", "update"]  # the records of the last two are in gradients.py
TermOf = Callable[..., Expression]  # one cell of a step, from one cell of each of its sources


class Recipe(NamedTuple):
    """How one step of one network is made. A cell is `term`; or the sum of the terms, divided."""

    sources: dict[str, "Quantity"]  # each under its letter in formulas; any that are worked out come first
    function: Callable[..., Array]  # of their matrices, which may have extra axes in front
    term: TermOf
    summed_over: Dimension | None = None
    divisor: Callable[[int], int] = lambda terms: 1  # given how many terms there are
    activation: "Activation | None" = None  # whose formula the term is, if it is one's

    @property
    def is_product(self) -> bool:
        """Whether this is a matrix product."""
        return self.summed_over in ("input", "sample") and len(self.sources) == 2

    @property
    def whole_row(self) -> bool:
        """Whether each cell depends on all the values of its sample, through their total S."""
        return bool(self.activation and self.activation.whole_row)


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """A kind of matrix, such as Z. Unlike a NamedTuple, it is compared by identity, which is quick."""

    name: str  # in JSON, and as an attribute of a trace
    title: str  # above its table; `Notation.title` fills in the names
    axes: tuple[Dimension, ...] = ("sample", "neuron")  # its matrix has size 1 along any axis that it lacks
    recipe: Callable[["Network", int], Recipe] | None = None  # for a layer; None if its values are given
    letter: str = ""  # for one cell, if not its name
    asked: bool = False  # whether a full answer sheet has it
    numbered: bool = True  # whether its name ends in its layer's number
    phase: Phase = "forward"
    of: "Step | None" = None  # the step that this is the gradient of, or the new value of

    @property
    def is_backward(self) -> bool:
        return self.phase != "forward"

    def __repr__(self) -> str:
        return self.name


class Quantity(NamedTuple):
    """One matrix of a pass, such as Z2."""

    step: Step
    layer: int = 0  # from 1; the inputs and the loss have none

    def __str__(self) -> str:
        return self.called(self.step.name)

    def called(self, symbol: str) -> str:
        """A symbol with the layer's number in it: `Z2`, `W2_new`."""
        stem, joint, ending = symbol.partition("_")
        return f"{stem}{self.layer if self.layer and self.step.numbered else ''}{joint}{ending}"

    def recipe(self, network: "Network") -> Recipe:
        assert self.step.recipe, f"{self} is given, and not worked out"
        return self.step.recipe(network, self.layer)


def _scaling(network: "Network", _: int) -> Recipe:
    def term(raw: Expression, minus: Expression, by: Expression) -> Expression:
        assert network.normalize
        top = subtract(raw, minus) if network.normalize.subtract.any() else raw
        return divide(top, by) if (network.normalize.divide != 1).any() else top

    if not network.normalize:
        return Recipe({"raw": RAW}, lambda raw: raw, lambda raw: raw)
    sources = {"raw": RAW, "subtract": SUBTRACT, "divide": DIVIDE}
    return Recipe(sources, lambda raw, minus, by: (raw - minus) / by, term)


def _product(network: "Network", number: int) -> Recipe:
    sources = {network.prefix(number - 1): input_of(number), "w": Quantity(WEIGHTS, number)}
    in_order = network.notation.in_order
    return Recipe(sources, lambda x, w: x @ w, lambda x, w: multiply(*in_order(x, w)), summed_over="input")


def _sum_with_bias(network: "Network", number: int) -> Recipe:
    layer, bias = network.layers[number - 1], bias_of(network, number)

    def term(total: Expression, b: Expression) -> Expression:
        b = multiply(*network.notation.in_order(Number("1"), b)) if layer.holds_bias else b
        return add(b, total) if layer.bias_form == "first" else add(total, b)

    sources = {"sum": Quantity(XW, number), bias.step.name: bias}
    if bias.step is THRESHOLD:
        return Recipe(sources, lambda total, threshold: total - threshold, subtract)
    return Recipe(sources, lambda total, b: total + b, term)


def _activation(network: "Network", number: int) -> Recipe:
    g = network.layers[number - 1].activation
    return Recipe({network.notation.letter(Z): Quantity(Z, number)}, g.__call__, g.term, activation=g)


def _probabilities(network: "Network", number: int) -> Recipe:
    g = network.named_loss().to_probabilities(network.layers[-1].activation)
    assert g
    return Recipe({network.notation.letter(A): output_of(network)}, g.__call__, g.term, activation=g)


def _sample_losses(network: "Network", _: int) -> Recipe:
    loss, depth = network.named_loss(), len(network.layers)
    is_squashed = loss.to_probabilities(network.layers[-1].activation)
    compared = {"p": Quantity(P, depth)} if is_squashed else {network.prefix(depth): output_of(network)}
    sources = compared | {"t": Quantity(TARGETS, depth)}
    return Recipe(sources, loss.of_each_sample, loss.term, "neuron", loss.divisor)


def _loss(network: "Network", _: int) -> Recipe:
    loss = network.named_loss()
    return Recipe({"loss": LOSSES}, loss.of_all, lambda each: each, "sample", loss.samples_divisor)


# These are worked out.
INPUT = Step("X", "X", recipe=_scaling, letter="x")
XW = Step("XW", "{product}", recipe=_product, letter="sum")
Z = Step("Z", "{Z} = {product}{plus_bias}", recipe=_sum_with_bias, asked=True)
A = Step("A", "{A} = {g}({Z})", recipe=_activation, asked=True)
P = Step("p", "p", recipe=_probabilities, numbered=False)  # of an entropy, if the outputs are not those
LOSSES = Quantity(Step("losses", "losses", ("sample",), _sample_losses, letter="loss"))
LOSS = Quantity(Step("loss", "loss", (), _loss, asked=True))
STEPS = (XW, Z, A)  # what each layer works out, in order

# These are given.
WEIGHTS = Step("W", "W", ("input", "neuron"), letter="w")
BIAS, THRESHOLD = Step("b", "b", ("neuron",)), Step("threshold", "threshold", ("neuron",))
TARGETS = Step("targets", "targets", numbered=False)
RAW = Quantity(Step("raw", "raw"))  # the inputs before they are scaled; their features count as neurons
SUBTRACT, DIVIDE = (Quantity(Step(name, name, ("neuron",))) for name in ("subtract", "divide"))
PARAMETERS = (WEIGHTS, BIAS)

X = Quantity(INPUT)
CLASS = Quantity(Step("class", "class", ("sample",)))  # read off the output, with no arithmetic


def input_of(layer: int) -> Quantity:
    """What a layer receives: X, or the A of the layer before."""
    return X if layer == 1 else Quantity(A, layer - 1)


def output_of(network: "Network") -> Quantity:
    return Quantity(A, len(network.layers))


def bias_of(network: "Network", layer: int) -> Quantity:
    """A layer's bias as its book has it, which may be a threshold."""
    return Quantity(THRESHOLD if network.layers[layer - 1].bias_form == "threshold" else BIAS, layer)


def bias_within(weights: Quantity) -> Quantity:
    """The bias that a book may write among these weights: b for W, db for dW, and b_new for W_new."""
    bias = Quantity(BIAS, weights.layer)
    if not weights.step.is_backward:
        return bias
    from fwdcalc.core.gradients import gradient, new

    return gradient(bias) if weights.step.phase == "gradient" else new(bias)


def written_apart(network: "Network", steps: Iterable[Quantity]) -> list[Quantity]:
    """The steps, without the biases that are written among their weights."""
    return [q for q in steps if q.step.axes != ("neuron",) or not network.layers[q.layer - 1].holds_bias]


def forward_steps(depth: int) -> list[Quantity]:
    """Every step of a pass through `depth` layers, up to its output: X, XW1, Z1, A1, XW2, ..."""
    return [X, *(Quantity(step, layer) for layer in range(1, depth + 1) for step in STEPS)]


def loss_steps(network: "Network") -> list[Quantity]:
    """The steps from the output to the loss."""
    compared, _ = LOSSES.recipe(network).sources.values()
    return [LOSSES, LOSS] if compared == output_of(network) else [compared, LOSSES, LOSS]


def asked_in(layer: int) -> list[Quantity]:
    """The steps of a layer that a worksheet asks for: its Z and its A."""
    return [Quantity(step, layer) for step in STEPS if step.asked]
