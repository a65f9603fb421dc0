"""Marking a whole class's files. Any fault in one stops at its student's row."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path, PurePosixPath

from fwdcalc.classroom.download import HandedIn
from fwdcalc.classroom.gradebook import Student
from fwdcalc.classroom.matches import Problems
from fwdcalc.classroom.submissions import Submission, submissions
from fwdcalc.classroom.systems import system_name
from fwdcalc.classroom.systems.moodle import refuse_groups
from fwdcalc.core.graph import Graph
from fwdcalc.core.sheet import Review, Sheet
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, Place, listed
from fwdcalc.marking.marker import Marker
from fwdcalc.marking.results import Marks, Rules
from fwdcalc.read.sheet import read_sheet


class Grader:
    """Marks everyone against one `common` pass, or else each against their `own`, or the fault in it."""

    def __init__(
        self, common: Trace | None, own: dict[str, Trace | InputError], rules: Rules, numbers: dict[str, str]
    ) -> None:
        self.numbers = numbers  # the student for each of the course system's numbers, as recorded
        self._common = Marker(Graph(common), rules) if common else None
        self._own, self._rules = own, rules
        traces = {name: trace for name, trace in own.items() if isinstance(trace, Trace)}
        self._problems = Problems(traces) if len(traces) > 1 else None
        self._any_trace = common or next(iter(traces.values()), None)  # all have the same shapes

    def submissions(self, files: Sequence[HandedIn], rows: Mapping[str, str]) -> list[Submission]:
        """`rows` gives the student for each number in the course system's export, if there is one."""
        enrolled = set(self._own or rows.values())
        return submissions(files, enrolled, {**self.numbers, **rows}, self._sheet_of)

    def marked(self, entry: Submission) -> Student:
        own = None if entry.is_stray else self._own.get(entry.student)
        marker = Marker(Graph(own), self._rules) if isinstance(own, Trace) else self._common
        late = any(file.system and file.system.late for file in entry.files)
        try:
            if entry.sheet is None or marker is None:
                raise own if isinstance(own, InputError) else InputError(entry.error or "")
            sheet = self._sheet_of(entry.student, entry.sheet)
        except InputError as error:
            reason, most = error.in_a_line(), marker.max_score if marker else 0
            if entry.sheet and (others := [file.path for file in entry.files if file is not entry.sheet]):
                reason += f"; also handed in: {listed(others)}"
            return Student(entry.student, None, reason, most, late=late, is_unknown=entry.is_stray)
        marks = marker.mark(sheet)
        matches = self._problems.matches(entry.student, sheet) if self._problems and not marks.passed else ()
        marks = _with_other_files(marks, entry)
        if matches:
            held = Review("The answers fit another student's problem.")
            marks = marks._replace(review=(held, *marks.review))
        return Student(entry.student, marks, trace=marks.trace or marker.trace, late=late, matches=matches)

    def marked_alone(self, name: str, content: bytes) -> tuple[Trace, Marks]:
        """One file's pass and marks, as if it were all that the class had handed in."""
        path = PurePosixPath(Path(name).as_posix())
        file = HandedIn(path, lambda: content, system_name(str(path)))
        refuse_groups([file.system] if file.system else [], None)
        [entry] = (each for each in self.submissions([file], {}) if each.files)
        first = min(self._own)
        if entry.is_stray and len(self._own) > 1:
            hint = f"name it for its student, as in {first}.txt, or put a line `student: {first}` in it"
            raise InputError("nobody in the exercise is named by this sheet", Place(name), hint=hint)
        student = self.marked(Submission(first, [file], file) if entry.is_stray else entry)
        if not student.marks or not student.trace:
            raise InputError(student.error or "")
        return student.trace, student.marks

    def _sheet_of(self, student: str, file: HandedIn) -> Sheet:
        trace = self._own.get(student, self._any_trace)
        if not isinstance(trace, Trace):
            raise InputError(f"{student} has no problem to be marked against")
        try:
            return read_sheet(BytesIO(file.read()), file.path.name, (), trace)
        except InputError:
            raise
        except Exception as error:  # a bug that one odd sheet meets must not stop the class
            raise InputError(f"{file.path.name} could not be read ({type(error).__name__})") from error


def _with_other_files(marks: Marks, entry: Submission) -> Marks:
    """A scan cannot be looked into, so it holds a sheet only if that has answers missing."""
    names = (file.path.name for file in entry.with_numbers)
    review = [Review(f"{name} has numbers in it too, and was not marked.") for name in names]
    if marks.marked("missing"):
        scans = (file.path.name for file in entry.files if not file.may_be_a_sheet)
        review += [Review(f"Answers are missing, and may be in {s}, which was not marked.") for s in scans]
    return marks._replace(review=(*marks.review, *review))
