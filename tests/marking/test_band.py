import random

import numpy as np
import pytest

from tests.benchmarks import marking, students
from tests.marking.paper import B2, W2, mark, one_layer, verdicts, worked


def passes(answer, net, step="A1", **rules):
    return mark({step: [answer.split()]}, net, **rules).passed


@pytest.mark.parametrize(
    ("weights", "activation", "honest", "wrong"),
    [
        ([-2.9], "sigmoid", "0.06", "0.08"),  # e^z is 0.06, and 0.06 / 1.06 is 0.06; truly 0.052
        ([0.03], "sigmoid", "0.5076", "0.5079"),  # 1 / 1.970; truly 0.50750
        ([2.1], "sigmoid", "0.8913", "0.8917"),  # 1 / 1.122; truly 0.89090
        ([0.75], "tanh", "0.6352", "0.6371"),  # which takes exponentials to two decimals
        ([[2, 0]], "softmax", "0.88077 0.11923", "0.88066 0.11934"),  # with e as 2.718; truly 0.88080
        ([[0, 0, 0]], "softmax", "0.333 0.333 0.334", "0.333 0.333 0.336"),
        # Stanford's CS231n notes: 0.06, 2.36 and 1.32 give these, where the truth is .0154, .6312, .3534.
        ([[-2.85, 0.86, 0.28]], "softmax", "0.016 0.631 0.353", "0.018 0.631 0.353"),
        ([0.3], {"formula": "z / sqrt(1 + z^2)"}, "0.288", "0.291"),  # 0.3 / 1.04; truly 0.2873
        ([0.7], {"formula": "sin(z) * cosh(z) if z > 0 else 0"}, "0.8085", "0.8095"),  # 0.6442 × 1.255
    ],
)
def test_activations_worked_in_parts(weights, activation, honest, wrong):
    net = one_layer(weights, activation)
    assert (passes(honest, net), passes(wrong, net)) == (True, False)


def test_the_last_of_a_softmax_may_be_one_less_the_others():
    net = one_layer([[0] * 7], "softmax")  # each is 0.142857
    assert passes("0.14 " * 6 + "0.16", net)
    assert not passes("0.14 " * 6 + "0.17", net)
    assert not passes("0.14 " * 5 + "0.18 0.12", net)
    assert not passes("0.14 " * 6 + "0.16", one_layer([[0.142857] * 7]))


def test_tied_products_may_go_either_way():
    net = one_layer([0.1, 0.3, 0.5, 0.7], inputs=[0.25] * 4)  # 0.025 + 0.075 + 0.125 + 0.175
    assert [digits for digits in range(35, 46) if passes(f"0.{digits}", net, "Z1")] == [38, 39, 40, 41, 42]


def test_products_may_be_cut_short():
    net = one_layer([0.19, 0.29, 0.39, -0.01], inputs=[0.1] * 4)  # 0.01 + 0.02 + 0.03 - 0.00; truly 0.086
    assert [digits for digits in (4, 6, 9, 11) if passes(f"0.{digits:02}", net, "Z1")] == [6, 9]


def test_significant_figures():
    net = one_layer([1.17, -1.01], inputs=[1.12, 1.07])  # 1.310 - 1.081; truly 1.3104 - 1.0807
    steps = {"Z1": [["0.2290"]], "A1": [["0.5570"]]}
    assert mark(steps, net | {"layers": [net["layers"][0] | {"activation": "sigmoid"}]}).passed


def test_an_exact_step_has_no_band():
    steps = worked()
    steps["Z1"][0, 1] = 1.4601
    assert verdicts(mark(steps), "Z1") == "right wrong right right right right"
    assert not passes("12.3", one_layer([6.17], inputs=[2]), "Z1")


def test_a_dropped_zero_buys_nothing():
    assert not mark({"Z1": [["0.75"]], "A1": [["0.6371"]]}, one_layer([0.75], "tanh")).passed
    steps = {"A1": worked()["A1"], "Z2": [["0.26", None], [None, None]]}  # from products cut to .34 -.40 .43
    assert verdicts(mark(steps), "Z2") == "wrong"


def test_short_values_beside_it_buy_a_long_one_nothing():
    steps = {"A1": [["0.44", "0.8155", "0.54"], ["0.61", "0.61", "0.79"]]}
    assert verdicts(mark(steps), "A1") == "right wrong right right right right"


def test_going_on_from_a_rounded_value_or_from_the_calculator():
    layers = [{"W": [0.28], "activation": "sigmoid"}, {"W": [30]}]  # A1 is 0.569546
    net = {"weight_rows": "inputs", "inputs": [1], "layers": layers}
    sums = ("17.0811", "17.0850", "17.0864", "17.0883")
    assert [mark({"A1": [["0.5695"]], "Z2": [[z]]}, net).passed for z in sums] == [False, True, True, False]


def test_a_table_of_two_decimals():
    assert mark(worked(A2=lambda z: 1 / (1 + np.exp(-z.round(2))))).passed
    assert mark(worked(Z2=lambda a: a.round(2) @ W2 + B2)).passed
    assert not mark(worked(Z2=lambda a: a.round(2) @ W2 + B2), min_decimals=3).passed


def test_a_replay_must_fit_more_of_the_step_than_the_band_does():
    steps = worked()
    steps["Z2"][0, 0] = (steps["A1"].round(2) @ W2 + B2)[0, 0]
    assert verdicts(mark(steps), "Z2").split()[0] == "wrong"


@pytest.mark.parametrize("scale", [1, 300, 40_000])
def test_float32_as_pytorch_prints_it(scale):
    rng = np.random.default_rng(scale)
    x, w = (rng.uniform(-1, 1, shape).round(3) for shape in ((4, 12), (12, 5)))
    z = np.float32(x * scale) @ np.float32(w)
    printed = [[format(value, ".4e" if scale > 1000 else ".4f") for value in row] for row in z]
    assert mark({"Z1": printed}, one_layer(w, inputs=(x * scale).tolist())).passed


def test_float32_is_no_excuse_for_a_large_error():
    net = one_layer([1], inputs=[1700000030], bias=0.1) | {"normalize": {"subtract": 1.7e9, "divide": 60}}
    assert verdicts(mark({"X": [["0.5"]], "Z1": [["0.6010"]]}, net), "Z1") == "wrong"


@pytest.mark.parametrize("value", ["inf", "-inf", "nan"])
def test_infinities_are_wrong_values(value):
    steps = worked()
    marks = mark(steps | {"Z1": [[value, *steps["Z1"][0, 1:]], steps["Z1"][1]]})
    assert (verdicts(marks, "Z1").split()[0], marks.score) == ("wrong", 19)


def test_a_threshold_has_nothing_between_its_sides():
    net = one_layer([0.1, 0.2, -0.3], "step", inputs=[1, 1, 1])
    assert [passes(a, net) for a in ("1", "0.5", "0")] == [True, False, False]


def test_square_steps_the_wrong_way_round_pass_with_a_note():
    steps = worked()
    turned = steps | {"Z2": steps["Z2"].T, "A2": steps["A2"].T}
    marks = mark(turned, notes=("Read by columns.",))
    assert (marks.passed, marks.notes[0]) == (True, "Read by columns.")
    assert "Z2 and A2 transposed" in marks.notes[1]
    assert verdicts(mark(turned, strict=True), "Z2").count("wrong") > 1
    turned["Z1"][0, 0] = 0.77
    assert mark(turned).score == 19  # a slip besides costs its one mark


@pytest.mark.parametrize("habit", ["every step", "activations", "products", "truncate"])
def test_a_deep_network_from_its_output_alone(habit):
    problem = students.random_problem(random.Random(2), [8] * 11, 3)
    page = students.hand_in(students.work(problem, habit, [3] * 10), "output")
    assert marking.marker_for(problem.yaml())(page).passed


@pytest.mark.parametrize(
    ("others", "passed"), [(["0.665", "0.62890"], True), (["0.66452", "0.62890"], False)]
)
def test_uneven_decimals_show_that_the_sums_may_have_had_fewer(others, passed):
    net = {"inputs": [1], "layers": [{"W": [[0.2756, 0.68349, 0.52749]], "activation": "sigmoid"}]}
    assert mark({"A1": [["0.56857", *others]]}, net).passed == passed  # sigmoid(0.276), for 0.56847


def test_depth_does_not_widen_the_band_for_ever():
    turn = {"W": [[0.6, 0.8], [-0.8, 0.6]]}
    net = {"weight_rows": "inputs", "inputs": [1, 0], "layers": [turn] * 200}
    x, y = np.array([1, 0]) @ np.linalg.matrix_power(np.array(turn["W"]), 200)
    assert mark({"A200": [[x + 0.001, y]]}, net).passed
    assert not mark({"A200": [[x + 0.01, y]]}, net).passed


def test_the_tolerance_applies_to_true_values_and_to_carried_ones():
    steps = worked(Z2=lambda a: a @ W2 + B2 + 0.37)
    steps["A2"] = steps["A2"] + 0.004
    steps["A2"][1] = worked()["A2"][1] + 0.004
    assert verdicts(mark(steps, tolerance=0.005), "A2") == "carried carried rounded rounded"
    assert verdicts(mark(steps, tolerance=0.003), "A2") == "wrong wrong wrong wrong"


def test_a_replay_that_only_draws_level_with_the_band_is_refused():
    steps = {"A1": worked()["A1"], "Z2": [[(worked()["A1"].round(2) @ W2 + B2)[0, 0], "0.5995"], [None] * 2]}
    assert verdicts(mark(steps), "Z2") == "wrong right"


@pytest.mark.parametrize("activation", ["sigmoid", "log_softmax"])
def test_only_shares_of_one_have_a_remainder(activation):
    first = {"sigmoid": 0.6225, "log_softmax": -0.5981}[activation]
    assert (
        verdicts(mark({"A1": [[first, 1 - first]]}, one_layer([[0.5, 0.3]], activation)), "A1")
        == "right wrong"
    )


def test_strict_marking_refuses_rounding_and_carries_on_from_it():
    steps = {"A1": [["0.44", "0.81", "0.55"], [None] * 3], "Z2": [["0.287", None], [None] * 2]}
    assert (mark(steps).passed, mark(steps).notes) == (True, ())
    marks = mark(steps, strict=True)
    assert (verdicts(marks, "A1"), verdicts(marks, "Z2")) == ("right right wrong", "carried")
    assert "off only by rounding: 2 here" in marks.notes[0]


def test_coarse_exponentials_must_fit_the_whole_sheet_and_not_one_value():
    steps = worked()
    last = 1 / (1 + np.exp(-steps["Z2"][0, 0]).round(2))
    marks = mark({"Z1": steps["Z1"], "A1": steps["A1"], "A2": [[last, None], [None, None]]})
    assert verdicts(marks, "A2") == "wrong"


@pytest.mark.parametrize(
    ("zero", "other", "passes"), [("0", "0.8413", False), ("0.0", "0.8413", False), ("0", "0.84", True)]
)
def test_a_whole_number_among_longer_values_has_only_lost_its_zeros(zero, other, passes):
    """ReLU for leaky ReLU gives 0 where the truth is -0.0045."""
    assert mark({"A1": [[zero, other]]}, one_layer([[-0.45, 0.84127]], "leaky_relu")).passed == passes


def test_a_value_within_a_hair_of_1_may_be_written_as_1():
    assert mark({"A1": [["1", "0.6225"]]}, one_layer([[7.9, 0.5]], "sigmoid")).passed  # 0.99963
