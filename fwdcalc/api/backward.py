"""Giving a job its backward step. The gradients of W and b are summed as the blocks of rows go by."""

import math
from collections.abc import Iterator
from numbers import Real
from tempfile import SpooledTemporaryFile

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.backward import added_up, second_pass, updated_network, with_update
from fwdcalc.core.gradients import new
from fwdcalc.core.network import Network
from fwdcalc.core.steps import LOSS, LOSSES
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError

_IN_MEMORY = 2**24  # bytes of rows that are kept for the second pass, before they go to a file


def with_backward_wanted(network: Network, learning_rate: float | None) -> Network:
    rate = network.backward.learning_rate if learning_rate is None else checked_rate(learning_rate)
    return network._replace(backward=network.backward._replace(is_wanted=True, learning_rate=rate))


def checked_rate(rate: float) -> float:
    if not (isinstance(rate, Real) and 0 < rate < math.inf):
        raise InputError(f"--learning-rate must be a number above 0, but it is {rate}")
    return float(rate)


def with_totals(traces: Iterator[Trace], samples: int) -> Iterator[Trace]:
    """Each block with dW and db so far. The last has the update too, for which the rows are run again."""
    blocks = seen = 0
    so_far: Trace | None = None
    with SpooledTemporaryFile(_IN_MEMORY) as kept:
        for trace in traces:
            so_far, seen = added_up(trace, so_far.backward) if so_far else trace, seen + len(trace.X)
            if not trace.network.backward.learning_rate:
                yield so_far
            elif seen < samples:
                np.save(kept, trace.raw)
                np.save(kept, trace.targets)
                blocks += 1
                yield so_far
            else:
                kept.seek(0)
                earlier = ((np.load(kept), np.load(kept)) for _ in range(blocks))
                yield _with_whole_loss(with_update(so_far), earlier)


def _with_whole_loss(last: Trace, earlier: Iterator[tuple[Matrix, Matrix]]) -> Trace:
    network = updated_network(last)
    total = last.value(new(LOSSES)).sum() + sum(second_pass(network, *each).losses.sum() for each in earlier)
    loss = np.array([[total / network.named_loss().samples_divisor(network.backward.samples)]])
    return last._replace(backward={**last.backward, new(LOSS): loss})
