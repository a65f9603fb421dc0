"""What several pages say alike."""

from fwdcalc.core.network import Network
from fwdcalc.core.steps import X
from fwdcalc.core.totals import Totals
from fwdcalc.errors import counted
from fwdcalc.show.document import Document, Grid, Heading, Paragraph, Tone
from fwdcalc.show.pages.grids import GridMaker


def said(*sentences: str, tone: Tone = "plain") -> Document:
    """A paragraph of those sentences that are not empty, if there are any."""
    return [Paragraph(text, tone)] if (text := " ".join(filter(None, sentences))) else []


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
    scales = network.normalize._asdict().items()
    subtract, divide = (f"{each[0]:.15g}" if (each == each[0]).all() else name for name, each in scales)
    top = "raw" if subtract == "0" else f"(raw - {subtract})".replace("- -", "+ ")
    return top.strip("()") if divide == "1" else f"{top} / {divide}"


def scaled_inputs(grids: GridMaker) -> Grid:
    return grids.values(X, f"X = {normalize_formula(grids.trace.network)}")


def loop_report(totals: Totals) -> Document:
    return [Paragraph(str(totals.loop), "good" if totals.loop.agrees else "bad")] if totals.loop else []
