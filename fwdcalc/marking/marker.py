"""Marking sheets against one pass: verdicts, then causes, then scores. Start reading the package here."""

from functools import cached_property

import numpy as np

from fwdcalc.core.backward import with_backward
from fwdcalc.core.graph import Graph, count
from fwdcalc.core.network import Backward
from fwdcalc.core.sheet import Review, Sheet
from fwdcalc.core.steps import Quantity
from fwdcalc.core.trace import Trace
from fwdcalc.errors import listed
from fwdcalc.marking import clues, scores
from fwdcalc.marking.conventions import conventions, notes_on
from fwdcalc.marking.diagnosis import Cause, diagnose, unexplained
from fwdcalc.marking.hypotheses import Hypotheses
from fwdcalc.marking.results import Marks, Rules
from fwdcalc.marking.verdicts import Attempt, judge
from fwdcalc.marking.working import WorkingMarker
from fwdcalc.marking.written import written_steps


class Marker:
    def __init__(self, graph: Graph, rules: Rules) -> None:
        self.graph, self.trace, self.rules = graph, graph.trace, rules
        self._hypotheses = Hypotheses(graph)
        self._markers: dict[Backward, Marker] = {}  # for each convention that a sheet has been tried in

    @np.errstate(all="ignore")  # a wrong value may overflow, and then it just matches nothing
    def mark(self, sheet: Sheet) -> Marks:
        """A sheet that has gradients is marked in the convention that leaves most of it right."""
        if not any(quantity.step.is_backward for quantity in sheet.steps):
            return self.mark_as_is(sheet)
        usual = self._marker_for(self.trace.network.backward)
        faults: dict[Marker, tuple[int, int]] = {}
        for marker in map(self._marker_for, conventions(usual.trace, sheet)):
            faults[marker] = _faults(marker._judged(sheet))
            if faults[marker] == (0, 0):
                break
        best = min(faults, key=lambda marker: faults[marker])
        notes = (*sheet.notes, *notes_on(best.trace.network))
        return best.mark_as_is(sheet._replace(notes=notes))._replace(trace=best.trace)

    def _marker_for(self, convention: Backward) -> "Marker":
        if convention not in self._markers:
            network = self.trace.network._replace(backward=convention)
            trace = with_backward(self.trace._replace(network=network))
            rules = self.rules._replace(asks_for_gradients=bool(self.trace.backward))
            filled_in = trace.network.backward  # the same convention, with the number of samples
            self._markers[convention] = self._markers[filled_in] = Marker(Graph(trace), rules)
        return self._markers[convention]

    @np.errstate(all="ignore")
    def mark_as_is(self, sheet: Sheet) -> Marks:
        """A sheet's marks against this very pass, with no other convention tried."""
        sheet, attempt = self._the_right_way_round(sheet)
        causes = diagnose(attempt, self._hypotheses, self.rules.min_decimals) if attempt.wrong_count else []
        if sheet.working:
            working = WorkingMarker(attempt, sheet.working, self.rules.hide_answers)
            causes, sheet = working.causes(causes), sheet._replace(notes=(*sheet.notes, *working.notes()))
        marks = self._scored(sheet, attempt, causes)._replace(lines=sheet.lines)
        marks = self._explained(marks, attempt, causes)
        if marks.passed and attempt.written:
            return marks._replace(for_teachers=tuple(self._lookalikes.notes(attempt.written)))
        return marks

    @property
    def max_score(self) -> int:
        """What a sheet that could not be read would have been marked out of."""
        return count(scores.counted_cells(self.graph, Sheet({}), self.rules))

    def _judged(self, sheet: Sheet) -> Attempt:
        """A sheet's verdicts. Under strict rules too they are lenient, as rounding is no mistake."""
        written = written_steps(self.graph, sheet, self.rules.min_decimals)
        return judge(self.graph, written, self.rules._replace(strict=False))

    def _the_right_way_round(self, sheet: Sheet) -> tuple[Sheet, Attempt]:
        """The sheet and its verdicts, with square steps transposed if that mends most of what is wrong."""
        attempt = self._judged(sheet)
        square = [each for each in attempt.written if _is_square(self.trace, each)]
        is_as_meant = self.rules.strict or self.rules.has_boxes or sheet.working
        if is_as_meant or not attempt.wrong_count or sum(_nearer_if_turned(attempt, q) for q in square) <= 0:
            return sheet, attempt
        names, line = listed(map(self.graph.name, square)), self.trace.network.notation.sample_line
        note = f"You wrote {names} transposed. That is accepted, but give one {line} for each sample."
        steps = {quantity: list(map(list, zip(*sheet.steps[quantity], strict=True))) for quantity in square}
        turned = sheet._replace(steps=sheet.steps | steps, notes=(*sheet.notes, note))
        other = self._judged(turned)
        return (turned, other) if 2 * other.wrong_count < attempt.wrong_count else (sheet, attempt)

    def _scored(self, sheet: Sheet, attempt: Attempt, causes: list[Cause]) -> Marks:
        rules, notes, review = self.rules, list(sheet.notes), list(sheet.review)
        if rules.strict and (refused := sum(int(step.rounded.sum()) for step in attempt.verdicts.values())):
            notes.append(f"Strict marking refuses values that are off only by rounding: {refused} here.")
            attempt = judge(self.graph, attempt.written, rules)
        asked = rules.asked_decimals
        if penalty := bool(asked and scores.has_too_few_decimals(attempt, asked)):
            notes.append(f"The exercise asks for {asked} decimals. This sheet has fewer, which costs a mark.")
        cells = scores.marked_cells(attempt, sheet, causes, rules)
        if any(cell.score for cell in cells) and (start := scores.unworked_start(attempt, causes)):
            name = self.graph.name(start)
            review.append(Review(f"Little or none of {name} was worked from this problem's own inputs."))
        return Marks(tuple(cells), notes=tuple(notes), penalty=int(penalty), review=tuple(review))

    def _explained(self, marks: Marks, attempt: Attempt, causes: list[Cause]) -> Marks:
        named, left = [cause for cause in causes if cause.is_named], unexplained(attempt, causes)
        doubts = () if self.rules.is_exercise else clues.doubtful_layout(self.trace.network, named)
        return marks._replace(
            causes=tuple(cause.mistakes for cause in named),
            unexplained=count(left),
            clues=tuple(clues.clues(attempt, left)),
            offered=tuple(clues.offered(causes, count(left))),
            notes=(*marks.notes, *doubts),
        )

    @cached_property
    def _lookalikes(self) -> clues.Lookalikes:
        return clues.Lookalikes(self.graph, self._hypotheses)


def _faults(attempt: Attempt) -> tuple[int, int]:
    """How many values are wrong or carried, and how many wrong. After a forward fault, all are carried."""
    carried = count({quantity: step.carried for quantity, step in attempt.verdicts.items()})
    has_forward_fault = any(cells.any() and not q.step.is_backward for q, cells in attempt.wrong.items())
    return attempt.wrong_count + (0 if has_forward_fault else carried), attempt.wrong_count


def _is_square(trace: Trace, quantity: Quantity) -> bool:
    """Whether a step has several samples, and as many neurons."""
    rows, columns = trace.shape(quantity)
    return rows == columns > 1 and "sample" in quantity.step.axes


def _nearer_if_turned(attempt: Attempt, quantity: Quantity) -> float:
    """How much nearer a square step's values would be to the true ones in all, were they transposed."""
    written, true = attempt.written[quantity].values, attempt.graph.trace.value(quantity)
    gains = np.abs(written - true) - np.abs(written.T - true)
    return float(gains[np.isfinite(gains)].sum())
