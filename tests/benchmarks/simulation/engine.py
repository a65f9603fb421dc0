"""Works a forward pass in exact decimals, with hooks for a habit of rounding and for a mistake."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal
from typing import NamedTuple

ZERO, ONE, SLOPE = Decimal(0), Decimal(1), Decimal("0.01")


def same(value):
    return value


def places(digits, mode=ROUND_HALF_UP):
    """A function that rounds to so many decimals."""
    unit = ONE.scaleb(-digits)
    return lambda value: value.quantize(unit, mode)


def chopped(digits):
    return places(digits, ROUND_DOWN)


def figures(digits):
    """A function that rounds to significant figures, keeping from 2 to 12 decimals."""
    return lambda value: places(min(12, max(2, digits - 1 - value.adjusted())) if value else 2)(value)


def places_or_figures(digits, mode=ROUND_HALF_UP):
    """Decimals, but more for a small number: nobody divides by an exponential rounded to 0.001."""
    return lambda value: places(max(digits, digits - 2 - value.adjusted()), mode)(value)


def plain(value):
    """As a person writes it: no exponent and no minus on a zero."""
    return f"{value if value else abs(value):f}"


def trimmed(value):
    return plain(value.normalize())


def settles(carry, write, text=plain):
    """The usual end of a step: go on with carry(value), and write down write(value)."""
    return lambda value, spot: (carry(value), text(write(value)))


def each(function, matrix):
    return [[function(value) for value in row] for row in matrix]


def transposed(matrix):
    return [list(column) for column in zip(*matrix, strict=True)]


def cells(matrix):
    return [(i, j) for i, row in enumerate(matrix) for j in range(len(row))]


def differing(one, other):
    return [(i, j) for i, j in cells(one) if abs(one[i][j] - other[i][j]) > Decimal("1e-15")]


class Spot(NamedTuple):
    step: str  # "Z" or "A"
    layer: int  # from 1
    in_last_layer: bool
    sample: int
    neuron: int


FOUR_DECIMALS = settles(same, places(4))


@dataclass
class Habit:
    """An honest way of calculating. The defaults are exact."""

    settle: Callable = FOUR_DECIMALS  # (value, spot) -> (value carried on, text written)
    product: Callable = same
    add_up: Callable = sum  # the products, then the bias -> z
    exp: Callable = Decimal.exp
    denominator: Callable = same
    forms: dict = field(default_factory=dict)  # activation -> function(habit, row of z) -> row of a
    show: Callable | None = None  # prints a whole matrix, in place of the texts from settle


EXACT = Habit()


def sigmoid(habit, z):
    return 1 / habit.denominator(1 + habit.exp(-z))


def tanh(habit, z):
    """The calculator's own key, so nothing is rounded on the way."""
    return 1 - 2 / ((2 * z).exp() + 1)


def softmax(habit, row):
    powers = [habit.exp(z) for z in row]
    total = habit.denominator(sum(powers))
    return [power / total for power in powers]


def by_value(function):
    return lambda habit, row: [function(habit, z) for z in row]


FORMS = {
    "sigmoid": by_value(sigmoid),
    "tanh": by_value(tanh),
    "relu": by_value(lambda habit, z: max(z, ZERO)),
    "leaky_relu": by_value(lambda habit, z: z if z > 0 else SLOPE * z),
    "linear": by_value(lambda habit, z: z),
    "step": by_value(lambda habit, z: ONE if z >= 0 else ZERO),
    "softmax": softmax,
}


def activate(habit, activation, z):
    form = habit.forms.get(activation, FORMS[activation])
    return [form(habit, row) for row in z]


def terms_of(habit, x, w, b, i, j):
    return [habit.product(value * row[j]) for value, row in zip(x[i], w, strict=True)] + [b[j]]


def affine(habit, x, w, b):
    return [[habit.add_up(terms_of(habit, x, w, b, i, j)) for j in range(len(b))] for i in range(len(x))]


@dataclass
class Mistake:
    """One student's mistake. The hooks run in this order, in the given layers only."""

    layers: tuple
    causes: tuple = ()
    before: Callable | None = None  # (work): changes work.x, work.w, work.b or work.activation
    terms: Callable | None = None  # (work, sample, neuron, products and bias) -> what is added up
    z: Callable | None = None  # (work, Z) -> Z
    a: Callable | None = None  # (work, A) -> A


NO_MISTAKE = Mistake(())


class Work:
    """One layer of one student's pass. Hooks may change x, w and b, which are copies."""

    def __init__(self, problem, habit, earlier):
        self.problem, self.habit, self.earlier = problem, habit, earlier
        self.number = len(earlier) + 1
        self.layer = problem.layers[len(earlier)]
        self.given = earlier[-1].a if earlier else problem.inputs
        self.x, self.w = each(same, self.given), each(same, self.layer.weights)
        self.b, self.activation = list(self.layer.bias), self.layer.activation
        self.z = self.a = self.z_text = self.a_text = None

    def settle(self, step, matrix):
        last = self.number == len(self.problem.layers)
        pairs = [
            [self.habit.settle(value, Spot(step, self.number, last, i, j)) for j, value in enumerate(row)]
            for i, row in enumerate(matrix)
        ]
        carried, texts = each(lambda pair: pair[0], pairs), each(lambda pair: pair[1], pairs)
        return carried, self.habit.show(carried) if self.habit.show else texts

    def run(self, mistake):
        if mistake.before:
            mistake.before(self)
        z = [[ZERO] * len(self.b) for _ in self.x]
        for i, j in cells(z):
            terms = terms_of(self.habit, self.x, self.w, self.b, i, j)
            z[i][j] = self.habit.add_up(mistake.terms(self, i, j, terms) if mistake.terms else terms)
        self.z, self.z_text = self.settle("Z", mistake.z(self, z) if mistake.z else z)
        a = activate(self.habit, self.activation, self.z)
        self.a, self.a_text = self.settle("A", mistake.a(self, a) if mistake.a else a)
        return self

    def redone(self):
        """This layer from the same input, with the same habit and no mistake."""
        return Work(self.problem, self.habit, self.earlier).run(NO_MISTAKE)


def work_pass(problem, habit=EXACT, mistake=NO_MISTAKE):
    done = []
    for number in range(1, len(problem.layers) + 1):
        done.append(Work(problem, habit, list(done)).run(mistake if number in mistake.layers else NO_MISTAKE))
    return done


def sheet(done):
    steps = {}
    for work in done:
        steps[f"Z{work.number}"], steps[f"A{work.number}"] = work.z_text, work.a_text
    return steps
