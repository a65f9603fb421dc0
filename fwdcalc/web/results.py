"""The four views of a problem's results, each with the diagram."""

from collections.abc import Mapping

import numpy as np

from fwdcalc.api.check import check
from fwdcalc.api.forward import forward
from fwdcalc.core.network import Network
from fwdcalc.core.noise import without_noise
from fwdcalc.core.steps import X
from fwdcalc.errors import InputError
from fwdcalc.show.document import Document, Grid, Grids, Paragraph
from fwdcalc.show.formats.figure import figure, readouts_html
from fwdcalc.show.formats.html_blocks import Markup, element, joined, tag
from fwdcalc.show.pages.diagram import diagram, readouts
from fwdcalc.show.pages.explain import Focus, explain_page, with_classes_named
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.pages.lesson.style import Lesson
from fwdcalc.web.answers import Answering
from fwdcalc.web.networks import Reading
from fwdcalc.web.problem import VIEWS, refuse_too_long

_OWN_WORK = ("answers", "write-up")  # in which the results are hidden
_PASTE = "Paste or type your working as it stands. Each line is marked, and its arithmetic too."


def tabs(chosen: str) -> Markup:
    about = {"type": "button", "name": "view"}
    return joined(
        tag("button", text, value=view, aria_current="page" if view == chosen else None, **about)
        for view, text in VIEWS.items()
    )


def results(reading: Reading, work: Mapping[str, str], sample: int) -> dict[str, Markup]:
    """The HTML of the view, and of the diagram. The lesson works the `sample` that is picked."""
    network, view, decimals = reading.network, reading.problem["view"], int(reading.problem["decimals"])
    whole = forward(with_classes_named(network), precision=decimals, full=True)
    trace = without_noise(whole.trace)
    drawn = figure(diagram(Lesson(GridMaker(trace, len(trace.X), decimals, full=True)), view in _OWN_WORK))
    if view == "tables":
        html = _html(_results_alone(whole.page(), network))
    elif view == "lesson":
        focus = Focus(decimals, picture=True, live_sample=sample if sample in trace.samples else 1)
        html = _html(explain_page(whole.trace, whole.totals, focus))
    elif view == "answers":
        answering = Answering(trace, work)
        html = joined([_html(answering.page()), answering.coach()])
    else:
        html = _write_up(network, work.get("write-up", ""))
    return {"results": tag("div", html, class_=view), "figure": drawn}


def sums(reading: Reading, layer: int, sample: int) -> Markup:
    """The diagram's readouts for one layer and one sample."""
    network, view, decimals = reading.network, reading.problem["view"], int(reading.problem["decimals"])
    if view in _OWN_WORK or layer not in network.numbers:
        return Markup()
    trace = without_noise(forward(with_classes_named(network)).trace)
    grids = GridMaker(trace.only(np.flatnonzero(trace.samples == sample)), len(trace.X), decimals, full=True)
    return readouts_html(readouts(Lesson(grids), layer))


def _write_up(network: Network, text: str) -> Markup:
    z, a = network.notation.symbols
    example = f"{z}1 = 0.5×0.2 + 0.8×0.1 + 0.1 = 0.28, {a}1 = 0.5695, …"
    box = tag("textarea", name="write-up", id="write-up", rows=8, spellcheck="false", placeholder=example)
    try:
        refuse_too_long(text)
        report = check(network, f"{text}\n").page() if text.strip() else []  # one line could be a path
    except InputError as error:
        report = [Paragraph(sentences(error), "fair")]
    return joined([tag("label", _PASTE, for_="write-up"), box, tag("div", _html(report), id="report")])


def sentences(error: InputError) -> str:
    """An error for a page. A hint that names an option is for the command line."""
    line = f"In line {error.place.line}, " if error.place and error.place.line else ""
    parts = (line + error.message, error.detail, error.hint * ("--" not in error.hint))
    return " ".join(_sentence(part) for part in parts if part)


def _sentence(text: str) -> str:
    """A name such as `dW1` keeps its small letter."""
    first = text.split()[0]
    capitalised = text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
    return capitalised if text.endswith((".", "?")) else f"{capitalised}."


def _html(page: Document) -> Markup:
    return joined(element(block) for block in page if block != Grids([]))


def _results_alone(page: Document, network: Network) -> Document:
    """Without the name, the description and the grids that the editor has."""

    def is_result(grid: Grid) -> bool:
        if grid.quantity == X:
            return bool(network.normalize)
        if not grid.quantity or grid.quantity.step.recipe:
            return True
        return grid.title != network.notation.name(grid.quantity)  # as the bias's broadcast is

    page = page[1 + bool(network.description) :]
    return [Grids([*filter(is_result, b.grids)]) if isinstance(b, Grids) else b for b in page]
