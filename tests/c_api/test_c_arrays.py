"""Arrays, views, mappings and operations through the C functions, against NumPy."""

import ctypes

import numpy as np
import pytest
from c_library import CONSTANTS, DEVICE, Failure, assert_holds, c, named, read, upload

rng = np.random.default_rng(9)


def whole_floats(*shape: int) -> np.ndarray:
    """Small whole numbers, whose sums and products are exact in any order."""
    return rng.integers(-9, 10, shape).astype(np.float32)


@pytest.mark.parametrize("dtype", "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split())  # noqa: SIM905
def test_each_type_and_shape_survives_a_round_trip(dtype: str) -> None:
    for shape in [(), (0,), (3, 0), (4097,), (3, 5, 7)]:
        host = np.array(rng.integers(0, 100, shape), dtype)
        array = upload(host)
        assert c.array_size(array) == host.size
        c.save("é a.npy", array)
        np.testing.assert_array_equal(np.load("é a.npy"), host, strict=True)
        assert_holds(c.load(DEVICE, "é a.npy"), host)


def test_options_settle_a_table() -> None:
    with open("t.csv", "w", encoding="cp1252") as table:
        table.write("é;n\n1,234;5,678\n")
    with pytest.raises(Failure, match='decimal "," in clave_load_with'):
        c.load(DEVICE, "t.csv")
    assert_holds(c.load_with(DEVICE, "t.csv", "FLOAT64", None, ".", -1, None, None), np.array([1234, 5678]))
    assert_holds(c.load_with(DEVICE, "t.csv:é", "FLOAT32", ";", ",", 1, "!", "cp1252"), np.float32([1.234]))


def test_views_share_items_and_outlive_their_array() -> None:
    host = whole_floats(7, 5)
    array = upload(host)
    view = c.array_transpose(c.array_slice(array, 0, 6, 0, -2), 0, 1)
    copy = c.array_clone(view)
    assert_holds(c.array_reshape(array, 1, [35]), host.ravel())
    assert_holds(c.array_as(array, "UINT8"), host.view(np.uint8))
    assert c.array_extent(view, -1) == 3
    c.array_assign(view, upload([1, 2, 3], np.float32))
    assert_holds(copy, host[6:0:-2].T)
    host[6:0:-2].T[:] = [1, 2, 3]
    assert_holds(array, host)
    c.array_release(array)
    assert_holds(view, host[6:0:-2].T)
    with pytest.raises(Failure, match="ERROR_USAGE .*a view cannot change its size"):
        c.array_resize(view, 1, [3])


def test_a_release_frees_the_memory() -> None:
    before = c.device_number(DEVICE, "memory_in_use")
    array = c.zeros(DEVICE, "FLOAT32", 1, [1 << 18])
    assert c.device_number(DEVICE, "memory_in_use") == before + (1 << 20)
    c.array_release(array)
    assert c.device_number(DEVICE, "memory_in_use") == before


def test_growth() -> None:
    host = whole_floats(1031)
    array = upload([], np.float32)
    for part in np.split(host, [1, 1, 130]):
        c.array_append(array, part, part.nbytes)
    assert_holds(array, host)
    c.array_resize(array, 2, [2, 520])
    assert_holds(array, np.pad(host, (0, 9)).reshape(2, 520))


def test_one_number_keeps_its_value() -> None:
    array = upload([2**53, 2**53 + 1])
    assert c.array_get(array, 0) == 2**53
    with pytest.raises(Failure, match="ERROR_USAGE .*would round 9007199254740993"):
        c.array_get(array, 1)
    with pytest.raises(Failure, match="ERROR_USAGE .*int64 cannot hold 2.5"):
        c.array_set(array, 0, 2.5)
    c.array_set(array, 0, -7)
    assert_holds(array, np.array([-7, 2**53 + 1]))
    vectors = c.array_as(array, CONSTANTS["FLOAT32"] + CONSTANTS["TIMES"] * 4)
    assert c.array_type(vectors) == CONSTANTS["FLOAT32"] + CONSTANTS["TIMES"] * 4
    with pytest.raises(Failure, match="float32x4 is not a number"):
        c.array_get(vectors, 0)


def test_a_mapping_writes_through_and_blocks_other_work() -> None:
    host = whole_floats(129)
    array = upload(host)
    address, size, mapping = c.array_map(array, "MAP_READ_WRITE")
    assert ctypes.string_at(address, size) == host.tobytes()
    ctypes.memmove(address, (-host).tobytes(), size)
    with pytest.raises(Failure, match="ERROR_USAGE .*mapped"):
        c.array_write(array, host, size)
    c.mapping_release(mapping)
    assert_holds(array, -host)


def test_expressions() -> None:
    a, x = whole_floats(33, 17), whole_floats(17)
    args = named(A=upload(a), x=(vector := upload(x)))
    c.args_number(args, "k", 0.5)
    c.args_integer(args, "n", 3)
    assert_holds(c.eval(DEVICE, "k * (A @ x)[n:]", args), (a @ x)[3:] / 2)
    with pytest.raises(Failure, match="(?s)ERROR_USAGE .*'x' has no value"):
        c.eval(DEVICE, "x", args)
    c.eval_into(vector, "x[::-1] + iota(17) / 2", named(x=vector))
    assert_holds(vector, expected := x[::-1] + np.arange(17, dtype=np.float32) / 2)
    c.apply(vector, "subtract", 2, [vector, upload(x)])
    assert_holds(vector, expected - x)
    c.args_array(args, None, vector)
    with pytest.raises(Failure, match="needs a name"):
        c.eval_into(vector, "1", args)


@pytest.mark.parametrize("name", "sum prod min max argmin argmax mean norm any all count_nonzero".split())  # noqa: SIM905
def test_each_reduction(name: str) -> None:
    host = rng.uniform(0.5, 1.5, (3, 43)).astype(np.float32)
    host[1, 5] = 0 if name != "prod" else -1
    reference = np.linalg.norm if name == "norm" else getattr(np, name)
    assert c.reduce(upload(host), f"REDUCE_{name.upper()}") == pytest.approx(float(reference(host)), rel=1e-5)
    if name in ("sum", "argmax"):
        along = read(c.reduce_axis(upload(host), f"REDUCE_{name.upper()}", -1))
        np.testing.assert_allclose(along, reference(host, axis=-1), rtol=1e-5)


@pytest.mark.parametrize("size", [0, 1, 4097])
def test_dot_scans_and_sorts(size: int) -> None:
    host, other = whole_floats(size), whole_floats(size)
    keys, values = upload(host), upload(other)
    assert c.dot(keys, values) == host @ other
    assert_holds(c.inclusive_scan(keys, "REDUCE_MAX"), np.maximum.accumulate(host))
    assert_holds(c.exclusive_scan(keys, "REDUCE_SUM"), np.cumsum(host) - host)
    falling = np.argsort(-host, kind="stable")
    assert_holds(c.argsort(keys, "DESCENDING"), falling)
    c.sort_by_key(keys, values, "DESCENDING")
    assert_holds(values, other[falling])
    c.sort(keys, "ASCENDING")
    assert_holds(keys, np.sort(host))


def test_dense_products() -> None:
    a, b, x, y, z = (whole_floats(*shape) for shape in [(33, 17), (17, 5), (17,), (33,), (33, 5)])
    assert_holds(c.matvec(upload(a), upload(x)), a @ x)
    assert_holds(c.matmul(upload(a), upload(b)), a @ b)
    c.gemv(2, upload(a), upload(x), -3, target := upload(y))
    assert_holds(target, 2 * a @ x - 3 * y)
    c.gemm(2, upload(a), upload(b), -3, target := upload(z))
    assert_holds(target, 2 * a @ b - 3 * z)


def test_halves_and_complex_numbers() -> None:
    a, z = whole_floats(3, 5), whole_floats(5) + 1j * whole_floats(5)
    halves = c.zeros(DEVICE, "BFLOAT16", 1, [2])
    c.array_set(halves, 1, 1 + 2**-9)
    assert c.array_get(halves, 1) == c.reduce(halves, "REDUCE_SUM") == 1
    assert_holds(c.matvec(upload(a, "f2"), upload(z)), a @ z)
    c.gemv(2, upload(a, "f2"), upload(a[0], "f2"), 0, target := upload(a[:, 0], "f2"))
    assert_holds(target, (2 * a @ a[0]).astype("f2"))
    c.eval_into(target, "a / 3", named(a=upload(a[:, 0], "f8")))
    assert_holds(target, (a[:, 0].astype("f8") / 3).astype("f2"))

    c.args_item(args := named(z=upload(z, "c16")), "k", "COMPLEX128", np.array(2 - 1j), 16)
    c.eval_into(target := upload(z), "k * z", args)
    assert_holds(target, (2 - 1j) * z)
    c.array_set(target, 0, 2.5)
    assert read(target)[0] == 2.5
    for function, arguments in [(c.array_get, (target, 1)), (c.reduce, (target, "REDUCE_SUM"))]:
        with pytest.raises(Failure, match="a double cannot hold an item of complex64"):
            function(*arguments)
    with pytest.raises(Failure, match="float16"):
        c.transform_vertices(DEVICE, "FLOAT16", np.eye(4), 128, np.ones(3), 24, np.ones(4), 32)


def test_sparse_products() -> None:
    a, x, y = whole_floats(33, 17) * (rng.random((33, 17)) < 0.2), whole_floats(17), whole_floats(33)
    rows, columns = np.nonzero(a)
    entries = upload(columns), upload(a[rows, columns])
    for matrix in (
        c.sparse_from_triplets(33, 17, upload(rows), *entries),
        c.sparse_from_csr(33, 17, upload(np.searchsorted(rows, range(34))), *entries),
    ):
        assert c.sparse_size(matrix) == [33, 17, len(rows)]
        assert_holds(c.sparse_matvec(matrix, upload(x)), a @ x)
        assert_holds(c.sparse_matvec(c.sparse_transpose(matrix), upload(y)), a.T @ y)
        c.sparse_gemv(2, matrix, upload(x), -3, target := upload(y))
        assert_holds(target, 2 * a @ x - 3 * y)
        c.args_sparse(args := named(x=upload(x)), "A", matrix)
        assert_holds(c.eval(DEVICE, "A @ x", args), a @ x)


@pytest.mark.parametrize(("dtype", "width"), [("float32", 4), ("float64", 3)])
def test_vertices(dtype: str, width: int) -> None:
    if dtype == "float64" and not c.device_number(DEVICE, "has_double"):
        pytest.skip("the device has no doubles")
    matrix, xyz = whole_floats(4, 4).astype(dtype), whole_floats(1031, 3).astype(dtype)
    moved = np.empty((1031, width), dtype)
    if width == 3:
        with pytest.raises(Failure, match="last row"):
            c.transform_vertices(
                DEVICE, dtype.upper(), matrix, matrix.nbytes, xyz, xyz.nbytes, moved, moved.nbytes
            )
        matrix[3] = [0, 0, 0, 1]
    c.transform_vertices(DEVICE, dtype.upper(), matrix, matrix.nbytes, xyz, xyz.nbytes, moved, moved.nbytes)
    np.testing.assert_array_equal(moved, (xyz @ matrix[:, :3].T + matrix[:, 3])[:, :width])
    with pytest.raises(Failure, match="ERROR_USAGE"):
        c.transform_vertices(DEVICE, dtype.upper(), matrix, matrix.nbytes, xyz, xyz.nbytes, moved, 16)


def test_a_float32_target_rounds_only_the_result() -> None:
    target = upload([0, 0], np.float32)
    c.eval_into(target, "t - 1700000000.5", named(t=upload([1700000001, 1700000050], np.int32)))
    assert_holds(target, np.float32([0.5, 49.5]))


def test_random_numbers_without_a_seed_differ_from_call_to_call() -> None:
    first, second = (read(c.eval(DEVICE, "random(3)", "NONE")) for _ in range(2))
    assert not np.any(first == second)
