"""The loss: one number for how far the output is from its targets. It is the last step."""

from typing import Literal, NamedTuple

import numpy as np

from fwdcalc.core import functions
from fwdcalc.core.activations import LINEAR, Activation, letters_of
from fwdcalc.core.arrays import Matrix, Vector
from fwdcalc.errors import InputError, quoted, suggestion

Reduction = Literal["mean", "sum"]


class Loss(NamedTuple):
    name: str
    power: int = 2  # of each output's distance from its target, unless this is an entropy
    mean: bool = False  # a sample's terms are averaged, and not added up
    half: bool = False
    entropy: Literal["", "classes", "binary"] = ""  # of one choice among classes, or of yes and no
    aliases: tuple[str, ...] = ()
    reduction: Reduction = "mean"  # of the samples' losses
    keras_name: str = ""  # what it was called, if that was Keras's name for an entropy

    def refuse_unlike_keras(self, activation: Activation) -> None:
        """After other activations Keras clips or rescales the outputs, and its backends disagree on how."""
        if self.keras_name and not (
            activation.probability and activation.whole_row == (self.entropy == "classes")
        ):
            raise InputError(
                f"after {activation.name}, Keras's {self.keras_name} is not the entropy that fwdcalc works",
                hint=f"end with {'softmax' if self.entropy == 'classes' else 'sigmoid'}; or name the loss "
                f"{self.name}, which takes linear outputs as logits, as Keras does with from_logits=True",
            )

    @property
    def how_combined(self) -> str:
        """A sample's terms, in words."""
        return "the mean" if self.mean else "half the sum" if self.half else "the sum"

    def divisor(self, outputs: int) -> int:
        """Of the sum of a sample's terms."""
        return outputs if self.mean else 2 if self.half else 1

    def takes_logits(self, activation: Activation) -> bool:
        """Whether the output must first be made into probabilities."""
        return bool(self.entropy) and activation == LINEAR

    def logs_from(self, activation: Activation) -> Literal["softmax", "sigmoid", "output"]:
        """How ln p is found. From z it stays accurate where a float would make p itself 0 or 1."""
        if activation.whole_row or (activation == LINEAR and self.entropy == "classes"):
            return "softmax"
        return "sigmoid" if activation.probability or activation == LINEAR else "output"

    def reduced(self, total: float, samples: int) -> float:
        return total / samples if self.reduction == "mean" else total


LOSSES = (
    Loss("mse", mean=True, aliases=("mean_squared_error",)),
    Loss("mae", power=1, mean=True, aliases=("mean_absolute_error", "l1")),
    Loss("sse"),
    Loss("half_sse", half=True),
    Loss("cross_entropy", entropy="classes", aliases=("categorical_crossentropy",)),
    Loss("binary_cross_entropy", mean=True, entropy="binary", aliases=("bce",)),
)


def loss_named(name: str) -> Loss:
    for loss in LOSSES:
        if letters_of(name) in map(letters_of, (loss.name, *loss.aliases)):
            is_keras = letters_of(name).endswith("ycrossentropy") or letters_of(name).startswith(
                "categorical"
            )
            return loss._replace(keras_name=name) if is_keras and "rossentropy" in name else loss
    raise InputError(f"unknown loss {quoted(name)}", hint=suggestion(name, (loss.name for loss in LOSSES)))


def log_probabilities(loss: Loss, activation: Activation, z: Matrix, a: Matrix) -> tuple[Matrix, Matrix]:
    """ln p and ln (1 - p), for each output."""
    source = loss.logs_from(activation)
    if source == "sigmoid":
        return -functions.softplus(-z), -functions.softplus(z)
    if source == "softmax":
        log_p = functions.log_softmax(z)
        return log_p, np.log(-np.expm1(log_p))
    is_probability = (a >= 0) & (a <= 1)
    return np.where(is_probability, np.log(a), np.nan), np.where(is_probability, np.log1p(-a), np.nan)


@np.errstate(all="ignore")
def loss_terms(loss: Loss, activation: Activation, z: Matrix, a: Matrix, targets: Matrix) -> Matrix:
    """What each output adds to its sample's loss: (samples, outputs)."""
    if not loss.entropy:
        return np.abs(a - targets) ** loss.power
    return entropy_terms(loss, *log_probabilities(loss, activation, z, a), targets)


def entropy_terms(loss: Loss, log_p: Matrix, log_q: Matrix, targets: Matrix) -> Matrix:
    """From ln p and ln (1 - p)."""
    terms = np.where(targets == 0, 0.0, -targets * log_p)  # 0 × ln 0 counts as 0
    return terms + np.where(targets == 1, 0.0, (targets - 1) * log_q) if loss.entropy == "binary" else terms


@np.errstate(all="ignore")
def probabilities(loss: Loss, activation: Activation, z: Matrix, a: Matrix) -> Matrix:
    """The p of an entropy: the output itself, unless that is a logit or a logarithm."""
    if loss.takes_logits(activation):
        return np.exp(log_probabilities(loss, activation, z, a)[0])
    return np.exp(a) if activation.whole_row and not activation.probability else a


def sample_losses(loss: Loss, terms: Matrix) -> Vector:
    losses: Vector = terms.sum(axis=-1) / loss.divisor(terms.shape[-1])
    return losses
