"""The network that some code computes, with its inputs and its notation."""

import re
from itertools import takewhile

import numpy as np

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Vector
from fwdcalc.core.notation import Notation
from fwdcalc.errors import InputError, Place, abridged, counted, listed, quoted
from fwdcalc.importers.chain import Chain, Imported
from fwdcalc.importers.code.grid import SumGrid
from fwdcalc.importers.code.inputs import before_scaling
from fwdcalc.importers.code.layers import without_constant
from fwdcalc.importers.code.passes import passes_in
from fwdcalc.importers.code.probes import Run
from fwdcalc.importers.code.sums import Site
from fwdcalc.importers.code.tape import Event, Tape


@np.errstate(all="ignore")
def recovered(run: Run, stated: list[Activation]) -> Imported:
    """Of the code's passes, the one with the most weights."""
    run(tape := Tape())
    passes = passes_in(tape, run, stated)
    found, inputs = max(passes, key=lambda each: sum(layer.parameters for layer in each[0].layers))
    layers, (first, *later) = list(found.layers), found.grids
    if found.is_reversible:
        place, hint = Place("", first.first.site.line), "call the weights W and the inputs X"
        raise InputError("either factor of the first product could be the weights", place, hint=hint)
    for at in (0, -1) if later and len(later[0].weights) > layers[1].inputs else ():
        if abs(later[0].inputs[0, at]) == 1 and (inputs[:, at] == later[0].inputs[0, at]).all():
            inputs, layers[0] = without_constant(inputs, layers[0], at)  # as the next layer has one
            break
    chain = Chain(inputs.shape[1])
    site, keys = first.first.site, takewhile(lambda key: key not in first.cells, tape.events)
    earlier = (*tape.earlier, *map(tape.events.__getitem__, keys))
    before = (each for each in earlier if not _is_part_of_a_sum(each, site))
    inputs, changed_at = before_scaling(inputs, before, chain)
    for layer, grid in zip(layers, found.grids, strict=True):
        if grid.first.operation == "batch_norm":
            chain.rescale("a batch normalisation", factor=layer.weights.diagonal(), shift=layer.bias)
        else:
            chain.dense(layer.weights, layer.bias, "a layer")
        chain.activate(layer.activation)

    source = f"{quoted(site.texts[first.side])} on {site.name}" if site.texts else site.name
    notation, others = _notation(first), {each.site.name: 0 for each, _ in passes if each is not found}
    remarks = [
        f"Its notation is {notation.short_name}, with {counted(len(inputs), 'sample')} from {source}.",
        f"It reproduces {found.site.name}, where {_row(inputs[0])} gives {_row(found.output[0])}.",
        *[f"The network lacks what {changed_at} does to the inputs first."] * bool(changed_at),
        *["This is the first pass, before any training."] * found.is_trained,
        *[f"It leaves out the other passes, which are no larger: {listed(others)}."] * bool(others),
    ]
    imported = chain.finish(remarks)
    return imported._replace(network=imported.network._replace(inputs=inputs, notation=notation))


def _is_part_of_a_sum(event: Event, product: Site) -> bool:
    is_running_total = event.kind == "add" and event.site.line == product.line and not event.result.ndim
    return is_running_total or (event.kind, event.site) == ("mul", product)


def _notation(grid: SumGrid) -> Notation:
    operation, texts = grid.first.operation, grid.first.site.texts
    if not texts:
        return Notation("neurons", "rows")
    is_turned = bool(re.search(r"\.T\b|\.t\(\)|transpose\(|\[:,", texts[1 - grid.side]))
    if operation == "mul" or len(grid.cells) > 1:  # a loop takes a row of W, unless it says otherwise
        return Notation("inputs" if is_turned else "neurons", "rows")
    return Notation("neurons" if is_turned != grid.side else "inputs", "columns" if grid.side else "rows")


def _row(values: Vector) -> str:
    return f"[{abridged([f'{value:.6g}' for value in values[:5]], ', ')}]"
