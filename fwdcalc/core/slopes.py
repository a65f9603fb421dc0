"""An activation's slope, g'(z): as books give it, or else by the rules of calculus on its formula's tree."""

import re
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array
from fwdcalc.core.expression import evaluate
from fwdcalc.core.formula import parse_formula
from fwdcalc.core.network import Network
from fwdcalc.core.own_activation import ON_ARRAYS, from_formula
from fwdcalc.errors import InputError

_DERIVATIVES = {
    "exp": "exp({0})",
    "ln": "(1 / {0})",
    "log10": "(1 / ({0} * ln(10)))",
    "log2": "(1 / ({0} * ln(2)))",
    "sqrt": "(1 / (2 * sqrt({0})))",
    "tanh": "(1 - tanh({0}) ** 2)",
    "sinh": "cosh({0})",
    "cosh": "sinh({0})",
    "sin": "cos({0})",
    "cos": "(-sin({0}))",
    "tan": "(1 / cos({0}) ** 2)",
    "atan": "(1 / (1 + {0} ** 2))",
    "erf": "(2 / sqrt(pi) * exp(-{0} ** 2))",
    "abs": "sign({0})",
    **dict.fromkeys(("floor", "ceil", "sign"), "0"),
}
_TESTS = {"<": "<", "≤": "<=", ">": ">", "≥": ">=", "=": "==", "≠": "!=", "and": "and", "or": "or"}


def is_in_a(g: Activation) -> bool:
    """Whether books give the slope in terms of a, as in a(1 - a)."""
    return bool(re.search(r"\ba\b", g.slope))


@cache
def slope_of(g: Activation) -> Activation:
    """The slope as a function in its own right: of a if `is_in_a`, or else of z."""
    if not g.slope and _derivative(g) == "0":
        message = f"{g.name if g.is_step else g} is flat on each side of its jumps, so it has no gradient"
        raise InputError(message, hint="give that layer an activation with a slope, such as sigmoid")
    if not g.slope:
        return from_formula(_derivative(g))
    formula = re.sub(r"\ba\b", "z", g.slope)
    function = partial(evaluate_formula, formula)
    return from_formula(formula)._replace(function=function, parameter=g.parameter, value=g.value)


def evaluate_formula(formula: str, z: Array, **settings: float) -> Array:
    return np.full(z.shape, evaluate(parse_formula(formula), {"z": z, **settings}, ON_ARRAYS))


def has_slopes(network: Network) -> bool:
    """Whether no layer is a step function, through which no gradient comes back."""
    return all(g.slope or g.whole_row or _derivative(g) != "0" for _, _, g, *_ in network.layers)


def _derivative(g: Activation) -> str:
    return "0" if g.is_step else evaluate(parse_formula(g.formula), {"z": _Dual("z", "1")}, _RULES).slope


class _Dual(NamedTuple):
    """A formula and its derivative, in Python's syntax, and each bracketed if it needs to be."""

    value: str
    slope: str = "0"


def _times(one: str, other: str) -> str:
    factors = [each for each in (one, other) if each != "1"] or ["1"]
    return "0" if "0" in factors else f"({one} * {other})" if factors[1:] else factors[0]


def _plus(one: str, other: str) -> str:
    return other if one == "0" else one if other == "0" else f"({one} + {other})"


def _sum(u: _Dual, v: _Dual) -> _Dual:
    return _Dual(f"({u.value} + {v.value})", _plus(u.slope, v.slope))


def _negative(u: _Dual) -> _Dual:
    return _Dual(f"(-{u.value})", "0" if u.slope == "0" else f"(-{u.slope})")


def _product(u: _Dual, v: _Dual) -> _Dual:
    return _Dual(f"({u.value} * {v.value})", _plus(_times(u.slope, v.value), _times(u.value, v.slope)))


def _quotient(u: _Dual, v: _Dual) -> _Dual:
    """(u′v - uv′) / v², or just u′ / v where v is a constant."""
    if v.slope == "0":
        top, bottom = u.slope, v.value
    else:
        top, bottom = _plus(_times(u.slope, v.value), _times(u.value, f"(-{v.slope})")), f"{v.value} ** 2"
    return _Dual(f"({u.value} / {v.value})", "0" if top == "0" else f"({top} / {bottom})")


def _power(u: _Dual, v: _Dual) -> _Dual:
    value, less = f"({u.value} ** {v.value})", int(v.value) - 1 if v.value.isdigit() else f"({v.value} - 1)"
    by_base = _times(_times(v.value, u.value if less == 1 else f"({u.value} ** {less})"), u.slope)
    return _Dual(value, _plus(by_base, _times(f"({value} * ln({u.value}))", v.slope)))


def _chosen(test: _Dual, u: _Dual, v: _Dual) -> _Dual:
    slope = u.slope if u.slope == v.slope else f"({u.slope} if {test.value} else {v.slope})"
    return _Dual(f"({u.value} if {test.value} else {v.value})", slope)


def _extreme(name: str, sign: str, u: _Dual, v: _Dual) -> _Dual:
    """A tie goes to the constant, as ReLU's does."""
    u, v = (v, u) if u.slope == "0" else (u, v)
    return _Dual(f"{name}({u.value}, {v.value})", _chosen(_test(sign, u, v), u, v).slope)


def _test(sign: str, *sides: _Dual) -> _Dual:
    return _Dual(f"({f' {sign} '.join(each.value for each in sides)})")


def _chain(name: str, u: _Dual) -> _Dual:
    return _Dual(f"{name}({u.value})", _times(_DERIVATIVES[name].format(u.value), u.slope))


def _constant(value: float) -> _Dual:
    text = "pi" if value == np.pi else repr(value).removesuffix(".0")
    return _Dual(f"({text})" if text.startswith("-") else text)


_RULES: dict[str, Callable[..., _Dual]] = {
    "number": _constant,
    "+": lambda *terms: reduce(_sum, terms),
    "-": _negative,
    "×": _product,
    "/": _quotient,
    "^": _power,
    "if": _chosen,
    "min": partial(_extreme, "min", "<"),
    "max": partial(_extreme, "max", ">"),
    **{name: partial(_test, sign) for name, sign in _TESTS.items()},
    **{name: partial(_chain, name) for name in _DERIVATIVES},
}
