"""A renderer's vertex stage."""

import enum
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._array import Array, holding
from ._device import Device, core_device
from ._errors import UsageError
from ._mat4 import Mat4
from ._operands import device_among, require_unmasked, target_of, view_of

Matrices: TypeAlias = ArrayLike | Sequence[Mat4]
Out = TypeVar("Out", bound=Array | NDArray[Any])
_TRANSFORM, _PROJECT, _NORMALS = range(3)


@dataclass(frozen=True)
class Viewport:
    """Where the clip cube lands, as with `glViewport`: (-1, -1, -1) goes to `x`, `y`, `min_depth`."""

    x: float
    y: float
    width: float
    height: float
    min_depth: float = 0
    max_depth: float = 1


class ClipFlags(enum.IntFlag):
    """The bits of a projected vertex's flags, which are 0 inside the clip volume."""

    left = 1
    right = 2
    bottom = 4
    top = 8
    near_plane = 16
    far_plane = 32
    no_position = 64


def _host_rows(vertices: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Rows of 3 or 4 numbers. Those of a larger struct or table stay where they are."""
    rows = np.asarray(vertices, None if hasattr(vertices, "dtype") else dtype)
    require_unmasked(vertices, rows.ndim)
    if rows.dtype.newbyteorder("=") != dtype:
        raise UsageError(f"the vertices are {rows.dtype} and the output is {dtype}; they must be alike")
    rows = rows.reshape(-1, 3) if rows.ndim == 1 and rows.size % 3 == 0 else rows
    if rows.ndim != 2 or rows.shape[1] not in (3, 4):
        raise UsageError(f"vertices have shape (n, 3), (n, 4) or (3n,), not {rows.shape}")
    step, within = rows.strides
    usable = rows.dtype == dtype and rows.flags.aligned and within == dtype.itemsize
    return rows if usable and step >= rows.shape[1] * within else np.array(rows, dtype, order="C")


def _on_host(
    kind: int,
    matrices: NDArray[Any],
    vertices: ArrayLike,
    window: Sequence[float],
    outs: Any,
    device: _core.Device,
) -> None:
    result, flags = outs if kind == _PROJECT else (outs[0], np.empty(0, np.uint8))
    for given, types in (result, ("float32", "float64")), (flags, ("uint8",)):
        if not (isinstance(given, np.ndarray) and given.dtype in types and given.flags.carray):
            raise UsageError(f"an output on the host is a writable, contiguous array of {' or '.join(types)}")
    rows = _host_rows(vertices, result.dtype)
    count = len(rows) * (matrices.size // 16)
    if result.ndim > 1 and result.size != count * result.shape[-1]:
        raise UsageError(
            f"an output of shape {result.shape} does not have a row for each of {count} vertices"
        )
    step = rows.strides[0] if len(rows) > 1 else rows.shape[1] * rows.itemsize
    place = [rows.__array_interface__["data"][0], len(rows), step, rows.shape[1]]
    run = _core.stage_on_host_floats if result.dtype == np.float32 else _core.stage_on_host_doubles
    run(kind, matrices.ravel().tolist(), device, place, window, result, flags)


def _stage(
    kind: int,
    matrix: Matrices,
    vertices: ArrayLike,
    window: Sequence[float],
    outs: Sequence[object],
    device: Device | None,
) -> Any:
    matrices = np.asarray(matrix, np.float64)
    if matrices.ndim not in (2, 3) or matrices.shape[-2:] != (4, 4):
        raise UsageError(f"the matrix is a Mat4, or has shape (4, 4) or (k, 4, 4), not {matrices.shape}")
    place = device_among(vertices, *outs) if device is None else core_device(device)
    if outs and isinstance(outs[0], np.ndarray):
        _on_host(kind, matrices, vertices, window, outs, place)
        return outs
    given = view_of(vertices, place)
    targets = [target_of(out) for out in outs]
    views = _core.stage_on_device(kind, matrices.ravel().tolist(), matrices.ndim == 3, given, window, targets)
    return outs or [holding(view) for view in views]


@overload
def transform_vertices(matrix: Matrices, vertices: ArrayLike, *, device: Device | None = None) -> Array: ...
@overload
def transform_vertices(
    matrix: Matrices, vertices: ArrayLike, *, out: Out, device: Device | None = None
) -> Out: ...
def transform_vertices(
    matrix: Matrices, vertices: ArrayLike, *, out: object = None, device: Device | None = None
) -> Any:
    """`matrix @ (x, y, z, w)` for each row, with w = 1 by default: (n, 4), or (k, n, 4) for k matrices.

    An `out` of three columns needs a last row of 0 0 0 1. If `out` is a NumPy array, the vertices stream from
    host memory to host memory, and are there when this returns.
    """
    return _stage(_TRANSFORM, matrix, vertices, (), () if out is None else (out,), device)[0]


@overload
def transform_normals(matrix: Matrices, normals: ArrayLike, *, device: Device | None = None) -> Array: ...
@overload
def transform_normals(
    matrix: Matrices, normals: ArrayLike, *, out: Out, device: Device | None = None
) -> Out: ...
def transform_normals(
    matrix: Matrices, normals: ArrayLike, *, out: object = None, device: Device | None = None
) -> Any:
    """Normals of length 1 under the matrix, as (n, 3), in the forms that `transform_vertices` has."""
    return _stage(_NORMALS, matrix, normals, (), () if out is None else (out,), device)[0]


@overload
def project_vertices(
    matrix: Matrices, vertices: ArrayLike, viewport: Viewport, *, device: Device | None = None
) -> tuple[Array, Array]: ...
@overload
def project_vertices(
    matrix: Matrices,
    vertices: ArrayLike,
    viewport: Viewport,
    *,
    out: tuple[Out, Out],
    device: Device | None = None,
) -> tuple[Out, Out]: ...
def project_vertices(
    matrix: Matrices,
    vertices: ArrayLike,
    viewport: Viewport,
    *,
    out: tuple[object, object] | None = None,
    device: Device | None = None,
) -> Any:
    """Each vertex's (x, y, depth, 1 / w) and its `ClipFlags`, in the forms that `transform_vertices` has."""
    if out is not None and not (isinstance(out, tuple) and len(out) == 2):
        raise UsageError("project_vertices: out is a pair, for the coordinates and the flags")
    return tuple(_stage(_PROJECT, matrix, vertices, astuple(viewport), out or (), device))
