"""Checked, fast computing on OpenCL devices, with NumPy's manners.

>>> a = clave.array(numpy.linspace(0, 1, 1000, dtype="float32"))
>>> total = clave.sum(clave.sin(a) * 2 + a * a)  # one fused kernel
"""

from . import _core, _elementwise
from ._algorithms import (
    argsort,
    compress,
    exclusive_scan,
    inclusive_scan,
    reduce_by_key,
    sort,
    sort_by_key,
    unique,
    unique_consecutive,
)
from ._arguments import Range, local, padded, read_only
from ._array import Array, array
from ._device import CacheInfo, Device, DeviceInfo, Event, MemoryUse, cache_info, clear_cache, devices
from ._elementwise import Function, cast
from ._errors import BuildError, CheckError, DeviceError, Error, FileError, OutOfMemory, UsageError
from ._files import eval, load, save, transform_file
from ._geometry import ClipFlags, Viewport, project_vertices, transform_normals, transform_vertices
from ._images import Image, Sampler
from ._indexing import bincount, gather, histogram, scatter, scatter_add, searchsorted
from ._kernels import Kernel, KernelResources, Parameter, Program
from ._linalg import SparseMatrix, gemm, gemv, matmul, matvec
from ._mat4 import Mat4
from ._reductions import all, any, argmax, argmin, count_nonzero, dot, max, mean, min, norm, prod, reduce, sum
from ._sources import full, iota, linspace, random_normal, random_uniform, zeros
from ._types import opencl_definition, vector

__version__: str = _core.version()

upload = array

# The element-wise functions come from the library's table. These lines give type checkers their types.
globals().update(_elementwise.BUILT_IN)
abs: _elementwise.Unary
acos: _elementwise.Unary
asin: _elementwise.Unary
atan: _elementwise.Unary
ceil: _elementwise.Unary
cos: _elementwise.Unary
cosh: _elementwise.Unary
erf: _elementwise.Unary
exp: _elementwise.Unary
exp2: _elementwise.Unary
expm1: _elementwise.Unary
floor: _elementwise.Unary
invert: _elementwise.Unary
isfinite: _elementwise.Unary
isinf: _elementwise.Unary
isnan: _elementwise.Unary
log: _elementwise.Unary
log10: _elementwise.Unary
log1p: _elementwise.Unary
log2: _elementwise.Unary
logical_not: _elementwise.Unary
negative: _elementwise.Unary
round: _elementwise.Unary
rsqrt: _elementwise.Unary
sign: _elementwise.Unary
sin: _elementwise.Unary
sinh: _elementwise.Unary
sqrt: _elementwise.Unary
tan: _elementwise.Unary
tanh: _elementwise.Unary
add: _elementwise.Binary
atan2: _elementwise.Binary
bitwise_and: _elementwise.Binary
bitwise_or: _elementwise.Binary
bitwise_xor: _elementwise.Binary
divide: _elementwise.Binary
equal: _elementwise.Binary
floor_divide: _elementwise.Binary
greater: _elementwise.Binary
greater_equal: _elementwise.Binary
hypot: _elementwise.Binary
left_shift: _elementwise.Binary
less: _elementwise.Binary
less_equal: _elementwise.Binary
logical_and: _elementwise.Binary
logical_or: _elementwise.Binary
logical_xor: _elementwise.Binary
maximum: _elementwise.Binary
minimum: _elementwise.Binary
multiply: _elementwise.Binary
not_equal: _elementwise.Binary
pow: _elementwise.Binary
power: _elementwise.Binary
remainder: _elementwise.Binary
right_shift: _elementwise.Binary
subtract: _elementwise.Binary
clip: _elementwise.Ternary
fma: _elementwise.Ternary
where: _elementwise.Ternary

# fmt: off
__all__ = [
    "Array", "BuildError", "CacheInfo", "CheckError", "ClipFlags", "Device", "DeviceError", "DeviceInfo",
    "Error", "Event", "FileError", "Function", "Image", "Kernel", "KernelResources", "Mat4", "MemoryUse",
    "OutOfMemory", "Parameter", "Program", "Range", "Sampler", "SparseMatrix", "UsageError", "Viewport",
    "all", "any", "argmax", "argmin", "argsort", "array", "bincount", "cache_info", "cast", "clear_cache",
    "compress", "count_nonzero", "devices", "dot", "eval", "exclusive_scan", "full", "gather", "gemm", "gemv",
    "histogram", "inclusive_scan", "iota", "linspace", "load", "local", "matmul", "matvec", "max", "mean",
    "min", "norm", "opencl_definition", "padded", "prod", "project_vertices", "random_normal",
    "random_uniform", "read_only", "reduce", "reduce_by_key", "save", "scatter", "scatter_add",
    "searchsorted", "sort", "sort_by_key", "sum", "transform_file", "transform_normals", "transform_vertices",
    "unique", "unique_consecutive", "upload", "vector", "zeros",
]
# fmt: on
__all__.extend(_elementwise.BUILT_IN)

# Tracebacks and pickles name a class by its module, and the private ones may change.
for _name in tuple(__all__):
    globals()[_name].__module__ = __name__
    if _name in ("abs", "all", "any", "eval", "max", "min", "pow", "round", "sum"):
        __all__.remove(_name)  # `import *` must not hide Python's own
