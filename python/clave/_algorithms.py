"""Scans, selections and sorts."""

from numpy.typing import ArrayLike

from . import _core, _reductions
from ._array import Array, holding, owning, result, target
from ._elementwise import Function
from ._errors import UsageError
from ._operands import expressions, written
from ._reductions import Reduction, combiner


def _scan(
    values: ArrayLike,
    exclusive: bool,
    combine: Reduction | Function | None,
    segments: ArrayLike | None,
    initial: ArrayLike | None,
    out: Array | None,
) -> Array:
    present = iter(expressions(values, *(x for x in (segments, initial) if x is not None), near=out))
    items = next(present)
    heads, start = (None if x is None else next(present) for x in (segments, initial))
    how = None if combine is None else combiner(combine)
    return result(_core.scan(items, exclusive, how, heads, start, target(out)), out)


def inclusive_scan(
    values: ArrayLike,
    combine: Reduction | Function | None = None,
    *,
    segments: ArrayLike | None = None,
    out: Array | None = None,
) -> Array:
    """Item i combines items 0 to i, in row-major order, by `sum`, `prod`, `min`, `max` or a `Function`.

    The default is `sum`, but bools have none. It starts again wherever `segments` is not zero. The result has
    rank 1, and the type of `out` or of the values; integers under 32 bits add up in 64.
    """
    return _scan(values, False, combine, segments, None, out)


def exclusive_scan(
    values: ArrayLike,
    combine: Reduction | Function | None = None,
    *,
    segments: ArrayLike | None = None,
    initial: ArrayLike | None = None,
    out: Array | None = None,
) -> Array:
    """As `inclusive_scan`, but item i combines `initial`, by default the identity, and the items before i."""
    return _scan(values, True, combine, segments, initial, out)


def _filled(view: _core.View, out: Array | None) -> Array:
    return owning(view) if out is None else holding(out._value.alias(view))


def compress(mask: ArrayLike, values: ArrayLike, *, out: Array | None = None) -> Array:
    """The values where the mask, of the same shape, is not zero. With `out`, a view of the part filled."""
    kept, items = expressions(mask, values, near=out)
    return _filled(_core.compress(kept, items, target(out)), out)


def unique(values: ArrayLike, *, out: Array | None = None) -> Array:
    """Each different number once, in ascending order. With `out`, a view of the part filled."""
    return _filled(_core.unique(expressions(values, near=out)[0], False, target(out)), out)


def unique_consecutive(values: ArrayLike, *, out: Array | None = None) -> Array:
    """The first item of each run of equal neighbours. With `out`, a view of the part filled."""
    return _filled(_core.unique(expressions(values, near=out)[0], True, target(out)), out)


def reduce_by_key(
    keys: ArrayLike,
    values: ArrayLike,
    combine: Reduction | Function = _reductions.sum,
    *,
    out: tuple[Array, Array] | None = None,
) -> tuple[Array, Array]:
    """Each run of equal keys: its key, and its values combined. With `out`, views of the parts filled."""
    key_out, value_out = (None, None) if out is None else out
    given_keys, given_values = expressions(keys, values, near=key_out)
    targets = None if out is None else (written(key_out), written(value_out))
    run_keys, run_values = _core.reduce_by_key(given_keys, given_values, combiner(combine), targets)
    return _filled(run_keys, key_out), _filled(run_values, value_out)


def _ordering(descending: bool, less: Function | None) -> bool | _core.Function:
    if less is None:
        return bool(descending)
    if descending or not isinstance(less, Function):
        raise UsageError("`less` is a clave.Function, and gives the whole order, without `descending`")
    return less._handle


def sort(keys: Array, *, descending: bool = False, less: Function | None = None) -> None:
    """Sort a vector in place, stably, with NaN last. `less` says whether one key belongs before another."""
    _core.sort(written(keys), None, _ordering(descending, less))


def sort_by_key(
    keys: Array, values: Array, *, descending: bool = False, less: Function | None = None
) -> None:
    """Sort the keys in place as `sort` does, and move as many values of any type with them."""
    _core.sort(written(keys), written(values), _ordering(descending, less))


def argsort(
    keys: ArrayLike, *, descending: bool = False, less: Function | None = None, out: Array | None = None
) -> Array:
    """The positions of the keys in the order that `sort` would give them."""
    return result(
        _core.argsort(expressions(keys, near=out)[0], _ordering(descending, less), target(out)), out
    )
