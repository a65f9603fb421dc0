"""The one rule for writing files. A job's files are all written whole, or none is, and nothing is lost.

Never replaced: an input, a file in a folder that is read, a read-only file, and a network or a .yaml
file by anything but another. What people go on to edit is replaced only by force.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fwdcalc.api.result import Output, Read
from fwdcalc.api.transaction import all_or_none, identity, is_stream
from fwdcalc.errors import InputError


@contextmanager
def result_file(path: Path, read: Read) -> Iterator[IO[bytes]]:
    _refuse_protected([path], read, may_be_yaml=False)
    if path.suffix.lower() == ".npz" and is_replaced(path):
        hint = "write to another name"
        raise InputError(f"{path} is an archive of arrays, so it is not replaced", hint=hint)
    with all_or_none() as files, files.open(path) as stream:
        yield stream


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
    contents = {path: _encoded(content) for path, content in files.items()}
    _refuse_protected([*contents, *stale], read, are_yaml)
    changed = {path: data for path, data in contents.items() if not _holds(path, data)}
    for path in changed:
        if is_replaced(path) and not force and path not in unedited:
            hint = "add --force to replace it, or write to another name"
            raise InputError(f"{path} already exists", hint=hint)
    with all_or_none() as transaction:
        for folder in folders:
            transaction.make_folder(folder)
        for path in stale:
            transaction.remove(path)
        for path, data in changed.items():
            with transaction.open(path) as stream:
                stream.write(data)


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


def is_replaced(path: Path) -> bool:
    return path.is_file() and not is_stream(path)


def _refuse_protected(paths: Iterable[Path], read: Read, may_be_yaml: bool) -> None:
    sources = list(read)
    inputs = {identity(source) for source in sources} - {None}
    folders = {source.resolve() for source in sources if isinstance(source, Path) and source.is_dir()}
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file")
        if not path.is_file():
            continue
        reason = None
        if identity(path) in inputs:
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


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def _holds(path: Path, data: bytes) -> bool:
    return is_replaced(path) and path.stat().st_size == len(data) and path.read_bytes() == data
