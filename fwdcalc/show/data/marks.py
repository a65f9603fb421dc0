"""Marks for other programs to read: a sheet's as JSON or for Gradescope, and a class's as JSON or CSV."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from fwdcalc.classroom.gradebook import Student, hardest_steps
from fwdcalc.core.trace import Trace
from fwdcalc.marking.results import MarkedCell, Marks
from fwdcalc.show.data.passes import FORMAT, csv_rows
from fwdcalc.show.pages.grade import faults
from fwdcalc.show.pages.marked import cell_name, tally, true_text

_MAX_LISTED = 20  # cells under one of Gradescope's tests


def marks_json(marks: Marks, hide_answers: bool) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "passed": marks.passed,
        "score": marks.score,
        "max_score": marks.max_score,
        "cells": [_cell_json(cell, hide_answers) for cell in marks.cells],
        "mistakes": [
            {"id": mistake.id, "layer": layer, "message": mistake.message}
            for mistake in marks.mistakes
            for layer in mistake.layers
        ],
        "unexplained": marks.unexplained,
        "review": [each._asdict() for each in marks.review],
        "notes": [*marks.notes, *marks.for_teachers, *(() if hide_answers else marks.clues), *marks.offered],
    }


def gradescope_json(trace: Trace, marks: Marks, report: str, hide_answers: bool) -> dict[str, Any]:
    """A test for each step, under the whole report. Gradescope posts any score, so a held sheet gets none."""
    if marks.review:
        lead = "This sheet has no score until your teacher has looked at it."
        reasons = "\n".join([lead, *map(str, marks.review)])
        return gradescope_refusal("The sheet needs no review", reasons, marks.max_score)
    tests = []
    for quantity, group in groupby(marks.cells, lambda cell: cell.quantity):
        step = Marks(tuple(group))
        lines = [f"{tally(step.cells)}."]
        for cell in step.marked("wrong")[:_MAX_LISTED]:
            correction = "" if hide_answers else f", but it is {true_text(trace, cell)}"
            lines.append(f"{cell_name(trace, cell)}: you wrote {cell.given}{correction}.")
        passed = step.score == step.max_score and not step.marked("wrong")
        name = trace.network.notation.name(quantity)
        tests.append(_test(name, step.score, step.max_score, passed, "\n".join(lines)))
    return {"score": marks.score, "output": report, "output_format": "text", "tests": tests}


def gradescope_refusal(test: str, reason: str, max_score: int) -> dict[str, Any]:
    tests = [_test(test, 0, max_score, False, reason)]
    return {"score": 0, "output": reason, "output_format": "text", "tests": tests}


def _test(name: str, score: int, max_score: int, passed: bool, output: str) -> dict[str, Any]:
    marks = {"score": score, "max_score": max_score, "status": "passed" if passed else "failed"}
    return {"name": name, **marks, "output": output, "output_format": "text"}


def _cell_json(cell: MarkedCell, hide_answers: bool) -> dict[str, Any]:
    place = {"quantity": str(cell.quantity), "sample": cell.sample, "neuron": cell.neuron}
    if "input" in cell.quantity.step.axes:  # a weight belongs to no sample
        place |= {"sample": None, "input": cell.sample}
    true = {} if hide_answers else {"true": cell.true}
    return {**place, "given": cell.given, **true, "verdict": cell.verdict}


def gradebook_json(students: Sequence[Student], hide_answers: bool) -> dict[str, Any]:
    def row(student: Student) -> dict[str, Any]:
        fields = marks_json(student.marks or Marks(()), hide_answers)
        if student.marks is None:
            fields |= {"passed": False, "max_score": student.max_score}
        about = {"late": student.late, "matches": student.matches}
        return {"student": student.name, "error": student.error, **fields, **about}

    steps = [{"quantity": str(step), "students": count} for step, count in hardest_steps(students).items()]
    return {"format": FORMAT, "students": [row(student) for student in students], "hardest_steps": steps}


def gradebook_csv(students: Sequence[Student]) -> str:
    """`late`, `matches`, `review` and `notes` come last, and only in a class that has any."""
    marks = [student.marks or Marks(()) for student in students]
    extras = {
        "late": ["yes" if student.late else "" for student in students],
        "matches": ["; ".join(student.matches) for student in students],
        "review": [" ".join(map(str, each.review)) for each in marks],
        "notes": [" ".join(each.notes + each.for_teachers) for each in marks],
    }
    extras = {heading: cells for heading, cells in extras.items() if any(cells)}
    rows = [[*_row(student), *more] for student, *more in zip(students, *extras.values(), strict=True)]
    return csv_rows([["student", "score", "max_score", "passed", "mistakes", "error", *extras], *rows])


def _row(student: Student) -> list[object]:
    if marks := student.marks:
        passed = "yes" if marks.passed else "no"
        return [student.name, marks.score, marks.max_score, passed, "; ".join(faults(marks)), ""]
    return [student.name, "", student.max_score, "no", "", student.error]  # not marked is not zero
