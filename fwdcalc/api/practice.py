"""`practice`: one sample's pass, asked for step by step and marked at once.

A session is a chain of frozen turns. Each says what the person should read next, and `answer`
gives the turn after it, so the caller decides how to ask and how to show.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from fwdcalc.api.arguments import as_names, whole_number
from fwdcalc.api.job import Inputs, Job, JobOptions, Unpack, excerpt
from fwdcalc.api.load import Net
from fwdcalc.api.losses import loss_given
from fwdcalc.api.result import Result
from fwdcalc.core.arrays import freeze
from fwdcalc.core.graph import Graph, order_of
from fwdcalc.core.initialisers import draw_problem, with_targets
from fwdcalc.core.network import Network
from fwdcalc.core.noise import without_noise
from fwdcalc.core.sheet import Address, Answers, Sheet, answer_values
from fwdcalc.core.steps import Quantity, written_apart
from fwdcalc.core.trace import Trace
from fwdcalc.errors import InputError, quoted
from fwdcalc.marking.marker import Marker
from fwdcalc.marking.results import Rules
from fwdcalc.read.sheet import read_sheet
from fwdcalc.read.text.sizes import parse_activations, parse_sizes
from fwdcalc.show.document import Document
from fwdcalc.show.pages import practice as pages

MAX_PARAMETERS = 500  # nobody works more by hand
_STEPS_BACK = 3  # of those answered before a step, that are marked along with it
_SIZES = re.compile(r"\d+(\s*(->|[-,x×→])\s*\d+)+")


@dataclass(frozen=True, eq=False, repr=False)
class Practice(Result):
    trace: Trace  # of the one sample
    steps: int  # that are asked in all
    left: tuple[Quantity, ...]  # the steps to come, the first of which is being asked
    said: Document  # at this turn
    accepted: Mapping[Quantity, Answers]  # the person's own steps, from which they go on
    wrong: tuple[Address, ...] = ()  # the cells that were wrong at the last try of this step
    solved: int = 0  # steps that were answered rightly in the end
    first_try: int = 0  # and those that were at once

    @property
    def finished(self) -> bool:
        return not self.left

    @property
    def passed(self) -> bool:
        return self.solved == self.steps

    @property
    def step(self) -> str:
        """The name of the step that is being asked, such as `Z1`; nothing at the end."""
        return self.trace.network.notation.name(self.left[0]) if self.left else ""

    def page(self) -> Document:
        return self.said

    def answer(self, text: str) -> "Practice":
        """The next turn, after a step's values; or `?` for a hint, or nothing to see the working."""
        if self.finished:
            raise InputError("this practice is over", hint="start another with `practice`")
        text, quantity = text.strip(), self.left[0]
        if not text:  # the working shows the true values, so the person goes on from those
            working = pages.working(self.trace, self._as_written(quantity), quantity)
            return replace(self, accepted={})._moved_on(working)
        if text in ("?", "？"):
            cell = self.wrong[0] if self.wrong else (quantity, 0, 0)
            return replace(self, said=pages.hint(self._as_written(quantity), *cell))
        try:
            answers = self._read(text)
        except InputError as error:
            return replace(self, said=pages.unreadable(self.trace, quantity, error.message))
        return self._marked(answers)

    def stop(self) -> "Practice":
        """The last turn, with the steps that are left unanswered."""
        summary = pages.summary(self.steps, self.first_try, self.solved, len(self.left))
        return replace(self, left=(), said=summary)

    def _read(self, text: str) -> dict[Quantity, Answers]:
        """The step that is being asked; and its bias too, if that is written among its weights."""
        values = re.sub(rf"(?i)^{self.step}\s*[:=]", "", text)
        trace = self.trace._replace(samples=np.array([1]))
        steps = read_sheet({self.step: values}, "your answer", [], trace).steps
        written = [answer for rows in steps.values() for row in rows for answer in row]
        if self.left[0] not in steps or not all(answer and answer.value is not None for answer in written):
            raise InputError(f"{quoted(text)} has something in it that is not a number")
        return steps

    def _marked(self, answers: dict[Quantity, Answers]) -> "Practice":
        """Mark a step along with the few before, so that the rounding there may be carried on.

        Those are settled: should the marker now hold one to finer digits, what follows from it still passes.
        """
        quantity, accepted = self.left[0], {**self.accepted, **answers}
        near = {step for each in answers for step in self._leading_to(each, _STEPS_BACK)}
        order = [each for each in order_of(self.trace) if each in near]
        given = [each for each in self._leading_to(quantity, _STEPS_BACK + 1) if each not in near]
        sheet = Sheet({each: accepted[each] for each in order if each in accepted})
        marks = Marker(Graph(self._with_own(given), order), Rules()).mark_as_is(sheet)
        cells = [cell for cell in marks.cells if cell.quantity in answers]
        if wrong := tuple((c.quantity, c.sample - 1, c.neuron - 1) for c in cells if c.verdict == "wrong"):
            return replace(self, wrong=wrong, said=pages.wrong(self.trace, wrong, marks))
        counted = replace(self, solved=self.solved + 1, first_try=self.first_try + (not self.wrong))
        return replace(counted, accepted=accepted)._moved_on(pages.right(cells))

    def _moved_on(self, said: Document) -> "Practice":
        turn = replace(self, left=self.left[1:], wrong=())
        if turn.finished:
            return replace(turn, said=[*said, *turn.stop().said])
        return replace(turn, said=[*said, *pages.question(self._as_written(turn.left[0]), turn.left[0])])

    def _leading_to(self, quantity: Quantity, most: int) -> Iterator[Quantity]:
        """A step and all that it is made from, back to so many steps that are asked."""
        for source in quantity.recipe(self.trace.network).sources.values():
            if source.step.recipe and most >= source.step.asked:
                yield from self._leading_to(source, most - source.step.asked)
        yield quantity

    def _as_written(self, quantity: Quantity) -> Trace:
        return self._with_own(self._leading_to(quantity, 1))

    def _with_own(self, steps: Iterable[Quantity]) -> Trace:
        """The pass with the person's own values of these steps in it."""
        layers, backward = list(self.trace.layers), dict(self.trace.backward)
        for quantity in self.accepted.keys() & steps:
            own: dict[str, Any] = {quantity.step.name: answer_values(self.accepted[quantity])}
            if quantity.step.is_backward:
                backward[quantity] = own[quantity.step.name]
            elif quantity.layer:
                layers[quantity.layer - 1] = layers[quantity.layer - 1]._replace(**own)
        return self.trace._replace(layers=tuple(layers), backward=backward)


def practice(
    net: Net | Sequence[int] | None,
    inputs: Inputs = None,
    *,
    sample: int | None = None,
    activation: str | Sequence[str] | None = None,
    seed: int | None = None,
    **options: "Unpack[JobOptions]",
) -> Practice:
    """The first turn of a practice on a network, or on a fresh problem of sizes such as `2-3-1`."""
    if isinstance(net, list | tuple) or _is_sizes(net):
        sizes = "-".join(as_names(cast("str | Sequence[int]", net)))
        has_a_loss = any(map(options.get, ("loss", "targets", "backward", "learning_rate")))
        net = _fresh_network(sizes, activation or "sigmoid", seed, has_a_loss, options.get("loss"))
    elif activation is not None or seed is not None:
        hint = "leave them out, or give sizes such as 2-3-1 in place of the network"
        raise InputError("--activation and --seed are for a fresh problem, and this is a network", hint=hint)
    trace = _one_sample(Job(cast("Net | None", net), inputs, **options), sample)
    asked = tuple(written_apart(trace.network, Graph(trace).asked))
    return Practice(trace, len(asked), asked, [*pages.opening(trace), *pages.question(trace, asked[0])], {})


def _is_sizes(net: object) -> bool:
    return isinstance(net, str) and bool(_SIZES.fullmatch(net)) and not Path(net).is_file()


def _fresh_network(
    sizes: str, activation: str | Sequence[str], seed: int | None, has_a_loss: bool, loss: str | None
) -> Network:
    whole_number("seed", seed, 0)
    shape = parse_sizes(sizes, MAX_PARAMETERS)
    activations = parse_activations(",".join(as_names(activation)), len(shape) - 1)
    seed = int(np.random.default_rng().integers(100_000)) if seed is None else seed
    rng = np.random.default_rng(seed)
    network = draw_problem(shape, activations, rng)
    network = with_targets(network, rng, loss_given(loss) if loss else None) if has_a_loss else network
    return network._replace(name="practice", description=f"A fresh problem, drawn with seed {seed}.")


def _one_sample(job: Job, sample: int | None) -> Trace:
    """One sample's pass, in one notation so that there is nothing to transpose."""
    network = job.network
    if (parameters := sum(layer.parameters for layer in network.layers)) > MAX_PARAMETERS:
        size = f"{parameters:,} parameters, over the limit of {MAX_PARAMETERS} for work by hand"
        hint = "practise on a smaller one, as in `fwdcalc practice 2-3-1`"
        raise InputError(f"the network has {size}", hint=hint)
    trace = without_noise(excerpt(job.traces(sample=1 if sample is None else sample), 1))
    trace = trace._replace(network=trace.network._replace(file_notation=network.notation))
    freeze(trace)
    return trace
