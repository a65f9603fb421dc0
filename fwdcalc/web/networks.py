"""From the boxes of a problem to a network, and back. No text of the page is ever taken for a path."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn, cast

import numpy as np

from fwdcalc.api.job import Job
from fwdcalc.core.activations import LINEAR, Activation, activation_named
from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.layer import BiasForm, Layer
from fwdcalc.core.loss import Reduction, loss_named
from fwdcalc.core.network import Backward, Network, Normalize, Targets
from fwdcalc.core.notation import checked_symbols, notation_named
from fwdcalc.core.own_activation import own_activation
from fwdcalc.errors import InputError, Place, counted, note
from fwdcalc.exporters.network_file import literal, setting_literal
from fwdcalc.read.network import read_network
from fwdcalc.read.text.numbers import parse_number, plain
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import Mapping
from fwdcalc.web.problem import Problem, as_sizes, box_name, refuse_too_large, with_decimal_point

MAX_FILE_VALUES = 20_000


class Reading:
    """The network of a problem. A box that cannot be read goes in `faults`, and has a stand-in."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.faults = problem, dict[str, InputError]()
        notation = notation_named(problem["notation"])
        with self._flagging("symbols"):
            notation = notation._replace(symbols=checked_symbols(_names(problem["symbols"])))
        network = Network(
            inputs=self._matrix("X"),
            layers=tuple(map(self._layer, problem.numbers)),
            name=problem["name"].strip() or "network",
            description=problem["description"],
            features=self._labels("features", problem.sizes[0]),
            normalize=self._scaling() if problem["scaled"] == "yes" else None,
            notation=notation,
            file_notation=notation,
            backward=self._backward(),
        )
        if problem["loss"]:
            loss = loss_named(problem["loss"])._replace(reduction=cast(Reduction, problem["reduction"]))
            network = network._replace(loss=loss, targets=Targets(self._matrix("targets"), False, Place("")))
        self.network = network._replace(classes=self._labels("classes", network.class_count))

    @contextmanager
    def _flagging(self, name: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.faults[name] = error

    def _number(self, name: str) -> float:
        with self._flagging(name):
            if not self.problem[name].strip():
                raise InputError("fill in the empty box")
            return parse_number(with_decimal_point(self.problem[name]))
        return 1.0

    def _matrix(self, name: str) -> Matrix:
        return np.reshape([*map(self._number, self.problem.boxes(name))], self.problem.shapes[name])

    def _layer(self, n: int) -> Layer:
        weights, bias, form = self._matrix(f"W{n}"), self._matrix(f"b{n}")[0], self.problem[f"bias{n}"]
        bias = 0.0 - bias if form == "threshold" else bias
        return Layer(weights, bias, self._activation(n), self.problem[f"name{n}"], cast(BiasForm, form))

    def _activation(self, n: int) -> Activation:
        name, setting = self.problem[f"g{n}"], self.problem[f"setting{n}"]
        if name == "formula":
            with self._flagging(f"setting{n}"):
                return own_activation(plain(setting))
            return LINEAR
        value = self._number(f"setting{n}") if activation_named(name).parameter else None
        return activation_named(name, value)

    def _scaling(self) -> Normalize:
        subtract, divide = self._matrix("subtract")[0], self._matrix("divide")[0]
        for j in np.flatnonzero(divide == 0).tolist():
            self.faults[box_name("divide", 0, j)] = InputError("nothing can be divided by 0")
        return Normalize(subtract, divide)

    def _backward(self) -> Backward:
        problem = self.problem
        rate = self._number("learning_rate") if problem["backward"] == "update" else None
        if rate is not None and rate <= 0:
            self.faults["learning_rate"] = InputError("it must be above 0")
        is_one_number = problem.samples == 1 == problem.sizes[-1]
        if problem["backward"] and not problem["loss"] and (rate or not is_one_number):
            self.faults["loss"] = InputError("the way back starts from a loss, so choose one")
        return Backward(bool(problem["backward"]), rate, problem["update_bias"] == "yes")

    def _labels(self, name: str, count: int) -> tuple[str, ...]:
        labels = _names(self.problem[name])
        if labels and not len(labels) == count == len({each.casefold() for each in labels if each}):
            wanted = f"give {counted(count, 'different name')} with commas between them, or none"
            self.faults[name] = InputError(wanted if count else "this output does not choose between classes")
            return ()
        return labels


def changed(problem: Problem, changes: dict[str, str]) -> Problem:
    """The problem with these changes, and without any names that no longer fit it."""
    after = Problem(problem | changes)
    unfit = (Reading(after).faults.keys() - Reading(problem).faults.keys()) & {"features", "classes"}
    return Problem(after | dict.fromkeys(unfit, ""))


def _names(text: str) -> tuple[str, ...]:
    return tuple(each.strip() for each in next(csv.reader([" ".join(text.split())], skipinitialspace=True)))


def _names_text(names: Sequence[str]) -> str:
    if not any(set(name) & set(',"') for name in names):
        return ", ".join(names)
    csv.writer(line := io.StringIO()).writerow(names)
    return line.getvalue().strip()


def problem_of(network: Network) -> Problem:
    """With its own inputs and targets, from whichever files they are in."""
    refuse_too_large(network.sizes, 1)
    if network.inputs is None:
        note("The file has no inputs, so they start at 0.")
        network = network._replace(inputs=np.zeros((1, network.width(0))), targets=None)
    for trace in Job(network._replace(backward=Backward())).traces():  # so few samples come in one block
        refuse_too_large(network.sizes, len(trace.raw))
    is_wanted, rate, update_bias, *_ = network.backward
    typed = {
        "name": network.name, "description": network.description,
        "sizes": as_sizes(network.sizes), "samples": str(len(trace.raw)),
        "notation": network.notation.short_name, "symbols": ", ".join(network.notation.symbols),
        "features": _names_text(network.features), "classes": _names_text(network.classes),
        "backward": ("update" if rate else "gradients") if is_wanted else "",
        "learning_rate": literal(rate or 0.5), "update_bias": "yes" if update_bias else "no",
    }  # fmt: skip
    typed |= _cells("X", trace.raw) | _cells("targets", trace.targets)
    if network.loss:
        typed |= {"loss": network.loss.name, "reduction": network.loss.reduction}
    if network.normalize:
        subtract, divide = network.normalize
        typed |= {"scaled": "yes"} | _cells("subtract", subtract) | _cells("divide", divide)
    for n, (weights, bias, g, name, form) in enumerate(network.layers, 1):
        typed |= {f"g{n}": "formula" if g.is_own else g.name, f"setting{n}": setting_of(g)}
        typed |= {f"bias{n}": form, f"name{n}": name}
        typed |= _cells(f"W{n}", weights) | _cells(f"b{n}", -bias if form == "threshold" else bias)
    return Problem(typed)


def setting_of(g: Activation) -> str:
    """What goes in the box beside an activation."""
    return g.formula if g.is_own else setting_literal(g) if g.parameter else ""


def _cells(name: str, values: Array) -> dict[str, str]:
    return {box_name(name, i, j): literal(value) for (i, j), value in np.ndenumerate(np.atleast_2d(values))}


class _LoneFile(YamlFile):
    def reference(self, node: Mapping, *more_keys: str) -> NoReturn:
        hint = "put its numbers in this one, or open it with `fwdcalc web FILE`"
        raise self.error(node, "the network names another file, which the page cannot read", hint=hint)


def network_in(text: str, name: str) -> Network:
    """The network in the text of a file."""
    return read_network(_LoneFile(text.encode(errors="replace"), name, MAX_FILE_VALUES))
