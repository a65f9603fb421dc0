"""A dense neural network's forward pass, in the open.

>>> from fwdcalc import forward, load
>>> forward(load("two-three-one"), [0.5, 0.8]).output.round(6)
array([[0.657288]])
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fwdcalc.api import forward, load

__version__ = "0.1.0"
__all__ = ["forward", "load"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line decides when NumPy is imported.
    if name in __all__:
        return getattr(import_module("fwdcalc.api"), name)
    raise AttributeError(f"module 'fwdcalc' has no attribute {name!r}")
