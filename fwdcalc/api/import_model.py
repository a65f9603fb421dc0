"""`import_model`: a network file from a framework's model."""

from contextlib import nullcontext
from io import BufferedReader
from os import PathLike
from pathlib import Path
from typing import get_args

from fwdcalc.api.arguments import one_of
from fwdcalc.api.result import Output, Text
from fwdcalc.api.saving import archive_beside, save_with_archive
from fwdcalc.core.notation import WeightRows, notation_named
from fwdcalc.errors import InputError
from fwdcalc.exporters.network_file import network_files
from fwdcalc.importers import models
from fwdcalc.importers.code.process import import_script
from fwdcalc.importers.text.network import import_text
from fwdcalc.importers.text.pasted import Pasted
from fwdcalc.importers.weights.network import Choices
from fwdcalc.read.documents import plain_text
from fwdcalc.read.examples import SCRIPT_SUFFIXES
from fwdcalc.read.files import MEGABYTE, open_file, read_limited


def import_model(
    model: str | PathLike[str] | BufferedReader,
    *,
    activation: str | None = None,
    weight_rows: WeightRows | None = None,
    order: str | None = None,
    epsilon: float | None = None,
    execute: bool = False,
    weights_only: bool = False,
    notation: str | None = None,
    output: Output = None,
    force: bool = False,
) -> Text:
    """Convert a framework's model, a script, or pasted weights. The `remarks` say what was read.

    With `execute`, the script is run, and can do whatever you can.
    """
    one_of("weight_rows", weight_rows, get_args(WeightRows))
    if not isinstance(model, str | PathLike | BufferedReader):
        raise InputError("the model must be a file's path", hint="for one in memory, use `load(model)`")
    source = model if isinstance(model, BufferedReader) else Path(model)
    path, shown_as = source if isinstance(source, Path) else Path("stdin"), notation_named(notation or "XW")
    choices = Choices(activation, weight_rows, order, epsilon)
    if execute and (weights_only or path.suffix.lower() not in SCRIPT_SUFFIXES):
        why = "cannot go with --weights-only" if weights_only else "runs only a .py or .ipynb file"
        raise InputError(f"--execute {why}")
    if isinstance(source, Path) and source.suffix.lower() not in (*SCRIPT_SUFFIXES, *models.TEXT_SUFFIXES):
        imported = models.import_model(source, choices)
    else:
        with open_file(source) if isinstance(source, Path) else nullcontext(source) as stream:
            data = read_limited(stream, str(path), (20 if path.suffix.lower() == ".ipynb" else 2) * MEGABYTE)
        pasted = Pasted(plain_text(data, str(path)), str(path))
        if execute:
            imported = import_script(pasted, choices)
        else:
            imported = import_text(pasted, choices, shown_as.samples_in if notation else None, weights_only)
    shown_as = shown_as if notation else imported.network.notation
    network = imported.network._replace(notation=shown_as, name=path.stem)
    comments = [f"Imported from {path.name}.", *imported.remarks]
    text, arrays = network_files(network, comments, imported.layer_remarks, archive_beside(output))
    save_with_archive(text, arrays, output, [source, *imported.files], force, are_yaml=True)

    activations = ", ".join(str(layer.activation) for layer in network.layers)
    summary = f"Imported {' → '.join(map(str, network.sizes))}: {activations}."
    by_layer = (f"Layer {n}: {' '.join(lines)}" for n, lines in sorted(imported.layer_remarks.items()))
    return Text(text, (summary, *imported.remarks, *by_layer), network)
