"""A network and its input rows, sent through it one block at a time."""

import io
import re
import typing
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypedDict

import numpy as np

from fwdcalc.api.arguments import as_names, whole_number
from fwdcalc.api.load import Net, SetValues, load_network
from fwdcalc.core.arrays import Matrix
from fwdcalc.core.checked import checked_pass
from fwdcalc.core.network import Network, RowFile
from fwdcalc.core.notation import SamplesIn
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace, joined
from fwdcalc.errors import InputError, abridged, counted, refuse_absent
from fwdcalc.read.samples import RowOptions, Source, in_blocks

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack as Unpack

    from fwdcalc.api.losses import TargetRows
else:
    Unpack = getattr(typing, "Unpack", None)  # Python 3.10 lacks it, so annotations that use it are quoted

MAX_HELD_VALUES = 20_000_000  # of a pass that is held whole
_COMMA = re.compile(r"\s*[,，、]\s*")

# An array; or numbers as text, a path or an open binary file, or a list of those.
Inputs: TypeAlias = "ArrayLike | PathLike[str] | Sequence[str | PathLike[str] | io.BufferedReader] | None"
Progress: TypeAlias = Callable[[str, float | None], None]  # given what is done so far, and its share


class JobOptions(TypedDict, total=False):
    """The options that every function with `inputs` takes."""

    notation: str | None
    set: SetValues
    samples_in: SamplesIn | None
    columns: str | Sequence[str | int] | None
    drop: str | Sequence[str | int] | None
    targets: object  # numbers as text, an array, a path, or each sample's class
    loss: str | None
    backward: bool
    learning_rate: float | None
    progress: Progress | None


class Job:
    def __init__(self, net: Net | None, inputs: Inputs = None, **options: "Unpack[JobOptions]") -> None:
        if unknown := options.keys() - JobOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        samples_in, columns = options.get("samples_in"), options.get("columns")
        network = load_network(net, options.get("notation"), samples_in, options.get("set"), inputs is None)
        if options.get("loss") is not None or options.get("targets") is not None:
            from fwdcalc.api.losses import with_loss

            network = with_loss(network, options.get("loss"), options.get("targets"))
        self.network, self.totals, self._progress = network, Totals(), options.get("progress")
        if options.get("backward") or options.get("learning_rate") is not None:
            self.go_backward(options.get("learning_rate"))
        elif network.loss and not network.targets:  # the file's targets are for its own inputs
            self.network = network._replace(backward=network.backward._replace(is_wanted=False))
        picked = as_names(_COMMA.split(columns.strip()) if isinstance(columns, str) else columns)
        layout = samples_in or network.notation.samples_in
        self._options = RowOptions(layout, bool(samples_in), as_names(options.get("drop")), picked, orders={})
        if inputs is None:
            self._sources = self._own_sources()
        else:
            from fwdcalc.read.rows import given_sources

            self._sources, self._options = given_sources(inputs, network, self._options)

    def go_backward(self, learning_rate: float | None = None) -> None:
        from fwdcalc.api.backward import with_backward_wanted

        self.network = with_backward_wanted(self.network, learning_rate)

    @property
    def has_inputs(self) -> bool:
        return bool(self._sources)

    @property
    def files(self) -> list[Path | io.BufferedReader]:
        """Everything that is read, and so must not be written."""
        return [*self.network.files, *(each for each in self._sources if not isinstance(each, np.ndarray))]

    def traces(self, loop: bool = False, sample: int | None = None) -> Iterator[Trace]:
        """A trace for each block, or for the one `sample`."""
        whole_number("sample", sample, 1)
        if not self.has_inputs:
            example = abridged(["0.5"] * self.network.width(0), ",")
            hint = f"add `--input {example}` or `--input rows.csv`, or give the network its own `inputs`"
            raise InputError("there are no inputs to send through the network", hint=hint)
        self.totals, network, blocks = Totals(), self.network, self._blocks()
        if not (network.backward.is_wanted or (network.loss and network.targets)):
            return self._traces(network, blocks, loop, sample)
        from fwdcalc.api.losses import TargetRows

        first = list(islice(blocks, 2))
        count, blocks = sum(len(rows) for rows, *_ in first), chain(first, blocks)
        in_columns = self._options.samples_in == "columns"
        targets = TargetRows(network, count == 1, in_columns) if network.loss and network.targets else None
        if not network.backward.is_wanted:
            return self._traces(network, blocks, loop, sample, targets)
        from fwdcalc.api.backward import with_totals
        from fwdcalc.core.backward import going_backward, with_gradients

        rows = targets.rows if targets else np.empty((count, 0))
        network = going_backward(network, 1 if sample else len(rows), rows)
        traces = self._traces(network, blocks, loop, sample, targets, with_gradients)
        return with_totals(traces, network.backward.samples)

    def _traces(
        self,
        network: Network,
        blocks: Iterator[tuple[Matrix, float | None, str]],
        loop: bool,
        sample: int | None,
        targets: "TargetRows | None" = None,
        then: Callable[[Trace], Trace] = lambda trace: trace,
    ) -> Iterator[Trace]:
        for rows, share, picture in blocks:
            numbers = self.totals.samples + np.arange(1, len(rows) + 1)
            pictures = self.totals.pictures + ((int(numbers[0]), picture),) * bool(picture)
            self.totals = self.totals._replace(samples=int(numbers[-1]), pictures=pictures)
            if sample is not None:
                rows, numbers = rows[numbers == sample], numbers[numbers == sample]
            if len(rows):
                trace = checked_pass(network, rows, numbers)
                trace = then(targets.added_to(trace) if targets else trace)
                self.totals = self.totals.with_block(trace, loop)
                yield trace
            if self._progress:
                self._progress(counted(self.totals.samples, "row"), share)
        refuse_absent("sample", sample, "the input", self.totals.samples)
        if targets:
            targets.refuse_spare(self.totals.samples)

    def _own_sources(self) -> list[Source]:
        own = self.network.inputs
        if isinstance(own, RowFile):
            samples_in, columns = self.network.file_notation.samples_in, self._options.columns or own.columns
            self._options = self._options._replace(samples_in=samples_in, columns=columns)
            return [own.path]
        self._options.refuse_picking("an input that is not a file")
        return [] if own is None else [own]

    def _blocks(self) -> Iterator[tuple[Matrix, float | None, str]]:
        """Each block, the share of its file that has been read if that is known, and a picture's name."""
        for source in self._sources:
            if isinstance(source, np.ndarray):
                yield from ((rows, None, "") for rows in in_blocks(source, self.network))
            else:
                from fwdcalc.read.rows import file_blocks

                yield from file_blocks(source, self.network, self._options)


def whole(traces: Iterable[Trace], what: str, hint: str, most: int = MAX_HELD_VALUES) -> Trace:
    """Every block as one trace, for a result that cannot be made piece by piece."""
    values, kept = 0, []
    for trace in traces:
        kept.append(trace)
        values += trace.X.size + sum(3 * traced.Z.size for traced in trace.layers) + trace.output.size
        if values > most:
            raise InputError(f"{what} is limited to {most // 10**6} million values ({most:,})", hint=hint)
    return joined(kept)


def excerpt(traces: Iterator[Trace], first: int, last: int = 0) -> Trace:
    """One trace of the first and the last few samples."""

    def ends(trace: Trace) -> Trace:
        count = len(trace.samples)
        return trace.only(np.r_[:first, count - last : count]) if count > first + last else trace

    kept = ends(next(traces))
    for trace in traces:
        kept = ends(joined([kept, ends(trace)]))
    return kept
