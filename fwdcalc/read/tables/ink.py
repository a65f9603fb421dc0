"""Find the ink in a grey picture, and lay it out as MNIST's digits were: fitted in a box, centred by mass.

Paper may be tinted and unevenly lit, so no one grey divides it from ink. Instead, a pixel is ink if there is
lighter paper on all four sides of it. That holds for a stroke, but not for a shadow from an edge.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

from fwdcalc.core.arrays import Matrix, Vector
from fwdcalc.errors import InputError

WHITE = 255
_SEARCH_SIZE = 600  # pixels along the picture, while the ink is looked for
_CELLS = 60  # along the picture; marks in neighbouring cells count as one
_DETAIL = 120  # pixels along the ink, while its strokes are measured
_LEAST_CONTRAST = 10  # greys between ink and paper, beyond the noise
_CROPPED = 0.7  # ink that takes up more of the picture than this may have a stroke along an edge
_FAINT = 0.15  # of full ink; anything fainter is taken for paper
# Strokes' widths, as a share of the ink's longer side.
_THINNEST, _THICKEST = 0.11, 0.14  # most of MNIST's lie between these, and others are made to
_SOLID = 0.8  # of the rectangle around it: more than even a disc fills


class _Found(NamedTuple):
    ink: Matrix  # cropped to it; 0 is paper and 1 is full ink
    start: Vector  # its left and top, as shares of the picture's width and height
    end: Vector  # its right and bottom


def blank_picture() -> InputError:
    hint = "draw with more contrast"
    return InputError("the picture is blank: no ink stands out from its paper", hint=hint)


def has_light_ink(grey: Image.Image) -> bool:
    """Wiping out dark marks leaves smooth paper if the ink is dark, and leaves its outline if it is light."""
    pixels = np.asarray(_reduced(grey), np.float64)

    def roughness(paper: Matrix) -> float:
        return sum(float((np.diff(paper, axis=axis) ** 2).sum()) for axis in (0, 1))

    light, dark = roughness(_paper(WHITE - pixels)), roughness(_paper(pixels))
    return light < dark if light != dark else bool(np.median(pixels) < pixels.mean())


def centred_ink(grey: Image.Image, size: tuple[int, int], box: int) -> Matrix:
    """(rows, columns), from 0 for paper to 255 for ink."""
    on_light = ImageOps.invert(grey) if has_light_ink(grey) else grey
    if on_light.size[::-1] == size and _is_laid_out(ready := WHITE - np.asarray(on_light, np.float64), box):
        return ready
    found = _find(on_light) or _find(ImageOps.invert(on_light))  # a dark frame makes paper look like ink
    if found is None:
        raise blank_picture()
    if _solidity(found.ink) > _SOLID:  # it may be a sheet on a desk, with the ink inside it
        inner = _find(ImageOps.invert(on_light))
        if inner and (found.start < inner.start).all() and (inner.end < found.end).all():
            found = inner
    elif (found.end - found.start).max() > _CROPPED:
        found = _find(on_light, is_cropped=True) or found
    return _centred(_fitted(_with_usual_strokes(found.ink), box), size)


def _reduced(grey: Image.Image) -> Image.Image:
    return grey.reduce(-(-max(grey.size) // _SEARCH_SIZE))


def _paper(pixels: Matrix) -> Matrix:
    """The picture without its dark marks: the least of the lightest pixels towards the four corners."""
    lightest = np.maximum.accumulate
    towards_corners = [
        lightest(lightest(pixels[::down, ::across], axis=0), axis=1)[::down, ::across]
        for down in (1, -1)
        for across in (1, -1)
    ]
    return np.min(towards_corners, axis=0)


def _find(grey: Image.Image, is_cropped: bool = False) -> _Found | None:
    """Dark ink is looked for in a small copy, and then cut from the picture itself."""
    small = _reduced(grey)
    smooth = np.asarray(small.filter(ImageFilter.GaussianBlur(max(small.size) / _SEARCH_SIZE)), np.float64)
    paper = _paper(smooth)
    if is_cropped:  # what is too dark for a shadow is ink
        paper = np.where(paper < paper.max() / 2, paper.max(), paper)
    if not _has_edges(paper - smooth, smooth):
        return None
    darkness = (paper - smooth) / np.maximum(paper, paper.max() / 2)  # in deep shade, noise is not ink
    grain = float(np.quantile(darkness, 0.3))  # how far most paper is below its lightest
    if darkness.max() < 1.5 * grain:  # most of the picture would be ink
        return None
    marks = _main_marks(darkness >= grain + 0.3 * (darkness.max() - grain))
    rows, columns = np.nonzero(marks)
    box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
    extent = box[2:] - box[:2]
    size = np.maximum(1, np.rint(extent * _DETAIL / extent.max())).astype(int).tolist()

    def cut(picture: Image.Image) -> Matrix:
        scaled = box * np.tile(picture.size, 2) / np.tile(small.size, 2)
        return np.asarray(picture.resize(size, Image.Resampling.BICUBIC, tuple(scaled)), np.float64)

    ink = 1 - cut(grey) / np.maximum(cut(_as_picture(paper)), 1) - grain
    if ink.max() <= 0:
        return None
    full = np.quantile(ink[ink >= ink.max() / 3], 0.75)
    ink = np.clip((ink / full - _FAINT) / (1 - _FAINT), 0, 1)
    return _Found(ink, box[:2] / small.size, box[2:] / small.size)


def _has_edges(darkness: Matrix, pixels: Matrix) -> bool:
    """Whether the darkness changes, within a short way, by more than noise or uneven light would make it."""
    near = np.sort(np.abs(pixels[:, 2:] - pixels[:, :-2]), axis=None)
    # The smaller half of those differences are the paper's. 16 times their mean is 5 standard deviations.
    noise = 16 * near[: near.size // 2].mean() if near.size > 1 else 0
    way = max(1, max(darkness.shape) // 40)
    change = max(np.abs(each[way:] - each[:-way]).max(initial=0) for each in (darkness, darkness.T))
    return bool(change > noise + _LEAST_CONTRAST)


def _main_marks(inked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The marks that have a good part of the largest one's ink, and so are no specks."""
    cell = -(-max(inked.shape) // _CELLS)
    rows, columns = np.nonzero(inked)
    cells = (rows // cell + 1, columns // cell + 1)
    labels = np.zeros((_CELLS + 2, _CELLS + 2), int)
    labels[cells] = np.ravel_multi_index(cells, labels.shape)
    before = np.zeros_like(labels)
    while not np.array_equal(labels, before):  # each mark's largest label spreads all through it
        around = [np.roll(labels, (down, across), (0, 1)) for down in (-1, 0, 1) for across in (-1, 0, 1)]
        before, labels = labels, np.max(around, axis=0) * (labels > 0)
    masses = np.bincount(labels[cells])
    kept = inked.copy()
    kept[rows, columns] = masses[labels[cells]] >= masses.max() / 10
    return kept


def _solidity(ink: Matrix) -> float:
    """The share that it fills of the smallest rectangle around it, at any angle."""
    angles = np.radians(np.arange(0, 180, 5))
    spans = np.ptp(np.argwhere(ink > 0.5) @ [np.cos(angles), np.sin(angles)], axis=0) + 1
    return float((ink > 0.5).sum() / (spans * np.roll(spans, len(angles) // 2)).min())


def _stroke_width(ink: Matrix) -> float:
    """A stroke's area is its width times half of its outline."""
    outline = np.hypot(*np.gradient(np.pad(ink > 0.5, 2).astype(float))).sum()
    return float(2 * (ink > 0.5).sum() / max(outline, 1) / max(ink.shape))


def _with_usual_strokes(ink: Matrix) -> Matrix:
    """A pen's line would all but vanish in 20 pixels, so it is widened; and a brush's is narrowed."""
    width = _stroke_width(ink)
    wanted = float(np.clip(width, _THINNEST, _THICKEST))
    steps = round(_DETAIL * (wanted - width) / (1 - wanted) / 2)  # each adds a pixel on either side
    picture = _as_picture(np.pad(ink, abs(steps)))
    for _ in range(abs(steps)):
        picture = picture.filter(ImageFilter.MaxFilter(3) if steps > 0 else ImageFilter.MinFilter(3))
    return np.asarray(picture.crop(Image.fromarray(np.asarray(picture) > 0.25).getbbox()), np.float64)


def _fitted(ink: Matrix, box: int) -> Matrix:
    size = [max(1, round(side * box / max(ink.shape))) for side in ink.shape[::-1]]
    small = np.asarray(_as_picture(ink).resize(size, Image.Resampling.LANCZOS), np.float64)
    shares = np.clip(small / (0.9 * small.max() or 1), 0, 1)  # it saturates, as MNIST's ink does
    return np.rint(shares * WHITE)


def _centred(ink: Matrix, size: tuple[int, int]) -> Matrix:
    """Move the ink as near to the middle as it can go, by whole pixels, without losing any."""
    room = np.subtract(size, ink.shape)
    before = np.clip(np.rint(np.divide(size, 2) - _centre_of_mass(ink)), 0, room).astype(int)
    return np.pad(ink, np.transpose([before, room - before]))


def _centre_of_mass(ink: Matrix) -> Matrix:
    return (np.indices(ink.shape) * ink).sum(axis=(1, 2)) / max(ink.sum(), 1)


def _is_laid_out(ink: Matrix, box: int) -> bool:
    """Whether it is as one of MNIST's own digits is, so that no pixel of it need change."""
    span = max(np.ptp(places) + 1 for places in np.nonzero(ink))
    is_centred = np.abs(_centre_of_mass(ink) - np.divide(ink.shape, 2)).max() <= 1
    return bool(box - 1 <= span <= box and is_centred and ink.max() > 0.95 * WHITE)


def _as_picture(values: Matrix) -> Image.Image:
    return Image.fromarray(values.astype(np.float32))
