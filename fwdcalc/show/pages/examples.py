"""The page of `fwdcalc examples`."""

from collections.abc import Sequence

from fwdcalc.core.network import Network
from fwdcalc.errors import listed
from fwdcalc.show.document import Cell, Document, Paragraph, Table
from fwdcalc.show.pages.common import sizes_text


def examples_page(networks: Sequence[Network], sheets: Sequence[str]) -> Document:
    by_size = sorted(networks, key=lambda network: sum(layer.parameters for layer in network.layers))
    rows = [[Cell(each.name, "strong"), Cell(sizes_text(each)), Cell(each.description)] for each in by_size]
    return [
        Table(["name", "sizes", "what it shows"], rows, "lll"),
        Paragraph("Run one with `fwdcalc run NAME`, or print its file with `fwdcalc examples NAME`."),
        Paragraph(f"`fwdcalc examples {listed(sheets)}` prints an answer sheet to try `check` on."),
    ]
