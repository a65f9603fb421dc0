"""The gradients, against PyTorch's autograd, mpmath's derivatives and finite differences of the loss."""

import mpmath as m
import numpy as np
import pytest
from hypothesis import given, settings

from fwdcalc import InputError, forward, load
from fwdcalc.core import loop_backward, scalar
from fwdcalc.core.activations import CATALOGUE
from fwdcalc.core.own_activation import own_activation
from fwdcalc.core.slopes import slope_of
from tests.strategies import backward_problems

SIGMOID = {"weights": [[1.0]], "activation": "sigmoid"}


def by_autograd(problem):
    torch = pytest.importorskip("torch")
    network, found = load(problem), {}

    def kept(name, values):
        found[name] = (
            values if torch.is_tensor(values) else torch.tensor(np.array(values), requires_grad=True)
        )
        found[name].retain_grad()
        return found[name]

    a = kept("dX", forward(network, backward=True).X)
    for n, layer in enumerate(network.layers, 1):
        z = kept(f"dZ{n}", a @ kept(f"dW{n}", layer.weights) + kept(f"db{n}", layer.bias))
        g = layer.activation
        code = g.torch.format(z="z", setting=g.value)
        a = kept(f"dA{n}", 1 * eval(code, {"torch": torch, "F": torch.nn.functional, "z": z}))
    t, name, last = torch.tensor(forward(network).trace.targets), network.loss.name, g.name
    p = {"linear": a.softmax(1) if name == "cross_entropy" else a.sigmoid(), "log_softmax": a.exp()}.get(
        last, a
    )
    losses = {
        "mse": lambda: ((a - t) ** 2).mean(1),
        "mae": lambda: (a - t).abs().mean(1),
        "sse": lambda: ((a - t) ** 2).sum(1),
        "half_sse": lambda: ((a - t) ** 2).sum(1) / 2,
        "cross_entropy": lambda: -(t * p.log()).sum(1),
        "binary_cross_entropy": lambda: -(t * p.log() + (1 - t) * (1 - p).log()).mean(1),
    }[name]()
    (losses.sum() if network.loss.reduction == "sum" else losses.mean()).backward()
    return {name: values.grad.numpy() for name, values in found.items()}


@settings(max_examples=250)
@given(backward_problems(decimals=5))
def test_every_gradient_is_pytorchs_and_the_loops(problem):
    result = forward(problem, backward=True, loop=True)
    assert result.loop.agrees, result.loop
    for name, expected in by_autograd(problem).items():
        assert result.get(name) == pytest.approx(expected, rel=1e-7, abs=1e-10), name


@settings(max_examples=80)
@given(backward_problems(decimals=5, formulas=True))
def test_every_weights_gradient_is_a_finite_difference(problem):
    network, result = load(problem), forward(problem, learning_rate=0.01, loop=True)
    assert result.loop.agrees, result.loop

    def loss_with(changes):
        layers = [layer._replace(**changes.get(n, {})) for n, layer in enumerate(network.layers, 1)]
        return forward(network._replace(layers=tuple(layers))).loss

    for n, layer in enumerate(network.layers, 1):
        for place, gradient in np.ndenumerate(result.get(f"dW{n}")):
            nudge = np.zeros_like(layer.weights)
            nudge[place] = 1e-7
            up, down = (loss_with({n: {"weights": layer.weights + sign * nudge}}) for sign in (1, -1))
            assert gradient == pytest.approx((up - down) / 2e-7, rel=1e-5, abs=1e-5 * max(1, up))
    stepped = {
        n: {
            "weights": layer.weights - 0.01 * result.get(f"dW{n}"),
            "bias": layer.bias - 0.01 * result.get(f"db{n}"),
        }
        for n, layer in enumerate(network.layers, 1)
    }
    assert result.get("loss_new") == pytest.approx(loss_with(stepped))


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("z ** 3 - 2 / z + z ** z", lambda z: z**3 - 2 / z + z**z),
        ("sqrt(z) * ln(z) + log10(z) - log2(z)", lambda z: z**0.5 * m.ln(z) + m.log10(z) - m.log(z, 2)),
        ("sin(z) / cos(2 * z) + tan(z) ** -2", lambda z: m.sin(z) / m.cos(2 * z) + m.cot(z) ** 2),
        ("sinh(z) * cosh(z) - tanh(-z) + atan(z)", lambda z: m.sinh(2 * z) / 2 + m.tanh(z) + m.atan(z)),
        ("erf(-z) + abs(1 - z) + 2 ** z + pi * z", lambda z: m.erf(-z) + abs(1 - z) + 2**z + m.pi * z),
        ("min(z * z, 1) + max(1, z) + floor(z) * z", lambda z: min(z * z, 1) + max(1, z) + m.floor(z) * z),
        ("z * z if 0 < z < 1 or z > 9 else sigmoid(z)", lambda z: z * z if z < 1 else 1 / (1 + m.exp(-z))),
    ],
)  # fmt: skip
def test_a_formula_is_differentiated(formula, function):
    z = [0.3, 1.4, 2.2]
    expected = [float(m.diff(function, each)) for each in z]
    assert slope_of(own_activation(formula))(np.array(z)) == pytest.approx(expected, rel=1e-9)


def test_the_loop_has_a_slope_for_every_activation():
    assert {g.name for g in CATALOGUE if not (g.whole_row or g.is_step)} == scalar.SLOPES.keys()


def test_the_loop_finds_a_wrong_gradient(monkeypatch):
    monkeypatch.setitem(loop_backward.scalar.SLOPES, "sigmoid", lambda z, _: 0.25)
    assert (
        forward("two-three-one", backward=True, loop=True).loop.disagreement.cell == "dZ2, sample 1, neuron 1"
    )


@pytest.mark.parametrize("activation", ["relu", {"formula": "max(z, 0)"}, {"formula": "max(0, z)"}])
def test_a_z_that_is_zero_on_paper_has_no_slope(activation):
    network = {"layers": [{"weights": [0.1, 0.2, -0.3], "activation": activation}]}
    result = forward(network, [1, 1, 1], backward=True, loop=True)
    assert result.layers[0].Z > 0 and not result.get("dW1").any() and result.loop.agrees


@pytest.mark.parametrize("z", [30, 50, 200, -200])
def test_a_saturated_sigmoid_keeps_its_digits(z):
    result = forward({"layers": [SIGMOID]}, [z], loss="bce", targets=[int(z < 0)], backward=True, loop=True)
    assert result.get("dA1") == pytest.approx(np.sign(z) * float(1 + m.exp(abs(z))), rel=1e-12)
    slope = float(m.exp(-abs(z)) / (1 + m.exp(-abs(z))) ** 2)
    assert forward({"layers": [SIGMOID]}, [z]).get("dX") == pytest.approx(slope, rel=1e-12, abs=0)
    assert result.loop.agrees


@pytest.mark.parametrize(
    "activation", ["step", "sign", {"formula": "1 if z > 0 else 0"}, {"formula": "floor(z)"}]
)
def test_a_step_function_is_refused(activation):
    with pytest.raises(InputError, match="flat on each side"):
        forward({"layers": [{"weights": [1, 2], "activation": activation}]}, [1, 2], backward=True)


def test_many_rows_are_summed_block_by_block():
    random = np.random.default_rng(0)
    x, w, t = random.normal(size=(9000, 3)), random.normal(size=(3, 2)), random.normal(size=(9000, 2))
    result = forward(
        {"layers": [{"weights": w}]}, x, loss="half_sse", targets=t, learning_rate=0.1, loop=True
    )
    error = x @ w - t
    assert result.get("dZ1") == pytest.approx(error / 9000) and result.loop.agrees
    dw = x.T @ error / 9000
    assert result.get("dW1") == pytest.approx(dw)
    after = x @ (w - 0.1 * dw) - 0.1 * error.mean(axis=0) - t
    assert result.get("loss_new") == pytest.approx((after**2).sum() / 18000)
