"""Writing a network file that a person can read, and that reads back to the last digit."""

import io
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import yaml

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.graph import Graph
from fwdcalc.core.network import Network
from fwdcalc.core.notation import Notation
from fwdcalc.core.steps import INPUT, WEIGHTS, written_apart
from fwdcalc.core.trace import Trace

MAX_INLINE = 2000  # values of one array, where there is a file for larger ones
_WIDTH = 100


class NetworkFiles(NamedTuple):
    text: str  # a network file, or a script
    arrays: bytes | None  # the .npz that the text names, if it needs one


class Archive(dict[str, Array]):
    """The large arrays that go in an .npz of this name. Without a name there is none, and all stay inline."""

    def __init__(self, name: str) -> None:
        self.name = name

    def takes(self, key: str, values: Array) -> bool:
        if self.name and values.size > MAX_INLINE:
            self[key] = values
        return key in self

    def beside(self, text: str) -> NetworkFiles:
        content = io.BytesIO()
        if self:
            np.savez_compressed(content, **self)  # type: ignore[arg-type]
        return NetworkFiles(text, content.getvalue() or None)


def network_files(
    network: Network, remarks: Sequence[str], layer_remarks: Mapping[int, list[str]] = {}, archive: str = ""
) -> NetworkFiles:
    """Remarks become comments. Large arrays go to a file called `archive`, if that is given."""
    stored = Archive(archive)

    def entry(key: str, values: Array, name: str, indent: str, remark: str = "") -> list[str]:
        remark = f"  # {remark}" if remark else ""
        if stored.takes(name, values):
            return [f"{indent}{key}: {{file: {_text(archive)}, key: {name}}}{remark}"]
        if values.ndim == 1:
            return [f"{indent}{key}: {number_rows(values[np.newaxis])[0]}{remark}"]
        return [f"{indent}{key}:{remark}", *(f"{indent}  - {row}" for row in number_rows(values))]

    lines = [*comment_lines(remarks), f"name: {_text(network.name)}"]
    lines += [f"description: {_text(network.description)}"] * bool(network.description)
    for key, names in (("features", network.features), ("classes", network.classes)):
        if names:
            lines.append(f"{key}: [{', '.join(map(_text, names))}]")
    notation = network.notation
    lines += _notation_keys(notation)
    if network.normalize:
        lines.append("normalize:  # X = (raw - subtract) / divide")
        for key, values in network.normalize._asdict().items():
            same = (values == values[0]).all()
            lines += [f"  {key}: {literal(values[0])}"] if same else entry(key, values, key, "  ")
    if isinstance(network.inputs, np.ndarray):
        inputs = notation.turned(INPUT, network.inputs)
        lines += entry("inputs", inputs, "inputs", "", f"a {notation.sample_line} for each sample")
    if network.loss and network.targets and isinstance(network.targets.values, np.ndarray):
        lines += entry("targets", notation.turned(INPUT, network.targets.values), "targets", "")
        lines.append(f"loss: {{name: {network.loss.name}, reduction: {network.loss.reduction}}}")
    is_wanted, rate, update_bias, *_ = network.backward
    lines += [f"learning_rate: {literal(rate)}"] if rate else ["backward: true"] * is_wanted
    lines += ["update_bias: false"] * (not update_bias)
    lines.append("layers:")
    for number, layer in enumerate(network.layers, 1):
        keys = [f"    name: {_text(layer.name)}"] if layer.name else []
        weights = notation.turned(WEIGHTS, layer.written_weights)
        keys += entry("weights", weights, f"W{number}", "    ", f"W{number} {weights.shape}")
        key, bias = layer.bias_word, layer.bias_sign * layer.bias
        among_weights = [f"    bias: {layer.bias_form}"]
        keys += among_weights if layer.holds_bias else entry(key, bias, f"b{number}", "    ")
        keys.append(f"    activation: {_activation(layer.activation)}")
        lines += [*comment_lines(layer_remarks.get(number, ()), "  "), "  - " + keys[0].lstrip(), *keys[1:]]
    return stored.beside("\n".join(lines) + "\n")


def blank_sheet(trace: Trace, remarks: Sequence[str], student: str) -> str:
    """An answer sheet with a `_` for every value that is asked for."""
    lines, network = [*comment_lines(remarks), f"student: {_text(student)}"], trace.network
    for quantity in written_apart(network, Graph(trace).asked):
        step, notation, matrix = quantity.step, network.notation, trace.value(quantity)
        if len(step.axes) < 2:
            blanks = ", ".join("_" * matrix.size)
            lines.append(f"{notation.name(quantity)}: " + (f"[{blanks}]" if step.axes else blanks))
            continue
        is_weights = "input" in step.axes
        matrix = network.layers[quantity.layer - 1].written_weights if is_weights else matrix
        rows, columns = notation.turned(step, matrix).shape
        noun = "row" if is_weights else notation.in_order("sample", "neuron")[0]
        lines.append(f"{notation.name(quantity)}:")
        lines += [f"  - [{', '.join('_' * columns)}]  # {noun} {number + 1}" for number in range(rows)]
    return "\n".join(lines) + "\n"


def comment_lines(remarks: Sequence[str], indent: str = "") -> list[str]:
    """Comments for YAML or Python. No character of a remark can end one early."""
    harmless = ("".join(each if each.isprintable() else " " for each in remark) for remark in remarks)
    width = _WIDTH - len(indent) - 2
    return [f"{indent}# {line}" for remark in harmless for line in textwrap.wrap(remark, width)]


def literal(value: float) -> str:
    """The shortest text that is exactly this float: `3`, `0.1`, `1e-07`."""
    return repr(float(value) + 0.0).removesuffix(".0")


def setting_literal(activation: Activation) -> str:
    return "1/6" if activation.value == 1 / 6 else literal(activation.value)


def number_rows(matrix: Matrix, write: Callable[[float], str] = literal) -> list[str]:
    """Each row in brackets, with the columns lined up while a row is short enough to read."""
    rows = [[write(value) for value in row] for row in matrix.tolist()]
    if matrix.shape[1] <= 16:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows = [[text.rjust(width) for text, width in zip(row, widths, strict=True)] for row in rows]
    return [f"[{', '.join(row)}]" for row in rows]


def _notation_keys(notation: Notation) -> list[str]:
    row, column = notation.weight_axes
    keys = [f"weight_rows: {notation.weight_rows}  # a row of W for each {row}, a column for each {column}"]
    keys += [f"samples_in: {notation.samples_in}"] * notation.in_columns
    return keys + [f"symbols: [{', '.join(notation.symbols)}]"] * (notation.symbols != Notation().symbols)


def _text(text: str) -> str:
    if re.fullmatch(r"[A-Za-z][\w.-]*", text, re.ASCII) and yaml.safe_load(text) == text:
        return text
    text = text.encode(errors="replace").decode()
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()


def _activation(activation: Activation) -> str:
    if activation.is_own:
        return f"{{formula: {_text(activation.formula)}}}"
    if not activation.parameter:
        return activation.name
    return f"{{name: {activation.name}, {activation.parameter}: {setting_literal(activation)}}}"
