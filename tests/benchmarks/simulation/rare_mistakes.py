"""Idiosyncratic mistakes: each is plausible, but few classes would show it."""

from dataclasses import replace
from decimal import Decimal

from .causes import flattened
from .classroom import any_cell, at_cell, formula, in_layers, using
from .engine import (
    EXACT,
    ONE,
    SLOPE,
    ZERO,
    Mistake,
    Work,
    activate,
    affine,
    differing,
    each,
    places,
    same,
    sigmoid,
    terms_of,
)
from .parts import bent, named, sets


def misreading(exact, rng, before, fits=lambda work: True, causes=(), every=0.6):
    """A mistake in the numbers used. Where only one of them changes, that one was miscopied."""

    def changed(work):
        own = Work(work.problem, EXACT, work.earlier)
        right = flattened([*own.x, *own.w, own.b])
        before(own)
        return sum(one != other for one, other in zip(right, flattened([*own.x, *own.w, own.b]), strict=True))

    mistake = in_layers(exact, rng, causes, lambda work: fits(work) and changed(work), every, before=before)
    if mistake and any(changed(exact[number - 1]) == 1 for number in mistake.layers):
        return replace(mistake, causes=(*causes, "number-miscopied"))
    return mistake


def one_product(exact, rng, fits=lambda work: True):
    """A layer, a sample, a neuron and one of its inputs, or four times None."""
    work, i, j = any_cell(exact, rng, lambda work, i, j: fits(work))
    return work, i, j, work and rng.randrange(len(work.w))


def input_left_out_of_a_product(exact, rng):
    work, i, j, k = one_product(exact, rng)

    def terms(own, sample, neuron, terms):
        return [*terms[:k], own.w[k][j], *terms[k + 1 :]] if (sample, neuron) == (i, j) else terms

    return Mistake((work.number,), terms=terms)


def one_input_used_twice(exact, rng):
    """The first input stands in for the second as well, throughout a layer."""
    before = sets("x", lambda work: [[row[0], row[0], *row[2:]] for row in work.x])
    return misreading(exact, rng, before, lambda work: len(work.w) > 1, every=0)


def weights_of_the_neuron_before(exact, rng):
    """The last neuron's line is a copy of the one above, with only the bias changed."""
    before = sets("w", lambda work: [[*row[:-1], row[-2]] for row in work.w])
    return misreading(exact, rng, before, lambda work: len(work.b) > 1, every=0)


def weights_close_up_after_a_zero(exact, rng):
    """An input of zero is skipped but its weight is not, so the later inputs take earlier weights."""
    before = sets("x", lambda work: [sorted(row, key=lambda value: value == 0) for row in work.x])

    def weights_misread(work):
        return len(work.b) * sum(bool(v) and 0 in row[:k] for row in work.x for k, v in enumerate(row))

    mistake = in_layers(exact, rng, (), weights_misread, before=before)
    if mistake and any(weights_misread(exact[number - 1]) == 1 for number in mistake.layers):
        mistake.causes = ("number-miscopied",)
    return mistake


def bias_row_at_the_wrong_end(exact, rng):
    """The bias is stacked above W, but the 1 is put after the inputs."""

    def before(work):
        work.w, work.b = [work.b, *work.w[:-1]], work.w[-1]

    return misreading(exact, rng, before, every=0.8)


def all_weights_read_as_positive(exact, rng):
    before = sets("w", lambda work: each(abs, work.w))
    return misreading(exact, rng, before, lambda work: sum(w < 0 for w in flattened(work.w)) > 1)


def products_subtracted(exact, rng):
    """The signs of the products alternate, as in a determinant."""

    def terms(work, i, j, terms):
        return [term * (-1) ** k for k, term in enumerate(terms[:-1])] + terms[-1:]

    return in_layers(exact, rng, (), lambda work: len(work.w) > 1, terms=terms)


def divided_by_the_weights(exact, rng):
    """A weighted average in place of a weighted sum."""

    def terms(work, i, j, terms):
        return [sum(terms[:-1]) / sum(row[j] for row in work.w), terms[-1]]

    return in_layers(exact, rng, (), lambda work: len(work.w) > 1, 1, terms=terms)


def input_cell_is_text(exact, rng):
    """The spreadsheet takes one input as zero, for every neuron."""
    _, i, _, k = one_product(exact[:1], rng)

    def before(work):
        work.x[i][k] = ZERO

    return misreading(exact[:1], rng, before)


def bias_on_the_last_neuron_only(exact, rng):
    """The line that adds the bias stands after the loop over the neurons."""
    before = sets("b", lambda work: [ZERO] * (len(work.b) - 1) + work.b[-1:])
    return in_layers(exact, rng, (), lambda work: len(work.b) > 1, 1, before=before)


def random_bias_left_in(exact, rng):
    """The weights are loaded into a library's layer, but its bias keeps its random start."""
    starts = [[Decimal(rng.uniform(-1, 1) / len(work.w) ** 0.5) for _ in work.b] for work in exact]
    return misreading(exact, rng, sets("b", lambda work: list(starts[work.number - 1])))


def givens_rounded_first(exact, rng):
    """The weights and biases are rounded to one decimal before the work starts."""

    def before(work):
        *work.w, work.b = each(places(1), [*work.w, work.b])

    return misreading(exact, rng, before, causes=("too-few-digits",), every=1)


def minus_gained(exact, rng):
    """A positive total of terms with mixed signs is given a minus."""

    def fits(work, i, j):
        return work.z[i][j] > 0 > min(terms_of(EXACT, work.x, work.w, work.b, i, j))

    work, i, j = any_cell(exact, rng, fits)
    return work and Mistake((work.number,), z=at_cell(i, j, lambda own, z: -z))


def unbiased(work, matrix=None):
    return affine(work.habit, work.x, work.w, [ZERO] * len(work.b))


def bias_missing_from_the_activation(exact, rng):
    """Z is right on the page, but A is worked from X @ W."""
    hooks = {"a": lambda work, a: activate(work.habit, work.activation, unbiased(work))}
    return in_layers(exact, rng, ("bias-omitted",), bent, **hooks)


def bias_missing_from_written_z(exact, rng):
    """Z is written as X @ W, and the bias joins it only inside the activation."""

    def a(work, a):
        biased = [[z + b for z, b in zip(row, work.b, strict=True)] for row in work.z]
        return activate(work.habit, work.activation, biased)

    def same_as_adding_it_last(work):
        bare = activate(EXACT, work.activation, unbiased(work))
        return not differing(work.a, [[v + b for v, b in zip(row, work.b, strict=True)] for row in bare])

    mistake = in_layers(exact, rng, ("bias-omitted",), bent, z=unbiased, a=a)
    if mistake and any(same_as_adding_it_last(exact[number - 1]) for number in mistake.layers):
        mistake.causes += ("bias-after-activation",)
    return mistake


def correction_not_carried_on(exact, rng):
    """A product's wrong sign is mended in Z, but A stays as it was worked from the old Z."""
    work, i, j, k = one_product(exact, rng, bent)

    def a(own, a):
        old = each(same, own.z)
        old[i][j] -= 2 * own.x[i][k] * own.w[k][j]
        return activate(own.habit, own.activation, old)

    return work and Mistake((work.number,), ("term-sign",), a=a)


def z_and_a_in_each_others_boxes(exact, rng):
    """The last layer's two results change places on the page."""
    hooks = {"z": lambda work, z: activate(work.habit, work.activation, z)}
    hooks["a"] = lambda work, a: affine(work.habit, work.x, work.w, work.b)
    return in_layers(exact[-1:], rng, (), bent, **hooks)


def only_the_first_sample_activated(exact, rng):
    mistake = in_layers(exact, rng, ("activation-skipped",), bent, a=lambda work, a: a[:1] + work.z[1:])
    if mistake and any(work.a[1:] != work.z[1:] for work in exact[:-1] if work.number in mistake.layers):
        mistake.causes += ("z-passed-on",)
    return mistake


def activations_in_reverse_order(exact, rng):
    before = sets("activation", lambda work: exact[-work.number].activation)
    return in_layers(exact, rng, ("wrong-activation",), every=1, before=before)


def minus_reaches_only_the_first_term(exact, rng):
    """The sum is keyed into the sigmoid's power with no brackets: e^(-x1 w1 + x2 w2 + b)."""

    def a(work, a):
        rows = zip(work.x, work.z, strict=True)
        keyed = [[2 * x[0] * w - z for w, z in zip(work.w[0], row, strict=True)] for x, row in rows]
        return each(lambda z: sigmoid(work.habit, z), keyed)

    return in_layers(exact, rng, (), using("sigmoid"), a=a)


def leak_dropped_when_passed_on(exact, rng):
    """The small negatives of a leaky ReLU are written down, but count as 0 in the next layer."""
    before = sets("x", lambda work: each(lambda value: max(value, ZERO), work.x))
    return misreading(exact, rng, before, lambda work: work.earlier and using("leaky_relu")(work.earlier[-1]))


def bias_also_the_threshold(exact, rng):
    """The step compares z, which holds the bias already, with the bias."""

    def a(work, a):
        return [[Decimal(z >= b) for z, b in zip(row, work.b, strict=True)] for row in work.z]

    return in_layers(exact, rng, (), using("step"), 1, a=a)


def wrong_formula(activation, function):
    """A mistake that takes function(e, z) for the activation, where e is the student's exponential."""
    hook = formula(lambda habit, z: function(habit.exp, z))
    return lambda exact, rng: in_layers(exact, rng, (), using(activation), 0.8, a=hook)


def wrong_softmax(function):
    """A mistake that takes function(e, z, row of z) for each probability."""

    def hook(work, a):
        return [[function(work.habit.exp, z, row) for z in row] for row in work.z]

    return lambda exact, rng: in_layers(exact, rng, (), using("softmax"), a=hook)


def wires_crossed(exact, rng):
    """Reading the diagram, one neuron's first two weights are paired with each other's inputs."""
    layer, _, j = any_cell(exact, rng, lambda work, i, j: len(work.w) > 1)

    def before(work):
        work.w[0][j], work.w[1][j] = work.w[1][j], work.w[0][j]

    return layer and Mistake((layer.number,), before=before)


def assigned_not_added(exact, rng):
    """z = x * w for z += x * w, so only the last product is left."""
    return in_layers(exact, rng, (), every=1, terms=lambda work, i, j, t: t[-2:])


def bias_as_a_factor(exact, rng):
    return in_layers(exact, rng, ("bias-multiplied",), terms=lambda work, i, j, t: [sum(t[:-1]) * t[-1]])


def sum_averaged(exact, rng):
    def terms(work, i, j, terms):
        return [sum(terms[:-1]) / len(work.w), terms[-1]]

    return in_layers(exact, rng, (), every=0.9, terms=terms)


def derivative_used(exact, rng):
    """The neighbouring line of the formula sheet, which is not an activation at all."""

    def slopes(work, a):
        return each(lambda v: v * (1 - v) if work.activation == "sigmoid" else 1 - v * v, a)

    return in_layers(exact, rng, (), using("sigmoid", "tanh"), a=slopes)


def relu_capped_at_one(exact, rng):
    hook = formula(lambda habit, z: min(ONE, max(ZERO, z)))
    return in_layers(exact, rng, ("wrong-activation",), using("relu"), every=0.9, a=hook)


def softmax_in_place(exact, rng):
    """The loop divides each entry by the sum of a list that it is already overwriting."""

    def hook(work, a):
        rows = [[z.exp() for z in row] for row in work.z]
        for row in rows:
            for j in range(len(row)):
                row[j] /= sum(row)
        return rows

    return in_layers(exact, rng, (), using("softmax"), a=hook)


def softmax_over_the_others(exact, rng):
    """Each neuron's own exponential is left out of its denominator."""
    return in_layers(exact, rng, (), using("softmax"), a=lambda work, a: each(lambda p: p / (1 - p), a))


MISTAKES = {
    **named(input_left_out_of_a_product, one_input_used_twice, weights_of_the_neuron_before),
    **named(weights_close_up_after_a_zero, bias_row_at_the_wrong_end, all_weights_read_as_positive),
    **named(products_subtracted, divided_by_the_weights, input_cell_is_text, bias_on_the_last_neuron_only),
    **named(random_bias_left_in, givens_rounded_first, minus_gained, bias_missing_from_the_activation),
    **named(bias_missing_from_written_z, correction_not_carried_on, z_and_a_in_each_others_boxes),
    **named(only_the_first_sample_activated, activations_in_reverse_order, minus_reaches_only_the_first_term),
    **named(leak_dropped_when_passed_on, bias_also_the_threshold, wires_crossed, assigned_not_added),
    **named(bias_as_a_factor, sum_averaged, derivative_used, relu_capped_at_one, softmax_in_place),
    **named(softmax_over_the_others),
    "minus-in-front-of-e": wrong_formula("sigmoid", lambda e, z: 1 / (1 - e(z))),
    "sigmoid-stops-at-the-power": wrong_formula("sigmoid", lambda e, z: e(-z)),
    "z-on-top-of-the-sigmoid": wrong_formula("sigmoid", lambda e, z: z / (1 + e(-z))),
    "tanh-numerator-reversed": wrong_formula("tanh", lambda e, z: (e(-z) - e(z)) / (e(z) + e(-z))),
    "leak-added-everywhere": wrong_formula("leaky_relu", lambda e, z: max(z, ZERO) + SLOPE * z),
    "softmax-over-the-plain-total": wrong_softmax(lambda e, z, row: e(z) / sum(row)),
    "softmax-total-one-short": wrong_softmax(lambda e, z, row: e(z) / sum(map(e, row[:-1]))),
    "softmax-shifted-on-top-only": wrong_softmax(lambda e, z, row: e(z - max(row)) / sum(map(e, row))),
}
