"""A class's marks, and what it got wrong most."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fwdcalc.core.steps import Quantity
from fwdcalc.core.trace import Trace
from fwdcalc.marking.results import Marks


class Student(NamedTuple):
    """One row of a gradebook."""

    name: str
    marks: Marks | None  # None if there was no sheet to mark
    error: str | None = None  # and then, why not
    max_score: int = 0
    trace: Trace | None = None  # that the sheet was marked against
    late: bool = False  # as the course system says
    matches: tuple[str, ...] = ()  # the students whose problem the sheet fits, in place of its own
    is_unknown: bool = False  # the row is for files that belong to nobody in the class

    @property
    def is_held(self) -> bool:
        return bool(self.marks and self.marks.review)


def commonest_mistakes(students: Iterable[Student]) -> dict[str, list[str]]:
    """Who made each mistake, the commonest first. Of mistakes that tie on a sheet, the likeliest counts."""
    made: dict[str, list[str]] = defaultdict(list)
    for student in students:
        causes = student.marks.causes if student.marks else ()
        for mistake in dict.fromkeys(ties[0].id for ties in causes):
            made[mistake].append(student.name)
    return dict(sorted(made.items(), key=lambda item: -len(item[1])))


def hardest_steps(students: Iterable[Student]) -> dict[Quantity, int]:
    """How many went wrong in each step, the most first. An error carried into a step is not that step's."""
    wrong = Counter[Quantity]()
    for marks in (student.marks for student in students if student.marks and not student.matches):
        wrong.update({cell.quantity: 1 for cell in marks.marked("wrong")})
    return dict(sorted(wrong.items(), key=lambda item: (-item[1], item[0].layer)))
