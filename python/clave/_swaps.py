"""`a[i], a[j] = a[j], a[i]` on rows, which is how shuffles, NumPy's too, treat a sequence.

Rows are views, so the first assignment would overwrite what the second is to store. It is saved instead.
"""

from __future__ import annotations

import operator
import weakref
from dataclasses import dataclass
from typing import Any

from ._operands import OnDevice
from ._operators import like
from ._scalars import ScalarLike
from ._subscript import put


@dataclass
class _Row:
    base: weakref.ref[Swappable]
    index: int
    saved: OnDevice | None = None
    due: tuple[int, int] | None = None  # the row that `saved` is for, and the base's writes by then


class Swappable(ScalarLike):
    """An array that knows which row of another it is, and which of its own was taken last."""

    __slots__ = ("_row", "_last_taken")
    _row: _Row
    _last_taken: weakref.ref[Swappable]


def _row_index(array: Swappable, key: Any) -> int | None:
    shape = array._value.shape
    if len(shape) < 2 or not hasattr(key, "__index__") or getattr(key, "ndim", 0) != 0:
        return None
    if isinstance(key, bool | OnDevice) or getattr(key, "dtype", None) == "bool":
        return None
    index: int = operator.index(key)
    return index + shape[0] if index < 0 else index


def note_subscript(array: Swappable, key: object, result: Swappable) -> None:
    if (index := _row_index(array, key)) is not None:
        result._row = _Row(weakref.ref(array), index)
        array._last_taken = weakref.ref(result)


def store(array: Swappable, key: object, value: object) -> None:
    source: _Row | None = getattr(value, "_row", None)
    if source is None or source.base() is not array or (index := _row_index(array, key)) is None:
        return put(array._value, key, value)
    saved, source.saved = source.saved, None
    if saved is not None and source.due == (index, array._value.write_count):
        return put(array._value, key, saved)
    other = array._last_taken()
    if other is None or not other._row.index == index != source.index:
        return put(array._value, key, value)
    copy = like(other, other._value.copy())
    put(array._value, key, value)
    other._row.saved, other._row.due = copy, (source.index, array._value.write_count)
