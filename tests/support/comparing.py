"""Comparing the Python module with NumPy."""

import inspect
import re
from contextlib import AbstractContextManager
from typing import Any

import clave
import numpy as np
import pytest

# Of each element-wise function; the last parameter is `out`.
ARITY = {
    each.name: len(inspect.signature(getattr(clave, each.name)).parameters) - 1
    for each in clave._core.Operation.all()
    if each.kind == "elementwise"
}


def same(actual: Any, expected: Any) -> None:  # noqa: ANN401
    """An array with exactly these items, of this type and shape."""
    assert isinstance(actual, clave.Array)
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


def close(actual: Any, expected: Any) -> None:  # noqa: ANN401
    assert actual.shape == np.shape(expected)
    np.testing.assert_allclose(np.asarray(actual), expected, rtol=2e-5, atol=1e-5)


def refused(*parts: str, error: type[Exception] = clave.UsageError) -> AbstractContextManager[object]:
    """The message must have these parts, in order."""
    return pytest.raises(error, match="(?s)" + ".*".join(map(re.escape, parts)))


def floats(*shape: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, *shape]).uniform(0.25, 0.75, shape).astype(np.float32)


def ints(*shape: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, *shape]).integers(1, 8, shape, np.int32)
