"""The page of `fwdcalc grade`: the gradebook, and what the class got wrong most."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import mean

from fwdcalc.classroom.gradebook import Student, commonest_mistakes, hardest_steps
from fwdcalc.errors import counted, listed
from fwdcalc.marking.results import Marks
from fwdcalc.show.document import Cell, Document, Heading, Paragraph, Table
from fwdcalc.show.pages.check import cause_lines, check_page


def grade_page(students: Sequence[Student]) -> Document:
    enrolled = [student for student in students if not student.is_unknown]
    page: Document = [
        Heading(f"Gradebook: {counted(len(enrolled), 'student')}", 1),
        Table(["student", "score", "result"], [_row(student) for student in students], "lrl"),
        Paragraph(_summary(enrolled, len(students) - len(enrolled))),
    ]
    page += _hardest_step(students)
    if commonest := commonest_mistakes(students):
        rows = [[Cell(id), Cell(str(len(names))), Cell(listed(names, 6))] for id, names in commonest.items()]
        page += [Heading("Commonest mistakes"), Table(["mistake", "students", "who"], rows, "lrl")]
    return page + _notes(students) + _to_look_at(students)


def _notes(students: Sequence[Student]) -> Document:
    noted = defaultdict(list)
    for student in students:
        for note in (*student.marks.notes, *student.marks.for_teachers) if student.marks else ():
            noted[note].append(student.name)
    rows = [[Cell(listed(names, 3)), Cell(note)] for note, names in noted.items()]
    return [Heading("Notes"), Table(["on the sheet of", "note"], rows, "ll")] if rows else []


def _to_look_at(students: Sequence[Student]) -> Document:
    """This comes last on the page, so that it is still in sight under a long gradebook."""
    rows = []
    for student, marks in ((each, each.marks) for each in students if each.marks and each.is_held):
        whose = [f"It is that of {listed(student.matches, last='or')}."] if student.matches else []
        first, *others = map(str, marks.review)
        rows.append([*_row(student)[:2], Cell(" ".join([first, *whose, *others]))])
    if not rows:
        return []
    advice = (
        "These scores do not count yet: --fill leaves their cells alone, and their reports say only that "
        "they are held. Look at each sheet, and enter its mark yourself."
    )
    table = Table(["student", "score", "why"], rows, "lrl")
    return [Heading("Held for review"), table, Paragraph(advice, "fair")]


def _hardest_step(students: Sequence[Student]) -> Document:
    counts = hardest_steps(students)
    if not counts:
        return []
    notation = next(student.trace for student in students if student.trace).network.notation
    (hardest, most), *others = ((notation.name(quantity), count) for quantity, count in counts.items())
    text = f"The hardest step was {hardest}, which went wrong on {counted(most, 'sheet')}."
    rest = listed((f"{name} ({count:,})" for name, count in others[:3]))
    return [Paragraph(f"{text} Next came {rest}." if others else text)]


def faults(marks: Marks) -> list[str]:
    """What went wrong, in a few words each."""
    found = [
        " or ".join(f"{mistake.id} (layer {', '.join(map(str, mistake.layers))})" for mistake in ties)
        for ties in marks.causes
    ]
    counts = {"unexplained": marks.unexplained, "missing": len(marks.marked("missing"))}
    found += ["too few decimals"] * bool(marks.penalty)
    return found + [f"{count:,} {what}" for what, count in counts.items() if count]


def _row(student: Student) -> list[Cell]:
    marks, name = student.marks, Cell(f"{student.name} (late)" if student.late else student.name)
    if marks is None:
        return [name, Cell("-"), Cell(f"! {student.error}", "fair")]
    result = Cell(f"✗ {'; '.join(faults(marks))}", "bad")
    if marks.review:
        result = Cell("; ".join(["? held for review", *faults(marks)]), "fair")
    elif marks.passed:
        result = Cell("; ".join(["✓ passed", *faults(marks)]), "good")
    return [name, Cell(f"{marks.score}/{marks.max_score}"), result]


def _summary(students: Sequence[Student], unknown: int) -> str:
    marked = [student.marks for student in students if student.marks and not student.is_held]
    text = f"{sum(marks.passed for marks in marked)} of {len(students)} passed."
    if held := sum(student.is_held for student in students):
        text += f" Held for review: {held:,}."
    if marked:
        text += f" The mean score of the {counted(len(marked), 'sheet')} marked is "
        text += f"{mean(marks.score / max(marks.max_score, 1) for marks in marked):.0%}."
    if unknown:
        text += f" Not counted: {counted(unknown, 'upload')} from nobody in the class."
    return text


def feedback_comment(marks: Marks) -> str:
    """The report in a line, for the course system's box of comments."""
    sentences = [f"Score: {marks.score} of {marks.max_score}."]
    for headline, *lines in map(cause_lines, marks.causes):
        sentences += [f"{headline}.", *lines]
    return " ".join(sentences + ["A mark was lost for too few decimals."] * bool(marks.penalty))


def feedback_page(student: Student, hide_answers: bool) -> Document:
    """One student's own report."""
    if student.marks is None or student.trace is None:
        return [Heading(student.name, 1), Paragraph(f"Not marked: {student.error}")]
    if student.is_held:
        return [Heading(student.name, 1), Paragraph("Held for review: your teacher will mark this sheet.")]
    return [Heading(student.name, 1), *check_page(student.trace, student.marks, hide_answers)]
