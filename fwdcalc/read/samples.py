"""Deciding which numbers make one sample."""

from itertools import pairwise

import numpy as np

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.network import Network, other_layout
from fwdcalc.errors import InputError, counted

BLOCK = 1024  # rows are read and run this many at a time; another size could change a result's last bit


def as_samples(array: Array, network: Network) -> Matrix:
    """Lay out a flat list or a matrix as (samples, features)."""
    features = network.sizes[0]
    if array.ndim == 1:
        samples = array[:, np.newaxis] if features == 1 else array[np.newaxis, :]
    else:
        samples = array.T if network.samples_in == "columns" else array
    if samples.shape[1] != features:
        raise misfit(samples.shape, network, flat=array.ndim == 1)
    return samples


def misfit(shape: tuple[int, ...], network: Network, flat: bool = False) -> InputError:
    """The error for samples of the wrong length, with whichever other layout would have fitted."""
    samples, given = shape
    first = network.layers[0]
    ways = []
    if samples == first.inputs and not flat:
        other = "rows" if network.samples_in == "columns" else "columns"
        ways.append(f"if each {other[:-1]} is a sample, use `--samples-in {other}` or `samples_in: {other}`")
    if given == first.neurons and _chains_transposed(network):
        other, row = other_layout(network.weight_rows)
        ways.append(f"if each row of the weights is {row}, set `weight_rows: {other}`")
    if flat and given == 2 * first.inputs:
        ways.append("put `;` between samples, and write a decimal comma as a point")
    return InputError(
        f"each sample has {counted(given, 'value')}, "
        f"but layer 1 has weights for {counted(first.inputs, 'input')}",
        detail=f"X {shape} @ W1 {first.weights.shape}: {given} ≠ {first.inputs}",
        hint="; ".join(ways) or f"give {counted(first.inputs, 'number')} for each sample",
    )


def _chains_transposed(network: Network) -> bool:
    return all(before.inputs == after.neurons for before, after in pairwise(network.layers))
