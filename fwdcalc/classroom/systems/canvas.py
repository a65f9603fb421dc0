"""Canvas: its gradebook export, and names such as `quillada_LATE_4101_88001_sheet.yaml`."""

import re
from itertools import takewhile

from fwdcalc.classroom.systems.records import Assignment, Export, SystemName
from fwdcalc.classroom.table import CsvFile, Row

_NAME = re.compile(
    r"(?s)(?P<prefix>.*?(?P<late>_LATE)?_(?P<user>[1-9][0-9]*))_"
    r"(?:(?P<file>[1-9][0-9]*)_(?P<own>.+)|(?P<link>link\.html)|text\.html)"
)
_ASSIGNMENT = re.compile(r"(.*) \(([0-9]+)\)", re.DOTALL)
_ABOUT_THE_STUDENT = ("SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section")


def system_name(path: str) -> SystemName | None:
    match = _NAME.fullmatch(path.rpartition("/")[2])
    if not match:
        return None
    # Canvas attaches a report to the file that it names, so it has nowhere to put one on typed text.
    feedback = f"{match['prefix']}_{match['file'] or 'text'}_feedback.txt"
    own_name = match["own"] or match["link"] or ""
    file = match["file"] or ""
    return SystemName(match["user"], own_name, feedback, bool(match["late"]), bool(file), file)


def export(table: CsvFile, header: Row, rows: list[Row]) -> Export | None:
    """Under the header come a row on posting, perhaps, and one of points. Neither has an ID."""
    column = 2 if header.cells[:2] == ["LastName", "FirstName"] else 1
    if header.cell(column).upper() != "ID":
        return None
    above = list(takewhile(lambda row: not row.cell(column), rows))
    points = next((row for row in above if row.cell(0).casefold() == "points possible"), None)
    if not points and "SIS Login ID" not in header.cells:
        return None
    points, students = points or (above[-1] if above else None), rows[len(above) :]
    if students and ", ".join(students[-1].cells[:column]) in ("Student, Test", "Test Student"):
        students.pop()
    # A total such as `Current Score (2026)` has `(read only)` for its points.
    most = {n: points.cell(n) if points else "" for n in range(len(header.cells))}
    editable = {n: heading for n, heading in enumerate(header.cells) if not most[n].startswith("(")}
    titles = {n: match for n, heading in editable.items() if (match := _ASSIGNMENT.fullmatch(heading))}
    assignments = [Assignment(n, (m[0], *m.groups()), most[n]) for n, m in titles.items() if points]
    # pandas writes 4101 back as 4101.0, since the column has a blank in it.
    numbered = [(row.cell(column).removesuffix(".0"), row) for row in students]
    # Other assignments, and also notes and overrides of the final grade.
    posted = frozenset(n for n, name in editable.items() if n > column and name not in _ABOUT_THE_STUDENT)
    return Export(table, header, numbered, column, assignments, posted=posted)
