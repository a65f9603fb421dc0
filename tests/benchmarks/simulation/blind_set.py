"""A class whose habits and mistakes were listed without sight of the marker or of the causes it knows."""

import math
import random
import struct
from decimal import ROUND_HALF_EVEN, Decimal

from . import engine
from .causes import flattened, reshaped
from .classroom import any_cell, at_cell, formula, in_layers, simulate, using
from .engine import ONE, ZERO, Habit, Mistake, each, places, plain, same, settles, sigmoid, softmax, trimmed

FOUR, SMALL = places(4), engine.places_or_figures(4)
ROUNDED = settles(FOUR, FOUR)


def rounded_exp(z):
    return SMALL(z.exp())


def rounds_only(step):
    """Goes on from the written value of Z, or of A, and keeps the other in the calculator."""
    return Habit(lambda value, spot: (FOUR(value) if spot.step == step else value, plain(FOUR(value))))


def one_guard_digit():
    five, small = places(5), engine.places_or_figures(5)
    return Habit(settles(five, FOUR), product=five, exp=lambda z: small(z.exp()), denominator=small)


def double(value):
    return Decimal(repr(float(value)))


def single(value):
    return Decimal(struct.unpack("f", struct.pack("f", float(value)))[0])


def in_floats(cut, text=plain, write=same, show=None):
    """Code in which each operation is cut to the precision of a float."""

    def add_up(terms):
        total = ZERO
        for term in terms:
            total = cut(total + cut(term))
        return total

    return Habit(settles(cut, write, text), cut, add_up, lambda z: cut(z.exp()), cut, show=show)


def numpy_print(matrix):
    """Eight decimals, or powers of ten when the values are tiny or far apart."""
    sizes = [abs(value) for value in flattened(matrix) if value]
    if sizes and (min(sizes) < Decimal("0.0001") or max(sizes) > 1000 * min(sizes)):
        return each(lambda value: f"{float(value):.8e}", matrix)
    return each(lambda value: f"{float(value):.8f}".rstrip("0"), matrix)


def five_figures(value):
    return FOUR(value) if abs(value) >= 1 else engine.figures(5)(value)


def by_hand(activation, form):
    """Rounds every step and exponential, and has an own formula for one activation."""
    return Habit(ROUNDED, exp=rounded_exp, forms={activation: form})


def sigmoid_as_ratio(habit, row):
    return [habit.exp(z) / (1 + habit.exp(z)) for z in row]


def tanh_from_exponentials(habit, row):
    return [(habit.exp(z) - habit.exp(-z)) / (habit.exp(z) + habit.exp(-z)) for z in row]


def shifted_softmax(habit, row):
    return softmax(habit, [z - max(row) for z in row])


def last_by_subtraction(habit, row):
    others = [FOUR(share) for share in softmax(habit, row)[:-1]]
    return [*others, max(ZERO, ONE - sum(others))]


def sometimes_retypes(digits, rng):
    """Goes on with the ANS key for some values, and retypes the written ones for others."""
    salt = rng.random()

    def settle(value, spot):
        retyped = random.Random(f"{salt} {spot}").random() < 0.5
        return FOUR(value) if retyped else value, plain(FOUR(value))

    return Habit(settle)


def always(habit):
    return lambda digits, rng: habit, (4,)


HABITS = {
    "full-precision": always(Habit()),
    "rounds-every-step": always(Habit(ROUNDED)),
    "rounds-a-only": always(rounds_only("A")),
    "rounds-z-only": always(rounds_only("Z")),
    "rounds-products": always(Habit(ROUNDED, product=FOUR)),
    "rounds-exponentials": always(Habit(ROUNDED, exp=rounded_exp)),
    "one-guard-digit": always(one_guard_digit()),
    "two-guard-digits": always(Habit(settles(places(6), FOUR))),
    "six-decimals": always(Habit(settles(places(6), places(6)))),
    "whole-display": always(Habit(settles(same, engine.figures(10), trimmed))),
    "spreadsheet-general": always(Habit(settles(double, places(9), trimmed))),
    "no-trailing-zeros": always(Habit(settles(FOUR, FOUR, trimmed))),
    "python-round": always(in_floats(double, lambda value: repr(round(float(value), 4)))),
    "python-unrounded": always(in_floats(double, lambda value: repr(float(value)))),
    "numpy-print": always(in_floats(double, show=numpy_print)),
    "single-precision": always(in_floats(single, lambda value: f"{float(value):.4f}")),
    "ties-to-even": always(Habit(settles(places(4, ROUND_HALF_EVEN), places(4, ROUND_HALF_EVEN)))),
    "five-figures": always(Habit(settles(five_figures, five_figures))),
    "sigmoid-as-ratio": always(by_hand("sigmoid", sigmoid_as_ratio)),
    "tanh-from-exponentials": always(by_hand("tanh", tanh_from_exponentials)),
    "shifted-softmax": always(by_hand("softmax", shifted_softmax)),
    "last-share-by-subtraction": always(by_hand("softmax", last_by_subtraction)),
    "e-typed-as-2.71828": always(Habit(exp=lambda z: Decimal("2.71828") ** z)),
    "sometimes-retypes": (sometimes_retypes, (4,)),
}


def layerwide(causes, fits=lambda work: True, every=0.6, **hooks):
    """A mistake of whole layers: all that fit (with the chance `every`), or else one."""
    return lambda exact, rng: in_layers(exact, rng, causes, fits, every, **hooks)


def one_value(step, causes, fits, change):
    """One value of "z" or "a", at a cell that fits, becomes change(value, its own z)."""

    def make(exact, rng):
        work, i, j = any_cell(exact, rng, fits)
        hook = at_cell(i, j, lambda own, value: change(value, value if step == "z" else own.z[i][j]))
        return work and Mistake((work.number,), causes, **{step: hook})

    return make


def any_product(exact, rng, fits):
    """A layer, a sample, a neuron and an input for which fits(x, w) holds, or four times None."""

    def choices(work, i, j):
        return [k for k, x in enumerate(work.x[i]) if fits(x, work.w[k][j])]

    work, i, j = any_cell(exact, rng, choices)
    return work, i, j, work and rng.choice(choices(work, i, j))


def at_term(work, i, j, k, causes, change):
    """One term of one sum becomes change(work, term). The bias is term -1."""

    def hook(own, sample, neuron, terms):
        if (sample, neuron) == (i, j):
            terms[k] = change(own, terms[k])
        return terms

    return work and Mistake((work.number,), causes, terms=hook)


def nonzero(x, w):
    return x * w != 0


def beside(index, count, rng):
    return rng.choice([other for other in (index - 1, index + 1) if 0 <= other < count])


def last_place(value):
    """One unit of the last decimal that a person would write."""
    return ONE.scaleb(min(-1, FOUR(value).normalize().as_tuple().exponent))


def bias_forgotten_once(exact, rng):
    work, i, j = any_cell(exact, rng, lambda work, i, j: work.b[j])
    causes = ("term-dropped", "bias-omitted") if work and len(work.b) == 1 else ("term-dropped",)
    return at_term(work, i, j, -1, causes, lambda own, term: ZERO)


def weight_minus_missed(exact, rng):
    spot = any_product(exact, rng, lambda x, w: x and w < 0)
    return at_term(*spot, ("term-sign", "number-miscopied"), lambda own, term: -term)


def product_left_out(exact, rng):
    work, i, j, k = any_product(exact, rng, nonzero)
    return work and len(work.w) > 1 and at_term(work, i, j, k, ("term-dropped",), lambda own, term: ZERO)


def point_misplaced(exact, rng):
    shift = rng.choice([1, 1, -1])
    return at_term(*any_product(exact, rng, nonzero), ("decimal-point",), lambda own, t: t.scaleb(shift))


def times_table_slip(exact, rng):
    """The last digits of the two factors are multiplied one row off in the table: 7 x 8 = 48."""
    work, i, j, k = any_product(exact, rng, lambda x, w: x % 1 and w % 1)
    if not work:
        return None
    x, w = work.x[i][k], work.w[k][j]
    digit = abs(w) / last_place(w) % 10
    error = rng.choice([-1, 1]) * digit * last_place(x) * last_place(w)
    return at_term(work, i, j, k, (), lambda own, term: term + error)


def carry_slip(exact, rng):
    """A lost or extra carry puts one column of a sum, other than the last, off by one."""
    work, i, j = any_cell(exact, rng)
    column = ONE.scaleb(rng.randint(last_place(work.z[i][j]).adjusted() + 1, 0))
    error = rng.choice([-1, 1]) * column
    return Mistake((work.number,), z=at_cell(i, j, lambda own, z: z + error))


def digits_swapped(exact, rng):
    """Two neighbouring decimals of one A change places."""
    at = rng.choice([-4, -3, -2])

    def swap(value, z=None):
        text = list(plain(FOUR(value)))
        text[at], text[at + 1] = text[at + 1], text[at]
        return value - FOUR(value) + Decimal("".join(text))

    def fits(work, i, j):
        return swap(work.a[i][j]) != work.a[i][j] and last_place(work.a[i][j]).adjusted() <= -6 - at

    return one_value("a", ("digit-slip",), fits, swap)(exact, rng)


def weight_miscopied(exact, rng):
    """The last digit of one weight is taken for one that looks like it, in all samples."""
    work, _, j, k = any_product(exact, rng, nonzero)
    if not work:
        return None
    text = trimmed(work.w[k][j])

    def before(own):
        own.w[k][j] = Decimal(text[:-1] + "6778965134"[int(text[-1])])

    return Mistake((work.number,), ("number-miscopied",), before=before)


def neighbours_weight(exact, rng):
    work, i, j, k = any_product(exact, rng, nonzero)
    if not work or len(work.b) < 2:
        return None
    weight = work.w[k][beside(j, len(work.b), rng)]
    return at_term(work, i, j, k, ("number-miscopied",), lambda own, _: own.x[i][k] * weight)


def neighbours_bias(exact, rng):
    work, i, j = any_cell(exact, rng, lambda work, i, j: len(work.b) > 1)
    bias = work and work.b[beside(j, len(work.b), rng)]
    return at_term(work, i, j, -1, ("number-miscopied",), lambda own, term: bias)


def input_from_sample_above(exact, rng):
    work, i, _ = any_cell(exact, rng, lambda work, i, j: i > 0)
    if not work:
        return None
    k = rng.randrange(len(work.w))
    whole_row = all(x == work.x[i - 1][n] for n, x in enumerate(work.x[i]) if n != k)

    def before(own):
        own.x[i][k] = own.x[i - 1][k]

    causes = ("number-miscopied", "wrong-source") if whole_row else ("number-miscopied",)
    return Mistake((work.number,), causes, before=before)


def bias_minus_missed(exact, rng):
    work, _, j = any_cell(exact, rng, lambda work, i, j: work.b[j] < 0)

    def before(own):
        own.b[j] = -own.b[j]

    return work and Mistake((work.number,), ("term-sign", "number-miscopied"), before=before)


def plus_for_times(exact, rng):
    work, i, j, k = any_product(exact, rng, nonzero)
    return at_term(work, i, j, k, (), lambda own, term: own.x[i][k] + own.w[k][j])


def minus_times_minus(work, i, j, terms):
    """The product of two negative numbers is taken to be negative."""
    products = [-t if work.x[i][k] < 0 and work.w[k][j] < 0 else t for k, t in enumerate(terms[:-1])]
    return [*products, terms[-1]]


def no_bias(work, i, j, terms):
    return terms[:-1]


def bias_times(count):
    """A hook that adds the bias count(work, sample) times."""
    return lambda work, i, j, terms: [*terms[:-1], terms[-1] * count(work, i)]


def sets(name, value):
    """A hook that gives the layer another x, w, b or activation: value(work)."""
    return lambda work: setattr(work, name, value(work))


def two_decimals(work):
    """Writes every value of this layer with two decimals, and goes on from what is written."""
    two = places(2)
    work.settle = lambda step, matrix: (each(two, matrix), each(lambda value: plain(two(value)), matrix))


def powers_of_ten(work, a):
    """The 10^x key is pressed for e^x."""
    return engine.activate(work.habit, work.activation, each(lambda z: z * Decimal(10).ln(), work.z))


def softmax_down_columns(work, a):
    return engine.transposed(engine.activate(work.habit, "softmax", engine.transposed(work.z)))


def softmax_of_everything(work, a):
    return reshaped(softmax(work.habit, flattened(work.z)), len(work.b))


def bent_output(work):
    return work.number == len(work.problem.layers) and work.activation != "linear"


def softmax_of_a_batch(work):
    return work.activation == "softmax" and len(work.x) > 1


def as_wide_as_before(work):
    return work.earlier and len(work.earlier[-1].b) == len(work.b)


def negative(activation=None):
    """Fits a cell whose z is below zero, under this activation if one is named."""
    return lambda work, i, j: work.z[i][j] < 0 and activation in (None, work.activation)


def other_formula(cause, activation, function):
    """Believes that the activation is function(habit, z), wherever it comes up."""
    return layerwide((cause,), using(activation), 1, a=formula(function))


def other_activation(fits, choose):
    return layerwide(("wrong-activation",), fits, 1, before=sets("activation", choose))


MISTAKES = {
    # Eye, hand and memory
    "bias-forgotten-once": bias_forgotten_once,
    "bias-forgotten-in-a-layer": layerwide(("bias-omitted",), every=0, terms=no_bias),
    "bias-never-added": layerwide(("bias-omitted",), every=1, terms=no_bias),
    "weight-minus-missed": weight_minus_missed,
    "minus-times-minus-is-minus": layerwide((), every=0, terms=minus_times_minus),
    "product-left-out": product_left_out,
    "point-misplaced": point_misplaced,
    "times-table-slip": times_table_slip,
    "carry-slip": carry_slip,
    "digits-swapped": digits_swapped,
    "minus-dropped-from-z": one_value("z", (), negative(), lambda value, z: abs(value)),
    "weight-miscopied": weight_miscopied,
    "neighbours-weight": neighbours_weight,
    "neighbours-bias": neighbours_bias,
    "input-from-sample-above": input_from_sample_above,
    "previous-bias-reused": layerwide(
        ("wrong-source",), as_wide_as_before, 0, before=sets("b", lambda work: list(work.earlier[-1].b))
    ),
    "bias-minus-missed": bias_minus_missed,
    "zero-after-point-lost": one_value(
        "a", (), lambda work, i, j: 0.001 < abs(float(work.a[i][j])) < 0.0999, lambda a, z: 10 * FOUR(a)
    ),
    "negative-through-relu": one_value(
        "a", ("activation-skipped", "wrong-activation"), negative("relu"), lambda a, z: z
    ),
    "plus-for-times": plus_for_times,
    # Misunderstandings
    "square-w-transposed": layerwide(
        ("weights-transposed",),
        lambda work: len(work.w) == len(work.b) > 1,
        before=sets("w", lambda work: engine.transposed(work.w)),
    ),
    "z-passed-on": layerwide(
        ("z-passed-on",), lambda work: work.earlier, before=sets("x", lambda work: work.earlier[-1].z)
    ),
    "output-activation-left-out": layerwide(("activation-skipped",), bent_output, a=lambda work, a: work.z),
    "hidden-activation-on-output": other_activation(
        lambda work: work.earlier and work.number == len(work.problem.layers),
        lambda work: work.earlier[-1].activation,
    ),
    "sigmoid-for-tanh": other_activation(using("tanh"), lambda work: "sigmoid"),
    "bias-as-threshold": layerwide(("bias-subtracted",), every=1, terms=bias_times(lambda work, i: -1)),
    "bias-on-every-product": layerwide(
        ("bias-per-term",), lambda work: len(work.w) > 1, 1, terms=bias_times(lambda work, i: len(work.w))
    ),
    "bias-after-activation": layerwide(
        ("bias-after-activation",),
        every=1,
        terms=no_bias,
        a=lambda work, a: [[value + b for value, b in zip(row, work.b, strict=True)] for row in a],
    ),
    "sigmoid-without-minus": other_formula("sigmoid-sign", "sigmoid", lambda habit, z: sigmoid(habit, -z)),
    "double-minus-missed": other_formula("sigmoid-sign", "sigmoid", lambda habit, z: sigmoid(habit, abs(z))),
    "leaky-slope-a-tenth": other_formula("wrong-activation", "leaky_relu", lambda habit, z: max(z, z / 10)),
    "relu-for-leaky": other_activation(using("leaky_relu"), lambda work: "relu"),
    "step-off-at-zero": other_formula("threshold-tie", "step", lambda habit, z: ONE if z > 0 else ZERO),
    "softmax-without-exponentials": layerwide(
        ("wrong-activation",), using("softmax"), a=lambda work, a: [[z / sum(r) for z in r] for r in work.z]
    ),
    "sigmoid-for-softmax": other_activation(using("softmax"), lambda work: "sigmoid"),
    "two-decimals": layerwide(("too-few-digits",), every=1, before=two_decimals),
    # Calculator
    "no-brackets": other_formula("sigmoid-brackets", "sigmoid", lambda habit, z: 1 + habit.exp(-z)),
    "tan-in-degrees": other_formula(
        "wrong-activation", "tanh", lambda habit, z: double(math.tan(math.radians(z)))
    ),
    "powers-of-ten": layerwide(("wrong-activation",), using("sigmoid", "softmax"), 1, a=powers_of_ten),
    "reciprocal-forgotten": one_value(
        "a", ("sigmoid-brackets",), lambda work, i, j: work.activation == "sigmoid", lambda a, z: 1 / a
    ),
    # Spreadsheet and code
    "softmax-down-columns": layerwide(("softmax-wrong-axis",), using("softmax"), a=softmax_down_columns),
    "softmax-of-everything": layerwide(("softmax-whole-batch",), softmax_of_a_batch, a=softmax_of_everything),
    "bias-down-samples": layerwide(
        ("bias-wrong-axis",),
        lambda work: len(work.x) == len(work.b) > 1,
        1,
        terms=lambda work, i, j, terms: [*terms[:-1], work.b[i]],
    ),
    "bias-reference-slides-down": layerwide(
        ("bias-omitted",), lambda work: len(work.x) > 1, terms=bias_times(lambda work, i: 0 if i else 1)
    ),
}


def cases(seed, problems):
    return simulate("blind", HABITS, MISTAKES, seed, problems)
