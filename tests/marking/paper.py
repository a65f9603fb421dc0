"""A two-layer problem, worked in plain NumPy with room for a mistake in any step."""

import numpy as np

from fwdcalc import forward, load
from fwdcalc.core.graph import Graph
from fwdcalc.core.noise import without_noise
from fwdcalc.core.sheet import Answer, Sheet
from fwdcalc.core.steps import CLASS
from fwdcalc.marking.marker import Marker
from fwdcalc.marking.results import Rules
from fwdcalc.show.data.values import quantity_named

X = np.array([[0.5, 0.6], [0.2, -0.9]])
W1, B1 = np.array([[0.6, 0.4, -0.4], [-0.6, 0.6, -0.7]]), np.array([-0.2, 0.9, 0.8])
W2, B2 = np.array([[0.8, 0.7], [-0.5, 0.8], [0.8, -0.1]]), np.array([-0.1, -0.3])


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def network(first="sigmoid", second="sigmoid", **more):
    layers = [{"W": W1, "b": B1, "activation": first}, {"W": W2, "b": B2, "activation": second}]
    return {"weight_rows": "inputs", "inputs": X, "layers": layers, **more}


def worked(**other_ways):
    """Each step at four decimals, from the one before as written. `Z2=f` works Z2 as f(A1)."""
    ways = {"Z1": lambda x: x @ W1 + B1, "A1": sigmoid, "Z2": lambda a: a @ W2 + B2, "A2": sigmoid}
    values, steps = X, {}
    for name, way in (ways | other_ways).items():
        values = steps[name] = way(values).round(4)
    return steps


def plus(amount, row, column, shape):
    error = np.zeros(shape)
    error[row, column] = amount
    return error


def answer(cell):
    """From a number, which is written at four decimals, or from text. `_` is a blank."""
    if cell is None:
        return None
    text = cell if isinstance(cell, str) else f"{cell:.4f}"
    decimals = len(text.partition("e")[0].partition(".")[2]) - int(text.partition("e")[2] or 0)
    return Answer(text, None if text == "_" else float(text), decimals)


def mark(steps, net=None, classes=(), notes=(), **rules):
    loaded = load(net or network())
    trace = without_noise(forward(loaded).trace)
    answers = {
        quantity_named(loaded.notation, name, len(loaded.layers)): [[*map(answer, row)] for row in rows]
        for name, rows in steps.items()
    }
    answers |= {CLASS: [[answer(each)] for each in classes]} if classes else {}
    return Marker(Graph(trace), Rules(**rules)).mark(Sheet(answers, notes=notes))


def verdicts(marks, name):
    return " ".join(cell.verdict for cell in marks.cells if str(cell.quantity) == name)


def named(marks):
    return [(mistake.id, *mistake.layers) for mistake in marks.mistakes]


def one_layer(weights, activation="linear", inputs=(1,), bias=0):
    layer = {"W": weights, "b": bias, "activation": activation}
    return {"weight_rows": "inputs", "inputs": list(inputs), "layers": [layer]}
