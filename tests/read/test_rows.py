import io

import numpy as np
import pytest

from fwdcalc import forward, run

READ = "run sum.yaml --get output --input"


@pytest.mark.parametrize(
    "content",
    [
        "1.5,2\n3,4\n",
        "1.5\t2\r3\t4",
        "  1.5   2\n  3   4\n",
        '\ufeffHomework 3,\r\n,\r\n"x1","x2",\r\n1.5,2,\r\n\r\n3,4,\r\n,,\r\n',
        "sep=;\na;b\n1,5;2\n3;4\n",
        "a\tb\n1,5\t2\n3\t4\n",
        'X2,note,X1\n2,first,1.5\n4,"second, last",3\n',
        ",x1,x2\n0,1.5,2\n1,3,4\n",  # pandas
        ",0,1\n0,1.5,2\n1,3,4\n",
        '"","a","b"\n"1",1.5,2\n"2",3,4\n',  # R's write.csv
        '"a" "b"\n"1" 1.5 2\n"2" 3 4\n',  # and write.table
        "# x2 x1\n2.0e+00 1.5e+00\n4.0e+00 3.0e+00\n",  # np.savetxt
        "| x1 | x2 |\n|---|---|\n| 1.5 | 2 |\n| 3 | 4 |\n",
        "```\n3/2, 2\n３，４\n```\n",
        "[[1.5 2. ]\n [3.  4. ]]\n",
        ",,\n,1.5,2\n,3,4\n",
        "Experiment 3 run 2\nx1 x2\n1.5 2\n3 4\n",
        "x1,x2,2020\n1.5,2,0\n3,4,0\n",
        "X1 (g),X2 (cm)\n1.5,2\n# a remark, or 2\n3,4\n",
        "Version,2\na,b\n1.5,2\n3,4\n",
        "name,x1,x2\nal,1.5,2\n# old,9,9\nbob,3,4\n",
        "温度,时间\n1.5,2\n3,4\n".encode("gbk"),
        "größe,maß\n1.5,2\n3,4\n".encode("cp1252"),
        '[{"x2": 2, "x1": 1.5}, {"x1": 3, "x2": 4}]',
    ],
)
def test_untidy_files_give_the_clean_result(cli, write, content):
    assert cli(READ, write("x.csv", content))[:2] == (0, "21.5\n43\n")
    if isinstance(content, str):
        assert cli(READ, stdin=content).out == "21.5\n43\n"


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("1,O.8\n3,4\n", ["x.csv:1", "O.8"]),
        ("l.5,O.8\n3,4\n", ["x.csv:1"]),
        ("1,2\n#N/A,4\n", ["x.csv:2"]),
        ("#N/A,#N/A\n1,2\n", ["x.csv:1"]),
        ("nan,nan\n1,2\n", ["x.csv:1"]),
        ("x1,x2\n1,2\n\n,4\n", ["x.csv:4", "empty"]),
        ("1,2\n3,4,5\n", ["x.csv:2", "3 cells"]),
        ("1\n3,4\n", ["x.csv:"]),
        ("1,2\n3,4\nTotal,6\n", ["x.csv:3"]),
        ("x2,xl\n2,1\n", ["x1"]),
        ("label,a,b\n7,1,2\n", ["--drop label"]),
        ("1,2;3,4", ["decimal commas"]),
        ("1,234\t2\n3\t4\n", ["1.234", "1234"]),
        ("1.234;2,5\n3;4\n", ["1.234", "1234"]),
        ("1,234;2.5\n3;4\n", ["1.234", "1234"]),
        ("1,234;2.500\n3;4\n", ["thousands"]),
        ("1;2,5\n" * 1500 + "1.234;2\n", ["x.csv:1501", "thousands"]),
        ("0,1\n0.5,0.25\n", ["pandas"]),
        (b"PK\x03\x04", ["workbook"]),
        ("x1,x2\n", ["no rows"]),
        ("0,1\n170,8\n120,19\n", ["pandas"]),
        ("a,b\n1,NaN\nmissing,missing\n3,4\n", ["x.csv:2"]),
        ("x1,x2,id\nNA,NA,bob\n3,4,cy\n", ["x.csv:2"]),
        ("id,x1,x2\nbob,NA,NA\ncy,3,4\n", ["x.csv:2"]),
        ("1,2x\nfoo,bar\n3,4\n", ["x.csv:1"]),
        ("1O,l\n3,4\n", ["x.csv:1"]),
        ("1,2\n########,3\n4,5\n", ["x.csv:2"]),
        ('a,b\n"1","2","3"\n"4","5","6"\n', ["x.csv:2"]),
        ("1 000;2 000", ["thousands"]),
        ("X2 (cm),X1 (g)\n2,1\n", ["--columns"]),
        ("1,2,setosa\n", ["--drop"]),
        ("1,2\n" * 3000 + "1,inf\n", ["x.csv:3001"]),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_nothing_is_misread_silently(cli, write, content, says):
    error = cli(READ, write("x.csv", content)).refusal
    assert all(part in error for part in says), error


@pytest.mark.parametrize(
    "content", ["1,125;2\n3;0\n", "1,125\t2\n3\t0,0\n", "1.125;2\n3;0\n", '"1,125",2\n3,"0,0"\n']
)
def test_three_decimals_are_no_thousands_where_the_mark_is_known(cli, write, content):
    assert cli(READ, write("x.csv", content)).out == "21.125\n3\n"


def test_dropping_a_column(cli, write):
    assert cli(READ, write("x.csv", "Label,a,b\ncat,1,2\n"), "--drop", "label").out == "21\n"
    assert cli(READ, write("x.csv", "7,1,2\n"), "--drop", "1").out == "21\n"


def test_samples_in_columns_applies_to_all_but_a_flat_list(cli, write):
    inputs = ["1,3;2,4", write("a.csv", "A title\n1,3\n2,4\n"), write("b.csv", "s1,s2\n1,3\n2,4\n"), "5,6"]
    result = cli("run sum.yaml --samples-in columns --get output", *(f"--input={each}" for each in inputs))
    assert result.out.split() == ["21", "43"] * 3 + ["65"]


def test_one_input_takes_a_sample_for_each_number(cli, write):
    assert cli("run -i 1,2,3 --get output", write("n.yaml", "layers: [{W: [2]}]")).out == "2\n4\n6\n"


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "u1"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy_in_blocks(cli, dtype, order):
    rows = np.random.default_rng(0).integers(0, 200, (2500, 2))
    np.save("x.npy", np.array(rows, dtype, order=order))
    assert cli("run sum.yaml -i x.npy -o y.npy").status == 0
    np.testing.assert_array_equal(np.load("y.npy"), rows @ [[1], [10]])


@pytest.mark.parametrize("count", [3, 1025, 2500])
def test_a_result_does_not_change_with_the_file_that_it_came_from(write, count):
    np.save("x.npy", np.ones((count, 2)))
    net = write("n.yaml", "layers: [{W: [1, 10]}]")
    results = [forward(net, "x.npy"), forward(net, "x.npy", sample=count), run(net, "x.npy")]
    np.save("x.npy", np.zeros((count, 2)))
    assert all((result.trace.raw == 1).all() for result in results)


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_stack_of_images_is_flattened_row_by_row(cli, order):
    images = np.random.default_rng(0).integers(0, 256, (3, 28, 28))
    np.save("x.npy", np.array(images, order=order))
    np.testing.assert_allclose(cli("run mnist -i x.npy --get X").values, images.reshape(3, 784) / 255)


def saved(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(np.ones((2, 2), complex)), "complex"),
        (saved(np.array([[1, None]])), "object"),
        (saved(np.array([[1, 2], [3, np.nan]])), "sample 2, value 2"),
        (saved(np.ones((9, 2)))[:-1], "ends before"),
        (saved(np.ones((2500, 2)))[:-1], "ends before"),
        (saved(np.vstack([np.ones((2499, 2)), [1, np.inf]])), "sample 2500, value 2"),
        (saved(np.ones((0, 2))), "empty"),
        (saved(np.ones((9, 2))) * 2, "goes on after its array"),
        (b"1,2\n", "not a NumPy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_npy(cli, write, content, cause):
    assert cause in cli(READ, write("x.npy", content)).refusal


def test_a_small_matrix_is_not_flattened_to_fit(cli, write):
    write("n.yaml", "layers: [{W: [1, 2, 3, 4]}]")
    for name in (write("x.npy", saved(np.ones((2, 2)))), write("x.txt", "[1 2\n3 4]")):
        assert "2 ≠ 4" in cli("run n.yaml -i", name).refusal


@pytest.mark.parametrize(
    "text",
    [
        "1,2\r\n3,4\r\n",
        '#TYPE System.Management.Automation.PSCustomObject\r\n"x2","x1"\r\n"2","1"\r\n"4","3"\r\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig"])
def test_rows_that_powershell_saved(cli, write, text, encoding):
    data = (("\ufeff" if encoding.endswith("be") else "") + text).encode(encoding)
    assert cli("run sum.yaml --get output -i", write("rows.csv", data)).out == "21\n43\n"
