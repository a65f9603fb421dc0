"""An activation's formula, read into an expression. Nothing in it is ever run as Python."""

import ast
import math
import warnings
from functools import cache

from fwdcalc.core.expression import COMPARISONS, Expression, Number, Operation, Symbol, parts_of, substituted
from fwdcalc.errors import InputError, listed, quoted

_TRIGONOMETRIC = ("sin", "cos", "tan", "atan", "sinh", "cosh", "tanh")
IRRATIONAL = ("exp", "ln", "log10", "log2", "sqrt", "erf", *_TRIGONOMETRIC)
FUNCTIONS = (*IRRATIONAL, "abs", "floor", "ceil", "sign")
JUMPS = (*COMPARISONS, "floor", "ceil", "sign")  # where float noise could change the answer

_OPERATORS = {ast.Mult: "×", ast.Div: "/", ast.Pow: "^"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥", ast.Eq: "=", ast.NotEq: "≠"}
_AS_PYTHON = str.maketrans(
    {"^": "**", "×": "*", "·": "*", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "π": "pi", "{": "(", "}": ")"}
)
_ALIASES = {"log": "ln", "arctan": "atan", "maximum": "max", "minimum": "min", "where": "if", "sgn": "sign"}
_SHORTHANDS = {"sigmoid": "1 / (1 + exp(-z))", "relu": "max(0, z)", "softplus": "ln(1 + exp(z))"}


@cache
def parse_formula(text: str) -> Expression:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python's own remarks on odd syntax
            tree = ast.parse(" ".join(text.translate(_AS_PYTHON).split()), mode="eval")
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        hint = "write every `*`, and close every bracket, as in `2 / (1 + exp(-2 * z)) - 1`"
        raise InputError(f"the formula {quoted(text)} is not arithmetic", hint=hint) from None
    return _expression(tree.body)


def formula_text(expression: Expression) -> str:
    """Text that `parse_formula` reads as this expression, with every part in brackets."""
    if not isinstance(expression, Operation):
        return f"({expression[0]})"
    name, parts = expression.name, [formula_text(each) for each in expression.operands]
    if name in (*FUNCTIONS, "min", "max", "if", "-"):
        return f"({'where' if name == 'if' else name}({', '.join(parts)}))"
    text = f" {'==' if name == '=' else name} ".join(parts)
    return f"({text})".replace(" + (-(", " - ((")  # so that a - b is read back as a - b


@cache
def operations_in(formula: str) -> frozenset[str]:
    return frozenset(part.name for part in parts_of(parse_formula(formula)) if isinstance(part, Operation))


def _expression(node: ast.expr) -> Expression:
    match node:
        case ast.Constant(int(value) | float(value)) if not isinstance(value, bool) and math.isfinite(value):
            return Number(str(value))
        case ast.Name("e") | ast.Attribute(ast.Name("np" | "math"), "e"):
            return Operation("exp", (Number("1"),))
        case ast.Name(name) | ast.Attribute(ast.Name("np" | "math"), "pi" as name):
            return Symbol(name)
        case ast.UnaryOp(ast.UAdd(), operand):
            return _expression(operand)
        case ast.UnaryOp(ast.USub(), operand):
            inner = _expression(operand)
            if isinstance(inner, Number) and not inner.text.startswith("-"):
                return Number(f"-{inner.text}")
            return Operation("-", (inner,))
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            term = _expression(right) if isinstance(sign, ast.Add) else Operation("-", (_expression(right),))
            return Operation("+", (_expression(left), term))
        case ast.BinOp(ast.Name("e"), ast.Pow(), power):
            return Operation("exp", (_expression(power),))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return Operation(_OPERATORS[type(operator)], (_expression(left), _expression(right)))
        case ast.Compare(left, [sign], [right]) if type(sign) in _COMPARISONS:
            return Operation(_COMPARISONS[type(sign)], (_expression(left), _expression(right)))
        case ast.Compare(left, [first, second], [ast.Name() as middle, right]):  # 0 < z < 1
            halves = [ast.Compare(left, [first], [middle]), ast.Compare(middle, [second], [right])]
            return Operation("and", tuple(map(_expression, halves)))
        case ast.BoolOp(word, tests) if all(isinstance(test, ast.Compare | ast.BoolOp) for test in tests):
            return Operation("and" if isinstance(word, ast.And) else "or", tuple(map(_expression, tests)))
        case ast.IfExp(condition, chosen, otherwise):
            return Operation("if", (_expression(condition), _expression(chosen), _expression(otherwise)))
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np" | "math" | "torch"), name), arguments, []):
            return _call(_ALIASES.get(name, name), tuple(map(_expression, arguments)))
    hint = "use numbers, z, + - * / ^, comparisons, if and else, and functions such as exp"
    raise InputError(f"a formula cannot hold {quoted(ast.unparse(node))}", hint=hint)


def _call(name: str, arguments: tuple[Expression, ...]) -> Expression:
    wanted = {"min": 2, "max": 2, "if": 3, **dict.fromkeys([*FUNCTIONS, *_SHORTHANDS], 1)}
    if name not in wanted:
        known = listed([*FUNCTIONS, "min", "max", *_SHORTHANDS], 30, "or")
        raise InputError(f"a formula has no function {quoted(name)}", hint=f"use {known}")
    if len(arguments) != wanted[name]:
        raise InputError(f"`{name}` takes {wanted[name]} in its brackets, but has {len(arguments)}")
    if name in _SHORTHANDS:
        return substituted(parse_formula(_SHORTHANDS[name]), {"z": arguments[0]})
    return Operation(name, arguments)
