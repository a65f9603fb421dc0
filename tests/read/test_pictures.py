import io
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from fwdcalc import InputError, forward, load, run

Image, ImageDraw, ImageOps = (
    pytest.importorskip(f"PIL.{name}") for name in ("Image", "ImageDraw", "ImageOps")
)

pictures = import_module("tests.benchmarks.pictures")  # which needs Pillow too
DIGITS = forward("mnist").trace.raw.reshape(10, 28, 28).astype(np.uint8)  # 0 to 9


def seen(picture, name="p.png", network="mnist", **saving):
    picture.save(name, **saving)
    return forward(network, Path(name)).trace.raw[0]


def seven(width=12, size=(400, 300)):
    """White on black, and off centre."""
    picture = Image.new("L", size)
    ImageDraw.Draw(picture).line([(220, 40), (340, 40), (270, 220)], 255, width)
    return picture


def network(inputs, **image):
    return load({"image": image, "layers": [{"weights": [1] * inputs}]})


def likeness(pixels, others):
    return np.corrcoef(pixels, others)[0, 1]


@pytest.mark.parametrize("digit", range(10))
def test_one_of_mnists_own_digits_is_unchanged(digit):
    for pixels in (DIGITS[digit], 255 - DIGITS[digit]):
        assert seen(Image.fromarray(pixels)).tolist() == DIGITS[digit].ravel().tolist()


@pytest.mark.parametrize("paper", pictures.PAPERS)
def test_a_digit_is_found_again_on_any_paper(paper):
    rng = np.random.default_rng(0)
    for digit in (0, 3, 7):
        photo = pictures.photographed(pictures.written(DIGITS[digit], "strokes as written"), paper, rng)
        assert likeness(seen(photo, "p.jpg"), DIGITS[digit].ravel()) > 0.75


@pytest.mark.parametrize("width", [1, 12, 40])
def test_ink_is_fitted_in_its_box_and_centred_by_mass(width):
    pixels = seen(seven(width)).reshape(28, 28)
    assert np.ptp(np.nonzero(pixels)[0]) + 1 == 20
    assert (pixels.min(), pixels.max()) == (0, 255)
    assert np.abs((np.indices((28, 28)) * pixels).sum(axis=(1, 2)) / pixels.sum() - 14).max() <= 0.5
    assert forward("mnist", "p.png").classes == ("7",)


def on_nothing(colour):
    picture = Image.new("RGBA", seven().size, colour)
    picture.putalpha(seven())
    return picture


def on_a_desk():
    sheet = ImageOps.expand(ImageOps.invert(seven()), 20, 255)
    return ImageOps.expand(sheet, 100, 70).rotate(3, fillcolor=70)


def with_a_clear_margin():
    return ImageOps.expand(ImageOps.invert(seven()).convert("RGBA"), 30, (0, 0, 0, 0))


SEVENS = {
    "black on nothing.png": lambda: on_nothing("black"),
    "white on nothing.png": lambda: on_nothing("white"),
    "on nothing.webp": lambda: on_nothing("navy"),
    "on nothing.gif": lambda: on_nothing("black"),
    "grey on nothing.png": lambda: on_nothing("black").convert("LA"),
    "clear margin.png": with_a_clear_margin,
    "palette.png": lambda: ImageOps.colorize(seven(), "ivory", "blue").quantize(4),
    "one bit.bmp": lambda: seven().convert("1"),
    "16 bits.png": lambda: Image.fromarray(np.asarray(seven(), np.uint16) * 100 + 9000),
    "floats.tiff": lambda: Image.fromarray(np.asarray(seven(), np.float32) / 255),
    "cmyk.jpg": lambda: ImageOps.colorize(seven(), "ivory", "blue").convert("CMYK"),
    "grey.pgm": seven,
    "cropped to its ink.png": lambda: seven().crop(seven().getbbox()),
    "framed.png": lambda: ImageOps.expand(ImageOps.colorize(seven(), "wheat", "navy"), 3, "black"),
    "on a desk.jpg": on_a_desk,
}


@pytest.mark.parametrize("name", SEVENS)
def test_one_seven_in_many_forms(name):
    assert likeness(seen(SEVENS[name](), name), seen(seven())) > 0.8


def test_a_photo_is_turned_the_right_way_up():
    exif = Image.Exif()
    exif[0x0112] = 6  # turn it clockwise to show it
    assert likeness(seen(seven().rotate(90, expand=True), "p.jpg", exif=exif), seen(seven())) > 0.9


def test_without_center_greys_are_kept_and_size_is_rows_then_columns():
    pixels = np.full((4, 6), 200, np.uint8)
    pixels[1, 2] = 40
    picture = Image.fromarray(pixels.repeat(5, axis=0).repeat(5, axis=1))
    for ink, expected in ((None, pixels), ("dark", pixels), ("light", 255 - pixels)):
        assert seen(picture, network=network(24, size=[4, 6], ink=ink)).tolist() == expected.ravel().tolist()


def test_dark_ink_is_the_negative_of_light():
    dark = seen(seven(), network=network(784, size=[28, 28], ink="dark", center=20))
    assert (255 - dark).tolist() == seen(seven()).tolist()


def test_only_pictures_are_drawn(cli):
    seven().save("seven.png")
    np.save("three.npy", DIGITS[3])
    assert "network saw" not in cli("run mnist").out + cli("run mnist -i three.npy").out
    line = "run mnist -i three.npy -i seven.png"
    assert cli(f"{line} --get class").out.split() == ["3", "7"]
    assert "network saw" not in cli(f"{line} --sample 1").out
    page = cli(line).out
    assert page.count("┌") == 1
    assert "sample 2: seven.png" in page
    assert "sample 1: seven.png" in run("mnist", "seven.png")._repr_html_()


@pytest.mark.parametrize(
    ("encoding", "drawn"), [("utf-8", ["│██    │", "│  ▒▒  │"]), ("ascii", ["|##    |", "|  ::  |"])]
)
def test_the_drawing(cli, write, encoding, drawn):
    write("n.yaml", "image: {size: [2, 3]}\nlayers: [{weights: [1, 1, 1, 1, 1, 1]}]")
    Image.fromarray(np.uint8([[255, 0, 0], [0, 128, 0]])).save("p.png")
    assert "\n".join(drawn) in cli("run n.yaml -i p.png", encoding=encoding).out


def test_a_pipe():
    seven().save(data := io.BytesIO(), "PNG")
    command = [sys.executable, "-m", "fwdcalc", "run", "mnist", "-i", "-", "--get", "class"]
    assert subprocess.run(command, input=data.getvalue(), capture_output=True).stdout.strip() == b"7"


def test_a_header_that_starts_as_a_picture_does(cli, write):
    for text in ("BMI,age\n1,2\n", "P1 P2\n1 2\n"):
        assert cli("run sum.yaml --get output -i", write("rows.txt", text)).values.tolist() == [[21]]


@pytest.mark.parametrize(
    "picture",
    [
        Image.new("RGB", (50, 50), "ivory"),
        Image.new("RGBA", (50, 50)),
        Image.new("L", (1, 1)),
        Image.linear_gradient("L"),
        Image.radial_gradient("L").point(lambda grey: 230 - grey // 5),
        Image.fromarray(np.uint8(np.random.default_rng(0).normal(200, 6, (300, 400)))),
    ],
)
def test_a_blank_picture(picture):
    with pytest.raises(InputError, match="blank"):
        seen(picture)


def test_what_is_not_read(cli, write):
    seven().save("p.png")
    seven().save("p.gif", save_all=True, append_images=[seven(3)])
    seven().save("p.eps")
    Image.new("1", (9000, 9000)).save("huge.png")
    write("cut.png", Path("p.png").read_bytes()[:200])
    refusals = {
        "p.gif": "several frames",
        "p.eps": "PNG, JPEG",
        "huge.png": "70 million",
        "cut.png": "damaged",
    }
    for name, says in refusals.items():
        assert says in cli("run mnist -i", name).refusal
    assert "--drop" in cli("run mnist -i p.png --drop 1").refusal
    assert "image: {size: [1, 2]" in cli("run sum.yaml -i p.png").refusal


def test_without_pillow_the_error_gives_the_install_line(cli, monkeypatch):
    seven().save("p.png")
    monkeypatch.delitem(sys.modules, "fwdcalc.read.tables.image", raising=False)
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert "pip install pillow" in cli("run mnist -i p.png").refusal
    assert cli("run mnist").status == 0


@pytest.mark.parametrize(
    ("key", "says"),
    [
        ("{size: [3, 3]}", "`size: [2, 3]` would fit"),
        ("{size: 6}", "rows and columns"),
        ("{ink: light}", "needs a `size`"),
        ("{size: [1.5, 4]}", "whole number"),
        ("{size: [2, 3], ink: white}", "light or dark"),
        ("{size: [2, 3], center: 2}", "needs `ink`"),
        ("{size: [2, 3], ink: dark, center: 3}", "from 1 to 2"),
    ],
)
def test_the_key_is_checked(cli, write, key, says):
    write("n.yaml", f"layers: [{{weights: [1, 1, 1, 1, 1, 1]}}]\nimage: {key}")
    refusal = cli("inspect n.yaml").refusal
    assert says in refusal
    assert "n.yaml:2" in refusal
