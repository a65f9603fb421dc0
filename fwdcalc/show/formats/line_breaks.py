"""Breaking an equation that is too wide for the page, alike in every format. No number is ever split."""

from collections.abc import Callable

from fwdcalc.show.math.equations import Equation
from fwdcalc.show.math.writing import ExpressionWriter
from fwdcalc.show.shown import runs


def equation_lines(
    equation: Equation, writer: ExpressionWriter, room: int, measure: Callable[[str], int] = len
) -> list[list[str]]:
    """All that follows an equation's left side, as lines of pieces.

    It stays on one line if it can. Otherwise each step starts a line with its sign, and a long sum
    runs on over more. The result never stands alone where there is room for it on the line before,
    and the steps after the first share a line if they all fit on it.
    """
    steps = []
    for sign, side in zip(equation.signs, equation.sides[1:], strict=True):
        first, *others = writer.pieces(side)
        steps.append([f"{sign} {first}", *others])

    def width(pieces: list[str]) -> int:
        return sum(measure(piece) + 1 for piece in pieces) - 1

    whole = [piece for step in steps for piece in step]
    if width(whole) <= room:
        return [whole]
    if max(width(steps[0]), width(whole[len(steps[0]) :])) <= room and len(steps) > 2:
        return [steps[0], whole[len(steps[0]) :]]
    lines: list[list[str]] = []
    for step in steps:
        if lines and len(step) == 1 and step is steps[-1] and width(lines[-1] + step) <= room - 2:
            lines[-1] += step
        else:
            most = room + 1 if width(step) <= room else room - 1
            fitted = runs([measure(piece) + 1 for piece in step], most)
            lines += [step[start:stop] for start, stop in fitted]
    return lines
