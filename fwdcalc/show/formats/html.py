"""A document as one HTML file that needs no network. No script in it does any arithmetic."""

import hashlib
from functools import cache
from pathlib import Path

from fwdcalc.show.diagram import Diagram
from fwdcalc.show.document import AnswerForm, Document, Heading
from fwdcalc.show.formats.figure import figure
from fwdcalc.show.formats.html_blocks import Markup, element, joined, tag

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src {sources}; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
{head}
</head>
<body>
{body}
</body>
</html>
"""


def render(document: Document) -> str:
    title = next(block.text for block in document if isinstance(block, Heading))
    if isinstance(form := document[-1], AnswerForm):
        return one_file(title, [*fillable(document, form.student)], "worksheet")
    for at, block in enumerate(document):
        if isinstance(block, Diagram):
            header, main = (joined(map(element, part)) for part in (document[:at], document[at + 1 :]))
            return one_file(title, [tag("header", header), figure(block), tag("main", main)], "diagram")
    return one_file(title, [tag("main", joined(map(element, document)))])


def page(title: str, head: Markup, body: list[Markup], sources: str) -> str:
    """`sources` says what the browser may load for it."""
    return _PAGE.format(title=joined([title]), head=head, body=joined(body), sources=sources)


def one_file(title: str, body: list[Markup], kind: str = "", more_script: str = "") -> str:
    """A page with the style sheet and the script of its `kind` inside it."""
    style = tag("style", resource("page.css"), kind and resource(f"{kind}.css"))
    scripts = [resource(f"{name}.js") for name in (kind, more_script) if name]
    script = tag("script", joined(scripts), type="module") if scripts else Markup()
    only_its_own = "'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
    return page(title, style, [*body, script], only_its_own)


@cache
def resource(name: str) -> Markup:
    return Markup(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def fillable(worksheet: Document, student: str) -> tuple[Markup, Markup]:
    """A worksheet with boxes, and its buttons.

    A browser may keep one store for all local files, so answers go under a digest of their worksheet.
    """
    main = tag("main", joined(element(block, fillable=True) for block in worksheet))
    problem = hashlib.sha256(main.encode()).hexdigest()[:16]
    not_kept = "This browser does not keep your answers, so save them before you leave the page."
    parts = [
        tag("button", "Save my answers", type="button", id="save", class_="primary"),
        tag("button", "Clear", type="button", id="clear"),
        tag("output", aria_live="off"),
        tag("p", id="saved", role="status"),
        tag("p", not_kept, id="not-kept", class_="bad", hidden=""),
    ]
    about = {"data_student": student, "data_problem": problem}
    return main, tag("footer", joined(parts), id="answers", hidden="", **about)
