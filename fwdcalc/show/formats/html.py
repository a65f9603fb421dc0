"""A document as one HTML file that needs no network. No script in it does any arithmetic."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from fwdcalc.show.document import (
    AnswerForm,
    Block,
    Cell,
    Diagram,
    Document,
    Grids,
    Heading,
    PageBreak,
    Paragraph,
    Readout,
    Table,
    Working,
)
from fwdcalc.show.formats.html_matrix import matrices
from fwdcalc.show.formats.svg import picture
from fwdcalc.show.formats.tags import HTML, escaped, tag
from fwdcalc.show.math.equations import Equation

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
{body}
</body>
</html>
"""


def render(document: Document) -> str:
    form = next((block for block in document if isinstance(block, AnswerForm)), None)
    parts = [_block(block, fillable=form is not None) for block in document]
    at = next((position for position, block in enumerate(document) if isinstance(block, Diagram)), None)
    body, extra = tag("main", "\n".join(parts)), ""
    if at is not None:
        top, steps = "\n".join(parts[:at]), "\n".join(parts[at + 1 :])
        body, extra = "\n".join([tag("header", top), parts[at], tag("main", steps)]), "diagram"
    elif form is not None:
        body, extra = body + _controls(form, body), "worksheet"
    style = _resource("page.css")
    if extra:
        body, style = body + tag("script", _resource(f"{extra}.js")), style + _resource(f"{extra}.css")
    title = next(block.text for block in document if isinstance(block, Heading))
    return _PAGE.format(title=escaped(title), style=style, body=body)


@cache
def _resource(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _controls(form: AnswerForm, worksheet: str) -> str:
    """A browser may keep one store for all local files, so answers go under a digest of their worksheet."""
    problem = hashlib.sha256(worksheet.encode()).hexdigest()[:16]
    not_kept = "This browser does not keep your answers, so save them before you leave the page."
    parts = [
        tag("p", "Type your answers in the boxes. This button makes the file to hand in.", class_="dim"),
        tag("button", escaped(f"Save {form.student}.yaml"), type="button"),
        tag("output", "", aria_live="off"),
        tag("p", not_kept, id="not-kept", class_="bad", hidden=""),
    ]
    content = "\n".join(parts)
    return tag("footer", content, id="answers", hidden="", data_student=form.student, data_problem=problem)


def _block(block: Block, fillable: bool = False) -> str:
    if isinstance(block, Heading):
        return tag(f"h{block.level}", escaped(block.text))
    if isinstance(block, Paragraph):
        return tag("p", escaped(block.text), class_=block.tone, data_sample=block.sample)
    if isinstance(block, PageBreak):
        return tag("div", "", class_="page-break")
    if isinstance(block, Working):
        title = tag("p", escaped(block.title), class_="dim") if block.title else ""
        return tag("div", title + _equations(block.equations), class_="working", data_sample=block.sample)
    if isinstance(block, Grids):
        return matrices(block, fillable)
    if isinstance(block, Table):
        return _table(block)
    return _figure(block) if isinstance(block, Diagram) else ""


def _equations(equations: Sequence[Equation]) -> str:
    """Each in pieces, so that a long one wraps between its terms."""
    lines = []
    for equation in equations:
        label, (left, *sides), signs = equation[:3]
        steps = []
        for sign, side in zip(signs, sides, strict=True):
            first, *others = HTML.pieces(side)
            pieces = (tag("span", piece) for piece in (f"{sign} {first}", *others))
            steps.append(tag("span", " ".join(pieces), class_="step"))
        if remark := HTML.remark(equation):
            steps.append(tag("span", remark, class_="step dim"))
        name = tag("span", escaped(label), class_="label") if label else ""
        lines.append(
            tag(
                "div",
                f"{name} {tag('var', HTML.write(left))} {tag('div', ' '.join(steps))}",
                class_="equation",
            )
        )
    return "\n".join(lines)


def _table(table: Table) -> str:
    def cell(content: Cell, side: str) -> str:
        bar = "" if content.bar is None else tag("meter", "", value=f"{content.bar:.4f}") + " "
        return tag("td", bar + escaped(content.text), class_=f"{side} {content.tone}")

    head = "".join(
        tag("th", escaped(name), class_=side) for name, side in zip(table.columns, table.align, strict=True)
    )
    rows = (tag("tr", "".join(map(cell, row, table.align))) for row in table.rows)
    return tag(
        "div", tag("table", tag("thead", tag("tr", head)) + tag("tbody", "\n".join(rows))), class_="scroll"
    )


def _figure(diagram: Diagram) -> str:
    first, *others = diagram.samples
    choices = "".join(tag("option", str(sample), value=sample) for sample in diagram.samples)
    picker = tag("label", f"Sample {tag('select', choices, id='sample')}", id="picker", hidden="")
    outcomes = "\n".join(
        tag("p", escaped(text), class_="outcome strong", data_sample=sample)
        for sample, text in diagram.outcomes.items()
    )
    caption = (
        f"Values for sample {tag('span', str(first), id='showing')}. A solid blue line is a positive weight, "
        "and a dashed orange line a negative one; thicker is larger."
    )
    invitation = "Point at a neuron or at a cell of a result, or reach it with Tab, to see what made it."
    parts = [
        tag("div", (picker if others else "") + outcomes, id="outcomes"),
        tag(
            "figure", tag("div", picture(diagram), class_="scroll") + tag("figcaption", caption, class_="dim")
        ),
        tag("p", invitation, id="invitation", hidden=""),
    ]
    readouts = tag(
        "div", "\n".join(map(_readout, diagram.readouts)), id="readout", aria_live="polite", hidden=""
    )
    return tag("aside", "\n".join(parts)) + readouts


def _readout(readout: Readout) -> str:
    layer, neuron, sample, blocks = readout
    content = "".join(map(_block, blocks))
    return tag("div", content, hidden="", data_layer=layer, data_neuron=neuron, data_sample=sample)
