"""What `--set` changed in a network, and in its output."""

import math
from contextlib import suppress

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.checked import Overflow, checked_pass
from fwdcalc.core.noise import without_noise
from fwdcalc.core.steps import LOSS, output_of
from fwdcalc.show.document import Document, Grids, Heading, Paragraph
from fwdcalc.show.math.numbers import sized
from fwdcalc.show.pages.grids import GridMaker
from fwdcalc.show.shown import MAX_SHOWN


def changes_section(grids: GridMaker) -> Document:
    trace, network = grids.trace, grids.trace.network
    page: Document = [Heading("What changed")]
    for name, before, after in network.changes:
        old, new = _in_a_line(before, grids.decimals), _in_a_line(after, grids.decimals)
        text = f"{name} was {old}, and is now {new}." if old and new else f"{name} was replaced."
        page.append(Paragraph(text))
    with suppress(Overflow):  # which may be what the change has mended
        unchanged = network._replace(layers=network.unchanged)
        earlier = without_noise(checked_pass(unchanged, trace.raw, trace.samples))
        earlier, output = earlier._replace(targets=trace.targets), output_of(network)
        was = grids._replace(trace=earlier).values(output, "output before")
        now = grids.values(output, "output after").after("→")
        page.append(Grids([grid._replace(quantity=None) for grid in (was, now)]))
        if trace.has_loss and len(trace.samples) == grids.total:
            losses = earlier.value(LOSS).item(), trace.value(LOSS).item()
            old, new = (sized(each, grids.decimals) if math.isfinite(each) else "infinite" for each in losses)
            page.append(Paragraph(f"The loss was {old}, and is now {new}."))
    return page


def _in_a_line(value: Matrix | Activation, decimals: int) -> str:
    if isinstance(value, Activation):
        return str(value)
    shown = value[:MAX_SHOWN, :MAX_SHOWN].tolist()
    rows = "; ".join(", ".join(sized(each, decimals) for each in row) for row in shown)
    return rows if value.size == 1 else f"[{rows}]" if value.size <= MAX_SHOWN else ""
