"""The process around the command line: `fwdcalc` and `python -m fwdcalc` both start here."""

import gc
import io
import signal
import sys


def main() -> None:
    """Run the command in `sys.argv`."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` ends us as it ends `cat`
    # As an exception, a kill lets a half-written file be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))

    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # the shell closed it
            setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "utf-8"))

    # A small run is mostly imports, whose objects live to the end. Searching them for garbage,
    # while loading and again at exit, would take a fifth of its time.
    gc.set_threshold(100_000)
    from fwdcalc.cli.app import run_command

    status = run_command(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
