"""The first set's misunderstandings and bugs: things that go wrong in a whole layer, or in every one."""

from decimal import Decimal
from itertools import accumulate

from .causes import whole_part
from .classroom import formula, in_layers, using
from .engine import ONE, ZERO, Mistake, activate, each, places, sigmoid, transposed


def square(work):
    return len(work.w) == len(work.b) > 1


def bends(work):
    return work.activation != "linear"


def weights_transposed(exact, rng):
    def before(work):
        work.w = transposed(work.w)

    return in_layers(exact, rng, ("weights-transposed",), square, before=before)


def elementwise_product(exact, rng):
    def terms(work, i, j, terms):
        return [work.x[i][j] * work.w[i][j], work.b[j]]

    def fits(work):
        return square(work) and len(work.x) == len(work.w)

    return in_layers(exact, rng, ("elementwise-product",), fits, terms=terms)


def without_bias(work, i, j, terms):
    return terms[:-1]


def bias_omitted(exact, rng):
    return in_layers(exact, rng, ("bias-omitted",), every=0.4, terms=without_bias)


def bias_subtracted(exact, rng):
    return in_layers(exact, rng, ("bias-subtracted",), terms=lambda work, i, j, t: [*t[:-1], -t[-1]])


def bias_after_activation(exact, rng):
    def add(work, a):
        return [[value + work.b[j] for j, value in enumerate(row)] for row in a]

    return in_layers(exact, rng, ("bias-after-activation",), every=0.8, terms=without_bias, a=add)


def bias_per_sample(exact, rng):
    def fits(work):
        return len(work.x) == len(work.b) > 1

    return in_layers(exact, rng, ("bias-wrong-axis",), fits, terms=lambda work, i, j, t: [*t[:-1], work.b[i]])


def earlier_bias_reused(exact, rng):
    def fits(work):
        return work.earlier and len(work.earlier[-1].b) == len(work.b)

    def before(work):
        work.b = work.earlier[-1].layer.bias

    mistake = in_layers(exact, rng, ("wrong-source",), fits, every=0, before=before)
    if mistake:
        work = exact[mistake.layers[0] - 1]
        if sum(one != other for one, other in zip(work.b, work.earlier[-1].b, strict=True)) == 1:
            mistake.causes += ("number-miscopied",)
    return mistake


def sum_averaged(exact, rng):
    def terms(work, i, j, terms):
        return [sum(terms[:-1]) / len(work.w), terms[-1]]

    return in_layers(exact, rng, (), every=0.9, terms=terms)


def sum_not_reset(exact, rng):
    return in_layers(exact, rng, ("sum-not-reset",), every=1, z=lambda w, z: [list(accumulate(r)) for r in z])


def integer_array(exact, rng):
    hook = {rng.choice("zza"): lambda work, matrix: each(whole_part, matrix)}
    return in_layers(exact, rng, ("integer-array",), **hook)


def one_decimal(exact, rng):
    def coarse(work, matrix):
        return each(places(1), matrix)

    return in_layers(exact, rng, ("too-few-digits",), every=1, z=coarse, a=coarse)


def activation_skipped(exact, rng):
    return in_layers(exact, rng, ("activation-skipped",), bends, every=0.25, a=lambda work, a: work.z)


def z_passed_on(exact, rng):
    def before(work):
        work.x = work.earlier[-1].z

    return in_layers(exact, rng, ("z-passed-on",), lambda work: work.earlier, before=before)


def activation_twice(exact, rng):
    def again(work, a):
        return activate(work.habit, work.activation, a)

    return in_layers(exact, rng, ("activation-twice",), bends, every=0.2, a=again)


def other_activation(exact, rng):
    layer = rng.choice(exact)
    names = ["sigmoid", "sigmoid", "relu", "tanh"] + [work.activation for work in layer.earlier] * 2
    other = rng.choice([name for name in names if name != layer.activation])
    return Mistake((layer.number,), ("wrong-activation",), a=lambda w, a: activate(w.habit, other, w.z))


def other_slope(exact, rng):
    slope = Decimal(rng.choice(["0.1", "0.1", "0.2", "0.001", "-0.01"]))
    hook = formula(lambda habit, z: z if z > 0 else slope * z)
    return in_layers(exact, rng, ("wrong-activation",), using("leaky_relu"), every=1, a=hook)


def sigmoid_brackets(exact, rng):
    hook = formula(lambda habit, z: 1 + habit.exp(-z))
    return in_layers(exact, rng, ("sigmoid-brackets",), using("sigmoid"), every=0.9, a=hook)


def sigmoid_sign(exact, rng):
    wrong = (lambda h, z: sigmoid(h, -z)) if rng.random() < 0.75 else (lambda h, z: 1 / (1 - h.exp(-z)))
    return in_layers(exact, rng, ("sigmoid-sign",), using("sigmoid"), a=formula(wrong))


def derivative_used(exact, rng):
    """The neighbouring line of the formula sheet, which is not an activation at all."""

    def slopes(work, a):
        return each(lambda v: v * (1 - v) if work.activation == "sigmoid" else 1 - v * v, a)

    return in_layers(exact, rng, (), using("sigmoid", "tanh"), a=slopes)


def softmax_down_columns(exact, rng):
    def down(work, a):
        return transposed(activate(work.habit, "softmax", transposed(work.z)))

    return in_layers(exact, rng, ("softmax-wrong-axis",), using("softmax"), a=down)


def softmax_without_exponentials(exact, rng):
    def shares(work, a):
        return [[z / sum(row) for z in row] for row in work.z]

    return in_layers(exact, rng, ("wrong-activation",), using("softmax"), a=shares)


def softmax_over_the_others(exact, rng):
    """Each neuron's own exponential is left out of its denominator."""
    return in_layers(exact, rng, (), using("softmax"), a=lambda work, a: each(lambda p: p / (1 - p), a))


def threshold_tie(exact, rng):
    hook = formula(lambda habit, z: ONE if z > 0 else ZERO)
    return in_layers(exact, rng, ("threshold-tie",), using("step"), every=1, a=hook)


MISUNDERSTANDINGS = {
    function.__name__.replace("_", "-"): function
    for function in (
        weights_transposed,
        elementwise_product,
        bias_omitted,
        bias_subtracted,
        bias_after_activation,
        bias_per_sample,
        earlier_bias_reused,
        sum_averaged,
        sum_not_reset,
        integer_array,
        one_decimal,
        activation_skipped,
        z_passed_on,
        activation_twice,
        other_activation,
        other_slope,
        sigmoid_brackets,
        sigmoid_sign,
        derivative_used,
        softmax_down_columns,
        softmax_without_exponentials,
        softmax_over_the_others,
        threshold_tie,
    )
}
