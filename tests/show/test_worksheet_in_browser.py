import re
from pathlib import Path

import pytest
import yaml

from fwdcalc import forward
from fwdcalc.show.formats import render_as
from fwdcalc.show.pages.worksheet import worksheet_page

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
        return write("worksheet.html", render_as("html", worksheet_page(forward(net).trace, student, 4)))

    return worksheet


def fill(page, answers):
    for box, answer in zip(page.locator("input").all(), answers, strict=False):
        box.fill(answer)


def typed(page):
    return [box.input_value() for box in page.locator("input").all()]


def save(page):
    with page.expect_download() as download:
        page.click("button")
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
    assert "Save" not in sheet
