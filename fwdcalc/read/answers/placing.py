"""Placing each result in a cell, by the first of these that decides: working, name, values, position.

Results are taken in the order of the sheet, since each is worked from the writer's own earlier ones.
"""

import math
from collections.abc import Sequence
from itertools import groupby

from fwdcalc.core.sheet import Address
from fwdcalc.core.steps import CLASS, LOSSES, A, Quantity, X, Z
from fwdcalc.read.answers.by_name import Placement, fit_of
from fwdcalc.read.answers.by_position import ByPosition
from fwdcalc.read.answers.by_values import ByValues
from fwdcalc.read.answers.by_working import ByWorking
from fwdcalc.read.answers.cells import MAX_CELLS, Cells, spots_unnamed
from fwdcalc.read.answers.copies import Copies
from fwdcalc.read.answers.gradients import Gradients
from fwdcalc.read.answers.names import GIVEN, PREDICTION, Label
from fwdcalc.read.answers.naming import Group
from fwdcalc.read.answers.neurons import with_sums_apart
from fwdcalc.read.answers.perceptrons import before_thresholds
from fwdcalc.read.answers.results import Stated, clauses_of, rows_of, rows_or_values


class Placing:
    def __init__(self, cells: Cells, groups: Sequence[Group]) -> None:
        self.cells, self.copies = cells, Copies(cells)
        self.groups = [self._without_the_problem(group) for group in with_sums_apart(cells, groups)]
        self.results = sorted((r for group in self.groups for r in group.results), key=lambda r: r.start)
        self.misfits: list[Group] = []  # whose firm name does not have their shape
        self.named: set[Stated] = set()  # those that stand right beside a name that fits them
        self.after_sums: dict[Stated, Address] = {}  # those that stand where this a would, but differ from it
        go_on = {g.results[0] for g in self.groups if g.label == {"step": A} and len(g.results) == 1}
        self._clauses = {clause[-1]: clause for clause in clauses_of(self.results, go_on)}  # by their ends
        self._names_a_gradient = any(group.label.get("step", GIVEN).is_backward for group in groups)
        self._by_working, self._by_values = ByWorking(cells), ByValues(cells, self.copies)
        self.by_position, self.gradients = ByPosition(cells, self.results), Gradients(cells, self.copies)

    def place(self, narrowed: Label) -> None:
        cells, gradients, forward = self.cells, self.gradients, list[Group]()
        for group in self.groups:
            if label := gradients.name_of(group):
                cannot_be_marked = label is group.label and not (group.is_loose or cells.trace.backward)
                if not gradients.place_named(group) and group.results and (group.is_firm or cannot_be_marked):
                    self.misfits.append(group)
                continue
            if not group.is_firm and group.results and self._is_on_the_way_back(group):
                gradients.place_unnamed(group.results)
            if not (group.results and all(map(cells.places.get, group.results))):
                self._place_group(group, fit_of(cells, group, narrowed))
                forward.append(group)
            if gradients.start == math.inf:
                gradients.forward_section = group.section
        gradients.place_in_gaps(self.results)
        self._place_what_is_left(forward, {*gradients.kinds})

    def _is_on_the_way_back(self, group: Group) -> bool:
        """After a gradient; or after the output, if it is not named for a step of the forward pass."""
        is_unnamed = group.is_loose or group.label.get("step") in (None, GIVEN)
        is_unnamed |= group.label.get("is_an_error", False) and self._names_a_gradient
        is_after_one = group.results[0].start > self.gradients.start
        return is_after_one or (is_unnamed and self.gradients.has_the_output())

    def _place_what_is_left(self, groups: list[Group], spent: set[Stated]) -> None:
        """Of the forward pass. What is `spent` is known to be no value of that."""
        cells = self.cells
        spent |= {each for result in self.results for each in result.fed_by}
        left = [result for result in cells.unplaced(self.results) if result not in spent and cells.sought]
        early = [result for result in left if result.start < cells.first_answer]
        for result in reversed(early) if cells.places else ():  # these may just look like the problem's
            is_a_count = result.is_whole and not result.is_stated
            if not (is_a_count or self._place_copy(result) or result.is_whole):
                break
        for result in left[len(early) :]:
            self._place_copy(result)
        for group in groups if left else ():
            self._place_again([each for each in cells.unplaced(group.results) if each not in spent])
        for group in groups if cells.sought else ():
            self._complete_runs(group)
            self._by_working.place_operands([] if group.is_firm else group.results)
        self._fill_unchanged()
        at_their_word = {r for group in groups if group.is_firm for r in group.results if not r.working}
        before_thresholds(cells, at_their_word)

    def _without_the_problem(self, group: Group) -> Group:
        """What is given is no answer under its own name. X is an answer only where the inputs are scaled."""
        cells, step, values = self.cells, group.label.get("step"), [each.value for each in group.results]
        trace, output = cells.trace, cells.graph.output
        if step is output.step and not group.is_firm:  # `y` may be the targets
            targets = trace.targets[:MAX_CELLS]
            is_targets = values in (targets.ravel().tolist(), targets.T.ravel().tolist(), *targets.tolist())
            outputs = [*cells.of(output)] if is_targets else []
            are_outputs = all(any(cells.agreement(cell, r) for cell in outputs) for r in group.results)
            is_given = is_targets and not are_outputs
        elif step is X.step:
            is_given = not trace.network.normalize or {*values} <= {*trace.raw.flat}
        else:
            is_given = step is GIVEN and not group.is_loose and self.copies.are_given(group.results)
        worked = min((each.start for each in group.results if each.working), default=math.inf)
        others = (each for each in group.results if each.start >= worked or not self.copies.are_given([each]))
        return Group({}, group.section, [*others]) if is_given else group

    def _place_group(self, group: Group, fit: Placement | None) -> None:
        label = group.section | group.label
        named = dict(zip(fit.results, fit.spot.cells, strict=True)) if fit else {}
        if group.is_firm and group.results and not fit:
            self.misfits.append(group)
        left = (result for result in group.results if result not in self.cells.places)
        for _, run in groupby(left, lambda result: result if result.working else None):
            results = list(run)  # one that has working, or some that have none
            if results[0].working:
                self._by_working.place(results[0], label, named.get(results[0]), group.is_firm)
            if results[-1] in self._clauses and not group.is_firm:
                self._place_after_its_sum(results[-1], group)
            if not fit:
                self._by_values.place(results, label)
        if fit:
            self._by_name(group, fit)
            self._by_values.place([result for result in group.results if result not in named], {})

    def _place_after_its_sum(self, result: Stated, group: Group) -> None:
        """The value that ends the clause of a neuron's z may be its a, even if it is called the output."""
        cells, label = self.cells, group.label
        step = label.get("step", A if label.get("is_a_neuron") else None)
        is_named_a = step is A and result is group.results[0]
        sums = {cell for cell in map(cells.places.get, self._clauses[result]) if cell and cell[0].step is Z}
        if result in cells.places or len(sums) != 1 or step not in (None, A, Z, PREDICTION):
            return
        ((quantity, row, column),) = sums
        cell = Quantity(A, quantity.layer), row, column
        g = cells.trace.network.layers[quantity.layer - 1].activation
        could_be_a_count = result.is_whole and not g.is_exact
        if could_be_a_count or not cells.is_open(cell) or not (result.is_whole or is_named_a):
            return
        place = label.get("layer", quantity.layer), label.get("named") or label.get("neuron", column + 1)
        is_its_own = result.is_stated and place == (quantity.layer, column + 1)
        is_borne_out = cells.agreement(cell, result) or (g.is_step and result.value in (-1, 0, 1))
        if is_borne_out or (is_named_a and (is_its_own or cells.agreement((quantity, row, column), result))):
            cells.claim(cell, result, is_firm=True)
        elif result.is_whole:
            self.after_sums[result] = cell

    def _by_name(self, group: Group, fit: Placement) -> None:
        """A name that people also use in other ways gives way to the values, and to any later claim."""
        cells, quantity = self.cells, fit.spot.cells[0][0]
        pairs = [*zip(fit.spot.cells, fit.results, strict=True)]
        is_unread = all(result.answer.value is None for result in fit.results)
        is_a_cell = group.label.get("is_firm") or "column" in group.label
        if (quantity == CLASS and group.is_loose) or (is_unread and not is_a_cell):
            return
        is_firm = group.is_firm or quantity == CLASS
        is_firm |= not group.is_loose and 2 * sum(self._agrees(*pair) for pair in pairs) > len(pairs)
        if not is_firm:
            self._by_values.place(fit.results, group.section | group.label)
        spent = {each for result in group.results for each in result.fed_by}  # in a later line's sum
        for cell, result in (pair for pair in pairs if pair[1] not in spent):
            if result in cells.places:  # its working may be that of its z, and it be given as the a too
                is_its_z = cells.places[result] == cells.source_of(cell)
                is_the_output = is_its_z and quantity == cells.graph.output
                if cell not in cells.claims and (group.is_firm or is_the_output):
                    cells.claim(cell, result, is_firm=False)
            elif not group.is_loose:
                self.named.add(result)
                cells.claim(cell, result, is_firm)
                cells.layouts[quantity] = fit.spot.layout
            elif self._may_take(cell, result):
                cells.claim(cell, result, is_firm=False)

    def _may_take(self, cell: Address, result: Stated) -> bool:
        """A loose name gives a cell no count, and displaces no value that agrees with it."""
        cells, old = self.cells, self.cells.claims.get(cell)
        is_a_count = result.is_whole and not result.is_stated and cell[0] != cells.graph.output
        if is_a_count or (result.is_partial and cell[0] != LOSSES):
            return False
        return not (old and (cells.agreement(cell, old.result) or self.copies.may_be_other(result)))

    def _agrees(self, cell: Address, result: Stated) -> bool:
        claim = self.cells.claims.get(cell)
        is_repeat = claim and claim.result.answer.agrees_with(result.answer)
        return bool(is_repeat or self.cells.agreement(cell, result, is_strict=True))

    def _place_copy(self, result: Stated) -> bool:
        """A number that may be a copy or a count is an answer only in the gap that its neighbours leave."""
        cells = self.cells
        empty = (cell for cell in cells.sought if cell not in cells.claims)
        if not (cells.may_search() and any(cells.agreement(cell, result) for cell in empty)):
            return False
        by_values, by_position = self._by_values, self.by_position
        return cells.may_search(5) and by_values.place_in(by_position.spots_between(result), [result], {})

    def _place_again(self, results: list[Stated]) -> None:
        """What was placed by its position may have made sense of these. If not, they take their own."""
        cells = self.cells
        if not (results and cells.may_search(5)) or all(cell in cells.claims for cell in cells.sought):
            return
        for result in results:
            if result.working:
                self._by_working.place(result, {})
        self._by_values.place(results, {})
        left = cells.unplaced(results)
        if not left or (len(left) == 1 and left[0].start > cells.first_answer and self._place_copy(left[0])):
            return
        is_copy = all(self.copies.is_known(result.answer) for result in left)
        is_the_problem = left[0].start < cells.first_answer and self.copies.are_given(left)
        is_prose = not left[0].is_stated and (is_copy or left[0].is_whole)
        if is_the_problem or is_prose or not self.by_position.place(left, is_copy):
            for part in rows_or_values(left):
                self._place_again(part)

    def _complete_runs(self, group: Group) -> None:
        """Among a step's values, in its own turn, a value is that step's, however like a copy it looks."""
        cells = self.cells
        for run in (group.results, *rows_of(group.results)):
            placed = {at: cells.places[each] for at, each in enumerate(run) if each in cells.places}
            spots = spots_unnamed(cells, run) if 0 < len(placed) < len(run) and cells.may_search() else ()
            spot = next((each for each in spots if all(each[at] == placed[at] for at in placed)), [])
            for cell, result in zip(spot, run, strict=False):
                is_given = not result.is_whole and self.copies.are_given([result])
                if cell[0].layer and not (is_given or result in cells.places or cell in cells.claims):
                    cells.claim(cell, result, is_firm=False)

    def _fill_unchanged(self) -> None:
        """Where a step leaves its source as it is, a value that has neither's name stands for both."""
        cells = self.cells
        for cell in (each for each in cells.sought if each[0].layer):
            source = cells.source_of(cell)
            for filled, empty in ((source, cell), (cell, source)):
                if filled in cells.claims and empty not in cells.claims and empty[0].step.asked:
                    result = cells.claims[filled].result
                    is_unchanged = cells.expected(cell) == cells.own_value(source)
                    is_free = result not in self.named or not filled[0].step.asked  # an XW, with no bias
                    if is_free and is_unchanged and cells.agreement(empty, result):
                        cells.claim(empty, result, is_firm=False)
