import numpy as np
import pytest

from fwdcalc import load


def findings(result):
    return {(finding["id"], finding["layer"]) for finding in result.json["findings"]}


@pytest.mark.parametrize("name", ["mnist", "two-three-one", "softmax", "xor", "perceptron", "single-neuron"])
def test_healthy_examples_have_none(cli, name):
    assert findings(cli(f"inspect {name} --format json")) == set()


@pytest.mark.parametrize("rows", [2, 5, 300])
@pytest.mark.parametrize(
    "made", ["--init kaiming --activation relu,relu,softmax", "--init xavier --activation tanh"]
)
def test_healthy_random_networks_have_none(cli, made, rows):
    for seed in range(5):
        cli(f"new 8-16-12-3 {made} --seed {seed} -o n.yaml --force")
        np.save("x.npy", np.random.default_rng(seed).normal(size=(rows, 8)))
        assert findings(cli("inspect n.yaml -i x.npy --format json")) == set()


@pytest.mark.parametrize(
    ("layers", "rows", "expected"),
    [
        ("{W: [[1, 1, 2], [3, 3, 1]], activation: tanh}", "0.1,0.2", {("identical-neurons", 1)}),
        ("{W: [0, 0], b: 1}", "1,2", {("constant-output", 1)}),
        (
            "{W: [[1, 2], [2, 1]], b: -9, activation: relu}, {W: [1, 2]}",
            "1,0;0,1",
            {("dead-relu", 1), ("constant-output", 2)},
        ),
        (
            "{W: [[1, 2], [2, 1]], b: [0, -90], activation: relu}, {W: [1, 2]}",
            "1,0;0,1;1,1",
            {("dead-relu", 1)},
        ),
        ("{W: [[9, 8], [8, -9]], activation: tanh}, {W: [1, 2]}", "1,0;0,1", {("saturated", 1)}),
        (
            "{W: [[9, 8], [8, -9]], activation: {name: hard_sigmoid, alpha: 0.01}}, {W: [1, 2]}",
            "1,0;0,1",
            set(),
        ),
        ("{W: [[9, 8], [8, -9]], activation: hard_sigmoid}, {W: [1, 2]}", "1,0;0,1", {("saturated", 1)}),
        ("{W: [1, 2], activation: relu}", "200,17", {("unscaled-input", 1)}),
        ("{W: [0.01, 0.02], activation: sigmoid}", "200,17", set()),
        ("{W: [1, 2], activation: softmax}", "1,2", {("softmax-single-neuron", 1)}),
        ("{W: [1e200, 1], activation: relu}, {W: [1e200]}", "1,2", {("overflow", 2)}),
    ],
)
def test_each_finding(cli, write, layers, rows, expected):
    write("n.yaml", f"layers: [{layers}]")
    assert findings(cli(f"inspect n.yaml -i '{rows}' --format json")) == expected
    page = cli(f"inspect n.yaml -i '{rows}'").out
    assert all(f"Layer {layer}: {name}" in page for name, layer in expected)


def test_linear_layers_collapse_into_one(cli, write):
    write("n.yaml", "layers: [{W: [[1, 2, 3], [4, 5, 6]], b: [1, 0, 0]}, {W: [1, 0, -1], b: 5}]")
    (finding,) = cli("inspect n.yaml --format json").json["findings"]
    assert (finding["id"], finding["W"], finding["b"]) == ("linear-collapse", [[-2], [-2]], [6])
    assert "The one layer's W" in cli("inspect n.yaml").out


def test_statistics_over_many_blocks_are_numpys(cli):
    rows = np.random.default_rng(0).normal(size=(5000, 2)) * np.linspace(1, 9, 5000)[:, None] + 1e6
    np.save("x.npy", rows)
    z = rows @ [1, 10]
    (layer,) = cli("inspect sum.yaml -i x.npy --format json").json["layers"]
    assert layer["Z"] == pytest.approx({"mean": z.mean(), "std": z.std(), "min": z.min(), "max": z.max()})
    np.testing.assert_allclose(layer["histogram"], np.histogram(z, 16)[0], atol=25)


def test_statistics_of_huge_values_do_not_overflow(cli):
    (layer,) = cli("inspect sum.yaml -i '1e300,0;-1e300,0' --format json").json["layers"]
    assert layer["A"] == {"mean": 0, "std": 1e300, "min": -1e300, "max": 1e300}


@pytest.mark.parametrize(("init", "variance"), [("xavier", 2 / 500), ("kaiming", 2 / 400), ("zeros", 0)])
def test_each_initialiser_has_its_spread(cli, init, variance):
    cli(f"new 400-100 --init {init} -o n.yaml")
    (layer,) = load("n.yaml").layers
    assert layer.weights.var() == pytest.approx(variance, rel=0.03)
    assert abs(layer.weights.mean()) < 0.002
    assert not layer.bias.any()


def test_hand_numbers_are_tenths_and_the_seed_is_recorded(cli):
    cli("new 30-20 --seed 7 -o n.yaml")
    network = load("n.yaml")
    assert set(np.abs(network.layers[0].weights).ravel()) == {tenth / 10 for tenth in range(1, 10)}
    text = cli("new 30-20 --seed 7").out
    assert cli(text.splitlines()[0].removeprefix("# Made by: fwdcalc ")).out == text != cli("new 30-20").out


@pytest.mark.parametrize("scale", [1, 1e200])
def test_statistics_of_several_neurons_are_numpys(cli, write, scale):
    rows = np.random.default_rng(1).normal(size=(2500, 2)) - 9
    np.save("x.npy", rows * scale)
    z = rows @ [[1, 2, 0], [3, -1, 5]]
    found = cli(
        "inspect -i x.npy --format json", write("n.yaml", "layers: [{W: [[1, 2, 0], [3, -1, 5]], b: 0}]")
    ).json
    expected = {"mean": z.mean(), "std": z.std(), "min": z.min(), "max": z.max()}
    assert {name: value / scale for name, value in found["layers"][0]["Z"].items()} == pytest.approx(expected)
    assert found["parameters"] == 9


@pytest.mark.parametrize(
    ("layers", "rows", "message"),
    [
        ("{W: [[2, 1, 1]], activation: tanh}", [0.1], "Neurons 2 and 3 have"),
        (
            "{W: [[1, 2]], activation: tanh}, {W: [1, 2]}, {W: [3]}, {W: [2]}",
            [0.1],
            "layers 2, 3 and 4 equal one layer, whose W is W2 @ W3 @ W4.",
        ),
        ("{W: [[1, 0]], activation: relu}", np.linspace(0.1, 1, 30), "1 of 2 neurons (2) gave 0"),
        ("{W: [[1, 0]], activation: relu}", np.linspace(0.1, 1, 29), None),
        (
            "{W: [[1, 1]], b: [0, -0.9], activation: relu}",
            [0.1, 0.2, 0.3],
            "1 of 2 neurons (2)",
        ),  # 8.6 deviations
        ("{W: [[1, 1]], b: [0, -0.6], activation: relu}", [0.1, 0.2, 0.3], None),  # 4.9
        ("{W: [-1], activation: relu}", [1], None),
        ("{W: [1], activation: relu}, {W: [-1], activation: step}", np.linspace(1, 2, 8), "All 8 samples"),
        ("{W: [1], activation: relu}, {W: [-1], activation: step}", np.linspace(1, 2, 7), None),
        ("{W: [1]}", [1, 1], None),
        ("{W: [0.45]}", [-10.5], "The inputs reach 10.5 in size, and drive Z to 4.725."),
        ("{W: [0.45]}", [10], None),
        ("{W: [0.2]}", [20], None),
    ],
)
def test_where_each_finding_starts(cli, write, layers, rows, message):
    np.save("x.npy", rows)
    found = cli("inspect -i x.npy --format json", write("n.yaml", f"layers: [{layers}]")).json["findings"]
    assert [message in finding["message"] for finding in found] == [True] if message else found == []
