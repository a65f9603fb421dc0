"""Finding the `=` of a calculation that is false beyond rounding, and quoting it."""

import math
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from fwdcalc.core.activations import Activation
from fwdcalc.core.calculation import decimals_in, terms_of, value_of
from fwdcalc.core.expression import Expression, Number, Operation, parts_of, substituted
from fwdcalc.core.sheet import Calculation


class Equality(NamedTuple):
    """Two things that a writer holds equal."""

    left: Expression
    right: Expression
    line: int
    value: float  # of the left one
    gap_ratio: float  # the gap between them, over the most that rounding could make it

    def quoted(self, hide_answers: bool) -> str:
        left, right = as_text(self.left), as_text(self.right)
        if hide_answers or isinstance(self.left, Number):
            return f"On line {self.line}, {left} is not {right}."
        for_two_figures = decimals_in(f"{self.value:.1e}")
        decimals = max(4, for_two_figures, decimals_in(right) if isinstance(self.right, Number) else 0)
        return f"On line {self.line}, {left} is {round(self.value, decimals):.12g}, not {right}."


class Equalities(NamedTuple):
    g: Activation | None  # what a function of no known name stands for
    exact: Collection[float]  # the sizes of the problem's own numbers, which nobody has rounded

    def off_in(self, calculation: Calculation) -> Iterator[Equality]:
        """Each `=` that is off by more than its last digit."""
        sides = zip(calculation.sides, calculation.lines, strict=True)
        known = [(side, line) for side, line in sides if self._is_known(side)]
        for (left, _), (right, line) in pairwise(known):
            if (found := self._compared(left, right, line)) and not self._runs_on(left, right):
                yield found

    def _is_known(self, side: Expression) -> bool:
        """Whether a side's value is known. It is not if it has `log`, which may be to any base."""
        has_log = any(isinstance(part, Operation) and part.name == "log" for part in parts_of(side))
        return math.isfinite(value_of(side, self.g)) and not has_log

    def _compared(self, left: Expression, right: Expression, line: int) -> Equality | None:
        """Nothing if they agree to the last digit. If they are built alike, the one part that differs."""
        value, decimals = value_of(left, self.g), max(decimals_in(number.text) for number in _numbers(right))
        gap, unit = abs(value - value_of(right, self.g)), 10.0 ** -min(9, max(2, decimals))
        is_its_rounding = isinstance(right, Number) and decimals and gap < 0.51 * 10.0**-decimals
        if math.isnan(gap) or gap <= unit or is_its_rounding:
            return None
        if part := self._only_false_part(left, right, line):
            return part
        of_the_terms = (1 + len(terms_of(left))) * unit / 2
        rounding = of_the_terms + self._rounding_error(left) + self._rounding_error(right)
        return Equality(left, right, line, value, gap / rounding)

    def _only_false_part(self, left: Expression, right: Expression, line: int) -> Equality | None:
        if not (isinstance(left, Operation) and isinstance(right, Operation)):
            return None
        if left.name != right.name or len(left.operands) != len(right.operands):
            return None
        parts = (self._compared(*pair, line) for pair in zip(left.operands, right.operands, strict=True))
        false = [part for part in parts if part and part.gap_ratio > 1]
        return false[0] if len(false) == 1 else None

    def _rounding_error(self, side: Expression) -> float:
        """How far its value may be off, if each of its rounded numbers is off by one in the last digit."""
        long = {number for number in _numbers(side) if decimals_in(number.text) > 1}
        rounded = {number for number in long if abs(float(number.text)) not in self.exact}
        moves = (abs(value_of(_nudged(side, number), self.g) - value_of(side, self.g)) for number in rounded)
        return sum(filter(math.isfinite, moves))

    def _runs_on(self, left: Expression, right: Expression) -> bool:
        """`0.2 + 0.18 = 0.38 + 0.1` is loose, and no slip: the right side goes on from the left's result."""
        first = _numbers(right)[0]
        gap = abs(float(first.text) - value_of(left, self.g))
        return not isinstance(right, Number) and gap < 10.0 ** -max(2, decimals_in(first.text))


def _numbers(expression: Expression) -> list[Number]:
    return [part for part in parts_of(expression) if isinstance(part, Number)]


def _nudged(expression: Expression, number: Number) -> Expression:
    nudged = Number(str(float(number.text) + 10.0 ** -decimals_in(number.text)))
    return substituted(expression, {number.text: nudged})


def as_text(expression: Expression, inside: str = "") -> str:
    """Arithmetic in plain text. `inside` is the operation that it is an operand of."""
    if not isinstance(expression, Operation):
        text = expression[0]
        return f"({text})" if text.startswith("-") and inside in ("×", "/", "^", "-") else text
    name, parts = expression.name, [as_text(each, expression.name) for each in expression.operands]
    if name not in ("+", "-", "×", "/", "^"):
        return f"{name}({', '.join(parts)})"
    text = f"-{parts[0]}" if name == "-" else f" {name} ".join(parts).replace("+ -", "- ").replace(" ^ ", "^")
    return f"({text})" if inside in ("/", "^") or (inside in ("×", "-") and name in ("+", "-")) else text
