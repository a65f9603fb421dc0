"""The loss as the last step of a page: what it is, its tables and its value."""

from fwdcalc.core.activations import LINEAR
from fwdcalc.core.expression import Symbol
from fwdcalc.core.network import Network
from fwdcalc.core.steps import LOSSES, output_of
from fwdcalc.core.totals import Totals
from fwdcalc.show.document import Document, Grid, Grids, Heading, Paragraph
from fwdcalc.show.math.numbers import sized
from fwdcalc.show.math.writing import PLAIN
from fwdcalc.show.pages.common import said
from fwdcalc.show.pages.grids import GridMaker


def loss_section(grids: GridMaker, totals: Totals) -> Document:
    network = grids.trace.network
    assert network.loss and totals.loss is not None
    return [
        Heading(f"Loss: {network.loss.name}"),
        *loss_rule(network, totals.run),
        Grids(target_grids(grids) + [grids.values(LOSSES)] * (totals.run > 1)),
        Paragraph(f"loss = {sized(totals.loss, grids.decimals)}", "strong"),
    ]


def loss_rule(network: Network, samples: int) -> Document:
    loss, source = network.named_loss(), source_of_p(network)
    letter = "p" if source else network.notation.letter(output_of(network).step)
    term = PLAIN.write(loss.term(Symbol(letter), Symbol("t")))
    if network.layers[-1].neurons > 1:
        each = f"{loss.how_combined} of {term} over its outputs"
    else:
        each = f"half of {term}" if loss.divisor(1) == 2 else term
    over_samples = f"The loss is the {loss.reduction} of the samples' losses." if samples > 1 else ""
    return said(f"A sample's loss is {each}, where t is the target.", source, over_samples)


def target_grids(grids: GridMaker) -> list[Grid]:
    """The targets; and the probabilities p, if the output is not those already."""
    sources = reversed(LOSSES.recipe(grids.trace.network).sources.values())
    return [grids.values(each, whole=True) for each in sources if each != output_of(grids.trace.network)]


def source_of_p(network: Network) -> str:
    """How an entropy's probabilities are made from the output; nothing if it needs none made."""
    last = network.layers[-1].activation
    if not (g := network.loss and network.loss.to_probabilities(last)):
        return ""
    of_logits = f"The outputs are taken as logits, so p is their {g.name}."
    return of_logits if last == LINEAR else "The outputs are ln p already."
