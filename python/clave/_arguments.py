"""A launch's range, and the arguments that are not plain numbers or arrays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NoReturn, SupportsIndex

import numpy as np

from . import _core
from ._errors import UsageError
from ._operands import OnDevice, host_items, is_integer, plain_number, target_of, uploaded
from ._types import ShapeLike, core_type, extents, kind_of, numpy_type, whole


def _range(counts: tuple[ShapeLike, ...]) -> _core.Range:
    return _core.Range([count for each in counts for count in extents(each)])


class Range:
    """The work-items of a launch, x first. Exactly these run. A launch also takes `n` or `(nx, ny)`."""

    def __init__(self, *counts: ShapeLike) -> None:
        self._handle = _range(counts)

    def local(self, *counts: ShapeLike) -> Range:
        """The same range in groups of this size, which must divide it unless it is `padded`."""
        return _holding(self._handle.local(_range(counts)))

    def offset(self, *first: ShapeLike) -> Range:
        """The same range with its global ids starting here."""
        return _holding(self._handle.offset(_range(first)))


def _holding(handle: _core.Range) -> Range:
    result = object.__new__(Range)
    result._handle = handle
    return result


def core_range(work: Range | ShapeLike | None) -> _core.Range:
    if isinstance(work, Range):
        return work._handle
    if work is None or (isinstance(work, OnDevice) and not is_integer(work)):
        raise UsageError("a launch starts with its range: kernel(n, ...) or kernel((nx, ny), ...)")
    return _range((work,))


def padded(*counts: ShapeLike) -> Range:
    """The range rounded up to whole groups, for a kernel that guards its index."""
    return _holding(_range(counts).padded())


class Argument:
    """What a kernel takes besides arrays and values."""

    def _argument(self) -> _core.Arg:
        raise NotImplementedError


@dataclass(frozen=True)
class _Local(Argument):
    count: int

    def _argument(self) -> _core.Arg:
        return _core.Arg.local(self.count)


@dataclass(frozen=True, eq=False)
class _ReadOnly(Argument):
    view: _core.View

    def _argument(self) -> _core.Arg:
        return _core.Arg.read_only(self.view)


def local(count: SupportsIndex) -> object:
    """Room for `count` items in each work-group, for a `local T*` parameter."""
    return _Local(whole(count, "local: the count"))


def read_only(array: OnDevice) -> object:
    """Pass an array to a pointer that lacks `const`, on your word that it is only read."""
    return _ReadOnly(target_of(array))


def _host_argument(kernel: _core.Kernel, index: int, given: Any) -> _core.Arg:
    parameter = kernel.parameters()[index]
    if parameter.kind != 0 and plain_number(given) is None:
        if not parameter.is_const:
            raise UsageError("the kernel may write it, so pass a clave.Array, or add const to the parameter")
        return _core.Arg.read_only(uploaded(given, kernel.device))
    if isinstance(given, np.floating) and given.dtype != np.float16:
        given = float(given)
    elif parameter.dtype.lanes > 1 and np.shape(given) == (parameter.dtype.lanes,):
        given = host_items(given, numpy_type(parameter.dtype))
    elif isinstance(given, tuple) and parameter.has_dtype and numpy_type(parameter.dtype).kind == "V":
        given = host_items(given, numpy_type(kernel.described_type(index)))
    item = host_items(given)
    if item.size != 1 or (item.ndim != 0 and kind_of(item.dtype) != "V"):
        raise UsageError(f"it takes one value, not shape {item.shape}")
    return _core.Arg.value(core_type(item.dtype), item.tobytes())


def argument(kernel: _core.Kernel, index: int, given: object) -> _core.Arg:
    """The core calls this for whatever is not an array, a common number or None."""
    if isinstance(given, Argument):
        return given._argument()
    try:
        return _host_argument(kernel, index, given)
    except (ValueError, TypeError, OverflowError) as error:
        parameter = kernel.parameters()[index]
        raise UsageError(
            f"{kernel.name}: argument {index + 1} '{parameter.name}' is '{parameter.type_name}' "
            f"but got a {type(given).__name__}; {error}"
        ) from None


def refuse_keywords(kernel: _core.Kernel, in_order: int, named: dict[str, object]) -> NoReturn:
    """The core calls this when the keywords are not just those of the parameters that are left."""
    names = [parameter.name for parameter in kernel.parameters()]
    rest = names[in_order:]
    if wrong := [name for name in named if name not in rest]:
        fault = f"'{wrong[0]}' is {'given twice' if wrong[0] in names else 'not a parameter'}"
    else:
        fault = f"'{next(name for name in rest if name not in named)}' is missing"
    raise UsageError(f"{kernel.name}: {fault}; it takes {', '.join(names) or 'no arguments'}")
