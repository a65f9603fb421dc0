"""An activation's slope, g'(z): as books give it, or else by the rules of calculus on its formula's tree."""

import re
from functools import cache, partial

from fwdcalc.core.activations import Activation
from fwdcalc.core.expression import ONE, ZERO, Expression, Number, Operation, Symbol, add, divide, substituted
from fwdcalc.core.formula import formula_text, parse_formula
from fwdcalc.core.network import Network
from fwdcalc.core.own_activation import evaluate_formula, from_formula
from fwdcalc.errors import InputError

_DERIVATIVES = {  # any other function, such as floor or a comparison, is flat between its jumps
    "exp": "exp(z)",
    "ln": "1 / z",
    "log10": "1 / (z * ln(10))",
    "log2": "1 / (z * ln(2))",
    "sqrt": "1 / (2 * sqrt(z))",
    "tanh": "1 - tanh(z) ** 2",
    "sinh": "cosh(z)",
    "cosh": "sinh(z)",
    "sin": "cos(z)",
    "cos": "-sin(z)",
    "tan": "1 / cos(z) ** 2",
    "atan": "1 / (1 + z ** 2)",
    "erf": "2 / sqrt(pi) * exp(-z ** 2)",
    "abs": "sign(z)",
}


def is_in_a(g: Activation) -> bool:
    """Whether books give the slope in terms of a, as in a(1 - a)."""
    return bool(re.search(r"\ba\b", g.slope))


@cache
def slope_of(g: Activation) -> Activation:
    """The slope as a function in its own right: of a if `is_in_a`, or else of z."""
    if _is_flat(g):
        message = f"{g.name if g.is_step else g} is flat on each side of its jumps, so it has no gradient"
        raise InputError(message, hint="give that layer an activation with a slope, such as sigmoid")
    if not g.slope:
        return from_formula(formula_text(_derivative(parse_formula(g.formula))))
    formula = re.sub(r"\ba\b", "z", g.slope)  # a formula's argument is always called z
    function = partial(evaluate_formula, formula)
    return from_formula(formula)._replace(function=function, parameter=g.parameter, value=g.value)


def has_slopes(network: Network) -> bool:
    """Whether no layer is a step function, through which no gradient comes back."""
    return not any(_is_flat(layer.activation) for layer in network.layers)


def _is_flat(g: Activation) -> bool:
    return not g.slope and _derivative(parse_formula(g.formula)) == ZERO


def _derivative(expression: Expression) -> Expression:
    """The derivative with respect to z. Below, du is that of u, and dv that of v."""
    if not isinstance(expression, Operation):
        return ONE if expression == Symbol("z") else ZERO
    name, operands = expression
    match name, operands, list(map(_derivative, operands)):
        case "+", _, slopes:
            return _plus(*slopes)
        case "-", _, [du]:
            return _minus(du)
        case "×", [u, v], [du, dv]:
            return _plus(_times(du, v), _times(u, dv))
        case "/", [u, v], [du, Number("0")]:
            return ZERO if du == ZERO else divide(du, v)
        case "/", [u, v], [du, dv]:
            return divide(_plus(_times(du, v), _times(u, _minus(dv))), Operation("^", (v, Number("2"))))
        case "^", [u, v], [du, dv]:
            whole = int(v.text) if isinstance(v, Number) and v.text.isdigit() else None
            less = add(v, _minus(ONE)) if whole is None else Number(str(whole - 1))
            by_base = _times(_times(v, u if less == ONE else Operation("^", (u, less))), du)
            return _plus(by_base, _times(_times(expression, Operation("ln", (u,))), dv))
        case "if", [test, _, _], [_, du, dv]:
            return _chosen(test, du, dv)
        case "min" | "max", [u, v], [du, dv]:  # a tie goes to the constant, as ReLU's does
            u, v, du, dv = (v, u, dv, du) if du == ZERO else (u, v, du, dv)
            return _chosen(Operation("<" if name == "min" else ">", (u, v)), du, dv)
        case _, [u], [du] if name in _DERIVATIVES:  # the chain rule
            return _times(substituted(parse_formula(_DERIVATIVES[name]), {"z": u}), du)
    return ZERO


def _plus(*terms: Expression) -> Expression:
    return add(*[each for each in terms if each != ZERO] or [ZERO])


def _minus(u: Expression) -> Expression:
    return ZERO if u == ZERO else Operation("-", (u,))


def _times(u: Expression, v: Expression) -> Expression:
    if ZERO in (u, v):
        return ZERO
    return v if u == ONE else u if v == ONE else Operation("×", (u, v))


def _chosen(test: Expression, then: Expression, otherwise: Expression) -> Expression:
    return then if then == otherwise else Operation("if", (test, then, otherwise))
