"""How an array's items lie in memory, in NumPy's terms."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from . import _core


@dataclass(frozen=True)
class Flags:
    """An array's `flags`. They can be read by NumPy's keys too, as in `flags["C_CONTIGUOUS"]`."""

    c_contiguous: bool
    f_contiguous: bool
    writeable: bool

    @property
    def contiguous(self) -> bool:
        return self.c_contiguous

    def __getitem__(self, key: str) -> bool:
        names = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable"}
        return {**vars(self), "contiguous": self.contiguous}[names.get(key, key.lower())]  # type: ignore[no-any-return]


def _is_dense(axes: Iterable[tuple[int, int]]) -> bool:
    """Of the extents and strides, the fastest axis first."""
    step = 1
    for extent, stride in axes:
        if extent != 1 and stride != step:
            return False
        step *= extent
    return True


def flags_of(view: _core.View) -> Flags:
    axes, is_empty = list(zip(view.shape, view.strides, strict=True)), 0 in view.shape
    return Flags(is_empty or _is_dense(reversed(axes)), is_empty or _is_dense(axes), view.is_writable)


def addresses_like(view: _core.View, origin: NDArray[np.uint8]) -> NDArray[Any]:
    """A NumPy array that lies from `origin` as the view does in its storage. It must never be read."""
    size = view.dtype.size
    first = as_strided(origin, (2, size), (view.offset * size, 1))[1].view(f"V{size}")
    return as_strided(first, view.shape, [stride * size for stride in view.strides])
