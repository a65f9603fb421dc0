"""The rules of a marking, and what comes out of one."""

from typing import Literal, NamedTuple

from fwdcalc.core.sheet import Review, SheetLine
from fwdcalc.core.steps import Quantity
from fwdcalc.core.trace import Trace

Verdict = Literal["right", "rounded", "carried", "wrong", "missing"]
Require = Literal["finished", "given", "output", "all"]  # `finished` is what is given, and the output


class Rules(NamedTuple):
    require: Require = "given"
    min_decimals: int = 2  # a value with fewer is read as padded with zeros
    tolerance: float = 0.0  # anything this near the true value is accepted too
    strict: bool = False  # only `right` is accepted
    sample: int | None = None  # the answers are about this sample alone, so no other is required
    neuron: int | None = None  # the answers are about this neuron alone
    asked_decimals: int | None = None  # by the exercise; a sheet with fewer loses one mark
    is_exercise: bool = False  # `exercise` wrote the network, so its file cannot be at fault
    hide_answers: bool = False  # no message may give a true value
    has_boxes: bool = False  # each value was typed in a box of its own, so no step can be transposed
    asks_for_gradients: bool = True  # if the pass has any; or else the sheet went on to them unasked


class MarkedCell(NamedTuple):
    quantity: Quantity
    sample: int  # from 1, as is the neuron; of a weight, its input
    neuron: int
    given: str | None  # as typed
    true: float  # of a class, its number
    verdict: Verdict
    score: int | None  # None if the cell is not required
    line: int = 0  # of the sheet, if it was read from a file


class Mistake(NamedTuple):
    id: str
    layers: tuple[int, ...]  # one, or each layer in which it was repeated
    what: str  # a sentence on what was done, which quotes a true value only if the rules allow
    advice: str

    @property
    def message(self) -> str:
        return f"{self.what} {self.advice}"


class Marks(NamedTuple):
    cells: tuple[MarkedCell, ...]  # in the order of the pass
    causes: tuple[tuple[Mistake, ...], ...] = ()  # for each cause, the mistakes that fit it, simplest first
    unexplained: int = 0  # wrong cells that none of them accounts for
    clues: tuple[str, ...] = ()  # what is certain of those cells; a clue may give a true value away
    offered: tuple[str, ...] = ()  # errors that would give those cells, but are not named
    notes: tuple[str, ...] = ()  # these and those offered give no true value away
    for_teachers: tuple[str, ...] = ()  # notes that would read as suspicion to the student
    penalty: int = 0  # marks lost by the sheet as a whole
    review: tuple[Review, ...] = ()  # if there is any, the sheet is held
    lines: tuple[SheetLine, ...] = ()  # of a write-up, as they were typed
    trace: Trace | None = None  # if the sheet has gradients: the pass with those, in the writer's convention

    @property
    def passed(self) -> bool:
        return not self.review and all(cell.verdict in ("right", "rounded") for cell in self.cells)

    @property
    def score(self) -> int:
        return max(0, sum(cell.score or 0 for cell in self.cells) - self.penalty)

    @property
    def max_score(self) -> int:
        return sum(cell.score is not None for cell in self.cells)

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        return tuple(mistake for rivals in self.causes for mistake in rivals)

    def marked(self, verdict: Verdict) -> tuple[MarkedCell, ...]:
        return tuple(cell for cell in self.cells if cell.verdict == verdict)
