"""Histograms, gather, scatter and searchsorted in clave eval, against NumPy."""

import numpy as np
import pytest
from programs import check_eval, refusal

random = np.random.default_rng(11)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_floats_on_and_beside_edges(dtype: str) -> None:
    edges = np.linspace(-0.3, 1.1, 71).astype(dtype)
    x = np.concatenate([edges, np.nextafter(edges, 9, dtype=dtype), np.nextafter(edges, -9, dtype=dtype)])
    x = np.append(x, np.array([np.nan, np.inf], dtype))
    expected = np.histogram(x, 70, (-0.3, 1.1))[0]
    check_eval("histogram(x, 70, -0.3, 1.1)", expected, x=x)
    check_eval("histogram(x, bins=70, range=[-0.3, 1.1])", expected, x=x)


def test_integers_with_their_own_range_and_given_edges() -> None:
    x = random.integers(-300, 401, (50, 60), "i2")
    check_eval("x.histogram()", np.histogram(x)[0], x=x)
    check_eval("histogram(x, [-5.5, 0, 0, 7, inf])", np.histogram(x, [-5.5, 0, 0, 7, np.inf])[0], x=x)


def test_bincount() -> None:
    x = random.integers(0, 40, 500)
    check_eval("bincount(x)", np.bincount(x), x=x)
    check_eval("bincount(x, minlength=50)", np.bincount(x, minlength=50), x=x)
    check_eval("bincount([], 2)", np.zeros(2, "i8"))


def test_gather() -> None:
    x = random.normal(size=(7, 3))
    i = random.integers(-7, 7, (4, 5), "i1")
    check_eval("x[i]", x[i], x=x, i=i)
    check_eval("x[[]]", x[[]], x=x)
    records = np.array([(1, 0.5), (2, 1.5)], [("a", "u1"), ("b", "<f4")])
    check_eval("gather(x, [1, 1, -2])", records[[1, 1, -2]], x=records)


def test_scatter_gives_a_changed_copy() -> None:
    x = random.integers(0, 100, 6, "i2")
    changed = x.copy()
    changed[[4, 0]] = [-1, -2]
    check_eval("scatter(x, [4, 0], [-1, -2]) - x", changed - x, x=x)

    i = random.integers(-6, 6, 300)
    weights = random.integers(0, 100, 300) / 4
    last = np.zeros(6)
    last[i] = weights
    check_eval("scatter(zeros(6), i, w)", last, i=i, w=weights)

    sums = np.zeros(6)
    np.add.at(sums, i, weights)
    check_eval("scatter_add(zeros(6), i, w)", sums, i=i, w=weights)


def test_searchsorted() -> None:
    a = np.sort(np.append(random.integers(0, 20, 50), [np.nan, np.nan]))
    v = np.append(random.integers(-2, 44, 29) / 2, np.nan).reshape(5, 6)
    check_eval("searchsorted(a, v)", np.searchsorted(a, v), a=a, v=v)
    check_eval("searchsorted(a, v, right=True)", np.searchsorted(a, v, "right"), a=a, v=v)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("[5, 6, 7][[0, 3]]", "index 3 at position 1 is out of range for length 3"),
        ("scatter([5, 6], [0], [0.5])", "0.5 does not fit"),
        ("gather([5, 6], [0.5])", "indices must be integers"),
        ("histogram([1], [2, 1])", "must not decrease"),
        ("histogram([1], 3, range=[1])", "[low, high]"),
        ("histogram([1], 3, 0)", "'high' is missing"),
    ],
)
def test_refusals(expression: str, cause: str) -> None:
    assert cause in refusal("eval", expression)
