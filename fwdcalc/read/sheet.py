"""Answer sheets. They come from students, so they are small, name no files, and keep the digits as typed.

Each form of sheet is turned into entries (a name, its labels and its values), and those are fitted to the
shapes of the pass. A sheet that is strict YAML has YAML's meaning; any other is read as plain text.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import IO

from fwdcalc.core.sheet import Sheet
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, Place
from fwdcalc.read.answers.copies import Problem
from fwdcalc.read.answers.entry import Contents, Labels
from fwdcalc.read.answers.filling import filled_sheet
from fwdcalc.read.answers.keyed import expected_entry, npz_sheet, python_sheet, yaml_sheet
from fwdcalc.read.answers.names import Names
from fwdcalc.read.answers.scopes import Scopes
from fwdcalc.read.answers.typed import typed_sheet
from fwdcalc.read.answers.unplaced import with_unplaced
from fwdcalc.read.files import MEGABYTE, decoded, read_limited
from fwdcalc.read.text.pasted import Pasted

MAX_SHEET_BYTES = MEGABYTE
MAX_WORDS = 6000
# Any other file is read, and may turn out to be a sheet.
NOT_SHEETS = re.compile(
    r".*\.(pdf|png|jpe?g|gif|bmp|tiff?|webp|hei[cf]|docx?|xlsx?|pptx?|od[tsp]|rtf|pages|numbers|zip|7z|rar|gz)",
    re.IGNORECASE | re.DOTALL,
)
_PIECE = re.compile(r"[-\w.─]{1,20}| {20}|[^ ]")
_WORD = re.compile(r"(?<![\d.])[^\W\d_]{1,20}|[=\n]")


def read_sheet(
    source: IO[bytes] | Mapping[str, object] | None,
    name: str,
    expected: Sequence[str],
    trace: Trace,
    sample: int | None = None,
    neuron: int | None = None,
) -> Sheet:
    """The answers in a file or a dict, if there is one, and in each `--expect NAME=VALUES`.

    With `sample` or `neuron` they stand for that one alone, and every other cell is None.
    """
    narrowed: Labels = {"sample": sample} if sample else {}
    if neuron:
        narrowed["neuron"] = neuron
    scopes = Scopes(Names(trace.network), len(trace.X), narrowed)
    entries, about, notes, unplaced = _contents({} if source is None else source, name, scopes, trace)
    entries = [*entries, *(expected_entry(text, scopes) for text in expected)]
    sheet = filled_sheet(entries, trace, scopes, name)
    sheet = with_unplaced(sheet, unplaced, Problem(trace)) if unplaced else sheet
    student = next((about[key] for key in ("id", "student", "name") if about.get(key)), "")
    return sheet._replace(student=student.strip(), notes=(*notes, *sheet.notes))


def _contents(source: IO[bytes] | Mapping[str, object], name: str, scopes: Scopes, trace: Trace) -> Contents:
    most_values = 10_000 + 4 * scopes.samples * sum(scopes.names.network.sizes)  # well above any true sheet
    if isinstance(source, Mapping):
        return python_sheet(source, name, scopes, most_values)
    if NOT_SHEETS.fullmatch(name):
        hint = "save a document as plain text, or a spreadsheet as CSV"
        raise InputError("this is not plain text", Place(name), hint=hint)
    data = sheet_text(read_limited(source, name, MAX_SHEET_BYTES), name)
    if data.startswith(b"PK\x03\x04"):
        return npz_sheet(data, name, scopes, most_values)
    if contents := yaml_sheet(data, name, scopes, most_values):
        return contents
    text = Pasted.decoded(data, name)
    _refuse_over(3 * most_values, _PIECE, "numbers and signs", text)
    _refuse_over(MAX_WORDS + 20 * scopes.samples, _WORD, "words and lines", text)
    return typed_sheet(text, scopes.names, Problem(trace))


def sheet_text(data: bytes, name: str) -> bytes:
    """A file's content as it is read: of a web page, only the text that it shows."""
    if not name.lower().endswith((".html", ".htm")):
        return data
    from fwdcalc.read.text.html import page_text

    return page_text(decoded(data)).encode()


def _refuse_over(limit: int, pattern: re.Pattern[str], what: str, text: Pasted) -> None:
    """The work of reading text goes by these counts, so they bound the time that any sheet takes."""
    if next(islice(pattern.finditer(text.text), limit, None), None):
        hint = "keep only the answers, and their working"
        raise InputError(f"the sheet is over the limit of {limit:,} {what}", Place(text.name), hint=hint)
