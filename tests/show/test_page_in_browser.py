import io
import re

import numpy as np
import pytest

Image = pytest.importorskip("PIL.Image")

PHONE = {"width": 375, "height": 667}
LONG_NAME = "petal_length_in_centimetres_at_noon"


@pytest.fixture
def open_page(open_file, cli):
    def open_page(line, **settings):
        assert cli(f"explain {line} -o page.html").status == 0
        return open_file("page.html", **settings)

    return open_page


@pytest.fixture
def wide(write):
    """12 inputs into 11 neurons, with every digit in use; and the Z that NumPy makes of them."""
    rng = np.random.default_rng(0)
    x, weights = rng.uniform(-3, 3, (2, 12)).round(6), rng.uniform(-3, 3, (12, 11)).round(6)
    write("wide.yaml", f"inputs: {x.tolist()}\nlayers: [{{W: {weights.tolist()}, activation: gelu_tanh}}]")
    return x, weights, x @ weights


def lit(page, selector):
    """In the last table of its kind that has any."""
    return page.locator(f"{selector}:has(.lit)").last.locator(".lit").all_text_contents()


def cell(kind, layer, sample, neuron):
    return f'[data-kind={kind}][data-layer="{layer}"] [data-row="{sample}"][data-column="{neuron}"] >> nth=0'


def neuron(layer, number):
    return f'.neuron[tabindex][data-layer="{layer}"][data-neuron="{number}"]'


def worked_samples(page):
    return set(page.locator("main .working:visible > p").all_inner_texts())


def test_pointing_at_a_cell_lights_what_made_it(open_page):
    page = open_page("two-layer")
    page.hover(cell("XW", 1, 2, 3))
    assert (lit(page, "[data-kind=X]"), lit(page, "[data-kind=W]")) == (["-1.0", "-2.0"], ["7", "8"])
    assert page.locator(".weight.lit").all_text_contents() == ["7", "8"]
    assert "(-1)×7 + (-2)×8" in page.inner_text("#readout")
    page.hover("h1")
    assert page.locator(".lit").count() == 0
    assert not page.is_visible("#readout")


@pytest.mark.parametrize(
    ("notation", "row", "column", "products"),
    [
        ("XW", "Row 2 of X: 3, -1", "Column 3 of W1: -0.3, 0.8", "3×(-0.3) + (-1)×0.8"),
        ("XWt", "Row 2 of X: 3, -1", "Column 3 of W1.T: -0.3, 0.8", "3×(-0.3) + (-1)×0.8"),
        ("WX", "Row 3 of W1: -0.3, 0.8", "Column 2 of X: 3, -1", "(-0.3)×3 + 0.8×(-1)"),
        ("WtX", "Row 3 of W1.T: -0.3, 0.8", "Column 2 of X: 3, -1", "(-0.3)×3 + 0.8×(-1)"),
    ],
)
def test_a_row_of_the_left_factor_and_a_column_of_the_right_light_up(
    open_page, notation, row, column, products
):
    page = open_page(f"columns --notation {notation}")
    page.hover(cell("Z", 1, 2, 3))
    left, right, _ = page.locator(".grids:has([data-kind=W][data-layer='1'])").last.locator("table").all()
    assert (left.locator("tr:has(.lit)").count(), right.locator("tr:has(.lit)").count()) == (1, 2)
    assert (lit(page, "[data-kind=X]"), lit(page, "[data-kind=W]")) == (["3", "-1"], ["-0.3", "0.8"])
    assert re.search(
        ".*".join(map(re.escape, [products, "-1.4", row, column])), page.inner_text("#readout"), re.S
    )


def test_a_bias_among_the_weights_and_a_formula(open_page, write):
    layer = "{weights: [-30, 20, 25], bias: first, activation: {formula: 'z / (1 + abs(z))'}}"
    page = open_page(write("n.yaml", f"inputs: [2, 3]\nlayers: [{layer}]"))
    page.hover(cell("Z", 1, 1, 1))
    assert (lit(page, "[data-kind=X]"), lit(page, "[data-kind=W]")) == (["1", "2", "3"], ["-30", "20", "25"])
    for text in ("1×(-30) + 2×20 + 3×25", "85 / (1 + |85|)", "[1, X]: 1, 2, 3", "W1: -30, 20, 25"):
        assert text in page.inner_text("#readout")


def test_the_symbols_of_a_course_and_a_loss(open_page):
    page = open_page("loss")
    page.hover(neuron(1, 1))
    assert page.locator("svg .title").all_text_contents() == ["X", "out1", "out2"]
    assert re.search(r"net\s+= 0.05×0.15 .* 0.3775\s+out\s.* 0.593270", page.inner_text("#readout"), re.S)
    assert "0.298371" in page.inner_text("main")


def test_the_keyboard_and_the_sample_picker(open_page):
    page = open_page("two-layer")
    page.select_option("#sample", "3")
    assert page.locator(".neuron [data-sample]:visible text").all_text_contents()[-2:] == ["0.616", "0.599"]
    assert worked_samples(page) == {"Sample 3"}
    page.focus(neuron(1, 1))
    page.keyboard.press("ArrowDown")
    assert (lit(page, "[data-kind=X]"), lit(page, "[data-kind=W]")) == (["0.1", "0.2"], ["5", "6"])
    assert "Layer 1, h2, sample 3" in page.inner_text("#readout")


def test_the_picker_and_the_numbers_agree_after_going_back(open_page):
    page = open_page("softmax")
    page.select_option("#sample", "2")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#sample"), page.inner_text("#showing")) == ("2", "2")
    assert worked_samples(page) == {"Sample 2"}
    assert "banana" in page.inner_text("#outcomes")
    assert re.findall(r"predicts \w+ for sample \d", page.inner_text("main")) == [
        "predicts banana for sample 2"
    ]


def test_every_sample_shows_in_print_and_without_javascript(open_page):
    on_paper, plain = open_page("two-layer"), open_page("two-layer", java_script_enabled=False)
    on_paper.emulate_media(media="print")
    for page in (on_paper, plain):
        assert len(worked_samples(page)) == page.locator(".outcome:visible").count() == 3
        assert not page.is_visible("#sample")


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_every_column_of_a_wide_layer_is_printed(open_page, printed, wide, paper):
    _, weights, z = wide
    lines = "".join(printed(open_page("wide.yaml"), paper)).splitlines()
    rows = " ".join(
        line for line in lines if re.match(r"\W*(sample \d|x\d+) +-?\d", line)
    )  # of matrices only
    assert {f"{value:.6f}" for value in (*weights.flat, *z.flat)} <= set(rows.split())


def test_every_layer_of_a_deep_picture_is_printed(open_page, printed, cli):
    cli(f"new {'2-' * 13}2 -o deep.yaml")
    picture = "".join(printed(open_page("deep.yaml"))).partition("Values for sample")[0]
    assert {f"A{number}" for number in range(1, 14)} <= set(picture.split())


@pytest.mark.parametrize("name", ["softmax", "loss", "columns", "two-layer", "mnist"])
def test_all_of_it_can_be_read_on_a_phone(open_page, name):
    page = open_page(name, viewport=PHONE)
    cut = """(elements) => elements.filter((each) => each.getBoundingClientRect().right > 375
        || (each.matches('html, .scroll') && each.scrollWidth > each.clientWidth))
        .map((each) => each.textContent)"""
    assert page.locator("html, body *").evaluate_all(cut) == []
    sizes = (
        "(texts) => texts.map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"
    )
    assert min(page.locator("svg text:visible").evaluate_all(sizes)) >= 11
    assert min(page.locator("svg text:visible:not(.name, .bias)").evaluate_all(sizes)) >= 12


def test_a_large_network_stays_within_a_phone(open_page):
    page = open_page("mnist", viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.locator(".neuron").count() <= 20


@pytest.mark.parametrize(("layer", "number"), [(1, 2), (2, 8)])
def test_the_sum_shown_is_of_the_edges_lit(open_page, layer, number):
    page = open_page("mnist")
    page.hover(neuron(layer, number))
    text = page.inner_text("#readout")
    weights = [float(weight) for weight in re.findall(r"×\(?(-?[\d.e-]+)", text)]
    edges = [float(weight) for weight in page.locator(".weight.lit").all_text_contents()]
    assert weights == pytest.approx(edges, abs=0.00051)
    assert re.search(r"total of (779|251) products not drawn", text)


@pytest.mark.parametrize("width", [375, 800, 1000, 1400])
def test_a_cell_its_row_its_column_and_its_whole_sum_are_in_view(open_page, wide, width):
    x, weights, z = wide
    page = open_page("wide.yaml", viewport={"width": width, "height": 667})
    target = page.locator(cell("XW", 1, 2, 11))
    target.evaluate("(cell) => cell.scrollIntoView({block: 'end'})")
    target.hover()
    box, place = page.locator("#readout").bounding_box(), target.bounding_box()
    assert 0 <= box["x"] <= box["x"] + box["width"] <= width
    assert 0 <= box["y"] <= box["y"] + box["height"] <= 667
    assert box["y"] + box["height"] <= place["y"] or box["x"] >= place["x"] + place["width"]
    assert page.locator("#readout").evaluate(
        "(box) => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth"
    )
    text = page.inner_text("#readout").removeprefix("×")  # its button
    assert f"Row 2 of X: {', '.join(map(str, x[1]))}" in text
    assert f"Column 11 of W1: {', '.join(map(str, weights[:, 10]))}" in text
    assert (text.partition("≈")[0].count("×"), f"{z[1, 10]:.6f}" in text) == (12, True)


@pytest.mark.parametrize(
    ("settings", "forced"),
    [
        ({"color_scheme": "light"}, False),
        ({"color_scheme": "dark"}, False),
        ({"color_scheme": "light"}, True),
        ({"color_scheme": "dark"}, True),
        ({"color_scheme": "dark", "forced_colors": "active"}, False),
    ],
)
def test_the_labels_of_the_picture_stand_out_in_any_colours(open_page, settings, forced):
    page = open_page("softmax", **settings)
    page.context.new_cdp_session(page).send("Emulation.setAutoDarkModeOverride", {"enabled": forced})
    page.hover(neuron(1, 1))
    for label in (
        "svg .title",
        ".strip .before",
        ".neuron.lit text",
        ".neuron:not(.lit) text",
        ".weight.lit",
    ):
        clip = page.locator(label).first.bounding_box()
        darkest, lightest = Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("L").getextrema()
        assert lightest - darkest > 110, label


def test_a_class_has_one_name(open_page, write):
    page = open_page(write("n.yaml", "inputs: [1]\nlayers: [{W: [[1, 3, 2]], activation: softmax}]"))
    assert "predicts class 1," in page.inner_text("#outcomes")
    assert page.locator(".strip .after").all_inner_texts() == ["class 0", "class 1", "class 2"]
    assert not re.search(r"\b[ny][123]\b", page.inner_text("body"))


def test_a_long_name_is_whole_in_the_picture(open_page, write):
    net = write("n.yaml", f"features: [{LONG_NAME}, b]\ninputs: [1, 2]\nlayers: [{{W: [1, 2]}}]")
    page = open_page(net, viewport=PHONE)
    first, second = (name.bounding_box() for name in page.locator(".strip .before").all())
    assert page.inner_text(".strip .before") == LONG_NAME
    assert first["x"] >= 0
    assert first["y"] + first["height"] <= second["y"]
    assert page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.mark.parametrize(
    ("name", "said"),
    [("softmax", "predicts apple, with probability 0."), ("two-three-one", "output is 0.657288")],
)
def test_the_prediction_is_on_the_first_screen(open_page, name, said):
    outcome = open_page(name, viewport=PHONE).locator(".outcome:visible")
    assert said in outcome.inner_text()
    assert outcome.bounding_box()["y"] < 300


@pytest.mark.parametrize(
    "line", ["mnist", "mnist --sample 3 --neuron 2", "loss --round 2 --loop", "xor --set b1=0,0"]
)
def test_a_page_names_no_option(open_page, line):
    assert not re.search(r"--[a-z]", open_page(line).inner_text("body"))


def test_a_neuron_lights_the_numbers_in_view_and_its_bias(open_page):
    page = open_page("two-layer", viewport={"width": 1400, "height": 800})
    page.hover(neuron(1, 3))
    in_view = "(cells) => cells.filter((each) => each.getBoundingClientRect().bottom < 800)"
    texts = page.locator("td.lit").evaluate_all(f"{in_view}.map((each) => each.textContent)")
    assert texts == ["1.0", "2.0", "7", "8", "2"]


def test_the_banner_and_the_picture_show_one_sample(open_page):
    page = open_page("two-layer")
    page.select_option("#sample", "2")

    def shown():
        outcome = re.search(r"For sample (\d)", page.inner_text("#outcomes"))[1]
        return {outcome, page.input_value("#sample"), page.inner_text("#showing")}

    page.hover(cell("Z", 1, 1, 1))
    assert shown() == {"1"}
    page.hover("h1")
    assert shown() == {"2"}


def test_tab_escape_and_enter(open_page):
    page = open_page("mnist")
    assert page.locator("[tabindex='0']").count() <= 4
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    assert "Layer 1, h1" in page.inner_text("#readout")
    page.keyboard.press("Escape")
    assert not page.is_visible("#readout")
    assert page.locator(":focus .ring").evaluate("(ring) => getComputedStyle(ring).stroke") != "none"
    page.keyboard.press("Enter")
    assert "Layer 1, h1" in page.inner_text("#readout")
    page.keyboard.press("ArrowRight")
    assert "Layer 2" in page.inner_text("#readout")


def test_the_winner_of_many_classes_is_drawn(open_page, write):
    weights = [[5 if number == 8 else 0 for number in range(15)]]
    page = open_page(write("n.yaml", f"inputs: [1]\nlayers: [{{W: {weights}, activation: softmax}}]"))
    assert page.get_attribute(".neuron:has(.winner)", "aria-label") == "class 8"


def test_on_a_phone_the_sum_opens_and_closes_by_touch(open_page):
    page = open_page("two-layer", viewport=PHONE, has_touch=True, is_mobile=True)
    for closer in ("#readout button", "figcaption"):
        page.tap(neuron(1, 1))
        assert "1×3 + 2×4" in page.inner_text("#readout")
        page.tap(closer)
        assert not page.is_visible("#readout")


def test_the_picture_has_names_biases_and_a_dot_on_the_curve(open_page, write):
    layers = "[{W: [[2, -4]], b: [0, 2], activation: relu}, {W: [1, 1], threshold: 3}]"
    page = open_page(write("n.yaml", f"inputs: [1]\nlayers: {layers}"))
    assert page.locator(".name").all_text_contents() == ["h1", "h2"]
    assert page.locator(".bias").all_text_contents() == ["b = 0", "b = 2", "θ = 3"]
    dots = page.locator(".dot[data-layer='1']").all()  # z is 2 and -2, on a curve from -4 to 4
    assert [(dot.get_attribute("cx"), dot.get_attribute("cy")) for dot in dots] == [
        ("75%", "50%"),
        ("25%", "100%"),
    ]


def test_the_digit_is_drawn(open_page):
    page = open_page("mnist")
    sizes = []
    for sample in "12":  # a 0 is wide, and a 1 is narrow
        page.select_option("#sample", sample)
        sizes.append(page.locator(".image:visible path").last.evaluate("(ink) => ink.getBBox().width"))
    assert sizes[0] > sizes[1] > 0
