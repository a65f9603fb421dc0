"""Place a state dict's batch normalisations before or after its activations, which it does not hold.

Only an nn.Sequential that is the whole model shows where they stand: its activations take up indices. A list
with a name may be an nn.ModuleList, or have an activation called after it, so there --order must say.
"""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fwdcalc.core.activations import LINEAR, Activation
from fwdcalc.errors import InputError, quoted
from fwdcalc.importers.chain import Chain, refusal
from fwdcalc.importers.weights.names import Module, Tensors

ACTIVATION = "activation"  # in --order, where one stands beside a batch normalisation
TORCH_EPSILON = 1e-5
_LEAST_VARIANCE = 1000 * TORCH_EPSILON  # below this, even that epsilon moves a value by over 0.05%
_WRAPPERS = re.compile(r"^((module|_orig_mod)\.)+")  # DataParallel's and torch.compile's
_BY_INDICES = (
    "The model was taken to be an nn.Sequential, with each activation at a free index beside its batch "
    "normalisation; give --order if its code calls the activations."
)


class Position(NamedTuple):
    layers_before: int  # how many dense layers come before it
    activated: bool  # whether the activation of the last of those does too


def positions(
    norms: list[str], layers: dict[str, Activation], stated: list[str], tensors: Tensors
) -> tuple[dict[str, Position], list[str]]:
    """Where --order puts each, or else its index in an nn.Sequential; and a remark if that was relied on."""
    by_order = {norm: _by_order(norm, layers, stated, tensors) for norm in norms}
    by_index = _by_indices(norms, layers, tensors)
    found: dict[str, Position] = {}
    for norm in norms:
        told, shown = by_order[norm], by_index.get(norm, set())
        options = told & shown or told or shown
        if len(options) == 1:
            (found[norm],) = options
    for norm in norms:
        if norm not in found:
            first, second = (_example_order(norms, [*layers], stated, found, side) for side in (False, True))
            what = f"the batch normalisation {quoted(norm)}: it could be before or after an activation"
            raise refusal(what, f"say where each one stands, as in `--order {first}` or `--order {second}`")
    return found, [_BY_INDICES] if any(len(by_order[norm]) != 1 for norm in norms) else []


def fold(chain: Chain, norm: Module, epsilon: float | None) -> None:
    tensors = {"weight": np.ones(chain.width), "bias": np.zeros(chain.width), **norm.tensors}
    mean, variance, scale, shift = (tensors[role] for role in ("mean", "variance", "weight", "bias"))
    if any(each.shape != (chain.width,) for each in (mean, variance, scale, shift)):
        raise refusal(f"the batch normalisation {quoted(norm.name)}: it does not fit {chain.width} values")
    if epsilon is None and variance.min() < _LEAST_VARIANCE:
        raise InputError(
            f"the batch normalisation {quoted(norm.name)} depends on its epsilon, which is not in the file",
            detail=f"its least variance is {variance.min():.2g}",
            hint=f"add `--epsilon {TORCH_EPSILON}` if the model left `eps` at PyTorch's default",
        )
    epsilon = TORCH_EPSILON if epsilon is None else epsilon
    chain.batch_norm(mean, variance + epsilon, scale, shift, norm.name)


def _options(count: int, sides: set[bool], layers: dict[str, Activation]) -> set[Position]:
    """Where there is no activation, its two sides are one."""
    if count == 0 or list(layers.values())[count - 1] == LINEAR:
        return {Position(count, activated=count == 0)}
    return {Position(count, activated) for activated in sides}


def _by_order(norm: str, layers: dict[str, Activation], stated: list[str], tensors: Tensors) -> set[Position]:
    if norm not in stated:
        return set()
    index = stated.index(norm)
    edges = [0, *(stated.index(layer) for layer in layers), len(stated)]
    count = sum(name in layers for name in stated[:index])
    start, end = edges[count : count + 2]
    if ACTIVATION in stated[start:end]:
        return _options(count, {ACTIVATION in stated[start:index]}, layers)
    # Named straight after its layer, it comes before the activation, unless an index lies between the two.
    is_apart = _index(norm) and _index(stated[start]) and _has_room(stated[start], norm, tensors)
    return _options(count, {False, True} if is_apart else {False}, layers)


def _by_indices(
    norms: list[str], layers: dict[str, Activation], tensors: Tensors
) -> dict[str, set[Position]]:
    """Where each could stand, if the model is an nn.Sequential with an index free for each activation."""
    names = list(layers)
    is_sequential = all(_is_in_sequential(name, tensors) for name in (*names, *norms))
    if not is_sequential or names != sorted(names, key=_index):
        return {}
    if any(layers[one] != LINEAR and not _has_room(one, two, tensors) for one, two in pairwise(names)):
        return {}
    options = {}
    for norm in norms:
        count = sum(_index(name) < _index(norm) for name in names)
        room_before = count > 0 and _has_room(names[count - 1], norm, tensors)
        # The last activation is often left to the loss, so it needs no index.
        room_after = count == len(names) or _has_room(norm, names[count], tensors)
        if count or not room_after:  # or an activation may follow it, before any layer
            options[norm] = _options(count, {room_before, not room_after}, layers)
    return options


def _is_in_sequential(name: str, tensors: Tensors) -> bool:
    """Whether it has only indices for a name, as `1` and `0.2` have."""
    own = name.partition(".")[2] if tensors.parts else name
    return bool(re.fullmatch(r"[0-9]+(\.[0-9]+)*", _WRAPPERS.sub("", own)))


def _index(name: str) -> tuple[int, ...]:
    """`blocks.1.0` is at (1, 0)."""
    return tuple(int(part) for part in name.split(".") if part.isdecimal())


def _has_room(first: str, last: str, tensors: Tensors) -> bool:
    """Whether a module without weights could stand between these two. Not every file lists such modules."""
    start, end = _index(first), _index(last)
    holder, dot, _ = first.rpartition(".")
    if holder == last.rpartition(".")[0]:
        between = (f"{holder}{dot}{index}" for index in range(start[-1] + 1, end[-1]))
    elif tensors.module_names:
        between = (name for name in tensors.module_names if start < _index(name) < end)
    else:
        return True
    weighted = {name.rpartition(".")[0] for name in tensors.arrays}
    return any(name not in weighted and not last.startswith(f"{name}.") for name in between)


def _example_order(
    norms: list[str], layers: list[str], stated: list[str], found: dict[str, Position], activated: bool
) -> str:
    """An --order with every batch normalisation in it, and those in doubt all on one side."""
    places = {
        norm: found.get(norm) or Position(_likely_count(norm, rank, layers, stated), activated)
        for rank, norm in enumerate(norms, 1)
    }
    words = [norm for norm in norms if places[norm].layers_before == 0]
    for count, layer in enumerate(layers, 1):
        before, after = ([norm for norm in norms if places[norm] == (count, side)] for side in (False, True))
        words += [layer, *before, *[ACTIVATION] * bool(before or after), *after]
    return ",".join(words)


def _likely_count(norm: str, rank: int, layers: list[str], stated: list[str]) -> int:
    """How many layers a batch normalisation seems to follow. This serves only for an example."""
    if norm in stated:
        return sum(name in layers for name in stated[: stated.index(norm)])
    holder = norm.rpartition(".")[0]
    if _index(norm) and (beside := [name for name in layers if name.rpartition(".")[0] == holder]):
        return layers.index(beside[0]) + sum(_index(name) < _index(norm) for name in beside)
    numbers = [re.findall(r"[0-9]+", name) for name in (norm, *layers)]  # bn2 goes with fc2
    if numbers[0] == ["0"] and ["0"] not in numbers[1:]:
        return 0
    return numbers.index(numbers[0], 1) if numbers[0] in numbers[1:] else min(rank, len(layers))
