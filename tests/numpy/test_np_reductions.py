"""Reductions, running totals, sorts and sets, on seeded random shapes and axes."""

from typing import Any

import numpy as np
import pytest
from numpy_twins import agrees, cases
from programs import THOROUGH, sampled

TYPES = ["f4", "i4", *(["f8", "f2", "u1", "i8", "?", "c8"] if THOROUGH else [])]

# `n` is one axis of `a`, and `axes` are none, one or several.
CALLS = """
    a.sum(axes); np.prod(a % 2 + 1, axes, keepdims=True); a.max(axes); np.amin(a, axes, keepdims=True)
    a.any(axes); np.all(a, axes); a.mean(axes); a.std(axes); np.var(a, axes, ddof=1)
    np.var(a, axes, correction=0.5); np.count_nonzero(a, axes, keepdims=True); a.argmax(n); np.argmin(a)
    a.argmax(keepdims=True); a.sum(axes, "f4"); a.sum(axes, initial=2, where=a > 1)
    a.max(axes, initial=2, where=a < 4); a.min(n, initial=1); a.mean(axes, "f4", where=a > 0)
    a.var(axes, where=a > 0, keepdims=True); a.all(axes, where=a > 1); a.std(n, mean=a.mean(n, keepdims=True))
    a.sum(n, out=np.zeros_like(a.sum(n), "f4")); a.any(n, where=a > 4); a.cumsum(); np.cumsum(a, n)
    np.cumprod(a % 2 + 1, n, "f4"); np.cumulative_sum(a, axis=n, include_initial=True)
    np.cumulative_prod(a % 2, axis=n, include_initial=True); np.diff(a, 2, n); np.diff(a, axis=n, prepend=a)
    np.diff(a, append=7); np.sort(a, n); np.sort(a, None); a.argsort(n, "stable"); np.lexsort([a, a % 2], n)
    np.searchsorted(np.sort(a, None), a, "right"); a.ravel().searchsorted(2, sorter=a.argsort(None))
    np.unique(a); np.unique(a, True, True, True); np.unique(a % 2, True, True, True, n); np.isin(a, [1, 4])
    np.isin(a, a[..., :1], invert=True); np.isin(a, []); np.partition(a, 0, n).take(0, n)
    np.take_along_axis(a, a.argpartition(-1, n), n).take(-1, n)
"""


def applies(code: str, dtype: str) -> bool:
    """NumPy has no remainder of complex numbers, and warns as it drops their parts."""
    return dtype != "c8" or not any(part in code for part in ("%", "f4"))


@pytest.mark.parametrize("code", sampled(cases(CALLS), 2))
def test_agreement(code: str) -> None:
    call, random = eval(f"lambda np, a, n, axes: {code}"), np.random.default_rng([*code.encode()])
    for dtype in (each for each in TYPES if applies(code, each)):
        for _ in range(6 if THOROUGH else 1):
            shape = random.integers(1, 6, random.integers(1, 4))
            order = random.permutation(len(shape)).tolist()
            n, axes = order[0] - len(shape), [None, order[0], tuple(order[1:])][random.integers(3)]
            items = random.integers(0, 6, shape).astype(dtype)
            agrees(lambda np, a: call(np, a[::-1].T, n, axes), items, scale=4)  # noqa: B023


@pytest.mark.parametrize(
    "code",
    cases("""
    np.sum([]); np.prod(e, 0); np.mean(e); np.var(e, 0); e.max(1); e.max(0, initial=1); e.any(); np.all(e, 0)
    np.cumsum(e, 0); np.cumulative_sum(e, axis=0, include_initial=True); np.sort(e, 0); np.diff(e, axis=0)
    np.unique(e, True, True, True); np.unique(e, axis=0); np.nonzero(e); np.sum(3); np.max([[1, 5]], 1)
    np.cumsum(2); np.sum(np.ones(()), 0); np.argmax(np.ones(())); np.unique(3, True); np.sum([True, True])
    np.std([1, 2]); np.unique(s, True, True, True); np.unique(s); tuple(np.unique_all(s))[2:]
    np.sort(np.unique_values(s)); np.isin(s, s); np.max(s); np.argmin(s); np.sort(s)
    np.cumsum(np.full(3, 2**30, "i4")); np.diff(s > 0); np.isin([2**63 - 1, -1], np.array([2**63], "u8"))
    np.mean(np.full(999, 200, "f2"), where=[True])
    """),
)
def test_edges(code: str) -> None:
    special: Any = np.array([1, np.nan, -0.0, np.inf, 0.0, np.nan, 1], "float32")
    agrees(eval(f"lambda np, e, s: {code}"), np.zeros((0, 3), "float32"), special)
