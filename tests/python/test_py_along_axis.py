"""Scans, sorts and `top_k` along an axis, against NumPy. CMake runs it in both shapes."""

import os
from collections.abc import Iterator
from typing import Any

import clave
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from programs import THOROUGH

rng = np.random.default_rng(24)
A = clave.array
# Many short rows, few long ones, and middle axes; whole vectors and ragged ones.
SHAPES = [(5003, 3), (3, 20011), (36, 300), (5, 44, 12), (2, 1, 3, 1), (1, 70), (9,), (0, 4), (3, 0, 2)]
SHAPES += [(260, 1028), (2, 8193, 4), (3, 300007), (7, 2500, 3), (2, 2, 2, 2, 2, 3)] * THOROUGH
OPERATIONS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
IS_GPU_SHAPE = "gpu_shape=1" in os.environ.get("CLAVE_TESTING", "")
in_one_shape = pytest.mark.skipif(IS_GPU_SHAPE and not THOROUGH, reason="both shapes only when thorough")
when_thorough = pytest.mark.skipif(not THOROUGH, reason="long")


def same(got: clave.Array, expected: Any) -> None:  # noqa: ANN401
    """To the bit, so that the order of the two zeros shows."""
    host = np.asarray(got)
    assert_array_equal(host, expected, strict=True)
    assert host.tobytes() == expected.tobytes()


def keys_of(shape: tuple[int, ...], dtype: str = "f4") -> Any:  # noqa: ANN401
    """With many ties, the type's extremes, and every special float."""
    if dtype == "?":
        return rng.random(shape) < 0.5
    if np.dtype(dtype).kind == "f":
        common, rare = rng.normal(size=shape), [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1]
    else:
        limits = np.iinfo(dtype)
        common, rare = rng.integers(limits.min, limits.max, shape, dtype), [limits.min, limits.max, 0, 1]
    return np.where(rng.random(shape) < 0.3, rng.choice(np.array(rare, dtype), shape), common.astype(dtype))


def lines(shapes: list[Any] = SHAPES) -> Iterator[tuple[tuple[int, ...], int]]:
    return ((shape, axis) for shape in shapes for axis in range(len(shape)))


def order_of(keys: Any, axis: int, descending: bool = False) -> Any:  # noqa: ANN401
    reversed_keys = -keys if keys.dtype.kind in "fc" else ~keys  # NaN stays last
    return np.argsort(reversed_keys if descending else keys, axis, kind="stable")


def scanned(values: Any, axis: int, heads: Any, combine: Any, initial: Any = None) -> Any:  # noqa: ANN401
    """By the definition, a step at a time."""
    values, heads = (np.moveaxis(each, axis, 0) for each in np.broadcast_arrays(values, heads))
    result = values.copy()
    for i in range(len(values)):
        if initial is not None:
            result[i] = np.where(heads[i], initial, combine(result[i - 1], values[i - 1])) if i else initial
        elif i:
            result[i] = np.where(heads[i], values[i], combine(result[i - 1], values[i]))
    return np.moveaxis(result, 0, axis)


def test_scans_of_every_shape_also_in_place() -> None:
    for shape, axis in lines():
        x = rng.integers(-99, 99, shape, "i4")
        expected = np.cumsum(x, axis, "i4")
        same(clave.inclusive_scan(A(x), axis=axis - len(shape)), expected)
        clave.inclusive_scan(a := A(x), axis=axis, out=a)
        same(a, expected)


def test_exclusive_scans_in_segments() -> None:
    for shape, axis in lines([(3, 2500)] + [(2500, 3), (4, 30, 8)] * THOROUGH):
        x, heads = rng.integers(-99, 99, shape, "i4"), rng.random(shape) < 3 / shape[axis]
        got = clave.exclusive_scan(A(x), axis=axis, segments=A(heads), initial=7)
        same(got, scanned(x, axis, heads, np.add, 7))
    if THOROUGH:
        same(clave.inclusive_scan(A(x), axis=2, segments=A(heads[0, 0])), scanned(x, 2, heads[0, 0], np.add))


@when_thorough
@pytest.mark.parametrize("name", OPERATIONS)
def test_scans_by_other_operations(name: str) -> None:
    x = rng.choice(np.array([1, -1, 2, 0.5, np.nan], "f4"), (40, 36), p=[0.3, 0.3, 0.2, 0.19, 0.01])
    identity = {"sum": 0, "prod": 1, "min": np.inf, "max": -np.inf}[name]
    for axis in 0, 1:
        got = clave.exclusive_scan(A(x), name, axis=axis)
        assert_array_equal(got, scanned(x, axis, False, OPERATIONS[name], identity))


@in_one_shape
def test_a_scan_of_structs_keeps_their_order() -> None:
    line = np.dtype([("a", "u4"), ("b", "u4"), ("c", "u4")])
    source = "L then(L f, L g) { L h = {g.a * f.a, g.a * f.b + g.b, f.c}; return h; }"
    then = clave.Function(source, "then", line, [line, line], structs={"L": line})
    for shape, axis in ((3, 2100), 1), ((2100, 2), 0):
        x = rng.integers(0, 2**32, (*shape, 3), "u4") | np.uint32(1)
        expected = np.moveaxis(x, axis, 0).copy()
        for f, g in zip(expected[:-1], expected[1:], strict=True):
            g[:] = np.stack([g[:, 0] * f[:, 0], g[:, 0] * f[:, 1] + g[:, 1], f[:, 2]], -1)
        got = np.asarray(clave.inclusive_scan(A(x.view(line)[..., 0]), then, axis=axis))
        assert_array_equal(got[..., None].view("u4"), np.moveaxis(expected, 0, axis))


@in_one_shape
def test_scans_of_views_and_expressions_have_the_bits_of_their_copies() -> None:
    x = rng.normal(size=(41, 72)).astype("f4")
    for axis in 0, 1:
        value = A(x)[1:, ::-2] * 2 + A(x[0, :36])
        fused = np.asarray(clave.inclusive_scan(value, axis=axis))
        same(clave.inclusive_scan(A(x[1:, ::-2] * 2 + x[0, :36]), axis=axis), fused)
        assert_allclose(fused, np.cumsum(x[1:, ::-2] * 2 + x[0, :36], axis, "f8"), atol=1e-4)
    clave.inclusive_scan(a := A(x.round()), axis=1, out=a[::-1])
    assert_array_equal(a, x.round().cumsum(1)[::-1])


@in_one_shape
def test_a_long_column_keeps_its_accuracy() -> None:
    x = np.full((1 << 19, 2), 0.1, "f4")
    assert_allclose(clave.inclusive_scan(A(x), axis=0), np.cumsum(x, 0, "f8"), rtol=3e-4)  # NumPy's is 6e-3


@in_one_shape
def test_scans_have_the_types_of_sums() -> None:
    x = np.array([[200, 100], [255, 1]], "u1")
    same(clave.inclusive_scan(A(x), axis=1), x.cumsum(1))
    assert clave.inclusive_scan(A(x > 1), "sum", axis=0).dtype == np.int64


def check_sorts(x: Any, axis: int, descending: bool) -> None:  # noqa: ANN401
    order = order_of(x, axis, descending)
    same(clave.argsort(A(x), axis, descending=descending), order)
    if THOROUGH or not IS_GPU_SHAPE:
        clave.sort(a := A(x), axis, descending=descending)
        same(a, np.take_along_axis(x, order, axis))


def test_sorts_of_every_shape() -> None:
    for turn, (shape, axis) in enumerate(lines()):
        check_sorts(keys_of(shape), axis, turn % 3 == 0)


@in_one_shape
def test_sorts_of_rows_of_every_kind_of_length() -> None:
    for length in [2, 31, 32, 33, 64, 65, 1000] + [
        300,
        1024,
        1025,
        2049,
        4096,
        5000,
        8192,
        8193,
        70001,
    ] * THOROUGH:
        check_sorts(keys_of((11, length)), 1, length % 2 == 0)


def check_top(x: Any, k: int, axis: int | None, largest: bool) -> None:  # noqa: ANN401
    values, indices = clave.top_k(A(x), k, axis, largest=largest)
    x, axis = (x.ravel(), 0) if axis is None else (x, axis)
    order = order_of(x, axis, largest).take(np.arange(k), axis)
    same(indices, order)
    same(values, np.take_along_axis(x, order, axis))


@when_thorough
@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f8"])
def test_sorts_of_other_types(dtype: str) -> None:
    if dtype == "f8" and not clave.Device.best().info.has_double:
        pytest.skip("no doubles")
    for length in 50, 1500, 4000, 9001:
        check_top(x := keys_of((3, length), dtype), 20, 1, length == 50)
        for descending in False, True:
            check_sorts(x, 1, descending)


@in_one_shape
def test_each_row_of_a_reversed_view_sorts_as_its_copy() -> None:
    x = keys_of((6, 50))
    same(clave.argsort(A(x)[::-1, ::-1], 1), order_of(x[::-1, ::-1], 1))
    clave.sort((a := A(x))[1:, ::-1], axis=1)
    x[1:, ::-1] = np.sort(x[1:, ::-1], 1, kind="stable")
    same(a, x)


@when_thorough
def test_values_of_any_size_move_with_their_keys() -> None:
    x = keys_of((30, 4))
    for values in keys_of(x.shape), keys_of((30, 4, 3)).view([("x", "f4"), ("y", "f4"), ("z", "f4")])[..., 0]:
        clave.sort_by_key(A(x), moved := A(values), axis=0)
        assert np.asarray(moved).tobytes() == np.take_along_axis(values, order_of(x, 0), 0).tobytes()


@in_one_shape
def test_a_comparison_sorts_each_line() -> None:
    by_last_digit = clave.Function("bool f(int a, int b) { return a % 10 < b % 10; }", "f", "?", ["i4", "i4"])
    x = rng.integers(0, 1000, (40, 7), "i4")
    same(clave.argsort(A(x), 1, less=by_last_digit), order_of(x % 10, 1))
    clave.sort(a := A(x), 0, less=by_last_digit)
    same(a, np.take_along_axis(x, order_of(x % 10, 0), 0))


def test_top_k_of_every_shape() -> None:
    for turn, (shape, axis) in enumerate(lines()):
        x = keys_of(shape)
        for k in {min(each, shape[axis]) for each in (0, 1, 10, 300, 9999999)}:
            check_top(x, k, axis, turn % 2 == 0)
        check_top(x, min(x.size, 5), None, turn % 2 == 0)
    check_top(np.array(2.5, "f4"), 1, None, True)


def test_top_k_of_ties_and_of_sorted_items() -> None:
    ramp = np.arange(20011, dtype="f4")
    for x in ramp, ramp // 700, ramp * 0, ramp * np.nan, 1 + ramp % 50 * np.float32(2**-23):
        for largest in False, True:
            check_top(x, 100, None, largest)


@in_one_shape
def test_top_k_of_a_large_share_also_where_the_sample_misleads() -> None:
    x = keys_of((300_007,))
    check_top(x, 70_000, None, True)
    x[::61] = -np.inf
    check_top(x[None], 70_000, 1, False)


@when_thorough
def test_top_k_of_an_expression_into_outputs() -> None:
    x = keys_of((300, 5))
    values, indices = clave.zeros((5, 4)), clave.zeros((4, 5), "i8")
    clave.top_k(abs(A(x)[::-1]), 4, 0, out=(values.T, indices))
    same(indices, order := order_of(abs(x[::-1]), 0, True)[:4])
    assert_array_equal(values.T, np.take_along_axis(abs(x[::-1]), order, 0))


@in_one_shape
def test_they_replay_under_compile() -> None:
    @clave.compile
    def program(a: clave.Array, b: clave.Array) -> tuple[clave.Array, ...]:
        clave.sort(b, axis=0)
        return clave.inclusive_scan(a, axis=0), clave.argsort(a, 1), *clave.top_k(a, 3, 1)

    for _ in range(3):
        x, y = rng.integers(-99, 99, (2, 3, 20011), "i4")
        sums, order, values, indices = program(A(x), b := A(y))
        same(b, np.sort(y, 0))
        same(sums, x.cumsum(0, "i4"))
        same(order, order_of(x, 1))
        same(indices, order_of(x, 1, True)[:, :3])
        same(values, -np.sort(-x, 1)[:, :3])


@in_one_shape
def test_mistakes_are_named_and_change_nothing() -> None:
    a = A(x := rng.normal(size=(4, 3)).astype("f4"))
    mistakes: list[tuple[Any, str]] = [
        (lambda: clave.inclusive_scan(a, axis=2, out=a), r"inclusive_scan: shape \(4, 3\) has no axis 2"),
        (lambda: clave.exclusive_scan(a[0, 0, ...], axis=0), r"exclusive_scan: shape \(\) has no axis 0"),
        (lambda: clave.inclusive_scan(a, axis=1, out=a.reshape(12)), r"inclusive_scan: .*\(12,\)"),
        (lambda: clave.inclusive_scan(a > 0, axis=1), "inclusive_scan: .*bools"),
        (lambda: clave.sort(a), "sort: .*give an axis"),
        (lambda: clave.sort(a, -3), "sort: .*no axis -3"),
        (lambda: clave.argsort(a, 2), "argsort: .*no axis 2"),
        (lambda: clave.sort_by_key(a, clave.zeros((3, 4)), 0), r"sort_by_key: .*\(3, 4\)"),
        (lambda: clave.top_k(a, 4, 1), "top_k: k is 4.* 3 items"),
        (lambda: clave.top_k(a, -1), "top_k: k is -1"),
        (lambda: clave.top_k(a, 1, 5), "top_k: .*no axis 5"),
        (lambda: clave.top_k(clave.zeros(3, [("x", "f4")]), 1), "top_k: .*not numbers"),
    ]
    for mistake, message in mistakes:
        with pytest.raises(clave.UsageError, match=f"^{message}"):
            mistake()
    same(a, x)
