"""The arguments and options that several commands share. Each is also a keyword of the library."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from fwdcalc.cli.streams import PROGRESS, standard_input
from fwdcalc.core.notation import SamplesIn
from fwdcalc.read.examples import example_names

Command = Callable[..., None]


def option(names: str, metavar: str | None, help: str, group: str | None = None) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=help, rich_help_panel=group)


def complete_network(incomplete: str) -> list[str]:
    folder = incomplete[: incomplete.rfind("/") + 1]
    files = [folder + path.name + "/" * path.is_dir() for path in Path(folder).glob("*")]
    return [name for name in (*example_names(), *files) if name.startswith(incomplete)]


Net = Annotated[
    str | None,
    typer.Argument(
        metavar="NET",
        help="A network file, or the name of a bundled example.",
        autocompletion=complete_network,
    ),
]
SIZES = typer.Argument(metavar="SIZES", help="The number of inputs, then of each layer's neurons: 2-3-1.")
Sizes = Annotated[str, SIZES]
Precision = Annotated[int | None, option("--precision -p", "N", "Decimals to show.")]
Loop = Annotated[bool, option("--loop", None, "Recompute every value neuron by neuron, and compare.")]
Full = Annotated[bool, option("--full", None, "Leave nothing out, however large.")]
Sample = Annotated[int | None, option("--sample", "N", "Only this sample.")]
Neuron = Annotated[int | None, option("--neuron", "N", "Only this neuron.")]
Output = Annotated[
    Path | None, option("--output -o", "FILE", "Write to a file; its suffix picks the format.")
]
File = Annotated[Path | None, option("--output -o", "FILE", "Write to a file.")]
Force = Annotated[bool, option("--force", None, "Replace files that exist.")]
Activations = Annotated[
    str, option("--activation", "NAMES", "One for each layer, as in relu,softmax; or one for all.")
]
Seed = Annotated[int, option("--seed", "N", "The same seed gives the same numbers.")]

_ROWS, _RULES, _BOOK, _LOSS = "Input rows", "Marking rules", "Your book, and what if", "Loss"
NOTATION_HELP = "XW is X @ W, WX is W @ X, XWt is X @ W.T, and WtX is W.T @ X."
NotationName = Annotated[
    str | None,
    option("--notation", "FORM", NOTATION_HELP, _BOOK),
]
REQUIRE = option(
    "--require",
    "WHAT",
    "What must be there, and scores: finished, given, output, or all (every Z and A).",
    _RULES,
)


def input_rows(
    inputs: Annotated[
        list[str] | None,
        option(
            "--input -i",
            "ROWS",
            "Numbers such as '1,2;3,4'; a CSV, JSON, .npy or picture file; or - for stdin. Repeat for more.",
            _ROWS,
        ),
    ] = None,
    columns: Annotated[
        str | None,
        option("--columns", "NAMES", "The columns to read, by name or number: length,grams.", _ROWS),
    ] = None,
    drop: Annotated[
        list[str] | None, option("--drop", "NAME", "Leave out a column, by name or number.", _ROWS)
    ] = None,
    samples_in: Annotated[
        SamplesIn | None,
        option("--samples-in", "WHERE", "rows or columns; overrides the network file.", _ROWS),
    ] = None,
) -> dict[str, Any]:
    sources = [standard_input() if each == "-" else each for each in inputs] if inputs else None
    return {
        "inputs": sources,
        "columns": columns,
        "drop": drop,
        "samples_in": samples_in,
        "progress": PROGRESS,
    }


def network_changes(
    notation: NotationName = None,
    set: Annotated[
        list[str] | None,
        option(
            "--set",
            "NAME=VALUE",
            "Change W1, b1, the activation g1, or one number: 'W1[2,1]=0'. With no NET, these make one.",
            _BOOK,
        ),
    ] = None,
) -> dict[str, Any]:
    return {"notation": notation, "set": set}


def loss_step(
    loss: Annotated[
        str | None,
        option("--loss", "NAME", "mse, mae, sse, half_sse, cross_entropy or binary_cross_entropy.", _LOSS),
    ] = None,
    targets: Annotated[
        str | None,
        option("--targets", "ROWS", "What the output should be: numbers, classes, or a file.", _LOSS),
    ] = None,
) -> dict[str, Any]:
    return {"loss": loss, "targets": targets}


def marking_rules(
    min_decimals: Annotated[
        int, option("--min-decimals", "N", "The fewest decimals that anyone may keep.", _RULES)
    ] = 2,
    tolerance: Annotated[
        str | None, option("--tolerance", "T", "Also accept anything within T.", _RULES)
    ] = None,
    strict: Annotated[
        bool, option("--strict", None, "Accept only the true value, correctly rounded.", _RULES)
    ] = False,
    hide_answers: Annotated[
        bool, option("--hide-answers", None, "Keep the true values out of the report.")
    ] = False,
) -> dict[str, Any]:
    return {
        "min_decimals": min_decimals,
        "tolerance": tolerance,
        "strict": strict,
        "hide_answers": hide_answers,
    }


def takes(*groups: Callable[..., dict[str, Any]]) -> Callable[[Command], Command]:
    """Give a command the options of these groups too. It receives what they return, as `**shared`."""

    def decorate(command: Command) -> Command:
        shared = [inspect.signature(group).parameters for group in groups]
        *own, _ = inspect.signature(command).parameters.values()

        def with_groups(**given: Any) -> None:
            for group, parameters in zip(groups, shared, strict=True):
                given.update(group(**{name: given.pop(name) for name in parameters}))
            command(**given)

        parameters = [*own, *(each for group in shared for each in group.values())]
        with_groups.__doc__ = command.__doc__
        with_groups.__annotations__ = {each.name: each.annotation for each in parameters}
        with_groups.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return with_groups

    return decorate
