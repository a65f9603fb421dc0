"""`fwdcalc inspect`."""

from typing import Annotated

import typer

from fwdcalc.api.inspect import inspect
from fwdcalc.cli import options
from fwdcalc.cli.options import keywords, option
from fwdcalc.cli.streams import emit


def command(
    context: typer.Context,
    net: options.NetworkName = None,
    precision: options.Precision = None,
    format: Annotated[str | None, option("--format", "FORMAT", "table or json.")] = None,
    output: options.OutputFile = None,
    inputs: options.InputRows = None,
    columns: options.Columns = None,
    drop: options.Drop = None,
    samples_in: options.SampleLayout = None,
    notation: options.NotationName = None,
    set: options.Set = None,
) -> None:
    """Show a network's shapes and statistics, and what looks unhealthy.

    Example: fwdcalc inspect saturated
    """
    emit(inspect(**keywords(context)), output)
