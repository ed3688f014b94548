"""Tests of arguments' items, made where those items are, so that host arguments cost no wait."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import _core
from .._array import Array


def in_place(values: Any) -> Any:
    """A Clave array as it is, and anything else as a NumPy array."""
    return values if isinstance(values, Array) else np.asarray(values)


def is_any(flags: Any) -> bool:
    """Whether a flag is set. It waits for those on a device."""
    return bool(flags.any() if isinstance(flags, Array | np.ndarray) else flags)


def is_unreadable(flags: object) -> bool:
    """Whether they are on the device in a compiled function, where a bad item can only give NaN."""
    return isinstance(flags, Array) and _core.is_tracing()
