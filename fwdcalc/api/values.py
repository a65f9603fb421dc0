"""What `run --get` gives: one quantity, as bare rows, CSV, JSON or .npy."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING

from fwdcalc.api.arguments import refuse_precision, whole_number
from fwdcalc.api.job import Job, whole
from fwdcalc.api.result import Output, Result, saved
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.steps import CLASS
from fwdcalc.errors import InputError
from fwdcalc.show.data.values import Selection, value_texts, write_npy

if TYPE_CHECKING:
    from fwdcalc.core.loop import LoopCheck


def selected(job: Job, name: str, sample: int | None, neuron: int | None) -> Selection:
    """What is asked for. If that is a gradient, the job goes on to those."""
    whole_number("neuron", neuron, 1)
    selection = Selection.named(name, job.network, sample, neuron)
    if selection.quantity.step.is_backward:
        job.go_backward()
    return selection


@dataclass(frozen=True, eq=False, repr=False)
class Values(Result):
    """One quantity. It is worked out block by block as it is written, so it need not fit in memory."""

    job: Job
    selection: Selection
    checked_by_loop: bool
    precision: int | None
    as_written: bool  # laid out as the notation has it, and not as scripts expect

    def __post_init__(self) -> None:
        if self.selection.quantity == CLASS:
            refuse_precision(self.precision, "a class")

    @property
    def loop(self) -> "LoopCheck | None":
        """It is known once the values have been written."""
        return self.job.totals.loop

    def saved(self, output: Output) -> "Values":
        if self.format == "npy":
            from fwdcalc.api.saving import is_stream

            if output is None or is_stream(Path(output)):
                raise InputError("an .npy result needs a file", hint="add `--output result.npy`")
        return saved(self, output, self.job.files)

    def blocks(self) -> Iterator[Matrix]:
        selection, notation = self.selection, self.job.network.notation
        traces = partial(self.job.traces, self.checked_by_loop, selection.sample)
        step = selection.quantity.step
        turned = self.as_written and "neuron" in step.axes and notation.is_turned(step)
        for_people = self.format == "bare" or self.precision is not None
        if "sample" not in step.axes:
            last = deque(traces(), maxlen=1) if step.recipe or self.checked_by_loop else ()  # or it is given
            matrix = selection.whole(self.job.network, self.job.totals, *last)
        elif turned:
            trace = whole(traces(), "a matrix in columns", "write CSV or .npy, which are in rows")
            matrix = selection.values(trace, for_people)
        else:
            yield from (selection.values(trace, for_people) for trace in traces())
            return
        yield matrix.T if turned else matrix

    def chunks(self) -> Iterator[bytes]:
        texts = value_texts(self.job.network, self.selection, self.blocks(), self.format, self.precision)
        return map(str.encode, texts)

    def text(self) -> str:
        return b"".join(self.chunks()).decode()

    def write(self, stream: IO[bytes]) -> None:
        if self.format == "npy":
            write_npy(stream, self.selection, self.blocks())
        else:
            super().write(stream)
