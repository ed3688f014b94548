"""Products of vectors, matrices and tensors. Each has the type of `a * b`, so narrow integers wrap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._errors import UnsupportedError, UsageError
from .._types import ShapeLike, integers
from ._common import (
    arrays,
    axis_index,
    finish,
    unsupported,
)
from ._contraction import Term, contract, sum_of_products
from ._inexact import cast_for, promoted
from ._matrices import diagonal
from ._reductions import sum
from ._shapes import moveaxis

__all__ = [
    "convolve",
    "correlate",
    "cross",
    "dot",
    "inner",
    "kron",
    "outer",
    "tensordot",
    "trace",
    "vdot",
    "vecdot",
]


def _conjugated(items: Array) -> Array:
    return items.conj() if items.dtype.kind == "c" else items


def _contracted(name: str, a: Array, b: Array, axes_a: Sequence[int], axes_b: Sequence[int]) -> Array:
    if [a.shape[axis] for axis in axes_a] != [b.shape[axis] for axis in axes_b]:
        raise UsageError(
            f"{name}: axes {tuple(axes_a)} of shape {a.shape} do not match axes {tuple(axes_b)} of {b.shape}"
        )
    partners = dict(zip(axes_b, axes_a, strict=True))
    left = Term(a, tuple(range(a.ndim)))
    right = Term(b, tuple(partners.get(axis, a.ndim + axis) for axis in range(b.ndim)))
    return contract(left, right, [label for label in left.labels + right.labels if label not in axes_a]).items


def dot(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """The sum of products over the last axis of `a` and the last but one of `b`, or its only one."""
    x, y = promoted(a, b)
    if x.ndim == 0 or y.ndim == 0:
        result = x * y
    elif y.ndim <= 2 and x.shape[-1] == y.shape[0] and x.ndim + y.ndim > 2:
        result = x @ y
    else:
        result = _contracted("dot", x, y, [x.ndim - 1], [max(y.ndim - 2, 0)])
    if out is not None and (out.shape, out.dtype) != (result.shape, result.dtype):
        raise UsageError(
            f"dot: out must be {result.dtype} of shape {result.shape}, not {out.dtype} of shape {out.shape}"
        )
    return finish("dot", result, out)


def vdot(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The dot product of all items in row-major order, with those of `a` conjugated."""
    x, y = promoted(a, b)
    if x.size != y.size:
        raise UsageError(f"vdot: shapes {x.shape} and {y.shape} have different numbers of items")
    y = y if x.shape == y.shape else y.reshape(x.shape)
    return finish("vdot", sum_of_products(_conjugated(x), y, tuple(range(x.ndim))))


def inner(a: ArrayLike, b: ArrayLike, /) -> Array:
    """The sum of products over the last axis of each."""
    x, y = promoted(a, b)
    if x.ndim == 0 or y.ndim == 0:
        return finish("inner", x * y)
    return finish("inner", _contracted("inner", x, y, [x.ndim - 1], [y.ndim - 1]))


def outer(a: ArrayLike, b: ArrayLike, out: Array | None = None) -> Array:
    """The matrix of the products of each item of `a` with each of `b`."""
    x, y = arrays(a, b)
    return finish("outer", x.reshape(x.size, 1) * y.reshape(y.size), out)


def tensordot(a: ArrayLike, b: ArrayLike, axes: int | Sequence[ShapeLike] = 2) -> Array:
    """The sum of products over the last `axes` axes of `a` and the first of `b`, or over two lists."""
    x, y = promoted(a, b)
    given: Any = axes
    if getattr(given, "ndim", 0) == 0 and not isinstance(given, Sequence):
        given = list(range(-given, 0)), list(range(given))
    if len(given) != 2:
        raise UsageError(f"tensordot: axes is a number or a pair, not {axes!r:.80}")
    axes_x, axes_y = (
        [axis_index("tensordot", axis, each.ndim) for axis in integers(listed)]
        for each, listed in zip((x, y), given, strict=True)
    )
    if len(set(axes_x)) < len(axes_x) or len(set(axes_y)) < len(axes_y):
        raise UsageError(f"tensordot: an axis is repeated in {axes!r:.80}")
    return _contracted("tensordot", x, y, axes_x, axes_y)


def vecdot(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: Array | None = None,
    *,
    axis: int = -1,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    **others: object,
) -> Array:
    """The dot products along an axis, with the items of `x1` conjugated. The other axes broadcast."""
    for name, value in others.items():
        raise unsupported("vecdot", name, value)
    given = (
        promoted(x1, x2)
        if dtype is None
        else [cast_for("vecdot", x, dtype, "same_kind") for x in arrays(x1, x2)]
    )
    x, y = (moveaxis(each, axis_index("vecdot", axis, each.ndim), -1) for each in given)
    if x.shape[-1] != y.shape[-1]:
        raise UsageError(f"vecdot: axis {axis} has {x.shape[-1]} items in x1 and {y.shape[-1]} in x2")
    result = sum_of_products(_conjugated(x), y, (-1,))
    return finish("vecdot", moveaxis(result[..., None], -1, axis) if keepdims else result, out)


def kron(a: ArrayLike, b: ArrayLike) -> Array:
    """The Kronecker product: a block like `b` for each item of `a`, scaled by that."""
    given = arrays(a, b)
    rank = max(each.ndim for each in given)
    x, y = (each.reshape((1,) * (rank - each.ndim) + each.shape) for each in given)
    if rank > 4:  # twice as many axes are more than an array can have
        blocks = clave.tile(y, x.shape)
        for axis, count in enumerate(y.shape):
            x = clave.repeat(x, count, axis)
        return finish("kron", x * blocks)
    product = x.reshape([n for m in x.shape for n in (m, 1)]) * y.reshape(
        [n for m in y.shape for n in (1, m)]
    )
    return finish("kron", product.reshape([m * n for m, n in zip(x.shape, y.shape, strict=True)]))


def cross(
    a: ArrayLike, b: ArrayLike, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Array:
    """The cross products of vectors of three items."""
    if axis is not None:
        axisa = axisb = axisc = axis
    x, y = promoted(a, b)
    x, y = (
        moveaxis(x, axis_index("cross", axisa, x.ndim), -1),
        moveaxis(y, axis_index("cross", axisb, y.ndim), -1),
    )
    if (x.shape[-1], y.shape[-1]) != (3, 3):
        raise UnsupportedError(f"cross: the vectors have {x.shape[-1]} and {y.shape[-1]} items, not 3")
    parts = [x[..., i] * y[..., k] - x[..., k] * y[..., i] for i, k in ((1, 2), (2, 0), (0, 1))]
    return clave.stack(parts, axis=axis_index("cross", axisc, parts[0].ndim + 1))


def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The sums along a diagonal of two axes."""
    return sum(diagonal(a, offset, axis1, axis2), -1, dtype, out)


def _sliding(name: str, a: ArrayLike, v: ArrayLike, mode: Any) -> Array:
    x, y = (each.reshape(1) if each.ndim == 0 else each for each in promoted(a, v))
    if x.ndim != 1 or y.ndim != 1:
        raise UsageError(
            f"{name}: it takes two vectors, not shapes {x.shape} and {y.shape}; see clave.{name}"
        )
    result: Array = getattr(clave, name)(x, y, ("valid", "same", "full")[mode] if mode in (0, 1, 2) else mode)
    return result


def convolve(a: ArrayLike, v: ArrayLike, mode: str = "full") -> Array:
    """The convolution of two vectors: 'full', as long as the longer with 'same', or only the 'valid' part."""
    return _sliding("convolve", a, v, mode)


def correlate(a: ArrayLike, v: ArrayLike, mode: str = "valid") -> Array:
    """The sums of `a` times the conjugate of `v`, at each shift that the mode of `convolve` has."""
    return _sliding("correlate", a, v, mode)
