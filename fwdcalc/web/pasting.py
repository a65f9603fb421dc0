"""Pasting into a grid. A matrix fills it, and may resize it; a list fills a row or a column."""

import re

import numpy as np
from numpy.typing import NDArray

from fwdcalc.core.steps import RAW, TARGETS, WEIGHTS
from fwdcalc.errors import InputError, note, quoted
from fwdcalc.read.text.matrix import matrix_from_option
from fwdcalc.read.text.numbers import decimal_comma_hint, is_number
from fwdcalc.show.document import Grid
from fwdcalc.web.boxes import given_grids
from fwdcalc.web.networks import Reading, changed
from fwdcalc.web.problem import Problem, with_decimal_point

Texts = NDArray[np.str_]

_NAME = re.compile(r"\A\s*(?![^=]*(?:[._]T\b|ᵀ))[\w.]+\s*=")  # `W1 =`, but not that of a transpose
_ONE_COMMA = re.compile(r"[-−+]?[0-9]+,[0-9]+")


def pasted(problem: Problem, name: str, text: str) -> Problem:
    """`name` is that of the box with the caret in it."""
    grid = _grid_with(problem, name)
    boxes = np.array([[cell.box for cell in row] for row in grid.cells])
    given = _numbers_in(_NAME.sub("", text), grid)
    if given.shape == boxes.shape:
        return _filled(problem, boxes, given)
    misfit = f"what was pasted is {given.shape}, and {grid.title} is {boxes.shape}"
    if "," not in "".join(given.flat) and (hint := decimal_comma_hint(text)):
        raise InputError(misfit, hint=hint)
    if 1 in given.shape:
        ((row, column),) = np.argwhere(boxes == name)
        lines = (boxes[row], boxes[:, column]) if len(given) == 1 else (boxes[:, column], boxes[row])
        for place in (np.array([name]), boxes, *lines):
            if place.size == given.size:
                return _filled(problem, place, given)
        raise InputError(misfit, hint="paste a row, a column or the whole of it")
    if given.T.shape == boxes.shape or not (sizes := _sizes_for(problem, grid, given)):
        raise InputError(misfit, hint="if your book has it the other way round, choose its notation first")
    resized = changed(problem, sizes)
    note(f"{grid.title} is now {given.shape}, like what was pasted.")
    return pasted(resized, re.sub(r"\[.*", "[1,1]", name), text)


def _filled(problem: Problem, boxes: Texts, given: Texts) -> Problem:
    return Problem(problem | dict(zip(boxes.ravel().tolist(), given.ravel().tolist(), strict=True)))


def _grid_with(problem: Problem, name: str) -> Grid:
    for grid in (each for group in given_grids(Reading(problem)) for each in group):
        if any(cell.box == name for row in grid.cells for cell in row):
            return grid
    raise InputError(f"the page has no box called {quoted(name)}")


def _numbers_in(text: str, grid: Grid) -> Texts:
    """The grid's shape may tell a column with decimal commas from two columns."""
    lines, shape = [line for line in text.splitlines() if line.strip()], (len(grid.cells), len(grid.cells[0]))
    if lines and all(_ONE_COMMA.fullmatch(line.strip()) for line in lines):
        fills_a_list = sorted(shape) == [1, len(lines)]
        if len(lines) > 1 and not fills_a_list:
            hint = "write decimals with a point, or put a space after each comma that is between two numbers"
            message = "each of these lines could be one number with a decimal comma, or two"
            raise InputError(message, hint=hint)
        note(f"{quoted(lines[0].strip())} was read as one number, with a decimal comma.")
        return np.array([[line.strip()] for line in lines])
    if "\t" in text and not re.search(r"[\[\\]", text):  # from a spreadsheet
        rows = _without_labels([[cell.strip() for cell in line.rstrip().split("\t")] for line in lines], grid)
        if len(set(map(len, rows))) == 1 and all(row and all(map(_is_value, row)) for row in rows):
            return np.array(rows)
    try:
        matrix = matrix_from_option(text, "what was pasted")
        matrix.array()  # refuses whatever is no number
    except InputError as error:
        error.hint = decimal_comma_hint(text) or "paste the numbers alone, as in 1, 2; 3, 4"
        raise
    return np.array([[cell.text for cell in row] for row in matrix.rows])


def _is_value(cell: str) -> bool:
    return is_number(with_decimal_point(cell))


def _without_labels(rows: list[list[str]], grid: Grid) -> list[list[str]]:
    """Less a first row or column that has no number. Any of the grid's own labels must be in their places."""
    above, beside = list[str](), list[str]()
    if rows and not any(map(_is_value, rows[0])):
        above, *rows = rows
    if rows and not any(_is_value(row[0]) for row in rows):
        beside, rows = [row[0] for row in rows], [row[1:] for row in rows]
        above = above[-len(rows[0]) :]
    known = {*grid.rows.labels, *grid.columns.labels} - {""}
    pairs = [*zip(above, grid.columns.labels, strict=False), *zip(beside, grid.rows.labels, strict=False)]
    if any(label in known and label != own for label, own in pairs):
        message = f"the labels that were pasted are not laid out as those of {grid.title} are"
        raise InputError(message, hint="put them in its order, or choose your book's notation first")
    return rows


def _sizes_for(problem: Problem, grid: Grid, given: Texts) -> dict[str, str]:
    """The choices that give a grid the shape of what was pasted. A bias or a scale has none."""
    assert grid.quantity
    (step, layer), (rows, columns) = grid.quantity, (given.T if grid.turned else given).shape
    if step is WEIGHTS:
        inputs = rows - (problem[f"bias{layer}"] in ("first", "last"))
        return {"sizes": problem.sizes_with({layer - 1: inputs, layer: columns})}
    is_of_samples = step in (RAW.step, TARGETS)
    return {"samples": str(rows), "sizes": problem.sizes_with({layer: columns})} if is_of_samples else {}
