"""The way back: the chain rule for one weight of each layer, factor by factor; then for all, as matrices."""

from fwdcalc.core import gradients
from fwdcalc.core.activations import LINEAR
from fwdcalc.core.expression import Number, Operation, Symbol, substituted
from fwdcalc.core.gradients import COMMON, DA, DW, DZ, SLOPE, TOTAL
from fwdcalc.core.steps import WEIGHTS, A, Quantity, Step, Z, input_of, written_apart
from fwdcalc.core.totals import Totals
from fwdcalc.show.document import Document, Grid, Grids, Heading, Working
from fwdcalc.show.math.equations import Equation
from fwdcalc.show.pages import backward as tables
from fwdcalc.show.pages.common import said
from fwdcalc.show.pages.lesson.style import Lesson, all_of, spoken

_CHAIN_RULE = (
    "A weight's gradient is how fast the {goal} changes when that weight does. A weight w changes its "
    "neuron's sum {z}, which changes its value {a}, which changes the {goal}. By the chain rule, those "
    "three rates multiply:"
)
_OF_THE_LOSS = "First, how the loss changes with {a}. That is the derivative of {loss}."
_OF_THE_OUTPUT = "First, {a} is the output itself."
_OF_THE_NEXT_LAYER = (
    "First, how the {goal} changes with {a}. It goes into every sum of the next layer, so take each d{z} "
    "there times the weight that leads to it, and add them up."
)
_SLOPE = "Second, how {a} changes with {z}. That is the slope of {g}."
_DELTA = "Those two are the same for all of this neuron's weights. Their product is d{z}, also called delta."
_LINEAR = "Second, {a} is {z} itself, a rate of 1. So d{z}, also called delta, is the same."
_WHOLE_ROW = (
    "Second, in a {g} each {z} changes every {a}, so there is no single slope. The two factors come to "
    "d{z}, also called delta, where c is what comes back through all the neurons together."
)
_SHORTCUT = (
    "Where {g} meets {loss}, the first two factors cancel down to the output less its target. "
    "Their product is d{z}, also called delta."
)
_THIRD = "Third, how {z} changes with w. The sum has w times its input, so that rate is the input."
_BIAS = "For the bias it is 1."
_THRESHOLD = "For the threshold it is -1."
_DESCENT = "A gradient points uphill. So each weight moves against it, by the rate times the gradient."


def backward_sections(lesson: Lesson, layers: list[int], totals: Totals) -> Document:
    network, sections = lesson.network, [BackSection(lesson, n, totals.run) for n in reversed(layers)]
    rate = sections[0].rate
    rule = Equation("", [rate(WEIGHTS), Operation("×", (rate(A), rate(Z, A), rate(WEIGHTS, Z)))], ["="])
    page: Document = [Heading("The way back"), *sections[0].say(_CHAIN_RULE), Working([rule])]
    page += said(tables.legend(network), tone="dim")
    if not lesson.grids.full:
        hint = "--neuron picks its neuron, and --full works them all."
        page += lesson.remark("One weight of each layer is worked number by number.", hint)
    page += [block for section in sections for block in section.blocks()]
    if step := network.backward.learning_rate:
        kept = "The biases are kept as they are." * (not network.backward.update_bias)
        page += [Heading(f"One step of gradient descent, at a rate of {step:.15g}"), *said(_DESCENT, kept)]
        page += [block for section in sections for block in section.update()]
        page.append(tables.loss_before_and_after(lesson.grids, totals))
    return page


class BackSection:
    """One layer's part of the way back, in a pass of so many `samples`."""

    def __init__(self, lesson: Lesson, number: int, samples: int) -> None:
        self.lesson, self.network, self.number, self.samples = lesson, lesson.network, number, samples
        self.grids, self.layer = lesson.grids, self.network.layers[number - 1]
        self.is_last = number == len(self.network.layers)
        self.has_shortcut = self.is_last and gradients.has_shortcut(self.network)
        self.weights, self.bias = gradients.parameters_of(self.network, number)
        self.gradients, self.neurons = lesson.trace.value(self._own(DW)), self.grids.columns(number)
        if not self.grids.full:  # a gradient of 0 would teach less
            self.neurons = [self.neurons[self.gradients[:, self.neurons].any(axis=0).argmax()]]

    def blocks(self) -> Document:
        page: Document = [Heading(f"Back through layer {self.number}")]
        for j in self.neurons:
            one, every = f"The weight from {self._edge(self._inputs(j)[0], j)}", f"Into {self._neuron(j)}"
            page += [Heading(every if self.grids.full else one, 3), *self._to_the_loss(j)]
            page += self._to_the_sum(j) + self._to_the_weight(j)
        return [*page, Heading("The same for every weight at once, as matrices", 3), *self._matrices()]

    def update(self) -> Document:
        cells = [(i, j) for j in self.neurons for i in self._inputs(j)]
        lines = [self.line(gradients.new(self.weights), *cell, label=self._edge(*cell)) for cell in cells]
        for j in self.neurons if self.network.backward.update_bias else ():
            lines.append(self.line(gradients.new(self.bias), 0, j, label=self._neuron(j)))
        matrices = tables.new_parameters(self.grids, self.number)
        return [Heading(f"Layer {self.number}", 3), Working(lines), *matrices]

    def _to_the_loss(self, j: int) -> Document:
        if self.has_shortcut:
            return []
        of_the_last = _OF_THE_LOSS if self.network.loss else _OF_THE_OUTPUT
        words = self.say(of_the_last, self._of_the_mean()) if self.is_last else self.say(_OF_THE_NEXT_LAYER)
        return words + self._for_each_sample(DA, j, self.rate(A))

    def _to_the_sum(self, j: int) -> Document:
        g = self.layer.activation
        if self.has_shortcut:
            words = self.say(_SHORTCUT, self._of_the_mean())
        elif g.whole_row or g == LINEAR:
            words = self.say(_WHOLE_ROW if g.whole_row else _LINEAR)
        else:
            words = self.say(_SLOPE) + self._for_each_sample(SLOPE, j, self.rate(Z, A)) + self.say(_DELTA)
        return words + self._for_each_sample(DZ, j)

    def _to_the_weight(self, j: int) -> Document:
        labels = {i: self._edge(i, j) * self.grids.full for i in self._inputs(j)}
        lines = [self.line(self._own(DW), i, j, self.rate(WEIGHTS), labels[i]) for i in labels]
        lines.append(self.line(gradients.gradient(self.bias), 0, j, self.rate(self.bias.step)))
        if len(self.lesson.trace.X) < self.samples:  # not all of their terms are at hand
            lines = [each._replace(sides=[each.sides[0], each.sides[-1]], signs=["≈"]) for each in lines]
        shares = f"The shares of {all_of(self.samples)} are added up." * (self.samples > 1)
        of_the_bias = _THRESHOLD if self.layer.bias_form == "threshold" else _BIAS
        return [*self.say(_THIRD, of_the_bias, shares), Working(lines)]

    def _matrices(self) -> Document:
        steps = written_apart(self.network, gradients.steps_back_through(self.network, self.number))
        by_sample = [each for each in steps if "sample" in each.step.axes]
        bias = steps[len(by_sample) + 1 :]
        if self.has_shortcut:
            by_sample = [each for each in by_sample if each.step in (TOTAL, DZ)]
        page: Document = [] if self.is_last else [self._product(by_sample.pop(0))]
        page += [Grids([tables.titled(self.grids, each) for each in by_sample]), self._product(self._own(DW))]
        return page + [Grids([tables.titled(self.grids, each)]) for each in bias]

    def _product(self, quantity: Quantity) -> Grids:
        """`A1.T @ dZ2 → dW2`, with each matrix turned as its name says."""
        grids, notation, number = self.grids, self.network.notation, self.number + (quantity.step is DA)
        dz = grids.values(Quantity(DZ, number), whole=quantity.step is DA)
        if quantity.step is DW:
            factors = (grids.inputs(number), dz)[:: -1 if notation.is_turned(WEIGHTS) else 1]
        else:
            plain = grids._replace(trace=grids.trace._replace(network=self.network.with_biases_apart()))
            factors = notation.in_order(dz, plain.values(Quantity(WEIGHTS, number), whole=True))
        left, right = map(_as_named, factors, tables.factors_of(self.network, quantity))
        return Grids([left, right.after("@"), grids.values(quantity).after("→")])

    def _for_each_sample(self, step: Step, j: int, rate: Symbol | None = None) -> Document:
        """A step's line, after that of any sum over the neurons that it needs."""
        own = self._own(step)
        sums = [each for each in own.recipe(self.network).sources.values() if each.step in (COMMON, TOTAL)]
        return self.lesson.for_each_sample(
            lambda row: [*(self.line(each, row, 0) for each in sums), self.line(own, row, j, rate)]
        )

    def line(self, of: Quantity, row: int, j: int, rate: Symbol | None = None, label: str = "") -> Equation:
        """A cell in symbols and then in numbers, under the name of the `rate` that it is."""
        arithmetic, recipe = self.lesson.arithmetic, of.recipe(self.network)
        line = arithmetic.worked(of, row, j, label)
        if recipe.activation:
            cases = arithmetic.definition(of)
            symbols = [case.sides[1] for case in cases if case.condition == line.condition]
        elif recipe.summed_over == "sample":
            inputs = {input_of(self.number): str(row + 1)}
            letters = (Symbol(letter + inputs.get(source, "")) for letter, source in recipe.sources.items())
            symbols = [recipe.term(*letters)] * (self.samples == 1 == recipe.divisor(1))
        elif recipe.summed_over:  # a numbered `dz1` would be taken for layer 1's
            symbols = []
        else:
            rates = {self.network.notation.letter(DA): self.rate(A), "slope": self.rate(Z, A)}
            symbols = [substituted(arithmetic.definition(of)[0].sides[1], rates)]
        symbols = [each for each in symbols[:1] if not isinstance(each, Number)]
        sides = [rate or line.sides[0], *symbols, *line.sides[1:]]
        return line._replace(sides=sides, signs=["="] * len(symbols) + line.signs)

    def rate(self, by: Step, of: Step | None = None) -> Symbol:
        """`∂loss/∂w`; or with a step to go on top, `∂a/∂z`."""
        letter = self.network.notation.letter
        return Symbol(f"∂{letter(of) if of else 'loss' if self.network.loss else 'output'}/∂{letter(by)}")

    def say(self, *sentences: str) -> Document:
        loss, letter = self.network.loss, self.network.notation.letter
        fields = {"goal": "loss" if loss else "output", "loss": loss and loss.name, "z": letter(Z)}
        return said(*(s.format(**fields, a=letter(A), g=self.layer.activation.symbol) for s in sentences))

    def _of_the_mean(self) -> str:
        count = self.network.loss.samples_divisor(self.samples) if self.network.loss else 1
        return f"The loss is a mean, so each sample's part is divided by {count:,}." * (count > 1)

    def _inputs(self, j: int) -> list[int]:
        """Those whose weights are worked: the first that has a gradient, or with --full, all."""
        return [*range(self.layer.inputs)] if self.grids.full else [int((self.gradients[:, j] != 0).argmax())]

    def _edge(self, i: int, j: int) -> str:
        return f"{self.network.labels(self.number - 1)[i]} to {self._neuron(j)}"

    def _neuron(self, j: int) -> str:
        return spoken(self.network.labels(self.number)[j])

    def _own(self, step: Step) -> Quantity:
        return Quantity(step, self.number)


def _as_named(grid: Grid, name: str) -> Grid:
    if name.endswith(".T"):
        rows, columns = grid.shape.strip("()").split(", ")
        grid = grid.transposed()._replace(shape=f"({columns}, {rows})")
    return grid._replace(title=name)
