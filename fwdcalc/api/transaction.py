"""Changing several files so that all the changes are made, or none is.

Each new file is first written as a draft beside its place. Only when every draft is complete do they
take their places, by renaming. After a full disk, an error or Ctrl-C, each step so far is undone.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from fwdcalc.errors import InputError


class Transaction:
    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo  # each step is put on it before it is taken, since Ctrl-C can come between
        self._drafts: dict[Path, Path | None] = {}  # for each file; None if the file is to be removed

    def make_folder(self, folder: Path) -> None:
        for each in reversed([folder, *folder.parents]):
            if not each.is_dir():
                self._undo.callback(_if_possible, each.rmdir)
                each.mkdir()

    def remove(self, path: Path) -> None:
        self._drafts[path] = None

    @contextmanager
    def open(self, path: Path) -> Iterator[IO[bytes]]:
        """A stream for the file's new content. A device or a pipe has no draft, and is added to at once."""
        if is_stream(path):
            number = _descriptor(path)
            with path.open("ab") if number is None else open(number, "wb", closefd=False) as stream:
                yield stream
            return
        target = path.resolve()
        draft = self._drafts[target] = _hidden_beside(target)
        self._undo.callback(_if_possible, draft.unlink)
        try:
            with draft.open("xb") as stream:
                yield stream
            if target.exists():
                draft.chmod(target.stat().st_mode)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None

    def commit(self) -> None:
        backups = []
        for target, draft in self._drafts.items():
            if os.path.lexists(target):
                backups.append(_hidden_beside(target))
                self._undo.callback(_if_possible, backups[-1].replace, target)
                target.replace(backups[-1])
            else:
                self._undo.callback(_if_possible, target.unlink)
            if draft:
                draft.replace(target)
        self._undo.pop_all()
        for backup in backups:
            backup.unlink()


@contextmanager
def all_or_none() -> Iterator[Transaction]:
    with ExitStack() as undo:
        yield (transaction := Transaction(undo))
        transaction.commit()


def is_stream(path: Path) -> bool:
    """Whether this is a device, a pipe or a file that the shell has opened, which is never replaced."""
    return _descriptor(path) is not None or (path.exists() and not path.is_file())


def identity(file: Path | IO[bytes] | int) -> tuple[int, int] | None:
    """A pair of numbers that is the same for every name and link of one file."""
    with suppress(OSError, ValueError):
        status = os.stat(file if isinstance(file, Path | int) else file.fileno())  # noqa: PTH116
        return status.st_dev, status.st_ino
    return None


def _descriptor(path: Path) -> int | None:
    """The number of stdout, stderr or another open file, if the path is a name for it."""
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]+)", str(path)):
        return int(numbered[1])
    own = identity(path)
    return next((number for number in (1, 2) if own and own == identity(number)), None)


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".fwdcalc-{os.urandom(6).hex()}.part")


def _if_possible(step: Callable[..., object], *paths: Path) -> None:
    """The step that this undoes may never have been taken."""
    with suppress(OSError):
        step(*paths)
