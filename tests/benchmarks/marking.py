"""How fair and how sharp the marker is, on simulated students.

Usage: python -m tests.benchmarks.marking [tuned|held-out] [PROBLEMS] [SEED]
"""

import io
import random
import sys
from collections import defaultdict
from decimal import Decimal
from functools import lru_cache
from statistics import mean

import yaml

from fwdcalc import forward, load
from fwdcalc.core.graph import Graph
from fwdcalc.core.noise import without_noise
from fwdcalc.marking.marker import Marker
from fwdcalc.marking.results import Rules
from fwdcalc.read.sheet import read_sheet
from tests.benchmarks import students
from tests.benchmarks.simulation import (
    common_mistakes,
    device_habits,
    habits,
    held_out,
    misreadings,
    rare_mistakes,
)
from tests.benchmarks.simulation.classroom import simulate

CLASSES = {  # each has its habits of rounding, its common mistakes and its rare ones
    "tuned": (
        habits.HABITS | device_habits.HABITS,
        common_mistakes.MISTAKES | misreadings.COMMON_MISTAKES,
        rare_mistakes.MISTAKES | misreadings.RARE_MISTAKES,
    ),
    "held-out": (held_out.HABITS, held_out.COMMON_MISTAKES, held_out.RARE_MISTAKES),
}
HAND_INS = ("full sheets", "output alone")
TARGETS = {  # whether it is a floor or a ceiling, and its value for each way of handing in
    "honest sheets that pass": ("≥", 0.995, 0.995),
    "wrong sheets that pass": ("≤", 0.01, 0.02),
    "common mistakes given the true cause": ("≥", 0.70, 0.45),
    "common mistakes given a false cause": ("≤", 0.01, 0.03),
    "rare mistakes given a false cause": ("≤", 0.01, 0.03),
    "mean score for no work, unless held": ("≤", 0.10, None),
    "near misses that pass, at 3 decimals or more": ("≤", 0.15, None),
    "near misses that pass, at 2 decimals": ("≤", 0.15, None),
    "near misses within 5 units of the truth": ("≤", None, None),
}


@lru_cache(maxsize=1)
def marker_for(network_text):
    """A function from a page of working to its marks."""
    marker = Marker(Graph(without_noise(forward(load(yaml.safe_load(network_text))).trace)), Rules())

    def mark(page):
        return marker.mark(read_sheet(io.BytesIO(students.sheet_text(page).encode()), "s", (), marker.trace))

    return mark


def decimals_of(page):
    return max(-Decimal(text).as_tuple().exponent for rows in page.values() for row in rows for text in row)


def near_miss(page, rng):
    """The page with one value that has all its decimals moved by 2 to 10 units of the last."""
    page, decimals = {name: [list(row) for row in rows] for name, rows in page.items()}, decimals_of(page)
    places = [(row, j) for rows in page.values() for row in rows for j in range(len(row))]
    row, j = rng.choice([(row, j) for row, j in places if decimals_of({"": [row[j : j + 1]]}) == decimals])
    row[j] = f"{Decimal(row[j]) + Decimal(rng.choice([-1, 1]) * rng.randint(2, 10)).scaleb(-decimals):f}"
    return page


def trials(case, rarity, rng):
    """For each way of handing in one case: a measure with that way, and its outcome."""
    mark, output = marker_for(case.network), list(case.steps)[-1]
    pages = (case.steps, {output: case.steps[output]})
    for how, page, off in zip(HAND_INS, pages, (case.off_anywhere, case.off_at_output), strict=True):
        decimals = decimals_of(page)
        if case.kind == "honest":
            yield ("honest sheets that pass", how), mark(page).passed
            if 2 <= decimals <= 6:
                marks = mark(near_miss(page, rng))
                at = "2 decimals" if decimals == 2 else "3 decimals or more"
                yield (f"near misses that pass, at {at}", how), marks.passed
                gaps = [abs(float(cell.given) - cell.true) for cell in marks.cells]
                yield ("near misses within 5 units of the truth", how), max(gaps) <= 5 * 10**-decimals
        elif case.kind == "no work":
            marks = mark(page)
            yield (
                ("mean score for no work, unless held", how),
                marks.score / marks.max_score * (not marks.review),
            )
        elif off >= 3 * 10 ** -min(4, max(2, decimals)):
            marks = mark(page)
            causes = [{mistake.id for mistake in ties} & case.causes for ties in marks.causes]
            yield ("wrong sheets that pass", how), marks.passed
            yield (f"{rarity} mistakes given a false cause", how), not all(causes)
            yield (f"{rarity} mistakes given the true cause", how), any(causes)


def rates(name, problems, seed, kinds=("honest", "wrong", "no work")):
    """For each measure and way of handing in: the number of sheets, and the mean outcome."""
    (ways_to_round, *mistakes), rng, outcomes = CLASSES[name], random.Random(seed), defaultdict(list)
    for rarity, each in zip(("common", "rare"), mistakes, strict=True):
        for case in simulate(rarity, ways_to_round, each, seed, problems):
            for measure, outcome in trials(case, rarity, rng) if case.kind in kinds else ():
                outcomes[measure].append(outcome)
    return {measure: (len(each), mean(each)) for measure, each in outcomes.items()}


def main(name="held-out", problems=200, seed=7):
    results = rates(name, int(problems), int(seed))
    print(f"{name:46}" + "".join(f"{how:>26}" for how in HAND_INS))
    for measure, (sign, *targets) in TARGETS.items():
        columns = [
            "{:>8,}{aim:>9}{:>9.2%}".format(
                *results[measure, how], aim=f"{sign} {target:.1%}" if target else ""
            )
            for how, target in zip(HAND_INS, targets, strict=True)
        ]
        print(f"{measure:46}" + "".join(columns))


if __name__ == "__main__":
    main(*sys.argv[1:])
