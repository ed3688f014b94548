"""Files, and expressions as text."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, holding
from ._device import Device, core_device
from ._errors import UsageError
from ._mat4 import Mat4
from ._operands import device_among, operand, view_of
from ._sparse import SparseMatrix
from ._types import Path, core_type, path_bytes, whole


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)


def _text(option: str | None) -> str:
    return "" if option is None else option


def load(
    path: Path,
    *,
    columns: Sequence[str] | None = None,
    real: DTypeLike | None = "float64",
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    comment: str | None = None,
    encoding: str | None = None,
    device: Device | None = None,
) -> Array:
    """Read a .npy or .npz file, a Matrix Market file in array format, or a table; .gz may follow the name.

    `columns` names those of a table to read, or an array of a .npz file. `real` is the type of text that has
    fractions. Empty cells are NaN, and a `UserWarning` counts them.

    The rest is worked out from a table, which is refused if that is not certain. `separator` is a sign,
    "tab", "space" or "none". `decimal` is "." or ",". `header` is the number of lines above the data, or
    False. `comment` starts rows to skip, or is "none". `encoding` is iconv's name, such as "cp1252".
    None gives any option its default.
    """
    if header == 0 and not isinstance(header, bool | np.bool_):  # to pandas, it means the first line
        raise UsageError("load: write header=False for no header, or header=1 for one line of it")
    lines = -1 if header is None else whole(int(header) if header in (True, False) else header, "header", 63)
    names = [columns] if isinstance(columns, str) else () if columns is None else columns
    table = (_text(separator), _text(decimal), lines, _text(comment), _text(encoding))
    dtype = core_type(real, default="float64")
    view, remarks = _core.load(core_device(device), path_bytes(path), names, dtype, *table)
    _warn(remarks)
    return holding(view)


def save(path: Path, value: ArrayLike | SparseMatrix | Mapping[str, ArrayLike]) -> None:
    """Write the format that the extension names, by rename, so that a failure leaves an older file whole.

    A .npz file takes a mapping of names to arrays too.
    """
    if isinstance(value, SparseMatrix):
        _core.save_sparse(path_bytes(path), value._handle)
    elif isinstance(value, Mapping):
        _core.save_arrays(path_bytes(path), list(value), [view_of(each) for each in value.values()])
    else:
        _core.save(path_bytes(path), view_of(value))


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
    place = device_among(*given.values()) if device is None else core_device(device)
    names = {
        name: x._handle if isinstance(x, SparseMatrix) else operand(x, place) for name, x in given.items()
    }
    return holding(_core.eval(text, names, place, core_type(real), whole(seed, "a seed", 64)))
