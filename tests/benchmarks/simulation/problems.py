"""Small dense networks of the kind set as homework, with every number an exact decimal."""

from decimal import Decimal
from typing import NamedTuple

HIDDEN = ["sigmoid"] * 6 + ["tanh"] * 4 + ["relu"] * 5 + ["leaky_relu"] * 4 + ["linear", "step", "step"]
OUTPUT = ["sigmoid"] * 6 + ["softmax"] * 7 + ["linear"] * 3 + ["tanh", "tanh", "relu", "leaky_relu", "step"]


class Layer(NamedTuple):
    weights: list  # inputs x neurons
    bias: list
    activation: str


class Problem(NamedTuple):
    inputs: list  # samples x inputs
    layers: list


def draw_numbers(rng, count, places, low, high):
    """Numbers with the given decimals; zero is rare, as it is in exercises."""
    scale, numbers = 10**places, []
    while len(numbers) < count:
        whole = rng.randint(low * scale, high * scale)
        if whole or rng.random() < 0.3:
            numbers.append(Decimal(whole) / scale)
    return numbers


def fill(rng, samples, sizes, activations):
    """A problem of the given sizes (the inputs first) with fresh numbers."""
    low, high = rng.choice([(0, 1), (0, 1), (-1, 1), (-2, 2), (0, 3)])
    input_places, places = rng.choice([1, 1, 2]), rng.choice([1, 1, 2])
    if activations[0] == "step":
        input_places = places = 1
    least, most = rng.choice([(-1, 1), (-1, 1), (-1, 1), (0, 1), (-2, 2)])
    inputs = [draw_numbers(rng, sizes[0], input_places, low, high) for _ in range(samples)]
    layers = []
    for fan_in, neurons, activation in zip(sizes[:-1], sizes[1:], activations, strict=True):
        weights = [draw_numbers(rng, neurons, places, least, most) for _ in range(fan_in)]
        layers.append(Layer(weights, draw_numbers(rng, neurons, places, max(least, -1), 1), activation))
    first = layers[0]
    if first.activation == "step" and rng.random() < 0.8:  # teachers like to test the threshold itself
        total = sum(x * row[0] for x, row in zip(inputs[0], first.weights, strict=True))
        first.bias[0] = 0 - total
    return Problem(inputs, layers)


def draw_problem(rng):
    depth, samples = rng.choice([1, 2, 2, 2, 3]), rng.choice([1, 1, 2, 2, 3])
    sizes = [rng.choice([2, 2, 2, 3, 3, 4])]
    sizes += [rng.choice([1, 2, 2, 2, 2, 3, 3, 3, 4]) for _ in range(depth - 1)]
    last = rng.choice(OUTPUT)
    sizes.append(rng.choice([2, 2, 3, 3, 4] if last == "softmax" else [1, 1, 1, 2, 2, 3, 4]))
    hidden = [rng.choice(HIDDEN) for _ in range(depth - 1)]
    if rng.random() < 0.5:
        hidden = hidden[:1] * len(hidden)
    return fill(rng, samples, sizes, [*hidden, last])


def sibling(rng, problem):
    """Another problem with the same sizes and activations."""
    sizes = [len(problem.inputs[0])] + [len(layer.bias) for layer in problem.layers]
    return fill(rng, len(problem.inputs), sizes, [layer.activation for layer in problem.layers])


def listed(value):
    if isinstance(value, list):
        return "[" + ", ".join(listed(item) for item in value) + "]"
    return f"{value.normalize():f}"


def as_yaml(problem):
    lines = ["weight_rows: inputs", f"inputs: {listed(problem.inputs)}", "layers:"]
    for weights, bias, activation in problem.layers:
        lines.append(f"  - {{weights: {listed(weights)}, bias: {listed(bias)}, activation: {activation}}}")
    return "\n".join(lines) + "\n"
