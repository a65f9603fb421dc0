"""Scripts for random networks, in many styles and with twists. Python itself says what each computes."""

import ast
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fwdcalc import InputError, forward
from fwdcalc.importers.code.network import recovered
from fwdcalc.importers.code.script import Script
from fwdcalc.importers.text.pasted import Pasted

# Each makes `z`, with a sample in each row, from `{a}`, `{W}` (inputs, neurons) and `{b}`.
SUMS = [
    "z = {a} @ {W} + {b}",
    "z = {b} + np.dot({a}, {W})",
    "z = {a}.dot({W})\nz = z - (-{b})",
    "z = (np.dot({W}.T, {a}.T) + {b}.reshape(-1, 1)).T",
    "turned = {W}.T.copy()\nz = np.add(np.matmul({a}, turned.T), {b})",
    "z = np.array([{a} @ {W}[:, j] + {b}[j] for j in range(len({b}))]).T",
    "z = np.array([[np.sum(row * w) + c for w, c in zip({W}.T, {b})] for row in {a}])",
    "z = [[sum(u * v for u, v in zip(w, row)) for w in {W}.T.tolist()] for row in {a}.tolist()] + {b}",
    "z = np.tile({b}, (len({a}), 1))\nfor s, j, i in np.ndindex(*z.shape, len({W})):\n"
    "    z[s, j] += {a}[s, i] * {W}[i, j]",
    "z = np.hstack([{a}, np.ones((len({a}), 1))]) @ np.vstack([{W}, {b}])",
]
ACTIVATIONS = [
    "z",
    "1 / (1 + np.exp(-z))",
    "0.5 * (1 + np.tanh(z / 2))",
    "np.tanh(z)",
    "np.maximum(0, z)",
    "np.array([[v if v > 0 else 0.1 * v for v in row] for row in z])",
    "(z >= 0) * 1.0",
    "(e := np.exp(z - z.max(axis=1, keepdims=True))) / e.sum(axis=1)[:, None]",
]
TWISTS = [
    *("{a} = {a} * 2", "{a} = {a} - 0.5", "{a} = {a} ** 2", "{a} = {a}[:, ::-1]", "{a} = {a} + z"),
    *(
        "{a} = np.floor({a} * 10) / 10",
        "{a} = np.minimum({a}, 6)",
        "{a} = {a} * z",
        "{a} = z",
        "{a} = abs({a})",
    ),
    *("{a} = {a} - {a}.mean(axis=1, keepdims=True)", "{W} *= 0", "print(z)", "unused = {W}.T * 2"),
]
NAMES = [("x", "W{}", "b{}"), ("data", "output_layer{}", "offset{}"), ("weights", "inputs{}", "W{}")]


def script(draw):
    """Its text, which needs `ROWS`; some rows; and whether it is sure to be a plain network."""
    sizes = draw(st.lists(st.integers(2, 3), min_size=2, max_size=4))
    names = NAMES if len(sizes) > 2 else NAMES[:-1]  # a lone layer's numbers may not show that names lie
    random, (a, weights, bias) = (
        np.random.default_rng(draw(st.integers(0, 999))),
        draw(st.sampled_from(names)),
    )
    decimals, least = draw(st.sampled_from([0, 1, 4])), draw(st.sampled_from([-2, 0]))

    def numbers(*shape):
        return random.uniform(least, 2, shape).round(decimals)

    lines, twist = [f"{a} = np.array(ROWS)", *[f"{a} = {a} / 4"] * draw(st.booleans())], None
    if draw(st.booleans()):
        twist = draw(st.integers(1, len(sizes) - 1)), draw(st.sampled_from(TWISTS))
    for number in range(1, len(sizes)):
        names = {"a": a, "W": weights.format(number), "b": bias.format(number)}
        lines.append(f"{names['W']} = np.array({numbers(sizes[number - 1], sizes[number]).tolist()})")
        lines.append(f"{names['b']} = np.array({numbers(sizes[number]).tolist()})")
        lines.append(draw(st.sampled_from(SUMS[: None if number > 1 else -1])).format(**names))
        lines.append(f"{a} = {draw(st.sampled_from(ACTIVATIONS))}")
        lines += [twist[1].format(**names)] if twist and twist[0] == number else []
    text = "\n".join([*lines, f"print({a})"])
    if draw(st.booleans()):
        text = "def main():\n    " + text.replace("\n", "\n    ") + "\nmain()"
    may_be_a_loss = twist and "- (-" in text and twist[1] in ("{a} = {a} * z", "{a} = {a} ** 2")
    samples = draw(st.integers(3 if may_be_a_loss else 1, 3))  # of fewer, `(x @ W - t) ** 2` is one
    rows = 3 * numbers(samples, sizes[0])  # an input of 1 could stand for a bias
    return text, rows, not twist and decimals > 1


def printed(text, rows):
    shown = []
    exec(text, {"np": np, "ROWS": rows, "print": shown.append})
    return shown[-1]


@settings(max_examples=150)
@given(st.data())
def test_a_script_imports_as_what_python_prints_or_not_at_all(monkeypatch, data):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # which a script takes over
    text, rows, is_plain = script(data.draw)
    try:
        tree = ast.parse(f"import numpy as np\nROWS = {rows.tolist()}\n{text}")
        network = recovered(Script(tree, Pasted(text, "a.py")).run, []).network
    except InputError as error:
        assert not is_plain, f"{error}\n{text}"
        return
    others = np.random.default_rng(0).normal(size=(9, rows.shape[1]))
    assert forward(network, others, samples_in="rows").output == pytest.approx(
        printed(text, others), abs=1e-6
    ), text
    assert forward(network).output == pytest.approx(printed(text, rows), abs=1e-6), text
