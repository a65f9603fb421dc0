"""Set apart the end of a classifier's graph, which turns its scores into labels and tidy probabilities."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import NodeProto

from fwdcalc.core.activations import activation_named
from fwdcalc.core.layer import Layer
from fwdcalc.importers.chain import Imported, refusal
from fwdcalc.importers.onnx.nodes import RESHAPING, attributes, unread

LABELLING = ("ArgMax", "ZipMap", "ArrayFeatureExtractor", "Binarizer")
_SIGMOID, _SOFTMAX = activation_named("sigmoid"), activation_named("softmax")


class Ending(NamedTuple):
    layers: list[NodeProto]  # the nodes before it
    labelling: list[NodeProto]
    tidying: list[NodeProto]  # from the last layer's output to the probabilities
    divides_by_sum: bool


def split_ending(nodes: Sequence[NodeProto]) -> Ending:
    """The tidying is known by its operators alone, since the comparison with the evaluator covers it."""
    labels = {node.output[0] for node in nodes if node.op_type == "LinearClassifier"}
    is_classifier = bool(labels)
    others: list[NodeProto] = []
    labelling = []
    for node in nodes:
        is_multilabel = node.op_type == "Binarizer" and [each.op_type for each in others[-1:]] == ["Sigmoid"]
        if is_multilabel or node.op_type in ("ArgMax", "ZipMap") or not labels.isdisjoint(node.input):
            labels.update(node.output)
            labelling.append(node)
        else:
            others.append(node)
    kinds = [node.op_type for node in others]
    while kinds and kinds[-1] == "Identity":
        kinds.pop()
    # scikit-learn gives two classes [1 - p, p], and divides a logistic regression's by their sum.
    for tidying in (["Sub", "Concat"], ["Normalizer"], ["Abs", "ReduceSum", "Div"]):
        if (is_classifier or labelling) and kinds[(start := len(kinds) - len(tidying)) :] == tidying:
            return Ending(others[:start], labelling, others[start:], "Concat" not in tidying)
    return Ending(others, labelling, [], divides_by_sum=False)


def with_classes(imported: Imported, ending: Ending, constants: Mapping[str, Any]) -> Imported:
    """The network with the classifier's labels, and with its probabilities as the output."""
    if not ending.labelling and all(node.op_type != "LinearClassifier" for node in ending.layers):
        return imported
    classes = _labels(ending, constants)
    for node in ending.labelling:
        if node.op_type == "Binarizer":  # several labels may hold at once, so there is no one class to name
            labels = f"every label with an output over {attributes(node).get('threshold', 0):g}"
            remark = f"The model goes on to give {labels}; that is left out."
            return imported._replace(remarks=[*imported.remarks, remark])
    *layers, last = imported.network.layers
    remarks = [*imported.remarks, "The model goes on to pick a label, as `--get class` does."]
    if _is_mirrored(last):
        layers.append(last._replace(weights=last.weights[:, 1:], bias=last.bias[1:]))
        remarks.append("Its first class's probability is one minus the second's, so only the second is kept.")
    elif ending.divides_by_sum and last.activation == _SIGMOID:
        softplus = activation_named("softplus")
        layers.append(last._replace(weights=-last.weights, bias=-last.bias, activation=softplus))
        layers.append(Layer(-np.eye(last.neurons), np.zeros(last.neurons), _SOFTMAX))
        remarks.append("It divides its sigmoids by their sum, which is written as softmax(-softplus(-z)).")
    elif ending.divides_by_sum and last.activation != _SOFTMAX:
        raise unread(ending.tidying[-1], "it rescales outputs that are not probabilities")
    else:
        layers.append(last)
    network = imported.network._replace(layers=tuple(layers), classes=classes)
    if network.classes and len(network.classes) != network.class_count:
        raise refusal(f"{len(network.classes)} class labels for an output of {network.sizes[-1]}")
    return imported._replace(network=network, remarks=remarks)


def _is_mirrored(layer: Layer) -> bool:
    """Whether it is a logistic regression of two classes, stored as sigmoid(-z) and sigmoid(z)."""
    is_pair = layer.neurons == 2 and layer.activation == _SIGMOID
    return is_pair and not layer.weights.sum(axis=1).any() and not layer.bias.sum()


def _labels(ending: Ending, constants: Mapping[str, Any]) -> tuple[str, ...]:
    classes: Any = ()
    for node in (*ending.layers, *ending.labelling):
        settings = attributes(node)
        for name in settings.keys() & {"classlabels_strings", "classlabels_int64s", "classlabels_ints"}:
            classes = settings[name]
    for node in ending.labelling:
        settings = attributes(node)
        picks_first_largest = settings.get("axis") in (1, -1) and not settings.get("select_last_index")
        by_sample = node.op_type != "ArgMax" or picks_first_largest
        if node.op_type not in (*LABELLING, *RESHAPING, "Cast") or not by_sample:
            raise unread(node, "it comes after the class is chosen, or chooses it in another way")
        if node.op_type == "ArrayFeatureExtractor":
            if node.input[0] not in constants:
                raise unread(node, "it picks from the samples")
            classes = np.ravel(constants[node.input[0]]).tolist()
    return tuple(each.decode() if isinstance(each, bytes) else str(each) for each in classes)
