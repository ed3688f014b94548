"""Stand-ins for the numbers that a compiled function takes, so that a trace serves other values too."""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core

VARIABLE_TYPES = frozenset(
    [int, float, complex, np.int32, np.int64, np.float16, np.float32, np.float64, np.complex64, np.complex128]
)


def is_same(a: Any, b: Any) -> bool:
    """Whether they are one object, or equal values that cannot change. 0.0 and -0.0 differ."""
    if a is b or type(a) is not type(b):
        return a is b
    if isinstance(a, tuple):
        return len(a) == len(b) and (all(map(operator.is_, a, b)) or all(map(is_same, a, b)))
    if isinstance(a, np.generic):
        return bool(a.tobytes() == b.tobytes())
    if isinstance(a, float | complex):
        return repr(a) == repr(b)
    return isinstance(a, int | str | bytes) and bool(a == b)


class Arithmetic:
    """What one trace has made of its numbers. A replay repeats it with Python's own operators."""

    def __init__(self, inputs: Sequence[Any]) -> None:
        self.values = list(inputs)  # the inputs, and then each constant or result
        self.steps: dict[tuple[Any, ...], int] = {}  # a function and its operands' places, to the result's
        self.constants: dict[tuple[type, str], int] = {}
        self.pinned: set[int] = set()
        self.sent: dict[int, _core.Variable] = {}
        self.tracer: _core.Tracer | None = None

    def place_of(self, value: Any) -> int:
        if type(value) is Variable and value._arithmetic is self:
            return value._place
        value = pinned(value)
        place = self.constants.setdefault((type(value), repr(value)), len(self.values))
        if place == len(self.values):
            self.values.append(value)
        return place

    def apply(self, function: Callable[..., Any], *operands: Any) -> Any:
        """A result that cannot be a variable, such as a comparison's, is pinned in the operands' stead."""
        if self.tracer is None or not all(type(x) is Variable or type(x) in VARIABLE_TYPES for x in operands):
            return function(*map(pinned, operands))
        step: tuple[Any, ...] = (function, *map(self.place_of, operands))
        if step not in self.steps:
            try:
                self.values.append(function(*[self.values[place] for place in step[1:]]))
            except Exception:
                self.pinned.update(step[1:])  # the function may catch it
                raise
            self.steps[step] = len(self.values) - 1
        result = Variable(self, self.steps[step])
        return result if result.__class__ in VARIABLE_TYPES else pinned(result)

    def evaluate(self, inputs: Sequence[Any]) -> list[Any] | None:
        """Every value for other inputs, unless that changes a type or a pinned value."""
        traced = self.values
        values = [*inputs, *traced[len(inputs) :]]
        try:
            for step, place in self.steps.items():
                values[place] = value = step[0](*[values[operand] for operand in step[1:]])
                if type(value) is not type(traced[place]):
                    return None
        except (ArithmeticError, ValueError):
            return None  # a new trace raises it at the user's line
        for place in self.pinned:
            if not is_same(values[place], traced[place]):
                return None
        return values


class Variable:
    """Acts as its number. Operators, Clave and NumPy's ufuncs keep it variable; anything else pins it.

    It is no subclass of `float`, since C code would then read its value unseen.
    """

    __slots__ = ("_arithmetic", "_place")

    def __init__(self, arithmetic: Arithmetic, place: int) -> None:
        self._arithmetic = arithmetic
        self._place = place

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._arithmetic.values[self._place])

    def _for_core(self) -> object:
        """The core calls this."""
        arithmetic, place = self._arithmetic, self._place
        if arithmetic.tracer is None or not _core.is_tracing():
            return python_number(pinned(self))
        if place not in arithmetic.sent:
            arithmetic.sent[place] = arithmetic.tracer.add_variable(python_number(arithmetic.values[place]))
        return arithmetic.sent[place]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(self._arithmetic.values[self._place], name)
        if name not in ("dtype", "ndim", "shape"):
            pinned(self)
        return found

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(pinned(self), dtype)

    def __array_ufunc__(self, function: np.ufunc, method: str, *given: Any, **options: Any) -> Any:
        if any(map(_is_device_array, given)):
            return NotImplemented
        if method == "__call__" and not options:
            return self._arithmetic.apply(function, *given)
        return getattr(function, method)(*map(pinned, given), **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.__class__, (pinned(self),)


_core.set_variable_type(Variable)


def python_number(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def pinned(value: Any) -> Any:
    """A variable's value, which the trace then depends on. Anything else stays as it is."""
    if type(value) is not Variable:
        return value
    value._arithmetic.pinned.add(value._place)
    return value._arithmetic.values[value._place]


def _is_device_array(value: object) -> bool:
    return isinstance(getattr(value, "_value", None), _core.View)


def _operator(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: Variable, *others: Any) -> Any:
        if any(map(_is_device_array, others)):
            return NotImplemented
        return self._arithmetic.apply(function, *((*others, self) if is_reflected else (self, *others)))

    return method


def _conversion(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *others: pinned(self._arithmetic.apply(function, self, *others))


for _name in "add sub mul truediv floordiv mod pow divmod and or xor lshift rshift".split():  # noqa: SIM905
    _function = getattr(builtins, _name, None) or getattr(operator, f"__{_name}__")
    setattr(Variable, f"__{_name}__", _operator(_function))
    setattr(Variable, f"__r{_name}__", _operator(_function, True))
for _name in "neg pos abs invert lt le gt ge eq ne".split():  # noqa: SIM905
    setattr(Variable, f"__{_name}__", _operator(getattr(operator, _name)))
for _function in (round, math.floor, math.ceil, math.trunc):
    setattr(Variable, f"__{_function.__name__}__", _operator(_function))
for _function in (bool, int, float, complex, operator.index, hash, repr, str, format):
    setattr(Variable, f"__{_function.__name__}__", _conversion(_function))
