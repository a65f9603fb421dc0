"""A network as a script that stands by itself, in NumPy or in PyTorch."""

import inspect
import re
import textwrap
from collections.abc import Callable

from fwdcalc.core import noise
from fwdcalc.core.activations import CATALOGUE, Activation
from fwdcalc.core.arrays import Array
from fwdcalc.core.steps import input_of
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError
from fwdcalc.exporters import backward
from fwdcalc.exporters.formulas import formula_function
from fwdcalc.exporters.network_file import Archive, NetworkFiles, comment_lines, number_rows, setting_literal

_BY_LOOP = '''def z_by_loop(inputs, W, b):
    """The same as inputs @ W + b, one sample and one neuron at a time."""
    Z = np.zeros((len(inputs), len(b)))
    for sample, x in enumerate(inputs):
        for neuron in range(len(b)):
            w = W[:, neuron]  # a neuron's weights are a column of W
            Z[sample, neuron] = np.dot(x, w) + b[neuron]
    return Z'''
_CHECKING = """output = forward(X)
assert np.allclose(output, forward_by_loop(X), rtol=1e-9, atol=1e-9), "the two passes disagree"
"""
_ABOUT_NOISE = (
    "# In floats 0.1 + 0.2 - 0.3 is not 0, which could flip a threshold. These functions see to that."
)
# Each import, by the name that a script uses.
_STANDARD = {"math": "import math", "Path": "from pathlib import Path"}
_TORCH = {"torch": "import torch", "F": "import torch.nn.functional as F", "nn": "from torch import nn"}
_IMPORTS = (_STANDARD, {"np": "import numpy as np", **_TORCH})


def numpy_script(trace: Trace, about_x: str, archive: str, in_columns: bool) -> NetworkFiles:
    """The matrix pass, the loop pass, and the assertion that they agree."""
    network, writer = trace.network, _Writer(trace, "np", archive)
    activations = {layer.activation for layer in network.layers if not layer.activation.is_own}
    if trace.backward and network.loss:
        activations |= {*CATALOGUE} & {network.loss.to_probabilities(network.layers[-1].activation)}
    shapes = "(samples, {inputs}) @ ({inputs}, {neurons}) -> (samples, {neurons})"
    by_matrix = writer.forward("{A} @ W{n} + b{n}  # " + shapes)
    parts = [
        writer.numbers(about_x),
        *_definitions(activations),
        *writer.functions(),
        _block("def forward(X):", ['"""Every sample and every neuron at once."""', *by_matrix]),
        _BY_LOOP,
        _block("def forward_by_loop(X):", writer.forward("z_by_loop({A}, W{n}, b{n})")),
        _CHECKING + _printing(in_columns),
    ]
    if trace.backward:
        pairs = ", ".join(f"(dW{n}, db{n})" for n in network.numbers)
        lines = ['"""The pass again, then each gradient, last layer first."""', *by_matrix[:-1], ""]
        lines += [*backward.numpy_lines(network), f"return [{pairs}]"]
        parts.append(_block("def backward(X):", lines))
        parts.append(f"gradients = backward(X)\n{backward.printing(network)}")
    return writer.script("NumPy", parts)


def torch_script(trace: Trace, about_x: str, archive: str, in_columns: bool) -> NetworkFiles:
    """A module with an nn.Linear for each layer."""
    network, writer = trace.network, _Writer(trace, "torch", archive)
    declaring = ["super().__init__()"]
    loading = ["# nn.Linear keeps a row for each neuron, so each W goes in transposed."]
    for n, layer in enumerate(network.layers, 1):
        declaring.append(f"self.layer{n} = nn.Linear({layer.inputs}, {layer.neurons})")
        loading += [f"model.layer{n}.weight.copy_(W{n}.T)", f"model.layer{n}.bias.copy_(b{n})"]
    forward = writer.forward("self.layer{n}({A})  # (samples, {neurons})")
    running = _block("with torch.no_grad():", [*loading, "output = model(X)"])
    if trace.backward:
        if network.last_jump:
            raise InputError("autograd cannot follow a formula that has jumps", hint="use `--to numpy`")
        forward[-1] = f"return Z{len(network.layers)}, A{len(network.layers)}"
        running = _block("with torch.no_grad():", loading) + "\nZ, output = model(X)"
    methods = [_block("def __init__(self):", declaring), "", _block("def forward(self, X):", forward)]
    parts = [
        f"torch.set_default_dtype(torch.float64)\n\n{writer.numbers(about_x)}",
        *writer.functions(),
        _block("class Network(nn.Module):", methods),
        f"model = Network()\n{running}\n\n{_printing(in_columns)}",
    ]
    if trace.backward:
        gradients = "gradients = [(layer.weight.grad.T, layer.bias.grad) for layer in model.children()]"
        parts.append("\n".join([*backward.torch_lines(network), gradients, backward.printing(network)]))
    return writer.script("PyTorch", parts)


class _Writer:
    """The parts that both scripts have. `library` is np or torch; large arrays go to `archive`, if given."""

    def __init__(self, trace: Trace, library: str, archive: str) -> None:
        self._trace, self._network, self._library = trace, trace.network, library
        self._constructor = "np.array" if library == "np" else "torch.tensor"
        self._archive, self._last_jump = Archive(archive), trace.network.last_jump

    def numbers(self, about_x: str) -> str:
        """The lines that define X, any normalising, and each W and b."""
        network, raw = self._network, self._trace.raw
        lines = [self._assigned("X", raw, f"{raw.shape}: {about_x}")]
        if self._trace.backward and self._trace.has_loss:
            lines.append(self._assigned("targets", self._trace.targets))
        for name, values in network.normalize._asdict().items() if network.normalize else ():
            same = (values == values[0]).all()
            lines.append(f"{name} = {float(values[0])!r}" if same else self._assigned(name, values))
        for n, (weights, bias, *_) in enumerate(network.layers, 1):
            about = f"{weights.shape}: a column for each neuron"
            lines += ["", self._assigned(f"W{n}", weights, about), self._assigned(f"b{n}", bias)]
        if self._archive:
            lines = [f"stored = np.load(Path(__file__).with_name({self._archive.name!r}))", "", *lines]
        return "\n".join(lines)

    def forward(self, weighted_sum: str) -> list[str]:
        """The body of a pass, with this template for each Z. Float noise is kept away from thresholds."""
        network, lines = self._network, []
        if network.normalize and self._is_settled(1):
            lines.append(f"X = {self._in_numpy('exactly_normalized', 'X, subtract, divide')}")
        elif network.normalize:
            lines.append("X = (X - subtract) / divide")
        for n, layer in enumerate(network.layers, 1):
            Z = weighted_sum.format(A=input_of(n), n=n, inputs=layer.inputs, neurons=layer.neurons)
            lines.append(f"Z{n} = {Z}")
            if self._is_settled(n):
                lines.append(f"Z{n} = " + self._in_numpy("exact_sum", f"Z{n}, {input_of(n)}, W{n}, b{n}"))
            elif self._trace.backward and (abs(self._trace.layers[n - 1].Z) < 1e-12).any():
                noise = f"(Z{n} * (abs(Z{n}) < 1e-12))" + ".detach()" * (self._library == "torch")
                lines.append(f"Z{n} = Z{n} - {noise}  # so that a z of 0 has the slope at 0")
            lines.append(f"A{n} = {self._activated(layer.activation, n)}")
        return [*lines, f"return A{len(network.layers)}"]

    def functions(self) -> list[str]:
        """`g1` and so on for the user's own formulas, and then the functions that take out float noise."""
        numbered = enumerate((layer.activation for layer in self._network.layers), 1)
        own = [formula_function(f"g{n}", g.formula, self._library) for n, g in numbered if g.is_own]
        if not self._last_jump:
            return own
        used: list[Callable[..., Array]] = [noise.decimals_of, noise.denoised, noise.exact_sum]
        used += [noise.exactly_normalized] if self._network.normalize else []
        used += [noise.tidy, noise.tidy_sum] if "tidy" in "".join(own) else []
        return [*own, f"{_ABOUT_NOISE}\nEPSILON = 2.0**-52", *map(_source_of, used)]

    def script(self, library_name: str, parts: list[str]) -> NetworkFiles:
        network, code = self._network, "\n\n\n".join(parts)
        # Python obeys a `coding:` comment on the first two lines, so the user's own text starts on the third.
        sizes = " -> ".join(map(str, network.sizes))
        heading = [f"# The forward pass of a {sizes} network, in {library_name}.", "#"]
        heading += comment_lines([f"Network: {network.name}", network.description])
        names = set(re.findall(r"([A-Za-z]+)[.(]", code.replace(repr(self._archive.name), "")))
        imports = ([line for name, line in group.items() if name in names] for group in _IMPORTS)
        top = "\n\n".join("\n".join(lines) for lines in (heading, *imports) if lines)
        return self._archive.beside(f"{top}\n\n{code}\n")

    def _activated(self, activation: Activation, n: int) -> str:
        if activation.is_own:
            return f"g{n}(Z{n})"
        if self._library == "torch":
            return activation.torch.format(z=f"Z{n}", setting=setting_literal(activation))
        setting = f", {activation.parameter}={setting_literal(activation)}" if activation.parameter else ""
        return f"{activation.name}(Z{n}{setting})"

    def _is_settled(self, n: int) -> bool:
        return n <= self._last_jump and self._network.layers[n - 1].is_kept_exact

    def _in_numpy(self, function: str, arguments: str) -> str:
        if self._library == "np":
            return f"{function}({arguments})"
        return f"torch.tensor({function}(*map(np.asarray, ({arguments}))))"

    def _assigned(self, name: str, values: Array, remark: str = "") -> str:
        remark = f"  # {remark}" if remark else ""
        if self._archive.takes(name, values):
            return f'{name} = {self._constructor}(stored["{name}"]){remark}'
        rows = number_rows(values.reshape(-1, values.shape[-1]), lambda value: repr(value + 0.0))
        if values.ndim == 1 and len(rows[0]) < 70:
            return f"{name} = {self._constructor}({rows[0]}){remark}"
        lines = (textwrap.fill(row, 96, initial_indent=" " * 4, subsequent_indent=" " * 5) for row in rows)
        body = ",\n".join(lines)
        opening, closing = ("(", "\n)") if values.ndim == 1 else ("([", ",\n])")
        return f"{name} = {self._constructor}{opening}{remark}\n{body}{closing}"


def _definitions(activations: set[Activation]) -> list[str]:
    """The source of these activations' functions, and of the others that they call."""
    own = "\n".join(_source_of(each.function) for each in activations)
    return [_source_of(each.function) for each in CATALOGUE if f" {each.name}(" in own]


def _source_of(function: Callable[..., object]) -> str:
    """One of fwdcalc's own functions, without its type annotations."""
    return re.sub(r"(:| ->) (Array|Matrix|Vector|float)( \| float)?", "", inspect.getsource(function)).strip()


def _block(header: str, lines: list[str]) -> str:
    return f"{header}\n" + textwrap.indent("\n".join(lines), "    ")


def _printing(in_columns: bool) -> str:
    rows = "output.T.tolist():  # a column for each sample" if in_columns else "output.tolist():"
    return f'for row in {rows}\n    print(",".join(f"{{value:.15g}}" for value in row))'
