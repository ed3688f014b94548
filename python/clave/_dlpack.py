"""Taking another library's array through DLPack."""

import math
from typing import Any

import numpy as np

from . import _core
from ._array import Array, holding
from ._capsules import (
    CPU,
    IS_COPIED,
    OPENCL,
    READ_ONLY,
    TYPES,
    VERSION,
    DeviceType,
    ExchangeError,
    dense_strides,
)
from ._device import Device, core_device
from ._host_array import items_at

_HOST_DEVICES = (CPU, DeviceType.CUDA_HOST, DeviceType.ROCM_HOST)


def from_dlpack(x: object, /, *, device: Device | None = None, copy: bool | None = None) -> Array:
    """An array with the items of any object that has `__dlpack__`.

    It shares the items of a Clave array, or of an OpenCL buffer in the device's context. Any others are
    uploaded, by default to `Device.best()`. `copy=True` always copies, and `copy=False` raises `BufferError`
    where it would have to.
    """
    if isinstance(x, Array):
        return _from_view(x._value, device, copy)
    producer: Any = x
    kind = producer.__dlpack_device__()[0]
    kind = getattr(kind, "value", kind)
    if kind == OPENCL and (shared := _from_opencl(producer, device, copy)) is not None:
        return shared
    target = core_device(device)
    if copy is False:
        raise ExchangeError(
            f"from_dlpack: copy=False, but the items of this {type(x).__name__} are not on {Device(target)}"
        )
    tensor = _take(producer) if kind in _HOST_DEVICES else _take(producer, dl_device=(int(CPU), 0))
    return holding(_uploaded(tensor, target))


def _from_view(view: _core.View, device: Device | None, copy: bool | None) -> Array:
    moves = device is not None and Device(core_device(device)) != Device(view.device)
    if moves and copy is False:
        raise ExchangeError(
            f"from_dlpack: copy=False, but the items are on {Device(view.device)}, not {device}"
        )
    if moves or copy:
        view = _core.copy_to_device(view, core_device(device) if moves else view.device)
    return holding(view)


def _take(producer: Any, **options: object) -> _core.Tensor:
    try:
        capsule = producer.__dlpack__(max_version=VERSION, **options)
    except TypeError:  # it is older than DLPack 1.0
        capsule = producer.__dlpack__()
    return _core.Tensor(capsule)


def _layout_of(tensor: _core.Tensor) -> tuple[_core.DType, list[int], list[int]]:
    if tensor.dtype not in TYPES:
        raise ExchangeError(
            f"from_dlpack: Clave has no type for DLPack's code, bits and lanes {tensor.dtype}"
        )
    shape, strides = tensor.shape, tensor.strides
    return TYPES[tensor.dtype], shape, dense_strides(shape) if strides is None else strides


def _from_opencl(producer: object, device: Device | None, copy: bool | None) -> Array | None:
    """None if the device cannot reach the buffer."""
    tensor = _take(producer, **({"copy": False} if copy is False else {}))
    copy = None if copy and tensor.flags & IS_COPIED else copy
    owner: Any = tensor.owner
    if tensor.device_type != OPENCL:
        return None
    if owner is not None:  # the producer wraps a Clave array
        return _from_view(owner[0], device, copy)
    target = core_device(device)
    dtype, shape, strides = _layout_of(tensor)
    if math.prod(shape) == 0:
        return holding(_core.View.uninitialized(target, dtype, shape))
    if tensor.byte_offset % dtype.size or not tensor.is_in_context_of(target):
        return None
    view = tensor.adopt(target, dtype, shape, strides)
    return _from_view(view.read_only() if tensor.flags & READ_ONLY else view, None, copy)


def _uploaded(tensor: _core.Tensor, device: _core.Device) -> _core.View:
    if tensor.device_type not in _HOST_DEVICES:
        raise ExchangeError(
            f"from_dlpack: the items are on DLPack's device type {tensor.device_type}, and their library "
            "gives no copy on the CPU"
        )
    dtype, shape, strides = _layout_of(tensor)
    view = _core.View.uninitialized(device, dtype, shape)
    if math.prod(shape) != 0:
        items = items_at(tensor, tensor.data + tensor.byte_offset, dtype.size, shape, strides)
        view.copy_from(np.ascontiguousarray(items))
    return view
