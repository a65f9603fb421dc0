"""Read what Keras's `save_weights` writes: each layer's name and weights, but not its settings."""

import re
from itertools import pairwise
from typing import Any

from fwdcalc.core.arrays import Array
from fwdcalc.errors import InputError, quoted
from fwdcalc.importers.chain import refusal
from fwdcalc.importers.keras.hdf5 import TF_2_13_FOLDER, group_paths, layer_folders, texts
from fwdcalc.importers.weights.tensors import Default, Tensors

# Keras names a layer after its class. These have no weights, and either change no value or are asked for.
_IDLE = re.compile(
    r"(input|input_layer|(dense|flatten)(_[0-9]+)?_input|identity|flatten|(alpha_|gaussian_)?dropout|gaussian_noise"
    r"|activity_regularization)(_[0-9]+)*"
)
_ACTIVATION = re.compile(r"(activation|re_lu|leaky_re_lu|elu|softmax)(_[0-9]+)*")
_DEFAULTS = {
    "leaky_relu": Default("0.2", "Keras has 0.2 for the name, and 0.3 for a LeakyReLU layer"),
    "hard_sigmoid": Default("1/6", "Keras 3 has 1/6, and Keras 2 has 0.2"),
}


def weights_alone(file: Any, arrays: dict[str, Array]) -> Tensors:
    read = _listed_layers if "layer_names" in file.attrs else _numbered_layers
    return read(file, arrays)._replace(defaults=_DEFAULTS)


def _listed_layers(file: Any, arrays: dict[str, Array]) -> Tensors:
    """Keras 2 lists its layers in order, by the names that their author gave."""
    named: dict[str, Array] = {}
    acting = []  # each dense or activation layer's name, and whether it is dense
    is_subclass = False
    for layer in texts(file.attrs["layer_names"]):
        paths = texts(file[layer].attrs["weight_names"])
        roles = [path.rpartition("/")[2].removesuffix(":0") for path in paths]
        # A model or a custom layer with a Dense inside it keeps the weights under that one's name.
        is_own = all(folder.startswith(layer) for path in paths for folder in path.split("/")[-2:-1])
        if is_own and roles in (["kernel"], ["kernel", "bias"]):
            for role, path in zip(roles, paths, strict=True):
                named[f"{layer}/{role}"] = arrays.pop(f"{layer}/{path}")
            # A model that is code puts its name in its weights', and lists its layers as it made them.
            is_subclass |= paths[0].count("/") > 1 and not paths[0].startswith("sequential")
        elif roles or not (_IDLE.fullmatch(layer) or _ACTIVATION.fullmatch(layer)):
            raise _unknown_layer(layer)
        if roles or _ACTIVATION.fullmatch(layer):
            acting.append((layer, bool(roles)))
    for (_, after_dense), (layer, is_dense) in pairwise([("", False), *acting]):
        if not (is_dense or after_dense or is_subclass):
            raise _unknown_layer(layer)  # an activation that --activation has no place for
    return Tensors(named | arrays, order_from="shapes" if is_subclass else "saving")


def _numbered_layers(file: Any, arrays: dict[str, Array]) -> Tensors:
    """Later versions name each layer by its class and count, whatever its author called it."""
    paths = group_paths(file)
    folders = layer_folders(paths, "")
    dense = folders.pop("dense", [])
    for kind in folders:
        if not (_IDLE.fullmatch(kind) or _ACTIVATION.fullmatch(kind)):
            raise _unknown_layer(kind)
    activations = [kind for kind in filter(_ACTIVATION.fullmatch, folders) for _ in folders[kind]]
    if len(activations) > len(dense):
        raise _unknown_layer(activations[-1])
    named = {}
    for folder in dense:
        for index, role in enumerate(("kernel", "bias")):
            if f"{folder}vars/{index}" in arrays:
                named[f"{folder.split('/')[1]}/{role}"] = arrays.pop(f"{folder}vars/{index}")
    for path in arrays:
        raise _unknown_layer(path.partition("/vars/")[0].removeprefix("layers/"))
    # A model that is code counts its layers as it made them, and may call them in another order.
    model = texts([file["vars"].attrs.get("name", "") if "vars" in file else ""])[0]
    is_graph = "input_layer" in folders or any(path.startswith(TF_2_13_FOLDER) for path in paths)
    in_order = is_graph or model.startswith("sequential")
    return Tensors(named, order_from="saving" if in_order else "shapes")


def _unknown_layer(name: str) -> InputError:
    hint = "save the whole model, with model.save('model.keras')"
    return refusal(f"the layer {quoted(name)} from weights alone, which do not say what it does", hint)
