import html
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ODD = "<img src=x> 50% #1_$ -- \\input{x} *a* [b](c) `d`"


def odd_network(write, name):
    return write(
        "n.yaml",
        f"name: '{name}'\nfeatures: ['{name}', b]\nclasses: [c, '{name}']\nnormalize: {{divide: 2}}\n"
        f"inputs: [1, 2]\nlayers: [{{name: '{name}', W: [1, 2], activation: sigmoid}}]",
    )


def typeset(engine):
    """The text of page.tex, once set."""
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"{engine} and pdftotext are not installed")
    log = subprocess.run(
        [engine, "-halt-on-error", "page.tex"], capture_output=True, text=True, errors="replace"
    )
    assert log.returncode == 0, log.stdout[-800:]
    assert "Overfull" not in log.stdout
    return subprocess.check_output(["pdftotext", "page.pdf", "-"], text=True)


def test_markdown_has_real_mathematics(cli):
    text = cli("explain two-three-one --format markdown").out
    assert r"z &= 0.5 \times 0.2 + 0.8 \times 0.1 + 0.1 = 0.1 + 0.08 + 0.1 = 0.28" in text
    assert "\\begin{bmatrix}\n0.2 & 0.3 & 0.5 \\\\\n0.1 & 0.4 & 0.2\n\\end{bmatrix}" in text


@pytest.mark.parametrize("name", [ODD, "温度"])
def test_names_stay_text_in_markdown_and_html(cli, write, name):
    markdown = cli("explain --format markdown", odd_network(write, name)).out
    assert not any(name[:2] in block for block in markdown.split("\n$$\n")[1::2])
    for page in (MarkdownIt().enable("table").render(markdown), cli("explain n.yaml --format html").out):
        assert "<img" not in page
        assert html.unescape(re.sub(r"<[^>]*>", "", page)).count(name) >= 4


@pytest.mark.parametrize(("name", "engine"), [(ODD, "pdflatex"), ("温度", "xelatex")])
def test_names_stay_text_in_latex(cli, write, name, engine):
    cli("explain -o page.tex", odd_network(write, name))
    assert name.replace(" ", "") in re.sub(r"\s", "", typeset(engine))


@pytest.mark.parametrize(
    ("line", "number"),
    [
        ("two-layer", "0.599022"),
        ("softmax", "0.910752"),
        ("mnist --sample 8", "0.974287"),
        ("saturated -p 12", "2.4526"),
    ],
)
def test_latex_compiles_and_stays_on_the_page(cli, line, number):
    assert cli(f"explain {line} -o page.tex").status == 0
    assert number in typeset("pdflatex")


def test_latex_of_every_activation_and_of_a_large_layer(cli):
    names = "sigmoid,tanh,leaky_relu,elu,selu,gelu,gelu_tanh,silu,softplus,softsign,hard_sigmoid,hard_swish"
    cli(f"new 35-14-{'1-' * 12}2 --activation {names},log_softmax,sign -o n.yaml")
    cli("explain n.yaml --full -o page.tex")
    assert "Layer 14" in typeset("pdflatex")


def test_html_refers_to_nothing_outside_itself(cli):
    cli("explain mnist -o page.html")
    assert re.findall(r'(?:src|href)="(.*?)"|url\(|@import', Path("page.html").read_text()) == ["data:,"]
