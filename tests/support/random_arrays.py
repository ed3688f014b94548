"""Random arrays that are the same in NumPy and on a device, however they lie there."""

import os
from typing import Any

import clave
import numpy as np
from programs import THOROUGH

ROUNDS = int(os.environ.get("CLAVE_PROPERTY_ROUNDS", 20 if THOROUGH else 1))


def random_shape(rng: np.random.Generator, least_rank: int = 0, most_rank: int = 3) -> tuple[int, ...]:
    """Mostly short axes, but at times an empty one, or one that holds a few vectors."""
    rank = rng.integers(least_rank, most_rank + 1)
    extents = rng.choice([0, 1, 2, 3, 5, 8, 37, 64], rank, p=[0.04, 0.12, 0.14, 0.2, 0.15, 0.15, 0.1, 0.1])
    return tuple(map(int, extents))


def random_items(rng: np.random.Generator, shape: tuple[int, ...], dtype: Any) -> Any:  # noqa: ANN401
    """Small whole numbers, whose sums are exact in any order."""
    dtype = np.dtype(dtype)
    if dtype.names:
        return rng.integers(0, 100, (*shape, dtype.itemsize), np.uint8).view(dtype).reshape(shape)
    items = rng.integers(0, 2 if dtype == np.bool_ else 100, shape)
    return np.asarray(items + 1j * rng.integers(0, 100, shape) if dtype.kind == "c" else items).astype(dtype)


def strided_copy(rng: np.random.Generator, host: Any) -> clave.Array:  # noqa: ANN401
    """A view with gaps, an offset, reversed axes, and its axes in any order."""
    order, steps = rng.permutation(host.ndim), rng.choice([1, 1, 2, -1], host.ndim)
    key = tuple(slice(1, None, step) if step > 0 else slice(None, 0, step) for step in steps)
    wider = np.zeros(
        [1 + host.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)], host.dtype
    )
    wider[(*key, ...)] = host.transpose(order)
    return clave.array(wider)[(*key, ...)].transpose(np.argsort(order).tolist())


def on_device(rng: np.random.Generator, host: Any) -> clave.Array:  # noqa: ANN401
    """Stored, a view, or pending."""
    form = rng.integers(4)
    array = strided_copy(rng, host) if form % 2 else clave.array(host)
    return clave.maximum(array, array) if form > 1 and not host.dtype.names else array


def assert_same(got: object, wanted: object, note: object = "") -> None:
    np.testing.assert_array_equal(np.asarray(got), np.asarray(wanted), str(note), strict=True)


def kernel_count(*arrays: clave.Array) -> int:
    return clave.explain(*arrays).count("kernel ")
