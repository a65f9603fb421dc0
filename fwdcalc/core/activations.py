"""The catalogue of activations. A record holds an activation's function, its formulas and its traits."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fwdcalc.core import functions
from fwdcalc.core.arrays import Array
from fwdcalc.core.expression import Expression, Number, divide, substituted
from fwdcalc.errors import InputError, quoted, suggestion


class Activation(NamedTuple):
    """The g of `A = g(Z)`."""

    function: Callable[..., Array]  # the loop pass has its own, under the same name in scalar.py
    formula: str  # as a textbook has it, in Python's syntax; S is the sum of exp(z) over a sample
    torch: str  # how PyTorch writes it
    slope: str = ""  # its derivative as books give it, in z or in a; or else it is found from the formula
    slope_in_z: str = ""  # the same, where the book's has no digits left as a nears its limit
    other_formula: str = ""  # as some other textbooks have it
    misreadings: tuple[str, ...] = ()  # other functions that people often take it for
    mistypings: tuple[str, ...] = ()  # rarer ways to get its formula wrong
    wrong_slopes: tuple[str, ...] = ()  # ways to get its derivative wrong, with z standing for a
    aliases: tuple[str, ...] = ()
    parameter: str = ""  # the name of its one setting, if it has one
    value: float = 0.0  # and that setting's value
    whole_row: bool = False  # each a depends on every z of its sample
    is_exact: bool = False  # short decimals can go in and come out, where a power of e has endless digits
    has_jumps: bool = False  # so a z that is a hair off could give quite another a
    is_step: bool = False  # it jumps at z = 0, and is flat elsewhere
    increasing: bool = False  # a larger z always gives a larger a, if its setting is above 0
    probability: bool = False  # its values can be read as probabilities
    middle: float | None = None  # of its range: where a lone output turns from one class to the other
    half_width: float = 0.0  # the |z|, times any setting, at which an S-shaped curve has 4% of its slope
    can_die: bool = False  # it gives 0 for every z below 0, so a neuron may fall silent for good
    common: bool = False  # met in every course, and so used by mistake for another

    @property
    def name(self) -> str:
        return "formula" if self.is_own else self.function.__name__

    @property
    def is_own(self) -> bool:
        """Whether it is the user's own formula, and not of the catalogue."""
        return isinstance(self.function, partial)

    @property
    def symbol(self) -> str:
        """The name that stands for it in `A = sigmoid(Z)`."""
        return "g" if self.is_own else self.name

    @property
    def flat_beyond(self) -> float:
        """The |z| past which an S-shaped curve is flat; 0 for any other curve."""
        return self.half_width / (abs(self.value) or 1)

    @property
    def settings(self) -> dict[str, float]:
        return {self.parameter: self.value} if self.parameter else {}

    @property
    def keeps_order(self) -> bool:
        return self.increasing and (self.value > 0 or not self.parameter)

    def term(self, z: Expression, formula: str = "") -> Expression:
        """Its formula, or another for it, with `z` and its setting put in."""
        from fwdcalc.core.formula import parse_formula

        setting = divide(Number("1"), Number("6")) if self.value == 1 / 6 else Number(f"{self.value:.15g}")
        return substituted(parse_formula(formula or self.formula), {"z": z, self.parameter: setting})

    def __call__(self, z: Array) -> Array:
        return self.function(z, **self.settings)

    def __str__(self) -> str:
        if self.is_own:
            return f"g(z) = {self.formula}"
        if not self.parameter:
            return self.name
        value = "1/6" if self.value == 1 / 6 else f"{self.value:.15g}"
        return f"{self.name} ({self.parameter} {value})"


LINEAR = Activation(
    functions.linear, "z", "{z}", aliases=("identity", "none", "purelin"), is_exact=True, increasing=True
)
CATALOGUE = (
    LINEAR,
    Activation(
        functions.sigmoid, "1 / (1 + exp(-z))", "torch.sigmoid({z})",
        slope="a * (1 - a)", slope_in_z="1 / (2 + 2 * cosh(z))",
        other_formula="exp(z) / (1 + exp(z))", aliases=("logistic", "logsig"),
        mistypings=("exp(z)", "exp(-z)", "exp(z) / (1 + exp(-z))", "1 / (1 + z)"),
        wrong_slopes=("1 - z", "z * (1 + z)"),
        increasing=True, probability=True, middle=0.5, half_width=4.6, common=True,
    ),
    Activation(
        functions.tanh, "(exp(z) - exp(-z)) / (exp(z) + exp(-z))", "torch.tanh({z})",
        slope="1 - a ** 2", slope_in_z="1 / cosh(z) ** 2",
        other_formula="(exp(2 * z) - 1) / (exp(2 * z) + 1)", aliases=("tansig",),
        misreadings=("tan(z)", "tan(z * pi / 180)", "tanh(z * pi / 180)"),
        mistypings=("atan(z)", "sinh(z)", "-tanh(z)", "tanh(abs(z))", "tanh(z / 2)", "1 / tanh(z)"),
        wrong_slopes=("1 - z", "1 + z ** 2", "(1 - z) ** 2", "z * (1 - z)"),
        increasing=True, middle=0.0, half_width=2.3, common=True,
    ),
    Activation(
        functions.bipolar_sigmoid, "2 / (1 + exp(-z)) - 1", "torch.tanh({z} / 2)",
        slope="(1 - a ** 2) / 2", slope_in_z="1 / (1 + cosh(z))",
        other_formula="(1 - exp(-z)) / (1 + exp(-z))", increasing=True, middle=0.0, half_width=4.6,
    ),
    Activation(
        functions.relu, "max(0, z)", "F.relu({z})", slope="1 if z > 0 else 0",
        misreadings=("abs(z)",), mistypings=("min(0, z)", "min(1, max(0, z))"),
        wrong_slopes=("0 if z > 0 else 1",), aliases=("poslin",), is_exact=True, can_die=True, common=True,
    ),
    Activation(
        functions.leaky_relu, "z if z > 0 else alpha * z",
        "F.leaky_relu({z}, negative_slope={setting})", slope="1 if z > 0 else alpha",
        misreadings=("abs(z)",), mistypings=("alpha * z", "max(alpha, z)", "z if z < 0 else alpha * z"),
        wrong_slopes=("alpha if z > 0 else 1", "alpha", "1 if z > 0 else -alpha", "1 if z > 0 else z"),
        parameter="alpha", value=0.01, is_exact=True, increasing=True, common=True,
    ),
    Activation(
        functions.elu, "z if z > 0 else alpha * (exp(z) - 1)", "F.elu({z}, alpha={setting})",
        slope="1 if z > 0 else alpha * exp(z)", parameter="alpha", value=1.0, increasing=True,
    ),
    Activation(
        functions.selu, "1.0507009874 * z if z > 0 else 1.7580993408 * (exp(z) - 1)",
        "F.selu({z})", slope="1.0507009874 if z > 0 else 1.7580993408 * exp(z)", increasing=True,
        slope_in_z="1.0507009873554805 if z > 0 else 1.7580993408473768 * exp(z)",
    ),
    Activation(
        functions.gelu, "0.5 * z * (1 + erf(z / sqrt(2)))", "F.gelu({z})",
        slope="0.5 * (1 + erf(z / sqrt(2))) + z * exp(-z ** 2 / 2) / sqrt(2 * pi)",
    ),
    Activation(
        functions.gelu_tanh, "0.5 * z * (1 + tanh(sqrt(2 / pi) * (z + 0.044715 * z ** 3)))",
        'F.gelu({z}, approximate="tanh")',
    ),
    Activation(
        functions.silu, "z / (1 + exp(-z))", "F.silu({z})",
        slope="(1 + z / (1 + exp(z))) / (1 + exp(-z))", aliases=("swish",),
    ),
    Activation(
        functions.softplus, "ln(1 + exp(z))",
        "F.softplus({z}, threshold=40)",  # the default of 20 costs float64 some digits
        slope="1 / (1 + exp(-z))", increasing=True,
    ),
    Activation(
        functions.softsign, "z / (1 + abs(z))", "F.softsign({z})", slope="1 / (1 + abs(z)) ** 2",
        is_exact=True, increasing=True, middle=0.0, half_width=4.0,
    ),
    Activation(
        functions.hard_sigmoid, "min(1, max(0, alpha * z + 0.5))",
        "torch.clamp({setting} * {z} + 0.5, 0, 1)", slope="alpha if 0 < a < 1 else 0",
        parameter="alpha", value=1 / 6, is_exact=True, middle=0.5, half_width=0.5,
    ),
    Activation(
        functions.hard_swish, "z * min(6, max(0, z + 3)) / 6", "F.hardswish({z})",
        slope="0 if z <= -3 else 1 if z >= 3 else z / 3 + 0.5", is_exact=True,
    ),
    Activation(
        functions.softmax, "exp(z) / S", "F.softmax({z}, dim=1)",
        mistypings=("exp(z)", "z / S", "exp(z) / (S - exp(z))", "exp(z) / S * (1 - exp(z) / S)"),
        whole_row=True, increasing=True, probability=True, common=True,
    ),
    Activation(
        functions.log_softmax, "z - ln(S)", "F.log_softmax({z}, dim=1)",
        whole_row=True, increasing=True,
    ),
    Activation(
        functions.step, "1 if z > 0 else 0 if z < 0 else at_zero",
        "torch.where({z} == 0, {setting}, ({z} > 0).double())",
        aliases=("hardlim",), parameter="at_zero", value=1.0,
        is_exact=True, is_step=True, has_jumps=True, middle=0.5, common=True,
    ),
    Activation(
        functions.sign, "1 if z > 0 else -1 if z < 0 else at_zero",
        "torch.where({z} == 0, {setting}, torch.sign({z}))",
        parameter="at_zero", is_exact=True, is_step=True, has_jumps=True, middle=0.0,
    ),
)  # fmt: skip
_PRESETS = {"hardlims": ("sign", 1.0)}  # names that come with a setting of their own


def activation_named(name: str, value: float | None = None) -> Activation:
    """Look an activation up by any of its names: `LeakyReLU` and `leaky-relu` are `leaky_relu`."""
    name, preset = _PRESETS.get(letters_of(name), (name, None))
    value = preset if value is None else value
    for activation in CATALOGUE:
        if letters_of(name) in map(letters_of, (activation.name, *activation.aliases)):
            return activation if value is None else activation._replace(value=value)
    names = (activation.name for activation in CATALOGUE)
    raise InputError(f"unknown activation {quoted(name)}", hint=suggestion(name, names))


def letters_of(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")
