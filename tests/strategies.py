"""Random networks for property tests."""

from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from fwdcalc.core.activations import CATALOGUE
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Network


@st.composite
def networks(draw, scales=(1e-3, 1, 1, 30), decimals=(1, 2, 17)):
    """A network with its own inputs."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    scale, places = draw(st.sampled_from(scales)), draw(st.sampled_from(decimals))
    sizes = draw(st.lists(st.integers(1, 5), min_size=2, max_size=4))

    def numbers(*shape):
        return rng.normal(size=shape).round(places) * scale

    layers = (Layer(numbers(a, b), numbers(b), draw(st.sampled_from(CATALOGUE))) for a, b in pairwise(sizes))
    return Network(tuple(layers), inputs=numbers(draw(st.integers(1, 3)), sizes[0]))


_SLOPED = [each.name for each in CATALOGUE if not each.is_step]
_FORMULAS = [{"formula": "sin(z) + z / 3"}, {"formula": "z * z if z > 0.2 else 0.1 * z"}]


@st.composite
def backward_problems(draw, decimals=1, formulas=False):
    """A network's keys, with a loss: in any notation, with any activations and any way to write a bias."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    sizes, samples = draw(st.lists(st.integers(1, 3), min_size=2, max_size=4)), draw(st.integers(1, 3))
    weight_rows, samples_in = (
        draw(st.sampled_from(["inputs", "neurons"])),
        draw(st.sampled_from(["rows", "columns"])),
    )
    loss = draw(st.sampled_from(["mse", "mae", "sse", "half_sse", "cross_entropy", "binary_cross_entropy"]))
    activations = [draw(st.sampled_from(_SLOPED + _FORMULAS * formulas)) for _ in sizes[1:]]
    if "entropy" in loss:
        activations[-1] = draw(st.sampled_from(["sigmoid", "softmax", "log_softmax", "linear"]))
        sizes[-1] += sizes[-1] == 1 and (loss == "cross_entropy" or "softmax" in activations[-1])

    def numbers(*shape, turned=False):
        values = random.uniform(-1, 1, shape).round(decimals)
        return (values.T if turned else values).tolist()

    layers = []
    for inputs, neurons, activation in zip(sizes, sizes[1:], activations, strict=False):
        form = draw(st.sampled_from(["bias", "threshold", "first", "last"]))
        is_held = form in ("first", "last")
        weights = numbers(inputs + is_held, neurons, turned=weight_rows == "neurons")
        bias = {"bias": form} if is_held else {form: numbers(neurons)}
        layers.append({"weights": weights, **bias, "activation": activation})
    targets = np.eye(sizes[-1])[random.integers(sizes[-1], size=samples)]
    targets = targets * 0.9 + 0.09 / sizes[-1] if draw(st.booleans()) else targets  # these add up to 0.99
    return {
        "weight_rows": weight_rows,
        "samples_in": samples_in,
        "layers": layers,
        "inputs": numbers(samples, sizes[0], turned=samples_in == "columns"),
        "targets": (targets.T if samples_in == "columns" else targets).tolist(),
        "loss": {"name": loss, "reduction": draw(st.sampled_from(["mean", "sum"]))},
    }
