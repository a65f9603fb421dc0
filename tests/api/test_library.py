import dataclasses
import pickle
import re
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import fwdcalc
from fwdcalc import InputError, InputWarning, check, explain, forward, grade, inspect, load, run

X, W, B = np.array([[1.0, 2], [3, -1]]), np.array([[1, 2, 0.5], [3, 4, 1]]), np.array([1, -2, 0.3])
Z = [[8, 8, 2.8], [1, 0, 0.8]]


@pytest.mark.parametrize(
    "network",
    [
        {"layers": [{"W": W, "b": B}]},
        {"layers": [{"weights": W.tolist(), "bias": list(B)}]},
        {"layers": ({"W": list(W), "b": "1 -2 0.3", "activation": None},)},
        {"weight_rows": "neurons", "layers": [{"W": W.T, "b": B[:, None]}]},
        {"normalize": {"divide": np.float64(2)}, "layers": [{"W": 2 * W, "b": B}]},
    ],
)
def test_a_network_from_a_dict(network):
    np.testing.assert_allclose(forward(load(network), X).output, Z)


@pytest.mark.parametrize(
    ("network", "says"),
    [
        ({"layers": [{"W": W, "b": B[:2]}]}, "2 values"),
        ({"layers": [{"W": W * np.nan}]}, "finite"),
        ({"layers": [{"W": np.ones((2, 2, 2))}]}, "shape"),
        ({"layers": [{"W": W, "activation": np.tanh}]}, "activation"),
        ({"layer": []}, "did you mean"),
        ([W, B], "not a list"),
    ],
)
def test_a_bad_dict(network, says):
    with pytest.raises(InputError, match=says):
        load(network)


def test_results_are_frozen_and_the_callers_arrays_are_not():
    x, w = X.copy(), W.copy()
    network = load({"inputs": x, "layers": [{"W": w}]})
    for result in (forward(network), forward(network, x)):
        (layer,) = result.layers
        assert not np.shares_memory(layer.A, layer.Z)
        assert not any(
            each.flags.writeable for each in (result.X, layer.W, layer.b, layer.XW, layer.Z, layer.A)
        )
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.totals = 0
    x[:], w[:] = 0, 0
    assert result.output.tolist() == (X @ W).tolist()


@pytest.fixture
def pairs(write):
    """Each function's result, and the command that should print the same."""
    write("in/ada.yaml", "A2: 0.6573")
    return [
        (forward("softmax", loop=True, precision=3), "run softmax --loop -p 3"),
        (run("xor", "0,1", get="Z1", neuron=2), "run xor -i 0,1 --get Z1 --neuron 2"),
        (explain("two-layer", sample=2, round=3), "explain two-layer --sample 2 --round 3"),
        (explain("xor", format="markdown"), "explain xor --format markdown"),
        (
            check("two-three-one", "homework", hide_answers=True),
            "check two-three-one homework --hide-answers",
        ),
        (grade("two-three-one", "in", require="output"), "grade two-three-one in --require output"),
        (inspect("saturated"), "inspect saturated"),
        (fwdcalc.new([2, 1], seed=3), "new 2-1 --seed 3"),
        (fwdcalc.export("xor"), "export xor"),
        (fwdcalc.examples(), "examples"),
    ]


def test_results_print_as_their_commands_do(cli, pairs, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    for result, line in pairs:
        assert f"{result}\n" == cli(line).out


def test_results_show_in_a_notebook_and_leak_nothing(pairs):
    named = forward({"name": "<script>$a$", "features": ["<style>"], "layers": [{"W": [2]}]}, [4])
    for result in [named, *(result for result, _ in pairs)]:
        html = result._repr_html_()
        assert re.search("<table|<pre", html)
        assert not re.search(r"<(script|style|link|html|body)|\son\w+=", html)
    assert ">8</td>" in named._repr_html_()


def test_results_and_errors_can_be_pickled():
    for result in (forward("xor"), explain("xor"), check("two-three-one", "homework"), inspect("xor")):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
    for net, rows in (("sum.yaml", [1e308, 1e308]), ("sum.yaml", "1,x")):
        with pytest.raises(InputError) as caught:
            forward(net, rows)
        assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_note_is_a_warning_at_the_callers_line(capsys):
    with pytest.warns(InputWarning, match="weight_rows") as caught:
        load({"layers": [{"W": [[1, 2], [3, 4]]}]})
    assert caught[0].filename == __file__
    assert capsys.readouterr() == ("", "")


def test_checking_arrays():
    network = load({"layers": [{"W": W, "b": B, "activation": "relu"}]})
    assert check(network, {"Z1": X @ W + B, "A1": np.float32(Z)}, X).passed
    assert check(network, "A1: 8 8 2.8; 1 0 0.8", X)
    assert not check(network, "Z1: 8 8 2.8; 1 0 0.8", X)
    marks = check(network, {"Z1": X @ W}, X)
    assert (marks.score, marks.max_score, marks.mistakes[0].id, marks.mistakes[0].layers) == (
        0,
        6,
        "bias-omitted",
        (1,),
    )


def test_an_array_for_a_network_in_columns_is_read_the_way_that_fits():
    w, x = np.array([[1.0, 2], [3, 4], [5, 6]]), np.array([[1.0, 2, 0, 1], [3, 4, 1, -1]])
    net = {"weight_rows": "neurons", "samples_in": "columns", "layers": [{"W": w}]}
    assert forward(net, x).output.tolist() == forward(net, x.T).output.tolist() == (w @ x).T.tolist()
    with pytest.raises(InputError, match=r"square.*`samples_in="):  # the hint names the keyword
        forward(net, x[:, :2])
    assert check(net, {"Z1": w @ x[:, :2]}, x[:, :2], samples_in="columns").score == 6
    for inputs, targets in ((x, w @ x), (x.T, (w @ x).T), (x[:, :3], w @ x[:, :3]), (x.T[:3], (w @ x).T[:3])):
        assert forward(net, inputs, loss="mse", targets=targets).loss == 0


def test_targets_in_a_data_frame():
    pandas = pytest.importorskip("pandas")
    by_name = pandas.DataFrame({"id": [7, 8, 9], "plum": [0, 0, 1], "banana": [0, 1, 0], "apple": [1, 0, 0]})
    labelled = pandas.DataFrame({"id": [7, 8, 9], "fruit": ["apple", "banana", "plum"]})
    for targets in (by_name, labelled, labelled["fruit"]):
        assert forward("softmax", loss="cross_entropy", targets=targets).loss == pytest.approx(
            0.110794, abs=1e-6
        )


def test_inputs_in_every_form(write):
    for inputs in (X, X.tolist(), "1,2;3,-1", ["1,2", "3,-1"], write("x.csv", "1,2\n3,-1"), Path("x.csv")):
        assert forward("sum.yaml", inputs).get("z1").tolist() == [[21], [-7]]
    assert forward("sum.yaml", X.T, samples_in="columns").output.tolist() == [[21], [-7]]
    assert forward("softmax").classes == ("apple", "banana", "plum")


def test_other_numbers_and_masked_ones():
    assert forward("sum.yaml", [Fraction(1, 2), Decimal(2)]).output == 20.5
    with pytest.raises(InputError, match="missing"):
        forward("sum.yaml", np.ma.masked_equal(X, 2))


def test_a_data_frames_names_are_a_header():
    class Frame:
        """As much of pandas as is used."""

        columns, iloc = ("x2", "id", "x1"), np.array([[2, 7, 1]])

    assert forward("sum.yaml", Frame()).output.tolist() == [[21]]


@pytest.mark.parametrize(
    "options", [{"sample": 0}, {"precision": -1}, {"layer": 1.5}, {"format": "pdf"}, {"samples_in": "x"}]
)
def test_a_bad_option(options):
    with pytest.raises(InputError, match=f"`{next(iter(options))}`"):
        explain("xor", **options)


def test_the_library_needs_no_command_line():
    code = "import sys; from fwdcalc import *; print('typer' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_wide_network_takes_few_rows_at_a_time():
    sizes = []
    wide = {"layers": [{"W": np.arange(200_000.0)[None]}]}
    result = run(wide, np.linspace(-1, 1, 24), get="class", progress=lambda done, _: sizes.append(done))
    assert str(result).split() == ["0"] * 12 + ["199999"] * 12
    assert sizes == ["10 rows", "20 rows", "24 rows"]


def test_a_data_frame_of_answers_is_read_by_its_names():
    frame, output = pytest.importorskip("pandas").DataFrame, forward("softmax").output
    assert check("softmax", {"A2": frame(output[:, [2, 0, 1]], columns=["plum", "apple", "banana"])})
    assert not check("softmax", {"A2": frame(output, columns=["plum", "apple", "banana"])})


def test_every_name_of_get_works_in_python():
    assert forward("loss").get("loss") == pytest.approx(0.298371109)
    assert forward("softmax").get("class").tolist() == [0, 1, 2]
    assert forward("xor").get("b1").ndim == 1
