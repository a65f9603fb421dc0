"""Books write the way back in several ways, and none of them is a mistake. A sheet is marked in its own."""

from collections.abc import Iterator
from itertools import product

from fwdcalc.core.gradients import DA, DZ, has_shortcut
from fwdcalc.core.network import Backward, Network
from fwdcalc.core.sheet import Sheet, answer_values
from fwdcalc.core.trace import Trace


def conventions(trace: Trace, sheet: Sheet) -> Iterator[Backward]:
    """The ways in which a sheet may be meant, fwdcalc's own first. `trace` has the gradients in that one."""
    network, deltas = trace.network, [each for each in sheet.steps if each.step in (DA, DZ)]
    is_any_negated = any((answer_values(sheet.steps[each]) * trace.value(each) < 0).any() for each in deltas)
    has_mean = deltas and network.loss and network.loss.samples_divisor(len(trace.X)) > 1
    signs = [(1, 1), (-1, 1), (-1, -1)] if is_any_negated else [(1, 1)]
    means = [False, True] if has_mean else [False]
    shortcuts = [True, False] if has_shortcut(network) else [True]
    for (delta, weights), is_mean_last, shortcut in product(signs, means, shortcuts):
        signed = network.backward._replace(delta_sign=delta, dw_sign=weights)
        yield signed._replace(has_shortcut=shortcut, is_mean_last=is_mean_last)


def notes_on(network: Network) -> Iterator[str]:
    backward, dz = network.backward, network.notation.symbol(DZ)
    if not network.loss:
        yield "No loss is named, so the gradients are those of the output itself. For a loss's, add --loss."
    if backward.is_mean_last:
        yield f"Your {dz} is of each sample's own loss, before the mean. Some books have it so."
    if backward.delta_sign < 0:
        one = f"Your {dz} has the other sign throughout, as in target less output."
        both = f"Your {dz} and dW have the other sign throughout, as in target less output."
        yield f"{both if backward.dw_sign < 0 else one} Some books have it so."
