"""Products of dense and sparse matrices, in `float32` or `float64`."""

from __future__ import annotations

from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, result, target
from ._device import Device, core_device
from ._operands import device_among, expression_on, expressions, written
from ._types import NumpyType, Path, ShapeLike, core_type, extents, numpy_type, path_bytes


class SparseMatrix:
    """A matrix in compressed sparse rows, which never changes. `matrix @ vector` multiplies."""

    __array_ufunc__ = None  # so that NumPy leaves `vector @ matrix` to this class

    def __init__(self, handle: _core.SparseMatrix) -> None:
        if not isinstance(handle, _core.SparseMatrix):
            raise TypeError("make a SparseMatrix with its from_triplets, from_csr or load")
        self._handle = handle

    @staticmethod
    def from_triplets(
        shape: ShapeLike,
        rows: ArrayLike,
        columns: ArrayLike,
        values: ArrayLike,
        *,
        device: Device | None = None,
    ) -> SparseMatrix:
        """`values[i]` lies at (`rows[i]`, `columns[i]`), in any order. Values at one place are summed."""
        return _sparse(shape, False, (rows, columns, values), device)

    @staticmethod
    def from_csr(
        shape: ShapeLike,
        offsets: ArrayLike,
        columns: ArrayLike,
        values: ArrayLike,
        *,
        device: Device | None = None,
    ) -> SparseMatrix:
        """Row `r` has the columns and values from `offsets[r]` to before `offsets[r + 1]`."""
        return _sparse(shape, True, (offsets, columns, values), device)

    @staticmethod
    def load(path: Path, dtype: DTypeLike | None = None, *, device: Device | None = None) -> SparseMatrix:
        """Read a Matrix Market file, by default as `float32`."""
        return SparseMatrix(
            _core.load_sparse(core_device(device), path_bytes(path), core_type(dtype, default="float32"))
        )

    @property
    def device(self) -> Device:
        """Where the values are."""
        return Device(self._handle.device)

    @property
    def dtype(self) -> NumpyType:
        """The values' NumPy type."""
        return numpy_type(self._handle.dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows and columns."""
        return tuple(self._handle.shape)

    @property
    def nonzeros(self) -> int:
        """How many values are stored."""
        return self._handle.nonzeros

    @property
    def T(self) -> SparseMatrix:
        """The same as `transpose()`."""
        return self.transpose()

    def transpose(self) -> SparseMatrix:
        """The transpose. The first call builds a second copy of the matrix, which later calls share."""
        return SparseMatrix(self._handle.transpose())

    def __matmul__(self, vector: ArrayLike) -> Array:
        return matvec(self, vector)

    def __rmatmul__(self, vector: ArrayLike) -> Array:
        return matvec(self.transpose(), vector)

    def __repr__(self) -> str:
        return f"<clave.SparseMatrix of shape {self.shape} with {self.nonzeros} values of {self.dtype}>"


def _sparse(
    shape: ShapeLike, csr: bool, arrays: tuple[ArrayLike, ...], device: Device | None
) -> SparseMatrix:
    place = device_among(*arrays) if device is None else core_device(device)
    rows, columns, values = (expression_on(place, array) for array in arrays)
    return SparseMatrix(_core.SparseMatrix.make(extents(shape), csr, rows, columns, values))


def matvec(matrix: ArrayLike | SparseMatrix, vector: ArrayLike, *, out: Array | None = None) -> Array:
    """An (m, n) matrix times an (n,) vector. With a dense matrix, either may be a batch."""
    if isinstance(matrix, SparseMatrix):
        x = expression_on(matrix._handle.device, vector)
        return result(matrix._handle.matvec(x, target(out)), out)
    a, x = expressions(matrix, vector, near=out)
    return result(_core.matvec(a, x, target(out)), out)


def gemv(alpha: ArrayLike, a: ArrayLike | SparseMatrix, x: ArrayLike, beta: ArrayLike, y: Array) -> None:
    """`y = alpha * matvec(a, x) + beta * y`. Each factor is a number or an array of one item."""
    scale, vector, kept = expressions(alpha, x, beta, near=y)
    if isinstance(a, SparseMatrix):
        _core.sparse_gemv(scale, a._handle, vector, kept, written(y))
    else:
        _core.gemv(scale, expressions(a, near=y)[0], vector, kept, written(y))


def matmul(a: ArrayLike, b: ArrayLike, *, tf32: bool = False, out: Array | None = None) -> Array:
    """(m, k) times (k, n); either may be a batch. `tf32` lets tensor cores round the operands to 11 bits."""
    left, right = expressions(a, b, near=out)
    return result(_core.matmul(left, right, bool(tf32), target(out)), out)


def gemm(
    alpha: ArrayLike, a: ArrayLike, b: ArrayLike, beta: ArrayLike, c: Array, *, tf32: bool = False
) -> None:
    """`c = alpha * matmul(a, b) + beta * c`. Each factor is a number or an array of one item."""
    scale, left, right, kept = expressions(alpha, a, b, beta, near=c)
    _core.gemm(scale, left, right, kept, written(c), bool(tf32))
