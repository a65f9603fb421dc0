"""Giving a job its loss, and each of its samples a target."""

from os import PathLike
from pathlib import Path
from typing import get_args

import numpy as np

from fwdcalc.api.arguments import one_of
from fwdcalc.core.loss import Loss, Reduction, loss_named
from fwdcalc.core.network import Network
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, counted, listed
from fwdcalc.read.targets import target_rows, targets_given


def with_loss(network: Network, loss: str | None, targets: object) -> Network:
    """The network with this loss and these targets."""
    if targets is not None:
        given = targets_given(Path(targets) if isinstance(targets, PathLike) else targets, network)
        network = network._replace(targets=given, files=(*network.files, *given.files))
    if loss is not None:
        network = network._replace(loss=loss_given(loss))
    network.require_loss()
    return network


def loss_given(text: str) -> Loss:
    """`sse:sum` adds the samples' losses up."""
    name, _, reduction = text.partition(":")
    one_of("loss's reduction", reduction or None, get_args(Reduction))
    return loss_named(name)._replace(reduction="sum" if reduction == "sum" else "mean")


class TargetRows:
    def __init__(self, network: Network, one_sample: bool, inputs_in_columns: bool) -> None:
        assert network.loss and network.targets
        self._loss, self._place = network.loss, network.targets.place
        network.loss.refuse_unlike_keras(network.layers[-1].activation)
        self.rows = target_rows(network.targets, network.loss, network, one_sample, inputs_in_columns)

    def added_to(self, trace: Trace) -> Trace:
        if trace.samples[-1] > len(self.rows):
            raise self._miscounted("more")
        trace = trace._replace(targets=self.rows[trace.samples - 1])
        for row in np.flatnonzero(~np.isfinite(trace.losses)):
            a, t = (listed(f"{each:.6g}" for each in values[row]) for values in (trace.output, trace.targets))
            message = f"the {self._loss.name} of sample {trace.samples[row]} has no finite value"
            hint = "an entropy needs probabilities: end with sigmoid or softmax, or with linear for logits"
            detail = f"its output is {a}, and should be {t}"
            raise InputError(message, detail=detail, hint=hint if self._loss.entropy else "")
        return trace

    def refuse_spare(self, samples: int) -> None:
        if samples < len(self.rows):
            raise self._miscounted(f"{samples:,}")

    def _miscounted(self, samples: str) -> InputError:
        message = f"the targets are for {counted(len(self.rows), 'sample')}, but the input has {samples}"
        return InputError(message, self._place, hint="give each sample its own")
