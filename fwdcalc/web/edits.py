"""What a person can do to a problem. Each edit takes one, with a name and a text, and gives the next."""

import re

import numpy as np
from numpy.typing import NDArray

from fwdcalc.api.load import load
from fwdcalc.core.activations import activation_named
from fwdcalc.core.initialisers import draw_problem, with_targets
from fwdcalc.core.prediction import class_count
from fwdcalc.core.steps import RAW, TARGETS, WEIGHTS
from fwdcalc.errors import InputError, note, quoted
from fwdcalc.exporters.network_file import setting_literal
from fwdcalc.read.examples import example_path
from fwdcalc.read.text.matrix import matrix_from_option
from fwdcalc.read.text.numbers import decimal_comma_hint, is_number
from fwdcalc.show.document import Grid
from fwdcalc.web.boxes import given_grids
from fwdcalc.web.link import problem_in
from fwdcalc.web.networks import Reading, network_in, problem_of
from fwdcalc.web.problem import Problem, with_decimal_point

Texts = NDArray[np.str_]


def typed(problem: Problem, name: str, text: str) -> Problem:
    """Names and a setting that no longer suit are cleared along with the change."""
    if name not in problem:
        raise InputError(f"the page has no box called {quoted(name)}")
    after = Problem(problem | {name: text})
    if layer := re.fullmatch(r"g([0-9]+)", name):
        g = None if text == "formula" else activation_named(text)
        after[f"setting{layer[1]}"] = setting_literal(g) * bool(g.parameter) if g else "z / (1 + abs(z))"
    if after.sizes[0] != problem.sizes[0]:
        after["features"] = ""
    if (layer or name == "sizes") and class_count(Reading(after).network) != class_count(
        Reading(problem).network
    ):
        after["classes"] = ""
    return after


def pasted(problem: Problem, name: str, text: str) -> Problem:
    """A matrix fills the grid of the box `name`, and may resize it. A list fills a row or a column."""
    grid, given = _grid_with(problem, name), _numbers_in(text)
    boxes = np.array([[cell.box for cell in row] for row in grid.cells])
    ((row, column),) = np.argwhere(boxes == name)
    shapes = f"what was pasted is {given.shape}, and {grid.title} is {boxes.shape}"
    if (
        given.shape != boxes.shape
        and (hint := decimal_comma_hint(text))
        and "\t" not in text
        and given.size > 1
    ):
        raise InputError(shapes, hint=hint)
    if 1 in given.shape:
        lines = [boxes[row], boxes[:, column]][:: 1 if len(given) == 1 else -1]
        fits = [each for each in (np.array([name]), boxes, *lines) if each.size == given.size]
        if not fits:
            raise InputError(shapes, hint="paste a row, a column or the whole of it")
        boxes = fits[0]
    elif given.shape != boxes.shape:
        if given.T.shape == boxes.shape or not (sizes := _sizes_for(problem, grid, given)):
            raise InputError(
                shapes, hint="if your book has it the other way round, choose its notation first"
            )
        note(f"{grid.title} is now {given.shape}, like what was pasted.")
        for each in sizes:
            problem = typed(problem, *each)
        return pasted(problem, re.sub(r"\[.*", "[1,1]", name), text)
    return Problem(problem | dict(zip(boxes.ravel().tolist(), given.ravel().tolist(), strict=True)))


def _grid_with(problem: Problem, name: str) -> Grid:
    for group in given_grids(Reading(problem)):
        for grid in group:
            if any(cell.box == name for row in grid.cells for cell in row):
                return grid
    raise InputError(f"the page has no box called {quoted(name)}")


def _numbers_in(text: str) -> Texts:
    """A spreadsheet's cells have tabs between them, and each may have a decimal comma."""
    text = text.rpartition("=")[2].strip()
    rows = [[cell.strip() for cell in line.split("\t")] for line in text.splitlines() if line.strip()]
    are_cells = all(is_number(with_decimal_point(cell)) for row in rows for cell in row)
    if rows and are_cells and len(set(map(len, rows))) == 1 and (len(rows) == 1 or "\t" in text):
        return np.array(rows)
    cells = matrix_from_option(text, "what was pasted")
    cells.array()  # refuses whatever is no number
    return np.array([[cell.text for cell in row] for row in cells.rows])


def _sizes_for(problem: Problem, grid: Grid, given: Texts) -> list[tuple[str, str]]:
    """The choices that give a grid the shape of what was pasted. A bias or a scale has none."""
    assert grid.quantity
    (step, layer), (rows, columns) = grid.quantity, (given.T if grid.turned else given).shape
    if step is WEIGHTS:
        sizes = [*problem.sizes]
        sizes[layer - 1 : layer + 1] = rows - (problem[f"bias{layer}"] in ("first", "last")), columns
        return [("sizes", "-".join(map(str, sizes)))]
    return [("samples", str(rows)), ("sizes", problem.sizes_with(layer, columns))] * (
        step in (RAW.step, TARGETS)
    )


def linked(_: Problem, __: str, link: str) -> Problem:
    return problem_in(link)


def example(problem: Problem, _: str, name: str) -> Problem:
    return _seen_alike(problem_of(load(example_path(name))), problem)


def opened(problem: Problem, name: str, text: str) -> Problem:
    return _seen_alike(problem_of(network_in(text, name)), problem)


def started(problem: Problem, filling: str, sizes: str) -> Problem:
    """A problem of these sizes, in the same notation, with `zeros` or with numbers drawn."""
    blank = Problem({"sizes": sizes, "notation": problem["notation"]})
    blank["sizes"] = "-".join(map(str, blank.sizes))
    return _seen_alike(blank if filling == "zeros" else another(blank, "", ""), problem)


@np.errstate(all="ignore")
def another(problem: Problem, _: str, __: str) -> Problem:
    """The same sizes and choices, with new numbers in tenths."""
    network, rng = Reading(problem).network, np.random.default_rng()
    drawn = draw_problem(network.sizes, [layer.activation for layer in network.layers], rng, problem.samples)
    numbers = problem_of(with_targets(drawn, rng, network.loss) if network.loss else drawn)
    kept = {name: text for name, text in problem.items() if name not in ("name", "description", "scaled")}
    return Problem(kept | {name: text for name, text in numbers.items() if "[" in name})


def _seen_alike(problem: Problem, before: Problem) -> Problem:
    return Problem(problem | {name: before[name] for name in ("view", "decimals")})


EDITS = {each.__name__: each for each in (typed, pasted, linked, example, opened, started, another)}
