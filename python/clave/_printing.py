"""Arrays as text, as NumPy prints them. Only the items that are shown leave the device."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def _edges(array: Any, count: int, axis: int = 0) -> NDArray[Any]:
    """So many items at both ends of each long axis, with one between them for NumPy to leave out."""
    if axis == array.ndim:
        return np.asarray(array)
    if array.shape[axis] <= 2 * count:
        return _edges(array, count, axis + 1)
    before = (slice(None),) * axis
    ends = slice(count + 1), slice(array.shape[axis] - count, None)
    return np.concatenate([_edges(array[(*before, end)], count, axis + 1) for end in ends], axis)


def _is_summarized(array: Any) -> bool:
    return bool(array.ndim > 0 and array.size > np.get_printoptions()["threshold"])


def _summary(array: Any, **options: Any) -> str:
    return np.array2string(_edges(array, np.get_printoptions()["edgeitems"]), threshold=0, **options)


def as_str(array: Any) -> str:
    return _summary(array) if _is_summarized(array) else str(np.asarray(array))


def as_repr(array: Any) -> str:
    if array._is_scalar:
        return repr(array._host_item())
    if not _is_summarized(array):
        return repr(np.asarray(array))
    # Which of the shape and the type are named depends on NumPy's version.
    blank = repr(np.broadcast_to(np.zeros((), array.dtype), array.shape))
    notes = min((at for word in ("shape=", "dtype=") if (at := blank.find(word)) >= 0), default=0)
    suffix = "," if notes else ")"
    items = "array(" + _summary(array, separator=", ", prefix="array(", suffix=suffix) + suffix
    if not notes:
        return items
    fits = len(items.rpartition("\n")[2]) + 1 + len(blank[notes:]) <= np.get_printoptions()["linewidth"]
    return items + (" " if fits else "\n" + " " * len("array(")) + blank[notes:]
