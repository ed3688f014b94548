"""Sparse matrices, of floats or complex numbers."""

from __future__ import annotations

from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, holding
from ._device import Device, core_device
from ._operands import OPERATIONS, device_among, view_of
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
        """Read a Matrix Market file, by default as `float32`, or `complex64` if it is complex."""
        wanted = None if dtype is None else core_type(dtype)
        return SparseMatrix(_core.load_sparse(core_device(device), path_bytes(path), wanted))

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
        return holding(OPERATIONS["matvec"].call(self._handle, view_of(vector, self._handle.device)))

    def __rmatmul__(self, vector: ArrayLike) -> Array:
        return self.transpose() @ vector

    def __repr__(self) -> str:
        return f"<clave.SparseMatrix of shape {self.shape} with {self.nonzeros} values of {self.dtype}>"


def _sparse(
    shape: ShapeLike, csr: bool, arrays: tuple[ArrayLike, ...], device: Device | None
) -> SparseMatrix:
    place = device_among(*arrays) if device is None else core_device(device)
    rows, columns, values = (view_of(array, place) for array in arrays)
    return SparseMatrix(_core.SparseMatrix.make(extents(shape), csr, rows, columns, values))
