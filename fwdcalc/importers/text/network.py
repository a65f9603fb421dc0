"""Build a network from the names that a text gives values to. Start reading the package here."""

import re
from contextlib import suppress

import numpy as np

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.network import Network
from fwdcalc.core.notation import SamplesIn
from fwdcalc.errors import InputError, Place, counted, listed, quoted
from fwdcalc.importers.chain import Imported
from fwdcalc.importers.text.layout import as_samples, holds_biases, layer_arrays
from fwdcalc.importers.text.pasted import Pasted
from fwdcalc.importers.text.python_code import computing_line, given_in_python, syntax_tree
from fwdcalc.importers.text.roles import MAX_VALUES, Given, computed, is_bias, is_weight, layer_of, role_of
from fwdcalc.importers.text.written import Scanner
from fwdcalc.importers.weights.names import Tensors, known_modules, not_understood
from fwdcalc.importers.weights.network import Choices, assemble

_SURELY_CODE = re.compile(
    r"(?m)^[ \t>]{0,40}(?:import|from|def|class|for|while|with) |\b(?:np|numpy|torch|tf)\.\w+\(|print\("
)


def import_text(
    source: Pasted, choices: Choices, samples_in: SamplesIn | None, weights_only: bool
) -> Imported:
    """`samples_in` is how the user says that they write, if they do."""
    try:
        found, line = _given(source)
        worked = [each for each in found if each.values is None and role_of(each.name) == "parameter"]
        if (line or worked) and not weights_only:
            raise _computes(source, source.place(line) if line else worked[0].place)
        with_values = [each for each in found if each.values is not None]
        written = {each.name for each in with_values if role_of(each.name) == "parameter"}
        for each in worked:
            if each.name not in written and (layer_of(each.name) or not written):
                raise computed(each.name, each.place)
        found = _with_layer_names(with_values if weights_only else found, source)
        parameters = _parameters(found, source)
        x, remarks = _inputs(found)
        samples = x.values if x else None
        arrays, weight_rows = layer_arrays(parameters, samples, choices.weight_rows, source.text)
        _refuse_strays(arrays, parameters)
        imported = assemble(Tensors(arrays), choices._replace(weight_rows=weight_rows))
    except RecursionError:
        raise InputError("this is nested too deeply to be read", source.place(0)) from None
    except InputError as error:
        raise error.at(source.place(0)) from None

    inputs = _samples(x, imported.network, parameters, samples_in) if x else None
    if x and inputs is None:
        why = "its samples may be its rows or its columns; --notation says which"
        remarks.append(f"{x.name} is left out, as {why}.")
    if weights_only:
        taken = (f"{each.name} (line {each.place.line})" for each in [*parameters.values(), x] if each)
        remarks.append(f"Only these were read, and not what is done with them: {listed(taken, 99)}.")
    if holds_biases(parameters):
        remarks.append("Each neuron's first number in a Theta is its bias.")
    if re.search(r"(?<!\.)\btensor\(", source.text):
        doubt = "PyTorch prints weights rounded, so the model's own outputs may differ in their last digits."
        remarks.append(doubt)
    network = imported.network._replace(inputs=inputs)
    return imported._replace(network=network, remarks=imported.remarks + remarks)


def _given(source: Pasted) -> tuple[list[Given], int]:
    """What each name is given, and the first line that computes, if one does."""
    suffix, line = source.name.lower().rpartition(".")[2], 0
    is_python = suffix in ("py", "ipynb")
    if is_python or (suffix not in ("m", "tex") and _SURELY_CODE.search(source.text)):
        with suppress(*() if is_python else [InputError]):  # code among prose, or a session with its output
            tree = syntax_tree(source)
            found, line = given_in_python(tree, source), computing_line(tree)
            if is_python or any(role_of(each.name) == "parameter" for each in found):
                return found, line
    scanner = Scanner(source)
    found = scanner.given()
    is_latex = suffix != "m" and re.search(r"\\begin\{|\$", source.text)  # whose formulas only describe
    return found, 0 if is_latex else scanner.computing_line


def _computes(source: Pasted, place: Place) -> InputError:
    run = "add --execute to run it, if you trust it"
    if not source.name.lower().endswith((".py", ".ipynb")):
        run = "for Python, save it as .py and add --execute"
    message = "this text also computes, so its numbers alone may not be its network"
    return InputError(message, place, hint=f"{run}; or add --weights-only to take just the matrices")


def _with_layer_names(found: list[Given], source: Pasted) -> list[Given]:
    """`get_weights()` and `parameters()` print no names: each matrix is followed by its bias."""
    if any(role_of(each.name) == "parameter" for each in found):
        return found
    named, layer, is_pytorch = [], 0, "Parameter containing" in source.text
    for each in found:
        if not each.name and each.values is not None:
            is_flat = each.values.ndim < 2
            layer += not is_flat
            names = (f"{layer}.weight", f"{layer}.bias") if is_pytorch else (f"W{layer}", f"b{layer}")
            each = each._replace(name=names[is_flat])
        named.append(each)
    return named


def _parameters(found: list[Given], source: Pasted) -> dict[str, Given]:
    """The weights and biases, provided that each has one value and that no other matrix could be one."""
    parameters: dict[str, Given] = {}
    names = {each.name for each in found}
    weights = [each.values for each in found if each.values is not None and is_weight(each.name)]
    if sum(each.size for each in weights) > MAX_VALUES:
        raise InputError(f"the weights are over the limit of {MAX_VALUES:,} values", source.place(0))
    lacks_a_bias = sum(map(is_bias, names)) < sum(map(is_weight, names))
    for each in found:
        role = role_of(each.name)
        may_be_a_bias = lacks_a_bias and re.fullmatch(r"(?i)(?:threshold|offset|c)_?\d*", each.name)
        is_a_matrix = each.values is not None and each.values.ndim == 2
        if is_a_matrix and re.search("(?i)layer|hidden|neuron|unit", each.name):
            role = "unknown" if role == "other" else role  # `output_layer` may be its values, or its weights
        if role == "unknown" and each.values is not None and (each.values.ndim or may_be_a_bias):
            what = quoted(each.name) if each.name else "this matrix has no name, and"
            hint = "if it is one, name it as in W2 or b2; if not, remove it"
            raise InputError(f"{what} may be a layer's weights or bias", each.place, hint=hint)
        if role != "parameter" or each.values is None:
            continue
        first = parameters.setdefault(each.name, each)
        if first.values is not None and not np.array_equal(first.values, each.values):
            detail = f"it is first given on line {first.place.line}"
            message = f"{quoted(each.name)} is given other values here"
            raise InputError(message, each.place, detail=detail, hint="keep one of the two")
        if not each.values.ndim and is_weight(each.name) and layer_of(each.name):
            hint = "write each layer's weights as one matrix, as in W1 = [[0.15, 0.25], [0.2, 0.3]]"
            message = f"{quoted(each.name)} is a single weight, which could be any neuron's"
            raise InputError(message, each.place, hint=hint)
    if not parameters:
        hint = "write `W1 = [[1, 2], [3, 4]]` and `b1 = [0, 1]`, or print a state_dict() or get_weights()"
        raise InputError("no weights are written out here", source.place(0), hint=hint)
    return {_beside_its_weights(name, parameters): given for name, given in parameters.items()}


def _beside_its_weights(name: str, parameters: dict[str, Given]) -> str:
    """`bias_hidden` belongs with `weights_input_hidden`, and `b_o` with `W_ho`: the layer that they feed."""
    layer = layer_of(name)
    layers = [layer_of(other) for other in parameters if is_weight(other)]
    feeding = [other for other in layers if other.endswith(layer)]
    is_stray = is_bias(name) and layer[:1].isalpha() and layer not in layers
    renamed = f"b_{feeding[0]}" if is_stray and len(feeding) == 1 else name
    return name if renamed in parameters else renamed


def _refuse_strays(arrays: dict[str, Array], parameters: dict[str, Given]) -> None:
    in_layers = {name for module in known_modules(arrays) for name in module.sources.values()}
    for name in (name for name in parameters if name not in in_layers):
        raise not_understood([name], arrays).at(parameters[name].place)


def _inputs(found: list[Given]) -> tuple[Given | None, list[str]]:
    """X, if there is no doubt of it. A network is whole without it, so a doubt is only remarked on."""
    inputs = [each for each in found if role_of(each.name) == "inputs"]
    written = {each.name for each in inputs if each.values is not None and each.values.ndim}
    if lone := [each.name for each in inputs if each.values is not None and not written]:
        return None, [f"{quoted(lone[0])} is left out: write it in brackets to make it the inputs."]
    inputs = [each for each in inputs if each.name in written]
    first = inputs[0].values if inputs else None
    if first is not None and all(np.array_equal(np.asarray(each.values), first) for each in inputs):
        return inputs[0], []
    lines = listed(dict.fromkeys(each.place.line for each in inputs))
    return None, [f"The inputs are left out, as they differ between lines {lines}."] if inputs else []


def _samples(
    x: Given, network: Network, parameters: dict[str, Given], samples_in: SamplesIn | None
) -> Matrix | None:
    """X with a sample in each row, or None if it is square and nothing tells which way round it is."""
    assert x.values is not None
    ways = as_samples(x.values, network.width(0), holds_biases(parameters))
    if not ways:
        takes = counted(network.width(0), "input")
        message = f"{quoted(x.name)} has shape {x.values.shape}, but the first layer takes {takes}"
        hint = "if the weights hold their biases, write those apart as b1, b2, ...; or remove this line"
        if as_samples(x.values, network.width(1), False):
            neurons, biases = counted(network.width(0), "neuron"), network.width(1)
            hint = f"to take it, the layer has {neurons}; each needs a bias, and there are {biases}"
        raise InputError(message, x.place, hint=hint)
    if len(ways) == 1 or np.array_equal(ways[0], ways[1]):
        return ways[0]
    arrays = {name: given.values for name, given in parameters.items() if given.values is not None}
    shapes = [array.shape for name, array in arrays.items() if is_bias(name)]
    if any(len(shape) == 2 and shape[0] > 1 for shape in shapes):  # a column is added to columns
        return ways[1]
    if samples_in:
        return ways[samples_in == "columns"]
    is_as_written = any(np.array_equal(array, network.layers[0].weights) for array in arrays.values())
    return ways[0] if is_as_written or any(name.endswith(".weight") for name in arrays) else None
