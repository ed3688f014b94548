"""The user's own element-wise functions."""

from collections.abc import Sequence

from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, holding
from ._operands import device_among, operand
from ._types import Structs, core_type


class Function:
    """A function in your own OpenCL C, of 1 to 8 parameters, for expressions, `reduce`, scans and sorts.

    `source` defines `name` with exactly these types. It may use the names in `structs` without defining them.
    A fault in it is a `BuildError` when its result is first needed.
    """

    def __init__(
        self,
        source: str,
        name: str,
        result: DTypeLike,
        parameters: Sequence[DTypeLike],
        *,
        structs: Structs | None = None,
    ) -> None:
        types = [core_type(parameter, structs) for parameter in parameters]
        self._handle = _core.Function(source, name, core_type(result, structs), types)

    def __call__(self, *given: ArrayLike) -> Array:
        """Apply it to each item. The operands broadcast, and the result is pending."""
        device = device_among(*given)
        return holding(self._handle.apply(*(operand(each, device) for each in given)))
