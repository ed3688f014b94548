"""The 4x4 matrix."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._errors import UsageError


def _reals(given: ArrayLike, what: str, *shapes: tuple[int, ...]) -> list[float]:
    numbers = np.asarray(given, np.float64)
    if numbers.shape not in shapes:
        raise UsageError(f"{what} has shape {' or '.join(map(str, shapes))}, not {numbers.shape}")
    return [float(number) for number in numbers.flat]


def _xyz(given: ArrayLike) -> list[float]:
    return _reals(given, "a point or a direction", (3,))


def _made(name: str, *numbers: float) -> Mat4:
    return Mat4.from_rows(_core.make_matrix(name, numbers))


class Mat4:
    """A 4x4 matrix of doubles on the host, which acts on column vectors. `Mat4()` is the identity.

    Its conventions are OpenGL's: right-handed, in radians, with clip z from -w to w. `a @ b` applies `b`
    first, `m[row, column]` is an item, and `numpy.asarray(m)` has them all.
    """

    def __init__(self) -> None:
        self._rows: NDArray[np.float64] = np.eye(4)

    @staticmethod
    def from_rows(numbers: ArrayLike) -> Mat4:
        """From 16 numbers or four rows, as written on paper."""
        matrix = Mat4()
        matrix._rows = np.reshape(_reals(numbers, "a Mat4", (4, 4), (16,)), (4, 4))
        return matrix

    @staticmethod
    def from_columns(numbers: ArrayLike) -> Mat4:
        """From 16 numbers or four columns, as OpenGL stores them."""
        return Mat4.from_rows(Mat4.from_rows(numbers)._rows.T)

    @staticmethod
    def translate(offset: ArrayLike) -> Mat4:
        """A move by (x, y, z)."""
        return _made("translate", *_xyz(offset))

    @staticmethod
    def scale(factors: ArrayLike) -> Mat4:
        """A scale about the origin, by (x, y, z) or by one factor."""
        return _made("scale", *_xyz(np.full(3, factors) if np.ndim(factors) == 0 else factors))

    @staticmethod
    def rotate(radians: float, axis: ArrayLike) -> Mat4:
        """An anticlockwise turn, as seen from the tip of an axis of any length."""
        return _made("rotate", radians, *_xyz(axis))

    @staticmethod
    def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike) -> Mat4:
        """The view that has `eye` at the origin, `target` down the -z axis, and `up` toward +y."""
        return _made("look_at", *_xyz(eye), *_xyz(target), *_xyz(up))

    @staticmethod
    def perspective(fov_y: float, aspect: float, z_near: float, z_far: float) -> Mat4:
        """A lens: `fov_y` is the whole vertical angle, `aspect` is width over height; `z_far` may be inf."""
        return _made("perspective", fov_y, aspect, z_near, z_far)

    @staticmethod
    def orthographic(
        left: float, right: float, bottom: float, top: float, z_near: float, z_far: float
    ) -> Mat4:
        """Maps a box, whose z runs from `-z_near` to `-z_far`, to the clip cube."""
        return _made("orthographic", left, right, bottom, top, z_near, z_far)

    def inverse(self) -> Mat4:
        """The inverse. It refuses a matrix that is singular to within the rounding of its items."""
        return _made("inverse", *self._rows.flat)

    def __matmul__(self, other: Mat4) -> Mat4:
        return Mat4.from_rows(self._rows @ other._rows) if isinstance(other, Mat4) else NotImplemented

    def __getitem__(self, place: tuple[int, int]) -> float:
        return float(self._rows[place])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mat4) and np.array_equal(self._rows, other._rows)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._rows, dtype)

    def __repr__(self) -> str:
        return f"clave.Mat4.from_rows({self._rows.tolist()})"
