"""Random arrays, as in `numpy.random`: `default_rng`, and the older functions that share one generator."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._device import Device
from .._errors import UsageError
from .._keys import Keys
from .._types import ShapeLike
from ._checks import in_place
from ._generator import Generator

# fmt: off
__all__ = [
    "Generator", "choice", "default_rng", "exponential", "lognormal", "normal", "permutation", "rand",
    "randint", "randn", "random", "random_sample", "seed", "shuffle", "standard_exponential",
    "standard_normal", "uniform",
]
# fmt: on


def _word_of(name: str, seed: Any) -> int | None:
    """Any seed that NumPy takes, as 64 bits."""
    if seed is None:
        return None
    if isinstance(seed, int) and seed < 2**64:
        if seed < 0:
            raise UsageError(f"{name}: a seed is a whole number from 0 up, not {seed}")
        return seed
    if isinstance(seed, np.integer) or (isinstance(seed, Array) and seed.ndim == 0):
        return _word_of(name, seed.item())
    entropy = np.asarray(seed) if isinstance(seed, Array) else seed
    return int(np.random.default_rng(entropy).integers(2**64, dtype=np.uint64))


def default_rng(seed: Any = None, *, device: Device | None = None) -> Generator:
    """A generator from an integer, several, a `SeedSequence`, or else the system's entropy.

    It draws on the device of its parameters, or else on `device`. A `Generator` is given back as it is.
    """
    if not isinstance(seed, Generator):
        return Generator(Keys(_word_of("default_rng", seed)), device)
    return seed if device is None else Generator(seed._keys, device)


_shared = default_rng()

exponential = _shared.exponential
lognormal = _shared.lognormal
normal = _shared.normal
permutation = _shared.permutation
random = random_sample = _shared.random
shuffle = _shared.shuffle
standard_exponential = _shared.standard_exponential
standard_normal = _shared.standard_normal
choice = _shared.choice


def seed(seed: Any = None) -> None:
    """Start the shared generator again from this seed."""
    _shared._keys.restart(_word_of("seed", seed))


def rand(*shape: int) -> Array:
    """Floats from 0 to below 1, with the extents one by one."""
    return _shared.random(shape)


def randn(*shape: int) -> Array:
    """Normal numbers of mean 0 and variance 1, with the extents one by one."""
    return _shared.standard_normal(shape)


def randint(
    low: ArrayLike, high: ArrayLike | None = None, size: ShapeLike | None = None, dtype: DTypeLike = int
) -> Array:
    """Integers from `low` to below `high`. With no `high`, from 0 to below `low`."""
    return _shared.integers(low, high, size, dtype)


def uniform(low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: ShapeLike | None = None) -> Array:
    """Floats between `low` and `high`, which may come in either order."""
    if isinstance(low, int | float) and isinstance(high, int | float):
        return _shared.uniform(high, low, size) if high < low else _shared.uniform(low, high, size)
    ends = in_place(low), in_place(high)
    space: Any = clave if any(isinstance(each, Array) for each in ends) else np
    return _shared.uniform(space.minimum(low, high), space.maximum(low, high), size)


def __getattr__(name: str) -> Any:
    """NumPy's other distributions, from the shared generator."""
    if name[0] == "_" or not hasattr(np.random.Generator, name) or not hasattr(np.random.RandomState, name):
        raise AttributeError(f"module 'clave.numpy.random' has no attribute {name!r}; see default_rng")
    return getattr(_shared, name)
