"""A Python function for each operation of the library's registry, with its signature and help."""

import ast
import itertools
from collections.abc import Callable, Iterator
from inspect import Parameter, Signature
from typing import Any

import numpy as np

from . import _core
from ._array import Array, holding
from ._device import core_device
from ._errors import UsageError
from ._operands import (
    OPERATIONS,
    argument,
    device_among,
    is_integer,
    plain_number,
    stored_argument,
    target_of,
    view_of,
    with_shortcut,
)
from ._scalars import frozen
from ._sparse import SparseMatrix
from ._types import core_type, integers

_PLAIN = {Array, int, float}  # operands that need no converting
_PARTS = ("real", "imag")  # which are views, as in NumPy
_FORMS = {
    "elementwise": "It is pending, unless it fills `out`.",
    "source": "It is pending, so it takes no memory where it fuses. Floats are `float32` by default.",
    "reduction": "Over all items it waits and gives a NumPy scalar.\n"
    "With `axis`, `keepdims` or `out` it gives an array, and does not wait.",
}


def _parameters(operation: _core.Operation) -> Iterator[Parameter]:
    """The registry's, with one `out` for all outputs. A source takes a `device`, and its shape whole."""
    is_source = operation.kind == "source"
    for each in operation.parameters:
        kind: Any = Parameter.POSITIONAL_OR_KEYWORD
        if not is_source and (each.is_variadic or each.is_keyword_only):
            kind = Parameter.VAR_POSITIONAL if each.is_variadic else Parameter.KEYWORD_ONLY
        if not each.is_output:
            yield Parameter(
                each.name, kind, default=ast.literal_eval(each.default) if each.default else Parameter.empty
            )
    if is_source or any(each.is_output for each in operation.parameters):
        yield Parameter("device" if is_source else "out", Parameter.KEYWORD_ONLY, default=None)


def _unrounded(given: object) -> object:
    """A list that is compared with integers keeps its doubles, unless `float32` orders them alike."""
    if not isinstance(given, list | tuple) or (exact := np.asarray(given)).dtype != np.float64:
        return given
    with np.errstate(over="ignore"):
        rounded = exact.astype(np.float32)
    is_alike = all(np.array_equal(f(exact), f(rounded), equal_nan=True) for f in (np.floor, np.ceil))
    return given if is_alike else exact


class _Caller:
    """Converts each argument as its parameter's name asks, and each result."""

    def __init__(self, operation: _core.Operation) -> None:
        self.call, self.name, self.kind = operation.call, operation.name, operation.kind
        self.signature = Signature(list(_parameters(operation)))
        own = self.signature.parameters.values()
        self.in_order = [each.name for each in own if each.kind == Parameter.POSITIONAL_OR_KEYWORD]
        self.rest = next((each.name for each in own if each.kind == Parameter.VAR_POSITIONAL), "")
        self.takes_extents = operation.parameters[0].is_variadic
        self.aliases = {each.alias: each.name for each in operation.parameters if each.alias}
        self.outputs = [each.name for each in operation.parameters if each.is_output]
        self.updated = [each.name for each in operation.parameters if each.is_updated]

    def __call__(self, given: tuple[Any, ...], named: dict[str, Any]) -> Any:
        types = set(map(type, given))
        if self.name in _PARTS and len(given) == 1 and isinstance(given[0], Array) and not named:
            return getattr(given[0], self.name)
        if Array in types and types <= _PLAIN and not named and not self.updated and self.rest != "arrays":
            made = self.call(*[x._value if type(x) is Array else x for x in given])
            return self.results(made, dict(zip(self.in_order, given, strict=False)))
        for alias in self.aliases.keys() & named.keys():
            if self.aliases[alias] not in named:  # or else the registry refuses the two
                named[self.aliases[alias]] = named.pop(alias)
        if self.rest == "indices" and len(given) == len(self.in_order) + 1 and isinstance(given[-1], tuple):
            given = (*given[:-1], *given[-1])  # as a[(i, j)] is a[i, j]
        if self.rest == "arrays":
            given = (self.listed(list(given), named),)
        if self.kind == "source":  # in the registry its shape may take every position
            extents = tuple(itertools.takewhile(is_integer, given))
            given = (extents, *given[len(extents) :]) if self.takes_extents and extents else given
            by_name = dict(zip(self.in_order, given, strict=False), **named)
            if len(by_name) < len(given) + len(named) or self.in_order[0] not in by_name:
                self.signature.bind(*given, **named)  # says what is wrong
            given, named = (), by_name
        elif "device" in named:
            raise UsageError(f"{self.name}: it takes no 'device', and runs where its arrays are")
        device = named.pop("device", None)
        if self.outputs and (out := named.pop("out", None)) is not None:
            outs = out if len(self.outputs) > 1 else [out]
            if not isinstance(outs, tuple | list) or len(outs) != len(self.outputs):
                raise UsageError(f"{self.name}: out is a tuple of {len(self.outputs)} arrays")
            named.update(zip(self.outputs, outs, strict=True))
        in_order = list(zip(itertools.chain(self.in_order, itertools.repeat(self.rest)), given, strict=False))
        bound = dict(in_order, **named)
        among = (*given[0], *named.values()) if self.rest == "arrays" else (*given, *named.values())
        place = device_among(*among) if device is None else core_device(device)
        values = [self.argument(name, value, bound, place) for name, value in in_order]
        keywords = {name: self.argument(name, value, bound, place) for name, value in named.items()}
        return self.results(self.call(*values, **keywords, device=place), bound)

    def listed(self, given: list[Any], named: dict[str, Any]) -> list[Any]:
        """The arrays of `concat` or `stack`. As in NumPy, the axis may follow them."""
        if "arrays" in named and not given:
            given = [named.pop("arrays")]
        if len(given) >= 2 and np.iterable(given[0]) and (given[-1] is None or is_integer(given[-1])):
            if "axis" in named:
                raise UsageError(f"{self.name}: 'axis' is given twice")
            named["axis"] = given.pop()
        if len(given) != 1 or not np.iterable(only := given[0]):
            return given
        return [only[i, ...] for i in range(len(only))] if isinstance(only, Array) else list(only)

    def argument(self, name: str, value: Any, bound: dict[str, Any], device: _core.Device) -> object:
        if value is None:
            return None
        if name in self.outputs or name in self.updated:
            return target_of(value)
        if name == "dtype":
            return core_type(value)
        if type(value) in (int, float) or (name == "axis" and isinstance(value, bool | str)):
            return value
        if name == "arrays":
            return [view_of(each, device) for each in value]
        if self.name == "pad" and name in ("width", "value") and np.ndim(value) == 1 and len(value) > 2:
            raise UsageError(f"pad: {name} is one number, a pair, or a pair for each axis, not {value!r:.80}")
        if name in ("width", "shift", "reps", "n") and isinstance(value, tuple | list | np.ndarray):
            items = np.asarray(value)
            return _core.List(items.shape, items.ravel().tolist())
        if name == "value" and self.name == "pad" and isinstance(padded := bound.get("a"), Array):
            return stored_argument(value, padded._value.dtype, device)
        if name == "axis" and self.name in ("min", "max") and not isinstance(value, tuple) and np.ndim(value):
            raise UsageError(
                f"{self.name} takes an array and an axis; {self.name}imum(a, b) compares two values"
            )
        if (
            name == "low"
            and isinstance(value, tuple | list)
            and None not in (ends := [*map(plain_number, value)])
        ):
            return _core.List([len(ends)], ends)  # a range, whose numbers keep their digits
        if name == "shape" or (name in ("axis", "axes") and not isinstance(value, Array)):
            numbers = integers(value)
            return numbers[0] if len(numbers) == 1 else _core.List([len(numbers)], numbers)
        if name in ("value", "values") and "target" in self.updated:
            return stored_argument(value, target_of(bound.get("target")).dtype, device)
        if name == "value" and isinstance(value, tuple | list) and bound.get("dtype") is not None:
            return stored_argument(value, core_type(bound["dtype"]), device)
        if self.name in ("searchsorted", "histogram") and not device.has_double:
            has_integers = any(isinstance(x, Array) and x.dtype.kind in "biu" for x in bound.values())
            value = _unrounded(value) if has_integers else value
        return argument(value, device)

    def results(self, given: Any, bound: dict[str, Any]) -> Any:
        if self.updated:
            return None
        if isinstance(given, _core.SparseMatrix):
            return SparseMatrix(given)
        arrays = list(map(holding, given)) if isinstance(given, tuple) else [holding(given)]
        for i, name in enumerate(self.outputs):
            if (out := bound.get(name)) is not None:
                arrays[i] = out if out.shape == arrays[i].shape else out[: len(arrays[i])]
        if self.kind == "elementwise" and bound.get("out") is None:
            arrays[0]._is_scalar = not given.shape
        if len(arrays) != 1:
            return tuple(arrays)
        is_total = self.kind == "reduction" and bound.get("axis") is None and bound.get("out") is None
        if not is_total or given.shape or bound.get("keepdims"):
            return arrays[0]
        return frozen(Array, given) if _core.is_tracing() else np.asarray(arrays[0])[()]


def _function(operation: _core.Operation) -> Callable[..., Any]:
    caller = _Caller(operation)

    def function(*given: object, **named: object) -> Any:
        return caller(given, named)

    function.__name__ = function.__qualname__ = operation.name
    function.__doc__ = f"{operation.summary}\n\n{_FORMS.get(operation.kind, '')}".strip()
    # As an argument, such as a scan's `combine`, it stands for its name.
    vars(function).update(__signature__=caller.signature, _handle=operation.name)
    gives_view = operation.kind == "reindex" or operation.name in _PARTS
    return function if gives_view else with_shortcut(operation.name, function)


FUNCTIONS = {name: _function(operation) for name, operation in OPERATIONS.items()}
