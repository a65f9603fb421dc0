"""Read --order, which may pick one network out of several, and check that nothing of that one is left out."""

import re
from collections.abc import Iterable
from itertools import takewhile

from fwdcalc.core.notation import WeightRows
from fwdcalc.errors import InputError, listed, quoted
from fwdcalc.importers.weights.names import Module, containers, module_and_role, not_understood
from fwdcalc.importers.weights.order import certain_order
from fwdcalc.importers.weights.tensors import Tensors

ACTIVATION = "activation"  # in --order, where one stands beside a batch normalisation
_POLICY_SPREAD = re.compile(r"log_?(std|sigma)", re.IGNORECASE)  # for drawing actions around the output


def stated_order(order: str, modules: list[Module], tensors: Tensors, asked: WeightRows | None) -> list[str]:
    """The names in --order. A word is a layer's name, its weights' name, or what holds several layers."""
    by_word = {module.sources["weight"]: module.name for module in modules if module.is_dense}
    by_word |= {module.name: module.name for module in modules}
    names = []
    for word in (word.strip() for word in order.split(",")):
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


def other_networks(layers: list[Module], modules: list[Module], tensors: Tensors) -> set[str]:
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
