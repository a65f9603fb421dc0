"""Weighted sums, kept as their factors, whether code made them at once or product by product."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fwdcalc.core.arrays import Array, Integers

MATRIX_PRODUCTS = ("matmul", "dot", "mm", "mv", "inner", "linear", "einsum")


class Site(NamedTuple):
    """An operator or a call in the code."""

    number: int = 0
    line: int = 0
    texts: tuple[str, ...] = ()  # of its operands
    name: str = "line 1"  # as the user knows it, which in a notebook is `line 2 of cell 5`


class Sums(NamedTuple):
    """Each value is `(left * right).sum(axis=-1) + constant`. Either factor may be the weights."""

    left: Array
    right: Array
    operation: str
    site: Site
    constant: Array = np.zeros(())

    @property
    def terms(self) -> int:
        return int(self.left.shape[-1])

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(self.left.shape, self.right.shape)[:-1]

    @property
    def is_dense(self) -> bool:
        """Whether every row of one factor meets every row of the other, as samples meet neurons."""
        return bool(self.left.size * self.right.size == np.prod(self.shape) * self.terms**2 > 0)

    def rows(self, side: int) -> Array:
        """The left factor (0) or the right one (1), as a matrix with a column for each term."""
        return (self.right if side else self.left).reshape(-1, self.terms)

    def row_numbers(self, side: int) -> Integers:
        """For each value of the result, which of those rows went into it."""
        shape = (self.right if side else self.left).shape[:-1]
        return np.broadcast_to(np.arange(np.prod(shape, dtype=int)).reshape(shape), self.shape)


def product(kind: str, site: Site, operands: list[Array], subscripts: str = "") -> Sums | None:
    """A matrix product, or single products that may yet be added up."""
    left, right, *bias = operands
    if kind == "mul":
        only_scales = min(left.ndim, right.ndim) == 0 and max(left.squeeze().ndim, right.squeeze().ndim) > 1
        return None if only_scales else Sums(left[..., np.newaxis], right[..., np.newaxis], kind, site)
    if kind == "einsum":
        given, _, kept = subscripts.replace(" ", "").partition("->")
        first, second = given.split(",")
        order = (kept or "".join(sorted({*first} ^ {*second}))) + "".join({*first} & {*second})
        return Sums(_laid_out(left, first, order), _laid_out(right, second, order), kind, site)
    right = right if kind in ("inner", "linear") else right.T
    left = left[..., np.newaxis, :] if right.ndim == 2 else left
    return Sums(left, right, kind, site, *bias) if left.ndim and right.ndim in (1, 2) else None


def _laid_out(array: Array, axes: str, order: str) -> Array:
    absent = "".join(axis for axis in order if axis not in axes)
    return np.array(np.einsum(f"{axes}{absent}->{order}", array.reshape(array.shape + (1,) * len(absent))))


def added(parts: Sequence[Sums | Array], sign: int) -> Sums:
    """Some sums and constants as one. `sign` is that of every part after the first."""
    signed = list(zip([1, *[sign] * (len(parts) - 1)], parts, strict=True))
    sums = [(by, each) for by, each in signed if isinstance(each, Sums)]
    constant = sum(by * (each.constant if isinstance(each, Sums) else each) for by, each in signed)

    def joined(factors: list[Array]) -> Array:
        shape = np.broadcast_shapes(*(each.shape[:-1] for each in factors))
        return np.concatenate([np.broadcast_to(each, (*shape, each.shape[-1])) for each in factors], axis=-1)

    left, right = joined([by * each.left for by, each in sums]), joined([each.right for _, each in sums])
    return sums[0][1]._replace(left=left, right=right, constant=np.asarray(constant))


def summed(products: Sums, axis: object) -> Sums | None:
    """Single products, added up along an axis, as by `np.sum(w * x)`."""
    shape = products.shape
    axis = int(np.argmax(shape)) if axis is None and shape and max(shape) == np.prod(shape) else axis
    if products.terms > 1 or products.constant.any() or not isinstance(axis, int):
        return None
    padded = (np.array(each[..., 0], ndmin=len(shape)) for each in (products.left, products.right))
    left, right = (np.moveaxis(each, axis, -1) for each in padded)
    return products._replace(left=left, right=right) if left.shape[-1] == right.shape[-1] else None
