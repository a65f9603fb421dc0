"""`import --execute`. What a script computes is taken from Python, which runs it untouched."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from fwdcalc import forward, load

START = """import math, numpy as np
x, X = np.array([1.0, 2]), np.array([[1.0, 2], [3, -1], [0, 0.5]])
W1, b1, S = np.array([[.1, .2, .3], [.4, .5, .6]]), np.array([.1, .2, .3]), np.array([[.1, .2], [.3, .4]])
W2, b2, sig = np.array([[.3, -.2], [.5, .1], [.7, .4]]), np.array([.05, -.1]), lambda z: 1 / (1 + np.exp(-z))
"""  # so each case starts on line 5
TORCH = "import torch; from torch import nn; torch.manual_seed(1)\n"
XOR = """def unit(w, x, threshold):
    total = 0
    for a, c in zip(w, x):
        total += a * c
    return 1 if total >= threshold else 0
for x in [(0, 0), (0, 1), (1, 0), (1, 1)]:
    print(unit([1, 1], [unit([1, 1], x, 1), unit([-1, -1], x, -1)], 2))"""
SAME_NEURONS = """def neuron(inputs, weights=np.array([0, 1]), bias=0):
    return sig(np.dot(weights, inputs) + bias)
neuron(x, bias=4)
print(neuron(np.array([neuron(x), neuron(x)])))"""
OWN_NUMBERS = """class Value:
    def __init__(self, data): self.data = data
    def __add__(self, other): return Value(self.data + other.data)
    def __mul__(self, other): return Value(self.data * getattr(other, "data", other))
a = [1.0, 2.0]
for W in (W1, W2):
    a = [Value(sig(sum((Value(w) * v for w, v in zip(n, a)), Value(0.1)).data)) for n in W.T.tolist()]
print([float(each.data) for each in a])"""
MANY_ROWS = "X = np.random.default_rng(0).normal(size=(1900, 2))\n"


@pytest.fixture
def imported(cli, write):
    def imported(code, options=""):
        if TORCH in code:
            pytest.importorskip("torch")
        return cli(f"import --execute -o n.yaml {options}", write("a.py", START + code))

    return imported


def printed():
    text = subprocess.run([sys.executable, "a.py"], capture_output=True, text=True, check=True).stdout
    return np.array(text.replace("[", " ").replace("]", " ").replace(",", " ").split(), float)


@pytest.mark.parametrize(
    ("found", "code"),
    [
        ("2 → 3 → 2: relu, linear", "print(np.maximum(0, x @ W1 + b1) @ W2 + b2)"),  # every z is positive
        ("2 → 3 → 2: relu, relu", "h = x @ W1\nh[h < 0] = 0\no = h @ W2 + b2\nprint(o * (o > 0))"),
        ("2 → 3: leaky_relu (alpha 0.2)", "z = X @ W1 + b1\nprint(np.where(z > 0, z, 0.2 * z))"),
        ("2 → 3: linear", "W, x = x, W1\nprint(W @ x + b1)"),
        ("2 → 3: linear", "print([float(x @ W1[:, j] - b1[j]) for j in range(3)])"),
        ("2 → 3: sigmoid", "print(sig(np.matrix(X) * np.matrix(W1) + b1))"),
        ("2 → 3: sigmoid", "print(sig(np.einsum('ij,si->sj', W1, X) + b1))"),
        ("2 → 1: sign (at_zero -1)", "w = [1, -1]\nprint(1 if np.dot(w, x) + 1 > 0 else -1)"),
        ("2 → 2 → 1: step (at_zero 1), step (at_zero 1)", XOR),
        ("2 → 2 → 1: sigmoid, sigmoid", SAME_NEURONS),
        ("2 → 3 → 2: sigmoid, sigmoid", OWN_NUMBERS),
        ("2 → 3 → 2: relu, linear", f"{MANY_ROWS}print((np.maximum(0, X @ W1 + b1) @ W2 + b2).tolist())"),
        ("1 → 1 → 1: sigmoid, linear", "x, w1, w2 = 0.5, 0.3, -0.4\nprint(w2 * sig(w1 * x + 0.1) + 0.2)"),
        ("2 → 3 → 2: sigmoid, linear", "np.dot([1, 2], [3, 4])\nprint(sig(x @ W1) @ W2)"),
        (
            "2 → 2 → 1: sigmoid, linear",
            "a, c = x\nh, k = sig(.1 * a + .2 * c + .3 * 1), sig(.4 * a + .5 * c + .3 * 1)\n"
            "print(.6 * h + 2 * k + .7 * 1)",
        ),
        (
            "2 → 4 → 2: relu, log_softmax",
            f"{TORCH}layers = nn.Linear(2, 4), nn.BatchNorm1d(4), nn.ReLU(True), nn.Linear(4, 2)\n"
            "print(nn.Sequential(*layers, nn.LogSoftmax(1)).eval()(torch.rand(3, 2)).tolist())",
        ),
    ],
)
def test_the_network_gives_what_python_prints(imported, found, code):
    assert imported(code).err.startswith(f"Imported {found}.\n")
    assert forward("n.yaml").output.ravel() == pytest.approx(printed(), abs=1e-6)


def test_it_says_what_it_found(imported):
    result = imported("def f(x):\n    x = x / 10\n    return sig(W1.T @ x + b1[:, None])\nprint(f(X.T))")
    assert result.err.splitlines() == [
        "Imported 2 → 3: sigmoid.",
        "Its notation is WtX, with 3 samples from `x` on line 7.",
        "It reproduces line 8, where [1, 2] gives [0.547358, 0.579324, 0.610639].",  # σ(0.19), ...
        "Folded into `normalize`: line 6.",
    ]
    assert load("n.yaml").normalize.divide.tolist() == [10, 10]


@pytest.mark.parametrize(
    ("scaling", "raw"),
    [
        ("2 * (x - 1) / 255 - 1", [1, 2]),
        ("2 * x - 1", [1, 2]),
        ("np.array([value / 255 for value in x])", [1, 2]),
        ("x / np.linalg.norm(x) - 1", None),  # these two are another scaling for each sample
        ("(x - x.mean()) / x.std()", None),
        ("np.log(x) / 2", None),
    ],
)
def test_a_scaling_is_taken_in_whole_or_not_at_all(imported, scaling, raw):
    told = imported(f"x = {scaling}\nprint(sig(x @ W1 + b1))").err
    assert forward("n.yaml", raw).output.ravel() == pytest.approx(printed())
    assert ("lacks what line 5 does" in told) == (raw is None) == (load("n.yaml").normalize is None)


@pytest.mark.parametrize(
    ("activation", "code"),
    [
        ("sigmoid", "y = np.eye(3)\nwhile True:\n    W1 -= X.T @ (sig(X @ W1 + b1) - y)"),
        ("sigmoid", "a = sig(x @ W1 + b1)\nprint(0.5 * (1 - a[0]) ** 2 + 0.5 * (0 - a[1]) ** 2)"),
        ("softmax", "e = np.exp(x @ W1 + b1)\nprint(-np.sum([0, 1, 0] * np.log(e / e.sum())))"),
        ("linear", "y = X @ W1[::-1] > 1\nfor _ in range(9):\n    W1 -= X.T @ (X @ W1 + b1 - y)"),
        (
            "linear",
            f"{TORCH}W = torch.tensor(W1, requires_grad=True)\nz = torch.tensor(X) @ W + torch.tensor(b1)\n"
            "nn.CrossEntropyLoss()(z, torch.tensor([0, 1, 2])).backward()",
        ),
    ],
)
def test_of_training_the_first_pass_is_taken(imported, activation, code):
    assert "before any training" in imported(code).err
    (layer,) = load("n.yaml").layers
    assert (layer.weights.tolist(), layer.bias.tolist()) == (
        [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]],
        [0.1, 0.2, 0.3],
    )
    assert layer.activation.name == activation


@pytest.mark.parametrize(
    ("line", "told", "code"),
    [
        (7, "line 6 makes A1", "z = x @ W1 + b1\na = sig(z)\nprint(z @ W2)"),
        (7, "--activation", "z = x @ W1 + b1\nprint(z)\na = np.sin(z)\nprint(a)"),
        (6, "at layer 2", "h = sig(x @ S)\nprint(sig(h @ S + b2) + h)"),
        (6, "at layer 2", "h = sig(x @ S)\nprint(sig(h @ S + h))"),
        (6, "at layer 1", "h = sig(x @ W1)\nh = np.round(h, 2)\nprint(h @ W2)"),
        (6, "at layer 1", "z = X @ W1\ne = np.exp(z)\nprint(e / e.sum(axis=0))"),
        (5, "at layer 1", "print(sig(x @ S + x))"),
        (5, "at layer 1", "print(sig(x @ W1 + b1) - 0.5)"),
        (6, "nearly sigmoid", "h = sig(x @ W1)\nh = np.round(h, 4)\nprint(h @ W2)"),
        (6, "skip connection", "h = sig(x @ S)\nh = h + x\nprint(h @ W1)"),
        (6, "not relu for a large z", "h = np.clip(x @ W1, 0, 20)\nprint(sig(h @ W2))"),
        (5, "not relu for a large z", "print(np.minimum(np.maximum(x @ W1 + b1, 0), 20))"),
        (6, "not linear for a large z", "z = x @ W1 + b1\nout = np.clip(z, -50, 50)"),
        (5, "at layer 1", "print(np.minimum(np.maximum(x @ W1 + b1, 0), 1))"),  # 0 and 1 look like classes
        (5, "at layer 1", "print(np.clip(x @ W1 + 9, 0, 1))"),  # and like a step function
        (6, "model.keras", "class Dense: add_weight = None  # as Keras's layers have\nDense()"),
        (6, "at layer 1", "z = X @ W1 - b1\nprint(z * z)"),
        (5, "fewer samples", "print(np.ones((2500, 4001)) @ np.ones(4001))"),
        (5, "no product", "h = sig(np.tensordot(X, W1, 1))\nprint(h @ W2)"),
        (5, "either factor", "print(np.dot(S[1], S[0]))"),
        (5, "one bias", "print(x @ W1 + b2)"),
        (6, "ZeroDivisionError", "print(x @ W1)\n1 / 0"),
        (5, "waits for input", "input()"),
        (5, "pip install", "import no_such_package"),
        (6, "at layer 1", f"{TORCH}print(nn.Sequential(nn.Linear(2, 9), nn.Dropout())(torch.ones(2)))"),
    ],
)
def test_a_refusal_gives_the_line(imported, line, told, code):
    error = imported(code).refusal
    assert f"a.py:{line}\n" in error and told in error
    assert sorted(map(str, Path().iterdir())) == ["a.py", "sum.yaml"]


def test_the_hints_about_activations_work(imported):
    for code, names in (("np.sin(z) @ W2", "'sin(z),linear'"), ("(sig(z), z @ W2)[1]", "linear,linear")):
        assert imported(f"z = x @ W1\nprint({code})", f"--activation {names} --force").status == 0
        assert forward("n.yaml").output.ravel() == pytest.approx(printed())


def test_random_weights_are_the_same_each_time(imported):
    code = "W = np.random.default_rng().normal(size=(2, 3))\nprint(np.tanh(X @ W) @ np.random.randn(3, 2))"
    imported(code)
    assert load("n.yaml").layers[0].weights.tolist() == np.random.default_rng(0).normal(size=(2, 3)).tolist()


def test_files_that_the_script_saves_hold_its_true_values(imported):
    assert (
        imported("h = sig(x @ W1)\nnp.save('h.npy', h)\nopen('log', 'a').write('.')\nprint(h @ W2)").status
        == 0
    )
    assert np.load("h.npy") == pytest.approx(1 / (1 + np.exp([-0.9, -1.2, -1.5])))
    assert Path("log").read_text() == "."


@pytest.mark.skipif(sys.platform != "linux", reason="it looks in /proc")
def test_a_script_that_runs_too_long_leaves_no_process(imported, monkeypatch):
    monkeypatch.setattr("fwdcalc.importers.code.process.SECONDS", 3)
    code = (
        "import subprocess\nprint(subprocess.Popen(['sleep', '60']).pid, file=open('pid', 'w'), flush=True)"
    )
    assert "stopped after 3 seconds" in imported(f"{code}\nwhile True: pass").refusal
    time.sleep(0.2)
    status = Path("/proc", Path("pid").read_text().strip(), "status")
    assert not status.exists() or "zombie" in status.read_text()


def test_a_script_that_ends_its_process_is_told_so(imported):
    assert "status 3" in imported("import os\nos._exit(3)").refusal


def test_a_notebook(cli, write):
    sources = [
        ("markdown", "# Lesson"),
        ("code", f"%matplotlib inline\n!echo\n{START}"),
        ("code", "a = sig(x @ W1)\na"),
    ]
    write("a.ipynb", json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in sources]}))
    assert "It reproduces line 2 of cell 3" in cli("import a.ipynb --execute").err
    assert "a.ipynb, cell 2:6\n" in cli("import a.ipynb").refusal


def test_a_script_as_a_network_is_told_the_command(cli, write):
    command = (
        cli("run", write("my net.py", START + "print(x @ W1)")).refusal.split("`fwdcalc ")[1].rstrip("`\n")
    )
    assert cli(command).status == 0
    assert cli("run 'my net.yaml' --get output").out == "0.9,1.2,1.5\n"


@pytest.mark.parametrize(("u", "v", "is_known"), [("u", "v", False), ("w", "x", True)])
def test_neurons_that_are_alike_are_not_taken_for_the_sample(cli, write, u, v, is_known):
    sums = f"[sum({u} * {v} for {u}, {v} in zip(each, [6, 2])) + 1 for each in [[0.5, 0.25], [0.5, 0.25]]]"
    write("a.py", f"import numpy as np\nz = np.array({sums})\nprint(z @ np.array([[1.5], [2.0]]))")
    imported = cli("import a.py --execute -o a.yaml")
    if is_known:
        assert cli("run a.yaml --get W1").out == "0.5,0.5\n0.25,0.25\n"
    else:
        assert "either factor" in imported.refusal
