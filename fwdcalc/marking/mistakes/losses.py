"""Mistakes in the loss. They count as made in the last layer."""

import math

from fwdcalc.core.steps import LOSS, LOSSES, Quantity
from fwdcalc.marking.mistakes.record import InLayer, Misstep, Variants, mistake, variant


@mistake("Check how the loss combines its terms.")
def loss_factor(at: InLayer) -> Variants:
    loss = at.trace.network.loss
    if not (loss and at.is_last and at.trace.has_loss):
        return
    advice = f"For {loss.name}, take {loss.how_combined} over a sample's outputs, and the {loss.reduction} over the samples."
    outputs, is_squared = at.layer.neurons, loss.power == 2 and not loss.entropy
    divisors = {2 * outputs: "half the mean", 2: "half the sum"} if is_squared else {}
    divisors |= {outputs: "the mean", 1: "the sum"}
    other = "sum" if loss.reduction == "mean" else "mean"
    over_samples = _times(at, LOSS, at.samples if other == "sum" else 1 / at.samples)
    if at.samples > 1:
        yield variant(
            "In the loss, the {other} over the samples was taken.", over_samples, advice=advice, other=other
        )
    for divisor in divisors.keys() - {loss.divisor(outputs)}:
        over_outputs, taken = _times(at, LOSSES, loss.divisor(outputs) / divisor), divisors[divisor]
        yield variant(
            "In the loss, {taken} over the outputs was taken.", over_outputs, advice=advice, taken=taken
        )
        if at.samples > 1:
            sentence = "In the loss, {taken} over the outputs was taken, and the {other} over the samples."
            yield variant(sentence, over_outputs, over_samples, advice=advice, taken=taken, other=other)


@mistake("Use ln, the natural logarithm; a calculator's log key is to base 10.")
def log_base(at: InLayer) -> Variants:
    loss = at.trace.network.loss
    for base in (10, 2) if loss and loss.entropy and at.is_last and at.trace.has_loss else ():
        yield variant(
            "In the loss, logarithms were taken to base {base}.",
            _times(at, LOSSES, 1 / math.log(base)),
            base=base,
        )


def _times(at: InLayer, quantity: Quantity, factor: float) -> Misstep:
    recipe = quantity.recipe(at.trace.network)
    own, *given = recipe.sources.values()
    return Misstep(
        quantity, own, lambda values: factor * recipe.function(values, *map(at.trace.value, given))
    )
