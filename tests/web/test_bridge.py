import base64
import html
import json
import re
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import fwdcalc
from fwdcalc.read.examples import example_names
from fwdcalc.web.bridge import answer
from fwdcalc.web.edits import EDITS
from fwdcalc.web.link import link_to, problem_in
from fwdcalc.web.problem import CHOICES, Problem
from tests.strategies import backward_problems

BLANK = link_to(Problem({}))


@pytest.fixture(autouse=True)
def _seeded(monkeypatch):
    """Another problem is drawn with no seed."""
    generator = np.random.default_rng
    monkeypatch.setattr(np.random, "default_rng", lambda seed=0: generator(seed))


def ask(*edits, link=BLANK, **work):
    return json.loads(answer(json.dumps({"link": link, "edits": edits, "work": work})))


def example(name):
    return ["example", "", name]


def typed(name, text):
    return ["typed", name, text]


def words(markup):
    return html.unescape(re.sub("<[^>]*>", " ", markup))


def notice(reply):
    return " ".join(words(reply["parts"]["notice"]).split())


def saved(reply):
    return yaml.safe_load(reply["file"])


def table(markup, kind, layer):
    """The first such table, with a row for each sample or input."""
    tables = re.findall(rf'<table[^>]*data-kind="{kind}" data-layer="{layer}".*?</table>', markup, re.S)
    cells = re.findall(r'data-row="(\d+)" data-column="(\d+)"[^>]*>([^<]*)', "".join(tables))
    values = {(int(row), int(column)): float(text) for row, column, text in cells}
    return np.reshape([value for _, value in sorted(values.items())], max(values))


@settings(max_examples=40)
@given(keys=backward_problems(decimals=2, formulas=True))
def test_the_numbers_are_those_of_the_command_line(cli, write, keys):
    net = write("net.yaml", json.dumps(keys | {"learning_rate": 0.5}))
    whole = cli("run --format json", net)
    reply = ask(["opened", net, Path(net).read_text()], typed("decimals", "9"))
    if whole.status:
        assert notice(reply)
        return
    again = ask(link=reply["link"])
    for layer, each in enumerate(keys["layers"], 1):
        for step in ["Z", "A", "dZ"] + ["dW", "W_new"] * (each.get("bias") not in ("first", "last")):
            name = f"W{layer}_new" if step == "W_new" else f"{step}{layer}"
            expected = cli(f"run {net} --get {name} -p 9").values
            shown = table(again["parts"]["results"], step, layer)[:, : len(expected.T)]  # less any constant 1
            assert shown == pytest.approx(expected, abs=1.1e-9)
    assert cli("run --format json", write("net.yaml", again["file"])).json["layers"] == whole.json["layers"]


@pytest.mark.parametrize("name", [name for name in example_names() if name != "mnist"])
def test_an_example_is_saved_whole(cli, write, name):
    assert cli("explain", write("saved.yaml", ask(example(name))["file"])).out == cli("explain", name).out


def test_the_links_of_format_1_open():
    for link, network in json.loads(
        (Path(__file__).parent.parent / "format_1/links.json").read_text()
    ).items():
        assert saved(ask(link=link)) == network


def packed(data):
    return "1." + base64.urlsafe_b64encode(zlib.compress(data.encode())).decode().rstrip("=")


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ("", "damaged"),
        ("results", "damaged"),
        ("1.é", "damaged"),
        (BLANK[:-2], "damaged"),
        ("2" + BLANK[1:], "later fwdcalc"),
        ("1." + "A" * 60_000, "over the limit of 50,000"),
        (packed(" " * 10**7 + "{}"), "damaged"),
        (packed("[" * 100_000), "damaged"),
        (packed('{"X[1,1]": 1}'), "damaged"),
        (packed('{"W9[1,1]": "1"}'), "more in it than"),
        (packed('{"sizes": "784-256-10"}'), "over the limit of 500"),
        (packed('{"samples": "1000000"}'), "up to 12 samples"),
        (packed('{"view": "<b>"}'), "not a choice"),
    ],
    ids=lambda each: each[:20],
)
def test_a_link_that_cannot_be_opened_says_why(link, said):
    reply = ask(["linked", "", link])
    assert (said in notice(reply), reply["link"]) == (True, BLANK)


def test_no_change_to_a_link_opens_other_numbers():
    link = ask(example("two-layer"))["link"]
    for at in range(2, len(link)):
        reply = ask(["linked", "", link[:at] + ("A" if link[at] != "A" else "B") + link[at + 1 :]])
        assert reply["link"] in (link, BLANK)
    assert ask(["linked", "", link + ")."])["link"] == link


def test_the_bridge_opens_no_file_of_the_users(write):
    write("secret.yaml", "inputs: [1]\nlayers: [{W: [7654321]}]")
    write("secret.csv", "7654321\n")
    files = [
        "secret.yaml",
        "layers: [{W: {file: secret.csv}}]",
        "layers: [{W: secret.csv}]",
        "inputs: {file: secret.csv}\nlayers: [{W: [1]}]",
        "inputs: [1]\nloss: mse\ntargets: {file: secret.csv}\nlayers: [{W: [1]}]",
        "inputs: [1]\nloss: mse\ntargets: secret.csv\nlayers: [{W: [1]}]",
        "normalize: {divide: {file: secret.csv}}\nlayers: [{W: [1], b: {file: secret.csv}}]",
    ]
    requests = [{"edits": [["opened", "secret.yaml", text]]} for text in files]
    for path in ("secret.yaml", "secret.csv", str(Path("secret.yaml").resolve()), "../secret"):
        requests += [{"edits": [[kind, name, path]]} for kind in EDITS for name in (path, *Problem({}))]
        requests.append({"edits": [typed("view", "write-up")], "work": {"write-up": path}})
    script = """import json, sys
from fwdcalc.web.bridge import answer
sys.addaudithook(lambda event, about: event == "open" and "secret" in str(about[0]) and print("opened"))
for request in json.load(sys.stdin):
    assert "7654321" not in answer(json.dumps(request))
print("done")"""
    stdin = json.dumps([{"link": BLANK, **each} for each in requests])
    assert subprocess.check_output([sys.executable, "-c", script], input=stdin, text=True) == "done\n"


@pytest.mark.parametrize(
    "request_text",
    ["", "[]", "{}", '{"link": 1}', '{"link": "", "edits": [["x", "", ""]]}', '{"link": "", "work": []}'],
)
def test_what_is_no_request_is_refused(request_text):
    assert "not a request" in notice(json.loads(answer(request_text)))


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("1\t2\t3\r\n4\t5\t6\r\n", [[1, 2, 3], [4, 5, 6]]),
        ("0,1\t2\t3\n4\t5\t-0,6", [[0.1, 2, 3], [4, 5, -0.6]]),
        ("W1 = np.array([[1, 2, 3],\n  [4, 5, 1e-3]])", [[1, 2, 3], [4, 5, 0.001]]),
        ("[1 2 3; 4 5 1/2];", [[1, 2, 3], [4, 5, 0.5]]),
        (r"\begin{bmatrix} 1 & 2 & 3 \\ 4 & 5 & −6 \end{bmatrix}", [[1, 2, 3], [4, 5, -6]]),
        ("1 2 3 4 5 6", [[1, 2, 3], [4, 5, 6]]),
        ("7, 8, 9", [[0, 0, 0], [7, 8, 9]]),
        ("7\n8", [[0, 7, 0], [0, 8, 0]]),
        ("0,5", [[0, 0, 0], [0, 0.5, 0]]),
        ("1 2\n3 4", [[1, 2], [3, 4]]),
        (
            "W =\n\n   1.0e+03 *\n\n  0.0010  0.0020  -1.2000\n  0  0.0050  0.0060\n",
            [[1, 2, -1200], [0, 5, 6]],
        ),
        ("tensor([[1., 2., 3.],\n [4., 5., 6.]], requires_grad=True)", [[1, 2, 3], [4, 5, 6]]),
        ("\th1\th2\th3\nx1\t1\t2\t3\nx2\t4\t5\t6", [[1, 2, 3], [4, 5, 6]]),
    ],
)
def test_a_pasted_matrix(text, weights):
    assert saved(ask(typed("sizes", "2-3"), ["pasted", "W1[2,2]", text]))["layers"][0]["weights"] == weights


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1 2\n3 4\n5 6", "other way round"),
        ("1 2 3 4", "a row, a column or the whole"),
        ("0,5 0,2 0,1", "decimal comma"),
        ("0,5\n0,2", "decimal comma"),
        ("1 2 3\n4 5", "row 2"),
        ("y2\ty1\ty3\n1\t2\t3\n4\t5\t6", "labels"),
        ("\tx1\tx2\nh1\t1\t2\nh2\t3\t4", "labels"),
        ("1\t\t3\n4\t5\t6", "numbers alone"),
        ("W^T = [1 2 3; 4 5 6]", "numbers alone"),
        ("W.T = [1 2 3; 4 5 6]", "numbers alone"),
        ("1 2 x\n4 5 6", "`x`"),
    ],
)
def test_a_paste_that_does_not_fit_changes_nothing(text, said):
    before = ask(typed("sizes", "2-3"))
    reply = ask(["pasted", "W1[1,1]", text], link=before["link"])
    assert (said in notice(reply), reply["link"]) == (True, before["link"])


def test_decimal_commas_fill_a_list_but_never_two_columns():
    link, column = ask(typed("sizes", "2-2"))["link"], "0,1\n0,2\n"
    assert saved(ask(["pasted", "b1[1,1]", column], link=link))["layers"][0]["bias"] == [0.1, 0.2]
    assert ask(["pasted", "W1[1,1]", column], link=link)["link"] == link


def test_a_threshold_is_the_same_network():
    layer = saved(
        ask(example("xor"), typed("b1[1,1]", "−1/2"), typed("b1[1,2]", "0,25"), typed("bias1", "threshold"))
    )["layers"][0]
    assert layer["threshold"] == [0.5, -0.25]


def test_a_paste_is_in_the_books_layout_with_its_bias():
    edits = (
        typed("notation", "WX"),
        typed("bias1", "first"),
        ["pasted", "b1[1,1]", "-30 20 20\n10 -20 -20\n1 2 3"],
    )
    layer = fwdcalc.load(ask(*edits)["file"]).layers[0]
    assert (layer.bias.tolist(), layer.weights.tolist()) == ([-30, 10, 1], [[20, -20, 2], [20, -20, 3]])


@pytest.mark.parametrize(
    ("edits", "box", "said"),
    [
        ([typed("W1[2,1]", "1,000")], "W1[2,1]", "thousands separator"),
        ([typed("W1[2,1]", "1/1,000")], "W1[2,1]", "Expected a number"),
        ([typed("X[1,2]", "")], "X[1,2]", "empty"),
        ([typed("X[1,2]", "nan")], "X[1,2]", "finite"),
        ([typed("g1", "formula"), typed("setting1", "z +")], "setting1", "Activation"),
        ([typed("scaled", "yes"), typed("divide[1,2]", "0")], "divide[1,2]", "divided by 0"),
        ([typed("backward", "update")], "loss", "choose one"),
        ([typed("features", "a, b, c")], "features", "2 different names"),
        ([typed("symbols", "W, a")], "symbols", "must differ"),
    ],
)
def test_a_bad_box_is_flagged_and_the_results_stay(edits, box, said):
    reply = ask(*edits, link=ask(example("single-neuron"))["link"])
    flagged = [
        each
        for each in re.findall("<(?:input|select)[^>]*>", reply["parts"]["editor"])
        if "aria-invalid" in each
    ]
    assert [re.search('name="([^"]*)"', each)[1] for each in flagged] == [box]
    assert (said in notice(reply), reply["file"], "results" in reply["parts"]) == (True, None, False)
    assert "mended" in ask(typed("view", "answers"), link=reply["link"])["parts"]["results"]


def test_resizing_keeps_the_numbers_that_still_have_a_place():
    steps = ["width0 -", "width0 -", "width1 -", "width1 -", "layers +", "width3 -", "samples +"]
    network = saved(ask(example("two-layer"), *(["stepped", *each.split()] for each in steps)))
    assert network["inputs"] == [[1], [-1], [0.1], [0]]
    assert [each["weights"] for each in network["layers"]] == [[[3, 5]], [[1, -1], [1, 1]], [[0], [0]]]


def test_another_problem_is_like_the_first():
    first = ask(example("loss"), typed("view", "answers"), typed("backward", "update"))
    before, after = (
        problem_in(each["link"]) for each in (first, ask(["another", "", ""], link=first["link"]))
    )
    assert all(
        before[name] == after[name] for name in ("sizes", "view", "notation", "loss", "backward", "g2")
    )
    assert all(0.1 <= abs(float(after[name])) <= 0.9 for name in after.boxes("W1"))


def marks(reply):
    cells = re.findall(
        r'<td class="(good|fair|bad)"[^>]*><input[^>]*name="([^"]*)"', reply["parts"]["results"]
    )
    return {name: mark for mark, name in cells}


@pytest.mark.parametrize(
    ("box", "text", "mark"),
    [
        ("Z2[1,1]", "1,106", "good"),  # 1.105906
        ("dW1[1,1]", "0.0004", "good"),  # 0.000438568
        ("dW1[1,1]", "4.4e-4", "good"),
        ("dW1[1,1]", "0", "bad"),
        ("dW1[1,1]", "0.001", "bad"),
    ],
)
def test_answers_to_mazurs_example(box, text, mark):
    edits = example("loss"), typed("backward", "gradients"), typed("view", "answers")
    assert marks(ask(*edits, **{box: text})) == {box: mark}


def test_a_square_step_that_is_transposed_is_wrong_in_its_boxes():
    edits = typed("sizes", "1-2"), typed("samples", "2"), typed("view", "answers")
    edits += ["pasted", "X[1,1]", "1 2"], ["pasted", "W1[1,1]", "3 5"]
    work = {"Z1[1,1]": "3", "Z1[1,2]": "6", "Z1[2,1]": "5", "Z1[2,2]": "ten"}
    assert list(marks(ask(*edits, **work)).values()) == ["good", "bad", "bad", "bad"]


@settings(max_examples=25)
@given(keys=backward_problems(), data=st.data())
def test_every_box_takes_its_true_value_and_has_help(keys, data):
    try:
        whole = fwdcalc.forward(keys, learning_rate=0.5)
    except fwdcalc.InputError:
        return
    link = ask(["opened", "n", json.dumps(keys)], typed("backward", "update"), typed("view", "answers"))[
        "link"
    ]
    boxes = re.findall(r'<input[^>]*name="((\w+)\[(\d+),(\d+)\])"', ask(link=link)["parts"]["results"])

    def true(step, row, column):
        sign, step = (-1, step.replace("threshold", "b")) if "threshold" in step else (1, step)
        return f"{sign * np.atleast_2d(whole.get(step))[int(row) - 1, int(column) - 1]:.8f}"

    work = {name: true(*place) for name, *place in boxes}
    assert f"All {len(work)} right" in ask(link=link, **work)["parts"]["results"]
    name = data.draw(st.sampled_from(sorted(work)))
    work |= {name: "777", "hint": name}
    assert "A hint for" in ask(link=link, **work)["parts"]["results"]
    reply = ask(link=link, **work, working=name)
    assert (marks(reply)[name], "The working for" in reply["parts"]["results"]) == ("bad", True)


def test_a_bias_that_is_not_updated_has_no_box():
    choices = {"bias1": "first", "backward": "update", "update_bias": "no", "view": "answers"}
    results = ask(example("loss"), *(typed(*each) for each in choices.items()))["parts"]["results"]
    assert f"0 of {results.count('<input')} right" in results


def test_a_write_up_that_is_too_long_can_still_be_mended():
    results = ask(typed("view", "write-up"), **{"write-up": "1" * 100_001})["parts"]["results"]
    assert ("<textarea" in results, "over the limit" in results) == (True, True)


def test_hidden_results_are_nowhere_in_the_reply():
    for view in ("answers", "write-up"):
        reply = ask(example("two-three-one"), typed("view", view))
        assert not re.search(r"0\.657|0\.5695|0\.570|0\.67\b", words(" ".join(reply["parts"].values())))
        assert json.loads(answer(json.dumps({"link": reply["link"], "layer": 1, "sample": 1}))) == {
            "sums": ""
        }


TEXTS = [
    "",
    "0",
    "-1",
    "1e308",
    "-1e308",
    "1e-320",
    "900",
    "<b>'\"&",
    "_",
    "\ud800",
    "ln(z)",
    "1/z",
    "1 2;3 4",
    "a, b",
]


@settings(max_examples=150)
@given(data=st.data())
def test_no_edit_crashes_it_and_text_stays_text(data):
    link = ask(example(data.draw(st.sampled_from(["softmax", "loss", "perceptron", "columns"]))))["link"]
    for _ in range(6):
        name = data.draw(st.sampled_from(sorted(problem_in(link), key=lambda name: "[" in name)))
        texts = ["1-1", "2-2", "3-1-3"] if name == "sizes" else CHOICES.get(name.rstrip("0123456789"), TEXTS)
        kind = data.draw(st.sampled_from(["typed"] * 6 + ["pasted", "another"]))
        text = data.draw(st.sampled_from(texts))
        reply = ask([kind, name, text], link=link, **{"Z1[1,1]": text, "hint": "A1[1,1]", "write-up": text})
        link = reply["link"]
        assert "<b>'" not in "".join(reply["parts"].values())
        assert answer(json.dumps({"link": link, "layer": 1, "sample": data.draw(st.integers(0, 3))}))
        if reply["file"]:
            assert fwdcalc.load(reply["file"]).sizes == tuple(problem_in(link).sizes)
