"""An activation's formula as it is printed: case by case, with z as a letter or as a number."""

from collections.abc import Mapping
from typing import NamedTuple

from fwdcalc.core.activations import Activation
from fwdcalc.core.expression import OTHERWISE, TESTS, Expression, Number, Operation, Symbol, substituted
from fwdcalc.core.own_activation import value_at

_OPPOSITE = {">": "≤", "<": "≥", "≤": ">", "≥": "<", "=": "≠", "≠": "="}


class Case(NamedTuple):
    condition: Expression | None  # None if the formula has only one case
    formula: Expression


def formula_cases(activation: Activation, letter: Symbol) -> list[Case]:
    """Each branch of the formula, with z called by this letter."""
    names = {"z": letter}
    cases = _cases(activation)
    return [Case(when and substituted(when, names), substituted(then, names)) for when, then in cases]


def formula_at(activation: Activation, letter: Symbol, z: float, values: Mapping[str, Expression]) -> Case:
    """The branch that applies at `z`, with `values` in place of their letters."""
    *cases, last = _cases(activation)
    when, then = next((case for case in cases if case.condition and value_at(case.condition, z)), last)
    condition = None if when in (None, OTHERWISE) else when and substituted(when, {"z": letter})
    return Case(condition, substituted(_decided(then, z), values))


def _cases(activation: Activation) -> list[Case]:
    rest, cases = activation.term(Symbol("z")), []
    while isinstance(rest, Operation) and rest.name == "if":
        condition, formula, rest = rest.operands
        cases.append(Case(condition, formula))
    return [*cases, Case(_otherwise([case.condition for case in cases]), rest)]


def _decided(expression: Expression, z: float) -> Expression:
    """With every choice inside it made, as it falls at this z."""
    if not isinstance(expression, Operation):
        return expression
    if expression.name == "if":
        return _decided(expression.operands[1 if value_at(expression.operands[0], z) else 2], z)
    if expression.name in TESTS:
        return Number(str(int(value_at(expression, z) > 0)))
    return Operation(expression.name, tuple(_decided(each, z) for each in expression.operands))


def _otherwise(conditions: list[Expression | None]) -> Expression | None:
    """What is left over: z ≤ 0 after z > 0, and z = 0 after both z > 0 and z < 0."""
    match conditions:
        case []:
            return None
        case [Operation(name, operands)] if name in _OPPOSITE:
            return Operation(_OPPOSITE[name], operands)
        case [Operation(">", operands), Operation("<", same)] if same == operands:
            return Operation("=", operands)
    return OTHERWISE
