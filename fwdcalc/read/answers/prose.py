"""Lines that have numbers in them and are still no answers: titles, working and a last word."""

import re
from collections.abc import Sequence

from fwdcalc.core.steps import Quantity, Z
from fwdcalc.read.answers.entry import Entry

ABOUT_THE_WORK = re.compile(
    r"(?:date|time|due|course|module|section|group|week|exercise|question|problem|task|homework|assignment"
    r"|lab|page|version|seed|decimals|precision|format)\b",
    re.IGNORECASE,
)
_PART_OF_ACTIVATION = re.compile(
    r"""(?: (?:1[ ]?\+[ ]?)? (?:e\^|exp(?:onential)?s?\b) | [Σ∑]
          | (?:the[ ]|row[ ]|column[ ])? (?:sum|total|denominator|numerator)s?\b
        ) [^:=≈/]{0,80} [:=≈]  # with a `/` it may be the activation itself""",
    re.VERBOSE | re.IGNORECASE,
)
_LAST_WORD = re.compile(r"(?:(?:so|the|my|final|row) ){0,3}(?:answer|result|check|sums?) ?[:=≈]", re.I)


def is_title(text: str) -> bool:
    """An ID, or whole numbers that each stand alone among words, as in `CS 231 - Homework 3`."""
    has_list = re.search(r"\d[-\s.,;]+\d|\[", text)
    return bool(re.fullmatch(r"\d{5,12}", text) or (re.search(r"[^\W\d]{2}", text) and not has_list))


def is_sentence(text: str) -> bool:
    """It begins with a word, and has several or a comparison: `Since 0.68 > 0.5`."""
    has_words = len(re.findall(r"\b[^\W\d]{2,}\b", text)) > 3 or re.search(r"\d ?[<>≤≥]=? ?\d", text)
    return bool(re.match(r"[^\W\d]{2,} [^\t]*$", text) and has_words)


def is_working(text: str, above: Sequence[Entry], output: Quantity) -> bool:
    """`sum =` between a Z and its A, or `Final answer:` after the output. Elsewhere they may be steps."""
    if above and above[-1].quantity.step == Z:
        return bool(_PART_OF_ACTIVATION.match(text))
    return bool(_LAST_WORD.match(text)) and any(entry.quantity == output for entry in above)
