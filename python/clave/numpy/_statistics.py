"""Weighted means, ranges and covariances."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._errors import UsageError
from .._types import ShapeLike
from ._checks import in_place, is_any, is_unreadable
from ._common import (
    array_of,
    arrays,
    as_type,
    axis_tuple,
    default_float,
    dtype_on,
    finish,
    floating,
    reduced,
)
from ._dtypes import astype, result_type
from ._inexact import from_parts, widened
from ._matrices import diagonal

__all__ = ["average", "corrcoef", "cov", "ptp"]


def ptp(
    a: ArrayLike, axis: ShapeLike | None = None, out: Array | None = None, keepdims: bool = False
) -> Array:
    """The largest item less the smallest, in the items' type."""
    items = array_of(a)
    axes = axis_tuple("ptp", axis, items.ndim)
    spread = reduced("max", items, axes, keepdims) - reduced("min", items, axes, keepdims)
    return finish("ptp", spread, out)


def _aligned(weights: Any, shape: tuple[int, ...], axes: tuple[int, ...]) -> Any:
    """Weights for the items along some axes, so that they broadcast against all."""
    if weights.shape == shape:
        return weights
    if weights.shape != tuple(shape[axis] for axis in axes):
        raise UsageError(f"average: weights of shape {weights.shape} do not fit axes {axes} of shape {shape}")
    in_order = weights.transpose(np.argsort(axes).tolist())
    return in_order.reshape([extent if axis in axes else 1 for axis, extent in enumerate(shape)])


def average(
    a: ArrayLike,
    axis: ShapeLike | None = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean, and if `returned` also the sum of the weights, which must not be 0."""
    items, *given = arrays(a) if weights is None else arrays(a, weights)
    axes = axis_tuple("average", axis, items.ndim)
    if weights is None:
        mean = reduced("mean", items, axes, keepdims)
        count = math.prod(items.shape[each] for each in axes)
        total = clave.full((), count, mean.dtype, device=mean.device) if returned else None
    else:
        if axis is None and given[0].shape != items.shape:
            raise TypeError(f"average: weights of shape {given[0].shape} need an axis of shape {items.shape}")
        dtype = result_type(floating(items), given[0])
        shares = widened(as_type(_aligned(given[0], items.shape, axes), dtype))
        total = reduced("sum", shares, axes, keepdims)
        is_zero = (
            total if isinstance(weights, Array) else _aligned(in_place(weights), items.shape, axes).sum(axes)
        ) == 0
        if not is_unreadable(is_zero) and is_any(is_zero):
            raise ZeroDivisionError("average: the weights add up to zero")
        mean = as_type(reduced("sum", as_type(items, shares.dtype) * shares, axes, keepdims) / total, dtype)
    if total is None or not returned:
        return finish("average", mean)
    return finish("average", mean), finish(
        "average", clave.broadcast_to(total, mean.shape).astype(mean.dtype)
    )


def _variables(name: str, items: Array, rowvar: bool) -> Array:
    """A row for each."""
    if items.ndim > 2:
        raise UsageError(f"{name}: it takes a vector or a matrix, not shape {items.shape}")
    return items.reshape(1, items.size) if items.ndim < 2 else items if rowvar else items.T


def _observation_weights(name: str, given: ArrayLike, rows: Array) -> Array:
    weights = in_place(given)
    if weights.shape != rows.shape[1:]:
        raise UsageError(f"cov: {name} must have shape {rows.shape[1:]}, not {weights.shape}")
    if is_any(weights < 0):
        raise UsageError(f"cov: {name} must not be negative, but has {weights.min()}")
    if name == "fweights" and is_any(weights != weights.round()):
        raise TypeError("cov: fweights must be whole numbers")
    return as_type(array_of(weights, rows.device), default_float(rows.device))


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """The covariances of variables that are rows, or without `rowvar` columns. Those of `y` come after.

    `fweights` counts each observation, and `aweights` says how much it matters.
    """
    if ddof is not None and ddof != int(ddof):
        raise UsageError(f"cov: ddof is a whole number, not {ddof}")
    lost = (0 if bias else 1) if ddof is None else int(ddof)
    given = arrays(*(each for each in (m, y, fweights, aweights) if each is not None))[
        : 1 if y is None else 2
    ]
    device = given[0].device
    wanted = result_type(*given, default_float(device)) if dtype is None else dtype_on(device, dtype)
    # NumPy takes a second matrix of one row as a variable, whatever `rowvar` is.
    parts = [_variables("cov", x, rowvar or (i == 1 and x.shape[:1] == (1,))) for i, x in enumerate(given)]
    if len(parts[0]) == 0:
        return clave.zeros((0, 0), default_float(device), device=device)
    parts = [widened(astype(each, wanted, copy=False)) for each in parts]
    rows = parts[0] if y is None else clave.concat(parts)

    counts = None if fweights is None else _observation_weights("fweights", fweights, rows)
    shares = None if aweights is None else _observation_weights("aweights", aweights, rows)
    weights = counts if shares is None else shares if counts is None else counts * shares
    if weights is None:
        centred = weighted = rows - clave.mean(rows, 1, keepdims=True)
        freedom: Any = max(rows.shape[1] - lost, 0)
    else:
        centred = as_type(rows - average(rows, 1, weights, keepdims=True), rows.dtype)
        weighted, total = centred * weights, clave.sum(weights, 0)
        freedom = total - lost * (1 if shares is None else clave.sum(weights * shares, 0) / total)
        freedom = clave.maximum(freedom, 0)
    result = centred @ (weighted.conj() if wanted.kind == "c" else weighted).T / freedom
    result = as_type(result, wanted) if weights is None else result
    return result.reshape(()) if len(result) == 1 else result


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> Array:
    """Pearson's correlation coefficients of the variables that `cov` takes."""
    covariances = cov(x, y, rowvar, dtype=dtype)
    if covariances.ndim == 0:
        return finish("corrcoef", covariances / covariances)
    spreads = clave.sqrt(diagonal(covariances).real)
    ratios = covariances / spreads[:, None] / spreads
    if ratios.dtype.kind != "c":
        return clave.clip(ratios, -1, 1)
    return from_parts(clave.clip(ratios.real, -1, 1), clave.clip(ratios.imag, -1, 1))
