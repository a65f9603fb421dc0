"""Run a user's script in a process of its own, which is always ended. This module is that process, too."""

import ast
import builtins
import faulthandler
import io
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from fwdcalc.core.activations import Activation
from fwdcalc.errors import InputError, Place
from fwdcalc.importers.chain import Imported
from fwdcalc.importers.code.network import recovered
from fwdcalc.importers.code.script import Script
from fwdcalc.importers.code.tape import Tape
from fwdcalc.importers.text.pasted import Pasted
from fwdcalc.importers.text.python_code import syntax_tree
from fwdcalc.importers.weights.network import Choices
from fwdcalc.read.text.sizes import parse_activation, split_activations

SECONDS = 30
_START = "import sys; sys.path[0] = sys.argv[1]; from fwdcalc.importers.code.process import serve; serve()"
_SHAPES_DIFFER = ("broadcast", "not aligned", "mismatch", "cannot be multiplied", "must match the size")


def import_script(source: Pasted, choices: Choices) -> Imported:
    if choices._replace(activations=None) != Choices():
        hint = "leave out --weight-rows, --order and --epsilon"
        raise InputError("a script shows its own layout and order", hint=hint)
    stated = [*map(parse_activation, split_activations(choices.activations) if choices.activations else ())]
    try:
        return _executed(syntax_tree(source), source, stated)
    except InputError as error:
        line = error.place.line if error.place else 0
        error.place = error.place if error.place and error.place.source else source.place(line)
        raise


def _executed(tree: ast.Module, source: Pasted, stated: list[Activation]) -> Imported:
    with tempfile.TemporaryDirectory() as folder:
        letter = Path(folder, "letter")  # the question, and then the answer
        letter.write_bytes(pickle.dumps((tree, source, stated)))
        command = [sys.executable, "-B", "-c", _START, str(Path(__file__).parents[3]), str(letter)]
        nowhere, settings = subprocess.DEVNULL, os.environ | {"MPLBACKEND": "agg", "PYTHONUTF8": "1"}
        process = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=settings, start_new_session=True
        )
        try:
            process.wait(SECONDS)
        except subprocess.TimeoutExpired:
            hint = "remove any endless loop or long wait, and what is slow before the forward pass"
            raise InputError(f"the script was stopped after {SECONDS} seconds", hint=hint) from None
        finally:
            with suppress(OSError):  # with whatever it started
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
            process.wait()
        answer = pickle.loads(letter.read_bytes())
    if isinstance(answer, Imported):
        return answer
    ended = InputError(f"the script's process ended abruptly, with status {process.returncode}")
    raise answer if isinstance(answer, Exception) else ended


def serve() -> None:
    faulthandler.dump_traceback_later(2 * SECONDS, exit=True)  # even if the parent is killed
    letter = Path(sys.argv[2])
    tree, source, stated = pickle.loads(letter.read_bytes())
    sys.argv, sys.path[0] = [source.name], str(Path(source.name).resolve().parent)
    folder, real_open = Path.cwd(), open

    def open_to_read(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        is_written = {*mode} & {*"wax+"} and not isinstance(file, int)
        return real_open(os.devnull if is_written else file, mode.replace("x", "w"), *args, **options)

    def run(tape: Tape) -> None:
        os.chdir(folder)
        try:
            script.run(tape)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            if not isinstance(error, SystemExit) or error.code:
                raise _failure(error, source.name) from None
        finally:
            builtins.open = io.open = open_to_read  # only the first run has true values to save

    answer: Exception | Imported
    try:
        script = Script(tree, source)
        answer = recovered(run, stated)
    except InputError as error:
        answer = error
    except (SyntaxError, RecursionError, MemoryError) as error:
        answer = _failure(error, source.name)
    except Exception:
        answer = RuntimeError(traceback.format_exc())
    with real_open(letter, "wb") as stream:
        pickle.dump(answer, stream)
    os._exit(0)  # without waiting for the script's threads


def _failure(error: BaseException, name: str) -> InputError:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno or 0 for frame in frames if frame.filename == name]
    place = Place("", lines[-1] if lines else getattr(error, "lineno", 0))
    detail = f"{type(error).__name__}: {error}".partition("\n")[0][:300].strip()
    hint = "mend it, so that `python` runs it"
    if isinstance(error, EOFError):
        hint = "remove it, or put a value in its place"
        return InputError("the script waits for input here", place, hint=hint)
    if isinstance(error, ModuleNotFoundError):
        hint = "install that beside fwdcalc, with `pip install` or `pipx inject fwdcalc`; or remove the line"
    elif any(words in detail for words in _SHAPES_DIFFER):
        hint = "a neuron has a weight for each input, and one bias; nn.Linear has a row for each neuron"
    return InputError("the script fails here", place, detail=detail, hint=hint)
