"""What the NumPy and PyTorch scripts have in common: their heading, their numbers and their ending."""

import inspect
import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from fwdcalc.core import noise
from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.network import Network
from fwdcalc.core.steps import input_of
from fwdcalc.exporters.formulas import formula_function
from fwdcalc.exporters.network_file import MAX_INLINE, comment_lines, npz_bytes, number_rows


def printing(in_columns: bool) -> str:
    rows = "output.T.tolist():  # a column for each sample" if in_columns else "output.tolist():"
    return f'for row in {rows}\n    print(",".join(f"{{value:.15g}}" for value in row))'


class Script(NamedTuple):
    text: str
    arrays: bytes | None  # the .npz that it loads, if it needs one


class ScriptWriter:
    """Writes arrays into a script, or, if they are large and there is an `archive`, into that."""

    def __init__(self, network: Network, constructor: str, archive: str) -> None:
        self._network, self._constructor, self._archive = network, constructor, archive
        self._stored: dict[str, Array] = {}
        self._last_tie = network.last_tie

    def numbers(self, raw: Matrix, about_x: str) -> str:
        """The lines that define X, any normalising, and each W and b."""
        network = self._network
        lines = [self._assigned("X", raw, f"{raw.shape}: {about_x}")]
        for name, values in network.normalize._asdict().items() if network.normalize else ():
            same = (values == values[0]).all()
            lines.append(f"{name} = {float(values[0])!r}" if same else self._assigned(name, values))
        for n, (weights, bias, *_) in enumerate(network.layers, 1):
            about = f"{weights.shape}: a column for each neuron"
            lines += ["", self._assigned(f"W{n}", weights, about), self._assigned(f"b{n}", bias)]
        if self._stored:
            lines = [f"stored = np.load(Path(__file__).with_name({self._archive!r}))", "", *lines]
        return "\n".join(lines)

    def normalizing(self) -> list[str]:
        if not self._network.normalize:
            return []
        if self._is_settled(1):
            return [f"X = {self._in_numpy('normalized_on_paper', 'X', 'subtract', 'divide')}"]
        return ["X = (X - subtract) / divide"]

    def settling(self, n: int) -> list[str]:
        """A line that takes the float noise out of Z on the way to a threshold, as fwdcalc does."""
        call = self._in_numpy("sum_on_paper", f"Z{n}", str(input_of(n)), f"W{n}", f"b{n}")
        return [f"Z{n} = {call}"] if self._is_settled(n) else []

    def settling_functions(self) -> list[str]:
        if not self._last_tie:
            return []
        used: list[Callable[..., Array]] = [noise.decimals_of, noise.denoised, noise.sum_on_paper]
        used += [noise.normalized_on_paper] if self._network.normalize else []
        used += [noise.tidy, noise.tidy_sum] if "tidy" in "".join(self.own_functions()) else []
        about = (
            "# In floats 0.1 + 0.2 - 0.3 is not 0, which could flip a threshold. These functions see to that."
        )
        return [f"{about}\nEPSILON = 2.0**-52", *map(source_of, used)]

    def own_functions(self) -> list[str]:
        """`g1` and so on, for the layers that have the user's own formula."""
        own = [
            (n, each.activation) for n, each in enumerate(self._network.layers, 1) if each.activation.is_own
        ]
        library = self._constructor.partition(".")[0]
        return [formula_function(f"g{n}", each.formula, library) for n, each in own]

    def _is_settled(self, n: int) -> bool:
        return n <= self._last_tie and self._network.layers[n - 1].is_kept_exact

    def _in_numpy(self, function: str, *arguments: str) -> str:
        if self._constructor == "np.array":
            return f"{function}({', '.join(arguments)})"
        return f"{self._constructor}({function}(*map(np.asarray, ({', '.join(arguments)}))))"

    def script(self, library: str, imports: set[str], parts: list[str]) -> Script:
        network = self._network
        # Python obeys a `coding:` comment on the first two lines, so the user's own text starts on the third.
        sizes = " -> ".join(map(str, network.sizes))
        heading = [f"# The forward pass of a {sizes} network, in {library}.", "#"]
        heading += comment_lines([f"Network: {network.name}", network.description])
        if self._stored:
            imports = imports | {"from pathlib import Path", "import numpy as np"}
        if self._last_tie:
            imports = imports | {"import numpy as np"}
        if any("math." in part for part in parts):
            imports = imports | {"import math"}
        standard = [line for line in ("import math", "from pathlib import Path") if line in imports]
        others = sorted(imports - {*standard}, key=lambda line: (line.startswith("from"), line))
        top = "\n\n".join("\n".join(lines) for lines in (heading, standard, others) if lines)
        text = top + "\n\n" + "\n\n\n".join(parts) + "\n"
        return Script(text, npz_bytes(self._stored) if self._stored else None)

    def _assigned(self, name: str, values: Array, remark: str = "") -> str:
        remark = f"  # {remark}" if remark else ""
        if self._archive and values.size > MAX_INLINE:
            self._stored[name] = values
            return f'{name} = {self._constructor}(stored["{name}"]){remark}'
        rows = number_rows(values.reshape(-1, values.shape[-1]), lambda value: repr(value + 0.0))
        if values.ndim == 1 and len(rows[0]) < 70:
            return f"{name} = {self._constructor}({rows[0]}){remark}"
        lines = (textwrap.fill(row, 96, initial_indent=" " * 4, subsequent_indent=" " * 5) for row in rows)
        body = ",\n".join(lines)
        opening, closing = ("(", "\n)") if values.ndim == 1 else ("([", ",\n])")
        return f"{name} = {self._constructor}{opening}{remark}\n{body}{closing}"


def source_of(function: Callable[..., object]) -> str:
    """One of fwdcalc's own functions, without its type annotations."""
    return re.sub(r"(:| ->) (Array|Matrix|Vector|float)( \| float)?", "", inspect.getsource(function)).strip()


def block(header: str, lines: list[str]) -> str:
    return f"{header}\n" + textwrap.indent("\n".join(lines), "    ")
