"""A student's worksheet: the numbers, the notation, how to round and how to hand in. It holds no answers."""

from collections.abc import Iterator, Mapping

from fwdcalc.core.network import Network
from fwdcalc.core.steps import WEIGHTS, A, Quantity, Z, asked_in, bias_of, input_of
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
from fwdcalc.show.pages.common import layer_heading, normalize_formula, sizes_text
from fwdcalc.show.pages.grids import GridMaker

GIVEN_DECIMALS = 15  # answers are marked against the true weights and inputs, so those are never rounded


def worksheet_page(trace: Trace, student: str, decimals: int) -> Document:
    return [*_worksheet(trace, student, decimals), AnswerForm(student)]


def all_worksheets_page(problems: Mapping[str, Trace], decimals: int) -> Document:
    """Every student's worksheet, each starting a page. This is for paper, so it has no form."""
    page: Document = []
    for student, trace in problems.items():
        page += [PageBreak(), *_worksheet(trace, student, decimals)]
    return page[1:]


def _worksheet(trace: Trace, student: str, decimals: int) -> Document:
    network, samples = trace.network, len(trace.X)
    grids = GridMaker(trace, samples, GIVEN_DECIMALS, full=True)
    task = f"Send {counted(samples, 'sample')} through this {sizes_text(network)} network by hand."
    page: Document = [
        Heading(f"Forward pass worksheet: {student}", 1),
        Paragraph(" ".join([task, *_notation(network)])),
        Paragraph(_rounding(network, decimals)),
        Paragraph(_handing_in(network, samples, student)),
        *_scaling(network),
        Grids(grids.given()),
    ]
    for number in network.numbers:
        page += _layer(grids, number, decimals)
    return page


def _notation(network: Network) -> Iterator[str]:
    notation = network.notation
    inputs, neurons = ("column", "row") if notation.is_turned(WEIGHTS) else ("row", "column")
    yield f"Each {notation.sample_line} of X is a sample."
    yield f"Each {inputs} of W belongs to an input, and each {neurons} to a neuron."
    yield f"{notation.symbol(Z)} holds the neurons' sums, and {notation.symbol(A)} their activations."
    yield f"The sign @ is the matrix product{', and W.T is W transposed' * notation.transposes_weights}."


def _rounding(network: Network, decimals: int) -> str:
    sums, activations = network.notation.symbols
    return (
        f"Keep {counted(decimals, 'decimal')}: round every {sums} and {activations}, with a half going away "
        "from zero, and carry on from the rounded value. Within a step, keep all your digits."
    )


def _handing_in(network: Network, samples: int, student: str) -> str:
    notation = network.notation
    asked = [notation.name(each) for each in asked_in(*network.numbers)]
    rows, columns = notation.in_order(samples, network.width(1))
    return (
        f"Hand in a plain text file named {student}.yaml that gives {listed(asked, 20)}, each row by row, "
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
