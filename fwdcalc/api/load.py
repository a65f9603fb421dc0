"""`load`: a network from a file, an example, a dict or a model."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any, TypeAlias, get_args

from fwdcalc.api.arguments import as_names, one_of
from fwdcalc.api.result import Text
from fwdcalc.core.arrays import freeze
from fwdcalc.core.network import Network
from fwdcalc.core.notation import SamplesIn, WeightRows, notation_named
from fwdcalc.errors import InputError
from fwdcalc.read.examples import MODEL_SUFFIXES
from fwdcalc.read.network import read_network

Net: TypeAlias = Any  # a Network, a path, a name, YAML, a dict, a model, or what `import_model` returns
SetValues: TypeAlias = str | Sequence[str] | Mapping[str, object] | None  # each is NAME=VALUE


def load(
    net: Net | None = None,
    *,
    notation: str | None = None,
    samples_in: SamplesIn | None = None,
    set: SetValues = None,
    activation: str | Sequence[str] | None = None,
    weight_rows: WeightRows | None = None,
    order: str | None = None,
) -> Network:
    """Read a network file, its text or its keys as a dict; an example by name; or a framework's model.

    Bare weights, as in `{"W1": ..., "b1": ...}`, need the `activation` of each layer.
    """
    if activation or weight_rows or order:
        from fwdcalc.api.models import model_network

        one_of("weight_rows", weight_rows, get_args(WeightRows))
        net = model_network(net, ",".join(as_names(activation)) or None, weight_rows, order)
    return load_network(net, notation, samples_in, set, with_inputs=True)


def load_network(
    net: Net, notation: str | None, samples_in: SamplesIn | None, settings: SetValues, with_inputs: bool
) -> Network:
    one_of("samples_in", samples_in, get_args(SamplesIn))
    if net is None and not settings:
        hint = "name a file or an example, as in `fwdcalc run two-layer`"
        raise InputError("there is no network", hint=hint)
    if net is None:
        from fwdcalc.read.settings import network_set, parse_settings

        network = network_set(parse_settings(settings), notation_named(notation) if notation else None)
    else:
        network = _read(net, samples_in, with_inputs)
    if notation is not None:
        network = network._replace(notation=notation_named(notation, network.notation.symbols))
    elif samples_in is not None:
        network = network._replace(notation=network.notation._replace(samples_in=samples_in))
    if net is not None and settings:
        from fwdcalc.read.settings import parse_settings, with_settings

        network = with_settings(network, parse_settings(settings))
    freeze(network)
    return network


def _read(net: Net, samples_in: SamplesIn | None, with_inputs: bool) -> Network:
    if isinstance(net, Text):
        net = net.network or net.text()
    if isinstance(net, str | PathLike) and not fspath(net).lower().endswith(MODEL_SUFFIXES):
        return read_network(fspath(net), samples_in, with_inputs)
    if isinstance(net, Mapping) and not any(re.search(r"(?i)^w_?1$|\.weight$", str(key)) for key in net):
        return read_network(net, samples_in, with_inputs)
    if not isinstance(net, Network):
        from fwdcalc.api.models import model_network

        return model_network(net)
    if with_inputs and net.inputs is not None and samples_in not in (None, net.file_notation.samples_in):
        raise InputError("this network's own inputs are read already", hint="give `samples_in` to `load`")
    return net if with_inputs or net.inputs is None else net._replace(targets=None)  # which are for its own
