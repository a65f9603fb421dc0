"""The two functions that Python programs use."""

from os import PathLike, fspath

from numpy.typing import ArrayLike

from fwdcalc.core.forward import forward as forward_pass
from fwdcalc.core.network import Network
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError
from fwdcalc.read.network import read_network
from fwdcalc.read.rows import all_rows, array_samples, network_rows


def load(net: str | PathLike[str]) -> Network:
    """Read a network file, or a bundled example by name."""
    return read_network(fspath(net))


def forward(network: Network, inputs: ArrayLike | None = None) -> Trace:
    """Run the pass on `inputs`, one sample a row, or else on the network file's own inputs."""
    if inputs is not None:
        return forward_pass(network, array_samples(inputs, network))
    if network.inputs is None:
        raise InputError(f"{network.name} has no inputs of its own", hint="call forward(network, inputs)")
    return forward_pass(network, all_rows(network_rows(network)))
