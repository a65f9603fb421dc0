"""The problem: what is to be found, and every number that is given."""

from fwdcalc.core.steps import WEIGHTS, A, Quantity, Z, input_of
from fwdcalc.errors import counted, listed
from fwdcalc.show.document import Document, Grids, Heading, Paragraph
from fwdcalc.show.math.numbers import sized
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.pages.lesson.style import Lesson, all_of, numbered, spoken
from fwdcalc.show.shown import MAX_SHOWN


def problem_section(grids: GridMaker, layers: list[int]) -> Document:
    """The input of the first of these layers, and the weights of each; none of their results."""
    given = grids.given() if layers[0] == 1 else [grids.values(input_of(layers[0]), whole=True)]
    page: Document = [Heading("The problem"), Paragraph(_task(grids, layers)), Grids(given)]
    page.append(Paragraph(_how_to_read_weights(grids, layers[0])))
    for number in layers:
        page += _parameters(grids, number)
    return page


def plan(lesson: Lesson) -> Document:
    """Which samples are worked, and how they are rounded."""
    samples, total, carried = lesson.grids.trace.samples, lesson.grids.total, lesson.carried
    remarks: Document = []
    if len(samples) == 1 < total:
        text = f"Only sample {samples[0]} of {total:,} is shown; shapes are those of the whole pass."
        remarks = lesson.remark(text, "--sample picks any.")
    elif lesson.worked < len(samples):
        held = all_of(total) if len(samples) == total else f"the first {len(samples)} of {total:,}"
        text = f"Sample {samples[0]} is worked number by number below, and the matrices carry {held}."
        remarks = lesson.remark(text, "--sample picks another, and --full works them all.")
    elif len(samples) < total:
        remarks.append(Paragraph(f"Only the first {len(samples)} samples of {total:,} are shown.", "dim"))
    if carried is not None:
        z, a = map(lesson.grids.notation.symbol, (Z, A))
        text = f"Every {z} and {a} is rounded to {counted(carried, 'decimal')} and carried on that way."
        remarks.append(Paragraph(text, "dim"))
    return remarks


def _task(grids: GridMaker, layers: list[int]) -> str:
    network, notation = grids.trace.network, grids.notation
    depth, found = len(network.layers), notation.name(Quantity(A, layers[-1]))
    source = notation.name(input_of(layers[0]))
    if grids.neuron:
        where = f"{'layer' if len(layers) == 1 else 'layers'} {listed(layers)}"
        task = f"Find what neuron {grids.neuron} gives in {where}."
    elif len(layers) < depth:
        task = f"Send {source} through layer {layers[0]} of {depth}, and find {found}."
    else:
        through = "one layer" if depth == 1 else f"{depth:,} layers"
        then = ", then its loss" * grids.trace.has_loss + ", and the gradients" * bool(grids.trace.backward)
        task = f"Send the input through {through} of neurons, and find the output, {found}{then}."
    side = notation.sample_line
    if layers[0] > 1:
        return f"{task} {source} is what layer {layers[0] - 1} gave, with a {side} for each sample."
    return f"{task} Each {side} of the input is one sample, of {counted(network.width(0), 'number')}."


def _how_to_read_weights(grids: GridMaker, number: int) -> str:
    """The rule, and one cell as an example: off the diagonal, where rows and columns cannot be mixed up."""
    network, notation = grids.trace.network, grids.notation
    rows, columns = notation.weight_axes
    name = notation.name(Quantity(WEIGHTS, number))
    bias = network.layers[number - 1].bias_word
    text = (
        f"A neuron has a weight for each of its inputs, and a {bias}. {name} has a row for each {rows} and "
        f"a column for each {columns}"
    )
    if _is_too_large(grids, number):
        return f"{text}."
    j = grids.columns(number)[:2][-1]
    i = 0 if j else min(1, network.width(number - 1) - 1)
    weight = sized(network.layers[number - 1].weights[i, j], grids.decimals)
    source, target = network.labels(number - 1)[i], spoken(network.labels(number)[j])
    return f"{text}, so the weight from {source} to {target} is {weight}."


def _is_too_large(grids: GridMaker, number: int) -> bool:
    return not grids.full and max(grids.trace.network.layers[number - 1].weights.shape) > MAX_SHOWN


def _parameters(grids: GridMaker, number: int) -> Document:
    network = grids.trace.network
    layer = network.layers[number - 1]
    names = listed(network.given_names(number), MAX_SHOWN) or numbered(network.prefix(number), layer.neurons)
    neurons = f"{counted(layer.neurons, 'neuron')} ({names})"
    text = f"Layer {number} has {neurons}, and its activation is {layer.activation}."
    weights, *bias = grids.parameters(number)
    if _is_too_large(grids, number):
        return [Paragraph(f"{text} {weights.title} {weights.shape} is too large to print whole.")]
    if network.file_notation.weight_rows == network.notation.weight_rows:
        return [Paragraph(text), Grids([weights, *bias])]
    shape = network.file_notation.weights_shape(layer)
    written = weights.transposed()._replace(title=f"{weights.title} as written", shape=shape)
    text += " Its weights were written the other way round, so they are transposed first."
    return [Paragraph(text), Grids([written, weights.after("→"), *bias])]
