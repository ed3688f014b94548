"""DLPack's numbers, and an array's side as its producer."""

import enum
import math

import numpy as np

from . import _core
from ._device import Device, device_ids
from ._errors import UsageError
from ._types import LANES, numpy_type


class DeviceType(enum.IntEnum):
    """Those of DLPack's kinds of device that Clave tells apart."""

    CPU = 1
    CUDA_HOST = 3
    OPENCL = 4
    ROCM_HOST = 11


VERSION = (1, 0)
CPU, OPENCL = DeviceType.CPU, DeviceType.OPENCL
READ_ONLY, IS_COPIED = 1, 2
_ALIGNMENT = 256

_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}
# By DLPack's code, bits and lanes. It has no room for the padding after three lanes.
TYPES = {
    (_CODES[number.scalar.rstrip("0123456789")], 8 * number.size, 1): number
    for number in _core.DType.numbers()
}
TYPES |= {
    (code, bits, lanes): number.vector(lanes)
    for (code, bits, _), number in TYPES.items()
    for lanes in LANES
    if code <= _CODES["float"] and number.scalar != "float16" and lanes != 3
}
_DLPACK_TYPES = {(dtype.scalar, dtype.lanes): key for key, dtype in TYPES.items()}


class ExchangeError(UsageError, BufferError):
    """DLPack cannot do this. The standard asks for a `BufferError`, and in places for a `ValueError`."""


def dense_strides(shape: list[int]) -> list[int]:
    strides = [1] * len(shape)
    for axis in reversed(range(len(shape) - 1)):
        strides[axis] = strides[axis + 1] * shape[axis + 1]
    return strides


def device_of(view: _core.View) -> tuple[DeviceType, int]:
    """The number is the device's place in `devices()`, or 0 for an adopted one that is not listed there."""
    ids, own = device_ids(), view.device.info()["id"]
    return OPENCL, ids.index(own) if own in ids else 0


def capsule_of(
    view: _core.View,
    stream: object,
    max_version: tuple[int, int] | None,
    dl_device: tuple[object, int] | None,
    copy: bool | None,
) -> object:
    """`Array.__dlpack__`."""
    if stream is not None:
        raise ExchangeError(f"__dlpack__: stream must be None, not {stream!r}; the items are ready on return")
    dtype = _DLPACK_TYPES.get((view.dtype.scalar, view.dtype.lanes))
    if dtype is None:
        raise ExchangeError(f"__dlpack__: DLPack has no type for items of {numpy_type(view.dtype)}")
    own = device_of(view)
    device = own if dl_device is None else _checked_device(dl_device)
    has_flags = max_version is not None and max_version[0] >= VERSION[0]
    if copy is False and device != own:
        raise ExchangeError(
            f"__dlpack__: copy=False, but the items are on {Device(view.device)}, not on {dl_device}"
        )
    if copy is False and not (view.is_writable or has_flags):
        raise ExchangeError("__dlpack__: copy=False, but a read-only array needs max_version=(1, 0) or later")

    if device[0] == CPU:
        size = view.dtype.size * math.prod(view.shape)
        memory = np.empty(size + _ALIGNMENT, np.uint8)
        items = memory[-memory.ctypes.data % _ALIGNMENT :][:size]
        view.copy_to(items)
        flags, strides = IS_COPIED if has_flags else None, dense_strides(view.shape)
        return _core.make_capsule(items, device, dtype, items.ctypes.data, 0, view.shape, strides, flags)

    is_copy = bool(copy) or device != own or not (view.is_writable or has_flags)
    if is_copy:
        target = view.device if device == own else Device.open(device_ids()[device[1]])._handle
        view = _core.copy_to_device(view, target)
    loan = _core.Loan.of(view)
    flags = IS_COPIED * is_copy | READ_ONLY * (not view.is_writable) if has_flags else None
    offset = loan.offset * view.dtype.size
    return _core.make_capsule(
        (view, loan), device, dtype, loan.buffer, offset, view.shape, loan.strides, flags
    )


def _checked_device(dl_device: tuple[object, int]) -> tuple[DeviceType, int]:
    kind, number = dl_device
    kind = getattr(kind, "value", kind)  # the standard allows any enum
    if kind == CPU and number == 0:
        return CPU, 0
    if kind == OPENCL and 0 <= number < len(device_ids()):
        return OPENCL, number
    raise ExchangeError(f"__dlpack__: dl_device is (1, 0) for the CPU, or an OpenCL device, not {dl_device}")
