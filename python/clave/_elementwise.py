"""Element-wise functions: those of the library's table, and the user's own."""

from collections.abc import Callable, Sequence
from typing import Protocol

from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, holding
from ._operands import expressions, operands, target_of, value_of
from ._operators import call_into
from ._types import Structs, core_type


class Unary(Protocol):
    def __call__(self, x: ArrayLike, /, *, out: Array | None = None) -> Array: ...


class Binary(Protocol):
    def __call__(self, a: ArrayLike, b: ArrayLike, /, *, out: Array | None = None) -> Array: ...


class Ternary(Protocol):
    def __call__(self, a: ArrayLike, b: ArrayLike, c: ArrayLike, /, *, out: Array | None = None) -> Array: ...


_OPERANDS = {
    "where": "(mask, if_true, if_false)",
    "clip": "(x, low, high)",
    "fma": "(a, b, addend)",
    "atan2": "(y, x)",
}


def _builtin(name: str) -> Callable[..., Array]:
    def function(*given: ArrayLike, out: Array | None = None) -> Array:
        if out is None:
            return holding(_core.Value.call(name, *operands(*given)))
        call_into(target_of(out), name, expressions(*given, near=out))
        return out

    function.__name__ = function.__qualname__ = name
    call = name + _OPERANDS.get(name, "")
    function.__doc__ = f"`{call}`, item by item, with broadcasting. It is pending, or fills `out`."
    return function


BUILT_IN = {name: _builtin(name) for name in _core.Expr.functions()}


def cast(x: ArrayLike, dtype: DTypeLike) -> Array:
    """The items as another type. A float goes to an integer toward zero and saturates; NaN gives 0."""
    return holding(value_of(x)).astype(dtype)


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
        return holding(_core.Value.apply(self._handle, *operands(*given)))
