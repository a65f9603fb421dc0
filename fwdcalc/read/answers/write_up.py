"""A write-up, read: its results in their cells, its working, and all that a person should look at.

Every number has a role: an answer, working, a copy or a count. Any other is unplaced.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from fwdcalc.core.calculation import decimals_in, value_of
from fwdcalc.core.expression import Number
from fwdcalc.core.sheet import Address, Answer, Calculation, Review, Sheet, SheetLine
from fwdcalc.core.steps import LOSS
from fwdcalc.core.trace import Trace
from fwdcalc.errors import listed, quoted
from fwdcalc.read.answers.by_name import misfit
from fwdcalc.read.answers.cells import Cells
from fwdcalc.read.answers.copies import is_among, sorted_numbers
from fwdcalc.read.answers.names import Label
from fwdcalc.read.answers.perceptrons import other_thresholds
from fwdcalc.read.answers.placing import Placing
from fwdcalc.read.answers.results import Stated, rows_of
from fwdcalc.read.answers.text import readings
from fwdcalc.read.text.tokens import Token, tokens_of

UNPLACED = "{numbers} could be an answer, but belongs to no step."
MISLABELLED = "{number} stands under neuron {label}, but it is neuron {neuron}'s value."
BULLET = "The dash before {number} was taken as a bullet, and may be a minus sign."
THOUSANDS = "{number} was taken to have a decimal comma, and may be a whole number."
PERHAPS_MISSING = "{number} may be a value that {step} lacks, but its place is not certain."
MAX_ANSWER = 1000  # a larger whole number is a year or a student's number


def read_write_up(text: str, trace: Trace, narrowed: Label) -> tuple[Cells, Sheet]:
    """The cells, and a sheet that has all but its steps. Of two readings, the one that places more wins."""
    found = [(Placing(Cells(trace), groups), tokens) for tokens, groups in readings(text, trace, {})]
    for placing, _ in found:
        placing.place(narrowed)
    placing, tokens = max(found, key=lambda each: _merit(each[0].cells)) if len(found) > 1 else found[0]
    cells, roles, typed = placing.cells, Roles(placing), text.split("\n")

    first_answer = min([cells.first_answer, *(result.start for result in placing.named)])
    misfits = [group for group in placing.misfits if cells.unplaced(group.results)]
    of_misfits = {token.start for group in misfits for result in group.results for token in result.tokens}
    unplaced, held = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
    for token in roles.unplaced(tokens):
        unplaced[token.line].append(token.text)
        if token.start >= first_answer and token.start not in of_misfits:
            held[token.line].append(quoted(token.text))
    lists = {line: listed(dict.fromkeys(numbers), 4, last="or") for line, numbers in held.items()}
    review = [Review(UNPLACED.format(numbers=numbers), line) for line, numbers in lists.items()]
    for group in misfits:
        reason = re.sub("^there", "There", f"{misfit(cells, group)}.")
        review.append(Review(reason, group.results[0].answer.line))
    review += [*_doubts(placing, text), *_mislabelled(placing), *_perhaps_missing(placing)]
    review += other_thresholds(cells, placing.results)

    notes = []
    if held and placing.gradients.start < math.inf and not trace.network.backward.learning_rate:
        notes.append("New weights are marked only if there is a learning rate: add --learning-rate.")
    if noted := sorted(unplaced.keys() - {each.line for each in review}):
        where = f"{'lines' if len(noted) > 1 else 'line'} {listed(noted)}"
        notes.append(f"Numbers that belong to no step were not marked: see {where}.")
    numbers = sorted({*unplaced, *(claim.result.answer.line for claim in cells.claims.values())})
    lines = (SheetLine(number, typed[number - 1].strip(), tuple(unplaced[number])) for number in numbers)
    return cells, Sheet({}, "", tuple(notes), tuple(review), tuple(roles.working), tuple(lines))


def _merit(cells: Cells) -> int:
    claims = cells.claims.items()
    return sum(1 + result.figures * bool(cells.agreement(cell, result)) for cell, (result, _) in claims)


def _doubts(placing: Placing, text: str) -> Iterator[Review]:
    """A bullet is in doubt if other rows have none, or the value is negative; and so is a lone `1,234`."""
    cells = placing.cells
    for group in placing.groups:
        firsts = [row[0] for row in rows_of(group.results)]
        dashed = [result for result in firsts if result.has_dash]
        is_mixed = group.is_firm and len({each.answer.line for each in firsts}) > len(dashed)
        for result in dashed:
            cell = cells.places.get(result)
            if cell and result.value > 0 and (is_mixed or cells.expected(cell) < 0):
                yield Review(BULLET.format(number=quoted(result.answer.text)), result.answer.line)
    typed = {each: text[each.tokens[-1].start : each.tokens[-1].end] for each in cells.places if each.tokens}
    with_commas = {result: number for result, number in typed.items() if "," in number}
    if all(re.fullmatch(r"[1-9]\d{0,2},\d{3}", number) for number in with_commas.values()):
        for result, number in with_commas.items():
            if not cells.agreement(cells.places[result], result):
                yield Review(THOUSANDS.format(number=quoted(number)), result.answer.line)


def _mislabelled(placing: Placing) -> Iterator[Review]:
    """Of the first layer only, since some people number the neurons on through the layers."""
    for group in (each for each in placing.groups if len(each.results) == 1):
        result, label = group.results[0], group.label.get("neuron", 0)
        quantity, _, column = placing.cells.places.get(result, (LOSS, 0, 0))
        is_bare = quantity.layer == 1 and not (result.working or result.is_whole)
        if is_bare and 0 < label <= placing.cells.trace.network.width(1) and label != column + 1:
            reason = MISLABELLED.format(number=quoted(result.answer.text), label=label, neuron=column + 1)
            yield Review(reason, result.answer.line)


def _perhaps_missing(placing: Placing) -> Iterator[Review]:
    """Nobody is marked down for a step whose missing values are all there, among the counts and copies.

    Nor does anyone pass with a copy in the one hole of a step, since that may be a wrong value.
    """

    def may_be(cell: Address, result: Stated) -> bool:
        could_fill = len(empty) == 1 and size > 3 and result.is_stated and not result.is_whole
        is_in_the_hole = could_fill and placing.by_position.spots_between(result) == [[cell]]
        return bool(is_in_the_hole or cells.agreement(cell, result))

    cells = placing.cells
    left = [each for each in cells.unplaced(placing.results) if not each.is_partial]
    for quantity in (each for each in cells.asked if each.layer and cells.sought):
        empty = [cell for cell in cells.of(quantity) if cell not in cells.claims]
        if len(empty) < (size := cells.true[quantity].size) or quantity == cells.graph.output:
            found = [next((r for r in left[-200:] if may_be(cell, r)), None) for cell in empty]
            if found and all(found) and (first := found[0]):
                fields = {"number": quoted(first.answer.text), "step": cells.graph.name(quantity)}
                yield Review(PERHAPS_MISSING.format(**fields), first.answer.line)


class Roles:
    def __init__(self, placing: Placing) -> None:
        self._placing, cells = placing, placing.cells
        self._used: set[Token] = set()
        self._layers = cells.trace.network.layers
        self._stated_cells = {cells.places.get(result) for result in placing.results}  # not just shown in use
        self.working = list(self._working())
        self._outputs = [each for cell, (each, _) in cells.claims.items() if cell[0] == cells.graph.output]
        losses = [claim.result for cell, claim in cells.claims.items() if cell[0] == LOSS]
        later = [claim.result for cell, claim in cells.claims.items() if cell[0].step.is_backward]
        self._end = max((result.start for result in self._outputs + losses + later), default=math.inf)
        self._final = sorted_numbers([[each.value for each in self._outputs[:100] + losses]])
        # A last word that stands alone after the output may be meant as the answer, or as the loss.
        last = placing.results[-1:]
        is_alone = any(group.results == last for group in placing.groups)
        self._last = [each for each in last if is_alone and each.is_stated and each.start > self._end]

    def _working(self) -> Iterator[Calculation]:
        """Arithmetic that can be worked out is marked, so a number in it cannot go unseen."""
        cells = self._placing.cells
        for result, cell in sorted(cells.places.items(), key=lambda each: each[0].start):
            g = cells.graph.recipes[cell[0]].activation if cells.is_activation(cell) else None
            calculations = [result]
            for each in calculations:
                calculations += [other for other in each.fed_by if other not in calculations]
            for each in reversed(calculations):
                self._used.update(each.tokens)
                marked = (typed for side, typed in each.working if math.isfinite(value_of(side, g)))
                self._used.update(token for typed in marked for token in typed.tokens)
                if each.working and math.isfinite(each.value) and result not in cells.overruled:
                    is_plain = not {"/", "%"} & {*each.answer.text}
                    value = Number(each.answer.text if is_plain else f"{each.value:.12g}")
                    lines = (*(typed.tokens[0].line for _, typed in each.working), each.answer.line)
                    yield Calculation(cell, (*each.sides, value), lines, each.in_full)

    def unplaced(self, tokens: list[Token]) -> Iterator[Token]:
        """Each with its sign. A number in a comment is put before the first answer, where it gets a note."""
        results = {token: result for result in self._placing.results for token in result.tokens}
        misfits = {result for group in self._placing.misfits for result in group.results}
        accounted_for = self._used | _section_numbers(tokens)
        for token in tokens:
            if token.kind == "comment":
                numbers = self.unplaced(tokens_of(token.text.lstrip("#% ").replace("#", "").replace("%", "")))
                yield from (each._replace(start=-1, line=token.line) for each in numbers)
            elif token.kind in ("number", "garbled") and token not in accounted_for:
                result = results.get(token)
                has_value = result and result.answer.value is not None
                answers = [result.answer] if result and has_value else _with_either_sign(token)
                if result in misfits or not any(self._is_harmless(each, result) for each in answers):
                    yield token._replace(text=result.answer.text if result and has_value else token.text)

    def _is_harmless(self, answer: Answer, result: Stated | None) -> bool:
        """A count, or a copy. What comes up on the way is none after the output, unless it is worked out."""
        copies, gradients = self._placing.copies, self._placing.gradients
        is_asked = result in gradients.kinds and gradients.kinds[result].asked
        if is_asked and result in gradients.answers:
            return False
        if result and result.compared_with and not (result.is_whole or copies.is_stated(answer)):
            thresholds = (abs(each.bias) for each in self._layers if each.activation.is_step)
            return any(abs(answer.value or 0) in each for each in thresholds)
        if result and (cell := self._placing.after_sums.get(result)):  # unless that a is stated elsewhere
            return cell in self._stated_cells
        if copies.is_a_change(answer, may_be_uphill=gradients.has_updated):  # as it may then be taken away
            return True
        if result and result in self._last and not result.is_whole:
            return is_among(self._final, answer, decimals=1) or is_among(copies.given, answer)
        if answer.decimals == 0 and not answer.text.startswith("-"):
            is_set_out = result and result.is_stated and abs(result.value) < MAX_ANSWER
            if not (is_set_out and any(each.is_whole for each in self._outputs)):
                return True
        is_a_sum = result and result.is_a_sum
        if copies.is_stated(answer) or (is_among(copies.given, answer) and not is_a_sum):
            return True
        is_working = not result or bool(result.working) or result.start < self._end
        if is_asked:
            return False  # a δ that is only on the way to one lacks a factor
        return is_among(self._final, answer, decimals=1) or (is_working and copies.is_on_the_way(answer))


def _with_either_sign(token: Token) -> list[Answer]:
    digits, scale = token.text.removesuffix("%"), 2 * token.text.endswith("%")
    signs = (1, -1) if token.kind == "number" else ()
    decimals = decimals_in(digits) + scale if signs else 0
    return [Answer(token.text, sign * float(digits) / 10**scale, decimals) for sign in signs]


def _section_numbers(tokens: list[Token]) -> set[Token]:
    """Numbers such as 2.1, 2.2 and 3.1 that count up, each at the start of a line or after one word."""
    found, last = set[Token](), dict[str, int]()
    for at, token in enumerate(tokens[:-1]):
        chapter, _, section = token.text.partition(".")
        if token.kind == "number" and chapter not in ("", "0") and section == str(last.get(chapter, 0) + 1):
            *_, second_last, before = "\n", "\n", *(each.kind for each in tokens[max(0, at - 2) : at])
            is_first = before == "\n" or (second_last, before) == ("\n", "word")
            if is_first and tokens[at + 1].kind in ("word", "label", ")", ":", "other"):
                found.add(token)
                last[chapter] = int(section)
    return found
