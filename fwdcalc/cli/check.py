"""`fwdcalc check`."""

import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from fwdcalc.api.check import UnreadableSheet, check
from fwdcalc.cli import options
from fwdcalc.cli.options import option, takes
from fwdcalc.cli.streams import emit, standard_input
from fwdcalc.errors import InputWarning

FAILED, HELD = 1, 3


@takes(options.input_rows, options.network_changes, options.loss_step, options.marking_rules)
def command(
    net: Annotated[
        str | None,
        typer.Argument(
            metavar="NET",
            help="A network file, a bundled example, or a folder made by `exercise`.",
            autocompletion=options.complete_network,
        ),
    ] = None,
    sheet: Annotated[
        str | None,
        typer.Argument(metavar="[SHEET]", help="Answers as text, CSV, YAML or .npz, or - for stdin."),
    ] = None,
    expect: Annotated[
        list[str] | None, option("--expect", "NAME=VALUES", "An answer, such as 'A1=0.57,0.66'. Repeatable.")
    ] = None,
    sample: Annotated[int | None, option("--sample", "N", "The answers are about this sample.")] = None,
    neuron: Annotated[int | None, option("--neuron", "N", "The answers are about this neuron.")] = None,
    require: Annotated[str | None, options.REQUIRE] = None,
    quiet: Annotated[
        bool, option("--quiet -q", None, "Print nothing; exit with 0, 1 or, if held, 3.")
    ] = False,
    format: Annotated[str | None, option("--format", "FORMAT", "table, json or gradescope.")] = None,
    output: options.Output = None,
    **shared: Any,
) -> None:
    """Mark your own working, fairly to rounding, and name the mistake.

    Example: fwdcalc check two-three-one --expect 'A1=0.57,0.66,0.62'
    """
    if quiet:
        warnings.simplefilter("ignore", InputWarning)
    source = standard_input() if sheet == "-" else Path(sheet) if sheet else None
    shared |= {"expect": expect, "sample": sample, "neuron": neuron}
    try:
        report = check(net, source, require=require, format=format, output=output, **shared)
    except UnreadableSheet as error:
        emit(error.results, output)
        raise
    if not quiet:
        emit(report, output)
    if not report.passed:
        raise typer.Exit(HELD if report.review else FAILED)
