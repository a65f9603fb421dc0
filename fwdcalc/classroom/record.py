"""What an exercise folder remembers: its settings and its students, in a small YAML file."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from fwdcalc.classroom.folder import RECORD
from fwdcalc.core.activations import Activation
from fwdcalc.errors import InputError, Place, quoted
from fwdcalc.read.files import MEGABYTE, open_file, read_limited
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import Node

RECORD_FORMAT = 1
MAX_RECORD_BYTES = 16 * MEGABYTE
_RESTORE = "put it back as `fwdcalc exercise` wrote it"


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


DRAWING = ("sizes", "activation", "like", "integers", "samples", "decimals", "seed")  # decide the numbers


class Record(NamedTuple):
    settings: Settings
    students: dict[str, str]  # whose files `exercise` wrote; each with the course system's number, if known
    id_column: str = ""
    checksum: str = ""  # of all-worksheets as it was written, which tells whether it has been edited

    @property
    def numbers(self) -> dict[str, str]:
        """The student for each of the course system's numbers."""
        return {number: student for student, number in self.students.items() if number}


def option_name(setting: str) -> str:
    return {"sizes": "SIZES", "pages": "--format"}.get(setting, f"--{setting}")


def shape_settings(sizes: Iterable[int], activations: Iterable[Activation]) -> dict[str, Any]:
    """Sizes and activations as they would be typed: `2-3-1`, and `leaky_relu:0.2,softmax`."""
    names = [
        each.formula if each.is_own else ":".join([each.name, *map(repr, each.settings.values())])
        for each in activations
    ]
    activation = ",".join(names if len(set(names)) > 1 else names[:1])
    return {"sizes": "-".join(map(str, sizes)), "activation": activation}


def record_text(record: Record) -> str:
    lines = [
        "# Written by `fwdcalc exercise`, which takes from here each option that it is not given.",
        f"format: {RECORD_FORMAT}",
        *(f"{key}: {_written(value)}" for key, value in record.settings._asdict().items() if value != ""),
    ]
    lines += [f"id_column: {_written(record.id_column)}"] * bool(record.id_column)
    lines.append(f"checksum: {_written(record.checksum)}  # of all-worksheets, to tell if it was edited")
    lines.append("students:  # each with the course system's number for them, if the roster gave one")
    for student, number in record.students.items():
        lines.append(f"  {_written(student)}: {number and _written(number)}".rstrip())
    return "\n".join(lines) + "\n"


def _written(value: object) -> str:
    """JSON is YAML too, and plain words need no quotes."""
    is_plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w@.,-]*|[0-9]{1,3}(-[0-9]+)+", value)
    is_a_keyword = str(value).lower() in ("null", "true", "false", "yes", "no", "on", "off")
    return str(value) if is_plain and not is_a_keyword else json.dumps(value, ensure_ascii=False)


def read_record(folder: Path) -> Record | None:
    path = folder / RECORD
    if not path.is_file():
        return None
    with open_file(path) as stream:
        return _record(YamlFile(read_limited(stream, str(path), MAX_RECORD_BYTES), str(path)))


def _record(file: YamlFile) -> Record:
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
        if key not in fields and key != "like":
            raise InputError(f"the record has no `{key}`", Place(file.name), hint=_RESTORE)
    values = {key: _value(file, key, fields[key]) for key in Settings._fields if key in fields}
    students = file.pairs(fields["students"], "`students`")
    return Record(
        Settings(**values),
        {_student(file, student): file.text(number, "a student's number") for student, number in students},
        **{key: file.text(fields[key], f"`{key}`") for key in ("id_column", "checksum") if key in fields},
    )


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
