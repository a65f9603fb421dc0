"""`fwdcalc practice`: the loop that asks and reads."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from fwdcalc.api.practice import practice
from fwdcalc.cli import options
from fwdcalc.cli.options import keywords, option
from fwdcalc.cli.streams import emit, say, standard_input
from fwdcalc.errors import InputError
from fwdcalc.read.files import decoded
from fwdcalc.show.text import encodable, printable

MAX_LINE_BYTES = 100_000
_NET = "A network file or a bundled example; or sizes such as 2-3-1, for a fresh problem."
_STOP = ("q", "quit", "exit")


def command(
    context: typer.Context,
    net: Annotated[str | None, options.network_argument(_NET, "NET|SIZES")] = None,
    sample: Annotated[int | None, option("--sample", "N", "The sample to work (1).")] = None,
    activation: Annotated[
        str | None, option("--activation", "NAMES", "With SIZES: one for each layer, or one for all.")
    ] = None,
    seed: Annotated[
        int | None, option("--seed", "N", "With SIZES: the same seed gives the same problem.")
    ] = None,
    inputs: options.InputRows = None,
    columns: options.Columns = None,
    drop: options.Drop = None,
    samples_in: options.SampleLayout = None,
    notation: options.NotationName = None,
    set: options.Set = None,
) -> None:
    """Work a pass one step at a time, and have each marked at once.

    Example: fwdcalc practice 2-3-1 --activation relu,sigmoid
    """
    if "-" in (inputs or ()):
        raise InputError("stdin is for the answers, so it cannot hold the input", hint="give --input a file")
    turn = practice(**keywords(context))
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
    raise SystemExit(0 if turn.passed else 1)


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
