"""Whether the dash that begins a row is a bullet or a minus sign, going by the sheet's other rows."""

import re
from collections import Counter

from fwdcalc.core.steps import CLASS
from fwdcalc.errors import InputError
from fwdcalc.read.answers.entry import Entry
from fwdcalc.read.text.pasted import Line

_START = re.compile(
    r"""\s*(?: (?P<bullet>-\s+[-(\[])  # - -0.5
             | (?P<bracket>-\[)        # -[0.5
             | (?P<spaced>-\s+[\d.])   # - 0.5
             | (?P<tight>-[\d.])       # -0.5
             | (?P<bare>[\d.]) )""",
    re.VERBOSE,
)
_TIGHT_MINUS = re.compile(r"[,;\[ ]-\d*\.\d")
_SPACED_MINUS = re.compile(r"[:=≈,;\[] ?- \d")


def without_bullets(entries: list[Entry], sheet: str) -> list[Entry]:
    """Rows below names are judged by each other, and so are rows beside names, as in `A1 - 0.5`."""
    rows = [(line.number == entry.place.line, _start(line)) for entry in entries for line in _lines(entry)]
    beside = {start for is_beside, start in rows if is_beside}
    below = Counter(start for is_beside, start in rows if not is_beside)
    is_separator = "bullet" in beside or (
        beside == {"spaced"} and bool(_TIGHT_MINUS.search(sheet)) and not _SPACED_MINUS.search(sheet)
    )
    bullets = below["bullet"] + below["bracket"]
    doubtful = {
        "spaced": not bullets and bool(below["tight"] or below["bare"] or _SPACED_MINUS.search(sheet)),
        "tight": bool(bullets) and not below["bare"],  # a bullet may have lost its space
        "bracket": bullets == 1,
    }
    for entry in entries:
        is_mixed = bool({"tight", "bare"} & set(map(_start, _lines(entry))))
        for line in _lines(entry) if entry.quantity != CLASS else ():
            start, place = _start(line), entry.at(line.number)
            if line.number == entry.place.line:
                if start == "spaced" and not is_separator:
                    hint = "put `:` after the name, and no space after a minus sign"
                    raise InputError("this dash may be a separator or a minus sign", place, hint=hint)
            elif doubtful.get(start) or (start == "spaced" and is_mixed):
                hint = "begin all the sheet's rows with `- ` or none, and put no space after a minus sign"
                raise InputError("this dash may be a bullet or a minus sign", place, hint=hint)
    return [entry._replace(values=[_undashed(line, entry) for line in _lines(entry)]) for entry in entries]


def _lines(entry: Entry) -> list[Line]:
    assert isinstance(entry.values, list)
    return entry.values


def _start(line: Line) -> str:
    match = _START.match(line.text)
    return (match and match.lastgroup) or ""


def _undashed(line: Line, entry: Entry) -> Line:
    if line.number == entry.place.line:
        return line._replace(text=line.text.removeprefix("- "))
    text = re.sub(r"^- - ", "[", line.text)  # in YAML's list of lists, `- -` opens a row
    return line._replace(text=re.sub(r"^\s*-(?:\s|(?=\[))", "", text))
