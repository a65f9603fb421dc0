"""`fwdcalc new`."""

from typing import Annotated

import typer

from fwdcalc.api.new import new
from fwdcalc.cli import options
from fwdcalc.cli.options import option
from fwdcalc.cli.streams import emit
from fwdcalc.core.initialisers import Initialiser


def command(
    context: typer.Context,
    sizes: Annotated[str, options.SIZES],
    activation: Annotated[str, option("--activation", "NAMES", "For each layer, or for all.")] = "sigmoid",
    init: Annotated[
        Initialiser, option("--init", "HOW", "hand (tenths), xavier, kaiming or zeros.")
    ] = "hand",
    seed: Annotated[int, option("--seed", "N", "The same seed gives the same numbers.")] = 0,
    notation: options.NotationName = None,
    output: options.File = None,
    force: options.Force = False,
) -> None:
    """Make a network file to start from.

    Example: fwdcalc new 2-3-2 --activation relu,softmax --output mine.yaml
    """
    emit(new(**context.params), output)
