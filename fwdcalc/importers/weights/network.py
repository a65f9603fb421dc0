"""Build a network from a file that holds only weights, and from the options that say the rest."""

import math
import re
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from fwdcalc.core.activations import Activation
from fwdcalc.core.notation import WeightRows
from fwdcalc.errors import InputError, counted, listed, quoted
from fwdcalc.importers.chain import Chain, Imported, refusal
from fwdcalc.importers.weights import batch_norms
from fwdcalc.importers.weights.batch_norms import ACTIVATION, TORCH_EPSILON, Position
from fwdcalc.importers.weights.names import (
    Module,
    Tensors,
    containers,
    known_modules,
    module_and_role,
    not_understood,
)
from fwdcalc.importers.weights.order import certain_layout, certain_order, refuse_skipped_layers
from fwdcalc.read.text.numbers import plain
from fwdcalc.read.text.sizes import parse_activation, parse_activations, split_activations

_POLICY_SPREAD = re.compile(r"log_?(std|sigma)", re.IGNORECASE)  # for drawing actions around the output


class Choices(NamedTuple):
    """The options of `import`."""

    activations: str | None = None
    weight_rows: WeightRows | None = None
    order: str | None = None
    epsilon: float | None = None  # of the batch normalisations


def assemble(tensors: Tensors, choices: Choices) -> Imported:
    modules = known_modules(tensors.arrays)
    stated = _stated_order(choices.order, modules, tensors, choices.weight_rows) if choices.order else []
    layers, norms, left_out = _network_modules(modules, stated, tensors)
    if not stated:
        layers = certain_order(layers, tensors, choices.weight_rows)
    weight_rows = certain_layout(layers, choices.weight_rows)
    refuse_skipped_layers(layers, [module for module in modules if module.is_dense], weight_rows)
    activations = _activations(choices.activations, layers)
    _ask_for_settings(choices.activations or "", tensors)
    _check_epsilon(choices.epsilon, norms)
    places, assumed = batch_norms.positions([norm.name for norm in norms], activations, stated, tensors)

    chain = Chain(len(layers[0].weights(weight_rows)))
    steps = []  # in words, for the user to check

    def normalise(position: Position) -> None:
        for norm in (norm for norm in norms if places[norm.name] == position):
            batch_norms.fold(chain, norm, choices.epsilon)
            steps.append(norm.name)

    normalise(Position(0, activated=True))
    for count, layer in enumerate(layers, 1):
        bias = layer.tensors["bias"].ravel() if "bias" in layer.tensors else None
        is_name = not layer.name.isdigit() and layer.name not in tensors.arrays
        chain.dense(layer.weights(weight_rows), bias, quoted(layer.name), layer.name if is_name else "")
        steps.append(layer.name)
        normalise(Position(count, activated=False))
        chain.activate(activations[layer.name])
        if norms:
            steps.append(activations[layer.name].name)
        normalise(Position(count, activated=True))

    remarks = [*tensors.remarks, "The activations were given with --activation."]
    if len(steps) > 1:
        remarks.append(f"The layers are, in order, {listed(steps, 40)}.")
    remarks += assumed
    if left_out:
        remarks.append(f"Left out, as no part of this network: {listed(left_out, 20)}.")
    if norms and choices.epsilon is None:
        remarks.append(f"The epsilon is PyTorch's default, {TORCH_EPSILON}; give --epsilon if `eps` was set.")
    row = "a neuron" if weight_rows == "neurons" else "an input"
    remarks.append(f"Each row of the model's W was read as {row}.")
    return chain.finish(remarks)


def _stated_order(order: str, modules: list[Module], tensors: Tensors, asked: WeightRows | None) -> list[str]:
    """The names in --order. A word is a layer's name, its weights' name, or what holds several layers."""
    by_word = {module.sources["weight"]: module.name for module in modules if module.is_dense}
    by_word |= {module.name: module.name for module in modules}
    names = []
    for word in (word.strip() for word in plain(order).split(",")):
        if word in by_word or word == ACTIVATION:
            names.append(by_word.get(word, word))
        elif inside := [module for module in modules if module.is_dense and word in containers(module.name)]:
            names += [module.name for module in certain_order(inside, tensors, asked)]
        elif others := [name for name in tensors.arrays if word in (name, *containers(name))]:
            raise not_understood(others, tensors.arrays)
        else:
            hint = f"the layers are {listed((module.name for module in modules), 30)}"
            raise InputError(f"--order names {quoted(word)}, which is not in the file", hint=hint)
    for name in names:
        if name != ACTIVATION and names.count(name) > 1:
            raise InputError(f"--order names {quoted(name)} twice", hint="name each layer once")
    return names


def _network_modules(
    modules: list[Module], stated: list[str], tensors: Tensors
) -> tuple[list[Module], list[Module], list[str]]:
    """The dense layers, the batch normalisations, and the names of what --order leaves out."""
    if tensors.parts and not stated:
        hint = f"pick one, as in `--order {tensors.parts[0]}`"
        raise InputError(f"this checkpoint holds several state dicts: {listed(tensors.parts)}", hint=hint)
    by_name = {module.name: module for module in modules}
    named = [by_name[name] for name in stated if name in by_name]
    layers = [module for module in (named if stated else modules) if module.is_dense]
    apart = _other_networks(layers, modules, tensors) if stated and layers else set()
    apart -= {source for module in named for source in module.sources.values()}
    owners = {source: module.name for module in modules for source in module.sources.values()}
    if unknown := [name for name in tensors.arrays if name not in owners and name not in apart]:
        raise not_understood(unknown, tensors.arrays)
    if not layers:
        raise refusal("a network with no dense layer's weights")

    every = ({module.name: module for module in named} | by_name).values()
    norms = [each for each in every if not each.is_dense and apart.isdisjoint(each.sources.values())]
    if ACTIVATION in stated and ACTIVATION not in by_name and not norms:
        message = f"`{ACTIVATION}` in --order places a batch normalisation, and there is none"
        raise InputError(message, hint="leave it out")
    left_out = dict.fromkeys(owners.get(name, name) for name in tensors.arrays if name in apart)
    return layers, norms, list(left_out)


def _other_networks(layers: list[Module], modules: list[Module], tensors: Tensors) -> set[str]:
    """The tensors that are no part of the network that these dense layers make."""
    ours = [layer.name for layer in layers]
    others = [module for module in modules if module.is_dense and module.name not in ours]
    theirs = [module.name for module in others]
    holders = {container for name in ours + theirs for container in containers(name)}
    own_names = (*ours, *(source for layer in layers for source in layer.sources.values()))
    inputs = layers[0].tensors["weight"].shape[layers[0].weight_rows == "neurons"]

    def is_apart(name: str) -> bool:
        if any(re.match(re.escape(own) + "($|[._/])", name) for own in own_names):
            return False  # fc1.scale and W1_mask change fc1 and W1
        if tensors.parts and not any(own.startswith(f"{name.partition('.')[0]}.") for own in ours):
            return True
        if _POLICY_SPREAD.search(name) or _kinship(name, theirs) > _kinship(name, ours):
            return True
        # A parameter of no layer is let go with the other networks, unless it could be scaling our inputs.
        is_loose = not module_and_role(name) and holders.issuperset(containers(name))
        return bool(others) and is_loose and tensors.arrays[name].size != inputs

    sources = {source for module in others for source in module.sources.values()}
    return sources | set(filter(is_apart, tensors.arrays))


def _kinship(name: str, layers: Iterable[str]) -> int:
    """The most leading words that it shares with a layer: `critic.norm` shares one with `critic.fc1`."""

    def shared(layer: str) -> int:
        pairs = zip(re.split(r"[._/]", name), re.split(r"[._/]", layer), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    return max(map(shared, layers), default=0)


def _activations(names: str | None, layers: list[Module]) -> dict[str, Activation]:
    """The activation of each layer. One name may not stand for all, since the last often differs."""
    if names is None or len(split_activations(names)) != len(layers):
        count = counted(len(layers), "layer")
        message = f"this file stores no activations, so name one for each of its {count}"
        hint = f"add, for example, `--activation {'relu,' * (len(layers) - 1)}linear`"
        raise InputError(message, detail=f"in order: {', '.join(layer.name for layer in layers)}", hint=hint)
    return dict(zip((layer.name for layer in layers), parse_activations(names, len(layers)), strict=True))


def _ask_for_settings(names: str, tensors: Tensors) -> None:
    """fwdcalc's default for a setting is PyTorch's, which would be silently wrong for another framework."""
    words = [word.strip() for word in split_activations(names)]
    defaults = {word: tensors.defaults.get(parse_activation(word).name) for word in words if ":" not in word}
    unset = {word: default for word, default in defaults.items() if default}
    for word, default in unset.items():
        example = ",".join(f"{each}:{unset[each].value}" if each in unset else each for each in words)
        message = f"this file does not store the slope of {quoted(word)}, and it has no one default"
        hint = f"give the model's, as in `--activation {example}`"
        raise InputError(message, detail=default.cases, hint=hint)


def _check_epsilon(epsilon: float | None, norms: list[Module]) -> None:
    if epsilon is not None and not norms:
        raise InputError("--epsilon is for batch normalisation, and there is none", hint="leave it out")
    if epsilon is not None and not 0 <= epsilon < math.inf:
        hint = f"give the model's `eps`, such as {TORCH_EPSILON}"
        raise InputError(f"--epsilon cannot be {epsilon}", hint=hint)
