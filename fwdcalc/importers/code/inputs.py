"""Where a pass's inputs come from: the scaling that leads to them is undone, either all of it or none."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.noise import tidy
from fwdcalc.importers.chain import Chain
from fwdcalc.importers.code.tape import Event

_UNDOING = {"div": np.multiply, "mul": np.divide, "sub": np.add, "add": np.subtract}
_AS_SCALING = {"div": "divisor", "mul": "factor", "sub": "shift", "add": "shift"}


def before_scaling(inputs: Matrix, earlier: Iterable[Event], chain: Chain) -> tuple[Matrix, str]:
    """The inputs before `x / 255` or `(x - mean) / std`, which are given to the chain.

    If something else was done to them too, they stay as they are, and come with the line of that.
    """
    raw, scalings, events = inputs, [], _with_loops_joined(earlier)
    for kind, site, operands, result in reversed(events):
        if kind in ("add", "mul") and len(operands) == 2 and not np.ptp(operands[0]):
            operands = operands[::-1]
        if not operands or operands[0].size != result.size or result.size % chain.width:
            continue
        turn = next((t for t in (np.asarray, np.transpose) if _are_alike(t(result), raw[0])), None)
        only_moves = kind != "div" and _are_alike(np.sort(operands[0], axis=None), np.sort(result, axis=None))
        if not turn or only_moves:
            continue
        if kind not in _UNDOING or len(operands) != 2:
            return inputs, site.name
        before, by = (turn(each).reshape(-1, chain.width) for each in np.broadcast_arrays(*operands))
        is_either = kind in ("add", "mul") and operands[1].size == result.size and np.ptp(by)
        if is_either or (by != by[0]).any() or (len(raw) == 1 and _is_measured(before, events)):
            return inputs, site.name
        raw = before if len(before) == len(raw) else tidy(_UNDOING[kind](raw, by[0]))  # as in a loop
        scalings.append((site.name, {_AS_SCALING[kind]: -by[0] if kind == "sub" else by[0]}))
    for what, how in reversed(scalings):
        chain.rescale(what, **how)
    return raw, ""


def _with_loops_joined(events: Iterable[Event]) -> list[Event]:
    """`[v / 255 for v in row]` is one operation, like `row / 255`."""
    joined: dict[object, list[Event]] = defaultdict(list)
    for number, event in enumerate(events):
        is_scalar = not any(each.ndim for each in (*event.operands, event.result))
        joined[(event.site, len(event.operands), event.result.size) if is_scalar else number].append(event)
    return [_as_one(same) if same[1:] else same[0] for same in joined.values()]


def _as_one(events: list[Event]) -> Event:
    operands = np.array([each.operands for each in events]).T
    return events[0]._replace(operands=[*operands], result=np.array([each.result for each in events]))


def _is_measured(sample: Matrix, events: list[Event]) -> bool:
    """Whether the code finds this sample's own mean, length or the like, which no other would share."""
    single = (each for each in events if each.operands and each.result.size == 1)
    measured = (each.operands[0] for each in single if each.result.item() not in sample.shape)  # not by `len`
    return any(each.size == sample.size and _are_alike(each, sample.ravel()) for each in measured)


def _are_alike(values: Array, first: Array) -> bool:
    """Whether the values begin with these, as far as float32 can tell."""
    return np.allclose(values.flat[: first.size], first, 1e-6, 0)
