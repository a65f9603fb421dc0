"""The text of what a student hands in: plain text, a web page, a notebook or a word processor's file."""

import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from importlib import import_module
from pathlib import PurePosixPath

from fwdcalc.errors import InputError, Place
from fwdcalc.read.files import MEGABYTE, decoded

MAX_TEXT_BYTES = MEGABYTE
MAX_DOCUMENT_BYTES = 20 * MEGABYTE  # with its pictures
PANDOC_SECONDS = 20
FOR_PANDOC = (".docx", ".odt", ".rtf")
# Any other file is read, and may turn out to be a sheet.
NOT_SHEETS = re.compile(
    r"(?is).*\.(pdf|png|jpe?g|gif|bmp|tiff?|webp|hei[cf]|doc|xlsx?|pptx?|od[sp]|pages|numbers|zip|7z|rar|gz)"
)
_UNSEEN = ("title", "script", "style", "s", "del", "strike")  # what is struck out is no answer
_BLOCKS = ("p", "div", "br", "li", "tr", "pre", "table", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")
_CELLS = ("td", "th")
_AROUND = {"sup": ("^{", "}"), "sub": ("_{", "}")}  # as LaTeX has them


def most_bytes(name: str) -> int:
    return MAX_DOCUMENT_BYTES if _suffix(name) in (*FOR_PANDOC, ".ipynb", ".html", ".htm") else MAX_TEXT_BYTES


def shown_text(data: bytes, name: str) -> bytes:
    """What a reader of the file would see. Any other kind of file is left as it is."""
    if _suffix(name) in (*FOR_PANDOC, ".html", ".htm"):
        page = _by_pandoc(data, name) if _suffix(name) in FOR_PANDOC else data
        data = page_text(decoded(page)).encode(errors="replace")
    elif _suffix(name) == ".ipynb":
        data = _notebook_text(data, name).encode(errors="replace")
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"the text is over the limit of {MAX_TEXT_BYTES // MEGABYTE} MB", Place(name))
    return data


def plain_text(data: bytes, name: str) -> str:
    """The text of a file that is meant to be read by people, with one kind of line break."""
    text = re.sub("[\v\f\x85\u2028\u2029]", "\n", decoded(data))
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise InputError("this is not plain text", Place(name), hint="save it as plain text in UTF-8")
    return text


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _notebook_text(data: bytes, name: str) -> str:
    """Its Markdown and its outputs. The code is neither run nor read: its numbers are the problem's."""
    parts = []
    try:
        for cell in json.loads(data)["cells"]:
            parts += [cell["source"]] * (cell["cell_type"] != "code")
            for output in cell.get("outputs", []):
                forms = output.get("data", {})
                is_a_picture = output.get("name") == "stderr" or any(f.startswith("image/") for f in forms)
                found = (forms[f] for f in ("text/markdown", "text/latex", "text/plain") if f in forms)
                parts += [] if is_a_picture else [next(found, output.get("text", ""))]
        return "\n\n".join("".join(part).rstrip() for part in parts if part)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError("this is not a Jupyter notebook, or it is damaged", Place(name)) from None


def _by_pandoc(data: bytes, name: str) -> bytes:
    """The document as HTML, with its equations in LaTeX. In its sandbox, pandoc can read no other file."""
    options = ["--sandbox", "--from", _suffix(name)[1:], "--to=html", "--mathjax", "--wrap=none"]
    command = [_pandoc(name), *options, "+RTS", "-M512m", "-RTS"]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=PANDOC_SECONDS, check=True)
        page = done.stdout
    except (subprocess.SubprocessError, OSError):
        page = b""
    has_lost_formulas = b"/content.xml" in data and b'class="math' not in page  # as older versions lose ODT's
    if not page or has_lost_formulas:
        hint = "save it as .docx, or as plain text"
        raise InputError("pandoc could not read this document whole", Place(name), hint=hint)
    return page


def _pandoc(name: str) -> str:
    try:
        return shutil.which("pandoc") or str(import_module("pypandoc").get_pandoc_path())
    except (ImportError, OSError):
        hint = "install pandoc 2.15 or later, or `pip install 'fwdcalc[documents]'`; or save it as plain text"
        raise InputError("reading this document takes pandoc", Place(name), hint=hint) from None


def page_text(page: str) -> str:
    """A line for each line that a browser would show, with tabs between a table's cells."""
    parser = _TextParser()
    try:
        parser.feed(page)
        parser.close()
    except AssertionError:  # how the parser refuses a broken declaration
        raise InputError("the typed text is not HTML that can be read") from None
    lines = "".join(parser.pieces).replace("\xa0", " ").splitlines()
    return "".join(f"{line.rstrip()}\n" for line in lines if line.strip())


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._unseen = ""  # the open tag whose text is left out
        self._nested = 0  # more tags of that name, inside it
        self._has_text = self._in_cell = self._in_row = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        repeats_title = tag == "h1" and not self._has_text  # Canvas's `Week 3: Ada Quill`
        is_repeated = ("aria-hidden", "true") in attrs or tag == "annotation"  # a formula, beside its MathML
        self._nested += tag == self._unseen != "h1"
        if not self._unseen and (tag in _UNSEEN or repeats_title or (is_repeated and tag != "img")):
            self._unseen = tag
        if tag in _CELLS:
            self.pieces.append("\t" * self._in_row)
            self._in_row = True
        elif not self._unseen:
            self.pieces.append(_AROUND.get(tag, ("", ""))[0])
        self._turn(tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        if not self._unseen:
            self.pieces.append(_AROUND.get(tag, ("", ""))[1])
        elif tag == self._unseen:
            self._unseen, self._nested = tag * bool(self._nested), max(0, self._nested - 1)
        self._turn(tag, opens=False)

    def handle_data(self, data: str) -> None:
        if self._unseen or (self._in_row and not self._in_cell):
            return
        self._has_text |= bool(data.strip())
        # A line break in the source is kept, since a plain text box has no other.
        self.pieces.append(re.sub(r"\s+", " ", data) if self._in_cell else data)

    def _turn(self, tag: str, opens: bool) -> None:
        if tag in _CELLS:
            self._in_cell = opens
        elif tag in ("tr", "table"):
            self._in_row = self._in_cell = False
        if tag in _BLOCKS:
            self.pieces.append(" " if self._in_cell else "\n")
