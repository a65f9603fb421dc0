"""Sheets whose names are keys: strict YAML or JSON, `--expect`, a dict from Python, or an .npz file.

These mean what they say. Nothing in them is placed by its working, its values or its position.
"""

import io
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from fwdcalc.core.calculation import decimals_in
from fwdcalc.core.prediction import refuse_classless
from fwdcalc.core.sheet import Answer
from fwdcalc.core.steps import CLASS, LOSS, LOSSES
from fwdcalc.errors import InputError, Place, placed, quoted
from fwdcalc.read.answers.by_name import Placement, fit_of, misfit, quantities_named
from fwdcalc.read.answers.cells import Cells
from fwdcalc.read.answers.names import GIVEN, Label, Names, writer_key
from fwdcalc.read.answers.naming import Group
from fwdcalc.read.answers.results import Stated
from fwdcalc.read.answers.text import label_of_key, readings
from fwdcalc.read.arrays import data_frame
from fwdcalc.read.text.matrix import Piece, matrix_from_option
from fwdcalc.read.text.numbers import parse_number, plain
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.matrix import yaml_cells
from fwdcalc.read.yaml.tree import MAX_LEVELS, Scalar, is_null


class Keyed:
    def __init__(self, cells: Cells, narrowed: Label, most_values: int) -> None:
        self.about: dict[str, str] = {}  # the writer's `id`, `student` and `name`, if given
        self.cells, self._narrowed, self._most_values = cells, narrowed, most_values
        self._names = Names(cells.trace.network)

    def read_yaml(self, data: bytes, name: str) -> bool:
        """Whether the sheet is YAML throughout, with each step in its shape. If not, nothing is taken."""
        if sum(map(data.count, b"[(;\n")) > 10 * self._most_values:  # a string of these is slow to split
            return False
        fits = {}
        try:
            file = YamlFile(data, name, self._most_values)
            for key, node in file.pairs(file.root, "an answer sheet") if file.root else []:
                if about := writer_key(key.text):
                    self.about[about] = node.text if isinstance(node, Scalar) and not is_null(node) else ""
                elif (label := self._label(key.text)) and not is_null(node):
                    fit = self._whole_step(label, yaml_cells(file, node).rows)
                    if not fit or fit.spot.cells[0][0] in fits:
                        return False
                    fits[fit.spot.cells[0][0]] = fit
        except InputError:
            return False
        self._claim(fits.values())
        return bool(fits)  # a `# Z1` may be a heading

    def read_expected(self, text: str) -> None:
        """One `--expect NAME=VALUES`."""
        name, equals, values = plain(text).partition("=")
        if not equals:
            hint = "write `--expect 'A1=0.57,0.66'`"
            raise InputError(f"expected NAME=VALUES, found {quoted(text)}", hint=hint)
        with placed(Place("--expect", 1, 0, text)):
            if (label := self._label(name))["step"] is GIVEN:
                hint = "give XW, Z or A"
                raise InputError(f"{name.strip()} is part of the network, not an answer", hint=hint)
            self._take(label, values, works_out=True)

    def read_dict(self, values: Mapping[Any, Any], name: str) -> None:
        for key, value in values.items():
            if about := writer_key(str(key)):
                self.about[about] = "" if value is None else str(value)
                continue
            with placed(Place(name)):
                if (label := self._label(str(key)))["step"] is not GIVEN and value is not None:
                    table, header = data_frame(value) or (value, [])
                    neurons = list(self._names.network.labels(label.get("layer", 0))) if header else []
                    value = table[neurons] if header and sorted(header) == sorted(neurons) else value
                    self._take(label, _as_text(value, str(key), [self._most_values]))

    def read_npz(self, data: bytes, name: str) -> None:
        from fwdcalc.read.tables.npy import npz_arrays

        def is_wanted(key: str) -> bool:
            if key.startswith("arr_"):
                hint = "name each one: np.savez(path, Z1=Z1, A1=A1)"
                raise InputError("the arrays have no names", hint=hint)
            return bool(writer_key(key)) or self._label(key)["step"] is not GIVEN

        self.read_dict(npz_arrays(io.BytesIO(data), name, is_wanted, self._most_values), name)

    def _label(self, key: str) -> Label:
        cells, label = self.cells, label_of_key(key.strip(), self._names)
        step, first, output = label.get("step"), *map(cells.graph.name, (cells.asked[0], cells.graph.output))
        if step is CLASS.step:
            refuse_classless(cells.trace.network, "give the `output` instead")
        if step in (LOSS.step, LOSSES.step) and not cells.trace.has_loss:
            raise InputError("this network has no loss to mark", hint="add --loss and --targets")
        if step is GIVEN or quantities_named(cells, label):
            return label
        if step and ("is_firm" in label or step.is_backward):
            hint = f"layers count from 1, so the output is {output}" * (not step.is_backward)
            raise InputError(misfit(cells, Group(label, {})), hint=hint)
        words = "`output` or `loss`" if cells.trace.has_loss else "`output`"
        hint = f"name a step with its layer, such as {first} or {output}, or use {words}"
        raise InputError(f"unknown quantity {quoted(key.strip())}", hint=hint)

    def _whole_step(self, label: Label, rows: list[list[Piece]]) -> Placement | None:
        """The fit of plain numbers and blanks, if they are a step in its very shape."""
        group = Group({**label, "is_firm": True}, {})
        for number, row in enumerate(rows):
            first = number * len(row)
            group.results += [
                Stated(typed_answer(cell), row=number, cell=n) for n, cell in enumerate(row, first)
            ]
        fit = fit_of(self.cells, group, self._narrowed)
        if not fit or fit.spot.cells[0][0] == CLASS or fit.spot.layout not in ("", "transposed"):
            return None
        size = self.cells.true[fit.spot.cells[0][0]].size
        return fit if len(fit.results) >= max(len(group.results), 1 if self._narrowed else size) else None

    def _take(self, label: Label, values: str, works_out: bool = False) -> None:
        with suppress(InputError):
            if fit := self._whole_step(label, matrix_from_option(values, "").rows):
                return self._claim([fit], has_lines=False)
        label = {**label, "is_firm": True}
        found = readings(values, self.cells.trace, label, works_out)
        ways = [[group for group in groups if group.results or group.fillers] for _, groups in found]
        for groups in filter(None, ways):
            fits = [fit for group in groups if (fit := fit_of(self.cells, group, self._narrowed))]
            left_off = sum(len(group.results) for group in groups) - sum(len(fit.results) for fit in fits)
            if len(fits) == len(groups) and left_off <= 0:
                return self._claim(fits, has_lines=False)
        group = Group(label, self._narrowed, [result for group in ways[0] for result in group.results])
        hint = "give a value for each neuron of the layer, with `_` for one that you have not worked out"
        if any(layer.holds_bias for layer in self.cells.trace.network.layers):
            hint += "; leave out the constant 1 of the bias"
        raise InputError(misfit(self.cells, group), hint=hint)

    def _claim(self, fits: Iterable[Placement], has_lines: bool = True) -> None:
        for spot, results in fits:
            self.cells.layouts[spot.cells[0][0]] = spot.layout
            for cell, result in zip(spot.cells, results, strict=True):
                result.answer = result.answer if has_lines else result.answer._replace(line=0)
                self.cells.claim(cell, result, is_firm=True)


def typed_answer(cell: Piece) -> Answer:
    text = plain(cell.text)
    if text.lower() in ("", "null", "~") or not text.strip("_"):
        return Answer("_" if "_" in text else "null", None, None, cell.line)
    return Answer(text, parse_number(text), None if "/" in text else decimals_in(text.strip()), cell.line)


def _as_text(value: Any, key: str, room: list[int], level: int = 0) -> str:
    """Nested lists, each number in the digits of its own type. `room` counts down the values allowed."""
    if hasattr(value, "detach"):  # PyTorch's, which may have a gradient, or a type that NumPy lacks
        value = value.detach().cpu()
        value = value.float() if "bfloat" in str(value.dtype) else value
    room[0] -= math.prod(value.shape) if hasattr(value, "shape") else 1
    if room[0] < 0 or level > MAX_LEVELS:
        raise InputError(f"{quoted(key)} holds far more values than the pass has")
    if hasattr(value, "shape"):
        array = np.asarray(value)
        array = array.astype(int) if array.dtype == bool else array.squeeze() if array.ndim > 2 else array
        return str(array.astype(str).tolist()).replace("'", "")
    if isinstance(value, list | tuple):
        return f"[{', '.join(_as_text(each, key, room, level + 1) for each in value)}]"
    if isinstance(value, Mapping | set):
        raise InputError(f"{quoted(key)} must be an array, a list or text")
    return "null" if value is None else str(value)
