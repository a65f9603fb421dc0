"""The graph of one pass: each step by itself, so that it can be worked from anyone's numbers.

Arrays here may have extra axes in front, to work many versions of a pass at once.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from fwdcalc.core.arrays import Array, Mask, Matrix
from fwdcalc.core.expression import Expression, Symbol
from fwdcalc.core.noise import EPSILON
from fwdcalc.core.steps import Quantity, Recipe, X, forward_steps, loss_steps, output_of
from fwdcalc.core.trace import Trace

StepValues = Mapping[Quantity, Array]
StepMasks = Mapping[Quantity, Mask]
PassOn = Callable[[Quantity, Array], Array]  # given a step's values, what the next steps receive

# To set a term's operands side by side, each is laid along the axes (samples, inputs, neurons).
AXIS = {"sample": -3, "input": -2, "neuron": -1}


def count(cells: StepMasks) -> int:
    return sum(int(each.sum()) for each in cells.values())


def along_axes(quantity: Quantity, source: Quantity, values: Any) -> Any:
    """The values of one of a step's sources, on the axes (samples, inputs, neurons).

    For X @ W:  X is (samples, inputs, 1), and W is (1, inputs, neurons).
    For Z:      X @ W is (samples, 1, neurons), and b is (1, 1, neurons).
    For dW:     X is (samples, inputs, 1), and dZ is (samples, 1, neurons).
    For dA:     the next layer's dZ is (samples, inputs, 1), and its W is turned to (1, inputs, neurons).

    So the neurons of a source in another layer count as inputs.
    """
    is_of_another_layer = source.layer != quantity.layer and "neuron" in quantity.step.axes
    if "input" in source.step.axes:  # it is a matrix of weights
        return (values.swapaxes(-1, -2) if is_of_another_layer else values)[..., np.newaxis, :, :]
    return values[..., :, :, np.newaxis] if is_of_another_layer else values[..., :, np.newaxis, :]


def spare_axis(quantity: Quantity) -> int:
    """Which of the three axes a step's own matrix lacks."""
    return AXIS["sample" if "input" in quantity.step.axes else "input"]


def of_one_cell(
    quantity: Quantity, recipe: Recipe, row: int, column: int, source: Quantity, values: Any
) -> Any:
    """The values that one cell of a step takes from a source: for XW[i, j], row i of X, or column j of W."""
    laid_out = along_axes(quantity, source, values)
    places = (row, row, column)  # the sample, the input and the neuron; a step's row is one of the first two
    index: list[Any] = [at if size > 1 else 0 for at, size in zip(places, laid_out.shape, strict=True)]
    terms = AXIS[recipe.summed_over] if recipe.summed_over else spare_axis(quantity)
    index[terms] = slice(None)
    return laid_out[tuple(index)]


def order_of(trace: Trace) -> list[Quantity]:
    """Every step of a pass: to its output, and on to its loss and its gradients if it has them."""
    network = trace.network
    order = forward_steps(len(network.layers)) + (loss_steps(network) if trace.has_loss else [])
    if trace.backward:
        from fwdcalc.core.gradients import changed_by_update, gradient_steps, new

        order += [*gradient_steps(network), *map(new, changed_by_update(network))]
    return order


class Graph:
    """The steps of one pass in order, each with its recipe and its sources."""

    def __init__(self, trace: Trace, order: Sequence[Quantity] = ()) -> None:
        """`order` picks some steps in a row. Whatever comes before those is then taken as given."""
        network = trace.network
        self.trace, self.name, self.output = trace, network.notation.name, output_of(network)
        self.order = order or order_of(trace)
        self.recipes = {quantity: quantity.recipe(network) for quantity in self.order}
        self.sources = {quantity: [*recipe.sources.values()] for quantity, recipe in self.recipes.items()}
        used = (source for sources in self.sources.values() for source in sources)
        self.given = {source: trace.value(source) for source in used if source not in self.recipes}

    def walk(self, pass_on: PassOn) -> dict[Quantity, Array]:
        """Each step's values. What is passed on to the next is up to `pass_on`."""
        results, values = {}, dict[Quantity, Array]()
        for quantity in self.order:
            results[quantity] = self.work(quantity, values)
            values[quantity] = pass_on(quantity, results[quantity])
        return results

    def work(self, quantity: Quantity, values: StepValues) -> Array:
        """Work out one step properly, from these values of its sources and from those that are given."""
        return self.recipes[quantity].function(*self._source_values(quantity, values))

    def operands(self, quantity: Quantity, values: StepValues) -> dict[str, Array]:
        """A step's sources under their letters, each with the three axes (samples, inputs, neurons)."""
        sources, matrices = self.recipes[quantity].sources, self._source_values(quantity, values)
        pairs = zip(sources, matrices, strict=True)
        return {letter: along_axes(quantity, sources[letter], matrix) for letter, matrix in pairs}

    def _source_values(self, quantity: Quantity, values: StepValues) -> list[Array]:
        found = [values[each] if each in values else self.given[each] for each in self.sources[quantity]]
        return [self.settled(quantity, each) for each in found]

    def settled(self, quantity: Quantity, before: Array) -> Array:
        """What a step sees of anyone's values. Before a jump, a short decimal loses its float noise."""
        if not ((g := self.recipes[quantity].activation) and g.has_jumps):
            return before
        short = before.round(9)  # far more decimals than anyone works to
        return np.where(np.abs(before - short) < self.noise[self.sources[quantity][0]], short, before)

    def term(self, quantity: Quantity) -> Expression:
        """A step's term, in the letters of its operands."""
        recipe = self.recipes[quantity]
        return recipe.term(*map(Symbol, recipe.sources))

    def term_cells(self, quantity: Quantity, row: int, column: int) -> Iterator[tuple[Quantity, int, int]]:
        """The cells that one cell is made from, each as its step, its row and its column."""
        for source in self.sources[quantity]:
            taken = partial(of_one_cell, quantity, self.recipes[quantity], row, column, source)
            rows, columns = map(taken, np.indices(self.trace.shape(source)))
            yield from ((source, int(i), int(j)) for i, j in zip(rows, columns, strict=True))

    def up_to(self, last: Quantity) -> Sequence[Quantity]:
        return self.order[: self.order.index(last) + 1]

    def layer_of(self, quantity: Quantity) -> int:
        """The layer that a step counts in. The inputs count in the first, and the loss in the last."""
        return quantity.layer or (1 if "neuron" in quantity.step.axes else self.output.layer)

    def is_rounded_by_hand(self, quantity: Quantity) -> bool:
        """Whether a person might round this step before going on. XW and the losses are only added to."""
        is_forward_sum = self.recipes[quantity].summed_over and quantity.step.phase != "gradient"
        return not (self.is_copied(quantity) or is_forward_sum)

    def is_copied(self, quantity: Quantity) -> bool:
        """Whether a step only repeats what is given."""
        return self.sources[quantity][0] in self.given and isinstance(self.term(quantity), Symbol)

    @cached_property
    def asked(self) -> list[Quantity]:
        """The steps that a full sheet has."""
        return [each for each in self.order if each.step.asked and not self.is_copied(each)]

    @cached_property
    def largest(self) -> int:
        """The number of cells in the graph's largest step."""
        return max(math.prod(self.trace.shape(each)) for each in (X, *self.order))

    def reached(self, quantity: Quantity, cells: StepMasks) -> Mask:
        """The cells of a step that are made from any of these cells of its sources."""
        recipe, reached = self.recipes[quantity], np.zeros(self.trace.shape(quantity), dtype=bool)
        for source in cells.keys() & self.sources[quantity]:
            used = along_axes(quantity, source, cells[source])
            if recipe.summed_over or recipe.whole_row:
                used = used.any(axis=AXIS[recipe.summed_over or "neuron"], keepdims=True)
            reached |= used.squeeze(spare_axis(quantity))
        return reached

    @cached_property
    def noise(self) -> dict[Quantity, Matrix]:
        """How far float64 arithmetic may stray in each cell."""
        errors = {quantity: 4 * EPSILON * np.abs(values) for quantity, values in self.given.items()}
        return self.errors_from(errors, each_step=2 * EPSILON)

    @np.errstate(all="ignore")
    def errors_from(self, given: StepValues, each_step: float = 0.0) -> dict[Quantity, Matrix]:
        """About how far errors in the given values move each cell, if each step adds a share of its own."""
        errors = dict(given)
        for quantity in self.order:
            erring = (source for source in self.sources[quantity] if source in errors)
            moves = [self.moved(quantity, source, errors[source]) for source in erring]
            own = each_step * np.abs(self.trace.value(quantity))
            errors[quantity] = np.nan_to_num(own + np.sqrt(sum(move**2 for move in moves)), posinf=0)
        return errors

    def moved(self, quantity: Quantity, source: Quantity, error: Array) -> Array:
        """How far a step moves, at the true values, when the cells of one source err independently."""
        recipe = self.recipes[quantity]
        true = {each: self.trace.value(each) for each in self.sources[quantity]}
        if recipe.is_product:  # independent errors add as squares
            squares = recipe.function(*(values**2 for values in (true | {source: error}).values()))
            return np.sqrt(np.abs(squares))
        if recipe.activation and recipe.activation.has_jumps:
            return np.zeros(1)
        return _moved_by_nudging(recipe, true, source, error)


def _moved_by_nudging(recipe: Recipe, true: dict[Quantity, Matrix], source: Quantity, error: Array) -> Array:
    """A finite difference. Errors that are all one way cancel in a softmax, so they alternate as well."""
    all_one_way, alternating = np.ones(error.shape[-1]), (-1.0) ** np.arange(error.shape[-1])
    signs = np.stack([all_one_way, alternating])[:, np.newaxis]
    measurable = 1e-7 * np.abs(true[source]).max()  # a smaller nudge would be lost in float noise
    magnified = np.clip(measurable / (error.max() or 1), 1, 1e9)
    nudged = true | {source: true[source] + magnified * signs * error}
    moves = np.abs(recipe.function(*nudged.values()) - recipe.function(*true.values()))
    return np.array(moves.max(axis=0) / magnified)
