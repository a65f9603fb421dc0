"""The second set of simulated students: its honest habits, and its cases."""

import random
from decimal import ROUND_FLOOR, Decimal

from .classroom import simulate
from .engine import (
    ONE,
    ZERO,
    Habit,
    by_value,
    figures,
    places,
    places_or_figures,
    plain,
    same,
    settles,
    sigmoid,
    softmax,
    tanh,
    trimmed,
)
from .second_mistakes import MISTAKES


def as_written(d, text=plain, **others):
    return Habit(settles(places(d), places(d), text), **others)


def digits_by_spot(digits):
    """Goes on from what was written, which has digits(value, spot) decimals."""

    def settle(value, spot):
        kept = places(digits(value, spot))(value)
        return kept, plain(kept)

    return Habit(settle)


def whims(rng, choices):
    """A choice for each spot that stays the same when the layer is worked again."""
    key = rng.random()
    return lambda spot: random.Random(f"{key} {tuple(spot)}").choice(choices)


def remembered_e(d, rng):
    """Types 2.718 or 2.7183 and the power key."""
    log = places(d)(ONE.exp()).ln()
    form = by_value(lambda h, z: (h.exp(2 * z) - 1) / (h.exp(2 * z) + 1))
    return as_written(d, exp=lambda z: (z * log).exp(), forms={"tanh": form})


def printed_table(d, rng):
    """Writes z to the two decimals that the table is entered with, and copies the entry."""
    return digits_by_spot(lambda value, spot: 2 if spot.step == "Z" and abs(value) >= 0.005 else d)


def interpolated_table(d, rng):
    def look_up(function, step):
        def form(habit, z):
            low = (z / step).to_integral_value(ROUND_FLOOR) * step
            below, above = (places(4)(function(habit, at)) for at in (low, low + step))
            return below + (above - below) * (z - low) / step

        return by_value(form)

    forms = {"sigmoid": look_up(sigmoid, Decimal("0.1")), "tanh": look_up(tanh, Decimal("0.02"))}
    return as_written(d, forms=forms)


def split_exponent(d, rng):
    """e^1.37 as e^1 times e^0.37 from a table, and a negative power as a reciprocal."""

    def exp(z):
        whole, rest = divmod(abs(z), 1)
        power = figures(d + 1)(whole.exp()) * places(d)(rest.exp())
        return power if z >= 0 else 1 / power

    return as_written(d, exp=exp, forms={"tanh": by_value(lambda h, z: 1 - 2 / (h.exp(2 * z) + 1))})


def by_complement(d, rng):
    """The last probability is 1 less the others; a negative z uses 1 - sigmoid(|z|)."""

    def shares(habit, row):
        first = [places(d)(p) for p in softmax(habit, row)[:-1]]
        return [*first, max(ZERO, 1 - sum(first))]

    mirror = by_value(lambda h, z: sigmoid(h, z) if z >= 0 else 1 - places(d)(sigmoid(h, -z)))
    return as_written(d, forms={"softmax": shares, "sigmoid": mirror})


def times_reciprocal(d, rng):
    """Takes 1 / denominator once, notes it, and multiplies."""

    def shares(habit, row):
        factor = figures(d)(1 / sum(z.exp() for z in row))
        return [z.exp() * factor for z in row]

    form = by_value(lambda h, z: z.exp() * figures(d)(1 / (1 + z.exp())))
    return as_written(d, forms={"softmax": shares, "sigmoid": form})


def through_logarithms(d, rng):
    """exp(z - log-sum-exp) and exp(-softplus(-z)), noting the logarithm on the way."""

    def shares(habit, row):
        log = places(d)(sum(z.exp() for z in row).ln())
        return [min(ONE, (z - log).exp()) for z in row]

    form = by_value(lambda h, z: (-places(d)((1 + (-z).exp()).ln())).exp())
    return as_written(d, forms={"softmax": shares, "sigmoid": form})


def hyperbolic_keys(d, rng):
    """sinh over cosh, and sigmoid as (1 + tanh(z / 2)) / 2."""
    note = places_or_figures(d)
    forms = {
        "tanh": by_value(lambda h, z: note((z.exp() - (-z).exp()) / 2) / note((z.exp() + (-z).exp()) / 2)),
        "sigmoid": by_value(lambda h, z: (1 + places(d)(tanh(h, places(d)(z / 2)))) / 2),
    }
    return as_written(d, forms=forms)


def plus_and_minus_columns(d, rng):
    """Adds the positive terms and the negative terms apart, and notes both before subtracting."""

    def add_up(terms):
        return sum(places(d)(sum((t for t in terms if (t > 0) == side), ZERO)) for side in (True, False))

    return as_written(d, add_up=add_up)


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


def narrow_column(d, rng):
    """A spreadsheet's General format: as many decimals as fit, so a minus sign costs one."""

    def settle(value, spot):
        taken = (value < 0) + len(str(int(abs(value)))) - 1
        return value, trimmed(places(max(2, d - taken))(value))

    return Habit(settle)


def scientific_mode(d, rng):
    """The calculator is left in SCI mode; small values are copied with their exponent."""

    def settle(value, spot):
        kept = Decimal(f"{value:.{d - 1}e}") if 0 < abs(value) < 10 else places(2)(value)
        return kept, f"{kept:.{d - 1}e}" if 0 < abs(kept) < 0.1 else plain(kept)

    return Habit(settle)


def floor_in_code(d, rng):
    """floor(v * 10^d) / 10^d on printing, which takes negative values away from zero."""
    return Habit(settles(same, lambda value: places(d, ROUND_FLOOR)(places(14)(value)), trimmed))


def near_enough(d, rng):
    """Writes 0.9996 as 1 and 0.4998 as 0.5, goes on with that, and leaves out the leading zero."""

    def settle(value, spot):
        kept = places(1 if abs(value - places(1)(value)) < Decimal("0.0005") else d)(value)
        return kept, trimmed(kept).replace("0.", ".", 1) if abs(kept) < 1 else trimmed(kept)

    return Habit(settle)


ANY, FINE = (2, 3, 3, 4, 4, 4, 4, 5), (3, 4, 4)

HABITS = {
    function.__name__.replace("_", "-"): (function, digits)
    for function, digits in (
        (remembered_e, FINE),
        (printed_table, FINE),
        (interpolated_table, FINE),
        (split_exponent, FINE),
        (by_complement, ANY),
        (times_reciprocal, FINE),
        (through_logarithms, FINE),
        (hyperbolic_keys, FINE),
        (plus_and_minus_columns, ANY),
        (uneven_digits, FINE),
        (sometimes_ans, ANY),
        (tiring, (4, 4, 5)),
        (narrow_column, (3, 4, 4, 5, 6)),
        (scientific_mode, FINE),
        (floor_in_code, ANY),
        (near_enough, FINE),
    )
}


def cases(seed, problems):
    """Yields about 40 cases for each of so many problems; the same seed gives the same cases."""
    return simulate("held out", HABITS, MISTAKES, seed, problems)
