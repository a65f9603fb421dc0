"""Python's dicts, lists and arrays, as if they had been read from a YAML file."""

from collections import abc
from os import PathLike

import numpy as np

from fwdcalc.errors import InputError
from fwdcalc.read.yaml.tree import MAX_LEVELS, TOO_DEEP, Mapping, Node, Numbers, Scalar, Sequence


def node_of(value: object, level: int = 0) -> Node:
    if level > MAX_LEVELS:
        raise InputError(TOO_DEEP)
    if isinstance(value, abc.Mapping):
        return Mapping([(node_of(key, level), node_of(each, level + 1)) for key, each in value.items()], 0, 0)
    if isinstance(value, list | tuple) and not any(getattr(each, "ndim", 0) for each in value):
        return Sequence([node_of(each, level + 1) for each in value], 0, 0, bracketed=False)
    if isinstance(value, str | int | float | PathLike) or value is None or np.isscalar(value):
        text = "" if value is None else repr(float(value)) if isinstance(value, np.floating) else str(value)
        return Scalar(text, 0, 0, "|" if isinstance(value, str) else "", 0)
    return Numbers(value)
