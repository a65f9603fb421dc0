"""Runs what the README and the docs show.

A `console` block must print what it shows, where `...` stands for any text. A `python` block must
run. A `yaml` block is saved under the name in its first line.
"""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from fwdcalc.core.activations import CATALOGUE as ACTIVATIONS
from fwdcalc.core.findings import CHECKS
from fwdcalc.marking.mistakes import KINDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PRELUDE = f"""exec 2>&1
python3() {{ '{sys.executable}' "$@"; }}
fwdcalc() {{ python3 -m fwdcalc "$@"; }}
"""


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", page.read_text(encoding="utf-8"))


def transcript(block):
    """What a terminal would show if the block's commands were typed into it."""
    commands = re.findall(r"(?m)^\$ (.*)", block)
    script = "".join(f"cat <<'TYPED'\n$ {command}\nTYPED\n{command}\n" for command in commands)
    environment = os.environ | {"PYTHONUTF8": "1"}
    return subprocess.run(
        ["bash", "-c", PRELUDE + script], capture_output=True, encoding="utf-8", env=environment
    ).stdout


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(console|python)", page.read_text(encoding="utf-8"))],
    ids=lambda page: page.name,
)
def test_examples(page):
    code = "".join(text for kind, text in blocks(page) if kind == "python")
    for library in re.findall(r"(?m)^(?:import|from) (\w+)", code) + ["onnxscript"] * ("torch.onnx" in code):
        if not find_spec(library):
            pytest.skip(f"{library} is not installed")
    for kind, text in blocks(page):
        if kind == "yaml":
            Path(text.splitlines()[0].removeprefix("# ")).write_text(text, encoding="utf-8")
        elif kind == "python":
            subprocess.run(
                [sys.executable, "-c", text], check=True, env=os.environ | {"KERAS_BACKEND": "torch"}
            )
        elif kind == "console":
            shown = transcript(text)
            assert re.fullmatch(re.escape(text).replace(r"\.\.\.", ".*"), shown), shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("network-file", [activation.name for activation in ACTIVATIONS]),
        ("marking", [mistake.id for mistake in KINDS if mistake.has_id]),
        ("commands", [check.__name__.replace("_", "-") for check in CHECKS]),
    ],
)
def test_the_catalogues_are_complete(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    assert [name for name in names if f"\n| `{name}`" not in text] == []


def test_the_architecture_names_real_files():
    paths = re.findall(
        r"`([\w/]+(?:/|\.py))`", (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    )
    assert len(paths) > 50
    assert [path for path in paths if not (ROOT / "fwdcalc" / path).exists()] == []
