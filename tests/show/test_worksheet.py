import re
import shutil
import subprocess

import pytest

from fwdcalc import forward
from fwdcalc.show.formats import SUFFIXES, render_as
from fwdcalc.show.pages.worksheet import Worksheet, all_worksheets_page


def worksheet(net, form="terminal", decimals=3, **options):
    """On one line."""
    page = Worksheet(forward(net, **options).trace, decimals).page("ada")
    return " ".join(render_as(form, page).split())


def one_layer(**keys):
    return {"inputs": [1, 2], "layers": [{"weights": [0.5, 0.25], **keys}]}


@pytest.mark.parametrize("form", SUFFIXES)
def test_it_says_all_that_a_student_needs_and_no_answer(form):
    text = worksheet("two-three-one", form)
    for needed in ("Each row of X is a sample", "Keep 3 decimals", "named ada.yaml", "Z1, A1, Z2 and A2"):
        assert needed in text
    assert text.count(r"\frac{1}{1 + e^{-z}}" if form in ("markdown", "latex") else "1 / (1 + e") == 2
    assert not re.search(r"0\.28\b|0\.5695|0\.657", text)
    assert not re.search(r" --[a-z]+ ", text)


@pytest.mark.parametrize(
    ("notation", "product", "samples", "neurons", "layout"),
    [
        ("XW", "X @ W1", "row", "column", "[[_, _, _], [_, _, _]]"),
        ("WX", "W1 @ X", "column", "row", "[[_, _], [_, _], [_, _]]"),
        ("XWt", "X @ W1.T", "row", "row", "[[_, _, _], [_, _, _]]"),
        ("WtX", "W1.T @ X", "column", "column", "[[_, _], [_, _], [_, _]]"),
    ],
)
def test_it_follows_the_notation(notation, product, samples, neurons, layout):
    text = worksheet("columns", notation=notation)
    assert f"Z1 = {product} + b1" in text
    assert f"Each {samples} of X is a sample" in text
    assert f"each {neurons} to a neuron" in text
    assert f"b1 is added to every {samples}" in text
    assert f"Z1: {layout}" in text
    assert ("W.T is W transposed" in text) == (".T" in product)


def test_it_uses_the_symbols_of_the_course():
    text = worksheet("loss")
    assert "out = 1 / (1 + e^(-net))" in text
    assert "net1, out1, net2, out2 and loss" in text
    assert not re.search(r"\b[ZAz][0-9]?\b", text.replace("A sample", "a sample"))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"weights": [3, 0.5, 0.25], "bias": "first"}, "[1, X] is X with a 1 put first in each row"),
        ({"weights": [3, 0.5, 0.25], "bias": "last"}, "each neuron's last weight is its bias"),
        ({"threshold": 1.5}, "threshold1 is subtracted from every row"),
        ({"activation": {"formula": "z / (2 + abs(z))"}}, "a = z / (2 + |z|)"),
        ({"activation": {"name": "leaky_relu", "alpha": 0.2}}, "a = 0.2×z if z ≤ 0"),
        ({"activation": "step"}, "a = 1 if z = 0"),
        ({"weights": [0.123456789, 1]}, "0.123456789"),
    ],
)
def test_a_teachers_own_layer_is_given_in_full(keys, said):
    assert said in worksheet(one_layer(**keys))


def test_inputs_are_given_before_their_scaling():
    text = worksheet("softmax")
    assert "X = (raw - subtract) / divide" in text
    assert "170" in text
    assert "1.4 -0.4" not in text  # (170 - 100) / 50 and (8 - 10) / 5 are the student's to work out
    assert "With S as the sum of e^z over one sample" in text


def everyone(form):
    trace = forward("two-three-one").trace
    return render_as(form, all_worksheets_page(dict.fromkeys(["ada", "bo", "cy"], Worksheet(trace, 4))))


@pytest.mark.parametrize(("form", "mark"), [("terminal", "\f"), ("markdown", "page-break-after")])
def test_a_page_break_stands_between_each_two_students(form, mark):
    assert [re.findall(r"(\w+)\.yaml", page) for page in everyone(form).split(mark)] == [
        ["ada"],
        ["bo"],
        ["cy"],
    ]


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex")
def test_latex_gives_each_student_a_page(write):
    subprocess.run(["pdflatex", "-halt-on-error", write("all.tex", everyone("latex"))], check=True)
    pages = subprocess.check_output(["pdftotext", "all.pdf", "-"], text=True).split("\f")[:-1]
    assert [re.findall(r"(\w+)\.yaml", page) for page in pages] == [["ada"], ["bo"], ["cy"]]


def test_html_gives_each_student_a_page_and_saves_for_nobody(write, open_file, printed):
    page = open_file(write("all.html", everyone("html")))
    assert page.locator("input, button, script").count() == 0
    assert [re.findall(r"(\w+)\.yaml", sheet) for sheet in printed(page)] == [["ada"], ["bo"], ["cy"]]
