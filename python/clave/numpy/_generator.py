"""NumPy's `Generator`, over the device's Philox."""

from __future__ import annotations

import math
from collections.abc import MutableSequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import clave

from .._array import Array
from .._device import Device
from .._errors import UsageError
from .._keys import Keys
from .._numpy import on_host, require_host_allowed
from .._operands import default_device
from .._types import NumpyType, ShapeLike, extents, kind_of
from ._checks import in_place, is_any, is_unreadable
from ._common import (
    array_of,
    axis_index,
    default_float,
    device_of,
    dtype_on,
    finish,
)
from ._fallback import on_device
from ._sampling import LARGEST_WORD, WORD, Sampler, Shape


def _shape_of(name: str, size: ShapeLike | None, *parameters: Any) -> Shape:
    shapes = [each.shape for each in parameters if isinstance(each, Array)]
    if size is None:
        return np.broadcast_shapes(*shapes) if shapes else ()
    shape = tuple(extents(size))
    if shapes and np.broadcast_shapes(shape, *shapes) != shape:
        raise UsageError(f"{name}: parameters of shapes {shapes} do not broadcast to size {shape}")
    return shape


def _real(name: str, value: Any) -> Any:
    """A Python number, or else an array where it lies."""
    if isinstance(value, int | float) and not isinstance(value, np.generic):
        return value * 1.0
    items = in_place(value)
    if kind_of(items.dtype) not in "biuf":
        raise TypeError(f"{name}: its parameters are real numbers, not {items.dtype}")
    if isinstance(items, Array):
        return items.astype(default_float(items.device))
    return items.astype(float) if items.ndim else float(items)


def _spread(name: str, parameter: str, value: Any) -> Any:
    spread = _real(name, value)
    is_negative = spread < 0
    if is_unreadable(is_negative):
        return clave.where(is_negative, math.nan, spread)
    if is_any(is_negative):
        raise UsageError(f"{name}: {parameter} must not be negative, but is {in_place(spread).min()}")
    return spread


def _whole(value: Any) -> Any:
    """A Python integer, or else an array of integers where it lies. Floats are cut, as in NumPy."""
    if isinstance(value, int) or (items := in_place(value)).dtype.kind == "O":
        return value + 0
    if not isinstance(items, Array) and items.ndim == 0:
        return int(items)
    return items if items.dtype.kind in "iu" else items.astype(np.int64)


def _chances(p: ArrayLike, length: int) -> Any:
    chances = in_place(p)
    if chances.shape != (length,):
        raise UsageError(f"choice: p must have shape ({length},), not {chances.shape}")
    dtype = chances.dtype if chances.dtype in (np.float16, np.float32) else np.float64
    chances = _real("choice", chances)
    slack = math.sqrt(max(np.finfo(dtype).eps, np.finfo(chances.dtype).eps))
    total = chances.sum()
    if is_any((chances.min() < 0) | ~(abs(total - 1) <= slack)):
        raise UsageError(
            f"choice: p must add up to 1 with no negative item, but has sum {total} and least {chances.min()}"
        )
    return chances


class Generator:
    """A stream of random arrays, from `default_rng`. Threads may share it.

    Draws are pending, so they fuse with the work that uses them. They have NumPy's distributions, but not its
    numbers. Parameters broadcast, and with no `size` plain numbers give a scalar.
    """

    def __init__(self, keys: Keys, device: Device | None = None) -> None:
        if not isinstance(keys, Keys):
            raise TypeError(f"Generator: make one with default_rng(seed), not from {keys!r:.80}")
        self._keys, self._device = keys, device

    def __repr__(self) -> str:
        return "Generator(Philox)"

    def __getattr__(self, name: str) -> Any:
        """NumPy's other distributions, which are drawn on the host from a seed of this stream's."""
        if name[0] == "_" or not callable(getattr(np.random.Generator, name, None)):
            raise AttributeError(f"a Generator has no attribute {name!r}")

        def draw(*given: Any, **options: Any) -> Any:
            require_host_allowed(f"numpy.random.{name}", "Clave has no such distribution")
            numpys = getattr(np.random.default_rng(self._keys.next()), name)
            return on_device(
                on_host(numpys, given, options), device_of(*given, *options.values()) or self._device
            )

        return draw

    def _sampler(self, *parameters: object) -> Sampler:
        return Sampler(self._keys, device_of(*parameters) or self._device or Device(default_device()))

    def _floats(self, name: str, source: str, size: ShapeLike | None, *given: Any) -> list[Any]:
        """A draw of the default float in the parameters' shape, and then those, ready for it."""
        sampler = self._sampler(*given)
        dtype, device = default_float(sampler.device), sampler.device
        ready = [clave.array(x, dtype, device=device) if isinstance(x, np.ndarray) else x for x in given]
        return [sampler.source(source, _shape_of(name, size, *ready), dtype), *ready]

    def _standard(
        self, name: str, source: str, size: ShapeLike | None, dtype: DTypeLike, out: Array | None
    ) -> Array:
        sampler = self._sampler(out)
        wanted = dtype_on(sampler.device, dtype)
        if wanted not in (np.float32, np.float64):
            raise TypeError(f"{name}: it gives float32 or float64, not {wanted}")
        shape = _shape_of(name, size) if size is not None or out is None else out.shape
        if out is not None and out.dtype != wanted:
            raise TypeError(f"{name}: out has type {out.dtype}, but dtype is {wanted}")
        if out is not None and out.shape != shape:
            raise UsageError(f"{name}: out has shape {out.shape}, but size is {shape}")
        return sampler.source(source, shape, wanted)

    def spawn(self, n_children: int) -> list[Generator]:
        """Generators that are independent of this one and of each other."""
        return [Generator(self._keys.child(), self._device) for _ in range(n_children)]

    def random(
        self, size: ShapeLike | None = None, dtype: DTypeLike = float, out: Array | None = None
    ) -> Array:
        """Floats from 0 to below 1."""
        return finish("random", self._standard("random", "random_uniform", size, dtype, out), out)

    def standard_normal(
        self, size: ShapeLike | None = None, dtype: DTypeLike = float, out: Array | None = None
    ) -> Array:
        """Normal numbers of mean 0 and variance 1."""
        name = "standard_normal"
        return finish(name, self._standard(name, "random_normal", size, dtype, out), out)

    def standard_exponential(
        self, size: ShapeLike | None = None, dtype: DTypeLike = float, *, out: Array | None = None
    ) -> Array:
        """Exponential numbers of mean 1."""
        name = "standard_exponential"
        return finish(name, -clave.log1p(-self._standard(name, "random_uniform", size, dtype, out)), out)

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: ShapeLike | None = None) -> Array:
        """Floats from `low` to below `high`."""
        start, end = _real("uniform", low), _real("uniform", high)
        width = _spread("uniform", "high - low", end - start)
        is_unbounded = (width == math.inf) | (width != width)
        if not is_unreadable(is_unbounded) and is_any(is_unbounded):
            raise OverflowError(f"uniform: high - low must be finite, not {in_place(width).max()}")
        fractions, start, end, width = self._floats("uniform", "random_uniform", size, start, end, width)
        drawn = start + width * fractions
        # Rounding can reach `high`, and in float32 often does.
        return finish("uniform", clave.where(drawn >= end, start, drawn))

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: ShapeLike | None = None) -> Array:
        """Normal numbers of mean `loc` and standard deviation `scale`."""
        given = _real("normal", loc), _spread("normal", "scale", scale)
        drawn, centre, spread = self._floats("normal", "random_normal", size, *given)
        return finish("normal", centre + spread * drawn)

    def lognormal(
        self, mean: ArrayLike = 0.0, sigma: ArrayLike = 1.0, size: ShapeLike | None = None
    ) -> Array:
        """Numbers whose logarithms are normal, with this mean and standard deviation."""
        given = _real("lognormal", mean), _spread("lognormal", "sigma", sigma)
        drawn, centre, spread = self._floats("lognormal", "random_normal", size, *given)
        return finish("lognormal", clave.exp(centre + spread * drawn))

    def exponential(self, scale: ArrayLike = 1.0, size: ShapeLike | None = None) -> Array:
        """Exponential numbers of mean `scale`."""
        name = "exponential"
        fractions, mean = self._floats(name, "random_uniform", size, _spread(name, "scale", scale))
        return finish(name, -mean * clave.log1p(-fractions))

    def integers(
        self,
        low: ArrayLike,
        high: ArrayLike | None = None,
        size: ShapeLike | None = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Array:
        """Integers from `low` to below `high`, or to it with `endpoint`. A lone `low` is the upper end."""
        wanted: NumpyType = np.dtype(dtype)
        if wanted.kind not in "biu":
            raise TypeError(f"integers: it gives integers or bools, not {wanted}")
        first, end = (0, _whole(low)) if high is None else (_whole(low), _whole(high))
        sampler = self._sampler(first, end)
        bounds = [
            clave.array(x, device=sampler.device) if isinstance(x, np.ndarray) else x for x in (first, end)
        ]
        shape = _shape_of("integers", size, *bounds)
        if 0 in shape:
            return clave.zeros(shape, wanted, device=sampler.device)

        least, most = (0, 1) if wanted.kind == "b" else (np.iinfo(wanted).min, np.iinfo(wanted).max)
        beyond = 0 if endpoint else 1
        # Each end is a Python integer here, so that it compares exactly.
        lowest = first if isinstance(first, int) else int(first.min())
        highest = (end if isinstance(end, int) else int(end.max())) - beyond
        if lowest < least or highest > most:
            raise UsageError(f"integers: {wanted} does not hold the numbers from {lowest} to {highest}")
        if is_any(first > end if endpoint else first >= end):
            raise UsageError(f"integers: there is no number from {first} to {'below ' * beyond}{end}")

        start, stop = (x & LARGEST_WORD if isinstance(x, int) else x.astype(WORD) for x in bounds)
        last = (stop - start - beyond) & LARGEST_WORD
        offsets = sampler.up_to(last, shape, highest - lowest < 2**32)
        return finish("integers", (offsets + start).astype(wanted))

    def choice(
        self,
        a: ArrayLike,
        size: ShapeLike | None = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Items of `a` along an axis, or of `arange(a)`, with the chances `p`.

        The order is always random, which `shuffle=False` allows. Strings and objects stay on the host.
        """
        items = in_place(a)
        if items.ndim == 0 and items.dtype.kind not in "iu":
            raise UsageError(f"choice: a is an array or an integer, not {a!r:.80}")
        length = items.shape[axis_index("choice", axis, items.ndim)] if items.ndim else int(items)
        shape, sampler = _shape_of("choice", size), self._sampler(items, p)
        count = math.prod(shape)
        if count and (length < 1 or (count > length and not replace)):
            raise UsageError(f"choice: it cannot take {count} of {length} items with replace={replace}")
        chances = None if p is None else _chances(p, length)
        if count == 0:
            positions = clave.zeros(shape, np.int64, device=sampler.device)
        elif chances is None:
            positions = (
                sampler.positions(length, shape) if replace else sampler.distinct_positions(length, count)
            )
        else:
            if not replace and (possible := int((chances > 0).sum())) < count:
                raise UsageError(f"choice: it cannot take {count} different items, as p allows {possible}")
            if not isinstance(chances, Array):
                chances = clave.array(chances, default_float(sampler.device), device=sampler.device)
            if replace:
                positions = sampler.weighted_positions(chances, shape)
            else:
                positions = sampler.distinct_weighted_positions(chances, count)
        positions = positions.reshape(shape)
        return _taken("choice", items, positions, axis) if items.ndim else finish("choice", positions)

    def permutation(self, x: ArrayLike, axis: int = 0) -> Any:
        """A copy of `x` in random order along an axis, or of `arange(x)`."""
        items = in_place(x)
        if items.ndim == 0 and items.dtype.kind in "iu":
            return self._sampler(items).order((max(int(items), 0),), axis_index("permutation", axis, 1))
        length = items.shape[axis_index("permutation", axis, items.ndim)]
        return _taken("permutation", items, self._sampler(items).order((length,)), axis)

    def permuted(self, x: ArrayLike, *, axis: int | None = None, out: Array | None = None) -> Array:
        """A copy with each line along an axis in a random order of its own, or with all items so."""
        sampler = self._sampler(x, out)
        items = array_of(x, sampler.device)
        if axis is None:
            return finish(
                "permuted", clave.take(items, sampler.order((items.size,)).reshape(items.shape)), out
            )
        axis, shuffled = axis_index("permuted", axis, items.ndim), +items
        clave.sort_by_key(sampler.words(items.shape), shuffled, axis)
        return finish("permuted", shuffled, out)

    def shuffle(self, x: Array | np.ndarray[Any, Any] | MutableSequence[Any], axis: int = 0) -> None:
        """Put an array or a list in random order along an axis, in place."""
        shape = x.shape if isinstance(x, Array | np.ndarray) else (len(x),)
        order = self._sampler(x).order((shape[axis_index("shuffle", axis, len(shape))],))
        if isinstance(x, Array):
            x[...] = clave.take(x, order, axis)
        elif isinstance(x, np.ndarray):
            x[...] = x.take(np.asarray(order), axis)
        else:
            for i, item in enumerate([x[k] for k in np.asarray(order).tolist()]):
                x[i] = item


def _taken(name: str, items: Any, positions: Array, axis: int) -> Any:
    if isinstance(items, np.ndarray) and items.dtype.kind in "OSUTMm":
        return items.take(np.asarray(positions), axis)
    return finish(name, clave.take(array_of(items, positions.device), positions, axis))
