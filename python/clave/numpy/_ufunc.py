"""Element-wise functions with the options and methods of NumPy's ufuncs."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._errors import ForeignOperand
from .._methods import namespace
from .._operands import OPERATIONS, with_shortcut
from .._types import NumpyType, kind_of
from . import _folds
from ._common import (
    Axes,
    Output,
    array_of,
    arrays,
    as_type,
    asarray_as,
    device_of,
    dtype_on,
    finish,
    is_python_number,
    operands,
    require_cast,
    stand_in,
    unsupported,
)
from ._fallback import answer_of_numpy
from ._shapes import broadcast_to

__all__ = ["ufunc"]

T = TypeVar("T")


def _declined(*given: object) -> None:
    return None


def _only(out: Any) -> Any:
    """NumPy passes a tuple of outputs."""
    return out[0] if type(out) is tuple and len(out) == 1 else out


def _for_resolving(operand: Any) -> Any:
    """Python's numbers go by their classes, but for bools."""
    return (
        operand.__class__
        if is_python_number(operand) and operand.__class__ is not bool
        else numpy.dtype(getattr(operand, "dtype", bool))
    )


class ufunc:
    """An element-wise function. It takes `out`, `where` and `dtype`, and its result is pending."""

    nin: int
    nout = 1

    def __init__(self, name: str, operation: str | Callable[..., Array], summary: str = "") -> None:
        """The operation is the registry's, or a composition whose operands get NumPy's types first."""
        self.__name__ = name
        self._on_host: Any = getattr(numpy, name)
        self.identity = self._on_host.identity
        self._is_composed = not isinstance(operation, str)
        self._quick: Callable[..., Array | None] = _declined
        if isinstance(operation, str):
            self._quick, summary = with_shortcut(operation, _declined), OPERATIONS[operation].summary
            operation = getattr(clave, operation)
        self._operation: Any = operation
        self.__doc__ = f"{summary}\n\nIt takes `out`, `where` and `dtype` as NumPy's does."

    def __repr__(self) -> str:
        return f"<ufunc '{self.__name__}'>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.__name__,)

    def _loop(self, given: list[Any], dtype: NumpyType | None, casting: str) -> list[NumpyType]:
        """The types that NumPy would compute in, and then that of its result."""
        own = [_for_resolving(each) for each in given]
        fixed = {} if dtype is None else {"signature": (*[None] * self.nin, dtype)}
        loop = self._on_host.resolve_dtypes((*own, None), casting=casting, **fixed)
        device = device_of(*given)
        has_halves = any(each == numpy.float16 for each in (*own, dtype) if isinstance(each, numpy.dtype))
        wider = {} if has_halves else {numpy.dtype("float16"): numpy.dtype("float32")}
        return [
            each if dtype is not None and each == dtype else stand_in(device, wider.get(each, each))
            for each in loop
        ]

    def _computed(self, given: list[Any], dtype: DTypeLike | None, casting: str) -> Array:
        if dtype is None and casting in ("same_kind", "unsafe") and not self._is_composed:
            result: Array = self._operation(*given)
            return result
        device = device_of(*given)
        *inputs, output = self._loop(given, None if dtype is None else dtype_on(device, dtype), casting)
        typed = (asarray_as(each, device, own) for each, own in zip(given, inputs, strict=True))
        return as_type(self._operation(*typed), output)

    def _or_numpys(self, method: str, own: Callable[[], T], *given: Any, **options: Any) -> T:
        """The device's answer, or else NumPy's for the arguments that are not the defaults."""
        try:
            return own()
        except ForeignOperand as error:
            named = {key: x for key, x in options.items() if x is not None and x is not (key == "where")}
            function = getattr(self._on_host, method) if method else self._on_host
            return cast(T, answer_of_numpy(function, given, named, error))

    def _call(
        self, given: Any, out: Any, where: Any, dtype: DTypeLike | None, options: dict[str, Any]
    ) -> Array:
        own = functools.partial(self._on_device, given, out, where, dtype, dict(options))
        return self._or_numpys("", own, *given, out=out, where=where, dtype=dtype, **options)

    def _on_device(
        self, given: Any, out: Any, where: Any, dtype: DTypeLike | None, options: dict[str, Any]
    ) -> Array:
        casting = options.pop("casting", "same_kind")
        options.pop("subok", None)  # there are no subclasses to keep
        if options.get("order") in ("C", "K"):
            del options["order"]
        for name, value in options.items():
            raise unsupported(self.__name__, name, value)
        out = _only(out)
        if (
            out is None
            and where is True
            and all(is_python_number(x) or isinstance(x, numpy.number) for x in given)
        ):
            with numpy.errstate(all="ignore"):  # a constant, such as sqrt(2), suits any device
                named = {} if dtype is None else {"dtype": dtype_on(None, dtype), "casting": casting}
                return self._on_host(*given, **named)  # type: ignore[no-any-return]
        given = operands(*given, device=device_of(out, where))
        is_plain = where is True and dtype is None and casting == "same_kind" and not self._is_composed
        if is_plain and isinstance(out, Array) and kind_of(out.dtype) != "u":
            self._operation(*given, out=out)  # which works in place, since nothing here holds the result
            return out
        result = self._computed(given, dtype, casting)
        if where is not True:
            result = self._masked(result, array_of(where, result.device), out, casting)
        if out is None:
            result._is_scalar = result.ndim == 0
            return result
        return finish(self.__name__, broadcast_to(result, numpy.shape(out)), out, casting)

    def _masked(self, result: Array, mask: Array, out: Any, casting: str) -> Array:
        if mask.dtype != bool:
            raise TypeError(f"{self.__name__}: where is an array of bools, not of {mask.dtype}")
        if out is None:  # the other items may be anything
            return clave.where(mask, result, result)
        kept = array_of(out, result.device)
        require_cast(self.__name__, result.dtype, kept.dtype, casting)
        return clave.where(mask, as_type(result, kept.dtype), kept)


def _named(name: str) -> Any:
    return getattr(namespace(), name)


class Unary(ufunc):
    nin = 1

    def __call__(
        self,
        x: ArrayLike,
        /,
        out: Output = None,
        *,
        where: ArrayLike = True,
        dtype: DTypeLike | None = None,
        **options: Any,
    ) -> Array:
        is_plain = out is None and where is True and dtype is None and not options
        if is_plain and (result := self._quick(x)) is not None:
            return result
        return self._call((x,), out, where, dtype, options)

    def at(self, a: Array, indices: Any, /) -> None:
        """Apply it in place to `a[indices]`, as often as an item is named."""
        self._or_numpys("at", lambda: _folds.at(self, a, indices, ()), a, indices)


class Binary(ufunc):
    nin = 2

    def __call__(
        self,
        x1: ArrayLike,
        x2: ArrayLike,
        /,
        out: Output = None,
        *,
        where: ArrayLike = True,
        dtype: DTypeLike | None = None,
        **options: Any,
    ) -> Array:
        is_plain = out is None and where is True and dtype is None and not options
        if is_plain and (result := self._quick(x1, x2)) is not None:
            return result
        return self._call((x1, x2), out, where, dtype, options)

    def reduce(
        self,
        array: ArrayLike,
        axis: Axes = 0,
        dtype: DTypeLike | None = None,
        out: Output = None,
        keepdims: bool = False,
        initial: ArrayLike | None = None,
        where: ArrayLike = True,
    ) -> Array:
        """Combine the items along some axes, or with `axis=None` all of them."""
        own = functools.partial(_folds.reduce, self, array, axis, dtype, _only(out), keepdims, initial, where)
        return self._or_numpys(
            "reduce", own, array, axis, dtype, out=out, keepdims=keepdims, initial=initial, where=where
        )

    def accumulate(
        self, array: ArrayLike, axis: int = 0, dtype: DTypeLike | None = None, out: Output = None
    ) -> Array:
        """Each item combined with all those before it along an axis."""
        own = functools.partial(_folds.accumulate, self, array, axis, dtype, _only(out))
        return self._or_numpys("accumulate", own, array, axis, dtype, out=out)

    def outer(self, A: ArrayLike, B: ArrayLike, /, **options: Any) -> Array:
        """Apply it to every pair. The result has the axes of `A`, and then those of `B`."""
        first, second = arrays(*(x if isinstance(x, Array) else numpy.asarray(x) for x in (A, B)))
        return self(first.reshape(first.shape + (1,) * second.ndim), second, **options)

    def at(self, a: Array, indices: Any, b: ArrayLike, /) -> None:
        """Combine `a[indices]` with `b` in place, as often as an item is named."""
        self._or_numpys("at", lambda: _folds.at(self, a, indices, (b,)), a, indices, b)
