"""How fair and how sharp the marker is, on simulated students.

Usage: python -m tests.benchmarks.marking [PROBLEMS] [SEED]
"""

import io
import random
import sys
from collections import defaultdict
from decimal import Decimal
from functools import lru_cache
from importlib import import_module
from statistics import mean

import yaml

from fwdcalc import load
from fwdcalc.core.forward import forward
from fwdcalc.core.noise import without_noise
from fwdcalc.marking.marker import Marker
from fwdcalc.marking.results import Rules
from fwdcalc.read.sheet import read_sheet
from tests.benchmarks import students

FIRST_FLOORS = {
    "honest sheets that pass": 0.995,
    "mistakes caught": 0.99,
    "named, with steps shown": 0.95,
    "named, from the output alone": 0.75,
    "miscopied digits caught": 0.90,
}
HAND_INS = ("full sheets", "output alone")
SECOND_TARGETS = {  # whether it is a floor or a ceiling, and its value for each way of handing in
    "honest sheets that pass": ("≥", 0.99, 0.985),
    "wrong sheets that pass": ("≤", 0.01, 0.02),
    "wrong sheets given a false cause": ("≤", 0.02, 0.04),
    "wrong sheets given the true cause": ("≥", 0.55, 0.10),
    "mean score for no work": ("≤", 0.10, None),
}
SECOND_SETS = ("blind_set", "unmet_set", "first_set", "second_set")  # the last two were tuned to


@lru_cache(maxsize=1)
def marker_for(network_text):
    """A function from a page of working to its marks."""
    network = load(yaml.safe_load(network_text))
    marker = Marker(without_noise(forward(network, network.inputs)), Rules())
    return lambda page: marker.mark(
        read_sheet(io.BytesIO(students.sheet_text(page).encode()), "sheet", (), marker.trace)
    )


def is_visibly_changed(page, other):
    """Whether some value has moved by over ten units of its last digit."""
    return any(
        abs(value - counterpart) > Decimal(10).scaleb(value.as_tuple().exponent)
        for name, rows in page.items()
        for row, other_row in zip(rows, other[name], strict=True)
        for value, counterpart in zip(row, other_row, strict=True)
    )


def miscopied(page, rng):
    page = {name: [list(row) for row in rows] for name, rows in page.items()}
    row = rng.choice(page[rng.choice(list(page))])
    column = rng.randrange(len(row))
    row[column] += Decimal(rng.choice([-1, 1]) * rng.randint(3, 9)).scaleb(row[column].as_tuple().exponent)
    return page


def first_trials(problem, rng):
    """For each habit and way of handing in: a measure, and whether the marker succeeded."""
    mark, depth = marker_for(problem.yaml()), len(problem.layers)
    for habit in students.HABITS:
        decimals = (
            [rng.randint(2, 4) for _ in range(depth)] if habit == "by layer" else [rng.randint(2, 4)] * depth
        )
        honest = students.work(problem, habit, decimals)
        yield "miscopied digits caught", not mark(miscopied(honest, rng)).passed
        for how in students.HAND_INS:
            yield "honest sheets that pass", mark(students.hand_in(honest, how)).passed

            planted = rng.choice(students.possible_mistakes(problem, rng))
            try:
                page = students.hand_in(students.work(problem, habit, decimals, planted), how)
            except ArithmeticError:  # such as 1 / (1 - e^0), at which a student would stop too
                continue
            if is_visibly_changed(page, honest):
                marks = mark(page)
                yield "mistakes caught", not marks.passed
                named = [(each.id, layer) for each in marks.mistakes for layer in each.layers]
                measure = "named, from the output alone" if how == "output" else "named, with steps shown"
                yield measure, planted[:2] in named and len(named) <= 3


def least_visible(page):
    """Three units of the last decimal written: 0.0003 at four decimals or more, and 0.03 at two or fewer."""
    decimals = max(len(text.partition(".")[2]) for rows in page.values() for row in rows for text in row)
    return 3 * 10 ** -min(4, max(2, decimals))


def second_trials(case):
    """For each way of handing in one case: a measure with that way, and its outcome."""
    mark, output = marker_for(case.network), list(case.steps)[-1]
    pages = (case.steps, {output: case.steps[output]})
    for how, page, off in zip(HAND_INS, pages, (case.off_anywhere, case.off_at_output), strict=True):
        if case.kind == "honest":
            yield ("honest sheets that pass", how), mark(page).passed
        elif case.kind == "no work":
            marks = mark(page)
            yield ("mean score for no work", how), marks.score / marks.max_score
        elif off >= least_visible(page):
            marks = mark(page)
            causes = [{mistake.id for mistake in ties} & case.causes for ties in marks.causes]
            yield ("wrong sheets that pass", how), marks.passed
            yield ("wrong sheets given a false cause", how), not all(causes)
            yield ("wrong sheets given the true cause", how), any(causes)


def rates(trials):
    """For each measure: the number of sheets, and the mean outcome."""
    outcomes = defaultdict(list)
    for measure, outcome in trials:
        outcomes[measure].append(outcome)
    return {measure: (len(each), mean(each)) for measure, each in outcomes.items()}


def first_simulation(problems, seed):
    rng = random.Random(seed)
    return rates(trial for _ in range(problems) for trial in first_trials(students.random_problem(rng), rng))


def second_simulation(name, problems, seed):
    cases = import_module(f"tests.benchmarks.simulation.{name}").cases(seed, problems)
    return rates(trial for case in cases for trial in second_trials(case))


def main(problems=200, seed=7):
    results = first_simulation(problems, seed)
    print(f"{'First simulation':36}{'sheets':>8}{'target':>9}{'fwdcalc':>9}")
    for measure, floor in FIRST_FLOORS.items():
        print(f"{measure:36}{results[measure][0]:>8,}{f'≥ {floor:.1%}':>9}{results[measure][1]:>9.2%}")
    for name in SECOND_SETS:
        results = second_simulation(name, problems, seed)
        print(f"\n{f'Second simulation, {name}':36}" + "".join(f"{how:>26}" for how in HAND_INS))
        for measure, (sign, *targets) in SECOND_TARGETS.items():
            columns = [
                f"{results[measure, how][0]:>8,}{f'{sign} {target:.1%}':>9}{results[measure, how][1]:>9.2%}"
                for how, target in zip(HAND_INS, targets, strict=True)
                if target
            ]
            print(f"{measure:36}" + "".join(columns))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
