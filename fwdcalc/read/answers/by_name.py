"""Fitting a group of results to the cells that its name and labels give, where its shape bears them out."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby
from typing import NamedTuple

from fwdcalc.core.sheet import Answer
from fwdcalc.core.steps import CLASS, LOSS, LOSSES, XW, A, Quantity, Z, bias_within
from fwdcalc.errors import counted
from fwdcalc.read.answers.cells import Cells, Spot, spots_in
from fwdcalc.read.answers.names import PREDICTION, Label
from fwdcalc.read.answers.naming import Group
from fwdcalc.read.answers.results import Stated, rows_of

MAX_TRIED = 20  # samples that an unlabelled row is tried against, and rows to spare that are left off


class Placement(NamedTuple):
    spot: Spot
    results: list[Stated]


def quantities_named(cells: Cells, label: Label) -> list[Quantity]:
    """One step; or for a loss two, since the count of values tells which is meant."""
    step, layer, network = label.get("step"), label.get("layer"), cells.trace.network
    if step is CLASS.step:
        return [CLASS] if network.class_count else []
    if step is LOSS.step and len(cells.trace.X) > 1:
        return [LOSS, LOSSES] if cells.trace.has_loss else []
    if step is XW and layer and layer in network.numbers and network.layers[layer - 1].holds_bias:
        step = Z  # that product has the bias in it
    found = [each for each in cells.true if each.step is (A if step is PREDICTION else step)]
    found = [each for each in found if layer in (None, each.layer) or not each.layer]
    if len(found) > 1 and {"column", "neuron"} <= label.keys():  # a table's `z2` is of the one wide layer
        found = [each for each in found if network.width(each.layer) > 1]
    return found if len(found) == 1 else []


def fit_of(cells: Cells, group: Group, narrowed: Label) -> Placement | None:
    """The narrowest cells that the values fit: a heading or an option gives way to a whole matrix."""
    label, written = group.section | group.label, group.results + group.fillers
    are_whole = all(not each.answer.decimals for each in written)
    if label.get("step") is PREDICTION and are_whole and cells.trace.network.class_count:
        label["step"] = CLASS.step
    elif group.label.get("is_a_neuron"):  # `h2` is that neuron's A, unless a step is named
        label.setdefault("step", A)
    if not (written and (quantities := quantities_named(cells, label))):
        return None
    for result in written if quantities == [CLASS] else ():
        result.answer = _as_class(result.answer, cells.trace.network.class_labels)
    for results in filter(None, _readings(group)):
        for each in (narrowed | label, label, narrowed | group.label, group.label):
            spots = [spot for quantity in quantities for spot in spots_of(cells, quantity, each, results)]
            if spots:
                return Placement(_best(cells, spots, results), results)
    is_lone = len(written) == 1 and written[0].answer.value is None
    is_blank = is_lone and (group.results or label.get("is_firm"))
    if is_blank and (quantities[0], 0, 0) not in cells.claims:
        whole = [*cells.of(quantities[0])]  # one blank leaves the whole step blank
        return Placement(Spot(whole), [Stated(written[0].answer, written[0].tokens) for _ in whole])
    return None


def misfit(cells: Cells, group: Group) -> str:
    """Why values do not go where their name says."""
    label, network, rows = group.section | group.label, cells.trace.network, rows_of(group.results)
    if (step := label["step"]).is_backward and not (cells.trace.backward or cells.trace.has_loss):
        return f"{step.name} is marked only if there is a loss: add --loss and --targets"
    if step.phase == "update" and not network.backward.learning_rate:
        return f"{step.name} is marked only if there is a learning rate: add --learning-rate"
    if not (quantities := quantities_named(cells, label)) and label.get("layer") in network.numbers:
        return f"layer {label['layer']} has no {step.name}"
    if not quantities:
        return f"there is no layer {label.get('layer')} among {counted(len(network.layers), 'layer')}"
    name, (samples, width) = cells.graph.name(quantities[0]), cells.trace.shape(quantities[0])
    if label.get("sample", 0) > samples:
        return f"there is no sample {label['sample']}: {name} has {counted(samples, 'sample')}"
    if label.get("neuron", 0) > width:
        return f"there is no neuron {label['neuron']}: {name} has {counted(width, 'neuron')}"
    is_even = len({*map(len, rows)}) == 1
    has = f"shape {len(rows), len(rows[0])}" if is_even else counted(len(group.results), "value")
    shape = network.notation.turned(step, cells.true[quantities[0]]).shape
    return f"{name} has {has}, but it should be {shape}"


def spots_of(cells: Cells, quantity: Quantity, label: Label, results: Sequence[Stated]) -> Iterator[Spot]:
    """Where the bias is among the weights, their matrix may have its row too."""
    rows, width = cells.trace.shape(quantity)
    layer, is_without = cells.trace.layers[quantity.layer - 1].layer, len(results) == rows * width
    if "input" in quantity.step.axes and layer.holds_bias and not is_without:
        lines = [(quantity, row) for row in range(rows)]
        lines.insert(0 if layer.bias_form == "first" else rows, (bias_within(quantity), 0))
        for spot in _spots(cells, quantity, (rows + 1, width), label, results):
            yield spot._replace(cells=[(*lines[row], column) for _, row, column in spot.cells])
    yield from _spots(cells, quantity, (rows, width), label, results)


def _spots(
    cells: Cells, quantity: Quantity, size: tuple[int, int], label: Label, results: Sequence[Stated]
) -> Iterator[Spot]:
    """All the cells that the labels leave of a step; or one sample's, if they name none."""
    (samples, width), notation = size, cells.trace.network.notation
    if quantity == LOSS and label.get("sample", len(cells.trace.X)) < len(cells.trace.X):
        return  # the loss of them all comes after the last sample
    numbers = {"sample": label.get("sample"), "neuron": label.get("named") or label.get("neuron")}
    numbers = {axis: number for axis, number in numbers.items() if number and axis in quantity.step.axes}
    is_turned, index = notation.is_turned(quantity.step), label.get("index", ())
    axes, shape = (each[:: -1 if is_turned else 1] for each in (("sample", "neuron"), (samples, width)))
    options = [dict(zip(axes, index, strict=False))]
    if len(index) == 1:
        options = [{axis: index[0]} for axis in axes if axis not in numbers]
    elif index == shape:  # it may be the shape
        options.append({})
    for option in options:
        sample, neuron = map((numbers | option).get, ("sample", "neuron"))
        rows = range(samples)[sample - 1 : sample] if sample else range(samples)
        columns = range(width)[neuron - 1 : neuron] if neuron else range(width)
        yield from spots_in(quantity, rows, columns, results, is_turned != ("is_turned" in label))
        if len(rows) > 1 and len(results) == len(columns):
            last_row = next(reversed(cells.claims), (quantity, 0, 0))[1] if len(rows) > MAX_TRIED else 0
            for row in [*rows[last_row : last_row + MAX_TRIED], 0]:
                yield Spot([(quantity, row, column) for column in columns])


def _best(cells: Cells, spots: list[Spot], results: Sequence[Stated]) -> Spot:
    """Whether a square step is transposed is for the marker to find."""

    def merit(spot: Spot) -> tuple[int, ...]:
        quantity, is_empty = spot.cells[0][0], spot.cells[0] not in cells.claims
        agreeing = sum(map(bool, map(cells.agreement, spot.cells, results)))
        has_begun = (quantity, 0, 0) in cells.claims
        is_like_the_rest = spot.layout in cells.layouts.values() if spot.layout else has_begun
        is_borne_out = 2 * agreeing > len(results)
        return is_empty and is_borne_out, is_borne_out, is_empty, agreeing, is_like_the_rest

    usual = [spot for spot in spots if spot.layout != "transposed"] or spots
    return max(usual, key=merit) if len(usual) > 1 else usual[0]


def _readings(group: Group) -> Iterator[list[Stated]]:
    """A group's values, the fullest reading first. Values to spare are left off, from the end of a row."""
    written = sorted(group.results + group.fillers, key=lambda each: each.cell)
    cells = [_one(list(results)) for _, results in groupby(written, lambda each: each.cell)]
    filled = [*dropwhile(lambda each: each.answer.text == "_" and not each.tokens, cells[::-1])][::-1]
    is_a_row = len(filled) > 1 and any(each.answer.value is not None for each in filled)
    yield from sorted([group.results, filled if is_a_row else []], key=len, reverse=True)
    yield [result for result in group.results if not result.is_partial]
    rows = rows_of(group.results)
    for count in [*range(len(rows), 0, -1)][:MAX_TRIED]:
        for part in (rows[:count], rows[1:count] if _counts_up(rows[0]) else []):  # columns may be numbered
            yield [result for row in part for result in row]
            if _counts_up([row[0] for row in part]):  # and so may rows
                yield [result for row in part for result in row[1:]]
    yield cells[: len(filled) + 1] if len(cells) > len(filled) > 0 else []


def _counts_up(results: list[Stated]) -> bool:
    numbers = [result.value for result in results if result.is_whole]
    return len(results) > 1 and numbers in ([*range(len(results))], [*range(1, len(results) + 1)])


def _one(results: list[Stated]) -> Stated:
    """Several values in one cell are no answer."""
    first, text = results[0], " ".join(result.answer.text for result in results)
    return first if len(results) == 1 else Stated(Answer(text, None, None, first.answer.line), row=first.row)


def _as_class(answer: Answer, labels: Sequence[str]) -> Answer:
    """A class by its label, or else by its number from 0."""
    numbers, text = {label.casefold(): number for number, label in enumerate(labels)}, answer.text.casefold()
    text = text if text in numbers else text.removeprefix("class ")
    number = numbers.get(text, float(text) if text.isdecimal() else answer.value)
    return answer._replace(value=number if number is not None and float(number).is_integer() else None)
