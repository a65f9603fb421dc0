"""What the network saw of each picture, drawn in block characters with two pixels to a character."""

import numpy as np

from fwdcalc.core.arrays import Matrix, Vector
from fwdcalc.core.network import ImageInput
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import Trace
from fwdcalc.show.document import Document, Drawings, Heading, Paragraph

_SHADES = " ░▒▓█"
_LONGEST_SIDE = 32  # pixels, as drawn


def pictures_section(trace: Trace, totals: Totals) -> Document:
    """The drawings of those samples that came from pictures, if any did."""
    image, names = trace.network.image, dict(totals.pictures)
    if image is None or names.keys().isdisjoint(trace.samples.tolist()):
        return []
    samples = zip(trace.samples.tolist(), trace.raw, strict=True)
    drawings = {f"sample {n}: {names[n]}": _framed(raw, image) for n, raw in samples if n in names}
    blank, full = (255, 0) if image.ink == "dark" else (0, 255)
    key = f"{image.size[0]} by {image.size[1]} pixels, row after row, from {blank} (blank) to {full} (█)."
    return [Heading("What the network saw"), Drawings(drawings), Paragraph(key, "dim")]


def ink_of(raw: Vector, image: ImageInput) -> Matrix:
    """One sample as a picture of a handy size, from 0 for blank to 1 for ink."""
    return _scaled((1 - raw / 255 if image.ink == "dark" else raw / 255).reshape(image.size))


def _framed(raw: Vector, image: ImageInput) -> list[str]:
    ink = ink_of(raw, image)
    ink = np.pad(ink, ((0, len(ink) % 2), (0, 0)))
    lines = ["".join(map(_character, upper, lower)) for upper, lower in zip(ink[::2], ink[1::2], strict=True)]
    rule = "─" * ink.shape[1]
    return [f"┌{rule}┐", *(f"│{line}│" for line in lines), f"└{rule}┘"]


def _scaled(ink: Matrix) -> Matrix:
    """A large picture's pixels are averaged, and a tiny one's are doubled."""
    if max(ink.shape) <= _LONGEST_SIDE // 2:
        return ink.repeat(2, axis=0).repeat(2, axis=1)
    step = -(-max(ink.shape) // _LONGEST_SIDE)
    rows, columns = (range(0, side, step) for side in ink.shape)
    return np.array([[ink[i : i + step, j : j + step].mean() for j in columns] for i in rows])


def _character(upper: float, lower: float) -> str:
    if abs(upper - lower) > 0.5:
        return "▀" if upper > lower else "▄"
    return _SHADES[round((upper + lower) / 2 * (len(_SHADES) - 1))]
