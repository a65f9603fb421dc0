"""The catalogue of mistakes. Each is one function, which yields the ways to make it in one layer."""

from fwdcalc.marking.mistakes import activations, code, gradients, losses, slips, sums, uncommon
from fwdcalc.marking.mistakes.record import MistakeKind

KINDS = tuple(
    each._replace(is_backward=True) if module is gradients else each
    for module in (sums, code, activations, losses, slips, gradients, uncommon)
    for each in vars(module).values()
    if isinstance(each, MistakeKind)
)
