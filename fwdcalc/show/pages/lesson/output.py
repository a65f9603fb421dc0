"""The end of a lesson: what rounding did to the output, what the output means, and its loss."""

import numpy as np

from fwdcalc.core.prediction import predict
from fwdcalc.core.steps import LOSS, LOSSES, output_of
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace
from fwdcalc.errors import listed
from fwdcalc.show.document import Document, Grids, Heading, Paragraph, Working
from fwdcalc.show.math.numbers import sized
from fwdcalc.show.pages.classes import class_table
from fwdcalc.show.pages.common import said
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.pages.lesson.style import Lesson, all_of, numbered, spoken
from fwdcalc.show.pages.loss import source_of_p, target_grids
from fwdcalc.show.shown import MAX_SHOWN


def effect_of_rounding(grids: GridMaker, unrounded: GridMaker) -> Document:
    output = output_of(grids.trace.network)
    on_paper, exact = grids.values(output, "as on paper"), unrounded.values(output, "unrounded")
    return [
        Heading("The effect of rounding"),
        Paragraph("Each rounding is carried into the next step, so the output's last digits can drift."),
        Grids([on_paper, exact._replace(quantity=None)]),
    ]


def meaning_section(lesson: Lesson) -> Document:
    trace, carried = lesson.trace, lesson.carried
    name = trace.network.notation.name(output_of(trace.network))
    page: Document = [Heading("What the output means")]
    for row, sample in enumerate(trace.samples[: lesson.worked].tolist()):
        own, which = trace.only([row]), f" for sample {sample}" if lesson.grids.total > 1 else ""
        if trace.network.is_classifier:
            labels, chosen, _ = predict(own)
            text = f"The output, {name}, {_choice(own)}. "
            text += f"So the network predicts {spoken(labels[chosen[0]])}{which}."
        else:
            values = [sized(value, lesson.grids.decimals) for value in own.output[0].tolist()]
            shown = f": {listed(values, MAX_SHOWN)}{which}" if len(values) <= MAX_SHOWN else ""
            text = f"The network's output is {name}{shown}. {_reading(own)}"
        page.append(Paragraph(text, sample=sample))
    if trace.network.is_classifier:
        page.append(class_table(trace, lesson.grids.decimals if carried is None else carried))
    return page


def _choice(trace: Trace) -> str:
    """The rule by which a classifier's output picks its class."""
    last = trace.network.layers[-1]
    labels, _, probabilities = predict(trace)
    if last.neurons > 1:
        kind = "score" if probabilities is None else "probability"
        return f"has a {kind} for each class, and the largest wins"
    no, yes = (f"class {label}" for label in labels)
    rule = f"means {yes} from {last.activation.middle:g} up, and {no} below that"
    return rule if probabilities is None else f"is the probability of {yes}: it {rule}"


def _reading(trace: Trace) -> str:
    """Nothing says what this network is for, so this is only how such an output is usually read."""
    last = trace.network.layers[-1]
    middle, is_probability = last.activation.middle, last.activation.probability
    if trace.has_loss and trace.network.loss and not trace.network.loss.entropy:
        return "That is the network's estimate of the targets, and the loss says how good it is."
    if middle is None:
        return "Such an output is read as it stands: as a quantity that the network predicts, or as a score."
    if last.neurons > 1:
        kind = "its own probability of yes" if is_probability else "its own answer"
        return f"If each neuron is asked a yes-or-no question, each gives {kind}: yes from {middle:g} up."
    rule = "this is the probability of yes, and " * is_probability + f"{middle:g} or more"
    rule = "1" if last.activation.is_step else rule
    answer = "yes" if predict(trace).chosen[0] else "no"
    return f"If the network is asked a yes-or-no question, {rule} means yes: here it says {answer}."


def worked_loss(lesson: Lesson, unrounded: GridMaker, totals: Totals) -> Document:
    loss = lesson.network.loss
    if loss is None or totals.loss is None:
        return []
    page: Document = [Heading(f"Loss: {loss.name}"), *_in_words(lesson, loss.entropy == "classes")]
    if not np.isfinite(lesson.trace.losses).all():
        text = "The rounded outputs give no finite loss, so it is worked from the unrounded ones."
        page.append(Paragraph(text))
        lesson = lesson._replace(grids=unrounded)
    arithmetic, shown, every = lesson.arithmetic, len(lesson.trace.samples), all_of(totals.run)
    page += [Grids(target_grids(lesson.grids)), Working(arithmetic.definition(LOSSES))]
    if loss.entropy != "classes":
        page += said(lesson.cut_short("The sum", lesson.network.sizes[-1]), tone="dim")
    page += lesson.for_each_sample(lambda row: [arithmetic.worked(LOSSES, row, 0)])
    if lesson.worked < shown:
        page.append(Grids([lesson.grids.values(LOSSES)]))
    if shown < totals.run:  # only the samples shown were rounded as on paper
        how, value = ", with nothing rounded," * lesson.trace.on_paper, arithmetic.number(totals.loss).text
        page.append(Paragraph(f"The {loss.reduction} over {every}{how} is {value}.", "strong"))
    elif totals.run > 1:
        page.append(Paragraph(f"The loss of the whole pass is the {loss.reduction} over {every}."))
        page.append(Working([arithmetic.worked(LOSS, 0, 0)]))
    return page


def _in_words(lesson: Lesson, is_of_classes: bool) -> Document:
    network, count = lesson.network, lesson.network.sizes[-1]
    outputs, targets = numbered(network.prefix(len(network.layers)), count), numbered("t", count)
    several = "The loss is one number for how far a sample's outputs, {}, are from their targets, {}."
    one = "The loss is one number for how far a sample's output, {}, is from its target, {}."
    lead = (one if count == 1 else several).format(outputs, targets)
    zeros = "A target of 0 adds nothing." if is_of_classes else ""
    return said(lead, "Smaller is better.", zeros, source_of_p(network))
