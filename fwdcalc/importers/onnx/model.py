"""Load an ONNX file safely, and check what was made of it against onnx's own evaluator."""

from pathlib import Path

import numpy as np
import onnx
from onnx import external_data_helper, helper, inliner

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.network import Network
from fwdcalc.errors import InputError, quoted
from fwdcalc.importers.chain import Imported, random_pass, refusal
from fwdcalc.importers.onnx.graph import GraphReader
from fwdcalc.importers.onnx.nodes import EVALUATOR, TRY_OTHERWISE, attributes, evaluated

BATCHES = 32


def read_onnx(path: Path) -> Imported:
    model = onnx.load(path, format="protobuf", load_external_data=False)
    model = inliner.inline_local_functions(model) if model.functions else model
    files = _load_weights_beside(model, path.resolve().parent)
    reader = GraphReader(model)
    imported = reader.read()
    imported.remarks.append(_comparison(reader, imported.network))
    return imported._replace(files=files)


def _load_weights_beside(model: onnx.ModelProto, folder: Path) -> tuple[Path, ...]:
    in_nodes = (attribute.t for node in model.graph.node for attribute in node.attribute)
    files = []
    for tensor in filter(external_data_helper.uses_external_data, (*model.graph.initializer, *in_nodes)):
        location = external_data_helper.ExternalDataInfo(tensor).location
        files.append((folder / location).resolve())
        if not files[-1].is_relative_to(folder):
            hint = "keep the two together"
            raise refusal(f"weights from {quoted(location)}, outside the model's folder", hint)
        if not files[-1].is_file():
            raise refusal(f"the weights: {quoted(location)} is missing", "keep it beside the model")
        external_data_helper.load_external_data_for_tensor(tensor, str(folder))
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]
    return tuple(dict.fromkeys(files))


def _comparison(reader: GraphReader, network: Network) -> str:
    """Send random rows through both, and refuse unless they agree as well as the model's floats allow."""
    dtype = helper.tensor_dtype_to_np_dtype(reader.input.type.tensor_type.elem_type)
    trace, size = random_pass(network, BATCHES * reader.batch, dtype)
    theirs, *choices = _evaluated(reader, trace.raw.astype(dtype).reshape(BATCHES, -1))

    ours = trace.output
    if ours.shape[1] == 1 and theirs.shape[1] == 2:  # two classes, of which the network gives the second's
        ours = np.hstack([1 - ours, ours])
    gaps = np.abs(theirs - ours)[np.isfinite(theirs)]  # its exponentials overflow where ours do not
    if not gaps.size:
        raise refusal(f"this model: {EVALUATOR} gives no finite output to compare with", TRY_OTHERWISE)
    # A label that is chosen before the last step must still be that of the largest output.
    picked = (np.take_along_axis(ours, each.astype(int), 1).min(axis=1) for each in choices)
    shortfalls = [ours.max(axis=1) - each for each in picked]
    difference = float(max(each.max() for each in (gaps, *shortfalls)))
    if difference > (2e-2 if reader.half_precision else 1e-4) * size:
        message = f"the imported network and {EVALUATOR} disagree, by {difference:.1e}"
        raise InputError(message, hint="nothing was written; please report this model")
    return f"On {len(theirs)} random rows, the largest difference from {EVALUATOR} is {difference:.1e}."


def _evaluated(reader: GraphReader, batches: Array) -> list[Matrix]:
    """The model's own output and then each index that it picks, with a row for each sample."""
    picking = [node for node in reader.ending.labelling if node.op_type == "ArgMax"]
    nodes = [*map(_at_inference, reader.ending.layers), *reader.ending.tidying, *picking]  # it has no ZipMap
    wanted = [reader.result, *(node.output[0] for node in picking)]
    results = []
    for batch in batches:
        given = reader.constants | {reader.input.name: batch.reshape(reader.input_shape)}
        tensors = evaluated(nodes, given, reader.opsets)
        results.append([tensors[name] for name in wanted])
    rows = BATCHES * reader.batch
    return [np.array(each, np.float64).reshape(rows, -1) for each in zip(*results, strict=True)]


def _at_inference(node: onnx.NodeProto) -> onnx.NodeProto:
    """Before opset 14 the evaluator mixes in the batch's own statistics, unless the momentum is 1."""
    if node.op_type != "BatchNormalization":
        return node
    epsilon = attributes(node).get("epsilon")
    return helper.make_node(node.op_type, node.input, node.output, epsilon=epsilon, momentum=1.0)
