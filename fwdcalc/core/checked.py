"""The pass with the two things put right that floats get wrong: a tie at a threshold, and an overflow."""

import numpy as np

from fwdcalc.core.arrays import Integers, Matrix, all_finite
from fwdcalc.core.forward import dense, forward
from fwdcalc.core.network import Network
from fwdcalc.core.noise import inputs_without_noise, layer_without_noise
from fwdcalc.core.steps import forward_steps
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError


class Overflow(InputError):
    """A value is too large for a float."""

    layer = 0  # where; 0 is the normalising


@np.errstate(all="ignore")  # an overflow is reported with its place
def checked_pass(network: Network, raw: Matrix, samples: Integers | None = None) -> Trace:
    """The trace of these rows. `samples` are their numbers, if they are only a part of the input."""
    trace = forward(network, raw)
    trace = trace if samples is None else trace._replace(samples=samples)
    trace = _with_ties_decided(trace) if network.last_jump else trace
    refuse_overflow(trace)
    return trace


def _with_ties_decided(trace: Trace) -> Trace:
    """The pass again, where an activation that jumps sees its exact z: 0.1 + 0.2 - 0.3 must not flip it."""
    layers, inputs = [], trace.X
    exact_inputs = inputs_without_noise(trace)
    for layer in trace.network.layers:
        in_floats = dense(layer, inputs)
        exact = layer_without_noise(in_floats, exact_inputs)
        layers.append(exact if layer.activation.has_jumps else in_floats)
        inputs, exact_inputs = layers[-1].A, exact.A
    return trace._replace(layers=tuple(layers))


def refuse_overflow(trace: Trace) -> None:
    """Name the first value that is not finite, if there is one. Any such value spoils the next Z."""
    if all(all_finite(traced.Z) for traced in trace.layers) and all_finite(trace.output):
        return
    quantity = next(each for each in forward_steps(len(trace.layers)) if not all_finite(trace.value(each)))
    row, column = np.argwhere(~np.isfinite(trace.value(quantity)))[0]
    place = f"layer {quantity.layer}" if quantity.layer else "normalising"
    cell = trace.network.notation.cell_name(quantity, trace.samples[row], column + 1)
    error = Overflow(f"{place} overflows: {cell} is beyond ±1.8e308", hint="use smaller inputs or weights")
    if (g := quantity.recipe(trace.network).activation) and g.is_own:
        z = trace.layers[quantity.layer - 1].Z[row, column]
        message = f"the formula of {place} has no finite value at z = {z:.6g}"
        error = Overflow(message, detail=cell, hint="give it an `if` for such z")
    error.layer = quantity.layer
    raise error
