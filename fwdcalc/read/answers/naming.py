"""The name and the labels that hold at each point of a sheet, as it is read from the top."""

from dataclasses import dataclass, field
from typing import cast

from fwdcalc.core.steps import INPUT, Z
from fwdcalc.read.answers.names import GIVEN, Label
from fwdcalc.read.answers.results import Stated


@dataclass(eq=False)
class Group:
    """The values that share a name and labels."""

    label: Label  # what their name, their line and their column say
    section: Label  # and what earlier lines say, which may no longer hold
    results: list[Stated] = field(default_factory=list)
    fillers: list[Stated] = field(default_factory=list)  # cells among those that hold no value

    @property
    def is_loose(self) -> bool:
        return self.label.get("is_loose", False)

    @property
    def is_firm(self) -> bool:
        return self.label.get("is_firm", False) and not self.is_loose


class Naming:
    def __init__(self, name: Label) -> None:
        self.groups: list[Group] = []
        self.labels: Label = {}  # of this line
        self.labels_go_on = True  # to the lines below, unless this is a table's row, or they follow a value
        self._section: Label = {}
        self.line_has_values = False
        self.rename(name)

    def rename(self, name: Label) -> None:
        self.name, self.has_values = name, False
        self.is_on_this_line = True
        self.is_heading = True  # it has no values on its own line, and so holds for labelled lines below
        self._open: dict[object, Group] = {}  # the groups that more rows may join

    def loosen(self) -> None:
        self.name = {**self.name, "is_loose": True} if self.name else {}

    @property
    def awaits_values(self) -> bool:
        return bool(self.name) and self.is_on_this_line and not self.has_values

    @property
    def heads_weights(self) -> bool:
        """Whether the name stands over a table such as dW, whose rows and columns are named for neurons."""
        step = self.name.get("step")
        return bool(step and step.is_backward and "input" in step.axes and self.is_heading)

    def take_label(self, label: Label) -> None:
        """Of two names for the same values, a step's symbol is the surer."""
        if "step" not in label:
            self.labels |= label
            if not (self.is_heading or self.is_on_this_line):
                is_over = self.name.get("step") in (GIVEN, INPUT) or self.name.keys() & {"neuron", "named"}
                self.rename({}) if is_over and "is_a_neuron" in label else self.loosen()
        elif self.awaits_values and self.name.get("step", Z).is_backward and not label.get("is_firm"):
            return  # a gradient's formula names others
        elif "is_firm" in label or not (self.awaits_values and "is_firm" in self.name):
            if self.awaits_values and self.name.keys() == {"step", "layer"}:  # as in `y: net = 2`
                label = {"layer": self.name["layer"], **label}
            if label.get("step") is not Z:
                self.labels.pop("named", None)
            self.rename(label)

    def take_prose(self, is_a_name: bool, is_row_label: bool = False) -> None:
        """Words before a name's values loosen it. After them they end it, unless they are beside them."""
        is_beside = self.line_has_values and not self.name.get("is_loose")
        if not self.has_values:
            self.loosen()
        elif is_a_name or not (is_beside or (self.is_heading and is_row_label)):
            self.rename({})

    def end_line(self) -> None:
        if self.line_has_values:
            self.is_heading &= not self.is_on_this_line
        elif self.has_values and not (self.labels and self.is_heading):
            self.rename({})
        if "layer" in self.labels:
            self._section.pop("neuron", None)
        if self.labels_go_on:
            kept = {axis: n for axis, n in self.labels.items() if axis in ("layer", "sample", "neuron")}
            self._section |= cast(Label, kept)
        self.labels, self.is_on_this_line, self.line_has_values, self.labels_go_on = {}, False, False, True

    def add_apart(self, results: list[Stated]) -> None:
        """Values that are an aside, or in a sentence. A name that is still waiting may be theirs."""
        label: Label = {**(self.name if self.awaits_values else {}), **self.labels, "is_loose": True}
        self.groups.append(Group(label, self._section.copy(), results))

    def group(self, column: Label) -> Group:
        """The group for a value that stands here, under these labels."""
        label = self.name | self.labels | (self.name if self.name.get("is_firm") else {})
        if "named" in self.labels and label.get("step") is GIVEN and not column:  # `input 1: P(cat) = 0.6`
            del label["step"]
        if "step" in column:
            label |= {"is_firm": False, "is_loose": False}
        if column:  # the name of a row says nothing of the steps in it
            label.pop("is_a_neuron", None)
        label |= column
        is_numbered = column.keys() & {"neuron", "named", "sample", "index"}
        if column.keys() <= {"column"} or (label.get("is_firm") and not is_numbered):
            label.pop("column", None)
        key = (*label.items(), *self._section.items())
        if key not in self._open:
            self._open[key] = Group(label, self._section.copy())
            self.groups.append(self._open[key])
        return self._open[key]
