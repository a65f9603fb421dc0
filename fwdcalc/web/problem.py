"""A problem as it stands on the page: the text of every box and choice, each under its name.

A number's box is named as for `--set`, such as `W1[2,1]`, and always in fwdcalc's own layout.
The names and their defaults are the format of a link, so they never change their meaning.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from fwdcalc.core import activations, loss
from fwdcalc.core.layer import BiasForm
from fwdcalc.core.notation import NOTATIONS
from fwdcalc.errors import InputError, quoted
from fwdcalc.read.text.sizes import parse_sizes

MAX_PARAMETERS, MAX_WIDTH, MAX_LAYERS, MAX_SAMPLES = 500, 20, 8, 12
MAX_IN_A_BOX, MAX_TEXT = 2000, 100_000  # characters; the second of a file, a pasted matrix or a write-up

DEFAULTS = {
    "name": "network", "description": "", "sizes": "1-1", "samples": "1", "view": "tables", "decimals": "6",
    "notation": "XW", "symbols": "Z, A", "features": "", "classes": "", "scaled": "no",
    "loss": "", "reduction": "mean", "backward": "", "learning_rate": "0.5", "update_bias": "yes",
}  # fmt: skip
OF_EACH_LAYER = {"g": "sigmoid", "setting": "", "bias": "apart", "name": ""}
VIEWS = {"tables": "Tables", "lesson": "Lesson", "answers": "Your answers", "write-up": "Your write-up"}
CHOICES = {
    "samples": [str(count) for count in range(1, MAX_SAMPLES + 1)],
    "view": [*VIEWS],
    "decimals": [str(count) for count in range(13)],
    "notation": [*NOTATIONS],
    "scaled": ["no", "yes"],
    "loss": ["", *(each.name for each in loss.CATALOGUE)],
    "reduction": get_args(loss.Reduction),
    "backward": ["", "gradients", "update"],
    "update_bias": ["yes", "no"],
    "g": [*(each.name for each in activations.CATALOGUE), "formula"],
    "bias": get_args(BiasForm),
}
THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2},\d{3}(?!\d)")  # or three decimals, as in 1,106
_FILLINGS = {"targets": "", "divide": "1"}  # of a new cell, where that is not 0


class Problem(dict[str, str]):
    """Whatever `typed` lacks has its default, and whatever these sizes have no box for is dropped."""

    def __init__(self, typed: Mapping[str, str]) -> None:
        given = DEFAULTS | dict(typed)
        self.sizes = parse_sizes(given["sizes"], MAX_PARAMETERS)
        given["sizes"] = as_sizes(self.sizes)
        refuse_too_large(self.sizes, int(given["samples"]) if given["samples"] in CHOICES["samples"] else 0)
        self.samples, self.numbers = int(given["samples"]), range(1, len(self.sizes))
        of_layers = {f"{key}{n}": text for n in self.numbers for key, text in OF_EACH_LAYER.items()}
        self.defaults = DEFAULTS | of_layers
        for matrix in self.shapes:
            self.defaults |= dict.fromkeys(self.boxes(matrix), _FILLINGS.get(matrix, "0"))
        super().__init__({name: given.get(name, default) for name, default in self.defaults.items()})
        for name, text in self.items():
            if len(text) > MAX_IN_A_BOX:
                raise InputError(f"a box holds at most {MAX_IN_A_BOX:,} characters")
            if text not in choices_of(name) and choices_of(name):
                raise InputError(f"{quoted(text)} is not a choice for {name}")

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        shapes = {"X": (self.samples, self.sizes[0]), "targets": (self.samples, self.sizes[-1])}
        shapes |= dict.fromkeys(("subtract", "divide"), (1, self.sizes[0]))
        for n in self.numbers:
            shapes |= {f"W{n}": (self.sizes[n - 1], self.sizes[n]), f"b{n}": (1, self.sizes[n])}
        return shapes

    def boxes(self, matrix: str) -> Iterator[str]:
        """The names of a matrix's boxes, row after row."""
        rows, columns = self.shapes[matrix]
        return (box_name(matrix, i, j) for i in range(rows) for j in range(columns))

    @property
    def typed(self) -> dict[str, str]:
        """What differs from the defaults."""
        return {name: text for name, text in self.items() if text != self.defaults[name]}

    def sizes_with(self, widths: Mapping[int, int]) -> str:
        """Its sizes, with other widths for some layers. Layer 0 is the inputs."""
        return as_sizes([widths.get(layer, width) for layer, width in enumerate(self.sizes)])


def as_sizes(sizes: Sequence[int]) -> str:
    return "-".join(map(str, sizes))


def box_name(matrix: str, row: int, column: int) -> str:
    """`row` and `column` count from 0."""
    return f"{matrix}[{row + 1},{column + 1}]"


def split_name(name: str) -> tuple[str, str]:
    """`g2` is the `g` of layer 2."""
    kind = name.rstrip("0123456789")
    return kind, name.removeprefix(kind)


def choices_of(name: str) -> Sequence[str]:
    """Nothing, if any text may be typed there."""
    return CHOICES.get(split_name(name)[0], ())


def refuse_too_large(sizes: Sequence[int], samples: int) -> None:
    if max(sizes) > MAX_WIDTH or len(sizes) - 1 > MAX_LAYERS or not 1 <= samples <= MAX_SAMPLES:
        most = f"{MAX_SAMPLES} samples, {MAX_LAYERS} layers, and {MAX_WIDTH} inputs or neurons in each"
        raise InputError(f"the page takes up to {most}", hint="`fwdcalc run` and `explain` take any size")


def refuse_too_long(text: str) -> None:
    if len(text) > MAX_TEXT:
        raise InputError(f"this text is over the limit of {MAX_TEXT:,} characters")


def with_decimal_point(text: str) -> str:
    """A box holds one number, so its comma is a decimal one, unless it could mark thousands."""
    return text if THOUSANDS.search(text) else text.replace(",", ".")
