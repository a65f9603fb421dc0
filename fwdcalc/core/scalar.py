"""The activation functions again, on one number at a time, for the loop pass.

They are written apart from `functions.py` and without NumPy, so that a slip in either shows.
"""

import math
from collections.abc import Callable


def linear(z: float) -> float:
    return z


def sigmoid(z: float) -> float:
    if z >= 0:
        return 1 / (1 + math.exp(-z))
    return math.exp(z) / (1 + math.exp(z))  # the same fraction, with no e^(large) in it


def tanh(z: float) -> float:
    return math.tanh(z)


def bipolar_sigmoid(z: float) -> float:
    return math.copysign(math.expm1(-abs(z)) / (1 + math.exp(-abs(z))), z)


def relu(z: float) -> float:
    return z if z > 0 else 0.0


def leaky_relu(z: float, alpha: float) -> float:
    return z if z > 0 else alpha * z


def elu(z: float, alpha: float) -> float:
    return z if z > 0 else alpha * math.expm1(z)


def selu(z: float) -> float:
    return 1.0507009873554805 * z if z > 0 else 1.7580993408473768 * math.expm1(z)


def gelu(z: float) -> float:
    return 0.5 * z * math.erfc(-z * math.sqrt(0.5))


def gelu_tanh(z: float) -> float:
    return z * sigmoid(math.sqrt(8 / math.pi) * z * (1 + 0.044715 * z * z))


def silu(z: float) -> float:
    return z * sigmoid(z)


def softplus(z: float) -> float:
    return max(z, 0.0) + math.log1p(math.exp(-abs(z)))


def softsign(z: float) -> float:
    return z / (1 + abs(z))


def hard_sigmoid(z: float, alpha: float) -> float:
    return min(1.0, max(0.0, alpha * z + 0.5))


def hard_swish(z: float) -> float:
    return z * min(1.0, max(0.0, z / 6 + 0.5))


def softmax(row: list[float]) -> list[float]:
    largest = max(row)
    exponentials = [math.exp(z - largest) for z in row]
    total = math.fsum(exponentials)
    return [exponential / total for exponential in exponentials]


def log_softmax(row: list[float]) -> list[float]:
    largest = max(row)
    log_total = _log_sum_exp([z - largest for z in row])
    return [z - largest - log_total for z in row]


def _log_sum_exp(row: list[float]) -> float:
    largest = max(row)
    return largest + math.log(math.fsum(math.exp(z - largest) for z in row))


def step(z: float, at_zero: float) -> float:
    return 1.0 if z > 0 else 0.0 if z < 0 else at_zero


def sign(z: float, at_zero: float) -> float:
    return 1.0 if z > 0 else -1.0 if z < 0 else at_zero


def log_probability(source: str, row: list[float], j: int, a: float, of_yes: bool) -> float:
    """ln p for output j, or ln (1 - p). The `source` of p is a softmax or a sigmoid of z, or a itself."""
    if source == "output":
        return math.log(a if of_yes else 1 - a)
    logs = log_softmax(row if source == "softmax" else [row[j], 0.0])  # a sigmoid is the softmax of [z, 0]
    own = logs.pop(j if source == "softmax" else 0)
    return own if of_yes else _log_sum_exp(logs)  # 1 - p is the sum of the other probabilities


def _gelu_tanh_slope(z: float, _: float) -> float:
    inner = math.sqrt(8 / math.pi) * z * (1 + 0.044715 * z * z)
    growth = math.sqrt(8 / math.pi) * (1 + 3 * 0.044715 * z * z)
    return sigmoid(inner) * (1 + z * growth * sigmoid(-inner))


SLOPES: dict[str, Callable[[float, float], float]] = {  # at z, given the activation's setting
    "linear": lambda z, _: 1.0,
    "sigmoid": lambda z, _: sigmoid(z) * sigmoid(-z),
    "tanh": lambda z, _: 4 * sigmoid(2 * z) * sigmoid(-2 * z),
    "bipolar_sigmoid": lambda z, _: 2 * sigmoid(z) * sigmoid(-z),
    "relu": lambda z, _: step(z, 0.0),
    "leaky_relu": lambda z, alpha: 1.0 if z > 0 else alpha,
    "elu": lambda z, alpha: 1.0 if z > 0 else elu(z, alpha) + alpha,
    "selu": lambda z, _: selu(1.0) if z > 0 else selu(z) - selu(-math.inf),
    "gelu": lambda z, _: math.erfc(-z * math.sqrt(0.5)) / 2 + z * math.exp(-z * z / 2) / math.sqrt(math.tau),
    "gelu_tanh": _gelu_tanh_slope,
    "silu": lambda z, _: sigmoid(z) + silu(z) * sigmoid(-z),
    "softplus": lambda z, _: sigmoid(z),
    "softsign": lambda z, _: (1 - abs(softsign(z))) ** 2,
    "hard_sigmoid": lambda z, alpha: alpha * (abs(alpha * z) < 0.5),
    "hard_swish": lambda z, _: hard_sigmoid(z, 1 / 6) + z / 6 * (abs(z) < 3),
}
