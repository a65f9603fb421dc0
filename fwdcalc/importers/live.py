"""A network from a model in memory: PyTorch's, Keras's or scikit-learn's. Each is proved on a few rows."""

import json
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np

from fwdcalc.core.activations import activation_named
from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.notation import Notation
from fwdcalc.errors import InputError, note
from fwdcalc.importers.chain import Chain, Imported, random_pass, real_numbers, refusal


def framework_of(model: object) -> str:
    """`torch`, `keras` or `sklearn`; or nothing, if it is no model of theirs."""
    packages = {kind.__module__.partition(".")[0].removeprefix("tf_") for kind in type(model).__mro__}
    is_model = callable(model) or hasattr(model, "predict")
    return next((name for name in _READERS if name in packages and is_model), "")


def import_live(model: Any) -> Imported:
    model = at_inference(model)
    network = (imported := _READERS[framework_of(model)](model)).network
    trace, size = random_pass(network, 16, np.float32)
    theirs = output_of(model, trace.raw)
    if theirs.shape != trace.output.shape or abs(theirs - trace.output).max() > 1e-4 * size:
        raise refusal("this model: on random rows, its output is not that of its layers")
    network = network._replace(name=type(model).__name__, inputs=None, notation=Notation(), origin="dict")
    return imported._replace(network=network)


def at_inference(model: Any) -> Any:
    """A PyTorch model as after `eval()`. The user's own stays as it is."""
    if framework_of(model) != "torch":
        return model
    modules = (type(each).__name__ for each in model.modules() if each.training)
    if name := next((name for name in modules if "Dropout" in name or "BatchNorm" in name), ""):
        note(f"the model is in training mode, where {name} gives other numbers; it is used as in `eval()`.")
    model = deepcopy(model).eval().cpu()
    return model.float() if any(each.element_size() < 4 for each in model.parameters()) else model


def output_of(model: Any, rows: Matrix) -> Array:
    """What a model gives, with a row for each sample."""
    if framework_of(model) == "torch":
        weights = next(model.parameters(), sys.modules["torch"].zeros(1))
        output = model(weights.new_tensor(rows)).detach().double()
    elif framework_of(model) == "keras":
        output = model.predict(rows.reshape(len(rows), *model.inputs[0].shape[1:]), verbose=0)
    else:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # that these rows have no names
            output = getattr(model, "predict_proba", model.predict)(rows)
        output = output[:, 1:] if getattr(model, "n_outputs_", 0) == 1 < np.ndim(output) else output
    return np.asarray(output, float).reshape(len(rows), -1)


def _from_torch(model: Any) -> Imported:
    """Its `forward` is code, so it is followed as a script is."""
    from fwdcalc.importers.code.network import recovered
    from fwdcalc.importers.code.pytorch import watching
    from fwdcalc.importers.code.script import display
    from fwdcalc.importers.code.sums import Site
    from fwdcalc.importers.code.tape import Stop, Tape

    def run(tape: Tape) -> None:
        with watching(tape), suppress(Stop):
            tape.call(Site(line=1), lambda: tape.call(None, display, model(rows)))

    for weights in model.parameters():  # the first layer to be called need not be the first defined
        real_numbers(weights.detach(), "the model")
        for width in reversed(weights.shape):
            rows = weights.detach().new_tensor(np.random.default_rng(0).normal(size=(3, width)))
            with suppress(RuntimeError, ValueError, AttributeError):
                model(rows).flatten()
                try:
                    return recovered(run, [])
                except InputError as error:
                    raise refusal(f"this model: {error.message}") from None
    raise refusal("this model: its `forward` does not take rows of numbers")


def _from_keras(model: Any) -> Imported:
    from fwdcalc.importers.keras.layers import KerasLayer, from_layers, inner_layers, is_model

    def layers(description: Any, owner: Any) -> Iterator[KerasLayer]:
        by_name = {layer.name: layer for layer in owner.layers}
        for inner in inner_layers(description):
            layer = by_name.get(inner["config"]["name"])
            weights = [real_numbers(each, "the model") for each in layer.get_weights()] if layer else []
            yield from layers(inner, layer) if is_model(inner) else [KerasLayer(inner, weights)]

    if not model.built:
        raise refusal("this model: it has no weights yet", "give it an `Input`, or call it once")
    version = sys.modules["tf_keras" if "tf_keras" in type(model).__module__ else "keras"].__version__
    return from_layers(list(layers(json.loads(model.to_json()), model)), version)


def _from_scikit_learn(model: Any) -> Imported:
    if not hasattr(model, "coefs_"):
        is_mlp = hasattr(model, "hidden_layer_sizes")
        hint = "fit it first" if is_mlp else "convert it to ONNX with skl2onnx, and load that file"
        raise refusal(f"this {type(model).__name__}: it is no fitted MLP", hint)
    chain, names = Chain(len(model.coefs_[0])), [model.activation] * (len(model.coefs_) - 1)
    layers = zip(model.coefs_, model.intercepts_, [*names, model.out_activation_], strict=True)
    for weights, bias, name in layers:
        chain.dense(real_numbers(weights, "the model"), real_numbers(bias, "the model"), "a layer")
        chain.activate(activation_named(name))
    has_classes = hasattr(model, "classes_") and (model.n_outputs_ == 1 or model.out_activation_ == "softmax")
    features, classes = getattr(model, "feature_names_in_", ()), model.classes_ if has_classes else ()
    network = chain.finish([]).network
    return Imported(network._replace(features=tuple(features), classes=tuple(map(str, classes))), [], {})


_READERS: dict[str, Callable[[Any], Imported]] = {
    "keras": _from_keras,  # first, since its models may be PyTorch's modules too
    "torch": _from_torch,
    "sklearn": _from_scikit_learn,
}
