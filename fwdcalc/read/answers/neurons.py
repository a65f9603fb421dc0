"""A neuron's name may head two values on one line, as in `h1: -0.5 -> 0`. They are its z and its a."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from fwdcalc.core.steps import A, Quantity, Z
from fwdcalc.read.answers.cells import Cells
from fwdcalc.read.answers.naming import Group
from fwdcalc.read.answers.results import Stated


def with_sums_apart(cells: Cells, groups: Sequence[Group]) -> Iterator[Group]:
    """The groups, with each such z in one of its own."""
    lines = defaultdict(list)
    for group in groups if cells.sought else ():
        for result in group.results:
            lines[result.answer.line].append(Group(group.label, group.section, [result]))
    pairs = (sorted(line, key=_is_a_sum, reverse=True) for line in lines.values() if len(line) == 2)
    sums = {z.results[0] for z, a in pairs if _are_z_and_a(cells, z, a)}  # the sum may come after its a
    for group in groups:
        of_sums = group.label | {"step": Z}
        parts = (Group(of_sums if r in sums else group.label, group.section, [r]) for r in group.results)
        yield from [group] if sums.isdisjoint(group.results) else parts


def _are_z_and_a(cells: Cells, first: Group, second: Group) -> bool:
    (z,), (a,), label, network = first.results, second.results, first.label, cells.trace.network
    layer, neuron = label.get("layer", 0), label.get("named") or label.get("neuron")
    if layer not in network.numbers or first.is_firm or "column" in label:
        return False
    is_named = label.get("is_a_neuron") or (label.get("step") is A and network.width(layer) == 1)
    is_the_same = all(label.get(key) == each for key, each in second.label.items() if key != "is_loose")
    is_a_list = label is second.label and z.row == a.row and a.is_stated and not z.compared_with
    if is_a_list or not (is_named and is_the_same) or label.get("step", A) is not A:
        return False
    follows = abs(network.layers[layer - 1].activation(np.array([[z.value]])).item() - a.value) < 0.0051
    is_z, is_a = (_agrees(cells, Quantity(step, layer), neuron or 1, z) for step in (Z, A))
    return bool(_is_a_sum(first) or (is_z and a.is_stated) or (follows and (is_z or not is_a)))


def _is_a_sum(group: Group) -> bool:
    return any(result.compared_with or result.is_a_sum for result in group.results)


def _agrees(cells: Cells, quantity: Quantity, neuron: int, result: Stated) -> bool:
    return any(cells.agreement(cell, result) for cell in cells.of(quantity) if cell[2] == neuron - 1)
