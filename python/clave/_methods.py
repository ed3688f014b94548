"""The methods of NumPy's arrays, each of which is a function of `clave.numpy`."""

from __future__ import annotations

import functools
import importlib
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ._errors import UsageError

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


@functools.cache
def namespace() -> Any:
    """`clave.numpy`, which builds on the array, and which many programs never need."""
    return importlib.import_module("clave.numpy")


def _method(name: str) -> Callable[..., Any]:
    def method(self: object, *given: Any, **named: Any) -> Any:
        return getattr(namespace(), name)(self, *given, **named)

    method.__name__, method.__qualname__ = name, f"Array.{name}"
    method.__doc__ = f"`clave.numpy.{name}` of this array."
    return method


def _comparison(name: str) -> Callable[[Any, Any], Any]:
    return lambda flat, other: getattr(operator, name)(
        flat[:], other[:] if isinstance(other, Flat) else other
    )


class Flat:
    """An array's `flat`: its items in row-major order, to read and to assign by position."""

    def __init__(self, array: Any) -> None:
        self.base = array
        self.index = 0

    def __len__(self) -> int:
        return int(self.base.size)

    def __iter__(self) -> Iterator[Any]:
        if self.index == 0 and self.base.flags.c_contiguous:  # whose items share their transfers
            for item in self.base.ravel():
                self.index += 1
                yield item
        while self.index < len(self):
            yield next(self)

    def __next__(self) -> Any:
        if self.index == len(self):
            raise StopIteration
        self.index += 1
        return self.base[tuple(map(int, np.unravel_index(self.index - 1, self.base.shape)))]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.base.__array__(dtype, copy).ravel()

    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_comparison, ("eq", "ne", "lt", "le", "gt", "ge"))

    def __getitem__(self, key: object) -> Any:
        picked = self.base.ravel()[key]
        return picked if picked.ndim == 0 else +picked

    def __setitem__(self, key: object, value: object) -> None:
        self.base.put(namespace().arange(len(self), device=self.base.device)[key], value)


class NumpyMethods:
    """What an array has of `numpy.ndarray`, beyond what it needs by itself."""

    __slots__ = ()

    all = _method("all")
    any = _method("any")
    argmax = _method("argmax")
    argmin = _method("argmin")
    argpartition = _method("argpartition")
    argsort = _method("argsort")
    choose = _method("choose")
    clip = _method("clip")
    conjugate = _method("conjugate")
    cumprod = _method("cumprod")
    cumsum = _method("cumsum")
    diagonal = _method("diagonal")
    dot = _method("dot")
    max = _method("max")
    mean = _method("mean")
    min = _method("min")
    nonzero = _method("nonzero")
    prod = _method("prod")
    put = _method("put")
    ravel = _method("ravel")
    repeat = _method("repeat")
    round = _method("round")
    searchsorted = _method("searchsorted")
    squeeze = _method("squeeze")
    std = _method("std")
    sum = _method("sum")
    swapaxes = _method("swapaxes")
    take = _method("take")
    trace = _method("trace")
    var = _method("var")

    def copy(self: Any, order: str = "C") -> Any:
        """A copy, which takes no memory until it or this array is written."""
        return +self if self._is_scalar else namespace().copy(self, order)

    def flatten(self, order: str = "C") -> Any:
        """A copy of the items as a vector."""
        return +namespace().ravel(self, order)

    def compress(self, condition: Any, axis: int | None = None, out: Any = None) -> Any:
        """`clave.numpy.compress` of this array."""
        return namespace().compress(condition, self, axis, out)

    def fill(self: Any, value: Any) -> None:
        """Set every item to one value."""
        if namespace().ndim(value) != 0:
            raise UsageError(f"fill takes one value, not shape {namespace().shape(value)}")
        self[...] = namespace().full((), value, self.dtype, device=self.device)

    def sort(self: Any, axis: int = -1, kind: str | None = None, order: None = None, **named: Any) -> None:
        """Sort in place."""
        self[...] = namespace().sort(self, int(axis), kind, order, **named)

    def partition(self: Any, kth: Any, axis: int = -1, kind: str = "introselect", order: None = None) -> None:
        """`clave.numpy.partition`, in place."""
        self[...] = namespace().partition(self, kth, int(axis), kind, order)

    @property
    def mT(self) -> Any:
        """A view with the last two axes swapped."""
        return namespace().matrix_transpose(self)

    @property
    def flat(self) -> Any:
        """The items in row-major order, to iterate, and to read and assign by position."""
        return Flat(self)

    @flat.setter
    def flat(self, value: object) -> None:
        Flat(self)[:] = value

    def __divmod__(self, other: Any) -> Any:
        return namespace().divmod(self, other)

    def __rdivmod__(self, other: Any) -> Any:
        return namespace().divmod(other, self)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        if api_version is not None and api_version not in API_VERSIONS:
            raise UsageError(f"api_version is one of {', '.join(API_VERSIONS)}, not {api_version!r}")
        return namespace()
