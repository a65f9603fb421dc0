"""A network as a NumPy script: the matrix pass, the loop pass, and the assertion that they agree."""

from fwdcalc.core.activations import CATALOGUE, Activation
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.network import Network
from fwdcalc.core.steps import input_of
from fwdcalc.exporters.network_file import setting_literal
from fwdcalc.exporters.scripts import Script, ScriptWriter, block, printing, source_of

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


def numpy_script(network: Network, rows: Matrix, about_x: str, archive: str, in_columns: bool) -> Script:
    writer = ScriptWriter(network, "np.array", archive)
    by_matrix = writer.normalizing()
    by_loop = by_matrix.copy()
    for n, layer in enumerate(network.layers, 1):
        shapes = f"(samples, {layer.inputs}) @ {layer.weights.shape} -> (samples, {layer.neurons})"
        activating = [*writer.settling(n), f"A{n} = {_call(layer.activation, n)}"]
        by_matrix += [f"Z{n} = {input_of(n)} @ W{n} + b{n}  # {shapes}", *activating]
        by_loop += [f"Z{n} = z_by_loop({input_of(n)}, W{n}, b{n})", *activating]

    ending = f"return A{len(network.layers)}"
    activations = _definitions({layer.activation for layer in network.layers if not layer.activation.is_own})
    activations += writer.own_functions()
    parts = [
        writer.numbers(rows, about_x),
        *activations,
        *writer.settling_functions(),
        block("def forward(X):", ['"""Every sample and every neuron at once."""', *by_matrix, ending]),
        _BY_LOOP,
        block("def forward_by_loop(X):", [*by_loop, ending]),
        _CHECKING + printing(in_columns),
    ]
    return writer.script("NumPy", {"import numpy as np"}, parts)


def _call(activation: Activation, n: int) -> str:
    setting = f", {activation.parameter}={setting_literal(activation)}" if activation.parameter else ""
    return f"{f'g{n}' if activation.is_own else activation.name}(Z{n}{setting})"


def _definitions(activations: set[Activation]) -> list[str]:
    """The source of these activations' functions, and of the others that they call."""
    own = "\n".join(source_of(each.function) for each in activations)
    return [source_of(each.function) for each in CATALOGUE if f" {each.name}(" in own]
