"""Reading a network's output as a class. Classes count from 0, as in every framework."""

from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Integers, Matrix
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError


class Prediction(NamedTuple):
    labels: tuple[str, ...]
    chosen: Integers  # (samples,)
    probabilities: Matrix | None  # (samples, classes), where the output is one


def refuse_classless(network: Network, hint: str = "use `--get output`") -> None:
    if not network.class_count:
        message = f"one {network.layers[-1].activation.name} output does not choose between classes"
        raise InputError(message, hint=hint)


def chosen_classes(last: Layer, z: Matrix, a: Matrix) -> Integers:
    """Each sample's largest output, and the first of them on a tie; of one output, whether it is high.

    Floats make sigmoid(50) and sigmoid(150) both 1. Where a larger z means a larger a, z decides.
    """
    ranked, middle = (z, 0.0) if last.activation.keeps_order else (a, last.activation.middle or 0.0)
    return ranked.argmax(axis=1) if last.neurons > 1 else (ranked[:, 0] >= middle).astype(np.int64)


def predict(trace: Trace) -> Prediction:
    """The classes of a trace. Give it one without noise, in which a tie on paper is a tie."""
    layer, _, _, z, a = trace.layers[-1]
    probabilities = None
    if layer.activation.probability and layer.activation.whole_row == (layer.neurons > 1):
        probabilities = a if layer.neurons > 1 else np.hstack([1 - a, a])
    return Prediction(trace.network.class_labels, chosen_classes(layer, z, a), probabilities)
