"""Marking sheets against one pass. Start reading the package here."""

from functools import cached_property

import numpy as np

from fwdcalc.core.sheet import Review, Sheet
from fwdcalc.core.trace import Trace
from fwdcalc.errors import counted, listed
from fwdcalc.marking.diagnosis import Explanation, cells_of, diagnose
from fwdcalc.marking.loss import is_loss_required, mark_loss
from fwdcalc.marking.notes import Lookalikes, clues, doubtful_layout, offered
from fwdcalc.marking.results import Marks, Rules
from fwdcalc.marking.scores import has_too_few_decimals, marked_cells, required_cells, unworked_start
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.suspects import Suspects
from fwdcalc.marking.verdicts import Verdicts, count_wrong, judge
from fwdcalc.marking.written import Page, page_of


class Marker:
    def __init__(self, trace: Trace, rules: Rules) -> None:
        self.trace = trace
        self.rules = rules
        self._steps = Steps(trace)
        self._suspects = Suspects(self._steps)

    @np.errstate(all="ignore")  # a wrong value may overflow, and then it just matches nothing
    def mark(self, sheet: Sheet) -> Marks:
        steps, rules = self._steps, self.rules
        page, verdicts = self._judged(sheet)
        if count_wrong(verdicts) and not rules.strict and (turned := self._turned(sheet, page)):
            turned_page, turned_verdicts = self._judged(turned)
            if 2 * count_wrong(turned_verdicts) < count_wrong(verdicts):  # a slip besides is still one slip
                sheet, page, verdicts = turned, turned_page, turned_verdicts

        notes, explanations = list(sheet.notes), list[Explanation]()
        if count_wrong(verdicts):
            explanations = diagnose(steps, self._suspects, page, verdicts, rules.min_decimals)
        named = [each for each in explanations if each.is_named]
        causes = tuple(tuple(suspect.mistake for suspect in each.suspects) for each in named)
        notes += () if rules.is_exercise else doubtful_layout(self.trace.network, named)
        left = {quantity: verdicts[quantity].wrong & ~it for quantity, it in cells_of(page, named).items()}
        unexplained = sum(int(cells.sum()) for cells in left.values())
        certain, fits = tuple(clues(steps, page, left)), tuple(offered(explanations, unexplained))

        if rules.strict and (rounded := sum(int(step.rounded.sum()) for step in verdicts.values())):
            notes.append(f"Strict marking refuses the {counted(rounded, 'value')} off only by rounding.")
            verdicts = judge(steps, page, rules)
        penalty = 0
        if rules.asked_decimals and has_too_few_decimals(page, rules.asked_decimals):
            penalty, asked = 1, counted(rules.asked_decimals, "decimal")
            notes.append(f"The exercise asks for {asked}, and this sheet has fewer. That costs one mark.")
        cells = tuple(marked_cells(steps, sheet, page, verdicts, explanations, rules))
        loss = mark_loss(steps, sheet, page, cells, rules)
        cells, causes = (*cells, *loss.cells), (*causes, *loss.causes)
        if page and Marks(cells).passed:
            notes += self._lookalikes.note(page)
        marks = Marks(
            cells, causes, unexplained + loss.unexplained, certain, fits, tuple(notes), penalty, sheet.review
        )
        if marks.score and (start := unworked_start(steps, page, verdicts, explanations)):
            reason = f"No value of {steps.name(start)} was worked from this problem's own inputs."
            marks = marks._replace(review=(*marks.review, Review(reason)))
        return marks

    @property
    def max_score(self) -> int:
        """For a sheet that could not be read."""
        cells = sum(int(required_cells(self._steps, each, self.rules).sum()) for each in self._steps.order)
        return cells + is_loss_required(self._steps, self.rules)

    def _judged(self, sheet: Sheet) -> tuple[Page, Verdicts]:
        """Leniently even under strict rules, since rounding is no mistake to look for."""
        page = page_of(self._steps, sheet, self.rules.min_decimals)
        return page, judge(self._steps, page, self.rules._replace(strict=False))

    def _turned(self, sheet: Sheet, page: Page) -> Sheet | None:
        """The sheet with its square steps transposed: their shape cannot tell which way round they are.

        None, unless that brings them nearer to the truth.
        """
        square = {
            quantity: [list(column) for column in zip(*answers, strict=True)]
            for quantity, answers in sheet.steps.items()
            if len(answers) == len(answers[0]) > 1
        }
        pairs = [(page[each].values, self.trace.value(each)) for each in square if each in page]
        if not sum(np.nansum(np.abs(values - true) - np.abs(values.T - true)) for values, true in pairs) > 0:
            return None
        line = self.trace.network.notation.samples_in.removesuffix("s")
        names = listed(map(self._steps.name, square))
        note = f"You wrote {names} transposed. That is accepted, but give one {line} for each sample."
        return sheet._replace(steps=sheet.steps | square, notes=(*sheet.notes, note))

    @cached_property
    def _lookalikes(self) -> Lookalikes:
        return Lookalikes(self._steps, self._suspects)
