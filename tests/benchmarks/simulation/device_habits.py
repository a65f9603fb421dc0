"""Honest ways of rounding that come of the device: a calculator, a spreadsheet, a program's floats."""

from decimal import ROUND_HALF_EVEN, Context, Decimal
from itertools import accumulate

from .engine import (
    ZERO,
    Habit,
    by_value,
    chopped,
    each,
    figures,
    places,
    places_or_figures,
    same,
    settles,
    softmax,
    trimmed,
)
from .habits import single
from .parts import stepwise


def noted(digits):
    """A number copied from the calculator, which shows no more than ten figures of a large one."""
    return lambda value: Context(10).plus(value) if value > 10**6 else places_or_figures(digits)(value)


def tanh_from_powers(habit, z):
    up, down = habit.exp(z), habit.exp(-z)
    return (up - down) / (up + down)


def shifted_softmax(habit, row):
    return softmax(habit, [z - max(row) for z in row])


def every_line_rounded(digits, rng):
    note = noted(digits)
    forms = rng.choice([{}, {"tanh": by_value(tanh_from_powers)}])
    return stepwise(places(digits), product=places(digits), exp=lambda z: note(z.exp()), forms=forms)


def last_share_by_subtraction(digits, rng):
    def shares(habit, row):
        first = [places(digits)(share) for share in softmax(habit, row)[:-1]]
        return [*first, max(ZERO, 1 - sum(first))]

    note = noted(digits)
    return stepwise(places(digits), trimmed, exp=lambda z: note(z.exp()), forms={"softmax": shares})


def shorter_answer(digits, rng):
    working, answer = stepwise(places(digits + 1), trimmed).settle, stepwise(places(digits)).settle
    return Habit(
        lambda value, spot: (answer if spot.in_last_layer and spot.step == "A" else working)(value, spot)
    )


def spreadsheet(digits, rng):
    """The General format: as many decimals as the column holds, and no zeros at the end."""
    return Habit(settles(same, places(digits + rng.choice([0, 2, 5])), trimmed))


def double(value):
    return Decimal(float(value))


def in_floats(cast, text, show=None):
    return Habit(
        settles(cast, cast, text),
        product=cast,
        add_up=lambda terms: list(accumulate(map(cast, terms), lambda a, b: cast(a + b)))[-1],
        forms={"softmax": shifted_softmax},
        show=show,
    )


def array_printer(digits):
    """As NumPy prints: the whole array turns to exponents when its values are small or far apart."""

    def show(matrix):
        sizes = [abs(value) for row in matrix for value in row if value]
        if sizes and (min(sizes) < Decimal("0.0001") or max(sizes) > 1000 * min(sizes)):
            return each(lambda value: f"{float(value):.{digits}e}", matrix)
        return each(lambda value: trimmed(places(digits, ROUND_HALF_EVEN)(value)), matrix)

    return show


def shortest_single(value):
    texts = (f"{float(value):.{count}g}" for count in range(1, 10))
    return repr(float(next(text for text in texts if single(text) == value)))


def float32_printout(digits, rng):
    return in_floats(single, rng.choice([shortest_single, lambda value: f"{float(value):.{digits}f}"]))


def float64_printout(digits, rng):
    show = rng.choice([None, array_printer(8), array_printer(8), array_printer(digits)])
    return in_floats(double, lambda value: repr(float(value)), show)


MOSTLY_FOUR = (4, 4, 4, 4, 3, 3, 2)

HABITS = {
    "calculator-memory": (lambda digits, rng: Habit(settles(same, places(digits))), MOSTLY_FOUR),
    "each-step-rounded": (lambda digits, rng: stepwise(places(digits)), MOSTLY_FOUR),
    "every-line-rounded": (every_line_rounded, MOSTLY_FOUR),
    "last-share-by-subtraction": (last_share_by_subtraction, (4, 4, 3)),
    "shorter-answer": (shorter_answer, (4, 3, 2)),
    "display-cut-off": (lambda digits, rng: Habit(settles(same, chopped(digits))), MOSTLY_FOUR),
    "each-step-cut-off": (lambda digits, rng: stepwise(chopped(digits)), (4, 4, 4, 3)),
    "significant-figures": (lambda digits, rng: stepwise(figures(digits)), (4, 4, 3)),
    "halves-to-even": (lambda digits, rng: stepwise(places(digits, ROUND_HALF_EVEN), trimmed), (4, 3)),
    "spreadsheet": (spreadsheet, (4,)),
    "float32-printout": (float32_printout, (4,)),
    "float64-printout": (float64_printout, (4,)),
}
