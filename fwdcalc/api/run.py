"""`run`: a pass over any number of rows, as tables, as JSON, or as one quantity's values."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from fwdcalc.api.arguments import decimals_to_show, refuse_precision, whole_number
from fwdcalc.api.forward import Tables
from fwdcalc.api.job import Inputs, Job, JobOptions, excerpt, whole
from fwdcalc.api.load import Net
from fwdcalc.api.losses import refuse_lossless
from fwdcalc.api.result import Output, Result, choose_format
from fwdcalc.api.saving import result_file, saved
from fwdcalc.api.transaction import is_stream
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.loop import LoopCheck
from fwdcalc.core.steps import CLASS
from fwdcalc.errors import InputError
from fwdcalc.show.data.values import Selection, value_texts, write_npy
from fwdcalc.show.shown import LAST, MAX_SHOWN

if TYPE_CHECKING:
    from typing_extensions import Unpack

SUFFIXES = {"table": (), "csv": (".csv",), "json": (".json",), "npy": (".npy",)}


@dataclass(frozen=True, eq=False, repr=False)
class Values(Result):
    """One quantity. It is worked out block by block as it is written, so it need not fit in memory."""

    job: Job
    selection: Selection
    checked_by_loop: bool
    precision: int | None
    as_written: bool  # laid out as the notation has it, and not as scripts expect

    @property
    def loop(self) -> LoopCheck | None:
        """Once the values have been written."""
        return self.job.totals.loop

    def blocks(self) -> Iterator[Matrix]:
        selection, notation = self.selection, self.job.network.notation
        traces = self.job.traces(self.checked_by_loop, selection.sample)
        step = selection.quantity.step
        turned = self.as_written and "neuron" in step.axes and notation.is_turned(step)
        for_people = self.format == "bare" or self.precision is not None
        if "sample" not in step.axes:
            if step.recipe or self.checked_by_loop:  # otherwise it is given, and needs no inputs
                deque(traces, maxlen=0)
            matrix = selection.whole(self.job.network, self.job.totals)
        elif turned:
            trace = whole(traces, "a matrix in columns", "write CSV or .npy, which are in rows")
            matrix = selection.values(trace, for_people)
        else:
            yield from (selection.values(trace, for_people) for trace in traces)
            return
        yield matrix.T if turned else matrix

    def chunks(self) -> Iterator[bytes]:
        texts = value_texts(self.job.network, self.selection, self.blocks(), self.format, self.precision)
        return map(str.encode, texts)

    def text(self) -> str:
        return b"".join(self.chunks()).decode()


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
) -> Tables | Values:
    """The command's result, for any number of rows. It keeps only what it shows; `forward` has the arrays."""
    job, decimals = Job(net, inputs, **options), decimals_to_show(precision)
    chosen = choose_format(format, output, SUFFIXES)
    if chosen in ("json", "npy"):
        refuse_precision(precision, f"{chosen}, which keeps every digit")
    if get is not None or chosen in ("csv", "npy"):
        whole_number("neuron", neuron, 1)
        selection = Selection.named("output" if get is None else get, job.network, sample, neuron)
        if selection.quantity == CLASS:
            refuse_precision(precision, "a class")
        if not selection.quantity.step.axes:  # only a loss is one number for the whole pass
            refuse_lossless(job.network)
        as_written = chosen == "table" and options.get("notation") is not None
        is_bare = chosen == "table" or (chosen == "csv" and get and not format)
        return _saved_values(
            Values(job, selection, loop, precision, as_written, format="bare" if is_bare else chosen), output
        )
    if neuron is not None:
        raise InputError("--neuron narrows one quantity", hint="add --get, as in `--get A1 --neuron 2`")

    traces = job.traces(loop, sample)
    if chosen == "json":
        trace = whole(traces, "a JSON trace", "write CSV or .npy, which have no limit, or pick a --sample")
    else:
        trace = (
            whole(traces, "--full", "use --get, or write CSV or .npy")
            if full
            else excerpt(traces, MAX_SHOWN, LAST)
        )
    return saved(Tables(trace, job.totals, decimals, full, format=chosen), output, job.files)


def _saved_values(values: Values, output: Output) -> Values:
    if values.format != "npy":
        return saved(values, output, values.job.files)
    if output is None or is_stream(Path(output)):
        raise InputError("an .npy result needs a file", hint="add `--output result.npy`")
    with result_file(Path(output), values.job.files) as stream:
        write_npy(stream, values.selection, values.blocks())
    return values
