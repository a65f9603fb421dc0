"""What `exercise` writes in its folder, what it leaves alone, and what it removes."""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping
from itertools import count
from pathlib import Path

from fwdcalc.api.exercise_settings import PAGE_SUFFIXES, Plan, like_text
from fwdcalc.classroom.folder import ALL_WORKSHEETS, FILLED_IN, LIKE, student_paths
from fwdcalc.core.totals import totals_of
from fwdcalc.core.trace import Trace
from fwdcalc.errors import note
from fwdcalc.exporters.network_file import blank_sheet, network_files
from fwdcalc.read.files import decoded
from fwdcalc.show.formats import render_as
from fwdcalc.show.pages.explain import Focus, explain_page
from fwdcalc.show.pages.worksheet import all_worksheets_page, worksheet_page

_TASK = re.compile(r"\A# Answers of .*?decimals\.", re.DOTALL)
_BLANK_LINE = re.compile(r"student:.*|(\w+:)?[-\s\[\]_,]*(# (sample|neuron) [0-9]+)?")


def student_files(
    folder: Path, plan: Plan, student: str, trace: Trace, is_new: bool, force: bool
) -> dict[Path, str]:
    """The files to write for a student. Only force replaces an earlier problem's, and not its network."""
    settings, samples = plan.settings, len(trace.X)
    focus = Focus(carried=settings.decimals, full=True, picture=settings.pages == "html")
    origin = f"The exercise of {student}."  # without the seed, from which everyone's could be drawn
    task = f"Answers of {student}. Put a number in place of each _, with {settings.decimals} decimals."
    network, worksheet, sheet, solution = student_paths(folder, student, PAGE_SUFFIXES[settings.pages])
    writers: dict[Path, Callable[[], str]] = {
        worksheet: lambda: render_as(settings.pages, worksheet_page(trace, student, settings.decimals)),
        sheet: lambda: blank_sheet(trace.network, samples, [task], student),
        solution: lambda: render_as(settings.pages, explain_page(trace, totals_of(trace), focus)),
    }
    files = {path: write() for path, write in writers.items() if is_new or force or not path.exists()}
    if is_new or plan.changes_notation:
        files[network] = network_files(trace.network, [origin]).text
    elif is_filled_in(sheet):
        files.pop(sheet, None)
    return files


def is_filled_in(sheet: Path) -> bool:
    """Whether a sheet has anything on it but what a blank one has."""
    lines = _TASK.sub("", decoded(sheet.read_bytes())).splitlines() if sheet.is_file() else []
    return not all(_BLANK_LINE.fullmatch(line) for line in lines)


def rescued_answers(folder: Path, replaced: Collection[Path]) -> dict[Path, bytes]:
    """A copy, under a name that is still free, of each filled-in sheet that is to be replaced or removed."""
    copies = {}
    for sheet in replaced:
        if sheet.parent == folder / "sheets" and is_filled_in(sheet):
            names = (folder / FILLED_IN / str(number) / sheet.name for number in count(1))
            copies[next(path for path in names if not path.exists())] = sheet.read_bytes()
    return copies


def shared_files(folder: Path, plan: Plan, problems: Mapping[str, Trace], force: bool) -> dict[Path, str]:
    """Everyone's worksheets in one file, unless that was edited; and a copy of a new `--like`."""
    settings, path = plan.settings, all_worksheets(folder, plan.settings.pages)
    files = {}
    if plan.earlier and path.exists() and not force and path not in unedited(folder, plan):
        note(f"{path} was edited, so it is left as it is. Remove it and run this again to update it.")
    else:
        files[path] = render_as(settings.pages, all_worksheets_page(problems, settings.decimals))
    if plan.like and (not plan.earlier or "like" in plan.changed):
        files[folder / LIKE] = like_text(plan.like)
    return files


def all_worksheets(folder: Path, pages: str) -> Path:
    return folder / f"{ALL_WORKSHEETS}{PAGE_SUFFIXES[pages]}"


def checksum(content: bytes) -> str:
    """Git and some editors change the ends of lines, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def unedited(folder: Path, plan: Plan) -> list[Path]:
    """The file of all worksheets, if it is still as it was written."""
    if not plan.earlier:
        return []
    path = all_worksheets(folder, plan.earlier.settings.pages)
    return [path] if path.is_file() and checksum(path.read_bytes()) == plan.earlier.checksum else []


def stale_files(folder: Path, plan: Plan, students: Collection[str]) -> set[Path]:
    """The files that an earlier run wrote, and that have no place in the folder now."""
    if not plan.earlier:
        return set()

    def written(pages: str, students: Collection[str], has_all: bool, has_like: bool) -> set[Path]:
        paths = {path for each in students for path in student_paths(folder, each, PAGE_SUFFIXES[pages])}
        return {*paths, *[all_worksheets(folder, pages)] * has_all, *[folder / LIKE] * has_like}

    earlier = plan.earlier
    was = earlier.settings
    before = written(was.pages, earlier.students, bool(earlier.checksum), bool(was.like))
    return before - written(plan.settings.pages, students, True, bool(plan.like))
