"""The list of commands, and the one place where errors become messages and exit statuses."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from fwdcalc import __version__
from fwdcalc.cli.streams import PROGRESS, emit, say, tell
from fwdcalc.errors import InputError, InputWarning

# Each command's module in this package, its function there, and its group in --help.
COMMANDS = {
    "run": ("passes", "run", "Work through a pass"),
    "explain": ("passes", "explain", "Work through a pass"),
    "check": ("marking", "check", "Work through a pass"),
    "practice": ("marking", "practice", "Work through a pass"),
    "web": ("web", "web", "Work through a pass"),
    "exercise": ("teaching", "exercise", "Teach a class"),
    "grade": ("teaching", "grade", "Teach a class"),
    "examples": ("networks", "examples", "Find, make and examine networks"),
    "new": ("networks", "new", "Find, make and examine networks"),
    "inspect": ("networks", "inspect", "Find, make and examine networks"),
    "import": ("networks", "import_model", "Move between frameworks"),
    "export": ("networks", "export", "Move between frameworks"),
}
BAD_INPUT, BUG, INTERRUPTED = 2, 70, 130


def run_command(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        _run(arguments)
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except InputError as error:
        return _refuse(error)
    except MemoryError:
        return _refuse(InputError("there is not enough memory for this input", hint="try fewer rows"))
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        return _refuse(InputError(f"{subject}{error.strerror or error}"))
    except Exception:
        import traceback

        sys.stderr.write(traceback.format_exc())
        tell("This is a bug in fwdcalc, not in your input. Please report it, with the lines above.")
        return BUG
    finally:
        PROGRESS.erase()
    return 0


def _run(arguments: Sequence[str]) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("always", InputWarning)
        warnings.showwarning = lambda message, *_, **__: tell(f"note: {message}")
        try:
            typer.main.get_command(_application(arguments)).main(_with_bare_input(arguments), "fwdcalc")
        except InputError as error:
            if error.result:
                emit(error.result)
            raise


def _refuse(error: InputError) -> int:
    from fwdcalc.show.error import error_lines

    for line in error_lines(error):
        tell(line)
    return BAD_INPUT


def _application(arguments: Sequence[str]) -> typer.Typer:
    """Setting up every command would slow each of them, so only help and completion get them all."""
    chosen = [name for name in arguments[:1] if name in COMMANDS and "_FWDCALC_COMPLETE" not in os.environ]
    app = typer.Typer(
        add_completion=not chosen,
        no_args_is_help=True,
        rich_markup_mode="rich",
        context_settings={"help_option_names": ["--help", "-h"]},
        epilog="Start with: fwdcalc run two-layer --loop",
    )
    app.callback()(_overview)
    for name in chosen or COMMANDS:
        module, function, group = COMMANDS[name]
        app.command(name, rich_help_panel=group)(getattr(import_module(f"fwdcalc.cli.{module}"), function))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        say(f"fwdcalc {__version__}\n".encode())
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")


def _overview(version: Annotated[bool, _VERSION] = False) -> None:
    """A dense neural network's forward pass, in the open: see every step, and check your own."""


def _with_bare_input(arguments: Sequence[str]) -> list[str]:
    """Give `-` to each `--input` that has no value. Typer would refuse it, or swallow the next option."""
    completed = []
    for argument, following in zip(arguments, [*arguments[1:], "--"], strict=False):
        completed.append(argument)
        is_option = following.startswith("--") or (following[:1] == "-" and following[1:2].isalpha())
        if argument in ("--input", "-i") and is_option:
            completed.append("-")
    return completed
