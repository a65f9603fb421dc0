"""The networks that ship with fwdcalc."""

from pathlib import Path

from fwdcalc.errors import InputError, quoted, suggestion

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the folder inside the package, and a checkout beside it.
FOLDER = _PACKAGE / "networks" if (_PACKAGE / "networks").is_dir() else _PACKAGE.parent / "networks"


MODEL_SUFFIXES = (
    *(".onnx", ".keras", ".h5", ".hdf5"),  # whole models
    *(".safetensors", ".npz", ".pt", ".pth", ".bin", ".ckpt", ".tar"),  # weights alone
)
SCRIPT_SUFFIXES = (".py", ".ipynb")


def example_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def sheet_names() -> list[str]:
    return sorted(path.stem for path in (FOLDER / "sheets").glob("*.yaml"))


def example_path(name: str) -> Path:
    """The file of a bundled network or answer sheet."""
    stem = name.lower().removesuffix(".yaml")
    if stem in example_names():
        return FOLDER / f"{stem}.yaml"
    if stem in sheet_names():
        return FOLDER / "sheets" / f"{stem}.yaml"
    hint = suggestion(stem, [*example_names(), *sheet_names()])
    raise InputError(f"there is no example called {quoted(name)}", hint=hint)


def network_path(net: str) -> Path:
    """NET is a path or, where there is no such file, the name of an example."""
    path = Path(net)
    if path.exists() and not path.is_dir():
        return path
    if net.lower() in example_names():
        return example_path(net)
    if (path / "networks").is_dir():
        hint = f"name one student's network: {path / 'networks' / 'ID.yaml'}"
        raise InputError(f"{path} is a folder of exercises, not a network", hint=hint)
    if path.suffix or path.name != net or path.is_dir():
        return path  # opening it will say what is wrong
    message = f"there is no file or example called {quoted(net)}"
    raise InputError(message, hint=suggestion(net, example_names()))


def sheet_path(sheet: str) -> Path:
    """SHEET is a path or, where there is no such file, the name of a bundled sheet."""
    return example_path(sheet) if sheet in sheet_names() and not Path(sheet).is_file() else Path(sheet)
