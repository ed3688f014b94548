"""Scans, selections and sorts in clave eval, against NumPy."""

import numpy as np
import pytest
from programs import check_eval, refusal

random = np.random.default_rng(12)


def test_scans() -> None:
    x = random.integers(-99, 99, (40, 50))
    check_eval("inclusive_scan(x * x)", np.cumsum(x * x), x=x)
    expected = np.maximum.accumulate(np.hstack([np.full((40, 1), -50), x[:, :-1]]), axis=1)
    check_eval("exclusive_scan(x, max, segments=iota(50) == 0, initial=-50)", expected.ravel(), x=x)


def test_selections() -> None:
    x = random.integers(0, 9, (300, 2))
    check_eval("x[x > 4]", x[x > 4], x=x)
    check_eval("x[x[:, 0] > 4]", x[x[:, 0] > 4], x=x)
    check_eval("unique(x)", np.unique(x), x=x)
    starts = np.flatnonzero(np.diff(x.ravel() // 5, prepend=-1))
    check_eval("reduce_by_key(x // 5, x, min)", np.minimum.reduceat(x.ravel(), starts), x=x)


def test_sorts() -> None:
    x = np.append(random.integers(-9, 9, 500) / 2, np.nan)
    v = random.normal(size=501)
    check_eval("x.sort()", np.sort(x), x=x)
    check_eval("argsort(x, descending=True)", np.argsort(-x, kind="stable"), x=x)
    check_eval("sort_by_key(x, v)", v[np.argsort(x, kind="stable")], x=x, v=v)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("[1, 2].compress([0, 1])", "compress(mask, x)"),
        ("inclusive_scan([1, 2], 0)", "sum, prod, min, max"),
        ("sort([2, 1], 0, 1)", "2 arguments by position"),
        ("sort([[2, 1]])", "rank 1"),
        ("max + 1", "the name of a function"),
    ],
)
def test_refusals(expression: str, cause: str) -> None:
    assert cause in refusal("eval", expression)
