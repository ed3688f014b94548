"""NumPy's own types, constants and settings, which have nothing to do on a device."""

# fmt: off
# isort: off
from numpy import (
    bool_, byte, cdouble, complex64, complex128, complexfloating, csingle, double, dtype, e, euler_gamma,
    float16, float32, float64, floating, generic, get_printoptions, half, index_exp, inexact, inf, int8,
    int16, int32, int64, int_, intc, integer, intp, issubdtype, nan, ndindex, newaxis, number, pi,
    printoptions, promote_types, s_, set_printoptions, short, signedinteger, single, ubyte, uint, uint8,
    uint16, uint32, uint64, uintc, uintp, unsignedinteger, ushort,
)

__all__ = [
    "bool", "bool_", "byte", "cdouble", "complex64", "complex128", "complexfloating", "csingle", "double",
    "dtype", "e", "euler_gamma", "float16", "float32", "float64", "floating", "generic", "get_printoptions",
    "half", "index_exp", "inexact", "inf", "int8", "int16", "int32", "int64", "int_", "intc", "integer",
    "intp", "issubdtype", "nan", "ndindex", "newaxis", "number", "pi", "printoptions", "promote_types", "s_",
    "set_printoptions", "short", "signedinteger", "single", "ubyte", "uint", "uint8", "uint16", "uint32",
    "uint64", "uintc", "uintp", "unsignedinteger", "ushort",
]
# fmt: on

bool = bool_
