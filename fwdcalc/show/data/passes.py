"""A whole pass as JSON, and the CSV and JSON text that other results are written in."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from fwdcalc.core.activations import Activation
from fwdcalc.core.steps import LOSS, PARAMETERS, STEPS, A, Quantity
from fwdcalc.core.totals import Totals
from fwdcalc.core.trace import LayerTrace, Trace
from fwdcalc.show.text import printable

FORMAT = 1  # of every JSON document


def csv_rows(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text stays text."""
    import csv

    text = io.StringIO()
    safe = ([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(safe)
    return text.getvalue()


def _as_text(text: str) -> str:
    """A CSV cell that no spreadsheet will run as a formula."""
    text = printable(text)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"[-+][0-9.]+", text)
    return f"'{text}" if is_formula else text


def json_text(document: object) -> str:
    import json

    return json.dumps(document, allow_nan=False) + "\n"


def trace_json(trace: Trace, totals: Totals) -> dict[str, Any]:
    document = {
        "format": FORMAT,
        "network": trace.network.name,
        "X": (trace.X + 0.0).tolist(),  # -0 + 0 is 0
        "layers": (layers := [_layer_json(traced) for traced in trace.layers]),
        "output": layers[-1][A.name],
    }
    if loss := trace.network.loss if trace.has_loss else None:
        about = {"name": loss.name, "reduction": loss.reduction, "targets": trace.targets.tolist()}
        document["loss"] = {**about, "samples": (trace.losses + 0.0).tolist(), "value": totals.loss}
    if trace.backward:
        document["backward"] = _backward_json(trace)
    if (loop := totals.loop) is not None:
        document["loop"] = {"agrees": loop.agrees, "max_difference": loop.max_difference}
    return document


def _backward_json(trace: Trace) -> dict[str, Any]:
    from fwdcalc.core.gradients import DA, DB, DW, DX, DZ, NEW, new

    def values(quantity: Quantity) -> Any:
        matrix = trace.value(quantity) + 0.0
        return (matrix if len(quantity.step.axes) == 2 else matrix[0]).tolist()

    rate = trace.network.backward.learning_rate
    steps = [DA, DZ, DW, DB, *(NEW[each] for each in PARAMETERS if rate)]
    layers = [{step.name: values(Quantity(step, n)) for step in steps} for n in trace.network.numbers]
    update = {"learning_rate": rate, "loss_new": trace.value(new(LOSS)).item()} if rate else {}
    return {"layers": layers, "dX": values(DX), **update}


def activation_json(activation: Activation) -> dict[str, Any]:
    formula = {"formula": activation.formula} if activation.is_own else {}
    return {"activation": activation.name, **activation.settings, **formula}


def _layer_json(traced: LayerTrace) -> dict[str, Any]:
    layer, arrays = traced.layer, {each.name: getattr(traced, each.name) for each in (*PARAMETERS, *STEPS)}
    return {
        "name": layer.name or None,
        **activation_json(layer.activation),
        **{name: (values + 0.0).tolist() for name, values in arrays.items()},
        "shapes": {name: list(values.shape) for name, values in arrays.items()},
    }
