import random
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from fwdcalc import check
from tests.benchmarks import marking, students
from tests.marking.paper import B1, B2, W1, W2, X, mark, named, network, one_layer, plus, sigmoid, worked


@pytest.mark.parametrize("how", students.HAND_INS)
def test_the_common_mistakes_are_named_however_much_is_shown(how):
    rng = random.Random(3)
    problem = students.random_problem(rng, [3, 3, 3], 3)
    hidden, output = problem.layers
    layers = [hidden._replace(activation="sigmoid"), output._replace(activation="softmax")]
    problem = problem._replace(divide=Decimal(3), layers=layers)
    marker = marking.marker_for(problem.yaml())
    for mistake in students.possible_mistakes(problem, rng):
        marks = marker(students.hand_in(students.work(problem, "every step", [5, 5], mistake), how))
        if how == "output" and mistake.id.startswith("term-") and mistake.layer == 1:  # too faint to be sure
            assert (named(marks), "neuron 1's term for x3" in marks.offered[0]) == ([], True)
            continue
        assert (mistake.id, mistake.layer) in named(marks), mistake
        assert (len(marks.causes), marks.unexplained) == (1, 0)


def running(values):
    return values.cumsum().reshape(values.shape)


@pytest.mark.parametrize(
    ("mistake", "step", "way"),
    [
        ("bias-per-term", "Z2", lambda a: a @ W2 + 3 * B2),
        ("bias-multiplied", "Z2", lambda a: a @ W2 * B2),
        ("input-activated", "Z1", lambda x: sigmoid(x) @ W1 + B1),
        ("wrong-source", "Z1", lambda x: x[[0, 0]] @ W1 + B1),
        ("weights-reshaped", "Z1", lambda x: x @ W1.T.reshape(2, 3) + B1),
        ("weights-reshaped", "Z2", lambda a: a @ W2.reshape(2, 3).T + B2),
        ("sum-not-reset", "Z1", lambda x: (x @ W1).cumsum(axis=1) + B1),
        ("sum-not-reset", "Z2", lambda a: running(a @ W2 + B2)),
        ("sum-not-reset", "Z2", lambda a: (a @ W2).cumsum(axis=0) + B2),
        ("loop-cut-short", "Z2", lambda a: a[:, :2] @ W2[:2] + B2),
        ("loop-cut-short", "Z2", lambda a: a[:, 1:] @ W2[1:] + B2),
        ("loop-cut-short", "Z1", lambda x: x[:, 1:] @ W1[1:] + B1),  # with two inputs, as `=` for `+=` is
        ("bias-per-term", "Z1", lambda x: x @ W1 + 2 * B1),  # with two inputs, as a bias counted twice is
        ("neurons-swapped", "Z2", lambda a: a[:, [1, 0, 2]] @ W2 + B2),
        ("integer-array", "Z1", lambda x: np.trunc(x @ W1 + B1)),
        ("wrong-activation", "A1", lambda z: 1 / (1 + 10**-z)),
        ("neurons-swapped", "A1", lambda z: sigmoid(z)[:, [2, 1, 0]]),
        ("decimal-point", "Z2", lambda a: a @ W2 + B2 + plus(9 * a[1, 2] * 0.8, 1, 0, (2, 2))),
        ("sigmoid-sign", "A1", lambda z: sigmoid(z * [[1, -1, 1], [1, 1, 1]])),
        ("too-few-digits", "A1", lambda z: sigmoid(z.round(1))),
        ("loop-cut-short", "A1", lambda z: sigmoid(z) * [1, 1, 0]),
        ("number-miscopied", "Z1", lambda x: x @ W1 + B1[[0, 2, 2]]),
    ],
)
def test_other_mistakes(mistake, step, way):
    marks = mark(worked(**{step: way}))
    assert (named(marks)[:1], marks.unexplained) == ([(mistake, int(step[1]))], 0)


@pytest.mark.parametrize(
    ("activation", "way", "said"),
    [
        ("tanh", np.tan, "tan(z)"),
        ("tanh", lambda z: np.tan(np.radians(z)), "180"),
        ("relu", np.abs, "abs(z)"),
        ("leaky_relu", lambda z: np.maximum(z, 0.3 * z), "alpha 0.3"),
        ("softmax", lambda z: z / z.sum(axis=1, keepdims=True), "no exponentials"),
    ],
)
def test_wrong_activations(activation, way, said):
    z = np.array([[-0.83, 1.27, -0.41], [0.62, -1.14, 0.96]])
    marks = mark({"Z1": z, "A1": way(z)}, one_layer(z, activation, inputs=np.eye(2).tolist()))
    assert named(marks) == [("wrong-activation", 1)]
    assert said in marks.mistakes[0].message


@pytest.mark.parametrize(
    ("step", "way", "said"),
    [
        ("Z2", lambda a: a @ (W2 + plus(0.2, 1, 0, (3, 2))) + B2, "weight for input 2 was taken as -0.3"),
        ("Z2", lambda a: a @ W2 + [-0.7, -0.3], "neuron 1's bias was taken as -0.7, not -0.1"),
        ("Z1", lambda x: (x + plus(0.3, 0, 0, (2, 2))) @ W1 + B1, "x1 of sample 1 was taken as 0.8"),
    ],
)
def test_a_miscopied_number_is_solved_for(step, way, said):
    marks = mark(worked(**{step: way}))
    assert marks.mistakes[0].id == "number-miscopied"
    assert said in marks.mistakes[0].message


def test_a_miscopied_weight_is_solved_for_through_later_steps():
    output = worked(Z1=lambda x: x @ (W1 + plus(0.3, 0, 1, (2, 3))) + B1)["A2"]
    steps = worked(Z2=lambda a: a @ (W2 + plus(0.2, 1, 0, (3, 2))) + B2)
    assert "taken as -0.3" in mark({name: steps[name] for name in ("A1", "A2")}).mistakes[0].message
    assert "taken as 0.7" in mark({"A2": output}).mistakes[0].message


def test_a_loop_cut_short_in_every_layer():
    steps = worked(Z1=lambda x: x[:, :-1] @ W1[:-1] + B1, Z2=lambda a: a[:, :-1] @ W2[:-1] + B2)
    assert named(mark(steps)) == named(mark({"A2": steps["A2"]})) == [("loop-cut-short", 1, 2)]


def test_weights_rounded_before_use():
    w = np.array([[0.6437, -0.4281], [0.3172, 0.9359]])
    marks = mark({"Z1": X @ w.round(2)}, one_layer(w, inputs=X.tolist()))
    assert named(marks) == [("too-few-digits", 1)]
    assert "rounded to the nearest 0.01 before use" in marks.mistakes[0].what


def test_another_layers_weights():
    first, second = [[0.6, -0.4], [0.3, 0.9]], [[0.8, 0.7], [-0.5, 0.2]]
    net = network() | {"layers": [{"W": first, "activation": "sigmoid"}, {"W": second}]}
    a1 = sigmoid(X @ first).round(4)
    assert "W1 was used" in mark({"A1": a1, "Z2": a1 @ first}, net).mistakes[0].message
    assert "X was used" in mark({"A1": a1, "Z2": X @ second}, net).mistakes[0].message


@pytest.mark.parametrize(
    ("step", "way", "said"),
    [
        ("Z2", lambda a: a[:, 2:] @ W2[2:] + B2, "each sum kept only its last product"),
        ("Z2", lambda a: a @ W2 / 3 + B2, "the products were averaged"),
        ("Z2", lambda a: a @ W2 + 2 * B2, "the bias was counted twice"),
        ("Z1", lambda x: x @ W1 + B1[0], "every neuron got the first bias"),
        ("Z1", lambda x: (x[:, :1] * W1[0] + x[:, 1:]) * W1[1] + B1, "from left to right"),
        ("Z1", lambda x: x.T @ W1 + B1, "the inputs' rows and columns were swapped"),
        ("Z2", lambda a: a @ [W2[0], W2[1, ::-1], W2[2]] + B2, "each other's weights for input 2"),
        ("Z2", lambda a: a @ W2 + B2 + plus(a[1, 2] * 0.8, 1, 0, (2, 2)), "input 3 was added twice"),
        ("A1", lambda z: sigmoid(z) * (1 - sigmoid(z)), "derivative"),
    ],
)
def test_an_uncommon_error_is_offered_and_no_common_one_is_blamed(step, way, said):
    marks = mark(worked(**{step: way}))
    assert (marks.mistakes, marks.unexplained) == ((), len(marks.marked("wrong")))
    assert marks.offered[0].startswith(f"Here is an error that would fit. In layer {step[1]}, ")
    assert said in marks.offered[0]


@pytest.mark.parametrize(
    ("step", "way", "what"),
    [
        ("Z2", lambda a: a @ W2 + [B2, -B2], "In layer 2, for sample 2 alone, the bias was subtracted."),
        (
            "A1",
            lambda z: np.where(plus(1, 1, 2, (2, 3)), z, sigmoid(z)),
            "In layer 1, for neuron 3 of sample 2 alone, the activation was not applied.",
        ),
    ],
)
def test_a_mistake_in_one_sample_or_one_cell_says_which(step, way, what):
    assert mark(worked(**{step: way})).mistakes[0].what == what


def test_a_weight_is_not_said_to_be_a_number_that_nobody_would_write():
    marks = mark(worked(Z2=lambda a: a @ (W2 + plus(0.2371, 1, 0, (3, 2))) + B2))
    assert (marks.mistakes, marks.unexplained) == ((), 2)


def test_a_short_value_among_long_ones_may_just_have_lost_its_zeros():
    steps = worked()
    assert steps["Z2"][0, 0] == 0.2785
    z2 = [["0.3", steps["Z2"][0, 1]], steps["Z2"][1]]
    assert "too-few-digits" not in dict(named(mark({"A1": steps["A1"], "Z2": z2})))
    assert named(mark({"A1": steps["A1"], "Z2": [["0.3", None], [None, None]]})) == [("too-few-digits", 2)]


def test_a_tie_at_the_threshold():
    marks = mark({"Z1": [["0"]], "A1": [["0"]]}, one_layer([2, 2], "step", [1, 1], bias=-4))
    assert named(marks) == [("threshold-tie", 1)]
    assert "at_zero" in marks.mistakes[0].message


def test_an_overflow_can_be_explained():
    net = one_layer([[-800, 0.3, 1.2]], "sigmoid")
    marks = mark({"A1": [["inf", "1.7408", "1.3012"]]}, net)
    assert (named(marks), marks.unexplained) == ([("sigmoid-brackets", 1)], 0)


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("A2=0.7", [("too-few-digits", 2)]),
        ("A2=0.1234", []),
        ("A2=0.6578", []),
        ("A2=0.6278", [("bias-omitted", 1, 2)]),  # sigmoid(.4×.5449 + .3×.6154 + .2×.6011)
        ("Z2=0.5512", [("bias-omitted", 2), ("bias-after-activation", 2), ("term-dropped", 2)]),  # true ties
    ],
)
def test_one_value_alone(answers, expected):
    assert named(check("two-three-one", expect=answers)) == expected


def test_two_separate_mistakes():
    marks = check("two-three-one", expect=["Z1=.18,.47,.41", "A1=1.8353,1.6250,1.6637"])
    assert named(marks) == [("bias-omitted", 1), ("sigmoid-brackets", 1)]


def test_a_misunderstanding_with_a_slip_on_top():
    marks = mark(worked(Z1=lambda x: x @ W1 + plus(0.37, 1, 1, (2, 3))))
    assert (named(marks), marks.unexplained) == ([("bias-omitted", 1)], 1)


def test_a_cause_that_the_other_sample_contradicts():
    """The first sample alone would fit a bias for each sample."""
    marks = mark(worked(Z2=lambda a: a @ W2 + B2 + plus(0.2, 0, 1, (2, 2))))
    assert named(marks) == [("number-miscopied", 2)]


def test_random_numbers_are_seldom_explained():
    rng = np.random.default_rng(4)
    assert sum(bool(mark({"A2": rng.random((2, 2))}).causes) for _ in range(50)) <= 1


@pytest.mark.parametrize(
    ("z2", "clue"),
    [
        (lambda a: a @ W2 + B2 + plus(0.57, 0, 1, (2, 2)), "In Z2, the error is exactly +0.57"),
        (lambda a: a @ W2 + B2 - 0.53, "In Z2, the error is exactly -0.53"),
        (lambda a: (a @ W2 + B2) * [[1, -1], [1, 1]], "only the sign is wrong"),
        (lambda a: sigmoid(a @ W2 + B2), "the values of A2"),
    ],
)
def test_what_is_certain_is_said_when_no_cause_is(z2, clue):
    steps = worked(Z2=z2)
    marks = mark({name: steps[name] for name in ("A1", "Z2")})
    assert (marks.mistakes, marks.notes) == ((), ())
    assert clue in marks.clues[0]


@pytest.mark.parametrize("form", ["table", "json", "gradescope"])
def test_clues_are_hidden_with_the_answers(cli, form):
    line = f"check two-three-one --expect Z2=1.2212 --format {form}"
    assert "0.57" in cli(line).out
    assert "0.57" not in cli(line, "--hide-answers").out


@pytest.mark.parametrize("form", ["table", "json", "gradescope"])
def test_an_error_that_fits_is_offered_even_with_the_answers_hidden(cli, form):
    line = f"check two-three-one --expect Z2=0.2837 --hide-answers --format {form}"  # 0.5512 / 3 + 0.1
    assert "averaged" in cli(line).out


def test_weights_that_were_rounded_for_print():
    net, steps = one_layer([0.3102, -0.1271], inputs=[[7, 5], [6, 8]]), {"A1": [[1.5364], [0.8450]]}
    assert "`--tolerance 0.0006`" in mark(steps, net).clues[-1]
    assert mark(steps, net, tolerance=0.0006).passed
    assert mark({"A1": [[1.5394], [0.8450]]}, net).clues == ()


def test_messages_use_the_courses_own_symbols():
    a1 = sigmoid(X @ W1 + B1)
    marks = mark({"out1": a1, "net2": (X @ W1 + B1) @ W2 + B2}, network(symbols=["net", "out"]))
    assert "net was handed on to the next layer in place of out" in marks.mistakes[0].message


def test_all_layers_transposed_casts_doubt_on_the_file(cli, write):
    write("n.yaml", "inputs: [1, 2]\nlayers: [{W: [[1, 2], [3, 4]]}, {W: [[1, 0], [5, 1]]}]")
    assert "weight_rows: neurons" in cli("check n.yaml --expect A2=5,36 --format json").json["notes"][0]
    assert cli("check n.yaml --expect A2=60,11 --format json").json["notes"] == []  # only layer 1


def test_a_pass_tells_only_the_teacher_when_more_digits_are_needed(cli, write):
    write("n.yaml", "inputs: [1]\nlayers: [{W: [0.5], b: 0.001}]")
    assert cli("check n.yaml --expect A1=0.50").out == "✓ Passed: your value is right.\n"
    write("in/ada.txt", "A1: 0.50")
    write("in/bo.txt", "A1: 0.5010")
    ada, bo = cli("grade n.yaml in --require output --format json --feedback back").json["students"]
    assert ada["notes"][0].startswith("It takes 4 decimals to tell this sheet from one with bias-omitted.")
    assert bo["notes"] == []
    assert "bias" not in Path("back/ada.txt").read_text()


def test_a_clue_is_about_the_values_that_no_mistake_explains():
    marks = mark(worked(Z1=lambda x: x @ W1, Z2=lambda a: a @ W2 + B2 + plus(0.57, 0, 1, (2, 2))))
    assert marks.clues == ("In Z2, the error is exactly +0.57.",)


def test_a_mistake_repeated_through_a_deep_network():
    net = {"inputs": [1], "layers": [{"W": [0.9], "b": 0.37}] * 30}
    marks = mark({f"Z{layer}": [[0.9**layer]] for layer in range(1, 31)}, net)
    assert (named(marks), marks.unexplained) == ([("bias-omitted", *range(1, 31))], 0)


@pytest.mark.parametrize("answers", [["Z2=nan", "A2=0.7"], ["A1=0.5695,inf,0.6248", "Z2=0.7"]])
def test_a_value_after_one_that_is_not_finite(answers):
    assert not check("two-three-one", expect=answers).passed


def test_a_miscopied_number_does_not_give_away_a_blank(cli):
    """Z2 is worked with 0.6615, the true value of the blank, in place of 0.6248."""
    assert (
        "0.6615"
        not in cli("check two-three-one --expect A1=0.5695,_,0.6248 --expect Z2=0.6586 --hide-answers").out
    )


def test_two_ways_to_make_one_mistake_are_both_given():
    net = one_layer([[3, 1, 2], [50, 70, 40]], inputs=[1, 0.37], bias=[3, 1, 5])
    what = mark({"Z1": [[21.5, 27.9, 21.8]]}, net).mistakes[0].what
    assert "term for x1 was left out of its sum. Or: In layer 1, neuron 1's bias was left out" in what


def test_one_transposed_sample_casts_no_doubt_on_the_file():
    x, w = np.array([[0.31, 0.72], [0.93, -0.24]]), np.array([[0.61, -0.42], [0.33, 0.94]])
    marks = mark({"Z1": [x[0] @ w, x[1] @ w.T]}, one_layer(w, inputs=x.tolist()))
    assert (named(marks), marks.notes) == ([("weights-transposed", 1)], ())


def test_an_error_that_is_only_nearly_round_is_not_called_exact():
    assert mark({"A1": [["0.982"]]}, one_layer([3], "sigmoid")).clues == ()  # 0.0294 above 0.952574


def test_a_sum_times_its_threshold_is_named():
    layer = {"W": W1, "threshold": B1}
    (found,) = mark({"Z1": X @ W1 * B1}, {"inputs": X, "layers": [layer]}).mistakes
    assert (found.id, "multiplied by the threshold. Subtract" in found.message) == ("bias-multiplied", True)


def test_weights_that_hold_their_bias_can_be_transposed():
    written = np.vstack([B1, W1])
    net = {"weight_rows": "inputs", "inputs": X, "layers": [{"W": written, "b": "first"}]}
    marks = mark({"Z1": np.hstack([np.ones((2, 1)), X]) @ written.T}, net)
    assert named(marks) == [("weights-transposed", 1)]
    assert "Every square layer looks transposed" in marks.notes[0]


@pytest.mark.parametrize(("samples", "expected"), [(1, []), (2, [("number-miscopied", 1)])])
def test_a_hidden_sum_that_is_off_by_a_round_amount_blames_its_bias_only_in_several_samples(
    samples, expected
):
    """In one sample, a missed carry would give the same."""
    weights, x = np.array([[0.63], [-0.47]]), np.array([[0.7, 0.9], [0.3, -0.6]])[:samples]
    net = {"inputs": x, "layers": [{"W": weights, "b": [0.32], "activation": "sigmoid"}]}
    marks = mark({"A1": [[f"{a:.6f}"] for a in sigmoid(x @ weights + 0.42).flat]}, net)
    assert named(marks) == expected
    assert "bias was taken as 0.42" in (marks.mistakes[0].what if expected else marks.offered[0])


def test_a_sheet_for_a_network_that_is_only_set_and_its_hint_followed(cli):
    command = "check --set W1=1,2 --set g1=step -i 2,-1 -"
    assert "add `--set g1=step:0`" in " ".join(cli(command, stdin="y = 0\n").out.split())
    assert "Passed" in cli(command, "--set", "g1=step:0", stdin="y = 0\n").out


def test_a_network_is_not_marked_as_its_own_forgotten_sheet(cli, write):
    write("net.yaml", "inputs: [1, 2]\nlayers: [{W: [3, 4]}]\n")
    assert "no answers to mark" in cli("check net.yaml --set W1=1,2").refusal


@pytest.mark.parametrize(
    ("key", "encoding"), [("layers", "utf-16"), ("Layers", "utf-8"), ("layers ", "utf-8")]
)
def test_a_network_is_no_sheet_however_it_was_saved(cli, key, encoding):
    Path("net.yaml").write_text(f"inputs: [1, 2]\n{key}: [{{W: [3, 4], b: 0.5}}]\n", encoding)
    command = "check net.yaml --set W1=1,2 -i 1,2"
    assert "Passed" in cli(command, "--expect", "output=5.5").out  # 1 + 4 + the file's own bias
    assert "no answers to mark" in cli(command).refusal
