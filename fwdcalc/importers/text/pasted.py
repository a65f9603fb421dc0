"""Pasted text as plain lines, without what Markdown, LaTeX or `print` put around the numbers."""

import json
import re
from collections import defaultdict
from itertools import pairwise

from fwdcalc.errors import InputError, Place
from fwdcalc.read.text.tokens import Token, tokens_of

_IN_LATEX = {"[": "[[", ";": "] [", "]": " ]]", "|": "\t", "\n": ";"}  # a new line does not end a row there
_OTHER_LANGUAGE = re.compile(r"%%(?!time|capture)")  # a cell that IPython hands to another program
_NEXT_STATEMENT = re.compile(
    r"[\w)\]] *(?:\b(?:import|def|class) \w|(?<![.\w])print\(|(?<=[ )\]])[A-Za-z][\w.]* = )"
)


class Pasted:
    """The text of one file, and the way to point at any of its lines."""

    def __init__(self, text: str, name: str) -> None:
        self.cells: list[tuple[int, int]] = []  # for each line of a notebook's code: its cell, its line there
        if name.lower().endswith(".ipynb"):
            text = self._code_of(text, name)
        self.name, self.text, self._typed = name, text, text.split("\n")

    def place(self, line: int) -> Place:
        typed = self._typed[line - 1] if 0 < line <= len(self._typed) else ""
        if self.cells and typed:
            return Place(f"{self.name}, cell {self.cells[line - 1][0]}", self.cells[line - 1][1], 0, typed)
        return Place(self.name, line, 0, typed)

    def line_name(self, line: int) -> str:
        return "line {1} of cell {0}".format(*self.cells[line - 1]) if self.cells else f"line {line}"

    def refuse_joined_lines(self, line: int = 0) -> None:
        """For a line that is not valid; or else for a text that one comment swallows."""
        is_swallowed = self.text.lstrip().startswith("#") and "\n" not in self.text.strip()
        if _NEXT_STATEMENT.search(self.text if is_swallowed else self.place(line).text):
            hint = "copy it again, from the page's raw or plain view; or put each statement on its own line"
            raise InputError("this code seems to have lost its line breaks", self.place(line or 1), hint=hint)

    def _code_of(self, notebook: str, name: str) -> str:
        try:
            cells = json.loads(notebook)["cells"]
            code = ["".join(cell["source"]).split("\n") * (cell["cell_type"] == "code") for cell in cells]
        except (ValueError, LookupError, TypeError):
            raise InputError("this is not a Jupyter notebook, or it is damaged", Place(name)) from None
        code = [[] if _OTHER_LANGUAGE.match("".join(lines[:1])) else lines for lines in code]
        self.cells = [(cell, n) for cell, lines in enumerate(code, 1) for n in range(1, len(lines) + 1)]
        return "\n".join(line for lines in code for line in lines)

    def lines(self, without: re.Pattern[str]) -> list[str]:
        """Each line as its tokens mean it. `without` matches comments."""
        text = without.sub(lambda match: "\n" * match[0].count("\n"), self.text)
        lines: dict[int, str] = defaultdict(str)
        for before, token in pairwise([Token("", "", 0, 0, 0, True), *tokens_of(text)]):
            is_latex = text[token.start] in "\\&"
            meant = _IN_LATEX.get(token.kind, token.text) if is_latex else token.text.strip("\n")
            gap = " " * max(1, text.count(" ", before.end, token.start)) * (token.is_spaced and bool(meant))
            meant = token.kind if token.kind in "-[]" and not is_latex else meant
            lines[token.line] += gap + ("^T" if token.kind == "T" else meant)
        return [lines[number] for number in range(1, len(self._typed) + 1)]
