"""Sharing queues and arrays with PyOpenCL, without a copy. Importing this needs PyOpenCL.

Clave cannot see when other code writes a shared array, so an expression that reads one is never left pending.
"""

import contextlib
import ctypes
from typing import Any, overload

import pyopencl
import pyopencl.array

from . import _core
from ._array import Array, holding
from ._device import Device, core_device
from ._errors import UsageError
from ._operands import before_drivers, target_of
from ._types import core_type

__all__ = ["adopt", "queue", "share"]

# In cl_khr_icd 2, a handle starts with a table that starts with this tag, and then a loader's own table. The
# driver puts that in each object that it makes once a loader of that version has started.
_ICD2_TAG = ctypes.c_size_t(0x4F50454E434C3331).value


def _start_their_loader() -> None:
    with contextlib.suppress(pyopencl.Error):  # Clave explains a machine without drivers
        pyopencl.get_platforms()


before_drivers.append(_start_their_loader)


def _require_their_table(handle: int) -> None:
    """Refuses an object on which PyOpenCL's loader would crash, since it was made before that started."""

    def word(address: int, index: int) -> int:
        return ctypes.c_size_t.from_address(address + index * ctypes.sizeof(ctypes.c_size_t)).value

    table = word(handle, 0)
    if word(table, 0) != _ICD2_TAG or word(handle, 1) != 0:
        return
    if any(word(each.int_ptr, 0) == table and word(each.int_ptr, 1) for each in pyopencl.get_platforms()):
        raise UsageError("with this driver, import clave.opencl before the first use of a device")


def queue(device: Device | None = None) -> pyopencl.CommandQueue:
    """The device's queue. Work put on it runs in order with Clave's."""
    handle = core_device(device).queue()
    _require_their_table(handle)
    return pyopencl.CommandQueue.from_int_ptr(handle)


def share(array: Array) -> pyopencl.array.Array:
    """A PyOpenCL array, on the device's queue, over the items of a contiguous array."""
    target = target_of(array)
    their_queue = queue(array.device)
    buffer, first = target.share()
    data = pyopencl.Buffer.from_int_ptr(buffer) if buffer else None
    offset = first * array.dtype.itemsize if buffer else 0
    return pyopencl.array.Array(their_queue, array.shape, array.dtype, data=data, offset=offset)


@overload
def adopt(thing: pyopencl.CommandQueue, /) -> Device: ...
@overload
def adopt(thing: pyopencl.array.Array, /) -> Array: ...
def adopt(thing: Any, /) -> Device | Array:
    """A device on an in-order queue; or an array, on such a device, over a contiguous one's items."""
    if isinstance(thing, pyopencl.CommandQueue):
        return Device(_core.Device.adopt(thing.int_ptr))
    if not isinstance(thing, pyopencl.array.Array) or thing.queue is None:
        raise UsageError("adopt takes a PyOpenCL queue, or a PyOpenCL array that has one")
    device, dtype = adopt(thing.queue), thing.dtype
    if thing.size == 0:
        return Array.uninitialized(thing.shape, dtype, device=device)
    buffer = thing.base_data
    if not isinstance(buffer, pyopencl.MemoryObjectHolder):
        raise UsageError("adopt: the array is in shared virtual memory, and Clave needs a buffer")
    if not thing.flags.forc or thing.offset % dtype.itemsize or not dtype.isnative:
        raise UsageError("adopt: the array must be contiguous, aligned and in the host's byte order")
    if thing.events:
        pyopencl.enqueue_barrier(thing.queue, wait_for=thing.events)  # they may be of another queue
    shape = thing.shape if thing.flags.c_contiguous else thing.shape[::-1]
    first = thing.offset // dtype.itemsize
    # A buffer from a PyOpenCL pool goes back there when its Python object dies, so the array keeps that.
    array = holding(_core.View.adopt(device._handle, buffer.int_ptr, core_type(dtype), shape, first, buffer))
    return array if thing.flags.c_contiguous else array.T
