"""A person's working: its value, its terms, and how those pair off with the terms of a cell."""

import math
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fwdcalc.core.activations import CATALOGUE, Activation, letters_of
from fwdcalc.core.expression import Expression, Number, Operation, parts_of
from fwdcalc.core.graph import Graph, StepValues
from fwdcalc.core.sheet import Address

Functions = dict[str, Callable[..., float]]
_SIGNS: Functions = {"-": operator.neg, "×": operator.mul, "/": operator.truediv, "^": math.pow}
_POWERS: Functions = {"exp": math.exp, "sqrt": math.sqrt, "ln": math.log, "log": math.log}
ARITHMETIC: Functions = {"+": lambda *terms: math.fsum(terms), **_SIGNS, **_POWERS}
FUNCTIONS: Functions = {"max": max, "min": min, "abs": abs, "tan": math.tan}
ACTIVATIONS = {letters_of(name): each for each in CATALOGUE for name in (each.name, *each.aliases)}


class Term(NamedTuple):
    """One term of a sum, as it was written."""

    expression: Expression
    numbers: list[Number]  # its factors, as far as those are numbers
    value: float


class Pair(NamedTuple):
    """A term that a cell should have, and the one written for it. Either may be absent."""

    operands: tuple[float, ...]  # an input and its weight, or a bias
    term: Term | None
    agreeing: int = 0  # how many of the operands are in the term, whatever their signs

    @property
    def has_wrong_sign(self) -> bool:
        has_all = self.term and self.operands and self.agreeing == len(self.operands)
        return bool(has_all and self.term and self.term.value * math.prod(self.operands) < 0)

    @property
    def is_sound(self) -> bool:
        written = self.term.value if self.term else 0
        wanted = math.prod(self.operands) if self.operands else 0
        has_all = self.agreeing == len(self.operands) > 0
        return abs(written - wanted) < 1e-12 or (has_all and not self.has_wrong_sign)


def value_of(expression: Expression, g: Activation | None = None) -> float:
    """NaN if there is no telling. A function that has no name of ours is taken for the activation `g`."""
    if not isinstance(expression, Operation):
        return float(expression.text) if isinstance(expression, Number) else math.nan
    name, operands = expression.name, [value_of(each, g) for each in expression.operands]
    if not any(map(math.isnan, operands)):
        with suppress(ArithmeticError, ValueError, TypeError):
            if function := ARITHMETIC.get(name) or FUNCTIONS.get(name):
                return function(*operands)
            named = ACTIVATIONS.get(letters_of(name))
            if named and (g is None or named.name != g.name):  # or else keep g, which has the layer's setting
                g = named
            if g and not g.whole_row:
                return float(g(np.array([operands]))[0, 0])
    return math.nan


@lru_cache(maxsize=4096)
def decimals_in(text: str) -> int:
    """The decimal place of a number's last digit: 3 for `0.650`, and 10 for `3.03e-08`."""
    digits, _, exponent = text.lower().partition("e")
    return max(-300, min(300, len(digits.partition(".")[2]) - int(exponent or 0)))


def is_copy_of(number: Number, value: float, *, value_is_exact: bool = False) -> bool:
    """Whether a number is a value's size, rounded or cut short to two decimals or more: 0.57 for 0.5695.

    Unless the value is exact, the number may also have the further digits that a calculator kept.
    """
    difference = abs(float(number.text)) - abs(value)
    if abs(difference) >= 0.01:  # as it is for most, and this is the quick way to know
        return False
    typed_decimals = decimals_in(number.text)
    value_decimals = 12 if value_is_exact else decimals_in(f"{value:.12g}")
    # The one with fewer decimals may be the other cut short, if it is also the smaller.
    could_be_cut = difference < 0 if typed_decimals < value_decimals else difference > 0
    unit = 10.0 ** -max(2, min(typed_decimals, value_decimals, 5))  # past 5 decimals, near is enough
    return abs(difference) < unit * (0.99 if could_be_cut else 0.51)  # rounding loses only half a unit


def terms_of(expression: Expression) -> list[Term]:
    if isinstance(expression, Operation) and expression.name == "+":
        return [term for each in expression.operands for term in terms_of(each)]
    return [Term(expression, _factors(expression), value_of(expression))]


def _factors(expression: Expression) -> list[Number]:
    if isinstance(expression, Operation) and expression.name in ("×", "-"):
        return [number for each in expression.operands for number in _factors(each)]
    if isinstance(expression, Number):
        return [expression]
    return [Number(f"{value:.12g}")] if math.isfinite(value := value_of(expression)) else []  # a fraction


def arguments_of(expression: Expression) -> list[Expression]:
    """What an activation was applied to, if this looks like one: `σ(z)`, `max(0, z)` or `1 / (1 + e^-z)`."""
    if not isinstance(expression, Operation):
        return []
    if expression.name not in ARITHMETIC:
        others = [each for each in expression.operands if isinstance(each, Operation) or value_of(each) != 0]
        return others or [Number("0")]
    return _power_in_a_curve(expression)


def _power_in_a_curve(expression: Operation) -> list[Expression]:
    """The z of a sigmoid, a tanh or a softmax that is spelt out: a quotient with a power of e in it."""
    parts = [part for part in parts_of(expression) if isinstance(part, Operation)]
    powers, tops = ([part.operands[0] for part in parts if part.name == name] for name in ("exp", "/"))
    if not (powers and tops) or (isinstance(tops[0], Number) and float(tops[0].text) not in (1, 2)):
        return []
    power = powers[0]
    return [power.operands[0] if isinstance(power, Operation) and power.name == "-" else power]


def pairs_for(terms: Sequence[Term], graph: Graph, cell: Address, values: StepValues) -> list[Pair]:
    """Pair written terms with those of a weighted sum, the likest first. Spare ones come last."""
    quantity, row, column = cell
    inputs, weights = graph.sources[graph.sources[quantity][0]]
    bias = graph.trace.network.layers[quantity.layer - 1].bias.item(column)  # a threshold is a bias negated
    products = zip(values[inputs][row].tolist(), graph.given[weights][:, column].tolist(), strict=True)
    wanted: list[tuple[float, ...]] = [*products, (bias,)]
    options = []
    for k, operands in enumerate(wanted):
        for t, term in enumerate(terms):
            pair = Pair(operands, term, _agreeing(term, operands))
            is_sound = pair.agreeing > 0 and pair.is_sound
            likeness = pair.agreeing / len(operands), len(term.numbers) == len(operands), is_sound, k == t
            options.append((likeness, k, t, pair))
    pairs, spare = [Pair(operands, None) for operands in wanted], dict(enumerate(terms))
    for _, k, t, pair in sorted(options, key=operator.itemgetter(0), reverse=True):
        if not pairs[k].term and t in spare:
            pairs[k] = pair
            del spare[t]
    return [*pairs, *(Pair((), term) for term in spare.values())]


def _agreeing(term: Term, operands: tuple[float, ...]) -> int:
    """How many of the operands are in a term. If it is written as their product, they all are."""
    numbers = term.numbers
    if len(numbers) == 2 and len(operands) == 1:  # a bias may come with its constant input of 1
        numbers = [each for each in numbers if abs(float(each.text)) != 1] or numbers[:1]
    if len(numbers) == 1 and math.isfinite(term.value):
        return len(operands) if is_copy_of(numbers[0], math.prod(operands), value_is_exact=True) else 0
    if not 0 < len(numbers) <= len(operands):
        return 0
    x, w = operands[0], operands[-1]
    either_order = (numbers[0], numbers[-1]), (numbers[-1], numbers[0])  # one number, if beside a symbol
    agreeing = max(is_copy_of(a, x) + is_copy_of(b, w, value_is_exact=True) for a, b in either_order)
    return min(len(numbers), agreeing)
