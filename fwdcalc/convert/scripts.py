"""What the NumPy and PyTorch scripts have in common: their heading, their numbers and their ending."""

import textwrap
from typing import NamedTuple

from fwdcalc.convert.network_file import MOST_INLINE, comment_lines, literal, npz_bytes, number_rows
from fwdcalc.core.arrays import Array
from fwdcalc.core.network import Network

PRINTING = """for row in output.tolist():
    print(",".join(f"{value:.15g}" for value in row))"""


class Script(NamedTuple):
    text: str
    arrays: bytes | None  # the .npz that it loads, if it needs one


class Numbers:
    """Writes arrays into a script, or, if they are large and there is an `archive`, into that."""

    def __init__(self, constructor: str, archive: str) -> None:
        self._constructor, self._archive = constructor, archive
        self._stored: dict[str, Array] = {}

    def assigned(self, name: str, values: Array, remark: str = "") -> str:
        remark = f"  # {remark}" if remark else ""
        if self._archive and values.size > MOST_INLINE:
            self._stored[name] = values
            return f'{name} = {self._constructor}(stored["{name}"]){remark}'
        rows = number_rows(values.reshape(-1, values.shape[-1]), lambda value: repr(value + 0.0))
        if values.ndim == 1 and len(rows[0]) < 70:
            return f"{name} = {self._constructor}({rows[0]}){remark}"
        lines = (textwrap.fill(row, 96, initial_indent=" " * 4, subsequent_indent=" " * 5) for row in rows)
        body = ",\n".join(lines)
        opening, closing = ("(", "\n)") if values.ndim == 1 else ("([", ",\n])")
        return f"{name} = {self._constructor}{opening}{remark}\n{body}{closing}"

    def normalizing(self, network: Network) -> tuple[list[str], str]:
        """The lines that define its numbers, and the expression that applies them."""
        if not network.normalize:
            return [], "X"
        lines = [
            f"{name} = {literal(values[0])}" if (values == values[0]).all() else self.assigned(name, values)
            for name, values in network.normalize._asdict().items()
        ]
        return lines, "(X - subtract) / divide"

    def script(self, network: Network, library: str, imports: list[str], parts: list[str]) -> Script:
        sizes = " -> ".join(map(str, network.sizes))
        # Python obeys a `coding:` comment on the first two lines, so the user's own text starts on the third.
        heading = [f"# The forward pass of a {sizes} network, in {library}.", "#"]
        heading += comment_lines([f"Network: {network.name}", network.description])
        if self._stored:
            imports = ["from pathlib import Path", *imports, "import numpy as np"]
            parts = [
                f"stored = np.load(Path(__file__).with_name({self._archive!r}))\n\n{parts[0]}",
                *parts[1:],
            ]
        standard = [line for line in ("import math", "from pathlib import Path") if line in imports]
        others = sorted({*imports} - {*standard}, key=lambda line: (line.startswith("from"), line))
        top = "\n\n".join("\n".join(lines) for lines in (heading, standard, others) if lines)
        return Script(
            top + "\n\n" + "\n\n\n".join(parts) + "\n", npz_bytes(self._stored) if self._stored else None
        )


def has_threshold(network: Network) -> bool:
    return any(layer.activation.threshold for layer in network.layers)
