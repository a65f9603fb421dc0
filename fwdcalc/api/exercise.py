"""`exercise`: set a problem for one person, or a different one for each student. None is ever drawn twice."""

import hashlib
import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import count
from os import PathLike
from pathlib import Path

from fwdcalc.api.arguments import as_names
from fwdcalc.api.check import trace_to_mark
from fwdcalc.api.exercise_settings import Plan, architecture, like_text, plan_exercise
from fwdcalc.api.job import Job, Progress
from fwdcalc.api.load import Net
from fwdcalc.api.losses import loss_given
from fwdcalc.api.result import Text, encoded
from fwdcalc.api.saving import save_documents
from fwdcalc.classroom import drawing
from fwdcalc.classroom.folder import (
    ALL_WORKSHEETS,
    FILLED_IN,
    HAND_OUT,
    LIKE,
    PARTS,
    RECORD,
    Record,
    Settings,
    enrolled,
    record_text,
    student_paths,
)
from fwdcalc.classroom.roster import read_roster, students_by_name
from fwdcalc.core.network import Backward
from fwdcalc.core.sheet import student_key
from fwdcalc.core.totals import totals_of
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, counted, listed, note
from fwdcalc.exporters.network_file import blank_sheet, network_files
from fwdcalc.read.files import decoded
from fwdcalc.show.formats import SUFFIXES, render_as
from fwdcalc.show.formats.hand_out import hand_out
from fwdcalc.show.pages.explain import Focus, explain_page
from fwdcalc.show.pages.worksheet import Worksheet, all_worksheets_page

ONE_PERSON = "practice"

_TASK = re.compile(r"\A# Answers of .*?decimals\.", re.DOTALL)
_BLANK_LINE = re.compile(r"student:.*|(\w+:)?[-\s\[\]_,]*(# (sample|neuron|row) [0-9]+)?")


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
    loss: str | None = None,
    backward: bool | None = None,
    learning_rate: float | None = None,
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
    asked = {"loss": loss, "backward": backward, "learning_rate": learning_rate}
    pages = {"notation": notation, "pages": format}
    plan = plan_exercise(folder, {**options, **others, **asked, **pages}, like, force)
    record = _with_roster(plan, roster, "" if id_column is None else str(id_column))

    problems, worksheets = dict[str, Trace](), dict[str, Worksheet]()
    files: dict[Path, str | bytes] = {}
    drawn, drawer = [], cache(lambda: _drawer(plan))
    for done, student in enumerate(record.students, 1):
        earlier = _earlier_problem(plan, student)
        if earlier is None:
            drawn.append(student)
        problems[student] = earlier or _problem(drawer(), student, plan)
        worksheets[student] = Worksheet(problems[student], plan.settings.decimals)
        files |= _student_files(plan, student, problems[student], worksheets[student], is_new=earlier is None)
        if progress:
            progress(counted(done, "exercise"), done / len(record.students))
    _note_twins(problems)

    unedited = _unedited(plan)
    for path, text in _files_for_all(plan, record, worksheets).items():
        if plan.earlier and path.exists() and not force and path not in unedited:
            note(f"{path} was edited, so it is left as it is. Remove it and run this again to update it.")
        elif path.name == HAND_OUT:
            files[path], record = text, record._replace(hand_out=_checksum(text))
        else:
            files[path], record = text, record._replace(checksum=_checksum(text))
    if plan.like and (not plan.earlier or "like" in plan.changed):
        files[folder / LIKE] = like_text(plan.like)
    files[folder / RECORD] = record_text(record)  # last, so that it never tells of files that are not there

    stale = _recorded_files(folder, plan.earlier) - _recorded_files(folder, record) if plan.earlier else set()
    answers = _rescued_answers(folder, [*files, *stale])
    save_documents(
        {**answers, **files},
        [*([roster] if roster else []), *(plan.like.files if plan.like and like is not None else ())],
        force,
        are_yaml=True,
        folders=[*(folder / part for part in PARTS), *(path.parent for path in answers)],
        unedited=[folder / RECORD, *unedited],
        stale=stale,
    )
    if answers:
        note(f"answers that were filled in are kept as {listed(answers)}")
    return Text(_what_next(plan, record.students, drawn))


def _with_roster(plan: Plan, roster: Path | None, id_column: str) -> Record:
    """The record, with the class as it is to be. Only force takes anyone out."""
    record = plan.earlier._replace(settings=plan.settings) if plan.earlier else Record(plan.settings, {})
    if roster is None:
        if id_column:
            raise InputError("--id-column names a column of the roster", hint="add `--students FILE`")
        return record._replace(students=record.students or {ONE_PERSON: ""})
    numbers, names = read_roster(roster, id_column, record.id_column)
    record = enrolled(record, numbers, plan.force)._replace(id_column=id_column or record.id_column)
    if all(student == number and not names.get(student) for student, number in numbers.items()):
        note(f"the roster has no logins or email addresses, so only the system's numbers open {HAND_OUT}")
    newest = {student_key(student): each for student, each in (*record.other_names.items(), *names.items())}
    return record._replace(other_names={each: newest.get(student_key(each), []) for each in record.students})


def _files_for_all(plan: Plan, record: Record, worksheets: Mapping[str, Worksheet]) -> dict[Path, str]:
    """Every worksheet in one file to print; and for a class, in one file to post."""
    settings = plan.settings
    to_print = render_as(settings.pages, all_worksheets_page(worksheets))
    files = {_all_worksheets(plan.folder, settings): to_print}
    if list(worksheets) != [ONE_PERSON]:
        names = students_by_name({student: record.other_names.get(student, []) for student in worksheets})
        if shut_out := sorted(worksheets.keys() - names.values()):
            note(f"{listed(shut_out)} cannot open {HAND_OUT}, since each name of theirs is also another's")
        nameless = {student: each.page("", is_fillable=True) for student, each in worksheets.items()}
        salt = hashlib.sha256(f"salt {settings.seed}".encode()).hexdigest()[:32]  # so a rerun changes nothing
        files[plan.folder / HAND_OUT] = hand_out(nameless, names, salt)
    return files


def _drawer(plan: Plan) -> drawing.ProblemDrawer:
    settings = plan.settings
    if plan.like:
        draw = drawing.inputs_for(plan.like, settings.samples, settings.integers)
        return drawing.BestEffortDrawer(_as_asked(draw, plan), settings.decimals)
    sizes, activations = architecture(settings)
    if any(each.whole_row and size == 1 for each, size in zip(activations, sizes[1:], strict=True)):
        raise InputError("a softmax over one neuron always gives 1", hint="use sigmoid, or more neurons")
    way = drawing.in_whole_numbers if settings.integers else drawing.in_tenths
    drawer = drawing.BestEffortDrawer if settings.integers else drawing.ProblemDrawer
    return drawer(_as_asked(way(sizes, activations, settings.samples), plan), settings.decimals)


def _as_asked(draw: drawing.Draw, plan: Plan) -> drawing.Draw:
    settings = plan.settings
    if not settings.loss:
        return draw
    rate = float(settings.learning_rate) if settings.learning_rate else None
    backward = Backward(settings.backward, rate, not plan.like or plan.like.backward.update_bias)
    return drawing.with_loss(draw, loss_given(settings.loss), backward, settings.decimals)


def _problem(drawer: drawing.ProblemDrawer, student: str, plan: Plan) -> Trace:
    trace = drawer.problem(plan.settings.seed, student)
    return _named(trace_to_mark(Job(trace.network)) if plan.settings.loss else trace, student, plan)


def _earlier_problem(plan: Plan, student: str) -> Trace | None:
    """A student's problem as its file has it now, since the teacher may have changed it."""
    path, *_ = student_paths(plan.folder, student, "")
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


def _student_files(plan: Plan, student: str, trace: Trace, tasks: Worksheet, is_new: bool) -> dict[Path, str]:
    """The files to write for a student. Only force replaces an earlier problem's, and not its network."""
    settings = plan.settings
    decimals, is_html = settings.decimals, settings.pages == "html"
    focus = Focus(carried=decimals, full=True, picture=is_html)
    origin = f"The exercise of {student}."  # without the seed, from which everyone's could be drawn
    task = f"Answers of {student}. Put a number in place of each _, with {decimals} decimals."
    network, worksheet, sheet, solution = _paths(plan.folder, settings, student)
    writers: dict[Path, Callable[[], str]] = {
        worksheet: lambda: render_as(settings.pages, tasks.page(student, is_html)),
        sheet: lambda: blank_sheet(trace, [task], student),
        solution: lambda: render_as(settings.pages, explain_page(trace, totals_of(trace), focus)),
    }
    files = {path: write() for path, write in writers.items() if is_new or plan.force or not path.exists()}
    if is_new or plan.changes_notation:
        files[network] = network_files(trace.network, [origin]).text
    elif _is_filled_in(sheet):
        files.pop(sheet, None)
    return files


def _is_filled_in(sheet: Path) -> bool:
    """Whether a sheet has anything on it but what a blank one has."""
    lines = _TASK.sub("", decoded(sheet.read_bytes())).splitlines() if sheet.is_file() else []
    return not all(_BLANK_LINE.fullmatch(line) for line in lines)


def _rescued_answers(folder: Path, replaced: Collection[Path]) -> dict[Path, bytes]:
    """A copy, under a name that is still free, of each filled-in sheet that is to be replaced or removed."""
    copies = {}
    for sheet in replaced:
        if sheet.parent == folder / "sheets" and _is_filled_in(sheet):
            names = (folder / FILLED_IN / str(number) / sheet.name for number in count(1))
            copies[next(path for path in names if not path.exists())] = sheet.read_bytes()
    return copies


def _paths(folder: Path, settings: Settings, student: str) -> list[Path]:
    return student_paths(folder, student, SUFFIXES[settings.pages][0])


def _all_worksheets(folder: Path, settings: Settings) -> Path:
    return folder / f"{ALL_WORKSHEETS}{SUFFIXES[settings.pages][0]}"


def _recorded_files(folder: Path, record: Record) -> set[Path]:
    """The files that were written along with a record. No other is ever removed."""
    paths = {path for student in record.students for path in _paths(folder, record.settings, student)}
    if record.checksum:
        paths.add(_all_worksheets(folder, record.settings))
    if record.settings.like:
        paths.add(folder / LIKE)
    return paths


def _checksum(content: str | bytes) -> str:
    """Git and some editors change the ends of lines, which is no edit."""
    return hashlib.sha256(encoded(content).replace(b"\r\n", b"\n")).hexdigest()[:16]


def _unedited(plan: Plan) -> list[Path]:
    """The files of all worksheets that are still as they were written."""
    if not plan.earlier:
        return []
    to_print = _all_worksheets(plan.folder, plan.earlier.settings)
    checksums = {to_print: plan.earlier.checksum, plan.folder / HAND_OUT: plan.earlier.hand_out}
    return [path for path, old in checksums.items() if path.is_file() and _checksum(path.read_bytes()) == old]


def _note_twins(problems: Mapping[str, Trace]) -> None:
    first: dict[bytes, str] = {}
    sums = {name: b"".join(each.Z.tobytes() for each in trace.layers) for name, trace in problems.items()}
    twins = [f"{first[key]} = {name}" for name, key in sums.items() if first.setdefault(key, name) != name]
    if twins:
        note(f"some students have the same answers: {listed(twins, 4)}. More --samples make that rarer.")


def _what_next(plan: Plan, students: Collection[str], drawn: Sequence[str]) -> str:
    if list(students) == [ONE_PERSON]:
        network, worksheet, sheet, _ = map(str, _paths(plan.folder, plan.settings, ONE_PERSON))
        command = shlex.join(["check", network, sheet])
        return f"Work {worksheet}, fill in {sheet}, then run:\n  fwdcalc {command}\n"
    done = f"Wrote {counted(len(drawn), 'exercise')}. "
    if kept := len(students) - len(drawn):
        start = f"Added {listed(drawn)}, and kept" if drawn else "Nobody is new. Kept"
        done = f"{start} the {counted(kept, 'problem')} set before.\n"
    command = shlex.join(["grade", str(plan.folder), "FOLDER"])
    return f"{done}Post {HAND_OUT} or hand out worksheets/, then mark with:\n  fwdcalc {command}\n"
