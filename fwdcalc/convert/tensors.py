"""A network from bare tensors. Their layout and order are worked out, or else asked for."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple, get_args

import numpy as np

from fwdcalc.convert.chain import Chain, Imported, refusal
from fwdcalc.convert.tensor_names import Module, modules_of
from fwdcalc.core.arrays import Array
from fwdcalc.core.network import WeightRows
from fwdcalc.errors import InputError, counted, listed, quoted
from fwdcalc.read.architecture import parse_activations

TORCH_EPSILON = 1e-5  # a state dict does not store its batch normalisation's
_MOST_TO_SORT = 9  # layers whose every order is tried


class Tensors(NamedTuple):
    arrays: dict[str, Array]
    ordered: bool  # whether the file keeps the order in which they were saved
    remarks: tuple[str, ...] = ()


class Choices(NamedTuple):
    """What the user has said that such a file does not."""

    activations: str | None = None
    weight_rows: WeightRows | None = None
    order: str | None = None


class _Reading(NamedTuple):
    weight_rows: WeightRows
    layers: list[Module]
    basis: str  # where the order comes from


def assemble(tensors: Tensors, choices: Choices) -> Imported:
    modules = modules_of(tensors.arrays)
    if not any(module.is_dense for module in modules):
        raise refusal("a file with no dense layer's weights")
    stated = _stated_order(modules, choices.order) if choices.order else None
    weight_rows, layers, basis = _only_reading(
        stated or modules, choices.weight_rows, bool(stated), tensors.ordered
    )
    shapes = [layer.weights(weight_rows).shape for layer in layers]
    if choices.activations is None or choices.activations.count(",") + 1 != len(layers):
        example = ",".join(["relu"] * (len(layers) - 1) + ["linear"])
        raise InputError(
            f"this file stores no activations, so name one for each of its {counted(len(layers), 'layer')}",
            detail=", ".join(
                f"{layer.name or 'W'}: {a} → {b}" for layer, (a, b) in zip(layers, shapes, strict=True)
            ),
            hint=f"add, for example, `--activation {example}`",
        )

    before, after = _batch_norms(stated or modules, layers, bool(stated))
    chain = Chain(shapes[0][0])
    for layer, activation in zip(layers, parse_activations(choices.activations, len(layers)), strict=True):
        _fold(chain, before.get(layer.name))
        bias = layer.tensors["bias"].ravel() if "bias" in layer.tensors else None
        chain.dense(
            layer.weights(weight_rows), bias, quoted(layer.name), "" if layer.name.isdigit() else layer.name
        )
        _fold(chain, after.get(layer.name))
        chain.activate(activation)
    remarks = [*tensors.remarks, "The activations were given with --activation."]
    remarks += [f"The order of the layers is {basis}: {listed((each.name for each in layers), 20)}."] * (
        len(layers) > 1
    )
    remarks += ["The file has a neuron in each row of W, so each W is transposed here."] * (
        weight_rows == "neurons"
    )
    return chain.finish(remarks)


def _stated_order(modules: list[Module], order: str) -> list[Module]:
    """Each word is a layer's name, or the name of its weights."""
    by_name = {module.name: module for module in modules}
    words = [word.strip() for word in order.split(",")]
    names = [word if word in by_name else re.sub(r"\.weight$|^[Ww]_?", "", word) for word in words]
    dense = {module.name for module in modules if module.is_dense}
    if len(set(names)) < len(names) or not dense <= set(names) <= by_name.keys():
        raise InputError("--order must name each layer once", hint=f"the layers are {listed(by_name, 30)}")
    if len(names) < len(modules):
        raise _unplaced(next(module for module in modules if module.name not in names))
    return [by_name[name] for name in names]


def _only_reading(modules: list[Module], asked: WeightRows | None, stated: bool, ordered: bool) -> _Reading:
    dense = [module for module in modules if module.is_dense]
    signs = {module.weight_rows for module in dense if module.weight_rows}
    layouts = [asked] if asked else list(signs) if len(signs) == 1 else list(get_args(WeightRows))
    numbered = len({re.sub(r"[0-9]+", "", module.name) for module in dense}) == 1
    by_number = sorted(dense, key=lambda module: [int(each) for each in re.findall(r"[0-9]+", module.name)])

    preferred = (
        [(dense, "as given with --order")] if stated else [(by_number, "that of their numbers")] * numbered
    )
    preferred = preferred or [(dense, "that in which they were saved")] * ordered
    readings = [_Reading(rows, *each) for each in preferred for rows in layouts if _fits(each[0], rows)]
    if not readings and not stated and not numbered and len(dense) <= _MOST_TO_SORT:
        found = ((rows, order) for rows in layouts for order in islice(_orders([], dense, rows), 2))
        readings = [_Reading(rows, order, "the only one that their shapes allow") for rows, order in found]
    if len(readings) == 1:
        return readings[0]

    shapes = listed((f"{module.name or 'W'} {module.tensors['weight'].shape}" for module in dense), 20)
    if len({reading.weight_rows for reading in readings}) > 1:
        hint = "add `--weight-rows neurons` if each row is a neuron, as in PyTorch; or `--weight-rows inputs`"
        raise InputError("these weights fit either way round", detail=shapes, hint=hint)
    hint = f"give the order, as in `--order {','.join(module.name for module in by_number)}`"
    if readings or (len(dense) > _MOST_TO_SORT and not numbered and not stated):
        raise InputError("the order of these layers cannot be known", detail=shapes, hint=hint)
    raise InputError(
        "these weights and biases do not form a chain", detail=shapes, hint=f"{hint}, or --weight-rows"
    )


def _fits(layers: Sequence[Module], weight_rows: WeightRows) -> bool:
    shapes = [layer.weights(weight_rows).shape for layer in layers]
    biases = (layer.tensors["bias"].size if "bias" in layer.tensors else None for layer in layers)
    return all(before[1] == after[0] for before, after in pairwise(shapes)) and all(
        size in (None, shape[1]) for size, shape in zip(biases, shapes, strict=True)
    )


def _orders(placed: list[Module], rest: list[Module], weight_rows: WeightRows) -> Iterator[list[Module]]:
    if not rest:
        yield placed
    for index, module in enumerate(rest):
        if _fits([*placed[-1:], module], weight_rows):
            yield from _orders([*placed, module], rest[:index] + rest[index + 1 :], weight_rows)


def _batch_norms(
    modules: list[Module], layers: list[Module], stated: bool
) -> tuple[dict[str, Module], dict[str, Module]]:
    """Those directly before a layer, and those directly after one, by that layer's name.

    Only --order, or the numbers of an nn.Sequential, can say on which side of an activation one stands.
    """
    before: dict[str, Module] = {}
    after: dict[str, Module] = {}
    names = [layer.name for layer in layers]
    for position, module in enumerate(modules):
        if module.is_dense:
            continue
        previous = following = None
        if stated:
            previous, following = (modules[position - 1].name, None) if position else (None, names[0])
        elif numbered := re.fullmatch(r"(.*\.)?([0-9]+)", module.name):
            previous, following = (f"{numbered[1] or ''}{int(numbered[2]) + step}" for step in (-1, 1))
        if previous in names:
            after[previous] = module
        elif following in names:
            before[following] = module
        else:
            raise _unplaced(module)
    return before, after


def _unplaced(module: Module) -> InputError:
    return refusal(
        f"the batch normalisation {quoted(module.name)}: it could come before or after an activation",
        "if before, name it after its layer, as in `--order fc1,bn1,fc2`; or export the model to ONNX",
    )


def _fold(chain: Chain, module: Module | None) -> None:
    if module is None:
        return
    tensors = {"weight": np.ones(chain.width), "bias": np.zeros(chain.width), **module.tensors}
    mean, variance, scale, shift = (tensors[role] for role in ("mean", "variance", "weight", "bias"))
    if any(each.shape != (chain.width,) for each in (mean, variance, scale, shift)):
        raise refusal(f"the batch normalisation {quoted(module.name)}: it does not fit {chain.width} values")
    name = f"{module.name}, with PyTorch's default epsilon of {TORCH_EPSILON}"
    chain.batch_norm(mean, variance + TORCH_EPSILON, scale, shift, name)
