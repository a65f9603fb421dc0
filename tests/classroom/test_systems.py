"""From each course system's roster to its upload. The names and numbers are made up."""

import html
import re
import zipfile
from pathlib import Path

import pytest

from tests.classroom.helpers import answers, rows_of, write_zip

NAMES = [("Quill", "Ada"), ("王", "小明"), ("Иванова", "Анна"), ("حداد", "ليلى"), ("O'Neil_Roy", "Zoë")] * 6
ABSENT, EXCUSED, UNREADABLE, TYPED = 4, 9, 14, (7, 20)
# Of 20 marks, each costs the cells of its step: 6 in layer 1, and 4 in layer 2. The assignment is out of 7.5.
PLANTED = {1: ("activation-skipped", 1, "5.25"), 2: ("bias-omitted", 2, "6.00")}


def sheet_and_mark(index, student):
    if index == UNREADABLE:
        return "Z1: [1, 2, 3, 4, 5, 6, 7]", ""
    mistake, layer, mark = PLANTED.get(index % 6, ("none", 0, "7.50"))
    return answers(student, mistake, layer), "" if index == ABSENT else mark


def as_typed(sheet):
    return "".join(f"<p>{html.escape(line).replace('  ', '&nbsp; ')}</p>" for line in sheet.splitlines())


def canvas_export(marks, separator, point):
    """With no marks, as exported; with them, as it is to go back, without the other assignment."""

    def line(*cells):
        cells = cells[:4] + cells[5:] if marks else cells
        cells = [cell.replace(".", point) if re.fullmatch(r"[0-9.]+", cell) else cell for cell in cells]
        return separator.join(f'"{cell}"' if separator in cell else cell for cell in cells) + "\r\n"

    lines = [
        line(
            "\ufeffStudent",
            "ID",
            "SIS User ID",
            "SIS Login ID",
            "Week 2 (9000)",
            "Week 3 (9001)",
            "Total (2026)",
        ),
        line("", "", "", "", "", "Manual Posting", ""),
        line("    Points Possible", "", "", "", "10.00", "7.50", "(read only)"),
    ]
    for index, (last, first) in enumerate(NAMES):
        mark = "EX" if index == EXCUSED else marks.get(index, "")
        # A student number may be another student's ID.
        lines.append(
            line(f"{last}, {first}", f"{4100 + index}", f"{4129 - index}", f"u{index}", "9.00", mark, "90.00")
        )
    return "".join([*lines, line("Student, Test", "4199", "", "8f3a", "", "", "")]).encode()


@pytest.mark.parametrize(
    ("separator", "point", "option", "id_of"),
    [
        (",", ".", "", lambda index: 4100 + index),
        (";", ",", "--id-column 'SIS User ID'", lambda index: 4129 - index),
    ],
)
def test_canvas(cli, write, separator, point, option, id_of):
    write("export.csv", canvas_export({}, separator, point))
    assert "Wrote 30 exercises" in cli(f"exercise 2-3-2 --students export.csv {option} -o week").out
    download, marks, reports = {}, {}, set()
    for index, (last, first) in enumerate(NAMES):
        sheet, marks[index] = sheet_and_mark(index, id_of(index))
        prefix = (
            f"{re.sub(r'[^A-Za-z_]', '', last + first).lower()}{'_LATE' * (index % 4 == 3)}_{4100 + index}"
        )
        if index in TYPED:
            page = f"<title>Week 3: {first}</title><h1>Week 3: {first}</h1><div>{as_typed(sheet)}</div>"
            download[f"{prefix}_text.html"] = page
            reports.add(f"{prefix}_text_feedback.txt")
        elif index != ABSENT:
            download[f"{prefix}_{77000 + index}_scan.pdf"] = "%PDF"
            download[f"{prefix}_{88000 + index}_week_3_2026-1.yaml"] = sheet
            reports.add(f"{prefix}_{88000 + index}_feedback.txt")
    write_zip("in.zip", download)

    line = "grade week in.zip --fill export.csv --column 'Week 3' -o up.csv --feedback back.zip --format json"
    result = cli(line)
    assert result.status == 0, result.err
    assert Path("up.csv").read_bytes() == canvas_export(marks, separator, point)
    assert f"{id_of(EXCUSED)} (EX)" in result.err
    assert {int(name) for name, row in rows_of(result).items() if row["late"]} == set(
        map(id_of, range(3, 30, 4))
    )
    with zipfile.ZipFile("back.zip") as back:
        assert set(back.namelist()) == reports
        assert "activation-skipped" in back.read("_4101_88001_feedback.txt").decode()
    assert cli(line).status == 0
    assert rows_of(cli("grade week in.zip --format json")) == rows_of(result)


ENGLISH = (
    'Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",'
    '"Last modified (submission)","Online text","Last modified (grade)","Feedback comments"'
)
GERMAN = (
    'ID,"Vollständiger Name",E-Mail-Adresse,Status,Bewertung,Bestwertung,"Bewertung kann geändert werden",'
    '"Zuletzt geändert (Abgabe)",Texteingabe,"Zuletzt geändert (Bewertung)","Feedback als Kommentar"'
)


def moodle_worksheet(marks, header, word, point):
    def number(text):
        return f'"{text.replace(".", point)}"' if point == "," and text else text

    lines = [f"\ufeff{header}"]
    for index, (last, first) in enumerate(NAMES):
        mark = marks.get(index, "")
        comment = f'"Score: {round(float(mark) / 7.5 * 20)} of 20."' if mark else ""
        typed = '"<p>=1+1,\n""two"" lines</p>"' if index in TYPED else ""
        lines.append(
            f'"{word}{7300 + index}","{first} {last}",u{index}@example.edu,Submitted,{number(mark)},'
            f'{number("7.50")},Yes,"Monday, 5 January 2026, 9:05 AM",{typed},-,{comment}'
        )
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("language", "layout"),
    [
        ((ENGLISH, "Participant ", "."), "/"),
        ((GERMAN, "Teilnehmer/in", ","), "_/"),
        ((ENGLISH, "Participant ", "."), "_"),
    ],
)
def test_moodle(cli, write, language, layout):
    write("grades.csv", moodle_worksheet({}, *language))
    assert "Wrote 30 exercises" in cli("exercise 2-3-2 --students grades.csv -o week").out
    download, marks, reports = {}, {}, set()
    for index, (last, first) in enumerate(NAMES):
        sheet, marks[index] = sheet_and_mark(index, 7300 + index)
        plugin = "onlinetext" if index in TYPED else "file"
        prefix = f"{first} {last.replace('_', ' ')}_{7300 + index}_assignsubmission_{plugin}{layout}"
        if index != ABSENT:
            # Whatever a student calls their file, it is theirs.
            name, content = ("onlinetext.html", as_typed(sheet)) if index in TYPED else ("7300.yaml", sheet)
            download[prefix + name] = content
            reports.add(f"{prefix}feedback.txt")

    result = cli("grade week --fill grades.csv -o up.csv --feedback back.zip", write_zip("in.zip", download))
    assert result.status == 0, result.err
    upload = Path("up.csv").read_bytes().decode()
    assert re.sub(r' (Likely|Possible) mistake: [^"]*', "", upload) == moodle_worksheet(marks, *language)
    assert re.findall(r" mistake: ([-a-z]+)", upload)[:2] == ["activation-skipped", "bias-omitted"]
    with zipfile.ZipFile("back.zip") as back:
        assert set(back.namelist()) == reports


CANVAS = b"Student,ID,SIS Login ID,Week 3 (9)\n Points Possible,,,10\n"
RIGHT, WRONG = "A2: 0.6573", "A2: 0.1"


def fill(cli, write, export, options="", **sheets):
    for name, sheet in (sheets or {"ada": RIGHT}).items():
        write(f"in/{name}.yaml", sheet)
    return cli(f"grade two-three-one in --require output -o up.csv {options} --fill", write("e.csv", export))


def test_one_network_for_all_with_sheets_named_by_login(cli, write):
    rows = b'"M\xfcller, Ada",1,ada,%s\r"Bo" ,2,bo,%s\nCy,3,cy,N/A\nDi,4,di,4.5\n\nEd,5,ed%s'
    export, sheets = CANVAS + rows % (b'""', b"3", b""), {"ada": RIGHT, "bo": WRONG, "cy": RIGHT, "ed": RIGHT}
    assert "--replace-marks: bo (3, not 0.00)" in fill(cli, write, export, **sheets).err
    assert Path("up.csv").read_bytes() == CANVAS + rows % (b'"10.00"', b"3", b",10.00")
    fill(cli, write, export, "--replace-marks --force", **sheets)
    assert Path("up.csv").read_bytes() == CANVAS + rows % (b'"10.00"', b"0.00", b",10.00")


def test_only_one_column_that_canvas_would_post_goes_back(cli, write):
    export = "Student,ID,SIS Login ID,Section,Notes,Quiz (8),Week 3 (9),Current Score,Override Score\n"
    export += " Points Possible,,,,,5,10,(read only),\nAda,1,ada,A,ill,4,,80,95\n"
    fill(cli, write, export, "--column 'Week 3'")
    assert Path("up.csv").read_text().splitlines() == [
        "Student,ID,SIS Login ID,Section,Week 3 (9),Current Score",
        " Points Possible,,,,10,(read only)",
        "Ada,1,ada,A,10.00,80",
    ]


def test_a_teachers_comment_is_kept(cli, write):
    text = f"{ENGLISH}\nParticipant 1,ada,a@example.edu,Submitted,%s,5.00,Yes,-,,-,See me\n"
    assert "ada (a comment)" in fill(cli, write, text % "").err
    assert Path("up.csv").read_text() == text % "5.00"


def test_a_maximum_without_decimals(cli, write):
    text = f"{GERMAN}\nTeilnehmer/in1,ada,a@example.edu,Abgegeben,%s,10,Ja,-,,-,%s\n"
    fill(cli, write, text % ("", ""))
    assert Path("up.csv").read_text() == text % ("10.00", '"Score: 1 of 1."')


@pytest.mark.parametrize("name", ["山田\u3000太郎", "Ada\u00a0Quill", "Ali\u200creza Rad", 'Bo "B?" Reed'])
def test_a_report_keeps_its_number_in_second_place(cli, name):
    write_zip("in.zip", {f"{name}_7301_assignsubmission_file/a.txt": RIGHT})
    assert cli("grade two-three-one in.zip --feedback back.zip").status == 0
    assert [each.split("_")[1] for each in zipfile.ZipFile("back.zip").namelist()] == ["7301"]


@pytest.mark.parametrize(("sender", "column"), [("Group A", ""), ("Red Foxes", ""), ("Ada Quill", "Group")])
def test_group_submissions_are_refused(cli, write, sender, column):
    write_zip("in.zip", {f"{sender}_7_assignsubmission_file/a.txt": RIGHT})
    write(
        "e.csv",
        f"Identifier,Full name,{column or 'Status'},Grade,Maximum Grade\nParticipant 7,Ada Quill,x,,10\n",
    )
    assert "group submissions" in cli("grade two-three-one in.zip --fill e.csv -o up.csv").refusal
    assert not Path("up.csv").exists()


def test_an_export_whose_ids_became_floats(cli, write):
    fill(cli, write, CANVAS + b"Ada,41.0,ada,\n", quillada_41_88_sheet=RIGHT)
    assert Path("up.csv").read_bytes() == CANVAS + b"Ada,41.0,ada,10.00\n"


def test_an_export_in_utf_16_with_tabs(cli, write):
    text = "\ufeff" + CANVAS.decode().replace(",", "\t").replace("10", "1,50") + "王\t1\tada\t%s\n"
    fill(cli, write, (text % "").encode("utf-16-le"))
    assert Path("up.csv").read_bytes() == (text % "1,50").encode("utf-16-le")


def test_a_locked_grade_and_a_worksheet_without_comments(cli, write):
    text = (
        'Identifier,Email,Status,Grade,"Maximum Grade","Grade can be changed",Sent,"Last modified (grade)"\n'
        '"Participant 1",ada,Submitted,%s,5.00,Yes,-,-\n"Participant 2",bo,Submitted,1.00,5.00,No,-,-\n'
    )
    assert "bo (locked)" in fill(cli, write, text % "", ada=RIGHT, bo=RIGHT).err
    assert Path("up.csv").read_text() == text % "5.00"


@pytest.mark.parametrize(
    ("yes", "no", "is_known"), [("Ja", "Nein", True), ("是", "否", True), ("Bai", "Ez", False)]
)
@pytest.mark.parametrize("workflow", ["", "Freigegeben,"])
def test_a_locked_grade_in_another_language(cli, write, yes, no, is_known, workflow):
    text = (
        f"ID,Name,Status,Note,Bestwertung,{workflow and 'Stand,'}Offen,Abgabe,Bewertet\n"
        f"Person 1,ada,Fertig,%s,5.00,{workflow}{yes},-,-\nPerson 2,bo,Fertig,%s,5.00,{workflow}{no},-,-\n"
    )
    result = fill(cli, write, text % ("", ""), ada=RIGHT, bo=RIGHT)
    assert ("bo (locked)" if is_known else "`Bai` or `Ez`") in result.err
    assert Path("up.csv").read_text() == text % ("5.00", "" if is_known else "5.00")


def test_a_comment_is_as_unsure_as_the_report(cli, write):
    """Where every z is positive, ReLU and no activation give the same."""
    write("net.yaml", "inputs: [[1], [2]]\nlayers: [{weights: [[0.3]], bias: [0.1], activation: sigmoid}]")
    write("in/ada.txt", "Z1: [0.4, 0.7]\nA1: [0.4, 0.7]")
    write("e.csv", f"{ENGLISH}\nParticipant 1,ada,a@example.edu,Submitted,,5.00,Yes,-,,-,\n")
    assert cli("grade net.yaml in --fill e.csv -o up.csv --feedback back").status == 0
    for name in ("up.csv", "back/ada.txt"):
        assert re.search(
            r"Possible mistake: activation-skipped.*Or: .*relu", Path(name).read_text(), re.DOTALL
        )


@pytest.mark.parametrize(
    ("export", "options", "cause"),
    [
        (b"id,mark\nada,\n", "", "neither Canvas"),
        (CANVAS + b"Ada,1,ada,\n", "--column Week", "`Week 3 (9)`"),
        (CANVAS.replace(b"(9)", b"(9),Week 3 (8)") + b"Ada,1,ada,\n", "--column 'Week 3'", "several columns"),
        (CANVAS.replace(b"10", b"0") + b"Ada,1,ada,\n", "", "no maximum"),
        (CANVAS + b"Quill, Ada,1,ada,2\n", "", "more cells"),
        (CANVAS + b"Ada,1,ada,\nBo,1,bo,\n", "", "two rows"),
        (CANVAS + b"ada,1,bo,\nbo,2,ada,\n", "", "--id-column"),
        (CANVAS + b"Bo,2,bo,\n", "", "could be marked"),
        (CANVAS + b"Ada,1,ada,\n", "-o e.csv --force", "is an input"),
    ],
)
def test_a_doubtful_export_is_not_filled(cli, write, export, options, cause):
    assert cause in fill(cli, write, export, options).refusal
    assert not Path("up.csv").exists()
    assert Path("e.csv").read_bytes() == export


def test_another_courses_export(cli, write):
    cli("exercise 2-1 -o week --students", write("r.txt", "ada"))
    write("in/ada.yaml", answers("ada"))
    assert "no student" in cli("grade week in -o up.csv --fill", write("e.csv", CANVAS + b"Bo,2,bo,")).refusal
    assert "--fill" in cli("grade week in --column 3").refusal
    assert "--output up.csv" in cli("grade week in --fill e.csv").refusal
