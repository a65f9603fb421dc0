"""Where an exercise folder keeps each student's files, and which IDs can name one."""

import re
from pathlib import Path

PARTS = ("networks", "worksheets", "sheets", "solutions")
RECORD, LIKE, ALL_WORKSHEETS = "exercise.yaml", "like.yaml", "all-worksheets"
FILLED_IN = "filled-in"  # where answers are kept when their sheet makes way for a new one
LONGEST_ID = 100  # bytes

# Files are handed out to students' own machines, so Windows's rules hold everywhere.
_NO_FILE_NAME = re.compile(r'^\.|[/\\:*?"<>|]|^(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(?=\.|$)', re.IGNORECASE)


def student_paths(folder: Path, student: str, page_suffix: str) -> list[Path]:
    """A student's file in each part of the folder."""
    suffixes = (".yaml", page_suffix, ".yaml", page_suffix)
    return [folder / part / f"{student}{suffix}" for part, suffix in zip(PARTS, suffixes, strict=True)]


def student_networks(folder: Path) -> dict[str, Path]:
    """Each student's network; none if this is no exercise folder."""
    return {path.stem: path for path in (folder / "networks").glob("*.yaml") if not path.name.startswith(".")}


def own_files(folder: Path) -> list[Path]:
    """The files and folders that `exercise` writes there."""
    named = (folder / name for name in (*PARTS, RECORD, LIKE, FILLED_IN))
    return [*named, *folder.glob(f"{ALL_WORKSHEETS}.*")]


def can_name_a_file(student: str) -> bool:
    return student.isprintable() and len(student.encode()) <= LONGEST_ID and not _NO_FILE_NAME.search(student)


def harmless_name(text: str) -> str:
    """One part of a path, made from text that a student may have chosen.

    Moodle splits a name at each `_` to find the student's number, so that must never be put in.
    """
    text = _NO_FILE_NAME.sub("-", "".join(each if each.isprintable() else " " for each in text))
    return text.encode()[-2 * LONGEST_ID :].decode(errors="ignore").lstrip(".") or "-"
