"""Working a layer: its sums and its activation, each in symbols and then in numbers; then as matrices.

A thing is explained in words only where it is first met. Later layers show just the working.
"""

from collections.abc import Hashable

import numpy as np

from fwdcalc.core.activations import LINEAR, Activation
from fwdcalc.core.expression import Operation, Symbol, parts_of
from fwdcalc.core.formula import parse_formula
from fwdcalc.core.steps import WEIGHTS, XW, A, Quantity, Step, X, Z, bias_of, input_of
from fwdcalc.errors import listed
from fwdcalc.show.document import Document, Grids, Heading, Paragraph, Working
from fwdcalc.show.math.arithmetic import exponent_shift
from fwdcalc.show.math.equations import Equation
from fwdcalc.show.pages.common import layer_heading, normalize_formula, said, scaled_inputs
from fwdcalc.show.pages.lesson.style import Lesson, numbered, spoken

LONG_SUMS = 2  # how many are worked in a layer that nobody would work by hand
_MINUS_Z = Operation("-", (Symbol("z"),))
_THEN_THE_BIAS = {
    "apart": "Then it adds its bias b, from {bias}.",
    "threshold": "Then it subtracts its threshold, from {bias}.",
    "first": "Its bias b is the first weight there, on a constant input of 1.",
    "last": "Its bias b is the last weight there, on a constant input of 1.",
}


def scaling_section(lesson: Lesson) -> Document:
    names, shown = lesson.network.labels(0), lesson.grids.columns(0)
    return [
        Heading("Normalising"),
        Paragraph("The network expects each raw number to be scaled before it reaches layer 1."),
        Working([Equation("", [Symbol("x"), parse_formula(normalize_formula(lesson.network))], ["="])]),
        *lesson.for_each_sample(lambda row: [lesson.arithmetic.worked(X, row, i, names[i]) for i in shown]),
        Grids([scaled_inputs(lesson.grids)]),
    ]


def layer_sections(lesson: Lesson, layers: list[int]) -> Document:
    explained: set[Hashable] = set()
    return [block for number in layers for block in LayerSection(lesson, number, explained).blocks()]


class LayerSection:
    """One layer's part of the page. `explained` holds the topics that the page has had so far."""

    def __init__(self, lesson: Lesson, number: int, explained: set[Hashable]) -> None:
        self.lesson, self.number, self.explained = lesson, number, explained
        self.grids, self.arithmetic, self.notation = lesson.grids, lesson.arithmetic, lesson.grids.notation
        self.layer, self.bias = lesson.network.layers[number - 1], bias_of(lesson.network, number)
        self.neurons = self.grids.columns(number)
        self.labels = list(map(spoken, lesson.network.labels(number)))

    def blocks(self) -> Document:
        formula = self.notation.title(self._own(Z), self.lesson.network)
        return [
            layer_heading(self.lesson.network, self.number),
            Heading("The weighted sum", 3),
            *self.sum_rule(),
            *self.sums(),
            Heading("The activation", 3),
            *self.activation_rule(),
            *self.activations(),
            Heading(f"The same at once, as matrices: {formula}", 3),
            *self._product(),
            *([] if self.layer.holds_bias else self._bias()),
            *self._activated(),
        ]

    def sum_rule(self) -> Document:
        layer, network, before = self.layer, self.lesson.network, self.number - 1
        inputs = numbered(network.prefix(before), layer.inputs)
        words = []
        if before:
            words.append(f"Its inputs, {inputs}, are the values that layer {before}'s neurons gave.")
        elif network.features:
            words.append(f"Its inputs, {inputs}, are {listed(network.features)}.")
        if self._is_new(("sum", layer.bias_form)):
            side = "row" if self.notation.is_turned(WEIGHTS) else "column"
            words.append(
                "A neuron multiplies each input by its own weight for it, "
                f"from its {side} of {self._name(WEIGHTS)}, and adds up the products."
            )
            words.append(_THEN_THE_BIAS[layer.bias_form].format(bias=self.bias))
        return [*said(*words), Working(self.arithmetic.definition(self._own(Z)))]

    def sums(self) -> Document:
        layer, full = self.layer, self.grids.full
        neurons = self.neurons if layer.hand_sized or full else self.neurons[:LONG_SUMS]
        left_out = self.lesson.cut_short("Each sum", layer.inputs, "products")
        if len(neurons) < layer.neurons and not self.grids.neuron:
            left_out += f" Only {len(neurons)} of the {layer.neurons:,} sums are worked here."
        hint = "--neuron picks one, and --full shows all." if left_out and self._is_new("hint") else ""
        return self.lesson.remark(left_out.lstrip(), hint) + self._worked(Z, neurons)

    def activation_rule(self) -> Document:
        activation, z, a = self.layer.activation, self.notation.letter(Z), self.notation.letter(A)
        worked = self.lesson.trace.value(self._own(Z))[: self.lesson.worked]
        words = []
        if activation != LINEAR and self._is_new("activation"):
            words.append(f"This turns a neuron's sum, {z}, into the value that it gives, {a}.")
        if self._is_new(activation):
            words.append(_effect(activation, z))
        has_minus_z = _MINUS_Z in parts_of(parse_formula(activation.formula))
        if has_minus_z and (worked[:, self.neurons] < 0).any() and self._is_new("minus z"):
            words.append(f"Where {z} is negative, -{z} is positive.")
        if activation.whole_row and any(map(exponent_shift, worked)):
            words.append(f"To keep those in range, the largest {z} may be taken off each; that cancels out.")
        return [*said(*words), Working(self.arithmetic.definition(self._own(A)))]

    def activations(self) -> Document:
        activation = self.layer.activation
        if activation == LINEAR:
            return []
        left_out = self.lesson.cut_short("S", self.layer.neurons) if activation.whole_row else ""
        return said(left_out, tone="dim") + self._worked(A, self.neurons)

    def _worked(self, step: Step, neurons: list[int]) -> Document:
        def equations(row: int) -> list[Equation]:
            lines = [self.arithmetic.worked(self._own(step), row, j, self.labels[j]) for j in neurons]
            return self.arithmetic.total_of_exponentials(self._own(step), row, "the sum") + lines

        return self.lesson.for_each_sample(equations)

    def _product(self) -> Document:
        left, right = self.grids.factors(self.number)
        product = self.grids.step(self._own(Z if self.layer.holds_bias else XW))
        words = []
        if self.notation.transposes_weights and self._is_new("transposing"):
            weights = self._name(WEIGHTS)
            words.append(f"{weights}.T is {weights} transposed: its rows are now columns.")
        if self.layer.holds_bias and self._is_new("constant"):
            words.append(f"{self.notation.name(input_of(self.number))} gains the constant 1, for the bias.")
        if self._is_new("product"):
            words.append(
                f"@ is the matrix product. A row of {left.title} times a column of {right.title} makes "
                "one cell: one neuron's products for one sample, added up. So the two inner sizes must "
                f"match, and the outer two remain: {self.grids.product_shapes(self.number)}."
            )
        return [*said(*words), Grids([left, right.after("@"), product.after("→")])]

    def _bias(self) -> Document:
        grids, notation, subtracted = self.grids, self.notation, self.layer.bias_form == "threshold"
        words = []
        if self._is_new(("broadcast", subtracted)):
            words.append(
                f"Every sample meets the same {self.bias} {grids.shape(self.bias)}, so it is copied to each "
                f"{notation.sample_line}, which is called broadcasting, and "
                f"{'subtracted' if subtracted else 'added'} cell by cell."
            )
        copies = grids.broadcast(self.number)._replace(shape=grids.shape(self._own(Z)))
        if not self.layer.hand_sized:  # its tables are too long to show the product again
            return [*said(*words), Grids([copies, grids.step(self._own(Z))])]
        product, z = grids.step(self._own(XW)), grids.values(self._own(Z))
        return [*said(*words), Grids([product, copies.after("-" if subtracted else "+"), z.after("→")])]

    def _activated(self) -> Document:
        activation, z = self.layer.activation, self._name(Z)
        if activation == LINEAR:
            return [Paragraph(f"The layer is linear, so {self._name(A)} is {z} itself.")]
        words = []
        if self._is_new(("applied", activation.whole_row)):
            line = self.notation.sample_line
            part = f"{line} of {z} as a whole" if activation.whole_row else f"cell of {z}"
            words.append(f"Last, {activation.symbol} is applied to each {part}.")
        return [*said(*words), Grids([self.grids.step(self._own(A))])]

    def _is_new(self, topic: Hashable) -> bool:
        """True only the first time that the page comes to a topic."""
        is_new = topic not in self.explained
        self.explained.add(topic)
        return is_new

    def _own(self, step: Step) -> Quantity:
        return Quantity(step, self.number)

    def _name(self, step: Step) -> str:
        return self.notation.name(self._own(step))


def _effect(activation: Activation, z: str) -> str:
    """What an activation does to z, as far as its record tells."""
    name = activation.symbol
    if activation == LINEAR:
        return f"A linear layer gives each {z} as it is."
    if activation.whole_row:
        result = "probabilities, which add up to 1" if activation.probability else "the logs of probabilities"
        return f"Here {name} turns a sample's sums into {result}. S is the total of their exponentials."
    if activation.is_step:
        return f"Here {name} asks only whether {z} is above or below 0."
    if activation.can_die:
        return f"Here {name} keeps a positive {z}, and turns a negative one into 0."
    if activation.flat_beyond:
        low, high = sorted(np.rint(activation(np.array([-1e9, 1e9]))) + 0.0)
        return f"Here {name} squeezes any {z} into the range from {low:g} to {high:g}." if low < high else ""
    return ""
