"""Mathematics in TeX, as both LaTeX and the Markdown renderers understand it. No user's text goes in it.

GitHub refuses some commands, and reads Markdown before TeX: so there is no `<` here, no `_` but
after a letter, and no backslash before punctuation. The tests list the commands that are allowed.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from fwdcalc.core.expression import Expression
from fwdcalc.errors import listed
from fwdcalc.show.document import GAP, Axis, Grid, Grids, Working
from fwdcalc.show.formats.line_breaks import equation_lines
from fwdcalc.show.math.equations import Equation
from fwdcalc.show.math.writing import ExpressionWriter
from fwdcalc.show.shown import runs

ROOM = 92  # the width of a line, in digits
MAX_ROWS = 30  # of a matrix that must fit on a page

_SIGNS = {"@": r"\mathbin{@}", "→": r"\rightarrow", "": r"\quad", "+": "{+}", "-": "{-}"}
_COMPARISONS = {"<": r"\lt", ">": r"\gt", "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "=": "="}
_SYMBOLS = {"pi": r"\pi", "…": r"\cdots"}
_NOT_IN_TEX = ("erf", "log10", "log2", "atan", "floor", "ceil", "sign")
_OWN_LABEL = re.compile(r"(sample |[xhyn])[0-9.]+|…|")
_SIMPLE_LABEL = re.compile(r"[A-Za-z0-9 .]{0,14}")


class Display(NamedTuple):
    """One displayed formula, and plain text to go before and after it."""

    lines: list[str]
    before: str = ""
    after: str = ""


class TexWriter(ExpressionWriter):
    times = r" \times "

    def number(self, text: str) -> str:
        mantissa, _, exponent = text.partition("e")
        return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else text

    def symbol(self, name: str) -> str:
        if numbered := re.fullmatch(r"([a-z])([0-9.]+)", name):
            letter, number = numbered.groups()
            return f"{letter}_{number}" if len(number) == 1 else f"{letter}_{{{number}}}"
        return _SYMBOLS.get(name) or (name if len(name) == 1 else rf"\mathrm{{{name}}}")

    def bracketed(self, expression: Expression, weaker: str, first: bool = False) -> str:
        text = super().bracketed(expression, weaker, first)
        return f"({text})" if re.fullmatch(r"[0-9.]+ \\cdot 10\^\S+", text) and not first else text

    def comparison(self, sign: str) -> str:
        return _COMPARISONS[sign]

    def words(self, text: str) -> str:
        return rf"\text{{{text}}}"

    def quotient(self, top: Expression, bottom: Expression) -> str:
        return rf"\frac{{{self.write(top)}}}{{{self.write(bottom)}}}"

    def power(self, base: str, exponent: Expression) -> str:
        return f"{base}^{{{self.write(exponent)}}}"

    def call(self, name: str, arguments: list[str]) -> str:
        if name == "sqrt":
            return rf"\sqrt{{{arguments[0]}}}"
        if name == "abs":
            return rf"\lvert {arguments[0]} \rvert"
        function = rf"\mathrm{{{name}}}" if name in _NOT_IN_TEX else f"\\{name}"
        return rf"{function}\left({', '.join(arguments)}\right)"


TEX = TexWriter()


def equations(working: Working) -> Iterator[Display]:
    """Rows for an `aligned` or `align`. A label too fancy for mathematics goes before its row."""
    for simple, group in groupby(working.equations, lambda each: bool(_SIMPLE_LABEL.fullmatch(each.label))):
        if simple:
            yield Display([row for equation in group for row in _rows(equation)])
        else:
            yield from (Display(_rows(each._replace(label="")), f"{each.label}:") for each in group)


def matrices(block: Grids) -> Iterator[Display]:
    """Matrices under their names, side by side as far as they fit."""
    parts = [
        (block.signs[position - 1] if position and block.signs and not number else "", part)
        for position, grid in enumerate(block.grids)
        for number, part in enumerate(_parts(grid))
    ]
    for start, stop in runs([_matrix_width(part) + 6 for _, part in parts], ROOM):
        names, bodies = [], []
        for position, (sign, part) in enumerate(parts[start:stop]):
            if position or sign:
                names.append("")
                bodies.append(_SIGNS[sign])
            names.append(rf"\text{{{_caption(part)}}}".replace(" → ", r"} \rightarrow \text{"))
            bodies.append(_matrix(part))
        rows = [" & ".join(names).lstrip() + r" \\", " & ".join(bodies)]
        lines = [rf"\begin{{array}}{{{'c' * len(names)}}}", *rows]
        yield Display([*lines, r"\end{array}"], after=_legend([part for _, part in parts[start:stop]]))


@lru_cache(maxsize=4096)  # a class's solutions repeat the same terms
def width(tex: str) -> int:
    """About how many digits wide a formula is. A fraction is its wider half, and a power is set small."""
    tex = re.sub(r"\^\{([^{}]*)\}", lambda power: "0" * round(0.8 * width(power[1])), tex)
    while fraction := re.search(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", tex):
        tex = tex.replace(fraction[0], "0" * (1 + max(width(fraction[1]), width(fraction[2]))))
    tex = re.sub(r"\\(left|right|text|mathrm)|[{} ]", "", re.sub(r"\\(times|cdot)", "+", tex))
    widths = {".": 0.56, "(": 0.8, ")": 0.8, "-": 1.6, "+": 2.2, "=": 2.4, "≈": 2.4}
    return round(sum(widths.get(character, 1.0) for character in tex))


def _rows(equation: Equation) -> list[str]:
    label = rf"\text{{{equation.label}:}} \quad " if equation.label else ""
    room = ROOM - 20  # what the longest label and left side leave
    lines = equation_lines(equation, TEX, room, width)
    rows = [("&" if line[0][0] in "=≈" else r"&\quad ") + " ".join(line) for line in lines]
    if remark := TEX.remark(equation):
        if width(" ".join(lines[-1])) + width(remark) + 4 > room:
            rows.append("&")
        rows[-1] += rf" \qquad {remark}"
    rows[0] = f"{label}{TEX.write(equation.sides[0])} {rows[0]}"
    return [row.replace("≈", r"\approx") for row in rows]


def _parts(grid: Grid) -> Iterator[Grid]:
    for start, stop in runs(_column_widths(grid), ROOM - 8):
        part = grid.part(start, stop)
        for top in range(0, len(grid.cells), MAX_ROWS):
            rows = slice(top, top + MAX_ROWS)
            axis = Axis(part.rows.labels[rows], part.rows.numbers[rows])
            yield part._replace(rows=axis, cells=part.cells[rows], shape="continued" if top else part.shape)


def _column_widths(grid: Grid) -> list[int]:
    columns = zip(*grid.cells, strict=True)
    return [2 + max(width(TEX.number(cell.text)) for cell in column) for column in columns]


def _matrix_width(grid: Grid) -> int:
    return max(sum(_column_widths(grid)), len(_caption(grid)))


def _caption(grid: Grid) -> str:
    return f"{grid.title} {grid.shape}".replace("_", " ")


def _matrix(grid: Grid) -> str:
    def entry(text: str, row: int, column: int) -> str:
        if text == GAP:
            down = r"\vdots" if grid.columns.numbers[column] else r"\ddots"
            return r"\cdots" if grid.rows.numbers[row] else down
        if text[0] == "_":
            return r"\rule{0pt}{3.5ex}\underline{\qquad\qquad\quad}"
        return TEX.number(text)

    rows = (
        " & ".join(entry(cell.text, i, j) for j, cell in enumerate(row)) for i, row in enumerate(grid.cells)
    )
    return "\\begin{bmatrix}\n" + " \\\\\n".join(rows) + "\n\\end{bmatrix}"


def _legend(grids: list[Grid]) -> str:
    """The labels that a reader could not guess: names, and numbers that do not start at 1."""
    owners: dict[tuple[str, str], list[str]] = defaultdict(list)
    for grid in grids:
        for noun, axis in (("Rows", grid.rows), ("Columns", grid.columns)):
            if axis.numbers[0] != 1 or not all(map(_OWN_LABEL.fullmatch, axis.labels)):
                owners[noun, ", ".join(axis.labels)].append(grid.title.partition(" =")[0])
    facts = [f"{noun} of {listed(titles)}: {labels}." for (noun, labels), titles in owners.items()]
    return " ".join([*facts, *(f"{grid.title}: {grid.note}." for grid in grids if grid.note)])
