"""An exercise folder remembers its settings, and its problems are as the teacher wants them."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from tests.classroom.helpers import files_in

KEPT = Path(__file__).parents[1] / "format_1"
BOOK = """
features: [length, grams]
weight_rows: neurons
samples_in: columns
symbols: [net, out]
normalize: {subtract: [5, 300], divide: [2, 150]}
layers:
  - {weights: [[0.1, 0.15, -0.2], [0.35, 0.25, 0.3]], bias: first, activation: {name: leaky_relu, alpha: 0.2}}
  - {weights: [[1, -2]], threshold: 0.25, activation: {formula: "max(z, z / 2)"}}
"""


@pytest.fixture
def set_for(cli, write):
    return lambda ids, options="": cli(
        f"exercise {options} --students", write("r.txt", "\n".join(ids.split()))
    )


def network_of(student, folder="exercise"):
    return yaml.safe_load(Path(f"{folder}/networks/{student}.yaml").read_text())


@pytest.mark.parametrize(
    "options",
    [
        "2-2-1 --seed 7 --activation leaky_relu:0.2,tanh --samples 1 --decimals 3 --format latex",
        "2-2 --integers --notation wx --symbols 'a, z' --format html",
        "--like book.yaml --notation XW",
    ],
)
@pytest.mark.parametrize("again", ["", "--force", "the same"])
def test_a_late_student_gets_what_they_would_have_got(write, set_for, options, again):
    write("book.yaml", BOOK)
    set_for("ada 007 null", f"{options} -o whole")
    set_for("ada null", options)
    result = set_for("ada 007 null", options if again == "the same" else again)
    assert "Added 007, and kept the 2 problems" in result.out, result.err
    assert files_in("exercise") == files_in("whole")


def test_edited_files_and_students_who_left_are_kept(write, set_for):
    set_for("ada bo", "2-1")
    write("exercise/networks/ada.yaml", "inputs: [7, 8]\nlayers: [{W: [1, 2]}]")
    for name in ("worksheets/ada.md", "all-worksheets.md", "worksheets/hints.md"):
        write(f"exercise/{name}", "mine")
    before, result = files_in("exercise"), set_for("ADA cy")
    assert "kept (--force removes them): bo" in result.err
    assert "all-worksheets.md was edited" in result.err
    after = files_in("exercise")
    assert {name for name in before if after[name] != before[name]} == {"exercise.yaml", "hand-out.html"}

    set_for("ada cy", "--force")
    after = files_in("exercise")
    assert not any("bo" in name for name in after)
    assert (after["networks/ada.yaml"], after["worksheets/hints.md"]) == (
        before["networks/ada.yaml"],
        b"mine",
    )
    assert b"7 & 8" in after["worksheets/ada.md"]
    assert b"worksheet: cy" in after["all-worksheets.md"]


@pytest.mark.parametrize(
    "change", ["--seed 0", "2-3", "--format html", "--integers", "--like xor", "--samples 1"]
)
def test_other_settings_need_force_and_leave_nothing_stale(set_for, change):
    set_for("ada bo", "--like two-layer --seed 1")
    before = files_in("exercise")
    assert "--force" in set_for("ada", change).refusal
    assert files_in("exercise") == before
    assert set_for("ada", f"{change} --force").status == 0
    after = files_in("exercise")
    assert len(after) == 4 + 3 + (change != "2-3")
    assert (after["networks/ada.yaml"] == before["networks/ada.yaml"]) == (change == "--format html")


def test_a_roster_of_the_systems_numbers_alone_gets_a_note(cli, write):
    roster = 'Identifier,"Full name",Status,Grade,"Maximum Grade"\n"Participant 7301","Ada Quill",,,10.00\n'
    assert "only the system's numbers open" in cli("exercise 2-1 --students", write("r.csv", roster)).err


def test_another_notation_keeps_the_numbers(set_for):
    set_for("ada", "2-3-1")
    before = network_of("ada")
    set_for("ada", "--notation WX --symbols net,out --force")
    assert np.transpose(network_of("ada")["inputs"]).tolist() == before["inputs"]
    sheet = yaml.safe_load(Path("exercise/sheets/ada.yaml").read_text())
    assert (sheet["student"], np.shape(sheet["net1"])) == ("ada", (3, 2))


def test_the_seed_is_long_and_random_and_only_the_record_has_it(write):
    write("r.txt", "ada")
    seeds = []
    for folder in "ab":
        subprocess.run(
            [sys.executable, "-m", "fwdcalc", "exercise", "2-3-2", "--students", "r.txt", "-o", folder]
        )
        seeds.append(yaml.safe_load(Path(folder, "exercise.yaml").read_text())["seed"])
        assert [name for name, data in files_in(folder).items() if b"%d" % seeds[-1] in data] == [
            "exercise.yaml"
        ]
    assert min(seeds) > 2**64
    assert network_of("ada", "a") != network_of("ada", "b")


def test_force_loses_no_answers(write, set_for):
    set_for("ada bo cy", "2-1")
    for student in ("ada", "bo"):
        write(f"exercise/sheets/{student}.yaml", f"student: {student}\nZ1:\n  - [0.25]\n")
    before = files_in("exercise")
    set_for("ada bo cy", "--force")
    assert files_in("exercise") == before
    assert "filled-in/1/ada.yaml" in set_for("ada cy", "--seed 2 --force").err
    after = files_in("exercise")
    kept = {name: data for name, data in after.items() if name.startswith("filled-in")}
    assert kept == {f"filled-in/1/{each}.yaml": before[f"sheets/{each}.yaml"] for each in ("ada", "bo")}
    assert b"[_]" in after["sheets/ada.yaml"]


def test_a_roster_pasted_with_its_fence(cli, write):
    for roster in (
        "```\nada\nbo\n```\n",
        "```csv\nid,name\nada,A\nbo,B\n```",
        "| id |\n|---|\n| ada |\n| bo |\n",
    ):
        assert cli("exercise 2-1 --force --students", write("r.txt", roster)).status == 0
        assert sorted(files_in("exercise/networks")) == ["ada.yaml", "bo.yaml"]


def test_one_student_is_not_set_two_problems(cli, write):
    write("c.csv", "Student,ID,SIS Login ID\nAda,41,aq\n")
    cli("exercise 2-1 --students c.csv")
    assert "under the ID 41" in cli("exercise --students c.csv --id-column 3").refusal


def test_a_folder_without_a_record_asks_for_its_settings(set_for):
    shutil.copytree(KEPT / "week", "exercise")
    before = files_in("exercise")
    assert "give SIZES, --decimals" in set_for("ada bo cy", "2-2-1 --force").refusal
    set_for("ada bo cy", "2-2-1 --decimals 4 --seed 1")
    set_for("cy", "2-2-1 --seed 1 -o fresh")
    assert before.items() < files_in("exercise").items()
    assert network_of("cy") == network_of("cy", "fresh")


def test_a_kept_folder_with_a_record(set_for):
    shutil.copytree(KEPT / "recorded", "exercise")
    before = network_of("aquill")
    Path("exercise/networks/aquill.yaml").rename("aquill.yaml")
    assert "Added aquill" in set_for("aquill breed", "--force").out
    assert network_of("aquill") == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format: 1", "format: 2", "upgrade"),
        ("seed: 0\n", "", "no `seed`"),
        ("samples: 2", "samples: two", "whole number"),
        ("markdown", "word", "exercise.yaml"),
        ("ada", "../ada", "file's name"),
    ],
)
def test_a_damaged_record(write, set_for, old, new, cause):
    set_for("ada", "2-1")
    write("exercise/exercise.yaml", Path("exercise/exercise.yaml").read_text().replace(old, new))
    assert cause in set_for("bo", "--force").refusal


def test_like_keeps_all_but_the_inputs(write, set_for):
    set_for("ada bo", f"--like {write('book.yaml', BOOK)}")
    ada, bo = network_of("ada"), network_of("bo")
    book = yaml.safe_load(BOOK)
    book["layers"][1]["threshold"] = [0.25]
    assert {key: ada[key] for key in book} == book
    assert ada["inputs"] != bo["inputs"]
    lengths, grams = np.hstack([ada["inputs"], bo["inputs"]])
    assert 3 <= min(lengths) <= max(lengths) <= 7
    assert 150 <= min(grams) <= max(grams) <= 450
    assert "leave out SIZES" in set_for("ada", "3-1 --like book.yaml").refusal
    assert "limit" in set_for("ada", "--like mnist -o big").refusal


def test_a_seed_draws_the_inputs_that_it_always_has(set_for):
    set_for("s001", "--like two-layer --seed 5")
    assert network_of("s001")["inputs"] == [[-0.2, 0.5], [-0.7, -0.2]]


@pytest.mark.parametrize("name", ["xor", "perceptron", "saturated", "softmax", "loss", "columns"])
def test_like_any_example(cli, name):
    assert cli(f"exercise --like {name} --integers").status == 0
    inputs = np.array(network_of("practice")["inputs"])
    assert (inputs == inputs.round()).all()


@pytest.mark.parametrize("activation", ["", "--activation step", "--activation tanh,softmax"])
def test_integers(set_for, activation):
    set_for("ada bo cy", f"2-3-2 --integers {activation}")
    for network in map(network_of, ("ada", "bo", "cy")):
        arrays = [
            network["inputs"],
            *(layer[key] for layer in network["layers"] for key in ("weights", "bias")),
        ]
        assert {abs(value) for array in arrays for value in np.ravel(array)} <= {1, 2, 3}


def test_a_sheet_with_only_a_comment_added_is_kept(set_for):
    set_for("ada", "2-1")
    sheet = Path("exercise/sheets/ada.yaml")
    sheet.write_text(sheet.read_text() + "# my note: 0.53\n")
    set_for("ada", "--force")
    assert "my note" in sheet.read_text()


@pytest.mark.parametrize("line", ["- {}", "1. {}", "• `{}`"])
def test_a_roster_pasted_as_a_list(cli, write, line):
    cli("exercise 2-1 --students", write("r.txt", "\n".join(map(line.format, ["ada", "bo"]))))
    assert sorted(path.stem for path in Path("exercise/sheets").iterdir()) == ["ada", "bo"]
