"""The served page and the static site, each in Chromium and in Firefox.

The numbers are those of Matt Mazur's "A Step by Step Backpropagation Example", or are worked on paper.
"""

import shutil
from pathlib import Path

import pytest

from tests.web.browsers import PROGRAMS, build_site, hosted, launch, served

pytest.importorskip("selenium")
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

OVERFLOWING = (
    "return [...document.querySelectorAll('td')].filter((td) => td.scrollWidth > td.clientWidth + 2).length"
)


class Page:
    def __init__(self, window, address, downloads):
        self.window, self.address, self.downloads = window, address, downloads

    def until(self, condition):
        return WebDriverWait(self.window, 60, 0.02).until(lambda _: condition())

    def settle(self):
        self.until(lambda: self.window.execute_script("return document.body.ariaBusy") == "false")

    def open(self, fragment=""):
        self.window.get("about:blank")
        self.window.get(self.address + fragment)
        self.settle()

    def all(self, selector):
        return self.window.find_elements("css selector", selector)

    def one(self, selector):
        return self.window.find_element("css selector", selector)

    def text(self, selector):
        return self.window.execute_script("return document.querySelector(arguments[0]).textContent", selector)

    def box(self, name):
        return self.one(f'[name="{name}"]')

    def value(self, name):
        return self.box(name).get_property("value")

    def click(self, selector):
        element = self.one(selector)
        self.window.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        self.settle()

    def choose(self, name, value):
        Select(self.box(name)).select_by_value(value)
        self.settle()

    def press(self, *keys):
        text = "".join(keys).replace("\t", Keys.TAB).replace("\n", Keys.ENTER)
        ActionChains(self.window).send_keys(text).perform()
        self.settle()

    def type(self, name, *keys):
        self.window.execute_script("arguments[0].focus(); arguments[0].select()", self.box(name))
        self.press(*keys)

    def paste(self, name, text):
        """Through the browser's own clipboard."""
        script = """const area = document.body.appendChild(document.createElement('textarea'));
            area.value = arguments[0]; area.select(); area.onblur = () => area.remove();"""
        self.window.execute_script(script, text)
        for letter in "cv":
            ActionChains(self.window).key_down(Keys.CONTROL).send_keys(letter).key_up(Keys.CONTROL).perform()
            self.window.execute_script("arguments[0].focus()", self.box(name))
        self.settle()

    def go(self, steps):
        before = self.window.current_url
        self.window.execute_script(f"history.go({steps})")
        self.until(lambda: self.window.current_url != before)
        self.settle()

    def start(self, example):
        self.click("[popovertarget=new]")
        self.click(f"[data-edit=example][value={example}]")

    @property
    def outcome(self):
        return self.text(".outcome:not(.other-sample)")


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    build_site(folder := tmp_path_factory.mktemp("host") / "week3")
    with hosted(folder) as host:
        yield host


@pytest.fixture(scope="module")
def server():
    with served() as address:
        yield address


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, tmp_path_factory):
    if not all(map(shutil.which, PROGRAMS[request.param])):
        pytest.skip(f"{' or '.join(PROGRAMS[request.param])} is not installed")
    downloads = tmp_path_factory.mktemp("downloads")
    with launch(request.param, downloads) as window:
        yield window, downloads


@pytest.fixture(params=["server", "host"])
def page(request, browser):
    where = request.getfixturevalue(request.param)
    page = Page(browser[0], getattr(where, "address", where), browser[1])
    page.open()
    yield page
    page.window.execute_script("localStorage.clear()")


def test_a_published_problem_is_typed_in_saved_and_opened(page, cli):
    page.click("[popovertarget=new]")
    page.one("#new-sizes").clear()
    page.one("#new-sizes").send_keys("2-2-2", Keys.ENTER)
    page.settle()
    page.choose("notation", "WX")
    page.choose("loss", "half_sse")
    page.type("X[1,1]", ".05\t.1\t.01\t.99", Keys.ENTER, ".15\t.2\t.25\t.3\t.35", Keys.DOWN, ".35")
    page.paste("W2[1,1]", "0,40\t0,45\n0,50\t0,55\n")
    page.paste("b2[1,1]", "b2 = np.array([0.6, 0.6])")
    assert page.window.execute_script(OVERFLOWING) == 0
    page.choose("backward", "update")
    assert page.outcome == "For this input, the output is 0.751365, 0.772928."
    for number in ("loss = 0.298371", "0.358916", "0.149781"):
        assert number in page.text("#results")

    page.click("#save")
    saved = page.downloads / "network.yaml"
    page.until(lambda: saved.exists() and saved.stat().st_size)
    saved = Path(shutil.move(saved, "saved.yaml")).resolve()
    assert cli("run saved.yaml --get loss -p 9").out == "0.298371109\n"
    page.start("xor")
    page.click("[popovertarget=new]")
    page.one("#open").send_keys(str(saved))
    page.until(lambda: "0.751365" in page.outcome)
    assert (page.value("notation"), page.value("W1[2,1]"), page.value("backward")) == ("WX", "0.2", "update")


def test_a_bad_cell_then_back_and_a_link(page):
    page.start("single-neuron")
    page.type("W1[1,1]", "-0.125")
    assert "0.726115" in page.outcome  # sigmoid(0.975)
    page.press(Keys.DOWN, "x")
    assert page.box("W1[2,1]").get_attribute("aria-invalid") == "true"
    assert "found `x`" in page.text("#notice")
    assert "0.726115" in page.outcome
    page.go(-1)
    assert (page.value("W1[2,1]"), page.text("#notice")) == ("0.5", "")
    page.go(-1)  # all of a number's keystrokes are one step
    assert (page.value("W1[1,1]"), "0.802184" in page.outcome) == ("0.3", True)
    page.go(1)
    page.click("[aria-label='Add one sample']")
    page.click("#tabs [value=lesson]")

    page.open("#" + page.window.current_url.partition("#")[2])
    assert "1×(-0.125) + 2×0.5 + 0.1" in page.text("#results")
    for sample, working in [("2", "0×(-0.125) + 0×0.5"), ("1", "1×(-0.125) + 2×0.5")]:
        Select(page.one("#sample")).select_by_value(sample)
        page.settle()
        assert working in page.one("#results").text
    ActionChains(page.window).move_to_element(page.one(".neuron[tabindex]")).perform()
    page.until(lambda: "Column 1 of W1: -0.125, 0.5" in page.one("#readout").text)
    assert [each.get_property("value") for each in page.all("#editor .lit input")] == [
        "1",
        "2",
        "-0.125",
        "0.5",
        "0.1",
    ]


def test_answers_are_marked_helped_and_stored(page):
    page.start("two-three-one")
    page.click("#tabs [value=answers]")
    assert "0.657" not in page.text("#results") + page.text("#figure")
    page.type("Z1[1,1]", "0.28\n0.47\n0.25 + 0.16 + 0.1 = 0,51\n0.5695\n0.6154\n")
    marks = [
        each.get_attribute("class").replace("lit", "").strip() for each in page.all("#results td:has(input)")
    ]
    assert marks[:6] == ["good", "bad", "good", "good", "fair", ""]
    assert "neuron 2's bias was left out" in page.text("#coach")
    page.press("?")
    assert ("e-0.51" in page.text("#coach"), "0.6248" in page.text("#coach")) == (True, False)
    page.press("?")
    assert "0.624806" in page.text("#coach")

    first, address = page.window.current_window_handle, page.window.current_url
    page.window.switch_to.new_window()
    page.window.get(address)
    page.settle()
    page.paste("A1[1,2]", "0.6154\t0.6248")
    page.window.close()
    page.window.switch_to.window(first)
    page.until(lambda: "4 of 8 right" in page.text("#coach"))

    page.click("#tabs [value=write-up]")
    page.type("write-up", "z = 0.5×0.2 + 0.8×0.1 + 0.1 = 0.38\n")
    page.until(lambda: "is 0.28, not 0.38" in page.text("#report"))
    page.window.refresh()
    page.settle()
    assert "is 0.28, not 0.38" in page.text("#report")
    page.type("b2[1,1]", "0.20")  # the work goes along with a number that is corrected
    assert "is 0.28, not 0.38" in page.text("#report")
    page.click("#tabs [value=answers]")
    page.click("[data-edit=another]")
    assert (page.value("Z1[1,2]"), "0 of 8 right" in page.text("#coach")) == ("", True)
    page.go(-1)
    assert (page.value("Z1[1,2]"), "4 of 8 right" in page.text("#coach")) == ("0.47", True)


def test_back_keeps_newer_answers_and_wins_over_an_edit_on_its_way(page):
    page.click("#tabs [value=answers]")
    page.type("b1[1,1]", "0")
    page.paste("Z1[1,1]", "11\n-11\n")
    page.go(-1)
    assert (page.value("b1[1,1]"), page.value("Z1[2,1]"), page.value("Z1[1,2]")) == ("-1", "-11", "")
    page.type("X[1,1]", "5")
    script = "arguments[0].value = 7; arguments[0].dispatchEvent(new Event('input', {bubbles: true}))"
    page.window.execute_script(f"{script}; history.back()", page.box("X[1,2]"))
    page.until(lambda: page.value("X[1,2]") == "2")
    page.settle()
    shown = page.value("X[1,1]")
    page.window.refresh()
    page.settle()
    assert (page.value("X[1,1]"), page.value("X[1,2]")) == (shown, "2")


def test_a_broken_or_huge_link_and_text_that_looks_like_code(page):
    attack = "<img src=x onerror=document.title=1>"
    page.type("description", attack)
    page.type("X[1,1]", attack)
    link = page.window.current_url.partition("#")[2]
    for fragment, said in [
        (link[:-9], "link is damaged"),
        ("1." + "A" * 200_000, "over the limit"),
        (link, "<img"),
    ]:
        page.window.execute_script("location.hash = arguments[0]", fragment)
        page.until(lambda said=said: said in page.text("#notice"))
    assert (page.value("description"), page.all("img")) == (attack, [])
    addresses = page.window.execute_script(
        "return performance.getEntriesByType('resource').map((e) => e.name)"
    )
    assert all(each.startswith(page.address) for each in addresses)


def test_the_site_shows_results_and_takes_edits_before_python_has_loaded(browser, host):
    page = Page(browser[0], host.address.replace("127.0.0.1", "localhost"), None)
    host.gate.clear()
    try:
        page.window.get(page.address)
        assert (page.one("#loading").is_displayed(), "0.731049" in page.outcome) == (True, True)
        page.window.execute_script("arguments[0].focus()", page.box("b2[1,1]"))
        ActionChains(page.window).send_keys("-2").perform()
    finally:
        host.gate.set()
    page.settle()
    assert (page.one("#loading").is_displayed(), "0.499988" in page.outcome) == (False, True)


def test_a_site_that_lacks_a_file_says_so(browser, tmp_path, host):
    with hosted(Path(host.RequestHandlerClass.keywords["directory"], "week3")) as broken:
        broken.missing = (".wasm",)
        page = Page(browser[0], broken.address, None)
        page.open()
        assert "pyodide.asm.wasm is missing" in page.text("#notice")


def test_a_small_network_fits_one_screen_and_a_phone(server):
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(server)
        for part in ("#editor", ".strip", "#outcomes"):
            box = page.locator(part).bounding_box()
            assert box["y"] + box["height"] <= 720
        page.set_viewport_size({"width": 375, "height": 667})
        for view in ("tables", "lesson", "answers", "write-up"):
            page.click(f"#tabs [value={view}]")
            page.wait_for_selector(f"#results .{view}")
            cut = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
            assert page.locator("html, .scroll").evaluate_all(cut) == 0
