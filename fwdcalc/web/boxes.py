"""Grids whose cells are boxes, laid out by the same code as the tables of `run`."""

from collections.abc import Callable

import numpy as np

from fwdcalc.core.forward import forward
from fwdcalc.core.network import Network
from fwdcalc.core.sheet import Address
from fwdcalc.core.steps import DIVIDE, RAW, SUBTRACT, TARGETS, THRESHOLD, Quantity, bias_within
from fwdcalc.show.document import Cell, Grid
from fwdcalc.show.pages.explain import with_classes_named
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.web.networks import Reading
from fwdcalc.web.problem import box_name


def with_cells(grid: Grid, network: Network, cell: Callable[[Address], Cell]) -> Grid:
    """The grid with a new cell for each place. A bias among the weights is a cell of the bias."""

    def address(*place: int | None) -> Address:
        row, column = reversed(place) if grid.turned else place
        assert grid.quantity and row and column
        if "input" in grid.quantity.step.axes and row > network.width(grid.quantity.layer - 1):
            return bias_within(grid.quantity), 0, column - 1
        return grid.quantity, row - 1, column - 1

    cells = [[cell(address(row, column)) for column in grid.columns.numbers] for row in grid.rows.numbers]
    return grid._replace(cells=cells, note="")


def name_of(cell: Address) -> str:
    quantity, row, column = cell
    matrix = "X" if quantity == RAW else f"b{quantity.layer}" if quantity.step is THRESHOLD else str(quantity)
    return box_name(matrix, row, column)


@np.errstate(all="ignore")
def given_grids(reading: Reading) -> list[list[Grid]]:
    """The grids of the inputs and any targets, and then those of each layer."""
    problem, network = reading.problem, with_classes_named(reading.network)
    trace = forward(network, np.zeros(problem.shapes["X"]))
    trace = trace._replace(targets=np.zeros(problem.shapes["targets"]))
    grids = GridMaker(trace, problem.samples, 0, full=True)

    def box(cell: Address) -> Cell:
        name = name_of(cell)
        return Cell(problem[name], "bad" if name in reading.faults else "plain", box=name)

    inputs = [*map(grids.values, (RAW, SUBTRACT, DIVIDE))] if network.normalize else [grids.values(RAW, "X")]
    targets = [grids.values(Quantity(TARGETS, len(network.layers)))] * bool(network.loss)
    groups = [inputs + targets, *map(grids.parameters, network.numbers)]
    return [[with_cells(grid, network, box) for grid in group] for group in groups]
