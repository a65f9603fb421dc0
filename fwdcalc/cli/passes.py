"""The commands that show a pass: `run` and `explain`."""

from typing import Annotated

import typer

import fwdcalc
from fwdcalc.cli import options
from fwdcalc.cli.options import keywords, option
from fwdcalc.cli.streams import emit_pass


def run(
    context: typer.Context,
    net: options.NetworkName = None,
    loop: options.Loop = False,
    get: Annotated[str | None, option("--get", "NAME", "Print only X, W1, Z1, output, class, ...")] = None,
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
    backward: options.BackwardFlag = False,
    learning_rate: options.LearningRate = None,
) -> None:
    """Show every layer's X @ W, bias, Z and A, with their shapes.

    Example: fwdcalc run two-layer --input '1,2;3,4' --loop
    """
    emit_pass(fwdcalc.run(**keywords(context)), output)


def explain(
    context: typer.Context,
    net: options.NetworkName = None,
    sample: options.SampleNumber = None,
    layer: Annotated[int | None, option("--layer", "N", "Only this layer.")] = None,
    neuron: options.NeuronNumber = None,
    round: Annotated[int | None, option("--round", "N", "Keep N decimals of Z and A, as on paper.")] = None,
    loop: options.Loop = False,
    precision: options.Precision = None,
    full: options.Full = False,
    format: Annotated[str | None, option("--format", "FORMAT", "terminal, markdown, latex or html.")] = None,
    output: options.OutputFile = None,
    inputs: options.InputRows = None,
    columns: options.Columns = None,
    drop: options.Drop = None,
    samples_in: options.SampleLayout = None,
    notation: options.NotationName = None,
    set: options.Set = None,
    loss: options.LossName = None,
    targets: options.TargetsText = None,
    backward: options.BackwardFlag = False,
    learning_rate: options.LearningRate = None,
) -> None:
    """Work out every number, step by step, as a textbook would.

    Example: fwdcalc explain two-three-one --layer 1 --round 3
    """
    emit_pass(fwdcalc.explain(**keywords(context)), output)
