"""The block of a document that is a picture of the network. Only HTML draws it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from fwdcalc.show.document import Paragraph, Working

Point: TypeAlias = tuple[float, float]  # in per cent of a picture, from its top left corner


class NeuronValue(NamedTuple):
    """What a neuron gives for one sample."""

    text: str
    strength: float = 0.0  # from -1 to 1, among the rest of the layer
    on_curve: Point | None = None  # its z and its a
    wins: bool = False  # it is the predicted class


class Neuron(NamedTuple):
    number: int
    label: str
    bias: str
    values: dict[int, NeuronValue]  # by sample


class Edge(NamedTuple):
    source: int  # the number of an input, or of a neuron in the layer before
    target: int
    weight: str
    strength: float  # from -1 to 1


class Column(NamedTuple):
    """The inputs of a diagram, or one layer with the edges that lead into it."""

    titles: tuple[str, str]  # its name, and what it is
    neurons: list[Neuron | None]  # None for the gap
    edges: list[Edge]
    curve: list[Point]  # of the activation, if it has one
    origin: Point = (50, 50)  # where the curve's axes cross
    images: Mapping[int, list[list[float]]] = {}  # by sample: the ink of each pixel, from 0 to 1


class Readout(NamedTuple):
    """What to show while a neuron of this layer is pointed at. None is for every neuron, or every sample."""

    layer: int
    neuron: int | None
    sample: int | None
    blocks: list[Paragraph | Working]


class Diagram(NamedTuple):
    """The text around it says all that it shows."""

    columns: list[Column]
    outcomes: dict[int, str]  # by sample: what the network makes of it
    hides_answers: bool
    readouts: Sequence[Readout] = ()
