import mpmath as mp
import numpy as np
import pytest

from fwdcalc.core.activations import CATALOGUE, activation_named
from fwdcalc.core.layer import Layer
from fwdcalc.core.loop import loop_a
from fwdcalc.errors import InputError

mp.mp.dps = 500  # enough that the textbook formulas need no rearranging
SELU = mp.mpf("1.0507009873554804934193349852946"), mp.mpf("1.6732632423543772848170429916717")
TEXTBOOK = {
    "linear": lambda z: z,
    "sigmoid": lambda z: 1 / (1 + mp.exp(-z)),
    "tanh": mp.tanh,
    "bipolar_sigmoid": lambda z: 2 / (1 + mp.exp(-z)) - 1,
    "relu": lambda z: max(z, 0),
    "leaky_relu": lambda z: z if z > 0 else z / 100,
    "elu": lambda z: z if z > 0 else mp.exp(z) - 1,
    "selu": lambda z: SELU[0] * (z if z > 0 else SELU[1] * (mp.exp(z) - 1)),
    "gelu": lambda z: z * mp.ncdf(z),
    "gelu_tanh": lambda z: z / 2 * (1 + mp.tanh(mp.sqrt(2 / mp.pi) * (z + mp.mpf("0.044715") * z**3))),
    "silu": lambda z: z / (1 + mp.exp(-z)),
    "softplus": lambda z: mp.log(1 + mp.exp(z)),
    "softsign": lambda z: z / (1 + abs(z)),
    "hard_sigmoid": lambda z: min(1, max(0, z / 6 + 0.5)),
    "hard_swish": lambda z: z * min(6, max(0, z + 3)) / 6,
    "softmax": lambda z: mp.exp(z) / (mp.exp(z) + mp.e),  # beside a neuron whose z is 1
    "log_softmax": lambda z: z - mp.log(mp.exp(z) + mp.e),
    "step": lambda z: int(z >= 0),
    "sign": mp.sign,
}
ZS = np.concatenate([np.linspace(-1000, 1000, 81), np.linspace(-40, 40, 103), [-531, 1e-9, -1e-9, 0]])


@pytest.mark.parametrize("activation", CATALOGUE, ids=str)
def test_agrees_with_mpmath(activation):
    expected = [float(TEXTBOOK[activation.name](mp.mpf(z))) for z in ZS.tolist()]
    rows = np.column_stack([ZS, np.ones_like(ZS)])
    np.testing.assert_allclose(activation(rows)[:, 0], expected, rtol=1e-12, atol=1e-305)

    by_loop = loop_a(Layer(np.eye(2), np.zeros(2), activation), rows)
    np.testing.assert_allclose(by_loop[:, 0], expected, rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("activation", CATALOGUE, ids=str)
def test_is_finite_and_silent_at_extremes(activation):
    assert np.isfinite(activation(np.array([[-1e300, 1e300, 5e-324]]))).all()


@pytest.mark.parametrize(
    ("typed", "name"), [("LeakyReLU", "leaky_relu"), ("Swish", "silu"), ("none", "linear")]
)
def test_other_spellings(typed, name):
    assert activation_named(typed).name == name


def test_a_misspelling_gets_the_nearest_name():
    with pytest.raises(InputError, match="did you mean `sigmoid`"):
        activation_named("sigmod")
