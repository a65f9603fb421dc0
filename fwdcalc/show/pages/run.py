"""The page of `fwdcalc run`: every matrix of the pass, with its shape."""

from fwdcalc.core.noise import without_noise
from fwdcalc.core.steps import XW, A, Quantity, Z
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace
from fwdcalc.show.document import Document, Grids, Heading, Paragraph
from fwdcalc.show.pages import common
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.shown import FIRST, LAST, MAX_SHOWN, edges


def run_page(trace: Trace, totals: Totals, decimals: int, full: bool) -> Document:
    """The trace may be of only some of the samples. A section is loaded only if it is needed."""
    trace, network = without_noise(trace.only(edges(len(trace.samples), full))), trace.network
    grids = GridMaker(trace, totals.samples, decimals, full)
    if not grids.full and max(network.sizes) > MAX_SHOWN:  # its tables are long enough with fewer samples
        grids = grids._replace(trace=trace.only(edges(len(trace.samples), most=FIRST + LAST + 1)))
    inputs = [*grids.given(), common.scaled_inputs(grids)] if network.normalize else grids.given()
    page = [*common.title(network, grids.total), *_left_out(grids), Grids(inputs)]
    for number in network.numbers:
        page += _layer(grids, number)
    shapes = (network.notation.shape(grids.total, width) for width in network.sizes)
    page.append(Paragraph("Shapes: " + " → ".join(shapes)))
    page += common.loop_report(totals)
    if totals.pictures:
        from fwdcalc.show.pages.pictures import pictures_section

        page += pictures_section(trace, totals)
    if network.is_classifier:
        from fwdcalc.show.pages.classes import class_table

        page += [Heading("Prediction"), class_table(trace, decimals)]
    if trace.has_loss:
        from fwdcalc.show.pages.loss import loss_section

        page += loss_section(grids, totals)
    if trace.backward:
        from fwdcalc.show.pages.backward import backward_section

        page += backward_section(grids, totals)
    if network.changes:
        from fwdcalc.show.pages.changes import changes_section

        page += changes_section(grids)
    return page


def _layer(grids: GridMaker, number: int) -> Document:
    layer = grids.trace.network.layers[number - 1]
    shapes, heading = grids.product_shapes(number), common.layer_heading(grids.trace.network, number)
    z, a = Quantity(Z, number), Quantity(A, number)
    if layer.holds_bias:  # the product is Z already
        factors = grids.notation.in_order(grids.inputs(number), *grids.parameters(number))
        return [heading, Grids(list(factors)), Grids([grids.step(z, shapes), grids.step(a)])]
    product = Grids([grids.step(Quantity(XW, number), shapes), grids.broadcast(number)])
    return [heading, Grids(grids.parameters(number)), product, Grids([grids.step(z), grids.step(a)])]


def _left_out(grids: GridMaker) -> Document:
    samples, remarks = grids.trace.samples.tolist(), []
    if len(samples) == 1 < grids.total:
        text = f"Only sample {samples[0]} of {grids.total:,} is shown; shapes are those of the whole pass."
        remarks.append(text)
    if not grids.full and (max(grids.trace.network.sizes) > MAX_SHOWN or 1 < len(samples) < grids.total):
        remarks.append("Rows and columns are left out at each …, and --full shows them.")
    return [Paragraph(remark, "dim") for remark in remarks]
