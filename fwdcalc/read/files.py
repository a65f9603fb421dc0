"""Opening files, with the system's complaints turned into the user's errors."""

from io import BufferedReader
from pathlib import Path

from fwdcalc.errors import InputError, Place

MEGABYTE = 2**20


def open_file(path: Path) -> BufferedReader:
    try:
        return path.open("rb")
    except FileNotFoundError:
        raise InputError(f"the file {path} does not exist") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder, not a file") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def read_limited(stream: BufferedReader, name: str, limit: int) -> bytes:
    """All of a stream, unless it is longer than `limit` bytes."""
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"the file is over the limit of {limit // MEGABYTE} MB", Place(name))
    return data
