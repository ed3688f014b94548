"""`a[i], a[j] = a[j], a[i]` on rows, which is how shuffles, NumPy's too, treat a sequence.

Rows are views, so the first assignment would overwrite what the second is to store. It is saved instead.
"""

from __future__ import annotations

import operator
import weakref
from dataclasses import dataclass
from typing import Any

from . import _core
from ._operands import OnDevice
from ._operators import like


@dataclass
class _Row:
    base: _core.Value
    index: int
    saved: OnDevice | None = None
    due: tuple[int, int] | None = None  # the row that `saved` is for, and the base's writes by then


class Swappable(OnDevice):
    """An array that knows which row of another it is, and which of its own was taken last."""

    __slots__ = ("_row", "_last_taken")
    _row: _Row
    _last_taken: weakref.ref[Swappable]


def _row_index(array: Swappable, key: Any) -> int | None:
    shape = array._value.shape
    if len(shape) < 2 or not hasattr(key, "__index__") or getattr(key, "ndim", 0) != 0:
        return None
    index: int = operator.index(key)
    return index + shape[0] if index < 0 else index


def note_subscript(array: Swappable, key: object, result: Swappable) -> None:
    if (index := _row_index(array, key)) is not None:
        result._row = _Row(array._value, index)
        array._last_taken = weakref.ref(result)


def value_to_store(array: Swappable, key: object, value: object) -> object:
    source: _Row | None = getattr(value, "_row", None)
    if source is None or source.base is not array._value or (index := _row_index(array, key)) is None:
        return value
    saved, source.saved = source.saved, None
    if saved is not None and source.due == (index, array._value.writes):
        return saved
    other = array._last_taken()
    if other is not None and other._row.index == index != source.index:
        copy = _core.Value.cast(other._value.dtype, other._value)
        copy.view()
        other._row.saved, other._row.due = like(other, copy), (source.index, array._value.writes + 1)
    return value
