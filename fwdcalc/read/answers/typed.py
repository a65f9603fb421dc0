"""A sheet as plain text, line by line: a name opens a step, values go to it, and prose is passed over."""

import re

from fwdcalc.core.steps import CLASS, XW, A, Z
from fwdcalc.errors import InputError
from fwdcalc.read.answers.cells import class_cells
from fwdcalc.read.answers.copies import Problem
from fwdcalc.read.answers.entry import Contents, Labels
from fwdcalc.read.answers.gathering import OR_COMMENT, Gatherer
from fwdcalc.read.answers.headers import classes_as_neurons, header_of, named_row, neuron_alone
from fwdcalc.read.answers.heads import Head, head_of, is_formula, is_row, statements, values_in
from fwdcalc.read.answers.lines import bare_lines
from fwdcalc.read.answers.names import PREDICTION, Names, writer_key
from fwdcalc.read.answers.prose import ABOUT_THE_WORK, is_sentence, is_title, is_working
from fwdcalc.read.answers.tables import one_after_another
from fwdcalc.read.text.pasted import Line, Pasted

_KEY = re.compile(r"([^\W\d][^:=≈]{0,80})([:=≈])(.*)")
_NOTHING = re.compile(r"[ \t,;]*|(?:[ \t]*(?:…|\.\.\.)){2,99}")  # `run` has dots where it leaves rows out
_ROW_NAME = re.compile(
    r"(?i)(?:(?:final |my )?answer|x[_^(]{0,2}(?P<sample>\d{1,6})\)?) ?(?:[:=→\t]|->) ?(?P<values>[^=]*)"
)


def typed_sheet(source: Pasted, names: Names, problem: Problem) -> Contents:
    reader = _Reader(source, names, problem)
    for line in one_after_another(list(bare_lines(source.lines(), names)), names):
        for text in statements(re.sub(" +", " ", line.text), names):
            try:
                reader.take(Line(line.number, text.replace("{", " ").strip(" ")))
            except InputError as error:
                raise error.at(source.place(line.number)) from None
    return reader.sheet.finish()


class _Reader:
    """Decides what each line is."""

    def __init__(self, source: Pasted, names: Names, problem: Problem) -> None:
        self.names = names
        self.sheet = Gatherer(source, names, problem)
        self.neuron_letters = set(re.findall(r"\b([hH])[2-9]", source.text))  # an `h2` shows what `h1` is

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
        if row := self._row_of_open_step(words):
            self.sheet.add(Line(line.number, row[0]), row[1])
        elif head.name and not self._is_course(head):
            self._open(head, line.number)
        elif head.before and not head.name:
            self._take_labels(head, line.number)
        elif is_working(words, self.sheet.entries, self.names.output):
            self._take_working(line)
        elif self._is_values(text):
            self.sheet.add(line._replace(text=text.removeprefix(self.sheet.indent)), None)
        else:
            self._take_prose(line._replace(text=words))

    def _take_writer(self, text: str) -> bool:
        parts = re.match(r"([\w .-]{2,20}?) ?[:=,;\t][ \t]*([^\t;]*)", text)
        key = writer_key(parts[1]) if parts else ""
        if parts and key and not re.match(r"(?i)values?\b", parts[2]):
            value, *others = re.split(r"(?i) (?=(?:student )?id ?:|date ?:)", parts[2], maxsplit=1)
            self.sheet.about.setdefault(key, value.strip(" ,_"))
            for other in others:
                self._take_writer(other)
        return bool(key)

    def _named_row(self, text: str) -> Head | None:
        """`h1 =` and `y1 =` are activations too. They label a Z only where they begin its values."""
        quantity = self.sheet.quantity
        if quantity and quantity.step in (XW, Z) and re.match(r"(?i)h[\d.]+\b|y\d+ ?[=≈]", text):
            is_begun = self.sheet.has_values and "named" not in self.sheet.entries[-1].labels
            is_a1 = re.match(r"(?i)h1(?![\d.])", text) and text[0] not in self.neuron_letters
            if is_begun or is_a1:
                return None
        return named_row(text, self.names, quantity)

    def _row_of_open_step(self, text: str) -> tuple[str, Labels] | None:
        """Values after `Answer:`, or after `x2:` for the second sample."""
        quantity = self.sheet.quantity
        parts = _ROW_NAME.fullmatch(text) if quantity and quantity.step in (XW, Z, A) else None
        if not parts or not is_row(parts["values"]):
            return None
        if parts["sample"]:
            is_answers = self.sheet.problem.is_foreign(parts["values"])
            return (parts["values"], {"sample": int(parts["sample"])}) if is_answers else None
        return None if self.sheet.has_values else (parts["values"], {})

    def _take_working(self, line: Line) -> None:
        """The rows below it are its own, unless a step is still waiting for values."""
        self.sheet.note_numbers(line, is_working=self.sheet.is_after_sums)
        if self.sheet.has_values or not self.sheet.step or not re.search(r"[:=≈].*\d", line.text):
            self.sheet.set_aside(line.number)

    def _is_course(self, head: Head) -> bool:
        """`Class: CS 229`, above the answers, is about the writer."""
        if not head.name or head.name.quantity != CLASS or self.sheet.entries:
            return False
        rest = values_in(head.rest)
        is_a_word = bool(self.names.classes and rest.strip().isalpha())  # a misspelt label, perhaps
        return bool(rest.strip()) and not self._are_classes(rest) and not is_a_word

    def _are_classes(self, text: str) -> bool:
        cells, known = class_cells(text.removeprefix("- "), self.names.classes), self.names.classes
        return any(cell.casefold() in known or cell in map(str, range(len(known))) for cell in cells)

    def _is_values(self, text: str) -> bool:
        if (
            self.sheet.quantity in (CLASS, PREDICTION)
            and ":" not in text
            and (self._are_classes(text) or re.fullmatch(r"- \w+", text))
        ):
            return True
        rows = self.sheet.rows
        in_list = bool(rows and rows[-1].text.startswith("- ")) or text.startswith("- - ")
        if self.sheet.step and in_list and re.fullmatch(r"(?:- )+[^\s:]+", text):  # one cell, readable or not
            return True
        key = _KEY.match(text.lstrip(" \t-"))
        if self.sheet.has_values and is_sentence(text):
            return False
        if ABOUT_THE_WORK.match(text) or (key and not re.search(r"[(*+] ?-?\d", key[1])):
            return False
        if not self.sheet.step:
            return is_row(text) and not is_title(text)
        return is_row(text) or text.startswith("=")

    def _take_header(self, text: str) -> bool:
        quantity = self.sheet.quantity
        if quantity and quantity.step in (Z, A) and not self.sheet.has_values:  # elsewhere they are answers
            text = classes_as_neurons(text)
        header = header_of(text, self.names, quantity)
        if header:
            self.sheet.header, self.sheet.rows = header, None
        return header is not None

    def _open(self, head: Head, number: int) -> None:
        self.sheet.open(head, number)
        rest = values_in(head.rest)
        if self._take_header(values_in(head.past_name)):
            self.sheet.step = head._replace(after={}), number
            return
        if not rest.strip(" \t,;") or is_formula(rest):
            return
        is_certain = head.name and (
            head.name.is_symbol or head.name.quantity == CLASS or "neuron" in head.before
        )
        row = named_row(head.rest.lstrip(": "), self.names, self.sheet.quantity)
        if row and "=" in row.rest:  # as in `Z1: h1 = 0.28`
            self._take_labels(row, number)
        elif is_row(rest) or re.search(r"(?<![^\s\d-])\.\d", rest) or self._is_values(rest):
            self.sheet.add(Line(number, rest), None)
        elif is_certain and len(rest.split()) < 4:
            self.sheet.excuse = Line(number, rest)

    def _take_labels(self, head: Head, number: int) -> None:
        rest = values_in(head.rest)
        if "layer" in head.before and (self.sheet.has_values or not self.sheet.step):
            self.sheet.close()
        is_one_cell = self.sheet.step and re.fullmatch(r"\t[^\s:]+", head.rest)
        if is_one_cell or (rest.strip(" \t,;") and self._is_values(rest)):
            self.sheet.add_labelled(Line(number, rest), head.before)
        else:
            self.sheet.add_heading(head.before)
            self.sheet.note_numbers(Line(number, rest))

    def _take_prose(self, line: Line) -> None:
        key = _KEY.match(line.text.lstrip(" \t"))
        if ABOUT_THE_WORK.match(line.text) and not re.search(r"\[|\.\d\d", line.text):
            pass
        elif key and is_row(key[3]) and not is_formula(key[3]) and re.search(r"\d", key[3]):
            is_remark = key[2] == ":" and re.fullmatch(r"\D{3,}", key[1]) and re.fullmatch(r" ?\d+", key[3])
            if not is_remark:  # as `Room: 12` is
                raise self.names.unknown(key[1], OR_COMMENT)
            self.sheet.passed_over.append(line.number)
        else:
            self.sheet.note_numbers(line)
        # Prose may stand between a name and its values, but another heading may not.
        if self.sheet.has_values or re.fullmatch(r"\S+(?: \S+)?:|[^\W\d]+\d+", line.text):
            self.sheet.close()
