"""Each operation reaches its C++ twin with the right arguments. The C++ tests cover sizes and types."""

import clave
import numpy as np
import pytest
from comparing import close, floats, ints, refused, same

REDUCTIONS = ["sum", "prod", "min", "max", "argmin", "argmax", "mean", "norm", "any", "all", "count_nonzero"]
X = ints(40)
A = floats(5, 7)
later = clave.Function("int later(int a, int b) { return b; }", "later", "i4", ["i4", "i4"])


def room(count: int = 40, dtype: str = "i4") -> clave.Array:
    return clave.array(np.zeros(count, dtype))


@pytest.mark.parametrize("name", REDUCTIONS)
def test_reductions(name: str) -> None:
    host = np.float32([2, 0, 7, -3, 5] if name in ("any", "all", "count_nonzero") else [2, 1, 7, -3, 5])
    actual = getattr(clave, name)(clave.array(host))
    assert isinstance(actual, np.generic)
    assert actual == pytest.approx(getattr(np.linalg if name == "norm" else np, name)(host))


def test_the_forms_of_a_reduction() -> None:
    close(clave.sum(A, axis=-1), A.sum(-1))
    out = room(1, "f4")
    assert clave.sum(A[0], out=out) is out
    close(out, A[0].sum(keepdims=True))
    assert clave.dot(A[0], A[1]) == pytest.approx(A[0] @ A[1])
    close(clave.dot(A, A[0], axis=1), A @ A[0])
    cube = floats(2, 3, 4)
    close(clave.sum(cube, (0, -1), keepdims=True), cube.sum((0, -1), keepdims=True))
    close(clave.max(cube, keepdims=True), cube.max(keepdims=True))
    assert clave.reduce(X, later) == X[-1]
    with refused("(5, 7) has no axis 2"):
        clave.sum(A, axis=2)
    with refused("sum", "no 'device'"):
        clave.sum(A, device=clave.Device.best())
    with refused("no items"):
        clave.min(clave.zeros(0))


def test_scans() -> None:
    same(clave.inclusive_scan(X), np.cumsum(X, dtype=np.int32))
    scanned = clave.exclusive_scan(np.int32([3, 1, 4, 1, 5]), clave.max, segments=[0, 0, 0, 1, 0], initial=2)
    same(scanned, np.int32([2, 3, 3, 2, 2]))
    with refused("clave.sum"):
        clave.inclusive_scan(X, max)


def test_selections() -> None:
    out = room()
    same(clave.compress(X > 4, X), X[X > 4])
    clave.compress(X > 4, X, out=out)[1:] = np.zeros(np.sum(X > 4) - 1, int)
    same(out, np.int32([X[X > 4][0]] + [0] * 39))
    same(clave.unique(X), np.unique(X))
    keys, values = np.int32([5, 5, 2, 5]), np.int32([1, 2, 3, 4])
    same(clave.unique_consecutive(keys, out=out), np.int32([5, 2, 5]))
    for targets in None, (room(), room()):
        run_keys, largest = clave.reduce_by_key(keys, values, clave.max, out=targets)
        same(run_keys, np.int32([5, 2, 5]))
        same(largest, np.int32([2, 3, 4]))


def test_sorts() -> None:
    keys, values = clave.array(X), clave.array(np.arange(40))
    same(clave.argsort(keys), np.argsort(X, kind="stable"))
    clave.sort_by_key(keys, values, descending=True)
    same(values, np.argsort(-X, kind="stable"))
    clave.sort(
        keys, less=clave.Function("bool f(int a, int b) { return a % 3 < b % 3; }", "f", "?", ["i4"] * 2)
    )
    same(keys, np.int32(sorted(np.sort(X)[::-1], key=lambda key: key % 3)))
    with refused("clave.Array"):
        clave.sort(X)


@pytest.mark.parametrize("row", [(), (3,)])
def test_a_repeated_index_keeps_the_last_value(row: tuple[int, ...]) -> None:
    indices = np.random.default_rng(3).integers(-50, 50, (300, 401))
    values = np.arange(indices.size * np.prod(row, dtype=int), dtype="i4").reshape(indices.shape + row)
    expected = np.zeros((50, *row), "i4")
    target = clave.array(expected)
    target[indices] = expected[indices] = values
    same(target, expected)


def test_indexing_and_histograms() -> None:
    same(clave.gather(X, [3, -1]), X[[3, -1]])
    target = room(3)
    clave.scatter(target, [2, 0], [7, 8])
    clave.scatter_add(target, [1, 1], [2, 3])
    same(target, np.int32([8, 5, 7]))
    with refused("3"):
        clave.scatter(target, [3], [1])
    same(clave.searchsorted(np.sort(X), X, "right"), np.searchsorted(np.sort(X), X, "right"))
    same(clave.histogram(X, 3, 0, 9), np.histogram(X, 3, (0, 9))[0])
    same(clave.histogram(X, [0, 2, 7]), np.histogram(X, [0, 2, 7])[0])
    same(clave.bincount(X, 10), np.bincount(X, minlength=10))
    same(clave.histogram(X, 3), np.histogram(X, 3)[0])
    with refused("edges alone"):
        clave.histogram(X, [0, 2, 7], 0, 9)


def test_products() -> None:
    a, b, x = clave.array(A), floats(7, 3), floats(7)
    close(a @ b, A @ b)
    close(A @ clave.array(x), A @ x)
    close(x @ clave.array(b), x @ b)
    close(clave.array(x) @ x, x @ x)
    close(clave.dot(a, b), A @ b)
    same(clave.array(ints(5, 7)) @ ints(7, 3), ints(5, 7) @ ints(7, 3))
    y, c = clave.array(floats(5)), clave.array(floats(5, 3))
    clave.gemv(2, a, x, 3, y)
    close(y, 2 * A @ x + 3 * floats(5))
    clave.gemm(2, a, b, 3, c)
    close(c, 2 * A @ b + 3 * floats(5, 3))
    assert clave.matmul(a, b, out=c) is c
    assert clave.matvec(a, x, out=y) is y
    close(c, A @ b)
    close(y, A @ x)
    with refused("(5, 7)", "(5, 7)"):
        a @ a


def test_sparse_matrices() -> None:
    dense, x, y = np.float32([[0, 10, 0], [5, 0, 7]]), floats(3), clave.array(floats(2))
    matrix = clave.SparseMatrix.from_csr((2, 3), [0, 1, 3], [1, 0, 2], np.float32([10, 5, 7]))
    assert (matrix.shape, matrix.nonzeros, matrix.dtype, matrix.device) == ((2, 3), 3, np.float32, y.device)
    close(floats(2) @ matrix, floats(2) @ dense)
    clave.gemv(2, matrix, x, 3, y)
    close(y, 2 * dense @ x + 3 * floats(2))
    clave.save(
        "m.mtx", clave.SparseMatrix.from_triplets((2, 3), [1, 0, 1], [2, 1, 0], np.float32([7, 10, 5]))
    )
    close(clave.SparseMatrix.load("m.mtx") @ x, dense @ x)
    close(clave.eval("m @ x", {"m": matrix, "x": x}), dense @ x)


def test_matrices() -> None:
    turn = clave.Mat4.translate((1, 2, 3)) @ clave.Mat4.rotate(np.pi / 2, (0, 0, 1)) @ clave.Mat4.scale(2)
    close(np.asarray(turn) @ [1, 0, 0, 1], [1, 4, 3, 1])
    close(np.asarray(turn.inverse()), np.linalg.inv(turn))
    assert clave.Mat4.from_columns(np.transpose(turn)) == turn != clave.Mat4()
    assert clave.Mat4.look_at((0, 0, 5), (0, 0, 0), (0, 1, 0)) == clave.Mat4.translate((0, 0, -5))
    close(np.diag(clave.Mat4.perspective(np.pi / 2, 2, 1, 3)), [0.5, 1, -2, 0])
    assert clave.Mat4.orthographic(0, 4, 0, 2, 1, 3)[0, 0] == 0.5
    with refused("singular"):
        clave.Mat4.scale((1, 0, 1)).inverse()


@pytest.mark.parametrize("on_host", [False, True])
def test_the_vertex_stage(on_host: bool) -> None:
    def out(*shape: int, dtype: str = "f4") -> np.ndarray | None:
        return np.empty(shape, dtype) if on_host else None

    matrix, xyz = floats(4, 4), floats(9, 8)[:, 2:5]
    xyzw = np.c_[xyz, np.ones(9)]
    close(clave.transform_vertices(matrix, xyz, out=out(9, 4)), xyzw @ matrix.T)
    both = clave.transform_vertices([clave.Mat4(), clave.Mat4.from_rows(matrix)], xyz[::-1], out=out(2, 9, 4))
    close(both, [xyzw[::-1], xyzw[::-1] @ matrix.T])
    normals = clave.transform_normals(clave.Mat4.scale(2), xyz, out=out(9, 3))
    close(normals, xyz / np.linalg.norm(xyz, axis=1, keepdims=True))
    targets = (out(2, 4), out(2, dtype="u1")) if on_host else None
    points = np.float32([[0, 0, 0], [2, 0, 0]])
    screen, flags = clave.project_vertices(clave.Mat4(), points, clave.Viewport(0, 0, 8, 6), out=targets)
    close(screen, [[4, 3, 0.5, 1], [12, 3, 0.5, 1]])
    assert list(flags) == [0, clave.ClipFlags.right]


def test_bad_vertices() -> None:
    for out, words in (
        (np.empty((3, 4)), "alike"),
        (floats(4, 3), "row for each"),
        (floats(4, 3).T, "contiguous"),
    ):
        with refused(words):
            clave.transform_vertices(clave.Mat4(), floats(3, 3), out=out)
    for out in floats(3, 3), clave.zeros((3, 3)):
        with refused("last row", "project_vertices"):
            clave.transform_vertices(clave.Mat4.perspective(0.8, 1, 0.1, 100), floats(3, 3), out=out)


def test_table_options_and_archives() -> None:
    with open("t.csv", "w", encoding="cp1252") as table:
        table.write("2019;2020\n1,5;2\n")
    with refused("header=1 if it does, or header=False", error=clave.FileError):
        clave.load("t.csv")
    same(clave.load("t.csv", header=True), np.array([1.5, 2]))
    same(clave.load("t.csv", header=False), np.array([[2019, 2020], [1.5, 2]]))
    unset = dict.fromkeys(["columns", "real", "separator", "decimal", "comment", "encoding"])
    same(clave.load("t.csv", header=1, **unset), np.array([1.5, 2]))
    with refused("header=False"):
        clave.load("t.csv", header=0)
    with open("t.csv", "w", encoding="cp1252") as table:
        table.write("Größe:n\n! note\n1.234:7\n")
    got = clave.load("t.csv", columns="Größe", separator=":", decimal=",", comment="!", encoding="cp1252")
    same(got, np.array([1234]))

    clave.save("all.npz", {"a": clave.array(A), "größe": X})
    with np.load("all.npz") as archive:
        assert archive.files == ["a", "größe"]
        np.testing.assert_array_equal(archive["a"], A, strict=True)
    same(clave.load("all.npz:größe"), X)
    with refused("slash"):
        clave.save("all.npz", {"../a": X})


def test_files_and_text() -> None:
    clave.save("a.npy", clave.array(A))
    np.testing.assert_array_equal(np.load("a.npy"), A, strict=True)
    np.save("points.npy", floats(5, 3))
    clave.transform_file(clave.Mat4.scale(2), "points.npy", b"moved\xff.npy")
    same(clave.load(b"moved\xff.npy"), 2 * floats(5, 3))
    with open("t.csv", "w") as table:
        table.write("a,b\n1.5,2\n,4\n")
    with pytest.warns(UserWarning, match="NaN") as caught:
        same(clave.load("t.csv", columns=["b", "a"], real="f4"), np.float32([[2, 1.5], [4, np.nan]]))
    assert caught[0].filename == __file__
    with refused("missing.npy", error=clave.FileError):
        clave.load("missing.npy")
    same(clave.eval("x + k", {"x": X, "k": 2}), X + 2)
    with refused("'y' has no value"):
        clave.eval("y")


def test_tuples_lists_and_extents_are_read_as_numpy_reads_them() -> None:
    host = floats(6).reshape(2, 3)
    a = clave.array(host)
    clave.assign(a, 9, (0, 1))
    host[0, 1] = 9
    same(a, host)
    assert clave.ones(2, 3, "int8").shape == clave.random(2, 3, seed=1).shape == (2, 3)
    with pytest.raises(clave.UsageError, match="maximum"):
        clave.max(a, np.array([0, 1]))
    same(clave.histogram(a, 4, range=(host.min(), host.max())), np.histogram(host, 4)[0])
