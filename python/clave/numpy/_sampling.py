"""Random numbers, whole numbers and orders, as compositions over Philox's bits."""

from __future__ import annotations

from typing import Any

import numpy as np

import clave

from .. import _core
from .._array import Array, holding
from .._device import Device
from .._keys import Keys
from .._operands import OPERATIONS
from .._types import NumpyType, core_type
from ._common import default_float

Shape = tuple[int, ...]

WORD = np.dtype(np.uint64)
LARGEST_WORD = 2**64 - 1
_HALF_WORD = 2**32 - 1


def _high_product(a: Array, b: Any) -> Array:
    """The upper 64 bits of a product of words."""
    a_low, a_high, b_low, b_high = a & _HALF_WORD, a >> 32, b & _HALF_WORD, b >> 32
    middle = a_high * b_low + (a_low * b_low >> 32)
    result: Array = a_high * b_high + (middle >> 32) + ((a_low * b_high + (middle & _HALF_WORD)) >> 32)
    return result


class Sampler:
    """Draws on one device. Each array has a key of its own."""

    __slots__ = ("device", "keys")

    def __init__(self, keys: Keys, device: Device) -> None:
        self.keys, self.device = keys, device

    def source(self, name: str, shape: Shape, dtype: NumpyType) -> Array:
        extents = _core.List([len(shape)], list(shape))
        call = OPERATIONS[name].call
        return holding(call(extents, self.keys.next(), core_type(dtype), device=self.device._handle))

    def words(self, shape: Shape) -> Array:
        return self.source("random_uniform", shape, WORD)

    def up_to(self, last: Any, shape: Shape, is_narrow: bool) -> Array:
        """Words from 0 to `last`, which is under 2^32 if `is_narrow`.

        Rejection would need a loop. So a random fraction is scaled instead, with at least 32 bits more than
        the range has, which leaves each value's chance within 2^-32 of its share.
        """
        upper, count = self.words(shape), (last + 1) & LARGEST_WORD
        if is_narrow:
            result: Array = ((upper >> 32) * count + ((upper & _HALF_WORD) * count >> 32)) >> 32
            return result
        product = upper * count
        carry = product + _high_product(self.words(shape), count) < product
        if not isinstance(count, Array):
            return upper if count == 0 else _high_product(upper, count) + carry
        return clave.where(count == 0, upper, _high_product(upper, count) + carry)

    def positions(self, length: int, shape: Shape) -> Array:
        return self.up_to(length - 1, shape, length <= 2**32).astype(np.int64)

    def order(self, shape: Shape, axis: int = 0) -> Array:
        """A permutation for each line. Two keys tie, and so keep their order, once in 2^64."""
        return clave.argsort(self.words(shape), axis)

    def distinct_positions(self, length: int, count: int) -> Array:
        if length < 64 * count + 1024:
            return clave.top_k(self.words((length,)), count)[1]
        # Too few to visit every position: these are the first draws that repeat no earlier one. Under one in
        # 64 does, so the spare ones run out less than once in 10^30.
        drawn = self.positions(length, (count + count // 8 + 64,))
        order = clave.argsort(drawn)
        ascending = clave.take(drawn, order)
        is_repeat = clave.pad(ascending[1:] == ascending[:-1], (1, 0))
        firsts = clave.top_k(clave.where(is_repeat, drawn.size, order), count, largest=False)[1]
        return clave.take(ascending, firsts)

    def weighted_positions(self, chances: Array, shape: Shape) -> Array:
        # Sums of floats would lose small chances, and their rounding could give one to an item that has none.
        bounds = clave.inclusive_scan((chances * 2.0**62).astype(WORD))
        return clave.searchsorted(bounds, _high_product(self.words(shape), bounds[-1, ...]), "right")

    def distinct_weighted_positions(self, chances: Array, count: int) -> Array:
        """The first to arrive after exponential waits at these rates (Efraimidis and Spirakis, 2006)."""
        real = default_float(self.device)
        # The shortest waits decide, so the fractions keep all their digits near 0.
        fractions = (self.words(chances.shape).astype(real) + 0.5) * 2.0**-64
        waits = -clave.log1p(-clave.minimum(fractions, 1 - float(np.finfo(real).epsneg)))
        return clave.top_k(clave.log(waits) - clave.log(chances.astype(real)), count, largest=False)[1]
