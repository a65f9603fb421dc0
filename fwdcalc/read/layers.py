"""The `layers` of a network file. Shapes that do not fit are explained, never mended."""

import re
from contextlib import suppress

import numpy as np

from fwdcalc.core.activations import LINEAR, Activation, activation_named
from fwdcalc.core.layer import BiasForm, Layer
from fwdcalc.core.network import Origin, other_layout_hint
from fwdcalc.core.notation import Notation
from fwdcalc.core.steps import WEIGHTS, Z
from fwdcalc.errors import InputError, counted, placed
from fwdcalc.read.text.numbers import decimal_comma_hint, parse_number, plain
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import Node, Numbers, Scalar, Sequence

KEYS = ("name", "weights", "bias", "threshold", "activation")
SPELLINGS = {"w": "weights", "b": "bias", "biases": "bias", "thresholds": "threshold"}


def read_layers(file: YamlFile, node: Node, notation: Notation, origin: Origin) -> tuple[Layer, ...]:
    if not isinstance(node, Sequence) or not node.items:
        hint = "start each layer with a dash: `- weights: [[1, 2], [3, 4]]`"
        raise file.error(node, "`layers` must be a list of one or more layers", hint=hint)
    written = [_layer_keys(file, item, number) for number, item in enumerate(node.items, 1)]
    try:
        layers = _weights_and_biases(file, written, notation, origin)
    except InputError as error:
        with suppress(InputError):  # unless they all fit the other way round, the hint stays as it is
            _weights_and_biases(file, written, Notation(notation.other_weight_rows[0]), origin)
            error.hint = other_layout_hint(notation, origin)
        raise
    for index, keys in enumerate(written):
        activation = _activation(file, keys["activation"], notation) if "activation" in keys else LINEAR
        name = file.text(keys["name"], "`name`") if "name" in keys else ""
        layers[index] = layers[index]._replace(activation=activation, name=name)
    return tuple(layers)


def _layer_keys(file: YamlFile, node: Node, number: int) -> dict[str, Node]:
    keys = file.fields(node, f"layer {number}", KEYS, SPELLINGS)
    if "weights" not in keys:
        raise file.error(node, f"layer {number} has no `weights`", hint="only a layer's first key has a dash")
    if "bias" in keys and "threshold" in keys:
        hint = "a threshold is a bias that is subtracted, so keep one of the two"
        raise file.error(keys["threshold"], f"layer {number} has both a bias and a threshold", hint=hint)
    return keys


def _weights_and_biases(
    file: YamlFile, written: list[dict[str, Node]], notation: Notation, origin: Origin
) -> list[Layer]:
    layers: list[Layer] = []
    for number, keys in enumerate(written, 1):
        array, form = file.array(keys["weights"]), _bias_form(keys)
        # A flat list is one neuron in either layout.
        matrix = array[:, np.newaxis] if array.ndim == 1 else notation.turned(WEIGHTS, array)
        layer = Layer(matrix, np.zeros(matrix.shape[1]), bias_form=form).with_written_weights(matrix)
        key = layer.bias_word
        try:
            given = layers[-1].neurons if layers else layer.inputs
            if layer.inputs != given or not layer.inputs:
                from fwdcalc.read.misfits import layer_misfit

                raise layer_misfit(layer, number, given, notation, origin)
            if key in keys and not layer.holds_bias:
                wanted = f"W{number} {notation.weights_shape(layer)} has {counted(layer.neurons, 'neuron')}"
                bias = file.vector(keys[key], layer.neurons, f"the {key} of layer {number}", wanted)
                layer = layer._replace(bias=0.0 - bias if form == "threshold" else bias)
        except InputError as error:
            place = file.place(keys["weights"])
            error.hint = decimal_comma_hint(place.text) or error.hint
            raise error.at(place) from None
        layers.append(layer)
    return layers


def _bias_form(keys: dict[str, Node]) -> BiasForm:
    word = plain(bias.text).lower() if isinstance(bias := keys.get("bias"), Scalar) else ""
    if word in ("first", "last"):
        return "first" if word == "first" else "last"
    return "threshold" if "threshold" in keys else "apart"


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
            own_letter = rf"\b({notation.letter(Z)}|{notation.symbol(Z)})\b"
            has_z = re.search(r"\bz\b", formula)
            return own_activation(formula if has_z else re.sub(own_letter, "z", formula))
        activation = activation_named(plain(file.text(keys.pop("name"), "the activation's name")))
        for key, value in keys.items():
            if key != activation.parameter:
                hint = f"its setting is `{activation.parameter}`" if activation.parameter else ""
                raise file.error(value, f"{activation.name} has no `{key}`", hint=hint)
            activation = activation._replace(value=parse_number(file.text(value, f"`{key}`")))
    return activation
