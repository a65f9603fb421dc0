"""The `features` and the `classes` of a network file, which name its inputs and its outputs."""

from fwdcalc.core.network import Network
from fwdcalc.core.prediction import refuse_classless
from fwdcalc.errors import counted, placed
from fwdcalc.read.misfits import bias_hint
from fwdcalc.read.yaml.keys import YamlFile
from fwdcalc.read.yaml.tree import Node


def with_labels(network: Network, file: YamlFile, keys: dict[str, Node]) -> Network:
    features = _features(file, keys["features"], network) if "features" in keys else ()
    classes = _classes(file, keys["classes"], network) if "classes" in keys else ()
    return network._replace(features=features, classes=classes)


def _features(file: YamlFile, node: Node, network: Network) -> tuple[str, ...]:
    names = file.names(node, "features")
    first = network.layers[0]
    if len(names) != first.inputs:
        found, wanted = counted(len(names), "name"), counted(first.inputs, "input")
        message = f"`features` has {found}, but layer 1 has {wanted}"
        hint = bias_hint(first, len(names), network.origin)
        hint = network.other_layout_hint if len(names) == first.neurons else hint
        raise file.error(node, message, hint=hint)
    if len({name.strip().casefold() for name in names}) < len(names):
        raise file.error(node, "`features` has a name twice", hint="names pick columns, in any letter case")
    return names


def _classes(file: YamlFile, node: Node, network: Network) -> tuple[str, ...]:
    names, wanted = file.names(node, "classes"), network.class_count
    with placed(file.place(node)):
        refuse_classless(network, hint="end with a sigmoid, or give each class its own neuron")
    if len(names) != wanted:
        message = f"`classes` has {counted(len(names), 'name')}, but the output tells {wanted} classes apart"
        raise file.error(node, message)
    return names
