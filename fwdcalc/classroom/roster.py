"""A class list: one ID on each line, or a table from a course system, a form or a spreadsheet."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from fwdcalc.classroom.folder import LONGEST_ID, can_name_a_file
from fwdcalc.classroom.systems import system_export
from fwdcalc.classroom.table import CsvFile, Row, read_table
from fwdcalc.core.sheet import student_key
from fwdcalc.errors import InputError, Place, listed, note, quoted

MAX_STUDENTS = 10_000
_MAX_TITLES = 20  # lines above the header

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_LIST_MARKS = re.compile(r"^([-*+•]|[0-9]+[.)]) +|`")  # of a list that was pasted from Markdown
_HAS_A_TIME = re.compile(r"[0-9]:[0-9]{2}")
_CODE = re.compile(r"[^\W\d]*[-.]?[0-9][-\w.]*")  # such as 20260001 or s17


def _bare(heading: str) -> str:
    """A heading without case, accents, spaces or punctuation: `E-Mail` is `email`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading.casefold()))


def _words(text: str) -> frozenset[str]:
    return frozenset(map(_bare, text.split(",")))


# What a heading says its column holds, in the languages that fwdcalc knows.
_IDS = _words("id, student id")
_OTHER_IDS = _words(
    "student number, student no, student nr, id number, user id, username, login, login id, netid, sid,"
    "sis user id, sis login id, org defined id, matriculation number, registration number,"
    "roll number, roll no, candidate number, Matrikelnummer, Matrikelnr, Matr.-Nr., ID-Nummer, Benutzername,"
    "Anmeldename, Kennung, numéro étudiant, numéro d'étudiant, n° étudiant, numéro d'identification,"
    "identifiant, matricule, matrícula, número de estudiante, número de ID, número de aluno, identificador,"
    "usuario, matricola, studentnummer, opiskelijanumero, numer albumu, nr indeksu, öğrenci no,"
    "öğrenci numarası, логин, 学号, 學號, 学籍番号, 学生番号, 학번, الرقم الجامعي"
)
_NOT_IDS = _words(
    "student, students, name, names, full name, student name, first name, last name, surname, email, emails,"
    "email address, mail, user, section, group, timestamp,"
    "identifier, Vorname, Nachname, E-Mail-Adresse, nom, prénom,"
    "courriel, adresse de courriel, étudiant, nombre, apellidos, correo, correo electrónico, estudiante,"
    "alumno, nome, cognome, aluno, naam, имя, фамилия, студент, 姓名, 邮箱, 氏名, 名前, メールアドレス, 이름"
)
_KNOWN = _IDS | _OTHER_IDS | _NOT_IDS


class Roster(NamedTuple):
    numbers: dict[str, str]  # each student's ID, with the course system's number if this is its export
    other_names: dict[str, list[str]]  # their logins, addresses and student numbers


def read_roster(path: Path, id_column: str = "", earlier_column: str = "") -> Roster:
    """Read a class list.

    The `earlier_column` serves for `id_column` in a roster that has it.
    """
    table = read_table(path)
    entries = _entries(table, id_column, earlier_column) if table.rows else []
    first_rows: dict[str, Row] = {}
    for student, _, row in entries:
        _refuse_unsafe(student, table.place(row))
        if (first := first_rows.setdefault(student_key(student), row)) is not row:
            detail = f"it is first given on line {first.line}, and letter case does not count"
            raise InputError(f"the ID {quoted(student)} is repeated", table.place(row), detail=detail)
    if not entries:
        raise InputError("the roster has no students", Place(table.name), hint="put one ID on each line")
    if len(entries) > MAX_STUDENTS:
        raise InputError(f"the roster is over the limit of {MAX_STUDENTS:,} students", Place(table.name))
    return Roster({student: number for student, number, _ in entries}, _other_names(table, entries))


def _other_names(table: CsvFile, entries: list[tuple[str, str, Row]]) -> dict[str, list[str]]:
    """Any email address, and what is headed as a login or a student number. A plain list tells of none."""
    if all(len(row.cells) <= 1 for row in table.rows):
        return {}
    _, _, first_row = entries[0]
    above = (row for row in table.rows[:_MAX_TITLES] if row.line < first_row.line)
    known = _OTHER_IDS | {"studentid"}
    columns = {column for row in above for column, heading in enumerate(row.cells) if _bare(heading) in known}

    def names_in(row: Row, student: str) -> list[str]:
        cells = (cell for column, cell in enumerate(row.cells) if column in columns or _EMAIL.fullmatch(cell))
        return [cell for cell in dict.fromkeys(cells) if cell not in ("", student) and cell.isprintable()]

    return {student: names_in(row, student) for student, _, row in entries}


def students_by_name(names: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The student whom each ID or other name stands for, in lower case. A shared name stands for none."""
    owners = defaultdict(set)
    for student, others in names.items():
        for name in (student, *others):
            owners[unicodedata.normalize("NFKC", name).strip().lower()].add(student)
    return {name: students.pop() for name, students in owners.items() if len(students) == 1}


def _entries(table: CsvFile, id_column: str, earlier_column: str) -> list[tuple[str, str, Row]]:
    """Each student's ID, number and row."""
    if not id_column and any(_column(row, earlier_column) is not None for row in table.rows[:_MAX_TITLES]):
        id_column = earlier_column
    if export := system_export(table):
        column = column_named(table, export.header, id_column) if id_column else export.number_column
        is_number = column == export.number_column
        return [(number if is_number else row.cell(column), number, row) for number, row in export.students]
    column, rows = _chosen_column(table, id_column) if id_column else _evident_column(table)
    ids = [_LIST_MARKS.sub("", row.cell(column)) for row in rows]
    for edge in [0, -1] if len(rows) < len(table.rows) else [-1]:  # with no header, the first may be a title
        if len(rows) > 2 and _is_no_student(ids, rows, edge):
            hint = "remove a row of totals or units; or if it is a student's, move it between two others"
            message = f"{quoted(ids[edge])} is unlike the other IDs"
            raise InputError(message, table.place(rows[edge]), hint=hint)
    return [(student, "", row) for student, row in zip(ids, rows, strict=True)]


def _is_no_student(ids: list[str], rows: list[Row], edge: int) -> bool:
    """Whether only the rows at one end have words for IDs; or one has no digit there, and odd cells too."""
    words = [each for each in ids if " " in each or not re.search(r"[0-9@]|^[a-z]|^$", each)]
    bare = [each for each in ids if each and not _looks_like_an_id(each)]
    others = [[cell for cell in row.cells if cell != own] for own, row in zip(ids, rows, strict=True)]
    kinds = [[cell and _looks_like_an_id(cell) for cell in cells] for cells in others]
    are_at_the_end = words == (ids[-len(words) :] if edge else ids[: len(words)])
    is_odd = bare == [ids[edge]] and kinds.count(kinds[edge]) == 1
    return is_odd or (are_at_the_end and 0 < len(words) <= len(ids) - 2)


def column_named(table: CsvFile, header: Row, name: str) -> int:
    column = _column(header, name)
    if column is None:
        hint = f"give --id-column {listed(map(quoted, header.cells), 12, 'or')}, or a column's number"
        raise InputError(f"no one column is headed {quoted(name)}", table.place(header), hint=hint)
    return column


def _column(header: Row, name: str) -> int | None:
    """Find a column by its heading, or by its number from 1."""
    if re.fullmatch(r"[0-9]{1,5}", name):
        return int(name) - 1 if 1 <= int(name) <= len(header.cells) else None
    found = [column for column, cell in enumerate(header.cells) if cell and _bare(cell) == _bare(name) != ""]
    return found[0] if len(found) == 1 else None


def _chosen_column(table: CsvFile, name: str) -> tuple[int, list[Row]]:
    """The column, and the students' rows. With only its number to go by, there may be no header."""
    top = table.rows[:_MAX_TITLES]
    named = (row for row in top if not name.isdecimal() and _column(row, name) is not None)
    header = next(named, _known_header(table))
    column = column_named(table, header or top[0], name)
    if header or _stands_out([row.cell(column) for row in table.rows]):
        return column, _rows_under(table, header or top[0])
    if not _looks_like_an_id(first := top[0].cell(column)):
        note(f"{quoted(first)} is read as a student. If it is a heading, give it to --id-column.")
    return column, table.rows


def _evident_column(table: CsvFile) -> tuple[int, list[Row]]:
    header, rows = _known_header(table), table.rows
    if not header and all(len(row.cells) == 1 for row in rows):
        return 0, _plain_list(table)
    if header:
        rows = _rows_under(table, header)
        columns = [[row.cell(column) for row in rows] for column in range(len(header.cells))]
        candidates = _id_columns(header, columns) if len(columns) > 1 else [0]
        if len(candidates) == 1:
            return candidates[0], rows
    if len(rows) == 1 and not header:
        raise InputError("the roster has only one line", table.place(rows[0]), hint="put one ID on each line")
    header = header or table.from_header[0]
    message = "it is not certain which column of the roster holds the students' IDs"
    hint = f"add --id-column with {listed(map(quoted, header.cells), 12, 'or')}, or with a column's number"
    raise InputError(message, table.place(header), hint=hint)


def _known_header(table: CsvFile) -> Row | None:
    """The first row with a known heading. Only `id` is sure enough to pass over lines that could be IDs."""
    top = table.rows[:_MAX_TITLES]
    widest = max(len(row.cells) for row in top)
    first = next(row for row in top if len(row.cells) > 1 or widest == 1)
    with_id = next((row for row in top if _IDS & set(map(_bare, row.cells))), None)
    return with_id or (first if _KNOWN & set(map(_bare, first.cells)) else None)


def _rows_under(table: CsvFile, header: Row) -> list[Row]:
    rows = [row for row in table.rows if row.line > header.line]
    for row in rows:
        if len(row.cells) > len(header.written):
            hint = f"put quotes around a cell that has {quoted(table.separator)} in it"
            raise InputError("this row has more cells than the header", table.place(row), hint=hint)
    return rows


def _id_columns(header: Row, columns: list[list[str]]) -> list[int]:
    """The columns most like IDs: headed `id`; else headed as another ID; else full of addresses."""
    is_form = any(cells and all(map(_HAS_A_TIME.search, cells)) for cells in columns)
    first = int(is_form and _counts_up(columns[0]))  # a form's `ID` counts its responses
    headings = dict(enumerate(map(_bare, header.cells[first:]), first))
    for names in ({"id"}, _IDS, _OTHER_IDS):
        found = [column for column, heading in headings.items() if heading in names]
        if found := [column for column in found if any(columns[column]) or names is not _OTHER_IDS]:
            return found
    emails = [column for column, cells in enumerate(columns) if all(map(_EMAIL.fullmatch, cells))]
    has_codes = any(len(set(cells)) == len(cells) and all(map(_CODE.fullmatch, cells)) for cells in columns)
    return [] if has_codes else emails


def _counts_up(cells: list[str]) -> bool:
    """Some responses may have been deleted, and the rest sorted."""
    return all(re.fullmatch(r"[0-9]{1,5}", cell) and int(cell) <= 100 + 2 * len(cells) for cell in cells)


def _plain_list(table: CsvFile) -> list[Row]:
    """The students of a single column, whose first line may be a heading that is not known."""
    first, *rest = cells = [row.cell(0) for row in table.rows]
    if "  " in cells[-1]:
        hint = "put commas or tabs between them"
        raise InputError("these columns are lined up with spaces", table.place(table.rows[-1]), hint=hint)
    if _stands_out(cells) and not re.fullmatch("[a-z]+", first):  # which is a login, such as ada
        if not all(cell.isdecimal() or _EMAIL.fullmatch(cell) for cell in rest):
            hint = f"if it is a heading, add --id-column {quoted(first)}; if not, put a line `id` above it"
            raise InputError("this could be a heading or a student", table.place(table.rows[0]), hint=hint)
        note(f"{quoted(first)} is read as a heading. If it is a student, put a line `id` above it.")
        return table.rows[1:]
    if _stands_out(cells) and len(rest) > 1:
        note(f"{quoted(first)} is read as a student. If it is a heading, give it to --id-column.")
    return table.rows


def _stands_out(cells: list[str]) -> bool:
    """Whether the first is mere words, above IDs."""
    return len(cells) > 1 and not _looks_like_an_id(cells[0]) and all(map(_looks_like_an_id, cells[1:]))


def _looks_like_an_id(cell: str) -> bool:
    return bool(re.search(r"[0-9@]", cell))


def _refuse_unsafe(student: str, place: Place) -> None:
    if not student:
        raise InputError("this row has no ID", place, hint="fill it in, or pick another with --id-column")
    if re.search("[\ufffd\udc80-\udcff]", student):
        raise InputError("this ID is not UTF-8 text", place, hint="save the roster as CSV in UTF-8")
    if not can_name_a_file(student):
        hint = f'leave out /\\:*?"<>| and a first dot, keep to {LONGEST_ID} letters, and avoid aux and nul'
        message = f"the ID {quoted(student)} cannot be a file's name on every system"
        raise InputError(message, place, hint=hint)
