"""`fwdcalc examples`."""

from typing import Annotated

import typer

from fwdcalc.cli.streams import say, show, tell
from fwdcalc.read.examples import example_names, example_path, sheet_names
from fwdcalc.read.network import read_network
from fwdcalc.show.pages.examples import examples_page


def command(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="The example to print.", autocompletion=example_names),
    ] = None,
) -> None:
    """List the bundled networks, or print one to start from.

    Example: fwdcalc examples xor > mine.yaml
    """
    if name is None:
        show(
            examples_page([read_network(str(example_path(each))) for each in example_names()], sheet_names())
        )
        return
    path = example_path(name)
    text = path.read_text(encoding="utf-8")
    say(text)
    if "{file:" in text:
        tell(f"note: a copy of this network needs the files that it names, from {path.parent}")
