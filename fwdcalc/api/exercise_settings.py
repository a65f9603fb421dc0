"""The settings of an exercise: the options given, over those that its folder remembers, over the defaults."""

import secrets
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fwdcalc.api.arguments import one_of, option_name, whole_number
from fwdcalc.api.backward import checked_rate
from fwdcalc.api.job import Job
from fwdcalc.api.load import Net
from fwdcalc.api.losses import loss_given
from fwdcalc.classroom.folder import LIKE, RECORD, Record, Settings, read_record, student_networks
from fwdcalc.core.activations import Activation
from fwdcalc.core.initialisers import usual_loss
from fwdcalc.core.loss import Loss
from fwdcalc.core.network import Backward, Network
from fwdcalc.core.notation import Notation, checked_symbols, notation_named
from fwdcalc.errors import InputError, Place, listed, note, placed
from fwdcalc.exporters.network_file import network_files
from fwdcalc.read.text.numbers import parse_number, plain
from fwdcalc.read.text.sizes import parse_activation, parse_activations, parse_sizes, split_activations
from fwdcalc.show.formats import SUFFIXES

MAX_EXERCISE_PARAMETERS = 500  # nobody works more by hand
_DRAWING = ("sizes", "activation", "like", "integers", "samples", "decimals", "seed")  # decide the numbers
_ASKED = ("loss", "backward", "learning_rate")  # and so do these, since no gradient may vanish


class Plan(NamedTuple):
    folder: Path
    force: bool
    settings: Settings
    like: Network | None
    earlier: Record | None  # of the folder as it stands
    changed: tuple[str, ...]  # the settings that differ from that record's

    @property
    def redraws(self) -> bool:
        return any(key in _DRAWING + _ASKED for key in self.changed)

    @property
    def changes_notation(self) -> bool:
        return "notation" in self.changed or "symbols" in self.changed

    @property
    def notation(self) -> Notation:
        return notation_named(self.settings.notation, checked_symbols(self.settings.symbols.split(",")))


def plan_exercise(folder: Path, options: dict[str, Any], like: Net | None, force: bool) -> Plan:
    """`options` has the fields of `Settings`, with None for those that were not given."""
    given = _checked({key: value for key, value in options.items() if value is not None})
    fresh = Settings(activation="relu" if given.get("integers") else "sigmoid", seed=secrets.randbits(128))
    earlier = read_record(folder) or _as_given(folder, fresh._replace(**given), given)
    before = earlier.settings if earlier else fresh
    if earlier:
        with placed(Place(str(folder / RECORD))):
            before = before._replace(**_checked(before._asdict()))

    template, is_new_like = _chosen_template(folder, like, before, given)
    if template is not None:
        given = _with_template(given, template, is_new_like)
    settings = before._replace(**given, like=LIKE if template else "")
    if not settings.sizes:
        hint = "give SIZES, such as 2-3-1, or `--like NET`; or name an exercise's folder with --output"
        raise InputError("there is no network to set", hint=hint)
    if template is None:
        settings = settings._replace(**_shape_settings(*architecture(settings)))

    settings = _with_its_loss(settings, like)
    differs = [key for key in Settings._fields if getattr(settings, key) != getattr(before, key)]
    changed = tuple(dict.fromkeys(differs + ["like"] * is_new_like)) if earlier else ()
    plan = Plan(folder, force, settings, template, earlier, changed)
    if changed and not force:
        raise _needs_force(plan, before)
    return plan


def _with_its_loss(settings: Settings, like: Net | None) -> Settings:
    """Gradients need a loss: the one that was given, or that of the teacher's network, or the usual one."""
    backward = settings.backward or bool(settings.learning_rate)
    own = like is not None and Job(like).network.loss
    if own and not (backward or settings.loss):
        note("the network's loss and targets are left out. To ask for more, add --loss or --backward.")
    if backward and not settings.loss:
        settings = settings._replace(loss=_spelt(own or usual_loss(architecture(settings)[1][-1])))
    return settings._replace(backward=backward)


def _spelt(loss: Loss) -> str:
    return loss.name + ":sum" * (loss.reduction == "sum")


def _as_given(folder: Path, settings: Settings, given: Collection[str]) -> Record | None:
    """The record for a folder that has problems but none. No default may stand in for what they asked."""
    set_for = {path.stem for path in (folder / "worksheets").glob("*")} & student_networks(folder).keys()
    if set_for and not {"sizes", "decimals"} <= {*given}:
        hint = "give SIZES, --decimals and any other option that they were set with; none is drawn again"
        raise InputError(f"{folder} has problems in it, but no record of their settings", hint=hint)
    return Record(settings, dict.fromkeys(sorted(set_for), "")) if set_for else None


def architecture(settings: Settings) -> tuple[list[int], list[Activation]]:
    sizes = parse_sizes(settings.sizes, MAX_EXERCISE_PARAMETERS)
    return sizes, parse_activations(settings.activation, len(sizes) - 1)


def like_text(template: Network) -> str:
    remark = "The network of `--like`, for late students. Its inputs are the least and greatest examples."
    return network_files(template, [remark]).text


def _checked(values: dict[str, Any]) -> dict[str, Any]:
    """The settings, each spelt in one way so that it can be compared with the record's."""
    whole_number("samples", values.get("samples"), 1, 12)
    whole_number("decimals", values.get("decimals"), 2, 8)
    whole_number("seed", values.get("seed"), 0)
    one_of("format", values.get("pages"), SUFFIXES)
    values = values | {key: int(values[key]) for key in ("samples", "decimals", "seed") if key in values}
    if "sizes" in values:
        values["sizes"] = "-".join(map(str, parse_sizes(values["sizes"], MAX_EXERCISE_PARAMETERS)))
    if "activation" in values:
        named = [parse_activation(word) for word in split_activations(values["activation"])]
        values["activation"] = _shape_settings((), named)["activation"]
    if values.get("loss"):
        values["loss"] = _spelt(loss_given(values["loss"]))
    if values.get("learning_rate", "") != "":
        values["learning_rate"] = repr(checked_rate(parse_number(str(values["learning_rate"]))))
    if "notation" in values:
        values["notation"] = notation_named(values["notation"]).short_name
    if "symbols" in values:
        values["symbols"] = ",".join(checked_symbols([*map(str.strip, plain(values["symbols"]).split(","))]))
    return values


def _chosen_template(
    folder: Path, like: Net | None, before: Settings, given: dict[str, Any]
) -> tuple[Network | None, bool]:
    """The teacher's network, if there is one, and whether it is new to the folder."""
    copy = folder / LIKE
    if like is not None:
        template = _template(like)
        is_known = before.like and copy.exists() and like_text(_template(copy)) == like_text(template)
        return template, not is_known
    is_reshaped = any(given[key] != getattr(before, key) for key in given.keys() & {"sizes", "activation"})
    return _template(copy) if before.like and not is_reshaped else None, False


def _template(like: Net) -> Network:
    """What an exercise keeps of a teacher's network."""
    job = Job(like)
    network = job.network
    parse_sizes("-".join(map(str, network.sizes)), MAX_EXERCISE_PARAMETERS)
    rows = next(job.traces()).raw if job.has_inputs else None
    examples = None if rows is None else np.array([rows.min(axis=0), rows.max(axis=0)])
    kept = ("features", "classes", "normalize", "notation", "files")
    template = Network(network.layers, inputs=examples, **{key: getattr(network, key) for key in kept})
    return template._replace(backward=Backward(update_bias=network.backward.update_bias))


def _with_template(given: dict[str, Any], template: Network, is_new: bool) -> dict[str, Any]:
    shape = _shape_settings(template.sizes, [layer.activation for layer in template.layers])
    for key, value in shape.items():
        if given.get(key, value) != value:
            message = f"{option_name(key)} is {given[key]}, but the network of --like has {value}"
            raise InputError(message, hint=f"leave out {option_name(key)}")
    own = {"notation": template.notation.short_name, "symbols": ",".join(template.notation.symbols)}
    return (own if is_new else {}) | given | shape


def _shape_settings(sizes: Iterable[int], activations: Iterable[Activation]) -> dict[str, Any]:
    """Sizes and activations as they would be typed: `2-3-1`, and `leaky_relu:0.2,softmax`."""
    names = [
        each.formula if each.is_own else ":".join([each.name, *map(repr, each.settings.values())])
        for each in activations
    ]
    activation = ",".join(names if len(set(names)) > 1 else names[:1])
    return {"sizes": "-".join(map(str, sizes)), "activation": activation}


def _needs_force(plan: Plan, before: Settings) -> InputError:
    def change(key: str) -> str:
        old, new = getattr(before, key), getattr(plan.settings, key)
        flags = ("like", "integers", *_ASKED)
        return f"{option_name(key)} {'differs' if key in flags else f'was {old}, not {new}'}"

    effect = "draw a new problem for everyone" if plan.redraws else "write the same problems out again"
    message = f"{plan.folder} holds an exercise with other settings"
    hint = f"leave them out to keep it, write to another folder, or add --force to {effect}"
    return InputError(message, detail=listed(map(change, plan.changed)), hint=hint)
