"""`forward`: the whole pass, as arrays that also show themselves as tables."""

from dataclasses import dataclass

from fwdcalc.api.arguments import decimals_to_show
from fwdcalc.api.job import Inputs, Job, JobOptions, Unpack
from fwdcalc.api.load import Net
from fwdcalc.api.run import Tables
from fwdcalc.core.arrays import Array, Integers, Matrix
from fwdcalc.core.network import Network
from fwdcalc.core.noise import without_noise
from fwdcalc.core.prediction import predict, refuse_classless
from fwdcalc.core.trace import LayerTrace, joined


@dataclass(frozen=True, eq=False, repr=False)
class ForwardPass(Tables):
    """A pass whose trace has every sample."""

    @property
    def network(self) -> Network:
        return self.trace.network

    @property
    def samples(self) -> Integers:
        """Each row's number in the whole input, from 1."""
        return self.trace.samples

    @property
    def X(self) -> Matrix:
        """The inputs, after any normalising."""
        return self.trace.X

    @property
    def layers(self) -> tuple[LayerTrace, ...]:
        """The layers, each with its `XW`, `Z` and `A`, in a row for each sample, and its `W` and `b`."""
        return self.trace.layers

    @property
    def output(self) -> Matrix:
        return self.trace.output

    @property
    def classes(self) -> tuple[str, ...]:
        """Each sample's predicted class."""
        refuse_classless(self.network)
        labels, chosen, _ = predict(without_noise(self.trace))
        return tuple(labels[number] for number in chosen)

    def get(self, name: str) -> Array:
        """One quantity by its name, such as `Z1` or `dW1`."""
        from fwdcalc.show.data.values import Selection

        selection = Selection.named(str(name), self.network, None, None)
        trace = self.trace
        if selection.quantity.step.is_backward and not trace.backward:
            from fwdcalc.core.backward import with_backward

            trace = with_backward(trace)
        values = selection.values(trace, for_people=False)
        return values if len(selection.quantity.step.axes) == 2 else values.ravel()


def forward(
    network: Net | None,
    inputs: Inputs = None,
    *,
    loop: bool = False,
    sample: int | None = None,
    precision: int | None = None,
    full: bool = False,
    **options: "Unpack[JobOptions]",
) -> ForwardPass:
    """Run the pass on `inputs`, one sample a row, or else on the network's own, and keep every step."""
    job, decimals = Job(network, inputs, **options), decimals_to_show(precision)
    trace = joined(list(job.traces(loop, sample)))
    return ForwardPass(trace, job.totals, decimals, full)
