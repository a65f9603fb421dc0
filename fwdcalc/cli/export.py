"""`fwdcalc export`."""

from typing import Annotated

import typer

from fwdcalc.api.export import export
from fwdcalc.cli import options
from fwdcalc.cli.options import keywords, option
from fwdcalc.cli.streams import emit


def command(
    context: typer.Context,
    net: options.NetworkName = None,
    to: Annotated[str, option("--to", "LIBRARY", "numpy or torch.")] = "numpy",
    output: options.File = None,
    force: options.Force = False,
    inputs: options.InputRows = None,
    columns: options.Columns = None,
    drop: options.Drop = None,
    samples_in: options.SampleLayout = None,
    notation: options.NotationName = None,
    set: options.Set = None,
) -> None:
    """Write the pass as a NumPy or PyTorch script that stands by itself.

    Example: fwdcalc export two-layer --to torch --output two_layer.py
    """
    emit(export(**keywords(context)), output)
