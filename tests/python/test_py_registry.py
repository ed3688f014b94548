"""Every operation gives the same type, shape and bits in C++, Python, C and expression text."""

import ctypes
import re
from pathlib import Path
from typing import Any

import c_library
import clave
import numpy as np
import pytest
from programs import BUILD

cpp = ctypes.CDLL(str(BUILD / "tests/libcpp_call.so"))
cpp.cpp_operations.restype = cpp.cpp_call.restype = ctypes.c_char_p
LINES = [line.split() for line in cpp.cpp_operations().decode().splitlines()]
ARITY = {name: int(arity) for name, arity, *_ in LINES}
UPDATED = {name: [int(place) for place in places] for name, _, *places in LINES}

rng = np.random.default_rng(1)
X, Y, Z = rng.random((3, 37), np.float32)
A, B = rng.normal(size=(2, 5, 37)).astype(np.float32)
CUBE = rng.normal(size=(3, 5, 7)).astype(np.float32)
SQUARE = np.eye(5, dtype=np.float32) * 9 + CUBE[0, :, :5]
N, M = rng.integers(0, 5, (2, 37))
WHOLE = rng.integers(-(2**30), 2**30, (5, 37))  # whose products no double holds


class Call:
    def __init__(self, *values: object, **keywords: object) -> None:
        self.arguments: list[tuple[str | None, Any]] = [*((None, x) for x in values), *keywords.items()]

    def through(self, function: Any, upload: Any) -> tuple[Any, list[Any]]:  # noqa: ANN401
        """The function's result, and the arguments that it got by position."""
        given = [(key, upload(x) if isinstance(x, np.ndarray) else x) for key, x in self.arguments]
        values = [x for key, x in given if key is None]
        return function(*values, **{key: x for key, x in given if key is not None}), values


PICKED = ["slogdet", "lu", "qr", "eigh", "eig", "svd", "lstsq"]  # text must say which result it wants
REDUCTIONS = ["prod", "min", "max", "argmin", "argmax", "mean", "norm", "any", "all", "count_nonzero"]
# All but the element-wise functions need a sample. Sources name their type, since Python's default differs.
SAMPLES = {
    **{name: [Call(A, axis=1)] for name in REDUCTIONS},
    **{name: [Call([2, 3], dtype="float32")] for name in ("iota", "zeros", "ones")},
    **{name: [Call([37], seed=7, dtype="float32")] for name in ("random", "random_uniform", "random_normal")},
    **{name: [Call(A, "int64")] for name in ("cast", "astype")},
    **{name: [Call(N)] for name in ("unique", "unique_consecutive")},
    **{name: [Call(X, descending=True), Call(CUBE, 1)] for name in ("sort", "argsort")},
    **{name: [Call(X, N, Y)] for name in ("scatter", "scatter_add")},
    "full": [Call([2, 3], 7), Call([2], fill_value=0.1, dtype="float32")],
    "linspace": [Call(0, 1.5, num=37, dtype="float32")],
    "reshape": [Call(CUBE, [-1, 7])],
    "transpose": [Call(CUBE), Call(CUBE, [2, 0, 1])],
    "swapaxes": [Call(CUBE, 0, -1)],
    "subscript": [Call(CUBE, -1, None, slice(4, -9, -2)), Call(A, N), Call(X, X > 0.5)],
    "assign": [Call(A, X, -2), Call(X, 0.5, X > 0.5)],
    "sum": [Call(A), Call(CUBE, [0, 2], keepdims=True)],
    **{name: [Call(A, 1, ddof=1, keepdims=True)] for name in ("var", "stddev")},
    **{name: [Call(A, axis=1)] for name in ("logsumexp", "softmax")},
    "reduce": [Call(A, "max", 1)],
    "dot": [Call(X, Y), Call(A, X), Call(A, B, axis=1)],
    "inclusive_scan": [Call(X, "max"), Call(CUBE, axis=1)],
    "exclusive_scan": [Call(X, segments=N, initial=2)],
    "compress": [Call(X > 0.5, X)],
    "reduce_by_key": [Call(N, X)],
    "sort_by_key": [Call(X, Y)],
    "top_k": [Call(A, 3, 1, largest=0), Call(A, 5)],
    **{name: [Call(A), Call(CUBE, [4, 6], [0, 2], "ortho")] for name in ("fft", "ifft", "rfft", "irfft")},
    **{name: [Call(A, X[:3], "same", boundary="wrap")] for name in ("convolve", "correlate")},
    "flip": [Call(CUBE), Call(CUBE, [0, 2])],
    "broadcast_to": [Call(X, [2, 37])],
    "roll": [Call(A, [1, -2], [0, 1])],
    "pad": [Call(A, [1, 3], "reflect"), Call(X, 2, value=0.5)],
    "concat": [Call(A, B, axis=1)],
    "stack": [Call(X, Y, Z)],
    "tile": [Call(X, [2, 3])],
    "repeat": [Call(X, 3), Call(X, N)],
    **{name: [Call(A, 1)] for name in ("tril", "triu")},
    "take": [Call(A, N, 1)],
    "put": [Call(X, N, Y)],
    "gather": [Call(A, N)],
    "searchsorted": [Call(np.sort(N), M, side="right")],
    "histogram": [Call(X, 7, 0, 1), Call(X)],
    "bincount": [Call(N, minlength=9)],
    "matvec": [Call(A, X)],
    "matmul": [Call(A, B.T), Call(WHOLE, WHOLE.T), Call(X, Y)],
    **{name: [Call(SQUARE)] for name in ("inv", "det", "slogdet", "lu", "eigh", "eig", "eigvals", "svdvals")},
    **{name: [Call(SQUARE, upper=1)] for name in ("cholesky", "eigvalsh")},
    **{name: [Call(SQUARE, A)] for name in ("solve", "solve_triangular", "lstsq")},
    "qr": [Call(SQUARE, "r"), Call(SQUARE)],
    "svd": [Call(SQUARE, 0)],
    "gemv": [Call(2.0, A, X, 0.5, Y[:5])],
    "gemm": [Call(2.0, A, B.T, 0.5, CUBE[0, :, :5])],
}


def in_cpp(name: str, call: Call) -> list[Any]:
    def spelled(place: int, value: Any) -> str:  # noqa: ANN401
        if isinstance(value, np.ndarray):
            np.save(f"{place}.npy", value.copy())
            return f"{place}.npy"
        value = [value.start, value.stop, value.step] if isinstance(value, slice) else value
        return (
            ",".join(map(str, value))
            if isinstance(value, list)
            else str(int(value) if value is True else value)
        )

    words = [f"{key or '-'} {type(x).__name__} {spelled(i, x)}" for i, (key, x) in enumerate(call.arguments)]
    if refusal := cpp.cpp_call(name.encode(), " ".join(words).encode()):
        raise TypeError(refusal)
    return [np.load(path) for path in sorted(Path().glob("result*.npy"))]


def in_python(name: str, call: Call) -> list[Any]:
    result, values = call.through(getattr(clave, name), clave.array)
    results = [values[place] for place in UPDATED[name]] or (
        result if isinstance(result, tuple) else [result]
    )
    return [np.asarray(each) for each in results]


def in_c(name: str, call: Call) -> list[Any]:
    def function(*values: object, **keywords: object) -> list[int]:
        return c_library.call(name, *values, count=3, **keywords)

    handles, _ = call.through(function, lambda x: c_library.Handle(c_library.upload(x)))
    return [c_library.read(handle) for handle in handles if handle > 0]


def in_text(name: str, call: Call) -> Any:  # noqa: ANN401
    arrays = {f"x{i}": x for i, (_, x) in enumerate(call.arguments) if isinstance(x, np.ndarray)}
    words = [
        f"{key + '=' if key else ''}{f'x{i}' if f'x{i}' in arrays else repr(x)}"
        for i, (key, x) in enumerate(call.arguments)
    ]
    text = f"{name}({', '.join(words)}{', result=-1' * (name in PICKED)})"
    # Only brackets can hold a slice.
    indices = re.sub(r"slice\((\S+), (\S+), (\S+)\)", r"\1:\2:\3", ", ".join(words[1:]))
    text = f"x0[{indices}]" if name == "subscript" else text
    bound = c_library.named(**{key: c_library.upload(x) for key, x in arrays.items()})
    return c_library.read(c_library.c.eval(c_library.DEVICE, text, bound))


def described(arrays: list[Any]) -> list[Any]:
    return [(each.dtype, each.shape, each.tobytes()) for each in arrays]


def samples_of(name: str) -> list[Call]:
    if not ARITY[name]:
        return SAMPLES[name]
    try:
        getattr(clave, name)(*map(clave.array, (X, Y, Z)[: ARITY[name]]))
    except clave.UsageError:
        return [Call(*(N, M, N)[: ARITY[name]])]
    return [Call(*(X, Y, Z)[: ARITY[name]])]


@pytest.mark.parametrize("name", ARITY)
def test_the_languages_agree(name: str) -> None:
    for call in samples_of(name):
        expected = described(in_cpp(name, call))
        assert expected
        assert described(in_python(name, call)) == expected
        assert described(in_c(name, call)) == expected
        assert described([in_text(name, call)]) == expected[-1:]


def test_each_sample_has_an_operation() -> None:
    assert SAMPLES.keys() <= ARITY.keys()
