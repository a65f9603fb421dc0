"""Opening files and decoding their text, with the system's complaints turned into the user's errors."""

import codecs
import io
import os
import stat
from io import BufferedReader
from pathlib import Path
from typing import IO, Any

from fwdcalc.errors import InputError, Place

MEGABYTE = 2**20


def _as_windows_has_it(error: Any) -> tuple[str, int]:
    """A byte that is not UTF-8. Sheets saved from Word have 0x96 for each minus sign."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows", _as_windows_has_it)


def text_stream(stream: BufferedReader) -> io.TextIOWrapper:
    """The text of a file in UTF-8, or in UTF-16 as PowerShell saves it."""
    from json import detect_encoding

    return io.TextIOWrapper(stream, detect_encoding(stream.peek(4)), "windows")


def decoded(data: bytes) -> str:
    return text_stream(BufferedReader(io.BytesIO(data))).read()


def open_file(path: Path) -> BufferedReader:
    try:
        return path.open("rb")
    except FileNotFoundError:
        raise InputError(f"the file {path} does not exist") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder, not a file") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def file_size(stream: IO[bytes]) -> int:
    """A file's size in bytes; 0 for a pipe or a terminal, which on Windows claim to be seekable."""
    try:
        status = os.fstat(stream.fileno())
    except OSError:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def read_limited(stream: IO[bytes], name: str, limit: int) -> bytes:
    """All of a stream, unless it is longer than `limit` bytes."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"the file is over the limit of {limit // MEGABYTE} MB", Place(name))
    return data
