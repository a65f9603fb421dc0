"""Where a pass ends: at a result that the code shows, or takes a loss of, and makes nothing else of."""

from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from fwdcalc.core.activations import LINEAR, Activation
from fwdcalc.core.arrays import Matrix, Vector
from fwdcalc.importers.code.probes import WITHIN, Probe, Probed
from fwdcalc.importers.code.sums import Site
from fwdcalc.importers.recognise import recognised

_MOST_TRIED = 300  # values, besides ten for each neuron


class Activated(NamedTuple):
    """One way in which the code activates a layer's sums."""

    added: Vector  # to the sums, first
    activation: Activation
    z: Matrix  # (runs, neurons)
    made: Probed

    @property
    def a(self) -> Matrix:
        return self.activation(self.z)


def outputs(probe: Probe, kinds: tuple[Activation, ...]) -> list[Activated]:
    """Each activation that the code works out for every neuron, in order, but with the linear ones last."""
    found: dict[tuple[bool, Activation], Activated] = {}
    for added in probe.biases:
        z, last = probe.sums + added, None
        for value in probe.values[: _MOST_TRIED + 10 * len(added)]:
            g = recognised(kinds, z, value.probed, WITHIN) if value.width in (1, len(added)) else None
            if g and (key := (bool(added.any()), g)) not in found and _hold(probe.values, g(z)):
                found[key] = Activated(added, g, z, value)
            elif g and key in found and found[key].made is last and not value.kind:
                found[key] = found[key]._replace(made=value)  # as a function returns it
            last = value
    if probe.has_bias:
        found.pop((False, LINEAR), None)
    return sorted(found.values(), key=lambda each: each.activation == LINEAR)


def has_loss(ways: list[Activated], probe: Probe) -> bool:
    return any(_has_loss(way, probe.values) for way in ways)


def ending_site(way: Activated, ways: list[Activated], probe: Probe) -> Site | None:
    """What shows this output, or else makes it, if the pass ends with it."""
    a, showing = way.a, [each for each in probe.values if each.kind == "show"]
    shown = next(each for each in showing if each.has(a).any()) if _hold(showing, a) else None
    errors = [each for each in probe.values if each.kind == "sub" and each.is_alone and each.has(a).any()]
    if has_loss(ways, probe):
        is_end = _has_loss(way, probe.values)
    elif probe.reached or (errors and (shown or not showing)):
        is_end = bool(errors)  # between the output and its targets
    elif not probe.is_even and not way.activation.whole_row:  # a softmax takes each sample's largest z away
        is_end = False
    else:
        is_end = _presents(probe.values[-1], way, bool(shown)) and bool(shown or not probe.is_cut_short)
    return (shown or way.made).site if is_end else None


def departure(ways: list[Activated], probe: Probe) -> int:
    """The line of the first result after the last one that a dense layer would have made too."""
    results = [each for each in probe.values if not each.kind]
    steps = [probe.sums, *(step for way in ways for step in (way.z, way.a))]
    known = [n for n, each in enumerate(results, 1) if any(each.has(step).any() for step in steps)]
    return next((each.site.line for each in [*results[max(known, default=0) :], *probe.values[-1:]]), 0)


def _has_loss(way: Activated, values: list[Probed]) -> bool:
    """Whether the output goes into a loss function, or its logarithm is taken, or its error is squared."""
    kinds, a = ("loss", "sub", "log") if way.activation.probability else ("loss", "sub"), way.a
    values = [*dropwhile(lambda each: each is not way.made, values)]  # a bias may be subtracted before it
    for position, value in enumerate(values[:-1]):
        if value.kind in kinds and value.is_alone and value.has(a).any():
            error, *later = values[position + 1 : position + _MOST_TRIED]
            if value.kind != "sub" or _hold(later, error.probed**2):
                return True
    return False


def _presents(last: Probed, way: Activated, is_shown: bool) -> bool:
    """Whether the last value that the code makes is still this output: its class, say, or its percentage."""
    numbers, a = last.probed, way.a
    is_class = np.isin(numbers, np.arange(-1, a.shape[1] + 1)).all() and not way.activation.is_step
    if is_class and (is_shown or way.activation != LINEAR):
        return True
    if last.width != a.shape[1]:  # some of its neurons, or a summary of them
        return is_shown or _hold([last._replace(probed=a)], numbers[:, -1:])
    forms = (a, 100 * a, way.z) if is_shown else (a,)
    return any((abs(numbers - form) <= (0.0501 if is_shown else 10 * WITHIN)).all() for form in forms)


def _hold(values: list[Probed], step: Matrix) -> bool:
    """Whether every neuron's value of a step is among these."""
    found = np.zeros(step.shape[1], bool)
    return any((found := found | value.has(step)).all() for value in values)
