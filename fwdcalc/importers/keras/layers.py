"""From the JSON in which Keras describes a model to its chain of layers. Keras itself is not needed."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fwdcalc.core.activations import activation_named
from fwdcalc.core.arrays import Array, Vector
from fwdcalc.errors import quoted
from fwdcalc.importers.chain import Chain, Imported, per_feature, refusal

Config = dict[str, Any]

_KERAS_PACKAGES = ("keras", "keras_core", "tf_keras", "tensorflow")
_DROPOUTS = ("Dropout", "AlphaDropout", "GaussianDropout")
_IDLE = ("InputLayer", "Identity", "GaussianNoise", "ActivityRegularization", *_DROPOUTS)
# The layers that do something at inference, each with the settings that are understood.
_SETTINGS = {
    "Dense": ("units", "activation", "use_bias"),
    "Activation": ("activation",),
    "ReLU": ("negative_slope",),
    "LeakyReLU": ("negative_slope", "alpha"),
    "ELU": ("alpha",),
    "Softmax": ("axis",),
    "Flatten": ("data_format",),
    "Reshape": ("target_shape",),
    "Rescaling": ("scale", "offset"),
    "Normalization": ("axis", "mean", "variance", "invert"),
    "BatchNormalization": ("axis", "epsilon", "center", "scale"),
}
_ONLY_FOR_TRAINING = re.compile(
    r"name|trainable|dtype|batch_input_shape|synchronized|(renorm_)?momentum"
    r"|.*_(initializer|regularizer|constraint)"
)
_SAME_NAMES = (
    "linear sigmoid tanh relu elu selu gelu silu swish softplus softsign hard_swish softmax log_softmax"
)
_SMALLEST_DEVIATION = 1e-7
_FLOAT_POLICY = re.compile(r"(mixed_)?b?float(16|32|64)|_infer")


def is_built_in(description: Config) -> bool:
    """A user's own class may have any name, but is not from Keras's package. An .h5 file does not say."""
    return (description.get("module", "keras") or "").partition(".")[0] in _KERAS_PACKAGES


def is_model(description: Config) -> bool:
    return description["class_name"] in ("Sequential", "Functional", "Model") and is_built_in(description)


def inner_layers(model: Config) -> list[Config]:
    """A model's layers, provided that each feeds the next and nothing else."""
    config = model.get("config", {})
    if is_model(model) and isinstance(config, list):  # a Sequential, up to Keras 2.2.2
        return config
    if not is_model(model) or "layers" not in config:
        raise refusal(f"the custom model {quoted(model['class_name'])}, which is code", "export it to ONNX")
    layers: list[Config] = config["layers"]
    if model["class_name"] != "Sequential":
        names = [layer.get("name") or layer["config"]["name"] for layer in layers]
        for position, layer in enumerate(layers):
            calls = layer["inbound_nodes"]
            if list(_sources(calls)) != names[max(0, position - 1) : position]:
                raise refusal(f"{layer_title(layer)}: it is a branch, a skip connection or a shared layer")
            if '"training": true' in json.dumps(calls):
                raise refusal(f"{layer_title(layer)}: it is called with training=True")
        if list(_sources(config["output_layers"])) != names[-1:]:
            raise refusal("a model with more than one output")
    return layers


def layer_title(description: Config) -> str:
    kind = description["class_name"] if is_built_in(description) else f"custom {description['class_name']}"
    return f"the {kind} layer {quoted(description['config'].get('name', ''))}"


def unwrapped(value: Any) -> Any:
    """A tuple or an array, out of the wrapping in which Keras saves it."""
    if not isinstance(value, dict):
        return value
    inner = value.get("items") or value["config"]
    return inner["value"] if isinstance(inner, dict) else inner


def _sources(node: Any) -> Iterator[str]:
    """The layers named in a call, each of which Keras writes as [name, call, output]."""
    if isinstance(node, list) and len(node) >= 3 and isinstance(node[0], str):
        yield node[0]
    elif isinstance(node, list | dict):
        for item in node.values() if isinstance(node, dict) else node:
            yield from _sources(item)


class KerasLayer(NamedTuple):
    description: Config
    weights: list[Array]


def from_layers(layers: Sequence[KerasLayer], version: str) -> Imported:
    reader = _LayerReader(_input_shape(layers), version)
    for layer in layers:
        reader.take(layer)
    return reader.chain.finish([f"It was saved by Keras {version}."])


def _input_shape(layers: Sequence[KerasLayer]) -> tuple[int, ...]:
    config = layers[0].description["config"]
    shape = unwrapped(config.get("batch_shape") or config.get("batch_input_shape"))
    if not shape and layers[0].description["class_name"] == "Dense" and layers[0].weights:
        shape = (None, len(layers[0].weights[0]))  # a Sequential that took its shape from its first batch
    if shape and all(shape[1:]):
        return (1, *shape[1:])
    raise refusal("a model whose input has no fixed shape", "start it with keras.Input(shape=...)")


def _refuse_unknown_settings(kind: str, config: Config, title: str) -> None:
    policy = config.get("dtype") or "float32"
    if isinstance(policy, dict):
        policy = policy["config"].get("name") or policy["config"].get("mode") or policy["class_name"]
    if not _FLOAT_POLICY.fullmatch(policy):
        raise refusal(f"{title}, which works in {policy}", "save the model without quantisation")
    for key, value in config.items():
        is_set = value is not None if key == "max_value" else bool(value)
        if is_set and key not in _SETTINGS[kind] and not _ONLY_FOR_TRAINING.fullmatch(key):
            raise refusal(f"{title}, because of its {key} = {value}")


class _LayerReader:
    def __init__(self, shape: tuple[int, ...], version: str) -> None:
        self.shape = shape  # of a batch of one, as Keras sees it
        self.chain = Chain(math.prod(shape))
        self.old_keras = version.startswith(("1.", "2."))

    def take(self, layer: KerasLayer) -> None:
        kind = layer.description["class_name"]
        config = layer.description["config"]
        title = layer_title(layer.description)
        if not is_built_in(layer.description) or kind not in (*_IDLE, *_SETTINGS):
            raise refusal(title)
        if kind in _SETTINGS:
            _refuse_unknown_settings(kind, config, title)
        weights = list(layer.weights)
        match kind:
            case "Dense":
                self._need_flat(title)
                if "kernel_initializer" not in config:
                    raise refusal(f"{title}: it has not the settings of Keras's own class of that name")
                if not weights:
                    what = f"{title}: it has no weights of its own, so it is shared or was never built"
                    raise refusal(what)
                kernel, bias = weights.pop(0), weights.pop(0) if config["use_bias"] else None
                self.chain.dense(kernel, bias, title, config["name"])
                self.shape = (*self.shape[:-1], self.chain.width)
                self._activate(config["activation"], title)
            case "Activation":
                self._activate(config["activation"], title)
            case "ReLU" | "LeakyReLU":
                slope = float(unwrapped(config.get("negative_slope", config.get("alpha", 0))))
                self.chain.activate(activation_named("leaky_relu" if slope else "relu", slope or None))
            case "ELU":
                self.chain.activate(activation_named("elu", float(unwrapped(config["alpha"]))))
            case "Softmax":
                if np.ravel(unwrapped(config["axis"])).tolist() not in ([-1], [len(self.shape) - 1]):
                    raise refusal(f"{title}, because of its axis = {config['axis']}")
                self._activate("softmax", title)
            case "Flatten" | "Reshape":
                if config.get("data_format") == "channels_first" and len(self.shape) > 2:
                    raise refusal(f"{title}, because its data_format reorders the values")
                target = unwrapped(config.get("target_shape", [-1]))
                self.shape = np.empty(self.shape).reshape(1, *target).shape
            case "Rescaling":
                scale, offset = (self._each(config[key], None, title) for key in ("scale", "offset"))
                self.chain.rescale(title, factor=scale, shift=offset)
            case "Normalization":
                self._normalization(config, weights, title)
            case "BatchNormalization":
                self._batch_norm(config, weights, title)
        if weights:
            hint = "save it without quantisation or LoRA"
            raise refusal(f"{title}, which has more tensors than it should", hint)

    def _need_flat(self, title: str) -> None:
        if self.shape[-1] != self.chain.width:
            hint = "flatten first"
            raise refusal(f"{title}: it works on each row of a sample of shape {self.shape[1:]}", hint)

    def _each(self, values: Any, axes: Any, title: str) -> Vector:
        """Values that run along these axes, as one for each feature."""
        values = np.asarray(unwrapped(values))
        if axes is not None and values.size > 1:
            kept = np.atleast_1d(unwrapped(axes)) % len(self.shape)
            values = values.reshape([size if axis in kept else 1 for axis, size in enumerate(self.shape)])
        return per_feature(values, self.shape, self.chain.width, title)

    def _normalization(self, config: Config, weights: list[Array], title: str) -> None:
        stored = (config["mean"], config["variance"]) if config.get("mean") is not None else weights[:2]
        del weights[:3]  # the third is a count
        mean, variance = (self._each(each, config["axis"], title) for each in stored)
        deviation = np.maximum(np.sqrt(variance), _SMALLEST_DEVIATION)
        if config.get("invert"):
            self.chain.rescale(title, factor=deviation, shift=mean)
        else:
            self.chain.rescale(title, shift=-mean)
            self.chain.rescale(title, divisor=deviation)

    def _batch_norm(self, config: Config, weights: list[Array], title: str) -> None:
        stored = [weights.pop(0) if config["scale"] else 1.0, weights.pop(0) if config["center"] else 0.0]
        stored += [weights.pop(0), weights.pop(0)]
        scale, shift, mean, variance = (self._each(each, config["axis"], title) for each in stored)
        self.chain.batch_norm(mean, variance + config["epsilon"], scale, shift, config["name"])

    def _activate(self, named: str | Config, title: str) -> None:
        """An activation is a name, or a layer in its place."""
        if isinstance(named, dict) and named["class_name"] != "function":
            self.take(KerasLayer(named, []))
            return
        slopes = {"leaky_relu": 0.2, "hard_sigmoid": 0.2 if self.old_keras else 1 / 6}
        name = "hard_swish" if named == "hard_silu" else named
        if not isinstance(name, str) or name not in (*_SAME_NAMES.split(), *slopes):
            raise refusal(f"{title}, because of its activation {quoted(str(unwrapped(named)))}")
        activation = activation_named(name, slopes.get(name))
        if activation.whole_row:
            self._need_flat(title)
        self.chain.activate(activation)
