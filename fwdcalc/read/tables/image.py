"""A picture as one sample: made grey, turned so that its ink is as the network expects, and resized."""

import io
import warnings
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from fwdcalc.core.arrays import Matrix
from fwdcalc.core.network import ImageInput
from fwdcalc.errors import InputError, listed
from fwdcalc.read.files import MEGABYTE, read_limited
from fwdcalc.read.tables.ink import WHITE, blank_picture, centred_ink, has_light_ink

MAX_PICTURE_BYTES = 64 * MEGABYTE
MAX_PICTURE_PIXELS = 70_000_000
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM")  # some of Pillow's others run a program
_ENOUGH_PIXELS = (2048, 2048)  # a larger JPEG is decoded at a half or a quarter of its size


def picture_sample(stream: IO[bytes], name: str, wanted: ImageInput) -> Matrix:
    """(1, rows × columns): whole numbers from 0, black, to 255, white, row after row."""
    grey = _decoded(read_limited(stream, name, MAX_PICTURE_BYTES))
    if wanted.ink:
        darkest, lightest = grey.getextrema()
        if darkest == lightest:
            raise blank_picture()
    if wanted.center:
        ink = centred_ink(grey, wanted.size, wanted.center)
        pixels = ink if wanted.ink == "light" else WHITE - ink
    else:
        if wanted.ink and has_light_ink(grey) != (wanted.ink == "light"):
            grey = ImageOps.invert(grey)
        pixels = np.asarray(grey.resize(wanted.size[::-1], Image.Resampling.BOX))
    return pixels.astype(np.float64).reshape(1, -1)


def _decoded(data: bytes) -> Image.Image:
    """The picture in 256 greys, the right way up."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd metadata, and of sizes that are refused here
            with Image.open(io.BytesIO(data), formats=FORMATS) as picture:
                if picture.width * picture.height > MAX_PICTURE_PIXELS:
                    raise Image.DecompressionBombError
                # A camera's JPEG may hold a preview as a second frame.
                if picture.format != "MPO" and getattr(picture, "is_animated", False):
                    raise InputError("this picture has several frames or pages", hint="save one as PNG")
                picture.draft("L", _ENOUGH_PIXELS)
                ImageOps.exif_transpose(picture, in_place=True)
                return _on_paper(picture) if picture.has_transparency_data else _grey(picture)
    except Image.DecompressionBombError:
        message = f"the picture is over the limit of {MAX_PICTURE_PIXELS // 10**6} million pixels"
        raise InputError(message, hint="crop it, or save it smaller") from None
    except UnidentifiedImageError:
        message = f"this is not a picture in {listed(FORMATS, last='or')} format"
        raise InputError(message, hint="save it as PNG or JPEG") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Pillow has no list of its exceptions for a damaged file
        raise InputError("the picture is damaged", detail=str(error)[:200], hint="save it again") from None


def _grey(picture: Image.Image) -> Image.Image:
    if picture.mode == "LAB":
        return picture.getchannel("L")
    if picture.mode[0] not in "IF":
        return picture.convert("L")
    # Pillow would cut these off at 255. Only 16-bit pixels have a known white; others have their own range.
    floats = picture.convert("F")
    has_16_bits = "16" in picture.mode or picture.format == "PPM"
    low, high = (0, 2**16 - 1) if has_16_bits else np.ravel(floats.getextrema())
    scale = WHITE / float(high - low or 1)
    return floats.point(lambda value: value * scale + (0.5 - float(low) * scale)).convert("L")


def _on_paper(picture: Image.Image) -> Image.Image:
    """What is transparent becomes paper: that of the rest, or if the rest is all ink, its opposite."""
    alpha = (picture if "A" in picture.getbands() else picture.convert("RGBA")).getchannel("A")
    grey = _grey(picture)
    solid = max(1, int(np.max(alpha.getextrema())) // 2)
    counts = np.cumsum(grey.histogram(alpha.point(lambda opacity: WHITE * (opacity >= solid))))
    darkest, usual, lightest = np.searchsorted(counts, [1, counts[-1] / 2, counts[-1]])
    is_all_ink = counts[-1] < grey.width * grey.height / 4 or lightest - darkest < WHITE / 8
    paper = (WHITE if usual < WHITE * 0.75 else 0) if is_all_ink else int(usual)
    return Image.composite(grey, Image.new("L", grey.size, paper), alpha)
