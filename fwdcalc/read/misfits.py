"""The errors for shapes that do not fit, each with whichever other layout would have."""

from itertools import pairwise

from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network, Origin
from fwdcalc.core.notation import Notation, SamplesIn
from fwdcalc.errors import InputError, counted


def layer_misfit(layer: Layer, number: int, given: int, notation: Notation, origin: Origin) -> InputError:
    if not layer.inputs:
        return InputError(f"layer {number} has a bias for each neuron, and no other weight")
    takes, gives = counted(layer.inputs, "input"), counted(given, "value")
    message = f"layer {number} has weights for {takes}, but layer {number - 1} gives {gives}"
    hint = f"each neuron of layer {number} needs one weight for each neuron of layer {number - 1}"
    detail = _shapes(notation, number, layer, "samples", given)
    return InputError(message, detail=detail, hint=bias_hint(layer, given, origin, number) or hint)


def weights_or_layers(network: Network) -> InputError:
    weights = ",".join(f"{layer.weights.item():.15g}" for layer in network.layers[:12])
    message = "W1 and W2 are whole layers, not two weights of one neuron, so this network takes 1 input"
    hint = f"for one neuron, give `--set W1={weights}` alone; for a chain, put `;` between the samples"
    return InputError(message, hint=hint)


def misfit(samples: int | None, given: int, network: Network, samples_in: SamplesIn | None) -> InputError:
    """Samples of the wrong length. `samples` is None if not all were counted, `samples_in` for a list."""
    first = network.layers[0]
    ways = []
    if samples == first.inputs and samples_in:
        other = "rows" if samples_in == "columns" else "columns"
        ways.append(f"if each {other[:-1]} is a sample, use `--samples-in {other}` or `samples_in: {other}`")
    if given == first.neurons and all(one.inputs == two.neurons for one, two in pairwise(network.layers)):
        ways.append(network.other_layout_hint)
    ways += filter(None, [bias_hint(first, given, network.origin)])
    if not samples_in and given == 2 * first.inputs:
        ways.append("put `;` between samples, and write a decimal comma as a point")
    takes, has = counted(first.inputs, "input"), counted(given, "value")
    ways = ways or ([] if samples_in else [f"give {counted(first.inputs, 'number')} for each sample"])
    message = f"each sample has {has}, but layer 1 has weights for {takes}"
    detail = _shapes(network.notation, 1, first, samples or "samples", given)
    return InputError(message, detail=detail, hint="; ".join(ways))


def bias_hint(layer: Layer, given: int, origin: Origin, number: int = 1) -> str:
    """A hint for a layer that is given one value too few, or one too many."""
    if layer.inputs == given + 1 and layer.bias_form == "apart" and not layer.bias.any():
        way = {"file": "`bias: {}`", "dict": '`"bias": "{}"`', "--set": f"`--set b{number}={{}}`"}[origin]
        return f"if one weight of each neuron is its bias, add {way.format('first')} or {way.format('last')}"
    if layer.inputs == given - 1 and layer.holds_bias:
        return f"`bias: {layer.bias_form}` supplies the constant 1 itself, and uses up one weight"
    return ""


def _shapes(notation: Notation, number: int, layer: Layer, samples: int | str, given: int) -> str:
    """`A1 (samples, 4) @ W2 (3, 4): 4 ≠ 3`."""
    pairs = zip(notation.factors(number, layer), notation.factor_shapes(samples, layer, given), strict=True)
    inner = notation.in_order(given + layer.holds_bias, len(layer.written_weights))
    return "{} @ {}: {} ≠ {}".format(*notation.in_order(*map(" ".join, pairs)), *inner)
