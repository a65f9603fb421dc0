"""The page as a static site, in which the browser runs this package under Pyodide."""

import hashlib
import io
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from fwdcalc.api.saving import save_documents, zip_bytes
from fwdcalc.errors import InputError
from fwdcalc.read import examples
from fwdcalc.web.page import front_files
from fwdcalc.web.problem import Problem

_PIP = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--python-version=3.14"]
# The command that fetches each part, and the SHA-256 of what it must bring. PyYAML's C parser is left out.
DOWNLOADS = {
    "pyodide": (
        ["npm", "pack", "pyodide@314.0.8"],
        "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    ),
    "numpy": (
        [*_PIP, "--platform=pyemscripten_2026_0_wasm32", "numpy==2.6.0"],
        "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    ),
    "pyyaml": (
        [*_PIP, "--platform=manylinux2014_x86_64", "pyyaml==6.0.3"],
        "c458b6d084f9b935061bc36216e8a69a7e293a2f1e68bf956dcd9e6cbcd143f5",
    ),
}
_RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
_UNUSED = re.compile(
    r"/(tests|__pycache__|include|f2py|fft|polynomial|testing)/|_tests\.|linux-gnu|\.(pyi|pxd|a)$"
    r"|/fwdcalc/(cli|importers|web/front)/|mnist|RECORD$"
    r"|^stdlib/(_pyrepl|doctest|http|mailbox|multiprocessing|pdb|pydoc|unittest|wsgiref|xml|xmlrpc)\b"
)
# Bytecode that the runtime makes itself halves the time that the page takes to start.
_COMPILE = """
import {loadPyodide} from "./pyodide/pyodide.mjs";
const python = await loadPyodide();
python.mountNodeFS("/build", "source");
python.runPython(`from compileall import compile_dir
from py_compile import PycInvalidationMode
options = dict(force=True, quiet=1, legacy=True, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
assert compile_dir("/build", optimize=2, **options)
assert compile_dir("/build/packages/fwdcalc", **options)  # of all the docstrings, only ours are needed`);
"""


def write_site(problem: Problem, folder: Path, force: bool) -> None:
    with TemporaryDirectory() as scratch:
        runtime = _runtime(Path(scratch))
    fetched = sum(len(data) for name, data in runtime.items() if not name.endswith(".mjs"))
    files = {folder / name: text for name, text in front_files(problem, {"bytes": fetched}).items()}
    binaries = {folder / "python" / name: data for name, data in runtime.items()}
    save_documents({**files, **binaries}, [], force, folders=[folder / "python"])


def _runtime(scratch: Path) -> dict[str, bytes]:
    """Pyodide's files, with its standard library and our packages as bytecode."""
    pyodide, stdlib, packages = scratch / "pyodide", scratch / "source/stdlib", scratch / "source/packages"
    pyodide.mkdir()
    with tarfile.open(fileobj=_download("pyodide", scratch)) as archive:
        for name in (*_RUNTIME, "python_stdlib.zip"):
            member = archive.extractfile(f"package/{name}")
            assert member
            (pyodide / name).write_bytes(member.read())
    zipfile.ZipFile(pyodide / "python_stdlib.zip").extractall(stdlib)
    for name in ("numpy", "pyyaml"):
        zipfile.ZipFile(_download(name, scratch)).extractall(packages)
    shutil.copytree(Path(__file__).parent.parent, packages / "fwdcalc")
    shutil.copytree(examples.FOLDER, packages / "fwdcalc/networks", dirs_exist_ok=True)
    for path in _files_in(scratch / "source"):
        if _UNUSED.search(path.relative_to(scratch / "source").as_posix()):
            path.unlink()
    _run(["node", "--input-type=module", "--eval", _COMPILE], scratch)
    zips = {"python_stdlib.zip": _zipped(stdlib), "packages.zip": _zipped(packages)}
    return {name: (pyodide / name).read_bytes() for name in _RUNTIME} | zips


def _download(name: str, scratch: Path) -> io.BytesIO:
    (command, wanted), folder = DOWNLOADS[name], scratch / "downloads" / name
    folder.mkdir(parents=True)
    _run(command, folder)
    data = b"".join(path.read_bytes() for path in folder.iterdir())
    if hashlib.sha256(data).hexdigest() != wanted:
        raise InputError(f"{command[-1]} was fetched, but is not the file that it should be")
    return io.BytesIO(data)


def _run(command: list[str], folder: Path) -> None:
    if not (program := shutil.which(command[0])):
        hint = "install Node.js, which comes with npm; the page needs neither without --output"
        raise InputError(f"building the site needs {command[0]}", hint=hint)
    result = subprocess.run([program, *command[1:]], cwd=folder, capture_output=True, errors="replace")
    if result.returncode:
        last = " ".join(result.stderr.strip().splitlines()[-3:])
        raise InputError(f"{Path(program).name} failed while the site was being built", detail=last)


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _zipped(folder: Path) -> bytes:
    paths = (path for path in _files_in(folder) if path.suffix != ".py")
    return zip_bytes({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})
