"""Marking the working: the operand that is not the problem's, or else the first false `=`.

The numbers alone can only suggest a cause. The working shows it, and so overrules them.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fwdcalc.core.expression import Expression, Number
from fwdcalc.core.graph import count
from fwdcalc.core.sheet import Address, Calculation
from fwdcalc.core.steps import Z
from fwdcalc.core.working import Pair, arguments_of, is_copy_of, pairs_for, terms_of, value_of
from fwdcalc.marking.diagnosis import Cause
from fwdcalc.marking.equalities import Equalities, Equality, as_text
from fwdcalc.marking.mistakes import activations, slips, sums
from fwdcalc.marking.mistakes.record import MistakeKind
from fwdcalc.marking.results import Mistake
from fwdcalc.marking.verdicts import Attempt

MAX_NOTES = 3
NEARLY_FALSE = 0.3  # of the most that rounding could do: enough to be the slip, in a cell known to be wrong


class Fault(NamedTuple):
    kind: MistakeKind
    sentence: str
    place: object  # the same wherever the one slip is repeated, as a miscopied weight is in each sample


class WorkingMarker:
    def __init__(self, attempt: Attempt, working: Sequence[Calculation], hide_answers: bool) -> None:
        self._attempt, self._graph, self._hide_answers = attempt, attempt.graph, hide_answers
        self._of_cells: dict[Address, list[Calculation]] = defaultdict(list)
        for calculation in (each for each in working if each.cell[0] in attempt.written):
            self._of_cells[calculation.cell].append(calculation)
        self._exact = {abs(number) for values in self._graph.given.values() for number in values.flat}
        steps = attempt.written.items()
        written = {quantity: np.where(step.shown, step.values, step.expected) for quantity, step in steps}
        self._own = self._graph.walk(written.get) | written

    def causes(self, suggested: list[Cause]) -> list[Cause]:
        """A misunderstanding that the numbers show stands, unless it is of a single sum."""
        faults: dict[tuple[object, ...], dict[Address, Fault]] = defaultdict(dict)
        for cell in filter(self._is_wrong, self._of_cells):
            named = [cause for cause in suggested if cause.is_named and cause.cells[cell[0]][cell[1:]]]
            if not any(self._stands(cause, cell) for cause in named) and (fault := self._fault(cell)):
                faults[fault.kind.id, cell[0], fault.place][cell] = fault
        shown = {cell for cells in faults.values() for cell in cells}
        kept = [cause for cause in suggested if not any(cause.cells[cell[0]][cell[1:]] for cell in shown)]
        causes = [*map(self._cause, faults.values()), *kept]
        return sorted(causes, key=lambda cause: [not cells.any() for cells in cause.cells.values()])

    def notes(self) -> list[str]:
        """A false `=` costs no mark where the value that it leads to is sound."""
        sound = (cell for cell in self._of_cells if not self._is_wrong(cell))
        false = [each for cell in sound for each in self._equalities_off(cell) if each.excess > 1]
        return [f"{each.quoted(self._hide_answers)} That cost no mark." for each in false[:MAX_NOTES]]

    def _is_wrong(self, cell: Address) -> bool:
        return bool(self._attempt.wrong[cell[0]][cell[1:]])

    def _stands(self, cause: Cause, cell: Address) -> bool:
        """Whether a cause that the numbers suggest is kept, whatever this cell's working shows."""
        if cause.is_slip:
            return False
        is_a_sum = not (self._graph.recipes[cell[0]].activation or cell[0].step.is_backward)
        if not is_a_sum or count(cause.cells) > 1:
            return True
        took_other_inputs = cause.mistakes[0].id in ("wrong-source", "z-passed-on")
        return took_other_inputs and bool(self._odd_terms(cell))  # which the working bears out

    def _cause(self, faults: dict[Address, Fault]) -> Cause:
        cells = {quantity: np.zeros_like(step.shown) for quantity, step in self._attempt.written.items()}
        for quantity, row, column in faults:
            cells[quantity][row, column] = True
        (quantity, _, _), (kind, sentence, _) = next(iter(faults.items()))
        mistake = Mistake(kind.id, (self._graph.layer_of(quantity),), sentence, kind.advice)
        is_slip = kind is not activations.wrong_activation  # a bias left out of one neuron is a slip too
        return Cause(cells, (mistake,), is_slip, is_throughout=False, is_alone=True, is_named=True)

    def _equalities_off(self, cell: Address) -> list[Equality]:
        g = None if cell[0].step.is_backward else self._graph.recipes[cell[0]].activation
        equalities = Equalities(g, self._exact)
        return [each for calculation in self._of_cells[cell] for each in equalities.off_in(calculation)]

    def _fault(self, cell: Address) -> Fault | None:
        line = self._of_cells[cell][-1].lines[0]
        if odd := self._odd_terms(cell):
            return _fault_of_term(odd[0], line, neuron=cell[2]) if len(odd) == 1 else None
        if not cell[0].step.is_backward and (fault := self._fault_of_activation(cell, line)):
            return fault
        off = self._equalities_off(cell)
        false = [each for each in off if each.excess > 1] or sorted(off, key=lambda each: -each.excess)
        if false and false[0].excess > NEARLY_FALSE:
            return Fault(slips.arithmetic_slip, false[0].quoted(self._hide_answers), cell)
        return None

    def _odd_terms(self, cell: Address) -> list[Pair]:
        """The terms of a cell's sum that are not the problem's. An activation may have its sum inside it."""
        quantity, row, column = cell
        is_activation = bool(self._graph.recipes[quantity].activation)
        z = self._graph.sources[quantity][0] if is_activation else quantity
        written = _written_sum(self._of_cells[cell][-1], is_activation)
        if written is None or z.step is not Z or quantity.step.is_backward:
            return []
        pairs = pairs_for(terms_of(written), self._graph, (z, row, column), self._own)
        return [pair for pair in pairs if not pair.is_sound]

    def _fault_of_activation(self, cell: Address, line: int) -> Fault | None:
        """It was applied to another z; or it is spelt out, and is another function."""
        (quantity, *at), g = cell, self._graph.recipes[cell[0]].activation
        for side in (side for side in self._of_cells[cell][-1].sides if g and arguments_of(side)):
            z, own_z = arguments_of(side)[0], self._own[self._graph.sources[quantity][0]].item(*at)
            if isinstance(z, Number) and not any(is_copy_of(z, k * own_z) for k in (1, 2)):  # tanh has e^2z
                sentence = f"On line {line}, the activation is applied to {z.text}, not to this neuron's sum."
                return Fault(slips.number_miscopied, sentence, cell)
            value, step = value_of(side, g), self._attempt.written[quantity]
            expected, written = step.expected.item(*at), step.values.item(*at)
            is_another = abs(value - expected) > 0.005 and abs(value - written) < 0.01
            if g and not g.whole_row and is_another:
                sentence = f"On line {line}, {as_text(side)} is not this layer's activation."
                return Fault(activations.wrong_activation, sentence, None)
        return None


def _written_sum(calculation: Calculation, is_activation: bool) -> Expression | None:
    """The last side that still has its factors; or else the first that is arithmetic at all."""
    sides = [calculation.in_full or calculation.sides[0], *calculation.sides[1:-1]]
    if is_activation:
        sides = [z for side in sides for z in arguments_of(side)[:1]]
    sums = [side for side in sides if math.isfinite(value_of(side)) and not isinstance(side, Number)]
    with_factors = [each for each in sums if any(len(term.numbers) > 1 for term in terms_of(each))]
    return with_factors[-1] if with_factors else next(iter(sums), None)


def _fault_of_term(odd: Pair, line: int, neuron: int) -> Fault | None:
    """The mistake that one odd term shows. Its words give away no number but the problem's own."""
    if not odd.operands:
        return None
    is_bias, weight, term = len(odd.operands) == 1, odd.operands[-1], odd.term
    if not term:
        kind = sums.bias_omitted if is_bias else slips.term_dropped
        lack = "lacks its bias, {weight}" if is_bias else "has no term with the weight {weight}"
        sentence = f"the sum {lack}"
    elif odd.has_wrong_sign:
        kind, sentence = slips.term_sign, "the term {term} has the wrong sign"
    elif odd.agreeing + 1 != len(odd.operands) or len(term.numbers) != len(odd.operands):
        return None
    elif not is_bias and any(is_copy_of(number, weight) for number in term.numbers):
        kind = slips.number_miscopied
        sentence = "{term} does not have the input that goes with the weight {weight}"
    else:
        kind = slips.number_miscopied
        sentence = "the bias is {weight}, not {term}" if is_bias else "{term} should have the weight {weight}"
    told = sentence.format(weight=f"{weight:.12g}", term=as_text(term.expression) if term else "")
    return Fault(kind, f"On line {line}, {told}.", (neuron, weight))
