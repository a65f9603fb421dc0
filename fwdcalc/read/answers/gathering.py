"""Gathering a plain sheet's rows into entries, under the step and the headings that are open."""

import re

from fwdcalc.core.steps import XW, Quantity, Z
from fwdcalc.errors import InputError, listed
from fwdcalc.read.answers.copies import Problem
from fwdcalc.read.answers.dashes import without_bullets
from fwdcalc.read.answers.entry import Contents, Entry, Header, Labels
from fwdcalc.read.answers.headers import numbered_header
from fwdcalc.read.answers.heads import Head
from fwdcalc.read.answers.names import GIVEN, Found, Names
from fwdcalc.read.answers.unplaced import DECIMAL
from fwdcalc.read.text.numbers import plain
from fwdcalc.read.text.pasted import Line, Pasted

_ASIDE = Head(Found(GIVEN, 0, {}), "", {}, {}, "")  # stands for the step while working goes on
_ADDING_BIAS = re.compile(r"(?i)\W*(?:(?:then|now|after) )?(?:add(?:ing)?|with|plus) (?:the )?bias")
OR_COMMENT = "; put `#` before a line that is not an answer"


class Gatherer:
    def __init__(self, source: Pasted, names: Names, problem: Problem) -> None:
        self.source = source
        self.names = names
        self.problem = problem
        self.entries: list[Entry] = []
        self.about: dict[str, str] = {}
        self.passed_over: list[int] = []  # lines with numbers that can be no answers
        self.unplaced: list[Line] = []  # and lines whose numbers could be
        self.layer = 0  # of the last heading
        self.section: Labels = {}  # headings that stand above names
        self.pending: Labels = {}  # and those that have had neither a name nor values under them yet
        self.step: tuple[Head, int] | None = None  # the open step, and its line
        self._sums: Quantity | None = None  # the Z that is on its way, after its name or its product
        self.inner: Labels = {}  # headings within it
        self.header: Header | None = None
        self.rows: list[Line] | None = None  # of its last entry, while more may follow
        self.has_values = False
        self.indent = ""  # the separator that stands in place of its name on the rows below
        self.excuse: Line | None = None  # the words that stand in place of its values

    def finish(self) -> Contents:
        self.close()
        lines = listed(dict.fromkeys(self.passed_over))
        notes = (f"Numbers in prose were not marked: see line {lines}.",) if lines else ()
        return Contents(
            without_bullets(self.entries, plain(self.source.text)), self.about, notes, tuple(self.unplaced)
        )

    @property
    def quantity(self) -> Quantity | None:
        return self.step[0].name.quantity if self.step and self.step[0].name else None

    def open(self, head: Head, number: int) -> None:
        self.close()
        self._enter({**self.pending, **head.before})
        self.step, self.pending = (head, number), {}
        self.indent = re.sub(r"[^,;\t]", "", head.rest.lstrip(" ")[:1])
        if (quantity := self.quantity) and quantity != GIVEN:
            self._sums = Quantity(Z, quantity.layer) if quantity.step in (XW, Z) else None

    def set_aside(self, number: int) -> None:
        """The rows that follow are working."""
        self.close()
        self.step, self.has_values = (_ASIDE, number), True

    def add_heading(self, labels: Labels) -> None:
        self.pending, self.rows = self.pending | labels, None
        if "layer" in labels:
            self._enter({"layer": self.pending.pop("layer")})

    def add_labelled(self, line: Line, labels: Labels) -> None:
        """They keep the labels of any values before them on their line."""
        self._adopt_numbered_header(labels)
        is_same_line = self.rows and self.rows[-1].number == line.number and self.entries
        self.add(line, (self.entries[-1].labels if is_same_line else {}) | labels)

    def _enter(self, labels: Labels) -> None:
        if "layer" in labels:
            self.layer = labels["layer"]
            self.section = {axis: number for axis, number in self.section.items() if axis == "sample"}
        self.section = self.section | {axis: labels[axis] for axis in labels if axis in ("sample", "neuron")}

    def close(self) -> None:
        if self.excuse and not self.has_values:
            self.add(self.excuse, None)
        self.step, self.inner, self.header, self.rows, self.excuse = None, {}, None, None, None
        self.has_values, self.indent = False, ""

    def _adopt_numbered_header(self, labels: Labels) -> None:
        """Whole numbers above the first labelled row were the labels of its columns."""
        quantity = self.quantity
        if (
            self.rows
            and len(self.rows) == 1
            and quantity
            and quantity != GIVEN
            and not self.entries[-1].labels
        ):
            header = numbered_header(self.rows[0].text, self.names.neuron_names(quantity), labels)
            if header:
                self.header = header
                self.entries.pop()

    def add(self, line: Line, labels: Labels | None) -> None:
        """Values go on with the last entry, unless they have labels of their own."""
        if not self.step or not self.step[0].name:
            hint = f"put the step's name above them, as in `{self.names.shown(self.names.output)}:`"
            if re.match(r" +[|\[]", self.source.place(line.number).text):
                hint += ", and not beside a later row"
            raise InputError("these numbers belong to no step", hint=hint + OR_COMMENT)
        if self.quantity == GIVEN and self.step[0] is not _ASIDE and self.problem.is_foreign(line.text):
            self._take_foreign(self.step[1], line)
        head, number = self.step
        name = head.name
        assert name
        self.inner, self.pending, self.has_values = self.inner | self.pending, {}, True
        if self.rows is None or labels:
            self.rows = []
            own = name.labels | head.after | self.inner | (labels or {})
            layer = own.pop("layer", 0) or head.before.get("layer", 0)
            if name.quantity != GIVEN:
                quantity = self.names.in_layer(name.quantity, head.typed, layer, self.layer)
                place = self.source.place(line.number if labels else number)
                entry = Entry(
                    quantity, self.rows, self.source, place, own, self.section, self.header, head.transposed
                )
                self.entries.append(entry._replace(may_be_echo=True))
        elif self._is_side_by_side(line):
            raise InputError("these matrices stand side by side", hint="write each step below the one before")
        if head is _ASIDE:
            self.note_numbers(line, is_working=self.is_after_sums)
        self.rows.append(line)

    def _take_foreign(self, number: int, line: Line) -> None:
        """Numbers under `bias` or `W1` that are no copy of it. After `Adding the bias:` they are a Z."""
        if self._sums and _ADDING_BIAS.match(self.source.place(number).text):
            self.step, self.rows = (Head(Found(self._sums, 0, {}), "Z", {}, {}, ""), number), None
        else:
            self.note_numbers(line)

    def _is_side_by_side(self, line: Line) -> bool:
        """Two rows in brackets, below a line that began two steps with one row each."""
        first_rows = [entry.place.line for entry in self.entries[-2:]]
        return bool(
            self.rows
            and first_rows == [self.rows[0].number] * 2
            and re.fullmatch(r"\s*\[[^][]*\]", self.rows[0].text)
            and re.search(r"\]\s+\[", line.text)
        )

    @property
    def is_after_sums(self) -> bool:
        return bool(self.entries) and self.entries[-1].quantity.step == Z

    def note_numbers(self, line: Line, is_working: bool = False) -> None:
        if not DECIMAL.search(line.text):
            return
        if self.entries and not is_working:
            self.unplaced.append(line)
        else:
            self.passed_over.append(line.number)
