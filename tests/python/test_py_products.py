"""Dense and sparse products against NumPy, in every type, rank and layout.

Floats are whole numbers whose sums are exact in `float32`, so every result has just one right value.
"""

import itertools
from collections.abc import Sequence

import clave
import ml_dtypes  # noqa: F401 (it gives NumPy the name bfloat16)
import numpy as np
import pytest
from comparing import refused, same
from programs import THOROUGH

Shape = tuple[int, ...]

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
INEXACT = ["float16", "bfloat16", "float32", "float64", "complex64", "complex128"]
TYPES = ["bool", *INTEGERS, *INEXACT]
# One for each way that kernels widen and multiply items.
KINDS = TYPES if THOROUGH else ["int8", "float16", "complex64"]
thorough = pytest.mark.skipif(not THOROUGH, reason="builds many kernels")


def values(shape: Shape, dtype: str, seed: int = 0) -> np.ndarray:
    random, kind = np.random.default_rng([seed, *shape]), np.dtype(dtype).kind
    if kind == "b":  # so rare that long sums are not all true
        return np.asarray(random.random(shape) < 0.8 / np.sqrt(max(shape[-2:], default=1) + 1))
    if kind in "iu":
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    real, imaginary = random.integers(-7, 8, (2, *shape))
    return np.asarray(real + 1j * imaginary if kind == "c" else real).astype(dtype)


def wide(x: np.ndarray) -> np.ndarray:
    """In a type whose sums NumPy never rounds."""
    return x if x.dtype.kind in "biu" else x.astype("complex128" if x.dtype.kind == "c" else "float64")


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.asarray(wide(a) @ wide(b)).astype(np.result_type(a, b))


def laid_out(host: np.ndarray, how: str) -> clave.Array:
    """The same items, in a view that lies as `how` says."""
    if how == "columns" and host.ndim > 1:
        return clave.swapaxes(clave.array(host.swapaxes(-1, -2)), -1, -2)
    if how == "gaps" and host.ndim > 0:
        view = clave.array(np.zeros([2 * n + 1 for n in host.shape], host.dtype))
        view = view[(slice(-2, None, -2),) * host.ndim] if host.size else clave.array(host)
        view[...] = host
        return view
    return clave.array(host)


def check(left: Shape, right: Shape, dtype: str, layouts: Sequence[str] = ("rows", "rows")) -> None:
    a, b = values(left, dtype), values(right, dtype, 1)
    same(laid_out(a, layouts[0]) @ laid_out(b, layouts[1]), product(a, b))


@pytest.mark.parametrize("dtype", KINDS)
def test_each_kernel(dtype: str) -> None:
    check((37, 301), (301, 35), dtype)
    check((40, 72), (72,), dtype)
    if THOROUGH:
        check((3, 5), (5, 4), dtype)
        check((300,), (300, 72), dtype)


@thorough
@pytest.mark.parametrize("dtype", KINDS)
@pytest.mark.parametrize("layout", ["rows", "columns", "gaps"])
def test_layouts(dtype: str, layout: str) -> None:
    check((36, 44), (44, 40), dtype, (layout, layout))
    check((70, 3), (3,), dtype, (layout, "rows"))
    check((130, 520), (520, 260), dtype, (layout, "rows"))
    check((67, 131), (131,), dtype, (layout, layout))
    check((131,), (131,), dtype, (layout, layout))


@pytest.mark.parametrize("dtype", KINDS if THOROUGH else ["float16"])
def test_a_long_inner_axis_is_added_up_in_segments(dtype: str) -> None:
    check((3, 70001), (70001, 5), dtype)
    if THOROUGH:
        check((2, 70001), (70001,), dtype)
        check((70001,), (70001,), dtype)


BATCHES = [
    ((2, 1, 2, 1, 2, 1, 3, 4), (3, 1, 2, 1, 2, 4, 2)),
    ((2, 1, 19, 21), (3, 21, 23)),
    ((2, 1, 19, 21), (3, 21, 1)),
    ((2, 3, 1, 21), (2, 1, 21, 23)),
    ((2, 3, 19, 21), (21, 23)),
    ((20, 1, 21), (21, 300)),
    ((2, 3, 19, 21), (21,)),
    ((21,), (2, 3, 21, 19)),
    ((2, 1, 3, 4), (3, 4, 5)),
    ((2, 1, 2, 9001), (2, 9001, 3)),
    ((2, 1, 1, 70001), (2, 70001, 1)),
]


@pytest.mark.parametrize(("left", "right"), BATCHES if THOROUGH else BATCHES[:6])
def test_batches_broadcast(left: Shape, right: Shape) -> None:
    for dtype in KINDS if THOROUGH else ["int32"]:
        check(left, right, dtype)


@thorough
@pytest.mark.parametrize("seed", range(40))
def test_random_shapes_and_layouts(seed: int) -> None:
    random = np.random.default_rng(seed)
    for _ in range(3):
        batch = random.integers(1, 4, random.integers(4))
        m, k, n = random.choice([1, 2, 5, 16, 33, 68], 3)
        left, right = (
            (*np.where(random.random(len(batch)) < 0.3, 1, batch)[random.integers(len(batch) + 1) :], *own)
            for own in [(m, k), (k, n)]
        )
        dtype, layouts = random.choice(TYPES), random.choice(["rows", "columns", "gaps"], 3)
        a, b = values(left, dtype), values(right, dtype, 1)
        old = values(product(a, b).shape, dtype, 2)
        c = laid_out(old, layouts[2])
        clave.gemm(1, laid_out(a, layouts[0]), laid_out(b, layouts[1]), 1, c)
        same(c, (wide(a) @ wide(b) + wide(old)).astype(dtype))


def test_matvec_broadcasts_matrices_and_vectors() -> None:
    a, x = values((2, 1, 19, 21), "int32"), values((3, 21), "int32")
    same(clave.matvec(a, x), product(a, x[..., None])[..., 0])
    old = values((2, 3, 19), "int32")
    y = laid_out(old, "gaps")
    clave.gemv(-3, a, x, np.array(5, "int32"), y)
    same(y, -3 * product(a, x[..., None])[..., 0] + 5 * old)


@thorough
def test_segments_reach_an_output_with_gaps() -> None:
    a, b, old = (values(shape, "int32") for shape in [(2, 1, 2, 9001), (2, 9001, 3), (2, 2, 2, 3)])
    c = laid_out(old, "gaps")
    clave.gemm(2, a, b, 3, c)
    same(c, 2 * (a @ b) + 3 * old)


@thorough
def test_a_factor_that_is_looked_up_does_not_repeat() -> None:
    a, b = values((2, 3, 4), "int32"), values((4, 5), "int32")
    same(clave.take(a, [1, 0, 1], axis=0) @ b, a[[1, 0, 1]] @ b)


def test_no_items() -> None:
    for left, right in [((0, 3), (3, 2)), ((2, 0), (0, 3)), ((0, 1, 2, 3), (4, 3, 2)), ((0,), (0,))]:
        check(left, right, "int32")
    check((2, 3, 0), (0,), "int32")


@thorough
@pytest.mark.parametrize(("left", "right"), [("int8", "uint16"), ("bool", "int32"), ("int16", "complex64")])
def test_mixed_types_meet_as_in_numpy(left: str, right: str) -> None:
    a, b = values((3, 5), left), values((5, 4), right)
    same(clave.array(a) @ b, a @ b)


@thorough
def test_halves_go_into_floats_unrounded() -> None:
    a, b = values((37, 301), "float16") * np.float16(33), values((301, 35), "float16")
    c = clave.zeros((37, 35), "float32")
    clave.gemm(1, a, b, 0, c)
    same(c, a.astype("float32") @ b)


@pytest.mark.parametrize(("dtype", "alpha", "beta"), [("float16", 2049, -2048), ("complex64", 2 - 1j, 3j)])
def test_alpha_and_beta(dtype: str, alpha: complex, beta: complex) -> None:
    a, b = values((19, 301), dtype), values((301, 35), dtype)
    old = product(a, b)
    c, y = clave.array(old), clave.array(old[:, 0])
    clave.gemm(alpha, a, b, np.array(beta, dtype), c)
    clave.gemv(alpha, a, b[:, 0], beta, y)
    expected = (alpha * (wide(a) @ wide(b)) + beta * wide(old)).astype(dtype)
    same(c, expected)
    same(y, expected[:, 0])


@thorough
def test_an_overflow_stays_in_its_part() -> None:
    a, b = np.full((3, 70001), 1e19, "complex64"), np.full((70001, 5), 1e19, "complex64")
    same(clave.array(a) @ b, np.full((3, 5), np.inf, "complex64"))


SPARSE = [("float16", "float16"), ("complex64", "complex64")]


@pytest.mark.parametrize(
    ("dtype", "other"), list(itertools.product(INEXACT, INEXACT)) if THOROUGH else SPARSE
)
def test_sparse_products(dtype: str, other: str) -> None:
    m, n, random = 300, 20000, np.random.default_rng(0)
    # One row spans tiles, some are empty, and some places come twice.
    rows = np.append(random.integers(0, m, 900), np.full(n, 77))
    columns, entries = random.integers(0, n, len(rows)), values(rows.shape, dtype)
    if THOROUGH:
        matrix = clave.SparseMatrix.from_triplets((m, n), rows, columns, entries)
    else:
        order = rows.argsort()
        offsets = rows[order].searchsorted(range(m + 1))
        matrix = clave.SparseMatrix.from_csr((m, n), offsets, columns[order], entries[order])
    x, old = values((n,), other), values((m,), other)
    result = (clave.zeros(1, dtype) * clave.zeros(1, other)).dtype
    expected = np.zeros(m, (wide(entries[:1]) * wide(x[:1])).dtype)
    np.add.at(expected, rows, wide(entries) * wide(x)[columns])
    assert matrix.dtype == dtype
    same(matrix @ x, expected.astype(result))
    y = clave.array(old.astype(result))
    clave.gemv(2, matrix, x, -3, y)
    same(y, (2 * expected - 3 * wide(old)).astype(result))
    if THOROUGH:
        turned = np.zeros(n, expected.dtype)
        np.add.at(turned, columns, wide(entries) * wide(old)[rows])
        same(old @ matrix, turned.astype(result))


@thorough
def test_a_file_is_read_in_the_type_asked_for() -> None:
    clave.save("z.mtx", clave.SparseMatrix.from_triplets((1, 1), [0], [0], [1j]))
    assert clave.SparseMatrix.load("z.mtx").dtype == "complex64"
    with refused("z.mtx", "complex", "float32", error=clave.FileError):
        clave.SparseMatrix.load("z.mtx", "float32")
    x = np.array([0.1, 1 + 2**-11 + 2**-40, 65519])
    for name in ["x.mtx", "x.csv"]:
        clave.save(name, x)
        same(clave.load(name, real="float16"), x.astype("float16"))
        clave.save(name, x + 1)
        with refused(name, "65520", "too large for float16", error=clave.FileError):
            clave.load(name, real="float16")


@pytest.mark.parametrize("is_a_sum", [False, True])
def test_a_factor_that_only_repeats_is_never_copied(is_a_sum: bool) -> None:
    a, b = values((2, 300), "int16"), values((300, 2), "int32")
    device = clave.Device.best()
    zeros = clave.zeros((4000, 1, 1), "int16")
    repeated = clave.array(a) + zeros if is_a_sum else clave.broadcast_to(-clave.array(-a), (4000, *a.shape))
    device.trim_memory()
    before = device.memory_use()
    result = (repeated @ b).compute()
    after = device.memory_use()
    assert after.in_use + after.cached - before.in_use < 4000 * a.nbytes / 4
    same(result, np.broadcast_to(a @ b, (4000, 2, 2)))


@pytest.mark.parametrize("dtype", KINDS if THOROUGH else ["int8"])
def test_work_after_a_product_sees_its_items(dtype: str) -> None:
    shapes = [((2, 1, 20, 300), (2, 300, 36)), ((40, 72), (72,)), ((3, 5), (5, 4))]
    for left, right in shapes if THOROUGH else shapes[:1]:
        a, b = values(left, dtype), values(right, dtype, 1)
        to = "complex64" if a.dtype.kind == "c" else "float32"
        fused = -(clave.array(a) @ b).astype(to)
        assert clave.explain(fused).count("kernel") == 1
        same(fused, -product(a, b).astype(to))


def test_mistakes_are_named() -> None:
    a, c = clave.array(values((2, 2), "int8")), clave.array(np.ones((2, 2), "int8"))
    with refused("matmul", "(2, 3, 2, 2)", "(4, 2, 2)", "(2, 3)", "(4,)", "broadcast"):
        clave.zeros((2, 3, 2, 2)) @ clave.zeros((4, 2, 2))
    with refused("matmul", "(2, 2)", "()"):
        a @ clave.zeros(())
    with refused("gemm", "alpha", "0.5", "int8"):
        clave.gemm(0.5, a, a, 0, c)
    with refused("gemm", "beta", "300", "int8"):
        clave.gemm(1, a, a, 300, c)
    with refused("gemm", "int16", "int8"):
        clave.gemm(1, a, a.astype("int16"), 0, c)
    with refused("gemm", "alpha", "1j", "float32"):
        clave.gemm(1j, a, a.astype("float32"), 0, c.astype("float32"))
    same(c, np.ones((2, 2), "int8"))
