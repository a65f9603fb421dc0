"""Writing files: whole or not at all, and never over one of the command's inputs."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

from fwdcalc.cli.streams import say, show
from fwdcalc.errors import InputError, listed

if TYPE_CHECKING:
    from fwdcalc.show.document import Document
    from fwdcalc.show.formats import DocumentFormat

Format = TypeVar("Format", bound=str)

_NOT_PLAIN_TEXT = (".csv", ".json", ".npy", ".npz", ".html", ".tex", ".pdf", ".xlsx", ".docx", ".png", ".svg")


def choose_format(
    asked: Format | None, path: Path | None, suffixes: Mapping[Format, tuple[str, ...]]
) -> Format:
    """`--format`, or else what the output's suffix means, or else the first of `suffixes`."""
    implied = [name for name, endings in suffixes.items() if path and path.suffix.lower() in endings]
    default = next(iter(suffixes))
    if path and not implied and not asked and path.suffix.lower() in _NOT_PLAIN_TEXT:
        known = listed((ending for endings in suffixes.values() for ending in endings[:1]), last="or")
        raise InputError(f"this command does not write {path.suffix} files", hint=f"use {known}")
    if asked and implied and asked not in implied and default not in implied:
        raise InputError(
            f"--format {asked} does not suit the name {path}", hint="leave --format out, or rename"
        )
    return asked or (implied[0] if implied else default)


def refuse_clobbering(paths: Iterable[Path], inputs: Iterable[Path | int], force: bool = True) -> None:
    """`inputs` are paths or open descriptors. Without `force`, any existing file is safe too."""
    protected = {_identity(source) for source in inputs if os.path.exists(source)}  # noqa: PTH110
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file")
        if path.is_file() and _identity(path) in protected:
            raise InputError(f"{path} is an input of this command", hint="write to another name")
        if path.is_file() and not force:
            raise InputError(f"{path} already exists", hint="add --force to replace it")


def _identity(file: Path | int) -> tuple[int, int]:
    """The same for every name and link of one file."""
    status = os.stat(file)  # noqa: PTH116
    return status.st_dev, status.st_ino


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose content takes the place of `path` only once the block has ended well."""
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f".fwdcalc-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as stream:
            yield stream
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()


def write_all(files: Mapping[Path, str | bytes]) -> None:
    for path, content in files.items():
        with whole_file(path) as stream:
            stream.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)


def deliver(text: str, path: Path | None) -> None:
    """To the file if there is one, and otherwise to stdout."""
    if path is None:
        say(text)
    else:
        write_all({path: text})


def deliver_page(page: "Document", path: Path | None, form: "DocumentFormat" = "terminal") -> None:
    from fwdcalc.show.formats import render_as

    if form == "terminal" and path is None:
        show(page)
    else:
        deliver(render_as(form, page), path)


def archive_beside(path: Path | None) -> str:
    """The name of the file for the large arrays of `path`. Stdout has none, and gets them inline."""
    return f"{path.name}.npz" if path and (path.is_file() or not path.exists()) else ""


def deliver_with_archive(
    text: str, arrays: bytes | None, path: Path | None, inputs: Sequence[Path | int], force: bool
) -> None:
    if path is None:
        say(text)
        return
    files: dict[Path, str | bytes] = {path.with_name(archive_beside(path)): arrays} if arrays else {}
    files[path] = text
    refuse_clobbering(files, inputs, force)
    write_all(files)
