"""The user's own formula as a Python function, written from its tree and not copied from its text."""

import ast
import math
from collections.abc import Callable, Mapping
from functools import partial

from fwdcalc.core.expression import Expression, evaluate
from fwdcalc.core.formula import FUNCTIONS, IRRATIONAL, JUMPS, operations_in, parse_formula

_SIGNS = {"×": "*", "/": "/", "^": "**"}
_TESTS = {"<": "<", "≤": "<=", ">": ">", "≥": ">=", "=": "==", "≠": "!="}
_NAMES = {"ln": "log", "atan": "arctan", "min": "minimum", "max": "maximum"}


def formula_function(name: str, formula: str, library: str) -> str:
    """`library` is np or torch. A formula with a jump is worked in NumPy, with each result tidied."""
    has_jumps = not operations_in(formula).isdisjoint(JUMPS)
    if has_jumps and library == "torch":
        in_numpy = formula_function(f"{name}_in_numpy", formula, "np")
        return f"{in_numpy}\n\n\ndef {name}(z):\n    return torch.tensor({name}_in_numpy(np.asarray(z)))"
    code = python_code(parse_formula(formula), {"z": "z"}, library, has_jumps)
    quiet = '@np.errstate(all="ignore")  # `where` works out the branch that is not taken too\n'
    return quiet * ("np.where" in code) + f"def {name}(z):\n    return {code}"


def python_code(
    expression: Expression, names: Mapping[str, str], library: str, is_tidied: bool = False
) -> str:
    def call(function: str, *arguments: str) -> str:
        if library == "torch":  # whose functions take no plain numbers
            arguments = tuple(each if "z" in each else f"torch.tensor({each})" for each in arguments)
        elif function == "erf":
            return f"np.vectorize(math.erf)({arguments[0]})"
        return f"{library}.{function}({', '.join(arguments)})"

    def choose(test: str, chosen: str, otherwise: str) -> str:
        is_test = test.startswith("(1.0 * (") and isinstance(_tree(test[7:-1]), ast.Compare)
        return call("where", test[7:-1] if is_test else f"({test} != 0)", chosen, otherwise)

    def between(sign: str, *operands: str) -> str:
        return f"({f' {sign} '.join(operands)})"

    operations: dict[str, Callable[..., str]] = {
        "number": lambda value: f"{library}.pi" if value == math.pi else f"({value!r})",
        "-": "(-{})".format,
        "+": partial(between, "+"),
        "and": partial(between, "*"),
        "or": lambda *tests: call("sign", between("+", *tests)),
        "if": choose,
        **{sign: partial(between, python) for sign, python in _SIGNS.items()},
        **{sign: f"(1.0 * ({{}} {python} {{}}))".format for sign, python in _TESTS.items()},
        **{each: partial(call, _NAMES.get(each, each)) for each in (*FUNCTIONS, "min", "max")},
    }
    if is_tidied:
        for sign in ("+", *_SIGNS, *IRRATIONAL):
            operations[sign] = partial(_tidied, operations[sign], sign == "+")
    return ast.unparse(_tree(evaluate(expression, names, operations)))  # which drops the needless brackets


def _tidied(operation: Callable[..., str], is_a_sum: bool, *operands: str) -> str:
    return f"tidy_sum({', '.join(operands)})" if is_a_sum else f"tidy({operation(*operands)})"


def _tree(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body
