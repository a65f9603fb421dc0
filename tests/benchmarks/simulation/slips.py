"""Ordinary slips of eye, hand and memory: things that go wrong once, in one sum or one value."""

from decimal import Decimal

from .classroom import any_cell, at_cell
from .engine import ONE, ZERO, Mistake, places, plain, terms_of, trimmed
from .parts import named

FOUR = places(4)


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


def negative(activation=None):
    """Fits a cell whose z is below zero, under this activation if one is named."""
    return lambda work, i, j: work.z[i][j] < 0 and activation in (None, work.activation)


def beside(index, count, rng):
    return rng.choice([other for other in (index - 1, index + 1) if 0 <= other < count])


def last_place(value):
    """One unit of the last decimal that a person would write."""
    return ONE.scaleb(min(-1, FOUR(value).normalize().as_tuple().exponent))


def misread(text, rng):
    """One digit becomes one that looks like it, or lies next to it on the keypad."""
    alike = ["68", "742", "731", "826", "917", "628", "058", "148", "359", "486"]
    digits = [k for k, mark in enumerate(text) if mark.isdigit()]
    k = rng.choice(digits[1:] or digits)
    return Decimal(text[:k] + rng.choice(alike[int(text[k])]) + text[k + 1 :])


# Arithmetic


def bias_forgotten_once(exact, rng):
    work, i, j = any_cell(exact, rng, lambda work, i, j: work.b[j])
    causes = ("term-dropped", "bias-omitted") if work and len(work.b) == 1 else ("term-dropped",)
    return at_term(work, i, j, -1, causes, lambda own, term: ZERO)


def product_left_out(exact, rng):
    work, i, j, k = any_product(exact, rng, nonzero)
    return work and len(work.w) > 1 and at_term(work, i, j, k, ("term-dropped",), lambda own, term: ZERO)


def term_entered_twice(exact, rng):
    layer, sample, neuron = any_cell(exact, rng)
    k = rng.randrange(len(layer.w))
    return Mistake(
        (layer.number,), terms=lambda work, i, j, t: [*t, t[k]] if (i, j) == (sample, neuron) else t
    )


def term_sign(exact, rng):
    """Any one term of one neuron, the bias included, changes sign, for one sample or for all."""
    layer, sample, neuron = any_cell(exact, rng)
    k, all_samples = rng.randrange(len(layer.w) + 1), rng.random() < 0.25

    def hook(work, i, j, terms):
        if j == neuron and (all_samples or i == sample):
            terms[k] = work.habit.product(-work.x[i][k] * work.w[k][j] if k < len(work.w) else -work.b[j])
        return terms

    return Mistake((layer.number,), ("term-sign", "number-miscopied"), terms=hook)


def plus_for_times(exact, rng):
    work, i, j, k = any_product(exact, rng, nonzero)
    return at_term(work, i, j, k, (), lambda own, term: own.x[i][k] + own.w[k][j])


def point_misplaced(exact, rng):
    shift = rng.choice([1, 1, -1])
    return at_term(*any_product(exact, rng, nonzero), ("decimal-point",), lambda own, t: t.scaleb(shift))


def columns_misaligned(exact, rng):
    """The bias is lined up one column too far right, so 0.3 is added as 0.03."""
    return at_term(*any_cell(exact, rng), -1, ("number-miscopied",), lambda own, bias: bias / 10)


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


def sum_botched(exact, rng):
    layer, i, j = any_cell(exact, rng)
    error = Decimal(rng.choice([-1, 1]) * rng.randint(11, 99)).scaleb(rng.choice([-2, -3]))
    return Mistake((layer.number,), z=at_cell(i, j, lambda work, value: value + error))


# Reading and copying


def weight_minus_missed(exact, rng):
    spot = any_product(exact, rng, lambda x, w: x and w < 0)
    return at_term(*spot, ("term-sign", "number-miscopied"), lambda own, term: -term)


def bias_minus_missed(exact, rng):
    work, _, j = any_cell(exact, rng, lambda work, i, j: work.b[j] < 0)

    def before(own):
        own.b[j] = -own.b[j]

    return work and Mistake((work.number,), ("term-sign", "number-miscopied"), before=before)


def weight_miscopied(exact, rng):
    """The last digit of one weight is taken for one that looks like it, in all samples."""
    work, _, j, k = any_product(exact, rng, nonzero)
    if not work:
        return None
    text = trimmed(work.w[k][j])

    def before(own):
        own.w[k][j] = Decimal(text[:-1] + "6778965134"[int(text[-1])])

    return Mistake((work.number,), ("number-miscopied",), before=before)


def number_miscopied(exact, rng):
    layer, i, j = any_cell(exact, rng)
    k = rng.randrange(len(layer.w))
    rows = [(lambda work: work.w[k], j)] * 2 + [(lambda work: work.b, j)]
    if layer.number == 1:
        rows.append((lambda work: work.x[i], k))
    row, at = rng.choice(rows)
    wrong = misread(trimmed(row(layer)[at]), rng)

    def before(work):
        row(work)[at] = wrong

    return Mistake((layer.number,), ("number-miscopied",), before=before)


def digit_slip(exact, rng):
    """The id is not declared here: it is given when the sheet itself shows one digit changed."""
    layer, i, j = any_cell(exact, rng)
    step = rng.choice("za")
    right = places(4)(getattr(layer, step)[i][j])
    if right == int(right):
        return None
    error = misread(trimmed(right), rng) - right
    return Mistake((layer.number,), **{step: at_cell(i, j, lambda work, value: value + error)})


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


def eye_on_the_wrong_row(exact, rng):
    layer, sample, neuron = any_cell(exact, rng, lambda work, i, j: i > 0)

    def hook(work, i, j, terms):
        return terms_of(work.habit, work.x, work.w, work.b, i - 1, j) if (i, j) == (sample, neuron) else terms

    return layer and Mistake((layer.number,), ("wrong-source",), terms=hook)


def neurons_swapped(exact, rng):
    layer, i, j = any_cell(exact, rng, lambda work, i, j: j > 0)
    all_samples = rng.random() < 0.5

    def swap(work, matrix):
        for row in matrix if all_samples else [matrix[i]]:
            row[j - 1], row[j] = row[j], row[j - 1]
        return matrix

    return layer and Mistake((layer.number,), ("neurons-swapped",), **{rng.choice("za"): swap})


SLIPS = {
    **named(bias_forgotten_once, product_left_out, term_entered_twice, term_sign, plus_for_times),
    **named(point_misplaced, columns_misaligned, times_table_slip, carry_slip, sum_botched),
    **named(weight_minus_missed, bias_minus_missed, weight_miscopied, number_miscopied, digit_slip),
    **named(digits_swapped, retyped_with_digits_swapped, neighbours_weight, neighbours_bias),
    **named(input_from_sample_above, eye_on_the_wrong_row, neurons_swapped),
    "minus-dropped-from-z": one_value("z", (), negative(), lambda value, z: abs(value)),
    "zero-after-point-lost": one_value(
        "a", (), lambda work, i, j: 0.001 < abs(float(work.a[i][j])) < 0.0999, lambda a, z: 10 * FOUR(a)
    ),
    "negative-through-relu": one_value(
        "a", ("activation-skipped", "wrong-activation"), negative("relu"), lambda a, z: z
    ),
    "reciprocal-forgotten": one_value(
        "a", ("sigmoid-brackets",), lambda work, i, j: work.activation == "sigmoid", lambda a, z: 1 / a
    ),
}
