"""The one rule for writing files. A job's files are all written whole, or none is, and nothing is lost.

Never replaced: an input, a file in a folder that is read, a read-only file, and a network or a .yaml
file by anything but another. What people go on to edit is replaced only by force.
"""

import io
import os
import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack, suppress
from operator import methodcaller
from pathlib import Path
from typing import IO

from fwdcalc.api.result import Output, Read, encoded
from fwdcalc.errors import InputError

Writer = Callable[[IO[bytes]], object]  # puts a file's content in a stream


def save_result(path: Path, write: Writer, read: Read) -> None:
    _refuse_protected([path], read, may_be_yaml=False)
    if path.suffix.lower() == ".npz" and _is_replaced(path):
        hint = "write to another name"
        raise InputError(f"{path} is an archive of arrays, so it is not replaced", hint=hint)
    _change_all_or_none({path: write})


def save_documents(
    files: Mapping[Path, str | bytes],
    read: Read,
    force: bool,
    *,
    are_yaml: bool = False,
    folders: Iterable[Path] = (),
    unedited: Collection[Path] = (),
    stale: Collection[Path] = (),
) -> None:
    """Write files that people go on to edit. If any one is refused, nothing changes.

    `folders` are made for them. Those that are `unedited` since the job wrote them need no force, and its
    `stale` ones are removed.
    """
    contents = {path: encoded(content) for path, content in files.items()}
    _refuse_protected([*contents, *stale], read, are_yaml)
    changed = {path: data for path, data in contents.items() if not _holds(path, data)}
    for path in changed:
        if _is_replaced(path) and not force and path not in unedited:
            hint = "add --force to replace it, or write to another name"
            raise InputError(f"{path} already exists", hint=hint)
    _change_all_or_none({path: methodcaller("write", data) for path, data in changed.items()}, stale, folders)


def archive_beside(output: Output) -> str:
    """The name of the file for the large arrays of `output`. A stream has none, and gets them inline."""
    return f"{Path(output).name}.npz" if output is not None and not is_stream(Path(output)) else ""


def save_with_archive(
    text: str, arrays: bytes | None, output: Output, read: Read, force: bool, *, are_yaml: bool = False
) -> None:
    """The user did not name the archive, so it is replaced only along with the file that it belongs to."""
    if output is None:
        return
    path, files = Path(output), dict[Path, str | bytes]()
    if arrays:
        archive = path.with_name(archive_beside(path))
        belongs = path.is_file() and archive.name.encode(errors="replace") in path.read_bytes()
        if os.path.lexists(archive) and not belongs and not _holds(archive, arrays):
            hint = "move it away, or write to another name"
            raise InputError(f"the large arrays would go to {archive}, which already exists", hint=hint)
        files[archive] = arrays
    save_documents(files | {path: text}, read, force, are_yaml=are_yaml)


def zip_bytes(members: Mapping[str, str | bytes]) -> bytes:
    """The members have no date, so the same ones make the same file."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, encoded(content), zipfile.ZIP_DEFLATED, 9)
    return packed.getvalue()


def _refuse_protected(paths: Iterable[Path], read: Read, may_be_yaml: bool) -> None:
    sources = list(read)
    inputs = {_identity(source) for source in sources} - {None}
    folders = {source.resolve() for source in sources if isinstance(source, Path) and source.is_dir()}
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file")
        if not path.is_file():
            continue
        reason = None
        if _identity(path) in inputs:
            reason = "is an input of this command, or a file that its network names"
        elif is_stream(path):
            continue
        elif folders & {*path.resolve().parents, path.parent.resolve()}:
            reason = "is in a folder that this command reads"
        elif not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):  # root has access to all
            reason = "is read-only"
        elif not may_be_yaml and _is_network_or_sheet(path):
            reason = "is a network, or a YAML file such as an answer sheet"
        if reason:
            raise InputError(f"{path} {reason}, so it is not replaced", hint="write to another name")


def _is_network_or_sheet(path: Path) -> bool:
    if {path.suffix.lower(), path.resolve().suffix.lower()} & {".yaml", ".yml"}:
        return True
    with path.open("rb") as stream:
        start = stream.read(2**16)
    return bool(re.search(rb'(?m)^layers:|"layers": ?\[', start)) and not start.startswith(b'{"format": ')


def _is_replaced(path: Path) -> bool:
    return path.is_file() and not is_stream(path)


def _holds(path: Path, data: bytes) -> bool:
    return _is_replaced(path) and path.stat().st_size == len(data) and path.read_bytes() == data


def _change_all_or_none(
    writers: Mapping[Path, Writer], stale: Iterable[Path] = (), folders: Iterable[Path] = ()
) -> None:
    """Write each file as a draft beside its place. Only when all are complete do they take their places.

    After a full disk, an error or Ctrl-C, each step so far is undone.
    """
    with ExitStack() as undo:  # each step is put on it before it is taken, since Ctrl-C can come between
        for folder in folders:
            _make_folder(folder, undo)
        drafts: dict[Path, Path | None] = dict.fromkeys(stale)  # None if the file is to be removed
        for path, write in writers.items():
            if is_stream(path):
                _add_to_stream(path, write)
            else:
                drafts[path.resolve()] = _draft(path, write, undo)
        backups = []
        for target, draft in drafts.items():
            if os.path.lexists(target):
                backups.append(_hidden_beside(target))
                undo.callback(_if_possible, backups[-1].replace, target)
                target.replace(backups[-1])
            else:
                undo.callback(_if_possible, target.unlink)
            if draft:
                draft.replace(target)
        undo.pop_all()
    for backup in backups:
        backup.unlink()


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for each in reversed([folder, *folder.parents]):
        if not each.is_dir():
            undo.callback(_if_possible, each.rmdir)
            each.mkdir()


def _add_to_stream(path: Path, write: Writer) -> None:
    """A device or a pipe has no draft, and is added to at once."""
    number = _descriptor(path)
    with path.open("ab") if number is None else open(number, "wb", closefd=False) as stream:
        write(stream)


def _draft(path: Path, write: Writer, undo: ExitStack) -> Path:
    draft = _hidden_beside(path.resolve())
    undo.callback(_if_possible, draft.unlink)
    try:
        with draft.open("xb") as stream:
            write(stream)
        if path.exists():
            draft.chmod(path.stat().st_mode)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return draft


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".fwdcalc-{os.urandom(6).hex()}.part")


def _if_possible(step: Callable[..., object], *paths: Path) -> None:
    """The step that this undoes may never have been taken."""
    with suppress(OSError):
        step(*paths)


def is_stream(path: Path) -> bool:
    """Whether this is a device, a pipe or a file that the shell has opened, which is never replaced."""
    return _descriptor(path) is not None or (path.exists() and not path.is_file())


def _identity(file: Path | IO[bytes] | int) -> tuple[int, int] | None:
    """A pair of numbers that is the same for every name and link of one file."""
    with suppress(OSError, ValueError):
        status = os.stat(file if isinstance(file, Path | int) else file.fileno())  # noqa: PTH116
        return status.st_dev, status.st_ino
    return None


def _descriptor(path: Path) -> int | None:
    """The number of stdout, stderr or another open file, if the path is a name for it."""
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]+)", str(path)):
        return int(numbered[1])
    own = _identity(path)
    return next((number for number in (1, 2) if own and own == _identity(number)), None)
