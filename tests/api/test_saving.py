"""No command loses a file."""

import errno
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from tests.classroom.helpers import files_in

FWDCALC = f"{sys.executable} -m fwdcalc"


@pytest.mark.parametrize("force", ["", "--force"])
@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("export n.yaml -i 5,6 -o rows.csv", "rows.csv"),
        ("export n.yaml -o other.yaml", "other.yaml"),
        ("export n.yaml -o locked.txt", "locked.txt"),
        ("new 2-1 -o locked.txt", "locked.txt"),
        ("export mnist -o m.py", "m.py.npz"),
        ("grade n.yaml in -o in/bo.csv", "in/bo.csv"),
        ("grade n.yaml in -o in/inner/notes.csv", "in/inner/notes.csv"),
        ("grade n.yaml in -o link.csv", "in/bo.csv"),
    ],
)
def test_never_replaced(cli, write, line, kept, force):
    write("n.yaml", "inputs: {file: rows.csv}\nlayers: [{W: [1, 2]}]")
    write("in/ada.yaml", "A1: 5")
    for name in ("rows.csv", "other.yaml", "locked.txt", "m.py.npz", "in/bo.csv", "in/inner/notes.csv"):
        write(name, "1,2")
    Path("locked.txt").chmod(0o444)
    Path("link.csv").symlink_to("in/bo.csv")
    assert kept.rpartition("/")[2] in cli(f"{line} {force}").refusal.replace("link", "bo")
    assert Path(kept).read_text() == "1,2"


@pytest.mark.parametrize("command", ["run", "explain", "inspect", "check --expect A2=0"])
def test_a_result_replaces_the_last_one_but_no_network(cli, write, command):
    cli(f"{command} xor -i 0,0 -o", write("last.txt", "old"))
    assert Path("last.txt").read_text() != "old"
    assert "YAML" in cli(f"{command} xor -i 0,0 -o sum.yaml").refusal
    assert "network" in cli(f"{command} xor -i 0,0 -o", write("n.txt", '{"layers": [{"W": [1]}]}')).refusal


@pytest.mark.parametrize(
    ("line", "edited"),
    [
        ("export xor -o s.py", "s.py"),
        ("export mnist -o s.py", "s.py"),
        ("new 2-1 -o n.yaml", "n.yaml"),
        ("grade two-three-one in -o marks.csv", "marks.csv"),
        ("grade two-three-one in --feedback back", "back/ada.txt"),
    ],
)
def test_what_people_edit_needs_force_unless_it_is_the_same(cli, write, line, edited):
    write("in/ada.yaml", "A2: 0.6573")
    assert cli(line).status == cli(line).status == 0
    original = Path(edited).read_text()
    write(edited, original + "# mine")
    assert "--force" in cli(line).refusal
    assert Path(edited).read_text().endswith("# mine")
    assert cli(f"{line} --force").status == 0
    assert Path(edited).read_text() == original


def test_an_archive_is_replaced_along_with_its_own_script(cli):
    cli("export mnist -o m.py")
    cli("new 60-50 -o wide.yaml")
    before = Path("m.py.npz").read_bytes()
    assert "--force" in cli("export wide.yaml -o m.py").refusal
    assert Path("m.py.npz").read_bytes() == before
    assert cli("export wide.yaml -o m.py --force").status == 0
    assert Path("m.py.npz").read_bytes() != before


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("exercise 2-1 --students both.txt", "exercise 2-2 --students one.txt --force --format html"),
        ("new 2-1", "exercise 2-1 -o a/b"),
        ("import a.npz --activation relu -o n.yaml", "import b.npz --activation relu -o n.yaml --force"),
    ],
)
def test_several_files_are_written_all_or_not_at_all(cli, write, monkeypatch, fault, first, second):
    """The fault comes at each opening and each renaming of a draft in turn, until none is left to spoil."""
    write("both.txt", "ada\nbo")
    write("one.txt", "ada")
    for name in "ab":
        np.savez(name, W1=np.full((60, 50), ord(name), float), b1=np.ones(50))
    assert cli(first).status == 0
    before, calls = (files_in("."), set(Path().rglob("*"))), []

    def failing(method):
        def call(path, *arguments, **options):
            if ".part" in f"{path}{arguments}":
                calls.append(path)
                if len(calls) == turn:
                    raise fault
            return method(path, *arguments, **options)

        return call

    for method in ("open", "replace"):
        monkeypatch.setattr(Path, method, failing(getattr(Path, method)))
    for turn in count(1):
        calls.clear()
        if cli(second).status == 0:
            break
        assert (files_in("."), set(Path().rglob("*"))) == before, turn
    assert turn > 4
    assert not list(Path().rglob("*.part"))


def shell(line):
    return subprocess.run(["bash", "-c", line.replace("fwdcalc", FWDCALC)], capture_output=True, text=True)


@pytest.mark.parametrize("target", ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/3 3>>", "log >>"])
def test_an_open_log_is_added_to(write, target):
    write("log", "old\n")
    shell(f"fwdcalc run sum.yaml -i 1,2 --get output -o {target} log")
    assert Path("log").read_text() == "old\n21\n"


def test_a_file_given_as_stdin_is_an_input(write):
    assert shell(f"fwdcalc run sum.yaml -i - -o x.csv < {write('x.csv', '1,2')}").returncode == 2
    assert Path("x.csv").read_text() == "1,2"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("run nope 2>/dev/full", 2),
        ("run --nope 2>/dev/full", 2),
        ("run nope 2>&-", 2),
        ("run xor --loop --get A1 2>/dev/full", 0),
        ("check two-three-one --expect A2=0.6573 >/dev/full", 2),
    ],
)
def test_a_stream_that_cannot_be_written_is_no_wrong_answer(line, status):
    assert shell(f"fwdcalc {line}").returncode == status
