"""The first set's honest ways of rounding. Each takes the digits kept, d, and a random generator."""

from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Decimal
from functools import reduce

import numpy as np

from .causes import flattened, reshaped
from .engine import (
    Habit,
    by_value,
    chopped,
    each,
    figures,
    places,
    places_or_figures,
    plain,
    same,
    settles,
    sigmoid,
    softmax,
    trimmed,
)


def stepwise(rounder, text=plain, **others):
    """Goes on from exactly what was written."""
    return Habit(settles(rounder, rounder, text), **others)


def powers(d):
    return lambda z: places_or_figures(d)(z.exp())


def running(rounder):
    return lambda terms: reduce(lambda total, term: rounder(total + term), terms, Decimal(0))


def by_step(for_z, for_a):
    return Habit(lambda value, spot: (for_z if spot.step == "Z" else for_a)(value, spot))


def sums_in_full(d, rng):
    return by_step(settles(same, places(8), trimmed), settles(places(d), places(d)))


def activations_in_memory(d, rng):
    return by_step(settles(places(d), places(d)), settles(same, places(d)))


def double_rounding(d, rng):
    return stepwise(lambda value: places(d)(places(d + 1)(value)))


def short_final_answer(d, rng):
    def settle(value, spot):
        kept = places(max(2, d - 2) if spot.in_last_layer and spot.step == "A" else d)(value)
        return kept, plain(kept)

    return Habit(settle)


def round_everything(d, rng):
    return stepwise(places(d), product=places(d), exp=powers(d), denominator=places_or_figures(d))


def truncate_everything(d, rng):
    cut = places_or_figures(d, ROUND_DOWN)
    return stepwise(chopped(d), product=chopped(d), exp=lambda z: cut(z.exp()), denominator=cut)


def ratio_forms(d, rng):
    """e^z / (1 + e^z) and (e^z - e^-z) / (e^z + e^-z), from rounded exponentials."""
    forms = {
        "sigmoid": by_value(lambda h, z: h.exp(z) / (1 + h.exp(z))),
        "tanh": by_value(lambda h, z: (h.exp(z) - h.exp(-z)) / (h.exp(z) + h.exp(-z))),
    }
    return stepwise(places(d), exp=powers(d), forms=forms)


def tanh_from_sigmoid(d, rng):
    form = by_value(lambda h, z: 2 * places(d)(sigmoid(h, 2 * z)) - 1)
    return stepwise(places(d), forms={"tanh": form})


def shifted_softmax(d, rng):
    forms = {"softmax": lambda h, row: softmax(h, [z - max(row) for z in row])}
    return stepwise(places(d), exp=powers(d), forms=forms)


def single(value):
    return Decimal(float(np.float32(value)))


def torch_print(matrix):
    """Four decimals; but whole numbers as '1.', and exponents when the sizes are far apart."""
    sizes = [abs(value) for value in flattened(matrix) if value]
    if all(size == int(size) for size in sizes):
        return each(lambda value: f"{int(value)}.", matrix)
    style = ".4e" if max(sizes) > 1000 * min(sizes) or min(sizes) < 1e-4 else ".4f"
    return each(lambda value: format(float(value), style), matrix)


def numpy_print(matrix):
    text = np.array2string(np.array(flattened(matrix), dtype=float), precision=8, suppress_small=False)
    return reshaped(text.strip("[]").split(), len(matrix[0]))


def pytorch(d, rng):
    return Habit(settles(single, places(4)), product=single, add_up=running(single), show=torch_print)


ANY, FINE = (2, 3, 3, 4, 4, 4, 4, 5), (3, 4, 4)

HABITS = {
    "round-on-writing": (lambda d, rng: Habit(settles(same, places(d))), ANY),
    "round-each-step": (lambda d, rng: stepwise(places(d)), ANY),
    "sums-in-full": (sums_in_full, ANY),
    "activations-in-memory": (activations_in_memory, ANY),
    "truncate-on-writing": (lambda d, rng: Habit(settles(same, chopped(d))), ANY),
    "truncate-each-step": (lambda d, rng: stepwise(chopped(d)), ANY),
    "truncate-everything": (truncate_everything, FINE),
    "figures-on-writing": (lambda d, rng: Habit(settles(same, figures(d))), FINE),
    "figures-each-step": (lambda d, rng: stepwise(figures(d)), FINE),
    "round-products": (lambda d, rng: stepwise(places(d), product=places(d)), ANY),
    "round-running-sum": (lambda d, rng: stepwise(figures(d), add_up=running(figures(d))), FINE),
    "round-exponentials": (lambda d, rng: stepwise(places(d), exp=powers(d)), FINE),
    "round-denominator": (lambda d, rng: stepwise(places(d), denominator=figures(d)), FINE),
    "round-everything": (round_everything, ANY),
    "guard-digits": (lambda d, rng: Habit(settles(places(d + rng.choice([1, 2])), places(d))), ANY),
    "double-rounding": (double_rounding, ANY),
    "no-trailing-zeros": (lambda d, rng: stepwise(places(d), trimmed), ANY),
    "ties-to-even": (lambda d, rng: stepwise(places(d, ROUND_HALF_EVEN)), ANY),
    "short-final-answer": (short_final_answer, (4, 4, 5)),
    "ratio-forms": (ratio_forms, FINE),
    "tanh-from-sigmoid": (tanh_from_sigmoid, FINE),
    "shifted-softmax": (shifted_softmax, FINE),
    "whole-display": (lambda d, rng: stepwise(places(9), trimmed), (9,)),
    "pytorch-float32": (pytorch, (4,)),
    "numpy-printout": (lambda d, rng: Habit(show=numpy_print), (8,)),
}
