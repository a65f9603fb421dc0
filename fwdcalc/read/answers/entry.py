"""What every form of sheet is turned into: entries, each some values under a name."""

from typing import Literal, NamedTuple

from fwdcalc.core.steps import Quantity
from fwdcalc.errors import Place
from fwdcalc.read.text.matrix import Cells
from fwdcalc.read.text.pasted import Line, Pasted

# `named` is a neuron called by its class or feature. `row` and `column` are the bare numbers of `Z1[2,3]`.
Axis = Literal["sample", "neuron", "named", "row", "column", "layer"]
Labels = dict[Axis, int]  # numbers as typed, which may count from 0


class Header(NamedTuple):
    """The labels above a table's columns. None stands for columns that were left out."""

    axis: Axis
    numbers: list[int | None]


class Entry(NamedTuple):
    quantity: Quantity
    values: list[Line] | Cells  # as text, or already split into cells
    source: Pasted
    place: Place
    labels: Labels  # which part of the step this is
    section: Labels  # and what the headings above it say, which may no longer hold
    header: Header | None = None
    transposed: bool = False  # its name says so: `Z1.T`
    may_be_echo: bool = False  # it stands in free text, where people copy the problem out too

    def at(self, line: int) -> Place:
        """The place of one of its lines, or its own if that is not known."""
        return self.source.place(line) if line and isinstance(self.values, list) else self.place


class Contents(NamedTuple):
    entries: list[Entry]
    about: dict[str, str]  # the writer's `id`, `student` and `name`, if given
    notes: tuple[str, ...] = ()
    unplaced: tuple[Line, ...] = ()  # lines after the first answer whose numbers belong to no step
