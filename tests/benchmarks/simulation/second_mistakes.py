"""The second set's mistakes."""

import math
from decimal import Decimal

from .causes import flattened, reshaped
from .classroom import any_cell, at_cell, formula, in_layers, using
from .engine import ONE, ZERO, Habit, Mistake, activate, places, softmax, terms_of, transposed


def in_one_cell(layer, sample, neuron, causes, change):
    """The terms of one sum become change(work, terms)."""

    def hook(work, i, j, terms):
        return change(work, terms) if (i, j) == (sample, neuron) else terms

    return layer and Mistake((layer.number,), causes, terms=hook)


def tan_key(exact, rng):
    angle = rng.choice([float, math.radians])
    hook = formula(lambda habit, z: Decimal(math.tan(angle(z))))
    return in_layers(exact, rng, ("wrong-activation",), using("tanh"), every=0.9, a=hook)


def ten_to_the_x_key(exact, rng):
    def hook(work, a):
        return activate(Habit(exp=lambda z: 10**z), work.activation, work.z)

    return in_layers(exact, rng, ("wrong-activation",), using("sigmoid", "softmax"), every=0.9, a=hook)


def softmax_sum_without_axis(exact, rng):
    def hook(work, a):
        return reshaped(softmax(work.habit, flattened(work.z)), len(work.b))

    return in_layers(exact, rng, ("softmax-whole-batch",), using("softmax"), a=hook)


def softmax_in_place(exact, rng):
    """The loop divides each entry by the sum of a list that it is already overwriting."""

    def hook(work, a):
        rows = [[z.exp() for z in row] for row in work.z]
        for row in rows:
            for j in range(len(row)):
                row[j] /= sum(row)
        return rows

    return in_layers(exact, rng, (), using("softmax"), a=hook)


def reciprocal_forgotten(exact, rng):
    """Stops at the denominator 1 + e^-z once, which is the value that missing brackets give."""
    layer, i, j = any_cell(exact, rng, lambda work, i, j: work.activation == "sigmoid")
    return layer and Mistake((layer.number,), ("sigmoid-brackets",), a=at_cell(i, j, lambda work, a: 1 / a))


def tanh_without_brackets(exact, rng):
    hook = formula(lambda h, z: h.exp(z) - h.exp(-z) / h.exp(z) + h.exp(-z))
    return in_layers(exact, rng, (), using("tanh"), every=0.9, a=hook)


def relu_capped_at_one(exact, rng):
    hook = formula(lambda habit, z: min(ONE, max(ZERO, z)))
    return in_layers(exact, rng, ("wrong-activation",), using("relu"), every=0.9, a=hook)


def bias_inside_the_loop(exact, rng):
    return in_layers(
        exact, rng, ("bias-per-term",), every=0.9, terms=lambda w, i, j, t: t + t[-1:] * len(t[2:])
    )


def bias_as_a_factor(exact, rng):
    return in_layers(exact, rng, ("bias-multiplied",), terms=lambda work, i, j, t: [sum(t[:-1]) * t[-1]])


def weights_reshaped(exact, rng):
    """W.reshape(neurons, inputs) @ x, to make the shapes agree."""

    def before(work):
        work.w = transposed(reshaped(flattened(work.w), len(work.w)))

    return in_layers(exact, rng, ("weights-reshaped",), lambda w: len(w.w) != len(w.b), 1, before=before)


def range_off_by_one(exact, rng):
    kept = rng.choice([lambda t: t[1:], lambda t: t[:-2] + t[-1:]])
    return in_layers(exact, rng, ("loop-cut-short",), every=1, terms=lambda work, i, j, t: kept(t))


def assigned_not_added(exact, rng):
    """z = x * w for z += x * w, so only the last product is left."""
    return in_layers(exact, rng, (), every=1, terms=lambda work, i, j, t: t[-2:])


def input_layer_activated(exact, rng):
    def before(work):
        work.x = activate(work.habit, work.activation, work.x)

    return Mistake((1,), ("input-activated",), before=before)


def eye_on_the_wrong_row(exact, rng):
    layer, i, j = any_cell(exact, rng, lambda work, i, j: i > 0)

    def row_above(work, terms):
        return terms_of(work.habit, work.x, work.w, work.b, i - 1, j)

    return in_one_cell(layer, i, j, ("wrong-source",), row_above)


def input_never_updated(exact, rng):
    def before(work):
        work.x = work.problem.inputs

    def fits(work):
        return work.earlier and len(work.w) == len(work.problem.inputs[0])

    return in_layers(exact, rng, ("wrong-source",), fits, before=before)


def retyped_with_digits_swapped(exact, rng):
    """An activation is right on the page, but goes into the next layer with two digits exchanged."""
    layer, i, _ = any_cell(exact, rng, lambda work, i, j: work.earlier)
    if not layer:
        return None
    k, at = rng.randrange(len(layer.w)), rng.choice([0, 1, 1, 2])

    def before(work):
        whole, digits = f"{places(4)(work.x[i][k]):f}".split(".")
        if digits[at] != digits[at + 1] and digits[at + 1 :].strip("0"):
            work.x[i][k] = Decimal(f"{whole}.{digits[:at]}{digits[at + 1]}{digits[at]}{digits[at + 2 :]}")

    return Mistake((layer.number,), ("number-miscopied",), before=before)


def two_minuses_stay_minus(exact, rng):
    def terms(work, i, j, terms):
        both = [x < 0 and row[j] < 0 for x, row in zip(work.x[i], work.w, strict=True)] + [False]
        return [-term if flip else term for term, flip in zip(terms, both, strict=True)]

    return in_layers(exact, rng, (), every=1, terms=terms)


def carry_forgotten(exact, rng):
    """Adding the bias in columns, the carry out of one decimal column is lost."""
    layer, i, j = any_cell(exact, rng)
    units = rng.sample([ONE, Decimal("0.1")], 2)

    def add(work, terms):
        one, other = sum(terms[:-1]), terms[-1]
        lost = [unit for unit in units if one * other > 0 and abs(one) % unit + abs(other) % unit >= unit]
        return [*terms, -lost[0].copy_sign(one)] if lost else terms

    return in_one_cell(layer, i, j, (), add)


def columns_misaligned(exact, rng):
    """The bias is lined up one column too far right, so 0.3 is added as 0.03."""
    layer, i, j = any_cell(exact, rng)
    return in_one_cell(layer, i, j, ("number-miscopied",), lambda work, t: [*t[:-1], t[-1] / 10])


def times_table_slip(exact, rng):
    """7 x 8 comes out as 7 x 7: the very product that a neighbouring weight gives."""
    layer, i, j = any_cell(exact, rng)
    k = rng.randrange(len(layer.w))
    error = Decimal(rng.choice([-1, 1])).scaleb(layer.w[k][j].as_tuple().exponent)
    return in_one_cell(layer, i, j, ("number-miscopied",), lambda work, t: [*t, error * work.x[i][k]])


def term_entered_twice(exact, rng):
    layer, i, j = any_cell(exact, rng)
    k = rng.randrange(len(layer.w))
    return in_one_cell(layer, i, j, (), lambda work, terms: [*terms, terms[k]])


def wires_crossed(exact, rng):
    """Reading the diagram, one neuron's first two weights are paired with each other's inputs."""
    layer, _, j = any_cell(exact, rng, lambda work, i, j: len(work.w) > 1)

    def before(work):
        work.w[0][j], work.w[1][j] = work.w[1][j], work.w[0][j]

    return layer and Mistake((layer.number,), before=before)


MISTAKES = {
    function.__name__.replace("_", "-"): function
    for function in (
        tan_key,
        ten_to_the_x_key,
        softmax_sum_without_axis,
        softmax_in_place,
        reciprocal_forgotten,
        tanh_without_brackets,
        relu_capped_at_one,
        bias_inside_the_loop,
        bias_as_a_factor,
        weights_reshaped,
        range_off_by_one,
        assigned_not_added,
        input_layer_activated,
        eye_on_the_wrong_row,
        input_never_updated,
        retyped_with_digits_swapped,
        two_minuses_stay_minus,
        carry_forgotten,
        columns_misaligned,
        times_table_slip,
        term_entered_twice,
        wires_crossed,
    )
}
