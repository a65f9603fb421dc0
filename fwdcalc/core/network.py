"""A network is a chain of dense layers.

Inside fwdcalc there is one layout: a row of X is a sample, and a column of W is a neuron.
Files in another layout are converted once, on reading, and pages convert back by a `Notation`.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Array, Matrix, Vector
from fwdcalc.core.layer import Layer
from fwdcalc.core.notation import Notation
from fwdcalc.errors import InputError, Place, listed

if TYPE_CHECKING:
    from fwdcalc.core.loss import Loss

Ink = Literal["light", "dark"]
Origin = Literal["file", "dict", "--set"]  # how a network was given, which its hints must suit


def other_layout_hint(notation: Notation, origin: Origin) -> str:
    """How to say that the weights are the other way round from this notation."""
    other, row = notation.other_weight_rows
    way = how_to_state(notation._replace(weight_rows=other), origin)
    return f"if each row of the weights is {row}, {way}"


def how_to_state(notation: Notation, origin: Origin) -> str:
    """How to state what the rows of the weights are, in words that suit how the network was given."""
    return {
        "file": f"set `weight_rows: {notation.weight_rows}`",
        "dict": f'set `"weight_rows": "{notation.weight_rows}"`',
        "--set": f"add `--notation {notation.short_name}`",
    }[origin]


class Normalize(NamedTuple):
    """X = (raw - subtract) / divide, with one number of each for every feature."""

    subtract: Vector
    divide: Vector

    def __call__(self, raw: Matrix) -> Matrix:
        return (raw - self.subtract if self.subtract.any() else raw) / self.divide


class ImageInput(NamedTuple):
    """How a picture becomes a sample."""

    size: tuple[int, int]  # rows and columns of pixels
    ink: Ink | None = None  # as the network expects it; None takes a picture's greys as they are
    center: int = 0  # the side of the box that the ink is fitted in; 0 resizes the whole picture


class RowFile(NamedTuple):
    """A file of samples that a network names. It is read in blocks, and only when needed."""

    path: Path
    columns: tuple[str, ...] = ()  # the names or numbers of those to read


class Targets(NamedTuple):
    """The targets as given. What they mean can depend on the loss, and on the number of samples."""

    values: Array | tuple[str, ...]  # numbers, or a class for each sample
    in_columns: bool | None  # None for an array, which is laid out as the inputs are
    place: Place
    files: tuple[Path, ...] = ()


class Change(NamedTuple):
    """What one `--set` did."""

    name: str
    before: Matrix | Activation
    after: Matrix | Activation


class Backward(NamedTuple):
    """Whether the pass goes on to its gradients, and how."""

    is_wanted: bool = False
    learning_rate: float | None = None  # with one, it goes on to the new weights too
    update_bias: bool = True
    samples: int = 1  # that the loss is over
    targets_add_up: bool = True  # to 1 in each sample, unlike 0.33, 0.33 and 0.33
    # Books differ in the rest.
    has_shortcut: bool = True  # dZ is A - targets where that holds, and is not worked from dA
    is_mean_last: bool = False  # dA and dZ are of each sample's own loss, and dW takes the mean
    delta_sign: int = 1  # -1 if dA and dZ point downhill
    dw_sign: int = 1  # and -1 if dW and db do too


class Network(NamedTuple):
    layers: tuple[Layer, ...]
    name: str = "network"
    description: str = ""
    features: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    normalize: Normalize | None = None
    inputs: Matrix | RowFile | None = None  # raw samples, in rows
    notation: Notation = Notation()  # how the user writes, and is shown, each matrix
    file_notation: Notation = Notation()  # how the network's file has its own
    files: tuple[Path, ...] = ()  # the file itself, and every file that it names
    loss: "Loss | None" = None
    targets: Targets | None = None
    changes: tuple[Change, ...] = ()
    unchanged: tuple[Layer, ...] = ()  # its layers before them
    image: ImageInput | None = None
    origin: Origin = "file"
    backward: Backward = Backward()

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of inputs, then each layer's number of neurons."""
        return tuple(map(self.width, range(len(self.layers) + 1)))

    @property
    def numbers(self) -> range:
        """The number of each layer, from 1."""
        return range(1, len(self.layers) + 1)

    @property
    def last_jump(self) -> int:
        """The last layer whose activation jumps, so that float noise could change its answer; or else 0."""
        return max((n for n, layer in enumerate(self.layers, 1) if layer.activation.has_jumps), default=0)

    @property
    def class_count(self) -> int:
        """How many classes the output can tell apart; 0 if it is one number with no natural threshold."""
        last = self.layers[-1]
        return last.neurons if last.neurons > 1 else 0 if last.activation.middle is None else 2

    @property
    def class_labels(self) -> tuple[str, ...]:
        return self.classes or tuple(map(str, range(self.class_count)))

    @property
    def is_classifier(self) -> bool:
        """Whether the network says that it predicts classes."""
        return self.class_count > 0 and bool(self.classes or self.layers[-1].activation.whole_row)

    @property
    def other_layout_hint(self) -> str:
        return other_layout_hint(self.file_notation, self.origin)

    def with_biases_apart(self) -> "Network":
        """The same network, with no bias written among its weights or as a threshold."""
        return self._replace(layers=tuple(layer._replace(bias_form="apart") for layer in self.layers))

    def named_loss(self) -> "Loss":
        if self.loss is None:
            from fwdcalc.core.loss import CATALOGUE

            names = listed((each.name for each in CATALOGUE), last="or")
            raise InputError("no loss is named", hint=f"add --loss with {names}")
        return self.loss

    def require_loss(self) -> None:
        self.named_loss()
        if self.targets is None:
            hint = "add --targets, with a row for each sample"
            raise InputError("there are no targets for these inputs", hint=hint)

    def width(self, layer: int) -> int:
        """A layer's number of neurons; layer 0 is the inputs."""
        return self.layers[layer - 1].neurons if layer else self.layers[0].inputs

    def labels(self, layer: int) -> tuple[str, ...]:
        """The names of a layer's neurons on a page; layer 0 is the inputs."""
        return self.given_names(layer) or self._numbered(layer, self.prefix(layer))

    def headers(self, layer: int) -> tuple[str, ...]:
        """The same in a file for programs, which holds only one layer."""
        return self.given_names(layer) or self._numbered(layer, "n" if layer else "x")

    def given_names(self, layer: int) -> tuple[str, ...]:
        if layer == len(self.layers) and len(self.classes) == self.width(layer):
            return self.classes
        return () if layer else self.features

    def prefix(self, layer: int) -> str:
        """The letters before a neuron's number, which differ by layer: x1, h1, y1; or h2.1 in layer 2."""
        if layer == 0:
            return "x"
        letter = "y" if layer == len(self.layers) else "h"
        if letter in map(str.lower, self.notation.symbols) or f"{letter}1" in self.features:
            return f"n{layer}."  # h1 or y1 already names something else
        return f"h{layer}." if letter == "h" and len(self.layers) > 2 else letter

    def _numbered(self, layer: int, prefix: str) -> tuple[str, ...]:
        return tuple(f"{prefix}{number}" for number in range(1, self.width(layer) + 1))
