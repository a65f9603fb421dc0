"""The files of the front end. Its page holds its first problem's results, so that they show at once."""

import json
from pathlib import Path

from fwdcalc.api.examples import example_networks
from fwdcalc.api.load import Net, load
from fwdcalc.show.formats.html import page, resource
from fwdcalc.show.formats.html_blocks import Markup, joined, tag, text_box
from fwdcalc.show.pages.common import sizes_text
from fwdcalc.web.bridge import reply
from fwdcalc.web.editor import dialog
from fwdcalc.web.edits import IN_PLACE
from fwdcalc.web.link import link_to
from fwdcalc.web.networks import problem_of
from fwdcalc.web.problem import MAX_TEXT, MAX_WIDTH, Problem

FRONT = Path(__file__).with_name("front")
_SOURCES = "'self'; style-src 'self' 'unsafe-inline'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'"
_STARTING = "To edit this page, it needs JavaScript, and must come from a web server and not from a file."


def first_problem(net: Net | None) -> Problem:
    return problem_of(load("two-layer" if net is None else net))


def front_files(problem: Problem, python: dict[str, object]) -> dict[str, str]:
    """`python` tells the script where Python is: behind a `token`, or in a runtime of so many `bytes`."""
    first = reply(problem, [("linked", "", link_to(problem))], {}, sample=1)
    parts = first.pop("parts")
    settings = json.dumps({"first": first, "longest": MAX_TEXT, "inPlace": IN_PLACE, **python})
    body = [
        _bar(),
        tag("div", parts["notice"], id="notice", role="status"),
        tag("section", parts["editor"], id="editor", aria_label="The problem"),
        tag("div", parts["figure"], id="figure"),
        tag("main", tag("nav", parts["tabs"], id="tabs"), tag("div", parts["results"], id="results")),
        tag("script", type="module", src="live.js", data_settings=settings),
    ]
    files = {path.name: path.read_text(encoding="utf-8") for path in FRONT.iterdir()}
    style = tag("style", resource("page.css"), resource("diagram.css"), Markup(files.pop("live.css")))
    index = page(f"{first['name']} · fwdcalc", style, body, _SOURCES)
    return files | {"diagram.js": resource("diagram.js"), "index.html": index}


def _bar() -> Markup:
    brand = tag("p", tag("b", "fwdcalc"), tag("span", " the forward pass, in the open", class_="dim"))
    progress = tag("label", "Loading Python ", tag("progress"), id="loading", class_="dim", hidden="")
    buttons = [
        tag("button", "New…", type="button", popovertarget="new"),
        tag("button", "Save YAML", type="button", id="save", data_done="Saved"),
        tag("button", "Copy link", type="button", id="share", class_="primary", data_done="Copied"),
    ]
    starting = tag("p", _STARTING, id="no-script", class_="bad")
    return tag("header", brand, progress, tag("div", *buttons), starting, _ways_to_start())


def _ways_to_start() -> Markup:
    sizes = text_box(id="new-sizes", value="2-3-1", aria_label="Sizes")
    fillings = {"zeros": "Zeros", "drawn": "Random numbers"}
    buttons = (tag("button", text, name=filling) for filling, text in fillings.items())
    listing = []
    for network in example_networks():
        if max(network.sizes) <= MAX_WIDTH:
            about = tag("b", network.name), tag("span", sizes_text(network)), tag("span", network.description)
            listing.append(tag("button", *about, type="button", data_edit="example", value=network.name))
    ways = [
        tag("h2", "From sizes"),
        tag("p", "The number of inputs, and then of each layer's neurons.", class_="dim"),
        tag("form", sizes, *buttons),
        tag("h2", "From a network file"),
        tag("input", type="file", id="open", accept=".yaml,.yml,.json,.txt", aria_label="A network file"),
        tag("h2", "From an example"),
        tag("div", joined(listing), id="examples"),
    ]
    return dialog("new", *ways)
