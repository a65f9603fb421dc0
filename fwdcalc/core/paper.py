"""Rounding as on paper, and the pass as someone would work it who rounds along the way.

On paper a tie rounds away from zero, so 2.675 is 2.68. Python gives 2.67, because the float
nearest to 2.675 lies a hair below it.
"""

from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.checked import refuse_overflow
from fwdcalc.core.forward import dense
from fwdcalc.core.noise import layer_without_noise
from fwdcalc.core.trace import LayerTrace, Trace
from fwdcalc.errors import InputError

MAX_DECIMALS = 30
_PAPER = Context(prec=400, rounding=ROUND_HALF_UP)  # room for 1e308 with all its decimals


def as_decimal(value: float) -> Decimal:
    """The decimal that a float stands for: its 15 reliable digits."""
    return Decimal(f"{value:.15g}")


def paper_round(value: float, decimals: int) -> Decimal:
    """Round to `decimals` places, with ties away from zero, and never to -0."""
    number = as_decimal(value)
    if number.adjusted() + 1 + decimals >= 15:  # every digit is wanted, so none is dropped as noise
        number = Decimal(repr(float(value)))
    rounded = number.quantize(Decimal(1).scaleb(-decimals), context=_PAPER)
    return rounded if rounded else rounded.copy_abs()


def rounded_matrix(values: Matrix, decimals: int) -> Matrix:
    return np.array([[float(paper_round(value, decimals)) for value in row] for row in values.tolist()])


def paper_pass(trace: Trace, decimals: int) -> Trace:
    """The pass again, with every Z and A rounded to `decimals` places and the rounded value carried on."""
    steps: list[LayerTrace] = []
    inputs = trace.X
    with np.errstate(all="ignore"):
        for layer in trace.network.layers:
            exact = layer_without_noise(dense(layer, inputs), inputs)
            refuse_overflow(trace._replace(layers=(*steps, exact)))
            z = rounded_matrix(exact.Z, decimals)
            a = layer.activation(z)
            for pole in z[~np.isfinite(a)]:
                message = f"once z is rounded to {pole:g}, the formula {layer.activation} has no finite value"
                raise InputError(message, hint="keep more decimals")
            steps.append(LayerTrace(layer, inputs, exact.XW, z, rounded_matrix(a, decimals)))
            inputs = steps[-1].A
    return trace._replace(layers=tuple(steps), on_paper=True)
