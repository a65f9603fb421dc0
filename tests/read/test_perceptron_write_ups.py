"""Write-ups whose values are mostly whole numbers, which look like counts and like the problem's own."""

import pytest

from fwdcalc import check

# On paper: the products come to 0, 0.7, 0.6 and 1.3, so only the last sample reaches 1.1.
INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND = {"inputs": INPUTS, "layers": [{"W": [0.6, 0.7], "threshold": 1.1, "activation": "step"}]}
WITH_BIAS = {"inputs": INPUTS, "layers": [{"W": [0.6, 0.7], "b": -1.1, "activation": "step"}]}
# On paper: z = 3.1 and -0.9, so a = 3.1 and 0; then z = 1.64.
RELU = {
    "weight_rows": "neurons",
    "inputs": [3, 2],
    "layers": [
        {"W": [[0.7, 0.4], [-0.5, 0.1]], "b": [0.2, 0.4], "activation": "relu"},
        {"W": [[0.4, 0.9]], "b": 0.4, "activation": "relu"},
    ],
}
IN_PROSE = """z = 3*0.7 + 2*0.4 + 0.2 = 3.1, which ReLU leaves as 3.1.
z = 3*(-0.5) + 2*0.1 + 0.4 = -0.9, which ReLU makes 0.
z = 3.1*0.4 + 0*0.9 + 0.4 = 1.64, so the network predicts {}.
"""


def outcome(net, text, **options):
    report = check(net, text, **options)
    return "held" if report.review else report.max_score - report.score


@pytest.mark.parametrize("net", [AND, WITH_BIAS])
@pytest.mark.parametrize(("last", "lost"), [(1, 0), (0, 1)])
def test_a_comparison_shows_that_the_sum_has_no_bias_in_it(net, last, lost):
    text = f"""(0, 0): 0*0.6 + 0*0.7 = 0 < 1.1, so y = 0
        (0, 1): 0*0.6 + 1*0.7 = 0.7 < 1.1, so y = 0
        (1, 0): 1*0.6 + 0*0.7 = 0.6 < 1.1, so y = 0
        (1, 1): 1*0.6 + 1*0.7 = 1.3 > 1.1, so y = {last}"""
    assert outcome(net, text, require="all") == lost


def test_with_no_comparison_the_bias_was_forgotten():
    report = check(WITH_BIAS, "Z1: 0, 0.7, 0.6, 1.3\nA1: 1, 1, 1, 1\n")
    assert report.mistakes[0].id == "bias-omitted"


def test_a_title_with_a_samples_inputs_says_which_it_is():
    lines = [("1, 1", 0.2, 1), ("1, 0", -0.5, 0), ("0, 1", -0.4, 0), ("0, 0", -1.1, 0)]
    text = "".join(f"Input ({x}):\nz = {z}, y = {y}\n" for x, z, y in lines)
    assert outcome(AND, text, require="all") == 0


def test_the_value_that_ends_the_line_of_a_sum_is_its_activation():
    assert outcome(RELU, IN_PROSE.format(1.64), require="all") == 0
    assert outcome(RELU, IN_PROSE.format(0)) in (1, "held")


def test_a_neurons_name_after_its_z_is_of_its_activation():
    text = "z = 3.1, so h1 = 3.1\nz = -0.9, so h2 = 0\nz = 1.64, so y = 1.64\n"
    assert outcome(RELU, text, require="all") == 0


def test_a_wrong_sum_that_is_also_a_weight_does_not_pass():
    assert not check(AND, "0 < 1.1 so 0\n0.7 < 1.1 so 0\n0.6 < 1.1 so 0\n1.3 > 1.1 so 1\n").review
    net = AND | {"inputs": [[0, 0], [2, 1], [-1, 0], [1, 1]]}  # the third sum is -0.6
    assert not check(net, "0 < 1.1 so 0\n1.9 > 1.1 so 1\n0.6 < 1.1 so 0\n1.3 > 1.1 so 1\n")


def test_a_wrong_sum_in_a_table_is_not_taken_for_another_rows():
    table = "| x1 | x2 | sum | y |\n|--|--|--|--|\n"
    table += "| 0 | 0 | 0 | 0 |\n| 0 | 1 | {} | 0 |\n| 1 | 0 | 0.6 | 0 |\n| 1 | 1 | 1.3 | 1 |\n"
    assert check(AND, table.format(0.7))
    assert not check(AND, table.format(0.2))  # which is the last sample's z


TITLES = ["Case 1: x = [{}, {}]", "a) x = ({}, {})", "For x1 = {}, x2 = {}:"]
LINES = ["y: net = {z}, out = {a}", "y: Netz = {z}, Aus = {a}", "y: {z} -> {a}", "z_y = {z}\ny = {a}"]
# On paper: z = -1, 1, 0 and 2. Each is a number of the problem too, or a count.
OR = {"inputs": INPUTS, "layers": [{"W": [1, 2], "b": -1, "activation": "step"}]}


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize(("z", "a", "passes"), [(1, 1, True), (2, 1, False), (1, 0, False)])
def test_a_neurons_two_values_under_a_title(title, line, z, a, passes):
    values = [(-1, 0), (z, a), (0, 1), (2, 1)]
    lines = (
        f"{title.format(*x)}\n{line.format(z=z, a=a)}\n" for x, (z, a) in zip(INPUTS, values, strict=True)
    )
    assert check(OR, "".join(lines), require="all").passed == passes


def test_samples_that_are_only_listed_are_no_titles():
    text = "x = (0, 0)\nx = (0, 1)\nx = (1, 0)\nx = (1, 1)\ny = 0\ny = 0\ny = 0\ny = 1\n"
    assert check(AND, text)


@pytest.mark.parametrize("line", ["y: 1.3 > 1.1 -> 1", "y = 1, because 1*0.6 + 1*0.7 = 1.3 > 1.1"])
def test_a_sum_under_the_outputs_name(line):
    assert outcome(AND | {"inputs": [1, 1]}, f"{line}\n", require="all") == 0


@pytest.mark.parametrize("text", ["1*0.6 + 1*0.7 = 1.3 > 1.2, so y = 1", "sum = 1.3\nSince 1.3 > 1.2, y = 1"])
def test_a_miscopied_threshold_is_held(text):
    *_, review = check(AND | {"inputs": [1, 1]}, f"{text}\n").review
    assert review.reason == "1.3 is set against 1.2, which is not its threshold."


def test_one_sum_that_lacks_its_threshold_among_others_that_have_it_is_wrong():
    table = "x1 | x2 | net | y\n0 | 0 | -1.1 | 0\n0 | 1 | -0.4 | 0\n1 | 0 | -0.5 | 0\n1 | 1 | {} | 1\n"
    assert (outcome(AND, table.format(0.2)), outcome(AND, table.format(1.3))) == (0, 1)


@pytest.mark.parametrize("header", ["z h1,h1,z h2,h2,z y,y", "net_h1,h1,net_h2,h2,net_y,y"])
def test_whole_numbers_in_csv_have_no_decimal_commas(header):
    net = {
        "weight_rows": "neurons",
        "inputs": [1, 2],
        "layers": [{"W": [[1, -2], [2, 1]], "activation": "relu"}],
    }
    net["layers"].append({"W": [[3, -1]], "activation": "relu"})
    assert outcome(net, f"{header}\n-3,0,4,4,-4,0\n", require="all") == 0
    assert not check(net, f"{header}\n-3,0,4,4,-2,0\n")


def test_a_bias_that_is_written_out_was_not_left_out():
    net = {"inputs": [[0, 1], [5, 1]], "layers": [{"W": [4, -3], "b": -1, "activation": "step"}]}
    report = check(net, "z = 4*0 + (-2)*1 - 1 = -3, y = 0\nz = 4*5 + (-2)*1 - 1 = 17, y = 1\n")
    assert (report.score, [each.id for each in report.mistakes]) == (3, ["number-miscopied"])


def test_a_samples_loss_with_its_working_is_marked():
    net = {"inputs": [[1], [2]], "targets": [[0.3], [0.9]], "loss": "half_sse", "layers": [{"W": [0.7]}]}
    text = "y = 0.7, 1.4\nLoss of sample 1 = 0.5*(0.7 - 0.3)^2 = 0.08\n"
    text += "Loss of sample 2 = 0.5*(1.4 - {})^2 = {}\n"
    assert check(net, text.format(0.9, 0.125))
    assert not check(net, text.format(1, 0.08))


def test_several_neurons_on_one_line_are_read_as_on_their_own_lines():
    net = {
        "inputs": [0, 1, 0],
        "layers": [{"W": [[2, 1], [2, 1], [1, -3]], "b": [1, -2], "activation": "sign"}],
    }
    text = "2*0 + 2*1 + 1*0{} -> 1; 1*0 + 1*1 + (-3)*0 - 2 = -1 -> -1\n"
    assert (outcome(net, text.format(" + 1 = 3"), require="all"), outcome(net, text.format(" = 2"))) == (0, 1)


def test_a_z_does_not_stand_for_an_a_that_the_next_words_deny():
    assert check(RELU, IN_PROSE.format(1.64).replace("\n", " "), require="all")
    assert not check(RELU, IN_PROSE.format(1.64).replace("leaves as 3.1", "makes 0").replace("\n", " "))


def test_the_output_under_a_title_of_inputs_is_no_copy_of_the_problem():
    net = {"inputs": [-1, -1], "layers": [{"W": [0.2, -0.3], "b": 0.4, "activation": "step"}]}
    text = "Input (-1, -1):\n0.2*(-1) + (-0.3)*(-1) + 0.4 = 0.5 -> {}\n"
    assert [outcome(net, text.format(a), require="all") for a in (1, 0)] == [0, 1]


@pytest.mark.parametrize(("last", "lost"), [(1.64, 0), (0, 1)])
def test_products_then_bias_then_activation_on_a_line_each(last, lost):
    text = f"""A1 = [3.1, 0]
        y
        dot product: 3.1*0.4 + 0*0.9 = 1.24
        add bias: 1.24 + 0.4 = 1.64
        activation: {last}"""
    assert outcome(RELU, text) == lost
