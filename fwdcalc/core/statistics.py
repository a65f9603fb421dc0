"""Statistics of a pass, gathered a block of samples at a time."""

import math

import numpy as np

from fwdcalc.core.arrays import Array, Matrix, Vector
from fwdcalc.core.gradients import DW, DZ, first_gradient
from fwdcalc.core.network import Network
from fwdcalc.core.steps import Quantity
from fwdcalc.core.trace import Trace

_FINE_BINS = 960
_OUTPUT_ALLOWANCE = 4  # a confident classifier's output is meant to be near its limits


class Spread:
    """The count, mean, deviation and extremes of each column of a matrix that arrives in blocks."""

    def __init__(self, columns: int) -> None:
        self.count = 0
        self.means, self.deviations = np.zeros(columns), np.zeros(columns)
        self.lows, self.highs = np.full(columns, np.inf), np.full(columns, -np.inf)

    def add(self, block: Matrix) -> None:
        lows, highs = block.min(axis=0), block.max(axis=0)
        means, deviations = _moments(block, np.maximum(-lows, highs))
        new = len(block) / (self.count + len(block))
        old = 1 - new
        within = np.hypot(math.sqrt(old) * self.deviations, math.sqrt(new) * deviations)
        between = math.sqrt(old * new) * means - math.sqrt(old * new) * self.means
        self.deviations = np.hypot(within, between)
        self.means = old * self.means + new * means
        self.lows, self.highs = np.minimum(self.lows, lows), np.maximum(self.highs, highs)
        self.count += len(block)

    @property
    def largest(self) -> float:
        return max(-float(self.lows.min()), float(self.highs.max()))

    @property
    def size(self) -> float:
        """The root of the mean square of all its values."""
        return math.hypot(*self.means, *self.deviations) / math.sqrt(len(self.means))

    def overall(self) -> dict[str, float]:
        """The figures of all the columns together. The deviation is the population's, as np.std gives it."""
        mean, between = _moments(self.means, np.abs(self.means).max())
        within = math.hypot(*(self.deviations / math.sqrt(len(self.deviations))))
        figures = (float(mean), math.hypot(within, between), self.lows.min(), self.highs.max())
        return dict(zip(("mean", "std", "min", "max"), (float(each) + 0.0 for each in figures), strict=True))


class Histogram:
    """Counts in fine bins, which are poured into wider ones whenever a block falls outside them."""

    def __init__(self) -> None:
        self.low, self.high = math.inf, -math.inf
        self._counts = np.zeros(_FINE_BINS)

    def add(self, values: Array) -> None:
        low, high = min(self.low, float(values.min())), max(self.high, float(values.max()))
        if self._counts.any() and (low, high) != (self.low, self.high):
            share = (np.arange(_FINE_BINS) + 0.5) / _FINE_BINS
            self._counts = _binned(self.low * (1 - share) + self.high * share, low, high, self._counts)
        self.low, self.high = low, high
        self._counts += _binned(values.ravel(), low, high, None)

    def counts(self, bins: int) -> list[int]:
        return [int(count) for count in self._counts.reshape(bins, -1).sum(axis=1)]


class LayerStatistics:
    def __init__(self, neurons: int) -> None:
        self.Z, self.A = Spread(neurons), Spread(neurons)
        self.histogram = Histogram()  # of A
        self.flat = 0  # values of Z at which the activation has gone flat
        self.dZ, self.dW = Spread(neurons), np.empty((0, 0))  # if there are gradients

    @property
    def gradient_sizes(self) -> dict[str, float]:
        return {"dZ": self.dZ.size, "dW": math.hypot(*self.dW.flat) / math.sqrt(self.dW.size)}


class Statistics:
    def __init__(self, network: Network) -> None:
        self.X = Spread(network.width(0))
        self.first_gradient = Spread(network.sizes[-1])  # the one that the loss hands back
        self.layers = [LayerStatistics(layer.neurons) for layer in network.layers]

    def add(self, trace: Trace) -> None:
        self.X.add(trace.X)
        for number, (gathered, traced) in enumerate(zip(self.layers, trace.layers, strict=True), 1):
            gathered.Z.add(traced.Z)
            gathered.A.add(traced.A)
            gathered.histogram.add(traced.A)
            gathered.flat += int(np.count_nonzero(np.abs(traced.Z) > flat_beyond(trace.network, number)))
            if trace.backward:
                gathered.dZ.add(trace.value(Quantity(DZ, number)))
                gathered.dW = trace.value(Quantity(DW, number))  # which is the total so far
        if trace.backward:
            self.first_gradient.add(trace.value(first_gradient(trace.network)))


def flat_beyond(network: Network, number: int) -> float:
    """The |z| past which a layer counts as saturated."""
    limit = network.layers[number - 1].activation.flat_beyond or math.inf
    return limit * _OUTPUT_ALLOWANCE if number == len(network.layers) else limit


def _moments(values: Array, largest: Array) -> tuple[Array, Array]:
    """The mean and deviation down the first axis, scaled on the way so that no square overflows."""
    scale = np.where(largest > 1e100, largest, 1.0)
    scaled = values / scale
    return scaled.mean(axis=0) * scale, scaled.std(axis=0) * scale


def _binned(values: Vector, low: float, high: float, weights: Vector | None) -> Vector:
    shares = (values / 2 - low / 2) / (high / 2 - low / 2 or 1.0)
    bins = np.clip((shares * _FINE_BINS).astype(np.int64), 0, _FINE_BINS - 1)
    return np.bincount(bins, weights, _FINE_BINS).astype(np.float64)
