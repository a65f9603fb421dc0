import doctest
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fwdcalc
from fwdcalc import forward, load
from fwdcalc.core.noise import paper_round
from fwdcalc.core.paper import paper_pass
from fwdcalc.errors import InputError


def test_two_three_one_agrees_with_mpmath():
    def sigmoid(z):
        return 1 / (1 + mp.exp(-mp.mpf(z)))

    hidden = zip(("0.4", "0.3", "0.2"), ("0.28", "0.67", "0.51"), strict=True)
    expected = sigmoid(sum(mp.mpf(weight) * sigmoid(z) for weight, z in hidden) + mp.mpf("0.1"))
    for name in ("two-three-one", "two-three-one-pytorch"):
        assert forward(load(name)).output[0, 0] == pytest.approx(float(expected), abs=1e-15)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("single-neuron", [0.802184]),
        ("xor", [0, 1, 1, 0]),
        ("perceptron", [0, 0, 0, 1]),
        ("saturated", [1, 0, 1]),
        ("two-layer", [0.731049, 0.500012, 0.272494, 0.495502, 0.616013, 0.599022]),
    ],
)
def test_bundled_networks(name, expected):
    assert forward(load(name)).output.ravel().round(6).tolist() == expected


def test_mnist_reads_its_ten_digits():
    assert forward(load("mnist")).output.argmax(axis=1).tolist() == list(range(10))


def test_the_package_docstring():
    assert doctest.testmod(fwdcalc) == (0, 2)


@pytest.mark.parametrize("inputs", [[1, np.nan], [1j, 2], "ab", [], [1, 2, 3]])
def test_python_inputs_are_checked(inputs):
    with pytest.raises(InputError):
        forward(load("xor"), inputs)


def test_integers_do_not_wrap():
    assert forward(load("sum.yaml"), np.array([2**62, 2**62])).output[0, 0] == 11 * 2.0**62


@given(st.lists(st.integers(-99, 99), min_size=4, max_size=4))
def test_a_perceptron_on_its_threshold_is_as_on_paper(cli, write, tenths):
    x1, x2, w1, w2 = (Fraction(each, 10) for each in tenths)
    bias = float(-x1 * w1 - x2 * w2)
    write("n.yaml", f"layers: [{{W: [{float(w1)}, {float(w2)}], b: {bias}, activation: sign}}]")
    assert cli(f"run n.yaml -i {float(x1)},{float(x2)} --loop --format json").json["output"] == [[0]]


def test_overflow_names_its_cell(cli):
    assert "XW1, sample 2, neuron 1" in cli("run sum.yaml -i '1,1;1e308,1e308'").refusal


@given(st.integers(-(10**7), 10**7), st.integers(0, 3))
def test_ties_round_away_from_zero(units, decimals):
    digits = (abs(units) * 10**decimals + 5000) // 10_000
    assert Fraction(paper_round(units / 10_000, decimals)) == Fraction(
        digits if units > 0 else -digits, 10**decimals
    )


def test_the_paper_pass_carries_rounded_values():
    hidden, output = paper_pass(forward(load("two-three-one")).trace, 2).layers
    assert hidden.A.tolist() == [[0.57, 0.66, 0.62]]
    assert (output.Z.tolist(), output.A.tolist()) == ([[0.65]], [[0.66]])  # 0.228 + 0.198 + 0.124 + 0.1


def test_normalising_adds_no_noise_at_a_threshold(cli, write):
    write("n.yaml", "normalize: {subtract: 100, divide: 3}\nlayers: [{W: [3], b: -0.1, activation: step}]")
    assert cli("run n.yaml -i 100.1 --loop --get output")[:2] == (0, "1\n")


def test_an_overflow_that_the_activation_hides_is_still_refused(cli):
    assert "sample 1, neuron 2" in cli("run --set 'W1=[[1, 1e308]]' --set g1=sigmoid -i 10").refusal


@pytest.mark.parametrize(
    ("value", "decimals", "text"),
    [
        (0.1 + 0.2, 14, "0.30000000000000"),
        (0.1 + 0.2, 17, "0.30000000000000004"),
        (1234567890123.4565, 3, "1234567890123.457"),
    ],
)
def test_rounding_costs_no_digit_that_is_asked_for(value, decimals, text):
    assert str(paper_round(value, decimals)) == text


@pytest.mark.parametrize(
    ("weights", "doubt"), [("1,2;3,4", True), ("1,2;2,4", False), ("1,2,3;4,5,6", False)]
)
def test_only_weights_that_fit_either_way_get_a_note(cli, weights, doubt):
    assert ("either way" in cli(f"run --set 'W1={weights}' -i 1,2").err) == doubt
