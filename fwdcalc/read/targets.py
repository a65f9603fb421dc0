"""A loss and its targets: a row of numbers for each sample, or else each sample's class."""

import re
from pathlib import Path
from typing import get_args

import numpy as np

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.loss import Loss, Reduction, loss_named
from fwdcalc.core.network import Network, Targets
from fwdcalc.errors import InputError, Place, counted, listed, placed, quoted
from fwdcalc.read.arrays import data_frame, real_array, stored_array
from fwdcalc.read.files import open_file
from fwdcalc.read.rows import names_a_file
from fwdcalc.read.tables.columns import ROW_ID, name_key
from fwdcalc.read.tables.header import holds
from fwdcalc.read.tables.lines import TextFile, separator_of
from fwdcalc.read.tables.table import NumberTable
from fwdcalc.read.text.matrix import matrix_from_option
from fwdcalc.read.text.numbers import is_number, parse_number
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import Mapping, Node, Scalar, Sequence

_LABEL = re.compile("labels?|targets?|class|y", re.IGNORECASE)  # the heading of a column of targets


def loss_in_file(file: YamlFile, node: Node) -> Loss:
    """`mse`, or `{name: sse, reduction: sum}`."""
    keys = dict[str, Node](name=node)
    if isinstance(node, Mapping):
        keys = file.fields(node, "`loss`", ("name", "reduction"))
    if "name" not in keys:
        raise file.error(node, "the loss has no `name`", hint="write {name: sse, reduction: sum}")
    reduction: Reduction | None = file.choice(keys, "reduction", get_args(Reduction))
    with placed(file.place(node)):
        return loss_named(file.text(keys["name"], "the loss's name"))._replace(reduction=reduction or "mean")


def targets_in_file(file: YamlFile, node: Node, network: Network) -> Targets:
    """The `targets` of a network file."""
    place, in_columns = file.place(node), network.file_notation.in_columns
    items = node.items if isinstance(node, Sequence) else [node]
    words = [item.text for item in items if isinstance(item, Scalar)]
    with placed(place):
        if isinstance(node, Mapping) and not (reference := file.reference(node))[1]:
            return _from_path(reference[0], network, in_columns)._replace(place=place, files=())
        labels = _labels(words, network) if len(words) == len(items) else ()
        return Targets(labels or file.array(node), in_columns, place)


def targets_given(value: object, network: Network) -> Targets:
    """`--targets`: text, a file, or from Python an array or a list of labels."""
    place, in_columns = Place("--targets"), network.notation.in_columns
    if isinstance(value, Path):
        return _from_path(value, network, in_columns)
    if isinstance(value, str):
        labels = _labels(re.split(r"[,;\n]", value), network)
        if not labels and names_a_file(value):
            return _from_path(Path(value), network, in_columns)
        return Targets(labels or matrix_from_option(value, "--targets").array(), in_columns, place)
    if frame := data_frame(value):
        table, header = frame
        value = table.iloc[:, _target_columns(header, network)] if header else table
    words = [str(each) for each in np.ravel(np.array(value, dtype=object)) if isinstance(each, str)]
    values = _labels(words, network) or real_array(value, "the targets")
    return Targets(values, False if frame else None, place)


def target_rows(
    targets: Targets, loss: Loss, network: Network, one_sample: bool, inputs_in_columns: bool
) -> Matrix:
    """The targets as (samples, outputs). Only with `one_sample` can a flat list be one sample's own."""
    values, in_columns, outputs = targets.values, targets.in_columns, network.layers[-1].neurons
    if isinstance(values, tuple):
        return _one_hot(np.array([network.classes.index(label) for label in values]), network)
    if in_columns is None:
        fits_one_way = network.notation.in_columns and len(values) != values.shape[-1]
        in_columns = len(values) == outputs if fits_one_way else inputs_in_columns
    is_list = values.size == max(values.shape)
    with placed(targets.place):
        if is_list and (outputs == 1 or (one_sample and values.size == outputs)):
            rows = values.reshape(-1, outputs)
        elif is_list and loss.entropy == "classes":
            rows = _one_hot(_class_numbers(values.ravel(), network), network)
        else:
            rows = np.atleast_2d(values.T if in_columns else values)
        _refuse_unfit(rows, loss, outputs)
    return rows


def _labels(words: list[str], network: Network) -> tuple[str, ...]:
    """The words as the network's classes, unless they are all numbers or none of them is a class."""
    known = {name.casefold(): name for name in network.classes}
    words = [word.strip() for word in words if word.strip()]
    if all(map(is_number, words)) or not any(word.casefold() in known for word in words):
        return ()
    for word in words:
        if word.casefold() not in known:
            hint = f"use {listed(network.classes, 12, 'or')}"
            raise InputError(f"the target {quoted(word)} is no class", hint=hint)
    return tuple(known[word.casefold()] for word in words)


def _from_path(path: Path, network: Network, in_columns: bool) -> Targets:
    place = Place(str(path))
    if path.suffix.lower() not in (".npy", ".npz"):
        with open_file(path) as stream, placed(place):
            file = TextFile(stream, str(path))
            file.rest = list(file.rest)  # they may be read twice
            if labels := _column_of_classes(file, network):
                return Targets(labels, False, place, (path,))
        outputs, inputs = (set(map(name_key, network.labels(layer))) for layer in (len(network.layers), 0))
        table = NumberTable(file, 0, [outputs])
        is_in_rows = holds(table.names, [outputs, inputs]) or any(map(_LABEL.fullmatch, table.names))
        if table.header and (is_in_rows or not in_columns):
            with placed(table.header.place(file.name)):
                columns = _target_columns(table.names, network)
            return Targets(table.whole(table.rows, columns), False, place, (path,))
    return Targets(stored_array(path, None), in_columns, place, (path,))


def _column_of_classes(file: TextFile, network: Network) -> tuple[str, ...]:
    """The classes of a table that names one in each row; nothing, if the table is of numbers."""
    known = {name.casefold() for name in network.classes if not is_number(name)}
    separator = separator_of([line.text for line in file.head if not line.is_comment])
    rows = [line.cells(separator) for line in (*file.head, *file.rest) if not line.is_comment]
    found = [[column for column, cell in enumerate(row) if cell.casefold() in known] for row in rows]
    if not found or not found[-1]:
        return ()
    first = next(number for number, columns in enumerate(found) if columns)
    columns = _target_columns(rows[first - 1], network) if first and len(found[-1]) > 1 else found[-1]
    if len(columns) > 1 and len(rows) > 1:
        raise InputError("several columns hold classes", hint="head the one that has the targets `label`")
    words = [cell for row in rows[first:] for column in columns for cell in row[column : column + 1]]
    return _labels(words, network)


def _target_columns(header: list[str], network: Network) -> list[int]:
    """Pick the targets by the outputs' names or else by position, but never a column of IDs or inputs."""
    keys, outputs = [name_key(name) for name in header], network.labels(len(network.layers))
    if all(keys.count(name_key(name)) == 1 for name in outputs):
        return [keys.index(name_key(name)) for name in outputs]
    others = {"n", *map(name_key, network.labels(0))}  # n counts the samples
    kept = [n for n, name in enumerate(header) if keys[n] not in others and not ROW_ID.fullmatch(name)]
    labels = [column for column in kept if _LABEL.fullmatch(keys[column])]
    if len(kept) == 1 or len(labels) == 1:
        return labels or kept
    numbers = [int(match[0]) for column in kept if (match := re.search("[0-9]{1,9}$", keys[column]))]
    are_named = network.given_names(len(network.layers))
    if len(kept) == len(outputs) and numbers == sorted(numbers) and not are_named:
        return kept
    hint = f"head them {listed(outputs, 4)}, or give one column `label` with each sample's class"
    raise InputError("the header does not say which columns are the targets", hint=hint)


def _class_numbers(values: Array, network: Network) -> Array:
    """Classes count from 0. Where their names are numbers themselves, as digits' are, the names are meant."""
    named = bool(network.classes) and all(map(is_number, network.classes))
    known = [parse_number(name) for name in network.classes] if named else range(network.class_count)
    numbers = {float(name): number for number, name in enumerate(known)}
    for value in values.tolist():
        if value not in numbers:
            which = listed(network.classes, last="or") if named else f"0 to {len(numbers) - 1}"
            hint = f"give each sample's class, {which}, or a row of probabilities"
            raise InputError(f"the target {value:g} is no class", hint=hint)
    return np.array([numbers[value] for value in values.tolist()])


def _one_hot(classes: Array, network: Network) -> Matrix:
    outputs = network.layers[-1].neurons
    return np.where(classes[:, np.newaxis] == (np.arange(outputs) if outputs > 1 else 1), 1.0, 0.0)


def _refuse_unfit(rows: Matrix, loss: Loss, outputs: int) -> None:
    if rows.shape[1] != outputs:
        found, wanted = counted(rows.shape[1], "target"), counted(outputs, "output")
        message = f"each sample has {found}, but the network has {wanted}"
        raise InputError(message, hint="give a target for each output, with `;` between the samples")
    if loss.entropy == "classes" and outputs == 1:
        hint = "for one output, use binary_cross_entropy"
        raise InputError(f"{loss.name} needs an output for each class", hint=hint)
    if loss.entropy and ((rows < 0) | (rows > 1)).any():
        raise InputError(f"the targets of {loss.name} are probabilities, from 0 to 1")
    if loss.entropy == "classes" and (np.abs(rows.sum(axis=1) - 1) > 0.02).any():
        hint = "or give only its class"
        raise InputError(f"each sample's targets for {loss.name} must add up to 1", hint=hint)
