"""Random calls that `clave.numpy` must answer, or refuse, as NumPy does."""

import warnings
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import clave.numpy
import numpy as np
import pytest
from numpy_twins import compare, on_device
from random_arrays import ROUNDS, assert_same, random_shape, strided_copy

REAL = "f8 f4 f2 i8 i4 i1 u1 u8 ?"
NUMBERS = REAL + " c8 c16"
_ERRORS = (ValueError, TypeError, IndexError, ZeroDivisionError)


class Case:
    """The random choices of one call."""

    def __init__(self, *seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def pick(self, *choices: object) -> Any:  # noqa: ANN401
        return choices[self.rng.integers(len(choices))]

    def flag(self) -> bool:
        return bool(self.rng.integers(2))

    def shape(self, least_rank: int = 0, most_rank: int = 3) -> tuple[int, ...]:
        return tuple(min(extent, 19) for extent in random_shape(self.rng, least_rank, most_rank))

    def axis(self, rank: int) -> int:
        return int(self.rng.integers(-rank, max(rank, 1)))

    def axes(self, rank: int) -> int | tuple[int, ...] | None:
        several = tuple(self.rng.permutation(rank)[: self.rng.integers(1, rank + 2)].tolist())
        return self.pick(None, self.axis(rank), several) if rank else None  # type: ignore[no-any-return]

    def items(self, shape: tuple[int, ...] | int, types: str = NUMBERS, *special: float) -> np.ndarray:
        """Of one of the types. Floats are small eighths, so that their sums are exact in any order."""
        dtype = on_device(np.dtype(self.pick(*types.split())))
        parts = self.rng.integers(0 if dtype.kind == "u" else -16, 17, (2, *np.empty(shape).shape))
        if dtype.kind not in "fc":
            return np.array(parts[0] > 0 if dtype.kind == "b" else parts[0], dtype)
        items = np.array((parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]) / 8, dtype)
        if special:
            places = self.rng.random(items.shape) < self.pick(0, 0.1, 0.1, 0.7)
            items[places] = self.rng.choice(special, places.sum())
        return items

    def check(self, code: Callable[..., Any], *host: np.ndarray, scale: float = 1) -> None:
        """`code(np, *arrays)` with arrays that are stored, views, pending or on the host. None is changed."""
        forms = (clave.array, lambda x: strided_copy(self.rng, x), lambda x: +clave.array(x), np.copy)
        twins = [self.pick(*forms)(each) for each in host]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                wanted = code(np, *host)
            except _ERRORS:
                with pytest.raises(_ERRORS):
                    code(clave.numpy, *twins)
                return
            got = code(clave.numpy, *twins)
        compare(got, wanted, scale)
        for twin, each in zip(twins, host, strict=True):
            assert_same(twin, each)


def cases(name: str, count: int = 2) -> Iterator[Case]:
    """So many for each round. Those of different names differ."""
    return (Case(zlib.crc32(name.encode()), i) for i in range(count * ROUNDS))
