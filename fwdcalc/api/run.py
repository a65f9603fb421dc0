"""`run`: a pass over any number of rows, as tables, as JSON, or as one quantity's values."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fwdcalc.api.arguments import DEFAULT_DECIMALS, decimals_to_show, refuse_precision
from fwdcalc.api.job import Inputs, Job, JobOptions, Unpack, excerpt, whole
from fwdcalc.api.load import Net
from fwdcalc.api.result import Output, Result, choose_format, saved
from fwdcalc.core.arrays import freeze
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError
from fwdcalc.show.shown import LAST, MAX_SHOWN

if TYPE_CHECKING:
    from fwdcalc.api.values import Values
    from fwdcalc.core.loop import LoopCheck
    from fwdcalc.show.document import Document

SUFFIXES = {"table": (), "csv": (".csv",), "json": (".json",), "npy": (".npy",)}


@dataclass(frozen=True, eq=False, repr=False)
class ShownPass(Result):
    trace: Trace
    totals: Totals  # of the whole input, of which the trace may hold only some

    def __post_init__(self) -> None:
        freeze(self.trace)

    @property
    def loop(self) -> "LoopCheck | None":
        return self.totals.loop


@dataclass(frozen=True, eq=False, repr=False)
class Tables(ShownPass):
    precision: int = DEFAULT_DECIMALS
    full: bool = False

    @property
    def loss(self) -> float | None:
        return self.totals.loss

    def page(self) -> "Document":
        from fwdcalc.show.pages.run import run_page

        return run_page(self.trace, self.totals, self.precision, self.full)

    def text(self) -> str:
        from fwdcalc.show.data.passes import json_text, trace_json

        return json_text(trace_json(self.trace, self.totals)) if self.format == "json" else super().text()


def run(
    net: Net | None,
    inputs: Inputs = None,
    *,
    loop: bool = False,
    get: str | None = None,
    sample: int | None = None,
    neuron: int | None = None,
    precision: int | None = None,
    full: bool = False,
    format: str | None = None,
    output: Output = None,
    **options: "Unpack[JobOptions]",
) -> "Tables | Values":
    """The command's result, for any number of rows. It keeps only what it shows; `forward` has the arrays."""
    job, decimals = Job(net, inputs, **options), decimals_to_show(precision)
    chosen = choose_format(format, output, SUFFIXES)
    if chosen in ("json", "npy"):
        refuse_precision(precision, f"{chosen}, which keeps every digit")
    if get is not None or chosen in ("csv", "npy"):
        from fwdcalc.api.values import Values, selected

        is_bare = chosen == "table" or (chosen == "csv" and get and not format)
        as_written = chosen == "table" and options.get("notation") is not None
        selection = selected(job, "output" if get is None else get, sample, neuron)
        values = Values(job, selection, loop, precision, as_written, format="bare" if is_bare else chosen)
        return values.saved(output)
    if neuron is not None:
        raise InputError("--neuron narrows one quantity", hint="name it, as in `--get A1`")

    traces = job.traces(loop, sample)
    if chosen == "json":
        trace = whole(traces, "a JSON trace", "write CSV or .npy, which have no limit, or pick a --sample")
    elif full:
        trace = whole(traces, "--full", "use --get, or write CSV or .npy")
    else:
        trace = excerpt(traces, MAX_SHOWN, LAST)
    return saved(Tables(trace, job.totals, decimals, full, format=chosen), output, job.files)
