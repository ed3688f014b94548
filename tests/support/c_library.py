"""The shared library through ctypes, declared from its header."""

import ctypes
import sys
from typing import Any

import numpy as np
from programs import BUILD, ROOT

sys.path.append(str(ROOT / "scripts"))
import c_header  # noqa: E402

LIBRARY = BUILD / "lib/libclave.so.0"
FUNCTIONS = {function.name.removeprefix("clave_"): function for function in c_header.functions()}
CONSTANTS = {name.removeprefix("CLAVE_"): value for name, value in c_header.constants().items()}
NUMBERS = {"int32_t": ctypes.c_int32, "int64_t": ctypes.c_int64, "double": ctypes.c_double}
RESULTS = {f"{name}*": kind for name, kind in NUMBERS.items()} | {"void**": ctypes.c_size_t}

raw = ctypes.CDLL(str(LIBRARY))
for function in FUNCTIONS.values():
    kinds = [NUMBERS.get(parameter.plain_type, ctypes.c_void_p) for parameter in function.parameters]
    getattr(raw, function.name).argtypes = kinds
raw.clave_last_error.restype = ctypes.c_char_p


class Failure(Exception):
    """Reads as `ERROR_USAGE clave_sort: ...`."""

    def __init__(self, status: int) -> None:
        [name] = [name for name, value in CONSTANTS.items() if name.startswith("ERROR_") and value == status]
        super().__init__(f"{name} {raw.clave_last_error().decode()}")


def to_c(parameter: c_header.Parameter, value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, str):
        return value.encode() if parameter.type == "const char*" else CONSTANTS[value]
    if isinstance(value, list | tuple):
        return (NUMBERS[parameter.plain_type[len("const ") : -1]] * len(value))(*value)
    return value.ctypes if isinstance(value, np.ndarray) else value


class Library:
    """`c.sort(keys, "ASCENDING")` calls `clave_sort`. Results are returned, and a failure is raised."""

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        parameters = FUNCTIONS[name].parameters

        def call(*values: Any) -> Any:  # noqa: ANN401
            given = [to_c(parameter, value) for parameter, value in zip(parameters, values, strict=False)]
            results = [RESULTS[parameter.plain_type]() for parameter in parameters[len(given) :]]
            if status := getattr(raw, f"clave_{name}")(*given, *map(ctypes.byref, results)):
                raise Failure(status)
            return results[0].value if len(results) == 1 else [result.value for result in results]

        return call


c = Library()
DEVICE = c.device_open(None)


def text(name: str, *values: object) -> str:
    """A function's text result."""
    buffer = ctypes.create_string_buffer(getattr(c, name)(*values, None, 0) + 1)
    assert getattr(c, name)(*values, buffer, len(buffer)) == len(buffer.value)
    return buffer.value.decode()


def upload(values: Any, dtype: Any = None) -> int:  # noqa: ANN401
    host = np.array(values, dtype, order="C")
    return c.upload(DEVICE, host.dtype.name.upper(), host.ndim, host.shape, host, host.nbytes)


def read(array: int) -> np.ndarray:
    names = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64".split()  # noqa: SIM905
    names += ["float16", "complex64", "complex128"]
    [dtype] = [name for name in names if CONSTANTS[name.upper()] == c.array_type(array)]
    host = np.empty([c.array_extent(array, axis) for axis in range(c.array_rank(array))], dtype)
    c.array_read(array, host, host.nbytes)
    return host


def assert_holds(array: int, expected: np.ndarray) -> None:
    np.testing.assert_array_equal(read(array), expected, strict=True)


def named(**arrays: int) -> int:
    args = c.args_create()
    for name, array in arrays.items():
        c.args_array(args, name, array)
    return args


def call(function: str, *values: Any, count: int = 1, **keywords: Any) -> list[int]:  # noqa: ANN401
    """`clave_call`, which gives `count` handles. An array is passed as a `Handle`."""
    args = c.args_create()
    for name, value in [*((None, value) for value in values), *keywords.items()]:
        if isinstance(value, Handle) or value is None:
            c.args_array(args, name, value or "NONE")
        elif isinstance(value, slice):
            c.args_slice(args, name, value.start, value.stop, value.step)
        elif isinstance(value, list):
            c.args_list(args, name, len(value), value)
        else:
            {str: c.args_text, float: c.args_number}.get(type(value), c.args_integer)(args, name, value)
    results = (ctypes.c_int32 * count)()
    c.call(DEVICE, function, args, count, results)
    c.args_release(args)
    return list(results)


class Handle(int):
    """Tells an array from a number."""
