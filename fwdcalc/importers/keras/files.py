"""Find a Keras model's description, and each layer's weights, in a .keras or .h5 file."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import h5py

from fwdcalc.core.arrays import Array
from fwdcalc.errors import quoted
from fwdcalc.importers.chain import MAX_TENSOR_VALUES, Imported, refusal
from fwdcalc.importers.keras.description import Config, inner_layers, is_model
from fwdcalc.importers.keras.hdf5 import group_paths, layer_folders, model_arrays, texts
from fwdcalc.importers.keras.layers import KerasLayer, from_layers
from fwdcalc.importers.keras.weights_alone import weights_alone
from fwdcalc.importers.weights.tensors import Tensors


def read_keras(path: Path) -> Imported | Tensors:
    """Read a model by its content: a `.keras` file from before TensorFlow 2.13 is HDF5, and not a zip."""
    return _read_h5(path) if h5py.is_hdf5(path) else _read_zip(path)


def _read_zip(path: Path) -> Imported:
    with zipfile.ZipFile(path) as archive:
        if any(member.file_size > 8 * MAX_TENSOR_VALUES for member in archive.infolist()):
            raise refusal(f"a file that unpacks to over the limit of {8 * MAX_TENSOR_VALUES:,} bytes")
        model, about = (json.loads(archive.read(name)) for name in ("config.json", "metadata.json"))
        with h5py.File(io.BytesIO(archive.read("model.weights.h5"))) as file:
            arrays, paths = model_arrays(file), group_paths(file)
    layers = list(_numbered_layers(model, "", paths, arrays))
    return _imported(layers, arrays, about["keras_version"])


def _read_h5(path: Path) -> Imported | Tensors:
    with h5py.File(path) as file:
        arrays = model_arrays(file)
        if "model_config" not in file.attrs:
            return weights_alone(file, arrays)
        layers: list[KerasLayer] = []
        groups = texts(file["model_weights"].attrs["layer_names"])
        for layer in inner_layers(json.loads(file.attrs["model_config"])):
            # Up to Keras 2.2.2 an inner Sequential has no name, but its group is the next in the list.
            name = layer["config"]["name"] if "name" in layer["config"] else groups[0]
            paths = []
            if name in groups:
                groups.remove(name)
                paths = texts(file["model_weights"][name].attrs["weight_names"])
            layers += _named_layers(layer, [f"model_weights/{name}/{path}" for path in paths], arrays)
        return _imported(layers, arrays, texts([file.attrs["keras_version"]])[0])


def _imported(layers: list[KerasLayer], unused: dict[str, Array], version: str) -> Imported:
    imported = from_layers(layers, version)
    for name in unused:
        raise refusal(f"the tensor {quoted(name)}, which belongs to no layer")
    return imported


def _numbered_layers(
    model: Config, prefix: str, paths: list[str], arrays: dict[str, Array]
) -> Iterator[KerasLayer]:
    """A .keras file has the weights by class and count (dense, dense_1), whatever the layers' names."""
    folders = layer_folders(paths, prefix)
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
