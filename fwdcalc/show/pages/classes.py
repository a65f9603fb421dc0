"""The class that a network predicts for each sample, as a table."""

from fwdcalc.core.prediction import predict
from fwdcalc.core.trace import Trace
from fwdcalc.show.document import GAP, Cell, Table
from fwdcalc.show.math.numbers import fixed, short


def class_table(trace: Trace, decimals: int) -> Table:
    """Each sample's class: with a bar for every class while that stays short, else for the chosen one."""
    labels, chosen, probabilities = predict(trace)
    every_class = probabilities is not None and probabilities.size <= 16
    columns = ["sample", "predicted class", "output" if probabilities is None else "probability"]
    columns = ["sample", "class", "probability", ""] if every_class else columns

    def measure(row: int, option: int) -> Cell:
        if probabilities is None:
            write = short if trace.network.layers[-1].activation.is_exact else fixed
            return Cell(write(trace.output[row].max(), decimals))
        share = float(probabilities[row, option])
        return Cell(fixed(share, decimals), "good" if option == chosen[row] else "dim", share)

    rows = []
    for row, (sample, winner) in enumerate(zip(trace.samples.tolist(), chosen.tolist(), strict=True)):
        if row and sample > trace.samples[row - 1] + 1:
            rows.append([Cell(GAP, "dim"), *[Cell("")] * (len(columns) - 1)])
        for position, option in enumerate(range(len(labels)) if every_class else [winner]):
            name = Cell(labels[option], "strong" if option == winner else "plain")
            verdict = [Cell("predicted" if option == winner else "", "good")] if every_class else []
            rows.append([Cell("" if position else str(sample)), name, measure(row, option), *verdict])
    align = "rlr" if probabilities is None else "r".ljust(len(columns), "l")
    return Table(columns, rows, align)
