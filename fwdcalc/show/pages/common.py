"""What several pages say alike."""

from fwdcalc.core.loop import LoopCheck
from fwdcalc.core.network import Network
from fwdcalc.core.prediction import is_classifier, predict
from fwdcalc.core.trace import Trace
from fwdcalc.errors import counted
from fwdcalc.show.document import Cell, Document, Heading, Paragraph, Table
from fwdcalc.show.numbers import fixed, short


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


def loop_report(check: LoopCheck) -> Paragraph:
    return Paragraph(str(check), "good" if check.agrees else "bad")


def prediction(trace: Trace, decimals: int) -> Document:
    """Each sample's class: with a bar for every class while that stays short, else for the chosen one."""
    if not is_classifier(trace.network):
        return []
    labels, chosen, probabilities = predict(trace)
    samples = trace.samples.tolist()
    rows = []
    if probabilities is None:
        for row, (sample, winner) in enumerate(zip(samples, chosen.tolist(), strict=True)):
            output = short(trace.output[row].max(), decimals)
            rows.append([Cell(str(sample)), Cell(labels[winner], "strong"), Cell(output)])
        return [Heading("Prediction"), Table(["sample", "predicted class", "output"], rows, "rlr")]

    every_class = probabilities.size <= 16
    for sample, winner, shares in zip(samples, chosen.tolist(), probabilities.tolist(), strict=True):
        for position, option in enumerate(range(len(labels)) if every_class else [winner]):
            cells = [
                Cell("" if position else str(sample)),
                Cell(labels[option], "strong" if option == winner else "plain"),
                Cell(fixed(shares[option], decimals), "good" if option == winner else "dim", shares[option]),
            ]
            rows.append(
                [*cells, Cell("predicted" if option == winner else "", "good")] if every_class else cells
            )
    if every_class:
        return [Heading("Prediction"), Table(["sample", "class", "probability", ""], rows, "rlll")]
    return [Heading("Prediction"), Table(["sample", "predicted class", "probability"], rows, "rll")]
