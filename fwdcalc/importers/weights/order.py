"""Find the order and layout of bare weights by trying every chain, and ask unless just one fits."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import get_args

from fwdcalc.core.notation import Notation, WeightRows
from fwdcalc.errors import InputError, counted, listed, quoted
from fwdcalc.importers.weights.names import Module, Tensors

_MAX_TRIES = 200_000  # of a layer in a place; past this the order counts as unknown
_SAYS_DENSE = re.compile(r"(?<![a-z])(fc|lin|linear|dense)[_.]?[0-9]*$", re.IGNORECASE)
_TO_ITSELF = re.compile(r"(.*[./_])?([a-z]+)(2|_to_)?\2", re.IGNORECASE)  # hh, h2h, hidden_to_hidden

Stretch = list[Module]  # layers that are known to come in this order, though others may come between them


def certain_order(dense: list[Module], tensors: Tensors, asked: WeightRows | None) -> list[Module]:
    """The layers from first to last, if the file leaves no doubt of it."""
    if tensors.order_from == "saving":
        return dense
    families = _families(dense)
    _ask_whether_dense(families)
    alone = [[module] for module in dense]
    runs = _counting_up(families) if tensors.order_from == "names" else alone
    layouts = _layouts(dense, asked)
    chains = [(rows, order) for rows in layouts for order in _two_chains(runs, rows)]
    if not chains:
        for rows in layouts:
            for order in _two_chains(alone, rows):  # the shapes fit, but against the numbers
                raise _unknown_order(order)
        raise _no_chain([layer for family in families for layer in family], layouts)

    rows, order = chains[0]
    if any(_names(other) != _names(order) for _, other in chains):
        raise _either_way(dense) if len(chains) == len(dict(chains)) else _unknown_order(order)
    # A model may define its layers in any order, so the order saved proves nothing. But it can raise a doubt.
    was_sorted = list(tensors.arrays) == sorted(tensors.arrays)
    if not was_sorted and _names(dense) != _names(order) and _fits(dense, rows):
        raise _unknown_order(dense)
    # Numbers that another layer breaks into, as in dec1, encoder, dec2, may well count down.
    if any(not _is_unbroken(run, order) for run in runs) and len(_two_chains(alone, rows)) > 1:
        raise _unknown_order(order)
    # Two stacks that each take the network's inputs may be two networks, as an actor and its critic are.
    widths = [len(family[0].weights(rows)) for family in families if len(family) > 1]
    if widths.count(len(order[0].weights(rows))) > 1:
        raise _unknown_order(order)
    return order


def certain_layout(order: list[Module], asked: WeightRows | None) -> WeightRows:
    """The one layout in which these layers form a chain."""
    fitting = [rows for rows in _layouts(order, asked) if _fits(order, rows)]
    if len(fitting) != 1:
        raise _either_way(order) if fitting else _no_chain(order, _layouts(order, asked))
    return fitting[0]


def refuse_skipped_layers(order: list[Module], dense: list[Module], rows: WeightRows) -> None:
    """--order may leave out another network, but not a layer whose number and shape put it in this one."""
    neighbours = set(pairwise(_names(order)))
    for family in _families(dense):
        picked = [index for index, module in enumerate(family) if any(module is layer for layer in order)]
        for start, end in pairwise(picked):
            stretch = family[start : end + 1]
            if end > start + 1 and (stretch[0].name, stretch[-1].name) in neighbours and _fits(stretch, rows):
                hint = "name each layer of the network"
                raise InputError(f"--order skips {quoted(stretch[1].name)}", hint=hint)


def _families(dense: list[Module]) -> list[list[Module]]:
    """Layers whose names differ only in their numbers, such as fc2 and fc10, sorted by those."""
    families = defaultdict(list)
    for module in dense:
        families[re.sub(r"[0-9]+", "#", module.name)].append(module)
    return [sorted(family, key=_numbers) for family in families.values()]


def _numbers(module: Module) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", module.name)]


def _counting_up(families: list[list[Module]]) -> list[Stretch]:
    """An nn.Sequential counts up, as does a lone family. Of two, one may not: enc1, enc2, dec2, dec1."""
    runs = [family for family in families if _is_sequential(family) or not _numbers(family[0])]
    others = [family for family in families if not _is_sequential(family) and _numbers(family[0])]
    return runs + (others if len(others) == 1 else [[module] for family in others for module in family])


def _is_sequential(family: list[Module]) -> bool:
    """Its indices skip the activations, which an nn.ModuleList of layers would not hold."""
    indexed = family[0].name.rpartition(".")[2].isdigit()
    return indexed and any(_numbers(two)[-1] > _numbers(one)[-1] + 1 for one, two in pairwise(family))


def _ask_whether_dense(families: list[list[Module]]) -> None:
    for family in families:
        for module in family:
            if other := _other_reading(module, family):
                example = ",".join(_names([layer for layers in families for layer in layers]))
                message = f"{quoted(module.sources['weight'])} could be a dense layer's weights, or {other}"
                hint = f"if it is a dense layer, name each one, first to last, as in `--order {example}`"
                raise InputError(message, hint=hint)


def _other_reading(module: Module, family: list[Module]) -> str:
    """What else would be saved under the same names, with the same shapes."""
    rows, columns = module.tensors["weight"].shape
    if rows == columns and _TO_ITSELF.fullmatch(module.name) and not _SAYS_DENSE.search(module.name):
        return "a recurrent layer's"
    if "bias" in module.tensors or _SAYS_DENSE.search(module.name):
        return ""
    if module.is_pytorch:
        # An embedding comes first, and hands on one of its rows for each token.
        feeds_next = len(family) == 1 or family[1].tensors["weight"].shape[1] % columns == 0
        return "an embedding's, since it has no bias" if module is family[0] and feeds_next else ""
    is_known = module.name.isdigit() or module.name in ("W", "w", "weights") or module.weight_rows
    return "" if is_known else "another kind of matrix, since it has no bias"


def _layouts(dense: list[Module], asked: WeightRows | None) -> list[WeightRows]:
    signs = {module.weight_rows for module in dense if module.weight_rows}
    return [asked] if asked else list(signs) if len(signs) == 1 else list(get_args(WeightRows))


def _two_chains(runs: list[Stretch], rows: WeightRows) -> list[list[Module]]:
    """A depth-first search for orders whose shapes fit. A second one is enough to show doubt."""
    found: list[list[Module]] = []
    stack: list[tuple[list[Module], list[Stretch]]] = [([], runs)]
    tries = 0
    while stack and len(found) < 2:
        placed, left = stack.pop()
        if not left:
            found.append(placed)
        if (tries := tries + len(left)) > _MAX_TRIES:
            raise _unknown_order([module for run in runs for module in run])
        for index, (first, *rest) in reversed(list(enumerate(left))):
            if _fits([*placed[-1:], first], rows):
                stack.append(([*placed, first], left[:index] + ([rest] if rest else []) + left[index + 1 :]))
    return found


def _fits(layers: Sequence[Module], rows: WeightRows) -> bool:
    return not _misfits(layers, rows)


def _misfits(layers: Sequence[Module], rows: WeightRows) -> list[tuple[str, str]]:
    """A message and a hint for each bias, and each layer's weights, that do not fit."""

    def shaped(layer: Module, role: str) -> str:
        return f"{layer.sources[role]} {layer.tensors[role].shape}"

    found = []
    for before, layer in pairwise([None, *layers]):
        assert layer
        inputs, neurons = layer.weights(rows).shape
        if before and (given := before.weights(rows).shape[1]) != inputs:
            takes, gives = f"weights for {counted(inputs, 'input')}", counted(given, "value")
            message = f"{shaped(layer, 'weight')} has {takes}, but {shaped(before, 'weight')} gives {gives}"
            found.append((message, f"give each of its neurons {counted(given, 'weight')}"))
        if "bias" in layer.tensors and (size := layer.tensors["bias"].size) != neurons:
            has, wants = counted(size, "bias", "biases"), counted(neurons, "neuron")
            message = f"{shaped(layer, 'bias')} has {has}, but {shaped(layer, 'weight')} has {wants}"
            found.append((message, f"give {counted(neurons, 'bias', 'biases')}, one for each neuron"))
    return found


def _is_unbroken(run: Stretch, order: list[Module]) -> bool:
    names = _names(order)
    return names.index(run[-1].name) - names.index(run[0].name) == len(run) - 1


def _names(modules: list[Module]) -> list[str]:
    return [module.name for module in modules]


def _shapes(dense: list[Module]) -> str:
    return listed((f"{module.name} {module.tensors['weight'].shape}" for module in dense), 20)


def _unknown_order(example: list[Module]) -> InputError:
    hint = f"name them as they are called, first to last, as in `--order {','.join(_names(example))}`"
    return InputError("the order of these layers cannot be known", detail=_shapes(example), hint=hint)


def _either_way(dense: list[Module]) -> InputError:
    hint = "add `--weight-rows neurons` if each row is a neuron, as in PyTorch; or `--weight-rows inputs`"
    return InputError("these weights fit either way round", detail=_shapes(dense), hint=hint)


def _no_chain(dense: list[Module], layouts: list[WeightRows]) -> InputError:
    """The first two shapes that do not fit, in the layout where the fewest do not."""
    rows = min(layouts, key=lambda rows: len(_misfits(dense, rows)))
    (message, hint), (other, _) = _misfits(dense, rows)[0], Notation(rows).other_weight_rows
    if len(layouts) == 1 and _fits(dense, other):
        of_pytorch = "nn.Linear(inputs, neurons) needs (neurons, inputs)"
        need = of_pytorch if dense[0].is_pytorch else "the rest fits the other way"
        hint = f"{need}: transpose the weights, or add `--weight-rows {other}`"
    elif len(_families(dense)) > 1:
        hint += "; if the file holds more than one network, name the layers of one with --order"
    return InputError(message, detail=_shapes(dense), hint=hint)
