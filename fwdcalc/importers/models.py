"""Turn a framework's file into a network. Each format's library is loaded only when that format is met."""

import shlex
import zipfile
from pathlib import Path

import numpy as np

from fwdcalc.errors import InputError, Place, listed, placed
from fwdcalc.importers.chain import Imported, refusal
from fwdcalc.importers.weights.names import Tensors
from fwdcalc.importers.weights.network import Choices, assemble
from fwdcalc.read.examples import MODEL_SUFFIXES, SCRIPT_SUFFIXES
from fwdcalc.read.files import open_file

TEXT_SUFFIXES = (".m", ".tex", ".txt", ".md")
_PICKLES = (".pkl", ".pickle", ".joblib")

# Programs that convert the file named by their first argument, and write the one named by their second.
_FROM_MATLAB = (
    "import sys, numpy, scipy.io; m = scipy.io.loadmat(sys.argv[1], mat_dtype=True); "
    "numpy.savez(sys.argv[2], **{k: v for k, v in m.items() if k[0] != '_'})"
)
_FROM_SCIKIT_LEARN = (
    "import sys, joblib, numpy, onnx, skl2onnx; m = joblib.load(sys.argv[1]); "
    "onnx.save(skl2onnx.to_onnx(m, numpy.zeros((1, m.n_features_in_), 'f')), sys.argv[2])"
)
_FROM_PICKLED_ARRAYS = (
    "import sys, joblib, numpy; m = joblib.load(sys.argv[1]); "
    "numpy.savez(sys.argv[2], **m) if hasattr(m, 'keys') else numpy.savez(sys.argv[2], *m)"
)


def import_model(path: Path, choices: Choices) -> Imported:
    _refuse_other_formats(path)
    try:
        with placed(Place(str(path))), np.errstate(all="ignore"):
            found = _read(path)
            if isinstance(found, Tensors):
                return assemble(found, choices)
    except (InputError, MemoryError):
        raise
    except ImportError as error:
        library = (error.name or "").partition(".")[0]
        hint = f"run `pip install {library}`, or with pipx, `pipx inject fwdcalc {library}`"
        if library != "torch":
            hint += "; `pip install '.[import]'` in fwdcalc's folder adds every format"
        raise InputError(f"reading {path.suffix} files needs the {library} package", hint=hint) from None
    except Exception as error:  # each library has its own for a damaged file, and no list of them
        detail = f"{type(error).__name__}: {error}".partition("\n")[0][:200]
        message = f"{path} is damaged, or is not the {path.suffix} file it seems"
        raise InputError(message, detail=detail) from None
    if choices != Choices():
        hint = "leave out --activation, --weight-rows, --order and --epsilon"
        raise InputError(f"{path} states its own activations, layout and order", hint=hint)
    return found


def _refuse_other_formats(path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in (*MODEL_SUFFIXES, *_PICKLES, ".mat"):
        hint = f"use {listed([*MODEL_SUFFIXES, *SCRIPT_SUFFIXES, *TEXT_SUFFIXES], 20, 'or')}"
        raise refusal(f"{path}: its suffix is not known", hint)
    with open_file(path) as stream:
        start = stream.read(4096)
    if suffix == ".mat":
        raise refusal(f"{path}: MATLAB's format is not read", _conversion(path, _FROM_MATLAB, ".npz"))
    if suffix in _PICKLES and not zipfile.is_zipfile(path):  # torch.save writes a zip, under any name
        is_estimator = b"sklearn" in start or suffix == ".joblib"
        program, target = (_FROM_SCIKIT_LEARN, ".onnx") if is_estimator else (_FROM_PICKLED_ARRAYS, ".npz")
        what = f"{path}: a pickle runs code when it is loaded"
        raise refusal(what, f"if you trust it, {_conversion(path, program, target)}")


def _conversion(path: Path, program: str, suffix: str) -> str:
    target = f"{path}{suffix}"
    return f'run `python -c "{program}" {shlex.join([str(path), target])}`, and import {target}'


def _read(path: Path) -> Imported | Tensors:
    suffix = path.suffix.lower()
    if suffix == ".onnx":
        from fwdcalc.importers.onnx.model import read_onnx

        return read_onnx(path)
    if suffix in (".keras", ".h5", ".hdf5"):
        from fwdcalc.importers.keras.files import read_keras

        return read_keras(path)
    from fwdcalc.importers.weights import files

    readers = {".safetensors": files.read_safetensors, ".npz": files.read_npz}
    return readers.get(suffix, files.read_state_dict)(path)
