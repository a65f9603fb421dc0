"""An activation from the user's own formula: its tree is worked out on arrays, and for the loop on floats."""

import math
import operator
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

import numpy as np

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array
from fwdcalc.core.expression import COMPARISONS, Expression, Operation, Symbol, evaluate, parts_of
from fwdcalc.core.formula import FUNCTIONS, IRRATIONAL, JUMPS, operations_in, parse_formula
from fwdcalc.core.noise import tidy, tidy_sum
from fwdcalc.errors import InputError, quoted

MAX_FORMULA_LENGTH = 200

Operations = dict[str, Callable[..., Any]]

_TESTS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)


def _as_number(test: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """1 or 0; and no value, if a side has none."""
    return np.where(np.isnan(left) | np.isnan(right), np.nan, test(left, right))[()]


def _chosen(test: Any, then: Any, otherwise: Any) -> Any:
    """One of two branches; and no value, if the test has none."""
    return np.where(np.isnan(test), np.nan, np.where(test, then, otherwise))[()]


_ARITHMETIC: Operations = {
    "number": np.float64,  # which gives inf or nan where Python's own float would raise an error
    "+": lambda *terms: sum(terms),
    "-": operator.neg,
    "×": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "and": lambda *tests: math.prod(tests),
    "or": lambda *tests: np.sign(sum(tests)),
    "if": _chosen,
    "min": np.minimum,
    "max": np.maximum,
    **{sign: partial(_as_number, test) for sign, test in zip(COMPARISONS, _TESTS, strict=True)},
}
# Most functions have the same name in NumPy and in math. These are the others.
_NOT_IN_NUMPY: Operations = {"ln": np.log, "atan": np.arctan, "erf": np.vectorize(math.erf, otypes=[float])}
_NOT_IN_MATH: Operations = {"ln": math.log, "abs": math.fabs, "sign": lambda x: x and x / abs(x)}
ON_ARRAYS = _ARITHMETIC | {name: _NOT_IN_NUMPY.get(name) or getattr(np, name) for name in FUNCTIONS}


def _by_math(name: str, x: float) -> np.float64:
    function = _NOT_IN_MATH.get(name) or getattr(math, name)
    try:
        return np.float64(function(x))
    except (OverflowError, ValueError):  # math has no answer that is inf or nan, as a later step may need
        return np.float64(ON_ARRAYS[name](x))


ON_FLOATS = _ARITHMETIC | {name: partial(_by_math, name) for name in FUNCTIONS}


def tidied(operations: Operations) -> Operations:
    """The same with each result tidied, so that no jump takes 0.29 × 100 for 28.999999999999996."""

    def worked(name: str, *operands: Any) -> Any:
        return (reduce(tidy_sum, operands) if name == "+" else tidy(operations[name](*operands)))[()]

    return {name: partial(worked, name) for name in operations}


@np.errstate(all="ignore")
def _evaluated(expression: Expression, z: Any, operations: Operations) -> Any:
    has_jumps = any(isinstance(part, Operation) and part.name in JUMPS for part in parts_of(expression))
    return evaluate(expression, {"z": z}, tidied(operations) if has_jumps else operations)


def _on_array(formula: str, z: Array) -> Array:
    return np.full(z.shape, _evaluated(parse_formula(formula), z, ON_ARRAYS), dtype=float)


def evaluate_formula(formula: str, z: Array, **settings: float) -> Array:
    return np.full(z.shape, evaluate(parse_formula(formula), {"z": z, **settings}, ON_ARRAYS))


def value_at(expression: Expression, z: float) -> float:
    return float(_evaluated(expression, np.float64(z), ON_FLOATS))


def by_formula(g: Activation, formula: str = "", exp: Callable[..., Array] = np.exp) -> Callable[..., Array]:
    """An activation worked straight from a formula, with `exp` for each of its exponentials."""

    def function(z: Array) -> Array:
        names = {"z": z, "S": exp(z).sum(axis=-1, keepdims=True)} if g.whole_row else {"z": z}
        return np.asarray(evaluate(g.term(Symbol("z"), formula), names, ON_ARRAYS | {"exp": exp}))

    return function


@cache
def own_activation(formula: str) -> Activation:
    if len(formula) > MAX_FORMULA_LENGTH:
        raise InputError(f"the formula is over the limit of {MAX_FORMULA_LENGTH} characters")
    names = {part.name for part in parts_of(parse_formula(formula)) if isinstance(part, Symbol)}
    if unknown := min(names - {"z", "pi"}, default=""):
        message = f"the formula has the unknown name {quoted(unknown)}"
        raise InputError(message, hint="call the neuron's sum `z`")
    if "z" not in names:
        hint = "write it in terms of the neuron's sum: `z / (1 + abs(z))`"
        raise InputError("the formula has no `z`", hint=hint)
    return from_formula(formula)


def from_formula(formula: str) -> Activation:
    function, used = partial(_on_array, formula), operations_in(formula)
    is_exact, has_jumps = used.isdisjoint(IRRATIONAL), not used.isdisjoint(JUMPS)
    return Activation(function, " ".join(formula.split()), torch="", is_exact=is_exact, has_jumps=has_jumps)
