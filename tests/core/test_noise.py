"""Float noise is hidden from people, and changes nothing else."""

import re
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fwdcalc import forward
from fwdcalc.core.noise import decimals_of, denoised, without_noise
from tests.strategies import networks

decimals = st.builds(Decimal.scaleb, st.integers(-999, 999).map(Decimal), st.integers(-3, 0))


def test_decimals_of():
    values = np.array([0.125, 500, 0, -1e-30, 0.1 + 0.2, 1 / 3, 0.123456789012, 0.1234567890123])
    assert decimals_of(values).tolist() == [3, -2, 0, 30, 1, np.inf, 12, np.inf]


@settings(max_examples=300)
@given(st.lists(decimals, min_size=6, max_size=6))
def test_short_decimals_come_out_exactly_as_on_paper(numbers):
    x1, x2, shift, w1, w2, b = numbers
    layers = [{"W": f"{w1}, {w2}", "b": str(b), "activation": "relu"}, {"W": "-0.7", "b": str(-b)}]
    network = {"normalize": {"subtract": str(shift), "divide": 5}, "layers": layers}
    shown = without_noise(forward(network, [x1, x2]).trace)
    x = [(x1 - shift) / 5, (x2 - shift) / 5]
    z = x[0] * w1 + x[1] * w2 + b
    assume(len(z.normalize().as_tuple().digits) <= 12)  # a longer decimal cannot be told from a fraction
    expected = [*x, z - b, z, max(z, 0) * Decimal("-0.7") - b]
    found = [*shown.X[0], shown.layers[0].XW.item(), shown.layers[0].Z.item(), shown.output.item()]
    assert found == list(map(float, expected))


@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [(0.3004, 0.0004999, 0.3), (0.3004, 0.0006, 0.3004), (0.3004, 0.0003, 0.3004), (-0.2996, 0.00045, -0.3)],
)
def test_a_value_moves_only_where_one_decimal_is_within_its_error(value, error, shown):
    assert denoised(np.array(value), np.array(3.0), np.array(error)) == shown


@pytest.mark.parametrize(
    ("network", "name", "printed"),
    [
        ("inputs: [2e7, 2e7, 3e-9], layers: [{W: [1, -1, 1]}]", "Z1", 3e-9),
        ("inputs: [2e7, 2e7, 3e-9], layers: [{W: [1, -1, 1]}, {W: [1e9]}]", "Z2", 3),
        ("inputs: [2e7, 2e7, 3e-9], layers: [{W: [1, -1, -1]}, {W: [1e9], activation: sign}]", "A2", -1),
        ("inputs: [0.1, 0.2], layers: [{W: [1, 1], b: -0.3, activation: tanh}]", "A1", 0),
        ("inputs: [1700000000000002, 1700000000000000], layers: [{W: [1, -1]}]", "Z1", 2),
        ("inputs: [0.3], layers: [{W: [1/3], b: -0.1}]", "Z1", 0),
        ("inputs: [100.1], layers: [{W: [1], b: -100}, {W: [1], b: -0.1, activation: sign}]", "A2", 0),
    ],
)
def test_a_small_value_is_kept_and_noise_is_not(cli, write, network, name, printed):
    found = cli(f"run --loop --get {name}", write("n.yaml", f"{{{network}}}")).values[0, 0]
    assert found == pytest.approx(printed, rel=0.3, abs=0)  # a float holds 2e7 + 3e-9 no better


@given(networks())
def test_what_is_shown_is_the_pass_that_the_loop_checks(network):
    trace = forward(network).trace
    for step, shown in zip(trace.layers, without_noise(trace).layers, strict=True):
        size = np.abs(step.inputs) @ np.abs(step.W) + np.abs(step.b)
        assert (np.abs(shown.Z - step.Z) <= 1e-11 * (1 + size)).all()


def test_the_library_keeps_every_bit():
    assert forward({"layers": [{"W": [1], "b": 0.2}]}, [0.1]).output[0, 0] == 0.1 + 0.2


@pytest.mark.parametrize("z", [16, 36, 50])
def test_nearly_one_is_not_shown_as_one(cli, write, z):
    page = cli(f"run -i {z}", write("n.yaml", "layers: [{W: [1], activation: sigmoid}]")).out
    assert re.search(r"sample 1 +1\.000000\n", page)
    assert cli("run n.yaml -i 36 --get output").out == "0.999999999999999\n"
    assert "1.000000" in cli("run sum.yaml -i 0.9999999,0").out


@pytest.mark.parametrize(
    ("layer", "rows", "classes"),
    [
        *[
            (f"W: [[1, 2]], activation: {name}", "1e17;-1e17", "1 0")
            for name in ("sigmoid", "tanh", "softsign")
        ],
        *[
            (f"W: [[2, 1]], activation: {name}", "-900", "1")
            for name in ("sigmoid", "elu", "selu", "softplus")
        ],
        ("W: [[1, 2]], activation: softmax", "1e-20", "1"),
        ("W: [[2, 1]], activation: relu", "-1", "0"),  # a true tie
        ("W: [[1, 2]], activation: hard_sigmoid", "9", "0"),
        ("W: [[1, 2]], activation: {name: leaky_relu, alpha: -1}", "-1", "1"),
        ("W: [[0, 1]], b: [0.3, 0.2]", "0.1", "0"),  # 0.1 + 0.2 is no more than 0.3
        ("W: [1], activation: sigmoid", "-1e-20;0;1e-20", "0 1 1"),
        ("W: [-1], b: 0.3, activation: tanh", "0.3;0.31", "1 0"),
        ("W: [1], activation: hard_sigmoid", "-0.1;0", "0 1"),
        ("W: [1], activation: {name: step, at_zero: 0}", "0;1", "0 1"),
    ],
)
def test_the_class_is_that_of_the_true_outputs(cli, write, layer, rows, classes):
    write("n.yaml", f"layers: [{{{layer}}}]")
    assert cli(f"run n.yaml -i '{rows}' --get class").out.split() == classes.split()
