"""Build a network from a file that holds only weights, and from the options that say the rest."""

import math
from typing import NamedTuple

from fwdcalc.core.activations import Activation
from fwdcalc.core.notation import WeightRows
from fwdcalc.errors import InputError, counted, listed, quoted
from fwdcalc.importers.chain import Chain, Imported, refusal
from fwdcalc.importers.weights import batch_norms
from fwdcalc.importers.weights.batch_norms import TORCH_EPSILON, Position
from fwdcalc.importers.weights.names import Module, known_modules, not_understood
from fwdcalc.importers.weights.order import certain_layout, certain_order, refuse_skipped_layers
from fwdcalc.importers.weights.picking import ACTIVATION, other_networks, stated_order
from fwdcalc.importers.weights.tensors import Tensors
from fwdcalc.read.text.sizes import parse_activation, parse_activations, split_activations


class Choices(NamedTuple):
    """The options of `import`."""

    activations: str | None = None
    weight_rows: WeightRows | None = None
    order: str | None = None
    epsilon: float | None = None  # of the batch normalisations


def assemble(tensors: Tensors, choices: Choices) -> Imported:
    modules = known_modules(tensors.arrays)
    stated = stated_order(choices.order, modules, tensors, choices.weight_rows) if choices.order else []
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
    apart = other_networks(layers, modules, tensors) if stated and layers else set()
    apart -= {source for module in named for source in module.sources.values()}
    owners = {source: module.name for module in modules for source in module.sources.values()}
    if unknown := [name for name in tensors.arrays if name not in owners and name not in apart]:
        raise not_understood(unknown, tensors.arrays)
    if not layers:
        raise refusal("a network with no dense layer's weights")

    norms = [
        module
        for module in ({module.name: module for module in named} | by_name).values()
        if not module.is_dense and apart.isdisjoint(module.sources.values())
    ]
    if ACTIVATION in stated and ACTIVATION not in by_name and not norms:
        message = f"`{ACTIVATION}` in --order places a batch normalisation, and there is none"
        raise InputError(message, hint="leave it out")
    left_out = dict.fromkeys(owners.get(name, name) for name in tensors.arrays if name in apart)
    return layers, norms, list(left_out)


def _activations(names: str | None, layers: list[Module]) -> dict[str, Activation]:
    """The activation of each layer. One name may not stand for all, since the last often differs."""
    if names is None or names.count(",") + 1 != len(layers):
        raise InputError(
            f"this file stores no activations, so name one for each of its {counted(len(layers), 'layer')}",
            detail=f"in order: {', '.join(layer.name for layer in layers)}",
            hint=f"add, for example, `--activation {'relu,' * (len(layers) - 1)}linear`",
        )
    return dict(zip((layer.name for layer in layers), parse_activations(names, len(layers)), strict=True))


def _ask_for_settings(names: str, tensors: Tensors) -> None:
    """fwdcalc's default for a setting is PyTorch's, which would be silently wrong for another framework."""
    words = split_activations(names)
    defaults = [None if ":" in word else tensors.defaults.get(parse_activation(word).name) for word in words]
    for word, default in zip(words, defaults, strict=True):
        if default:
            pairs = zip(words, defaults, strict=True)
            example = ",".join(f"{each.strip()}:{own.value}" if own else each.strip() for each, own in pairs)
            raise InputError(
                f"this file does not store the slope of {quoted(word.strip())}, and it has no one default",
                detail=default.cases,
                hint=f"give the model's, as in `--activation {example}`",
            )


def _check_epsilon(epsilon: float | None, norms: list[Module]) -> None:
    if epsilon is not None and not norms:
        raise InputError("--epsilon is for batch normalisation, and there is none", hint="leave it out")
    if epsilon is not None and not 0 <= epsilon < math.inf:
        hint = f"give the model's `eps`, such as {TORCH_EPSILON}"
        raise InputError(f"--epsilon cannot be {epsilon}", hint=hint)
