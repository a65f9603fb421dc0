"""A class's marks for other programs to read, as JSON and as CSV."""

from collections.abc import Sequence
from typing import Any

from fwdcalc.classroom.gradebook import Student, hardest_steps
from fwdcalc.marking.results import Marks
from fwdcalc.show.data.marks import marks_json
from fwdcalc.show.data.passes import FORMAT, csv_rows
from fwdcalc.show.pages.grade import faults


def gradebook_json(students: Sequence[Student], hide_answers: bool) -> dict[str, Any]:
    def row(student: Student) -> dict[str, Any]:
        fields = marks_json(student.marks or Marks(()), hide_answers)
        if student.marks is None:
            fields |= {"passed": False, "max_score": student.max_score}
        about = {"late": student.late, "matches": student.matches}
        return {"student": student.name, "error": student.error, **fields, **about}

    steps = [{"quantity": str(step), "students": count} for step, count in hardest_steps(students).items()]
    return {"format": FORMAT, "students": [row(student) for student in students], "hardest_steps": steps}


def gradebook_csv(students: Sequence[Student]) -> str:
    """`late`, `matches`, `review` and `notes` come last, and only in a class that has any."""
    marks = [student.marks or Marks(()) for student in students]
    extras = {
        "late": ["yes" if student.late else "" for student in students],
        "matches": ["; ".join(student.matches) for student in students],
        "review": [" ".join(map(str, each.review)) for each in marks],
        "notes": [" ".join(each.notes + each.for_teachers) for each in marks],
    }
    extras = {heading: cells for heading, cells in extras.items() if any(cells)}
    rows = [[*_row(student), *more] for student, *more in zip(students, *extras.values(), strict=True)]
    return csv_rows([["student", "score", "max_score", "passed", "mistakes", "error", *extras], *rows])


def _row(student: Student) -> list[object]:
    if marks := student.marks:
        passed = "yes" if marks.passed else "no"
        return [student.name, marks.score, marks.max_score, passed, "; ".join(faults(marks)), ""]
    return [student.name, "", student.max_score, "no", "", student.error]  # not marked is not zero
