"""Telling a copy of the problem, which is passed over, from answers that stand under one of its names."""

from functools import cached_property

import numpy as np

from fwdcalc.core.arrays import Mask, Vector
from fwdcalc.core.trace import Trace
from fwdcalc.read.answers.cells import number_answer
from fwdcalc.read.answers.rows import tokens


def are_among(known: Vector, values: Vector, decimals: list[int]) -> Mask:
    """Which values, at their decimals, are the rounding of a known number. `known` is sorted."""
    halves = 0.51 * 10.0 ** -np.minimum(12, decimals)
    return np.searchsorted(known, values - halves) < np.searchsorted(known, values + halves)


class Problem:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def is_foreign(self, text: str) -> bool:
        """Whether most numbers on a line are none of the problem's. A copy may be rounded, or have a slip."""
        answers = [each for each in map(number_answer, tokens(text)) if each and each.value is not None]
        sizes = np.abs([each.value or 0.0 for each in answers])
        are_copies = are_among(self.sizes, sizes, [max(2, each.decimals or 0) for each in answers])
        return bool(2 * (~are_copies).sum() > len(answers))

    @cached_property
    def sizes(self) -> Vector:
        """Without their signs, as a threshold is a bias negated; and with the constant 1 of a bias."""
        trace, normalize = self._trace, self._trace.network.normalize
        parts = [trace.raw, trace.X, trace.targets, np.ones(1)]
        parts += [normalize.subtract, normalize.divide] if normalize else []
        parts += [part for layer in trace.network.layers for part in (layer.weights, layer.bias)]
        sizes: Vector = np.unique(np.abs(np.concatenate([part.ravel() for part in parts])))
        return sizes
