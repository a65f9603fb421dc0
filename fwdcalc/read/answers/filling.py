"""Putting entries into a sheet: each value goes to the sample and the neuron that it stands for."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from fwdcalc.core.prediction import refuse_classless
from fwdcalc.core.sheet import BLANK, Answer, Answers, Review, Sheet
from fwdcalc.core.steps import CLASS, LOSS, LOSSES, XW, Quantity, X, Z
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, Place, counted, listed, quoted
from fwdcalc.read.answers.cells import class_answer, number_answer
from fwdcalc.read.answers.entry import Entry
from fwdcalc.read.answers.names import PREDICTION, Names, Y
from fwdcalc.read.answers.rows import Rows, tokens
from fwdcalc.read.answers.scopes import Scopes, counted_from_one
from fwdcalc.read.answers.shapes import Fit, Scope, refuse_thousands
from fwdcalc.read.text.matrix import Cells

MAX_NOTED_CELLS = 10
NEAR = 0.01  # as near as two decimals come


class _Written(NamedTuple):
    answer: Answer
    entry: Entry
    line: int

    @property
    def place(self) -> Place:
        return self.entry.at(self.line)


_Step = dict[tuple[int, int], _Written]  # by sample and neuron, from 0
_Fitted = tuple[Entry, Scope, Fit]


def filled_sheet(entries: list[Entry], trace: Trace, scopes: Scopes, name: str) -> Sheet:
    names, entries = scopes.names, counted_from_one(entries)
    fits: list[_Fitted] = []
    for entry in _one_for_each_sample(list(_settled(entries, trace, scopes)), scopes):
        try:
            if entry.quantity == CLASS:
                refuse_classless(trace.network, "give the `output` instead")
            if entry.quantity in (LOSS, LOSSES) and not trace.has_loss:
                raise InputError("this network has no loss to mark", hint="add --loss and --targets")
            scopes.picked(entry.quantity, scopes.narrowed)  # refuses a sample or a neuron that is not there
            scope, fit = scopes.fitted(entry)
            if fit.decimal_commas and not isinstance(entry.values, Cells):
                refuse_thousands(entry.values, entry.source.text)
        except InputError as error:
            raise error.at(entry.place) from None
        fits.append((entry, scope, fit))

    by_sample = _lists_go_by_sample(fits, trace, names)
    steps: dict[Quantity, _Step] = defaultdict(dict)
    review: list[Review] = []
    for entry, scope, fit in fits:
        cells = _written(entry, scope, fit.by_sample if by_sample and fit.by_sample else fit.cells, names)
        review += _put(steps[entry.quantity], cells, scopes.picked(entry.quantity, scopes.narrowed), names)

    _refuse_if_empty([each for step in steps.values() for each in step.values()], names, name)
    notes = (*_layout_notes(fits, scopes, by_sample), *_unread_notes(steps, names))
    answers = {
        quantity: _in_rows(step, scopes.samples, names.width(quantity)) for quantity, step in steps.items()
    }
    if (loss := answers.pop(LOSS, None)) and "sample" in scopes.narrowed:  # it is that one sample's
        answers[LOSSES] = loss
    elif loss:
        answers[LOSS] = loss[:1]
    return Sheet(answers, notes=notes, review=tuple(review))


def _settled(entries: list[Entry], trace: Trace, scopes: Scopes) -> Iterator[Entry]:
    """Settle what `y`, `loss` and `prediction` are, and leave out an X that only repeats the problem."""
    names = scopes.names
    has_output = any(entry.quantity == names.output for entry in entries)
    for entry in entries:
        text = "" if isinstance(entry.values, Cells) else " ".join(line.text for line in entry.values)
        if entry.quantity == PREDICTION:
            is_class = names.classes and not re.search(r"\.\d|\d%|0,\d\d", text)
            yield entry._replace(quantity=CLASS if is_class else names.output)
        elif entry.quantity == LOSS:
            yield _one_loss_or_each(entry, scopes)
        elif entry.quantity.step == XW and trace.layers[entry.quantity.layer - 1].layer.holds_bias:
            yield entry._replace(
                quantity=Quantity(Z, entry.quantity.layer)
            )  # that product has the bias in it
        elif entry.quantity == Y:
            yield from [] if has_output else [entry._replace(quantity=names.output)]
        elif not (entry.quantity == X and entry.may_be_echo and _repeats_inputs(text, trace)):
            yield entry


def _one_loss_or_each(entry: Entry, scopes: Scopes) -> Entry:
    """One number under no sample's label is the loss of them all. It is kept in one sample's cell."""
    whole = entry._replace(section={}, labels={"sample": scopes.narrowed.get("sample", 1)})
    is_one_samples = scopes.samples > 1 and "sample" in entry.labels | entry.section
    if not is_one_samples and not isinstance(entry.values, Cells):
        with suppress(InputError):
            scopes.fitted(whole)
            return whole
    is_one_cell = isinstance(entry.values, Cells) and entry.values.shape == (1, 1)
    return whole if is_one_cell and not is_one_samples else entry._replace(quantity=LOSSES)


def _repeats_inputs(text: str, trace: Trace) -> bool:
    if trace.network.normalize is None:
        return True
    values = {answer.value for answer in map(number_answer, tokens(text)) if answer}
    return values <= set(trace.raw.flat) and not values <= set(trace.X.flat)


def _one_for_each_sample(entries: list[Entry], scopes: Scopes) -> Iterator[Entry]:
    """A loop over the samples prints each name once for each, and says nothing of which."""
    times, seen = Counter(entry.quantity for entry in entries), Counter[Quantity]()
    labelled = {entry.quantity for entry in entries if entry.labels or entry.section}
    for entry in entries:
        seen[entry.quantity] += 1
        in_turn = times[entry.quantity] == scopes.samples > 1 and entry.quantity not in labelled
        yield (
            entry._replace(section={"sample": seen[entry.quantity]})
            if in_turn and not scopes.narrowed
            else entry
        )


def _lists_go_by_sample(fits: list[_Fitted], trace: Trace, names: Names) -> bool:
    """With samples in columns, lists go row by row as worksheets ask, unless more is right the other way."""

    def right(entry: Entry, scope: Scope, cells: Rows) -> int:
        truth = trace.value(entry.quantity)
        return sum(
            each.answer.value is not None and abs(each.answer.value - float(truth[sample, neuron])) < NEAR
            for sample, neuron, each in _written(entry, scope, cells, names)
        )

    lists = [(entry, scope, fit.cells, fit.by_sample) for entry, scope, fit in fits if fit.by_sample]
    return (
        sum(right(entry, scope, other) - right(entry, scope, cells) for entry, scope, cells, other in lists)
        > 0
    )


def _written(entry: Entry, scope: Scope, rows: Rows, names: Names) -> Iterator[tuple[int, int, _Written]]:
    for sample, row in zip(scope.samples, rows, strict=True):
        for neuron, cell in zip(scope.neurons, row, strict=True):
            answer = (
                class_answer(cell.text, names.classes)
                if entry.quantity == CLASS
                else number_answer(cell.text)
            )
            if answer and sample is not None and neuron is not None:
                yield sample, neuron, _Written(answer, entry, cell.line)


def _put(
    step: _Step, cells: Iterator[tuple[int, int, _Written]], wanted: Scope, names: Names
) -> list[Review]:
    """Of two different values for one cell the later is marked, and the first such pair is reported."""
    review = []
    for sample, neuron, new in cells:
        if sample in wanted.samples and neuron in wanted.neurons:
            old = step.get((sample, neuron), new)
            step[sample, neuron] = (agreed := _more_exact(old, new)) or new
            if not agreed:
                first, second = quoted(old.answer.text), quoted(new.answer.text)
                reason = f"{names.shown(old.entry.quantity)} is given twice, as {first} and then {second}."
                review.append(Review(f"{reason} The later is marked.", new.place.line or None))
    return review[:1]


def _more_exact(old: _Written, new: _Written) -> _Written | None:
    """Of two answers for one cell, the one with more digits, provided that the other is its rounding."""
    if new.answer.value is None or new.answer == old.answer:
        return old
    if old.answer.value is None:
        return new
    digits = [math.inf if each.answer.decimals is None else each.answer.decimals for each in (old, new)]
    allowed = 0.500001 * 10.0 ** -max(min(digits), 0) if digits[0] != digits[1] else 0
    if abs(old.answer.value - new.answer.value) <= allowed:
        return old if digits[0] >= digits[1] else new
    return None


def _in_rows(step: _Step, samples: int, neurons: int) -> Answers:
    rows: Answers = [[None] * neurons for _ in range(samples)]
    for (sample, neuron), written in step.items():
        rows[sample][neuron] = written.answer
    return rows


def _is_unread(written: _Written) -> bool:
    return written.answer.value is None and written.answer != BLANK


def _refuse_if_empty(cells: list[_Written], names: Names, name: str) -> None:
    if not cells:
        hint = f"write each step on a line, as in `{names.shown(names.output)}: [0.28, 0.67]`"
        raise InputError("there are no answers to mark", Place(name), hint=hint)
    unread = next(filter(_is_unread, cells), None)
    if unread and all(each.answer.value is None for each in cells):
        wanted, hint = "a number", "numbers look like 3, -0.5, 1e-3 or 1/3"
        if unread.entry.quantity == CLASS:
            wanted, hint = "a class", f"use {listed(names.classes, last='or')}, or a number from 0"
        raise InputError(f"expected {wanted}, found {quoted(unread.answer.text)}", unread.place, hint=hint)


def _unread_notes(steps: dict[Quantity, _Step], names: Names) -> Iterator[str]:
    unread = [(at, each) for step in steps.values() for at, each in step.items() if _is_unread(each)]
    for (sample, neuron), each in unread[:MAX_NOTED_CELLS]:
        cell = f"{names.shown(each.entry.quantity)}, sample {sample + 1}"
        cell += "" if each.entry.quantity in (CLASS, LOSS, LOSSES) else f", neuron {neuron + 1}"
        yield f"{quoted(each.answer.text)} at {each.place} cannot be read, so {cell} is missing."
    if len(unread) > MAX_NOTED_CELLS:
        yield f"{counted(len(unread) - MAX_NOTED_CELLS, 'more cell')} cannot be read."


def _layout_notes(fits: list[_Fitted], scopes: Scopes, by_sample: bool) -> Iterator[str]:
    named = [(scopes.names.shown(entry.quantity), fit) for entry, _, fit in fits]
    if turned := dict.fromkeys(name for name, fit in named if fit.turned):
        line = "row" if scopes.in_columns else "column"
        yield f"Read as transposed, with a {line} for each sample: {listed(turned)}."
    if flat := dict.fromkeys(name for name, fit in named if fit.by_sample):
        yield f"Read as one list, {'sample by sample' if by_sample else 'row by row'}: {listed(flat)}."
