"""Diagonals and triangles."""

from __future__ import annotations

import operator

from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array, holding
from .._device import Device
from .._errors import UsageError
from .._types import whole
from ._common import array_of, asarray_as, axis_tuple, dtype_on, require_target, viewable
from ._creation import device_for
from ._dtypes import is_fortran
from ._shapes import moveaxis, ravel

__all__ = ["diag", "diagflat", "diagonal", "eye", "fill_diagonal", "identity", "tri", "tril", "triu"]


def _offsets(rows: int, columns: int | None, device: Device | None) -> Array:
    """Which diagonal each item of a matrix is on."""
    down = clave.iota((whole(rows, "the number of rows"), 1), device=device)
    return (
        clave.iota(whole(rows if columns is None else columns, "the number of columns"), device=device) - down
    )


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: Device | None = None,
    like: Array | None = None,
) -> Array:
    """A matrix with ones on diagonal `k`, which is above the main one if positive, and zeros elsewhere."""
    device = device_for("eye", device, like)
    if is_fortran("eye", order):
        return eye(N if M is None else M, N, -k, dtype, device=device).T
    return (_offsets(N, M, device) == operator.index(k)).astype(dtype_on(device, dtype))


def identity(
    n: int, dtype: DTypeLike | None = None, *, device: Device | None = None, like: Array | None = None
) -> Array:
    """The square matrix with ones on its main diagonal."""
    return eye(n, dtype=dtype, device=device, like=like)


def tri(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
    like: Array | None = None,
) -> Array:
    """A matrix with ones on and below diagonal `k`."""
    device = device_for("tri", device, like)
    return (_offsets(N, M, device) <= operator.index(k)).astype(dtype_on(device, dtype))


def tril(m: ArrayLike, k: int = 0) -> Array:
    """Each matrix with zeros above diagonal `k`."""
    return clave.tril(array_of(m), k)


def triu(m: ArrayLike, k: int = 0) -> Array:
    """Each matrix with zeros below diagonal `k`."""
    return clave.triu(array_of(m), k)


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A read-only view of the diagonals in two axes, which give way to a last one."""
    items, offset = viewable(a), operator.index(offset)
    matrices = moveaxis(items, axis_tuple("diagonal", (axis1, axis2), items.ndim), (-2, -1))
    corner = matrices[..., max(-offset, 0) :, max(offset, 0) :]._value
    shape, strides = corner.shape, corner.strides
    view = corner.restrided([*shape[:-2], min(shape[-2:])], [*strides[:-2], sum(strides[-2:])])
    return holding(view.read_only())


def diag(v: ArrayLike, k: int = 0) -> Array:
    """The matrix with this vector on diagonal `k`, or that diagonal of a matrix."""
    items, k = array_of(v), operator.index(k)
    if items.ndim == 2:
        return diagonal(items, k)
    if items.ndim != 1:
        raise UsageError(f"diag takes a vector or a matrix, not shape {items.shape}")
    size = items.size + abs(k)
    in_columns = clave.pad(items, (max(k, 0), max(-k, 0)))
    zero = clave.zeros((), items.dtype, device=items.device)
    return clave.where(_offsets(size, size, items.device) == k, in_columns, zero)


def diagflat(v: ArrayLike, k: int = 0) -> Array:
    """The matrix with all these items on diagonal `k`."""
    return diag(ravel(v), k)


def fill_diagonal(a: Array, val: ArrayLike, wrap: bool = False) -> None:
    """Write the items whose indices are all equal, from values that repeat if they are too few."""
    require_target("fill_diagonal", a)
    if a.ndim < 2 or (a.ndim > 2 and len(set(a.shape)) > 1):
        raise UsageError("fill_diagonal takes a matrix, or an array whose axes are equally long")
    step = sum(a.shape[1] ** power for power in range(a.ndim))
    stop = a.size if wrap or a.ndim > 2 else a.shape[1] ** 2
    a.flat[:stop:step] = asarray_as(val, a.device, a.dtype)
