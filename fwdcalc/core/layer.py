"""One dense layer: its weights, its bias and its activation."""

from typing import Literal, NamedTuple

import numpy as np

from fwdcalc.core.activations import LINEAR, Activation
from fwdcalc.core.arrays import Matrix, Vector

# How a book writes the bias: by itself; as each neuron's first or last weight, on a constant input of 1;
# or as a threshold, which is subtracted.
BiasForm = Literal["apart", "first", "last", "threshold"]


class Layer(NamedTuple):
    weights: Matrix  # (inputs, neurons)
    bias: Vector  # (neurons,)
    activation: Activation = LINEAR
    name: str = ""
    bias_form: BiasForm = "apart"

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
    def holds_bias(self) -> bool:
        """Whether the bias is written among the weights."""
        return self.bias_form in ("first", "last")

    @property
    def compares(self) -> bool:
        """Whether a neuron only sets its sum of products against its threshold, as a perceptron does."""
        return self.bias_form == "threshold" and self.activation.is_step

    @property
    def bias_word(self) -> str:
        return "threshold" if self.bias_form == "threshold" else "bias"

    @property
    def bias_sign(self) -> int:
        """What the bias is multiplied by, to give the number that the book has."""
        return -1 if self.bias_form == "threshold" else 1

    @property
    def written_weights(self) -> Matrix:
        """W, with a row for the bias if it is written there."""
        if not self.holds_bias:
            return self.weights
        return np.insert(self.weights, 0 if self.bias_form == "first" else self.inputs, self.bias, axis=0)

    def with_written_weights(self, matrix: Matrix) -> "Layer":
        if not self.holds_bias:
            return self._replace(weights=np.ascontiguousarray(matrix))
        bias, weights = (matrix[0], matrix[1:]) if self.bias_form == "first" else (matrix[-1], matrix[:-1])
        return self._replace(weights=np.ascontiguousarray(weights), bias=bias.copy())

    @property
    def is_transposable(self) -> bool:
        """Whether W would also fit the other way round, and give other results."""
        written = self.written_weights
        return len(written) == self.neurons and bool((written != written.T).any())

    @property
    def hand_sized(self) -> bool:
        """Whether a person could work this layer's sums on paper."""
        return self.inputs <= 64 and self.weights.size <= 10_000

    @property
    def is_kept_exact(self) -> bool:
        """Whether float noise in its sums is worth removing: a reader would notice, or a threshold would."""
        return self.hand_sized or self.activation.has_jumps
