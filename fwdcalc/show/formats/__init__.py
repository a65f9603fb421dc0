"""How it looks: each format turns any document into text."""

from importlib import import_module
from typing import Literal

from fwdcalc.show.document import Document

# Each is a module here, with a function `render`.
DocumentFormat = Literal["terminal", "markdown", "latex", "html"]

SUFFIXES: dict[DocumentFormat, tuple[str, ...]] = {
    "terminal": (".txt",),
    "markdown": (".md", ".markdown"),
    "latex": (".tex",),
    "html": (".html", ".htm"),
}


def render_as(name: DocumentFormat, document: Document) -> str:
    """The document as the text of a file. Only the format in use is loaded."""
    return str(import_module(f"{__name__}.{name}").render(document))
