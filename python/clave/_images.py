"""Images and samplers, for the user's kernels."""

from dataclasses import dataclass
from typing import Literal, get_args

from numpy.typing import ArrayLike

from . import _core
from ._arguments import Argument
from ._array import Array, holding
from ._device import Device, core_device
from ._operands import device_among, view_of
from ._types import NumpyType, choice, numpy_type, whole

Filter = Literal["nearest", "linear"]
Addressing = Literal["none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"]


class Image(Argument):
    """A 1D, 2D or 3D image: a copy of pixels of shape (width), (height, width) or (depth, height, width).

    One more axis gives 1 to 4 channels. The pixels are `float32`, or integers of up to 32 bits; a kernel sees
    `normalized` ones of 8 or 16 bits as 0 to 1, or -1 to 1 if signed.
    """

    def __init__(
        self, dimensions: int, pixels: ArrayLike, *, normalized: bool = False, device: Device | None = None
    ) -> None:
        self._device = device_among(pixels) if device is None else core_device(device)
        count = whole(dimensions, "an image's dimensions", 31)
        self._handle = _core.Image.make(count, view_of(pixels, self._device), bool(normalized))

    @property
    def dimensions(self) -> int:
        """1, 2 or 3."""
        return self._handle.dimensions

    @property
    def dtype(self) -> NumpyType:
        """The type of the pixels that it was made from."""
        return numpy_type(self._handle.dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the pixels that it was made from."""
        return tuple(self._handle.shape)

    def assign(self, pixels: ArrayLike) -> None:
        """Replace the pixels with a value that broadcasts to `shape`."""
        if not isinstance(pixels, Array) or pixels.dtype != self.dtype:
            converted = holding(_core.View.uninitialized(self._device, self._handle.dtype, self.shape))
            converted[...] = pixels
            pixels = converted
        self._handle.assign(pixels._value)

    def to_array(self) -> Array:
        """A copy of the pixels."""
        return holding(self._handle.to_array())

    def _argument(self) -> _core.Arg:
        return _core.Arg.image(self._handle)


@dataclass(frozen=True, kw_only=True)
class Sampler(Argument):
    """The argument for a `sampler_t`. `normalized` coordinates run from 0 to 1, which repeating needs."""

    filter: Filter = "nearest"
    addressing: Addressing = "clamp_to_edge"
    normalized: bool = False

    def _argument(self) -> _core.Arg:
        filtering = choice(self.filter, get_args(Filter), "a sampler's filter")
        addressing = choice(self.addressing, get_args(Addressing), "a sampler's addressing")
        return _core.Arg.sampler(filtering, addressing, bool(self.normalized))
