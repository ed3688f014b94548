"""The user's programs and kernels."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from . import _core
from ._arguments import Range
from ._types import NumpyType, ShapeLike, numpy_type

ParameterKind = Literal["value", "global", "constant", "local", "image", "sampler"]


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """A kernel's parameter. `dtype` is that of the value or the pointee, where the kernel tells it."""

    name: str
    type_name: str
    kind: ParameterKind
    dtype: NumpyType | None
    is_const: bool


class KernelResources(NamedTuple):
    """What a kernel needs of its device, as the driver reports it."""

    local_bytes: int
    private_bytes: int
    largest_group: int
    preferred_group_multiple: int
    required_group: tuple[int, ...]


class Kernel:
    """One of a program's kernels, from `Program.kernel`. Threads may share it.

    `kernel(range, *args, **named)` checks the arguments and queues the work-items. It does not wait.
    """

    def __init__(self, handle: _core.Kernel) -> None:
        self._handle = handle
        self._launch = handle.launch

    @property
    def name(self) -> str:
        """Its name in the source."""
        return self._handle.name

    @property
    def parameters(self) -> list[Parameter]:
        """Its parameters, as the device's compiler sees them. A struct's fields may take a build to find."""
        return [
            Parameter(
                name=each.name,
                type_name=each.type_name,
                kind=get_args(ParameterKind)[each.kind],
                dtype=numpy_type(self._handle.described_type(index)) if each.has_dtype else None,
                is_const=each.is_const,
            )
            for index, each in enumerate(self._handle.parameters())
        ]

    @property
    def resources(self) -> KernelResources:
        """Its local and private memory, and its group sizes."""
        return KernelResources(*self._handle.resources())

    if TYPE_CHECKING:

        def __call__(self, work: Range | ShapeLike, /, *args: object, **named: object) -> None: ...

    else:
        # A call goes straight to the core, since a method here would double the cost of a launch.
        __call__ = property(operator.attrgetter("_launch"))

    def time(self, work: Range | ShapeLike, /, *args: object, **named: object) -> float:
        """Launch, wait, and give the seconds that the kernel took by the device's clock."""
        return self._handle.time(work, *args, **named)

    def __repr__(self) -> str:
        return f"<clave.Kernel {self.name}({', '.join(each.name for each in self._handle.parameters())})>"


class Program:
    """Compiled OpenCL C source, from `Device.build` or `Device.build_file`."""

    def __init__(self, handle: _core.Program, device: _core.Device) -> None:
        self._handle = handle
        self._device = device

    def kernel(self, name: str) -> Kernel:
        """The kernel of this name."""
        return Kernel(self._handle.kernel(name, self._device))

    @property
    def kernel_names(self) -> list[str]:
        """The names of its kernels."""
        return self._handle.kernel_names()

    @property
    def log(self) -> str:
        """The compiler's warnings, at your files and lines."""
        return self._handle.log()
