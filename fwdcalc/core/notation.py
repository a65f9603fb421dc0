"""How a book writes a layer. This one record decides the name, the shape and the layout of every matrix."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.layer import Layer
from fwdcalc.core.steps import STEPS, WEIGHTS, XW, A, Quantity, Step, Z, input_of
from fwdcalc.errors import InputError, listed, quoted

if TYPE_CHECKING:
    from fwdcalc.core.network import Network

WeightRows = Literal["inputs", "neurons"]
SamplesIn = Literal["rows", "columns"]
Part = TypeVar("Part")


class Notation(NamedTuple):
    weight_rows: WeightRows = "inputs"  # what each row of W belongs to
    samples_in: SamplesIn = "rows"
    symbols: tuple[str, str] = (Z.name, A.name)  # what this book calls them

    @property
    def in_columns(self) -> bool:
        return self.samples_in == "columns"

    @property
    def short_name(self) -> str:
        """Its name for `--notation`."""
        return next(name for name, each in NOTATIONS.items() if each[:2] == self[:2])

    @property
    def sample_line(self) -> str:
        """What holds one sample in a matrix."""
        return "column" if self.in_columns else "row"

    @property
    def other_weight_rows(self) -> tuple[WeightRows, str]:
        """The opposite setting, and what each row of W is under it."""
        return ("inputs", "an input") if self.weight_rows == "neurons" else ("neurons", "a neuron")

    @property
    def transposes_weights(self) -> bool:
        """Whether W must be turned to make the product."""
        return (self.weight_rows == "neurons") != self.in_columns

    @property
    def weight_axes(self) -> tuple[str, str]:
        """What a row of W stands for, and what a column does."""
        return ("neuron", "input") if self.is_turned(WEIGHTS) else ("input", "neuron")

    def is_turned(self, step: Step) -> bool:
        """Whether this step is written as the transpose of how fwdcalc holds it."""
        return self.weight_rows == "neurons" if "input" in step.axes else self.in_columns

    def turned(self, step: Step, matrix: Matrix) -> Matrix:
        """Turn a matrix from how fwdcalc holds it to how it is written, or back."""
        return matrix.T if self.is_turned(step) else matrix

    def in_order(self, first: Part, second: Part) -> tuple[Part, Part]:
        """A shape's sizes or a product's factors, as for samples in rows, and swapped for columns."""
        return (second, first) if self.in_columns else (first, second)

    def shape(self, samples: int | str, width: int) -> str:
        """The shape of X, Z or A, as it is written."""
        return "({}, {})".format(*self.in_order(samples, width))

    def weights_shape(self, layer: Layer) -> str:
        return str(self.turned(WEIGHTS, layer.written_weights).shape)

    def vector_shape(self, length: int) -> str:
        return f"({length}, 1)" if self.in_columns else f"({length},)"

    def factor_shapes(self, samples: int | str, layer: Layer, given: int | None = None) -> tuple[str, str]:
        """The shapes of a product's inputs and weights. `given` is a wrong number of inputs."""
        rows, neurons = layer.written_weights.shape
        return self.shape(samples, (given or layer.inputs) + layer.holds_bias), self.shape(rows, neurons)

    def name(self, quantity: Quantity) -> str:
        """A step's name as a person types it: `XW1`, `Z1`."""
        return quantity.called(self.symbol(quantity.step))

    def cell_name(self, quantity: Quantity, row: int, column: int, is_lone_sample: bool = False) -> str:
        """`Z1, sample 2, neuron 3`. A row is a sample or an input. Both count from 1."""
        noun = "neuron" if quantity.layer else "feature"
        places = {"sample": f"sample {row}", "input": f"input {row}", "neuron": f"{noun} {column}"}
        axes = (axis for axis in quantity.step.axes if not (axis == "sample" and is_lone_sample))
        return ", ".join([self.name(quantity), *(places[axis] for axis in axes)])

    def symbol(self, step: Step) -> str:
        if step.of:
            return step.name.replace(step.of.name, self.symbol(step.of), 1)
        own = {XW: "".join(self.in_order("X", "W")), Z: self.symbols[0], A: self.symbols[1]}
        return own.get(step, step.name)

    def letter(self, step: Step) -> str:
        """The name of one neuron's value in a step: `z` for Z, and `net` for net."""
        if step.of:
            return step.name.replace(step.of.name, self.letter(step.of), 1)
        return step.letter or _LETTERS.get(self.symbol(step), self.symbol(step))

    def factors(self, number: int, layer: Layer) -> tuple[str, str]:
        """The product's inputs, with the constant 1 if the bias is among the weights; and its weights."""
        inputs, between = self.name(input_of(number)), "; " if self.in_columns else ", "
        if layer.holds_bias:
            inputs = f"[{between.join(['1', inputs] if layer.bias_form == 'first' else [inputs, '1'])}]"
        return inputs, self.name(Quantity(WEIGHTS, number)) + ".T" * self.transposes_weights

    def title(self, quantity: Quantity, network: "Network") -> str:
        """`Z1 = X @ W1 + b1`."""
        number, layer = quantity.layer, network.layers[quantity.layer - 1]
        bias = f" - threshold{number}" if layer.bias_form == "threshold" else f" + b{number}"
        return quantity.step.title.format(
            **{step.name: self.name(Quantity(step, number)) for step in STEPS},
            product=" @ ".join(self.in_order(*self.factors(number, layer))),
            plus_bias="" if layer.holds_bias else bias,
            g=layer.activation.symbol,
        )


NOTATIONS = {
    "XW": Notation("inputs", "rows"),
    "WX": Notation("neurons", "columns"),
    "XWt": Notation("neurons", "rows"),
    "WtX": Notation("inputs", "columns"),
}
_LETTERS = {"Z": "z", "A": "a", "S": "s", "pi": "Pi"}  # in a formula, S is a softmax's total and pi is π
_TAKEN = ("w", "b", "g", "xw", "wx", "output", "class", "loss", "threshold")


def notation_named(name: str, symbols: tuple[str, str] = (Z.name, A.name)) -> Notation:
    for known, notation in NOTATIONS.items():
        if known.lower() == name.lower():
            return notation._replace(symbols=symbols)
    raise InputError(f"unknown notation {quoted(name)}", hint=f"use {listed(NOTATIONS, last='or')}")


def checked_symbols(names: Sequence[str]) -> tuple[str, str]:
    """A course's own names for Z and A."""
    if len(names) != 2 or not all(re.fullmatch(r"[A-Za-z]{1,12}", name) for name in names):
        hint = "name the sum and then the activation, as in `symbols: [net, out]`"
        raise InputError("the symbols must be two names, each of up to 12 Latin letters", hint=hint)
    if len({name.lower() for name in names} - {*_TAKEN}) < 2:
        message = f"the symbols must differ, in more than case, from each other and from {listed(_TAKEN, 9)}"
        raise InputError(message)
    return names[0], names[1]
