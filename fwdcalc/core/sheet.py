"""An answer sheet: what a person wrote for some of the steps of a pass."""

import unicodedata
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.expression import Expression
from fwdcalc.core.steps import Quantity


class Answer(NamedTuple):
    """One number as typed. The digits matter: 0.650 claims more than 0.65."""

    text: str
    value: float | None  # None for a blank, or a cell that cannot be read; inf and nan are values
    decimals: int | None = None  # None for a fraction, which is exact
    line: int = 0  # of the sheet, if that was read as text

    @property
    def exactness(self) -> int:
        """Its decimals, with more for a fraction than any number has, and fewer where there is no value."""
        return -999 if self.value is None else 999 if self.decimals is None else self.decimals

    def agrees_with(self, other: "Answer") -> bool:
        """Whether the two are equal, or the shorter is a rounding of the longer, or one is blank."""
        if self.value is None or other.value is None or self.text == other.text:
            return True
        unit = 10.0 ** -max(0, min(self.exactness, other.exactness, 300))
        return abs(self.value - other.value) <= (0 if self.exactness == other.exactness else 0.500001 * unit)

    @property
    def is_unread(self) -> bool:
        """Whether something was written that is no number."""
        return self.value is None and self.text not in ("_", "null")


Answers = list[list[Answer | None]]  # [sample][neuron]; None where nothing was asked


class Review(NamedTuple):
    """A reason why a person must look at a sheet before its marks count."""

    reason: str
    line: int | None = None  # of the sheet, if it is about one

    def __str__(self) -> str:
        return f"Line {self.line}: {self.reason}" if self.line else self.reason


Address = tuple[Quantity, int, int]  # of a cell: its step, its sample and its neuron, counted from 0


class Calculation(NamedTuple):
    """Arithmetic that a person wrote on the way to a cell. They hold each side equal to the next."""

    cell: Address
    sides: tuple[Expression, ...]
    lines: tuple[int, ...]  # of each side
    in_full: Expression | None = None  # the first side, with the calculations that fed it put in


class SheetLine(NamedTuple):
    """A line that has answers or unplaced numbers, as it was typed."""

    number: int
    text: str
    unplaced: tuple[str, ...] = ()


class Sheet(NamedTuple):
    steps: dict[Quantity, Answers]  # each in the shape of its step; the value of a class is its number
    student: str = ""  # the ID that the sheet itself gives
    notes: tuple[str, ...] = ()  # on how it was read
    review: tuple[Review, ...] = ()
    working: tuple[Calculation, ...] = ()
    lines: tuple[SheetLine, ...] = ()


def answer_values(answers: Answers) -> Matrix:
    """The answers as a matrix, with NaN where there is no value."""
    return np.array([[answer and answer.value for answer in row] for row in answers], dtype=float)


def student_key(name: str) -> str:
    """An ID as it is compared. File systems and people change its letter case, and how accents are stored."""
    return unicodedata.normalize("NFC", name).casefold()
