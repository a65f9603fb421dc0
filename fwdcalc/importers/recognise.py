"""Recognise an activation by its values, since code and exporters spell each one in many ways."""

from collections.abc import Iterable, Iterator

import numpy as np

from fwdcalc.core.activations import Activation
from fwdcalc.core.arrays import Matrix

_TRIAL = 2.0**-7  # a setting so small that hard_sigmoid is still on its slope


@np.errstate(all="ignore")
def recognised(kinds: Iterable[Activation], z: Matrix, a: Matrix, within: float) -> Activation | None:
    """The first of these kinds that makes `a`, or its first columns, from `z`; with its setting."""
    for kind in kinds:
        for activation in _settings_to_try(kind, z[:, : a.shape[1]], a):
            if np.allclose(a, activation(z)[:, : a.shape[1]], rtol=within, atol=within):
                return activation
    return None


def _settings_to_try(kind: Activation, z: Matrix, a: Matrix) -> Iterator[Activation]:
    """Where a value depends on the setting it does so in a straight line, so two trials solve for it."""
    yield kind
    if kind.parameter:
        at_zero, at_trial = (kind._replace(value=setting)(z) for setting in (0.0, _TRIAL))
        for cell in np.argwhere(at_zero != at_trial)[:5]:
            solved = (_TRIAL * (a - at_zero) / (at_trial - at_zero))[tuple(cell)]
            # In float32, 0.2 is 0.20000000298. The model's author wrote 0.2.
            for text in (f"{solved:.4g}", str(np.float32(solved))):
                yield kind._replace(value=float(text))
