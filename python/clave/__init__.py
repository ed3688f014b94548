"""Checked, fast computing on OpenCL devices, with NumPy's manners.

>>> a = clave.array(numpy.linspace(0, 1, 1000, dtype="float32"))
>>> total = clave.sum(clave.sin(a) * 2 + a * a)  # one fused kernel
"""

import builtins as _builtins
import sys as _sys
import typing as _typing

from . import _core, _registry
from ._arguments import Range, local, padded, read_only
from ._array import Array, _unpickle_array, array, compute, explain
from ._compile import compile
from ._device import (
    CacheInfo,
    Device,
    DeviceInfo,
    Event,
    MemoryUse,
    _unpickle_device,
    cache_info,
    clear_cache,
    devices,
)
from ._dlpack import from_dlpack
from ._errors import (
    BuildError,
    CheckError,
    DeviceError,
    Error,
    FileError,
    LinAlgError,
    OutOfMemory,
    SubscriptError,
    UnsupportedError,
    UsageError,
)
from ._files import eval, load, save, transform_file
from ._function import Function
from ._geometry import ClipFlags, Viewport, project_vertices, transform_normals, transform_vertices
from ._host_array import HostArray
from ._images import Image, Sampler
from ._kernels import Kernel, KernelResources, Parameter, Program
from ._mat4 import Mat4
from ._profile import Profile, ProfileRow
from ._sparse import SparseMatrix
from ._types import opencl_definition, vector

if _typing.TYPE_CHECKING:
    from ._signatures import *  # noqa: F403

__version__: str = _core.version()

upload = array

# fmt: off
__all__ = [
    "Array", "BuildError", "CacheInfo", "CheckError", "ClipFlags", "Device", "DeviceError", "DeviceInfo",
    "Error", "Event", "FileError", "Function", "Image", "Kernel", "KernelResources", "Mat4", "MemoryUse",
    "OutOfMemory", "Parameter", "Program", "Range", "Sampler", "SparseMatrix", "SubscriptError",
    "UnsupportedError", "UsageError", "Viewport",
    "array", "cache_info", "clear_cache", "compile", "compute", "devices", "eval", "explain", "load",
    "local", "opencl_definition", "padded", "project_vertices", "read_only", "save", "transform_file",
    "transform_normals", "transform_vertices", "upload", "vector",
    "HostArray", "LinAlgError", "Profile", "ProfileRow", "from_dlpack",
]
# fmt: on
globals().update(_registry.FUNCTIONS)
__all__.extend(_registry.FUNCTIONS)

# Tracebacks and pickles name a class by its module, and the private ones may change.
_unpickle_array.__module__ = _unpickle_device.__module__ = __name__
for _name in tuple(__all__):
    globals()[_name].__module__ = __name__
    if hasattr(_builtins, _name) or (_name in _sys.stdlib_module_names and _name in _registry.FUNCTIONS):
        __all__.remove(_name)  # `import *` must not hide Python's own
