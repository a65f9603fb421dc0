"""Marking the way back. Most values are those of the 2-2-1 network below, by PyTorch's autograd."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fwdcalc import InputError, check, forward, load, run
from tests.benchmarks.backward import rates
from tests.benchmarks.simulation.backward import students
from tests.strategies import backward_problems

NET = {
    "inputs": [0.4, 0.9],
    "targets": 1,
    "loss": "half_sse",
    "weight_rows": "inputs",
    "layers": [
        {"weights": [[0.5, -0.3], [0.2, 0.7]], "bias": [0.1, -0.1], "activation": "sigmoid"},
        {"weights": [[0.8], [-0.6]], "bias": 0.3, "activation": "sigmoid"},
    ],
}
FORWARD = "A1: 0.6177 0.6011\nA2: 0.6067\n"
# Two samples through one linear neuron: A1 = [5, 11], the errors are [1, 2], and the loss is a mean.
TWO = {"inputs": [[1, 2], [3, 4]], "targets": [4, 9], "loss": "half_sse", "layers": [{"weights": [1, 2]}]}
BY_HAND = """h1 = σ(0.5×0.4 + 0.2×0.9 + 0.1) = σ(0.48) = 0.6177
h2 = σ(-0.3×0.4 + 0.7×0.9 - 0.1) = σ(0.41) = 0.6011
y = σ(0.8×0.6177 - 0.6×0.6011 + 0.3) = σ(0.4335) = 0.6067
E = 0.5 × (1 - 0.6067)^2 = 0.0773
δ_o = (0.6067 - 1) × 0.6067 × (1 - 0.6067) = -0.0938
∂E/∂w5 = -0.0938 × 0.6177 = -0.0579
∂E/∂w6 = -0.0938 × 0.6011 = -0.0564
δ_h1 = -0.0938 × 0.8 × 0.6177 × (1 - 0.6177) = -0.0177
δ_h2 = -0.0938 × (-0.6) × 0.6011 × (1 - 0.6011) = 0.0135
Δw5 = -0.5 × (-0.0579) = 0.0290
w5 = 0.8 - 0.5 × (-0.0579) = 0.8290
w6 = -0.6 - 0.5 × (-0.0564) = -0.5718
"""


def marked(sheet, net=NET, **options):
    report = check(net, sheet, **options)
    return report, [each.id for each in report.mistakes]


def steps_of(report, verdict=None):
    return [*dict.fromkeys(str(cell.quantity) for cell in report.cells if verdict in (None, cell.verdict))]


@settings(max_examples=60)
@given(backward_problems(), st.sampled_from([3, 4, 6]))
def test_a_sheet_copied_from_the_tables_passes(problem, decimals):
    network, result = load(problem), forward(problem, learning_rate=0.1)
    lines = [f"loss: {result.loss:.{decimals}f}"]
    for n, layer in enumerate(network.layers, 1):
        bias = "threshold" if layer.bias_form == "threshold" else "b"
        for name in ("Z{n}", "A{n}", "dZ{n}", "dW{n}", "d{b}{n}", "W{n}_new", "{b}{n}_new"):
            name = name.format(n=n, b=bias)
            options = {"notation": network.notation.short_name, "precision": decimals, "learning_rate": 0.1}
            lines.append(f"{name}: " + ";".join(run(problem, get=name, **options).text().split()))
    report = check(problem, "\n".join(lines), learning_rate=0.1, require="all")
    assert report.passed and report.score == report.max_score, report


@settings(max_examples=40)
@given(backward_problems())
def test_the_tables_themselves_pass(problem):
    problem["loss"]["name"] = "half_sse"  # an entropy's tables of p and the losses are not always told apart
    report = check(problem, run(problem, learning_rate=0.1).text(), learning_rate=0.1)
    assert report.passed and {"dW1", "W1_new"} <= {*steps_of(report)}, report


@pytest.mark.parametrize(
    "name",
    ["dW2", "∂L/∂W2", "dL/dW2", r"\frac{\partial L}{\partial W^{[2]}}", "dW[2]", "∇W2", "grad_W2", "dw2"],
)
def test_names_of_a_gradient(name):
    assert steps_of(check(NET, f"{FORWARD}{name} = [-0.0580, -0.0564]"), "right") == ["A1", "A2", "dW2"]
    assert steps_of(check(NET, f"{FORWARD}{name} = [-0.3131, -0.4747]"), "wrong") == ["dW2"]


@pytest.mark.parametrize("name", ["δ2", "δ₂", r"\delta^{(2)}", "delta2", "dZ2", "∂E/∂z2"])
def test_names_of_a_delta(name):
    assert marked(f"{FORWARD}{name} = -0.0938")[0].passed
    assert marked(f"{FORWARD}{name} = -0.3933")[1] == ["derivative-omitted"]


def test_a_write_up_is_read_whole():
    report, _ = marked(BY_HAND, learning_rate=0.5)
    assert report.passed and steps_of(report)[4:] == ["loss", "dZ2", "dW2", "dZ1", "W2_new"]


@pytest.mark.parametrize(
    ("right", "wrong", "step", "mistake"),
    [
        ("× 0.6011 = -0.0564", "× 0.6011 = -0.0654", "dW2", "arithmetic-slip"),
        ("0.8 × 0.6177 × (1 - 0.6177) = -0.0177", "0.8 = -0.0750", "dZ1", "derivative-omitted"),
        ("-0.6 - 0.5 × (-0.0564) = -0.5718", "-0.6 + 0.5 × (-0.0564) = -0.6282", "W2_new", "update-sign"),
    ],
)
def test_a_wrong_line_of_a_write_up(right, wrong, step, mistake):
    report, ids = marked(BY_HAND.replace(right, wrong), learning_rate=0.5)
    assert (steps_of(report, "wrong"), ids[0], report.review) == ([step], mistake, ())


@pytest.mark.parametrize(
    ("sheet", "mistake"),
    [
        ("dZ2: -0.0966", "derivative-wrong"),  # -0.3933 × 0.4335 × (1 - 0.4335)
        ("dZ2: -0.0938\ndZ1: -0.01836 0.01286", "updated-weights-used"),  # through 0.829 and -0.5718
        ("dZ2: -0.1877", "loss-factor"),
        ("dW1: [[-0.0071, -0.0160], [0.0054, 0.0122]]", "weights-transposed"),
    ],
)
def test_a_mistake_is_named(sheet, mistake):
    assert mistake in marked(FORWARD + sheet, learning_rate=0.5)[1]


def test_later_gradients_follow_through():
    report, _ = marked(f"{FORWARD}dZ2: -0.3933\ndW2: -0.2429 -0.2364")
    assert (steps_of(report, "carried"), report.score, report.max_score) == (["dW2"], 5, 6)


@pytest.mark.parametrize(
    ("sheet", "note"),
    [
        ("dZ1: 0.5; 1\ndW1: 3.5 5", None),
        ("dZ1: 1; 2\ndW1: 3.5 5", "own loss"),
        ("dZ1: -0.5; -1\ndW1: 3.5 5", "other sign"),
        ("dZ1: -1; -2\ndW1: -3.5 -5", "dZ and dW have"),
    ],
)
def test_a_convention_passes_with_a_note(sheet, note):
    report, _ = marked(f"{sheet}\nW1_new: 0.65 1.5", TWO, learning_rate=0.1)
    assert report.passed and (note in " ".join(report.marks.notes) if note else not report.marks.notes)


@pytest.mark.parametrize(
    ("sheet", "mistake"),
    [
        ("dZ1: 1; 2\ndW1: 7 10", "loss-factor"),
        ("dZ1: -0.5; -1\ndW1: -3.5 -5\nW1_new: 1.35 2.5", "update-sign"),
    ],
)
def test_a_convention_excuses_no_mistake(sheet, mistake):
    assert marked(sheet, TWO, learning_rate=0.1)[1] == [mistake]


def test_a_weights_gradient_alone_has_one_sign():
    assert not marked(f"{FORWARD}dW2: 0.0580 0.0564")[0].passed


@pytest.mark.parametrize(
    "lines",
    [
        "dZ2 = -0.0938\ndW1 = [[0, 0], [0, 0]]",
        "dZ2 = -0.0938\nW1_new = [[0.5, -0.3], [0.2, 0.7]]",  # at this rate they move by about 0.001
        "∂E/∂w5 = -0.0938",  # which is δ, without its input
        "∂E/∂w5 = -0.0580\n∂E/∂w6 = -0.0580",
        "∂E/∂w5 = -0.0580\nw5_new = 0.8",
        "δ_o = -0.0938\nδ_h1 = 0.0135\nδ_h2 = -0.0177",
        "δ_o = -0.0938\n∂L/∂v1 = 3",
        "δ_o = -0.0938\nΔw5 = -0.0058",  # uphill
        "δ_o = -0.0938\nErr4 = -0.0938 × 0.8 × 0.6177 × (1 - 0.6177) = -0.0129",  # that value is dX's
    ],
)
def test_a_wrong_value_does_not_pass_as_a_copy_or_as_another_step(lines):
    assert not check(NET, FORWARD + lines, learning_rate=0.1).passed


@pytest.mark.parametrize(
    "lines",
    [
        "error = t - y = 0.3933\nδ = 0.0938",
        "dL/dy_hat = -0.3933\n∂L/∂v1 = -0.0580\n∂L/∂v2 = -0.0564",
        "δ = 0.0938\nΔw5 = 0.0058",
        "δ = -0.0938\n∂E/∂w0 = -0.0938",
    ],
)
def test_other_books_names(lines):
    assert check(NET, FORWARD + lines, learning_rate=0.1).passed


def test_a_new_loss_with_the_biases_kept_says_how_to_allow_that():
    sheet = "dW1: 3.5 5\nW1_new: 0.65 1.5\nloss_new: 0.3063"  # from outputs of 3.65 and 7.95
    assert "update_bias: false" in str(check(TWO, sheet, learning_rate=0.1))
    assert check(TWO | {"update_bias": False}, sheet, learning_rate=0.1).passed


def test_gradients_are_required_only_if_they_were_asked_for():
    whole = "Z1: 0.48 0.41\nA1: 0.6177 0.6011\nZ2: 0.4335\nA2: 0.6067\nloss: 0.0773\n"
    assert marked(whole + "dZ2: -0.0938", require="all")[0].max_score == 7
    assert marked(whole + "dZ2: -0.0938", require="all", backward=True)[0].max_score == 19
    assert "it has no gradients" in str(marked(whole, backward=True)[0])


def test_what_cannot_be_marked_says_what_it_needs():
    assert "add --learning-rate" in marked(f"{FORWARD}W2_new: 0.829 -0.5718")[0].review[0].reason
    assert "add --loss" in check("two-layer", "Z1[1,1] = 10\ndZ2: 0.1 0.2").review[0].reason
    with pytest.raises(InputError, match="all the samples together"):
        check(TWO, "dW1: 1 2", sample=1)


def test_arrays_from_python():
    x, error = np.array(TWO["inputs"]), np.array([[1.0], [2]])
    cells = check(TWO, {"dW1": x.T @ error / 2, "db1": error.mean(axis=0)}, format="json").text()
    assert '"passed": true' in cells and '"quantity": "dW1", "sample": null, "neuron": 1, "input": 2' in cells


def test_simulated_students():
    found = rates(students(seed=0, count=60))
    assert found["honest sheets pass"] == 1 and found["wrong sheets pass"] == 0


COPIED = {
    "X": np.array([[0.7, -0.4], [0.3, -0.8]]),
    "T": np.array([[0.01, 0.99], [0.99, 0.01]]),
    "W1": np.array([[0.1, 0.7, -0.6], [0.5, 0.9, -0.8]]),
    "W2": np.array([[0.4, 0.5], [-0.3, 0.8], [0.9, -0.2]]),
    "rate": 0.5,
}


def step_by_hand(forward, back):
    """A sheet at 5 decimals, from one copy of the problem on the way forward, and another on the way back."""
    page = {}

    def write(name, values):
        page[name] = np.round(values, 5)
        return page[name]

    a1 = write("A1", 1 / (1 + np.exp(-write("Z1", forward["X"] @ forward["W1"]))))
    a2 = write("A2", 1 / (1 + np.exp(-write("Z2", a1 @ forward["W2"]))))
    write("loss", ((a2 - forward["T"]) ** 2).sum() / 4)
    dz2 = write("dZ2", (a2 - back["T"]) * a2 * (1 - a2) / 2)
    dz1 = write("dZ1", dz2 @ back["W2"].T * a1 * (1 - a1))
    write("W2_new", back["W2"] - back["rate"] * write("dW2", a1.T @ dz2))
    write("W1_new", back["W1"] - back["rate"] * write("dW1", back["X"].T @ dz1))
    return page


@pytest.mark.parametrize("from_the_start", [True, False])
@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("X", -0.1, "x2 of sample 1 was taken as -0.1"),
        ("X", 0.4, "x2 of sample 1 was taken as 0.4"),
        ("T", 0.9, "Target 2 of sample 1 was taken as 0.9, not 0.99"),
        ("W2", 0.8, "weight for input 1 was taken as 0.8, not 0.5"),
        ("rate", 0.05, "learning rate was taken as 0.05, not 0.5"),
    ],
)
def test_one_miscopied_number_costs_one_mark_wherever_it_is_used(name, value, words, from_the_start):
    copy = COPIED | {name: np.array(COPIED[name])}
    copy[name].flat[1 if name != "rate" else 0] = value
    layers = [{"W": COPIED[each], "activation": "sigmoid"} for each in ("W1", "W2")]
    net = {"inputs": COPIED["X"], "targets": COPIED["T"], "loss": "half_sse", "layers": layers}
    report = check(net, step_by_hand(copy if from_the_start else COPIED, copy), learning_rate=0.5)
    assert report.max_score - report.score == 1
    assert words in report.mistakes[0].message


def test_a_weight_that_is_miscopied_in_the_working_is_one_slip_in_its_update_too():
    text = """Z1[1] = 0.4*0.3 + 0.9*0.2 + 0.1 = 0.4
        Z1[2] = 0.4*(-0.3) + 0.9*0.7 - 0.1 = 0.41
        A1: 0.5987 0.6011
        A2: 0.6031
        dW1: -0.0073 0.0055; -0.0164 0.0123
        W1_new: 0.3037 -0.3028; 0.2082 0.6939"""
    report, ids = marked(text, learning_rate=0.5)
    assert (report.max_score - report.score, ids) == (1, ["number-miscopied"])


def test_a_learning_rate_that_is_miscopied_in_one_layer_is_one_slip():
    first, second = step_by_hand(COPIED, COPIED | {"rate": 0.9}), step_by_hand(COPIED, COPIED)
    layers = [{"W": COPIED[each], "activation": "sigmoid"} for each in ("W1", "W2")]
    net = {"inputs": COPIED["X"], "targets": COPIED["T"], "loss": "half_sse", "layers": layers}
    report, ids = marked(first | {"W2_new": second["W2_new"]}, net, learning_rate=0.5)
    assert (report.max_score - report.score, ids) == (1, ["number-miscopied"])


def test_a_wrong_new_bias_is_not_taken_for_a_value_of_the_next_pass():
    z = forward(NET, learning_rate=0.5).get("Z2_new").item()
    report, _ = marked(f"{FORWARD}b2_new = {z:.4f}\n", learning_rate=0.5)
    assert steps_of(report, "wrong") == ["b2_new"]


@pytest.mark.parametrize("symbols", ["S,Y", "Y,S", "Z,pi", "pi,t", "t,c", "x,p", "a,z", "e,total"])
def test_a_books_symbols_change_no_number_and_no_verdict(symbols):
    layers = [{"W": [[0.5, -0.4, 0.2], [0.1, 0.9, -0.6]], "b": [0.1, 0.2, 0.3], "activation": "softmax"}]
    net = {"inputs": [0.3, 0.7], "targets": [1, 0, 0], "loss": "cross_entropy", "layers": layers}
    net["symbols"] = symbols.split(",")
    powers = np.exp([0.32, 0.71, -0.06])
    assert np.allclose(forward(net).get("dW1"), np.outer([0.3, 0.7], powers / powers.sum() - [1, 0, 0]))
    assert check(net, {"output": (powers / powers.sum()).round(3)})
    assert not check(net, {"output": [0.901, 0.902, 0.903]})
