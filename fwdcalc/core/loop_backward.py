"""The gradients again, one weight at a time, with derivatives written apart from those of the matrices.

As in loop.py, each step starts from the one before it, which has just been checked.
"""

import math
from collections.abc import Iterator
from functools import reduce

import numpy as np

from fwdcalc.core import scalar
from fwdcalc.core.activations import LINEAR, Activation
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.expression import Symbol
from fwdcalc.core.gradients import DA, DB, DW, DX, DZ
from fwdcalc.core.loop import LoopCheck, compared
from fwdcalc.core.own_activation import value_at
from fwdcalc.core.slopes import slope_of
from fwdcalc.core.steps import Quantity
from fwdcalc.core.trace import Trace


def check_gradients(trace: Trace) -> LoopCheck:
    checks = []
    for quantity, by_loop, size in _by_loop(trace):
        by_matrix = trace.value(quantity)
        checks.append(compared(trace, quantity, by_matrix, by_loop, 1e-9 * abs(by_matrix) + 1e-12 * size))
    return reduce(lambda earlier, check: check.after(earlier), checks)


def _by_loop(trace: Trace) -> Iterator[tuple[Quantity, Matrix, Matrix]]:
    """Each gradient, with the size of the terms that made it."""
    depth, last = len(trace.layers), trace.layers[-1]
    da = np.array([_of_the_loss(trace, row) for row in range(len(trace.X))])
    yield Quantity(DA, depth), da, 1 + abs(last.A)
    for number, traced in reversed(list(enumerate(trace.layers, 1))):
        da, dz = trace.value(Quantity(DA, number)), trace.value(Quantity(DZ, number))
        rows = zip(traced.Z.tolist(), da.tolist(), strict=True)
        by_loop = np.array([_dz(traced.layer.activation, *row) for row in rows])
        yield Quantity(DZ, number), by_loop, abs(da).max(axis=1, keepdims=True)

        by_neuron, by_input = dz.T.copy(), traced.inputs.T.copy()  # each has a value for every sample
        dw = np.array([[x.dot(d) for d in by_neuron] for x in by_input])
        yield Quantity(DW, number), dw, abs(by_input) @ abs(dz)
        yield Quantity(DB, number), np.array([[*map(math.fsum, by_neuron)]]), abs(dz).sum(axis=0)

        if (before := Quantity(DA, number - 1) if number > 1 else DX) in trace.backward:
            yield before, np.array([[d.dot(w) for w in traced.W] for d in dz]), abs(dz) @ abs(traced.W.T)


def _of_the_loss(trace: Trace, row: int) -> list[float]:
    """How the loss changes with each output of one sample."""
    loss, last = trace.network.loss, trace.layers[-1]
    if not loss:
        return [1.0]
    z, outputs, targets = last.Z[row].tolist(), last.A[row].tolist(), trace.targets[row].tolist()
    g, slopes = last.layer.activation, []

    def probability(j: int, of_yes: bool) -> float:
        """p, or else 1 - p."""
        if (source := loss.logs_from(g)) == "output":
            return float(outputs[j] if of_yes else 1 - outputs[j])
        return math.exp(scalar.log_probability(source, z, j, outputs[j], of_yes))

    for j, (a, t) in enumerate(zip(outputs, targets, strict=True)):
        if not loss.entropy:
            slopes.append(2 * (a - t) if loss.power == 2 else scalar.sign(a - t, 0.0))
        elif g == LINEAR:
            slopes.append(probability(j, True) * (math.fsum(targets) if loss.entropy == "classes" else 1) - t)
        else:
            p = probability(j, True)
            of_no = (1 - t) / probability(j, False) if loss.entropy == "binary" and t != 1 else 0.0
            if loss.to_probabilities(g):  # the output is ln p, so each part is p times as much
                slopes.append(of_no * p - t)
            else:  # (1 - t) / (1 - p) - t / p, without a part whose top is 0
                slopes.append(of_no - t / p if t else of_no)
    among = loss.divisor(len(outputs)) * loss.samples_divisor(trace.network.backward.samples)
    return [each / among for each in slopes]


def _dz(g: Activation, z: list[float], da: list[float]) -> list[float]:
    """The dZ of one sample. A softmax is taken the long way: each z moves each a."""
    if g.is_own:
        slope = slope_of(g).term(Symbol("z"))
        return [d * value_at(slope, each) for d, each in zip(da, z, strict=True)]
    if not g.whole_row:
        return [d * scalar.SLOPES[g.name](each, g.value) for d, each in zip(da, z, strict=True)]
    p = scalar.softmax(z)
    by_log = [d * each for d, each in zip(da, p, strict=True)] if g.probability else da
    return [math.fsum(d * ((k == j) - p[j]) for k, d in enumerate(by_log)) for j in range(len(z))]
