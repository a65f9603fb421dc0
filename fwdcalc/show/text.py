"""Keeping users' text as text."""

import re

# Control characters can drive a terminal, and direction overrides can reorder the digits after them.
_UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"

_ASCII: dict[int, str | int | None] = {
    **str.maketrans("×≈─·✓✗↳░▁▂▃▄▅▆▇█∂", "*~--+x>._.-=+*%#d"),
    **str.maketrans("▒▓▀│┌┐└┘", ':%"|++++'),
    **str.maketrans({"→": "->", "≠": "!=", "≤": "<=", "…": "...", "±": "+-"}),
}


def printable(text: str) -> str:
    """The text on one line, with each control character spelt out, as in `\\x1b`."""
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda match: " " if match[0] in "\t\n\r" else ascii(match[0])[1:-1], text)


def encodable(text: str, encoding: str) -> str:
    """The text as a stream in this encoding can show it: `→` is `->` on an ASCII terminal."""
    if not encoding.lower().startswith("utf"):
        text = text.translate(_ASCII).encode(encoding, "backslashreplace").decode(encoding)
    return text
