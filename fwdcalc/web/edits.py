"""What a person can do to a problem. Each edit takes one, with a name and a text, and gives the next."""

import numpy as np

from fwdcalc.api.load import load
from fwdcalc.core.activations import activation_named
from fwdcalc.core.initialisers import draw_problem, with_targets
from fwdcalc.errors import InputError, quoted
from fwdcalc.read.examples import example_path
from fwdcalc.read.text.numbers import plain
from fwdcalc.web.link import problem_in
from fwdcalc.web.networks import Reading, changed, network_in, problem_of, setting_of
from fwdcalc.web.pasting import pasted
from fwdcalc.web.problem import Problem, as_sizes, split_name


def typed(problem: Problem, name: str, text: str) -> Problem:
    """What hangs on a choice changes with it: an activation's setting, and the sign of a threshold."""
    if name not in problem:
        raise InputError(f"the page has no box called {quoted(name)}")
    changes, (kind, layer) = {name: text}, split_name(name)
    if kind == "g" and text == "formula":
        changes[f"setting{layer}"] = "z / (1 + abs(z))"
    elif kind == "g":
        changes[f"setting{layer}"] = setting_of(activation_named(text))
    elif kind == "bias" and (text == "threshold") != (problem[name] == "threshold"):
        changes |= {box: _negated(problem[box]) for box in problem.boxes(f"b{layer}")}
    return changed(problem, changes) if kind in ("g", "sizes") else Problem(problem | changes)


def stepped(problem: Problem, what: str, sign: str) -> Problem:
    """One more or one fewer: of the `samples`, the `layers`, or the neurons of a layer such as `width2`."""
    step, sizes, (kind, layer) = 1 if sign == "+" else -1, problem.sizes, split_name(what)
    if kind == "samples":
        return changed(problem, {"samples": str(max(1, problem.samples + step))})
    if kind == "layers":
        sizes = [*sizes, sizes[-1]] if step > 0 else sizes[: max(2, len(sizes) - 1)]
    else:
        sizes = [max(1, width + step) if str(n) == layer else width for n, width in enumerate(sizes)]
    return changed(problem, {"sizes": as_sizes(sizes)})


def _negated(number: str) -> str:
    number = plain(number).strip().removeprefix("+")
    return number[1:] if number.startswith("-") else number if number in ("", "0") else f"-{number}"


def linked(_: Problem, __: str, link: str) -> Problem:
    return problem_in(link)


def example(problem: Problem, _: str, name: str) -> Problem:
    return _seen_alike(problem_of(load(example_path(name))), problem)


def opened(problem: Problem, name: str, text: str) -> Problem:
    return _seen_alike(problem_of(network_in(text, name)), problem)


def started(problem: Problem, filling: str, sizes: str) -> Problem:
    """A problem of these sizes, in the same notation, with `zeros` or with numbers drawn."""
    blank = Problem({"sizes": sizes, "notation": problem["notation"]})
    return _seen_alike(blank if filling == "zeros" else another(blank, "", ""), problem)


@np.errstate(all="ignore")
def another(problem: Problem, _: str, __: str) -> Problem:
    """The same sizes and choices, with new numbers in tenths."""
    network, rng = Reading(problem).network, np.random.default_rng()
    drawn = draw_problem(network.sizes, [layer.activation for layer in network.layers], rng, problem.samples)
    numbers = problem_of(with_targets(drawn, rng, network.loss) if network.loss else drawn)
    kept = {name: text for name, text in problem.items() if name not in ("name", "description", "scaled")}
    return Problem(kept | {name: text for name, text in numbers.items() if "[" in name})


def _seen_alike(problem: Problem, before: Problem) -> Problem:
    return Problem(problem | {name: before[name] for name in ("view", "decimals")})


EDITS = {each.__name__: each for each in (typed, pasted, stepped, linked, example, opened, started, another)}
IN_PLACE = ("typed", "pasted", "stepped")  # any other gives another problem
