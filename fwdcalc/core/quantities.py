"""The names of a pass's matrices: X, and for each layer W, b, XW, Z and A."""

import re
from typing import NamedTuple

from fwdcalc.errors import InputError, counted, quoted

STEPS = ("XW", "Z", "A")  # what each layer works out, in order


class Quantity(NamedTuple):
    kind: str  # X, W, b, XW, Z or A
    layer: int = 0  # from 1; X has none

    def __str__(self) -> str:
        return f"{self.kind}{self.layer or ''}"


X = Quantity("X")


def input_of(layer: int) -> Quantity:
    """What a layer receives: X, or the A of the layer before."""
    return X if layer == 1 else Quantity("A", layer - 1)


def in_order(depth: int) -> list[Quantity]:
    """Every step of a pass through `depth` layers: X, XW1, Z1, A1, XW2, ..."""
    return [X, *(Quantity(kind, layer) for layer in range(1, depth + 1) for kind in STEPS)]


def quantity_named(name: str, depth: int) -> Quantity:
    """Read a name such as `z2` or `output`, for a network of `depth` layers."""
    word = name.strip().lower()
    if word in ("x", "output"):
        return X if word == "x" else Quantity("A", depth)
    match = re.fullmatch(r"(xw|w|b|z|a)([0-9]{1,6})", word)
    if not match:
        raise InputError(
            f"unknown quantity {quoted(name)}",
            hint=f"name a step with its layer, such as XW1, Z1 or A{depth}; or use X or output",
        )
    kind, layer = match[1], int(match[2])
    if not 1 <= layer <= depth:
        raise InputError(
            f"there is no {quoted(name)}: the network has {counted(depth, 'layer')}",
            hint=f"layers count from 1, so the output is A{depth}",
        )
    return Quantity(kind if kind == "b" else kind.upper(), layer)
