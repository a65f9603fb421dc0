"""Reading a network's output as a class. Classes count from 0, as in every framework."""

from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Integers, Matrix
from fwdcalc.core.network import Network
from fwdcalc.core.trace import Trace

# Where a lone output turns from the first class to the second: at the middle of its range.
_MIDDLE = {"sigmoid": 0.5, "hard_sigmoid": 0.5, "step": 0.5, "tanh": 0.0, "softsign": 0.0, "sign": 0.0}


class Prediction(NamedTuple):
    labels: tuple[str, ...]
    chosen: Integers  # (samples,)
    probabilities: Matrix | None  # (samples, classes), where the output is one


def class_count(network: Network) -> int:
    """How many classes the output can tell apart; 0 if it is one number with no natural threshold."""
    last = network.layers[-1]
    if last.neurons > 1:
        return last.neurons
    return 2 if last.activation.name in _MIDDLE else 0


def class_labels(network: Network) -> tuple[str, ...]:
    return network.classes or tuple(str(number) for number in range(class_count(network)))


def is_classifier(network: Network) -> bool:
    """Whether the network says that it predicts classes."""
    return class_count(network) > 0 and bool(network.classes or network.layers[-1].activation.whole_row)


def predict(trace: Trace) -> Prediction:
    """Each sample's class: its largest output, and the first of them on a tie."""
    labels, last = class_labels(trace.network), trace.layers[-1]
    name = last.layer.activation.name
    if last.layer.neurons > 1:
        return Prediction(labels, last.A.argmax(axis=1), last.A if name == "softmax" else None)
    chosen = (last.A[:, 0] >= _MIDDLE[name]).astype(np.int64)
    return Prediction(labels, chosen, np.hstack([1 - last.A, last.A]) if name == "sigmoid" else None)
