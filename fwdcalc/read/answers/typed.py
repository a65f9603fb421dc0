"""A sheet as plain text, line by line: a name opens a step, values go to it, and prose is passed over."""

import re

from fwdcalc.core.sheet import CLASS
from fwdcalc.core.steps import XW, Quantity, Z
from fwdcalc.errors import InputError, listed
from fwdcalc.read.answers.cells import class_cells
from fwdcalc.read.answers.dashes import without_bullets
from fwdcalc.read.answers.entry import Contents, Entry, Header, Labels
from fwdcalc.read.answers.headers import header_of, named_row, neuron_alone, numbered_header
from fwdcalc.read.answers.heads import Head, head_of, is_formula, is_row, statements, values_in
from fwdcalc.read.answers.lines import bare_lines
from fwdcalc.read.answers.names import GIVEN, PREDICTION, Found, Names, writer_key
from fwdcalc.read.answers.prose import ABOUT_THE_WORK, is_title, is_working
from fwdcalc.read.answers.tables import one_after_another
from fwdcalc.read.text.pasted import Line, Pasted

_KEY = re.compile(r"([^\W\d][^:=≈]{0,80})([:=≈])(.*)")
_ASIDE = Head(Found(GIVEN, 0, {}), "", {}, {}, "")  # stands for the step while working goes on
_NOTHING = re.compile(
    r"[ \t,;]*|(?:[ \t]*(?:…|\.\.\.)){2,99}"
)  # `run` has a row of dots where it leaves rows out
_OR_COMMENT = "; put `#` before a line that is not an answer"


def typed_sheet(source: Pasted, names: Names) -> Contents:
    reader = _Reader(source, names)
    for line in one_after_another(list(bare_lines(source.lines(), names)), names):
        for text in statements(re.sub(" +", " ", line.text), names):
            try:
                reader.take(Line(line.number, text.replace("{", " ").strip(" ")))
            except InputError as error:
                raise error.at(source.place(line.number)) from None
    return reader.finish()


class _Reader:
    def __init__(self, source: Pasted, names: Names) -> None:
        self.source = source
        self.names = names
        self.neuron_letters = set(re.findall(r"\b([hH])[2-9]", source.text))  # an `h2` shows what `h1` is
        self.entries: list[Entry] = []
        self.about: dict[str, str] = {}
        self.passed_over: list[int] = []  # lines of prose with decimals in them
        self.layer = 0  # of the last heading
        self.section: Labels = {}  # headings that stand above names
        self.pending: Labels = {}  # and those that have had neither a name nor values under them yet
        self.step: tuple[Head, int] | None = None  # the open step, and its line
        self.inner: Labels = {}  # headings within it
        self.header: Header | None = None
        self.rows: list[Line] | None = None  # of its last entry, while more may follow
        self.has_values = False
        self.indent = ""  # the separator that stands in place of its name on the rows below
        self.excuse: Line | None = None  # the words that stand in place of its values

    def take(self, line: Line) -> None:
        text = line.text
        words = re.sub(r"^[ \t]*(?:- )+(?=[^\W\d])", "", text)  # before a word, a dash is a bullet
        if _NOTHING.fullmatch(text) or self._take_writer(words) or self._take_header(words):
            return
        head = (
            self._named_row(words)
            or neuron_alone(words, self.names, self.neuron_letters)
            or head_of(words, self.names)
        )
        if head.name and not self._is_course(head):
            self._open(head, line.number)
        elif head.before and not head.name:
            self._take_labels(head, line.number)
        elif is_working(words, self.entries, self.names.output):
            self._take_working(line)
        elif self._is_values(text):
            self._add(line._replace(text=text.removeprefix(self.indent)), None)
        else:
            self._take_prose(line._replace(text=words))

    def finish(self) -> Contents:
        self._close()
        lines = listed(dict.fromkeys(self.passed_over))
        notes = (f"Numbers in prose were not marked: see line {lines}.",) if lines else ()
        return Contents(without_bullets(self.entries, self.source.text), self.about, notes)

    @property
    def _quantity(self) -> Quantity | None:
        return self.step[0].name.quantity if self.step and self.step[0].name else None

    def _take_writer(self, text: str) -> bool:
        parts = re.match(r"([\w .-]{2,20}?) ?[:=,;\t][ \t]*([^\t;]*)", text)
        key = writer_key(parts[1]) if parts else ""
        if parts and key and not re.match(r"(?i)values?\b", parts[2]):
            value, *others = re.split(r"(?i) (?=(?:student )?id ?:|date ?:)", parts[2], maxsplit=1)
            self.about.setdefault(key, value.strip(" ,_"))
            for other in others:
                self._take_writer(other)
        return bool(key)

    def _named_row(self, text: str) -> Head | None:
        """`h1 =` and `y1 =` are activations too. They label a Z only where they begin its values."""
        quantity = self._quantity
        if quantity and quantity.step in (XW, Z) and re.match(r"(?i)h[\d.]+\b|y\d+ ?[=≈]", text):
            is_begun = self.has_values and "named" not in self.entries[-1].labels
            is_a1 = re.match(r"(?i)h1(?![\d.])", text) and text[0] not in self.neuron_letters
            if is_begun or is_a1:
                return None
        return named_row(text, self.names, quantity)

    def _take_working(self, line: Line) -> None:
        """The rows below it are its own, unless a step is still waiting for values."""
        self._note_numbers(line)
        if self.has_values or not self.step or not re.search(r"[:=≈].*\d", line.text):
            self._close()
            self.step, self.has_values = (_ASIDE, line.number), True

    def _is_course(self, head: Head) -> bool:
        """`Class: CS 229`, above the answers, is about the writer."""
        if not head.name or head.name.quantity != CLASS or self.entries:
            return False
        rest = values_in(head.rest)
        is_a_word = bool(self.names.classes and rest.strip().isalpha())  # a misspelt label, perhaps
        return bool(rest.strip()) and not self._are_classes(rest) and not is_a_word

    def _are_classes(self, text: str) -> bool:
        cells, known = class_cells(text.removeprefix("- "), self.names.classes), self.names.classes
        return any(cell.casefold() in known or cell in map(str, range(len(known))) for cell in cells)

    def _is_values(self, text: str) -> bool:
        if (
            self._quantity in (CLASS, PREDICTION)
            and ":" not in text
            and (self._are_classes(text) or re.fullmatch(r"- \w+", text))
        ):
            return True
        in_list = bool(self.rows and self.rows[-1].text.startswith("- ")) or text.startswith("- - ")
        if self.step and in_list and re.fullmatch(r"(?:- )+[^\s:]+", text):  # one cell, readable or not
            return True
        key = _KEY.match(text.lstrip(" \t-"))
        if ABOUT_THE_WORK.match(text) or (key and not re.search(r"[(*+] ?-?\d", key[1])):
            return False
        if not self.step:
            return is_row(text) and not is_title(text)
        return is_row(text) or text.startswith("=")

    def _take_header(self, text: str) -> bool:
        header = header_of(text, self.names, self._quantity)
        if header:
            self.header, self.rows = header, None
        return header is not None

    def _open(self, head: Head, number: int) -> None:
        self._close()
        self._enter({**self.pending, **head.before})
        self.step, self.pending = (head, number), {}
        self.indent = re.sub(r"[^,;\t]", "", head.rest.lstrip(" ")[:1])
        rest = values_in(head.rest)
        if self._take_header(values_in(head.past_name)):
            self.step = head._replace(after={}), number
            return
        if not rest.strip(" \t,;") or is_formula(rest):
            return
        if is_row(rest) or re.search(r"(?<![^\s\d-])\.\d", rest) or self._is_values(rest):
            self._add(Line(number, rest), None)
        elif head.name and (head.name.is_symbol or head.name.quantity == CLASS) and len(rest.split()) < 4:
            self.excuse = Line(number, rest)

    def _enter(self, labels: Labels) -> None:
        if "layer" in labels:
            self.layer = labels["layer"]
            self.section = {axis: number for axis, number in self.section.items() if axis == "sample"}
        self.section = self.section | {axis: labels[axis] for axis in labels if axis in ("sample", "neuron")}

    def _close(self) -> None:
        if self.excuse and not self.has_values:
            self._add(self.excuse, None)
        self.step, self.inner, self.header, self.rows, self.excuse = None, {}, None, None, None
        self.has_values, self.indent = False, ""

    def _take_labels(self, head: Head, number: int) -> None:
        rest = values_in(head.rest)
        if "layer" in head.before and (self.has_values or not self.step):
            self._close()
        is_one_cell = self.step and re.fullmatch(r"\t[^\s:]+", head.rest)
        if is_one_cell or (rest.strip(" \t,;") and self._is_values(rest)):
            self._adopt_numbered_header(head.before)
            same_line = (
                self.entries[-1].labels
                if self.rows and self.rows[-1].number == number and self.entries
                else {}
            )
            self._add(Line(number, rest), same_line | head.before)
        else:
            self.pending, self.rows = self.pending | head.before, None
            if "layer" in head.before:
                self._enter({"layer": self.pending.pop("layer")})
            self._note_numbers(Line(number, rest))

    def _adopt_numbered_header(self, labels: Labels) -> None:
        """Whole numbers above the first labelled row were the labels of its columns."""
        quantity = self._quantity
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

    def _add(self, line: Line, labels: Labels | None) -> None:
        """Values go on with the last entry, unless they have labels of their own."""
        if not self.step or not self.step[0].name:
            hint = f"put the step's name above them, as in `{self.names.shown(self.names.output)}:`"
            if re.match(r" +[|\[]", self.source.place(line.number).text):
                hint += ", and not beside a later row"
            raise InputError("these numbers belong to no step", hint=hint + _OR_COMMENT)
        (head, number), name = self.step, self.step[0].name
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
            self._note_numbers(line)
        self.rows.append(line)

    def _is_side_by_side(self, line: Line) -> bool:
        """Two rows in brackets, below a line that began two steps with one row each."""
        first_rows = [entry.place.line for entry in self.entries[-2:]]
        return bool(
            self.rows
            and first_rows == [self.rows[0].number] * 2
            and re.fullmatch(r"\s*\[[^][]*\]", self.rows[0].text)
            and re.search(r"\]\s+\[", line.text)
        )

    def _take_prose(self, line: Line) -> None:
        key = _KEY.match(line.text.lstrip(" \t"))
        if ABOUT_THE_WORK.match(line.text) and not re.search(r"\[|\.\d\d", line.text):
            pass
        elif key and is_row(key[3]) and not is_formula(key[3]) and re.search(r"\d", key[3]):
            is_remark = key[2] == ":" and re.fullmatch(r"\D{3,}", key[1]) and re.fullmatch(r" ?\d+", key[3])
            if not is_remark:  # as `Room: 12` is
                raise self.names.unknown(key[1], _OR_COMMENT)
            self.passed_over.append(line.number)
        else:
            self._note_numbers(line)
        # Prose may stand between a name and its values, but another heading may not.
        if self.has_values or re.fullmatch(r"\S+(?: \S+)?:|[^\W\d]+\d+", line.text):
            self._close()

    def _note_numbers(self, line: Line) -> None:
        if re.search(r"(?:(?<![\d.])\d+|(?<![^\s(\[-]))\.\d+(?!\.?\d)", line.text):
            self.passed_over.append(line.number)
