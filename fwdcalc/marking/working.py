"""Marking the working: the operand that is not the problem's, or else the first false `=`.

The numbers alone can only suggest a cause. The working shows it, and so overrules them.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from fwdcalc.core.activations import Activation
from fwdcalc.core.calculation import ARITHMETIC, Pair, arguments_of, is_copy_of, pairs_for, terms_of, value_of
from fwdcalc.core.expression import Expression, Number, Operation
from fwdcalc.core.graph import StepMasks, count
from fwdcalc.core.layer import Layer
from fwdcalc.core.sheet import Address, Calculation
from fwdcalc.core.steps import XW, Quantity, Z
from fwdcalc.marking.diagnosis import Cause, accounted_for, first_step
from fwdcalc.marking.equalities import Equalities, Equality, as_text
from fwdcalc.marking.mistakes import activations, slips, sums
from fwdcalc.marking.mistakes.record import MistakeKind, advice_on_bias
from fwdcalc.marking.results import Mistake
from fwdcalc.marking.verdicts import Attempt

MAX_NOTES = 3
HUNDREDTH = 0.01  # the coarsest last digit that anyone works to
NEARLY_FALSE = 0.3  # of the most that rounding could do: enough to be the slip, in a cell known to be wrong


class Fault(NamedTuple):
    kind: MistakeKind
    sentence: str
    place: object  # the same wherever the one slip is repeated, as a miscopied weight is in each sample
    advice: str = ""  # in place of its kind's


class WorkingMarker:
    def __init__(self, attempt: Attempt, working: Sequence[Calculation], hide_answers: bool) -> None:
        self._attempt, self._graph, self._hide_answers = attempt, attempt.graph, hide_answers
        self._wrong = attempt.wrong
        self._calculations: dict[Address, list[Calculation]] = defaultdict(list)
        for calculation in (each for each in working if each.cell[0] in attempt.written):
            self._calculations[calculation.cell].append(calculation)
        self._exact = {abs(number) for values in self._graph.given.values() for number in values.flat}
        written = {quantity: step.filled(step.expected) for quantity, step in attempt.written.items()}
        hidden = self._graph.walk(lambda quantity, result: written.get(quantity, result))
        self._writers_values = hidden | written

    def causes(self, suggested: list[Cause]) -> list[Cause]:
        """The causes that the working shows, and those suggested by the numbers that it leaves standing."""
        faults: dict[tuple[object, ...], dict[Address, Fault]] = defaultdict(dict)
        for cell in self._calculations:
            named = (cause for cause in suggested if cause.is_named and _is_in(cell, cause.cells))
            standing = (cause for cause in named if self._stands(cause, cell))
            if _is_in(cell, self._wrong) and not any(standing) and (fault := self._fault(cell)):
                one_slip = fault.kind.id, cell[0], fault.place  # which costs one mark
                faults[one_slip][cell] = fault
        faulty = {cell for cells in faults.values() for cell in cells}
        kept = [cause for cause in suggested if not any(_is_in(cell, cause.cells) for cell in faulty)]
        return sorted([*(self._cause(each, suggested) for each in faults.values()), *kept], key=first_step)

    def notes(self) -> list[str]:
        """A note on each false `=` on the way to a sound value, which costs no mark."""
        sound = (cell for cell in self._calculations if not _is_in(cell, self._wrong))
        false = [each for cell in sound for each in self._equalities_off(cell) if each.gap_ratio > 1]
        return [f"{each.quoted(self._hide_answers)} That cost no mark." for each in false[:MAX_NOTES]]

    def _stands(self, cause: Cause, cell: Address) -> bool:
        """Whether a cause that the numbers suggest is kept: a misunderstanding, unless of a single sum."""
        if cause.is_slip:
            return False
        quantity, _, _ = cell
        is_a_sum = not (self._graph.recipes[quantity].activation or quantity.step.is_backward)
        if cause.mistakes[0].id in (sums.bias_omitted.id, sums.bias_per_term.id) and self._is_miscopied(cell):
            return False
        if not is_a_sum or count(cause.cells) > 1:
            return True
        took_other_inputs = cause.mistakes[0].id in (sums.wrong_source.id, sums.z_passed_on.id)
        return took_other_inputs and bool(self._odd_terms(cell))  # which the working bears out

    def _is_miscopied(self, cell: Address) -> bool:
        """Whether a sum has each of its terms once, and only a number in one of them is wrong."""
        return (fault := self._fault(cell)) is not None and fault.kind is slips.number_miscopied

    def _cause(self, faults: dict[Address, Fault], suggested: list[Cause]) -> Cause:
        """One fault's cells; and those on the way back, if the numbers show the same slip there."""
        first, (kind, sentence, _, advice) = next(iter(faults.items()))
        same = [each for each in suggested if each.is_slip and _is_in(first, each.cells)]
        cells = {q: spoilt & q.step.is_backward for q, spoilt in accounted_for(self._attempt, same).items()}
        for quantity, row, column in faults:
            cells[quantity][row, column] = True
        mistake = Mistake(kind.id, (self._graph.layer_of(first[0]),), sentence, advice or kind.advice)
        is_slip = kind is not activations.wrong_activation  # a bias left out of one neuron is a slip too
        return Cause(cells, (mistake,), is_slip, is_throughout=False, is_alone=True, is_named=True)

    def _equalities_off(self, cell: Address) -> list[Equality]:
        equalities = Equalities(self._activation(cell), self._exact)
        return [each for calculation in self._calculations[cell] for each in equalities.off_in(calculation)]

    def _activation(self, cell: Address) -> Activation | None:
        """The function that makes a cell. A perceptron's may have the threshold in it, so it is not known."""
        quantity, _, _ = cell
        layer = self._graph.trace.network.layers[quantity.layer - 1]
        is_unknown = quantity.step.is_backward or layer.compares
        return None if is_unknown else self._graph.recipes[quantity].activation

    def _fault(self, cell: Address) -> Fault | None:
        (quantity, _, _), line = cell, self._calculations[cell][-1].lines[0]
        if odd := self._odd_terms(cell):
            layer = self._graph.trace.network.layers[quantity.layer - 1]
            return _fault_of_term(odd[0], line, layer, cell) if len(odd) == 1 else None
        if (g := self._activation(cell)) and (fault := self._fault_of_activation(cell, g, line)):
            return fault
        off = self._equalities_off(cell)
        false = [each for each in off if each.gap_ratio > 1] or sorted(off, key=lambda each: -each.gap_ratio)
        if false and false[0].gap_ratio > NEARLY_FALSE:
            place = false[0].line, false[0].left  # several cells may be worked from it
            return Fault(slips.arithmetic_slip, false[0].quoted(self._hide_answers), place)
        return None

    def _odd_terms(self, cell: Address) -> list[Pair]:
        """The terms of a cell's sum that are not the problem's. An activation may have its sum inside it."""
        quantity, row, column = cell
        is_activation = bool(self._activation(cell))
        z = self._graph.sources[quantity][0] if is_activation else quantity
        written = _written_sum(self._calculations[cell][-1], is_activation)
        if written is None or z.step not in (XW, Z):
            return []
        of_z = Quantity(Z, z.layer), row, column
        pairs = pairs_for(terms_of(written), self._graph, of_z, self._writers_values)
        return [p for p in pairs if not p.is_sound and (z.step is Z or len(p.operands) != 1)]  # XW lacks b

    def _fault_of_activation(self, cell: Address, g: Activation, line: int) -> Fault | None:
        """It was applied to another z; or it is spelt out, and is another function."""
        quantity, row, column = cell
        step = self._attempt.written[quantity]
        sums_of_sample = self._writers_values[self._graph.sources[quantity][0]][row]
        z = sums_of_sample.item(column)
        shifted = z - sums_of_sample.max() if g.whole_row else z  # as a softmax may first have it
        for side in filter(arguments_of, self._calculations[cell][-1].sides):
            (argument, *others), value = arguments_of(side), value_of(side, g)
            error = abs(value - step.expected[row, column])
            if error < step.unit[row, column]:  # another way to write it, as tanh(z / 2) is a bipolar sigmoid
                continue
            if isinstance(argument, Number) and not others and not _stands_for(argument, side, (z, shifted)):
                sentence = "On line {line}, the activation is applied to {z}, not to this neuron's sum."
                return Fault(slips.number_miscopied, sentence.format(line=line, z=argument.text), cell)
            is_written = abs(value - step.values[row, column]) < HUNDREDTH
            if is_written and error > HUNDREDTH / 2 and not g.whole_row:
                sentence = f"On line {line}, {as_text(side)} is not this layer's activation."
                return Fault(activations.wrong_activation, sentence, None)
        return None


def _is_in(cell: Address, cells: StepMasks) -> bool:
    quantity, row, column = cell
    return bool(cells[quantity][row, column])


def _stands_for(argument: Number, side: Expression, zs: Sequence[float]) -> bool:
    """A function must be given z itself. A formula that is spelt out may have -z, 2z or z / 2 in it."""
    if isinstance(side, Operation) and side.name not in ARITHMETIC:
        return any(is_copy_of(argument, z) and float(argument.text) * z >= 0 for z in zs)
    return any(is_copy_of(argument, factor * z) for z in zs for factor in (1, 2, 0.5))


def _written_sum(calculation: Calculation, is_activation: bool) -> Expression | None:
    """The last side that still has its factors; or else the first that is arithmetic at all."""
    sides = [calculation.in_full or calculation.sides[0], *calculation.sides[1:-1]]
    if is_activation:
        sides = [z for side in sides for z in arguments_of(side)[:1]]
    sums = [side for side in sides if math.isfinite(value_of(side)) and not isinstance(side, Number)]
    with_factors = [each for each in sums if any(len(term.numbers) > 1 for term in terms_of(each))]
    return with_factors[-1] if with_factors else next(iter(sums), None)


def _fault_of_term(odd: Pair, line: int, layer: Layer, cell: Address) -> Fault | None:
    """The mistake that one odd term shows. Its words give away no number but the problem's own."""
    if not odd.operands:
        return None
    (_, sample, neuron), term = cell, odd.term
    is_bias, parameter = len(odd.operands) == 1, odd.operands[-1]
    place, of_input = ("parameter", neuron, parameter), ("input", sample, odd.operands[0])
    if not term and is_bias:
        kind, sentence = sums.bias_omitted, "On line {line}, the sum lacks its {bias}, {number}."
    elif not term:
        kind, sentence = slips.term_dropped, "On line {line}, the sum has no term with the weight {number}."
    elif odd.has_wrong_sign:
        kind, sentence = slips.term_sign, "On line {line}, the term {term} has the wrong sign."
        place = of_input if not is_bias and -odd.operands[0] in map(value_of, term.numbers) else place
    elif len(term.numbers) != len(odd.operands) or odd.agreeing < len(odd.operands) - 1:  # more is amiss
        return None
    elif is_bias:
        kind, sentence = slips.number_miscopied, "On line {line}, the {bias} is {number}, not {term}."
    elif any(is_copy_of(each, parameter) for each in term.numbers):
        kind, place = slips.number_miscopied, of_input
        sentence = "On line {line}, {term} does not have the input that goes with the weight {number}."
    else:
        kind, sentence = slips.number_miscopied, "On line {line}, {term} should have the weight {number}."
    written = as_text(term.expression) if term else ""
    if is_bias and layer.bias_sign < 0 and kind is not slips.term_sign:  # quote it as a threshold
        parameter, written = -parameter, f"{-term.value:.12g}" if term else ""
    told = sentence.format(line=line, bias=layer.bias_word, number=f"{parameter:.12g}", term=written)
    needs_advice = is_bias and kind is not slips.number_miscopied
    return Fault(kind, told, place, advice_on_bias(layer) if needs_advice else "")
