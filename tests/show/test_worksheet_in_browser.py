import re
from pathlib import Path

import pytest
import yaml

from fwdcalc import forward
from fwdcalc.show.formats import render_as
from fwdcalc.show.pages.worksheet import Worksheet

# The example `columns` by hand: a row for each neuron, and a column for each sample.
COLUMNS = ["0.2", "1.8", "0.7", "-0.3", "1.6", "-1.4"], ["0.2", "1.8", "0.7", "0", "1.6", "0"]
ANSWERS = [*COLUMNS[0], *COLUMNS[1], "0.21", "1.36", "0.5523", "0.7958"]
JUNK = [
    "",
    "no idea",
    '"',
    "'",
    "\\",
    "1, 2, 3",
    "1 2",
    "1;2",
    "], [",
    "# x",
    "Z1: 3",
    "*a",
    "1/0",
    "1e999",
    "null",
    "🙂\x85",
]


@pytest.fixture
def worksheet(write):
    def worksheet(net="columns", student="ada"):
        return write(
            "worksheet.html", render_as("html", Worksheet(forward(net).trace, 4).page(student, True))
        )

    return worksheet


def fill(page, answers):
    for box, answer in zip(page.locator("input").all(), answers, strict=False):
        box.fill(answer)


def typed(page):
    return [box.input_value() for box in page.locator("input").all()]


def save(page):
    with page.expect_download() as download:
        page.click("#save")
    path = Path("in", download.value.suggested_filename)
    download.value.save_as(path)
    page.wait_for_timeout(120)  # Chromium drops the eleventh download in one second
    return path


def test_from_the_boxes_to_a_mark(worksheet, open_file, cli):
    page = open_file(worksheet())
    page.focus("input")
    for answer in ANSWERS:
        page.keyboard.type(answer + "\n")
    assert page.inner_text("output") == "Filled in: 16 of 16."
    marks = cli("check columns --require all --format json", save(page)).json
    assert (marks["passed"], marks["score"]) == (True, 16)


def test_long_working_keeps_its_answer_and_shows_it_on_paper(worksheet, open_file, printed):
    page = open_file(worksheet())
    page.focus("input")
    page.keyboard.type(
        "0.5 × (-0.9) + 0.8 × (-0.7) + 0.3 × (-0.9) + (-0.2) = -0.45 - 0.56 - 0.27 - 0.2 = -1.48\n"
    )
    assert yaml.safe_load(save(page).read_text())["Z1"][0][0] == -1.48
    assert "= -1.48" in "".join(printed(page))


def test_an_exercise_is_graded_from_its_saved_sheet(open_file, cli, write):
    cli("exercise 2-2-1 --format html -o week --students", write("roster.txt", "007\n"))
    page = open_file("week/worksheets/007.html")
    steps = (cli(f"run week/networks/007.yaml -p 4 --get {step}").values for step in ("Z1", "A1", "Z2", "A2"))
    fill(page, [f"{value:.4f}" for step in steps for value in step.flat])
    assert yaml.safe_load(save(page).read_text())["student"] == "007"
    assert "007,12,12,yes" in cli("grade week in --format csv").out


def test_a_matrix_in_parts_is_saved_whole(worksheet, open_file, cli, write):
    net = write("n.yaml", f"inputs: [[1], [2]]\nlayers: [{{weights: [{list(range(12))}]}}]")
    page = open_file(worksheet(net))
    assert page.locator("[data-kind=Z]").count() > 1
    for box in page.locator("input").all():
        *_, sample, neuron = (
            int(re.findall(r"\d+", part)[-1]) for part in box.get_attribute("aria-label").split(",")
        )
        box.fill(str(sample * (neuron - 1)))
    assert cli("check n.yaml --require all --format json", save(page)).json["score"] == 48


def test_numbers_as_people_type_them_cost_nothing(worksheet, open_file, cli):
    page = open_file(worksheet())
    fill(page, ["0,2", " 9 / 5 ", ".7", "−0,3", "1.3 + 0.3 = +1.6", "- 1.4", *ANSWERS[6:]])
    assert cli("check columns --require all --format json", save(page)).json["score"] == 16


@pytest.mark.parametrize("net", ["columns", "two-three-one"])
def test_whatever_is_typed_costs_at_most_its_own_cell(worksheet, open_file, cli, net):
    """In a matrix of several cells, and in one of a single cell."""
    answers = (
        ANSWERS
        if net == "columns"
        else ["0.28", "0.67", "0.51", "0.5695", "0.6615", "0.6248", "0.6512", "0.6573"]
    )
    page = open_file(worksheet(net))
    fill(page, answers)
    for junk in JUNK:
        page.locator("input").last.fill(junk)
        marks = cli(f"check {net} --require all --format json", save(page)).json
        assert (marks["score"], marks["max_score"]) == (len(answers) - 1, len(answers)), junk


def test_answers_are_kept_for_their_own_worksheet_alone(worksheet, open_file):
    page = open_file(worksheet())
    fill(page, ["0.2", "why"])
    for other in ({"student": "bo"}, {"net": "two-layer"}):
        worksheet(**other)
        page.reload()
        assert set(typed(page)) == {""}
        fill(page, ["9"])
    worksheet()
    page.reload()
    assert typed(page)[:3] == ["0.2", "why", ""]
    assert page.inner_text("output") == "Filled in: 1 of 16. Not a number: 1."
    assert not page.is_visible("#not-kept")


def test_it_still_saves_where_storage_is_blocked(worksheet, open_file, cli):
    block = "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('blocked'); }})"
    page = open_file(worksheet(), block)
    assert page.is_visible("#not-kept")
    fill(page, ANSWERS)
    assert cli("check columns --require all", save(page)).status == 0


@pytest.mark.parametrize("student", ["Zoë O'Neil", "张伟", "no", "a&b #1"])
def test_the_sheet_names_its_student(worksheet, open_file, student):
    path = save(open_file(worksheet(student=student)))
    assert (path.name, yaml.safe_load(path.read_text("utf-8"))["student"]) == (f"{student}.yaml", student)


def test_it_prints_on_one_page_with_its_answers_and_no_button(worksheet, open_file, printed):
    page = open_file(worksheet())
    fill(page, ANSWERS)
    (sheet,) = printed(page)
    assert "0.7958" in sheet
    assert "Clear" not in sheet


def test_it_describes_one_way_to_hand_in(worksheet, open_file):
    text = open_file(worksheet()).inner_text("main")
    assert "Save my answers" in text
    assert "plain text file" not in text


def test_saving_says_so_and_warns_of_empty_boxes(worksheet, open_file):
    page = open_file(worksheet())
    fill(page, ANSWERS[:-2])
    save(page)
    assert "Saved ada.yaml with your downloads, but 2 boxes have no number" in page.inner_text("#saved")
    assert page.locator(".left-empty").count() == 2
    fill(page, ANSWERS)
    assert "changed your answers since" in page.inner_text("#saved")
    save(page)
    assert page.inner_text("#saved") == "Saved ada.yaml with your downloads. Hand in that file."


def test_clearing_asks_first_and_lasts(worksheet, open_file):
    page = open_file(worksheet())
    fill(page, ANSWERS)
    page.click("#clear")  # nobody accepts the question
    assert typed(page) == ANSWERS
    page.on("dialog", lambda question: question.accept())
    page.click("#clear")
    page.reload()
    assert set(typed(page)) == {""}


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Week 3 (9001)
    Points Possible,,,,,6.00
"Quill, Ada",4101,20260001,aquill,North,
"Reed, Bo",4102,20260002,BReed@Example.edu,North,
"Tan, Cy",4103,4101,Çtan,North,
"""


def hand_out_of(open_file, name):
    page = open_file("week/hand-out.html")
    page.fill("#name", name)
    page.keyboard.press("Enter")
    page.wait_for_selector("#answers, #unknown:visible")
    return page


@pytest.mark.parametrize(
    ("name", "student"),
    [
        (" AQuill ", "4101"),
        ("20260001", "4101"),
        ("breed@example.edu", "4102"),
        ("4102", "4102"),
        ("c\u0327TAN", "4103"),
    ],
)
def test_the_hand_out_gives_each_student_their_own_problem(open_file, cli, write, name, student):
    cli("exercise 2-2-1 -o week --students", write("export.csv", CANVAS))
    cli("exercise -o week")  # with no roster, the names come from the record
    page = hand_out_of(open_file, name)
    assert page.inner_text("h1").startswith(f"Forward pass worksheet: {student}")
    steps = (cli(f"run week/networks/{student}.yaml -p 4 --get {s}").values for s in ("Z1", "A1", "Z2", "A2"))
    answers = [f"{value:.4f}" for step in steps for value in step.flat]
    fill(page, answers)
    assert save(page).name == f"{student}.yaml"
    assert f"{student},12,12,yes" in cli("grade week in --format csv").out


@pytest.mark.parametrize("name", ["North", "Quill, Ada", "4101", "dvega"])
def test_a_name_that_is_unknown_or_shared_opens_nothing(open_file, cli, write, name):
    cli("exercise 2-2-1 -o week --students", write("export.csv", CANVAS))
    page = hand_out_of(open_file, name)
    assert "not on the class list" in page.inner_text("form")
    assert page.locator("input").count() == 1


def test_the_hand_out_holds_no_name_and_no_answer(cli, write):
    cli("exercise 2-2-1 -o week --students", write("export.csv", CANVAS))
    text = Path("week/hand-out.html").read_text("utf-8").lower()
    assert not re.search(r"\b410[123]\b|2026000|quill|reed\b|example.edu|çtan", text)
    outputs = (cli(f"run week/networks/410{n}.yaml -p 4 --get output").out.split() for n in "123")
    assert not any(value in text for values in outputs for value in values)


def test_an_edited_hand_out_is_kept(cli, write):
    cli("exercise 2-1 -o week --students", write("roster.txt", "ada\n"))
    write("week/hand-out.html", "mine")
    assert (
        "hand-out.html was edited" in cli("exercise -o week --students", write("roster.txt", "ada\nbo\n")).err
    )
    assert Path("week/hand-out.html").read_text() == "mine"


def test_a_name_that_leaves_the_roster_opens_nothing(open_file, cli, write):
    for roster in ("id,email\ns1,bo@x.edu\ns2,cy@x.edu\n", "id,email\ns1,\ns2,cy@x.edu\n", "s1\ns2\ns3\n"):
        cli("exercise 2-1 -o week --students", write("roster.csv", roster))
    assert hand_out_of(open_file, "bo@x.edu").is_visible("#unknown")
    assert "s2" in hand_out_of(open_file, "cy@x.edu").inner_text("h1")
