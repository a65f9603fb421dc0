"""Turns a list of habits and a list of mistakes into a class of students with simulated labels.

A habit is a function (digits, rng) -> Habit, listed with the digits that its users keep. A mistake is a
function (exact pass, rng) -> Mistake, or None where the problem gives no room for it. Mistakes that
leave no trace on the sheet are not kept; those that leave a tiny one are (see off_anywhere).
"""

import random
from decimal import Decimal
from typing import NamedTuple

from .causes import equivalents, flattened, is_digit_slip
from .engine import EXACT, Mistake, cells, each, sheet, work_pass
from .problems import as_yaml, draw_problem, sibling

HONEST, WRONG = 16, 22  # sheets for each problem, besides up to three with no work


class Case(NamedTuple):
    network: str
    steps: dict
    kind: str  # "honest", "wrong" or "no work"
    habit: str
    mistake: str
    causes: frozenset
    layers: tuple  # where it changed the sheet; a wrong input counts in the layer that received it
    off_anywhere: float
    off_at_output: float


def using(*activations):
    return lambda work: work.activation in activations


def in_layers(exact, rng, causes, fits=lambda work: True, every=0.6, **hooks):
    """A mistake made in every layer that fits (with the chance `every`), or else in one of them."""
    numbers = [work.number for work in exact if fits(work)]
    if not numbers:
        return None
    return Mistake(tuple(numbers) if rng.random() < every else (rng.choice(numbers),), causes, **hooks)


def any_cell(exact, rng, fits=lambda work, i, j: True):
    """A layer, a sample and a neuron, or three times None."""
    spots = [(work, i, j) for work in exact for i, j in cells(work.z) if fits(work, i, j)]
    return rng.choice(spots) if spots else (None, None, None)


def at_cell(i, j, change):
    """A hook for Z or A that replaces one value by change(work, value)."""

    def hook(work, matrix):
        matrix[i][j] = change(work, matrix[i][j])
        return matrix

    return hook


def formula(function):
    """A hook for A that replaces the activation by function(habit, z)."""
    return lambda work, a: each(lambda z: function(work.habit, z), work.z)


def make_case(exact, steps, kind, habit="", mistake="", causes=(), layers=()):
    truth = [matrix for work in exact for matrix in (work.z, work.a)]
    offs = [
        float(max(abs(Decimal(rows[i][j]) - matrix[i][j]) for i, j in cells(matrix)))
        for rows, matrix in zip(steps.values(), truth, strict=True)
    ]
    network = as_yaml(exact[0].problem)
    return Case(network, steps, kind, habit, mistake, frozenset(causes), tuple(layers), max(offs), offs[-1])


def flips_a_step(exact, done):
    """Rounding alone took z across the threshold. That is neither clearly honest nor wrong: left out."""
    return any(work.activation == "step" and work.a != own.a for work, own in zip(exact, done, strict=True))


def honest_cases(exact, habits, rng):
    names = rng.sample(list(habits), len(habits))
    for name in (names * HONEST)[:HONEST]:
        make, digits = habits[name]
        done = work_pass(exact[0].problem, make(rng.choice(digits), rng))
        if not flips_a_step(exact, done):
            yield make_case(exact, sheet(done), "honest", name)


def values(work):
    return [Decimal(text) for text in flattened(work.z_text + work.a_text)]


def wrong_case(exact, habits, name, mistake, rng):
    problem, habit = exact[0].problem, rng.choice(list(habits))
    make, digits = habits[habit]
    way = make(4 if rng.random() < 0.85 else rng.choice(digits), rng)
    if any(map(using("step"), exact)) and flips_a_step(exact, work_pass(problem, way)):
        return None
    try:
        done = work_pass(problem, way, mistake)
        pairs = [(work, work.redone()) for work in done if work.number in mistake.layers]
        pairs = [(work, right) for work, right in pairs if values(work) != values(right)]
        unrounded = work_pass(problem, EXACT, mistake)
        causes = set(mistake.causes).union(*(equivalents(unrounded[work.number - 1]) for work, _ in pairs))
    except ArithmeticError:  # the calculator shows an error, so the student thinks again
        return None
    if not pairs or any(abs(value) > 10**5 for work in done for value in values(work)):
        return None
    if any(is_digit_slip(work, right) for work, right in pairs):
        causes.add("digit-slip")
    return make_case(exact, sheet(done), "wrong", habit, name, causes, [work.number for work, _ in pairs])


def wrong_cases(exact, habits, mistakes, rng):
    count = 0
    for name in rng.sample(list(mistakes), len(mistakes)) * 3:
        mistake = mistakes[name](exact, rng)
        case = mistake and wrong_case(exact, habits, name, mistake, rng)
        if case:
            yield case
            count += 1
            if count == WRONG:
                return


def no_work_cases(exact, rng):
    zero, flat = rng.choice(["0", "0.0", "0.0000"]), rng.choice(["0.5", "0.5", "0.5000", "1", "0.1"])
    right = sheet(exact)
    sheets = {
        "all-zeros": {name: each(lambda _: zero, rows) for name, rows in right.items()},
        "flat-value": {name: each(lambda _: flat, rows) for name, rows in right.items()},
        "another-problem": sheet(work_pass(sibling(rng, exact[0].problem))),
    }
    for name, steps in sheets.items():
        case = make_case(exact, steps, "no work", mistake=name)
        if case.off_anywhere > 0.05:  # not right by luck
            yield case


def simulate(title, habits, mistakes, seed, problems):
    """The cases of so many problems. Asking for more problems leaves the earlier ones as they were."""
    for index in range(problems):
        rng = random.Random(f"{title} {seed} {index}")
        exact = work_pass(draw_problem(rng))
        yield from honest_cases(exact, habits, rng)
        yield from wrong_cases(exact, habits, mistakes, rng)
        yield from no_work_cases(exact, rng)
