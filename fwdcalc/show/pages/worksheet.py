"""A student's worksheet: the numbers, the notation, how to round and how to hand in. It holds no answers."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from fwdcalc.core.graph import Graph
from fwdcalc.core.network import Network
from fwdcalc.core.steps import (
    LOSS,
    TARGETS,
    WEIGHTS,
    A,
    Quantity,
    Z,
    asked_in,
    bias_of,
    input_of,
    written_apart,
)
from fwdcalc.core.trace import Trace
from fwdcalc.errors import counted, listed
from fwdcalc.show.document import (
    GAP,
    AnswerForm,
    Cell,
    Document,
    Grid,
    Grids,
    Heading,
    PageBreak,
    Paragraph,
    Working,
)
from fwdcalc.show.math.arithmetic import Arithmetic
from fwdcalc.show.pages.backward import legend, task
from fwdcalc.show.pages.common import layer_heading, normalize_formula, said, sizes_text
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.pages.loss import loss_rule

GIVEN_DECIMALS = 15  # answers are marked against the true weights and inputs, so those are never rounded
_SAVING = "Type each answer in its box, and press “Save my answers”. Then hand in the file that it makes."


class Worksheet:
    """One problem's questions, which are made once for all the files that they go in."""

    def __init__(self, trace: Trace, decimals: int) -> None:
        self._trace, self._decimals, self._questions = trace, decimals, questions(trace, decimals)

    def page(self, student: str, is_fillable: bool = False) -> Document:
        trace, network = self._trace, self._trace.network
        aim = f"Send {counted(len(trace.X), 'sample')} through this {sizes_text(network)} network by hand."
        then = "Then find the loss, and work back to the gradients." if trace.backward else ""
        page: Document = [
            Heading(f"{'Backpropagation' if trace.backward else 'Forward pass'} worksheet: {student}", 1),
            *said(aim, then, *_notation(network)),
            Paragraph(_rounding(network, self._decimals, trace.has_loss)),
            Paragraph(_SAVING if is_fillable else _handing_in(trace, student)),
            *self._questions,
        ]
        return [*page, AnswerForm(student)] if is_fillable else page


def all_worksheets_page(worksheets: Mapping[str, Worksheet]) -> Document:
    """Every student's worksheet, each starting a page. This is for paper, so it has no form."""
    return [block for student, each in worksheets.items() for block in (PageBreak(), *each.page(student))][1:]


def questions(trace: Trace, decimals: int) -> Document:
    """Each step that is asked for, as a blank grid, after its formula and its given numbers."""
    network, samples = trace.network, len(trace.X)
    grids = GridMaker(trace, samples, GIVEN_DECIMALS, full=True)
    page: Document = [*_scaling(network), Grids(grids.given())]
    for number in network.numbers:
        page += _layer(grids, number, decimals)
    if network.loss and trace.has_loss:
        page += [Heading(f"Loss: {network.loss.name}"), *loss_rule(network, samples)]
        targets = grids.values(Quantity(TARGETS, len(network.layers)))
        page.append(Grids([targets, _blank(grids.values(LOSS)._replace(shape=""), decimals)]))
    back = (each for each in written_apart(network, Graph(trace).asked) if each.step.is_backward)
    for (phase, number), same in groupby(back, lambda each: (each.step.phase, each.layer)):
        page += _way_back(grids, phase, number, [*same], decimals)
    return page


def _way_back(grids: GridMaker, phase: str, number: int, asked: list[Quantity], decimals: int) -> Document:
    is_first = phase == "gradient" and number == len(grids.trace.layers)
    page: Document = [Heading(f"{'Back through' if phase == 'gradient' else 'Updating'} layer {number}")]
    page += said(legend(grids.trace.network) * is_first)
    tasks = (block for each in asked for block in task(grids.trace, each))
    page += [block._replace(tone="plain") if isinstance(block, Paragraph) else block for block in tasks]
    return [*page, Grids([_blank(grids.values(each), decimals) for each in asked])]


def _notation(network: Network) -> Iterator[str]:
    notation = network.notation
    inputs, neurons = ("column", "row") if notation.is_turned(WEIGHTS) else ("row", "column")
    yield f"Each {notation.sample_line} of X is a sample."
    yield f"Each {inputs} of W belongs to an input, and each {neurons} to a neuron."
    yield f"{notation.symbol(Z)} holds the neurons' sums, and {notation.symbol(A)} their activations."
    yield f"The sign @ is the matrix product{', and W.T is W transposed' * notation.transposes_weights}."


def _rounding(network: Network, decimals: int, goes_on: bool) -> str:
    which = "value that you write" if goes_on else " and ".join(network.notation.symbols)
    return (
        f"Keep {counted(decimals, 'decimal')}: round every {which}, with a half going away "
        "from zero, and carry on from the rounded value. Within a step, keep all your digits."
    )


def _handing_in(trace: Trace, student: str) -> str:
    network, notation = trace.network, trace.network.notation
    asked = [notation.name(each) for each in written_apart(network, Graph(trace).asked)]
    rows, columns = notation.in_order(len(trace.X), network.width(1))
    return (
        f"Hand in a plain text file named {student}.yaml that gives {listed(asked, 40)}, each row by row, "
        f"with a number in place of each _, as in {asked[0]}: {_repeated(_repeated('_', columns), rows)}"
    )


def _repeated(item: str, count: int) -> str:
    return f"[{', '.join([item] * count if count <= 4 else [item, item, GAP])}]"


def _scaling(network: Network) -> Document:
    if network.normalize is None:
        return []
    text = f"First scale each input: X = {normalize_formula(network)}. Do not round X, and do not hand it in."
    return [Paragraph(text)]


def _layer(grids: GridMaker, number: int, decimals: int) -> Document:
    network = grids.trace.network
    layer, notation = network.layers[number - 1], network.notation
    asked = asked_in(number)
    formulas = ", then ".join(notation.title(quantity, network) for quantity in asked)
    lead = "For each value"
    if layer.activation.whole_row:
        lead = f"With S as the sum of e^{notation.letter(Z)} over one sample"
    return [
        layer_heading(network, number),
        Paragraph(f"Work out {formulas}. {_bias(network, number)} {lead}, {layer.activation.symbol} is:"),
        Working(Arithmetic(grids.trace, decimals).definition(Quantity(A, number))),
        Grids(grids.parameters(number)),
        Grids([_blank(grids.values(quantity), decimals) for quantity in asked]),
    ]


def _bias(network: Network, number: int) -> str:
    layer, notation = network.layers[number - 1], network.notation
    line = notation.sample_line
    if not layer.holds_bias:
        verb = "subtracted from" if layer.bias_form == "threshold" else "added to"
        return f"{bias_of(network, number)} is {verb} every {line}."
    return (
        f"{notation.factors(number, layer)[0]} is {notation.name(input_of(number))} with a 1 put "
        f"{layer.bias_form} in each {line}, so each neuron's {layer.bias_form} weight is its bias."
    )


def _blank(grid: Grid, decimals: int) -> Grid:
    blank = Cell("_" * max(8, decimals + 4), "dim")
    return grid._replace(cells=[[blank] * len(row) for row in grid.cells], note="")
