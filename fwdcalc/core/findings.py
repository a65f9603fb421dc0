"""What looks unhealthy in a network. Each check is a function, whose name is the finding's id."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fwdcalc.core.activations import LINEAR
from fwdcalc.core.checked import Overflow
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network
from fwdcalc.core.statistics import Statistics, flat_beyond
from fwdcalc.core.steps import WEIGHTS, Z
from fwdcalc.errors import counted, listed


class Finding(NamedTuple):
    layer: int
    evidence: str
    remedy: str
    equivalent: Layer | None = None  # one layer that does the work of several
    id: str = ""  # of the check that found it

    @property
    def message(self) -> str:
        return f"{self.evidence} {self.remedy}"


class Survey(NamedTuple):
    """A network, and what was seen as its inputs went through it."""

    network: Network
    statistics: Statistics
    overflow: Overflow | None  # what stopped the pass, if anything did

    @property
    def samples(self) -> int:
        return self.statistics.X.count

    @property
    def z(self) -> str:
        return self.network.notation.symbol(Z)

    @property
    def layers(self) -> Iterator[tuple[int, Layer]]:
        return enumerate(self.network.layers, 1)


def identical_neurons(survey: Survey) -> Iterator[Finding]:
    for number, layer in survey.layers:
        alike = defaultdict(list)
        for neuron, numbers in enumerate(np.vstack([layer.weights, layer.bias]).T + 0.0, 1):
            alike[numbers.tobytes()].append(neuron)
        twins = max(alike.values(), key=len)
        if len(twins) > 1:
            evidence = f"Neurons {listed(twins)} have the same weights and bias, so they always agree."
            yield Finding(number, evidence, "Start from random weights, as `fwdcalc new --init xavier` does.")


def constant_output(survey: Survey) -> Iterator[Finding]:
    last, inputs, output = len(survey.network.layers), survey.statistics.X, survey.statistics.layers[-1].A
    for number, layer in survey.layers:
        if not layer.weights.any():
            evidence = f"Every weight of layer {number} is 0, so no input can change the output."
            yield Finding(last, evidence, "Give it weights that are not zero.")
            return
    # A few samples can well fall on the same side of a threshold.
    enough = 8 if any(layer.activation.is_step for _, layer in survey.layers) else 2
    varied = survey.samples >= enough and (inputs.highs > inputs.lows).any()
    if varied and np.allclose(output.highs, output.lows, rtol=1e-12, atol=1e-12):
        evidence = f"All {survey.samples:,} samples give the same output, though they differ."
        yield Finding(last, evidence, "Look for a layer that is dead, saturated, or a lone softmax.")


def dead_relu(survey: Survey) -> Iterator[Finding]:
    """A ReLU is meant to be off for some samples. A dead one is off too often, or too far, for chance."""
    for (number, layer), gathered in zip(survey.layers, survey.statistics.layers, strict=True):
        if not layer.activation.can_die or not survey.samples:
            continue
        z = gathered.Z
        silent = z.highs <= 0
        far_off = (z.means < -6 * z.deviations) & (z.deviations > 0) & (survey.samples >= 3)
        dead = silent & (far_off | (survey.samples >= 30))
        if silent.all() and (survey.samples >= 3 or number < len(survey.network.layers)):
            dead = silent
        if dead.mean() >= 0.2:
            evidence = (
                f"{dead.sum():,} of {counted(layer.neurons, 'neuron')} ({listed(np.flatnonzero(dead) + 1)}) "
                f"gave 0 for every sample of {survey.samples:,}: z never rose above 0."
            )
            yield Finding(number, evidence, "Raise their biases, scale the inputs, or use leaky_relu.")


def saturated(survey: Survey) -> Iterator[Finding]:
    for (number, layer), gathered in zip(survey.layers, survey.statistics.layers, strict=True):
        values = survey.samples * layer.neurons
        if gathered.flat > values / 2:
            which = f"{gathered.flat:,} of {counted(values, 'value')} of {survey.z}"
            edge = flat_beyond(survey.network, number)
            evidence = f"{which} lie beyond ±{edge:g}, where {layer.activation.name} is flat."
            yield Finding(number, evidence, "Scale the inputs down, or use smaller weights.")


def unscaled_input(survey: Survey) -> Iterator[Finding]:
    """Large inputs do no harm if the first layer's weights are small to match."""
    x, z = survey.statistics.X, survey.statistics.layers[0].Z
    if survey.samples and np.hypot(x.means, x.deviations).max() > 10 and z.largest > 4:
        evidence = f"The inputs reach {x.largest:.6g} in size, and drive {survey.z} to {z.largest:.6g}."
        scale = "further" if survey.network.normalize else f"by {x.largest:.6g}"
        yield Finding(1, evidence, f"Divide them {scale}, as a file's `normalize` can, and train on those.")


def linear_collapse(survey: Survey) -> Iterator[Finding]:
    layers = survey.network.layers
    for is_linear, run in groupby(range(len(layers) - 1), lambda index: layers[index].activation == LINEAR):
        if not is_linear:
            continue
        indexes = list(run)
        first, last = indexes[0], indexes[-1] + 1
        merged = layers[first]
        for layer in layers[first + 1 : last + 1]:
            weights, bias = merged.weights @ layer.weights, merged.bias @ layer.weights + layer.bias
            merged = Layer(weights, bias, layer.activation)
        names = [f"W{index + 1}" for index in range(first, last + 1)]
        product = " @ ".join(names[::-1] if survey.network.notation.is_turned(WEIGHTS) else names)
        numbers = listed(range(first + 1, last + 2))
        evidence = f"With no activation between them, layers {numbers} equal one layer, whose W is {product}."
        finite = np.isfinite(merged.weights).all() and np.isfinite(merged.bias).all()
        remedy = "Put an activation such as relu between them."
        yield Finding(first + 1, evidence, remedy, merged if finite else None)


def softmax_single_neuron(survey: Survey) -> Iterator[Finding]:
    for number, layer in survey.layers:
        if layer.activation.whole_row and layer.neurons == 1:
            evidence = "A softmax shares 1 among its neurons, so a lone one has probability 1 whatever its z."
            yield Finding(number, evidence, "Use sigmoid, or a neuron for each class.")


def vanishing_gradient(survey: Survey) -> Iterator[Finding]:
    remedy = "Scale the inputs, start from `--init kaiming`, or put relu in place of any S-shaped curve."
    return _far_from_the_loss(survey, lambda share: share < 1e-3, "is too small to learn from", remedy)


def exploding_gradient(survey: Survey) -> Iterator[Finding]:
    remedy = "Use smaller weights, as `fwdcalc new --init xavier` does."
    effect = "is so large that a step would overshoot"
    return _far_from_the_loss(survey, lambda share: share > 100, effect, remedy)


def _far_from_the_loss(
    survey: Survey, is_far: Callable[[float], bool], effect: str, remedy: str
) -> Iterator[Finding]:
    """One finding, at the layer where dZ first strays from the loss's size. It quotes the farthest back."""
    start, layers = survey.statistics.first_gradient.size, survey.statistics.layers
    shares = {number: each.dZ.size / start for number, each in enumerate(layers, 1) if start}
    if far := [number for number, share in shares.items() if is_far(share)]:
        size = f"{shares[far[0]]:.2g} times the size that it has at the loss"
        yield Finding(far[-1], f"The gradient {effect}. In layer {far[0]}, d{survey.z} is {size}.", remedy)


def overflow(survey: Survey) -> Iterator[Finding]:
    if error := survey.overflow:
        yield Finding(error.layer or 1, f"The pass stops, as {error.message}.", f"{error.hint.capitalize()}.")


CHECKS: tuple[Callable[[Survey], Iterator[Finding]], ...] = (
    overflow,
    unscaled_input,
    identical_neurons,
    dead_relu,
    saturated,
    linear_collapse,
    softmax_single_neuron,
    constant_output,
    vanishing_gradient,
    exploding_gradient,
)


@np.errstate(all="ignore")
def examine(survey: Survey) -> list[Finding]:
    found = [each._replace(id=check.__name__.replace("_", "-")) for check in CHECKS for each in check(survey)]
    return sorted(found, key=lambda finding: finding.layer)
