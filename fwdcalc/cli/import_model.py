"""`fwdcalc import`."""

from pathlib import Path
from typing import Annotated

import typer

from fwdcalc.api.import_model import import_model
from fwdcalc.cli import options
from fwdcalc.cli.options import option
from fwdcalc.cli.streams import emit, standard_input, tell
from fwdcalc.core.notation import WeightRows

_MODEL = "An .onnx, .keras, .h5, .safetensors, .npz or .pt file; or text: .py, .m, .tex, .txt or -."
_BARE = "For a file of weights alone"


def command(
    context: typer.Context,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help=_MODEL)],
    output: options.File = None,
    force: options.Force = False,
    notation: options.NotationName = None,
    activation: Annotated[
        str | None, option("--activation", "NAMES", "One for each layer: leaky_relu:0.2,softmax.", _BARE)
    ] = None,
    weight_rows: Annotated[
        WeightRows | None, option("--weight-rows", "WHAT", "inputs or neurons.", _BARE)
    ] = None,
    order: Annotated[
        str | None, option("--order", "NAMES", "The layers, first to last: fc1,fc2.", _BARE)
    ] = None,
    epsilon: Annotated[
        float | None, option("--epsilon", "EPS", "The batch normalisations' eps.", _BARE)
    ] = None,
) -> None:
    """Turn a PyTorch, Keras or scikit-learn model, or pasted weights, into a network file.

    Example: fwdcalc import model.onnx --output net.yaml
    """
    context.params["model"] = standard_input() if model == Path("-") else model
    result = import_model(**context.params)
    emit(result, output)
    for remark in result.remarks:
        tell(remark)
