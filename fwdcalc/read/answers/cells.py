"""One cell of a sheet as an answer: a number, perhaps after its working; a blank; or a class."""

import re
from decimal import Decimal

from fwdcalc.core.sheet import BLANK, Answer
from fwdcalc.errors import InputError
from fwdcalc.read.text.numbers import decimals_typed, parse_number, plain

SPREADSHEET_ERROR = r"#(?:[A-Z/0]{3,9}[!?]|N/A|NV|#{2,})"
_NOT_FINITE = re.compile(r"([-+]?)\.?(?:(inf|infty|infinity|∞)|nan)", re.IGNORECASE | re.ASCII)
_POWER_OF_TEN = re.compile(r" ?[×x*·] ?10\^\(?([-+]?\d{1,3})\)?$")
_REMARK = re.compile(r"(?<=[\d%])(?: (?!per ?cent)[^\W\d]{2,30}[?!]{0,9}){1,12}$")
_LOOKS_LIKE_A_VALUE = re.compile(
    rf"(?![^\W\d]+[\d_]*[:.]?$)(?![^\W\d]{{2}}).*\d|[-_?~]*$|null$|none$|{SPREADSHEET_ERROR}"
    rf"|(?:{_NOT_FINITE.pattern})$",
    re.IGNORECASE,
)


def is_value(text: str) -> bool:
    """Whether a cell was meant as a value, readable or not: `0.5`, `O.5` and `_` were; `n1` was not."""
    return bool(_LOOKS_LIKE_A_VALUE.match(re.split("[=≈]", text)[-1][:60]))


def number_answer(text: str) -> Answer | None:
    """None is for a cell that is not asked. One that cannot be read has its text, and no value."""
    if text.lower() in ("null", "none", "~"):
        return None
    if not plain(text).strip("_"):
        return BLANK
    result = _REMARK.sub("", re.split("[=≈]", plain(text))[-1].strip(" _").lstrip("~'"))
    result = re.sub(r"(?<=\d)(?:\.\.\.|…)$|(\.\d+%?)\.$|^\((-[\d.]+)\)$", r"\1\2", result)
    result = _POWER_OF_TEN.sub(r"e\1", result)
    if special := _NOT_FINITE.fullmatch(result):
        return Answer(result, float(special[1] + ("inf" if special[2] else "nan")))
    number = result.removesuffix("%")
    try:
        value, decimals = parse_number(number), decimals_typed(number)
    except InputError:
        return Answer(text.replace("（", "(").replace("）", ")"), None)  # as typed: see `bare_lines`
    if number == result:
        return Answer(text if plain(text) == result else result, value, decimals)
    if decimals is None:
        return Answer(result, value / 100)
    return Answer(result, float(Decimal(repr(value)).scaleb(-2)), decimals + 2)  # 56.92 / 100 is not 0.5692


def class_answer(text: str, classes: dict[str, int]) -> Answer | None:
    """A class by its label, or else by its number from 0."""
    if text.casefold() in classes:
        return Answer(text, classes[text.casefold()])
    answer = number_answer(text)
    if answer and answer.value is not None:
        return Answer(text, answer.value if answer.value.is_integer() else None)
    return answer


def class_cells(line: str, classes: dict[str, int]) -> list[str]:
    """The classes on a line. A label may have spaces in it, so they separate only as a last resort."""
    if line.strip().casefold() in classes:
        return [line.strip()]
    cells: list[str] = []
    for piece in re.split(r"[][,;\t]", re.sub(r"(?<=\w) \([^()]*\)", "", line.rpartition("=")[2])):
        piece = piece.strip() if piece.strip().casefold() in classes else piece.strip(" ().")
        piece = piece if piece.casefold() in classes else re.sub(r"(?i)^class (?=\d+$)", "", piece)
        words = piece.split()
        apart = piece.casefold() not in classes and all(w.casefold() in classes or is_value(w) for w in words)
        cells += words if apart else [piece]
    return cells
