"""Bugs of a hand-written loop or array."""

from functools import partial

import numpy as np

from fwdcalc.core.arrays import Array, Mask
from fwdcalc.core.steps import A, Z
from fwdcalc.marking.mistakes.record import InLayer, Variants, mistake, rare, variant


@mistake("To turn a matrix, use W.T: reshape keeps the numbers in their old order.")
def weights_reshaped(at: InLayer) -> Variants:
    weights, what = at.layer.weights, "W was reshaped where it should have been transposed"
    if 1 < at.layer.inputs != at.layer.neurons > 1:
        yield variant(what, at.with_weights(weights.T.reshape(weights.shape)))
        yield variant(what, at.with_weights(weights.reshape(weights.T.shape).T), key="turned")


@mistake("Set the total to 0 inside the loop, before each neuron's sum.", in_one_cell=True)
def sum_not_reset(at: InLayer) -> Variants:
    def running(values: Array, over: str) -> Array:
        if over == "sum":
            return values.reshape(*values.shape[:-2], -1).cumsum(axis=-1).reshape(values.shape)
        return values.cumsum(axis=-1 if over == "neuron" else -2)

    def plus_previous(values: Array) -> Array:
        flat = values.reshape(*values.shape[:-2], -1).copy()
        flat[..., 1:] = flat[..., 1:] + flat[..., :-1]
        return flat.reshape(values.shape)

    weights, bias = at.layer.weights, at.layer.bias
    several = {"neuron": at.layer.neurons > 1, "sample": at.samples > 1}
    several["sum"] = all(several.values())
    for over in filter(several.get, several):
        what, total = f"the total ran on from the {over} before", partial(running, over=over)
        yield variant(what, at.z(lambda xw, total=total: total(xw + bias)), key=(over, Z))  # type: ignore[misc]
        yield variant(what, at.product(lambda x, total=total: total(x @ weights)), key=over)  # type: ignore[misc]
    if at.samples * at.layer.neurons > 2:  # as with a calculator's memory that is now and then not cleared
        yield rare("a sum began from the one before it", at.z(lambda xw: plus_previous(xw + bias)), key="one")


@mistake("Every neuron sums over every input, for every sample: check each loop's range.")
def loop_cut_short(at: InLayer) -> Variants:
    inputs, weights, bias = np.arange(at.layer.inputs), at.layer.weights, at.layer.bias
    parts: dict[str, Mask] = {
        "lacks its last product": inputs < inputs[-1],
        "lacks its first product": inputs > 0,
    }
    if 1 < at.layer.neurons < len(inputs) - 1:
        parts["has only as many products as there are neurons"] = inputs < at.layer.neurons
    for key, (what, kept) in enumerate(parts.items()):
        yield variant(f"each sum {what}", at.with_weights(weights * kept[:, None]), key=key)
    for noun, count, shape in (("neuron", at.layer.neurons, (-1,)), ("sample", at.samples, (-1, 1))):
        done = (np.arange(count) < count - 1).reshape(shape)
        if count > 1:
            left = at.z(lambda xw, done=done: (xw + bias) * done)  # type: ignore[misc]
            yield rare(f"the last {noun} was left at 0", left, key=noun)


@mistake("An array of integers drops every fraction put in it: make it with dtype=float.")
def integer_array(at: InLayer) -> Variants:
    def whole(values: Array) -> Array:
        return np.trunc(values.round(12))

    def summed_in_whole_numbers(x: Array) -> Array:
        total = np.zeros((*x.shape[:-1], at.layer.neurons))
        for index, row in enumerate(weights):
            total = whole(total + x[..., index, None] * row)
        return total

    weights, bias, g = at.layer.weights, at.layer.bias, at.layer.activation
    z, a = at.z(lambda product: whole(product + bias)), at.a(lambda z: whole(g(z)))
    what = "{} cut to whole numbers".format
    yield variant(what(f"{at.name(Z)} was"), z, key=Z)
    yield variant(what(f"{at.name(A)} was"), a, key=A)
    yield variant(what(f"{at.name(Z)} and {at.name(A)} were"), z, a, key=(Z, A))
    yield rare(what("the sums were"), at.product(lambda x: whole(x @ weights)), key="sums")
    yield rare(what("the inputs were"), at.product(lambda x: whole(x) @ weights), key="inputs")
    if at.layer.hand_sized:
        yield rare(what("the running totals were"), at.product(summed_in_whole_numbers), z, key="totals")
