"""Habits and mistakes that the marker was not tuned to, listed before its ids were read."""

from dataclasses import replace
from decimal import Decimal
from functools import partial

from . import engine
from .causes import flattened
from .classroom import any_cell, at_cell, formula, in_layers, simulate, using
from .engine import EXACT, ZERO, Habit, Mistake, activate, each, places, plain, settles


def retyping(digits, **hooks):
    return Habit(settles(places(digits), places(digits)), **hooks)


def last_one_still_in_ans(digits, rng):
    """The last A of a sample is still on the calculator; all other values are retyped."""
    short, last = places(digits), {}

    def form(name, habit, row):
        last["neuron"] = len(row) - 1
        return engine.FORMS[name](habit, row)

    def settle(value, spot):
        in_ans = spot.step == "A" and spot.neuron == last["neuron"]
        return value if in_ans else short(value), plain(short(value))

    return Habit(settle, forms={name: partial(form, name) for name in engine.FORMS})


def fractions_carried(digits, rng):
    """A sigmoid goes on as 1 / 1.6065, and each weight divided by that is noted down."""
    short = places(digits)
    form = engine.by_value(lambda habit, z: 1 / short(1 + (-z).exp()))
    return Habit(settles(engine.same, short), product=short, forms={"sigmoid": form})


def total_in_memory(digits, rng):
    """The denominator is added up in full, but the numerators are retyped from notes."""
    noted = engine.places_or_figures(digits)
    forms = {
        "softmax": lambda habit, row: [noted(z.exp()) / sum(v.exp() for v in row) for z in row],
        "sigmoid": engine.by_value(lambda habit, z: noted(z.exp()) / (1 + z.exp())),
        "tanh": engine.by_value(lambda _, z: (noted(z.exp()) - noted((-z).exp())) / (z.exp() + (-z).exp())),
    }
    return retyping(digits, forms=forms)


class Total(Decimal):
    """A sum in full, whose attribute `noted` is the total of its rounded terms."""


def working_filled_in_afterwards(digits, rng):
    """The written Z adds up the rounded products on the page, but the full Z was carried."""
    short = places(digits)

    def add_up(terms):
        total = Total(sum(terms))
        total.noted = sum(map(short, terms))
        return total

    return Habit(lambda value, spot: (value, plain(short(getattr(value, "noted", value)))), add_up=add_up)


def scaled_from_the_largest(digits, rng):
    """The largest probability is rounded, and the others are that times e^(z - largest z)."""

    def form(habit, row):
        return [places(digits)(max(engine.softmax(habit, row))) * (z - max(row)).exp() for z in row]

    return retyping(digits, forms={"softmax": form})


def whole_if_it_ends(digits, rng):
    """A number that ends within two more decimals is kept whole; any other is rounded."""

    def kept(value):
        return value if value == places(digits + 2)(value) else places(digits)(value)

    return Habit(settles(kept, kept, engine.trimmed))


def r_printout(digits, rng):
    """Each column has the decimals that its neediest value takes to show seven figures."""

    def column(values):
        decimals = max(0, *(-Decimal(f"{value:.6e}").normalize().as_tuple().exponent for value in values))
        return [f"{float(v):.6e}" if decimals > 11 else plain(places(decimals)(v)) for v in values]

    return Habit(show=lambda matrix: engine.transposed(map(column, engine.transposed(matrix))))


def six_figure_arithmetic(digits, rng):
    """Every product, subtotal, exponential and result is kept to six significant figures."""
    short = engine.figures(digits + 2)

    def add_up(terms):
        return short(add_up(terms[:-1]) + terms[-1]) if terms else ZERO

    return Habit(settles(short, places(digits)), short, add_up, lambda z: short(z.exp()), short)


def two_terms_to_a_line(digits, rng):
    """Terms are keyed in pairs, each pair is noted down, and the notes are added."""
    short = places(digits)
    return retyping(digits, add_up=lambda ts: sum(short(sum(ts[k : k + 2])) for k in range(0, len(ts), 2)))


def epsilon_in_the_denominator(digits, rng):
    """Code that guards against dividing by zero, and prints six decimals."""
    forms = {"softmax": lambda habit, row: engine.softmax(habit, [z - max(row) for z in row])}
    return Habit(settles(engine.same, places(6)), denominator=lambda v: v + Decimal("1e-7"), forms=forms)


def by_hand_then_spreadsheet(digits, rng):
    """Layer 1 is rounded and retyped; the later layers keep every digit."""
    short = places(digits)
    return Habit(lambda value, spot: (short(value) if spot.layer == 1 else value, plain(short(value))))


def softmax_from_the_smallest(digits, rng):
    """The smallest z is subtracted so that no power is negative; powers have five figures."""

    def form(habit, row):
        powers = [Decimal(f"{(z - min(row)).exp():.{digits}e}") for z in row]
        return [power / sum(powers) for power in powers]

    return retyping(digits, forms={"softmax": form})


def taking(name, function):
    return lambda work: setattr(work, name, function(work))


def misreading(exact, rng, before, fits=lambda work: True, causes=(), every=0.6):
    """A mistake in the numbers used. Where only one of them changes, that one was miscopied."""

    def changed(work):
        own = engine.Work(work.problem, EXACT, work.earlier)
        right = flattened([*own.x, *own.w, own.b])
        before(own)
        return sum(one != other for one, other in zip(right, flattened([*own.x, *own.w, own.b]), strict=True))

    mistake = in_layers(exact, rng, causes, lambda work: fits(work) and changed(work), every, before=before)
    if mistake and any(changed(exact[number - 1]) == 1 for number in mistake.layers):
        return replace(mistake, causes=(*causes, "number-miscopied"))
    return mistake


def one_product(exact, rng, fits=lambda work: True):
    """A layer, a sample, a neuron and one of its inputs, or four times None."""
    work, i, j = any_cell(exact, rng, lambda work, i, j: fits(work))
    return work, i, j, work and rng.randrange(len(work.w))


def bent(work):
    return work.activation != "linear"


def input_left_out_of_a_product(exact, rng):
    work, i, j, k = one_product(exact, rng)

    def terms(own, sample, neuron, terms):
        return [*terms[:k], own.w[k][j], *terms[k + 1 :]] if (sample, neuron) == (i, j) else terms

    return Mistake((work.number,), terms=terms)


def one_input_used_twice(exact, rng):
    """The first input stands in for the second as well, throughout a layer."""
    before = taking("x", lambda work: [[row[0], row[0], *row[2:]] for row in work.x])
    return misreading(exact, rng, before, lambda work: len(work.w) > 1, every=0)


def weights_of_the_neuron_before(exact, rng):
    """The last neuron's line is a copy of the one above, with only the bias changed."""
    before = taking("w", lambda work: [[*row[:-1], row[-2]] for row in work.w])
    return misreading(exact, rng, before, lambda work: len(work.b) > 1, every=0)


def weights_close_up_after_a_zero(exact, rng):
    """An input of zero is skipped but its weight is not, so the later inputs take earlier weights."""
    before = taking("x", lambda work: [sorted(row, key=lambda value: value == 0) for row in work.x])

    def weights_misread(work):
        return len(work.b) * sum(bool(v) and 0 in row[:k] for row in work.x for k, v in enumerate(row))

    mistake = in_layers(exact, rng, (), weights_misread, before=before)
    if mistake and any(weights_misread(exact[number - 1]) == 1 for number in mistake.layers):
        mistake.causes = ("number-miscopied",)
    return mistake


def bias_row_at_the_wrong_end(exact, rng):
    """The bias is stacked above W, but the 1 is put after the inputs."""

    def before(work):
        work.w, work.b = [work.b, *work.w[:-1]], work.w[-1]

    return misreading(exact, rng, before, every=0.8)


def all_weights_read_as_positive(exact, rng):
    before = taking("w", lambda work: each(abs, work.w))
    return misreading(exact, rng, before, lambda work: sum(w < 0 for w in flattened(work.w)) > 1)


def products_subtracted(exact, rng):
    """The signs of the products alternate, as in a determinant."""

    def terms(work, i, j, terms):
        return [term * (-1) ** k for k, term in enumerate(terms[:-1])] + terms[-1:]

    return in_layers(exact, rng, (), lambda work: len(work.w) > 1, terms=terms)


def divided_by_the_weights(exact, rng):
    """A weighted average in place of a weighted sum."""

    def terms(work, i, j, terms):
        return [sum(terms[:-1]) / sum(row[j] for row in work.w), terms[-1]]

    return in_layers(exact, rng, (), lambda work: len(work.w) > 1, 1, terms=terms)


def input_cell_is_text(exact, rng):
    """The spreadsheet takes one input as zero, for every neuron."""
    _, i, _, k = one_product(exact[:1], rng)

    def before(work):
        work.x[i][k] = ZERO

    return misreading(exact[:1], rng, before)


def bias_on_the_last_neuron_only(exact, rng):
    """The line that adds the bias stands after the loop over the neurons."""
    before = taking("b", lambda work: [ZERO] * (len(work.b) - 1) + work.b[-1:])
    return in_layers(exact, rng, (), lambda work: len(work.b) > 1, 1, before=before)


def random_bias_left_in(exact, rng):
    """The weights are loaded into a library's layer, but its bias keeps its random start."""
    starts = [[Decimal(rng.uniform(-1, 1) / len(work.w) ** 0.5) for _ in work.b] for work in exact]
    return misreading(exact, rng, taking("b", lambda work: list(starts[work.number - 1])))


def givens_rounded_first(exact, rng):
    """The weights and biases are rounded to one decimal before the work starts."""

    def before(work):
        *work.w, work.b = each(places(1), [*work.w, work.b])

    return misreading(exact, rng, before, causes=("too-few-digits",), every=1)


def minus_gained(exact, rng):
    """A positive total of terms with mixed signs is given a minus."""

    def fits(work, i, j):
        return work.z[i][j] > 0 > min(engine.terms_of(EXACT, work.x, work.w, work.b, i, j))

    work, i, j = any_cell(exact, rng, fits)
    return work and Mistake((work.number,), z=at_cell(i, j, lambda own, z: -z))


def unbiased(work, matrix=None):
    return engine.affine(work.habit, work.x, work.w, [ZERO] * len(work.b))


def bias_missing_from_the_activation(exact, rng):
    """Z is right on the page, but A is worked from X @ W."""
    hooks = {"a": lambda work, a: activate(work.habit, work.activation, unbiased(work))}
    return in_layers(exact, rng, ("bias-omitted",), bent, **hooks)


def bias_missing_from_written_z(exact, rng):
    """Z is written as X @ W, and the bias joins it only inside the activation."""

    def a(work, a):
        biased = [[z + b for z, b in zip(row, work.b, strict=True)] for row in work.z]
        return activate(work.habit, work.activation, biased)

    def same_as_adding_it_last(work):
        bare = activate(EXACT, work.activation, unbiased(work))
        return not engine.differing(
            work.a, [[v + b for v, b in zip(row, work.b, strict=True)] for row in bare]
        )

    mistake = in_layers(exact, rng, ("bias-omitted",), bent, z=unbiased, a=a)
    if mistake and any(same_as_adding_it_last(exact[number - 1]) for number in mistake.layers):
        mistake.causes += ("bias-after-activation",)
    return mistake


def correction_not_carried_on(exact, rng):
    """A product's wrong sign is mended in Z, but A stays as it was worked from the old Z."""
    work, i, j, k = one_product(exact, rng, bent)

    def a(own, a):
        old = each(engine.same, own.z)
        old[i][j] -= 2 * own.x[i][k] * own.w[k][j]
        return activate(own.habit, own.activation, old)

    return work and Mistake((work.number,), ("term-sign",), a=a)


def z_and_a_in_each_others_boxes(exact, rng):
    """The last layer's two results change places on the page."""
    hooks = {"z": lambda work, z: activate(work.habit, work.activation, z)}
    hooks["a"] = lambda work, a: engine.affine(work.habit, work.x, work.w, work.b)
    return in_layers(exact[-1:], rng, (), bent, **hooks)


def only_the_first_sample_activated(exact, rng):
    mistake = in_layers(exact, rng, ("activation-skipped",), bent, a=lambda work, a: a[:1] + work.z[1:])
    if mistake and any(work.a[1:] != work.z[1:] for work in exact[:-1] if work.number in mistake.layers):
        mistake.causes += ("z-passed-on",)
    return mistake


def activations_in_reverse_order(exact, rng):
    before = taking("activation", lambda work: exact[-work.number].activation)
    return in_layers(exact, rng, ("wrong-activation",), every=1, before=before)


def minus_reaches_only_the_first_term(exact, rng):
    """The sum is keyed into the sigmoid's power with no brackets: e^(-x1 w1 + x2 w2 + b)."""

    def a(work, a):
        rows = zip(work.x, work.z, strict=True)
        keyed = [[2 * x[0] * w - z for w, z in zip(work.w[0], row, strict=True)] for x, row in rows]
        return each(lambda z: engine.sigmoid(work.habit, z), keyed)

    return in_layers(exact, rng, (), using("sigmoid"), a=a)


def leak_dropped_when_passed_on(exact, rng):
    """The small negatives of a leaky ReLU are written down, but count as 0 in the next layer."""
    before = taking("x", lambda work: each(lambda value: max(value, ZERO), work.x))
    return misreading(exact, rng, before, lambda work: work.earlier and using("leaky_relu")(work.earlier[-1]))


def bias_also_the_threshold(exact, rng):
    """The step compares z, which holds the bias already, with the bias."""

    def a(work, a):
        return [[Decimal(z >= b) for z, b in zip(row, work.b, strict=True)] for row in work.z]

    return in_layers(exact, rng, (), using("step"), 1, a=a)


def wrong_formula(activation, function):
    """A mistake that takes function(e, z) for the activation, where e is the student's exponential."""
    hook = formula(lambda habit, z: function(habit.exp, z))
    return lambda exact, rng: in_layers(exact, rng, (), using(activation), 0.8, a=hook)


def wrong_softmax(function):
    """A mistake that takes function(e, z, row of z) for each probability."""

    def hook(work, a):
        return [[function(work.habit.exp, z, row) for z in row] for row in work.z]

    return lambda exact, rng: in_layers(exact, rng, (), using("softmax"), a=hook)


def named(*functions):
    return {function.__name__.replace("_", "-"): function for function in functions}


WAYS = named(last_one_still_in_ans, fractions_carried, total_in_memory, working_filled_in_afterwards)
WAYS |= named(scaled_from_the_largest, whole_if_it_ends, r_printout, six_figure_arithmetic)
WAYS |= named(two_terms_to_a_line, epsilon_in_the_denominator, by_hand_then_spreadsheet)
WAYS |= named(softmax_from_the_smallest)
HABITS = {name: (make, (4,)) for name, make in WAYS.items()}

MISTAKES = {
    **named(input_left_out_of_a_product, one_input_used_twice, weights_of_the_neuron_before),
    **named(weights_close_up_after_a_zero, bias_row_at_the_wrong_end, all_weights_read_as_positive),
    **named(products_subtracted, divided_by_the_weights, input_cell_is_text, bias_on_the_last_neuron_only),
    **named(random_bias_left_in, givens_rounded_first, minus_gained, bias_missing_from_the_activation),
    **named(bias_missing_from_written_z, correction_not_carried_on, z_and_a_in_each_others_boxes),
    **named(only_the_first_sample_activated, activations_in_reverse_order, minus_reaches_only_the_first_term),
    **named(leak_dropped_when_passed_on, bias_also_the_threshold),
    "minus-in-front-of-e": wrong_formula("sigmoid", lambda e, z: 1 / (1 - e(z))),
    "sigmoid-stops-at-the-power": wrong_formula("sigmoid", lambda e, z: e(-z)),
    "z-on-top-of-the-sigmoid": wrong_formula("sigmoid", lambda e, z: z / (1 + e(-z))),
    "tanh-numerator-reversed": wrong_formula("tanh", lambda e, z: (e(-z) - e(z)) / (e(z) + e(-z))),
    "leak-added-everywhere": wrong_formula("leaky_relu", lambda e, z: max(z, ZERO) + engine.SLOPE * z),
    "softmax-over-the-plain-total": wrong_softmax(lambda e, z, row: e(z) / sum(row)),
    "softmax-total-one-short": wrong_softmax(lambda e, z, row: e(z) / sum(map(e, row[:-1]))),
    "softmax-shifted-on-top-only": wrong_softmax(lambda e, z, row: e(z - max(row)) / sum(map(e, row))),
}


def cases(seed, problems):
    return simulate("unmet", HABITS, MISTAKES, seed, problems)
