import io
import re

import numpy as np
import pytest

from fwdcalc.show.document import Paragraph
from fwdcalc.show.formats.terminal import render

WIDE = [-111.123456 - column for column in range(8)]


@pytest.mark.parametrize("width", [20, 40, 80, 140])
def test_no_digit_is_cropped_at_any_width(cli, write, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    page = cli("run -i 1", write("n.yaml", f"layers: [{{W: [{WIDE}]}}]")).out
    assert all(page.count(f"{value:.6f}") == 4 for value in WIDE)  # in W, XW, Z and A


@pytest.mark.parametrize("width", [80, 140])
@pytest.mark.parametrize(
    "line",
    [
        "run mnist",
        "explain mnist",
        "explain softmax",
        "inspect saturated",
        "examples",
        "check two-three-one homework",
    ],
)
def test_pages_fit_their_terminal(cli, monkeypatch, line, width):
    monkeypatch.setenv("COLUMNS", str(width))
    assert max(map(len, cli(line).out.splitlines())) <= width


def test_run_shows_every_step_with_its_shape(cli):
    page = cli("run two-layer --loop").out
    for caption in (
        "X @ W1  (3, 2) @ (2, 4) → (3, 4)",
        "b1 broadcast  (4,) → (3, 4)",
        "A2 = sigmoid(Z2)  (3, 2)",
    ):
        assert caption in page
    assert "Shapes: (3, 2) → (3, 4) → (3, 2)\nLoop check: all 36 values agree" in page


def test_noise_and_negative_zero_never_show(cli):
    page = cli("run sum.yaml -i '0.1,0.02;-0.3,0.03;-0.0,0' -p 20").out
    assert set(re.findall(r"-?0\.\d+", page.partition("Z1")[2])) == {"0.3", "0.0"}


def test_a_huge_input_shows_its_edges(cli):
    np.save("x.npy", np.arange(10_000.0).reshape(-1, 2))
    page = cli("run softmax -i x.npy").out
    assert set(re.findall(r"sample (\d+)", page)) == {"1", "2", "3", "4999", "5000"}
    assert "(5000, 3)" in page
    assert "--full" in page


def test_names_stay_text(cli, write):
    write("n.yaml", "name: \"[/x] \\e[31m\"\nfeatures: ['w[i]', 温度]\nlayers: [{W: [1, 2]}]")
    page = cli("run n.yaml -i 1,2").out
    assert all(name in page for name in ("[/x] \\x1b[31m", "w[i]", "温度"))


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "gbk"])
@pytest.mark.parametrize("line", ["explain softmax", "inspect mnist", "check two-three-one homework"])
def test_other_encodings(cli, line, encoding):
    result = cli(line, encoding=encoding)
    assert result.out
    assert "\\u" not in result.out


def test_colour_obeys_the_environment(cli, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[32m" in cli("run xor --loop").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert not re.search(r"\x1b\[[\d;]*3\dm", cli("run xor --loop").out)


def test_chinese_wraps_at_the_terminals_width(cli, write):
    description = "这是一个用来演示前向传播的小网络，" * 8
    lines = (
        cli("run -i 1", write("n.yaml", f"description: {description}\nlayers: [{{W: [1]}}]"))
        .out.split("\n\n")[0]
        .splitlines()[1:]
    )
    assert "".join(lines) == description
    assert {len(line) for line in lines[:-1]} <= {39, 40}  # each is two columns wide
    assert not any(line.startswith("，") for line in lines)


def test_the_classic_windows_console_gets_no_colour_codes(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    calls = []
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: True)
    monkeypatch.setattr(
        "rich.console.Console._write_buffer", lambda console: calls.append(list(console._buffer))
    )
    assert render([Paragraph("Passed", "good")], Terminal()) == ""  # Rich has written it, in its own way
    assert calls[0][0].text == "Passed"
