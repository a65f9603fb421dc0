"""What an ordinary class gets wrong: the misunderstandings and bugs of whole layers, and the slips."""

import math
from decimal import Decimal
from itertools import accumulate

from .causes import flattened, reshaped, whole_part
from .classroom import formula, in_layers, using
from .engine import ONE, ZERO, Mistake, activate, each, places, plain, sigmoid, softmax, transposed
from .parts import bent, layerwide, named, sets
from .slips import SLIPS


def minus_times_minus(work, i, j, terms):
    """The product of two negative numbers is taken to be negative."""
    products = [-t if work.x[i][k] < 0 and work.w[k][j] < 0 else t for k, t in enumerate(terms[:-1])]
    return [*products, terms[-1]]


def no_bias(work, i, j, terms):
    return terms[:-1]


def bias_times(count):
    """A hook that adds the bias count(work, sample) times."""
    return lambda work, i, j, terms: [*terms[:-1], terms[-1] * count(work, i)]


def two_decimals(work):
    """Writes every value of this layer with two decimals, and goes on from what is written."""
    two = places(2)
    work.settle = lambda step, matrix: (each(two, matrix), each(lambda value: plain(two(value)), matrix))


def powers_of_ten(work, a):
    """The 10^x key is pressed for e^x."""
    return activate(work.habit, work.activation, each(lambda z: z * Decimal(10).ln(), work.z))


def softmax_down_columns(work, a):
    return transposed(activate(work.habit, "softmax", transposed(work.z)))


def softmax_of_everything(work, a):
    return reshaped(softmax(work.habit, flattened(work.z)), len(work.b))


def bent_output(work):
    return work.number == len(work.problem.layers) and work.activation != "linear"


def softmax_of_a_batch(work):
    return work.activation == "softmax" and len(work.x) > 1


def as_wide_as_before(work):
    return work.earlier and len(work.earlier[-1].b) == len(work.b)


def other_formula(cause, activation, function):
    """Believes that the activation is function(habit, z), wherever it comes up."""
    return layerwide((cause,), using(activation), 1, a=formula(function))


def other_activation(fits, choose):
    return layerwide(("wrong-activation",), fits, 1, before=sets("activation", choose))


def elementwise_product(exact, rng):
    def terms(work, i, j, terms):
        return [work.x[i][j] * work.w[i][j], work.b[j]]

    def fits(work):
        return len(work.x) == len(work.w) == len(work.b) > 1

    return in_layers(exact, rng, ("elementwise-product",), fits, terms=terms)


def input_layer_activated(exact, rng):
    def before(work):
        work.x = activate(work.habit, work.activation, work.x)

    return Mistake((1,), ("input-activated",), before=before)


def activation_twice(exact, rng):
    def again(work, a):
        return activate(work.habit, work.activation, a)

    return in_layers(exact, rng, ("activation-twice",), bent, every=0.2, a=again)


def activation_mixed_up(exact, rng):
    layer = rng.choice(exact)
    names = ["sigmoid", "sigmoid", "relu", "tanh"] + [work.activation for work in layer.earlier] * 2
    other = rng.choice([name for name in names if name != layer.activation])
    return Mistake((layer.number,), ("wrong-activation",), a=lambda w, a: activate(w.habit, other, w.z))


def other_slope(exact, rng):
    slope = Decimal(rng.choice(["0.1", "0.1", "0.2", "0.001", "-0.01"]))
    hook = formula(lambda habit, z: z if z > 0 else slope * z)
    return in_layers(exact, rng, ("wrong-activation",), using("leaky_relu"), every=1, a=hook)


def sigmoid_sign(exact, rng):
    wrong = (lambda h, z: sigmoid(h, -z)) if rng.random() < 0.75 else (lambda h, z: 1 / (1 - h.exp(-z)))
    return in_layers(exact, rng, ("sigmoid-sign",), using("sigmoid"), a=formula(wrong))


def one_decimal(exact, rng):
    def coarse(work, matrix):
        return each(places(1), matrix)

    return in_layers(exact, rng, ("too-few-digits",), every=1, z=coarse, a=coarse)


def tan_key(exact, rng):
    angle = rng.choice([float, math.radians])
    hook = formula(lambda habit, z: Decimal(math.tan(angle(z))))
    return in_layers(exact, rng, ("wrong-activation",), using("tanh"), every=0.9, a=hook)


def tanh_without_brackets(exact, rng):
    hook = formula(lambda h, z: h.exp(z) - h.exp(-z) / h.exp(z) + h.exp(-z))
    return in_layers(exact, rng, (), using("tanh"), every=0.9, a=hook)


def weights_reshaped(exact, rng):
    """W.reshape(neurons, inputs) @ x, to make the shapes agree."""

    def before(work):
        work.w = transposed(reshaped(flattened(work.w), len(work.w)))

    return in_layers(exact, rng, ("weights-reshaped",), lambda w: len(w.w) != len(w.b), 1, before=before)


def range_off_by_one(exact, rng):
    kept = rng.choice([lambda t: t[1:], lambda t: t[:-2] + t[-1:]])
    return in_layers(exact, rng, ("loop-cut-short",), every=1, terms=lambda work, i, j, t: kept(t))


def input_never_updated(exact, rng):
    def before(work):
        work.x = work.problem.inputs

    def fits(work):
        return work.earlier and len(work.w) == len(work.problem.inputs[0])

    return in_layers(exact, rng, ("wrong-source",), fits, before=before)


def sum_not_reset(exact, rng):
    return in_layers(exact, rng, ("sum-not-reset",), every=1, z=lambda w, z: [list(accumulate(r)) for r in z])


def integer_array(exact, rng):
    hook = {rng.choice("zza"): lambda work, matrix: each(whole_part, matrix)}
    return in_layers(exact, rng, ("integer-array",), **hook)


MISTAKES = {
    **SLIPS,
    # Sums
    "bias-forgotten-in-a-layer": layerwide(("bias-omitted",), every=0, terms=no_bias),
    "bias-never-added": layerwide(("bias-omitted",), every=1, terms=no_bias),
    "bias-as-threshold": layerwide(("bias-subtracted",), every=1, terms=bias_times(lambda work, i: -1)),
    "bias-on-every-product": layerwide(
        ("bias-per-term",), lambda work: len(work.w) > 1, 1, terms=bias_times(lambda work, i: len(work.w))
    ),
    "bias-after-activation": layerwide(
        ("bias-after-activation",),
        every=1,
        terms=no_bias,
        a=lambda work, a: [[value + b for value, b in zip(row, work.b, strict=True)] for row in a],
    ),
    "previous-bias-reused": layerwide(
        ("wrong-source",), as_wide_as_before, 0, before=sets("b", lambda work: list(work.earlier[-1].b))
    ),
    "minus-times-minus-is-minus": layerwide((), every=0, terms=minus_times_minus),
    "square-w-transposed": layerwide(
        ("weights-transposed",),
        lambda work: len(work.w) == len(work.b) > 1,
        before=sets("w", lambda work: transposed(work.w)),
    ),
    "z-passed-on": layerwide(
        ("z-passed-on",), lambda work: work.earlier, before=sets("x", lambda work: work.earlier[-1].z)
    ),
    **named(elementwise_product),
    # Activations
    "activation-skipped": layerwide(("activation-skipped",), bent, 0.25, a=lambda work, a: work.z),
    "output-activation-left-out": layerwide(("activation-skipped",), bent_output, a=lambda work, a: work.z),
    "hidden-activation-on-output": other_activation(
        lambda work: work.earlier and work.number == len(work.problem.layers),
        lambda work: work.earlier[-1].activation,
    ),
    "sigmoid-for-tanh": other_activation(using("tanh"), lambda work: "sigmoid"),
    "double-minus-missed": other_formula("sigmoid-sign", "sigmoid", lambda habit, z: sigmoid(habit, abs(z))),
    "relu-for-leaky": other_activation(using("leaky_relu"), lambda work: "relu"),
    "step-off-at-zero": other_formula("threshold-tie", "step", lambda habit, z: ONE if z > 0 else ZERO),
    "softmax-without-exponentials": layerwide(
        ("wrong-activation",), using("softmax"), a=lambda work, a: [[z / sum(r) for z in r] for r in work.z]
    ),
    "sigmoid-for-softmax": other_activation(using("softmax"), lambda work: "sigmoid"),
    **named(input_layer_activated, activation_twice, activation_mixed_up, other_slope, sigmoid_sign),
    # Rounding and the calculator
    "two-decimals": layerwide(("too-few-digits",), every=1, before=two_decimals),
    "no-brackets": other_formula("sigmoid-brackets", "sigmoid", lambda habit, z: 1 + habit.exp(-z)),
    "powers-of-ten": layerwide(("wrong-activation",), using("sigmoid", "softmax"), 1, a=powers_of_ten),
    **named(one_decimal, tan_key, tanh_without_brackets),
    # Spreadsheet and code
    "softmax-down-columns": layerwide(("softmax-wrong-axis",), using("softmax"), a=softmax_down_columns),
    "softmax-of-everything": layerwide(("softmax-whole-batch",), softmax_of_a_batch, a=softmax_of_everything),
    "bias-down-samples": layerwide(
        ("bias-wrong-axis",),
        lambda work: len(work.x) == len(work.b) > 1,
        1,
        terms=lambda work, i, j, terms: [*terms[:-1], work.b[i]],
    ),
    "bias-reference-slides-down": layerwide(
        ("bias-omitted",), lambda work: len(work.x) > 1, terms=bias_times(lambda work, i: 0 if i else 1)
    ),
    **named(weights_reshaped, range_off_by_one, input_never_updated, sum_not_reset, integer_array),
}
