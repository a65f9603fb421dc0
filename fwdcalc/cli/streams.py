"""Results go to stdout. Errors, notes and progress go to stderr."""

import errno
import io
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

from fwdcalc.errors import InputError
from fwdcalc.show.text import encodable, printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from fwdcalc.api.result import Result
    from fwdcalc.api.run import ShownPass
    from fwdcalc.api.values import Values

CLOSED_PIPE = 141  # as a shell reports SIGPIPE; never 1, which a script would take for a wrong answer
_PATIENCE = 0.7  # seconds of work before a progress bar appears


def standard_input() -> io.BufferedReader:
    if sys.stdin is None:
        raise InputError("there is no standard input to read")
    return cast(io.BufferedReader, sys.stdin.buffer)


def emit(result: "Result", output: Path | None = None) -> None:
    """Print a result, unless it went to the file `output`."""
    if output is not None:
        return
    if result.is_for_a_terminal:  # in its width, colours and encoding; all else is UTF-8
        from fwdcalc.show.formats.terminal import render

        say(render(result.page(), sys.stdout).encode(sys.stdout.encoding, "backslashreplace"))
    else:
        for chunk in result.chunks():
            say(chunk)


def emit_pass(result: "ShownPass | Values", output: Path | None) -> None:
    """Print a pass, with any loop check that its page lacks on stderr. A disagreement exits with 1."""
    emit(result, output)
    check, on_the_page = result.loop, result.is_for_a_terminal and output is None
    if check is not None and not on_the_page:
        tell(str(check))
    if check is not None and not check.agrees:
        raise SystemExit(1)


def say(data: bytes) -> None:
    if sys.stdout.isatty():
        PROGRESS.erase()
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        with suppress(OSError):  # or Python complains again at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows calls a closed pipe an invalid argument
            raise SystemExit(CLOSED_PIPE) from None
        raise InputError(f"cannot write to stdout: {error.strerror}") from None


def tell(line: str) -> None:
    PROGRESS.erase()
    print(encodable(printable(line), sys.stderr.encoding), file=sys.stderr)


class ProgressBar:
    """Rich's bar on a terminal's stderr. It is loaded and shown only once the work proves long."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE
        self._bar: Progress | None = None

    def __call__(self, done: str, share: float | None) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], description=done, completed=share)
        elif time.monotonic() >= self._due and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(done, total=share and 1)
            self._bar.start()
            self._bar.console.show_cursor()  # or a closed pipe would leave it hidden

    def erase(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar, self._due = None, time.monotonic() + _PATIENCE


PROGRESS = ProgressBar()
