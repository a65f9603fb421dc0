"""A short cut for large weights: a long list of numbers goes through the YAML parser as one string.

`[1, 2, 3]` is disguised as `'1@ 2@ 3'`, which has the same length, so every place in the file
stays true. If a disguise does not come out as a string of its own, because that list stood in a
comment or inside other text, the file is parsed again as it was written.
"""

import re

_LONG_LIST = re.compile(rb"\[[-+.0-9eE,\s]{200,}\]")
_DISGUISE = bytes.maketrans(b"[],", b"''@")
_MARK = r"[0-9]@"


def disguised(data: bytes) -> tuple[bytes, int]:
    """The file with its long lists disguised, and their number."""
    count = 0

    def disguise(match: re.Match[bytes]) -> bytes:
        nonlocal count
        if len(match[0][1:-1].replace(b",", b" ").split()) != match[0].count(b",") + 1:
            return match[0]  # not one number between each two commas
        count += 1
        return match[0].translate(_DISGUISE)

    if b"@" in data and re.search(_MARK.encode(), data):
        return data, 0
    return _LONG_LIST.sub(disguise, data), count


def undisguised(text: str) -> list[str] | None:
    """The numbers in a string, if it is a disguised list."""
    return text.replace("@", " ").split() if re.match(rf"[-+.0-9eE\s]*{_MARK}", text) else None
