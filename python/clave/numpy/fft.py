"""Fourier transforms, as in `numpy.fft`. They are pending, and the work before and after them fuses."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._device import Device
from .._errors import UsageError
from .._operands import is_integer
from .._types import ShapeLike, integers
from ._common import Output, array_of, as_type, axis_index, dtype_on, finish, floating
from ._fallback import defer_to_numpy

# fmt: off
__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift", "ihfft",
    "irfft", "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]
# fmt: on

Several: TypeAlias = Sequence[int] | None

_OPPOSITES = {None: "forward", "backward": "forward", "forward": "backward"}


def _transform(name: str, items: Array, lengths: Any, axes: Any, norm: str | None) -> Array:
    """A length of None is the default."""
    items, axes = floating(items), [axis_index(name, each, items.ndim) for each in axes]
    if len(lengths) != len(axes):
        raise UsageError(f"{name}: it needs one length for each axis, but got {len(lengths)} for {len(axes)}")
    if name == "rfft" and items.dtype.kind == "c":
        raise TypeError(f"rfft: it takes real items, not {items.dtype}")
    own = [items.shape[axis] for axis in axes]
    if name == "irfft" and axes:
        own[-1] = 2 * (own[-1] - 1)
    lengths = [usual if n is None else operator.index(n) for n, usual in zip(lengths, own, strict=True)]
    steps = [(name, lengths, axes)]
    if len(set(axes)) < len(axes):  # each turn is a transform of its own
        steps = [(name.replace("r", ""), [n], [axis]) for n, axis in zip(lengths[:-1], axes, strict=False)]
        last = (name, lengths[-1:], axes[-1:])
        steps = [*steps, last] if name == "irfft" else [last, *steps[::-1]]
    for step, own_lengths, own_axes in steps:
        items = getattr(clave, step)(items, own_lengths, own_axes, "backward" if norm is None else norm)
    return items


def _along_one(name: str, a: ArrayLike, n: int | None, axis: int, norm: str | None, out: Output) -> Array:
    return finish(name, _transform(name, array_of(a), [n], [axis], norm), out)


def _along_several(
    name: str, a: ArrayLike, s: Several, axes: Several, norm: str | None, out: Output
) -> Array:
    items = array_of(a)
    axes = range(-(items.ndim if s is None else len(s)), 0) if axes is None else integers(axes)
    lengths: list[Any] = [None] * len(axes) if s is None else list(s)
    for i, axis in zip(range(len(lengths)), axes, strict=False):
        lengths[i] = items.shape[axis_index(name, axis, items.ndim)] if lengths[i] == -1 else lengths[i]
    if not axes and not lengths and "r" not in name:
        return finish(name, +items, out)
    return finish(name, _transform(name, items, lengths, axes, norm), out)


def fft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Output = None
) -> Array:
    """The transform along an axis, whose items are cut or padded with zeros to `n`."""
    return _along_one("fft", a, n, axis, norm, out)


def ifft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Output = None
) -> Array:
    """The inverse of `fft`."""
    return _along_one("ifft", a, n, axis, norm, out)


def rfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Output = None
) -> Array:
    """The transform of real items, without the negative frequencies, which mirror the others."""
    return _along_one("rfft", a, n, axis, norm, out)


def irfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Output = None
) -> Array:
    """The inverse of `rfft`, with `n` items: by default an even number."""
    return _along_one("irfft", a, n, axis, norm, out)


def hfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Output = None
) -> Array:
    """The real transform of a Hermitian signal, from its first half."""
    return _along_one("irfft", array_of(a).conj(), n, axis, _OPPOSITES.get(norm, norm), out)


def ihfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Output = None
) -> Array:
    """The inverse of `hfft`."""
    return finish("ihfft", _along_one("rfft", a, n, axis, _OPPOSITES.get(norm, norm), None).conj(), out)


def fft2(
    a: ArrayLike, s: Several = None, axes: Several = (-2, -1), norm: str | None = None, out: Output = None
) -> Array:
    """`fft` along two axes, with the lengths `s`."""
    return _along_several("fft", a, s, axes, norm, out)


def fftn(
    a: ArrayLike, s: Several = None, axes: Several = None, norm: str | None = None, out: Output = None
) -> Array:
    """`fft` along several axes, by default all, with the lengths `s`."""
    return _along_several("fft", a, s, axes, norm, out)


def ifft2(
    a: ArrayLike, s: Several = None, axes: Several = (-2, -1), norm: str | None = None, out: Output = None
) -> Array:
    """`ifft` along two axes, with the lengths `s`."""
    return _along_several("ifft", a, s, axes, norm, out)


def ifftn(
    a: ArrayLike, s: Several = None, axes: Several = None, norm: str | None = None, out: Output = None
) -> Array:
    """`ifft` along several axes, by default all, with the lengths `s`."""
    return _along_several("ifft", a, s, axes, norm, out)


def rfft2(
    a: ArrayLike, s: Several = None, axes: Several = (-2, -1), norm: str | None = None, out: Output = None
) -> Array:
    """`rfft` along two axes, with the lengths `s`. The last is the real one."""
    return _along_several("rfft", a, s, axes, norm, out)


def rfftn(
    a: ArrayLike, s: Several = None, axes: Several = None, norm: str | None = None, out: Output = None
) -> Array:
    """`rfft` along several axes, by default all, with the lengths `s`. The last is the real one."""
    return _along_several("rfft", a, s, axes, norm, out)


def irfft2(
    a: ArrayLike, s: Several = None, axes: Several = (-2, -1), norm: str | None = None, out: Output = None
) -> Array:
    """`irfft` along two axes, with the lengths `s`. The last is the real one."""
    return _along_several("irfft", a, s, axes, norm, out)


def irfftn(
    a: ArrayLike, s: Several = None, axes: Several = None, norm: str | None = None, out: Output = None
) -> Array:
    """`irfft` along several axes, by default all, with the lengths `s`. The last is the real one."""
    return _along_several("irfft", a, s, axes, norm, out)


def _frequencies(name: str, n: int, d: Any, device: Device | None, dtype: DTypeLike | None) -> Array:
    if not is_integer(n) or n < 1:
        raise UsageError(f"{name}: n is a whole number from 1 up, not {n!r}")
    n = int(n)
    turns = clave.iota(n // 2 + 1 if name == "rfftfreq" else n, device=device)
    if name == "fftfreq":
        turns = clave.where(turns > (n - 1) // 2, turns - n, turns)
    return as_type(floating(turns) * (1.0 / (n * d)), dtype_on(turns.device, dtype))


def fftfreq(n: int, d: float = 1.0, device: Device | None = None, *, dtype: DTypeLike | None = None) -> Array:
    """The frequency of each of `fft`'s results, for `n` samples that are `d` apart."""
    return _frequencies("fftfreq", n, d, device, dtype)


def rfftfreq(
    n: int, d: float = 1.0, device: Device | None = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequency of each of `rfft`'s results, for `n` samples that are `d` apart."""
    return _frequencies("rfftfreq", n, d, device, dtype)


def _shifted(name: str, x: ArrayLike, axes: ShapeLike | None, sign: int) -> Array:
    items = array_of(x)
    own = [
        axis_index(name, each, items.ndim) for each in (range(items.ndim) if axes is None else integers(axes))
    ]
    return clave.roll(items, [sign * (items.shape[each] // 2) for each in own], own) if own else +items


def fftshift(x: ArrayLike, axes: ShapeLike | None = None) -> Array:
    """A copy with the frequency 0 in the middle of these axes, or of all."""
    return _shifted("fftshift", x, axes, 1)


def ifftshift(x: ArrayLike, axes: ShapeLike | None = None) -> Array:
    """The inverse of `fftshift`."""
    return _shifted("ifftshift", x, axes, -1)


defer_to_numpy(globals(), numpy.fft)
