"""A network as a NumPy script: the matrix pass, the loop pass, and the assertion that they agree."""

import inspect
import re

from fwdcalc.convert.network_file import setting_literal
from fwdcalc.convert.scripts import PRINTING, Numbers, Script, has_threshold
from fwdcalc.core import functions
from fwdcalc.core.activations import CATALOGUE, Activation
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.network import Network

_BY_LOOP = '''def z_by_loop(inputs, W, b):
    """The same as inputs @ W + b, one sample and one neuron at a time."""
    Z = np.zeros((len(inputs), len(b)))
    for sample, x in enumerate(inputs):
        for neuron in range(len(b)):
            w = W[:, neuron]  # a neuron's weights are a column of W
            Z[sample, neuron] = np.dot(x, w) + b[neuron]
    return Z'''
_SETTLED = '''def settled(Z, inputs, W, b):
    """In floats 0.1 + 0.2 - 0.3 is not quite 0, and that must not flip a threshold."""
    noise = (len(W) + 2) * np.finfo(float).eps * (np.abs(inputs) @ np.abs(W) + np.abs(b))
    return np.where(np.abs(Z) < noise, 0.0, Z)'''
_CHECKING = """output = forward(X)
assert np.allclose(output, forward_by_loop(X), rtol=1e-9, atol=1e-9), "the two passes disagree"
"""


def numpy_script(network: Network, inputs: Matrix, remark: str, archive: str) -> Script:
    numbers = Numbers("np.array", archive)
    scaling, scaled = numbers.normalizing(network)
    data = ["\n".join([numbers.assigned("X", inputs, f"{inputs.shape}: {remark}"), *scaling])]
    by_matrix = ["def forward(X):", '    """Every sample and every neuron at once."""']
    by_loop = ["def forward_by_loop(X):"]
    for lines in (by_matrix, by_loop) if scaling else ():
        lines.append(
            f"    X = np.round({scaled}, 12)  # without float noise"
            if has_threshold(network)
            else f"    X = {scaled}"
        )

    for n, layer in enumerate(network.layers, 1):
        weights = numbers.assigned(f"W{n}", layer.weights, f"{layer.weights.shape}: a column for each neuron")
        data.append(f"{weights}\n{numbers.assigned(f'b{n}', layer.bias)}")
        before = f"A{n - 1}" if n > 1 else "X"
        z = f"settled(Z{n}, {before}, W{n}, b{n})" if layer.activation.threshold else f"Z{n}"
        activated = f"    A{n} = {_call(layer.activation, z)}"
        shapes = f"(samples, {layer.inputs}) @ {layer.weights.shape} -> (samples, {layer.neurons})"
        by_matrix += [f"    Z{n} = {before} @ W{n} + b{n}  # {shapes}", activated]
        by_loop += [f"    Z{n} = z_by_loop({before}, W{n}, b{n})", activated]

    ending = f"    return A{len(network.layers)}"
    activations = _definitions({layer.activation.name for layer in network.layers})
    parts = ["\n\n".join(data), *activations, *[_SETTLED] * has_threshold(network)]
    parts += ["\n".join([*by_matrix, ending]), _BY_LOOP, "\n".join([*by_loop, ending]), _CHECKING + PRINTING]
    imports = ["import numpy as np", *["import math"] * any("math." in each for each in activations)]
    return numbers.script(network, "NumPy", imports, parts)


def _call(activation: Activation, z: str) -> str:
    setting = f", {activation.parameter}={setting_literal(activation)}" if activation.parameter else ""
    return f"{activation.name}({z}{setting})"


def _definitions(names: set[str]) -> list[str]:
    """fwdcalc's own functions, and those that they call, without their type annotations."""
    sources = {each.name: inspect.getsource(getattr(functions, each.name)) for each in CATALOGUE}
    called = {
        other for name in names for other in sources if re.search(rf"(?<![\w.]){other}\(", sources[name])
    }
    return [
        re.sub(r": (Array|float)| -> Array", "", source).strip()
        for name, source in sources.items()
        if name in called
    ]
