"""Generating the ways to go wrong in one pass, and predicting the numbers that each would lead to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array
from fwdcalc.core.graph import Graph, PassOn
from fwdcalc.core.steps import Quantity
from fwdcalc.errors import listed
from fwdcalc.marking.mistakes import KINDS
from fwdcalc.marking.mistakes.missteps import InLayer, Misstep
from fwdcalc.marking.mistakes.record import FreeNumber, MistakeKind, Variant
from fwdcalc.marking.results import Mistake

MAX_LAYERS = 6  # that are each searched by themselves
MAX_TERMS = 1000  # that are each searched for a slip
_STEPS_KEPT = 10  # a forward misstep draws on nothing earlier than the input of two layers before


class Hypothesis(NamedTuple):
    """The guess that one mistake was made, in one way, in these layers."""

    kind: MistakeKind
    layers: tuple[int, ...]
    variant: Variant
    tries: float = 1.0  # how many like it could have been tried: more than 1 if a number was solved for

    def mistake(self, sample: int | None = None, neuron: int | None = None) -> Mistake:
        """The hypothesis in words. It may be said of one sample alone, or of one neuron."""
        place = f"layers {listed(self.layers)}" if len(self.layers) > 1 else f"layer {self.layers[0]}"
        if neuron and sample:
            place += f", for neuron {neuron} of sample {sample} alone"
        elif neuron or sample:
            place += f", for neuron {neuron} alone" if neuron else f", for sample {sample} alone"
        what = self.variant.sentence.format_map({"place": place, **self.variant.fields})
        return Mistake(self.kind.id, self.layers, what, self.variant.advice or self.kind.advice)


class Unsolved(NamedTuple):
    """A hypothesis but for one number, which the solver must find."""

    kind: MistakeKind
    layer: int
    number: FreeNumber

    def taken_as(self, value: float, tries: float = 1.0) -> Hypothesis:
        return Hypothesis(self.kind, (self.layer,), self.number.taken_as(value), tries)


class Hypotheses:
    """The hypotheses of one pass. A layer's are made when first needed, and kept for the next sheet."""

    def __init__(self, graph: Graph, kinds: Sequence[MistakeKind] = KINDS) -> None:
        self._graph = graph
        self._kinds = [kind for kind in kinds if graph.trace.backward or not kind.is_backward]
        self.layers = sorted({quantity.layer for quantity in graph.order} - {0})
        self._activations = tuple(dict.fromkeys(traced.layer.activation for traced in graph.trace.layers))
        self.in_layer = cache(self._in_layer)

    def about(self, steps: Collection[Quantity]) -> list[Hypothesis | Unsolved]:
        """The hypotheses for these steps' layers. Of many layers, only the first and last few count."""
        first, layers = self.layers[0], sorted({*map(self._graph.layer_of, steps)})
        if len(layers) > MAX_LAYERS:
            layers = layers[: MAX_LAYERS // 2] + layers[-MAX_LAYERS // 2 :]
        before = {layer - 1 for layer in layers if layer > first}  # which may hand on the wrong step
        found = [each for layer in sorted({*before, *layers}) for each in self.in_layer(layer, slips=False)]
        if len(layers) > 1:
            found += [each for each in self.repeated if {*each.layers} & {*layers}]
        terms = 0
        for number in layers:
            traced = self._graph.trace.layers[number - 1]
            if terms + traced.layer.parameters <= MAX_TERMS and traced.inputs.size <= MAX_TERMS:
                found += self.in_layer(number, slips=True)
                terms += traced.layer.parameters
        return found

    def _in_layer(self, number: int, slips: bool) -> list[Hypothesis | Unsolved]:
        """A layer's slips, or else its misunderstandings."""
        at = InLayer(self._graph, number, self._activations)
        return [
            Hypothesis(kind, (number,), each) if isinstance(each, Variant) else Unsolved(kind, number, each)
            for kind in self._kinds
            if kind.is_slip == slips
            for each in kind.variants(at)
        ]

    def misunderstandings(self, layers: Iterable[int]) -> list[Hypothesis]:
        found = (each for layer in layers for each in self.in_layer(layer, slips=False))
        return [each for each in found if isinstance(each, Hypothesis)]

    @cached_property
    def repeated(self) -> list[Hypothesis]:
        """Each misunderstanding, made in every layer where it can be made in the same way."""
        alike: dict[Hashable, list[Hypothesis]] = defaultdict(list)
        for layer in self.layers:
            met = Counter[Hashable]()  # two ways may have the same words: then the nth goes with the nth
            for each in self.misunderstandings([layer]):
                words = each.variant.sentence, *each.variant.fields.values()
                met[words] += 1
                alike[words, met[words]].append(each)
        return [_in_all(same) for same in alike.values() if len(same) > 1]


def _in_all(same: Sequence[Hypothesis]) -> Hypothesis:
    missteps = tuple(misstep for each in same for misstep in each.variant.missteps)
    layers = tuple(each.layers[0] for each in same)
    return Hypothesis(same[0].kind, layers, same[0].variant._replace(missteps=missteps))


def predictions(
    graph: Graph, variants: Sequence[Variant], pass_on: PassOn = lambda _, values: values, ways: int = 1
) -> Iterator[tuple[Quantity, Array]]:
    """Work the pass with each mistake, all at once. Each step is (variants, ways, samples, neurons).

    `pass_on` gives what the next steps receive, by each of so many ways. Until some mistake changes
    a step, its first axis has size 1, and that one copy serves them all.
    """
    missteps: dict[Quantity, list[tuple[int, Misstep]]] = defaultdict(list)
    for index, each in enumerate(variants):
        for misstep in each.missteps:
            missteps[misstep.quantity].append((index, misstep))

    def received(index: int, source: Quantity) -> Array:
        if source not in passed_on:
            return graph.trace.value(source)
        return passed_on[source][index if len(passed_on[source]) > 1 else 0]

    passed_on: dict[Quantity, Array] = {}
    for quantity in graph.order:
        values = np.array(graph.work(quantity, passed_on), ndmin=4)
        copies = len(variants) if quantity in missteps else len(values)
        values = np.broadcast_to(values, (copies, ways, *values.shape[2:])).copy()
        for index, (_, sources, function) in missteps.get(quantity, ()):
            values[index] = function(*(graph.settled(quantity, received(index, each)) for each in sources))
        yield quantity, values
        passed_on[quantity] = pass_on(quantity, values)
        if len(passed_on) > _STEPS_KEPT and not graph.trace.backward:
            del passed_on[next(iter(passed_on))]
