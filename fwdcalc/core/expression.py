"""Arithmetic as a small tree, which can be worked out, or set in any format."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TypeAlias, TypeVar


class Number(NamedTuple):
    text: str  # exactly as it is printed


class Symbol(NamedTuple):
    name: str


class Operation(NamedTuple):
    name: str  # + × / ^, a unary -, a comparison, `if`, `and`, `or`, or a function such as exp or max
    operands: tuple["Expression", ...]


Expression: TypeAlias = Number | Symbol | Operation
Value = TypeVar("Value")

COMPARISONS = ("<", "≤", ">", "≥", "=", "≠")
TESTS = (*COMPARISONS, "and", "or")  # each gives 1 or 0
ZERO, ONE = Number("0"), Number("1")
OTHERWISE = Symbol("otherwise")  # the condition of a formula's last case


def add(*terms: Expression) -> Expression:
    """The sum of the terms, or a lone term itself. A term that is a sum is spliced in, with no brackets."""
    parts: list[Expression] = []
    for term in terms:
        parts += term.operands if isinstance(term, Operation) and term.name == "+" else [term]
    return Operation("+", tuple(parts)) if len(terms) > 1 else terms[0]


def multiply(left: Expression, right: Expression) -> Expression:
    return Operation("×", (left, right))


def subtract(left: Expression, right: Expression) -> Expression:
    return add(left, Operation("-", (right,)))


def divide(top: Expression, bottom: Expression) -> Expression:
    return Operation("/", (top, bottom))


def exp(power: Expression) -> Expression:
    return Operation("exp", (power,))


def evaluate(
    expression: Expression, names: Mapping[str, Value], operations: Mapping[str, Callable[..., Value]]
) -> Value:
    """Work an expression out in any kind of number: arrays, floats, intervals.

    `operations` has a function for each operation's name, and `number` for a constant. Every
    operand is worked out, so `if` gets its condition and both of its branches.
    """
    if isinstance(expression, Number):
        return operations["number"](float(expression.text))
    if isinstance(expression, Symbol):
        return operations["number"](math.pi) if expression.name == "pi" else names[expression.name]
    return operations[expression.name](*(evaluate(each, names, operations) for each in expression.operands))


def substituted(expression: Expression, names: Mapping[str, Expression]) -> Expression:
    """The same with each of these letters, or of these numbers as they are printed, replaced."""
    if isinstance(expression, Operation):
        return Operation(expression.name, tuple(substituted(each, names) for each in expression.operands))
    return names.get(expression.name if isinstance(expression, Symbol) else expression.text, expression)


def parts_of(expression: Expression) -> Iterator[Expression]:
    yield expression
    for operand in expression.operands if isinstance(expression, Operation) else ():
        yield from parts_of(operand)
