"""The forward pass. Each layer computes `Z = X @ W + b` and `A = g(Z)`, and its A is the next layer's X."""

import numpy as np

from fwdcalc.core.arrays import Integers, Matrix
from fwdcalc.core.network import Layer, Network
from fwdcalc.core.noise import denoised, sum_error, tidy_normalized
from fwdcalc.core.quantities import STEPS, Quantity, X
from fwdcalc.core.trace import LayerTrace, Trace
from fwdcalc.errors import InputError


def dense(layer: Layer, inputs: Matrix) -> LayerTrace:
    """Send every sample through one layer at once."""
    product = inputs @ layer.weights  # (samples, inputs) @ (inputs, neurons)
    z = product + layer.bias  # (neurons,) is added to every row
    return LayerTrace(layer, inputs, product, z, layer.activation(z))


def tidy_dense(layer: Layer, inputs: Matrix) -> LayerTrace:
    """The same without float noise: 0.1 + 0.2 - 0.3 comes to 0, as on paper, and not to 5.6e-17."""
    error = sum_error(inputs, layer.weights, layer.bias)
    product = inputs @ layer.weights
    z = denoised(product + layer.bias, error)
    if layer.activation.threshold:
        z[np.abs(z) < error] = 0.0
    product = denoised(product, sum_error(inputs, layer.weights, 0.0))
    return LayerTrace(layer, inputs, product, z, layer.activation(z))


def forward(network: Network, raw: Matrix, samples: Integers | None = None, *, tidy: bool = False) -> Trace:
    """Send the rows of `raw` through every layer.

    `tidy` is for numbers that a person will read. A network with a step or a sign in it is always
    run that way, since there noise could change the answer.
    """
    tidy = tidy or any(layer.activation.threshold for layer in network.layers)
    samples = np.arange(1, len(raw) + 1) if samples is None else samples
    steps = []
    with np.errstate(all="ignore"):  # an overflow is reported below, with its place
        x = network.normalize(raw) if network.normalize else raw
        if tidy and network.normalize and network.layers[0].hand_sized:
            x = tidy_normalized(raw, *network.normalize)
        inputs = x
        for layer in network.layers:
            careful = tidy and (layer.hand_sized or layer.activation.threshold)
            steps.append(tidy_dense(layer, inputs) if careful else dense(layer, inputs))
            inputs = steps[-1].A
    trace = Trace(network, samples, raw, x, tuple(steps))
    refuse_overflow(trace)
    return trace


class Overflow(InputError):
    """A value is too large for a float."""

    def __init__(self, quantity: Quantity, sample: int, column: int) -> None:
        where, noun = (f"layer {quantity.layer}", "neuron") if quantity.layer else ("normalising", "feature")
        super().__init__(
            f"{where} overflows: {quantity} of sample {sample}, {noun} {column} is beyond ±1.8e308",
            hint="scale the inputs down with `normalize`, or use smaller weights",
        )
        self.quantity = quantity


def refuse_overflow(trace: Trace) -> None:
    """Name the first value that overflowed, if any did."""
    for number, step in enumerate(trace.layers, 1):
        if np.isfinite(step.Z).all() and np.isfinite(step.A).all():
            continue
        for quantity in (X, *(Quantity(kind, number) for kind in STEPS)):
            for row, column in np.argwhere(~np.isfinite(trace.value(quantity))):
                raise Overflow(quantity, int(trace.samples[row]), int(column) + 1)
