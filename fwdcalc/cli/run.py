"""`fwdcalc run`."""

from typing import Annotated

import typer

from fwdcalc.api.run import run
from fwdcalc.cli import options
from fwdcalc.cli.options import keywords, option
from fwdcalc.cli.streams import emit_pass


def command(
    context: typer.Context,
    net: options.NetworkName = None,
    loop: options.Loop = False,
    get: Annotated[
        str | None, option("--get", "NAME", "Print only X, W1, Z1, A1, output, class, ...")
    ] = None,
    sample: options.SampleNumber = None,
    neuron: options.NeuronNumber = None,
    precision: options.Precision = None,
    full: options.Full = False,
    format: Annotated[str | None, option("--format", "FORMAT", "table, csv, json or npy.")] = None,
    output: options.OutputFile = None,
    inputs: options.InputRows = None,
    columns: options.Columns = None,
    drop: options.Drop = None,
    samples_in: options.SampleLayout = None,
    notation: options.NotationName = None,
    set: options.Set = None,
    loss: options.LossName = None,
    targets: options.TargetsText = None,
) -> None:
    """Show every layer's X @ W, bias, Z and A, with their shapes.

    Example: fwdcalc run two-layer --input '1,2;3,4' --loop
    """
    emit_pass(run(**keywords(context)), output)
