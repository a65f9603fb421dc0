"""Pasted text as numbered lines, without what Markdown, LaTeX or `print` put around the numbers."""

import re
from typing import NamedTuple

from fwdcalc.errors import InputError, Place
from fwdcalc.read.files import decoded
from fwdcalc.read.text.latex import from_latex
from fwdcalc.read.text.matrix import unwrapped
from fwdcalc.read.text.numbers import plain

_SCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁽⁾ᴸᵀ⊤₀₁₂₃₄₅₆₇₈₉", "0123456789-()LTT0123456789")
_TYPOGRAPHY = {
    **str.maketrans("“”„‘’′│┃⎡⎢⎣⎤⎥⎦⟨⟩", "\"\"\"'''||[[[]]]()"),
    **dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\u2061\ufeff\ufe0f")),
    **dict.fromkeys([*range(0x2000, 0x2009), 0x200A], " "),
}
_EMPHASIS = re.compile(
    r"^ *(?:```|~~~)\w* *$|`|(?<![\w)])\*\*(?=\S)|(?<=\S)\*\*(?![\w(-])|</?(?:b|i|em|strong)>", re.M
)
_WORD_MATRIX = re.compile(r"■\(((?:[^()\n■]|\([^()\n]*\))*)\)")  # a Word equation as text: `■(1&2@3&4)`
_MATLAB_FACTOR = re.compile(r"1\.0+(e[-+]\d{1,3}) \*")
_MATLAB_COLUMNS = re.compile(r"Columns? (\d{1,6})(?: (?:through|and) \d+)?:?")
_DIGITS = re.compile(r"[-+]?[\d.]+")


class Line(NamedTuple):
    number: int  # from 1
    text: str


class Pasted:
    """The text of one file, and the way to point at any of its lines."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.text = re.sub(r"\r\n?|[\v\f\x85\u2028\u2029]", "\n", text)
        self._typed = self.text.split("\n")

    @classmethod
    def decoded(cls, data: bytes, name: str) -> "Pasted":
        text = decoded(data)
        if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
            raise InputError("this is not plain text", Place(name), hint="save it as plain text in UTF-8")
        return cls(text, name)

    def place(self, line: int, column: int = 0) -> Place:
        return Place(self.name, line, column, self._typed[line - 1] if 0 < line <= len(self._typed) else "")

    def lines(self, without: re.Pattern[str] | None = None) -> list[Line]:
        """The lines that say something, and one empty line for each gap. `without` matches comments."""
        text = without.sub(lambda match: "\n" * match[0].count("\n"), self.text) if without else self.text
        text = plain(re.sub("−[ ]+(?=[0-9.])", "-", text))  # a true minus sign is never a bullet
        if not text.isascii():
            text = re.sub("[⁰¹²³⁴-⁹⁻⁽⁾ᴸᵀ⊤]+", r"^\g<0>", re.sub("[₀-₉]+", r"_\g<0>", text))
            text = text.translate(_SCRIPTS).translate(_TYPOGRAPHY).replace("y\u0302", "ŷ")
            text = _WORD_MATRIX.sub(lambda m: f"[{m[1].replace('&', ', ').replace('@', '], [')}]", text)
        text = unwrapped(from_latex(_EMPHASIS.sub("", text)))
        lines: list[Line] = []
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip() or (lines and lines[-1].text):
                lines.append(Line(number, line.rstrip(" ") if line.strip() else ""))
        return _matlab_rejoined(lines)


def _matlab_rejoined(lines: list[Line]) -> list[Line]:
    """MATLAB prints a common factor above a matrix, and a wide one in parts: `Columns 7 through 9`."""
    joined: list[Line] = []
    exponent, rows, next_row = "", list[int](), None  # the matrix's rows, by their places in `joined`
    for line in lines:
        text = line.text.strip()
        if factor := _MATLAB_FACTOR.fullmatch(text):
            exponent = factor[1]
        elif part := _MATLAB_COLUMNS.fullmatch(text):
            rows, next_row = ([], None) if part[1] == "1" else (rows, 0)
        elif text and re.fullmatch(r"(?:[-+\d.e\s]|Inf|NaN)+", text):
            scaled = _DIGITS.sub(rf"\g<0>{exponent}", line.text) if exponent else line.text
            if next_row is not None and next_row < len(rows):
                row = joined[rows[next_row]]
                joined[rows[next_row]] = row._replace(text=f"{row.text} {scaled}")
                next_row += 1
            else:
                rows.append(len(joined))
                joined.append(line._replace(text=scaled))
        else:
            joined.append(line)
            if text:
                exponent, rows, next_row = "", [], None
    return joined
