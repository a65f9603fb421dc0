"""`fwdcalc check`."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from fwdcalc.api.check import UnreadableSheet, check
from fwdcalc.cli import options
from fwdcalc.cli.options import keywords, option
from fwdcalc.cli.streams import emit, standard_input
from fwdcalc.errors import InputWarning

FAILED, HELD = 1, 3
_NET = "A network file, a bundled example, or a folder made by `exercise`."
_SHEET = "Answers as text, CSV, YAML or .npz, or - for stdin."


def command(
    context: typer.Context,
    net: Annotated[str | None, options.network_argument(_NET)] = None,
    sheet: Annotated[str | None, typer.Argument(metavar="[SHEET]", help=_SHEET)] = None,
    expect: Annotated[
        list[str] | None, option("--expect", "NAME=VALUES", "An answer, such as 'A1=0.57,0.66'. Repeatable.")
    ] = None,
    sample: Annotated[int | None, option("--sample", "N", "The answers are about this sample.")] = None,
    neuron: Annotated[int | None, option("--neuron", "N", "The answers are about this neuron.")] = None,
    require: options.Required = None,
    quiet: Annotated[bool, option("--quiet -q", None, "Print nothing; exit with 0, 1 or 3.")] = False,
    format: Annotated[str | None, option("--format", "FORMAT", "table, json or gradescope.")] = None,
    output: options.OutputFile = None,
    inputs: options.InputRows = None,
    columns: options.Columns = None,
    drop: options.Drop = None,
    samples_in: options.SampleLayout = None,
    notation: options.NotationName = None,
    set: options.Set = None,
    loss: options.LossName = None,
    targets: options.TargetsText = None,
    min_decimals: options.MinDecimals = 2,
    tolerance: options.Tolerance = None,
    strict: options.Strict = False,
    hide_answers: options.HideAnswers = False,
) -> None:
    """Mark your own working, fairly to rounding, and name the mistake.

    Example: fwdcalc check two-three-one --expect 'A1=0.57,0.66,0.62'
    """
    if quiet:
        warnings.simplefilter("ignore", InputWarning)
    arguments = keywords(context)
    arguments["sheet"] = standard_input() if sheet == "-" else Path(sheet) if sheet else None
    del arguments["quiet"]
    try:
        report = check(**arguments)
    except UnreadableSheet as error:
        emit(error.results, output)
        raise
    if not quiet:
        emit(report, output)
    if not report.passed:
        raise typer.Exit(HELD if report.review else FAILED)
