"""Telling a copy, of the problem or of what is already worked out, from a number that could be an answer."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fwdcalc.core.expression import Number, Operation, evaluate, parts_of
from fwdcalc.core.gradients import COMMON, D_THRESHOLD, DB, DW, SLOPE, TOTAL
from fwdcalc.core.own_activation import ON_ARRAYS
from fwdcalc.core.sheet import Answer
from fwdcalc.core.steps import XW
from fwdcalc.read.answers.cells import Cells
from fwdcalc.read.answers.results import Stated


def is_among(known: Sequence[float], answer: Answer, decimals: int = 2, units: float = 0.51) -> bool:
    """Whether an answer is one of some sorted numbers, rounded or cut short to at least so many decimals."""
    value, unit = answer.value or 0, 10.0 ** -min(7, max(decimals, answer.exactness))
    below, above = (units, max(units, 0.99)) if value >= 0 else (max(units, 0.99), units)
    is_found = bisect_left(known, value - below * unit) < bisect_left(known, value + above * unit)
    return is_found and answer.value is not None


def sorted_numbers(arrays: Iterable[ArrayLike]) -> list[float]:
    values = np.concatenate([np.ravel(each) for each in arrays])
    return np.unique(values[np.isfinite(values)]).tolist()


class Copies:
    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        self._stated = self._on_the_way = (-1, list[float]())  # each with the version of the cells

    @cached_property
    def given(self) -> list[float]:
        """With either sign, as a threshold is a bias negated; and with the constants of the formulas."""
        trace = self._cells.trace
        constants = np.array([0, 1, 0.5, np.e, *(layer.activation.value for layer in trace.network.layers)])
        terms = (self._cells.graph.term(each) for each in self._cells.backward)
        in_terms = [float(part.text) for term in terms for part in parts_of(term) if isinstance(part, Number)]
        arrays = constants, np.array(in_terms), trace.X, *self._cells.graph.given.values()
        return sorted_numbers(sign * each for each in arrays for sign in (1, -1))

    def are_given(self, results: Sequence[Stated]) -> bool:
        """Whether most of these are numbers of the problem. A copy may have a slip."""
        return 2 * sum(is_among(self.given, result.answer) for result in results) > len(results)

    def are_a_given_row(self, results: Sequence[Stated]) -> bool:
        """Or a column, or the whole of a matrix."""
        values, given = [result.value for result in results], self._cells.graph.given.values()
        matrices = (each for matrix in given if self._cells.sought for each in (matrix, matrix.T))
        return self.are_given(results) and any(values in [*m.tolist(), m.ravel().tolist()] for m in matrices)

    def is_known(self, answer: Answer) -> bool:
        return is_among(self.given, answer) or self.is_stated(answer) or self.is_on_the_way(answer)

    def may_be_other(self, result: Stated) -> bool:
        """Whether a number may well be a count, a copy or a part of some working, and no answer."""
        answer = result.answer
        if not result.working and (result.is_whole or is_among(self.given, answer) or self.is_stated(answer)):
            return True
        return (result.is_partial or not result.is_stated) and self.is_on_the_way(answer)

    def is_stated(self, answer: Answer) -> bool:
        """Whether it is an answer so far, as that was written or with the further digits that it had."""
        cells = self._cells
        version, known = self._stated
        if version < cells.version and (cells.may_search(1 + len(cells.claims) // 100) or not known):
            pairs = [(claim.result, cells.expected(cell)) for cell, claim in cells.claims.items()]
            in_full = [full for result, full in pairs if result.answer.agrees_with(Answer("", full))]
            self._stated = cells.version, sorted_numbers([[result.value for result, _ in pairs], in_full])
        return is_among(self._stated[1], answer)

    def is_on_the_way(self, answer: Answer) -> bool:
        """Whether it comes up between two steps. It may be made of numbers that were rounded themselves."""
        if self._on_the_way[0] < self._cells.version and self._cells.sought:
            self._on_the_way = self._cells.version, sorted_numbers(self._between_steps())
        return is_among(self._on_the_way[1], answer, units=1.6 if answer.exactness > 2 else 0.51)

    def is_a_change(self, answer: Answer, may_be_uphill: bool = True) -> bool:
        """Whether it is the amount by which a weight moves: the rate times its gradient."""
        cells, rate = self._cells, self._cells.trace.network.backward.learning_rate
        if not (rate and cells.backward):
            return False
        gradients = [each for each in cells.backward if each.step in (DW, DB, D_THRESHOLD)]
        steps = [np.copysign(cells.own()[each], cells.true[each]) for each in gradients]  # whatever δ's sign
        factors = (-rate, rate) if may_be_uphill else (-rate,)
        return is_among(sorted_numbers(by * each for each in steps for by in factors), answer, units=1.6)

    def _between_steps(self) -> Iterator[ArrayLike]:
        """Products and their sum, powers of e, and the terms of a loss."""
        graph, own = self._cells.graph, self._cells.own()
        for quantity in (q for q in graph.order if not q.step.is_backward or q in self._cells.backward):
            recipe, term = graph.recipes[quantity], graph.term(quantity)
            operands = graph.operands(quantity, own)
            first, source = next(iter(operands.values())), graph.sources[quantity][0]
            if not quantity.layer or quantity.step in (SLOPE, COMMON, TOTAL):
                yield own[quantity]
            elif source.step is XW:
                yield own[source][own[source] != own[quantity]]
            if recipe.activation and not recipe.activation.is_exact:
                operands["S"] = np.exp(first).sum(axis=-1, keepdims=True)
                yield from (operands["S"], np.exp(first), np.exp(-first))
            for part in parts_of(term):
                if isinstance(part, Operation) and (part is not term or recipe.summed_over):
                    values = evaluate(part, operands, ON_ARRAYS)
                    yield from [values] if quantity.layer else [values, values / 2, values / first.shape[-1]]
