"""The matrices in MATLAB, LaTeX, prose or a printout, each with the name that stands before it."""

import re
from bisect import bisect_right
from itertools import accumulate

import numpy as np

from fwdcalc.core.arrays import Array
from fwdcalc.errors import Place
from fwdcalc.importers.text.pasted import Pasted
from fwdcalc.importers.text.roles import Given, computed, is_bias, role_of, shortened, subtracted
from fwdcalc.read.text.matrix import split_matrix

_COMMENTS = re.compile(
    r"(?m)^[ \t]*%\{[ \t]*$(?s:.*?)(?:^[ \t]*%\}|\Z)|(?:(?<!\\)[%#]|\b(?:f?printf?|disp)\().*"
)
_NO_VALUES = re.compile(r"torch\.Size\(\[[\d, ]*\]\)|\b(?:In|Out) ?\[\d*\]|\b(?:numpy|value)=|\bpath=")
_NAME = r"(?<![\w.^/\\-])(?:\w{1,60}[./]){0,9}[^\W\d]\w{0,60}(?:\.\d{1,6}|:0)?"
_NAME += r"(?:(?<!\d)[_^]?[\[({]\w{1,9}[\])}]|\^\d{1,6})?"  # its layer; after `W1`, that would be an index
_HEAD = re.compile(
    rf"""(?P<name>{_NAME}) (?P<turned>\^T|\.T)? (?:['"]\]?)? (?:[ ]{{1,9}}\(\d+,[ ]?\d*\))?
    (?P<sign> (?: (?:[\[({{][^][(){{}}\n]{{1,40}}[\])}}]){{0,2}}  # an index
                | (?:,[ ]?\w{{1,30}}){{0,9}}\]? )  # or more names, as in `[W1, b1] = train(X)`
              [ ]{{0,40}}(?:[-+*/:]|\.[*/])?=(?!=)
            | [ ]{{0,12}}[:≈] | )""",
    re.VERBOSE,
)
_NUMBERS = r"(?:[-+\d.,;/\s…]|(?<=[\d.])[eE]|\b(?i:nan|inf)\b)"
_MATRIX_RUN = re.compile(rf"(?:[][]|{_NUMBERS})*")
_BARE = re.compile(
    r"(?:[-+]?\.?\d(?:[-+\d.,/ \t]|(?<=[\d.])[eE]|;(?= *[-+.\d]))*"
    r"(?:\n\s*(?=[-+]?\.?\d[^A-DF-Za-df-z\n]*$))?)+",
    re.M,
)
_TUPLE = re.compile(rf"\({_NUMBERS}+\)")
_ZEROS = re.compile(r"(?:np\.)?(zeros|ones)\(\(?(\d{1,3}), ?(\d{1,3})\)?\)")
_BEFORE_VALUES = re.compile(r"[\s,(]*(?:(?:is|are)\s)?")
_AFTER_VALUES = re.compile(r"(?:[\s,]*\))*(?P<turned>\^T)?")
_GOES_ON = re.compile(r"[ \t]*(?:[-+*/^@×·\\\[]|\.[*/^\w]|\w+\()|[\w(]")
_IN_A_FORMULA = re.compile(r"(?:\S ?[-+*@×·]|(?<!\w)[WXxAaHh][_^(\[\d)\]T]{0,9})[ \t]*\Z")
_STATEMENT = re.compile(
    r"(?:[^\n]{0,500};)? *[][\w.,(){} ]{1,40}?[-+*/]?= *[^\n;=]{0,500}?[\w\])'] *(?:[-+*/@×·(]|\.\*)"
)
_IN_WORDS = re.compile(
    r"(?i)\b(?:layer (\d{1,6})|(hidden|output)(?: layer)?) (weights?|bias(?:es)?)(?= ?[:=\n])"
)


class Scanner:
    def __init__(self, source: Pasted) -> None:
        self.source = source
        self.computing_line = 0  # the first that works out a value, as code does
        self._in_formulas: dict[str, Place] = {}  # the `b1` of `W1 x + b1 = [...]` must be given elsewhere
        lines = source.lines(without=_COMMENTS)
        self._starts = [0, *accumulate(len(line) + 1 for line in lines)]
        text = _NO_VALUES.sub(lambda match: " " * len(match[0]), "\n".join(lines))
        text = _IN_WORDS.sub(lambda m: f"{m[3]}_{m[1] or m[2]}".lower().ljust(len(m[0])), text)
        goes_on = r"(?<=[\d,;\[])( ?)\.\.\.\n(?= *[-+.\d])"  # a line of MATLAB
        self.text = re.sub(goes_on, r"\1    ", text)

    def given(self) -> list[Given]:
        """A matrix with no name has an empty one."""
        found, position, in_result = [], 0, False
        start_of = re.compile(rf"(?=(?<![\w^\]])\[)|{_NAME}")
        while match := start_of.search(self.text, position):
            head = _HEAD.match(self.text, match.start())
            if head:
                given, position = self._named(head)
                if given:
                    found.append(given)
                    in_result = role_of(given.name) == "other"
                elif re.fullmatch(r"[^\W\d]{4,}", head["name"]) and self.text[position : position + 1] != "(":
                    in_result = False  # prose has begun again
            elif end := self._matrix_end(match.start()):
                if not in_result:  # the matrices in `Z1 = [...] [...] + [...]` are its working
                    found.append(Given("", self._array(match.start(), end), self._place(match.start())))
                position = end
            else:
                position = match.start() + 1
        for name in self._in_formulas.keys() - {each.name for each in found}:
            raise computed(name, self._in_formulas[name])
        return found

    def _named(self, head: re.Match[str]) -> tuple[Given | None, int]:
        """What a name is given, if anything, and where to go on from."""
        name, sign, place = _plain_name(head["name"]), head["sign"].strip(), self._place(head.start())
        role, is_assigned = role_of(name), sign.endswith("=")
        start, end = self._values_span(head.end(), bool(sign))
        if operator := _IN_A_FORMULA.search(self.text, max(0, head.start() - 15), head.start()):
            if "-" in operator[0] and is_bias(name):
                raise subtracted(name, place)
            if role == "parameter" and end > start:
                self._in_formulas.setdefault(name, place)
            return None, head.end()
        after = _AFTER_VALUES.match(self.text, end)
        assert after
        if end == start or sign not in ("", "=", ":", ":=", "≈") or _GOES_ON.match(self.text, after.end()):
            if is_assigned and _STATEMENT.match(self.text, self.text.rfind("\n", 0, head.start()) + 1):
                self.computing_line = self.computing_line or place.line
            return Given(name, None, place) if is_assigned or end > start else None, head.end()
        if role == "other" and self.text[start] != "[":
            return Given(name, None, place), after.end()
        if role == "unknown" and (not sign or (self.text[start] != "[" and not is_assigned)):
            return None, head.end()  # a word of prose
        values = self._array(start, end)
        if bool(head["turned"]) != bool(after["turned"]) and values.ndim:
            values = np.atleast_2d(values).T  # here a flat list is a row
        return Given(name, values, place), after.end()

    def _values_span(self, position: int, has_sign: bool) -> tuple[int, int]:
        gap = _BEFORE_VALUES.match(self.text, position)
        assert gap
        start = gap.end()
        if end := self._matrix_end(start):
            return start, end
        if "(" in gap[0] and has_sign:
            start = position + gap[0].rindex("(")
        on_own_line = "\n" in gap[0] and not re.search(r"[,(]", gap[0])
        for pattern in (_TUPLE, _ZEROS, _BARE) if has_sign or on_own_line else ():
            if match := pattern.match(self.text, start):
                values = re.sub(r"(\.\d+)\.$", r"\1", match[0].rstrip(" \t,\n"))  # without a full stop
                return start, start + len(values)
        return start, start

    def _matrix_end(self, start: int) -> int:
        """Of the brackets that open here, if there are only numbers in them; else 0."""
        if not self.text.startswith("[", start):
            return 0
        depth, position = 0, start
        for bracket in re.compile(r"[][]").finditer(self.text, start):
            if depth > 8 or not _MATRIX_RUN.fullmatch(self.text, position, bracket.start()):
                break
            depth, position = depth + (1 if bracket[0] == "[" else -1), bracket.end()
            if not depth:
                return position if re.compile(r"\d|nan|inf").search(self.text, start, position) else 0
        return 0

    def _array(self, start: int, end: int) -> Array:
        text = self.text[start:end]
        if dots := re.search(r"\.\.\.|…", text):
            raise shortened(self._place(start + dots.start()))
        if filled := _ZEROS.fullmatch(text):
            return np.broadcast_to(float(filled[1] == "ones"), (int(filled[2]), int(filled[3])))
        lines = [start, *(start + match.end() for match in re.finditer("\n", text))]
        cells = split_matrix(text, lambda line, _: self._place(lines[max(line, 1) - 1]))
        return cells.array() if text[0] in "[(" or cells.shape != (1, 1) else cells.array().reshape(())

    def _place(self, position: int) -> Place:
        return self.source.place(bisect_right(self._starts, position))


def _plain_name(typed: str) -> str:
    """`W1` for `W^(1)`, `W{1}` or `self.W1`, and `Theta1` for `Θ_1`."""
    typed = re.sub("[Θθ]", "Theta", re.sub(r"^(?:self|net|model|params)\.(?=\w+$)|[{}]", "", typed))
    return re.sub(r"^([^\W\d_]+?)[_^]?[\[(]?(\d{1,6}|L)[\])]?$", r"\1\2", typed)
