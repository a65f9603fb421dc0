"""Held-out students, written and labelled by a model without sight of the marker.

No rule of the marker is fitted to them. Mistakes are drawn evenly, so a frequent kind has several entries.
"""

import math
import struct
from decimal import Decimal
from itertools import accumulate

from .causes import flattened, reshaped, whole_part
from .classroom import any_cell, at_cell, formula, using
from .engine import (
    ONE,
    ZERO,
    Habit,
    Mistake,
    activate,
    chopped,
    each,
    figures,
    places,
    plain,
    same,
    settles,
    sigmoid,
    softmax,
    transposed,
    trimmed,
)
from .parts import ANY, FINE, FOUR, bent, digits_by_spot, keeping, layerwide, named, powers, sets, stepwise

# Honest habits


def from_the_page(d, rng):
    """Rounds every value and goes on from what is on the page."""
    return stepwise(places(d))


def from_memory(d, rng):
    """Keeps everything in the calculator or spreadsheet and rounds only what is written."""
    return Habit(settles(same, places(d), rng.choice([plain, trimmed])))


def pasted_from_numpy(d, rng):
    """Pastes what NumPy prints: eight decimals, without the zeros at the end."""
    return Habit(settles(same, places(8), trimmed))


def single_precision(d, rng):
    """Works in 32-bit tensors and copies the four decimals that are printed."""

    def single(value):
        return Decimal(struct.unpack("f", struct.pack("f", value))[0])

    return Habit(settles(single, places(d)), product=single)


def round_in_the_code(d, rng):
    """Calls round() on floats after every step, so that a tie may go either way."""
    return stepwise(lambda value: Decimal(repr(round(float(value), d))), trimmed)


def products_written_out(d, rng):
    """Writes each product down rounded, and then adds them up."""
    return stepwise(places(d), product=places(d))


def every_line_rounded(d, rng):
    """Rounds the products, the exponentials and the denominators, each on its own line."""
    return stepwise(places(d), product=places(d), exp=powers(d), denominator=figures(d + 1))


def no_tanh_key(d, rng):
    """Writes down rounded exponentials, and builds even tanh from them."""

    def fraction(habit, row):
        return [(habit.exp(z) - habit.exp(-z)) / (habit.exp(z) + habit.exp(-z)) for z in row]

    return stepwise(places(d), exp=powers(d), forms={"tanh": fraction})


def first_digits_only(d, rng):
    """Copies the first decimals of the display without rounding, and goes on from them."""
    return stepwise(chopped(d))


def first_digits_and_ans(d, rng):
    """Copies the first decimals of the display, but goes on with the Ans key."""
    return Habit(settles(same, chopped(d)))


def as_in_physics(d, rng):
    """Keeps significant figures, not decimals."""
    return stepwise(figures(d))


def guard_digits(d, rng):
    """Keeps one or two more decimals on the way than in the final answer."""
    more = rng.choice([1, 2])
    return digits_by_spot(lambda value, spot: d if spot.in_last_layer and spot.step == "A" else d + more)


def short_sums(d, rng):
    """Writes the sums with a decimal fewer than the activations read off the calculator."""
    return digits_by_spot(lambda value, spot: d - 1 if spot.step == "Z" else d)


def no_fixed_rule(d, rng):
    """Keeps a decimal more or less from one value to the next."""
    kept = [d + rng.choice([-1, 0, 0, 1]) for _ in range(97)]
    return digits_by_spot(lambda _, s: kept[(31 * s.layer + 9 * s.sample + 2 * s.neuron + ord(s.step)) % 97])


HABITS = {
    **keeping(ANY, from_the_page, from_memory, round_in_the_code, products_written_out),
    **keeping(FINE, every_line_rounded, no_tanh_key, first_digits_only, first_digits_and_ans),
    **keeping(FINE, as_in_physics, short_sums, no_fixed_rule),
    **keeping(FOUR, pasted_from_numpy, single_precision),
    **keeping((2, 3, 4), guard_digits),
}

# The shapes that a mistake can take. Each is given the sentence that says what the student did.


def told(story, make):
    make.__doc__ = story
    return make


def whole(story, causes, fits=lambda work: True, every=0.6, **hooks):
    """A mistake of whole layers."""
    return told(story, layerwide(tuple(causes.split()), fits, every, **hooks))


def one_value(story, causes, step, fits, change):
    """One z or a, where fits(work, its z), becomes change(work, value, a number drawn from 0 to 1)."""

    def make(exact, rng):
        work, i, j = any_cell(exact, rng, lambda work, i, j: fits(work, work.z[i][j]))
        luck = rng.random()
        hook = at_cell(i, j, lambda own, value: change(own, value, luck))
        return work and Mistake((work.number,), tuple(causes.split()), **{step: hook})

    return told(story, make)


def one_term(story, causes, fits, change, bias=False):
    """One product (or the bias) of one sum, where fits(x, w), becomes change(term, x, w)."""

    def make(exact, rng):
        def factors(work, i, j, k):
            return (ONE, work.b[j]) if bias else (work.x[i][k], work.w[k][j])

        def choices(work, i, j):
            return [k for k in ([-1] if bias else range(len(work.w))) if fits(*factors(work, i, j, k))]

        work, i, j = any_cell(exact, rng, choices)
        if not work:
            return None
        k = rng.choice(choices(work, i, j))

        def hook(own, sample, neuron, terms):
            if (sample, neuron) == (i, j):
                terms[k] = change(terms[k], *factors(own, i, j, k))
            return terms

        return Mistake((work.number,), tuple(causes.split()), terms=hook)

    return told(story, make)


def wrong_formula(story, causes, activation, function):
    """The student's own formula, function(habit, z), stands for the activation wherever it is used."""
    return whole(story, causes, using(activation), 1, a=formula(function))


def summing(change):
    """A hook that adds up change(products, bias)."""
    return lambda work, i, j, terms: change(terms[:-1], terms[-1])


def last(work):
    return work.number == len(work.problem.layers)


def square(work):
    return len(work.w) == len(work.b) > 1


def batch_softmax(work):
    return work.activation == "softmax" and len(work.x) > 1


def last_digit(value):
    return ONE.scaleb(value.normalize().as_tuple().exponent)


def digits_exchanged(value, luck):
    """The value at four decimals, with two neighbouring decimals exchanged."""
    front, digits = f"{places(4)(value):f}".split(".")
    k = int(luck * 3)
    return Decimal(f"{front}.{digits[:k]}{digits[k + 1]}{digits[k]}{digits[k + 2 :]}")


def one_decimal(work):
    exact_settle, tenths = work.settle, places(1)
    work.settle = lambda step, matrix: (
        (each(tenths, matrix), each(lambda v: plain(tenths(v)), matrix))
        if step == "A"
        else exact_settle(step, matrix)
    )


def softmax_in_place(work, a):
    rows = each(same, work.z)
    for row in rows:
        for j in range(len(row)):
            row[j] = softmax(work.habit, row)[j]
    return rows


def neighbouring_weight(exact, rng):
    """Follows the wrong arrow, and uses the weight that goes to the next neuron."""
    work, _, j = any_cell(exact, rng, lambda work, i, j: len(work.b) > 1)
    if not work:
        return None
    k = rng.randrange(len(work.w))
    hook = at_cell(k, j, lambda own, weight: own.w[k][j - 1 if j else 1])
    return Mistake((work.number,), ("number-miscopied",), before=lambda own: hook(own, own.w))


def miscopied_weight(exact, rng):
    """Copies a weight with a wrong last digit, and uses it for every sample."""
    work, _, j = any_cell(exact, rng)
    k, step = rng.randrange(len(work.w)), rng.choice([-2, -1, 1, 2, 3])
    hook = at_cell(k, j, lambda own, weight: weight + step * min(last_digit(weight), Decimal("0.1")))
    return Mistake((work.number,), ("number-miscopied",), before=lambda own: hook(own, own.w))


def miscopied_on_the_way(exact, rng):
    """Has a hidden value right, but exchanges two of its digits on taking it into the next layer."""
    work, i, j = any_cell(exact[:-1], rng)
    luck = rng.random()
    hook = at_cell(i, j, lambda own, value: digits_exchanged(value, luck))
    return work and Mistake((work.number + 1,), ("number-miscopied",), before=lambda own: hook(own, own.x))


def let_through(exact, rng):
    """Copies one negative sum through a ReLU unchanged."""
    work, i, j = any_cell(exact, rng, lambda work, i, j: work.activation == "relu" and work.z[i][j] < 0)
    hook = at_cell(i, j, lambda own, value: own.z[i][j])
    return work and Mistake((work.number,), ("activation-skipped",), a=hook)


# fmt: off
COMMON_MISTAKES = named(neighbouring_weight, miscopied_weight, miscopied_on_the_way, let_through) | {
    "biases-forgotten": whole("Never adds a bias.", "bias-omitted", every=1, terms=summing(lambda p, b: p)),
    "output-bias-forgotten": whole(
        "Remembers the biases until the output layer.", "bias-omitted", last, terms=summing(lambda p, b: p)),
    "one-bias-forgotten": one_term(
        "Leaves the bias off one sum.", "term-dropped", lambda x, w: w, lambda t, x, w: ZERO, bias=True),
    "one-product-forgotten": one_term(
        "Misses one arrow into one neuron.", "term-dropped", lambda x, w: x * w, lambda t, x, w: ZERO),
    "minus-of-a-weight-lost": one_term(
        "Overlooks the minus of one weight, once.", "term-sign number-miscopied",
        lambda x, w: x and w < 0, lambda t, x, w: -t),
    "minus-of-a-bias-lost": one_term(
        "Adds a negative bias as if it were positive, once.", "term-sign number-miscopied",
        lambda x, w: w < 0, lambda t, x, w: -t, bias=True),
    "two-minuses": one_term(
        "Takes one product of two negative numbers to be negative.", "term-sign arithmetic-slip",
        lambda x, w: x < 0 and w < 0, lambda t, x, w: -t),
    "tenths-times-tenths": one_term(
        "Multiplies small numbers in the head, as in 0.2 x 0.3 = 0.6.", "decimal-point arithmetic-slip",
        lambda x, w: 0 < abs(x * w) < Decimal("0.1"), lambda t, x, w: 10 * t),
    "times-table": one_term(
        "Is one row out in the times table, as in 0.7 x 0.8 = 0.48.", "arithmetic-slip",
        lambda x, w: w and Decimal("0.2") < abs(x) < 1 and x == places(1)(x),
        lambda t, x, w: t - last_digit(x).copy_sign(x) * w),
    "carry-or-borrow": one_value(
        "Gets a carry or a borrow wrong in one sum.", "arithmetic-slip", "z", lambda work, z: True,
        lambda work, z, luck: z + Decimal(["0.1", "-0.1", "-0.1", "0.01", "-0.01"][int(luck * 5)])),
    "sign-of-a-sum-lost": one_value(
        "Takes the smaller number from the larger and forgets that the sum is negative.", "arithmetic-slip",
        "z", lambda work, z: z < 0, lambda work, z, luck: -z),
    "display-misread": one_value(
        "Exchanges two digits in copying an activation from the display.", "digit-slip", "a",
        lambda work, z: work.activation in ("sigmoid", "tanh", "softmax"),
        lambda work, a, luck: digits_exchanged(a, luck)),
    "rows-for-columns": whole(
        "Reads each row of a square W as one neuron's weights.", "weights-transposed", square, 0.8,
        before=sets("w", lambda work: transposed(work.w))),
    "sums-fed-forward": whole(
        "Works out the activations, but feeds the sums to the next layer.", "z-passed-on",
        lambda work: work.earlier, before=sets("x", lambda work: work.earlier[-1].z)),
    "bias-of-the-layer-before": whole(
        "Copies the line for the layer before and leaves its bias in.", "wrong-source",
        lambda work: work.earlier and len(work.earlier[-1].b) == len(work.b), 0,
        before=sets("b", lambda work: work.earlier[-1].layer.bias)),
    "stops-at-the-sum": whole(
        "Gives the last sum as the output.", "activation-skipped", lambda work: last(work) and bent(work),
        before=sets("activation", lambda work: "linear")),
    "hidden-activation-again": whole(
        "Uses the hidden activation for the output too.", "wrong-activation",
        lambda work: last(work) and work.earlier and bent(work.earlier[-1]),
        before=sets("activation", lambda work: work.earlier[-1].activation)),
    "sigmoid-from-habit": whole(
        "Uses the lecture's sigmoid where another activation is asked for.", "wrong-activation",
        lambda work: work.activation != "sigmoid", a=formula(sigmoid)),
    "exponent-without-minus": wrong_formula(
        "Leaves the minus out of the sigmoid's exponent.", "sigmoid-sign", "sigmoid",
        lambda habit, z: sigmoid(habit, -z)),
    "minus-minus-z": one_value(
        "Types e^-0.4 for the sigmoid of -0.4, once.", "sigmoid-sign", "a",
        lambda work, z: work.activation == "sigmoid" and z < 0, lambda work, a, luck: 1 - a),
    "no-brackets": wrong_formula(
        "Types 1/1+e^-z.", "sigmoid-brackets", "sigmoid", lambda habit, z: 1 + habit.exp(-z)),
    "leak-forgotten": wrong_formula(
        "Treats a leaky ReLU as a plain one.", "wrong-activation", "leaky_relu", lambda _, z: max(z, ZERO)),
    "leak-of-a-tenth": wrong_formula(
        "Uses a slope of 0.1.", "wrong-activation", "leaky_relu", lambda _, z: max(z, z / 10)),
    "tan-key": wrong_formula(
        "Presses tan for tanh.", "wrong-activation", "tanh", lambda _, z: Decimal(math.tan(z))),
    "shares-of-the-sums": whole(
        "Divides each sum by their total, with no exponentials.", "wrong-activation", using("softmax"),
        a=lambda work, a: [[z / sum(row) for z in row] for row in work.z]),
    "sum-without-an-axis": whole(
        "Divides by np.sum of the whole batch's exponentials.", "softmax-whole-batch", batch_softmax,
        a=lambda work, a: reshaped(softmax(work.habit, flattened(work.z)), len(work.b))),
    "zero-does-not-fire": wrong_formula(
        "Gives 0 on the threshold.", "threshold-tie", "step", lambda _, z: ONE if z > 0 else ZERO),
    "one-decimal-will-do": whole(
        "Rounds activations to one decimal and goes on from them.", "too-few-digits",
        using("sigmoid", "tanh", "softmax"), 1, before=one_decimal),
}

RARE_MISTAKES = {
    "bias-as-threshold": whole(
        "Subtracts each bias, like a threshold.", "bias-subtracted", every=1,
        terms=summing(lambda p, b: [*p, -b])),
    "bias-in-the-inner-loop": whole(
        "Adds the bias with every product.", "bias-per-term", every=1,
        terms=summing(lambda p, b: [t + b for t in p])),
    "bias-outside-the-bracket": whole(
        "Adds the bias after the activation.", "bias-after-activation", bent, 1,
        terms=summing(lambda p, b: p),
        a=lambda work, a: [[v + b for v, b in zip(row, work.b, strict=True)] for row in a]),
    "bias-as-a-column": whole(
        "Broadcasts a column of biases over the samples.", "bias-wrong-axis",
        lambda work: len(work.x) == len(work.b) > 1, 1,
        terms=lambda work, i, j, terms: [*terms[:-1], work.b[i]]),
    "equals-for-plus-equals": whole(
        "Overwrites the total in the loop, so that only the last product is left.", "", every=1,
        terms=summing(lambda p, b: [p[-1], b])),
    "range-from-one": whole(
        "Starts the loop over the inputs at 1.", "loop-cut-short", lambda work: len(work.w) > 1, 1,
        terms=summing(lambda p, b: [*p[1:], b])),
    "total-set-once": whole(
        "Sets the total to zero outside the loop over the neurons.", "sum-not-reset", every=1,
        z=lambda work, z: [list(accumulate(row)) for row in z]),
    "array-of-zeros": whole(
        "Stores the sums in np.array([0, 0]).", "integer-array", z=lambda work, z: each(whole_part, z)),
    "reshaped-to-fit": whole(
        "Types W a neuron to a row, and cures the shape error with reshape.", "weights-reshaped",
        lambda work: len(work.w) != len(work.b), 1,
        before=sets("w", lambda work: reshaped(flattened(transposed(work.w)), len(work.b)))),
    "inputs-again": whole(
        "Feeds the network's inputs to the second layer as well.", "wrong-source",
        lambda work: work.number == 2 and len(work.w) == len(work.problem.inputs[0]),
        before=sets("x", lambda work: work.problem.inputs)),
    "squashed-twice": whole(
        "Applies the output's activation in the layer and again afterwards.", "activation-twice", last,
        a=lambda work, a: activate(work.habit, work.activation, a)),
    "slope-for-value": wrong_formula(
        "Uses the sigmoid's derivative from the same slide.", "wrong-activation", "sigmoid",
        lambda habit, z: sigmoid(habit, z) * (1 - sigmoid(habit, z))),
    "exp-key": wrong_formula(
        "Takes the calculator's power of ten for e^x.", "wrong-activation", "sigmoid",
        lambda habit, z: 1 / (1 + 10**-z)),
    "tanh-without-the-two": wrong_formula(
        "Remembers tanh as (e^z - 1) / (e^z + 1).", "wrong-activation", "tanh",
        lambda habit, z: (habit.exp(z) - 1) / (habit.exp(z) + 1)),
    "softmax-axis-zero": whole(
        "Keeps axis=0 from notes that have a sample to a column.", "softmax-wrong-axis", batch_softmax,
        a=lambda work, a: transposed(activate(work.habit, "softmax", transposed(work.z)))),
    "softmax-in-place": whole(
        "Overwrites each sum with its softmax while the others still need it.", "", using("softmax"),
        a=softmax_in_place),
}
# fmt: on
