"""`practice` on a deep network, with a wrong try at each step. Usage: python -m tests.benchmarks.practice"""

import tempfile
from pathlib import Path

from fwdcalc import forward
from tests.benchmarks.timing import FWDCALC, in_turn, report


def session(folder, depth):
    """A network of so many layers, and what is typed: for each step a wrong try, and then the right one."""
    network, answers = folder / f"{depth}.yaml", folder / f"{depth}.txt"
    layer = "  - {weights: [[0.6, -0.4], [0.3, 0.9]], bias: [0.2, -0.7], activation: sigmoid}\n"
    network.write_text("weight_rows: inputs\ninputs: [0.5, 0.8]\nlayers:\n" + layer * depth)
    rows = [values[0] for step in forward(network).layers for values in (step.Z, step.A)]
    answers.write_text("".join(f"{a + 0.137:.4f} {b:.4f}\n{a:.4f} {b:.4f}\n" for a, b in rows))
    return ["sh", "-c", f'exec "$0" practice {network} < {answers}', FWDCALC]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        costs = in_turn({depth: session(Path(folder), depth) for depth in (8, 80)}, 3, folder)
    report("practice on 80 layers / on 8", costs[80].seconds, costs[8].seconds, "≤ 11")
