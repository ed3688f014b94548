"""Arrays of rank 0 that stand for NumPy's scalars, and so print, hash and rebind under `+=` as those do.

A reduction or an item of an array is read-only too. The result of arithmetic is not, since code for the Array
API assigns to whatever it computes, and cannot tell that a foreign array is read-only.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import UsageError
from ._operands import OnDevice

S = TypeVar("S", bound="ScalarLike")

_ITEMS_FETCHED_AT_ONCE = 1 << 14


class ScalarLike(OnDevice):
    """What an array of one item converts to."""

    __slots__ = ("_fetch",)
    _fetch: Callable[[], Any]  # gives a read-only scalar's item with no transfer of its own

    def _host_item(self) -> Any:
        """The only item, as NumPy's scalar. The core calls this too."""
        if (fetch := getattr(self, "_fetch", None)) is not None:
            return fetch()
        if any(extent != 1 for extent in self._value.shape):
            shape = tuple(self._value.shape)
            raise UsageError(
                f"shape {shape} has {np.prod(shape)} items, not one; index it, or use any or all"
            )
        return np.asarray(self).reshape(())[()]

    def __bool__(self) -> bool:
        return bool(self._host_item())

    def __int__(self) -> int:
        return int(self._host_item().item())

    def __float__(self) -> float:
        return float(self._host_item().item())

    def __complex__(self) -> complex:
        return complex(self._host_item().item())

    def __index__(self) -> int:
        if self._value.shape or "int" not in self._value.dtype.scalar:
            raise TypeError(
                f"an index is one integer, not {self._value.dtype.scalar} of shape {tuple(self._value.shape)}"
            )
        return int(self)

    def is_integer(self) -> bool:
        """Whether the only item is a whole number."""
        return float(self).is_integer()

    def _rational(self) -> int:
        if self._value.shape or "int" not in self._value.dtype.scalar:
            raise AttributeError("only one integer has a numerator and a denominator")
        return int(self)

    @property
    def numerator(self) -> int:
        """An integer's value, for `fractions`."""
        return self._rational().numerator

    @property
    def denominator(self) -> int:
        """1, for an integer."""
        return self._rational().denominator

    def __trunc__(self) -> int:
        return int(self)


def frozen(kind: type[S], view: _core.View, fetch: Callable[[], Any] | None = None) -> S:
    """A scalar that nothing can change. Nothing else may write the view's item."""
    scalar = object.__new__(kind)
    scalar._value, scalar._is_scalar = view.read_only(), True
    if fetch is not None:
        scalar._fetch = fetch
    return scalar


def items_of(vector: Any, pick: Callable[[_core.View, int], _core.View]) -> Iterator[Any]:
    """A vector's scalars. Those that the host reads share a transfer, for as long as nothing writes it."""
    writes = vector._value.write_count
    for first in range(0, len(vector), _ITEMS_FETCHED_AT_ONCE):
        block = +vector[first : first + _ITEMS_FETCHED_AT_ONCE]
        on_host = functools.cache(block.__array__)
        for i in range(len(block)):
            if vector._value.write_count == writes:
                yield frozen(type(vector), pick(block._value, i), functools.partial(_item, on_host, i))
            else:
                yield vector[first + i]


def _item(on_host: Callable[[], NDArray[Any]], index: int) -> Any:
    return on_host()[index]
