"""The arguments and options that several commands share. Each is also a keyword of the library."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fwdcalc.cli.streams import PROGRESS, standard_input
from fwdcalc.core.notation import SamplesIn
from fwdcalc.read.examples import example_names


def option(names: str, metavar: str | None, help: str, group: str | None = None) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=help, rich_help_panel=group)


def network_argument(help: str, metavar: str = "NET") -> Any:
    return typer.Argument(metavar=metavar, help=help, autocompletion=complete_network)


def complete_network(incomplete: str) -> list[str]:
    folder = incomplete[: incomplete.rfind("/") + 1]
    files = [folder + path.name + "/" * path.is_dir() for path in Path(folder).glob("*")]
    return [name for name in (*example_names(), *files) if name.startswith(incomplete)]


def keywords(context: typer.Context) -> dict[str, Any]:
    """The parameters of a command that reads inputs, as its function in the library takes them."""
    inputs = [standard_input() if each == "-" else each for each in context.params["inputs"] or ()]
    return context.params | {"inputs": inputs or None, "progress": PROGRESS}


NetworkName = Annotated[
    str | None, network_argument("A network file, a model such as net.onnx, or an example's name.")
]
SIZES = typer.Argument(metavar="SIZES", help="The number of inputs, then of each layer's neurons: 2-3-1.")
Precision = Annotated[int | None, option("--precision -p", "N", "Decimals to show.")]
Loop = Annotated[bool, option("--loop", None, "Recompute every value neuron by neuron, and compare.")]
Full = Annotated[bool, option("--full", None, "Leave nothing out, however large.")]
SampleNumber = Annotated[int | None, option("--sample", "N", "Only this sample.")]
NeuronNumber = Annotated[int | None, option("--neuron", "N", "Only this neuron.")]
OutputFile = Annotated[Path | None, option("--output -o", "FILE", "Write to a file, in its suffix's format.")]
File = Annotated[Path | None, option("--output -o", "FILE", "Write to a file.")]
Force = Annotated[bool, option("--force", None, "Replace files that exist.")]

_ROWS = "Input rows"
_INPUT = "Numbers such as '1,2;3,4'; a CSV, JSON, .npy or picture file; or - for stdin. Repeat for more."
InputRows = Annotated[list[str] | None, option("--input -i", "ROWS", _INPUT, _ROWS)]
Columns = Annotated[str | None, option("--columns", "NAMES", "Those to read, by name or number: 2,3.", _ROWS)]
Drop = Annotated[list[str] | None, option("--drop", "NAME", "Leave out a column, by name or number.", _ROWS)]
SampleLayout = Annotated[SamplesIn | None, option("--samples-in", "WHERE", "rows or columns.", _ROWS)]

_BOOK = "Your book, and what if"
NOTATION_HELP = "XW is X @ W, WX is W @ X, XWt is X @ W.T, and WtX is W.T @ X."
_SET = "Change W1, b1, the activation g1, or one number: 'W1[2,1]=0'. With no NET, these make one."
NotationName = Annotated[str | None, option("--notation", "FORM", NOTATION_HELP, _BOOK)]
Set = Annotated[list[str] | None, option("--set", "NAME=VALUE", _SET, _BOOK)]

_LOSSES = "mse, mae, sse, half_sse, cross_entropy or binary_cross_entropy."
_TARGETS = "What the output should be: numbers, classes, or a file."
LossName = Annotated[str | None, option("--loss", "NAME", _LOSSES, "Loss")]
TargetsText = Annotated[str | None, option("--targets", "ROWS", _TARGETS, "Loss")]

_BACK = "One step back"
_RATE = "Also take one step of gradient descent, at this rate."
BackwardFlag = Annotated[bool, option("--backward", None, "Go on to the gradients.", _BACK)]
LearningRate = Annotated[float | None, option("--learning-rate", "R", _RATE, _BACK)]
