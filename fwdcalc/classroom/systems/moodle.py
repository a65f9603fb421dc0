"""Moodle: its grading worksheet, and names such as `Ada Quill_7301_assignsubmission_file/sheet.yaml`.

The worksheet is in the teacher's language, but its columns keep their order: `Participant 7301` first; later
the grade, its maximum and whether it can be changed; and at the end, when it last changed and the comments.
"""

import re
from collections.abc import Sequence

from fwdcalc.classroom.systems.records import Assignment, Export, SystemName
from fwdcalc.classroom.table import CsvFile, Row
from fwdcalc.core.sheet import student_key
from fwdcalc.errors import InputError, Place, listed, quoted

_NAME = re.compile(
    r"(?s)(?:^|/)(?P<prefix>(?P<sender>[^/]*?)_(?P<participant>[0-9]+)"
    r"_assignsubmission_(?P<plugin>[a-z]+)(?:_?/|_))(?P<own>.+)"
)
_PARTICIPANT = re.compile(r"([^\W\d]\D{2,30})([1-9][0-9]*)")
_GRADE = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_GROUP = re.compile(
    r"(?:default )?(?:group|gruppe|groupe|grupo|gruppo|groep|grupa|группа|小组|グループ)\b", re.I
)
_WORDS = re.compile(r"[^\W\d]\D*")
_TIME = re.compile(r"^-$|[0-9]:[0-9]{2}")
_NO = re.compile(
    "no|nein|non|não|nee|nej|nei|ei|nie|ne|nem|nu|hayır|tidak|không|όχι|нет|ні|не|لا|לא|否|いいえ|아니오|아니요",
    re.IGNORECASE,
)


def system_name(path: str) -> SystemName | None:
    match = _NAME.search(path)
    if not match:
        return None
    own_name = match["own"].rpartition("/")[2]
    is_typed = match["plugin"] == "onlinetext" and own_name.endswith(".html")
    feedback = f"{match['prefix']}feedback.txt"
    return SystemName(match["participant"], "" if is_typed else own_name, feedback, sender=match["sender"])


def refuse_groups(names: Sequence[SystemName], export: Export | None) -> None:
    """A group's files go under the group's name and number, and that number may be some student's too."""
    rows = dict(export.students) if export else {}
    senders = [name for name in names if name.sender]
    pairs = ((name.sender, " ".join(rows[name.number].cells[:2])) for name in senders if name.number in rows)
    are_strangers = [_words_of(sender).isdisjoint(_words_of(student)) for sender, student in pairs]
    if any(_GROUP.match(name.sender) for name in senders) or (are_strangers and all(are_strangers)):
        raise _group_error(f"the download's folders are not named for students: {quoted(senders[0].sender)}")


def _words_of(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", student_key(name)))


def _group_error(evidence: str, place: Place | None = None) -> InputError:
    hint = "turn off `Students submit in groups`; or rename each sheet for its student, and leave out --fill"
    return InputError("group submissions cannot be graded", place, detail=evidence, hint=hint)


def export(table: CsvFile, header: Row, rows: list[Row]) -> Export | None:
    matches = [match for row in rows if (match := _PARTICIPANT.fullmatch(row.cell(0)))]
    words = {match[1] for match in matches}
    if len(matches) < len(rows) or len(words) != 1:
        return None
    headings, word = [cell.casefold() for cell in header.cells], words.pop()
    columns = [[row.cell(position) for row in rows] for position in range(len(headings))]
    maximum = headings.index("maximum grade") if "maximum grade" in headings else _maximum_column(columns)
    # IDs such as stu17 look like participants too, so in another language the rest must fit.
    if word != "Participant " and not (maximum and (word.endswith(" ") or len(headings) > maximum + 3)):
        return None
    for heading in filter(_GROUP.fullmatch, header.cells):
        raise _group_error(f"the worksheet has a column {quoted(heading)}", table.place(header))

    students = [(match[2], row) for match, row in zip(matches, rows, strict=True)]
    grade = headings.index("grade") if "grade" in headings else maximum - 1
    assignments = [Assignment(grade, (header.cell(grade),), columns[maximum][0])] if maximum else []
    lock = _lock_column(headings, columns, maximum)
    locked = frozenset(number for number, row in students if _NO.fullmatch(row.cell(lock)))
    doubt = ""
    if lock and not locked and len(answers := sorted(set(columns[lock]))) > 1:
        which = f"{listed(map(quoted, answers), last='or')} under {quoted(header.cell(lock))}"
        doubt = f"it is not known whether {which} means locked, so locked rows were filled in too"
    comments = _comments_column(headings, columns, maximum)
    return Export(table, header, students, 0, assignments, comments, locked, doubt)


def _lock_column(headings: list[str], columns: list[list[str]], maximum: int) -> int:
    """Yes or no, after the maximum and any workflow state, and before a time; 0 if there is none."""
    if "grade can be changed" in headings:
        return headings.index("grade can be changed")
    for position in (maximum + 2, maximum + 1):
        if maximum and position < len(columns) and all(map(_WORDS.fullmatch, columns[position])):
            return position
    return 0


def _maximum_column(columns: list[list[str]]) -> int:
    """The column after the grades that has one number all the way down; 0 if there is none."""
    is_constant = [len(set(cells)) == 1 and bool(_GRADE.fullmatch(cells[0])) for cells in columns] + [False]
    for position in range(3, len(columns)):
        after_grades = all(_GRADE.fullmatch(cell) for cell in columns[position - 1] if cell)
        if after_grades and is_constant[position] and not is_constant[position + 1]:
            return position
    return 0


def _comments_column(headings: list[str], columns: list[list[str]], maximum: int) -> int | None:
    """The last, if it follows the time of the grade. An assignment may have its comments turned off."""
    if "feedback comments" in headings:
        return headings.index("feedback comments")
    last_but_one, last = (all(map(_TIME.search, cells)) for cells in columns[-2:])
    return len(columns) - 1 if len(columns) > maximum + 4 and last_but_one and not last else None
