"""`new`: a network file to start from."""

import shlex
from collections.abc import Sequence

from numpy.random import default_rng

from fwdcalc.api.arguments import as_names, one_of, whole_number
from fwdcalc.api.result import Output, Text
from fwdcalc.api.saving import save_with_archive
from fwdcalc.core.initialisers import INITIALISERS, Initialiser, draw_network
from fwdcalc.core.notation import notation_named
from fwdcalc.exporters.network_file import network_files
from fwdcalc.read.text.sizes import parse_activations, parse_sizes

MAX_NEW_PARAMETERS = 5_000_000  # more would not fit in a network file


def new(
    sizes: str | Sequence[int],
    *,
    activation: str | Sequence[str] = "sigmoid",
    init: Initialiser = "hand",
    seed: int = 0,
    notation: str | None = None,
    output: Output = None,
    force: bool = False,
) -> Text:
    """Draw a network of these sizes, such as `2-3-1`."""
    one_of("init", init, INITIALISERS)
    whole_number("seed", seed, 0)
    shape, names = parse_sizes("-".join(as_names(sizes)), MAX_NEW_PARAMETERS), ",".join(as_names(activation))
    network = draw_network(shape, parse_activations(names, len(shape) - 1), init, default_rng(seed))
    made_by = f"fwdcalc new {network.name} --activation {shlex.quote(names)} --init {init} --seed {seed}"
    if notation is not None:
        network = network._replace(notation=notation_named(notation))
        made_by = f"{made_by} --notation {notation}"
    text, arrays = network_files(network, [f"Made by: {made_by}", INITIALISERS[init].__doc__ or ""])
    save_with_archive(text, arrays, output, [], force, are_yaml=True)
    return Text(text)
