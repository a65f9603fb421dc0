"""The first set's slips: things that go wrong once, in one sum or one value."""

from decimal import Decimal

from .classroom import any_cell, at_cell
from .engine import Mistake, places, trimmed


def in_one_sum(exact, rng, causes, change, bias_too=True):
    """One term of one neuron becomes change(x, w), for one sample or for all. The bias has x = 1."""
    layer, sample, neuron = any_cell(exact, rng)
    k, all_samples = rng.randrange(len(layer.w) + bias_too), rng.random() < 0.25

    def hook(work, i, j, terms):
        if j == neuron and (all_samples or i == sample):
            x, w = (work.x[i][k], work.w[k][j]) if k < len(work.w) else (1, work.b[j])
            terms[k] = work.habit.product(change(x, w))
        return terms

    return Mistake((layer.number,), causes, terms=hook)


def term_dropped(exact, rng):
    return in_one_sum(exact, rng, ("term-dropped",), lambda x, w: Decimal(0))


def term_sign(exact, rng):
    return in_one_sum(exact, rng, ("term-sign", "number-miscopied"), lambda x, w: -x * w)


def decimal_point(exact, rng):
    factor = rng.choice([10, 10, Decimal("0.1")])
    return in_one_sum(exact, rng, ("decimal-point", "number-miscopied"), lambda x, w: factor * x * w, False)


def plus_for_times(exact, rng):
    return in_one_sum(exact, rng, (), lambda x, w: x + w, False)


def misread(text, rng):
    """One digit becomes one that looks like it, or lies next to it on the keypad."""
    alike = ["68", "742", "731", "826", "917", "628", "058", "148", "359", "486"]
    digits = [k for k, mark in enumerate(text) if mark.isdigit()]
    k = rng.choice(digits[1:] or digits)
    return Decimal(text[:k] + rng.choice(alike[int(text[k])]) + text[k + 1 :])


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


def minus_lost(exact, rng):
    layer, i, j = any_cell(exact, rng, lambda work, i, j: work.z[i][j] < 0)
    return layer and Mistake((layer.number,), z=at_cell(i, j, lambda work, value: -value))


def sum_botched(exact, rng):
    layer, i, j = any_cell(exact, rng)
    error = Decimal(rng.choice([-1, 1]) * rng.randint(11, 99)).scaleb(rng.choice([-2, -3]))
    return Mistake((layer.number,), z=at_cell(i, j, lambda work, value: value + error))


def neurons_swapped(exact, rng):
    layer, i, j = any_cell(exact, rng, lambda work, i, j: j > 0)
    all_samples = rng.random() < 0.5

    def swap(work, matrix):
        for row in matrix if all_samples else [matrix[i]]:
            row[j - 1], row[j] = row[j], row[j - 1]
        return matrix

    return layer and Mistake((layer.number,), ("neurons-swapped",), **{rng.choice("za"): swap})


SLIPS = {
    "term-dropped": term_dropped,
    "term-sign": term_sign,
    "decimal-point": decimal_point,
    "plus-for-times": plus_for_times,
    "number-miscopied": number_miscopied,
    "digit-slip": digit_slip,
    "minus-lost": minus_lost,
    "sum-botched": sum_botched,
    "neurons-swapped": neurons_swapped,
}
