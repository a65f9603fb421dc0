"""`check`: mark one person's working."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader, BytesIO
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias, cast, get_args

from fwdcalc.api.arguments import as_names, one_of, whole_number
from fwdcalc.api.job import Inputs, Job, JobOptions, Unpack, whole
from fwdcalc.api.load import Net
from fwdcalc.api.result import Output, Result, Text, choose_format, saved
from fwdcalc.classroom.folder import Record, own_files, read_record, student_networks
from fwdcalc.core.arrays import freeze
from fwdcalc.core.graph import Graph
from fwdcalc.core.noise import without_noise
from fwdcalc.core.sheet import Review
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, Place, placed, refuse_absent
from fwdcalc.marking.marker import Marker
from fwdcalc.marking.results import MarkedCell, Marks, Mistake, Require, Rules
from fwdcalc.read.documents import most_bytes
from fwdcalc.read.examples import sheet_path
from fwdcalc.read.files import open_file, read_limited
from fwdcalc.read.network import is_network_text
from fwdcalc.read.rows import names_a_file
from fwdcalc.read.sheet import read_sheet
from fwdcalc.read.text.numbers import parse_number
from fwdcalc.show.data.marks import gradescope_json, gradescope_refusal, marks_json
from fwdcalc.show.data.passes import json_text
from fwdcalc.show.document import Document
from fwdcalc.show.error import error_lines
from fwdcalc.show.formats import render_as
from fwdcalc.show.pages.check import check_page

MAX_MARKED_VALUES = 1_000_000  # of a pass to mark; a sheet could not hold more
SUFFIXES = {"table": (), "json": (".json",), "gradescope": (".json",)}

GivenSheet: TypeAlias = Any  # a dict, text, a path or a stream; or an array, a function or a model
_WRITTEN = (str, PathLike, BufferedReader, type(None))


@dataclass(frozen=True, eq=False, repr=False)
class Report(Result):
    trace: Trace
    marks: Marks
    hide_answers: bool

    @property
    def passed(self) -> bool:
        return self.marks.passed

    def __bool__(self) -> bool:
        return self.passed

    @property
    def review(self) -> tuple[Review, ...]:
        """Why the sheet is held for a person to look at, if it is. Each has a `reason` and a `line`."""
        return self.marks.review

    @property
    def score(self) -> int:
        return self.marks.score

    @property
    def max_score(self) -> int:
        return self.marks.max_score

    @property
    def cells(self) -> tuple[MarkedCell, ...]:
        return self.marks.cells

    @property
    def mistakes(self) -> tuple[Mistake, ...]:
        """The mistakes named, each with an `id`, its `layers` and a `message`."""
        return self.marks.mistakes

    def page(self) -> Document:
        return check_page(self.trace, self.marks, self.hide_answers)

    def text(self) -> str:
        if self.format == "json":
            return json_text(marks_json(self.marks, self.hide_answers))
        report = render_as("terminal", self.page())
        if self.format == "gradescope":
            return json_text(gradescope_json(self.trace, self.marks, report, self.hide_answers))
        return report


def check(
    net: Net | None,
    sheet: GivenSheet = None,
    inputs: Inputs = None,
    *,
    expect: str | Sequence[str] | None = None,
    sample: int | None = None,
    neuron: int | None = None,
    require: str | None = None,
    min_decimals: int = 2,
    tolerance: float | str | None = None,
    strict: bool = False,
    hide_answers: bool = False,
    format: str | None = None,
    output: Output = None,
    **options: "Unpack[JobOptions]",
) -> Report:
    """Mark a sheet, and name the mistake.

    `sheet` is text, a path, a dict of arrays or the output alone; or a function or a model, which is called.
    """
    if sheet is None and not expect:
        raise InputError("there are no answers to mark", hint="give a SHEET, or `--expect output=0.657`")
    chosen = choose_format(format, output, SUFFIXES)
    if isinstance(sheet, PathLike) or (isinstance(sheet, str) and not _is_sheet_text(sheet)):
        sheet = sheet_path(str(Path(sheet)))
    whole_number("sample", sample, 1)
    path = Path(net) if isinstance(net, str | PathLike) and not is_network_text(str(net)) else None
    networks = student_networks(path) if path else {}
    is_a_part = expect or not isinstance(sheet, _WRITTEN) or sample or neuron
    by_default = "all" if networks or chosen == "gradescope" else "given" if is_a_part else "finished"
    rules = marking_rules(require or by_default, min_decimals, tolerance, strict)
    rules = rules._replace(sample=sample, neuron=neuron, hide_answers=hide_answers)
    read: list[Path | BufferedReader] = [sheet] if isinstance(sheet, Path | BufferedReader) else []
    max_score = 0
    try:
        if path and networks:
            from fwdcalc.api.grade import exercise_grader

            read += own_files(path)
            name, content = _whole_sheet(None if is_a_part else sheet)
            trace, marks = exercise_grader(path, networks, rules, inputs, options).marked_alone(name, content)
        else:
            job = Job(net, inputs, **options)
            marker = _marker(job, _of_its_exercise(path, rules) if path else rules, sheet)
            read, trace, max_score = [*read, *job.files], marker.trace, marker.max_score
            if not isinstance(sheet, _WRITTEN):
                from fwdcalc.api.models import answers_of

                sheet = answers_of(sheet, inputs, trace)
            with _opened(sheet) as (source, name):
                marks = marker.mark(read_sheet(source, name, as_names(expect), trace, sample, neuron))
    except InputError as error:
        if chosen == "gradescope" and (max_score or networks):  # which needs its results even so
            refusal = gradescope_refusal("The sheet can be read", "\n".join(error_lines(error)), max_score)
            results = saved(Text(json_text(refusal)), output, read)
            error.result = results if output is None else None
        raise
    return saved(Report(marks.trace or trace, marks, hide_answers, format=chosen), output, read)


def _marker(job: Job, rules: Rules, sheet: GivenSheet) -> Marker:
    if any(sheet is source for source in job.files):
        raise InputError("stdin cannot hold both the sheet and the inputs")
    whole_number("neuron", rules.neuron, 1, max(job.network.sizes))
    marker = Marker(Graph(trace_to_mark(job)), rules)
    refuse_absent("sample", rules.sample, "the input", job.totals.samples)
    return marker


@contextmanager
def _opened(sheet: GivenSheet) -> Iterator[tuple[IO[bytes] | Mapping[str, object] | None, str]]:
    """The sheet as a stream or a dict, and its name."""
    if isinstance(sheet, PathLike):
        with open_file(Path(sheet)) as stream:
            yield stream, str(sheet)
    elif isinstance(sheet, str):
        yield BytesIO(sheet.encode(errors="replace")), "the sheet"
    else:
        yield sheet, "--expect" if sheet is None else "the sheet" if isinstance(sheet, Mapping) else "stdin"


def _whole_sheet(sheet: GivenSheet) -> tuple[str, bytes]:
    """A sheet's name and content, as if it had been handed in."""
    with _opened(sheet) as (source, name):
        if source is None or isinstance(source, Mapping):
            hint = "to mark a part, name the student's own network, as in FOLDER/networks/ID.yaml"
            raise InputError("an exercise's folder marks whole sheets, as `grade` does", hint=hint)
        return name, read_limited(source, name, most_bytes(name))


def marking_rules(require: str, min_decimals: int, tolerance: float | str | None, strict: bool) -> Rules:
    one_of("require", require, get_args(Require))
    whole_number("min_decimals", min_decimals, 0, 15)
    if tolerance is not None and strict:
        raise InputError("--strict accepts only the true value, so it cannot go with --tolerance")
    with placed(Place("--tolerance")):
        within = 0.0 if tolerance is None else parse_number(str(tolerance))
    if within < 0:
        raise InputError("--tolerance cannot be negative")
    return Rules(cast(Require, require), min_decimals, within, strict)


def trace_to_mark(job: Job) -> Trace:
    hint = "give only the samples that the sheet is about"
    trace = without_noise(whole(job.traces(), "a pass to mark", hint, MAX_MARKED_VALUES))
    freeze(trace)
    return trace


def exercise_rules(rules: Rules, record: Record | None) -> Rules:
    return rules._replace(asked_decimals=record.settings.decimals if record else None, is_exercise=True)


def _of_its_exercise(network: Path, rules: Rules) -> Rules:
    """The rules with what an exercise asks for, if this is a student's network in its folder."""
    part = network.absolute().parent
    if part.name != "networks":
        return rules
    record = read_record(part.parent)
    return exercise_rules(rules, record) if record or (part.parent / "worksheets").is_dir() else rules


def _is_sheet_text(sheet: str) -> bool:
    return "\n" in sheet or (any(sign in sheet for sign in ":=\t") and not names_a_file(sheet))
