"""Mistakes that come of misreading the problem, a formula or one's own working, common and rare."""

from decimal import Decimal
from functools import partial
from itertools import accumulate

from .classroom import any_cell, at_cell, formula, using
from .common_mistakes import as_wide_as_before, softmax_of_a_batch
from .engine import (
    FORMS,
    ONE,
    ZERO,
    Habit,
    Mistake,
    activate,
    cells,
    chopped,
    each,
    places,
    plain,
    sigmoid,
    transposed,
)
from .parts import bent, layerwide, sets

throughout = partial(layerwide, every=0.8)


def anywhere(work):
    return True


def biases(change):
    return sets("b", lambda work: [change(value) for value in work.b])


def summing(change):
    return lambda work, i, j, terms: change(terms[:-1], terms[-1])


def other_formula(causes, activation, function):
    return throughout(causes, using(activation), every=0.9, a=formula(function))


def other_softmax(causes, function):
    return throughout(causes, using("softmax"), a=lambda work, a: [function(row) for row in work.z])


def term_slip(causes, change, fits=lambda x, w: True):
    """One product of one sum becomes change(product, a number drawn from -2, -1, 1 and 2)."""

    def make(exact, rng):
        spots = [
            (work.number, i, j, k)
            for work in exact
            for i, j in cells(work.z)
            for k, x in enumerate(work.x[i])
            if x * work.w[k][j] and fits(x, work.w[k][j])
        ]
        if not spots:
            return None
        (number, sample, neuron, k), draw = rng.choice(spots), rng.choice([-2, -1, 1, 2])

        def terms(work, i, j, values):
            if (i, j) == (sample, neuron):
                values[k] = change(values[k], draw)
            return values

        return Mistake((number,), causes, terms=terms)

    return make


def value_slip(causes, step, change, fits=lambda work, i, j: True):
    """One value of "z" or "a" becomes change(work, sample, neuron, value, -1 or 1)."""

    def make(exact, rng):
        layer, i, j = any_cell(exact, rng, fits)
        if layer is None:
            return None
        sign = rng.choice([-1, 1])
        hook = at_cell(i, j, lambda work, value: change(work, i, j, value, sign))
        return Mistake((layer.number,), causes, **{step: hook})

    return make


def miscopied(name, change, fits=anywhere):
    """One number of "x" or "w" is read as change(matrix, row, column, rng), in every sum that uses it."""

    def make(exact, rng):
        layer = rng.choice([work for work in exact if fits(work)])
        i, j = rng.choice(cells(getattr(layer, name)))
        value = change(getattr(layer, name), i, j, rng)
        hook = at_cell(i, j, lambda work, old: value)
        return Mistake((layer.number,), ("number-miscopied",), lambda work: hook(work, getattr(work, name)))

    return make


def is_first(work):
    return not work.earlier


def is_later(work):
    return bool(work.earlier)


def is_hidden(work):
    return work.number < len(work.problem.layers)


def look_alike(matrix, i, j, rng):
    """The last digit is taken for one that looks like it."""
    text = plain(matrix[i][j])
    return Decimal(text[:-1] + "6778965138"[int(text[-1])])


def digits_exchanged(work, i, j, value, sign):
    whole, decimals = plain(places(4)(value)).split(".")
    k = 0 if sign < 0 else 1
    swapped = decimals[:k] + decimals[k + 1] + decimals[k] + decimals[k + 2 :]
    return Decimal(f"{whole}.{swapped}") if swapped != decimals else value


def over_whole_batch(work, a):
    total = sum(work.habit.exp(z) for row in work.z for z in row)
    return each(lambda z: work.habit.exp(z) / total, work.z)


WRONG_FUNCTION, SIGMOID_SIGN = ("wrong-activation",), ("sigmoid-sign",)

COMMON_MISTAKES = {
    "no-bias": throughout(("bias-omitted",), every=0.5, before=biases(lambda b: ZERO)),
    "one-bias-forgotten": value_slip(("term-dropped",), "z", lambda work, i, j, z, sign: z - work.b[j]),
    "negative-bias-added": value_slip(
        ("term-sign",), "z", lambda work, i, j, z, sign: z - 2 * work.b[j], lambda work, i, j: work.b[j] < 0
    ),
    "bias-of-layer-before": throughout(
        ("wrong-source",), as_wide_as_before, every=0, before=sets("b", lambda work: work.earlier[-1].b)
    ),
    "rows-for-columns": throughout(
        ("weights-transposed",),
        lambda work: len(work.w) == len(work.b),
        before=sets("w", lambda work: transposed(work.w)),
    ),
    "sums-fed-forward": throughout(
        ("z-passed-on",), is_later, before=sets("x", lambda work: work.earlier[-1].z)
    ),
    "carried-at-one-decimal": throughout(
        ("too-few-digits",), is_later, every=1, before=sets("x", lambda work: each(places(1), work.x))
    ),
    "activation-forgotten": throughout(("activation-skipped",), every=0.15, a=formula(lambda habit, z: z)),
    "hidden-activation-at-output": throughout(
        WRONG_FUNCTION,
        lambda work: is_later(work) and not is_hidden(work) and work.earlier[-1].activation != "linear",
        before=sets("activation", lambda work: work.earlier[-1].activation),
    ),
    "sigmoid-for-everything": throughout(
        WRONG_FUNCTION, using("tanh", "relu", "softmax", "linear"), a=formula(sigmoid)
    ),
    "exponent-without-minus": other_formula(SIGMOID_SIGN, "sigmoid", lambda habit, z: sigmoid(habit, -z)),
    "relu-drops-the-minus": other_formula(WRONG_FUNCTION, "relu", lambda habit, z: abs(z)),
    "leak-forgotten": other_formula(WRONG_FUNCTION, "leaky_relu", lambda habit, z: max(z, ZERO)),
    "leak-of-a-tenth": other_formula(WRONG_FUNCTION, "leaky_relu", lambda habit, z: max(z, z / 10)),
    "zero-does-not-fire": other_formula(("threshold-tie",), "step", lambda habit, z: ONE if z > 0 else ZERO),
    "shares-of-the-sums": other_softmax(WRONG_FUNCTION, lambda row: [z / sum(row) for z in row]),
    "softmax-without-axis": throughout(("softmax-whole-batch",), softmax_of_a_batch, a=over_whole_batch),
    "sign-of-a-product": term_slip(("term-sign",), lambda term, draw: -term, lambda x, w: min(x, w) < 0),
    "point-of-a-product": term_slip(
        ("decimal-point",), lambda term, draw: term / 10 if draw == -2 else term * 10
    ),
    "times-table": term_slip((), lambda term, draw: term + Decimal(draw).scaleb(term.adjusted() - 1)),
    "carry-in-a-sum": value_slip((), "z", lambda work, i, j, z, sign: z + Decimal(sign) / 10),
    "minus-lost-from-a-sum": value_slip(
        (), "z", lambda work, i, j, z, sign: -z, lambda work, i, j: work.z[i][j] < 0
    ),
    "digits-exchanged": value_slip(
        ("digit-slip",), "a", digits_exchanged, lambda work, i, j: using("sigmoid", "tanh", "softmax")(work)
    ),
    "neighbouring-weight": miscopied("w", lambda w, i, j, rng: rng.choice([w[i - 1][j], w[i][j - 1]])),
    "weight-misread": miscopied("w", look_alike),
    "input-misread": miscopied("x", look_alike, is_first),
}


def bias_after_activation(work, a):
    return [[value + b for value, b in zip(row, work.layer.bias, strict=True)] for row in a]


def power_of_ten(work, a):
    return activate(Habit(exp=lambda z: 10**z), work.activation, work.z)


def each_product_activated(work, a):
    def neuron(i, j):
        terms = [x * row[j] for x, row in zip(work.x[i], work.w, strict=True)] + [work.b[j]]
        return sum(FORMS[work.activation](work.habit, terms))

    return [[neuron(i, j) for j in range(len(row))] for i, row in enumerate(a)]


def dragged_without_dollars(work):
    """A formula copied to the next neuron slides along the inputs too, and on into empty cells."""
    work.w = [[work.w[k - j][j] if k >= j else ZERO for j in range(len(work.b))] for k in range(len(work.w))]


def added_not_multiplied(work, i, j, terms):
    return [x + row[j] for x, row in zip(work.x[i], work.w, strict=True)] + terms[-1:]


def has_several_neurons(work):
    return len(work.b) > 1


RARE_MISTAKES = {
    "bias-outside": throughout(
        ("bias-after-activation",),
        bent,
        every=1,
        before=biases(lambda b: ZERO),
        a=bias_after_activation,
    ),
    "ten-to-the-x-key": throughout(WRONG_FUNCTION, using("sigmoid", "softmax"), every=1, a=power_of_ten),
    "each-product-activated": throughout((), using("relu", "tanh", "sigmoid"), a=each_product_activated),
    "products-averaged": throughout(
        (), terms=summing(lambda products, b: [sum(products) / len(products), b])
    ),
    "added-not-multiplied": throughout((), every=0.3, terms=added_not_multiplied),
    "slope-of-the-sigmoid": other_formula((), "sigmoid", lambda habit, z: sigmoid(habit, z) / (1 + z.exp())),
    "power-of-the-sum": other_softmax((), lambda row: [(z - sum(row)).exp() for z in row]),
    "inputs-used-again": throughout(
        ("wrong-source",),
        lambda work: work.number == 2 and len(work.w) == len(work.problem.inputs[0]),
        before=sets("x", lambda work: work.problem.inputs),
    ),
    "inputs-back-to-front": throughout(
        (), is_first, before=sets("x", lambda work: [row[::-1] for row in work.x])
    ),
    "dragged-without-dollars": throughout((), has_several_neurons, before=dragged_without_dollars),
    "weights-rounded-first": throughout(
        ("too-few-digits",), every=1, before=sets("w", lambda work: each(places(1), work.w))
    ),
    "array-of-integers": throughout(("integer-array",), z=lambda work, z: each(chopped(0), z)),
    "total-runs-on": throughout(
        ("sum-not-reset",),
        has_several_neurons,
        every=1,
        z=lambda work, z: [list(accumulate(row)) for row in z],
    ),
    "last-neuron-never-activated": throughout(
        ("loop-cut-short",), has_several_neurons, every=1, a=lambda work, a: [[*row[:-1], ZERO] for row in a]
    ),
}
