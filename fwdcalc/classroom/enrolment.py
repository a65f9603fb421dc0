"""Bringing an exercise's students up to date with a roster."""

from collections.abc import Mapping

from fwdcalc.classroom.record import Record
from fwdcalc.core.sheet import student_key
from fwdcalc.errors import InputError, listed, note


def enrolled(record: Record, roster: Mapping[str, str], force: bool) -> Record:
    """The record with the roster's students, in its order. Only force takes out those who have left."""
    spelt = {student_key(student): student for student in record.students}  # as their files are named
    students = {spelt.get(student_key(student), student): number for student, number in roster.items()}
    gone = [student for student in record.students if student not in students]
    if gone and force:
        note(f"no longer on the roster, and removed: {listed(gone)}")
    elif gone:
        _refuse_second_problem(record, students, set(gone))
        note(f"no longer on the roster, but kept (--force removes them): {listed(gone)}")
    students = {student: number or record.students.get(student, "") for student, number in students.items()}
    return record._replace(students=students | {each: record.students[each] for each in gone if not force})


def _refuse_second_problem(record: Record, students: Mapping[str, str], gone: set[str]) -> None:
    """Another column of the same export would make everyone look new."""
    numbers = record.numbers
    for student, number in students.items():
        if (earlier := numbers.get(number)) in gone:
            hint = "give --id-column the column that has those IDs, or add --force to draw new problems"
            raise InputError(f"{student} has a problem already, under the ID {earlier}", hint=hint)
