import numpy as np
import pytest

from fwdcalc import check


def one_layer(activation, inputs=((0.53, 0.81),)):
    """For its own sample, Z1 is 0.287, 0.683 and 0.527."""
    layer = {"W": [[0.2, 0.3, 0.5], [0.1, 0.4, 0.2]], "b": [0.1, 0.2, 0.1], "activation": activation}
    return {"inputs": [list(row) for row in inputs], "layers": [layer]}


@pytest.mark.parametrize(
    ("activation", "line"),
    [
        ("softmax", "a1 = exp(-0.5)/(exp(-0.5)+exp(0)) = 0.4213\na2 = 0.6225"),  # a1 is 0.3775
        ("bipolar_sigmoid", "a1 = tanh(0.75) = 0.7351\na2 = 0.7616"),  # a1 is 0.6351
    ],
)
def test_another_form_of_z_is_no_miscopy(activation, line):
    net = {"inputs": [1], "layers": [{"W": [[1.5, 2]], "activation": activation}]}
    assert [each.id for each in check(net, f"Z1 = 1.5, 2\n{line}\n").mistakes] == ["arithmetic-slip"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("0.5*0.4 + 0.2*0.9 = 0.38", "the sum lacks its threshold, 0.3. Subtract"),
        ("0.5*0.4 + 0.2*0.9 - 0.7 = -0.32", "the threshold is 0.3, not 0.7."),
    ],
)
def test_the_working_tells_of_a_threshold_as_the_book_has_it(line, words):
    net = {"inputs": [0.4, 0.9], "layers": [{"W": [0.5, 0.2], "threshold": 0.3}]}
    assert words in check(net, f"{line}\n").mistakes[0].message


@pytest.mark.parametrize(
    ("activation", "working", "others", "cause"),
    [
        ("tanh", "tanh(-0.287) = -0.2794", (0.5935, 0.4831), "number-miscopied"),
        ("tanh", "tanh(0.574) = 0.5183", (0.5935, 0.4831), "number-miscopied"),
        ("relu", "max(0.0, 0.287) = 0.827", (0.683, 0.527), "arithmetic-slip"),
        ("leaky_relu", "max(0.00287, 0.287) = 0.827", (0.683, 0.527), "arithmetic-slip"),
        ("hard_sigmoid", "min(1, max(0, 0.287/6 + 0.5)) = 0.7478", (0.6138, 0.5878), "arithmetic-slip"),
    ],
)
def test_what_an_activation_was_applied_to(activation, working, others, cause):
    sheet = "Z1 = 0.287, 0.683, 0.527\nA1[1] = {}\nA1[2] = {}\nA1[3] = {}\n".format(working, *others)
    assert [each.id for each in check(one_layer(activation), sheet).mistakes] == [cause]


@pytest.mark.parametrize(
    ("x", "sums"), [("0.35", (0.251, 0.629, 0.437)), ("(-0.53)", (0.075, 0.365, -0.003))]
)
def test_one_miscopied_input_costs_one_mark_with_its_working_too(x, sums):
    lines = [f"{x}*0.2 + 0.81*0.1 + 0.1", f"{x}*0.3 + 0.81*0.4 + 0.2", f"{x}*0.5 + 0.81*0.2 + 0.1"]
    worked = "".join(f"{line} = {z}\n" for line, z in zip(lines, sums, strict=True))
    report = check(one_layer("linear"), worked)
    assert (report.score, report.max_score, len(report.mistakes)) == (5, 6, 1)


def test_inputs_miscopied_in_two_samples_cost_two_marks():
    net = {"inputs": [[0.53, 0.81], [0.27, 0.64], [0.4, 0.2]], "layers": [{"W": [0.2, 0.1], "b": 0.1}]}
    miscopied = "0.35*0.2 + 0.81*0.1 + 0.1 = 0.251\n0.72*0.2 + 0.64*0.1 + 0.1 = 0.308\n"
    report = check(net, miscopied + "0.4*0.2 + 0.2*0.1 + 0.1 = 0.2\n")
    assert (report.score, report.max_score, len(report.mistakes)) == (4, 6, 2)


def test_a_small_product_is_quoted_with_its_figures():
    report = check({"inputs": [0.001], "layers": [{"W": [0.03], "b": 0}]}, "Z1 = 0.001*0.03 = 0.0003\n")
    assert "0.001 × 0.03 is 3e-05, not 0.0003" in report.mistakes[0].message


PERCEPTRONS = {
    "inputs": [2, 3, -1],
    "layers": [
        {"W": [[0.6, -0.4], [0.3, 0.7], [0.9, -0.2]], "threshold": [1.4, 0.8], "activation": "step"},
        {"W": [1.2, 0.5], "threshold": 0.9, "activation": "step"},
    ],
}
COMPARED = """h1: 2*0.6 + 3*0.3 - 1*0.9 = 1.2 < 1.4 so h1 = 0
h2: -2*0.4 + 3*0.7 + 1*0.2 = 1.5 >= 0.8 so h2 = 1
y: 0*1.2 + 1*0.5 = 0.5 < 0.9 so y = {}
"""


@pytest.mark.parametrize(("y", "score"), [(0, 6), (1, 5)])
def test_a_sum_may_be_set_against_its_threshold(y, score):
    report = check(PERCEPTRONS, COMPARED.format(y))
    assert (report.score, report.max_score, report.review) == (score, 6, ())


@pytest.mark.parametrize(("z", "a", "wrong"), [(0.287, 0.2794, 2), (0.683, 0.5935, 1)])
def test_two_neurons_that_are_worked_from_one_z(z, a, wrong):
    sums = "0.53*0.2 + 0.81*0.1 + 0.1 = 0.287\n0.53*0.3 + 0.81*0.4 + 0.2 = 0.683\n"
    sums += "0.53*0.5 + 0.81*0.2 + 0.1 = 0.527"
    sheet = f"{sums}\na1 = tanh({z}) = {a}\na2 = tanh({z}) = {a}\na3 = tanh(0.527) = 0.4831\n"
    report = check(one_layer("tanh"), sheet)
    assert [(cell.neuron, cell.verdict) for cell in report.cells if not cell.score] == [(wrong, "wrong")]
    assert [each.id for each in report.mistakes] == ["number-miscopied"]


def test_an_input_with_the_wrong_sign_is_one_slip():
    layer = {"W": [[0.65, -0.35], [0.25, 0.85]], "b": [0.15, -0.45]}
    net = {"inputs": [[1.2, -0.7], [0.4, 1.9]], "layers": [layer], "weight_rows": "inputs"}
    sums = [[1.105, -0.275], [0.885, 1.025]]  # the first sample's are 0.755 and -1.465
    report = check(net, {"Z1": sums, "A1": sums})
    assert (report.score, report.max_score) == (7, 8)
    assert "x2 of sample 1 was taken as 0.7" in report.mistakes[0].message


def test_a_sum_that_is_miscopied_into_a_softmax_is_one_slip():
    powers = np.exp([0.287, 0.863, 0.527])
    report = check(
        one_layer("softmax"), {"Z1": [0.287, 0.683, 0.527], "A1": (powers / powers.sum()).round(4)}
    )
    assert (report.score, report.max_score) == (5, 6)
    assert "neuron 2 of sample 1 got the exponential of about 0.863" in " ".join(str(report).split())


def test_two_shares_that_add_up_to_one_show_no_slip():
    net = {"inputs": [1], "layers": [{"W": [[0.287, 0.683]], "activation": "softmax"}]}
    report = check(net, {"Z1": [0.287, 0.683], "A1": [0.3333, 0.6667]})
    assert (report.score, report.mistakes) == (2, ())


@pytest.mark.parametrize(
    ("threshold", "sheet", "score", "causes"),
    [
        (1.4, "z = 2*0.6 + 3*0.3 = 2.1 - 1.4 = 0.7\ny = 1\n", 2, []),
        (0.4, "z = 2*0.6 + 3*0.3 = 2.1 - 0.4 = 1.7\ny = 1\n", 2, []),
        (0.4, "z = 2*0.6 + 3*0.3 - 0.4 = 2.1\ny = 1\n", 1, ["arithmetic-slip"]),
        (1.4, "net = 2*0.6 + 3*0.3 = 2.1\n2.1 - 1.4 = 0.7\ny = step(0.7) = 1\n", 2, []),
        (2.4, "net = 2*0.6 + 3*0.3 = 2.1\nThat is below the threshold, so y = 0\n", 2, []),
        (2.4, "z = 2*0.6 + 3*0.3 = 2.1\ny = step(2.1) = 1\n", 1, ["bias-omitted"]),
        (2.4, "net = 2*0.6 + 3*0.3 = 2.1\ny = f(2.1) = 0\n", 2, []),
        (1.4, "net = 2*0.6 + 3*0.3 = 2.1\ny = f(2.1) = 1\n", 2, []),
        (2.4, "y = f(2*0.6 + 3*0.3) = f(2.1) = 0\n", 2, []),
        (2.4, "z = 2.1 < 2.4, y = 0\n", 2, []),
        (1.4, "2*0.6 + 3*0.2 = 1.8 > 1.4 so y = 1\n", 1, ["number-miscopied"]),
        (2.4, "2*0.6 + 3*0.2 = 1.8 < 2.4 so y = 0\n", 1, ["number-miscopied"]),
    ],
)
@pytest.mark.parametrize("require", ["finished", "all"])
def test_the_ways_to_work_a_threshold(threshold, sheet, score, causes, require):
    layer = {"W": [0.6, 0.3], "threshold": threshold, "activation": "step"}
    report = check({"inputs": [2, 3], "layers": [layer]}, sheet, require=require)
    assert (report.score, report.max_score, report.review, report.marks.notes) == (score, 2, (), ())
    assert [each.id for each in report.mistakes] == causes


@pytest.mark.parametrize("activation", ["relu", "step"])
def test_an_output_of_0_is_no_rounding_of_its_own_sum(activation):
    net = {"inputs": [2, 3], "layers": [{"W": [0.6, 0.3], "b": -2.4, "activation": activation}]}
    report = check(net, "y: 2*0.6 + 3*0.3 - 2.4 = -0.3, so y = 0\n")
    assert (report.passed, report.score) == (True, 2)


def test_the_sign_of_one_of_two_inputs_is_one_slip_on_a_bare_sheet():
    layer = {"W": [[0.65, -0.35, 0.45], [0.25, 0.85, -0.75]], "b": [0.15, -0.45, 0.3]}
    sums = [1.105, -0.275, 0.315]  # with 0.7 for -0.7
    report = check({"inputs": [1.2, -0.7], "layers": [layer]}, {"Z1": sums, "A1": sums})
    assert (report.score, report.max_score) == (5, 6)


def test_the_working_shows_that_one_input_has_the_wrong_sign():
    layer = {"W": [[0.6, -0.3, 0.5], [0.2, 0.8, -0.4]], "b": [0.1, -0.4, 0.2]}
    net = {"inputs": [1.2, -0.7], "layers": [layer]}
    sheet = "1.2*0.6 + 0.7*0.2 + 0.1 = 0.96\n1.2*(-0.3) + 0.7*0.8 - 0.4 = -0.2\n"
    report = check(net, sheet + "1.2*0.5 + 0.7*(-0.4) + 0.2 = 0.52\n")
    assert (report.score, report.max_score) == (5, 6)


def test_the_working_shows_two_slips_that_the_numbers_would_take_for_one():
    net = {"inputs": [1, 2], "layers": [{"W": [[0.25, 0.25], [0.35, 0.85]], "b": [0.15, 0.45]}]}
    sheet = "z1 = 1*0.25 + 2*0.35 + 0.65 = 1.6\nz2 = 1*0.25 + 2*0.85 + 0.95 = 2.9\n"
    report = check(net | {"weight_rows": "inputs"}, sheet)
    assert (report.score, report.max_score, len(report.mistakes)) == (2, 4, 2)


def test_a_wrong_exponential_is_one_slip_though_every_share_has_it():
    powers = "exp(0.287) = 1.3324\nexp(0.683) = 1.8798\nexp(0.527) = 1.6938\n"  # the second is 1.9798
    shares = "a1 = 1.3324/4.906 = 0.2716\na2 = 1.8798/4.906 = 0.3832\na3 = 1.6938/4.906 = 0.3453\n"
    sheet = f"Z1 = 0.287, 0.683, 0.527\n{powers}1.3324 + 1.8798 + 1.6938 = 4.906\n{shares}"
    report = check(one_layer("softmax"), sheet)
    assert (report.score, [each.id for each in report.mistakes]) == (5, ["arithmetic-slip"])
