"""Halves and complex numbers in scans, sorts and selections, against NumPy. CMake runs it in both shapes."""

import itertools
import os
from typing import Any

import clave
import numpy as np
import pytest
from programs import THOROUGH

rng = np.random.default_rng(24)
A = clave.array
IS_GPU_SHAPE = "gpu_shape=1" in os.environ.get("CLAVE_TESTING", "")
# Unless the tests are thorough, each shape of kernel takes one type of each kind.
HALVES = ["float16", "bfloat16"] if THOROUGH else ["bfloat16" if IS_GPU_SHAPE else "float16"]
COMPLEX = ["complex64", "complex128"] if THOROUGH else ["complex64" if IS_GPU_SHAPE else "complex128"]
SPECIALS = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1, 6e-8]
LINES = [((70_001,), 0), ((3, 9001), 1)] + [((2100, 4), 0), ((40, 36), 1), ((50, 7), 0)] * THOROUGH
in_one_shape = pytest.mark.skipif(IS_GPU_SHAPE and not THOROUGH, reason="both shapes only when thorough")


@pytest.fixture
def dtype(request: pytest.FixtureRequest) -> Any:  # noqa: ANN401
    if request.param == "complex128" and not clave.Device.best().info.has_double:
        pytest.skip("no doubles")
    return np.dtype(
        pytest.importorskip("ml_dtypes").bfloat16 if request.param == "bfloat16" else request.param
    )


def types(names: list[str]) -> Any:  # noqa: ANN401
    return pytest.mark.parametrize("dtype", names, indirect=True)


def wide(x: Any) -> Any:  # noqa: ANN401
    return np.asarray(x).astype("c16" if x.dtype.kind == "c" else "f8")


def equal(got: clave.Array, expected: Any) -> None:  # noqa: ANN401
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(wide(got).view("f8"), np.ascontiguousarray(wide(expected)).view("f8"))


def of_parts(parts: Any, dtype: Any) -> Any:  # noqa: ANN401
    """From a last axis of two reals."""
    return (parts.astype("f8").view("c16") if dtype.kind == "c" else parts)[..., 0].astype(dtype)


def whole_numbers(shape: tuple[int, ...], dtype: Any) -> Any:  # noqa: ANN401
    """Their sums are exact in a float, and soon not in a half."""
    return of_parts(rng.integers(-20, 22, (*shape, 2)), dtype)


def keys_of(shape: tuple[int, ...], dtype: Any) -> Any:  # noqa: ANN401
    size = (*shape, 2)
    return of_parts(
        np.where(rng.random(size) < 0.4, rng.choice(SPECIALS, size), rng.normal(size=size)), dtype
    )


@types(HALVES + COMPLEX)
def test_sums_round_once(dtype: Any) -> None:  # noqa: ANN401
    for shape, axis in LINES:
        x = whole_numbers(shape, dtype)
        expected = wide(x).cumsum(axis).astype(dtype)
        equal(clave.inclusive_scan(A(x), axis=axis), expected)
        clave.inclusive_scan(a := A(x), axis=axis, out=a)
        equal(a, expected)


@in_one_shape
@types(HALVES + COMPLEX)
def test_exclusive_scans_start_from_the_identity(dtype: Any) -> None:  # noqa: ANN401
    x = of_parts(rng.choice([[1, 0], [-1, 0], [-1, 1], [0.5, 0.5]], (3, 20)), dtype)
    far = complex(np.inf, np.inf) if dtype.kind == "c" else np.inf
    operations = [
        ("prod", np.multiply, 1),
        ("max", np.maximum, -far),
        ("min", np.minimum, far),
        ("sum", np.add, 0),
    ]
    for name, combine, identity in operations if THOROUGH else operations[:2]:
        expected = combine.accumulate(np.insert(wide(x), 0, identity, 1), 1)[:, :-1].astype(dtype)
        equal(clave.exclusive_scan(A(x), name, axis=1), expected)
        if THOROUGH:
            equal(clave.exclusive_scan(A(x), name, segments=A(np.arange(20) == 0)), expected.ravel())


@in_one_shape
@types(HALVES)
def test_an_output_gives_its_type(dtype: Any) -> None:  # noqa: ANN401
    x = whole_numbers((5000,), dtype)
    equal(clave.inclusive_scan(A(x), out=clave.zeros(5000, "f4")), wide(x).cumsum().astype("f4"))
    expected = (np.array([0, *wide(x[:2])]).cumsum() + float(dtype.type(0.1))).astype(dtype)
    equal(clave.exclusive_scan(A(x[:3]), initial=0.1), expected)
    with pytest.raises(clave.UsageError, match=f"inclusive_scan: the output is {dtype}, which would narrow"):
        clave.inclusive_scan(A(x.astype("f4")), out=A(x))


@types(HALVES + COMPLEX)
def test_sorts_have_numpys_order(dtype: Any) -> None:  # noqa: ANN401
    shapes = [((3, 9001), 1)] + [((30, 9), 0), ((70_001,), 0), ((5, 700), 1)] * THOROUGH
    for (shape, axis), descending in itertools.product(shapes, [False, True]):
        x = keys_of(shape, dtype)
        order = np.argsort(-wide(x) if descending else wide(x), axis, kind="stable")
        equal(clave.argsort(A(x), axis, descending=descending), order)
        values, indices = clave.top_k(A(x), 20, axis, largest=descending)
        equal(indices, order.take(range(20), axis))
        equal(values, np.take_along_axis(x, order, axis).take(range(20), axis))
        if THOROUGH:
            clave.sort_by_key(keys := A(x), moved := A(x), axis, descending=descending)
            expected = np.take_along_axis(x, order, axis).tobytes()
            assert np.asarray(keys).tobytes() == np.asarray(moved).tobytes() == expected


@pytest.mark.skipif(not THOROUGH, reason="long")
@types(HALVES + COMPLEX)
def test_top_k_of_a_large_share(dtype: Any) -> None:  # noqa: ANN401
    x = keys_of((300_007,), dtype)
    equal(clave.top_k(A(x), 70_000)[1], np.argsort(-wide(x), kind="stable")[:70_000])


@in_one_shape
@types(HALVES + COMPLEX)
def test_selections_compare_by_value(dtype: Any) -> None:  # noqa: ANN401
    x = keys_of((9001,), dtype)
    equal(clave.compress(A(x), A(x[::-1])), x[::-1][wide(x) != 0])
    in_order = np.sort(wide(x))
    numbers = in_order[~np.isnan(in_order)]
    equal(clave.unique(A(x)), np.append(np.unique(numbers), in_order[len(numbers)]).astype(dtype))

    keys = np.repeat(of_parts(np.array([[0, 1], [-0.0, 1], [np.nan, 0], [-np.nan, 2], [2, 0]]), dtype), 4000)
    values = whole_numbers(keys.shape, dtype)
    run_keys, sums = clave.reduce_by_key(A(keys), A(values))
    equal(run_keys, keys[::8000])
    equal(sums, np.add.reduceat(wide(values), [0, 8000, 16000]).astype(dtype))


@pytest.mark.skipif(not THOROUGH, reason="long")
@types(HALVES + COMPLEX)
def test_functions_scan_and_sort_them(dtype: Any) -> None:  # noqa: ANN401
    item, part = {"complex64": ("float2", ".x"), "complex128": ("double2", ".x")}.get(
        dtype.name, ("float", "")
    )
    x = whole_numbers((2, 3000), dtype)
    less = clave.Function(
        f"bool f({item} a, {item} b) {{ return a{part} < b{part}; }}", "f", "?", [dtype] * 2
    )
    equal(clave.argsort(A(x), 1, less=less), np.argsort(wide(x).real, 1, kind="stable"))
    first = clave.Function(f"{item} f({item} a, {item} b) {{ return a; }}", "f", dtype, [dtype] * 2)
    equal(clave.inclusive_scan(A(x), first, axis=1), np.repeat(x[:, :1], 3000, 1))
    equal(clave.inclusive_scan(A(x), first), np.repeat(x[0, :1], 6000))
