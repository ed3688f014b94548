"""What `clave.numpy.linalg` adds to the solvers of tests/python/test_py_solvers.py."""

from typing import Any

import clave
import clave.numpy as xp
import numpy as np
import pytest
from numpy_twins import agrees, cases

RANDOM = np.random.default_rng(1).normal(size=(2, 4, 4))


def function(code: str) -> Any:
    """`a` is a batch, `s` a symmetric one, `t` a tall matrix, `r` one of rank 2, and `e` an empty one."""
    names = "a, a @ a.mT, a[0, :, :3], a[0, :, :2] @ a[1, :2], a[0, :0, :0]"
    return eval(f"lambda np, a: (lambda la, a, s, t, r, e: ({code}))(np.linalg, {names})")


@pytest.mark.parametrize(
    "code",
    cases("""
    la.solve(a, a[0, 0]); la.solve(a[0], a); la.solve([[2, 1], [1, 3]], [1, 2]); la.inv(a); la.det(a)
    la.det(a[0]); np.isscalar(la.det(a[0])); la.slogdet(a[0]); la.cholesky(s); la.cholesky(s, upper=True)
    la.qr(t); la.qr(t, "complete"); la.qr(t.T, "r"); la.eigvalsh(a, "U"); abs(la.eigh(a).eigenvectors)
    np.sort(la.eigvals(a).real); la.svd(t, False).S; la.svd(a, compute_uv=False); la.svdvals(t.T)
    la.svd(a + a.mT, hermitian=True).S; la.svd(a + a.mT, False, False, True); la.pinv(t)
    la.pinv(r, rtol=1e-5); la.pinv(a, [0.5, 0.0]); la.pinv(a + a.mT, hermitian=True); la.matrix_rank(r)
    la.matrix_rank(a, 1.0); la.matrix_rank(a, rtol=np.asarray([0.5, 0.1])); la.matrix_rank(s, hermitian=True)
    la.matrix_rank(t[0]) + np.zeros(1, int); la.lstsq(t, a[1, 0]); la.lstsq(t, a[1], -1); la.lstsq(t.T, t[0])
    la.lstsq(r, a[1], 1e-5); la.matrix_power(a, -3); la.norm(t, 2); la.norm(a, -2, (2, 1), True)
    la.matrix_norm(a, ord="nuc"); la.cond(t); la.cond(a, -2); la.cond(a, 1)
    la.cond(a * np.asarray([0, 1])[:, None, None], "fro"); la.cond(t * 0)
    la.cond(np.asarray([[[1, 2], [2, 4]], [[1, np.nan], [0, 1]]]), 1); la.multi_dot([t[0], t.T, r, t])
    la.multi_dot([t.T, r, r, a[0, 0]]); la.multi_dot([t[0], t.T, r[0]])
    la.tensorsolve(a[0].reshape(2, 2, 4), t[:2, :2]); la.tensorsolve(a[0].reshape(2, 2, 4), r[0], (1, 0))
    la.tensorinv(a[0].reshape(4, 2, 2), 1); la.solve(e, e); la.inv(a[:0]); la.det(e); la.slogdet(a[:, :0, :0])
    la.cholesky(e); la.qr(t[:, :0], "complete"); la.qr(t[:0]); la.eigh(e); la.svd(t[:0]); la.svd(a[:0])
    la.svd(t[:, :0], False); la.pinv(t[:0]); la.lstsq(t[:0], t[:0, 0]); la.lstsq(t[:, :0], t)
    la.eigvals(e).shape; la.det(r * 0); la.slogdet(r * 0); la.solve(a, a[..., :0])
    """),
)
def test_as_in_numpy(code: str) -> None:
    agrees(function(code), RANDOM, scale=300)


@pytest.mark.parametrize(
    "code",
    cases("""
    la.inv(r * 0); la.cholesky(-s); la.solve(t, t); la.det(t[0]); la.svd(t * np.nan); la.eig(a / 0)
    la.cond(e); la.cond(t, 1); la.matrix_power(t, 2); la.lstsq(t, t[0]); la.tensorsolve(a, t)
    la.multi_dot([r, r[0], r]); la.pinv(t * np.nan)
    """),
)
def test_numpys_error(code: str) -> None:
    for namespace in (np, xp):
        with pytest.raises(np.linalg.LinAlgError), np.errstate(all="ignore"):
            function(code)(namespace, namespace.asarray(RANDOM))


def test_numpys_own_functions_stay_on_the_device(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CLAVE_HOST_FALLBACK", "error")
    a = xp.asarray(RANDOM[0])
    assert {type(each) for each in (np.linalg.solve(a, RANDOM[1]), *np.linalg.svd(a))} == {clave.Array}
    assert xp.linalg.LinAlgError is np.linalg.LinAlgError


def test_a_compiled_fit_has_residuals() -> None:
    def fit(np: Any, a: Any) -> Any:
        work = function("la.lstsq(t, a[1, 0])[:2]")
        return (clave.compile(lambda a: work(np, a)) if np is xp else lambda a: work(np, a))(a)

    agrees(fit, RANDOM, scale=300)


def test_lu_gives_scipys_matrices() -> None:
    p, lower, upper = clave.lu(xp.asarray(RANDOM))
    np.testing.assert_allclose(np.asarray(p @ lower @ upper), RANDOM, atol=1e-6)


def test_text_picks_a_result() -> None:
    a = xp.asarray(RANDOM[0])
    product = clave.eval("qr(a, result=0, mode='complete') @ qr(a, result=1)", {"a": a})
    np.testing.assert_allclose(np.asarray(product), RANDOM[0], atol=1e-6)
    with pytest.raises(clave.UsageError, match="lstsq gives 3 results"):
        clave.eval("lstsq(a, a)", {"a": a})
    with pytest.raises(clave.UsageError, match="result is from 0 to 1, not 2"):
        clave.eval("qr(a, result=2)", {"a": a})
