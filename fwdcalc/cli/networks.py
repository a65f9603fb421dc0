"""The commands that find, make, examine and convert networks."""

from pathlib import Path
from typing import Annotated

import typer

import fwdcalc
from fwdcalc.cli import options
from fwdcalc.cli.options import keywords, option
from fwdcalc.cli.streams import emit, standard_input, tell
from fwdcalc.core.initialisers import Initialiser
from fwdcalc.core.notation import WeightRows
from fwdcalc.read.examples import example_names

_MODEL = "An .onnx, .keras, .h5, .safetensors, .npz or .pt file; or text: .py, .ipynb, .m, .tex, .txt or -."
_EXECUTE = "Run the script or notebook, with your own rights, and follow its forward pass."
_EXAMPLE = typer.Argument(metavar="[NAME]", help="The example to print.", autocompletion=example_names)
_CODE, _BARE = "For code", "For a file of weights alone"


def examples(name: Annotated[str | None, _EXAMPLE] = None) -> None:
    """List the bundled networks, or print one to start from.

    Example: fwdcalc examples xor > mine.yaml
    """
    emit(fwdcalc.examples(name))


def new(
    context: typer.Context,
    sizes: Annotated[str, options.SIZES],
    activation: Annotated[str, option("--activation", "NAMES", "For each layer, or for all.")] = "sigmoid",
    init: Annotated[Initialiser, option("--init", "HOW", "hand (tenths), xavier, kaiming, zeros.")] = "hand",
    seed: Annotated[int, option("--seed", "N", "The same seed gives the same numbers.")] = 0,
    notation: options.NotationName = None,
    output: options.File = None,
    force: options.Force = False,
) -> None:
    """Make a network file to start from.

    Example: fwdcalc new 2-3-2 --activation relu,softmax --output mine.yaml
    """
    emit(fwdcalc.new(**context.params), output)


def inspect(
    context: typer.Context,
    net: options.NetworkName = None,
    precision: options.Precision = None,
    format: Annotated[str | None, option("--format", "FORMAT", "table or json.")] = None,
    output: options.OutputFile = None,
    inputs: options.InputRows = None,
    columns: options.Columns = None,
    drop: options.Drop = None,
    samples_in: options.SampleLayout = None,
    notation: options.NotationName = None,
    set: options.Set = None,
    loss: options.LossName = None,
    targets: options.TargetsText = None,
) -> None:
    """Show a network's shapes and statistics, and what looks unhealthy.

    Example: fwdcalc inspect saturated
    """
    emit(fwdcalc.inspect(**keywords(context)), output)


def import_model(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help=_MODEL)],
    output: options.File = None,
    force: options.Force = False,
    notation: options.NotationName = None,
    execute: Annotated[bool, option("--execute", None, _EXECUTE, _CODE)] = False,
    weights_only: Annotated[
        bool, option("--weights-only", None, "Take its matrices, and run nothing.", _CODE)
    ] = False,
    activation: Annotated[
        str | None, option("--activation", "NAMES", "One for each layer: leaky_relu:0.2,softmax.", _BARE)
    ] = None,
    weight_rows: Annotated[
        WeightRows | None, option("--weight-rows", "WHAT", "inputs or neurons.", _BARE)
    ] = None,
    order: Annotated[str | None, option("--order", "NAMES", "The layers in order: fc1,fc2.", _BARE)] = None,
    epsilon: Annotated[float | None, option("--epsilon", "EPS", "The batch norms' eps.", _BARE)] = None,
) -> None:
    """Turn a PyTorch, Keras or scikit-learn model, a script or pasted weights into a network file.

    Example: fwdcalc import model.onnx --output net.yaml
    """
    context.params["model"] = standard_input() if model == Path("-") else model
    result = fwdcalc.import_model(**context.params)
    emit(result, output)
    for remark in result.remarks:
        tell(remark)


def export(
    context: typer.Context,
    net: options.NetworkName = None,
    to: Annotated[str, option("--to", "LIBRARY", "numpy or torch.")] = "numpy",
    output: options.File = None,
    force: options.Force = False,
    inputs: options.InputRows = None,
    columns: options.Columns = None,
    drop: options.Drop = None,
    samples_in: options.SampleLayout = None,
    notation: options.NotationName = None,
    set: options.Set = None,
    loss: options.LossName = None,
    targets: options.TargetsText = None,
    backward: options.BackwardFlag = False,
    learning_rate: options.LearningRate = None,
) -> None:
    """Write the pass as a NumPy or PyTorch script that stands by itself.

    Example: fwdcalc export two-layer --to torch --output two_layer.py
    """
    emit(fwdcalc.export(**keywords(context)), output)
