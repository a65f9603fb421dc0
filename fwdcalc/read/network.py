"""The network file: its keys, and whether its parts fit together."""

from collections import abc
from contextlib import suppress
from pathlib import Path
from typing import get_args

import numpy as np

from fwdcalc.core.arrays import Matrix, Vector
from fwdcalc.core.network import Backward, Network, Normalize, Origin, RowFile, how_to_state
from fwdcalc.core.notation import Notation, SamplesIn, WeightRows, checked_symbols
from fwdcalc.errors import InputError, Place, counted, note, placed
from fwdcalc.read.examples import SCRIPT_SUFFIXES, network_path
from fwdcalc.read.files import open_file, read_limited
from fwdcalc.read.layers import read_layers
from fwdcalc.read.samples import as_samples
from fwdcalc.read.text.numbers import parse_number
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import MAX_YAML_BYTES, Mapping, Node

KEYS = (
    *("name", "description", "features", "classes", "weight_rows", "samples_in", "symbols"),
    *("normalize", "image", "inputs", "targets", "loss"),
    *("backward", "learning_rate", "update_bias", "layers"),
)
NetworkSource = str | abc.Mapping[str, object] | YamlFile
SPELLINGS = {"x": "inputs", "input": "inputs", "normalise": "normalize", "target": "targets"}


def read_network(
    net: NetworkSource, samples_in: SamplesIn | None = None, with_inputs: bool = True, origin: Origin = "dict"
) -> Network:
    """Read a file or its text, an example or a dict. `samples_in` overrides its own setting.

    Without `with_inputs` its own inputs are not looked at, since others will take their place; nor do its
    targets apply to those.
    """
    path = network_path(net) if isinstance(net, str) and not is_network_text(net) else None
    if isinstance(net, YamlFile):
        file, origin = net, "file"
    elif isinstance(net, str):
        file = _opened(path) if path else YamlFile(net.encode(errors="replace"), "the network")
        origin = "file"
    else:
        from fwdcalc.read.yaml.from_python import node_of

        file = YamlFile(b"", "the network")
        file.root = node_of(net)
    keys = file.fields(file.root, "the network", KEYS, SPELLINGS) if file.root else {}
    if "layers" not in keys:
        hint = "`fwdcalc new 2-3-1` prints one"
        raise InputError("the network has no `layers`", Place(file.name), hint=hint)

    weight_rows: WeightRows | None = file.choice(keys, "weight_rows", get_args(WeightRows))
    stated: SamplesIn | None = file.choice(keys, "samples_in", get_args(SamplesIn))
    notation = Notation(weight_rows or "inputs", samples_in or stated or "rows")
    if "symbols" in keys:
        with placed(file.place(keys["symbols"])):
            notation = notation._replace(symbols=checked_symbols(file.names(keys["symbols"], "symbols")))

    network = Network(
        layers=read_layers(file, keys["layers"], notation, origin),
        name=file.text(keys["name"], "`name`") if "name" in keys else path.stem if path else "network",
        description=file.text(keys["description"], "`description`").strip() if "description" in keys else "",
        notation=notation,
        file_notation=notation,
        origin=origin,
    )
    if "features" in keys or "classes" in keys:
        from fwdcalc.read.labels import with_labels

        network = with_labels(network, file, keys)
    if "normalize" in keys:
        network = network._replace(normalize=_normalize(file, keys["normalize"], network.width(0)))
    if "image" in keys:
        from fwdcalc.read.pictures import image_key

        network = network._replace(image=image_key(file, keys["image"], network.width(0)))
    if "inputs" in keys and with_inputs:
        network = network._replace(inputs=_inputs(file, keys["inputs"], network))
    elif isinstance(unused := keys.get("inputs"), Mapping):
        with suppress(InputError):
            file.reference(unused, "columns")  # it is still a file that must never be written over
    if "loss" in keys or "targets" in keys:
        from fwdcalc.read.targets import loss_in_file, targets_in_file

        network = network._replace(loss=loss_in_file(file, keys["loss"]) if "loss" in keys else None)
        targets = targets_in_file(file, keys["targets"], network) if "targets" in keys else None
        network = network._replace(targets=targets if with_inputs or "inputs" not in keys else None)
    network = network._replace(backward=_backward(file, keys))
    if weight_rows is None and _fits_either_way(network):
        advice = f"If that is right, {how_to_state(notation, origin)}; {network.other_layout_hint}."
        note(f"square weights fit either way; each row was read as an input. {advice}")
    return network._replace(files=(*([path] if path else []), *file.references))


def is_network_text(net: str) -> bool:
    return "\n" in net or "layers:" in net or '"layers"' in net


def _opened(path: Path) -> YamlFile:
    if path.suffix.lower() in (*SCRIPT_SUFFIXES, ".m", ".tex") and path.is_file():
        from shlex import join

        run = ["--execute"] * (path.suffix.lower() in SCRIPT_SUFFIXES)
        command = join(["fwdcalc", "import", str(path), *run, "-o", str(path.with_suffix(".yaml"))])
        hint = f"convert it first{', which runs it' * bool(run)}: `{command}`"
        raise InputError(f"{path} is code, not a network file", hint=hint)
    with open_file(path) as stream:
        return YamlFile(read_limited(stream, str(path), MAX_YAML_BYTES), str(path))


def _fits_either_way(network: Network) -> bool:
    """Whether the weights would also fit the other way round, with other results."""
    square = all(len(layer.written_weights) == layer.neurons for layer in network.layers)
    return square and any(layer.is_transposable for layer in network.layers)


def _backward(file: YamlFile, keys: dict[str, Node]) -> Backward:
    rate = None
    if node := keys.get("learning_rate"):
        with placed(file.place(node)):
            if not (rate := parse_number(file.text(node, "`learning_rate`"))) > 0:
                raise InputError("`learning_rate` must be above 0")
    is_wanted, updates = (file.choice(keys, key, ("true", "false")) for key in ("backward", "update_bias"))
    return Backward(is_wanted == "true" if is_wanted else bool(rate), rate, updates != "false")


def _normalize(file: YamlFile, node: Node, features: int) -> Normalize:
    keys = file.fields(node, "`normalize`", ("subtract", "divide"))

    def per_feature(key: str, default: float) -> Vector:
        if key not in keys:
            return np.full(features, default)
        return file.vector(keys[key], features, f"`{key}`", f"there are {counted(features, 'feature')}")

    normalize = Normalize(per_feature("subtract", 0.0), per_feature("divide", 1.0))
    if not normalize.divide.all():
        raise file.error(keys["divide"], "`divide` has a zero", hint="use 1 to leave a feature as it is")
    return normalize


def _inputs(file: YamlFile, node: Node, network: Network) -> Matrix | RowFile:
    if isinstance(node, Mapping):
        path, keys = file.reference(node, "columns")
        if "key" not in keys and path.suffix.lower() != ".npz":
            return RowFile(path, file.names(keys["columns"], "columns") if keys else ())
    array = file.array(node, network.width(0))
    with placed(file.place(node)):
        return as_samples(array, network, network.file_notation.samples_in)
