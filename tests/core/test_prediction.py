import numpy as np
import pytest

from fwdcalc import forward
from fwdcalc.core.prediction import predict


def trace(outputs, activation, **keys):
    """Of z = ln 3, and 0 for any other output, after two layers that change nothing."""
    last = {"W": [[1] + [0] * (outputs - 1)], "activation": activation}
    return forward({"layers": [{"W": [1]}, {"W": [1]}, last], **keys}, [np.log(3)]).trace


@pytest.mark.parametrize(
    ("outputs", "activation", "chosen", "probabilities"),
    [
        (1, "sigmoid", 1, [0.25, 0.75]),
        (2, "softmax", 0, [0.75, 0.25]),
        (2, "sigmoid", 0, None),  # two answers of yes or no do not add up to 1
        (2, "log_softmax", 0, None),
        (1, "tanh", 1, None),
        (1, "sign", 1, None),
    ],
)
def test_only_probabilities_are_called_so(outputs, activation, chosen, probabilities):
    found = predict(trace(outputs, activation))
    assert (found.labels, found.chosen.tolist()) == (("0", "1"), [chosen])
    assert (
        found.probabilities is None
        if probabilities is None
        else np.allclose(found.probabilities, [probabilities])
    )


def test_a_sign_of_zero_is_the_second_class():
    assert forward({"layers": [{"W": [1], "activation": "sign"}]}, [-1, 0]).classes == ("0", "1")


@pytest.mark.parametrize(
    ("outputs", "activation", "keys", "expected"),
    [
        (2, "softmax", {}, True),
        (2, "relu", {"classes": ["a", "b"]}, True),
        (2, "sigmoid", {}, False),
        (1, "softmax", {}, False),
    ],
)
def test_which_networks_are_classifiers(outputs, activation, keys, expected):
    assert trace(outputs, activation, **keys).network.is_classifier == expected
