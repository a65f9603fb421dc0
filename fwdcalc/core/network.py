"""A network is a chain of dense layers.

Inside fwdcalc there is one layout: a row of X is a sample, and a column of W is a neuron.
Files in another layout are converted once, on reading.
"""

from pathlib import Path
from typing import Literal, NamedTuple

from fwdcalc.core.activations import LINEAR, Activation
from fwdcalc.core.arrays import Matrix, Vector

WeightRows = Literal["inputs", "neurons"]
SamplesIn = Literal["rows", "columns"]


def other_layout(weight_rows: WeightRows | None) -> tuple[WeightRows, str]:
    """The opposite setting, and what each row of W is under it. An unstated one means `inputs`."""
    return ("inputs", "an input") if weight_rows == "neurons" else ("neurons", "a neuron")


class Layer(NamedTuple):
    weights: Matrix  # (inputs, neurons)
    bias: Vector  # (neurons,)
    activation: Activation = LINEAR
    name: str = ""

    @property
    def inputs(self) -> int:
        return int(self.weights.shape[0])

    @property
    def neurons(self) -> int:
        return int(self.weights.shape[1])

    @property
    def parameters(self) -> int:
        return self.weights.size + self.bias.size

    @property
    def is_transposable(self) -> bool:
        """Whether W would also fit the other way round, and give other results."""
        return self.inputs == self.neurons and bool((self.weights != self.weights.T).any())

    @property
    def hand_sized(self) -> bool:
        """Whether a person could work this layer's sums on paper."""
        return self.inputs <= 64


class Normalize(NamedTuple):
    """X = (raw - subtract) / divide, with one number of each for every feature."""

    subtract: Vector
    divide: Vector

    def __call__(self, raw: Matrix) -> Matrix:
        return (raw - self.subtract if self.subtract.any() else raw) / self.divide


class Network(NamedTuple):
    layers: tuple[Layer, ...]
    name: str = "network"
    description: str = ""
    features: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    normalize: Normalize | None = None
    inputs: Matrix | Path | None = None  # raw samples in rows, or a file of them
    weight_rows: WeightRows | None = "inputs"  # how the file wrote W; None if it did not say
    samples_in: SamplesIn = "rows"  # how people write inputs and answers for this network
    files: tuple[Path, ...] = ()  # every file that it consists of

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of inputs, then each layer's number of neurons."""
        return (self.layers[0].inputs, *(layer.neurons for layer in self.layers))

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.features or tuple(f"x{number}" for number in range(1, self.sizes[0] + 1))

    def labels(self, layer: int) -> tuple[str, ...]:
        """The names of a layer's neurons; layer 0 is the inputs."""
        if layer == 0:
            return self.feature_names
        if layer == len(self.layers) and len(self.classes) == self.sizes[-1]:
            return self.classes
        return tuple(f"n{number}" for number in range(1, self.sizes[layer] + 1))

    @property
    def layout_is_ambiguous(self) -> bool:
        """Whether the file's weights would also fit the other way round, with other results."""
        return (
            self.weight_rows is None
            and all(layer.inputs == layer.neurons for layer in self.layers)
            and any(layer.is_transposable for layer in self.layers)
        )
