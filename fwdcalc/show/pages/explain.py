"""The page of `fwdcalc explain`: the pass as a lesson.

It sets the problem, works each layer, and says what the output means. One sample is worked number
by number, and the matrices carry the others.
"""

from typing import NamedTuple

from fwdcalc.core.checked import Overflow
from fwdcalc.core.network import Network
from fwdcalc.core.noise import without_noise
from fwdcalc.core.paper import paper_pass
from fwdcalc.core.steps import LOSS
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError
from fwdcalc.show.document import Document
from fwdcalc.show.pages.changes import changes_section
from fwdcalc.show.pages.common import loop_report, title
from fwdcalc.show.pages.diagram import diagram, readouts
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.pages.lesson.layers import layer_sections, scaling_section
from fwdcalc.show.pages.lesson.output import effect_of_rounding, meaning_section, worked_loss
from fwdcalc.show.pages.lesson.problem import plan, problem_section
from fwdcalc.show.pages.lesson.style import Lesson, spoken
from fwdcalc.show.shown import MAX_SHOWN


class Focus(NamedTuple):
    """What to explain, and how finely."""

    decimals: int = 6
    carried: int | None = None  # round every Z and A to this many decimals, as on paper
    layer: int | None = None
    neuron: int | None = None
    full: bool = False
    picture: bool = False  # whether the format can draw the network, and show one sample at a time
    hints: bool = False  # whether the reader is at the command line, and so can use an option
    live_sample: int | None = None  # that the live page shows, under a title and a picture of its own


def samples_to_show(network: Network, focus: Focus) -> int:
    """A large network's tables are long enough with one, unless a picture offers them one at a time."""
    return MAX_SHOWN if focus.picture or max(network.sizes) <= MAX_SHOWN else 1


def explain_page(exact: Trace, totals: Totals, focus: Focus) -> Document:
    """Work through the samples of `exact`, which may be only some of them all."""
    network = with_classes_named(exact.network)
    exact = without_noise(exact._replace(network=network))
    trace = exact if focus.carried is None else paper_pass(exact, focus.carried)
    if trace.on_paper and trace.backward:
        trace = _backward_on_paper(trace, totals, focus.carried)
    decimals = focus.decimals if focus.carried is None else max(focus.decimals, focus.carried + 2)
    grids = GridMaker(trace, totals.samples, decimals, focus.full, focus.neuron)
    unrounded = grids._replace(trace=exact)
    worked = len(trace.samples) if focus.full or focus.picture else 1
    lesson = Lesson(grids, focus.carried, worked, focus.hints, focus.live_sample)
    wide_enough = (number for number in network.numbers if (focus.neuron or 1) <= network.width(number))
    layers = [number for number in wide_enough if focus.layer in (None, number)]

    page = [] if focus.live_sample else title(network, totals.samples)
    if focus.picture and not focus.live_sample:
        sums = [each for number in network.numbers for each in readouts(lesson, number)]
        page.append(diagram(lesson)._replace(readouts=sums))
    page += problem_section(grids, layers) + plan(lesson)
    if network.normalize and 1 in layers:
        page += scaling_section(lesson)
    page += layer_sections(lesson, layers)
    if len(network.layers) in layers:
        if trace.on_paper:
            page += effect_of_rounding(grids, unrounded)
        if not focus.neuron or network.sizes[-1] == 1:  # these need every output
            page += meaning_section(lesson) + worked_loss(lesson, unrounded, totals)
    if trace.backward:
        from fwdcalc.show.pages.lesson.backward import backward_sections

        loss = trace.value(LOSS).item() if trace.on_paper and trace.has_loss else totals.loss
        page += backward_sections(lesson, layers, totals._replace(loss=loss))
    return page + (changes_section(unrounded) if network.changes else []) + loop_report(totals)


def _backward_on_paper(trace: Trace, totals: Totals, decimals: int | None) -> Trace:
    from fwdcalc.core.backward import with_backward

    if len(trace.X) < totals.run:
        message = "with --round, the gradients need every sample to be shown"
        raise InputError(message, hint="add --full, or pick a --sample")
    try:
        return with_backward(trace, decimals)
    except Overflow as error:
        raise InputError(f"once the pass is rounded, {error.message}", hint="keep more decimals") from None


def with_classes_named(network: Network) -> Network:
    """Classes count from 0 and neurons from 1, so an output that has no name takes that of its class."""
    if network.classes or not network.is_classifier:
        return network
    return network._replace(classes=tuple(map(spoken, network.class_labels)))
