"""Devices, events and the cache of programs."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from . import _core
from ._defines import macro_text
from ._errors import DeviceError, UsageError
from ._kernels import Program
from ._operands import default_device, prepare_drivers
from ._types import Path, Structs, core_type, path_bytes


@dataclass(frozen=True, kw_only=True)
class DeviceInfo:
    """What a driver says of a device. Sizes are in bytes, and `id` is what `Device.open` takes."""

    id: str
    name: str
    vendor: str
    kind: Literal["gpu", "cpu", "accelerator"]
    platform: str
    platform_vendor: str
    platform_version: str
    version: str
    opencl_c_version: str
    driver_version: str
    compute_units: int
    clock_mhz: int
    global_memory: int
    local_memory: int
    constant_memory: int
    cache_size: int
    max_allocation: int
    max_parameter_size: int
    max_work_group_size: int
    max_work_item_sizes: tuple[int, ...]
    unified_memory: bool
    has_double: bool
    has_images: bool
    extensions: tuple[str, ...]


class MemoryUse(NamedTuple):
    """Bytes of device memory held by live arrays, and kept for reuse."""

    in_use: int
    cached: int


class CacheInfo(NamedTuple):
    """The disk cache of compiled programs. Its limit, in bytes, is 0 when it is off."""

    folder: str
    entries: int
    bytes: int
    limit: int


class Event:
    """A point in a device's queue, from `Device.mark`."""

    def __init__(self, handle: _core.Event) -> None:
        self._handle = handle

    def wait(self) -> None:
        """Block until all work issued before this point has finished."""
        self._handle.wait()

    def done(self) -> bool:
        """Whether it has, without blocking."""
        return self._handle.done()

    def seconds_since(self, earlier: Event) -> float:
        """Wait, and give the device's time from an earlier mark to this one."""
        return self._handle.seconds_since(earlier._handle)


class Device:
    """A handle on a device's in-order queue, from `Device.best` or `Device.open`. Threads may share it."""

    def __init__(self, handle: _core.Device) -> None:
        if not isinstance(handle, _core.Device):
            raise TypeError("get a device from Device.best() or Device.open(selector)")
        self._handle = handle

    @staticmethod
    def best() -> Device:
        """The device that `CLAVE_DEVICE` names, or else a discrete GPU, an integrated one, a CPU."""
        prepare_drivers()
        return Device(_core.Device.best())

    @staticmethod
    def open(selector: str) -> Device:
        """Choose by `gpu`, `cpu`, an id such as `1:0`, or part of a name."""
        prepare_drivers()
        return Device(_core.Device.open(selector))

    @property
    def info(self) -> DeviceInfo:
        """What the driver says of it."""
        return DeviceInfo(**self._handle.info())

    def finish(self) -> None:
        """Wait for all work issued so far. A pending array has not been issued: see `Array.compute`."""
        self._handle.finish()

    def mark(self) -> Event:
        """Mark the present end of the queue."""
        return Event(self._handle.mark())

    def memory_use(self) -> MemoryUse:
        """How much of the device's memory Clave holds."""
        return MemoryUse(*self._handle.memory_use())

    def trim_memory(self) -> None:
        """Give the cached memory back to the driver."""
        self._handle.trim_memory()

    def build(
        self,
        source: str,
        *,
        defines: Mapping[str, object] | None = None,
        include_folders: Sequence[Path] = (),
        flags: Sequence[str] = (),
        structs: Structs | None = None,
    ) -> Program:
        """Compile OpenCL C. `structs` names NumPy structured types, which are defined before the source."""
        return self._build(source.encode(), False, defines, include_folders, flags, structs)

    def build_file(
        self,
        path: Path,
        *,
        defines: Mapping[str, object] | None = None,
        include_folders: Sequence[Path] = (),
        flags: Sequence[str] = (),
        structs: Structs | None = None,
    ) -> Program:
        """Compile a file as `build` does, with its own folder on the include path."""
        return self._build(path_bytes(path), True, defines, include_folders, flags, structs)

    def _build(
        self,
        text: bytes,
        is_file: bool,
        defines: Mapping[str, object] | None,
        folders: Sequence[Path],
        flags: Sequence[str],
        structs: Structs | None,
    ) -> Program:
        if isinstance(folders, str | bytes) or isinstance(flags, str):
            raise TypeError("include_folders and flags are lists of strings")
        macros = [(name, macro_text(name, value)) for name, value in (defines or {}).items()]
        # A type that has two names takes the last, so each in turn comes last.
        named = list((structs or {}).items())
        types = [
            core_type(each[1], dict([*(other for other in named if other is not each), each]))
            for each in named
        ]
        paths = [path_bytes(folder) for folder in folders]
        return Program(
            _core.Program.build(self._handle, text, is_file, macros, paths, flags, types), self._handle
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Device) and self._handle.queue() == other._handle.queue()

    def __hash__(self) -> int:
        return self._handle.queue()

    def __repr__(self) -> str:
        return f"<clave.Device {self.info.id}: {self.info.name}>"

    def __copy__(self) -> Device:
        return self

    def __deepcopy__(self, memo: object) -> Device:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        info = self.info
        if info.id not in device_ids() or self != Device.open(info.id):
            raise UsageError(f"pickle: {self} is on an adopted queue, which no other process can have")
        return _unpickle_device, description_of(self)


@functools.cache
def device_ids() -> tuple[str, ...]:
    return tuple(info.id for info in devices())


@functools.cache
def _ids_of(platform: str, name: str) -> list[str]:
    return [info.id for info in devices() if (info.platform, info.name) == (platform, name)]


def description_of(device: Device) -> tuple[str, str, int]:
    """Its platform, its name, and its place among those alike. Its id depends on the order of the drivers."""
    info = device.info
    ids = _ids_of(info.platform, info.name)
    return info.platform, info.name, ids.index(info.id) if info.id in ids else 0


def described_device(platform: str, name: str, place: int) -> Device | None:
    ids = _ids_of(platform, name)
    return Device.open(ids[place]) if place < len(ids) else None


def _unpickle_device(platform: str, name: str, place: int) -> Device:
    device = described_device(platform, name, place)
    if device is None:
        raise DeviceError(
            f"unpickle: the device was number {place + 1} of those named '{name}' on '{platform}', and this "
            f"process has {len(_ids_of(platform, name))} of them"
        )
    return device


def core_device(device: Device | None) -> _core.Device:
    if device is None:
        return default_device()
    if not isinstance(device, Device):
        raise TypeError(f"a device is a clave.Device, from Device.open(selector), not {device!r}")
    return device._handle


def devices() -> list[DeviceInfo]:
    """Every usable device of every platform."""
    prepare_drivers()
    return [DeviceInfo(**facts) for facts in _core.devices()]


def cache_info() -> CacheInfo:
    """The folder and size of the disk cache of compiled programs."""
    return CacheInfo(*_core.cache_info())


def clear_cache() -> None:
    """Empty the disk cache of compiled programs."""
    _core.clear_cache()
