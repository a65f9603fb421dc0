"""Drawing problems that are fair to work by hand, and on which a mistake cannot hide."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np
from numpy.random import Generator, default_rng

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array, Mask, Vector
from fwdcalc.core.backward import going_backward, with_gradients
from fwdcalc.core.checked import Overflow, checked_pass
from fwdcalc.core.graph import Graph
from fwdcalc.core.initialisers import draw_network, with_targets
from fwdcalc.core.layer import Layer
from fwdcalc.core.loss import Loss
from fwdcalc.core.network import Backward, Network
from fwdcalc.core.noise import without_noise
from fwdcalc.core.paper import paper_pass
from fwdcalc.core.trace import LayerTrace, Trace
from fwdcalc.errors import InputError
from fwdcalc.marking.hypotheses import Hypotheses, Hypothesis, predictions
from fwdcalc.marking.mistakes import KINDS

Draw = Callable[[Generator], Network]  # with its inputs

SMALL = 3  # the largest whole number drawn, and the largest input that is taken for a mere number
_FEWEST_CHOICES = 8  # for one input
MAX_DRAWS = 1000
PROBES = 40  # problems drawn to learn how far each mistake tends to move this architecture's output
FUSSY_DRAWS = 40  # otherwise fair, in which even the slightest mistakes must show
FEW_PARAMETERS = 50  # up to which slips in single terms are tried too
_BASIC = [kind for kind in KINDS if kind.is_basic]


def in_tenths(sizes: Sequence[int], activations: Sequence[Activation], samples: int) -> Draw:
    return lambda rng: draw_network(sizes, activations, "hand", rng, samples)


def in_whole_numbers(sizes: Sequence[int], activations: Sequence[Activation], samples: int) -> Draw:
    """Draw small whole numbers, and no zero. An S-shaped curve needs smaller ones."""
    largest = SMALL - any(each.flat_beyond or each.whole_row for each in activations)
    choices = np.array([*range(-largest, 0), *range(1, largest + 1)], float)

    def draw(rng: Generator) -> Network:
        shapes = zip(pairwise(sizes), activations, strict=True)
        layers = tuple(Layer(rng.choice(choices, n), rng.choice(choices, n[1]), g) for n, g in shapes)
        return Network(layers, inputs=rng.choice(choices, (samples, sizes[0])))

    return draw


def inputs_for(network: Network, samples: int, integers: bool) -> Draw:
    choices = [_round_numbers(*_range(network, each), integers) for each in range(network.width(0))]
    return lambda rng: network._replace(inputs=np.column_stack([rng.choice(c, samples) for c in choices]))


def with_loss(draw: Draw, loss: Loss, backward: Backward, decimals: int) -> Draw:
    """Draw targets too. If the gradients are asked for, none may vanish at so many decimals."""

    def with_its_targets(rng: Generator) -> Network:
        for _ in range(MAX_DRAWS):
            network = with_targets(draw(rng), rng, loss)._replace(backward=backward)
            if not backward.is_wanted or _has_clear_gradients(network, 2 * 10.0**-decimals):
                return network
        message = f"in {MAX_DRAWS:,} draws, some gradient was always too small for {decimals} decimals"
        raise InputError(message, hint="try more --decimals, or fewer layers")

    return with_its_targets


def _has_clear_gradients(network: Network, least: float) -> bool:
    """A ReLU that is off has a gradient of exactly 0, which is clear enough if it is not a whole layer's."""
    assert isinstance(network.inputs, np.ndarray) and network.targets
    targets = np.asarray(network.targets.values)
    trace = checked_pass(going_backward(network, len(targets), targets), network.inputs)
    with suppress(Overflow):
        steps = with_gradients(trace._replace(targets=targets)).backward
        gradients = (abs(values) for quantity, values in steps.items() if quantity.step.asked)
        return all(each.any() and (each[each > 0] >= least).all() for each in gradients)
    return False


def _range(network: Network, feature: int) -> tuple[float, float]:
    """Where an input plausibly lies, going by its scaling, or else its examples, or else its weights."""
    examples = network.inputs[:, feature].tolist() if isinstance(network.inputs, np.ndarray) else []
    if network.normalize:
        centre, reach = network.normalize.subtract[feature], abs(network.normalize.divide[feature])
        low = centre - reach if centre < 0 else max(0, centre - reach)  # a length or a pixel is never below 0
        return min([low, *examples]), max([centre + reach, *examples])
    size = max(map(abs, examples), default=0)
    if not size:  # then the input times a weight is to be about 1
        weight = np.abs(network.layers[0].weights[feature]).mean()
        size = 10.0 ** round(-math.log10(np.clip(2 * weight, 1e-6, 1e6))) if weight else 1.0
    size = 0.9 if 0.1 <= size <= 1 else size
    is_a_measure = examples and min(examples) >= 0 and (network.features or size > SMALL)
    return (min(examples) / 2, max(size, 1.5 * max(examples))) if is_a_measure else (-size, size)


def _round_numbers(low: float, high: float, integers: bool) -> Vector:
    """The numbers in a range, but for 0, with as few digits as leave some choice."""
    power = math.floor(math.log10(max(high - low, 1e-12 * abs(high)) / _FEWEST_CHOICES))
    if integers and power < 0:
        power, low, high = 0, min(low, -SMALL) if low < 0 else low, max(high, max(low, 0) + SMALL)
    first, last = math.ceil(low / 10.0**power - 1e-9), math.floor(high / 10.0**power + 1e-9)
    return np.array([float(f"{count}e{power}") for count in range(first, last + 1) if count])


class ProblemDrawer:
    """Sets problems of one architecture."""

    def __init__(self, draw: Draw, decimals: int) -> None:
        self._draw_network, self.decimals = draw, decimals
        rng, visible = default_rng(0), 1.6 * 10.0**-decimals
        self._probes = [without_noise(self._draw(rng)) for _ in range(PROBES)]
        self._hypotheses = _basic_mistakes(Graph(self._probes[0]))
        moves = np.array([self._output_moves(probe) for probe in self._probes])
        shows = (moves > visible).mean(axis=0)  # never, for a mistake such as ReLU applied twice
        is_slip = np.array([each.kind.is_slip for each in self._hypotheses])
        ways = Counter(each[:2] for each in self._hypotheses)
        has_rivals = np.array([ways[each.kind, each.layers[:1]] > 2 for each in self._hypotheses])
        self._is_slight = is_slip | (has_rivals & (shows < 0.5))  # such as leaky ReLU in place of ReLU
        wanted = np.where(is_slip, 0, np.minimum(np.median(moves, axis=0) / 10, 0.02))  # large stays large
        self._least_moves = np.where(shows > 0, np.maximum(wanted, visible), 0)

    def problem(self, seed: int, student: str) -> Trace:
        """The pass that one student is to work. It depends on the seed and the ID alone."""
        rng = _generator(seed, student)
        awkward, hidden = Counter[str](), Counter[str]()
        for draw in range(MAX_DRAWS):
            trace = without_noise(self._draw(rng))
            if draw < MAX_DRAWS // 10 and len(trace.X) > 1 and _has_idle_relu(trace):
                continue  # a slip in its sum could not show, and this is the quick way to know
            if fault := _saturation(trace) or self._tie(trace):
                awkward[fault] += 1
            elif fault := self._hidden_mistake(trace, fussy=hidden.total() < FUSSY_DRAWS):
                hidden[fault] += 1
            else:
                return trace
        detail = f"most often, {(hidden or awkward).most_common(1)[0][0]}"
        hint = "try more --decimals or --samples, or fewer layers" if hidden else "try a smaller network"
        raise InputError(f"no fair problem turned up in {MAX_DRAWS:,} draws", detail=detail, hint=hint)

    def _draw(self, rng: Generator) -> Trace:
        network = self._draw_network(rng)
        assert isinstance(network.inputs, np.ndarray)
        return checked_pass(network, network.inputs)

    def _tie(self, trace: Trace) -> str:
        """A value that could be rounded either way, for someone with a calculator or someone with paper."""

        def near_a_tie(values: Array) -> bool:
            return bool((np.abs(np.abs(values) * 10**self.decimals % 1 - 0.5) < 0.01).any())

        tied = any(near_a_tie(traced.Z) or near_a_tie(traced.A) for traced in trace.layers) or any(
            near_a_tie(traced.XW + traced.layer.bias) or near_a_tie(traced.layer.activation(traced.Z))
            for traced in paper_pass(trace, self.decimals).layers
        )
        at_threshold = any(traced.layer.activation.is_step and not traced.Z.all() for traced in trace.layers)
        return "a value fell on a tie" if tied or at_threshold else ""

    def _hidden_mistake(self, trace: Trace, fussy: bool) -> str:
        hidden = (self._output_moves(trace) < self._least_moves) & (fussy | ~self._is_slight)
        kind, layers, *_ = self._hypotheses[int(hidden.argmax())]
        return f"{kind.id} in layer {layers[0]} gave nearly the right output" if hidden.any() else ""

    @np.errstate(all="ignore")
    def _output_moves(self, trace: Trace) -> Vector:
        """For each basic mistake, the most that it changes any output."""
        graph = Graph(trace)
        has_same_weights = trace.network.layers is self._probes[0].network.layers  # as with a teacher's own
        mistakes = self._hypotheses if has_same_weights else _basic_mistakes(graph)
        *_, (_, output) = predictions(graph, [each.variant for each in mistakes])
        moves: Vector = np.abs(output[:, 0] - trace.output).max(axis=(1, 2))
        return np.where(np.isfinite(moves), moves, 1.0)


class BestEffortDrawer(ProblemDrawer):
    """Sets one of the better draws, where fixed weights or whole numbers may allow no flawless one."""

    def __init__(self, draw: Draw, decimals: int) -> None:
        super().__init__(draw, decimals)
        # Each bar is one that a good share of draws clear, so a problem takes only a few.
        self._most_saturated = sorted(map(_saturated_cells, self._probes))[PROBES // 4]
        probes = [probe for probe in self._probes if _saturated_cells(probe) <= self._most_saturated]
        untied = [probe for probe in probes if not self._tie(probe)]
        self._allows_ties = not untied
        hidden = sorted(map(self._hidden_mistakes, untied or probes))
        self._most_hidden = hidden[len(hidden) // 2]

    def problem(self, seed: int, student: str) -> Trace:
        rng = _generator(seed, student)
        for _ in range(MAX_DRAWS):
            drawn = self._draw(rng)
            if _saturated_cells(drawn, margin=1e-6) > self._most_saturated:
                continue  # whatever its noise, which takes far longer to remove
            trace = without_noise(drawn)
            is_unsaturated = _saturated_cells(trace) <= self._most_saturated
            is_fair = is_unsaturated and (self._allows_ties or not self._tie(trace))
            if is_fair and self._hidden_mistakes(trace) <= self._most_hidden:
                return trace
        return without_noise(drawn)

    def _hidden_mistakes(self, trace: Trace) -> int:
        return int((self._output_moves(trace) < self._least_moves).sum())


def _generator(seed: int, student: str) -> Generator:
    return default_rng(list(hashlib.sha256(f"{seed}:{student}".encode()).digest()))


def _has_idle_relu(trace: Trace) -> bool:
    return any(traced.layer.activation.can_die and not traced.A.any(axis=0).all() for traced in trace.layers)


def _saturated(traced: LayerTrace, margin: float = 0.0) -> Mask:
    activation = traced.layer.activation
    spread = np.ptp(traced.Z, axis=1) if activation.whole_row else np.abs(traced.Z)
    return np.greater(spread - margin, 4.0 if activation.whole_row else activation.flat_beyond or np.inf)


def _saturation(trace: Trace) -> str:
    names = (traced.layer.activation.name for traced in trace.layers if _saturated(traced).any())
    return next((f"a {name} was saturated" for name in names), "")


def _saturated_cells(trace: Trace, margin: float = 0.0) -> int:
    return sum(int(_saturated(traced, margin).sum()) for traced in trace.layers)


def _basic_mistakes(graph: Graph) -> list[Hypothesis]:
    """With no weight zero, these are the same, in the same order, for every problem of an architecture."""
    hypotheses = Hypotheses(graph, _BASIC)
    found = [*hypotheses.misunderstandings(hypotheses.layers), *hypotheses.repeated]
    is_small = sum(layer.parameters for layer in graph.trace.network.layers) <= FEW_PARAMETERS
    slips = [each for layer in hypotheses.layers if is_small for each in hypotheses.in_layer(layer, True)]
    return [each for each in found + slips if isinstance(each, Hypothesis) and not each.variant.is_rare]
