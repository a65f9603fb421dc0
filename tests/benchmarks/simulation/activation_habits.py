"""Honest routes to an activation, by another formula or a table, with rounding on the way."""

from decimal import ROUND_FLOOR, Decimal

from .engine import (
    ONE,
    ZERO,
    Habit,
    by_value,
    figures,
    places,
    places_or_figures,
    same,
    settles,
    sigmoid,
    softmax,
    tanh,
)
from .parts import ANY, FINE, FOUR, digits_by_spot, keeping, powers, stepwise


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


def remembered_e(d, rng):
    """Types 2.718 or 2.7183 and the power key."""
    log = places(d)(ONE.exp()).ln()
    form = by_value(lambda h, z: (h.exp(2 * z) - 1) / (h.exp(2 * z) + 1))
    return stepwise(places(d), exp=lambda z: (z * log).exp(), forms={"tanh": form})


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
    return stepwise(places(d), forms=forms)


def split_exponent(d, rng):
    """e^1.37 as e^1 times e^0.37 from a table, and a negative power as a reciprocal."""

    def exp(z):
        whole, rest = divmod(abs(z), 1)
        power = figures(d + 1)(whole.exp()) * places(d)(rest.exp())
        return power if z >= 0 else 1 / power

    return stepwise(places(d), exp=exp, forms={"tanh": by_value(lambda h, z: 1 - 2 / (h.exp(2 * z) + 1))})


def by_complement(d, rng):
    """The last probability is 1 less the others; a negative z uses 1 - sigmoid(|z|)."""

    def shares(habit, row):
        first = [places(d)(p) for p in softmax(habit, row)[:-1]]
        return [*first, max(ZERO, ONE - sum(first))]

    mirror = by_value(lambda h, z: sigmoid(h, z) if z >= 0 else 1 - places(d)(sigmoid(h, -z)))
    return stepwise(places(d), forms={"softmax": shares, "sigmoid": mirror})


def times_reciprocal(d, rng):
    """Takes 1 / denominator once, notes it, and multiplies."""

    def shares(habit, row):
        factor = figures(d)(1 / sum(z.exp() for z in row))
        return [z.exp() * factor for z in row]

    form = by_value(lambda h, z: z.exp() * figures(d)(1 / (1 + z.exp())))
    return stepwise(places(d), forms={"softmax": shares, "sigmoid": form})


def through_logarithms(d, rng):
    """exp(z - log-sum-exp) and exp(-softplus(-z)), noting the logarithm on the way."""

    def shares(habit, row):
        log = places(d)(sum(z.exp() for z in row).ln())
        return [min(ONE, (z - log).exp()) for z in row]

    form = by_value(lambda h, z: (-places(d)((1 + (-z).exp()).ln())).exp())
    return stepwise(places(d), forms={"softmax": shares, "sigmoid": form})


def hyperbolic_keys(d, rng):
    """sinh over cosh, and sigmoid as (1 + tanh(z / 2)) / 2."""
    note = places_or_figures(d)
    forms = {
        "tanh": by_value(lambda h, z: note((z.exp() - (-z).exp()) / 2) / note((z.exp() + (-z).exp()) / 2)),
        "sigmoid": by_value(lambda h, z: (1 + places(d)(tanh(h, places(d)(z / 2)))) / 2),
    }
    return stepwise(places(d), forms=forms)


def fractions_carried(d, rng):
    """A sigmoid goes on as 1 / 1.6065, and each weight divided by that is noted down."""
    short = places(d)
    form = by_value(lambda habit, z: 1 / short(1 + (-z).exp()))
    return Habit(settles(same, short), product=short, forms={"sigmoid": form})


def total_in_memory(d, rng):
    """The denominator is added up in full, but the numerators are retyped from notes."""
    noted = places_or_figures(d)
    forms = {
        "softmax": lambda habit, row: [noted(z.exp()) / sum(v.exp() for v in row) for z in row],
        "sigmoid": by_value(lambda habit, z: noted(z.exp()) / (1 + z.exp())),
        "tanh": by_value(lambda _, z: (noted(z.exp()) - noted((-z).exp())) / (z.exp() + (-z).exp())),
    }
    return stepwise(places(d), forms=forms)


def scaled_from_the_largest(d, rng):
    """The largest probability is rounded, and the others are that times e^(z - largest z)."""

    def form(habit, row):
        return [places(d)(max(softmax(habit, row))) * (z - max(row)).exp() for z in row]

    return stepwise(places(d), forms={"softmax": form})


def softmax_from_the_smallest(d, rng):
    """The smallest z is subtracted so that no power is negative; powers have five figures."""

    def form(habit, row):
        powers = [Decimal(f"{(z - min(row)).exp():.{d}e}") for z in row]
        return [power / sum(powers) for power in powers]

    return stepwise(places(d), forms={"softmax": form})


ROUTES = {
    **keeping(ANY, by_complement),
    **keeping(FINE, ratio_forms, tanh_from_sigmoid, shifted_softmax, remembered_e, printed_table),
    **keeping(
        FINE, interpolated_table, split_exponent, times_reciprocal, through_logarithms, hyperbolic_keys
    ),
    **keeping(FOUR, fractions_carried, total_in_memory, scaled_from_the_largest, softmax_from_the_smallest),
}
