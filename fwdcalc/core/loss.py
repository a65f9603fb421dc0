"""The loss: one number for how far the output is from its targets."""

import re
from typing import Literal, NamedTuple

import numpy as np

from fwdcalc.core import functions
from fwdcalc.core.activations import LINEAR, Activation, activation_named, letters_of
from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.expression import ONE, ZERO, Expression, Number, Operation, add, multiply, subtract
from fwdcalc.errors import InputError, quoted, suggestion

Reduction = Literal["mean", "sum"]
_TO_PROBABILITIES = {"classes": "softmax", "binary": "sigmoid"}  # what makes probabilities for each entropy


class Loss(NamedTuple):
    name: str
    power: Literal[1, 2] = 2  # of each output's distance from its target, unless this is an entropy
    how_combined: Literal["the sum", "the mean", "half the sum"] = "the sum"  # of a sample's terms
    entropy: Literal["", "classes", "binary"] = ""  # of one choice among classes, or of yes and no
    aliases: tuple[str, ...] = ()
    reduction: Reduction = "mean"  # how the samples' losses make the loss
    keras_name: str = ""  # what it was called, if that was Keras's name for an entropy

    def term(self, a: Expression, t: Expression) -> Expression:
        """What one output adds to its sample's loss. A target of 1 or 0 leaves one half of an entropy."""
        if not self.entropy:
            gap = subtract(a, t)
            return Operation("abs", (gap,)) if self.power == 1 else Operation("^", (gap, Number("2")))
        yes, no = Operation("ln", (a,)), Operation("ln", (subtract(ONE, a),))
        if t == ONE:
            return Operation("-", (yes,))
        if self.entropy == "classes":
            return ZERO if t == ZERO else Operation("-", (multiply(t, yes),))
        both = add(multiply(t, yes), multiply(subtract(ONE, t), no))
        return Operation("-", (no if t == ZERO else both,))

    def divisor(self, outputs: int) -> int:
        """What the sum of a sample's terms is divided by."""
        return {"the sum": 1, "the mean": outputs, "half the sum": 2}[self.how_combined]

    def to_probabilities(self, last: Activation) -> Activation | None:
        """The function that makes an entropy's probabilities from the output, if it is not those already."""
        if self.entropy and last == LINEAR:  # the outputs are logits
            return activation_named(_TO_PROBABILITIES[self.entropy])
        if self.entropy and last.whole_row and not last.probability:  # they are logarithms
            return Activation(np.exp, "exp(z)", torch="")
        return None

    def logs_from(self, last: Activation) -> Literal["softmax", "sigmoid", "output"]:
        """How ln p is best found. From z it stays accurate where a float would make p itself 0 or 1."""
        g = self.to_probabilities(last) or last
        if self.entropy and (last.whole_row or g.whole_row):
            return "softmax"
        return "sigmoid" if self.entropy and g.probability else "output"

    @np.errstate(all="ignore")
    def of_each_sample(self, a: Array, targets: Matrix) -> Array:
        """Each sample's loss, in a column, straight from the formula. For an entropy `a` is p."""
        if not self.entropy:
            return self._combined(np.abs(a - targets) ** self.power)
        p = np.where((a >= 0) & (a <= 1), a, np.nan)
        return self._entropies(np.log(p), np.log1p(-p), targets)

    @np.errstate(all="ignore")
    def accurately(self, last: Activation, z: Matrix, a: Matrix, targets: Matrix) -> Matrix:
        """Each sample's loss, in a column, and finite even if the output is very wrong."""
        source = self.logs_from(last)
        if source == "sigmoid":
            return self._entropies(-functions.softplus(-z), -functions.softplus(z), targets)
        if source == "softmax":
            log_p = functions.log_softmax(z)
            return self._entropies(log_p, np.log(-np.expm1(log_p)), targets)
        return self.of_each_sample(a, targets)

    def of_all(self, losses: Array) -> Array:
        return losses.sum(axis=-2, keepdims=True) / self.samples_divisor(losses.shape[-2])

    def samples_divisor(self, samples: int) -> int:
        return samples if self.reduction == "mean" else 1

    def refuse_unlike_keras(self, last: Activation) -> None:
        """After other activations Keras clips or rescales the outputs, and its backends disagree on how."""
        if self.keras_name and last != activation_named(wanted := _TO_PROBABILITIES[self.entropy]):
            message = f"after {last.name}, Keras's {self.keras_name} is not the entropy that fwdcalc works"
            hint = f"end with {wanted}; or name the loss {self.name}, which takes linear outputs as logits"
            raise InputError(message, hint=f"{hint}, as Keras does with from_logits=True")

    def _entropies(self, log_p: Array, log_not_p: Array, targets: Matrix) -> Array:
        terms = np.where(targets == 0, 0.0, -targets * log_p)  # 0 × ln 0 counts as 0
        if self.entropy == "binary":
            terms = terms + np.where(targets == 1, 0.0, (targets - 1) * log_not_p)
        return self._combined(terms)

    def _combined(self, terms: Array) -> Array:
        return terms.sum(axis=-1, keepdims=True) / self.divisor(terms.shape[-1])


_CATEGORICAL = ("categorical_crossentropy", "sparse_categorical_crossentropy")
CATALOGUE = (
    Loss("mse", how_combined="the mean", aliases=("mean_squared_error",)),
    Loss("mae", power=1, how_combined="the mean", aliases=("mean_absolute_error", "l1")),
    Loss("sse"),
    Loss("half_sse", how_combined="half the sum"),
    Loss("cross_entropy", entropy="classes", aliases=_CATEGORICAL),
    Loss("binary_cross_entropy", how_combined="the mean", entropy="binary", aliases=("bce",)),
)


def loss_named(name: str) -> Loss:
    """Look a loss up. Keras's own names have `crossentropy` as one word, after `binary` or `categorical`."""
    is_keras = re.search("[Cc]rossentropy", name) and letters_of(name) != "crossentropy"
    for loss in CATALOGUE:
        if letters_of(name) in map(letters_of, (loss.name, *loss.aliases)):
            return loss._replace(keras_name=name) if is_keras else loss
    raise InputError(f"unknown loss {quoted(name)}", hint=suggestion(name, (loss.name for loss in CATALOGUE)))
