"""Drawing a problem's numbers: tenths, small whole numbers, or inputs for a teacher's weights."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Vector
from fwdcalc.core.initialisers import draw_network
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network

Draw = Callable[[Generator], Network]  # with its inputs

SMALL = 3  # the largest whole number drawn, and the largest input that is taken for a mere number
_FEWEST_CHOICES = 8  # for one input


def in_tenths(sizes: Sequence[int], activations: Sequence[Activation], samples: int) -> Draw:
    return lambda rng: draw_network(sizes, activations, "hand", rng, samples)


def in_whole_numbers(sizes: Sequence[int], activations: Sequence[Activation], samples: int) -> Draw:
    """Draw small whole numbers, and no zero. An S-shaped curve needs smaller ones."""
    largest = SMALL - any(each.flat_beyond or each.whole_row for each in activations)
    choices = np.array([*range(-largest, 0), *range(1, largest + 1)], float)

    def draw(rng: Generator) -> Network:
        layers = tuple(
            Layer(rng.choice(choices, shape), rng.choice(choices, shape[1]), activation)
            for shape, activation in zip(pairwise(sizes), activations, strict=True)
        )
        return Network(layers, inputs=rng.choice(choices, (samples, sizes[0])))

    return draw


def inputs_for(network: Network, samples: int, integers: bool) -> Draw:
    choices = [_round_numbers(*_range(network, each), integers) for each in range(network.width(0))]
    return lambda rng: network._replace(inputs=np.column_stack([rng.choice(c, samples) for c in choices]))


def _range(network: Network, feature: int) -> tuple[float, float]:
    """Where an input plausibly lies, going by its scaling, or else its examples, or else its weights."""
    examples = network.inputs[:, feature].tolist() if isinstance(network.inputs, np.ndarray) else []
    if network.normalize:
        centre, reach = network.normalize.subtract[feature], abs(network.normalize.divide[feature])
        low = centre - reach if centre < 0 else max(0, centre - reach)  # a length or a pixel is never below 0
        return min([low, *examples]), max([centre + reach, *examples])
    size = max(map(abs, examples), default=0)
    if not size:  # then the input times a weight is to be about 1
        weight = np.abs(network.layers[0].weights[feature]).mean()
        size = 10.0 ** round(-math.log10(np.clip(2 * weight, 1e-6, 1e6))) if weight else 1.0
    size = 0.9 if 0.1 <= size <= 1 else size
    is_a_measure = examples and min(examples) >= 0 and (network.features or size > SMALL)
    return (min(examples) / 2, max(size, 1.5 * max(examples))) if is_a_measure else (-size, size)


def _round_numbers(low: float, high: float, integers: bool) -> Vector:
    """The numbers in a range, but for 0, with as few digits as leave some choice."""
    power = math.floor(math.log10(max(high - low, 1e-12 * abs(high)) / _FEWEST_CHOICES))
    if integers and power < 0:
        power, low, high = 0, min(low, -SMALL) if low < 0 else low, max(high, max(low, 0) + SMALL)
    first, last = math.ceil(low / 10.0**power - 1e-9), math.floor(high / 10.0**power + 1e-9)
    return np.array([float(f"{count}e{power}") for count in range(first, last + 1) if count])
