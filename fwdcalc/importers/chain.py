"""Gather a foreign model's operations, in order, into dense layers.

A network file has only layers and one `normalize`. Any other scaling or shifting is folded into
its neighbour, which changes no result, and a remark in the file says so.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fwdcalc.core.activations import LINEAR, Activation
from fwdcalc.core.arrays import Array, Matrix, Vector
from fwdcalc.core.checked import checked_pass
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network, Normalize
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, quoted

MAX_TENSOR_VALUES = 250_000_000  # of one tensor
NO_BIAS = "The model has no bias for this layer."
_WIDEST_STAND_IN = 4096
# Whole numbers typed by hand are saved in 32 or 64 bits. Anything narrower is a code for some other number.
_PLAIN_TYPES = ("float128", "float64", "float32", "float16", "bfloat16", "int64", "int32")


class Imported(NamedTuple):
    network: Network
    remarks: list[str]
    layer_remarks: dict[int, list[str]]
    files: tuple[Path, ...] = ()  # read, besides the model itself


def refusal(what: str, hint: str = "") -> InputError:
    message = f"cannot import {what}"
    return InputError(message, hint=hint or "fwdcalc reads only a plain chain of dense layers")


def refuse_quantised(name: str, dtype: str) -> None:
    if dtype not in _PLAIN_TYPES:
        hint = "save the model in float32, without quantisation"
        raise refusal(f"the tensor {quoted(name)}, of type {dtype}", hint)


def from_bfloat16(data: bytes) -> Array:
    """NumPy lacks this type, which is the upper half of a float32."""
    return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32).astype(np.float64)


def real_numbers(values: Any, name: str) -> Array:
    """A tensor in float64, which holds every narrower float exactly."""
    array = np.asarray(values)
    if array.dtype.kind in "cOSU":
        raise refusal(f"{name}: it holds {array.dtype} values, not real numbers")
    numbers: Array = array.astype(np.float64)
    if not np.isfinite(numbers).all():
        raise refusal(f"{name}: it holds NaN or infinity", "the training may have diverged")
    return numbers


def stored_tensor(name: str, values: Any) -> Array:
    refuse_quantised(name, values.dtype.name)
    return real_numbers(values, quoted(name))


def per_feature(values: Any, shape: tuple[int, ...], width: int, name: str) -> Vector:
    """A constant that is broadcast over a batch of this shape, as one number for each feature."""
    try:
        rows = np.broadcast_to(real_numbers(values, name), shape).reshape(-1, width)
    except ValueError:
        raise refusal(f"{name}: its shape {np.shape(values)} does not fit {shape}") from None
    if (rows != rows[0]).any():
        raise refusal(f"{name}: it differs from sample to sample")
    return np.array(rows[0])


def random_pass(network: Network, samples: int, dtype: Any) -> tuple[Trace, float]:
    """A pass to compare with the model's own, on rows that it can hold; and the largest number on the way."""
    subtract, divide = network.normalize or (0.0, 1.0)
    noise = np.random.default_rng(0).normal(size=(samples, network.width(0)))
    trace = checked_pass(network, (subtract + divide * noise).astype(dtype).astype(np.float64))
    return trace, max(1.0, *(abs(each.Z).max() for each in trace.layers), np.abs(subtract / divide).max())


class Chain:
    """The network so far. An importer calls a method for each of its model's operations, then `finish`."""

    def __init__(self, width: int) -> None:
        self.width = width  # values in a sample, after the operations so far
        self._layers: list[Layer] = []
        self._open = False  # the last layer has had no activation yet
        self._normalize = Normalize(np.zeros(width), np.ones(width))
        self._waiting: tuple[Vector, Vector] | None = None  # a scale and a shift, for the next layer
        self._unbiased: set[int] = set()  # the numbers of the layers that came without a bias
        self._remarks: dict[int, list[str]] = defaultdict(list)  # by layer; 0 for the inputs

    def dense(self, weights: Matrix, bias: Vector | None, name: str, label: str = "") -> None:
        """`weights` are (inputs, neurons). `name` is for errors, and `label` for the file."""
        if weights.ndim != 2 or len(weights) != self.width or not weights.size:
            raise refusal(f"{name}: weights of shape {weights.shape} cannot take {self.width} inputs")
        self.width = weights.shape[1]
        if bias is None:
            self._unbiased.add(len(self._layers) + 1)
            bias = np.zeros(self.width)
        if bias.shape != (self.width,):
            raise refusal(f"{name}: a bias of shape {bias.shape} does not fit {self.width} neurons")
        if self._waiting:
            scale, shift = self._waiting
            weights, bias = scale[:, np.newaxis] * weights, shift @ weights + bias
        self._layers.append(Layer(weights, bias, LINEAR, label))
        self._open, self._waiting = True, None

    def add_bias(self, bias: Vector) -> None:
        """The last layer's bias, where a format gives it in an operation of its own."""
        self._unbiased.discard(len(self._layers))
        self._layers[-1] = self._layers[-1]._replace(bias=self._layers[-1].bias + bias)

    def activate(self, activation: Activation) -> None:
        if activation != LINEAR:
            if not self._open:
                self._stand_in(f"to hold a {activation.name} that follows no dense layer")
            self._layers[-1], self._open = self._layers[-1]._replace(activation=activation), False

    def rescale(
        self, what: str, factor: Vector | float = 1, divisor: Vector | float = 1, shift: Vector | float = 0
    ) -> None:
        """Take in `x × factor / divisor + shift`, wherever it can go. `what` names it in a remark."""
        if not np.all(divisor):
            raise refusal(f"{what}: it divides by zero")
        if self._open:
            last = self._layers[-1]
            weights, bias = last.weights * factor / divisor, last.bias * factor / divisor + shift
            self._layers[-1] = last._replace(weights=weights, bias=bias)
            self._remark(len(self._layers), f"Folded into this layer's weights and bias: {what}.")
        elif self._layers or self._waiting or not np.all(factor):
            scale, before = self._waiting or (np.ones(self.width), np.zeros(self.width))
            self._waiting = (scale * factor / divisor, before * factor / divisor + shift)
            self._remark(len(self._layers) + 1, f"Folded in from before this layer: {what}.")
        else:
            divide = self._normalize.divide * divisor / factor
            self._normalize = Normalize(self._normalize.subtract - shift * divide, divide)
            self._remark(0, f"Folded into `normalize`: {what}.")

    def batch_norm(self, mean: Vector, variance: Vector, scale: Vector, shift: Vector, name: str) -> None:
        """Fold in a batch normalisation as it is at inference. `variance` has the epsilon in it."""
        what = f"the batch normalisation {name}".strip()
        self.rescale(what, shift=-mean)
        self.rescale(what, divisor=np.sqrt(variance))
        self.rescale(what, factor=scale, shift=shift)

    def finish(self, remarks: list[str]) -> Imported:
        if not self._layers:
            raise refusal("a model with no dense layer")
        if self._waiting:
            self._stand_in("to scale the output")
        for number in self._unbiased:
            self._remark(number, NO_BIAS)
        scales = self._normalize.subtract.any() or (self._normalize.divide != 1).any()
        for arrays in (self._normalize, *(layer[:2] for layer in self._layers)):
            real_numbers(np.concatenate([array.ravel() for array in arrays]), "the model, once folded")
        network = Network(tuple(self._layers), normalize=self._normalize if scales else None)
        return Imported(network, remarks + self._remarks.pop(0, []), self._remarks)

    def _stand_in(self, purpose: str) -> None:
        if self.width > _WIDEST_STAND_IN:
            raise refusal(f"this model: it would need an extra layer of {self.width:,} neurons, {purpose}")
        self.dense(np.eye(self.width), np.zeros(self.width), "an extra layer")
        self._remark(len(self._layers), f"This layer is not in the model: it is here {purpose}.")

    def _remark(self, layer: int, text: str) -> None:
        if text not in self._remarks[layer]:
            self._remarks[layer].append(text)
