"""`fwdcalc exercise`."""

from pathlib import Path
from typing import Annotated

import typer

from fwdcalc.api.exercise import exercise
from fwdcalc.cli.options import NOTATION_HELP, SIZES, option
from fwdcalc.cli.streams import PROGRESS, emit

_CLASS, _PROBLEM, _PAGES = "The class", "The problem", "The pages"


def command(
    context: typer.Context,
    sizes: Annotated[str | None, SIZES] = None,
    students: Annotated[
        Path | None, option("--students", "FILE", "A list of IDs, or a course system's CSV export.", _CLASS)
    ] = None,
    id_column: Annotated[
        str | None, option("--id-column", "NAME", "Its column of IDs, by heading or number.", _CLASS)
    ] = None,
    like: Annotated[
        str | None, option("--like", "NET", "Keep this network's weights, and draw the inputs.", _PROBLEM)
    ] = None,
    activation: Annotated[
        str | None, option("--activation", "NAMES", "One for each layer, or one for all (sigmoid).", _PROBLEM)
    ] = None,
    integers: Annotated[
        bool | None, option("--integers/--tenths", None, "Small whole numbers and relu, or tenths.", _PROBLEM)
    ] = None,
    samples: Annotated[int | None, option("--samples", "N", "Samples to work (2).", _PROBLEM)] = None,
    decimals: Annotated[int | None, option("--decimals", "N", "Decimals to keep (4).", _PROBLEM)] = None,
    seed: Annotated[
        int | None, option("--seed", "N", "To repeat a set of problems; random if left out.", _PROBLEM)
    ] = None,
    notation: Annotated[str | None, option("--notation", "FORM", NOTATION_HELP, _PAGES)] = None,
    symbols: Annotated[
        str | None, option("--symbols", "NAMES", "The course's names for Z and A: net,out.", _PAGES)
    ] = None,
    format: Annotated[
        str | None, option("--format", "FORMAT", "markdown, latex, html or terminal (text).", _PAGES)
    ] = None,
    output: Annotated[Path, option("--output -o", "DIR", "The folder to write.")] = Path("exercise"),
    force: Annotated[
        bool, option("--force", None, "Change settings, drop students who left, and replace edited files.")
    ] = False,
) -> None:
    """Set a problem for yourself, or a different one for each student.

    Run again, it adds the roster's new students, with the settings that the folder remembers.

    Example: fwdcalc exercise 2-3-2 --students roster.csv -o week3
    """
    emit(exercise(**context.params, progress=PROGRESS))
