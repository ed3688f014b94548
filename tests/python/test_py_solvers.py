"""Dense solvers, by residuals and orthogonality, scaled as LAPACK's own tests scale them."""

import os
from typing import Any

import clave
import numpy as np
import pytest
import scipy.linalg
from comparing import refused
from programs import THOROUGH
from random_arrays import strided_copy

TESTING = dict(each.split("=") for each in os.environ.get("CLAVE_TESTING", "").split(",") if each)
HAS_DOUBLES = clave.Device.best().info.has_double
# Each shape of kernel gets one type, since building them takes most of the time.
TYPES = "fdFD" if THOROUGH else ("d" if TESTING.get("gpu_shape") == "1" else "F")
TYPES = TYPES if HAS_DOUBLES else "fF"
# On both sides of the edges of small matrices, panels, leaves and blocks.
SIDES = [1, 8, 9, 16, 17, 33, 47] if "solvers.leaf" in TESTING else [1, 2, 8, 9, 16, 17, 32, 65, 129, 257]
SIDES += [3, 7, 15, 31, 63, 64, 128] * THOROUGH + [255, 256, 513, 600] * (THOROUGH and not TESTING)
CHUNK = int(TESTING.get("solvers.chunk_rows", 2048))
KINDS = ["random", "graded", "ill-conditioned", "hilbert", "wilkinson"]
each_type = pytest.mark.parametrize("dtype", TYPES)


def random(dtype: str, *shape: int) -> Any:
    parts = np.random.default_rng(shape).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if dtype.isupper() else parts[0]).astype(dtype)


def adjoint(a: Any) -> Any:
    return a.mT.conj()


def matrix(kind: str, dtype: str, m: int, n: int) -> Any:
    eps, (i, j) = np.finfo(dtype).eps, np.indices((m, n))
    if kind == "ill-conditioned":
        u, s, vh = np.linalg.svd(random(dtype, m, n), full_matrices=False)
        return (u * np.geomspace(1, 4 * eps, len(s)) @ vh).astype(dtype)
    made = {
        "random": lambda: random(dtype, m, n),
        "graded": lambda: random(dtype, m, n) * eps ** (i / m + j / n),
        "hilbert": lambda: 1 / (i + j + 1),
        "wilkinson": lambda: (i == j) * abs(i - (m - 1) / 2 + 0.25 * (m == 1)) + (abs(i - j) == 1),
        "ones": lambda: np.ones((m, n)),
        "zeros": lambda: np.zeros((m, n)),
        "tiny": lambda: random(dtype, m, n) * (np.finfo(dtype).tiny / eps),
        "huge": lambda: random(dtype, m, n) * (np.finfo(dtype).max * eps),
    }
    return made[kind]().astype(dtype)


def matrices(dtype: str, m: int, n: int, *more: str) -> Any:
    """One of each kind, as a batch."""
    return np.stack([matrix(kind, dtype, m, n) for kind in [*KINDS, *more]])


def wide(*arrays: Any) -> list[Any]:
    return [np.asarray(each).astype("D" if each.dtype.kind == "c" else "d") for each in arrays]


def size(a: Any) -> Any:
    return abs(a).sum(-2).max(-1, initial=0)


def require_small(error: Any, scale: Any, dtype: str, length: int) -> None:
    """LAPACK's tests accept a ratio of 30 to 50, with its epsilon, which is half of NumPy's."""
    assert np.all(size(error) <= 30 * length * float(np.finfo(dtype).epsneg) * scale)


def require_orthonormal(q: Any, dtype: str) -> None:
    require_small(adjoint(q) @ q - np.eye(q.shape[-1]), 1, dtype, q.shape[-2])


def require_solution(a: Any, x: Any, b: Any, dtype: str) -> None:
    a, x, b = wide(a, x, b)
    require_small(a @ x - b, size(a) * size(x), dtype, a.shape[-1])


def shapes() -> list[tuple[int, int]]:
    others = [(8, 3), (3, 8), (40, 1), (1, 40), (SIDES[6], 19), (19, SIDES[6]), (max(SIDES), 35)]
    return [(n, n) for n in SIDES] + others


@each_type
def test_lu(dtype: str) -> None:
    for m, n in shapes():
        a = matrices(dtype, m, n, "ones", "zeros", "tiny", "huge")
        rows, lower, upper = map(np.asarray, clave.lu(a, p_indices=True))
        assert (lower.dtype, upper.shape[1:]) == (a.dtype, (min(m, n), n))
        assert np.array_equal(lower, np.tril(lower)) and np.array_equal(upper, np.triu(upper))
        assert np.all(np.diagonal(lower, 0, 1, 2) == 1) and abs(lower).max() < 1.42
        assert np.array_equal(rows[0], scipy.linalg.lu(a[0], p_indices=True)[0])
        a, lower, upper = wide(a, lower, upper)
        require_small(np.take_along_axis(lower @ upper, rows[..., None], 1) - a, size(a), dtype, max(m, n))


@each_type
def test_solve_and_inv(dtype: str) -> None:
    for n in SIDES:
        a, b = matrices(dtype, n, n), random(dtype, n, 70)
        a[3] += np.eye(n) * np.finfo(dtype).eps  # or a pivot of Hilbert's may round to 0
        require_solution(a, clave.solve(a, b), b, dtype)
        require_solution(a, clave.solve(a, b[:, 0].copy())[..., None], b[:, :1], dtype)
        require_solution(a, clave.inv(a), np.eye(n), dtype)


@each_type
@pytest.mark.parametrize("lower", [False, True])
def test_triangles(dtype: str, lower: bool) -> None:
    for n in SIDES:
        a, b = random(dtype, 2, n, n) / n + 2 * np.eye(n, dtype=dtype), random(dtype, 2, n, 11)
        triangle = np.tril(a) if lower else np.triu(a)
        a[triangle == 0] = np.nan
        require_solution(triangle, clave.solve_triangular(a, b, lower=lower), b, dtype)
        a[:, range(n), range(n)], triangle[:, range(n), range(n)] = 0, 1
        require_solution(triangle, clave.solve_triangular(a, b, lower=lower, unit_diagonal=True), b, dtype)


@each_type
def test_cholesky(dtype: str) -> None:
    for n in SIDES:
        (roots,) = wide(matrices(dtype, n, n))
        a = roots @ adjoint(roots)
        a = (a + np.eye(n) * (size(a) * 8 * np.finfo(dtype).eps)[:, None, None]).astype(dtype)
        lower, a = wide(clave.cholesky(np.where(np.tri(n), a, np.nan)), a)
        assert np.array_equal(lower, np.tril(lower)) and np.all(np.diagonal(lower, 0, 1, 2).real > 0)
        require_small(lower @ adjoint(lower) - a, size(a), dtype, n)
    upper = clave.cholesky(np.triu(a).astype(dtype), upper=True)
    np.testing.assert_allclose(np.asarray(upper)[0], adjoint(lower)[0], atol=1e-2)


@each_type
def test_determinants(dtype: str) -> None:
    for n in SIDES:
        a = random(dtype, 3, n, n)
        a[1] /= (n / 2.7 * (2 if dtype.isupper() else 1)) ** 0.5  # so that its determinant is in range
        a[2, n // 2] = 0
        sign, log = np.linalg.slogdet(*wide(a))
        tolerance = 200 * n * np.finfo(dtype).eps
        for got, wanted in zip(clave.slogdet(a), (sign, log), strict=True):
            np.testing.assert_allclose(np.asarray(got), wanted, 0, tolerance)
        np.testing.assert_allclose(np.asarray(clave.det(a))[1:], sign[1:] * np.exp(log[1:]), tolerance)
    big = np.finfo(dtype).max / 4
    assert complex(clave.det(np.diag([big, big, 2 / big, 3 / big]).astype(dtype))) == pytest.approx(6)


@each_type
@pytest.mark.parametrize("mode", ["reduced", "complete"])
def test_qr(dtype: str, mode: str) -> None:
    for m, n in shapes() + [(2 * CHUNK + 3, 3), (9 * CHUNK + 1, 3), (3 * CHUNK + 200, 19)] * (
        mode == "reduced"
    ):
        a = matrices(dtype, m, n, "ones", "zeros", "tiny", "huge")
        q, r = map(np.asarray, clave.qr(a, mode))
        peer = np.linalg.qr(a[0], mode)
        assert (q.shape[1:], r.shape[1:], r.dtype) == (peer.Q.shape, peer.R.shape, a.dtype)
        np.testing.assert_allclose(r[0], peer.R, atol=1e4 * np.finfo(dtype).eps)
        assert np.array_equal(r, np.triu(r))
        assert np.array_equal(np.asarray(clave.qr(a, "r")), r[:, : min(m, n)])
        a, q, r = wide(a, q, r)
        require_orthonormal(q, dtype)
        require_small(q @ r - a, size(a), dtype, max(m, n))


def test_long_runs_of_equal_items_keep_q_orthogonal() -> None:
    n = 47 if "solvers.leaf" in TESTING else 513
    (q,) = wide(clave.qr(np.stack([np.ones((n, n), TYPES[0]), np.tri(n, dtype=TYPES[0])]))[0])
    require_small(adjoint(q) @ q - np.eye(n), 0.7, TYPES[0], n)


@each_type
def test_eigh(dtype: str) -> None:
    for n in SIDES:
        a = matrices(dtype, n, n, "ones", "zeros", "tiny", "huge")
        a = (a + adjoint(a)) / 2
        values, vectors = clave.eigh(np.where(np.tri(n), a, np.nan))
        alone = clave.eigvalsh(np.triu(a), upper=True)
        assert (values.dtype, vectors.dtype) == (a.real.dtype, a.dtype)
        a, values, vectors, alone = wide(a, values, vectors, alone)
        assert np.all(np.diff(values) >= 0)
        require_orthonormal(vectors, dtype)
        require_small(vectors * values[:, None] @ adjoint(vectors) - a, size(a), dtype, n)
        require_small((alone - values)[:, None], size(a), dtype, n)


@each_type
def test_svd(dtype: str) -> None:
    for turn, (m, n) in enumerate([*shapes(), (40, 19), (19, 40), (2 * CHUNK + 9, 3), (3, 2 * CHUNK + 9)]):
        a = matrices(dtype, m, n, "ones", "zeros", "tiny", "huge")
        is_full, k = turn % 2 == 0 and max(m, n) < CHUNK + 100, min(m, n)
        u, s, vh, alone, a = wide(*clave.svd(a, is_full), clave.svdvals(a), a)
        assert (u.shape[1:], vh.shape[1:]) == (((m, m), (n, n)) if is_full else ((m, k), (k, n)))
        assert np.all(np.diff(s) <= 0) and np.all(s >= 0)
        require_orthonormal(u, dtype)
        require_orthonormal(adjoint(vh), dtype)
        require_small(u[..., :k] * s[:, None] @ vh[:, :k] - a, size(a), dtype, max(m, n))
        require_small((alone - s)[:, None], size(a), dtype, max(m, n))


@each_type
def test_eig(dtype: str) -> None:
    for n in [side for side in SIDES if side < 140]:
        a = np.stack([matrix(kind, dtype, n, n) for kind in ["random", *KINDS[2:], "ones", "tiny", "huge"]])
        a = np.concatenate([a, np.triu(a[:1]), np.roll(np.eye(n, dtype=dtype), 1, 0)[None]])
        values, vectors = clave.eig(a)
        assert values.dtype == vectors.dtype == np.dtype(dtype.upper())
        a, values, vectors, alone = wide(a, values, vectors, clave.eigvals(a[0]))
        np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, 2 * n * np.finfo(dtype).eps)
        require_small(a @ vectors - vectors * values[:, None], size(a) * size(vectors), dtype, n)
        for found in (values[0], alone):
            distances = abs(found[:, None] - np.linalg.eigvals(a[0]))
            assert max(distances.min(0).max(), distances.min(1).max()) < 1e3 * n * np.finfo(dtype).eps


@each_type
def test_lstsq(dtype: str) -> None:
    for m, n in [(20, 20), (40, 19), (19, 40), (2 * CHUNK + 9, 3)]:
        a, b = random(dtype, 2, m, n), random(dtype, m, 3)
        a[1, :, 1] = a[1, :, 0]
        a[1, 1] = a[1, 0]
        b[0, 0] = np.nan
        x, rank, values = map(np.asarray, clave.lstsq(a, b, 1e-4))
        assert np.isnan(x[:, :, 0]).all()
        for i in range(2):
            wanted = np.linalg.lstsq(*wide(a[i], b[:, 1:]), 1e-4)
            tolerance = 1e4 * np.finfo(dtype).eps
            np.testing.assert_allclose(x[i, :, 1:], wanted[0], tolerance, tolerance)
            np.testing.assert_allclose(values[i], wanted[3], tolerance, tolerance)
            assert rank[i] == wanted[2] == min(m, n) - i


@pytest.mark.parametrize("n", [8, 17])
def test_views_and_broadcasting(n: int) -> None:
    dtype = TYPES[0]
    a, b = random(dtype, 3, 1, n, n), random(dtype, 4, n, 2)
    view = strided_copy(np.random.default_rng(n), a)
    require_solution(a.mT[..., ::-1], clave.solve(view.mT[..., ::-1], b), b, dtype)
    q, r = wide(*clave.qr(clave.broadcast_to(view, (3, 2, n, n)) * 2))
    require_small(q @ r - 2 * a, size(a), dtype, n)
    assert np.array_equal(np.asarray(view), a)


@pytest.mark.parametrize(
    "name", ["solve", "solve_triangular", "lstsq", "det", "cholesky", "lu", "qr", "svd", "eigh"]
)
def test_pending_operands_keep_their_items(name: str) -> None:
    host = np.eye(19, 17 if name == "lstsq" else 19, dtype=TYPES[0]) * 2
    operands = [clave.exp(clave.array(host)) for _ in range(2 if "solve" in name or name == "lstsq" else 1)]
    getattr(clave, name)(*operands)
    for each in operands:
        np.testing.assert_allclose(np.asarray(each), np.exp(host), 1e-6)


@each_type
def test_the_ends_of_the_range(dtype: str) -> None:
    info = np.finfo(dtype)
    a = random(dtype, 19, 19)
    np.testing.assert_allclose(
        np.asarray(clave.svd(a * (info.tiny * 256))[1]) / (info.tiny * 256),
        np.linalg.svdvals(a),
        atol=1e3 * info.eps,
    )
    huge = np.stack([np.full((3, 3), info.max / 3.5, dtype), np.ones((3, 3), dtype)])
    for largest in (clave.eigvalsh(huge)[:, -1], clave.svdvals(huge)[:, 0]):
        np.testing.assert_allclose(np.asarray(largest), [info.max / 3.5 * 3, 3], 1e-5)
    far = info.max**0.6
    values = np.asarray(clave.eigvals(np.array([[1, far], [1 / far, 1]], dtype)))
    np.testing.assert_allclose(np.sort(values.real), [0, 2], atol=1e-5)
    one = np.array([[info.max * (0.6 + 0.6j if dtype.isupper() else 1)]], dtype)
    assert np.asarray(clave.det(one)) == one


def test_a_tall_matrix_of_the_highest_rank() -> None:
    a = random(TYPES[0], *[1] * 6, 2 * CHUNK + 9, 2)
    np.testing.assert_allclose(np.asarray(clave.svdvals(a)), np.linalg.svdvals(a), 1e-5)


@pytest.mark.parametrize("n", [8, 40])
def test_bad_matrices_are_named(n: int) -> None:
    good = np.tile(np.eye(n, dtype=TYPES[0]) * 2 + 1, (2, 3, 1, 1))
    a, b = good.copy(), good[0, 0]
    a[1, 2, :, 4] = a[1, 1, :, 5] = 0
    for call, message in [
        (lambda: clave.solve(a, b), "solve: matrix (1, 1) of the batch is singular"),
        (lambda: clave.solve(a[1, :, None], good[0]), "solve: matrix (1, 0) of the batch is singular"),
        (lambda: clave.solve(a[1, 1], good), "solve: the matrix is singular"),
        (lambda: clave.solve_triangular(a[1], b), "matrix 1 of the batch is singular"),
        (lambda: clave.inv(np.ones_like(b) * 0.3), "inv: the matrix is singular"),
        (
            lambda: clave.cholesky(a),
            "(1, 1) of the batch is not positive definite: its leading minor of order 6",
        ),
        (lambda: clave.eig(np.where(a == 0, np.inf, a)), "eig: matrix (1, 1) of the batch has an infinity"),
        (lambda: clave.svd(np.where(a == 0, np.nan, a)), "svd: matrix (1, 1) of the batch is not finite"),
        (lambda: clave.inv(a[..., 1:]), "must be square"),
        (lambda: clave.qr(b[0]), "it takes a matrix"),
        (lambda: clave.solve(a, b[1:]), "as many rows as a"),
        (lambda: clave.solve(a, good[:, 0]), "do not broadcast"),
    ]:
        with refused(message, error=clave.LinAlgError):
            call()


@each_type
def test_singular_matrices_are_refused_however_they_round(dtype: str) -> None:
    with refused("singular", error=clave.LinAlgError):
        clave.inv(np.arange(1, 10, dtype=dtype).reshape(3, 3))
    for n in (8, 9, 47):
        factors = np.round(random(dtype, 9, 2, n, n - 1) * 4)
        for a in factors[:, 0] @ factors[:, 1].mT * 2.0 ** np.arange(-n, n, 2, dtype="f"):
            with refused("matrix 1 of the batch is singular", error=clave.LinAlgError):
                clave.inv(np.stack([np.eye(n, dtype=dtype), a]))


@pytest.mark.parametrize("n", [8, 17])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_what_is_not_finite_spoils_only_its_own_matrix(n: int, bad: float) -> None:
    good = np.eye(n, dtype=TYPES[0]) * 2 + 1
    a = np.stack([good, good, good])
    a[1, 3, 1] = a[1, 1, 3] = bad
    names = ["inv", "det", "qr", "eigh", "eigvalsh", "cholesky" if np.isnan(bad) else "svd"]
    for name in names:
        got, clean = (getattr(clave, name)(each) for each in (a, good))
        got, clean = (np.asarray(each[-1] if isinstance(each, tuple) else each) for each in (got, clean))
        np.testing.assert_allclose(got[[0, 2]], [clean, clean], 1e-4, 1e-4)
        assert (name, bad) == ("inv", np.inf) or not np.isfinite(got[1]).all(), name


def test_a_compiled_function_repeats_the_work_of_the_host() -> None:
    @clave.compile
    def work(a: Any) -> Any:
        return clave.solve(a, a[0] * 2), clave.eigh(a)[0], clave.svd(a)[1]

    a = np.eye(17, dtype=TYPES[0]) * 2 + 1
    for scale in (1, 2, 3):
        x, values, s = map(np.asarray, work(clave.array(a * scale)))
        np.testing.assert_allclose(
            [x, values, s[::-1]], [np.eye(17)[0] * 2, *[[2 * scale] * 16 + [19 * scale]] * 2], atol=1e-4
        )
    with refused("singular", error=clave.LinAlgError):
        work(clave.array(a * 0))


@pytest.mark.skipif("solvers.leaf" in TESTING, reason="it takes the usual blocks")
def test_workspace_is_a_few_matrices() -> None:
    a = clave.array(random(TYPES[0], 513, 513))
    for name, most in {"inv": 3, "qr": 2 + 6, "eigh": 1 + 7, "svd": 2 + 11}.items():  # results, and the rest
        getattr(clave, name)(a)
        a.device.finish()
        a.device.trim_memory()
        before = a.device.memory_use().in_use
        getattr(clave, name)(a)
        assert sum(a.device.memory_use()) - before <= most * a.nbytes, name
