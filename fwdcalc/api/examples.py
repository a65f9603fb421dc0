"""`examples`: the networks that ship with fwdcalc."""

from dataclasses import dataclass

from fwdcalc.api.load import load
from fwdcalc.api.result import Result, Text
from fwdcalc.core.network import Network
from fwdcalc.errors import note
from fwdcalc.read.examples import example_names, example_path, sheet_names
from fwdcalc.show.document import Document
from fwdcalc.show.pages.examples import examples_page


@dataclass(frozen=True, eq=False, repr=False)
class Examples(Result):
    networks: tuple[Network, ...]

    def page(self) -> Document:
        return examples_page(self.networks, sheet_names())


def example_networks() -> tuple[Network, ...]:
    return tuple(load(example_path(name)) for name in example_names())


def examples(name: str | None = None) -> Examples | Text:
    """List the bundled networks, or give the text of one."""
    if name is None:
        return Examples(example_networks())
    path = example_path(name)
    if path.stem in example_names() and len(load(path).files) > 1:
        note(f"a copy of this network needs the files that it names, from {path.parent}")
    return Text(path.read_text(encoding="utf-8"))
