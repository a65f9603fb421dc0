import json
import re
from pathlib import Path

import numpy as np
import pytest

from fwdcalc import check, forward


def test_the_report_teaches(cli):
    page = " ".join(cli("check two-three-one homework").out.split())
    parts = [
        "Score 7 of 8",
        "term-dropped",
        "Z1, neuron 2",
        "0.15 + 0.32 + 0.2 = 0.47 + 0.2 = 0.67",
        "follow correctly",
        "0.47 ✗",
    ]
    assert [page.index(part) for part in parts] == sorted(page.index(part) for part in parts)


def test_quiet_leaves_only_the_status(cli):
    assert cli("check two-three-one homework --quiet") == (1, "", "")
    assert cli("check two-three-one --expect A2=0.657 --quiet") == (0, "", "")


@pytest.mark.parametrize("form", ["table", "json", "gradescope"])
def test_hidden_answers_stay_hidden(cli, form):
    out = cli(f"check two-three-one --expect Z1=1,2,3 --expect A2=0.1234 --hide-answers --format {form}").out
    assert "0.1234" in out
    assert not any(true in out for true in ("0.28", "0.67", "0.657", "0.651", "0.569"))


def test_gradescope(cli):
    cli("check two-three-one homework --format gradescope -o results.json")
    results = json.loads(Path("results.json").read_text())
    assert results["score"] == sum(test["score"] for test in results["tests"]) == 7
    assert [(test["name"], test["status"]) for test in results["tests"]][:2] == [
        ("Z1", "failed"),
        ("A1", "passed"),
    ]


def test_gradescope_asks_for_every_step_and_leaves_visibility_to_the_teacher(cli):
    tests = cli("check two-three-one --expect Z1=0.28,0.67,0.51 --format gradescope").json["tests"]
    assert [(test["score"], test["max_score"]) for test in tests] == [(3, 3), (0, 3), (0, 1), (0, 1)]
    assert not any("visibility" in test for test in tests)


def test_an_unreadable_sheet_still_gives_results(cli):
    assert cli("check two-three-one gone.yaml --require all --format gradescope -o results.json").status == 2
    results = json.loads(Path("results.json").read_text())
    assert (results["score"], results["tests"][0]["max_score"]) == (0, 8)
    assert "gone.yaml" in results["output"]


def test_a_deep_sheet_shows_its_wrong_layer(cli, write):
    write("n.yaml", "inputs: [1]\nlayers:\n" + "  - W: [1]\n" * 40)
    sheet = "".join(f"A{layer}: {1 if layer < 30 else 7.77}\n" for layer in range(1, 41))
    page = cli("check n.yaml -", stdin=sheet).out
    assert ("7.77 ✗" in page, "29 right and 10 carried" in page, "A29" in page) == (True, True, False)


def test_a_report_on_arrays_is_short():
    z1 = forward("two-layer").layers[0].XW + 1 / 3
    report = str(check("two-layer", {"Z1": z1, "A1": 1 / (1 + np.exp(-z1))}))
    assert not re.search(r"[0-9]{7}", report)
    assert report.count("\n") < 40


def test_a_large_sheet_shows_its_wrong_cell(cli):
    hidden = cli("run mnist --get A1 -p 4").out.splitlines()
    row = hidden[6].split(",")
    row[200] = "77.7"
    sheet = "A1: " + ";".join([*hidden[:6], ",".join(row), *hidden[7:]])
    page = cli("check mnist -", stdin=sheet).out
    assert "A1, sample 7, neuron 201" in page
    assert "77.7    ✗" in page
