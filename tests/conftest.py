import io
import json
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from fwdcalc.cli.app import run_command

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def values(self):
        assert self.status == 0, self.err
        return np.loadtxt(io.StringIO(self.out), delimiter=",", ndmin=2)

    @property
    def refusal(self):
        assert self.status == 2, self.out + self.err
        return self.err


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    """With `sum.yaml` in it, whose output, x1 + 10·x2, shows how its rows were read."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setattr("secrets.randbits", lambda bits: 0)  # the seed of an exercise that is given none
    Path("sum.yaml").write_text("layers: [{weights: [1, 10]}]")


@pytest.fixture
def write():
    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def cli():
    """Runs a command line in this process."""

    def cli(line, *more, stdin="", encoding="utf-8"):
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding, write_through=True) for _ in range(2))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode()))))
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", err)
            status = run_command([*shlex.split(line), *map(str, more)])
        result = Result(
            status, out.buffer.getvalue().decode(encoding), err.buffer.getvalue().decode(encoding)
        )
        assert status != 70, result.err
        return result

    return cli
