"""Pieces that several lists of habits and mistakes are built from."""

from .classroom import in_layers
from .engine import Habit, places, places_or_figures, plain, settles

ANY, FINE, FOUR = (2, 3, 3, 4, 4, 4, 4, 5), (3, 4, 4), (4,)  # the digits that a habit's users keep


def named(*functions):
    return {function.__name__.replace("_", "-"): function for function in functions}


def keeping(digits, *habits):
    return {name: (habit, digits) for name, habit in named(*habits).items()}


def stepwise(rounder, text=plain, **others):
    """Goes on from exactly what was written."""
    return Habit(settles(rounder, rounder, text), **others)


def powers(d):
    return lambda z: places_or_figures(d)(z.exp())


def digits_by_spot(digits):
    """Goes on from what was written, which has digits(value, spot) decimals."""

    def settle(value, spot):
        kept = places(digits(value, spot))(value)
        return kept, plain(kept)

    return Habit(settle)


def layerwide(causes, fits=lambda work: True, every=0.6, **hooks):
    """A mistake of whole layers: all that fit (with the chance `every`), or else one."""
    return lambda exact, rng: in_layers(exact, rng, causes, fits, every, **hooks)


def sets(name, value):
    """A hook that gives the layer another x, w, b or activation: value(work)."""
    return lambda work: setattr(work, name, value(work))


def bent(work):
    return work.activation != "linear"
