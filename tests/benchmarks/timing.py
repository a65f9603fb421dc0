"""Timing whole processes in turn, so that a busy moment on the machine slows each of them alike."""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

FWDCALC = str(Path(sys.executable).with_name("fwdcalc"))
# A child's peak memory starts at its parent's, so a small parent starts each one.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def script(source):
    return [sys.executable, "-c", source]


def in_turn(commands, rounds, folder):
    """The median cost of each command, after one round to warm up. Exit 1, a failed check, is allowed."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    runs = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
            *cost, status = subprocess.check_output(launch, cwd=folder, env=environment).split()
            assert int(status) == 0 or (int(status) == 1 and "check" in command), f"{name} failed"
            runs[name].append(list(map(float, cost)))
    return {name: Cost(*map(statistics.median, zip(*costs[1:], strict=True))) for name, costs in runs.items()}


def report(work, ours, peer, target):
    print(f"{work:52} {ours:8.3f} / {peer:8.3f} = {ours / peer:5.2f}   target {target}", flush=True)
