"""The commands for teaching a class: `exercise` and `grade`."""

from pathlib import Path
from typing import Annotated

import typer

import fwdcalc
from fwdcalc.cli import marking, options
from fwdcalc.cli.options import NOTATION_HELP, SIZES, keywords, option
from fwdcalc.cli.streams import PROGRESS, emit

_CLASS, _PROBLEM, _PAGES, _BACK = "The class", "The problem", "The pages", "Back to the class"
_MORE = "After the output"


def exercise(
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
    loss: Annotated[str | None, option("--loss", "NAME", "Ask for this loss.", _MORE)] = None,
    backward: Annotated[bool | None, option("--backward", None, "Ask for the gradients.", _MORE)] = None,
    learning_rate: Annotated[float | None, option("--learning-rate", "R", "And an update.", _MORE)] = None,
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
    emit(fwdcalc.exercise(**context.params, progress=PROGRESS))


def grade(
    context: typer.Context,
    net: Annotated[str, typer.Argument(metavar="NET", help="A network, or a folder made by `exercise`.")],
    folder: Annotated[
        Path, typer.Argument(metavar="SHEETS", help="A folder or a zip, such as a course system's download.")
    ],
    require: marking.Required = "all",
    format: Annotated[str | None, option("--format", "FORMAT", "table, csv or json.")] = None,
    output: options.OutputFile = None,
    force: options.Force = False,
    fill: Annotated[
        Path | None,
        option("--fill", "CSV", "Canvas's or Moodle's export, to copy to --output with the marks.", _BACK),
    ] = None,
    column: Annotated[
        str | None, option("--column", "NAME", "The assignment to fill, if it has several.", _BACK)
    ] = None,
    replace_marks: Annotated[
        bool, option("--replace-marks", None, "Also fill in cells that have a mark or a comment.", _BACK)
    ] = False,
    id_column: Annotated[
        str | None, option("--id-column", "NAME", "Its column of the students' IDs, if in doubt.", _BACK)
    ] = None,
    feedback: Annotated[
        Path | None,
        option("--feedback", "PATH", "A folder for each student's report, or a .zip to upload.", _BACK),
    ] = None,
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
    min_decimals: marking.MinDecimals = 2,
    tolerance: marking.Tolerance = None,
    strict: marking.Strict = False,
    hide_answers: marking.HideAnswers = False,
) -> None:
    """Mark a class's sheets, with follow-through marks, into a gradebook.

    Example: fwdcalc grade week3 submissions.zip --fill export.csv -o upload.csv
    """
    emit(fwdcalc.grade(**keywords(context)), None if fill else output)
