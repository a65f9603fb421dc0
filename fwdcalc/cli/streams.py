"""Results go to stdout. Errors, remarks and progress go to stderr."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fwdcalc.show.text import encodable, printable

if TYPE_CHECKING:
    from fwdcalc.show.document import Document

CLOSED_PIPE = 141  # as a shell reports SIGPIPE; never 1, which a script would take for a wrong answer
_PATIENCE = 0.7  # seconds of work before a progress bar appears


def say_bytes(data: bytes) -> None:
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
        raise SystemExit(CLOSED_PIPE) from None


def say(text: str) -> None:
    """Print the text of a file, such as CSV or YAML. That is UTF-8, whatever the terminal's encoding."""
    say_bytes(text.encode(errors="backslashreplace"))


def show(document: "Document") -> None:
    """Print a page, in the terminal's width, colours and encoding."""
    from fwdcalc.show.formats.terminal import render

    say_bytes(render(document, sys.stdout).encode(sys.stdout.encoding, "backslashreplace"))


def tell(line: str) -> None:
    print(encodable(printable(line), sys.stderr.encoding), file=sys.stderr)


@contextmanager
def progress(noun: str, hidden: bool = False) -> Iterator[Callable[[int, float | None], None]]:
    """A bar on a terminal's stderr, once the work proves long. Report to it the count and share done."""
    due = float("inf") if hidden or not sys.stderr.isatty() else time.monotonic() + _PATIENCE
    drawn = 0

    def report(count: int, share: float | None) -> None:
        nonlocal due, drawn
        if time.monotonic() >= due:
            due = time.monotonic() + 0.1
            bar = "" if share is None else f"{'█' * round(24 * share):░<24} {share:4.0%}  "
            drawn = sys.stderr.write(encodable(f"\r{bar}{count:,} {noun}", sys.stderr.encoding))
            sys.stderr.flush()

    try:
        yield report
    finally:
        if drawn:
            sys.stderr.write(f"\r{' ' * drawn}\r")
