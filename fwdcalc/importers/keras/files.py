"""Find a Keras model's layers, and each one's weights, in a .keras or .h5 file.

A file from `save_weights` has the layers' names and weights, but not their settings.
"""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py

from fwdcalc.core.arrays import Array
from fwdcalc.errors import InputError, quoted
from fwdcalc.importers.chain import MAX_TENSOR_VALUES, Imported, from_bfloat16, refusal, stored_tensor
from fwdcalc.importers.keras.layers import Config, KerasLayer, from_layers, inner_layers, is_model
from fwdcalc.importers.weights.names import Default, Tensors

_TF_2_13_FOLDER = "_layer_checkpoint_dependencies"  # where later versions have "layers"
_NOT_THE_MODEL = ("optimizer", "metrics", "_compile_", "compiled_")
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


def read_keras(path: Path) -> Imported | Tensors:
    """Read a model by its content: a `.keras` file from before TensorFlow 2.13 is HDF5, and not a zip."""
    return _read_h5(path) if h5py.is_hdf5(path) else _read_zip(path)


def _read_zip(path: Path) -> Imported:
    with zipfile.ZipFile(path) as archive:
        if any(member.file_size > 8 * MAX_TENSOR_VALUES for member in archive.infolist()):
            raise refusal(f"a file that unpacks to over the limit of {8 * MAX_TENSOR_VALUES:,} bytes")
        model, about = (json.loads(archive.read(name)) for name in ("config.json", "metadata.json"))
        with h5py.File(io.BytesIO(archive.read("model.weights.h5"))) as file:
            arrays, paths = _model_arrays(file), _group_paths(file)
    layers = list(_numbered_layers(model, "", paths, arrays))
    return _imported(layers, arrays, about["keras_version"])


def _read_h5(path: Path) -> Imported | Tensors:
    with h5py.File(path) as file:
        arrays = _model_arrays(file)
        if "model_config" not in file.attrs:
            read = _listed_weights if "layer_names" in file.attrs else _numbered_weights
            return read(file, arrays)._replace(defaults=_DEFAULTS)
        layers: list[KerasLayer] = []
        groups = _texts(file["model_weights"].attrs["layer_names"])
        for layer in inner_layers(json.loads(file.attrs["model_config"])):
            # Up to Keras 2.2.2 an inner Sequential has no name, but its group is the next in the list.
            name = layer["config"]["name"] if "name" in layer["config"] else groups[0]
            paths = []
            if name in groups:
                groups.remove(name)
                paths = _texts(file["model_weights"][name].attrs["weight_names"])
            layers += _named_layers(layer, [f"model_weights/{name}/{path}" for path in paths], arrays)
        return _imported(layers, arrays, _texts([file.attrs["keras_version"]])[0])


def _imported(layers: list[KerasLayer], unused: dict[str, Array], version: str) -> Imported:
    imported = from_layers(layers, version)
    for name in unused:
        raise refusal(f"the tensor {quoted(name)}, which belongs to no layer")
    return imported


def _numbered_layers(
    model: Config, prefix: str, paths: list[str], arrays: dict[str, Array]
) -> Iterator[KerasLayer]:
    """A .keras file has the weights by class and count (dense, dense_1), whatever the layers' names."""
    folders = _layer_folders(paths, prefix)
    for layer in inner_layers(model):
        kind = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", layer["class_name"]).lower()
        folder = folders[kind].pop(0) if folders[kind] else f"{prefix}(no weights)/"
        if is_model(layer):
            yield from _numbered_layers(layer, folder, paths, arrays)
        else:
            count = sum(name.startswith(f"{folder}vars/") for name in arrays)
            yield KerasLayer(layer, [arrays.pop(f"{folder}vars/{index}") for index in range(count)])


def _named_layers(layer: Config, paths: list[str], arrays: dict[str, Array]) -> Iterator[KerasLayer]:
    """In an .h5 file each layer lists its weights, and a model within the model lists all of its layers'."""
    if not is_model(layer):
        yield KerasLayer(layer, [arrays.pop(path) for path in paths])
        return
    for inner in inner_layers(layer):
        own = [path for path in paths if is_model(inner) or path.split("/")[-2] == inner["config"]["name"]]
        yield from _named_layers(inner, own, arrays)


def _listed_weights(file: Any, arrays: dict[str, Array]) -> Tensors:
    """In a file of weights alone, Keras 2 lists its layers in order, by the names that their author gave."""
    named: dict[str, Array] = {}
    acting = []  # each dense or activation layer's name, and whether it is dense
    is_subclass = False
    for layer in _texts(file.attrs["layer_names"]):
        paths = _texts(file[layer].attrs["weight_names"])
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


def _numbered_weights(file: Any, arrays: dict[str, Array]) -> Tensors:
    """Later versions name each layer by its class and count, whatever its author called it."""
    paths = _group_paths(file)
    folders = _layer_folders(paths, "")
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
    model = _texts([file["vars"].attrs.get("name", "") if "vars" in file else ""])[0]
    is_graph = "input_layer" in folders or any(path.startswith(_TF_2_13_FOLDER) for path in paths)
    in_order = is_graph or model.startswith("sequential")
    return Tensors(named, order_from="saving" if in_order else "shapes")


def _unknown_layer(name: str) -> InputError:
    hint = "save the whole model, with model.save('model.keras')"
    return refusal(f"the layer {quoted(name)} from weights alone, which do not say what it does", hint)


def _model_arrays(file: Any) -> dict[str, Array]:
    """The model's arrays by their paths, without those of its training."""
    layers = _texts(file.attrs.get("layer_names", ()))
    return _arrays(file, [key for key in file if key in layers or not key.startswith(_NOT_THE_MODEL)], "")


def _group_paths(file: Any) -> list[str]:
    """Every path in the file, so that layers without weights are seen too."""
    paths: list[str] = []
    file.visit(paths.append)
    return [path.replace("\\", "/") + "/" for path in paths]


def _layer_folders(paths: Iterable[str], prefix: str) -> dict[str, list[str]]:
    """One model's layers by class, in order: dense, dense_1, ... or, in TensorFlow 2.13, dense, dense_2."""
    pattern = re.compile(rf"{re.escape(prefix)}(?:layers|{_TF_2_13_FOLDER})/([^/]+?)(?:_([0-9]+))?/")
    found = {(match[1], int(match[2] or 0), match[0]) for match in filter(None, map(pattern.match, paths))}
    folders = defaultdict(list)
    for kind, _, folder in sorted(found):
        folders[kind].append(folder)
    return folders


def _texts(values: Any) -> list[str]:
    return [value.decode() if isinstance(value, bytes) else str(value) for value in values]


def _arrays(group: Any, keys: Iterable[str], prefix: str) -> dict[str, Array]:
    """HDF5 can point into other files, and that is refused."""
    arrays: dict[str, Array] = {}
    for key in keys:
        name = prefix + key.replace("\\", "/")  # as Keras 2 joins paths on Windows
        item = group[key] if isinstance(group.get(key, getlink=True), h5py.HardLink) else None
        if isinstance(item, h5py.Group):
            arrays |= _arrays(item, item, f"{name}/")
        elif item is None or item.external or item.is_virtual:
            raise refusal(f"{quoted(name)}, which is a link to data elsewhere", "save the model again")
        elif item.size > MAX_TENSOR_VALUES:
            raise refusal(f"{quoted(name)}, which is over the limit of {MAX_TENSOR_VALUES:,} values")
        elif "seed_generator" not in name:
            values = item[()]
            if item.dtype == "V2":  # two bytes of a type that HDF5 lacks
                values = from_bfloat16(values.tobytes()).reshape(item.shape)
            arrays[name] = stored_tensor(name, values)
    return arrays
