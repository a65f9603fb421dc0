"""All that the front end can ask of Python: text in, and text out. It takes no path, and keeps no state.

A request has the `link` of a problem, the `edits` made to it since, the person's own `work`, and
the `sample` on view. The reply has the new link, and the HTML of each part of the page that is to change.
A request with a `layer` gets only the sums that pointing at it shows.
"""

import hashlib
import json
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fwdcalc.errors import InputError, InputWarning
from fwdcalc.exporters.network_file import network_files
from fwdcalc.show.formats.html_blocks import Markup, joined, tag
from fwdcalc.web.editor import LABELS, Editor
from fwdcalc.web.edits import EDITS, IN_PLACE
from fwdcalc.web.link import link_to, problem_in
from fwdcalc.web.networks import Reading
from fwdcalc.web.problem import Problem, refuse_too_long, split_name
from fwdcalc.web.results import results, sentences, sums, tabs

MAX_REQUEST = 2_000_000  # bytes

_LOOKS = ("view", "decimals", "notation", "symbols", "name", "description", "features", "classes")
_BEFORE = "Any results shown are from before."
_MEND = "The results will be here once the problem is mended."


class Request(NamedTuple):
    link: str
    edits: Sequence[Sequence[str]] = ()  # each with its kind, a name and a text
    work: Mapping[str, str] = {}
    layer: int = 0
    sample: int = 0


def answer(text: str) -> str:
    try:
        link, edits, work, layer, sample = _request_in(text)
        problem = problem_in(link)
        if layer:
            return json.dumps({"sums": sums(Reading(problem), layer, sample)})
        return json.dumps(reply(problem, edits, work, sample))
    except InputError as error:
        return json.dumps({"parts": {"notice": tag("p", sentences(error), class_="bad")}})


def _request_in(text: str) -> Request:
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        link, edits, work, *numbers = request = Request(**json.loads(text))
        texts = [link, *work.values(), *(each for _, name, value in edits for each in (name, value))]
        are_sound = all(isinstance(each, str) for each in texts) and all(edit[0] in EDITS for edit in edits)
        if are_sound and all(type(each) is int for each in numbers):
            return request
    raise InputError("this is not a request of the page")


def reply(
    problem: Problem, edits: Sequence[Sequence[str]], work: Mapping[str, str], sample: int
) -> dict[str, Any]:
    """While a number is being typed, it may be no number yet. So then the last results stay."""
    problem, notices = _edited(problem, edits)
    reading = Reading(problem)
    parts = {"editor": Editor(reading).html(), "tabs": tabs(problem["view"])}
    fault = next((f"{_place(name)}: {sentences(error)}" for name, error in reading.faults.items()), "")
    try:
        parts |= {} if fault else results(reading, work, sample)
    except InputError as error:
        fault = sentences(error)
    if fault:
        stays = not any(kind not in IN_PLACE or name == "view" for kind, name, _ in edits)
        parts |= {} if stays else {"results": tag("p", _MEND, class_="dim"), "figure": Markup()}
        notices.append(tag("p", fault, tag("span", f" {_BEFORE}" * stays, class_="dim"), class_="bad"))
    numbers = {name: text for name, text in problem.typed.items() if split_name(name)[0] not in _LOOKS}
    return {
        "link": link_to(problem),
        "key": hashlib.sha256(json.dumps(numbers).encode()).hexdigest()[:16],  # under which work is stored
        "name": reading.network.name,
        "file": None if fault else network_files(reading.network, []).text,
        "parts": parts | {"notice": joined(notices)},
    }


def _edited(problem: Problem, edits: Sequence[Sequence[str]]) -> tuple[Problem, list[Markup]]:
    """An edit that is refused changes nothing, and the others are still made."""
    notices = []
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", InputWarning)
        for kind, name, text in edits:
            try:
                refuse_too_long(text if kind != "linked" else "")  # a link has a lower limit of its own
                link_to(after := EDITS[kind](problem, name, text))
                problem = after
            except InputError as error:
                ending = " What you see is not its problem." * (kind == "linked")
                notices.append(tag("p", sentences(error) + ending, class_="bad"))
    return problem, notices + [tag("p", sentences(InputError(str(each.message)))) for each in notes]


def _place(name: str) -> str:
    return LABELS.get(split_name(name)[0], re.sub(r"\[.*", "", name))
