"""The commands that mark one person's work: `check` and `practice`."""

import re
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import fwdcalc
from fwdcalc.cli import options
from fwdcalc.cli.options import keywords, option
from fwdcalc.cli.streams import emit, say, standard_input
from fwdcalc.errors import InputError, InputWarning
from fwdcalc.read.files import decoded
from fwdcalc.read.settings import parse_settings
from fwdcalc.show.text import encodable, printable

FAILED, HELD = 1, 3
MAX_LINE_BYTES = 100_000
_CHECK_NET = "A network file, a bundled example, or a folder made by `exercise`."
_SHEET = "Answers as text, CSV, YAML or .npz, or - for stdin."
_PRACTICE_NET = "A network file or a bundled example; or sizes such as 2-3-1, for a fresh problem."
_STOP = ("q", "quit", "exit")

_RULES = "Marking rules"
_REQUIRE = "What must be there, and scores: finished, given, output, or all (every Z and A)."
Required = Annotated[str | None, option("--require", "WHAT", _REQUIRE, _RULES)]
MinDecimals = Annotated[int, option("--min-decimals", "N", "The fewest that anyone may keep.", _RULES)]
Tolerance = Annotated[str | None, option("--tolerance", "T", "Also accept anything within T.", _RULES)]
Strict = Annotated[bool, option("--strict", None, "Accept only the true value, correctly rounded.", _RULES)]
HideAnswers = Annotated[bool, option("--hide-answers", None, "Keep the true values out of the report.")]


def check(
    context: typer.Context,
    net: Annotated[str | None, options.network_argument(_CHECK_NET)] = None,
    sheet: Annotated[str | None, typer.Argument(metavar="[SHEET]", help=_SHEET)] = None,
    expect: Annotated[
        list[str] | None, option("--expect", "NAME=VALUES", "An answer, such as 'A1=0.57,0.66'. Repeatable.")
    ] = None,
    sample: Annotated[int | None, option("--sample", "N", "The answers are about this sample.")] = None,
    neuron: Annotated[int | None, option("--neuron", "N", "The answers are about this neuron.")] = None,
    require: Required = None,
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
    backward: options.BackwardFlag = False,
    learning_rate: options.LearningRate = None,
    min_decimals: MinDecimals = 2,
    tolerance: Tolerance = None,
    strict: Strict = False,
    hide_answers: HideAnswers = False,
) -> None:
    """Mark your own working, fairly to rounding, and name the mistake.

    Example: fwdcalc check two-three-one --expect 'A1=0.57,0.66,0.62'
    """
    if quiet:
        warnings.simplefilter("ignore", InputWarning)
    arguments = keywords(context)
    if net and not (sheet or expect) and _gives_first_weights(set) and _is_a_sheet(net):
        arguments["net"], sheet = None, net  # the settings are the network
    arguments["sheet"] = standard_input() if sheet == "-" else Path(sheet) if sheet else None
    del arguments["quiet"]
    report = fwdcalc.check(**arguments)
    if not quiet:
        emit(report, output)
    if not report.passed:
        raise typer.Exit(HELD if report.review else FAILED)


def _gives_first_weights(settings: list[str] | None) -> bool:
    whole = (each for each in parse_settings(settings) if not each.position)
    return any(each.key == "weights" and each.layer == 1 for each in whole)


def _is_a_sheet(name: str) -> bool:
    return name == "-" or (Path(name).is_file() and not re.search(rb'layers"?:', Path(name).read_bytes()))


def practice(
    context: typer.Context,
    net: Annotated[str | None, options.network_argument(_PRACTICE_NET, "NET|SIZES")] = None,
    sample: Annotated[int | None, option("--sample", "N", "The sample to work (1).")] = None,
    activation: Annotated[
        str | None, option("--activation", "NAMES", "With SIZES: one for each layer, or one for all.")
    ] = None,
    seed: Annotated[int | None, option("--seed", "N", "With SIZES: to get the same problem again.")] = None,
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
    """Work a pass one step at a time, and have each marked at once.

    Example: fwdcalc practice 2-3-1 --activation relu,sigmoid
    """
    if "-" in (inputs or ()):
        raise InputError("stdin is for the answers, so it cannot hold the input", hint="give --input a file")
    turn = fwdcalc.practice(**keywords(context))
    try:
        emit(turn)
        while not turn.finished:
            line = _ask(f"{turn.step}> ")
            turn = turn.stop() if line is None or line.strip().lower() in _STOP else turn.answer(line)
            say(b"\n")
            emit(turn)
    except KeyboardInterrupt:
        say(b"\n\n")
        emit(turn.stop())
        raise
    raise typer.Exit(0 if turn.passed else FAILED)


def _ask(prompt: str) -> str | None:
    """A line, or None at the end of the input."""
    say(b"\n")
    if sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(ImportError):  # Windows has none, and edits lines itself
            import readline  # noqa: F401  # with it, the up arrow brings the last try back to be mended
        with suppress(EOFError):
            return input(prompt)
        say(b"\n")
        return None
    say(prompt.encode())
    data = standard_input().readline(MAX_LINE_BYTES + 1)
    if len(data) > MAX_LINE_BYTES:
        raise InputError(f"an answer is over the limit of {MAX_LINE_BYTES:,} bytes")
    line = decoded(data).strip()
    say(f"{encodable(printable(line), sys.stdout.encoding)}\n".encode(sys.stdout.encoding))  # as if typed
    return line if data else None
