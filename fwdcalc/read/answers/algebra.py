"""Matrix arithmetic on expressions, so that each cell of `[1, 2] @ W + b` gets its own line of working."""

import re
from collections.abc import Sequence
from typing import TypeVar

from fwdcalc.core.expression import Expression, Number, Operation, Symbol, add

MAX_CELLS = 400  # of a matrix that anyone multiplies out by hand
UNKNOWN = Symbol("?")  # what cannot be worked out

ExpressionGrid = list[list[Expression]]  # a plain number is a grid of one cell
Item = TypeVar("Item")


def transposed(rows: Sequence[Sequence[Item]]) -> list[list[Item]]:
    return [list(column) for column in zip(*rows, strict=False)]


def shape_of(grid: ExpressionGrid) -> tuple[int, int]:
    return len(grid), len(grid[0])


def applied(name: str, *operands: ExpressionGrid) -> ExpressionGrid:
    """An operation on each cell."""
    shape = max(map(shape_of, operands), key=lambda each: each[0] * each[1])
    if shape == (1, 1):
        return [[_operation(name, *(each[0][0] for each in operands))]]
    grids = [grid for each in operands if (grid := broadcast(each, *shape))]
    if len(grids) < len(operands) or len(grids) * shape[0] * shape[1] > 3 * MAX_CELLS:
        return [[UNKNOWN]]
    by_row = (zip(*rows, strict=True) for rows in zip(*grids, strict=True))
    return [[_operation(name, *cells) for cells in row] for row in by_row]


def broadcast(grid: ExpressionGrid, rows: int, columns: int) -> ExpressionGrid | None:
    """A grid in this shape, as NumPy would stretch it. People write a vector as a row or as a column."""
    for each in (grid, transposed(grid)) if 1 in shape_of(grid) else (grid,):
        if len(each) in (1, rows) and len(each[0]) in (1, columns):
            return [row * (columns // len(row)) for row in each] * (rows // len(each))
    return None


def product_of(left: ExpressionGrid, right: ExpressionGrid) -> ExpressionGrid:
    """The matrix product, if the shapes allow one with any vector turned; or else that of each cell."""
    products = len(left) * len(left[0]) * len(right[0])
    if (1, 1) not in (shape_of(left), shape_of(right)) and products <= MAX_CELLS:
        lefts, rights = ([each, transposed(each)][: 1 + (1 in shape_of(each))] for each in (left, right))
        for rows, matrix in ((one, two) for one in lefts for two in rights if len(one[0]) == len(two)):
            return [[_dot(row, column) for column in transposed(matrix)] for row in rows]
    return applied("×", left, right)


def _dot(row: list[Expression], column: list[Expression]) -> Expression:
    return add(*(Operation("×", pair) for pair in zip(row, column, strict=True)))


def _operation(name: str, *operands: Expression) -> Expression:
    """A negative number is one number, and so is `3.03 × 10^-8`."""
    if name == "+":
        return add(*operands)
    match name, *operands:
        case "-", Number(text) if not text.startswith("-"):
            return Number(f"-{text}")
        case "×", Number(digits), Operation("^", (Number("10"), Number(power))):
            if re.fullmatch(r"-?[\d.]+e-?\d{1,3}", f"{digits}e{power}"):
                return Number(f"{digits}e{power}")
    return Operation(name, operands)
