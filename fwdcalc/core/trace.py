"""A trace is the record of one forward pass. Everything that fwdcalc shows or marks comes from one."""

from typing import NamedTuple

from fwdcalc.core.arrays import Array, Integers, Matrix
from fwdcalc.core.network import Layer, Network
from fwdcalc.core.quantities import Quantity


class LayerTrace(NamedTuple):
    layer: Layer
    inputs: Matrix  # (samples, inputs)
    XW: Matrix  # (samples, neurons), as are Z and A
    Z: Matrix
    A: Matrix


class Trace(NamedTuple):
    network: Network
    samples: Integers  # each row's number in the whole input, from 1
    raw: Matrix  # the rows as given
    X: Matrix  # and after normalising
    layers: tuple[LayerTrace, ...]

    @property
    def output(self) -> Matrix:
        return self.layers[-1].A

    def value(self, quantity: Quantity) -> Array:
        if quantity.kind == "X":
            return self.X
        step = self.layers[quantity.layer - 1]
        values = {"W": step.layer.weights, "b": step.layer.bias, "XW": step.XW, "Z": step.Z, "A": step.A}
        return values[quantity.kind]

    def only(self, rows: list[int]) -> "Trace":
        """The trace of some of the samples."""
        layers = tuple(LayerTrace(step.layer, *(values[rows] for values in step[1:])) for step in self.layers)
        return Trace(self.network, self.samples[rows], self.raw[rows], self.X[rows], layers)
