"""Files, and expressions as text."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, owning
from ._device import Device, core_device
from ._linalg import SparseMatrix
from ._mat4 import Mat4
from ._operands import expression_on, value_of
from ._types import Path, core_type, path_bytes, whole


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def load(
    path: Path, *, columns: Sequence[str] = (), real: DTypeLike = "float64", device: Device | None = None
) -> Array:
    """Read a .npy file, a Matrix Market file in array format, or a table: .csv, .tsv or .txt.

    `columns` names those of a table to read, and `real` is the type of text that has fractions. A remark on
    the file, such as that an empty cell became NaN, is a `UserWarning`.
    """
    names = [columns] if isinstance(columns, str) else columns
    view, remarks = _core.load(core_device(device), path_bytes(path), names, core_type(real))
    _warn(remarks)
    return owning(view)


def save(path: Path, value: ArrayLike | SparseMatrix) -> None:
    """Write the format that the extension names, by rename, so that a failure leaves an older file whole."""
    if isinstance(value, SparseMatrix):
        _core.save_sparse(path_bytes(path), value._handle)
    else:
        _core.save(path_bytes(path), value_of(value).read())


def transform_file(matrix: ArrayLike, input: Path, output: Path, *, device: Device | None = None) -> None:
    """Move the vertices of a .obj, .ply or .stl mesh or an (n, 3) .npy array, and write the same format."""
    numbers = np.ravel(Mat4.from_rows(matrix)).tolist()
    _warn(_core.transform_file(core_device(device), numbers, path_bytes(input), path_bytes(output)))


def eval(
    text: str,
    bindings: Mapping[str, ArrayLike | SparseMatrix] | None = None,
    *,
    real: DTypeLike = "float64",
    seed: int = 0,
    device: Device | None = None,
) -> Array:
    """Evaluate an expression such as `A @ x + sin(b)`, as the command `clave eval` does.

    `real` is the type of fractions in the text, and of integers where a float is needed. Random arrays that
    name no seed get seeds that follow from `seed`.
    """
    given = bindings or {}
    held = (value.device for value in given.values() if isinstance(value, Array | SparseMatrix))
    place = core_device(device or next(held, None))
    names = [
        (name, value._handle if isinstance(value, SparseMatrix) else expression_on(place, value))
        for name, value in given.items()
    ]
    return owning(_core.eval(text, names, place, core_type(real), whole(seed, "a seed", 64)))
