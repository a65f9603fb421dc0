"""What several pages say alike."""

from fwdcalc.core.network import Network
from fwdcalc.core.prediction import is_classifier, predict
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace
from fwdcalc.errors import counted
from fwdcalc.show.document import GAP, Cell, Document, Heading, Paragraph, Table
from fwdcalc.show.math.numbers import fixed, short


def sizes_text(network: Network) -> str:
    return " → ".join(map(str, network.sizes))


def title(network: Network, samples: int | None) -> Document:
    count = "" if samples is None else f", {counted(samples, 'sample')}"
    heading = Heading(f"{network.name}: {sizes_text(network)}{count}", 1)
    return [heading, Paragraph(network.description, "dim")] if network.description else [heading]


def layer_heading(network: Network, number: int) -> Heading:
    layer = network.layers[number - 1]
    name = f" ({layer.name})" if layer.name else ""
    return Heading(f"Layer {number}{name}: {counted(layer.neurons, 'neuron')}, {layer.activation}")


def normalize_formula(network: Network) -> str:
    """`raw / 255`, where one number serves every feature."""
    assert network.normalize
    subtract, divide = (
        f"{values[0]:.15g}" if (values == values[0]).all() else name
        for name, values in network.normalize._asdict().items()
    )
    top = "raw" if subtract == "0" else f"(raw - {subtract})".replace("- -", "+ ")
    return top.strip("()") if divide == "1" else f"{top} / {divide}"


def loop_report(totals: Totals) -> Document:
    return [Paragraph(str(totals.loop), "good" if totals.loop.agrees else "bad")] if totals.loop else []


def prediction(trace: Trace, decimals: int) -> Document:
    return [Heading("Prediction"), class_table(trace, decimals)] if is_classifier(trace.network) else []


def class_table(trace: Trace, decimals: int) -> Table:
    """Each sample's class: with a bar for every class while that stays short, else for the chosen one."""
    labels, chosen, probabilities = predict(trace)
    every_class = probabilities is not None and probabilities.size <= 16
    columns = ["sample", "predicted class", "output" if probabilities is None else "probability"]
    columns = ["sample", "class", "probability", ""] if every_class else columns

    def measure(row: int, option: int) -> Cell:
        if probabilities is None:
            write = short if trace.network.layers[-1].activation.is_exact else fixed
            return Cell(write(trace.output[row].max(), decimals))
        share = float(probabilities[row, option])
        return Cell(fixed(share, decimals), "good" if option == chosen[row] else "dim", share)

    rows = []
    for row, (sample, winner) in enumerate(zip(trace.samples.tolist(), chosen.tolist(), strict=True)):
        if row and sample > trace.samples[row - 1] + 1:
            rows.append([Cell(GAP, "dim"), *[Cell("")] * (len(columns) - 1)])
        for position, option in enumerate(range(len(labels)) if every_class else [winner]):
            name = Cell(labels[option], "strong" if option == winner else "plain")
            verdict = [Cell("predicted" if option == winner else "", "good")] if every_class else []
            rows.append([Cell("" if position else str(sample)), name, measure(row, option), *verdict])
    align = "rlr" if probabilities is None else "r".ljust(len(columns), "l")
    return Table(columns, rows, align)
