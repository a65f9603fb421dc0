"""Write-ups: each value is placed by its working, its name, its values or its position."""

import io
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fwdcalc import InputError, check, forward
from fwdcalc.read.answers.names import Names
from fwdcalc.read.sheet import read_sheet
from fwdcalc.read.text.tokens import tokens_of

# On paper: z = 0.48 and 0.41; a = 0.6177 and 0.6011; then z = 0.4335, and a = 0.6067.
NET = {
    "weight_rows": "inputs",
    "inputs": [0.4, 0.9],
    "layers": [
        {"W": [[0.5, -0.3], [0.2, 0.7]], "b": [0.1, -0.1], "activation": "sigmoid"},
        {"W": [[0.8], [-0.6]], "b": [0.3], "activation": "sigmoid"},
    ],
}
TRACE = forward(NET).trace
RIGHT = {"Z1": [0.48, 0.41], "A1": [0.6177, 0.6011], "Z2": [0.4335], "A2": [0.6067]}

WRITE_UPS = {
    "a course's own names": """Homework 3
        net_h1 = 0.5*0.4 + 0.2*0.9 + 0.1 = 0.48
        out_h1 = 1/(1+e^-0.48) = 0.6177
        net_h2 = -0.3*0.4 + 0.7*0.9 - 0.1 = 0.41
        out_h2 = 1/(1+e^-0.41) = 0.6011
        net_o = 0.8*0.6177 - 0.6*0.6011 + 0.3 = 0.4335
        out_o = 1/(1+e^-0.4335) = 0.6067 >= 0.5, so it fires""",
    "full-width sentences": """
        第一个：0.4×0.5＋0.9×0.2＋0.1＝0.48，第二个：0.4×（－0.3）＋0.9×0.7－0.1＝0.41。
        于是σ(0.48)≈0.6177，σ(0.41)≈0.6011。
        然后0.6177×0.8＋0.6011×（－0.6）＋0.3≈0.4335，得到σ(0.4335)≈0.6067。""",
    "decimal commas, and z that counts neurons": """z₁ = 0,4·0,5 + 0,9·0,2 + 0,1 = 0,48 ⇒ a₁ ≈ 0,6177
        z₂ = 0,41 ⇒ a₂ ≈ 0,6011
        z₃ ≈ 0,4335 ⇒ a₃ ≈ 0,6067, also etwa 61 %""",
    "Arabic digits": "المجموع: ٠٫٤٨ ٠٫٤١\nالتفعيل: ٠٫٦١٧٧ ٠٫٦٠١١\nثم ٠٫٤٣٣٥\nالناتج ٠٫٦٠٦٧",
    "a program's labels": "in: [[0.48 0.41]]\nsquashed: [[0.6177 0.6011]]\nlast: [[0.4335]]\n预测: 0.6067",
    "a and z the other way": "a1 = [0.48, 0.41]\nz1 = [0.6177, 0.6011]\na2 = 0.4335\nz2 = 0.6067",
    "products first": """0.5 x 0.4 = 0.2
        0.2 x 0.9 = 0.18
        0.2 + 0.18 = 0.38, plus bias: 0.38 + 0.1 = 0.48
        e^-0.48 = 0.6188, and 1 + 0.6188 = 1.6188, and 1/1.6188 = 0.6177
        -0.12 + 0.63 - 0.1 gives 0.41 -> 0.6011
        0.4942 - 0.3607 + 0.3 = 0.4335 -> 0.6067""",
    "the sum inside the activation": """h1 = f(0.5(0.4) + 0.2(0.9) + 0.1) = f(0.48) = 0.6177
        h2 = f(-0.3(0.4) + 0.7(0.9) - 0.1) = f(0.41) = 0.6011
        y = f(0.8(0.6177) - 0.6(0.6011) + 0.3)
          = f(0.4335)
          = 0.6067""",
    "matrices in LaTeX": r"""\section{Solution} \vspace{0.35cm}
        \begin{align*}
        \mathbf{u} &= \begin{bmatrix} 0.5 & 0.2 \\ -0.3 & 0.7 \end{bmatrix}
            \begin{bmatrix} 0.4 \\ 0.9 \end{bmatrix}
            + \begin{bmatrix} 0.1 \\ -0.1 \end{bmatrix} \\
          &= \begin{bmatrix} 0.48 \\ 0.41 \end{bmatrix} \\
        v_1 &= \frac{1}{1 + e^{-0.48}} \approx 0.6177, \quad v_2 \approx 0.6011 \\
        s &= 0.4335 \Rightarrow \hat{y} = \boxed{0.6067}
        \end{align*}""",
    "matrices typed side by side": """u = [  0.5  0.2 ] · [ 0.4 ] + [  0.1 ] = [ 0.48 ]
    [ -0.3  0.7 ]   [ 0.9 ]   [ -0.1 ]   [ 0.41 ]

v = (0.6177, 0.6011), then 0.4335 and 0.6067""",
    "a table in another language": """| Neurone | Calcul | Somme | Sortie |
        |---|---|---|---|
        | 1 | 0,5×0,4 + 0,2×0,9 + 0,1 | 0,48 | 0,6177 |
        | 2 | −0,3×0,4 + 0,7×0,9 − 0,1 | 0,41 | 0,6011 |
        | 3 | 0,8×0,6177 − 0,6×0,6011 + 0,3 | 0,4335 | 0,6067 |""",
    "a calculator's tape": """>>> 0.5*0.4 + 0.2*0.9 + 0.1\n0.48\n>>> -0.3*0.4 + 0.7*0.9 - 0.1\n0.41
        >>> squash(0.48)\n0.6177\n>>> squash(0.41)\n0.6011\n>>> last\n0.4335\n>>> squash(last)\n0.6067""",
}


def read(text, trace=TRACE, name="s.txt"):
    return read_sheet(io.BytesIO(text if isinstance(text, bytes) else text.encode()), name, [], trace)


def values(sheet):
    return {
        str(step): [each and each.value for row in rows for each in row] for step, rows in sheet.steps.items()
    }


@pytest.mark.parametrize("text", WRITE_UPS.values(), ids=WRITE_UPS)
def test_every_cell_is_found(text):
    sheet, report = read(text), check(NET, text, require="all")
    assert values(sheet) == RIGHT
    assert (report.passed, report.score, report.marks.notes) == (True, 6, ())


def test_a_wrong_bare_value_takes_the_gap_that_its_neighbours_leave():
    report = check(NET, "uno: 0.48\ndos: 0.51\ntres: 0.6177\ncuatro: 0.6248\ncinco: 0.4193\nseis: 0.6033")
    assert [cell.verdict for cell in report.cells] == [
        "right",
        "wrong",
        "right",
        "carried",
        "carried",
        "carried",
    ]


def test_a_stray_number_takes_no_gap_that_the_later_values_contradict():
    report = check(NET, "Z1 = 0.48, 0.41\nA1 = 0.6177, 0.6011\nrate: 0.05\nA2 = 0.6067")
    assert ([each.line for each in report.review], report.score) == ([3], 5)


def test_one_value_serves_a_linear_layer_for_both_steps():
    net = {"inputs": [2, 3], "layers": [{"W": [0.5, 0.25], "b": 0.2}]}
    assert check(net, "2×0.5 + 3×0.25 + 0.2 = 1.95", require="all").score == 2


@pytest.mark.parametrize(
    "text",
    [
        "A2 = 0.6067 (sorry, 0.3933)",
        "A2 = 0.6067\nFinal answer: 0.3933",
        "A2 = 0.6067\nFinal answer: 1 - 0.6067 = 0.3933",
        "A2 = 0.6067\nFinal answer: -0.6067",
        "A2 = 0.6067\nFinal answer: 1/3",
        "A2 = 0.6067\nOr rather 0.4335",
        "A2 = 0.3933 (sorry, 0.6067)",
        "Problem 1a: A2 = 0.6067\nProblem 1b: A2 = 0.9",
    ],
)
def test_a_last_word_that_differs_is_held(text):
    report = check(NET, text)
    assert report.review and not report.passed


def test_everything_doubtful_is_told_at_once():
    report = check(NET, "Z1 = 0.48 0.41 0.77\nA2 = 0.6067\nmaybe 0.91\nor 0.92")
    assert [each.line for each in report.review] == [1, 3, 4]


def test_a_number_in_a_comment_gets_a_note():
    report = check(NET, "So A2 = 0.6067  # or 0.3933?\n")
    assert report.passed and "see line 1" in report.marks.notes[0]


def first_line(line, z, a):
    """A write-up that begins with this line, and carries on honestly from it."""
    z2 = round(0.8 * a - 0.6 * 0.6011 + 0.3, 4)
    rest = f"-0.3*0.4 + 0.7*0.9 - 0.1 = 0.41\nσ({z}) = {a}\nσ(0.41) = 0.6011"
    return f"{line}\n{rest}\n0.8*{a} - 0.6*0.6011 + 0.3 = {z2}\nσ({z2}) = {1 / (1 + np.exp(-z2)):.4f}"


@pytest.mark.parametrize(
    ("line", "z", "a", "mistake", "words"),
    [
        (
            "0.5*0.4 + 0.2*0.9 + 0.1 = 0.2 + 0.28 + 0.1 = 0.58",
            0.58,
            0.6411,
            "arithmetic-slip",
            "0.2 × 0.9 is 0.18, not 0.28",
        ),
        ("0.5*0.4 + 0.2*0.9 + 0.1 = 0.38", 0.38, 0.5939, "arithmetic-slip", "is 0.48, not 0.38"),
        ("0.5*0.4 + 0.3*0.9 + 0.1 = 0.57", 0.57, 0.6388, "number-miscopied", "should have the weight 0.2"),
        ("0.5*0.4 + 0.2*0.8 + 0.1 = 0.46", 0.46, 0.613, "number-miscopied", "does not have the input"),
        ("0.5*0.4 + 0.2*0.9 + 0.4 = 0.78", 0.78, 0.6857, "number-miscopied", "the bias is 0.1, not 0.4"),
        ("0.5*0.4 - 0.2*0.9 + 0.1 = 0.12", 0.12, 0.53, "term-sign", "has the wrong sign"),
        ("0.5*0.4 + 0.1 = 0.3", 0.3, 0.5744, "term-dropped", "no term with the weight 0.2"),
        ("0.5*0.4 + 0.2*0.9 = 0.38", 0.38, 0.5939, "bias-omitted", "lacks its bias"),
    ],
)
def test_the_working_shows_the_cause(line, z, a, mistake, words):
    report = check(NET, first_line(line, z, a), require="all")
    (found,) = report.mistakes
    assert (found.id, report.score, report.review) == (mistake, 5, ())
    assert found.message.startswith("On line 1, ") and words in found.message


def test_hidden_answers_stay_out_of_a_quoted_slip():
    text = first_line("0.5*0.4 + 0.2*0.9 + 0.1 = 0.58", 0.58, 0.6411)
    page = check(NET, text, hide_answers=True).text()
    assert "is not 0.58" in " ".join(page.split()) and "0.48" not in page


def test_a_false_equals_sign_costs_no_mark_by_itself():
    report = check(NET, first_line("0.5*0.4 + 0.2*0.9 + 0.1 = 0.2 + 0.81 + 0.1 = 0.48", 0.48, 0.6177))
    assert report.passed and "0.2 × 0.9 is 0.18, not 0.81" in report.marks.notes[0]


def test_the_report_shows_the_writers_own_lines():
    text = first_line("[b]mine[/b]: 0.5*0.4 + 0.3*0.9 + 0.1 = 0.57", 0.57, 0.6388) + "\nrate 0.05"
    rows = [" ".join(line.split()) for line in check(NET, text).text().splitlines()]
    assert "1 Z1[1] ✗ [b]mine[/b]: 0.5*0.4 + 0.3*0.9 + 0.1 = 0.57" in rows
    assert "3 A1[1] ↳ σ(0.57) = 0.6388" in rows and "7 unplaced rate 0.05" in rows


def test_expect_takes_an_expression_and_a_sheet_does_not():
    net = {"inputs": [1], "layers": [{"W": [[15, 0]], "activation": "softmax"}]}
    assert check(net, expect="output=e^15/(e^15+1), 1/(e^15+1)").passed
    assert not check(net, expect="output=e^5/(e^5+1), 1/(e^5+1)").passed
    with pytest.raises(InputError, match="expected a number"):
        check(NET, "A2 = 1/(1 + e^-0.4335)\n")


def test_a_notebooks_text_and_outputs_are_read_and_its_code_is_not():
    outputs = [
        {"output_type": "stream", "name": "stdout", "text": ["[0.48 0.41]\n", "[0.6177 0.6011]\n"]},
        {"output_type": "stream", "name": "stderr", "text": "warning 0.77"},
        {"output_type": "display_data", "data": {"image/png": "A" * 2**21, "text/plain": "<Figure 6.4>"}},
        {"output_type": "execute_result", "data": {"text/plain": "array([0.4335])"}},
    ]
    code = {"cell_type": "code", "source": "A2 = 0.9; open('made', 'w')", "outputs": outputs}
    notebook = {"cells": [code, {"cell_type": "markdown", "source": ["So $\\hat y = 0.6067$."]}]}
    sheet = read(json.dumps(notebook), name="s.ipynb")
    assert (values(sheet), sheet.review) == (RIGHT, ())
    with pytest.raises(InputError, match="not a Jupyter notebook"):
        read('{"cells": [1]}', name="s.ipynb")


def test_a_web_pages_scripts_and_formulas():
    formula = r'<math><mn>0.4335</mn><annotation encoding="application/x-tex">s = 0.4335</annotation></math>'
    page = f"""<script>a = 0.9</script><p>u<sub>1</sub> = 0.48, u<sub>2</sub> = 0.41</p>
        <p>1/(1+e<sup>&minus;0.48</sup>) = 0.6177 and 0.6011 <del>0.7</del></p>
        <p>{formula}<span aria-hidden="true"><span>s</span>=0.4335</span></p><p>y = 0.6067</p>"""
    sheet = read(page, name="s.html")
    assert (values(sheet), sheet.review) == (RIGHT, ())


@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
@pytest.mark.parametrize("suffix", ["docx", "odt", "rtf"])
def test_a_word_processors_file(cli, write, suffix):
    equation = "$s = 0.8 \\times 0.6177 - 0.6 \\times 0.6011 + 0.3 = 0.4335$"
    table = "| | z | a |\n|-|-|-|\n| h1 | 0.48 | 0.6177 |\n| h2 | 0.41 | 0.6011 |"
    equation = equation.replace("$", "").replace("\\times", "×") if suffix == "odt" else equation
    write("s.md", f"student: ada\n\n{table}\n\n{equation}\n\nSo **y = 0.6067**.")
    subprocess.run(["pandoc", "-s", "s.md", "-o", f"ada.{suffix}"], check=True)
    write("net.yaml", json.dumps(NET))
    assert cli(f"check net.yaml ada.{suffix} --require all --format json").json["score"] == 6
    assert "could not read" in cli("check net.yaml", write("bad.docx", "Z1 = 0.48")).refusal


def test_without_pandoc_the_error_names_the_extra(cli, write, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "pypandoc", None)
    assert "fwdcalc[documents]" in cli("check xor", write("s.docx", "PK")).refusal


def test_one_sheet_never_stops_a_class(cli, write, monkeypatch):
    def read_or_fail(source, name, *arguments):
        return 1 / 0 if name == "bo.txt" else read_sheet(source, name, *arguments)

    monkeypatch.setattr("fwdcalc.classroom.grading.read_sheet", read_or_fail)
    for name in ("ada", "bo"):
        write(f"in/{name}.txt", "A2 = 0.6573")
    ada, bo = cli("grade two-three-one in --require output --format json").json["students"]
    assert ada["passed"] and "could not be read" in bo["error"]


def outcome(text):
    report = check(NET, text, require="all")
    return [(cell.given, cell.verdict) for cell in report.cells], len(report.review), len(report.marks.notes)


@given(st.sampled_from(list(WRITE_UPS.values())), st.integers(1001, 99_999), st.data())
@settings(max_examples=150)
def test_a_decimal_put_anywhere_after_the_first_answer_is_never_passed_over(text, digits, data):
    first = next(token for token in tokens_of(text, "0,48" in text) if token.text == "0.48")
    tokens = [token for token in tokens_of(text, "0,48" in text) if token.start >= first.start]
    position = data.draw(st.sampled_from(tokens)).end
    number = f"{7 + digits / 100_000:.5f}"  # it is no copy of anything here
    assert outcome(f"{text[:position]} {number} {text[position:]}") != outcome(text)


@given(st.sampled_from(list(WRITE_UPS.values())), st.randoms())
def test_words_that_are_not_our_names_may_be_any_others(text, random):
    names, functions = Names(TRACE.network), ("e", "σ", "x")

    def nonsense(match):
        is_ours = names.of_word(match[0]) or match[0] in functions or len(match[0]) == 1
        letters = "qjkvw" if match[0].isascii() else "猫犬鳥魚"
        return (
            match[0]
            if is_ours
            else "q" * match[0].isascii() + "".join(random.choices(letters, k=len(match[0]) - 1))
        )

    garbled = re.sub(r"(?<![\\\w{])[A-Za-z]+(?![\w}])|[一-鿿]+", nonsense, text)
    assert outcome(garbled) == outcome(text)


PIECES = [
    *"0159.,;:=≈-+*/^_%()[]{}|&#$\\ \t\n'x",
    "0.48",
    "σ(",
    "e^",
    "Z1",
    "h2",
    "sample 1",
    "\\frac{",
    "\\\\",
]
PIECES += [
    "\\begin{bmatrix}",
    "\\end{bmatrix}",
    "max(0,",
    "1e999",
    "inf",
    "²",
    "½",
    "class 1",
    "loss",
    "W1",
    "٣",
]


@given(
    st.sampled_from(list(WRITE_UPS.values())),
    st.lists(st.tuples(st.integers(0, 400), st.sampled_from(PIECES), st.integers(0, 5)), max_size=6),
)
@settings(max_examples=200)
def test_a_damaged_write_up_is_marked_or_refused(text, damage):
    for position, piece, lost in damage:
        text = text[:position] + piece + text[position + lost :]
    try:
        report = check(NET, text + "\n")
    except InputError as error:
        assert error.hint
    else:
        assert report.text()


# On paper: z = 3, 7 and 6, 2; the outputs are 6 and 20, and the mean squared error is (1 + 100) / 2.
WHOLE = {
    "weight_rows": "inputs",
    "inputs": [[1, 2], [3, 1]],
    "targets": [[5], [10]],
    "loss": "mse",
    "layers": [
        {"W": [[2, -1], [1, 3]], "b": [-1, 2], "activation": "relu"},
        {"W": [[3], [-1]], "b": [4], "activation": "linear"},
    ],
}
PETS = {"weight_rows": "inputs", "inputs": [1], "classes": ["cat", "dog"]}
PETS["layers"] = [{"W": [[0.3, 1.3]], "activation": "softmax"}]  # 1 / (1 + e) is 0.269


@pytest.mark.parametrize(
    ("net", "text"),
    [
        (NET, "z = [0.48, -0.41]\na = [0.618, 0.601]\nz = 0.4335\na = 0.607"),
        (NET, "z = 0.48, 0.41\nz_out = 0.4335\nsigmoid(0.4335) = 0.607\nFinal answer: 0.4335"),
        (NET, "Neuron 1: sum 0.41\nNeuron 2: sum 0.48\nOutput: 0.607"),
        (NET | {"targets": [1], "loss": "half_sse"}, "Uitvoer: 0,607\nFout: (1 - 0,607)² = 0,154"),
        (PETS, "First input: P(cat) = 0.731, P(dog) = 0.269"),
        (WHOLE, "x = (3, 1): y = 6\nx = (1, 2): y = 20"),
        (WHOLE, "h = relu([3, 8]) = [3, 7]\nh = [6, 2]\noutput = 6, 20"),
    ],
)
def test_a_wrong_value_that_looks_like_a_copy_does_not_pass(net, text):
    assert not check(net, text).passed


@pytest.mark.parametrize(
    "text",
    [
        "Predictions: 6, 20\nMSE = 50.5",
        "h = (3, 7); ŷ = 3*3 - 7 + 4 = 6; y = 5\nh = (6, 2); ŷ = 3*6 - 2 + 4 = 20; y = 10",
        "x1 | x2 | z1 | z2 | output\n3 | 1 | 6 | 2 | 20\n1 | 2 | 3 | 7 | 6",
    ],
)
def test_targets_and_inputs_beside_the_answers(text):
    report = check(WHOLE, text)
    assert "Passed" in report.text()
    assert [cell.given for cell in report.cells if str(cell.quantity) == "A2"] == ["6", "20"]


def test_a_value_that_is_only_shown_in_use_counts():
    text = "y = σ(0.8·σ(0.48) - 0.6·σ(0.41) + 0.3)\n= σ(0.8·0.6177 - 0.6·0.6011 + 0.3) = σ(0.4335) = 0.6067"
    assert check(NET, text, require="all").passed


@pytest.mark.parametrize(("z", "verdict"), [("2", "right"), ("3", "wrong")])
def test_a_table_that_starts_with_the_inputs_has_its_sums_marked(z, verdict):
    text = f"x1 x2 | u1 u2 | h1 h2 | output\n1 2 | 3 7 | 3 7 | 6\n3 1 | 6 {z} | 6 2 | 20"
    cells = [(cell.given, cell.verdict) for cell in check(WHOLE, text).cells if str(cell.quantity) == "Z1"]
    assert cells == [("3", "right"), ("7", "right"), ("6", "right"), (z, verdict)]
