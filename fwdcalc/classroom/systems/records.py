"""What fwdcalc needs to know of any course system's files."""

from typing import NamedTuple

from fwdcalc.classroom.table import CsvFile, Row


class Assignment(NamedTuple):
    """A column that takes marks."""

    column: int
    names: tuple[str, ...]  # its heading, and any shorter name for it
    maximum: str  # as written


class Export(NamedTuple):
    """The system's table of students, which it takes back with marks in it."""

    table: CsvFile
    header: Row
    students: list[tuple[str, Row]]  # each with the system's number for them
    number_column: int
    assignments: list[Assignment]
    comments_column: int | None = None
    locked: frozenset[str] = frozenset()  # the numbers of those whose mark may not be changed
    doubt: str = ""  # what to tell a teacher who fills it in
    posted: frozenset[int] = frozenset()  # columns whose old cells would overwrite newer ones in an upload


class SystemName(NamedTuple):
    """What the system's name for a submitted file says."""

    number: str  # of the student who sent it
    own_name: str  # that the student gave it; empty for text typed into the system's box
    feedback: str  # the name under which the system takes a report back
    late: bool = False
    takes_feedback: bool = True
    file_number: str = ""  # which no two files share
    sender: str = ""  # the name beside the number, where that could be a group's
