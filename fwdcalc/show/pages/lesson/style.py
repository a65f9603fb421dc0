"""What the sections of one lesson share: how numbers are set, which samples are worked, and names."""

from collections.abc import Callable
from typing import NamedTuple

from fwdcalc.core.network import Network
from fwdcalc.core.trace import Trace
from fwdcalc.show.document import Document, Working
from fwdcalc.show.math.arithmetic import LARGEST, MAX_TERMS, Arithmetic
from fwdcalc.show.math.equations import Equation
from fwdcalc.show.pages.common import said
from fwdcalc.show.pages.grids import GridMaker


class Lesson(NamedTuple):
    grids: GridMaker
    carried: int | None = None  # the decimals that Z and A were rounded to, as on paper
    worked: int = 1  # how many of the samples shown are worked number by number
    hints: bool = False  # whether a remark may name a command-line option
    picked: int | None = None  # the one of those that is on view, if the others can wait

    @property
    def trace(self) -> Trace:
        return self.grids.trace

    @property
    def network(self) -> Network:
        return self.trace.network

    @property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(self.trace, self.grids.decimals, self.grids.full, self.carried)

    def for_each_sample(self, equations: Callable[[int], list[Equation]]) -> Document:
        """The same step for each sample that is worked. `equations` is given its row."""
        return [
            Working(equations(row), f"Sample {sample}" if self.grids.total > 1 else "", sample)
            for row, sample in enumerate(self.trace.samples[: self.worked].tolist())
            if self.picked in (None, sample)
        ]

    def cut_short(self, name: str, count: int, terms: str = "terms") -> str:
        """What to say of a sum of `count` terms; nothing if it is shown whole."""
        if count <= MAX_TERMS or self.grids.full:
            return ""
        return f"{name} shows its {LARGEST} largest {terms}, then the total of the other {count - LARGEST:,}."

    def remark(self, text: str, hint: str) -> Document:
        """What is left out, and for a reader at the command line, how to see it."""
        return said(text, hint if self.hints else "", tone="dim")


def numbered(prefix: str, count: int) -> str:
    """`w1`, `w1 and w2`, or `w1 to w5`."""
    return f"{prefix}1" if count == 1 else f"{prefix}1 {'and' if count == 2 else 'to'} {prefix}{count}"


def all_of(samples: int) -> str:
    return "both samples" if samples == 2 else f"all {samples:,} samples"


def spoken(name: str) -> str:
    """A class that is called 7 must not pass for a number."""
    return f"class {name}" if name.isdigit() else name
