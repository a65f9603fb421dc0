"""A trace is the record of one forward pass. Everything that fwdcalc shows or marks comes from one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fwdcalc.core.arrays import Integers, Matrix, Vector
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network
from fwdcalc.core.steps import LOSSES, Quantity


class LayerTrace(NamedTuple):
    layer: Layer
    inputs: Matrix  # (samples, inputs)
    XW: Matrix  # (samples, neurons), as are Z and A
    Z: Matrix
    A: Matrix

    @property
    def W(self) -> Matrix:
        return self.layer.weights

    @property
    def b(self) -> Vector:
        return self.layer.bias

    @property
    def threshold(self) -> Vector:
        return 0.0 - self.layer.bias


class Trace(NamedTuple):
    network: Network
    samples: Integers  # each row's number in the whole input, from 1
    raw: Matrix  # the rows as given
    X: Matrix  # and after normalising
    layers: tuple[LayerTrace, ...]
    targets: Matrix = np.empty((0, 0))  # (samples, outputs), if there is a loss to work out
    on_paper: bool = False  # each Z and A was rounded as it went, and so is exact as it stands
    backward: Mapping[Quantity, Matrix] = {}  # the gradients and the update, if there are any

    @property
    def output(self) -> Matrix:
        return self.layers[-1].A

    @property
    def has_loss(self) -> bool:
        return bool(self.targets.size)

    @property
    def losses(self) -> Vector:
        """The loss of each sample. On paper it comes from the rounded output, and not from Z."""
        loss, last = self.network.named_loss(), self.layers[-1]
        if self.on_paper:
            return self._worked_out(LOSSES).ravel()
        return loss.accurately(last.layer.activation, last.Z, last.A, self.targets).ravel()

    def value(self, quantity: Quantity) -> Matrix:
        """Any step's matrix. It is a field of the step's name, or else worked out from its sources."""
        if quantity in self.backward:
            return self.backward[quantity]
        own_layer = self.layers[quantity.layer - 1] if quantity.layer else None
        for record in (own_layer, self, self.network.normalize):  # which have Z, X and `divide`, for example
            if isinstance(kept := getattr(record, quantity.step.name, None), np.ndarray):
                return kept.reshape(self.shape(quantity)) if kept.ndim == 1 else kept
        return self._worked_out(quantity)

    def shape(self, quantity: Quantity) -> tuple[int, int]:
        axes, width = quantity.step.axes, self.network.width
        columns = width(quantity.layer) if "neuron" in axes else 1
        if "input" in axes:
            return width(quantity.layer - 1), columns
        return len(self.samples) if "sample" in axes else 1, columns

    def _worked_out(self, quantity: Quantity) -> Matrix:
        recipe = quantity.recipe(self.network)
        return recipe.function(*map(self.value, recipe.sources.values()))

    def only(self, rows: Sequence[int] | Integers) -> "Trace":
        """The trace of some of the samples."""
        layers = tuple(LayerTrace(each.layer, *(step[rows] for step in each[1:])) for each in self.layers)
        targets = self.targets[rows] if self.has_loss else self.targets
        samples, raw, x = self.samples[rows], self.raw[rows], self.X[rows]
        backward = {q: each[rows] if "sample" in q.step.axes else each for q, each in self.backward.items()}
        return Trace(self.network, samples, raw, x, layers, targets, self.on_paper, backward)


def joined(traces: Sequence[Trace]) -> Trace:
    """One trace from those of several blocks of samples. The last block has the totals, such as dW."""
    if len(traces) == 1:
        return traces[0]

    def stacked(records: Sequence[Trace] | Sequence[LayerTrace], *names: str) -> dict[str, Any]:
        return {name: np.concatenate([getattr(record, name) for record in records]) for name in names}

    by_layer = zip(*(trace.layers for trace in traces), strict=True)
    layers = tuple(parts[0]._replace(**stacked(parts, *LayerTrace._fields[1:])) for parts in by_layer)
    backward = {q: total for q, total in traces[-1].backward.items() if "sample" not in q.step.axes}
    for quantity in traces[0].backward.keys() - backward.keys():
        backward[quantity] = np.concatenate([trace.backward[quantity] for trace in traces])
    others = stacked(traces, "samples", "raw", "X", "targets")
    return traces[0]._replace(layers=layers, backward=backward, **others)
