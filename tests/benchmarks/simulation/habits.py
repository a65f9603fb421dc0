"""Honest ways of rounding. Each takes the digits kept, d, and a random generator."""

import random
import struct
from decimal import ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from functools import partial, reduce

from .activation_habits import ROUTES
from .causes import flattened
from .engine import (
    FORMS,
    ZERO,
    Habit,
    chopped,
    each,
    figures,
    places,
    places_or_figures,
    plain,
    same,
    settles,
    softmax,
    transposed,
    trimmed,
)
from .parts import ANY, FINE, FOUR, digits_by_spot, keeping, powers, stepwise


def running(rounder):
    return lambda terms: reduce(lambda total, term: rounder(total + term), terms, Decimal(0))


def by_step(for_z, for_a):
    return Habit(lambda value, spot: (for_z if spot.step == "Z" else for_a)(value, spot))


def whims(rng, choices):
    """A choice for each spot that stays the same when the layer is worked again."""
    key = rng.random()
    return lambda spot: random.Random(f"{key} {tuple(spot)}").choice(choices)


# What is written down, and what is carried on


def sums_in_full(d, rng):
    return by_step(settles(same, places(8), trimmed), settles(places(d), places(d)))


def activations_in_memory(d, rng):
    return by_step(settles(places(d), places(d)), settles(same, places(d)))


def sums_in_memory(d, rng):
    return by_step(settles(same, places(d)), settles(places(d), places(d)))


def double_rounding(d, rng):
    return stepwise(lambda value: places(d)(places(d + 1)(value)))


def short_final_answer(d, rng):
    def settle(value, spot):
        kept = places(max(2, d - 2) if spot.in_last_layer and spot.step == "A" else d)(value)
        return kept, plain(kept)

    return Habit(settle)


def uneven_digits(d, rng):
    whim = whims(rng, [d - 1, d, d, d + 1])
    return digits_by_spot(lambda value, spot: whim(spot))


def sometimes_ans(d, rng):
    """Some values are still in the calculator, and others are typed again from the page."""
    whim = whims(rng, [same, places(d)])
    return Habit(lambda value, spot: (whim(spot)(value), plain(places(d)(value))))


def tiring(d, rng):
    """Careful with the first sample's first layer, then a digit less for each of those left behind."""
    return digits_by_spot(lambda value, spot: d - (spot.layer > 1) - (spot.sample > 0))


def scientific_mode(d, rng):
    """The calculator is left in SCI mode; small values are copied with their exponent."""

    def settle(value, spot):
        kept = Decimal(f"{value:.{d - 1}e}") if 0 < abs(value) < 10 else places(2)(value)
        return kept, f"{kept:.{d - 1}e}" if 0 < abs(kept) < 0.1 else plain(kept)

    return Habit(settle)


def near_enough(d, rng):
    """Writes 0.9996 as 1 and 0.4998 as 0.5, goes on with that, and leaves out the leading zero."""

    def settle(value, spot):
        kept = places(1 if abs(value - places(1)(value)) < Decimal("0.0005") else d)(value)
        return kept, trimmed(kept).replace("0.", ".", 1) if abs(kept) < 1 else trimmed(kept)

    return Habit(settle)


def last_one_still_in_ans(d, rng):
    """The last A of a sample is still on the calculator; all other values are retyped."""
    short, last = places(d), {}

    def form(name, habit, row):
        last["neuron"] = len(row) - 1
        return FORMS[name](habit, row)

    def settle(value, spot):
        in_ans = spot.step == "A" and spot.neuron == last["neuron"]
        return value if in_ans else short(value), plain(short(value))

    return Habit(settle, forms={name: partial(form, name) for name in FORMS})


def whole_if_it_ends(d, rng):
    """A number that ends within two more decimals is kept whole; any other is rounded."""

    def kept(value):
        return value if value == places(d + 2)(value) else places(d)(value)

    return Habit(settles(kept, kept, trimmed))


def by_hand_then_spreadsheet(d, rng):
    """Layer 1 is rounded and retyped; the later layers keep every digit."""
    short = places(d)
    return Habit(lambda value, spot: (short(value) if spot.layer == 1 else value, plain(short(value))))


# Rounding within a step


def round_everything(d, rng):
    return stepwise(places(d), product=places(d), exp=powers(d), denominator=places_or_figures(d))


def truncate_everything(d, rng):
    cut = places_or_figures(d, ROUND_DOWN)
    return stepwise(chopped(d), product=chopped(d), exp=lambda z: cut(z.exp()), denominator=cut)


def guard_digit_throughout(d, rng):
    longer = places(d + 1)
    return Habit(settles(longer, places(d)), longer, exp=powers(d + 1), denominator=places_or_figures(d + 1))


def plus_and_minus_columns(d, rng):
    """Adds the positive terms and the negative terms apart, and notes both before subtracting."""

    def add_up(terms):
        return sum(places(d)(sum((t for t in terms if (t > 0) == side), ZERO)) for side in (True, False))

    return stepwise(places(d), add_up=add_up)


def two_terms_to_a_line(d, rng):
    """Terms are keyed in pairs, each pair is noted down, and the notes are added."""
    short = places(d)
    return stepwise(short, add_up=lambda ts: sum(short(sum(ts[k : k + 2])) for k in range(0, len(ts), 2)))


def six_figure_arithmetic(d, rng):
    """Every product, subtotal, exponential and result is kept to six significant figures."""
    short = figures(d + 2)
    return Habit(settles(short, places(d)), short, running(short), lambda z: short(z.exp()), short)


class Total(Decimal):
    """A sum in full, whose attribute `noted` is the total of its rounded terms."""


def working_filled_in_afterwards(d, rng):
    """The written Z adds up the rounded products on the page, but the full Z was carried."""
    short = places(d)

    def add_up(terms):
        total = Total(sum(terms))
        total.noted = sum(map(short, terms))
        return total

    return Habit(lambda value, spot: (value, plain(short(getattr(value, "noted", value)))), add_up=add_up)


# Spreadsheets and code


def double(value):
    return Decimal(repr(float(value)))


def single(value):
    return Decimal(struct.unpack("f", struct.pack("f", float(value)))[0])


def in_floats(cut, text=plain, show=None):
    """Code in which each operation is cut to the precision of a float."""

    def add_up(terms):
        return running(cut)(map(cut, terms))

    return Habit(settles(cut, same, text), cut, add_up, lambda z: cut(z.exp()), cut, show=show)


def numpy_print(matrix):
    """Eight decimals, or powers of ten when the values are tiny or far apart."""
    sizes = [abs(value) for value in flattened(matrix) if value]
    if sizes and (min(sizes) < Decimal("0.0001") or max(sizes) > 1000 * min(sizes)):
        return each(lambda value: f"{float(value):.8e}", matrix)
    return each(lambda value: f"{float(value):.8f}".rstrip("0"), matrix)


def torch_print(matrix):
    """Four decimals; but whole numbers as '1.', and exponents when the sizes are far apart."""
    sizes = [abs(value) for value in flattened(matrix) if value]
    if all(size == int(size) for size in sizes):
        return each(lambda value: f"{int(value)}.", matrix)
    style = ".4e" if max(sizes) > 1000 * min(sizes) or min(sizes) < 1e-4 else ".4f"
    return each(lambda value: format(float(value), style), matrix)


def pytorch(d, rng):
    return Habit(settles(single, places(4)), product=single, add_up=running(single), show=torch_print)


def r_printout(d, rng):
    """Each column has the decimals that its neediest value takes to show seven figures."""

    def column(values):
        decimals = max(0, *(-Decimal(f"{value:.6e}").normalize().as_tuple().exponent for value in values))
        return [f"{float(v):.6e}" if decimals > 11 else plain(places(decimals)(v)) for v in values]

    return Habit(show=lambda matrix: transposed(map(column, transposed(matrix))))


def epsilon_in_the_denominator(d, rng):
    """Code that guards against dividing by zero, and prints six decimals."""
    forms = {"softmax": lambda habit, row: softmax(habit, [z - max(row) for z in row])}
    return Habit(settles(same, places(6)), denominator=lambda v: v + Decimal("1e-7"), forms=forms)


def narrow_column(d, rng):
    """A spreadsheet's General format: as many decimals as fit, so a minus sign costs one."""

    def settle(value, spot):
        taken = (value < 0) + len(str(int(abs(value)))) - 1
        return value, trimmed(places(max(2, d - taken))(value))

    return Habit(settle)


def floor_in_code(d, rng):
    """floor(v * 10^d) / 10^d on printing, which takes negative values away from zero."""
    return Habit(settles(same, lambda value: places(d, ROUND_FLOOR)(places(14)(value)), trimmed))


HABITS = {
    "round-on-writing": (lambda d, rng: Habit(settles(same, places(d))), ANY),
    "round-each-step": (lambda d, rng: stepwise(places(d)), ANY),
    "truncate-on-writing": (lambda d, rng: Habit(settles(same, chopped(d))), ANY),
    "truncate-each-step": (lambda d, rng: stepwise(chopped(d)), ANY),
    "figures-on-writing": (lambda d, rng: Habit(settles(same, figures(d))), FINE),
    "figures-each-step": (lambda d, rng: stepwise(figures(d)), FINE),
    "round-products": (lambda d, rng: stepwise(places(d), product=places(d)), ANY),
    "round-running-sum": (lambda d, rng: stepwise(figures(d), add_up=running(figures(d))), FINE),
    "round-exponentials": (lambda d, rng: stepwise(places(d), exp=powers(d)), FINE),
    "round-denominator": (lambda d, rng: stepwise(places(d), denominator=figures(d)), FINE),
    "guard-digits": (lambda d, rng: Habit(settles(places(d + rng.choice([1, 2])), places(d))), ANY),
    "no-trailing-zeros": (lambda d, rng: stepwise(places(d), trimmed), ANY),
    "ties-to-even": (lambda d, rng: stepwise(places(d, ROUND_HALF_EVEN)), ANY),
    "whole-display": (lambda d, rng: stepwise(places(9), trimmed), (9,)),
    "spreadsheet-general": (lambda d, rng: Habit(settles(double, places(9), trimmed)), FOUR),
    "python-round": (lambda d, rng: in_floats(double, lambda value: repr(round(float(value), 4))), FOUR),
    "python-unrounded": (lambda d, rng: in_floats(double, lambda value: repr(float(value))), FOUR),
    "numpy-print": (lambda d, rng: in_floats(double, show=numpy_print), FOUR),
    "pytorch-float32": (pytorch, FOUR),
    **keeping(ANY, sums_in_full, activations_in_memory, double_rounding, sometimes_ans, round_everything),
    **keeping(ANY, plus_and_minus_columns, floor_in_code),
    **keeping(FINE, uneven_digits, scientific_mode, near_enough, truncate_everything),
    **keeping(FOUR, sums_in_memory, last_one_still_in_ans, whole_if_it_ends, by_hand_then_spreadsheet),
    **keeping(FOUR, guard_digit_throughout, two_terms_to_a_line, six_figure_arithmetic),
    **keeping(FOUR, working_filled_in_afterwards, r_printout, epsilon_in_the_denominator),
    **keeping((4, 4, 5), short_final_answer, tiring),
    **keeping((3, 4, 4, 5, 6), narrow_column),
    **ROUTES,
}
