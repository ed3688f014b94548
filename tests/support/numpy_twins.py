"""Running one piece of code under NumPy and under `clave.numpy`."""

import warnings
from collections.abc import Callable
from typing import Any

import clave
import clave.numpy
import numpy as np

HAS_DOUBLES = clave.Device.best().info.has_double
_TOLERANCES = {2: 2e-3, 4: 2e-5, 8: 1e-12}  # by the bytes of a float


def on_device(dtype: np.dtype) -> np.dtype:
    """The type that stands in for it."""
    return dtype if HAS_DOUBLES else np.dtype({"d": "f", "D": "F"}.get(dtype.char, dtype))


def compare(got: Any, wanted: Any, scale: float = 1) -> None:  # noqa: ANN401
    """The same structure, types and shapes; exact integers; floats within `scale` times a tolerance."""
    if isinstance(wanted, tuple | list):
        assert isinstance(got, tuple if isinstance(wanted, tuple) else list)
        for pair in zip(got, wanted, strict=True):
            compare(*pair, scale)
    elif not isinstance(wanted, np.ndarray | np.generic):
        assert got == wanted
    elif isinstance(got, np.generic):  # of plain numbers alone
        np.testing.assert_allclose(got, wanted, 1e-15, strict=True)
    else:
        assert type(got) is clave.Array
        assert (got.dtype, got.shape) == (on_device(wanted.dtype), wanted.shape)
        if wanted.dtype.kind in "fc":
            tolerance = scale * _TOLERANCES[np.finfo(got.dtype).bits // 8]
            np.testing.assert_allclose(np.asarray(got), np.asarray(wanted, got.dtype), tolerance, tolerance)
        else:
            np.testing.assert_array_equal(np.asarray(got), wanted)


def agrees(code: Callable[..., Any], *host: np.ndarray, scale: float = 1) -> None:
    """`code(np, *arrays)` gives the same results, and leaves the same items. A `scale` of 0 means exactly."""
    twins, copies = [clave.numpy.asarray(each) for each in host], [each.copy() for each in host]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compare((code(clave.numpy, *twins), twins), (code(np, *copies), copies), scale)


def cases(text: str) -> list[str]:
    """Expressions, apart by semicolons or lines."""
    return [each.strip() for line in text.splitlines() for each in line.split(";") if each.strip()]
