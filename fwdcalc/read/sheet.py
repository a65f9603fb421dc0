"""Answer sheets. They come from students, so they are small, name no files, and keep the digits as typed.

A sheet that is strict YAML has YAML's meaning. Any other is read as a write-up, by its arithmetic.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO

import numpy as np

from fwdcalc.core.backward import with_backward
from fwdcalc.core.checked import Overflow
from fwdcalc.core.sheet import Answers, Review, Sheet
from fwdcalc.core.slopes import has_slopes
from fwdcalc.core.steps import CLASS, LOSS, LOSSES, Quantity
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, Place, counted, listed, quoted
from fwdcalc.read.answers.cells import Cells
from fwdcalc.read.answers.keyed import Keyed
from fwdcalc.read.answers.names import Label, writer_in
from fwdcalc.read.answers.write_up import read_write_up
from fwdcalc.read.documents import NOT_SHEETS, most_bytes, plain_text, shown_text
from fwdcalc.read.files import read_limited

_PIECE = re.compile(r"[-\w.─]{1,20}| {20}|[^ ]")  # the work of reading goes by the count of these
MAX_TOLD = 10  # cells that cannot be read


@np.errstate(all="ignore")  # a wrong value may overflow, and then it just agrees with nothing
def read_sheet(
    source: IO[bytes] | Mapping[str, object] | None,
    name: str,
    expected: Sequence[str],
    trace: Trace,
    sample: int | None = None,
    neuron: int | None = None,
) -> Sheet:
    """The answers in a file or a dict, if there is one, and in each `--expect NAME=VALUES`.

    With `sample` or `neuron` they stand for that one alone, and every other cell is None.
    """
    narrowed: Label = {"sample": sample} if sample else {}
    if neuron:
        narrowed["neuron"] = neuron
    content = source or {} if source is None or isinstance(source, Mapping) else _content(source, name)
    read = partial(_read, content, name, expected, narrowed)
    may_go_further = not trace.backward and _could_go_backward(trace)
    sheet, cells = _either_way(read, trace) if may_go_further else read(trace)
    _refuse_if_empty(sheet, cells, name)
    return sheet


def _either_way(read: Callable[[Trace], tuple[Sheet, Cells]], trace: Trace) -> tuple[Sheet, Cells]:
    """What a forward pass cannot account for may be its gradients."""
    forward = None
    with suppress(InputError):
        sheet, _ = forward = read(trace)
        if sheet.steps and not sheet.review:
            return forward
    with suppress(Overflow):
        sheet, _ = backward = read(with_backward(trace))
        if any(quantity.step.is_backward for quantity in sheet.steps):
            return backward
    return forward or read(trace)


def _could_go_backward(trace: Trace) -> bool:
    is_one_number = trace.output.size == 1 and not trace.network.loss
    return (trace.has_loss or is_one_number) and has_slopes(trace.network)


def _read(
    content: bytes | Mapping[str, object], name: str, expected: Sequence[str], narrowed: Label, trace: Trace
) -> tuple[Sheet, Cells]:
    in_all = len(trace.X) * sum(trace.network.sizes) + sum(each.size for each in trace.backward.values())
    most_values = 10_000 + 4 * in_all  # well above any true sheet
    keyed, sheet = Keyed(Cells(trace), narrowed, most_values), Sheet({})
    if isinstance(content, Mapping):
        keyed.read_dict(content, name)
    elif content.startswith(b"PK\x03\x04"):
        keyed.read_npz(content, name)
    elif not keyed.read_yaml(content, name):
        text = _text(content, name, 10 * most_values)
        (keyed.cells, sheet), keyed.about = read_write_up(text, trace, narrowed), writer_in(text)
    for each in expected:
        keyed.read_expected(each)
    student = next((keyed.about[key] for key in ("id", "student", "name") if keyed.about.get(key)), "")
    return filled(sheet._replace(student=student.strip()), keyed.cells, narrowed, name), keyed.cells


def _content(source: IO[bytes], name: str) -> bytes:
    if NOT_SHEETS.fullmatch(name):
        hint = "save a document as plain text or for Word, and a spreadsheet as CSV"
        raise InputError("this is not plain text", Place(name), hint=hint)
    return shown_text(read_limited(source, name, most_bytes(name)), name)


def _text(data: bytes, name: str, limit: int) -> str:
    text = plain_text(data, name)
    if next(islice(_PIECE.finditer(text), limit, None), None):
        hint = "keep only the answers, and their working"
        message = f"the sheet is over the limit of {limit:,} words, numbers and signs"
        raise InputError(message, Place(name), hint=hint)
    return text


def filled(sheet: Sheet, cells: Cells, narrowed: Label, name: str) -> Sheet:
    """With `--sample` or `--neuron`, every other cell is left out."""
    steps: dict[Quantity, Answers] = {}
    for (quantity, row, column), (result, _) in cells.claims.items():
        if quantity == LOSS and "sample" in narrowed:  # it is that one sample's
            quantity, row = LOSSES, narrowed["sample"] - 1
        if "sample" in narrowed and "sample" not in quantity.step.axes and len(cells.trace.X) > 1:
            hint = "leave --sample out; or give that sample alone, with --input and --targets"
            raise InputError(f"{cells.graph.name(quantity)} is of all the samples together", hint=hint)
        is_in_sample = narrowed.get("sample", row + 1) == row + 1 or "sample" not in quantity.step.axes
        is_in_neuron = narrowed.get("neuron", column + 1) == column + 1 or "neuron" not in quantity.step.axes
        if is_in_sample and is_in_neuron and result.answer.text != "null":
            if quantity not in steps:
                rows, columns = cells.trace.shape(quantity)
                steps[quantity] = [[None] * columns for _ in range(rows)]
            steps[quantity][row][column] = result.answer
    review = sorted([*_contradictions(cells), *sheet.review], key=lambda each: each.line or 0)
    return sheet._replace(steps=steps, notes=(*sheet.notes, *_notes(cells, name)), review=tuple(review))


def _contradictions(cells: Cells) -> list[Review]:
    """The first for each step on each line."""
    found: dict[tuple[str, int], Review] = {}
    for old, cell in cells.overruled.items():
        step, new = cells.graph.name(cell[0]), cells.claims[cell].result.answer
        reason = f"{step} is given twice, as {quoted(old.answer.text)} and then {quoted(new.text)}."
        found.setdefault((step, new.line), Review(f"{reason} The later is marked.", new.line or None))
    return list(found.values())


def _notes(cells: Cells, name: str) -> Iterator[str]:
    line = "row" if cells.trace.network.notation.in_columns else "column"
    for layout in filter(None, dict.fromkeys(cells.layouts.values())):
        steps = listed(cells.graph.name(each) for each in cells.layouts if cells.layouts[each] == layout)
        how = f"{layout}, with a {line} for each sample" if layout == "transposed" else f"one list, {layout}"
        if any("input" in each.step.axes for each in cells.layouts if cells.layouts[each] == layout):
            how = "transposed" if layout == "transposed" else "one list"
        yield f"Read as {how}: {steps}."
    answers = ((cell, claim.result.answer) for cell, claim in cells.claims.items())
    unread = [(cell, answer) for cell, answer in answers if answer.is_unread]
    for (quantity, row, column), answer in unread[:MAX_TOLD]:
        cell = cells.trace.network.notation.cell_name(quantity, row + 1, column + 1)
        yield f"{quoted(answer.text)} at {Place(name, answer.line)} cannot be read, so {cell} is missing."
    if len(unread) > MAX_TOLD:
        yield f"{counted(len(unread) - MAX_TOLD, 'more cell')} cannot be read."


def _refuse_if_empty(sheet: Sheet, cells: Cells, name: str) -> None:
    """A sheet is refused only if nothing on it can be placed."""
    answers = [answer for rows in sheet.steps.values() for row in rows for answer in row if answer]
    if not all(answer.is_unread for answer in answers):
        return
    line = sheet.lines[0].number if sheet.lines else 0
    message = "there are no answers to mark"
    detail = f"no number here belongs to a step of the network's {counted(len(cells.trace.layers), 'layer')}"
    output = cells.graph.name(cells.graph.output)
    hint = f"give each step under its name, as in `{output} = ...`, with a value for each neuron"
    if answers and CLASS in sheet.steps:
        line, message, detail = answers[0].line, f"expected a class, found {quoted(answers[0].text)}", ""
        hint = f"use {listed(cells.trace.network.class_labels, last='or')}, or a number from 0"
    elif answers:
        line, message, detail = answers[0].line, f"expected a number, found {quoted(answers[0].text)}", ""
        hint = "give the result, such as 3, -0.5, 1e-3 or 1/3"
    elif sheet.review:
        line, detail = sheet.review[0].line or 0, sheet.review[0].reason.rstrip(".")
    typed = next((each.text for each in sheet.lines if each.number == line), "")
    raise InputError(message, Place(name, line, 0, typed), detail=detail, hint=hint)
