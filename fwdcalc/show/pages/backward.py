"""The backward step as tables: each gradient under the formula that makes it, then the new weights."""

from itertools import groupby

from fwdcalc.core.expression import Expression, Symbol
from fwdcalc.core.gradients import COMMON, DW, DX, DZ, SLOPE, new, parameters_of, steps_back_through
from fwdcalc.core.network import Network
from fwdcalc.core.steps import LOSS, THRESHOLD, WEIGHTS, Quantity, Z, written_apart
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace
from fwdcalc.errors import listed
from fwdcalc.show.document import Document, Grid, Grids, Heading, Paragraph, Working
from fwdcalc.show.math.arithmetic import Arithmetic
from fwdcalc.show.math.numbers import with_figures
from fwdcalc.show.math.writing import ExpressionWriter
from fwdcalc.show.pages.common import said
from fwdcalc.show.pages.grids import GridMaker


class _MatrixWriter(ExpressionWriter):
    times = " * "  # cell by cell, as in NumPy

    def power(self, base: str, exponent: Expression) -> str:
        return f"exp({self.write(exponent)})"  # no gradient's formula has any other power


def backward_section(grids: GridMaker, totals: Totals) -> Document:
    network, page = grids.trace.network, Document()
    for number in reversed(network.numbers):
        steps = written_apart(network, steps_back_through(network, number))
        page.append(Heading(f"Back through layer {number}"))
        page += said(legend(network)) if number == len(network.layers) else []
        if (slope := Quantity(SLOPE, number)) in steps:
            page.append(Working(Arithmetic(grids.trace, grids.decimals).definition(slope)))
        for _, alike in groupby(steps + [DX] * (number == 1), lambda each: each.step.axes):
            page.append(Grids([titled(grids, each) for each in alike]))
    if rate := network.backward.learning_rate:
        page.append(Heading(f"One step of gradient descent, at a rate of {rate:.15g}"))
        page += [block for number in reversed(network.numbers) for block in new_parameters(grids, number)]
        page.append(loss_before_and_after(grids, totals))
    return page


def legend(network: Network) -> str:
    subject, number = "the loss" if network.loss else "the output", len(network.layers)
    text = f"dW{number} is how fast {subject} changes with each value of W{number}, and so for the others."
    has_c = any(Quantity(COMMON, n) in steps_back_through(network, n) for n in network.numbers)
    of_c = ", and in c over the neurons" if has_c else ""
    apart = " Nothing goes back through a bias." * any(layer.holds_bias for layer in network.layers)
    return f"{text} Products with no @ are cell by cell. In db the sum is over the samples{of_c}.{apart}"


def factors_to(network: Network, quantity: Quantity) -> list[Quantity]:
    """The gradients on the way to a step that no sheet is asked for."""
    sources = quantity.recipe(network).sources.values()
    unasked = (each for each in sources if each.step.phase == "gradient" and not each.step.asked)
    return [*dict.fromkeys(step for each in unasked for step in (*factors_to(network, each), each))]


def task(trace: Trace, quantity: Quantity) -> Document:
    """How to work out a step of the way back, in formulas alone."""
    network = trace.network
    factors = factors_to(network, quantity)
    where = f", where {listed(formula_of(network, each) for each in factors)}" if factors else ""
    page: Document = [Paragraph(f"Work out {formula_of(network, quantity)}{where}.", "strong")]
    return page + [Working(Arithmetic(trace, 0).definition(each)) for each in factors if each.step is SLOPE]


def new_parameters(grids: GridMaker, number: int) -> Document:
    parameters = written_apart(grids.trace.network, parameters_of(grids.trace.network, number))
    return [Grids([titled(grids, new(each))]) for each in parameters]


def loss_before_and_after(grids: GridMaker, totals: Totals) -> Paragraph:
    assert totals.loss is not None
    before, after = totals.loss, grids.trace.value(new(LOSS)).item()
    decimals = next((n for n in range(grids.decimals, 13) if abs(after - before) >= 10.0**-n), grids.decimals)
    old, now = (with_figures(each, decimals, 3) for each in (before, after))
    too_far = " It rose, so the step was too long." * (after > before * (1 + 1e-12))
    return Paragraph(f"The loss was {old}. With the new weights, loss_new = {now}.{too_far}", "strong")


def titled(grids: GridMaker, quantity: Quantity) -> Grid:
    return grids.values(quantity, formula_of(grids.trace.network, quantity))


def formula_of(network: Network, quantity: Quantity) -> str:
    """`dW2 = A1.T @ dZ2`."""
    name, recipe = network.notation.name, quantity.recipe(network)
    if quantity.step is SLOPE:
        g = network.layers[quantity.layer - 1].activation
        return f"{name(quantity)} = {g.symbol}'({name(Quantity(Z, quantity.layer))})"
    sources: list[Expression] = [Symbol(name(each)) for each in recipe.sources.values()]
    term = _MatrixWriter().write(recipe.term(*sources))
    if recipe.is_product:
        term = " @ ".join(factors_of(network, quantity))
    elif recipe.summed_over:
        term = f"{'-' * (quantity.step.of is THRESHOLD)}sum({term})"
    return f"{name(quantity)} = {term}"


def factors_of(network: Network, quantity: Quantity) -> tuple[str, str]:
    """The names of the two matrices whose product is a dW, or the dA of a hidden layer."""
    notation, number = network.notation, quantity.layer + (quantity.step is not DW)
    layer, dz = network.layers[number - 1], notation.name(Quantity(DZ, number))
    inputs = notation.factors(number, layer)[0]
    if quantity.step is DW:
        left, right = (dz, inputs) if notation.is_turned(WEIGHTS) else (inputs, dz)
        return (left, f"{right}.T") if notation.in_columns else (f"{left}.T", right)
    return notation.in_order(dz, f"W{number}" + ".T" * (not notation.transposes_weights))
