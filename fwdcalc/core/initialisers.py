"""Ways to draw the numbers of a new network."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.random import Generator

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array
from fwdcalc.core.forward import forward
from fwdcalc.core.layer import Layer
from fwdcalc.core.loss import Loss, loss_named
from fwdcalc.core.network import Network, Targets
from fwdcalc.errors import Place

Initialiser = Literal["hand", "xavier", "kaiming", "zeros"]
MAX_DRAWS = 100
_DECIMALS = 6  # enough for any use, and short enough to read


def tenths(rng: Generator, *shape: int) -> Array:
    """Numbers from ±0.1 to ±0.9. None is zero, so each one matters to the result."""
    return rng.choice([*range(-9, 0), *range(1, 10)], shape) / 10


def hand(rng: Generator, inputs: int, neurons: int) -> Layer:
    """One-decimal numbers, for working by hand."""
    return Layer(tenths(rng, inputs, neurons), tenths(rng, neurons))


def xavier(rng: Generator, inputs: int, neurons: int) -> Layer:
    """Normal weights of variance 2 / (inputs + neurons), for sigmoid and tanh."""
    return _normal(rng, inputs, neurons, variance=2 / (inputs + neurons))


def kaiming(rng: Generator, inputs: int, neurons: int) -> Layer:
    """Normal weights of variance 2 / inputs, for ReLU."""
    return _normal(rng, inputs, neurons, variance=2 / inputs)


def zeros(rng: Generator, inputs: int, neurons: int) -> Layer:
    """All zeros, which leaves every neuron of a layer the same."""
    return Layer(np.zeros((inputs, neurons)), np.zeros(neurons))


INITIALISERS = {each.__name__: each for each in (hand, xavier, kaiming, zeros)}


def draw_network(
    sizes: Sequence[int], activations: Sequence[Activation], init: str, rng: Generator, samples: int = 1
) -> Network:
    """A new network. One for working by hand also gets some samples."""
    shapes = zip(pairwise(sizes), activations, strict=True)
    layers = tuple(INITIALISERS[init](rng, *shape)._replace(activation=g) for shape, g in shapes)
    inputs = tenths(rng, samples, sizes[0]) if init == "hand" else None
    return Network(layers, name="-".join(map(str, sizes)), inputs=inputs)


def draw_problem(
    sizes: Sequence[int], activations: Sequence[Activation], rng: Generator, samples: int = 1
) -> Network:
    """Draw numbers in tenths, if possible with no layer that gives only zeros and so leaves no work."""
    for _ in range(MAX_DRAWS):
        network = draw_network(sizes, activations, "hand", rng, samples)
        assert isinstance(network.inputs, np.ndarray)
        if all(traced.A.any() for traced in forward(network, network.inputs).layers):
            break
    return network


def with_targets(network: Network, rng: Generator, loss: Loss | None = None) -> Network:
    """Targets of 0 and 1 for its samples, and this loss, or else the one that is usual for its output."""
    assert isinstance(network.inputs, np.ndarray)
    samples, last = len(network.inputs), network.layers[-1]
    loss, rows = loss or usual_loss(last.activation), rng.integers(2, size=(samples, last.neurons))
    if last.activation.whole_row or loss.entropy == "classes":
        rows = np.eye(last.neurons, dtype=int)[rng.integers(last.neurons, size=samples)]
    return network._replace(loss=loss, targets=Targets(rows.astype(float), False, Place("the targets")))


def usual_loss(last: Activation) -> Loss:
    return loss_named("cross_entropy" if last.whole_row else "half_sse")


def _normal(rng: Generator, inputs: int, neurons: int, variance: float) -> Layer:
    return Layer(rng.normal(0, variance**0.5, (inputs, neurons)).round(_DECIMALS), np.zeros(neurons))
