"""Derivatives and integrals of samples."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import clave

from .._array import Array
from .._errors import UsageError
from .._types import ShapeLike
from ._checks import in_place, is_any, is_unreadable
from ._common import (
    array_of,
    arrays,
    as_type,
    axis_index,
    axis_tuple,
    device_of,
    finish,
    floating,
    operands,
)
from ._inexact import is_inexact

__all__ = ["gradient", "trapezoid"]


def _part(items: Array, axis: int, start: int | None, stop: int | None) -> Array:
    result: Array = items[(slice(None),) * axis + (slice(start, stop),)]
    return result


def _along(vector: Array, axis: int, ndim: int) -> Array:
    return vector.reshape([len(vector) if each == axis else 1 for each in range(ndim)])


def _steps(spacing: Any, f: Array, axis: int) -> Any:
    """One distance for all neighbours, or an array of them along the axis."""
    if np.ndim(spacing) == 0:
        return spacing
    places = in_place(spacing)
    if places.shape != (f.shape[axis],):
        raise UsageError(f"gradient: coordinates of shape {places.shape} do not fit axis {axis} of {f.shape}")
    if not is_inexact(places.dtype):
        places = floating(places) if isinstance(places, Array) else places.astype(np.float64)
    steps = places[1:] - places[:-1]
    is_uneven = steps != steps[0]
    # Even steps leave the middle item out, so a NaN there does not reach its own derivative.
    if not is_unreadable(is_uneven) and not is_any(is_uneven):
        return steps[0]
    return _along(array_of(steps, f.device), axis, f.ndim)


def _derivative(f: Array, axis: int, spacing: Any, edge_order: int) -> Array:
    if f.shape[axis] <= edge_order:
        raise UsageError(f"gradient: axis {axis} of shape {f.shape} needs at least {edge_order + 1} items")
    steps = _steps(spacing, f, axis)
    is_even = np.ndim(steps) == 0

    def item(i: int) -> Array:
        return _part(f, axis, i, i + 1 or None)

    def step(i: int) -> Any:
        return steps if is_even else _part(steps, axis, i, i + 1 or None)

    def slope_at_end(near: Any, far: Any, end: Array, second: Array, third: Array) -> Any:
        """Of the parabola through three items, in the direction from the end inward."""
        both = near + far
        return (
            both / (near * far) * second - (near + both) / (near * both) * end - near / (far * both) * third
        )

    before, after = _part(f, axis, None, -2), _part(f, axis, 2, None)
    if is_even:
        middle = (after - before) / (2.0 * steps)
    else:
        back, ahead = _part(steps, axis, None, -1), _part(steps, axis, 1, None)
        middle = (
            (ahead - back) / (back * ahead) * _part(f, axis, 1, -1)
            - ahead / (back * (back + ahead)) * before
            + back / (ahead * (back + ahead)) * after
        )
    if edge_order == 1:
        first, last = (item(1) - item(0)) / step(0), (item(-1) - item(-2)) / step(-1)
    else:
        first = slope_at_end(step(0), step(1), item(0), item(1), item(2))
        last = -slope_at_end(step(-1), step(-2), item(-1), item(-2), item(-3))
    return clave.concat([as_type(each, f.dtype) for each in (first, middle, last)], axis=axis)


def gradient(f: ArrayLike, *varargs: ArrayLike, axis: ShapeLike | None = None, edge_order: int = 1) -> Any:
    """The derivative by central differences, or a tuple of those along several axes.

    `varargs` has one distance for all axes, or for each a distance or the coordinates. At the ends the
    differences are one-sided, of `edge_order` 1 or 2.
    """
    items = array_of(f, device_of(*varargs))
    if items.dtype.kind == "b":
        raise TypeError("gradient: it takes numbers, not bool")
    if edge_order not in (1, 2):
        raise UsageError(f"gradient: edge_order is 1 or 2, not {edge_order}")
    axes, spacings = axis_tuple("gradient", axis, items.ndim), varargs or (1.0,)
    if len(spacings) == 1 and np.ndim(spacings[0]) == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: it got {len(spacings)} spacings for {len(axes)} axes")
    items = floating(items)
    results = tuple(_derivative(items, *each, edge_order) for each in zip(axes, spacings, strict=True))
    return results[0] if len(results) == 1 else results


def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: int = -1) -> Array:
    """The integral along an axis by the trapezoidal rule, of samples at `x`, or else `dx` apart."""
    if x is None:
        values, steps = operands(array_of(y, device_of(dx)), dx)
    else:
        values, places = arrays(y, x)
    own = axis_index("trapezoid", axis, values.ndim)
    if x is not None:
        places = _along(places, own, values.ndim) if places.ndim == 1 else places
        along = axis_index("trapezoid", axis, places.ndim)
        steps = _part(places, along, 1, None) - _part(places, along, None, -1)
    areas = steps * (_part(values, own, 1, None) + _part(values, own, None, -1)) / 2.0
    return finish("trapezoid", clave.sum(areas, axis))
