"""Element types, shapes and paths, between Python's forms and the core's."""

import functools
import importlib
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._errors import UnsupportedError, UsageError

NumpyType: TypeAlias = np.dtype[Any]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Structs: TypeAlias = Mapping[str, DTypeLike]

_NAMED = {number.scalar: number for number in _core.DType.numbers()}
_NUMBERS = {np.dtype(name): number for name, number in _NAMED.items() if name != "bfloat16"}
_LANE_TYPES = [dtype for dtype in _NUMBERS if dtype.kind in "iuf" and dtype != np.float16]
_BY_NAME = {dtype.name: dtype for dtype in _NUMBERS}
LANES = (2, 3, 4, 8, 16)


def vector(dtype: DTypeLike, lanes: int) -> NumpyType:
    """The NumPy type of an OpenCL vector: `vector(np.float32, 4)` is `float4`, and equals PyOpenCL's.

    Its fields are `s0`, `s1` ..., and the first four are also `x`, `y`, `z` and `w`.
    """
    lane = np.dtype(dtype)
    if dtype is None or lane not in _LANE_TYPES or lanes not in LANES:
        raise UsageError(f"vector: OpenCL has 2, 3, 4, 8 or 16 integers or floats, not {lanes} of {lane}")
    names = [f"s{i}" for i in range(lanes)] + ["padding0"] * (lanes == 3)
    titles = [*"xyzw"[:lanes], *[None] * len(names)][: len(names)]
    layout: Any = {"names": names, "formats": [lane] * len(names), "titles": titles}
    result: NumpyType = np.dtype(layout)
    return result


_BUILT_IN = _NUMBERS | {
    vector(dtype, lanes): _NUMBERS[dtype].vector(lanes) for dtype in _LANE_TYPES for lanes in LANES
}


def _bfloat16() -> NumpyType:
    try:
        result: NumpyType = np.dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        raise UsageError("NumPy has no bfloat16; install ml_dtypes, or cast the items to float32") from None
    return result


def numpy_dtype(dtype: DTypeLike) -> NumpyType:
    """As `numpy.dtype`, which knows the name 'bfloat16' only once `ml_dtypes` is imported."""
    return _bfloat16() if isinstance(dtype, str) and dtype == "bfloat16" else np.dtype(dtype)


def kind_of(dtype: NumpyType) -> str:
    """NumPy's letter for the kind of a type, but 'f' for `bfloat16`, which it takes for bytes."""
    return "f" if dtype.kind == "V" and dtype.type.__name__ == "bfloat16" else dtype.kind


def is_number(dtype: _core.DType) -> bool:
    """Or else it is a vector or a struct."""
    return dtype.scalar in _NAMED and dtype.lanes == 1


def core_type(dtype: DTypeLike | None, structs: Structs | None = None, *, default: str = "") -> _core.DType:
    """A struct gets the name that `structs` has for it. None means `default`, not NumPy's float64."""
    if dtype is None:
        if not default:
            raise UsageError("a type is needed here, such as 'float32', not None")
        dtype = default
    if isinstance(dtype, str) and dtype in _NAMED:
        return _NAMED[dtype]
    names = tuple((np.dtype(struct), name) for name, struct in structs.items()) if structs else ()
    return _core_type(np.dtype(dtype), names)


@functools.lru_cache(maxsize=256)
def _core_type(dtype: NumpyType, names: tuple[tuple[NumpyType, str], ...]) -> _core.DType:
    if (known := _BUILT_IN.get(dtype.newbyteorder("="))) is not None:
        return known
    if dtype.type.__name__ == "bfloat16":
        return _NAMED["bfloat16"]
    if not issubclass(dtype.type, np.void) or dtype.subdtype is not None:
        raise UnsupportedError(
            f"a device cannot hold items of {dtype}; it takes bool, integers of 8 to 64 bits, floats of 16 "
            "to 64, complex64, complex128 and structs of those, so convert them first"
        )
    fields = []
    members: Any = dtype.fields
    for name in dtype.names or ():
        member, offset = members[name][:2]
        fields.append(_core.Field(name, _core_type(member.base, names), offset, member.shape))
    return _core.DType.structure(dtype.itemsize, dict(names).get(dtype, ""), fields)


def numpy_type(dtype: _core.DType) -> NumpyType:
    if (lane := _BY_NAME.get(dtype.scalar)) is not None:
        return lane if dtype.lanes == 1 else vector(lane, dtype.lanes)
    if dtype.scalar == "bfloat16":
        return _bfloat16()
    fields = dtype.fields()
    layout: Any = {
        "names": [field.name for field in fields],
        "formats": [(numpy_type(field.dtype), tuple(field.shape)) for field in fields],
        "offsets": [field.offset for field in fields],
        "itemsize": dtype.size,
    }
    result: NumpyType = np.dtype(layout if fields else f"V{dtype.size}")
    return result


def opencl_definition(name: str, dtype: DTypeLike) -> str:
    """OpenCL C that declares a struct of this name, laid out as a NumPy structured type is."""
    return core_type(dtype, {name: dtype}).definition()


def whole(value: SupportsIndex, what: str, bits: int = 63) -> int:
    """A count, which the core can hold."""
    number = operator.index(value)
    if not 0 <= number < 2**bits:
        raise UsageError(f"{what} must be from 0 to 2**{bits} - 1, not {number}")
    return number


def integers(given: ShapeLike) -> list[int]:
    each = given if isinstance(given, Iterable) and getattr(given, "ndim", None) != 0 else [given]
    return [operator.index(number) for number in each]  # type: ignore[arg-type]


def extents(shape: ShapeLike) -> list[int]:
    return [whole(extent, "an extent") for extent in integers(shape)]


def choice(value: str, names: Sequence[str], what: str) -> int:
    """The number of a C++ enumerator."""
    if value not in names:
        raise UsageError(f"{what} is one of {', '.join(map(repr, names))}, not {value!r}")
    return names.index(value)


def path_bytes(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise UsageError(f"the path {path!r} holds a null character")
    return encoded
