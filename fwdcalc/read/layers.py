"""The `layers` of a network file. Shapes that do not fit are explained, never mended."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fwdcalc.core.activations import LINEAR, Activation, activation_named
from fwdcalc.core.arrays import Array
from fwdcalc.core.layer import BiasForm, Layer
from fwdcalc.core.network import Origin, other_layout_hint
from fwdcalc.core.notation import Notation
from fwdcalc.core.steps import WEIGHTS, Z
from fwdcalc.errors import InputError, counted, placed
from fwdcalc.read.arrays import ArrayReader
from fwdcalc.read.samples import bias_hint
from fwdcalc.read.text.numbers import decimal_comma_hint, parse_number, plain
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import Node, Numbers, Scalar, Sequence

KEYS = ("name", "weights", "bias", "threshold", "activation")
SPELLINGS = {"w": "weights", "b": "bias", "biases": "bias", "thresholds": "threshold"}


class _FileLayer(NamedTuple):
    """A layer as the file has it."""

    keys: dict[str, Node]
    weights: Array
    bias_form: BiasForm

    def layer(self, notation: Notation) -> Layer:
        """The layer with no more than its weights. A flat list is one neuron in either layout."""
        matrix = self.weights[:, None] if self.weights.ndim == 1 else notation.turned(WEIGHTS, self.weights)
        return Layer(matrix, np.zeros(matrix.shape[1]), bias_form=self.bias_form).with_written_weights(matrix)

    @property
    def bias_key(self) -> str | None:
        """The key that has the numbers of its bias, if they stand apart from the weights."""
        key = {"apart": "bias", "threshold": "threshold"}.get(self.bias_form)
        return key if key in self.keys else None


def read_layers(arrays: ArrayReader, node: Node, notation: Notation, origin: Origin) -> tuple[Layer, ...]:
    file = arrays.file
    if not isinstance(node, Sequence) or not node.items:
        hint = "start each layer with a dash: `- weights: [[1, 2], [3, 4]]`"
        raise file.error(node, "`layers` must be a list of one or more layers", hint=hint)
    written = [_written(arrays, item, number) for number, item in enumerate(node.items, 1)]

    layers: list[Layer] = []
    for number, each in enumerate(written, 1):
        layer, keys = each.layer(notation), each.keys
        try:
            _refuse_misfit(layer, number, layers[-1].neurons if layers else layer.inputs, notation, origin)
            if key := each.bias_key:
                wanted = f"W{number} {notation.weights_shape(layer)} has {counted(layer.neurons, 'neuron')}"
                bias = arrays.vector(keys[key], layer.neurons, f"the {key} of layer {number}", wanted)
                layer = layer._replace(bias=0.0 - bias if layer.bias_form == "threshold" else bias)
        except InputError as error:
            place = file.place(keys["weights"])
            error.hint = decimal_comma_hint(place.text) or error.hint
            if _fits_the_other_way(arrays, written, notation):
                error.hint = other_layout_hint(notation, origin)
            raise error.at(place) from None
        activation = _activation(file, keys["activation"], notation) if "activation" in keys else LINEAR
        name = file.text(keys["name"], "`name`") if "name" in keys else ""
        layers.append(layer._replace(activation=activation, name=name))
    return tuple(layers)


def _written(arrays: ArrayReader, node: Node, number: int) -> _FileLayer:
    keys = arrays.file.fields(node, f"layer {number}", KEYS, SPELLINGS)
    if "weights" not in keys:
        hint = "only a layer's first key has a dash"
        raise arrays.file.error(node, f"layer {number} has no `weights`", hint=hint)
    if {"bias", "threshold"} <= keys.keys():
        hint = "a threshold is a bias that is subtracted, so keep one of the two"
        message = f"layer {number} has both a bias and a threshold"
        raise arrays.file.error(keys["threshold"], message, hint=hint)
    word = plain(bias.text).lower() if isinstance(bias := keys.get("bias"), Scalar) else ""
    form: BiasForm = "first" if word == "first" else "last" if word == "last" else "apart"
    return _FileLayer(keys, arrays.array(keys["weights"]), "threshold" if "threshold" in keys else form)


def _refuse_misfit(layer: Layer, number: int, given: int, notation: Notation, origin: Origin) -> None:
    if not layer.inputs:
        raise InputError(f"layer {number} has a bias for each neuron, and no other weight")
    if layer.inputs != given:
        raise InputError(
            f"layer {number} has weights for {counted(layer.inputs, 'input')}, "
            f"but layer {number - 1} gives {counted(given, 'value')}",
            detail=notation.misfit(number, layer, "samples", given),
            hint=bias_hint(layer, given, origin, number)
            or f"each neuron of layer {number} needs one weight for each neuron of layer {number - 1}",
        )


def _fits_the_other_way(arrays: ArrayReader, written: list[_FileLayer], notation: Notation) -> bool:
    """Whether every weight and bias would fit under the other `weight_rows`."""
    layers = [each.layer(Notation(notation.other_weight_rows[0])) for each in written]
    try:
        for each, layer in zip(written, layers, strict=True):
            if each.bias_key:
                arrays.vector(each.keys[each.bias_key], layer.neurons, "", "")
    except InputError:
        return False
    return bool(layers[0].inputs) and all(one.neurons == two.inputs for one, two in pairwise(layers))


def _activation(file: YamlFile, node: Node, notation: Notation) -> Activation:
    """`relu`, `{name: leaky_relu, alpha: 0.2}`, or `{formula: z / (1 + abs(z))}`."""
    keys: dict[str, Node] = {"name": node}
    if isinstance(node, Numbers):
        hint = 'write it as text: "tanh"'
        raise file.error(node, "an activation is a name or a formula, not a function", hint=hint)
    if not isinstance(node, Scalar):
        keys = file.fields(node, "the activation", ("name", "alpha", "at_zero", "formula"))
    if "name" not in keys and list(keys) != ["formula"]:
        hint = 'write {name: leaky_relu, alpha: 0.2}, or {formula: "max(0.2 * z, z)"} by itself'
        raise file.error(node, "the activation has no `name`", hint=hint)
    with placed(file.place(node)):
        if "name" not in keys:
            from fwdcalc.core.own_activation import own_activation

            formula = plain(file.text(keys["formula"], "`formula`"))
            has_z = re.search(r"\bz\b", formula)  # or else it may use the book's own letter
            return own_activation(formula if has_z else re.sub(rf"\b{notation.letter(Z)}\b", "z", formula))
        activation = activation_named(plain(file.text(keys.pop("name"), "the activation's name")))
        for key, value in keys.items():
            if key != activation.parameter:
                hint = f"its setting is `{activation.parameter}`" if activation.parameter else ""
                raise file.error(value, f"{activation.name} has no `{key}`", hint=hint)
            activation = activation._replace(value=parse_number(file.text(value, f"`{key}`")))
    return activation
