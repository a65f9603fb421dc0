"""Working the loss: in symbols, in numbers for a sample, and then over the samples."""

import numpy as np

from fwdcalc.core.steps import LOSS, LOSSES
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace
from fwdcalc.show.document import Document, Grids, Heading, Paragraph, Working
from fwdcalc.show.math.arithmetic import LARGEST, MAX_TERMS
from fwdcalc.show.pages.lesson.style import Lesson, all_of, numbered
from fwdcalc.show.pages.loss import source_of_p, target_grids


def worked_loss(lesson: Lesson, unrounded: Trace, totals: Totals) -> Document:
    loss = lesson.network.loss
    if loss is None or totals.loss is None:
        return []
    page: Document = [Heading(f"Loss: {loss.name}"), Paragraph(_in_words(lesson, loss.entropy == "classes"))]
    if not np.isfinite(lesson.trace.losses).all():
        text = "The rounded outputs give no finite loss, so it is worked from the unrounded ones."
        page.append(Paragraph(text))
        lesson = lesson.of(unrounded)
    arithmetic, shown, every = lesson.arithmetic, len(lesson.trace.samples), all_of(totals.run)
    page += [Grids(target_grids(lesson.grids)), Working(arithmetic.definition(LOSSES))]
    if lesson.network.sizes[-1] > MAX_TERMS and loss.entropy != "classes" and not arithmetic.full:
        text = f"The sum shows its {LARGEST} largest terms, then the total of the rest."
        page.append(Paragraph(text, "dim"))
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


def _in_words(lesson: Lesson, is_of_classes: bool) -> str:
    network, count = lesson.network, lesson.network.sizes[-1]
    outputs, targets = numbered(network.prefix(len(network.layers)), count), numbered("t", count)
    several = "The loss is one number for how far a sample's outputs, {}, are from their targets, {}."
    one = "The loss is one number for how far a sample's output, {}, is from its target, {}."
    lead = (one if count == 1 else several).format(outputs, targets)
    zeros = "A target of 0 adds nothing." if is_of_classes else ""
    sentences = [lead, "Smaller is better.", zeros, source_of_p(network)]
    return " ".join(filter(None, sentences))
