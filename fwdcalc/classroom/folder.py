"""An exercise's folder: where it keeps each student's files, and its record of the settings and the class."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from fwdcalc.core.sheet import student_key
from fwdcalc.errors import InputError, Place, listed, note, quoted
from fwdcalc.read.files import MEGABYTE, open_file, read_limited
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import Node

PARTS = ("networks", "worksheets", "sheets", "solutions")
RECORD, LIKE, ALL_WORKSHEETS = "exercise.yaml", "like.yaml", "all-worksheets"
HAND_OUT = "hand-out.html"
FILLED_IN = "filled-in"  # where answers are kept when their sheet makes way for a new one
LONGEST_ID = 100  # bytes
RECORD_FORMAT = 1
MAX_RECORD_BYTES = 16 * MEGABYTE
_OPTIONAL = ("like", "loss", "backward", "learning_rate", "id_column")  # in a record only if they are set
_TEXTS = ("id_column", "checksum", "hand_out")
_RESTORE = "put it back as `fwdcalc exercise` wrote it"

# Files are handed out to students' own machines, so Windows's rules hold everywhere.
_NO_FILE_NAME = re.compile(r'^\.|[/\\:*?"<>|]|^(con|prn|aux|nul|(com|lpt)[1-9¹²³]) *(?=\.|$)', re.IGNORECASE)


class Settings(NamedTuple):
    """The options of `exercise`, as they would be typed."""

    sizes: str = ""
    activation: str = "sigmoid"
    like: str = ""  # the name of the folder's own copy of that network
    integers: bool = False
    samples: int = 2
    decimals: int = 4
    seed: int = 0
    notation: str = "XW"
    symbols: str = "Z,A"
    pages: str = "markdown"  # --format
    loss: str = ""
    backward: bool = False
    learning_rate: str = ""


class Record(NamedTuple):
    settings: Settings
    students: dict[str, str]  # whose files `exercise` wrote; each with the course system's number, if known
    id_column: str = ""
    checksum: str = ""  # of all-worksheets as it was written, which tells whether it has been edited
    hand_out: str = ""  # and that of the hand-out
    other_names: Mapping[str, list[str]] = {}  # by which each student can open it

    @property
    def numbers(self) -> dict[str, str]:
        """The student for each of the course system's numbers."""
        return {number: student for student, number in self.students.items() if number}


def student_paths(folder: Path, student: str, page_suffix: str) -> list[Path]:
    """A student's file in each part of the folder."""
    suffixes = (".yaml", page_suffix, ".yaml", page_suffix)
    return [folder / part / f"{student}{suffix}" for part, suffix in zip(PARTS, suffixes, strict=True)]


def student_networks(folder: Path) -> dict[str, Path]:
    """Each student's network; none if this is no exercise folder."""
    return {path.stem: path for path in (folder / "networks").glob("*.yaml") if not path.name.startswith(".")}


def own_files(folder: Path) -> list[Path]:
    """The files and folders that `exercise` writes there."""
    named = (folder / name for name in (*PARTS, RECORD, LIKE, HAND_OUT, FILLED_IN))
    return [*named, *folder.glob(f"{ALL_WORKSHEETS}.*")]


def can_name_a_file(student: str) -> bool:
    return student.isprintable() and len(student.encode()) <= LONGEST_ID and not _NO_FILE_NAME.search(student)


def harmless_name(text: str) -> str:
    """One part of a path, made from text that a student may have chosen.

    Moodle splits a name at each `_` to find the student's number, so that must never be put in.
    """
    text = _NO_FILE_NAME.sub("-", "".join(each if each.isprintable() else " " for each in text))
    return text.encode()[-2 * LONGEST_ID :].decode(errors="ignore").lstrip(".") or "-"


def enrolled(record: Record, roster: Mapping[str, str], force: bool) -> Record:
    """The record with the roster's students, in its order. Only force takes out those who have left."""
    spelt = {student_key(student): student for student in record.students}  # as their files are named
    students = {spelt.get(student_key(student), student): number for student, number in roster.items()}
    gone = [student for student in record.students if student not in students]
    if gone and force:
        note(f"no longer on the roster, and removed: {listed(gone)}")
    elif gone:
        had = {number: student for number, student in record.numbers.items() if student in gone}
        for student, number in students.items():
            if earlier := had.get(number):  # another column of the same export would make everyone look new
                hint = "give --id-column the column that has those IDs, or add --force to draw new problems"
                raise InputError(f"{student} has a problem already, under the ID {earlier}", hint=hint)
        note(f"no longer on the roster, but kept (--force removes them): {listed(gone)}")
    students = {student: number or record.students.get(student, "") for student, number in students.items()}
    return record._replace(students=students | {each: record.students[each] for each in gone if not force})


def record_text(record: Record) -> str:
    """Each value is written as JSON, which is YAML too."""
    written = json.JSONEncoder(ensure_ascii=False).encode
    fields = {"format": RECORD_FORMAT, **record.settings._asdict(), "id_column": record.id_column}
    lines = [
        "# Written by `fwdcalc exercise`, which takes from here each option that it is not given.",
        *(f"{key}: {written(value)}" for key, value in fields.items() if value or key not in _OPTIONAL),
        f"checksum: {written(record.checksum)}  # of all-worksheets, to tell if it was edited",
        *[f"hand_out: {written(record.hand_out)}"] * bool(record.hand_out),
        "students:  # each with the course system's number for them, if the roster gave one",
        *(f"  {written(student)}: {written(number)}" for student, number in record.students.items()),
    ]
    names = [f"  {written(student)}: {written(each)}" for student, each in record.other_names.items() if each]
    lines += ["other_names:  # by which each can open the hand-out", *names] * bool(names)
    return "\n".join(lines) + "\n"


def read_record(folder: Path) -> Record | None:
    path = folder / RECORD
    if not path.is_file():
        return None
    with open_file(path) as stream:
        file = YamlFile(read_limited(stream, str(path), MAX_RECORD_BYTES), str(path))
    pairs = {key.text: node for key, node in file.pairs(file.root, "the record")} if file.root else {}
    found = file.text(pairs["format"], "`format`") if "format" in pairs else ""
    if not file.root or not found.isdecimal():
        hint = "move it away, or use another folder"
        raise InputError("this is not the record of an exercise", Place(file.name), hint=hint)
    if found != str(RECORD_FORMAT):
        message = f"this record has format {found}, but this fwdcalc reads format {RECORD_FORMAT}"
        raise file.error(pairs["format"], message, hint="upgrade fwdcalc")

    fields = file.fields(file.root, "the record", ("format", *Settings._fields, *Record._fields[1:]))
    for key in (*Settings._fields, "students"):
        if key not in fields and key not in _OPTIONAL:
            raise InputError(f"the record has no `{key}`", Place(file.name), hint=_RESTORE)
    values = {key: _value(file, key, fields[key]) for key in Settings._fields if key in fields}
    students = file.pairs(fields["students"], "`students`")
    numbers = {_student(file, name): file.text(number, "a student's number") for name, number in students}
    others = {key: file.text(fields[key], f"`{key}`") for key in _TEXTS if key in fields}
    lists = file.pairs(fields["other_names"], "`other_names`") if "other_names" in fields else []
    other_names = {student.text: list(file.names(node, "other_names")) for student, node in lists}
    return Record(Settings(**values), numbers, **others, other_names=other_names)


def _value(file: YamlFile, key: str, node: Node) -> Any:
    text, kind = file.text(node, f"`{key}`"), type(Settings._field_defaults[key])
    if kind is str:
        return text
    if not re.fullmatch("true|false" if kind is bool else "0|[1-9][0-9]{0,3999}", text):
        wanted = "true or false" if kind is bool else "a whole number"
        raise file.error(node, f"`{key}` must be {wanted}, but it is {quoted(text)}", hint=_RESTORE)
    return json.loads(text)


def _student(file: YamlFile, node: Node) -> str:
    student = file.text(node, "a student's ID")
    if not student or re.search(r"^\.|[/\\:\0]", student):
        raise file.error(node, f"the ID {quoted(student)} cannot be a file's name", hint=_RESTORE)
    return student
