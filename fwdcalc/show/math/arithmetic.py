"""The arithmetic behind one cell of any step, as an equation: the step's term, with numbers put in."""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Vector
from fwdcalc.core.expression import (
    Expression,
    Number,
    Operation,
    Symbol,
    add,
    divide,
    evaluate,
    exp,
    subtract,
)
from fwdcalc.core.graph import of_one_cell
from fwdcalc.core.noise import as_decimal
from fwdcalc.core.own_activation import ON_ARRAYS
from fwdcalc.core.steps import XW, Quantity, Recipe
from fwdcalc.core.trace import Trace
from fwdcalc.show.math.equations import Equation, chain, exact_value, without_double_negatives
from fwdcalc.show.math.formulas import formula_at, formula_cases
from fwdcalc.show.math.numbers import fixed, is_exact, scientific, short, sized, vanishes, with_figures

MAX_TERMS = 12  # of a sum that is shown whole
FIGURES = 5  # that a gradient keeps, however small
LARGEST = 5  # and how many are shown of a longer one


class Stages(NamedTuple):
    """The forms that a calculation goes through, before its result."""

    forms: list[Expression]
    is_exact: bool  # whether the first has the true numbers in it, and not rounded ones
    condition: Expression | None = None  # of the formula's case


class Arithmetic(NamedTuple):
    """Writes the equations of one trace, all in the same style."""

    trace: Trace
    decimals: int
    full: bool = False  # show every term of a long sum
    carried: int | None = None  # the decimals that Z and A were rounded to, as on paper
    among: Sequence[int] = ()  # the terms of a sum to write out, in place of the largest
    figures: int = 0  # that a small number keeps, as on the way back

    def definition(self, quantity: Quantity) -> list[Equation]:
        """A step in letters, as in `z = x1×w1 + x2×w2 + b`, on a line for each case."""
        letter, recipe = self._letter(quantity), self._recipe(quantity)
        if not recipe.activation:
            return [Equation("", [letter, self._in_letters(quantity)], ["="])]
        cases = formula_cases(recipe.activation, *map(Symbol, recipe.sources))
        return [Equation("", [letter, without_double_negatives(then)], ["="], when) for when, then in cases]

    def worked(self, quantity: Quantity, row: int, j: int, label: str = "") -> Equation:
        """`z = 0.5×0.2 + 0.8×0.1 + 0.1 = 0.1 + 0.08 + 0.1 = 0.18 + 0.1 = 0.28`."""
        if quantity.step.is_backward and self.carried is None and not self.figures:
            return self._to_be_checked(quantity, row, j, label)
        recipe, result = self._recipe(quantity), float(self.trace.value(quantity)[row, j])
        work = self._activated if recipe.activation else self._summed if recipe.summed_over else self._added
        forms, is_true, condition = work(quantity, row, j)
        text = self.number(result).text if self.figures else short(result, self.decimals)
        if self.carried is not None and quantity.layer and "e" not in text:
            text = fixed(result, self.carried)
            if isinstance(forms[-1], Number) and exact_value(forms[-1]) == exact_value(Number(text)):
                forms = forms[:-1] or forms
        is_lost = vanishes(result, self.decimals) and not self.figures
        size = Number(scientific(result, self.decimals)) if is_lost else None
        if len(forms) > 1 and forms[-1] == size:  # which follows the result anyway
            forms = forms[:-1]
        equation = chain(label, self._letter(quantity), *forms, Number(text), exact=is_true)
        return equation._replace(condition=condition, condition_met=True, size=size)

    def total_of_exponentials(self, quantity: Quantity, row: int, label: str = "") -> list[Equation]:
        """Softmax's `S = e^1 + e^2 ≈ 2.718282 + 7.389056 ≈ 10.107338`. Other steps have no such line."""
        if not self._recipe(quantity).whole_row:
            return []
        z = self._source_row(quantity, row)
        powers, exponentials = self._exponentials(z)
        shown, rest = self._largest(exponentials)
        written = add(*(exp(powers[j]) for j in shown), *map(self.number, rest))
        values = add(*map(self.number, (*exponentials[shown], *rest)))
        total, is_true = self.number(math.fsum(exponentials)), self._are_exact(*z[shown], *rest)
        return [chain(label, Symbol("S"), written, values, total, exact=is_true)]

    def number(self, value: float) -> Number:
        decimals, figures = self.decimals, self.figures
        return Number(with_figures(value, decimals, figures) if figures else sized(value, decimals))

    @np.errstate(all="ignore")
    def _to_be_checked(self, quantity: Quantity, row: int, j: int, label: str) -> Equation:
        """A gradient's line, with the digits that a calculator needs to find its first few."""
        result, figures = self.trace.value(quantity)[row, j], min(FIGURES, max(1, self.decimals))
        for decimals in range(self.decimals, max(self.decimals, 15) + 1, 3):
            line = self._replace(decimals=decimals, figures=figures).worked(quantity, row, j, label)
            if abs(evaluate(line.sides[1], {}, ON_ARRAYS) - result) <= 50 * 10.0**-figures * abs(result):
                return line
        return chain(label, line.sides[0], self._replace(figures=figures).number(result), exact=False)

    def _in_letters(self, quantity: Quantity) -> Expression:
        """A product that is only a part of this step is written out in its place."""
        recipe = self._recipe(quantity)
        if not recipe.summed_over:
            parts = recipe.sources.items()
            return recipe.term(*(self._in_letters(q) if self._is_product(q) else Symbol(s) for s, q in parts))
        count = len(self._operands(quantity, 0, 0)[0])
        numbers = (1, 2, count) if count > 4 else range(1, count + 1)
        terms = [recipe.term(*(Symbol(f"{letter}{n}") for letter in recipe.sources)) for n in numbers]
        return _divided(terms[:2] + [Symbol("…")] * (count > 4) + terms[2:], recipe.divisor(count))

    @np.errstate(all="ignore")
    def _summed(self, quantity: Quantity, row: int, j: int) -> Stages:
        """The terms written out, and then their values. A term that is 0 by its formula is left out."""
        recipe, operands = self._recipe(quantity), self._operands(quantity, row, j)

        def value(*numbers: float) -> float:
            return float(evaluate(recipe.term(*map(_unrounded, numbers)), {}, ON_ARRAYS))

        terms = np.prod(operands, axis=0) if recipe.is_product else np.array(list(map(value, *operands)))
        divisor, result = recipe.divisor(len(terms)), self.trace.value(quantity)[row, j]
        is_as_on_paper = quantity.step.is_backward and self.carried is not None
        if not (recipe.is_product or is_as_on_paper) and not np.isclose(terms.sum() / divisor, result):
            return Stages([], is_exact=False)  # a float's probability is too near 1 to give its logarithm
        shown, rest = self._largest(terms)
        written = {i: recipe.term(*(self.number(each[i]) for each in operands)) for i in shown}
        shown = [i for i in shown if written[i] != Number("0")] or shown[:1]
        is_true = self._are_exact(*(each[i] for each in operands for i in shown), *rest)
        forms: list[list[Expression]] = [[written[i] for i in shown], [self.number(terms[i]) for i in shown]]
        if not recipe.is_product and not all(_is_about(written[i], terms[i]) for i in shown):
            forms, is_true = forms[1:], False  # and so is one as it is printed
        return Stages([_divided([*form, *map(self.number, rest)], divisor) for form in forms], is_true)

    def _added(self, quantity: Quantity, row: int, j: int) -> Stages:
        """A step of one term. If it begins with a product, that is worked out in its place."""
        recipe = self._recipe(quantity)
        first, *others = (each.item() for each in self._operands(quantity, row, j))
        source, given = next(iter(recipe.sources.values())), [*map(self.number, others)]
        if not self._is_product(source):
            return Stages([recipe.term(self.number(first), *given)], self._are_exact(first, *others))
        products, is_true, _ = self._summed(source, row, j)
        layer = self.trace.network.layers[quantity.layer - 1]
        if not layer.holds_bias:  # a sum that is cut short is not worth writing twice
            is_cut_short = bool(self._largest(layer.weights[:, j])[1])
            products = [*products[: 1 if is_cut_short else 2], self.number(first)]
        forms = [recipe.term(each, *given) for each in products]
        forms[1:] = [self._with_worked("×", each) for each in forms[1:]]
        if self.carried is not None:  # the terms as printed can add up to a hair more than a float holds
            total = max(-sys.float_info.max, min(exact_value(forms[-1]) or 0, sys.float_info.max))
            forms.append(self.number(float(total)))
        return Stages(forms, is_true and self._are_exact(*others))

    def _activated(self, quantity: Quantity, row: int, j: int) -> Stages:
        """`1 / (1 + e^(-0.28)) ≈ 1 / (1 + 0.755784)`, by the case of the formula that applies."""
        recipe, z = self._recipe(quantity), self._source_row(quantity, row)
        g, values = recipe.activation, dict[str, Expression](z=self.number(z[j]))
        assert g
        if g.whole_row:
            powers, exponentials = self._exponentials(z)
            values = {"z": powers[j], "S": self.number(math.fsum(exponentials))}
        condition, formula = formula_at(g, Symbol(*recipe.sources), z[j], values)
        is_true = g.is_step or (isinstance(formula, Number) and formula != values["z"])  # a constant
        is_true |= self._are_exact(z[j]) and not g.whole_row
        return Stages([formula, self._with_worked("exp", formula)], is_true, condition)

    def _with_worked(self, name: str, expression: Expression) -> Expression:
        """The same with each `×` or each `exp` replaced by its value, where a float can hold that."""
        if not isinstance(expression, Operation):
            return expression
        if expression.name != name:
            operands = tuple(self._with_worked(name, each) for each in expression.operands)
            return Operation(expression.name, operands)
        value = exact_value(expression.operands[0] if name == "exp" else expression)
        if value is None or (name == "exp" and abs(value) >= 700):
            return expression
        return self.number(math.exp(value) if name == "exp" else float(value))

    def _exponentials(self, z: Vector) -> tuple[list[Expression], Vector]:
        """Each power as it is printed, and e to that, so that a calculator agrees with every line."""
        shift, powers = exponent_shift(z), list[Expression](map(self.number, z))
        powers = [subtract(each, self.number(shift)) for each in powers] if shift else powers
        return powers, np.array([math.exp(max(exact_value(each) or 0, -1000)) for each in powers])

    def _largest(self, terms: Vector) -> tuple[list[int], list[float]]:
        """Which terms to write out, and the total of the others if there are any."""
        shown = list(self.among or range(len(terms)))
        if len(terms) > MAX_TERMS and not (self.full or self.among):
            shown = np.argsort(-np.abs(terms), kind="stable")[:LARGEST].tolist()
        return shown, [float(sum(map(as_decimal, np.delete(terms, shown))))] * (len(shown) < len(terms))

    def _operands(self, quantity: Quantity, row: int, j: int) -> list[Vector]:
        """For each source, its value in each term of one cell."""
        recipe, value = self._recipe(quantity), self.trace.value
        sources = recipe.sources.values()
        return [*np.broadcast_arrays(*(of_one_cell(quantity, recipe, row, j, s, value(s)) for s in sources))]

    def _source_row(self, quantity: Quantity, row: int) -> Vector:
        return self.trace.value(*self._recipe(quantity).sources.values())[row]

    def _are_exact(self, *values: float) -> bool:
        return all(is_exact(self.number(value).text, value) for value in values)

    def _recipe(self, quantity: Quantity) -> Recipe:
        return quantity.recipe(self.trace.network)

    def _is_product(self, quantity: Quantity) -> bool:
        return XW in (quantity.step, quantity.step.of)

    def _letter(self, quantity: Quantity) -> Symbol:
        return Symbol(self.trace.network.notation.letter(quantity.step))


def _divided(terms: list[Expression], divisor: int) -> Expression:
    if divisor < 0:
        return Operation("-", (_divided(terms, -divisor),))
    return add(*terms) if divisor == 1 else divide(add(*terms), Number(str(divisor)))


def _unrounded(value: float) -> Number:
    return Number(repr(float(value)).removesuffix(".0"))


def _is_about(written: Expression, true: float) -> bool:
    """Whether a calculator would make about the true value of a term, from its numbers as printed."""
    return bool(abs(evaluate(written, {}, ON_ARRAYS) - true) <= 0.01 * max(1, abs(true)))


def exponent_shift(z: Vector) -> float:
    """What softmax first takes off every z: nothing while e^z is easy to write, else the largest z."""
    largest = float(z.max())
    return 0.0 if -5 <= largest <= 20 else largest
