"""Pinned host memory."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._device import Device, Event, core_device
from ._errors import UsageError
from ._types import NumpyType, ShapeLike, core_type, extents, numpy_type, whole


def items_at(
    owner: object, address: int, item_size: int, shape: Sequence[int], strides: Sequence[int] | None = None
) -> NDArray[Any]:
    """Untyped items in the owner's memory, which they keep alive. Strides count items."""
    interface = {
        "version": 3,
        "data": (address, False),
        "typestr": f"|V{item_size}",
        "shape": tuple(shape),
        "strides": None if strides is None else tuple(stride * item_size for stride in strides),
    }
    return np.asarray(SimpleNamespace(owner=owner, __array_interface__=interface))


class HostArray:
    """Zeroed, pinned host memory, which its device reads and writes at the full speed of the bus.

    `numpy.asarray` and subscripts give NumPy's views of it, which keep it alive. Pinning is slow, so make one
    once and keep it.
    """

    def __init__(
        self, shape: ShapeLike, dtype: DTypeLike | None = None, *, device: Device | None = None
    ) -> None:
        self._device = Device(core_device(device))
        lengths, item = extents(shape), numpy_type(core_type(dtype, default="float32"))
        size = whole(math.prod(lengths) * item.itemsize, "HostArray: the size in bytes")
        self._items: NDArray[Any]
        if size == 0:
            self._items = np.zeros(lengths, item)
        else:
            memory = _core.PinnedBytes(self._device._handle, size)
            self._items = items_at(memory, memory.address, item.itemsize, lengths).view(item)

    @property
    def device(self) -> Device:
        """The device that it is pinned for."""
        return self._device

    @property
    def dtype(self) -> NumpyType:
        """The items' NumPy type, by default `float32`."""
        return self._items.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The extents, rows first."""
        return self._items.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self._items.ndim

    @property
    def size(self) -> int:
        """The number of items."""
        return self._items.size

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if dtype is None or np.dtype(dtype) == self.dtype:
            return self._items.copy() if copy else self._items.view()
        if copy is False:
            raise UsageError(f"HostArray: copy=False, but its items are {self.dtype}, not {np.dtype(dtype)}")
        return self._items.astype(dtype)

    def __getitem__(self, key: Any) -> Any:
        return self._items[key]

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        self._items[key] = value

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"<clave.HostArray of shape {self.shape} and type {self.dtype}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(HostArray, device=self._device), (self.shape, self.dtype), [self._items]

    def __setstate__(self, state: list[NDArray[Any]]) -> None:
        self._items[...] = state[0]


def matching_items(operation: str, host: object, view: _core.View) -> NDArray[Any]:
    """The host's side of a copy."""
    items = host._items if isinstance(host, HostArray) else host
    shape, dtype = tuple(view.shape), numpy_type(view.dtype)
    if not isinstance(items, np.ndarray) or (items.shape, items.dtype) != (shape, dtype):
        raise UsageError(f"{operation} takes a NumPy array of shape {shape} and type {dtype}, or a HostArray")
    return items


def start_copy(view: _core.View, host: object, *, to_host: bool) -> Event:
    """`Array.copy_to_async` and `copy_from_async`."""
    start = _core.copy_to_async if to_host else _core.copy_from_async
    items = matching_items(start.__name__, host, view)
    if not items.flags.c_contiguous:
        raise UsageError(f"{start.__name__}: the host's items have strides {items.strides}, and so have gaps")
    return Event(start(view, items))
