"""The same pass the slow way, one sample and one neuron at a time, as a check on the matrices.

Each step starts from the step before it that was just checked, so a disagreement names the cell
where it arose, and the allowance for rounding error stays tight however deep the network is.
"""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from fwdcalc.core import scalar
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.expression import Symbol
from fwdcalc.core.layer import Layer
from fwdcalc.core.steps import LOSSES, A, Quantity, Z
from fwdcalc.core.trace import Trace

EPSILON = float(np.finfo(float).eps)


class Disagreement(NamedTuple):
    cell: str  # Z1, sample 2, neuron 3
    by_matrix: float
    by_loop: float


class LoopCheck(NamedTuple):
    values: int = 0
    max_difference: float = 0.0
    disagreement: Disagreement | None = None  # the first

    @property
    def agrees(self) -> bool:
        return self.disagreement is None

    def after(self, earlier: "LoopCheck | None") -> "LoopCheck":
        """One result for two steps, or for two blocks of rows."""
        values, largest, first = earlier or LoopCheck()
        return LoopCheck(values + self.values, max(largest, self.max_difference), first or self.disagreement)

    def __str__(self) -> str:
        if self.disagreement is None:
            difference = f"{self.max_difference:.0e}" if self.max_difference else "0"
            return f"Loop check: all {self.values:,} values agree; largest difference {difference}"
        cell, by_matrix, by_loop = self.disagreement
        return f"Loop check failed at {cell}: the matrices give {by_matrix!r}, but the loop gives {by_loop!r}"


def loop_z(layer: Layer, inputs: Matrix) -> Matrix:
    """Each neuron's z: the dot product of the sample with that neuron's column of W, plus its bias."""
    neurons = [(layer.weights[:, j].copy(), float(layer.bias[j])) for j in range(layer.neurons)]
    return np.array([[x.dot(w) + b for w, b in neurons] for x in inputs])


def loop_a(layer: Layer, z_values: Matrix) -> Matrix:
    """Each neuron's a, from its z."""
    if layer.activation.is_own:
        from fwdcalc.core.own_activation import value_at

        g: Callable[..., Any] = partial(value_at, layer.activation.term(Symbol("z")))
    else:
        g = partial(getattr(scalar, layer.activation.name), **layer.activation.settings)
    if layer.activation.whole_row:
        return np.array([g(row) for row in z_values.tolist()])
    return np.array([[g(z) for z in row] for row in z_values.tolist()])


def loop_losses(trace: Trace) -> Matrix:
    """Each sample's loss, one output at a time."""
    loss, last = trace.network.named_loss(), trace.layers[-1]
    losses, source = [], loss.logs_from(last.layer.activation)
    for z, outputs, targets in zip(last.Z.tolist(), last.A.tolist(), trace.targets.tolist(), strict=True):
        terms = []
        for j, (a, t) in enumerate(zip(outputs, targets, strict=True)):
            if not loss.entropy:
                terms.append(abs(a - t) ** loss.power)
            if loss.entropy and t != 0:
                terms.append(-t * scalar.log_probability(source, z, j, a, True))
            if loss.entropy == "binary" and t != 1:
                terms.append((t - 1) * scalar.log_probability(source, z, j, a, False))
        losses.append([math.fsum(terms) / loss.divisor(len(outputs))])
    return np.array(losses)


def check_by_loop(trace: Trace) -> LoopCheck:
    """Recompute every Z and A of a trace, and compare."""
    checks = []
    inputs = trace.X
    for number, (layer, traced) in enumerate(zip(trace.network.layers, trace.layers, strict=True), 1):
        if layer.activation.has_jumps:
            inputs = traced.inputs  # the same without their float noise, which could break a tie
        # Two float sums of the same n terms differ by at most (n + 2) ε times the terms' total size.
        # Twice that leaves room for a threshold's z to have had its noise removed.
        size = (EPSILON * np.abs(inputs)) @ np.abs(layer.weights) + EPSILON * np.abs(layer.bias)
        z_allowance = 2 * (layer.inputs + 2) * size + np.finfo(float).tiny
        # The user's own formula may magnify the last bit of an exp, as none of the catalogue does.
        share = 1e-9 if layer.activation.is_own else (layer.neurons + 16) * EPSILON
        a_allowance = share * np.maximum(1.0, np.abs(traced.A))
        checks.append(compared(trace, Quantity(Z, number), traced.Z, loop_z(layer, inputs), z_allowance))
        checks.append(compared(trace, Quantity(A, number), traced.A, loop_a(layer, traced.Z), a_allowance))
        inputs = traced.A
    if trace.has_loss:
        losses = trace.losses[:, np.newaxis]
        checks.append(compared(trace, LOSSES, losses, loop_losses(trace), 1e-12 * np.maximum(1.0, losses)))
    return reduce(lambda earlier, check: check.after(earlier), checks)


def compared(trace: Trace, of: Quantity, by_matrix: Matrix, by_loop: Matrix, allowance: Matrix) -> LoopCheck:
    """The check of one step, with its first cell that differs by more than its allowance."""
    difference = np.abs(by_matrix - by_loop)
    beyond, first = np.argwhere(~(difference <= allowance)), None  # so NaN is beyond it too
    if len(beyond):
        row, column = beyond[0]
        number = trace.samples[row] if "sample" in of.step.axes else row + 1
        cell = trace.network.notation.cell_name(of, number, column + 1)
        first = Disagreement(cell, float(by_matrix[row, column]), float(by_loop[row, column]))
    return LoopCheck(difference.size, float(difference.max()), first)
