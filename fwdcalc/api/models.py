"""A framework's model in place of a network, or of the answers on one."""

import re
import shlex
from collections.abc import Iterator, Mapping
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from fwdcalc.core.network import Network
from fwdcalc.core.notation import WeightRows
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, Place, note, quoted
from fwdcalc.importers import live, models
from fwdcalc.importers.chain import NO_BIAS
from fwdcalc.importers.code.tape import arrays_in
from fwdcalc.importers.text.layout import layer_arrays
from fwdcalc.importers.text.roles import Given
from fwdcalc.importers.weights.names import Tensors
from fwdcalc.importers.weights.network import Choices, assemble
from fwdcalc.read.arrays import real_array


def model_network(
    model: Any, activation: str | None = None, weight_rows: WeightRows | None = None, order: str | None = None
) -> Network:
    """Of a model's file, a dict of its weights, or the model itself."""
    choices = Choices(activation, weight_rows, order)
    try:
        if isinstance(model, str | PathLike):
            imported = models.import_model(path := Path(model), choices)
            network = imported.network._replace(name=path.stem, files=(path, *imported.files))
        elif isinstance(model, Mapping) or (isinstance(model, list) and activation):
            given = dict(_named_arrays(model))
            arrays, weight_rows = layer_arrays(given, None, weight_rows, "")
            imported = assemble(Tensors(arrays), choices._replace(weight_rows=weight_rows))
            network = imported.network._replace(origin="dict")
        elif live.framework_of(model) and choices == Choices():
            network = (imported := live.import_live(model)).network
        else:
            wanted = "a dict or a list of arrays" if any(choices) else "a path, a name, a dict or a model"
            raise InputError(f"a network is {wanted}, not a {type(model).__name__}")
    except InputError as error:
        option = re.search("`(--.+?)`", error.hint)
        if option and isinstance(model, str | PathLike) and not any(choices):
            command = shlex.join(["fwdcalc", "import", str(model), *option[1].split(), "-o", "net.yaml"])
            error.hint = f"convert it first, as in `{command}`"
        raise
    for number, remarks in sorted(imported.layer_remarks.items()):
        for remark in (each for each in remarks if each != NO_BIAS):
            note(f"layer {number}: {remark}")
    return network


def _named_arrays(weights: Mapping[Any, Any] | list[Any]) -> Iterator[tuple[str, Given]]:
    """A list has each matrix and then its bias. Under `weights` or `biases` there is one for each layer."""
    pairs = [(f"{'Wb'[n % 2]}{n // 2 + 1}", each) for n, each in enumerate(weights)]
    for key, value in weights.items() if isinstance(weights, Mapping) else pairs:
        is_by_layer = key in ("weights", "biases") and isinstance(value, list)
        for number, each in enumerate(value if is_by_layer else [value], 1):
            name = f"{key}.{number}" if is_by_layer else str(key)
            yield name, Given(name, real_array(each, quoted(name)).reshape(np.shape(each)), Place("the dict"))


def answers_of(answer: Any, inputs: Any, trace: Trace) -> Mapping[str, object]:
    """An array as the output; or what a function or a model makes of the inputs."""
    if live.framework_of(answer):
        answer = live.output_of(live.at_inference(answer), trace.raw)
    elif callable(answer):
        rows = trace.raw.T if trace.network.notation.in_columns else trace.raw
        is_as_given = hasattr(inputs, "shape") and np.prod(inputs.shape) == rows.size
        answer = answer(deepcopy(inputs) if is_as_given else np.array(rows))
    if answer is None or isinstance(answer, tuple):
        hint = 'return the output; or a dict of steps, as in `{"Z1": Z1, "output": A2}`'
        raise InputError(f"the answer is {'a tuple' if answer else 'empty'}", hint=hint)
    answers = answer if isinstance(answer, Mapping) else {"output": answer}
    for name, values in answers.items():
        if not all(np.isfinite(each).all() for each in arrays_in([values])):
            note(f"{name} has NaN or infinity. That is most often an overflow, as of exp(z) past z = 709.")
    return answers
