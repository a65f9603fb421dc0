"""Finds the further ids that are true of a mistake because they come to exactly the same thing.

A dropped term is not counted as a number miscopied as 0, and an arbitrary error in one sum is not
counted as a miscopied bias: otherwise that id would be true of nearly everything.
"""

from decimal import Decimal
from itertools import accumulate, combinations

from .engine import EXACT, FORMS, ONE, ZERO, activate, affine, differing, each, terms_of, transposed


def whole_part(value):
    return Decimal(int(value))


def reshaped(flat, width):
    return [flat[start : start + width] for start in range(0, len(flat), width)]


def flattened(matrix):
    return [value for row in matrix for value in row]


def swaps(matrix):
    """The matrix with two neurons exchanged, in every sample or in one."""
    for j, k in combinations(range(len(matrix[0])), 2):
        for samples in [range(len(matrix))] + [[i] for i in range(len(matrix))]:
            copy = [list(row) for row in matrix]
            for i in samples:
                copy[i][j], copy[i][k] = copy[i][k], copy[i][j]
            yield "neurons-swapped", copy


def other_sums(work, right):
    """Pairs of an id and the Z that it would give."""
    x, (w, b, activation) = work.given, work.layer
    samples, fan_in, neurons = len(x), len(w), len(b)
    bare = affine(EXACT, x, w, [ZERO] * neurons)
    yield "bias-omitted", bare
    yield "bias-subtracted", affine(EXACT, x, w, [-v for v in b])
    yield "bias-per-term", affine(EXACT, x, w, [fan_in * v for v in b])
    yield "bias-multiplied", [[v * b[j] for j, v in enumerate(row)] for row in bare]
    yield "weights-reshaped", affine(EXACT, x, reshaped(flattened(transposed(w)), neurons), b)
    yield "weights-reshaped", affine(EXACT, x, transposed(reshaped(flattened(w), fan_in)), b)
    yield "sum-not-reset", [list(accumulate(row)) for row in right]
    yield "loop-cut-short", affine(EXACT, [row[:-1] for row in x], w[:-1], b)
    yield "loop-cut-short", affine(EXACT, [row[1:] for row in x], w[1:], b)
    yield "integer-array", each(whole_part, right)
    yield from swaps(right)
    if fan_in == neurons:
        yield "weights-transposed", affine(EXACT, x, transposed(w), b)
    if samples == neurons:
        yield "bias-wrong-axis", [[v + b[i] for v in row] for i, row in enumerate(bare)]
    if work.earlier:
        yield "z-passed-on", affine(EXACT, work.earlier[-1].z, w, b)
    else:
        yield "input-activated", affine(EXACT, activate(EXACT, activation, x), w, b)
    for other in work.problem.layers:
        if len(other.bias) == neurons:
            yield "wrong-source", affine(EXACT, x, w, other.bias)
            if len(other.weights) == fan_in:
                yield "wrong-source", affine(EXACT, x, other.weights, b)


def other_activations(work, right):
    """Pairs of an id and the A that it would give."""
    z, activation = work.z, work.layer.activation
    yield "activation-skipped", z
    if work.number < len(work.problem.layers):
        yield "z-passed-on", z
    yield "activation-twice", activate(EXACT, activation, right)
    yield "integer-array", each(whole_part, right)
    yield "wrong-activation", each(abs, z)
    for other in FORMS:
        yield "wrong-activation", activate(EXACT, other, z)
    yield from swaps(right)
    if activation == "sigmoid":
        yield "sigmoid-brackets", each(lambda v: 1 + (-v).exp(), z)
        yield "sigmoid-sign", each(lambda v: 1 - v, right)
    if activation == "step":
        yield "threshold-tie", each(lambda v: ONE if v > 0 else ZERO, z)
    if activation == "softmax":
        yield "softmax-wrong-axis", transposed(activate(EXACT, "softmax", transposed(z)))
        yield "softmax-whole-batch", reshaped(activate(EXACT, "softmax", [flattened(z)])[0], len(z[0]))


def one_term(work, right, wrong):
    """The ids that put all that is wrong down to one term of one neuron."""
    w, b, _ = work.layer
    changes = [(0, {"term-dropped"}), (-1, {"term-sign", "number-miscopied"})]
    changes += [(factor, {"decimal-point", "number-miscopied"}) for factor in (10, Decimal("0.1"))]
    found = set()
    if len({j for _, j in wrong}) == 1:
        terms = {(i, j): terms_of(EXACT, work.given, w, b, i, j) for i, j in wrong}
        for k in range(len(w) + 1):
            for factor, ids in changes:
                gaps = [work.z[i][j] - right[i][j] - (factor - 1) * terms[i, j][k] for i, j in wrong]
                if max(map(abs, gaps)) < Decimal("1e-15"):
                    found |= ids - {"decimal-point"} if k == len(w) else ids  # the bias is no product
    return found


def equivalents(work):
    """The ids that give the very same layer as this one, which was worked without rounding."""
    right_z = affine(EXACT, work.given, work.layer.weights, work.layer.bias)
    right_a = activate(EXACT, work.layer.activation, work.z)
    wrong_z, wrong_a = differing(work.z, right_z), differing(work.a, right_a)
    if wrong_z and not wrong_a:
        found = {name for name, z in other_sums(work, right_z) if not differing(z, work.z)}
        return found | one_term(work, right_z, wrong_z)
    if wrong_a and not wrong_z:
        return {name for name, a in other_activations(work, right_a) if not differing(a, work.a)}
    return set()


def is_digit_slip(work, right):
    """Whether the first wrong step has one wrong value, off in one digit or by two swapped."""
    texts = (work.z_text, right.z_text) if work.z_text != right.z_text else (work.a_text, right.a_text)
    pairs = [pair for pair in zip(*map(flattened, texts), strict=True) if len(set(map(Decimal, pair))) > 1]
    if len(pairs) != 1:
        return False
    decimals = max(0, *(-Decimal(text).as_tuple().exponent for text in pairs[0]))
    one, other = (f"{Decimal(text):+.{decimals}f}" for text in pairs[0])
    if len(one) != len(other) or one[0] != other[0]:
        return False
    one, other = one.replace(".", ""), other.replace(".", "")
    at = [k for k in range(len(one)) if one[k] != other[k]]
    return len(at) == 1 or (len(at) == 2 and at[1] == at[0] + 1 and sorted(one) == sorted(other))
