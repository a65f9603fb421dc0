"""From roster to upload, for 200 and 2,000 simulated students. Usage: python -m tests.benchmarks.course"""

import random
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks import students
from tests.benchmarks.timing import FWDCALC, in_turn, report
from tests.classroom.helpers import problem_in, write_zip

# A folder that exists keeps its problems, so each round needs a new one.
_IN_A_NEW_FOLDER = ["sh", "-c", 'exec "$0" "$@" --output "$(mktemp -d -p .)"', FWDCALC]


def hand_in(folder, count, rng):
    """Canvas's export and download. Every second sheet has a mistake. Gives the options of both commands."""
    ids, sheets = range(10_000, 10_000 + count), {}
    rows = "".join(f"Student {each},{each},s{each},\n" for each in ids)
    (folder / f"{count}.csv").write_text(f"Student,ID,SIS Login ID,Week (1)\nPoints Possible,,,10.00\n{rows}")
    setting = ["exercise", "2-3-2", "--students", f"{count}.csv"]
    subprocess.run([FWDCALC, *setting, "-o", str(count)], cwd=folder, check=True, capture_output=True)
    for each in ids:
        problem = problem_in(folder / f"{count}/networks/{each}.yaml")
        mistake = rng.choice(students.possible_mistakes(problem, rng)) if each % 2 else None
        try:
            page = students.work(problem, rng.choice(students.HABITS), [4, 4], mistake)
        except ZeroDivisionError:  # a sigmoid with a wrong sign, at z = 0
            page = students.work(problem, "every step", [4, 4], students.Planted("bias-omitted", 1))
        sheets[f"student_{each}_{each + 70_000}_sheet.yaml"] = students.sheet_text(page)
    write_zip(folder / f"{count}.zip", sheets)
    (folder / "wrong.yaml").write_text(sheets["student_10001_80001_sheet.yaml"])
    return setting, ["grade", str(count), f"{count}.zip", "--fill", f"{count}.csv", "-o", f"up{count}.csv"]


def main(folder):
    commands = {
        "run": [FWDCALC, "run", "two-layer"],
        "check": [FWDCALC, "check", "200/networks/10001.yaml", "wrong.yaml"],
        "like": [*_IN_A_NEW_FOLDER, "exercise", "--like", "two-layer", "--students", "200.csv"],
    }
    for count in (200, 2000):
        setting, grading = hand_in(folder, count, random.Random(1))
        commands |= {f"set {count}": [*_IN_A_NEW_FOLDER, *setting], f"grade {count}": [FWDCALC, *grading]}
    costs = in_turn(commands, 3, folder)
    for work, name, peer, target in (
        ("exercise for 200 students / one run", "set 200", "run", "≤ 12"),
        ("exercise --like for 200 students / one run", "like", "run", "≤ 12"),
        ("grade their zip, and fill the export / one check", "grade 200", "check", "≤ 15"),
        ("exercise for 2,000 / for 200", "set 2000", "set 200", "≤ 11"),
        ("grade 2,000 / 200", "grade 2000", "grade 200", "≤ 11"),
    ):
        report(work, costs[name].seconds, costs[peer].seconds, target)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
