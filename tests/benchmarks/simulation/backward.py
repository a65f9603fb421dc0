"""Simulated students who do one backward step by hand, written apart from the marker that they judge.

The working has a row for each sample and W as inputs by neurons. Only what is handed out is transposed.
"""

from collections.abc import Iterator
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from random import Random
from typing import NamedTuple

import numpy as np

MISTAKES = ("derivative-omitted", "derivative-wrong", "updated-weights-used", "update-sign")
PER_SAMPLE, OTHER_DELTA, OTHER_ALL = "per-sample dZ", "other sign of dZ", "other sign of dZ, dW and db"
ACTIVATIONS = {
    "sigmoid": lambda z, alpha: 1 / (1 + np.exp(-z)),
    "tanh": lambda z, alpha: np.tanh(z),
    "relu": lambda z, alpha: np.maximum(z, 0),
    "leaky_relu": lambda z, alpha: np.where(z > 0, z, alpha * z),
    "linear": lambda z, alpha: z,
    "softmax": lambda z, alpha: np.exp(z) / np.exp(z).sum(axis=1, keepdims=True),
}


class Student(NamedTuple):
    network: dict
    sheet: str
    mistake: str | None
    habit: str


class Problem(NamedTuple):
    layers: list[tuple[np.ndarray, np.ndarray, str]]  # weights, bias, activation
    alpha: float
    inputs: np.ndarray
    targets: np.ndarray
    loss: str
    rate: float | None
    weight_rows: str
    samples_in: str


class Habit(NamedTuple):
    decimals: int
    extra: int  # further decimals for gradients under 0.1
    figures: int  # or the significant figures that those keep
    cuts: bool
    carries: bool  # goes on from the rounded values, not the calculator's
    factors: bool  # rounds slopes, errors and steps too
    shortcut: bool  # A - Y, where it applies
    convention: str | None
    skips: frozenset[str]


class Slip(NamedTuple):
    mistake: str | None = None
    layers: tuple[int, ...] = ()
    variant: int = 0


def draw_habit(rng):
    extra, figures = rng.choice([(0, 0)] * 5 + [(1, 0), (2, 0), (0, 3), (0, 4)])
    chances = {"Z": 0.3, "loss": 0.25, "dA": 0.55, "dZ": 0.08, "db": 0.25}
    skips = {kind for kind, chance in chances.items() if rng.random() < chance}
    skips |= {"Z", "A", "loss"} if rng.random() < 0.08 else set()
    skips |= {"b_new"} if "db" in skips and rng.random() < 0.5 else set()
    skips |= {"W_new", "b_new"} if rng.random() < 0.15 else set()
    cuts, carries, shortcut = rng.random() < 0.12, rng.random() < 0.65, rng.random() < 0.7
    factors = rng.random() < (0.5 if carries else 0.1)
    convention = rng.choices([None, PER_SAMPLE, OTHER_DELTA, OTHER_ALL], [12, 2, 1, 1])[0]
    decimals = rng.choice([3, 3, 4, 4, 4, 4, 5, 6])
    return Habit(decimals, extra, figures, cuts, carries, factors, shortcut, convention, frozenset(skips))


def draw_problem(rng, batch):
    def numbers(rows, columns, low, high):
        scale = rng.choice([10, 10, 100])
        choices = [k / scale for k in range(round(low * scale), round(high * scale) + 1) if k]
        return np.array([rng.choices(choices, k=columns) for _ in range(rows)])

    samples = rng.choice([2, 3]) if batch or rng.random() < 0.2 else 1
    hidden = ["sigmoid"] * 3 + ["tanh", "relu"] * 2 + ["leaky_relu", "linear"]
    depth, usual = rng.choice([1, 2, 2, 2, 3]), rng.choice(hidden)
    names = [usual if rng.random() < 0.7 else rng.choice(hidden) for _ in range(depth - 1)]
    last = rng.choice([*hidden, "sigmoid", "sigmoid", "linear", "softmax", "softmax", "softmax"])
    sizes = [rng.choice([2, 2, 3])] + [rng.choice([1, 2, 2, 2, 3]) for _ in names]
    sizes.append(rng.choice([2, 3] if last == "softmax" else [1, 1, 1, 2, 2, 3]))
    low = rng.choice([0, -1, -1])
    layers = [
        (numbers(m, n, low, 1), numbers(1, n, low / 2, 0.6)[0], name)
        for m, n, name in zip(sizes, sizes[1:], [*names, last], strict=False)
    ]
    entropies = {"softmax": ["cross_entropy"] * 20, "sigmoid": ["binary_cross_entropy"] * 2}
    loss = rng.choice(["half_sse", "half_sse", "mse", *entropies.get(last, [])])
    targets = numbers(samples, sizes[-1], 0, 1)
    if last == "softmax":
        targets = np.eye(sizes[-1])[rng.choices(range(sizes[-1]), k=samples)]
    elif loss == "binary_cross_entropy" or rng.random() < 0.4:
        targets = targets.round()
    inputs = numbers(samples, sizes[0], low, rng.choice([1, 1, 2]))
    rate = rng.choice([0.01, 0.05, 0.1, 0.1, 0.1, 0.2, 0.5, 0.5, 1.0]) if rng.random() < 0.85 else None
    notation = rng.choice(["inputs", "neurons"]), rng.choice(["rows", "columns"])
    return Problem(layers, rng.choice([0.01, 0.1, 0.2]), inputs, targets, loss, rate, *notation)


def written(values, habit, gradient):
    """The values as the student writes them, as Decimals that know their last place."""

    def one(value):
        number, places = Decimal(f"{value:.13f}"), habit.decimals
        if gradient and 0 < abs(number) < Decimal("0.1"):
            places += habit.extra
            if habit.figures:
                places = min(10, max(places, habit.figures - 1 - number.adjusted()))
        number = number.quantize(Decimal(10) ** -places, ROUND_DOWN if habit.cuts else ROUND_HALF_UP)
        return number or abs(number)

    return np.vectorize(one, otypes=[object])(values)


def slopes(name, z, a, alpha, upstream):
    """The right slope, then the wrong ones that students use. For softmax, only the latter."""
    on, one = 1.0 * (z > 0), np.ones_like(z)
    twice = ACTIVATIONS[name](a, alpha)  # the slope's formula in z, but given a
    return {
        "sigmoid": (a * (1 - a), [z * (1 - z), twice * (1 - twice), 1 - a, a, a * (1 + a), 1 - a**2]),
        "tanh": (1 - a**2, [1 - z**2, 1 - twice**2, a * (1 - a), 1 - a, 1 + a**2, (1 - a) ** 2]),
        "relu": (on, [a, a, z, 1.0 * (upstream > 0), a * (1 - a), 1 - on]),
        "leaky_relu": (np.where(on, 1, alpha), [on, on, a, np.where(on, 1, alpha * z), alpha * one]),
        "linear": (one, [z, a * (1 - a)]),
        "softmax": (None, [a * (1 - a)]),
    }[name]


def losses(name, a, t, error):
    """Each sample's loss, and its derivative by that sample's outputs."""
    outputs = a.shape[1]
    if name == "half_sse":
        return (error**2).sum(axis=1) / 2, error
    if name == "mse":
        return (error**2).mean(axis=1), 2 * error / outputs
    if name == "cross_entropy":
        return -(t * np.log(a)).sum(axis=1), -t / a
    return -(t * np.log(a) + (1 - t) * np.log(1 - a)).mean(axis=1), (-t / a + (1 - t) / (1 - a)) / outputs


def work(problem, habit, slip):
    """What the student shows, by kind and layer, in the order of the sheet."""
    steps, updates = {}, {}

    def factor(value, gradient=True):
        return written(value, habit, gradient).astype(float) if habit.factors else value

    def note(kind, layer, value):
        numbers, shown = written(value, habit, kind.startswith("d")), kind not in habit.skips
        if shown:
            (updates if kind.endswith("_new") else steps)[kind, layer] = numbers
        on_paper = shown or habit.factors or kind in ("A", "dZ")
        return numbers.astype(float) if habit.carries and on_paper else value

    zs, acts = [None], [problem.inputs]
    for k, (weights, bias, name) in enumerate(problem.layers, 1):
        zs.append(note("Z", k, (acts[-1] @ weights + bias).round(12)))
        acts.append(note("A", k, ACTIVATIONS[name](zs[-1], problem.alpha)))

    samples, outputs = problem.targets.shape
    early, late = (1, samples) if habit.convention == PER_SAMPLE else (samples, 1)  # where the mean is taken
    delta_sign = -1 if habit.convention in (OTHER_DELTA, OTHER_ALL) else 1
    dw_sign = -1 if habit.convention == OTHER_ALL else 1
    error = factor(acts[-1] - problem.targets)
    each, upstream = losses(problem.loss, acts[-1], problem.targets, error)
    note("loss", "", each.mean())
    upstream = delta_sign * upstream / early

    for k, (weights, bias, name) in reversed(list(enumerate(problem.layers, 1))):
        mistake, a = slip.mistake if k in slip.layers else None, acts[k]
        if k == len(problem.layers) and habit.shortcut and "entropy" in problem.loss:
            dz = delta_sign * error / early / (outputs if name == "sigmoid" else 1)
        else:
            da = note("dA", k, upstream)
            right, wrong = slopes(name, zs[k], a, problem.alpha, da)
            if mistake == "derivative-omitted":
                dz = da
            elif mistake == "derivative-wrong":
                dz = da * factor(wrong[slip.variant % len(wrong)])
            elif name == "softmax":
                jacobians = a[:, :, None] * (np.eye(outputs) - a[:, None, :])
                dz = np.einsum("sij,sj->si", factor(jacobians), da)
            else:
                dz = da * factor(right)
        dz = note("dZ", k, dz)
        dw = note("dW", k, delta_sign * dw_sign * acts[k - 1].T @ dz / late)
        db = note("db", k, delta_sign * dw_sign * dz.sum(axis=0) / late)
        if problem.rate:
            step = dw_sign * problem.rate * (1 if mistake == "update-sign" else -1)
            updated = note("W_new", k, weights + factor(step * dw))
            note("b_new", k, bias + factor(step * db))
            if mistake == "updated-weights-used":
                weights = updated
        upstream = dz @ weights.T
    return steps | updates


def shows(problem, habit, slip):
    """Whether the slip moves a shown value by over 3 units of its last place, rounding on the way or not."""

    def moves(way):
        wrong, right = work(problem, way, slip), work(problem, way, Slip())
        pairs = (pair for key in right for pair in zip(wrong[key].flat, right[key].flat, strict=True))
        return any(abs(x - y).scaleb(-max(v.as_tuple().exponent for v in (x, y))) > 3 for x, y in pairs)

    return moves(habit) and moves(habit._replace(carries=False, factors=False))


def laid_out(problem, kind, values):
    turned = problem.weight_rows == "neurons" if "W" in kind else problem.samples_in == "columns"
    return (values.T if turned else values).tolist()


def network_of(problem):
    settings = {"leaky_relu": {"name": "leaky_relu", "alpha": problem.alpha}}
    layers = [
        {"weights": laid_out(problem, "W", w), "bias": b.tolist(), "activation": settings.get(g, g)}
        for w, b, g in problem.layers
    ]
    network = {"weight_rows": problem.weight_rows, "samples_in": problem.samples_in, "layers": layers}
    network["inputs"] = laid_out(problem, "X", problem.inputs)
    network["targets"] = laid_out(problem, "Y", problem.targets)
    return network | {"loss": problem.loss} | ({"learning_rate": problem.rate} if problem.rate else {})


def sheet_of(rng, problem, shown):
    separator, delta, trims = rng.choice([": ", " = "]), rng.choice(["dZ", "dZ", "δ"]), rng.random() < 0.5

    def text(value):
        if isinstance(value, list):
            return f"[{', '.join(map(text, value))}]"
        return f"{value.normalize() if trims else value:f}"

    lines = []
    for (kind, layer), values in shown.items():
        letter, *rest = kind.replace("dZ", delta).partition("_")
        lines.append(f"{letter}{layer}{''.join(rest)}{separator}{text(laid_out(problem, kind, values))}\n")
    return "".join(lines)


def describe(problem, habit):
    parts = [
        f"{'cuts' if habit.cuts else 'rounds'} to {habit.decimals} decimals",
        habit.extra and f"{habit.extra} more for small gradients",
        habit.figures and f"{habit.figures} figures for small gradients",
        "carries rounded values" if habit.carries else "carries the calculator's values",
        habit.factors and "rounds factors",
        "entropy" in problem.loss and ("uses A - Y" if habit.shortcut else "goes through dA"),
        habit.convention,
        habit.skips and "skips " + ", ".join(sorted(habit.skips)),
    ]
    return "; ".join(part for part in parts if part)


def students(seed: int, count: int) -> Iterator[Student]:
    """Yield `count` students, the same for the same seed. About half make one mistake."""
    rng = Random(seed)
    for _ in range(count):
        mistake = rng.choice(MISTAKES) if rng.random() < 0.5 else None
        while True:
            habit = draw_habit(rng)
            problem = draw_problem(rng, batch=habit.convention == PER_SAMPLE)
            layers = tuple(range(1, len(problem.layers) + 1))
            slip = Slip(mistake, rng.choice([layers, (rng.choice(layers),)]), rng.randrange(30))
            if mistake == "updated-weights-used" and "W_new" in habit.skips:
                continue
            try:
                with np.errstate(divide="raise", invalid="raise"):
                    shown = work(problem, habit, slip)
                    if mistake is None or shows(problem, habit, slip):
                        break
            except FloatingPointError:  # an output was rounded to 0 or 1, and its entropy has no value
                continue
        yield Student(network_of(problem), sheet_of(rng, problem, shown), mistake, describe(problem, habit))
