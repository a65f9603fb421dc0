"""Mazur's network has the outputs 0.751365 and 0.772928, the targets 0.01 and 0.99, and the loss 0.298371."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fwdcalc import check, forward
from tests.marking.paper import mark, named, network, one_layer, sigmoid, worked

FRUIT = "softmax --loss cross_entropy --targets apple,banana,plum"  # 0.093485, 0.059069 and 0.179828


@pytest.mark.parametrize(
    ("net", "sheet", "verdicts", "score", "mistakes"),
    [
        ("loss", "loss: 0.2984", "right", 1, []),
        ("loss", "E_total = 0.2748 + 0.0236 = 0.298371109", "right", 1, []),
        ("loss", "out2: 0.75 0.77\nloss: 0.2980", "right right rounded", 3, []),  # (0.74² + 0.22²) / 2
        ("loss", "J = 0.2984", "right", 1, []),
        ("loss", "loss: 0.2995", "wrong", 0, []),
        ("loss", "loss: 0.32", "wrong", 0, None),  # outputs of 0.76 and 0.76 give only 0.28 + 0.03
        ("loss", "loss: 0.5967", "wrong", 0, ["loss-factor"]),
        ("loss", "loss: 0.1492", "wrong", 0, ["loss-factor"]),
        ("loss", "out2: 0.7514 0.4\nloss: 0.4489", "right wrong carried", 2, None),
        ("loss", "out2: 0.7514 0.4\nloss: 0.5", "right wrong wrong", 1, None),
        ("loss", "loss: _", "missing", 0, []),
        (FRUIT, "loss: 0.1108", "right", 1, []),
        (FRUIT, "loss: 0.0935, 0.0591, 0.1798", "right right right", 3, []),
        (FRUIT, "losses: 0.0935, 0.0591, 0.4\nloss: 0.1842", "right right wrong carried", 3, []),
        (FRUIT, "loss: 0.3324", "wrong", 0, ["loss-factor"]),
        (FRUIT, "loss: 0.0481", "wrong", 0, ["log-base"]),
        (FRUIT, "loss: 0.1598", "wrong", 0, ["log-base"]),
        (f"{FRUIT} --sample 3", "loss: 0.1798", "right", 1, []),
    ],
)
def test_a_loss_is_marked(cli, net, sheet, verdicts, score, mistakes):
    marks = cli(f"check {net} - --format json", stdin=sheet).json
    assert (" ".join(cell["verdict"] for cell in marks["cells"]), marks["score"]) == (verdicts, score)
    assert mistakes in (None, [each["id"] for each in marks["mistakes"]][:1])
    assert cli(f"check {net} -", stdin=sheet).status == (not marks["passed"])


def test_a_full_sheet_needs_its_loss(cli):
    page = cli("run loss").out
    assert cli("check loss - --require all --format json", stdin=page).json["score"] == 9
    marks = cli("check loss - --require all --format json", stdin=page.partition("── Loss")[0]).json
    assert (marks["score"], marks["max_score"], marks["cells"][-1]["quantity"]) == (8, 9, "loss")
    assert cli(f"check {FRUIT} - --require all", stdin=cli(f"run {FRUIT}").out).status == 0


def test_a_loss_that_was_never_set(cli):
    assert "--loss" in cli("check xor --expect loss=0").refusal


def test_hidden_answers_keep_the_loss(cli):
    assert "0.298" not in cli("check loss --expect loss=0.5967 --hide-answers").out


@given(
    st.integers(0, 10**6),
    st.sampled_from(["mse", "half_sse", "cross_entropy", "binary_cross_entropy"]),
    st.sampled_from([ROUND_HALF_UP, ROUND_DOWN]),
    st.booleans(),
)
def test_rounding_every_term_passes_and_a_slip_does_not(seed, loss, rounding, shows_output):
    def cut(value):
        return Decimal(value).quantize(Decimal("0.0001"), rounding)

    rng = np.random.default_rng(seed)
    activation, targets = "softmax" if loss == "cross_entropy" else "sigmoid", [[1, 0, 0], [0, 0, 1]]
    layer = {"W": rng.uniform(-1, 1, (2, 3)).round(1), "activation": activation}
    net = {"inputs": rng.uniform(-1, 1, (2, 2)).round(1), "layers": [layer], "loss": loss, "targets": targets}
    outputs = [[cut(round(a, 12)) for a in row] for row in forward(net).output.tolist()]
    term = {
        "mse": lambda a, t: cut((a - t) ** 2) / 3,
        "half_sse": lambda a, t: cut((a - t) ** 2 / 2),
        "cross_entropy": lambda a, t: cut(-t * a.ln()),
        "binary_cross_entropy": lambda a, t: cut(-(a if t else 1 - a).ln()) / 3,
    }[loss]
    total = cut(
        sum(cut(sum(map(term, row, wanted))) for row, wanted in zip(outputs, targets, strict=True)) / 2
    )
    shown = f"A1: {'; '.join(' '.join(map(str, row)) for row in outputs)}\n" * shows_output
    assert check(net, f"{shown}loss: {total}\n").passed
    assert not check(net, f"{shown}loss: {total + Decimal('0.05')}\n").passed


@pytest.mark.parametrize(("z", "sheet"), [(9, "A1: 1.00\nloss: 999.99\n"), (40, "loss: 0.00\n")])
def test_an_output_that_rounds_to_1_does_not_let_any_entropy_pass(z, sheet):
    net = one_layer([[1]], "sigmoid", [z]) | {
        "loss": "bce",
        "targets": [[0]],
    }  # -ln(1 - sigmoid(z)) is near z
    assert check(net, sheet).cells[-1].verdict == "wrong"
    assert check(net, f"loss: {z}.00\n").passed


def test_a_slip_in_the_loss_is_not_blamed_on_a_layer():
    (mistake,) = check("loss", "out2: 0.7514 0.7729\nloss: 0.2894\n").mistakes
    assert mistake.what.startswith("A value of loss had one digit wrong")


def test_mistakes_that_leave_zeros_can_be_tried_under_an_entropy():
    net = network(loss="bce", targets=[[1, 0], [0, 1]])
    steps = worked(A2=lambda z: sigmoid(z) * [1, 0])
    assert named(mark(steps, net)) == [("loop-cut-short", 2)]
