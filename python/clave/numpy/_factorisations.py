"""`numpy.linalg`'s solvers and decompositions, and what is composed of them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import ArrayLike

import clave

from .. import _core
from .._array import Array
from .._errors import LinAlgError, UsageError
from ._common import array_of, arrays, axis_tuple, finish, floating, reduced, unsupported
from ._indexing import take_along_axis
from ._inexact import promoted, widened
from ._searching import sort
from ._shapes import moveaxis


class EigResult(NamedTuple):
    """Column i of the vectors belongs to value i."""

    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    """Column i of the vectors belongs to value i. The values ascend."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """Orthonormal columns, and an upper triangle."""

    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    """The determinant is `sign * exp(logabsdet)`."""

    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    """The matrix is `U * S @ Vh`, if those are thin."""

    U: Array
    S: Array
    Vh: Array


def matrices_of(name: str, x: ArrayLike) -> Array:
    items = array_of(x)
    if items.ndim < 2:
        raise LinAlgError(f"{name}: it takes a matrix or a batch of them, not shape {items.shape}")
    return items


def _adjoint(a: Array) -> Array:
    adjoint: Array = a.mT.conj() if a.dtype.kind == "c" else a.mT
    return adjoint


def _is_upper(name: str, UPLO: str) -> bool:
    if UPLO not in ("L", "U", "l", "u"):
        raise UsageError(f"{name}: UPLO is 'L' or 'U', not {UPLO!r}")
    return UPLO in "Uu"


def solve(a: ArrayLike, b: ArrayLike) -> Array:
    """The x of `a @ x = b`. `b` is one vector, or matrices. A singular `a` raises `LinAlgError`."""
    return clave.solve(*arrays(a, b))


def inv(a: ArrayLike) -> Array:
    """The inverse of each matrix. A singular one raises `LinAlgError`."""
    return clave.inv(array_of(a))


def det(a: ArrayLike) -> Array:
    """The determinant of each matrix."""
    return finish("det", clave.det(array_of(a)))


def slogdet(a: ArrayLike) -> SlogdetResult:
    """The sign of each determinant, and the logarithm of its size."""
    return SlogdetResult(*(finish("slogdet", each) for each in clave.slogdet(array_of(a))))


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> Array:
    """The L of each L L^H, or the U of U^H U. One that is not positive definite raises `LinAlgError`."""
    return clave.cholesky(array_of(a), upper=bool(upper))


def qr(a: ArrayLike, mode: str = "reduced") -> Any:
    """Q and R of each matrix. `mode` is "reduced", "complete", or "r" for R alone."""
    if mode in ("raw", "economic"):
        raise unsupported("qr", "mode", mode)
    factors = clave.qr(array_of(a), mode)
    return factors if mode == "r" else QRResult(*factors)


def eigh(a: ArrayLike, UPLO: str = "L") -> EighResult:
    """The ascending eigenvalues and the eigenvectors of each Hermitian matrix, from one triangle."""
    return EighResult(*clave.eigh(array_of(a), upper=_is_upper("eigh", UPLO)))


def eigvalsh(a: ArrayLike, UPLO: str = "L") -> Array:
    """The eigenvalues of `eigh` alone."""
    return clave.eigvalsh(array_of(a), upper=_is_upper("eigvalsh", UPLO))


def eig(a: ArrayLike) -> EigResult:
    """The eigenvalues and the right eigenvectors of each square matrix. Both are always complex."""
    return EigResult(*clave.eig(array_of(a)))


def eigvals(a: ArrayLike) -> Array:
    """The eigenvalues of `eig` alone."""
    return clave.eigvals(array_of(a))


def svdvals(x: ArrayLike, /) -> Array:
    """The descending singular values of each matrix."""
    return clave.svdvals(array_of(x))


def _hermitian_svd(a: Array, has_vectors: bool) -> Any:
    if not has_vectors:
        return sort(abs(clave.eigvalsh(a)), descending=True)
    values, vectors = clave.eigh(a)
    order = clave.flip(clave.argsort(abs(values), -1), -1)
    values = take_along_axis(values, order, -1)
    u = take_along_axis(vectors, order[..., None, :], -1)
    return SVDResult(u, abs(values), _adjoint(clave.where(values[..., None, :] < 0, -u, u)))


def svd(a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """U, the descending singular values S, and Vh of each matrix; without `compute_uv`, S alone."""
    items = array_of(a)
    if hermitian:
        return _hermitian_svd(items, compute_uv)
    return SVDResult(*clave.svd(items, bool(full_matrices))) if compute_uv else clave.svdvals(items)


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> tuple[Array, Array, Array, Array]:
    """The shortest x that brings `a @ x` nearest to `b`, its squared residuals, a's rank and singular values.

    There are residuals only for a tall matrix of full rank; in a compiled function, of any rank.
    """
    matrix, sides = promoted(*(widened(floating(each)) for each in arrays(a, b)))
    if matrix.ndim != 2 or sides.ndim > 2:
        raise LinAlgError(f"lstsq: it takes one matrix, not shapes {matrix.shape} and {sides.shape}")
    if rcond is not None and not 0 <= (rcond := float(rcond)) < 1:  # LAPACK's way to ask for its own
        rcond = float(numpy.finfo(matrix.dtype).eps) / 2
    x, rank, values = clave.lstsq(matrix, sides, rcond)
    rows, columns = matrix.shape
    if rows > columns and (_core.is_tracing() or int(rank) == columns):
        errors = abs(sides - matrix @ x)
        residuals = reduced("sum", errors * errors, (0,), sides.ndim == 1)
    else:
        residuals = clave.zeros(0, values.dtype, device=values.device)
    return x, residuals, finish("lstsq", rank.astype(numpy.int32)), values


def _above(values: Array, tolerance: Any, is_relative: bool = True) -> Array:
    """Which of each row's descending values lie above its tolerance."""
    if not isinstance(tolerance, int | float):
        tolerance = array_of(tolerance, values.device)[..., None]
    is_above: Array = values > (values[..., :1] * tolerance if is_relative else tolerance)
    return is_above


def _usual_tolerance(a: Array, values: Array) -> float:
    return max(a.shape[-2:]) * float(numpy.finfo(values.dtype).eps)


def pinv(a: ArrayLike, rcond: ArrayLike | None = None, hermitian: bool = False, *, rtol: Any = ...) -> Array:
    """The pseudo-inverse of each matrix. Singular values up to `rtol` times the largest count as 0.

    That is epsilon times the longer side for `rtol=None`, and by default in single precision. In double
    precision the default is 1e-15.
    """
    if rcond is not None and rtol is not ...:
        raise UsageError("pinv: give rcond or rtol, not both")
    items = matrices_of("pinv", a)
    u, s, vh = svd(items, False, hermitian=hermitian)
    tolerance = rtol if rcond is None else rcond
    if tolerance is None or (tolerance is ... and s.dtype.itemsize == 4):
        tolerance = _usual_tolerance(items, s)
    weights = clave.where(_above(s, 1e-15 if tolerance is ... else tolerance), 1 / s, 0)
    inverse: Array = _adjoint(vh) @ (weights[..., None] * _adjoint(u))
    return inverse


def matrix_rank(
    A: ArrayLike, tol: ArrayLike | None = None, hermitian: bool = False, *, rtol: ArrayLike | None = None
) -> Array:
    """How many singular values lie above `tol`, or above `rtol` times the largest.

    By default `rtol` is epsilon times the longer side.
    """
    if tol is not None and rtol is not None:
        raise UsageError("matrix_rank: give tol or rtol, not both")
    items = array_of(A)
    if items.ndim < 2:
        return finish("matrix_rank", items.any().astype(numpy.int64))
    values = svd(items, compute_uv=False, hermitian=hermitian)
    relative = _usual_tolerance(items, values) if rtol is None else rtol
    counts = _above(values, relative) if tol is None else _above(values, tol, False)
    return finish("matrix_rank", reduced("count_nonzero", counts, (-1,)))


def tensorsolve(a: ArrayLike, b: ArrayLike, axes: Sequence[int] | None = None) -> Array:
    """The x of `tensordot(a, x, x.ndim) = b`, once these axes of `a` are its last."""
    tensor, side = arrays(a, b)
    if axes is not None:
        moved = axis_tuple("tensorsolve", axes, tensor.ndim)
        tensor = moveaxis(tensor, moved, range(-len(moved), 0))
    shape = tensor.shape[side.ndim :]
    if tensor.size != side.size**2 or math.prod(shape) != side.size:
        raise LinAlgError(f"tensorsolve: shapes {tensor.shape} and {side.shape} are not a square system")
    return clave.solve(tensor.reshape(side.size, side.size), side.ravel()).reshape(shape)


def tensorinv(a: ArrayLike, ind: int = 2) -> Array:
    """The inverse under `tensordot` with `ind` axes."""
    tensor = array_of(a)
    if ind <= 0:
        raise UsageError(f"tensorinv: ind is at least 1, not {ind}")
    first, last = tensor.shape[:ind], tensor.shape[ind:]
    return clave.inv(tensor.reshape(math.prod(first), math.prod(last))).reshape(last + first)
