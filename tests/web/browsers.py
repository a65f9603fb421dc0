"""Both ways of hosting the page, and both browsers, for the tests and the benchmark."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}


@contextmanager
def served(*arguments):
    command = [sys.executable, "-m", "fwdcalc", "web", "--no-browser", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def build_site(folder):
    subprocess.run([sys.executable, "-m", "fwdcalc", "web", "-o", folder], check=True, capture_output=True)


class Host(SimpleHTTPRequestHandler):
    """Any static host. It waits at the `gate` to send Python, and has lost what is `missing`."""

    def do_GET(self):
        if "/python/" in self.path:
            self.server.gate.wait()
        if self.path.endswith(self.server.missing):
            return self.send_error(404)
        return super().do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def hosted(folder):
    """The site is in a folder of the host, and not at its root."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=folder.parent)) as host:
        host.gate, host.missing = threading.Event(), ()
        host.gate.set()
        host.address = f"http://127.0.0.1:{host.server_port}/{folder.name}/"
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


def launch(name, downloads):
    from selenium import webdriver

    browser, driver = map(shutil.which, PROGRAMS[name])
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        start, service = webdriver.Firefox, webdriver.FirefoxService(driver)
    else:
        options = webdriver.ChromeOptions()
        for flag in ("--headless", "--disable-background-networking", "--disable-component-update"):
            options.add_argument(flag)
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        start, service = webdriver.Chrome, webdriver.ChromeService(driver)
    options.binary_location = browser
    window = start(options, service)
    window.set_window_size(1400, 1000)
    return window
