"""Deciding which numbers make one sample, and how many samples make one block."""

from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.network import Network
from fwdcalc.core.notation import SamplesIn
from fwdcalc.errors import InputError

MAX_BLOCK_ROWS = 1024
MAX_BLOCK_VALUES = 2**21  # of X and of each layer's Z together

Source: TypeAlias = Matrix | Path | BufferedReader


class RowOptions(NamedTuple):
    """How to read a file of samples."""

    samples_in: SamplesIn = "rows"
    insisted: bool = False  # `samples_in` is an option, which must be obeyed, and not the network's habit
    drop: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    orders: dict[frozenset[str], list[str]] | None = None  # of the headers that were read by position

    def refuse_picking(self, kind: str) -> None:
        if self.drop or self.columns:
            raise InputError(f"{kind} has no columns for {'--drop' if self.drop else '--columns'} to pick")

    def refuse_columns(self, evidence: str) -> None:
        """Refuse `--samples-in columns` for a file that plainly has a sample in each row."""
        if self.insisted and self.samples_in == "columns":
            raise InputError(f"the samples are not in columns: {evidence}", hint="use `--samples-in rows`")


def block_rows(network: Network) -> int:
    """Rows are read and run this many at a time. Another size could change a result's last bit."""
    return max(1, min(MAX_BLOCK_ROWS, MAX_BLOCK_VALUES // sum(network.sizes)))


def in_blocks(samples: Matrix, network: Network) -> Iterator[Matrix]:
    size = block_rows(network)
    for start in range(0, len(samples), size):
        yield np.ascontiguousarray(samples[start : start + size])


def as_samples(array: Array, network: Network, samples_in: SamplesIn) -> Matrix:
    """Lay out a flat list or a matrix as (samples, features)."""
    features = network.width(0)
    if array.ndim == 1:
        if len(array) > 1 and network.origin == "--set" and len(network.layers) > 1 == max(network.sizes):
            from fwdcalc.read.misfits import weights_or_layers

            raise weights_or_layers(network)
        samples = array[:, np.newaxis] if features == 1 else array[np.newaxis, :]
    else:
        samples = array.T if samples_in == "columns" else array
    if samples.shape[1] != features:
        from fwdcalc.read.misfits import misfit

        raise misfit(len(samples), samples.shape[1], network, None if array.ndim == 1 else samples_in)
    return samples
