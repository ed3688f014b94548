"""NumPy's subscripts: integers, slices, None and ... give views, and one array gathers or selects."""

import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _core
from ._errors import SubscriptError, UsageError
from ._operands import OnDevice, assign, expression_for, plain_number, value_of
from ._types import core_type, numpy_type


def _is_array(key: object) -> bool:
    return isinstance(key, OnDevice | list) or (isinstance(key, np.ndarray) and key.ndim > 0)


def _position(key: Any, axis: int, shape: list[int]) -> int:
    if _is_array(key) or isinstance(key, bool | np.bool_) or not hasattr(key, "__index__"):
        raise SubscriptError(
            f"a subscript has integers, slices, None and ..., or is one array; it cannot have {key!r:.80}"
        )
    position = operator.index(key)
    if not -shape[axis] <= position < shape[axis]:
        raise SubscriptError(f"index {position} is outside axis {axis} of shape {tuple(shape)}")
    return position % shape[axis]


def _view(value: _core.Value, key: object) -> _core.Value:
    keys = key if isinstance(key, tuple) else (key,)
    shape = value.shape
    skipped = len(shape) - sum(each is not None and each is not ... for each in keys)
    if skipped < 0:
        raise SubscriptError(f"shape {tuple(shape)} takes at most {len(shape)} indices")
    if sum(each is ... for each in keys) > 1:
        raise SubscriptError("a subscript can have only one ...")
    view, kept, axis = value.view(), [], 0
    for each in keys:
        if each is None:
            kept.append(1)
        elif each is ...:
            kept += shape[axis : axis + skipped]
            axis += skipped
        else:
            if isinstance(each, slice):
                taken = range(shape[axis])[each]
                kept.append(len(taken))
            else:
                taken = range(first := _position(each, axis, shape), first + 1)
            start, step = taken.start if taken else 0, taken.step if len(taken) > 1 else 1
            view = view.slice(start, taken[-1] + (1 if step > 0 else -1) if taken else 0, step, axis)
            axis += 1
    return value.alias(view.reshape(kept + shape[axis:]))


def picks_one_item(key: object, result: _core.Value) -> bool:
    """Whether NumPy would give a scalar."""
    keys = key if isinstance(key, tuple) else (key,)
    return not result.shape and not any(each is ... or _is_array(each) for each in keys)


def _selector(key: object, value: _core.Value) -> tuple[_core.Value, bool]:
    """The array in a subscript, and whether it is a mask."""
    selector = value_of(np.empty(0, np.int64) if isinstance(key, list) and not key else key, value.device)
    is_mask = numpy_type(selector.dtype).kind == "b"
    if is_mask and selector.shape not in (value.shape, value.shape[:1]):
        raise SubscriptError(
            f"a mask for shape {tuple(value.shape)} has that shape or an item for each row, "
            f"not shape {tuple(selector.shape)}"
        )
    return selector, is_mask


def _positions(mask: _core.Value) -> _core.Expr:
    every = _core.Expr.iota(mask.device, core_type(np.int64), mask.shape)
    return _core.Value.own(_core.compress(mask.read(), every, None)).read()


@contextmanager
def _as_subscript() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise SubscriptError(str(error)) from None


def get(value: _core.Value, key: object) -> _core.Value:
    if not _is_array(key):
        return _view(value, key)
    selector, is_mask = _selector(key, value)
    if is_mask and selector.shape == value.shape:
        return _core.Value.own(_core.compress(selector.read(), value.read(), None))
    rows = _positions(selector) if is_mask else selector.read()
    with _as_subscript():
        return _core.Value.own(_core.gather(value.read(), rows, None))


def put(target: _core.Value, key: object, value: object) -> None:
    if key is ... or (isinstance(key, slice) and key == slice(None) and target.shape):
        return assign(target, value)  # with no view of it, the target is free to move
    if not _is_array(key):
        return assign(_view(target, key), value)
    selector, is_mask = _selector(key, target)
    items = expression_for(value, target.dtype, target.device)
    if not is_mask or selector.shape != target.shape:
        rows = _positions(selector) if is_mask else selector.read()
        with _as_subscript():
            return _core.scatter(target.write(), rows, items)
    if plain_number(value) is not None:
        chosen = [selector.read(), items.cast(target.dtype), target.read()]
        return target.assign(_core.Expr.call("where", chosen))
    positions = _positions(selector)
    dense = target if target.view().is_contiguous else _core.Value.cast(target.dtype, target)
    _core.scatter(dense.write().reshape([math.prod(target.shape)]), positions, items)
    if dense is not target:
        target.assign(dense.read())


def resolved_shape(given: list[int], size: int) -> list[int]:
    """With the extent that -1 stands for."""
    if given.count(-1) != 1:
        return given
    rest = -math.prod(given)
    if rest <= 0 or size % rest:
        raise UsageError(f"reshape: no extent for -1 makes {size} items of shape {tuple(given)}")
    return [size // rest if extent == -1 else extent for extent in given]
