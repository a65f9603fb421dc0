"""Named tensors, sorted into dense layers and batch normalisations by the ways of naming that are known."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from fwdcalc.core.arrays import Array, Matrix
from fwdcalc.core.notation import WeightRows
from fwdcalc.errors import InputError, quoted
from fwdcalc.importers.chain import refusal

_ROLE = "(?:(?P<weight>weights?|kernel|coefs?|theta|w)|(?P<bias>bias(?:es)?|intercepts?|b))"
_STATISTIC = "(?:(?P<mean>running_mean)|(?P<variance>running_var)|(?P<count>num_batches_tracked))"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?:(?P<path>.*)[./])?(?:{_ROLE}|{_STATISTIC})_?(?::0)?",  # fc1.weight, dense/kernel:0
        rf"(?P<path>.*[./])?{_ROLE}[-_. ]*(?P<label>[0-9]+)",  # W1, biases.0
        rf"{_ROLE}_(?P<label>[a-z_]+[0-9]*)",  # W_hidden
        rf"(?P<label>\w+?)[-_ ]{_ROLE}",  # fc1_weights
        r"(?:(?P<weight>w)|(?P<bias>b))(?P<label>[a-z]+[0-9]*)",  # Wout
    )
]
# The names of other layers' tensors, some of which have one of those forms too.
_OTHER_LAYERS = {
    r"(weight|bias)_(ih|hh|hr)(_|$)|recurrent_kernel": "a recurrent layer",
    r"in_proj_(weight|bias)|[qkv]_proj_weight": "an attention layer",
    r"(weight|bias)_(orig|mask|[guv])$|parametrizations\.": "a pruned or parametrised weight",
    r"(?<![a-z])lora(?![a-z])": "a LoRA adapter",
}
_EMBEDDING = re.compile(r"embed|(?<![a-z])emb", re.IGNORECASE)


class Default(NamedTuple):
    """What a framework takes an activation's setting to be."""

    value: str  # most often
    cases: str


class Tensors(NamedTuple):
    arrays: dict[str, Array]  # by name, in the order saved
    remarks: tuple[str, ...] = ()
    # What shows the layers' order besides their shapes: numbers in their names, the order saved, or nothing.
    order_from: Literal["names", "saving", "shapes"] = "names"
    module_names: tuple[str, ...] = ()  # those without weights too, if the file lists them
    parts: tuple[str, ...] = ()  # a checkpoint's state dicts, if it has several; each prefixes its names
    defaults: Mapping[str, Default] = {}  # by activation, where its framework's may not be fwdcalc's


class Module(NamedTuple):
    """A dense layer, or a batch normalisation."""

    name: str
    tensors: dict[str, Array]  # by role
    sources: dict[str, str]  # by role, each tensor's name in the file

    @property
    def is_dense(self) -> bool:
        return "mean" not in self.tensors

    @property
    def is_pytorch(self) -> bool:
        return self.sources["weight"].rpartition(".")[2] == "weight"

    @property
    def weight_rows(self) -> WeightRows | None:
        """The layout that its names or its bias point to."""
        bias_shape: tuple[int, ...] = self.tensors["bias"].shape if "bias" in self.tensors else ()
        if self.sources["weight"].endswith(".weight") or (len(bias_shape) == 2 and bias_shape[0] > 1):
            return "neurons"
        return "inputs" if re.search("kernel|coefs", self.sources["weight"]) else None

    def weights(self, weight_rows: WeightRows) -> Matrix:
        """The weights as (inputs, neurons), if the file has this layout."""
        return self.tensors["weight"].T if weight_rows == "neurons" else self.tensors["weight"]


def known_modules(arrays: Mapping[str, Array]) -> list[Module]:
    """The modules that are understood in full, in the order saved. Other tensors are in none of them."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)  # module, role, tensor's name
    for name in arrays:
        if found := _unnamed(name, arrays) or module_and_role(name):
            module, role = found
            if groups[module].setdefault(role, name) != name:
                what = f"both {quoted(groups[module][role])} and {quoted(name)}, as one layer's {role}"
                raise refusal(what)
    modules = [
        Module(module or next(iter(names.values())), {role: arrays[names[role]] for role in names}, names)
        for module, names in groups.items()
    ]
    modules = [module for module in modules if _is_complete(module)]
    dense = {module.name for module in modules if module.is_dense}
    # An nn.Linear has no layers inside it, so `fc1.extra` beside `fc1` is part of something else.
    return _split_thetas([module for module in modules if dense.isdisjoint(containers(module.name))])


def module_and_role(name: str) -> tuple[str, str] | None:
    """`fc1.weight` is the weight of `fc1`, and `b2` is the bias of `2`."""
    match = next(filter(None, (form.fullmatch(name) for form in _FORMS)), None)
    if not match or any(re.search(pattern, name) for pattern in _OTHER_LAYERS):
        return None
    parts = {group: text for group, text in match.groupdict().items() if text is not None}
    module = parts.pop("path", "") + parts.pop("label", "")
    return module, next(iter(parts))


def containers(name: str) -> list[str]:
    """`a.b.c` is inside `a` and `a.b`."""
    return [name[: match.start()] for match in re.finditer(r"[./]", name)]


def not_understood(names: Iterable[str], arrays: Mapping[str, Array]) -> InputError:
    """The refusal of these tensors, by the name of the one that says most."""
    names = list(names)
    for pattern, layer in _OTHER_LAYERS.items():
        for name in filter(re.compile(pattern).search, names):
            hint = "only dense layers are read; if this is one, merge its tensors and save again"
            return refusal(f"the tensor {quoted(name)}, which is part of {layer}", hint)
    name = max(names, key=lambda name: arrays[name].ndim)
    what = f"{quoted(name)} of shape {arrays[name].shape}, which is not known to be a dense layer's"
    hint = "a dense layer is a matrix and its bias, named as in fc1.weight and fc1.bias, or W1 and b1"
    return refusal(f"the tensor {what}", hint)


def _unnamed(name: str, arrays: Mapping[str, Array]) -> tuple[str, str] | None:
    """`np.savez(path, *model.get_weights())` saves arr_0, arr_1, ...: each matrix and then its bias."""
    if not (match := re.fullmatch(r"arr_([0-9]+)", name)):
        return None
    return (f"arr_{int(match[1]) - 1}", "bias") if arrays[name].ndim == 1 else (name, "weight")


def _is_complete(module: Module) -> bool:
    tensors = module.tensors
    if {"mean", "variance"} <= tensors.keys():
        return True
    if tensors.keys() - {"bias"} != {"weight"} or tensors["weight"].ndim != 2:
        return False
    if "bias" in tensors:
        return tensors["bias"].size == max(tensors["bias"].shape, default=1)
    return not _EMBEDDING.search(module.sources["weight"])


def _split_thetas(modules: list[Module]) -> list[Module]:
    """Theta1, Theta2, ... have a neuron in each row and its bias first; if not, they will not chain."""
    names = (module.sources["weight"] if module.sources.keys() == {"weight"} else "" for module in modules)
    if len(modules) < 2 or not all(name.lower().startswith("theta") for name in names):
        return modules
    split = ({"weight": m.tensors["weight"][:, 1:], "bias": m.tensors["weight"][:, :1]} for m in modules)
    return [module._replace(tensors=tensors) for module, tensors in zip(modules, split, strict=True)]
