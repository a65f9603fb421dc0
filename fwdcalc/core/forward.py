"""The forward pass. Each layer computes `Z = X @ W + b` and `A = g(Z)`, and its A is the next layer's X."""

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network
from fwdcalc.core.trace import LayerTrace, Trace


def dense(layer: Layer, inputs: Matrix) -> LayerTrace:
    """Send every sample through one layer at once."""
    product = inputs @ layer.weights  # (samples, inputs) @ (inputs, neurons)
    z = product + layer.bias  # (neurons,) is added to every row
    return LayerTrace(layer, inputs, product, z, layer.activation(z))


def forward(network: Network, raw: Matrix) -> Trace:
    """Send the rows of `raw` through every layer."""
    x = inputs = network.normalize(raw) if network.normalize else raw
    layer_traces = []
    for layer in network.layers:
        layer_traces.append(dense(layer, inputs))
        inputs = layer_traces[-1].A
    return Trace(network, np.arange(1, len(raw) + 1), raw, x, tuple(layer_traces))
