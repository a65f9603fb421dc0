"""The process around the command line: `fwdcalc` and `python -m fwdcalc` both start here."""

import atexit
import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any


class _Forgiving(io.FileIO):
    """A message that cannot be written must not change the exit status, which a script would believe."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            super().write(data)
        return len(data)


def main() -> None:
    """Run the command in `sys.argv`."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` ends us as it ends `cat`
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"):
        # As an exception, a kill lets a half-written file be cleared away. One that nohup ignores stays so.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))

    if sys.stdout is None:  # the shell closed it
        sys.stdout = io.TextIOWrapper(io.BytesIO(), "utf-8")
    raw = _Forgiving(2, "w", closefd=False) if sys.stderr else io.BytesIO()
    encoding = sys.stderr.encoding if sys.stderr else "utf-8"
    if not raw.isatty():
        sys.stderr = io.TextIOWrapper(raw, encoding, "backslashreplace", write_through=True)

    # A small run is mostly imports, whose objects live to the end. Searching them for garbage while
    # loading, and freeing them one by one at exit, would take a quarter of its time.
    gc.set_threshold(500_000)
    from fwdcalc.cli.app import run_command

    status = run_command(sys.argv[1:])
    atexit._run_exitfuncs()  # libraries clear away their temporary files there
    for stream in (sys.stdout, sys.stderr):  # every other file is closed by now
        with suppress(OSError):
            stream.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
