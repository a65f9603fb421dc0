"""Bugs of a hand-written loop or array."""

from functools import partial

import numpy as np

from fwdcalc.core.arrays import Array
from fwdcalc.core.steps import A, Z
from fwdcalc.marking.mistakes.missteps import Function, InLayer, replaced
from fwdcalc.marking.mistakes.record import Variants, mistake, rare, variant

_ACROSS, _DOWN = partial(np.cumsum, axis=-1), partial(np.cumsum, axis=-2)


@mistake("To turn a matrix, use W.T: reshape keeps the numbers in their old order.", is_of_code=True)
def weights_reshaped(at: InLayer) -> Variants:
    weights, sentence = at.layer.weights, "In {place}, W was reshaped where it should have been transposed."
    if min(weights.shape) > 1 and at.layer.inputs != at.layer.neurons:
        yield variant(sentence, at.with_weights(weights.T.reshape(weights.shape)))
        yield variant(sentence, at.with_weights(weights.reshape(weights.T.shape).T))


@mistake("Set the total to 0 inside the loop, before each neuron's sum.", in_one_cell=True)
def sum_not_reset(at: InLayer) -> Variants:
    def over_both(values: Array) -> Array:
        return values.reshape(*values.shape[:-2], -1).cumsum(axis=-1).reshape(values.shape)

    def plus_previous(values: Array) -> Array:
        flat = values.reshape(*values.shape[:-2], -1)
        return replaced(flat, np.s_[..., 1:], flat[..., 1:] + flat[..., :-1]).reshape(values.shape)

    def in_sums_or_in_z(sentence: str, running: Function) -> Variants:
        yield variant(sentence, at.after_z(running))
        yield variant(sentence, at.product(lambda x: running(x @ at.layer.weights)))

    if at.layer.neurons > 1:
        yield from in_sums_or_in_z("In {place}, the total ran on from the neuron before.", _ACROSS)
    if at.samples > 1:
        yield from in_sums_or_in_z("In {place}, the total ran on from the sample before.", _DOWN)
    if at.layer.neurons > 1 and at.samples > 1:
        yield from in_sums_or_in_z("In {place}, the total ran on through every sum.", over_both)
    if at.samples * at.layer.neurons > 2:  # as with a calculator's memory that is now and then not cleared
        yield rare("In {place}, a sum began from the one before it.", at.after_z(plus_previous))


@mistake("Every neuron sums over every input, for every sample: check each loop's range.", is_of_code=True)
def loop_cut_short(at: InLayer) -> Variants:
    weights, neurons = at.layer.weights, at.layer.neurons
    yield variant("In {place}, each sum lacks its last product.", at.with_weights(replaced(weights, -1, 0)))
    yield variant("In {place}, each sum lacks its first product.", at.with_weights(replaced(weights, 0, 0)))
    if 1 < neurons < at.layer.inputs - 1:
        too_few = at.with_weights(replaced(weights, np.s_[neurons:], 0))
        yield variant("In {place}, each sum has only as many products as there are neurons.", too_few)
    missed: dict[str, object] = {}
    if neurons > 1:
        missed["In {place}, the last neuron was left at 0."] = np.s_[..., -1]
        missed["In {place}, the first neuron was left at 0."] = np.s_[..., 0]
    if at.samples > 1:
        missed["In {place}, the last sample was left at 0."] = np.s_[..., -1, :]
        missed["In {place}, the first sample was left at 0."] = np.s_[..., 0, :]
    for sentence, index in missed.items():
        left = partial(replaced, index=index, value=0)
        for missteps in ([at.after_z(left)], [at.after_a(left)], [at.after_z(left), at.after_a(left)]):
            yield rare(sentence, *missteps)


@mistake("An array of integers drops every fraction put in it: make it with dtype=float.", is_of_code=True)
def integer_array(at: InLayer) -> Variants:
    def whole(values: Array) -> Array:
        return np.trunc(values.round(12))

    def summed_in_whole_numbers(x: Array) -> Array:
        total = np.zeros((*x.shape[:-1], at.layer.neurons))
        for index, row in enumerate(weights):
            total = whole(total + x[..., index, None] * row)
        return total

    weights, z, a = at.layer.weights, at.after_z(whole), at.after_a(whole)
    yield variant("In {place}, {step} was cut to whole numbers.", z, step=at.name(Z))
    yield variant("In {place}, {step} was cut to whole numbers.", a, step=at.name(A))
    yield variant("In {place}, every value was cut to a whole number.", z, a)
    yield rare("In {place}, the sums were cut to whole numbers.", at.product(lambda x: whole(x @ weights)))
    yield rare("In {place}, the inputs were cut to whole numbers.", at.product(lambda x: whole(x) @ weights))
    if at.layer.hand_sized:
        totals = at.product(summed_in_whole_numbers)
        yield rare("In {place}, the running totals were cut to whole numbers.", totals, z)
