"""The one grammar of numbers, for every file and option."""

import math
import re

from fwdcalc.errors import InputError, quoted

# Full-width characters, typographic dashes and odd spaces, each mapped to one plain character.
# Unicode's own NFKC would go too far: it turns 10² into 102.
PLAIN = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **str.maketrans("−–‐‑、。【】\u00a0\u2009\u202f\u3000", "----,.[]    "),
}
_NOT_PLAIN = f"[{''.join(map(chr, PLAIN))}]"
_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,6})?"
_NUMBER = re.compile(rf"([-+]?{_DECIMAL})(?:/({_DECIMAL}))?")


def plain(text: str) -> str:
    """The text as an English keyboard would have typed it, character for character."""
    return text if text.isascii() or not re.search(_NOT_PLAIN, text) else text.translate(PLAIN)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(plain(text).strip()))


def parse_number(text: str) -> float:
    """`3`, `3.`, `-.5`, `+1`, `010`, `1e-3` or `1/3`."""
    match = _NUMBER.fullmatch(plain(text).strip())
    if not match:
        found = quoted(text.strip()) if text.strip() else "an empty cell"
        raise InputError(f"expected a number, found {found}", hint=_advice(plain(text).strip()))
    numerator, denominator = float(match[1]), float(match[2] or 1)
    if denominator == 0:
        raise InputError(f"{quoted(text)} divides by zero")
    value = numerator / denominator
    if not (math.isfinite(value) and math.isfinite(denominator)):
        raise InputError(f"{quoted(text)} is too large: numbers end at ±1.8e308")
    return value


def decimal_comma_hint(line: str) -> str:
    """A hint for a wrong count, if the line looks like `0,5, 0,8` or `0,5;0,8`."""
    hint = "a comma separates numbers here, so write a decimal comma as a point: 0.5, not 0,5"
    return hint if re.search(r"\d,\d+(, |; ?)-?\d+,\d|(?<![\d.,])0,\d+(?![\d.,])", line) else ""


def _advice(text: str) -> str:
    if re.fullmatch(r"|[-+.]*(nan|inf|infinity)|na|n/a|null|none|#.*", text, re.IGNORECASE):
        return "every value must be a finite number: fill this one in, or remove its row"
    if text in ("...", "…"):
        return "this was shortened when it was printed; save it with np.save instead"
    if re.fullmatch(r"[-+]?[0-9][0-9.,' ]*", text) and re.search(r"[,' ]", text):
        return "write it with a decimal point and no thousands separator, as in 1234.5"
    return "numbers look like 3, -0.5, 1e-3 or 1/3"
