"""Names for float64 arrays, which say how many axes to expect."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Vector: TypeAlias = Array  # (neurons,)
Matrix: TypeAlias = Array  # (samples, neurons), or (inputs, neurons) for weights
Mask: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
Integers: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]


def freeze(record: object) -> None:
    """Make every array in these nested tuples read-only."""
    if isinstance(record, np.ndarray):
        record.flags.writeable = False
    elif isinstance(record, tuple):
        for part in record:
            freeze(part)


def all_finite(array: Array) -> bool:
    """Whether every value is finite. A finite sum of squares shows that sooner than asking each one."""
    with np.errstate(all="ignore"):
        return bool(np.isfinite(np.vdot(array, array)) or np.isfinite(array).all())
