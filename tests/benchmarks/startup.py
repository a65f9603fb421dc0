"""A small run, beside a script that only imports its libraries. Usage: python -m tests.benchmarks.startup"""

from tests.benchmarks.timing import FWDCALC, in_turn, report, script

IMPORTS = "import numpy, typer, yaml"
WITH_RICH = f"{IMPORTS}, rich.columns"
SPARING = f"import gc; gc.set_threshold(500_000); {WITH_RICH}; gc.freeze()"  # as fwdcalc spares the collector
IN_TORCH = """
from torch import sigmoid, tensor
X = tensor([[1, 2], [-1, -2], [0.1, 0.2]])
A1 = sigmoid(X @ tensor([[3.0, 5, 7, 9], [4, 6, 8, 0]]) + tensor([-1.0, 1, 2, 5]))
print(sigmoid(A1 @ tensor([[1.0, -1], [1, 1], [-1, 1], [1, -1]]) + tensor([-1.0, 0])))
"""

if __name__ == "__main__":
    tables = [FWDCALC, "run", "two-layer"]
    commands = {
        "with Rich": script(WITH_RICH),
        "without": script(IMPORTS),
        "sparing": script(SPARING),
        "tables": tables,
        "get": [*tables, "--get", "output"],
        "explain": [FWDCALC, "explain", "two-layer"],
    }
    costs = {name: cost.seconds for name, cost in in_turn(commands, rounds=40, folder=".").items()}
    report("run two-layer / its imports", costs["tables"], costs["with Rich"], "≤ 1.1")
    report("run two-layer --get output / its imports", costs["get"], costs["without"], "≤ 1.1")
    report("explain two-layer / its imports", costs["explain"], costs["with Rich"], "")
    report("run two-layer / its imports, sparing the collector", costs["tables"], costs["sparing"], "")
    large = in_turn({"torch": script(IN_TORCH), "tables": tables}, rounds=7, folder=".")
    report("PyTorch / run two-layer", large["torch"].seconds, large["tables"].seconds, "≥ 6")
