"""Read files that hold named tensors and nothing else: safetensors, .npz, and PyTorch's state dicts."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from fwdcalc.errors import listed, quoted
from fwdcalc.importers.chain import from_bfloat16, real_numbers, refusal, refuse_quantised, stored_tensor
from fwdcalc.importers.weights.names import Tensors, containers
from fwdcalc.read.files import open_file
from fwdcalc.read.tables.npy import npz_arrays

_SAFETENSORS_TYPES = {f"F{bits}": f"float{bits}" for bits in (16, 32, 64)}
_SAFETENSORS_TYPES |= {"BF16": "bfloat16", "I64": "int64", "I32": "int32"}
_SAVE_PROPERLY = "save it with torch.save(model.state_dict(), path), or export it to ONNX"
# What a checkpoint may hold beside its weights: a loss or its history from NumPy, and a script's options.
_BESIDE_WEIGHTS = (
    *(f"numpy.{core}.multiarray.{name}" for core in ("core", "_core") for name in ("scalar", "_reconstruct")),
    *("numpy.dtype", "numpy.ndarray", "argparse.Namespace"),
)


class _Unread:
    """Stands in for each of those while a checkpoint is loaded, so that none of their code is run."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


def read_npz(path: Path) -> Tensors:
    with open_file(path) as stream:
        arrays = npz_arrays(stream, str(path))
    return Tensors({name: stored_tensor(name, array) for name, array in arrays.items()})


def read_safetensors(path: Path) -> Tensors:
    import safetensors

    arrays = {}
    # The library's own NumPy loader fails on bfloat16.
    for name, tensor in safetensors.deserialize(path.read_bytes()):  # type: ignore[no-untyped-call]
        dtype = _SAFETENSORS_TYPES.get(tensor["dtype"], tensor["dtype"])
        refuse_quantised(name, dtype)
        if dtype == "bfloat16":
            values = from_bfloat16(tensor["data"])
        else:
            values = np.frombuffer(tensor["data"], np.dtype(dtype).newbyteorder("<"))
        arrays[name] = real_numbers(values.reshape(tensor["shape"]), quoted(name))
    # `save_model` stores a shared tensor once, and notes its other names.
    with safetensors.safe_open(path, "numpy") as file:
        arrays |= {name: arrays[kept] for name, kept in (file.metadata() or {}).items() if kept in arrays}
    return Tensors(dict(sorted(arrays.items())))


def read_state_dict(path: Path) -> Tensors:
    import torch

    def is_state_dict(value: Any) -> bool:
        return isinstance(value, Mapping) and bool(value) and all(map(torch.is_tensor, value.values()))

    try:
        with torch.serialization.safe_globals([(_Unread, name) for name in _BESIDE_WEIGHTS]):
            saved = torch.load(path, map_location="cpu", weights_only=True)  # which runs none of its code
    except (pickle.UnpicklingError, RuntimeError):
        what = "this file: it is no state dict, but a pickled object that could run code, or else damaged"
        raise refusal(what, _SAVE_PROPERLY) from None

    checkpoint = saved if isinstance(saved, Mapping) else {}
    parts = [key for key, value in checkpoint.items() if is_state_dict(value)]
    if not parts and not is_state_dict(saved):
        others = [quoted(str(key)) for key, value in checkpoint.items() if not torch.is_tensor(value)]
        instead = f", but {listed(others, 4)}" if others else ""
        what = f"this file: it holds no state dict of plain tensors{instead}"
        raise refusal(what, "save the model, without quantisation, by torch.save(model.state_dict(), path)")
    by_prefix = {f"{key}." if len(parts) > 1 else "": saved[key] for key in parts} or {"": saved}
    arrays = {}
    versions: dict[str, int] = {}  # of each module's way of saving
    for prefix, state in by_prefix.items():
        for key, tensor in state.items():
            refuse_quantised(name := f"{prefix}{key}", str(tensor.dtype).removeprefix("torch."))
            arrays[name] = real_numbers(tensor.detach().to_dense().double().numpy(), quoted(name))
        for key, about in getattr(state, "_metadata", {}).items():
            versions[prefix + key] = about.get("version", 1)
    _refuse_weightless_norms(versions, list(arrays))

    unread = listed(key for key in checkpoint if key not in parts)
    remarks = (f"The checkpoint's {unread} had no part in this.",) if parts and unread else ()
    several = tuple(map(str, parts)) if len(parts) > 1 else ()
    return Tensors(arrays, remarks, module_names=tuple(versions), parts=several)


def _refuse_weightless_norms(versions: dict[str, int], names: list[str]) -> None:
    """A state dict lists its modules, but not their classes. Activations and dropout are all at version 1."""
    with_weights = {"", *(container for name in names for container in containers(name))}
    for module, version in versions.items():
        if version > 1 and module.rstrip(".") not in with_weights:
            raise refusal(f"the module {quoted(module)}: it has no weights, and is no activation or dropout")
