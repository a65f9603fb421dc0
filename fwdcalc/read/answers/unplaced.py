"""Numbers that belong to no step. One that could be an answer holds the sheet for a person to look at."""

import re
from collections.abc import Sequence

import numpy as np

from fwdcalc.core.sheet import Review, Sheet
from fwdcalc.errors import listed, quoted
from fwdcalc.read.answers.cells import number_answer
from fwdcalc.read.answers.copies import Problem, are_among
from fwdcalc.read.text.pasted import Line

_POINTED = r"(?:(?<![\d.])\d+|(?<![^\s(\[-]))\.\d+(?:e-?\d{1,3})?%?"
DECIMAL = re.compile(rf"(- ?)?({_POINTED}|(?<![\w.,])(?:\d,\d\d+(?!,\d)|\d\d?%|\de-\d+))(?!\.?\d)")


def with_unplaced(sheet: Sheet, lines: Sequence[Line], problem: Problem) -> Sheet:
    """A copy of something given, or of an answer, is harmless. `lines` come after the first answer."""
    rows = [row for rows in sheet.steps.values() for row in rows]
    answers = [answer.value for row in rows for answer in row if answer and answer.value is not None]
    known = np.unique(np.concatenate([answers, problem.sizes, -problem.sizes, [0.5]]))  # 0.5 picks a class

    def is_a_copy(minus: str, digits: str) -> bool:
        answer = number_answer(digits.replace(",", "."))
        if not answer or answer.value is None:
            return False
        values = np.array(
            [answer.value, -answer.value] if minus == "- " else [-answer.value if minus else answer.value]
        )
        return bool(are_among(known, values, [answer.decimals or 0]).any())

    review = []
    for line in lines:
        strays = [quoted("".join(each)) for each in DECIMAL.findall(line.text) if not is_a_copy(*each)]
        reason = f"{listed(strays, 4)} could be an answer, but belongs to no step."
        review += [Review(reason, line.number)] if strays else []
    return sheet._replace(review=(*sheet.review, *dict.fromkeys(review)))
