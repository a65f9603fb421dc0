"""A place in a file, and the one exception that users see."""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

# An option, with or without a value. Anything else in backticks is a command, or the user's own text.
_OPTION = r"`--(?P<name>[a-z-]+) ?(?P<value>[^`]*)`|`[^`]*`|(?<!\S)--(?P<bare>[a-z][a-z-]+)"


class Place(NamedTuple):
    """Where something was typed. Lines and columns count from 1; 0 means unknown."""

    source: str  # a file, or an option such as --input
    line: int = 0
    column: int = 0
    text: str = ""  # that whole line

    def __str__(self) -> str:
        return ":".join([self.source, *(str(number) for number in (self.line, self.column) if number)])


class InputError(Exception):
    """Something is wrong with what the user gave: what, where, the evidence, and one way out."""

    def __init__(self, message: str, place: Place | None = None, *, detail: str = "", hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.place = place
        self.detail = detail
        self.hint = hint
        self.result: Any = None  # what is to be printed all the same, as Gradescope's results are

    def at(self, place: Place) -> "InputError":
        """This error with a place, unless it already knows a better one."""
        self.place = self.place or place
        return self

    def __str__(self) -> str:
        """As Python shows it, where an option of the command line is a keyword."""
        return re.sub(_OPTION, _as_keyword, self.in_a_line())

    def in_a_line(self) -> str:
        place = f"{self.place}: " if self.place else ""
        return place + "; ".join(part for part in (self.message, self.detail, self.hint) if part)


def _as_keyword(option: re.Match[str]) -> str:
    """`--samples-in rows` is `samples_in="rows"`."""
    if not (name := option["name"] or option["bare"]):
        return option[0]
    name, value = "inputs" if name == "input" else name.replace("-", "_"), (option["value"] or "").strip("'")
    value = value if re.fullmatch(r"[\d.]+(e-?\d+)?|", value) else f'"{value}"'
    return f"`{name}={value}`" if value else f"`{name}`"


@contextmanager
def placed(place: Place) -> Iterator[None]:
    """Give any error inside this place, unless it knows a better one."""
    try:
        yield
    except InputError as error:
        raise error.at(place) from None


class InputWarning(UserWarning):
    """Something that the user gave is doubtful, though it could be read."""


def note(text: str) -> None:
    """Warn whoever called the library. The command line prints it as a note."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("fwdcalc."):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, InputWarning, stacklevel=level)


def refuse_absent(noun: str, number: int | None, owner: str, count: int) -> None:
    if number and number > count:
        raise InputError(f"there is no {noun} {number}: {owner} has {counted(count, noun)}")


def quoted(text: str) -> str:
    """The user's own text inside a message, cut short if it is long."""
    return f"`{text}`" if len(text) <= 40 else f"`{text[:37]}...`"


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 neuron`, `1,024 neurons`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """`a, b and c`, or the first few and a count of the rest."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def abridged(items: Sequence[str], separator: str) -> str:
    return separator.join(items if len(items) <= 4 else [*items[:3], "..."])


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint for an unknown word: the nearest known one, or else all of them."""
    from difflib import get_close_matches

    choices = list(known)
    nearest = get_close_matches(word[:100].lower(), choices, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"use {listed(choices, 20, 'or')}"
