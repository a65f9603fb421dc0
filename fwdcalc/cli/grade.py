"""`fwdcalc grade`."""

from pathlib import Path
from typing import Annotated

import typer

from fwdcalc.api.grade import NothingMarked, grade
from fwdcalc.cli import options
from fwdcalc.cli.options import keywords, option
from fwdcalc.cli.streams import emit

_BACK = "Back to the class"


def command(
    context: typer.Context,
    net: Annotated[str, typer.Argument(metavar="NET", help="A network, or a folder made by `exercise`.")],
    folder: Annotated[
        Path, typer.Argument(metavar="SHEETS", help="A folder or a zip, such as a course system's download.")
    ],
    require: options.Required = "all",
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
    min_decimals: options.MinDecimals = 2,
    tolerance: options.Tolerance = None,
    strict: options.Strict = False,
    hide_answers: options.HideAnswers = False,
) -> None:
    """Mark a class's sheets, with follow-through marks, into a gradebook.

    Example: fwdcalc grade week3 submissions.zip --fill export.csv -o upload.csv
    """
    gradebook_file = None if fill else output
    try:
        gradebook = grade(**keywords(context))
    except NothingMarked as refusal:
        emit(refusal.gradebook, gradebook_file)
        raise
    emit(gradebook, gradebook_file)
