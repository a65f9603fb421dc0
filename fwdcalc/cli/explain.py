"""`fwdcalc explain`."""

from typing import Annotated

import typer

from fwdcalc.cli import options
from fwdcalc.cli.files import choose_format, deliver_page, refuse_clobbering
from fwdcalc.cli.passes import Pass
from fwdcalc.core.network import Network
from fwdcalc.errors import InputError, counted
from fwdcalc.show.formats import SUFFIXES, DocumentFormat
from fwdcalc.show.pages.explain import Focus, explain_page, samples_to_show


def command(
    net: options.Net,
    inputs: options.Inputs = None,
    samples_in: options.SamplesInOption = None,
    drop: options.Drop = None,
    sample: options.Sample = None,
    layer: Annotated[int | None, typer.Option("--layer", min=1, metavar="N", help="Only this layer.")] = None,
    neuron: options.Neuron = None,
    carried: Annotated[
        int | None,
        typer.Option(
            "--round",
            min=0,
            max=12,
            metavar="N",
            help="Round every Z and A to N decimals and go on from those.",
        ),
    ] = None,
    loop: options.Loop = False,
    precision: options.Precision = None,
    full: options.Full = False,
    asked: Annotated[
        DocumentFormat | None,
        typer.Option("--format", metavar="FORMAT", help="terminal, markdown, latex or html."),
    ] = None,
    output: options.Output = None,
) -> None:
    """Work out every number, step by step, as a textbook would.

    Example: fwdcalc explain two-three-one --layer 1 --round 3
    """
    job = Pass(net, inputs, samples_in, drop)
    _refuse_absent(job.network, layer, neuron)
    chosen = choose_format(asked, output, SUFFIXES)
    if output:
        refuse_clobbering([output], job.files)
    decimals = options.DEFAULT_DECIMALS if precision is None else precision
    focus = Focus(decimals, carried, layer, neuron, full, picture=chosen == "html")

    if full:
        trace = job.whole("--full", "pick a --sample", loop, sample)
    else:
        trace = job.excerpt(job.traces(loop=loop, sample=sample), samples_to_show(job.network, focus))
    deliver_page(explain_page(trace, job.count, focus, job.loop), output, chosen)
    job.end_loop_check(on_the_page=chosen == "terminal" and output is None)


def _refuse_absent(network: Network, layer: int | None, neuron: int | None) -> None:
    if layer and layer > len(network.layers):
        raise InputError(
            f"there is no layer {layer}: the network has {counted(len(network.layers), 'layer')}"
        )
    most = network.sizes[layer] if layer else max(network.sizes[1:])
    if neuron and neuron > most:
        owner = f"layer {layer}" if layer else "the largest layer"
        raise InputError(f"there is no neuron {neuron}: {owner} has {counted(most, 'neuron')}")
