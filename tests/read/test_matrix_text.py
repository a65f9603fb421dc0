import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fwdcalc.core.calculation import decimals_in
from fwdcalc.errors import InputError
from fwdcalc.read.text.matrix import matrix_from_option
from fwdcalc.read.text.numbers import parse_number, plain


@pytest.mark.parametrize(
    ("text", "value", "decimals"),
    [
        ("3.", 3, 0),
        ("-.5", -0.5, 1),
        ("+1", 1, 0),
        ("010", 10, 0),
        ("3.03e-08", 3.03e-8, 10),
        ("1/4", 0.25, 0),
        ("−２．５０", -2.5, 2),
    ],
)
def test_numbers(text, value, decimals):
    assert (parse_number(text), decimals_in(plain(text))) == (value, decimals)


@pytest.mark.parametrize(
    "text", ["nan", "inf", "1e999", "1_0", "10²", "1½", "0x10", "1/0", "1:30", "", "٣", "--1"]
)
def test_not_numbers(text):
    with pytest.raises(InputError):
        parse_number(text)


@pytest.mark.parametrize(
    "text",
    [
        "1,2;3,4",
        "1 2; 3 4;",
        "[[1, 2], [3, 4]]",
        "[1 2; 3 4]",
        "1\t2\r\n3\t4\r\n",
        "[[1. 2.]\n [3. 4.]]",
        "array([[1., 2.],\n       [3., 4.]], dtype=float32)",
        "tensor([[1., 2.],\n        [3., 4.]], grad_fn=<AddmmBackward0>)",
        "１，２；３，４",
    ],
)
def test_every_way_to_write_a_matrix(text):
    assert matrix_from_option(text, "here").array().tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2;3", "row 2 has 1 value"),
        ("[1, 2", "never closed"),
        ("1,,2", "missing"),
        ("0,5 0,8", "decimal comma"),
        ("[1 ... 2]", "shortened"),
    ],
)
def test_a_broken_matrix_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        matrix_from_option(text, "here").array()


@given(st.integers(1, 4), st.integers(1, 30), st.sampled_from([str, repr]))
def test_whatever_numpy_prints_is_read_back(rows, columns, printed):
    matrix = np.random.default_rng(columns).normal(size=(rows, columns)).round(5)
    np.testing.assert_array_equal(matrix_from_option(printed(matrix), "here").array(), matrix)
    np.testing.assert_array_equal(
        matrix_from_option(printed(matrix[0]), "here").as_one_list(columns).array(), matrix[0]
    )


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{bmatrix} 1 & -0.5 \\ 3 & 4 \end{bmatrix}",
        "$$\\begin{pmatrix}\n1 & -\\frac{1}{2} \\\\[2pt]\n3 &\n4 \\\\\n\\end{pmatrix}$$",
        r"\[ \left[ \begin{array}{rr} 1 & - 0{,}5 \\ \phantom{-}3 & \mathbf{4} \end{array} \right] \]",
        r"$\begin{Bmatrix} 1 & 3 \\ -\tfrac12 & 4 \end{Bmatrix}^{\top}$",
        "np.array([[1, 3], [-0.5, 4]]).T",
        "[1 3; -0.5 4]';",
        "[1 3; -0.5 4]^T",
        "[[1, 3], [-0.5, 4]]ᵀ",
    ],
)
def test_latex_and_transpose_marks(cli, write, text):
    assert cli("run sum.yaml --get X -i", text).out == "1,-0.5\n3,4\n"
    block = "".join(f"\n      {line}" for line in text.split("\n"))
    write("n.yaml", f"weight_rows: inputs\nlayers:\n  - weights: |{block}")
    assert cli("run n.yaml --get W1").out == "1,-0.5\n3,4\n"


@pytest.mark.parametrize(
    "text",
    [
        r"\frac{1}{2} \begin{bmatrix} 1 & 2 \end{bmatrix}",
        r"\begin{bmatrix} 1 & 2 \end{bmatrix}^{-1}",
        r"\begin{bmatrix} 1\,000 \end{bmatrix}",
        r"\begin{bmatrix} 1 & \sqrt{2} \end{bmatrix}",
    ],
)
def test_latex_that_is_more_than_numbers(cli, text):
    assert "--input" in cli("run sum.yaml --get X -i", text).refusal


def test_matlabs_common_factor_is_applied(cli, write):
    printout = "1.0e+03 *\n\n 0.0010  -0.0020\n 0  1.2000"
    assert cli("run sum.yaml --get X -i", printout).values.tolist() == [[1, -2], [0, 1200]]
    net = write(
        "n.yaml", "layers:\n  - W: |\n" + "".join(f"      {line}\n" for line in printout.splitlines())
    )
    assert cli("run --get W1", net).values.tolist() == [[1, -2], [0, 1200]]
