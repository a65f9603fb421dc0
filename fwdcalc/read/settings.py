"""`--set NAME=VALUE`: changes to a network, or with no network, the whole of one."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.layer import Layer
from fwdcalc.core.network import Change, Network
from fwdcalc.core.notation import Notation
from fwdcalc.core.steps import BIAS, THRESHOLD, WEIGHTS, Quantity
from fwdcalc.errors import InputError, Place, quoted, refuse_absent
from fwdcalc.read.network import read_network
from fwdcalc.read.text.matrix import matrix_from_option
from fwdcalc.read.text.numbers import parse_number, plain
from fwdcalc.read.text.sizes import parse_activation

_SETTING = re.compile(r"(?is)\s*([wbg]|threshold)([0-9]{1,6})\s*(?:[\[(]([-0-9, \][]{1,30})[\])])?\s*=(.*)")
_KEYS = {"w": "weights", "b": "bias", "threshold": "threshold", "g": "activation"}  # as in a network file


class Setting(NamedTuple):
    key: str
    layer: int
    position: tuple[int, ...]  # of one number, from 1
    value: str
    place: Place


def parse_settings(given: str | Sequence[str] | Mapping[str, object] | None) -> list[Setting]:
    if isinstance(given, Mapping):
        given = [f"{name}={np.asarray(value).tolist()}" for name, value in given.items()]
    return [_setting(text) for text in ([given] if isinstance(given, str) else given or ())]


def _setting(text: str) -> Setting:
    match, place = _SETTING.fullmatch(plain(text)), Place("--set", 1, 0, text)
    if not match:
        hint = "set W1, b1 or g1, the activation; or one number, as in 'W1[2,1]=0.5' or 'b1[3]=0'"
        raise InputError(f"expected NAME=VALUE, found {quoted(text)}", Place("--set"), hint=hint)
    position = tuple(map(int, re.findall(r"-?[0-9]+", match[3] or "")))
    if min((int(match[2]), *position)) < 1:
        raise InputError("layers, rows and columns count from 1", place)
    return Setting(_KEYS[match[1].lower()], int(match[2]), position, match[4].strip(), place)


def network_set(settings: Sequence[Setting], notation: Notation | None) -> Network:
    """A network that has no file."""
    layers: dict[int, dict[str, object]] = {}
    for key, number, position, value, place in settings:
        if position or (key in layers.setdefault(number, {}) and key != "activation"):
            raise InputError("with no network, set each W and b once, and whole", place)
        is_file = value.lower().endswith((".npy", ".npz", ".csv"))
        layers[number][key] = {"file": value} if is_file else value
    for number in range(1, len(layers) + 1):
        if "weights" not in layers.get(number, {}):
            hint = f"add `--set W{number}=...`, or name a network"
            raise InputError(f"layer {number} has no weights", hint=hint)
        layers[number].pop("activation", None)  # a file spells it otherwise, so it is set afterwards
    keys: dict[str, object] = {"layers": [layers[each] for each in sorted(layers)]}
    keys |= {"weight_rows": notation.weight_rows, "samples_in": notation.samples_in} if notation else {}
    try:
        network = read_network(keys, origin="--set")
    except InputError as error:
        error.place = Place("--set")
        raise
    activations = [setting for setting in settings if setting.key == "activation"]
    return network._replace(layers=with_settings(network, activations).layers)


def with_settings(network: Network, settings: Sequence[Setting]) -> Network:
    """The network as changed, which remembers what it was."""
    layers, changes = list(network.layers), []
    for setting in settings:
        try:
            refuse_absent("layer", setting.layer, "the network", len(layers))
            layers[setting.layer - 1], change = _changed(layers[setting.layer - 1], setting, network)
        except InputError as error:
            error.place = setting.place
            raise
        changes.append(change)
    return network._replace(layers=tuple(layers), changes=tuple(changes), unchanged=network.layers)


def _changed(layer: Layer, setting: Setting, network: Network) -> tuple[Layer, Change]:
    notation, number = network.notation, setting.layer
    if setting.key == "activation":
        if setting.position:
            raise InputError("a layer has one activation, for all its neurons")
        activation = parse_activation(setting.value)
        return layer._replace(activation=activation), Change(f"g{number}", layer.activation, activation)

    step = {"weights": WEIGHTS, "bias": BIAS, "threshold": THRESHOLD}[setting.key]
    name, sign = notation.name(Quantity(step, number)), -1.0 if step == THRESHOLD else 1.0
    if step == THRESHOLD and layer.bias_form != "threshold":
        raise InputError(f"layer {number} has a bias, and no threshold", hint=f"set b{number}")
    held = layer.written_weights if step == WEIGHTS else sign * layer.bias[np.newaxis] + 0.0
    before = notation.turned(step, held)
    after = before.copy()
    if setting.position:
        cell, position = _cell(before, setting.position, name), ",".join(map(str, setting.position))
        after[cell] = parse_number(setting.value)
        change = Change(f"{name}[{position}]", before[cell][None, None], after[cell][None, None])
    else:
        after[:] = _replacement(before, setting.value, name, fills=step != WEIGHTS)
        change = Change(name, before, after)
    if step == WEIGHTS:
        return layer.with_written_weights(notation.turned(WEIGHTS, after)), change
    form = "apart" if step == BIAS and not layer.holds_bias else layer.bias_form
    return layer._replace(bias=sign * after.ravel() + 0.0, bias_form=form), change


def _replacement(before: Matrix, text: str, name: str, fills: bool) -> Matrix:
    """New numbers for a matrix as it is shown. One number `fills` a bias."""
    given = matrix_from_option(text, "--set").array()
    both_lists = given.size == max(given.shape) and given.size == before.size == max(before.shape)
    if not (given.shape == before.shape or both_lists or (fills and given.size == 1)):
        shape = np.atleast_2d(given).shape
        hint = "give it in the layout that `run` shows, with `;` between the rows"
        raise InputError(f"{name} has shape {before.shape}, but this has {shape}", hint=hint)
    return given.reshape(before.shape) if both_lists else given


def _cell(matrix: Matrix, position: tuple[int, ...], name: str) -> tuple[int, int]:
    """A row and a column from 0. One number will do for a single row or column."""
    if len(position) == 1 and 1 in matrix.shape:
        position = (1, *position) if len(matrix) == 1 else (*position, 1)
    if len(position) != 2 or position[0] > matrix.shape[0] or position[1] > matrix.shape[1]:
        hint = "give its row and its column, from 1, in the layout that `run` shows"
        raise InputError(f"{name} has shape {matrix.shape}, and no such cell", hint=hint)
    return position[0] - 1, position[1] - 1
