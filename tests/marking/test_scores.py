import numpy as np
import pytest

from fwdcalc import check
from tests.marking.paper import B1, B2, W1, W2, X, mark, named, network, one_layer, plus, verdicts, worked


def z1_off_by(error):
    return lambda x: x @ W1 + B1 + error


def z2_off_by(error):
    return lambda a: a @ W2 + B2 + error


def scored(steps, net=None, **rules):
    marks = mark(steps, net, **rules)
    return marks.score, marks.max_score


def test_one_slip_costs_one_mark():
    assert scored(worked(Z1=z1_off_by(plus(0.37, 0, 1, (2, 3))))) == (19, 20)


def test_a_slip_on_top_of_a_carried_value_costs_one_more():
    marks = mark(worked(Z1=z1_off_by(plus(0.37, 0, 1, (2, 3))), Z2=z2_off_by(plus(0.0531, 0, 0, (2, 2)))))
    assert verdicts(marks, "Z2") == "wrong carried rounded right"
    assert verdicts(marks, "A2").split()[:2] == ["carried", "carried"]
    assert marks.score == 18


def test_a_value_that_was_miscopied_but_not_used():
    steps = worked()
    steps["A1"][0, 1] = 0.1815
    marks = mark(steps)
    assert (marks.score, marks.marked("carried"), named(marks)) == (19, (), [("digit-slip", 1)])


def test_a_carried_value_that_was_miscopied_but_not_used():
    steps = worked(Z1=z1_off_by(plus(0.37, 0, 1, (2, 3))))
    steps["Z2"][0, 0] += 0.3
    marks = mark(steps)
    assert (verdicts(marks, "A2").split()[:2], marks.score) == (["carried", "carried"], 18)


def test_a_miscopied_weight_is_one_slip_though_it_spoils_every_sample():
    steps = worked(Z2=lambda a: a @ (W2 + plus(0.2, 1, 0, (3, 2))) + B2)
    marks = mark(steps)
    assert (len(marks.marked("wrong")), marks.score) == (2, 19)
    assert scored(steps, require="output") == (3, 4)  # the first value that counts pays for it


def test_two_slips_that_each_spoil_every_sample():
    first, second = W1 * [[1, -1, 1], [1, 1, 1]], W2 * [[1, 1], [0, 1], [1, 1]]
    marks = mark(worked(Z1=lambda x: x @ first + B1, Z2=lambda a: a @ second + B2))
    assert (len(marks.marked("wrong")), marks.score) == (4, 18)


def test_a_misunderstanding_costs_its_step():
    assert scored(worked(Z1=lambda x: x @ W1)) == (14, 20)
    assert scored(worked(Z2=lambda a: a @ W2)) == (16, 20)


def test_a_misunderstanding_in_every_layer_is_still_work():
    assert scored(worked(Z1=lambda x: x @ W1, Z2=lambda a: a @ W2)) == (10, 20)


def test_real_work_after_an_unexplained_error_earns():
    marks = mark(worked(Z1=lambda x: np.array([[0.93, -1.17, 0.41], [-0.78, 1.63, -0.29]])))
    assert (marks.mistakes, marks.unexplained, marks.score) == ((), 6, 14)


@pytest.mark.parametrize(("z", "score"), [(0, 18), (14.6, 18), (-14.6, 18), (4.6, 19)])
def test_an_activation_that_the_error_made_trivial_earns_nothing(z, score):
    assert scored(worked(Z1=z1_off_by(plus(z - 1.46, 0, 1, (2, 3))))) == (score, 20)


def test_sums_of_inputs_that_are_all_zero_earn_nothing():
    steps = worked(A1=lambda z: (1 / (1 + np.exp(-z))) * [[0], [1]])
    assert verdicts(mark(steps), "Z2").split()[:2] == ["carried", "carried"]
    assert scored(steps) == (20 - 3 - 2, 20)


@pytest.mark.parametrize(
    ("z", "a", "score"), [("0.3", ("0.5000", "0.5000"), 1), ("0.7", ("0.4013", "0.5987"), 3)]
)
def test_a_softmax_of_equal_sums_is_trivial(z, a, score):
    assert scored({"Z1": [["0.3", z]], "A1": [a]}, one_layer([[0.3, 0.27]], "softmax")) == (score, 4)


def test_a_relu_that_a_slip_shuts_still_earns():
    assert scored({"Z1": [["0.5", "-0.27"]], "A1": [["0.5", "0"]]}, one_layer([[0.5, 0.27]], "relu")) == (
        3,
        4,
    )


@pytest.mark.parametrize("value", [0, 0.5, 0.18])  # 0.18 is the true value of one Z
def test_flat_values_score_nothing(value):
    assert scored({name: np.full(each.shape, value) for name, each in worked().items()}) == (0, 20)


def test_a_neighbours_sheet_scores_nothing():
    steps = worked(Z1=lambda x: (X[::-1] + 0.3) @ W1[::-1] - 0.5, Z2=lambda a: a @ W2[::-1] * 0.7 + 0.4)
    marks = mark(steps)
    assert (len(marks.marked("carried")), marks.score) == (10, 0)


def test_a_lucky_zero_of_a_relu_is_no_work():
    net = one_layer([[-0.5, 0.27]], "relu")
    assert scored({"Z1": [["-0.83", "0.91"]], "A1": [["0", "0.91"]]}, net) == (0, 4)


def test_a_right_activation_shows_that_its_sum_was_worked():
    assert scored({"Z1": [["0.83"]], "A1": [["0.6225"]]}, one_layer([0.5], "sigmoid")) == (1, 2)


def test_activations_alone_can_show_work():
    steps = worked(Z1=z1_off_by(plus(0.37, 0, 1, (2, 3))))
    assert scored({name: steps[name] for name in ("A1", "A2")}) == (9, 10)


def test_a_carried_value_scores_only_once_its_slip_has_cost_a_mark():
    steps = worked(Z1=z1_off_by(plus(0.37, 0, 1, (2, 3))))
    assert scored(steps, require="output") == (2, 4)
    steps = worked(Z2=z2_off_by(plus(0.37, 0, 1, (2, 2))))
    assert scored(steps | {"XW2": steps["Z2"] - B2}, require="all") == (19, 20)


def test_what_is_required():
    z1 = {"Z1": worked()["Z1"]}
    assert [scored(z1, require=each) for each in ("given", "output", "all")] == [(6, 6), (0, 4), (6, 20)]
    assert scored({"Z1": [["-0.26", "_", None], [None] * 3]}) == (1, 2)
    assert scored({"Z1": [["_"] * 3] * 2, "A2": worked()["A2"]}, require="output") == (4, 4)


def test_one_sample_or_one_neuron_narrows_what_is_required():
    cell = {"A2": [[None, None], [None, "0.6310"]]}
    assert mark(cell, require="output", sample=2, neuron=2).passed
    assert scored(cell, require="output", sample=2) == (1, 2)
    assert scored(cell, require="all", neuron=2) == (1, 8)
    assert scored(cell, require="all", neuron=3) == (0, 4)


def typed(steps, decimals):
    return {
        name: [[f"{value:.{decimals}f}" for value in row] for row in rows] for name, rows in steps.items()
    }


def test_too_few_decimals_cost_one_mark_in_all():
    marks = mark(typed(worked(), 2), asked_decimals=4)
    assert (marks.passed, marks.score, marks.max_score) == (True, 19, 20)
    assert "4 decimals" in marks.notes[0]
    assert scored(typed(worked(), 3), asked_decimals=4) == (19, 20)
    assert scored(typed(worked(), 2), asked_decimals=2) == (20, 20)
    assert scored({"A2": [["0.12", "0.34"], ["0.15", "0.91"]]}, asked_decimals=4) == (0, 4)


def test_exact_values_and_dropped_zeros_are_not_too_few_decimals():
    trimmed = {name: [[f"{value:g}" for value in row] for row in rows] for name, rows in worked().items()}
    assert scored(trimmed, asked_decimals=4) == (20, 20)
    assert scored({"Z1": trimmed["Z1"]}, asked_decimals=4) == (6, 6)
    assert scored({"A2": [[None, None], [None, "0.631"]]}, asked_decimals=4) == (1, 1)


def test_a_class_is_right_or_wrong():
    marks = mark({}, classes=("1", "1"))
    assert (verdicts(marks, "class"), marks.score, marks.max_score) == ("right wrong", 1, 2)
    assert verdicts(mark({}, classes=("_", None)), "class") == "missing"


def test_a_class_may_be_carried_from_the_writers_own_output():
    steps = worked(Z2=z2_off_by(plus(0.57, 0, 0, (2, 2))))
    marks = mark(steps, classes=("0", "1"))
    assert (verdicts(marks, "class"), marks.score, marks.max_score) == ("carried wrong", 20, 22)


@pytest.mark.parametrize(("output", "verdict"), [("0.31", "carried"), ("0.71", "wrong")])
def test_the_class_of_a_single_output(output, verdict):
    marks = mark({"A1": [[output]]}, one_layer([0.5], "sigmoid"), classes=("0",))
    assert (verdicts(marks, "class"), marks.score) == (verdict, 0)


def test_outputs_that_tie_as_written_allow_either_class():
    steps, net = {"A1": [["0.50", "0.50"]]}, one_layer([[0.5, 0.501]], "softmax")
    assert mark(steps, net, classes=("0",)).passed
    assert verdicts(mark(steps, net, classes=("0",), strict=True), "class") == "wrong"


def test_a_class_does_not_stand_for_the_output():
    marks = mark({}, network(), classes=("1", "0"), require="output")
    assert (marks.passed, marks.score, marks.max_score) == (False, 0, 4)


@pytest.mark.parametrize(("classes", "score"), [(("1", "0"), 2), (("0", "1"), 0)])
def test_each_right_class_is_a_mark(classes, score):
    assert mark({}, classes=classes).score == score


def test_a_carried_class_earns():
    assert mark(worked(Z2=z2_off_by(plus(0.57, 0, 0, (2, 2)))), classes=("0", "0")).score == 21


def test_one_short_value_is_not_a_short_sheet():
    steps = typed(worked(), 4)
    steps["A2"][0][0] = "0.57"
    assert scored(steps, asked_decimals=4) == (20, 20)


def test_neither_exact_values_nor_blanks_hide_a_short_sheet():
    steps = {"Z1": worked()["Z1"], "A1": [["0.44", "0.81", None], [None] * 3]}
    assert scored(steps, asked_decimals=4) == (7, 8)


def test_a_saturated_softmax_earns_nothing():
    net = one_layer([[0.3, 0.27]], "softmax")
    assert scored({"Z1": [["0.3", "27"]], "A1": [["0.0000", "1.0000"]]}, net) == (1, 4)


def test_activations_of_inputs_that_are_all_zero_earn_nothing_without_their_sums():
    steps = worked(A1=lambda z: (1 / (1 + np.exp(-z))) * [[0], [1]])
    assert scored({name: steps[name] for name in ("A1", "A2")}) == (10 - 3 - 2, 10)


def test_a_sum_that_is_only_its_bias_is_no_work():
    steps = {"A1": np.zeros((2, 3)), "Z2": [B2, B2], "A2": [["0.4750", "0.4256"]] * 2}
    assert scored(steps) == (0, 14)


def test_a_rounded_value_is_work():
    assert scored({"A2": [["0.5691", "0.1234"], [None, None]]}) == (1, 2)  # truly 0.56916


def test_two_equal_values_are_not_a_flat_sheet():
    assert scored({"Z1": [["0.18", None, "0.18"], [None] * 3]}) == (1, 2)


def test_a_wrong_bias_in_every_layer_still_shows_the_products_worked():
    marks = mark(worked(Z1=lambda x: x @ W1 + 1.37, Z2=lambda a: a @ W2 + 1.37))
    assert (marks.score, named(marks)) == (10, [])
    assert marks.clues == ("In Z1, each neuron is off by the same amount in every sample: look at its bias.",)


GUESSES = np.array([[0.91, -0.77, 2.13], [-1.58, 1.92, -0.67]])


def test_one_lucky_value_among_guesses_earns_no_follow_through():
    lucky = np.where(plus(1, 0, 0, (2, 3)), X @ W1 + B1, GUESSES)
    assert scored(worked(Z1=lambda x: lucky, Z2=lambda a: GUESSES[:, :2])) == (2, 20)  # that z, and its a


def test_a_guess_that_a_slip_would_give_is_not_called_one():
    lucky = np.where(plus(1, 0, 0, (2, 3)), X @ W1 - B1, GUESSES)  # as if one bias had the wrong sign
    marks = mark(worked(Z1=lambda x: lucky, Z2=lambda a: GUESSES[:, :2]))
    assert (marks.score, named(marks)) == (0, [])


def test_exponentials_at_two_decimals_are_honest_rounding():
    def sigmoid(z):
        return 1 / (1 + np.exp(-z).round(2))

    assert mark(worked(A1=sigmoid, A2=sigmoid)).passed


def test_a_right_value_that_is_not_required_leaves_no_debt():
    steps = worked(Z2=z2_off_by(plus(0.37, 0, 1, (2, 2))))
    steps["A2"][0, 0] = 0.1234
    assert scored(steps | {"X": X}, require="all") == (18, 20)
    steps = worked(Z1=z1_off_by(plus(0.37, 0, 1, (2, 3))))
    assert scored(steps | {"XW2": steps["A1"] @ W2}, require="all") == (19, 20)


def test_minus_signs_dropped_throughout_cost_every_value_that_they_change():
    marks = mark(worked(Z1=lambda x: x @ np.abs(W1) + B1))
    assert "In layer 1, the minus signs of the weights were dropped" in marks.offered[0]
    assert marks.score == 20 - np.count_nonzero(np.abs(X @ np.abs(W1) - X @ W1) > 1e-9) < 18


def test_two_slips_cost_two_marks_even_if_no_value_of_their_step_is_sound():
    marks = mark(worked(Z2=lambda a: a @ (W2 * [[1, -1], [-1, 1], [1, 1]]) + B2))
    assert (len(marks.marked("wrong")), len(marks.offered), marks.score) == (4, 2, 18)


@pytest.mark.parametrize(
    ("z2", "id"),
    [
        (lambda a: a[:, ::-1] @ W2 + B2, "neurons-swapped"),
        (lambda a: a.round(1) @ W2 + B2, "too-few-digits"),
        (lambda a: a @ W2 + [B2, 0 * B2], "bias-omitted"),
    ],
)
def test_right_values_that_go_wrong_on_the_way_into_the_next_layer(z2, id):
    assert named(mark(worked(Z2=z2)))[0] == (id, 2)


@pytest.mark.parametrize("shown", [("Z1", "A1", "Z2", "A2"), ("A1", "A2")])
def test_copying_the_biases_is_no_work(shown):
    steps = worked(Z1=lambda x: 0 * x @ W1 + B1, Z2=lambda a: 0 * a @ W2 + B2)
    assert mark({name: steps[name] for name in shown}).score == 0


def test_a_bias_that_is_wrong_in_no_known_way_is_still_one_slip():
    marks = mark(worked(Z1=lambda x: x @ W1 + B1 + [0, 0.573, 0]))
    assert (named(marks), len(marks.marked("wrong")), marks.score) == ([], 2, 19)


def test_showing_the_working_costs_no_more_than_the_output_alone():
    steps = worked(Z1=lambda x: x @ (W1 + plus(0.3, 0, 1, (2, 3))) + B1)
    assert scored(steps, require="output") == scored({"A2": steps["A2"]}) == (3, 4)
    steps = worked(Z1=lambda x: x @ W1)
    assert scored(steps, require="output") == scored({"A2": steps["A2"]}) == (0, 4)


def test_nothing_is_carried_from_a_value_that_is_not_a_number():
    marks = mark(worked() | {"A1": [["nan"] * 3] * 2, "Z2": [B2, B2]})
    assert verdicts(marks, "Z2") == "wrong wrong wrong wrong"


def test_copying_the_inputs_is_no_work():
    made_up = {"Z1": [[1.1, 2.2, -1.3]], "A1": [[0.7503, 0.9002, 0.2142]]}
    assert check("two-three-one", {"X": [[0.5, 0.8]], **made_up}, require="all").score == 0


def test_a_wrong_zero_does_not_also_cost_the_mark_for_decimals():
    steps = {name: [["0"] * len(row) for row in rows] for name, rows in worked().items()}
    marks = mark(steps | {"Z1": worked()["Z1"]}, asked_decimals=4)
    assert (marks.score, marks.notes) == (6, ())


@pytest.mark.parametrize("odd", ["9.99", "inf", "nan"])
def test_one_odd_value_does_not_stop_a_square_step_from_being_read_transposed(odd):
    net = one_layer([[0.2, -0.5], [0.4, 0.1]], inputs=[[1, 2], [3, -1]], bias=[0.1, 0.2])
    assert scored({"A1": [["1.1", "0.3"], ["-0.1", odd]]}, net) == (3, 4)


@pytest.mark.parametrize(("target", "loss"), [(0, 0.6084), (1, 0.0484)])
def test_a_carried_square_is_work_whatever_its_target(target, loss):
    layer = {"W": [0.6, 0.6], "b": 0.1}  # the bias is left out, so z is 0.78
    net = {"inputs": [0.5, 0.8], "layers": [layer], "loss": "mse", "targets": [target]}
    report = check(net, f"Z1: 0.78\nA1: 0.78\nloss: {loss}\n")
    assert [(cell.verdict, cell.score) for cell in report.cells] == [("wrong", 0), *[("carried", 1)] * 2]
