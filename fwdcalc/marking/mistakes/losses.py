"""Mistakes in the loss. They count as made in the last layer."""

import math
from functools import partial

from fwdcalc.core.steps import LOSS, LOSSES
from fwdcalc.marking.mistakes.missteps import InLayer
from fwdcalc.marking.mistakes.record import Variants, mistake, variant


@mistake("Check how the loss combines its terms.")
def loss_factor(at: InLayer) -> Variants:
    loss = at.trace.network.loss
    if not (loss and at.is_last and at.trace.has_loss):
        return
    advice = f"Take {loss.how_combined} over a sample's outputs, and the {loss.reduction} over the samples."
    outputs, other = at.layer.neurons, "sum" if loss.reduction == "mean" else "mean"
    halves = {2 * outputs: "half the mean", 2: "half the sum"} if loss.power == 2 and not loss.entropy else {}
    divisors, way = halves | {outputs: "the mean", 1: "the sum"}, partial(variant, advice=advice, other=other)
    over_samples = at.times(LOSS, at.samples if other == "sum" else 1 / at.samples)
    if at.samples > 1:
        yield way("In the loss, the {other} over the samples was taken.", over_samples)
    for divisor in divisors.keys() - {loss.divisor(outputs)}:
        over_outputs, taken = at.times(LOSSES, loss.divisor(outputs) / divisor), divisors[divisor]
        yield way("In the loss, {taken} over the outputs was taken.", over_outputs, taken=taken)
        if at.samples > 1:
            sentence = "In the loss, {taken} over the outputs was taken, and the {other} over the samples."
            yield way(sentence, over_outputs, over_samples, taken=taken)


@mistake("Use ln, the natural logarithm; a calculator's log key is to base 10.")
def log_base(at: InLayer) -> Variants:
    loss = at.trace.network.loss
    if loss and loss.entropy and at.is_last and at.trace.has_loss:
        for base in (10, 2):
            scaled = at.times(LOSSES, 1 / math.log(base))
            yield variant("In the loss, logarithms were taken to base {base}.", scaled, base=base)
