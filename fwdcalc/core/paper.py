"""The pass as someone would work it who rounds along the way."""

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.checked import refuse_overflow
from fwdcalc.core.forward import dense
from fwdcalc.core.noise import layer_without_noise, paper_round
from fwdcalc.core.trace import LayerTrace, Trace
from fwdcalc.errors import InputError


def rounded_matrix(values: Matrix, decimals: int) -> Matrix:
    return np.array([[float(paper_round(value, decimals)) for value in row] for row in values.tolist()])


@np.errstate(all="ignore")
def paper_pass(trace: Trace, decimals: int) -> Trace:
    """The pass again, with every Z and A rounded to `decimals` places and the rounded value carried on."""
    layers: list[LayerTrace] = []
    inputs = trace.X
    for layer in trace.network.layers:
        exact = layer_without_noise(dense(layer, inputs), inputs)
        refuse_overflow(trace._replace(layers=(*layers, exact)))
        z = rounded_matrix(exact.Z, decimals)
        a = layer.activation(z)
        if not np.isfinite(a).all():
            pole = z[~np.isfinite(a)][0]
            message = f"once z is rounded to {pole:g}, the formula {layer.activation} has no finite value"
            raise InputError(message, hint="keep more decimals")
        layers.append(LayerTrace(layer, inputs, exact.XW, z, rounded_matrix(a, decimals)))
        inputs = layers[-1].A
    return trace._replace(layers=tuple(layers), on_paper=True)
