"""The catalogue of activations: each one's names, functions and formula in one record."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fwdcalc.core import functions, scalar
from fwdcalc.core.arrays import Array
from fwdcalc.errors import InputError, quoted, suggestion


class Activation(NamedTuple):
    """The g of `A = g(Z)`."""

    function: Callable[..., Array]
    scalar: Callable[..., Any]  # the same for the loop pass: on one z, or on one sample's list of z
    formula: str  # as a textbook has it, in Python's syntax
    aliases: tuple[str, ...] = ()
    parameter: str = ""  # the name of its one setting, if it has one
    value: float = 0.0  # and that setting's value
    whole_row: bool = False  # each a depends on every z of its sample
    threshold: bool = False  # it jumps at z = 0
    flat_beyond: float | None = None  # past this |z| an S-shaped curve has under 4% of its slope left

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def settings(self) -> dict[str, float]:
        return {self.parameter: self.value} if self.parameter else {}

    def __call__(self, z: Array) -> Array:
        return self.function(z, **self.settings)

    def __str__(self) -> str:
        if not self.parameter:
            return self.name
        return f"{self.name} ({self.parameter} {'1/6' if self.value == 1 / 6 else f'{self.value:.15g}'})"


CATALOGUE = (
    Activation(functions.linear, scalar.linear, "z", aliases=("identity", "none")),
    Activation(
        functions.sigmoid, scalar.sigmoid, "1 / (1 + exp(-z))", aliases=("logistic",), flat_beyond=4.6
    ),
    Activation(functions.tanh, scalar.tanh, "(exp(z) - exp(-z)) / (exp(z) + exp(-z))", flat_beyond=2.3),
    Activation(functions.relu, scalar.relu, "max(0, z)"),
    Activation(
        functions.leaky_relu, scalar.leaky_relu, "z if z > 0 else alpha * z", parameter="alpha", value=0.01
    ),
    Activation(
        functions.elu, scalar.elu, "z if z > 0 else alpha * (exp(z) - 1)", parameter="alpha", value=1.0
    ),
    Activation(functions.selu, scalar.selu, "1.0507009874 * z if z > 0 else 1.7580993408 * (exp(z) - 1)"),
    Activation(functions.gelu, scalar.gelu, "0.5 * z * (1 + erf(z / sqrt(2)))"),
    Activation(
        functions.gelu_tanh, scalar.gelu_tanh, "0.5 * z * (1 + tanh(sqrt(2 / pi) * (z + 0.044715 * z ** 3)))"
    ),
    Activation(functions.silu, scalar.silu, "z / (1 + exp(-z))", aliases=("swish",)),
    Activation(functions.softplus, scalar.softplus, "ln(1 + exp(z))"),
    Activation(functions.softsign, scalar.softsign, "z / (1 + abs(z))", flat_beyond=4.0),
    Activation(
        functions.hard_sigmoid,
        scalar.hard_sigmoid,
        "min(1, max(0, alpha * z + 0.5))",
        parameter="alpha",
        value=1 / 6,
        flat_beyond=3.0,
    ),
    Activation(functions.hard_swish, scalar.hard_swish, "z * min(6, max(0, z + 3)) / 6"),
    # S is the sum of exp(z) over the sample's neurons.
    Activation(functions.softmax, scalar.softmax, "exp(z) / S", whole_row=True),
    Activation(functions.log_softmax, scalar.log_softmax, "z - ln(S)", whole_row=True),
    Activation(
        functions.step,
        scalar.step,
        "1 if z > 0 else 0 if z < 0 else at_zero",
        parameter="at_zero",
        value=1.0,
        threshold=True,
    ),
    Activation(
        functions.sign,
        scalar.sign,
        "1 if z > 0 else -1 if z < 0 else at_zero",
        parameter="at_zero",
        threshold=True,
    ),
)


def activation_named(name: str, value: float | None = None) -> Activation:
    """Look an activation up by any of its names: `LeakyReLU` and `leaky-relu` are `leaky_relu`."""
    for activation in CATALOGUE:
        if _letters(name) in map(_letters, (activation.name, *activation.aliases)):
            return activation if value is None else activation._replace(value=value)
    names = (activation.name for activation in CATALOGUE)
    raise InputError(f"unknown activation {quoted(name)}", hint=suggestion(name, names))


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")


LINEAR = activation_named("linear")
