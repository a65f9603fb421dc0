"""`grade`: mark a class's sheets into a gradebook, and into the files that its course system takes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from fwdcalc.api.check import exercise_rules, marking_rules, trace_to_mark
from fwdcalc.api.job import Inputs, Job, JobOptions, Unpack
from fwdcalc.api.load import Net
from fwdcalc.api.result import Output, Result, choose_format
from fwdcalc.api.saving import save_documents, zip_bytes
from fwdcalc.classroom.download import opened_download
from fwdcalc.classroom.feedback import report_names
from fwdcalc.classroom.folder import own_files, read_record, student_networks
from fwdcalc.classroom.gradebook import Student
from fwdcalc.classroom.grading import Grader
from fwdcalc.classroom.submissions import Submission
from fwdcalc.classroom.systems.moodle import refuse_groups
from fwdcalc.classroom.upload import Upload
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, counted, listed, note
from fwdcalc.marking.results import Rules
from fwdcalc.show.data.marks import gradebook_csv, gradebook_json
from fwdcalc.show.data.passes import json_text
from fwdcalc.show.document import Document
from fwdcalc.show.formats import render_as
from fwdcalc.show.pages.grade import feedback_comment, feedback_page, grade_page

SUFFIXES = {"table": (), "csv": (".csv",), "json": (".json",)}


@dataclass(frozen=True, eq=False, repr=False)
class Gradebook(Result):
    students: tuple[Student, ...]
    hide_answers: bool

    def page(self) -> Document:
        return grade_page(self.students)

    def text(self) -> str:
        if self.format == "json":
            return json_text(gradebook_json(self.students, self.hide_answers))
        return gradebook_csv(self.students) if self.format == "csv" else super().text()


def grade(
    net: Net,
    folder: str | PathLike[str],
    inputs: Inputs = None,
    *,
    require: str = "all",
    min_decimals: int = 2,
    tolerance: float | str | None = None,
    strict: bool = False,
    hide_answers: bool = False,
    fill: str | PathLike[str] | None = None,
    column: str | None = None,
    id_column: str | None = None,
    replace_marks: bool = False,
    feedback: Output = None,
    format: str | None = None,
    output: Output = None,
    force: bool = False,
    **options: "Unpack[JobOptions]",
) -> Gradebook:
    """Mark every sheet in a folder or a zip, against one network or against each student's own exercise.

    With `fill`, the `output` is that export with the marks in it.
    """
    rules = marking_rules(require, min_decimals, tolerance, strict)._replace(hide_answers=hide_answers)
    chosen = choose_format(format, output if fill is None else None, SUFFIXES)
    upload = _upload(fill, column, id_column, replace_marks, output)
    folder, progress = Path(folder), options.pop("progress", None)
    _refuse_mixing(folder, feedback, output)

    exercise = Path(net) if isinstance(net, str | PathLike) else None
    networks = student_networks(exercise) if exercise else {}
    if exercise and networks:
        grader, read = exercise_grader(exercise, networks, rules, inputs, options), own_files(exercise)
    else:
        job = Job(net, inputs, **options)
        grader = Grader(trace_to_mark(job), {}, rules, {})
        read = [file for file in job.files if isinstance(file, Path)]
    read += [Path(fill)] if fill is not None else []

    written = [Path(each) for each in (feedback, output) if each is not None]
    with opened_download(folder, ignoring=[*read, *written]) as handed_in:
        refuse_groups([file.system for file in handed_in if file.system], upload.export if upload else None)
        known = networks or {file.path.stem for file in handed_in if not file.system}
        rows = upload.students_by_number(known, grader.numbers, id_column) if upload else {}
        entries = grader.submissions(handed_in, rows)
        students = []
        for entry in entries:
            students.append(grader.marked(entry))
            if progress:
                progress(counted(len(students), "sheet"), len(students) / len(entries))
    gradebook = Gradebook(tuple(students), hide_answers, format=chosen)
    if not any(student.marks for student in students):
        error = _nothing_marked(students, entries, folder)
        error.result = gradebook if fill or output is None else None  # it gives each student's reason
        raise error

    files = _reports(gradebook, entries, Path(feedback)) if feedback is not None else {}
    folders = {path.parent for path in files}
    if output is not None:
        marks = {student.name: student.marks for student in students if student.marks and not student.is_held}
        held = [student.name for student in students if student.is_held]
        if upload and held:
            note(f"held for review, and so left as they were: {listed(held, len(held))}")
        files[Path(output)] = upload.filled(marks, rows, feedback_comment) if upload else gradebook.text()
    save_documents(files, [*read, folder], force, folders=folders)
    return gradebook


def exercise_grader(
    exercise: Path, networks: Mapping[str, Path], rules: Rules, inputs: Inputs, options: JobOptions
) -> Grader:
    if inputs is not None or any(value for key, value in options.items() if key != "progress"):
        raise InputError("each student's exercise has its own inputs", hint="leave out --input and its kin")
    record = read_record(exercise)
    own: dict[str, Trace | InputError] = {}
    for student, network in networks.items():
        try:
            own[student] = trace_to_mark(Job(network))
        except InputError as error:
            own[student] = error
    return Grader(None, own, exercise_rules(rules, record), record.numbers if record else {})


def _upload(
    fill: Output, column: str | None, id_column: str | None, replace_marks: bool, output: Output
) -> Upload | None:
    if fill is None:
        if column is not None or id_column is not None or replace_marks:
            hint = "add `--fill EXPORT.csv`, or leave it out"
            message = "--column, --id-column and --replace-marks are about the file to fill"
            raise InputError(message, hint=hint)
        return None
    if output is None:
        raise InputError("--fill writes a copy, which needs a name", hint="add `--output up.csv`")
    choose_format(None, output, {"csv": SUFFIXES["csv"]})
    return Upload(Path(fill), column, replace_marks)


def _refuse_mixing(folder: Path, feedback: Output, output: Output) -> None:
    """A later run would take these for sheets."""
    among = [Path(feedback)] if feedback is not None else []
    if output is not None and Path(output).suffix.lower() in (".yaml", ".yml", ".json", ".txt"):
        among.append(Path(output).parent)
    if folder.is_dir() and folder.resolve() in map(Path.resolve, among):
        hint = "write to another folder"
        raise InputError(f"the results would be mixed with the sheets in {folder}", hint=hint)
    if feedback is not None and output is not None and Path(feedback).resolve() == Path(output).resolve():
        raise InputError(f"--feedback and --output both name {output}", hint="give each its own name")


def _nothing_marked(students: Sequence[Student], entries: Sequence[Submission], folder: Path) -> InputError:
    reasons = [each.error for each, entry in zip(students, entries, strict=True) if entry.files]
    if not reasons:
        raise InputError(f"{folder} has no sheets in it", hint="each is a file such as ada.yaml")
    hint = "a sheet is named after its student, as in ada.yaml, or by the course system of the roster"
    hint = hint if any(entry.is_stray for entry in entries) else ""
    detail = f"the first reason is: {reasons[0]}"
    return InputError(f"no sheet in {folder} could be marked", detail=detail, hint=hint)


def _reports(gradebook: Gradebook, entries: Sequence[Submission], place: Path) -> dict[Path, str | bytes]:
    is_zip = place.suffix.lower() == ".zip"
    names = report_names(entries, for_system=is_zip)
    texts = {
        names[student.name]: render_as("terminal", feedback_page(student, gradebook.hide_answers))
        for student in gradebook.students
        if student.name in names and not student.is_unknown
    }
    return {place: zip_bytes(texts)} if is_zip else {place / name: text for name, text in texts.items()}
