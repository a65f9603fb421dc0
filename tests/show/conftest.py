import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])


@pytest.fixture
def open_file(browser):
    """Opens a file in a fresh profile, and at the end checks that it made no request and no complaint."""
    complaints, pages = [], []

    def open_file(path, script="", **settings):
        page = browser.new_page(**settings)
        pages.append(page)
        page.add_init_script(script)
        page.on("console", complaints.append)
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: request.is_navigation_request() or complaints.append(request.url))
        page.goto(Path(path).resolve().as_uri())
        return page

    yield open_file
    for page in pages:
        page.close()
    assert complaints == []


@pytest.fixture
def printed():
    """The text on each sheet of paper, when a page is printed."""
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")

    def printed(page, paper="A4"):
        page.pdf(path="printed.pdf", format=paper)
        return subprocess.check_output(["pdftotext", "-layout", "printed.pdf", "-"], text=True).split("\f")[
            :-1
        ]

    return printed
