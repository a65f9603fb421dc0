"""One quantity of a pass, written out block by block: as bare rows, CSV, JSON or .npy."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.forward import forward
from fwdcalc.core.network import Network
from fwdcalc.core.noise import without_noise
from fwdcalc.core.notation import Notation
from fwdcalc.core.prediction import predict, refuse_classless
from fwdcalc.core.steps import CLASS, LOSS, PARAMETERS, STEPS, THRESHOLD, XW, A, Quantity, Step, X, Z, bias_of
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, counted, quoted, refuse_absent
from fwdcalc.show.data.passes import csv_rows, json_text
from fwdcalc.show.math.numbers import BELOW_ONE, fixed
from fwdcalc.show.text import printable


class Selection(NamedTuple):
    """What `--get`, `--sample` and `--neuron` ask for."""

    quantity: Quantity
    sample: int | None
    neuron: int | None = None

    @classmethod
    def named(cls, name: str, network: Network, sample: int | None, neuron: int | None) -> "Selection":
        quantity = quantity_named(network.notation, name, len(network.layers))
        name, step = network.notation.name(quantity), quantity.step
        if quantity == CLASS:
            refuse_classless(network)
        if not step.axes:  # only a loss is one number for the whole pass
            network.require_loss()
        if step.phase == "update" and not network.backward.learning_rate:
            raise InputError(f"{name} needs a learning rate", hint="add one, as in `--learning-rate 0.5`")
        if step.of is THRESHOLD and bias_of(network, quantity.layer).step is not THRESHOLD:
            raise InputError(f"layer {quantity.layer} has a bias, and no threshold")
        if neuron and "neuron" not in step.axes:
            raise InputError(f"a {name} belongs to a sample, not to a neuron", hint="leave --neuron out")
        refuse_absent("neuron" if quantity.layer else "feature", neuron, name, network.width(quantity.layer))
        if sample is not None and step in PARAMETERS:
            raise InputError(f"{name} is the same for every sample", hint="leave --sample out")
        return cls(quantity, sample, neuron)

    @property
    def columns(self) -> slice:
        return slice(self.neuron - 1, self.neuron) if self.neuron else slice(None)

    def whole(self, network: Network, totals: Totals, last: Trace | None = None) -> Matrix:
        """What does not come sample by sample: a parameter, the loss, or a total in the `last` block."""
        if last and self.quantity.step.is_backward:
            return last.value(self.quantity)[:, self.columns]
        if self.quantity.step in PARAMETERS:
            return forward(network, np.empty((0, network.width(0)))).value(self.quantity)[:, self.columns]
        return np.array([[totals.loss]])

    def values(self, trace: Trace, for_people: bool) -> Matrix:
        if self.quantity == CLASS:
            return predict(without_noise(trace)).chosen[:, np.newaxis].astype(np.float64)
        return (without_noise(trace) if for_people else trace).value(self.quantity)[:, self.columns]


def quantity_named(notation: Notation, name: str, depth: int) -> Quantity:
    """Read a name such as `z2`, `output` or `dW1`, for a network of `depth` layers."""
    word, output = name.strip().lower(), Quantity(A, depth)
    alone = {"x": X, "output": output, "class": CLASS, "loss": LOSS}
    known: tuple[Step, ...] = (*PARAMETERS, *STEPS)
    if word.startswith("d") or word.endswith("_new"):
        from fwdcalc.core.gradients import DX, NAMED, new

        known, alone = (*NAMED, *known), alone | {"dx": DX, "loss_new": new(LOSS)}
    if word in alone:
        return alone[word]
    steps = {"wx": XW} | {step.name.lower(): step for step in known}
    steps |= {notation.symbol(step).lower(): step for step in known}
    match = re.fullmatch(r"([^0-9]+)([0-9]{1,6})(_new|)", word)
    if not match or match[1] + match[3] not in steps:
        first = f"{notation.name(Quantity(XW, 1))}, {notation.name(Quantity(Z, 1))}"
        hint = f"name a step with its layer, such as {first} or {notation.name(output)}; or use X or output"
        hint += "; a gradient is dW1 or db1" * word.startswith("d")
        raise InputError(f"unknown quantity {quoted(name)}", hint=hint)
    if not 1 <= int(match[2]) <= depth:
        message = f"there is no {quoted(name)}: the network has {counted(depth, 'layer')}"
        raise InputError(message, hint=f"layers count from 1, so the output is {notation.name(output)}")
    return Quantity(steps[match[1] + match[3]], int(match[2]))


def value_texts(
    network: Network, selection: Selection, blocks: Iterable[Matrix], form: str, decimals: int | None
) -> Iterator[str]:
    """The blocks in the `form` bare, csv or json."""
    quantity = selection.quantity
    labels = network.class_labels if quantity == CLASS else ()
    headers = network.headers(quantity.layer) if "neuron" in quantity.step.axes else [str(quantity)]
    for position, block in enumerate(blocks):
        classes = [labels[int(number)] for number in block[:, 0]] if labels else []
        if form == "csv" and not position:
            yield csv_rows([headers[selection.columns]])
        if form == "json":
            yield ("[" if not position else ", ") + json_text(classes or (block + 0.0).tolist())[1:-2]
        elif not labels:
            yield _value_rows(block, decimals, round_trip=form == "csv")
        elif form == "csv":
            yield csv_rows([label] for label in classes)
        else:
            yield "".join(f"{printable(label)}\n" for label in classes)
    if form == "json":
        yield "]\n"


def _value_rows(values: Matrix, decimals: int | None, round_trip: bool) -> str:
    """Comma-separated rows: to `decimals` places if given, else to 15 digits or to as many as it takes."""
    if decimals is not None:
        return "".join(",".join([fixed(value, decimals) for value in row]) + "\n" for row in values.tolist())
    if not round_trip:  # what is nearly 1 is not shown as 1
        values = np.where(np.abs(values) < 1, np.clip(values, -BELOW_ONE, BELOW_ONE), values)
    line = ",".join(["%r" if round_trip else "%.15g"] * values.shape[1]) + "\n"
    return "".join([line % tuple(row) for row in (values + 0.0).tolist()])  # -0 + 0 is 0


def write_npy(stream: IO[bytes], selection: Selection, blocks: Iterable[Matrix]) -> None:
    """Values as a float64 matrix, or class numbers as a list of int64."""
    is_class = selection.quantity == CLASS
    dtype = np.dtype(np.int64 if is_class else np.float64)

    def write_header(*shape: int) -> None:
        header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(stream, header)

    rows, columns = 0, tuple[int, ...]()
    for block in blocks:
        if not rows:
            columns = () if is_class else block.shape[1:]
            write_header(0, *columns)  # NumPy leaves room in it for the number of rows to grow
        stream.write(np.ascontiguousarray(block, dtype).data)
        rows += len(block)
    stream.seek(0)
    write_header(rows, *columns)
