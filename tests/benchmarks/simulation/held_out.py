"""A held-out class, written and labelled by a model without sight of the marker.

The habits and mistakes were listed first. Only then was the catalogue of mistakes read, to give each
mistake the ids that are literally true of it, or none.
"""

import math
import struct
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Decimal

from .classroom import any_cell, at_cell, formula, in_layers, using
from .engine import (
    EXACT,
    ONE,
    SLOPE,
    ZERO,
    Habit,
    Mistake,
    activate,
    by_value,
    chopped,
    each,
    figures,
    places,
    places_or_figures,
    same,
    settles,
    sigmoid,
    terms_of,
    transposed,
    trimmed,
)
from .parts import ANY, FINE, FOUR, bent, digits_by_spot, keeping, layerwide, named, powers, sets, stepwise

TENTH = Decimal("0.1")
MOSTLY_FOUR = (3, 4, 4, 4, 4, 4, 4, 5)


def rounds_each_step(d, rng):
    return stepwise(places(d))


def rounds_every_line(d, rng):
    return stepwise(places(d), trimmed, product=places(d), exp=powers(d))


def exact_sums(d, rng):
    """Z is written in full while it is short; exponentials and activations are rounded."""
    habit = digits_by_spot(lambda value, spot: 6 if spot.step == "Z" else d)
    return Habit(lambda v, spot: (kept := habit.settle(v, spot)[0], trimmed(kept)), exp=powers(d))


def calculator_memory(d, rng):
    return Habit(settles(same, places(d)))


def answer_key(d, rng):
    """Z stays in the calculator for its activation, but A is typed in again from the page."""
    rounded = places(d)
    return Habit(lambda v, spot: settles(same if spot.step == "Z" else rounded, rounded)(v, spot))


def guard_digits(d, rng):
    extra = rng.choice([1, 2])
    return Habit(settles(places(d + extra), places(d)), exp=powers(d + extra))


def copies_the_display(d, rng):
    return stepwise(chopped(d), exp=lambda z: places_or_figures(d, ROUND_DOWN)(z.exp()))


def significant_figures(d, rng):
    return stepwise(figures(d))


def uneven_digits(d, rng):
    salt = rng.random()  # the same cell keeps the same digits when a layer is worked again
    return digits_by_spot(
        lambda value, spot: d + (0, 0, 0, -1, 1)[hash((salt, spot.step == "Z", *spot[1:])) % 5]
    )


def textbook_formulas(d, rng):
    """Takes tanh from two rounded exponentials, and may shorten the final answer."""

    def long_tanh(habit, z):
        up, down = habit.exp(z), habit.exp(-z)
        return (up - down) / (up + down)

    final = rng.choice([d, d, d - 1])
    habit = digits_by_spot(lambda value, spot: final if spot.in_last_layer and spot.step == "A" else d)
    return Habit(habit.settle, exp=powers(d), forms={"tanh": by_value(long_tanh)})


def spreadsheet(d, rng):
    """Cells of a fixed format, or general ones that show what fits the column."""
    return Habit(settles(same, places(d)) if rng.random() < 0.6 else settles(same, places(6), trimmed))


def array_printed(d, rng):
    return Habit(settles(same, places(rng.choice([d, 8]), ROUND_HALF_EVEN), trimmed))


def round_in_a_loop(d, rng):
    return stepwise(lambda value: Decimal(repr(round(float(value), d))), trimmed)


def single_precision(d, rng):
    def single(value):
        return Decimal(struct.unpack("f", struct.pack("f", value))[0])

    return Habit(settles(single, lambda value: places(d, ROUND_HALF_EVEN)(single(value))))


HABITS = {
    **keeping(ANY, rounds_each_step),
    **keeping(MOSTLY_FOUR, rounds_every_line, exact_sums, calculator_memory, answer_key, round_in_a_loop),
    **keeping(FINE, significant_figures),
    **keeping(FOUR, guard_digits, copies_the_display, uneven_digits, textbook_formulas),
    **keeping(FOUR, spreadsheet, array_printed, single_precision),
}


def one_value(step, causes, change, fits=lambda work, i, j: True):
    """One value of "z" or "a" becomes change(value, its z, a random whole number)."""

    def make(exact, rng):
        work, i, j = any_cell(exact, rng, fits)
        luck = rng.randrange(720)
        hook = at_cell(i, j, lambda own, value: change(value, own.z[i][j] if own.z else value, luck))
        return work and Mistake((work.number,), causes, **{step: hook})

    return make


def one_term(causes, change, fits=bool, bias=False):
    """One product (or the bias) of one sum becomes change(term, a random whole number)."""

    def make(exact, rng):
        def room(work, i, j):
            terms = terms_of(EXACT, work.x, work.w, work.b, i, j)
            return [k for k, term in enumerate(terms) if fits(term) and (k == len(work.w)) == bias]

        def hook(own, sample, neuron, terms):
            if (sample, neuron) == (i, j):
                terms[k] = change(terms[k], luck)
            return terms

        work, i, j = any_cell(exact, rng, room)
        if not work:
            return None
        k, luck = rng.choice(room(work, i, j)), rng.randrange(720)
        return Mistake((work.number,), causes, terms=hook)

    return make


def one_weight(choices):
    """One weight is read as one of choices(W, input, neuron), for every sample."""

    def make(exact, rng):
        work, _, j = any_cell(exact, rng)
        k = rng.randrange(len(work.w))
        others = [value for value in choices(work.w, k, j) if value != work.w[k][j]]
        if not others:
            return None
        other = rng.choice(others)
        hook = at_cell(k, j, lambda own, value: other)
        return Mistake((work.number,), ("number-miscopied",), before=lambda own: hook(own, own.w))

    return make


def instead(causes, activation, function, every=0.9):
    return layerwide(causes, using(activation), every, a=formula(function))


def in_rows(causes, function):
    return layerwide(
        causes, using("softmax"), a=lambda work, a: [function(work.habit, row) for row in work.z]
    )


def nudged(value, luck, *units):
    return value + Decimal(units[luck // 2 % len(units)]) * (-1) ** luck


def swapped_digits(value, luck):
    text = f"{places(4)(value):f}"
    k = text.index(".") + 1 + luck % 3
    return Decimal(text[:k] + text[k + 1] + text[k] + text[k + 2 :])


def neighbours(w, k, j):
    return [w[r][c] for r in range(len(w)) for c in range(len(w[0])) if abs(r - k) + abs(c - j) == 1]


def lookalikes(w, k, j):
    return [w[k][j] + step * TENTH for step in (-5, -2, -1, 1, 2, 5)]


def square(work):
    return len(work.w) == len(work.b) > 1


def last(work):
    return work.number == len(work.problem.layers)


def smooth(work, i, j):
    return work.activation in ("sigmoid", "tanh", "softmax")


def negative_in(*activations):
    return lambda work, i, j: work.activation in activations and work.z[i][j] < 0


def recopied_wrongly(exact, rng):
    """An activation is right where it is first written, and wrong in the next layer's sums."""
    work, i, k = any_cell(exact[:-1], rng, smooth)
    luck = rng.randrange(3)
    hook = at_cell(i, k, lambda own, value: swapped_digits(value, luck))
    return work and Mistake((work.number + 1,), ("number-miscopied",), before=lambda own: hook(own, own.x))


def hidden_activation_at_output(exact, rng):
    if len(exact) == 1 or exact[-2].activation == exact[-1].activation:
        return None
    causes = ("wrong-activation",) if bent(exact[-2]) else ("activation-skipped",)
    return Mistake((len(exact),), causes, before=sets("activation", lambda work: exact[-2].activation))


def softmax_down_the_columns(exact, rng):
    def hook(work, a):
        return transposed(activate(work.habit, "softmax", transposed(work.z)))

    return in_layers(
        exact, rng, ("softmax-wrong-axis",), lambda w: using("softmax")(w) and len(w.x) > 1, a=hook
    )


NO_BIAS, TURNED = sets("b", lambda work: [ZERO] * len(work.b)), sets("w", lambda work: transposed(work.w))
OTHER, SIGN, SKIPPED = ("wrong-activation",), ("sigmoid-sign",), ("activation-skipped",)

COMMON_MISTAKES = {
    "no-bias-anywhere": layerwide(("bias-omitted",), every=1, before=NO_BIAS),
    "no-bias-in-a-layer": layerwide(("bias-omitted",), every=0, before=NO_BIAS),
    "one-bias-forgotten": one_term(("term-dropped",), lambda term, luck: ZERO, bias=True),
    "negative-bias-added": one_term(
        ("term-sign",), lambda term, luck: -term, lambda term: term < 0, bias=True
    ),
    "biases-exchanged": layerwide((), lambda work: len(work.b) == 2, 0, before=lambda work: work.b.reverse()),
    "rows-for-columns": layerwide(("weights-transposed",), square, 1, before=TURNED),
    "rows-for-columns-once": layerwide(("weights-transposed",), square, 0, before=TURNED),
    "minus-lost": one_term(("term-sign",), lambda term, luck: -term, lambda term: term < 0),
    "product-sign": one_term(("term-sign",), lambda term, luck: -term),
    "total-loses-its-minus": one_value("z", (), lambda v, z, luck: -v, lambda work, i, j: work.z[i][j] < 0),
    "carry-missed": one_value("z", (), lambda v, z, luck: nudged(v, luck, "0.1", "0.1", "0.01", "1")),
    "times-table": one_term((), lambda term, luck: nudged(term, luck, "0.01", "0.02", "0.04", "0.06")),
    "point-misplaced": one_term(("decimal-point",), lambda term, luck: term * (10 if luck % 3 else TENTH)),
    "weight-misread": one_weight(lookalikes),
    "neighbouring-weight": one_weight(neighbours),
    "product-left-out": one_term(("term-dropped",), lambda term, luck: ZERO),
    "digits-swapped": one_value("a", (), lambda v, z, luck: swapped_digits(v, luck), smooth),
    "activation-mistyped": one_value("a", (), lambda v, z, luck: nudged(v, luck, "0.003", "0.012"), smooth),
    "output-not-activated": layerwide(
        SKIPPED, lambda work: last(work) and bent(work), a=formula(lambda h, z: z)
    ),
    "negative-let-through": one_value("a", SKIPPED, lambda v, z, luck: z, negative_in("relu", "leaky_relu")),
    "z-fed-forward": layerwide(
        ("z-passed-on",),
        lambda w: w.earlier and bent(w.earlier[-1]),
        before=sets("x", lambda w: w.earlier[-1].z),
    ),
    "sigmoid-by-default": layerwide(OTHER, using("tanh", "relu", "softmax"), a=formula(sigmoid)),
    "sigmoid-without-minus": instead(SIGN, "sigmoid", lambda habit, z: sigmoid(habit, -z)),
    "double-minus-missed": one_value("a", SIGN, lambda v, z, luck: 1 - v, negative_in("sigmoid")),
    "sigmoid-without-brackets": instead(("sigmoid-brackets",), "sigmoid", lambda habit, z: 1 + habit.exp(-z)),
    "leak-of-a-tenth": instead(OTHER, "leaky_relu", lambda habit, z: max(z, z * TENTH)),
    "no-leak": instead(OTHER, "leaky_relu", lambda habit, z: max(z, ZERO)),
    "shares-of-z": in_rows(OTHER, lambda habit, row: [z / sum(row) for z in row]),
    "zero-does-not-fire": instead(("threshold-tie",), "step", lambda habit, z: ONE if z > 0 else ZERO),
    **named(recopied_wrongly, hidden_activation_at_output, softmax_down_the_columns),
}


def overwritten(habit, row):
    """A loop divides the exponentials in place, and takes their sum afresh each time."""
    values = [habit.exp(z) for z in row]
    for j in range(len(values)):
        values[j] /= sum(values)
    return values


def against_the_others(habit, row):
    values = [habit.exp(z) for z in row]
    return [value / (sum(values) - value) for value in values]


def bias_last(work, a):
    return [[value + bias for value, bias in zip(row, work.layer.bias, strict=True)] for row in a]


def each_term_activated(work, a):
    def total(i, j):
        terms = terms_of(work.habit, work.x, work.w, work.b, i, j)
        return sum(activate(work.habit, work.activation, [terms[:-1]])[0]) + terms[-1]

    return [[total(i, j) for j in range(len(row))] for i, row in enumerate(a)]


RARE_MISTAKES = {
    "ten-to-the-power": instead(OTHER, "sigmoid", lambda habit, z: 1 / (1 + 10**-z)),
    "tan-key": instead(OTHER, "tanh", lambda habit, z: Decimal(math.tan(z))),
    "e-times-z": instead((), "sigmoid", lambda habit, z: 1 / (1 - habit.exp(ONE) * z)),
    "softmax-in-place": in_rows((), overwritten),
    "softmax-leaves-itself-out": in_rows((), against_the_others),
    "bias-added-last": layerwide(("bias-after-activation",), bent, 0.9, before=NO_BIAS, a=bias_last),
    "products-activated": layerwide((), using("sigmoid", "tanh", "relu"), a=each_term_activated),
    "weighted-mean": layerwide((), terms=lambda w, i, j, t: [sum(t[:-1]) / len(w.w), t[-1]]),
    "sum-times-sum": layerwide((), terms=lambda w, i, j, t: [sum(w.x[i]) * sum(r[j] for r in w.w), t[-1]]),
    "first-sample-reused": layerwide(
        ("wrong-source",),
        lambda w: w.earlier and len(w.x) > 1,
        before=sets("x", lambda w: w.x[:1] * len(w.x)),
    ),
    "inputs-fed-again": layerwide(
        ("wrong-source",),
        lambda work: work.number == 2 and len(work.w) == len(work.problem.inputs[0]),
        before=sets("x", lambda work: each(same, work.problem.inputs)),
    ),
    "slope-as-a-floor": instead((), "leaky_relu", lambda habit, z: max(z, SLOPE)),
    "relu-capped-at-one": instead(OTHER, "relu", lambda habit, z: min(max(z, ZERO), ONE)),
    "tanh-without-the-two": instead((), "tanh", lambda habit, z: (habit.exp(z) - 1) / (habit.exp(z) + 1)),
    "bias-in-the-wrong-column": one_term(("number-miscopied",), lambda term, luck: term * TENTH, bias=True),
    "slope-of-the-sigmoid": instead((), "sigmoid", lambda habit, z: sigmoid(habit, z) * sigmoid(habit, -z)),
}
