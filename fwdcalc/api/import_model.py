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
from fwdcalc.importers.text.network import import_text
from fwdcalc.importers.weights.network import Choices
from fwdcalc.read.files import open_file


def import_model(
    model: str | PathLike[str] | BufferedReader,
    *,
    activation: str | None = None,
    weight_rows: WeightRows | None = None,
    order: str | None = None,
    epsilon: float | None = None,
    notation: str | None = None,
    output: Output = None,
    force: bool = False,
) -> Text:
    """Convert a framework's model, or weights in code or a printout. The `remarks` say what was read."""
    one_of("weight_rows", weight_rows, get_args(WeightRows))
    if not isinstance(model, str | PathLike | BufferedReader):
        raise InputError("the model must be the path of a file", hint="save it first, best as ONNX")
    source = model if isinstance(model, BufferedReader) else Path(model)
    path, shown_as = source if isinstance(source, Path) else Path("stdin"), notation_named(notation or "XW")
    choices = Choices(activation, weight_rows, order, epsilon)
    if isinstance(source, Path) and source.suffix.lower() not in models.TEXT_SUFFIXES:
        imported = models.import_model(source, choices)
    else:
        with open_file(source) if isinstance(source, Path) else nullcontext(source) as stream:
            imported = import_text(stream, str(path), choices, shown_as.samples_in if notation else None)
    network = imported.network._replace(notation=shown_as, name=path.stem)
    comments = [f"Imported from {path.name}.", *imported.remarks]
    text, arrays = network_files(network, comments, imported.layer_remarks, archive_beside(output))
    save_with_archive(text, arrays, output, [source, *imported.files], force, are_yaml=True)

    activations = ", ".join(str(layer.activation) for layer in network.layers)
    summary = f"Imported {' → '.join(map(str, network.sizes))}: {activations}."
    by_layer = (f"Layer {n}: {' '.join(lines)}" for n, lines in sorted(imported.layer_remarks.items()))
    return Text(text, (summary, *imported.remarks, *by_layer))
