"""The ways to go wrong in one network, and the numbers that each would lead to."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.steps import Quantity
from fwdcalc.errors import listed
from fwdcalc.marking.mistakes import KINDS
from fwdcalc.marking.mistakes.record import RAW, Change, FreeNumber, InLayer, MistakeKind, Variant
from fwdcalc.marking.results import Mistake
from fwdcalc.marking.steps import Steps
from fwdcalc.marking.written import Digits, Page

RETAKES = 5  # of each pass, rounded up or down at random, to see how far rounding moves its numbers
_STEPS_KEPT = 10  # a change draws on nothing earlier than the input of two layers before


class Suspect(NamedTuple):
    kind: MistakeKind
    layers: tuple[int, ...]
    variant: Variant
    prior: float  # how common it is: its share of its kind's weight
    only: str = ""  # the one sample or cell in which it was made

    @property
    def where(self) -> str:
        only = f", for {self.only} alone" if self.only else ""
        return f"layer{'s' * (len(self.layers) > 1)} {listed(self.layers)}{only}"

    @property
    def mistake(self) -> Mistake:
        return Mistake(
            self.kind.id,
            self.layers,
            f"In {self.where}, {self.variant.what}.",
            self.variant.advice or self.kind.advice,
        )


class Unsolved(NamedTuple):
    """A suspect but for one number."""

    kind: MistakeKind
    layer: int
    number: FreeNumber
    prior: float

    def taken_as(self, value: float, share: float = 1.0) -> Suspect:
        return Suspect(self.kind, (self.layer,), self.number.taken_as(value), self.prior * share)


class Suspects:
    """Those of one pass. Each layer's are made when they are first needed, and kept for the next sheet."""

    def __init__(self, steps: Steps, kinds: Sequence[MistakeKind] = KINDS) -> None:
        self._trace, self._kinds = steps.trace, kinds
        self._activations = tuple(dict.fromkeys(step.layer.activation for step in steps.trace.layers))
        self.in_layer = cache(self._in_layer)

    def _in_layer(self, number: int, slips: bool) -> list[Suspect | Unsolved]:
        """A layer's slips, or else its misunderstandings."""
        trace, found = self._trace, list[Suspect | Unsolved]()
        at = InLayer(trace.network, number, trace.layers[number - 1].inputs, self._activations)
        for kind in (each for each in self._kinds if each.is_slip == slips):
            variants = list(kind.variants(at))
            weights = [each.weight if isinstance(each, Variant) else 1.0 for each in variants]
            share = kind.weight / len(trace.layers) / max(1, sum(weights))
            found += [
                Suspect(kind, (number,), each, share * weight)
                if isinstance(each, Variant)
                else Unsolved(kind, number, each, share)
                for each, weight in zip(variants, weights, strict=True)
            ]
        return found

    def misunderstandings(self, layers: Iterable[int]) -> list[Suspect]:
        return [each for layer in layers for each in self.in_layer(layer, False) if isinstance(each, Suspect)]

    @cached_property
    def repeated(self) -> list[Suspect]:
        """Each misunderstanding, made in every layer where it can be."""
        alike: dict[tuple[str, Hashable], dict[int, Suspect]] = defaultdict(dict)
        for each in self.misunderstandings(range(1, len(self._trace.layers) + 1)):
            alike[each.kind.id, each.variant.key].setdefault(each.layers[0], each)
        return [_in_all(list(by_layer.values())) for by_layer in alike.values() if len(by_layer) > 1]


def _in_all(suspects: Sequence[Suspect]) -> Suspect:
    first, layers = suspects[0], tuple(each.layers[0] for each in suspects)
    changes = tuple(change for each in suspects for change in each.variant.changes)
    prior = sum(each.prior for each in suspects) / 2
    return Suspect(first.kind, layers, first.variant._replace(changes=changes), prior)


def outcomes(
    steps: Steps, suspects: Sequence[Suspect], page: Page, digits: dict[Quantity, Digits] | None = None
) -> Iterator[tuple[Quantity, Array]]:
    """Work the pass for each suspect, going on from the written values wherever there are any.

    Each step is (suspects, takes, samples, neurons). The first take is exact; given `digits`, others
    are rounded as they go. Until some suspect changes a step, one copy of it serves them all.
    """
    changes: dict[Quantity, list[tuple[int, Change]]] = defaultdict(list)
    for index, suspect in enumerate(suspects):
        for change in suspect.variant.changes:
            changes[change.quantity].append((index, change))

    raw, rng = steps.trace.raw, np.random.default_rng(0) if digits else None
    values: Array = np.broadcast_to(raw, (1, 1 + RETAKES * bool(digits), *raw.shape))
    done = {RAW: values}
    for quantity in steps.order:
        values = steps.do(quantity, values)
        if quantity in changes:
            values = np.array(np.broadcast_to(values, (len(suspects), *values.shape[1:])))
        for index, change in changes.get(quantity, ()):
            source = done[change.source]
            values[index] = change.function(steps.settled(quantity, source[index % len(source)]))
        yield quantity, values

        carried = values
        if rng and digits and quantity in digits and steps.is_rounded_by_hand(quantity):
            carried = _rounded_at_random(values, digits[quantity].unit, rng.random(values.shape[1:]))
        if written := page.get(quantity):
            # Every other take goes on from the calculator's value, if that is what was written down.
            in_calculator = np.abs(values - written.values) < written.unit
            in_calculator[:, ::2] = False
            carried = np.where(in_calculator, values, written.or_else(carried))
        values = done[quantity] = carried
        if len(done) > _STEPS_KEPT:
            del done[next(iter(done))]


def _rounded_at_random(values: Array, unit: Matrix, chances: Matrix) -> Array:
    """All but the first take. A value that fits the digits stays as it is."""
    units = values / unit
    rounded = np.floor(units + np.clip(chances, 1e-6, 1 - 1e-6))
    rounded[:, 0] = units[:, 0]
    return np.where(np.abs(rounded - units) > 1e-6, rounded * unit, values)
