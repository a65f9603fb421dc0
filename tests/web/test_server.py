import json
import re
import socket
from http.client import HTTPConnection

import pytest

from fwdcalc.web import site
from tests.web.browsers import served


@pytest.fixture(scope="module")
def port():
    with served("xor") as address:
        yield int(re.fullmatch(r"http://127\.0\.0\.1:(\d+)/", address)[1])


def ask(port, method="GET", path="/", body=None, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
    response = connection.getresponse()
    return response.status, response.read().decode()


@pytest.fixture(scope="module")
def settings(port):
    return json.loads(re.search('data-settings="([^"]*)"', ask(port)[1])[1].replace("&quot;", '"'))


def test_it_starts_from_the_network_named(port, settings):
    body = json.dumps({"link": settings["first"]["link"]})
    for host in (f"127.0.0.1:{port}", f"localhost:{port}"):
        status, reply = ask(
            port, "POST", "/bridge", body, X_Token=settings["token"], Host=host, Origin=f"http://{host}"
        )
        assert (status, json.loads(reply)["name"]) == (200, "xor")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused(port, settings, headers):
    assert ask(port, **headers)[0] == 403
    assert ask(port, "POST", "/bridge", "{}", X_Token=settings["token"], **headers)[0] == 403


@pytest.mark.parametrize("token", [{}, {"X_Token": "guess"}, {"X_Token": "é"}])
def test_the_bridge_needs_the_token(port, token):
    assert ask(port, "POST", "/bridge", "{}", **token)[0] == 403


@pytest.mark.parametrize("length", ["2000001", "-1", "many", "9" * 5000])
def test_a_large_body_is_refused_unread(port, settings, length):
    assert ask(port, "POST", "/bridge", X_Token=settings["token"], Content_Length=length)[0] == 413


@pytest.mark.parametrize("path", ["/sum.yaml", "/../server.py", "/%2e%2e/server.py", "/bridge", "/live.css"])
def test_only_its_own_files_are_served(port, path):
    assert ask(port, path=path)[0] == 404


def test_it_outlives_a_tab_that_closes(port):
    for _ in range(5):
        with socket.create_connection(("127.0.0.1", port)) as tab:
            tab.sendall(f"GET / HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n".encode() * 20)
    assert ask(port)[0] == 200


def test_what_the_command_refuses(cli, port):
    assert f"cannot use port {port}" in cli(f"web --no-browser --port {port}").refusal
    assert "20 inputs or neurons" in cli("web mnist").refusal
    assert "leave one of them out" in cli("web --port 1 -o site").refusal


def test_it_starts_from_a_file_that_has_more_to_be_filled_in(write):
    with served(write("n.yaml", "loss: mse\nlayers: [{W: [1, 2]}]")) as address:
        assert "Fill in the empty box" in ask(int(address.strip("/").rpartition(":")[2]))[1]


def test_a_download_with_another_hash_is_refused(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(site, "_run", lambda command, folder: (folder / "package.tgz").write_text("another"))
    assert "is not the file that it should be" in cli("web -o site").refusal
    assert not (tmp_path / "site").exists()
