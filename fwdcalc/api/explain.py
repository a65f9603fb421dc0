"""`explain`: the pass as a worked solution."""

from dataclasses import dataclass, replace

from fwdcalc.api.arguments import decimals_to_show, whole_number
from fwdcalc.api.job import Inputs, Job, JobOptions, Unpack, excerpt, whole
from fwdcalc.api.load import Net
from fwdcalc.api.result import Output, Result, choose_format, saved
from fwdcalc.api.run import ShownPass
from fwdcalc.errors import refuse_absent
from fwdcalc.show.document import Document
from fwdcalc.show.formats import SUFFIXES
from fwdcalc.show.pages.explain import Focus, explain_page, samples_to_show


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(ShownPass):
    focus: Focus

    def page(self) -> Document:
        return explain_page(self.trace, self.totals, self.focus)

    def _repr_html_(self) -> str:
        """A notebook has no command line for a hint to speak of."""
        return Result._repr_html_(replace(self, focus=self.focus._replace(hints=False)))


def explain(
    net: Net | None,
    inputs: Inputs = None,
    *,
    sample: int | None = None,
    layer: int | None = None,
    neuron: int | None = None,
    round: int | None = None,
    loop: bool = False,
    precision: int | None = None,
    full: bool = False,
    format: str | None = None,
    output: Output = None,
    **options: "Unpack[JobOptions]",
) -> Explanation:
    """Work out every number, step by step, as a textbook would."""
    job, chosen = Job(net, inputs, **options), choose_format(format, output, SUFFIXES)
    whole_number("layer", layer, 1)
    whole_number("neuron", neuron, 1)
    refuse_absent("layer", layer, "the network", len(job.network.layers))
    most = job.network.width(layer) if layer else max(job.network.sizes[1:])
    refuse_absent("neuron", neuron, f"layer {layer}" if layer else "the largest layer", most)
    whole_number("round", round, 0, 12)
    picture, hints = chosen == "html", chosen == "terminal"
    focus = Focus(decimals_to_show(precision), round, layer, neuron, full, picture, hints)
    traces, shown = job.traces(loop, sample), samples_to_show(job.network, focus)
    trace = whole(traces, "--full", "pick a --sample") if full else excerpt(traces, shown)
    return saved(Explanation(trace, job.totals, focus, format=chosen), output, job.files)
