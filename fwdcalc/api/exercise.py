"""`exercise`: set a problem for one person, or a different one for each student. None is ever drawn twice."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from os import PathLike
from pathlib import Path

from fwdcalc.api import exercise_files
from fwdcalc.api.arguments import as_names
from fwdcalc.api.check import trace_to_mark
from fwdcalc.api.exercise_settings import PAGE_SUFFIXES, Plan, architecture, plan_exercise
from fwdcalc.api.job import Job, Progress
from fwdcalc.api.load import Net
from fwdcalc.api.result import Text
from fwdcalc.api.saving import save_documents
from fwdcalc.classroom.draws import in_tenths, in_whole_numbers, inputs_for
from fwdcalc.classroom.enrolment import enrolled
from fwdcalc.classroom.exercises import BestEffortDrawer, ProblemDrawer
from fwdcalc.classroom.folder import PARTS, RECORD, student_paths
from fwdcalc.classroom.record import Record, record_text
from fwdcalc.classroom.roster import read_roster
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, counted, listed, note

ONE_PERSON = "practice"


def exercise(
    sizes: str | Sequence[int] | None = None,
    *,
    students: str | PathLike[str] | None = None,
    id_column: str | int | None = None,
    like: Net | None = None,
    activation: str | Sequence[str] | None = None,
    integers: bool | None = None,
    samples: int | None = None,
    decimals: int | None = None,
    seed: int | None = None,
    notation: str | None = None,
    symbols: str | Sequence[str] | None = None,
    format: str | None = None,
    output: str | PathLike[str] = "exercise",
    force: bool = False,
    progress: Progress | None = None,
) -> Text:
    """Write a network, a worksheet, a blank sheet and a solution for each student of a roster.

    An option that is not given is taken from the folder's record, if it has one.
    """
    folder, roster = Path(output), Path(students) if students is not None else None
    lists = {"sizes": (sizes, "-"), "activation": (activation, ","), "symbols": (symbols, ",")}
    options = {key: joint.join(as_names(value)) for key, (value, joint) in lists.items() if value is not None}
    others = {"integers": integers, "samples": samples, "decimals": decimals, "seed": seed}
    plan = plan_exercise(folder, {**options, **others, "notation": notation, "pages": format}, like, force)
    record = _with_roster(plan, roster, "" if id_column is None else str(id_column), force)

    problems: dict[str, Trace] = {}
    files: dict[Path, str | bytes] = {}
    drawn, drawer = [], cache(lambda: _drawer(plan))
    for done, student in enumerate(record.students, 1):
        trace = _earlier_problem(folder, plan, student)
        drawn += [student] * (trace is None)
        problems[student] = trace or _named(drawer().problem(plan.settings.seed, student), student, plan)
        files |= exercise_files.student_files(folder, plan, student, problems[student], trace is None, force)
        if progress:
            progress(counted(done, "exercise"), done / len(record.students))
    _note_twins(problems)

    files |= (shared := exercise_files.shared_files(folder, plan, problems, force))
    if (printed := shared.get(exercise_files.all_worksheets(folder, plan.settings.pages))) is not None:
        record = record._replace(checksum=exercise_files.checksum(printed.encode(errors="backslashreplace")))
    files[folder / RECORD] = record_text(record)  # last, so that it never tells of files that are not there
    stale = exercise_files.stale_files(folder, plan, record.students)
    answers = exercise_files.rescued_answers(folder, [*files, *stale])
    save_documents(
        {**answers, **files},
        [*([roster] if roster else []), *(plan.like.files if plan.like and like is not None else ())],
        force,
        are_yaml=True,
        folders=[*(folder / part for part in PARTS), *(path.parent for path in answers)],
        unedited=[folder / RECORD, *exercise_files.unedited(folder, plan)],
        stale=stale,
    )
    if answers:
        note(f"answers that were filled in are kept as {listed(answers)}")
    return Text(_what_next(folder, plan, record.students, drawn))


def _with_roster(plan: Plan, roster: Path | None, id_column: str, force: bool) -> Record:
    """The record, with the class as it is to be. Only force takes anyone out."""
    record = plan.earlier._replace(settings=plan.settings) if plan.earlier else Record(plan.settings, {})
    if roster is None:
        if id_column:
            raise InputError("--id-column names a column of the roster", hint="add `--students FILE`")
        return record._replace(students=record.students or {ONE_PERSON: ""})
    numbers = read_roster(roster, id_column, record.id_column)
    return enrolled(record, numbers, force)._replace(id_column=id_column or record.id_column)


def _drawer(plan: Plan) -> ProblemDrawer:
    settings = plan.settings
    if plan.like:
        draw = inputs_for(plan.like, settings.samples, settings.integers)
        return BestEffortDrawer(draw, settings.decimals)
    sizes, activations = architecture(settings)
    if any(each.whole_row and size == 1 for each, size in zip(activations, sizes[1:], strict=True)):
        raise InputError("a softmax over one neuron always gives 1", hint="use sigmoid, or more neurons")
    if settings.integers:
        return BestEffortDrawer(in_whole_numbers(sizes, activations, settings.samples), settings.decimals)
    return ProblemDrawer(in_tenths(sizes, activations, settings.samples), settings.decimals)


def _earlier_problem(folder: Path, plan: Plan, student: str) -> Trace | None:
    """A student's problem as its file has it now, since the teacher may have changed it."""
    path, *_ = student_paths(folder, student, "")
    if not plan.earlier or plan.redraws or not path.exists():
        return None
    try:
        trace = trace_to_mark(Job(path))
    except InputError as error:
        error.hint = f"mend {path}, or remove it to have the problem that was first drawn"
        raise
    return _named(trace, student, plan) if plan.changes_notation else trace


def _named(trace: Trace, student: str, plan: Plan) -> Trace:
    network = trace.network._replace(name=student, notation=plan.notation, file_notation=plan.notation)
    return trace._replace(network=network)


def _note_twins(problems: Mapping[str, Trace]) -> None:
    first: dict[bytes, str] = {}
    numbers = {name: b"".join(step.Z.tobytes() for step in trace.layers) for name, trace in problems.items()}
    twins = [f"{first[key]} = {name}" for name, key in numbers.items() if first.setdefault(key, name) != name]
    if twins:
        note(f"some students have the same answers: {listed(twins, 4)}. More --samples make that rarer.")


def _what_next(folder: Path, plan: Plan, students: Collection[str], drawn: Sequence[str]) -> str:
    if list(students) == [ONE_PERSON]:
        paths = student_paths(folder, ONE_PERSON, PAGE_SUFFIXES[plan.settings.pages])
        network, worksheet, sheet, _ = map(str, paths)
        command = shlex.join(["check", network, sheet])
        return f"Work {worksheet}, fill in {sheet}, then run:\n  fwdcalc {command}\n"
    done = f"Wrote {counted(len(drawn), 'exercise')}. "
    if kept := len(students) - len(drawn):
        start = f"Added {listed(drawn)}, and kept" if drawn else "Nobody is new. Kept"
        done = f"{start} the {counted(kept, 'problem')} set before.\n"
    command = shlex.join(["grade", str(folder), "FOLDER"])
    return f"{done}Hand out worksheets/ and sheets/, then mark with:\n  fwdcalc {command}\n"
