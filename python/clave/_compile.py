"""`compile`: a function's traces, and the choice among them."""

from __future__ import annotations

import functools
import gc
import itertools
import operator
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from types import MethodType
from typing import Any, TypeVar, cast

from . import _core
from ._array import Array, holding
from ._captures import PLAIN, Captures, Guard, all_hold
from ._errors import UsageError
from ._operands import device_among, uploaded
from ._purity import watching
from ._trees import VALUES, Builder, Leaves, Results, replaced
from ._variables import Arithmetic, Variable, pinned, python_number

F = TypeVar("F", bound=Callable[..., Any])
Key = tuple[Any, ...]

_clock = itertools.count()


@dataclass(eq=False)
class _Trace:
    tape: _core.Tape
    guards: list[Guard]
    arithmetic: Arithmetic
    build: Builder
    # The arguments that the key has by identity, or weak references to them.
    objects: list[object] = field(default_factory=list)
    last_use: int = field(default_factory=_clock.__next__)
    is_orphan: bool = False  # one of those is gone

    def is_lost(self) -> bool:
        """Whether it waits for an object that is unlikely to return, unlike a flag's other value."""
        return self.is_orphan or any(
            not isinstance(each.value, PLAIN) and not each.holds() for each in self.guards
        )


def _views(arrays: list[Any]) -> list[_core.View]:
    """A write to the upload of a NumPy array would be lost, and so is refused."""
    return [
        each._value if type(each) is Array else _core.read_only_view(uploaded(each, device_among(*arrays)))
        for each in arrays
    ]


def _holds_data(value: object) -> bool:
    """Whether it is or has an array, or a number that came from the arguments."""
    leaves = Leaves((value,), {})
    return any(type(each) in (Array, Variable) for each in (*leaves.arrays, *leaves.numbers))


class Compiled:
    """What `compile` gives. Threads may share it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        code = getattr(function, "__code__", None)
        self._where = f"{code.co_filename}:{code.co_firstlineno}" if code else repr(function)
        self._traces: dict[Key, tuple[_Trace, ...]] = {}
        self._unsettled: set[Key] = set()  # their last trace changed something outside itself
        self._lock = threading.RLock()

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str:
        return self._function.__qualname__

    def __call__(self, /, *given: Any, **named: Any) -> Any:
        if _core.is_tracing():
            return self._function(*given, **named)
        leaves = Leaves(given, named)
        key, views = tuple(leaves.key), _views(leaves.arrays)
        numbers = leaves.numbers and [pinned(each) for each in leaves.numbers]
        traces = self._traces.get(key, ())
        for may_copy in (False, True):
            for trace in traces:
                values = trace.arithmetic.evaluate(numbers) if numbers else trace.arithmetic.values
                if values is None or trace.is_orphan or not all_hold(trace.guards):
                    continue
                sent = values and [python_number(values[place]) for place in trace.arithmetic.sent]
                if (made := trace.tape.play(views, sent, may_copy)) is not None:
                    trace.last_use = next(_clock)
                    return trace.build([*map(holding, made)], leaves.arrays, values)
        return self._trace(given, named, leaves, views, Arithmetic(numbers))

    def _trace(
        self, given: Any, named: Any, leaves: Leaves, views: list[_core.View], arithmetic: Arithmetic
    ) -> Any:
        key = tuple(leaves.key)
        self._drop(key, _Trace.is_lost)
        captures = Captures([self._function, *leaves.objects])
        tracer = arithmetic.tracer = _core.Tracer(views)
        try:
            with watching(captures, self._where):
                build = self._run(tracer, given, named, leaves, arithmetic)
            if tracer.leaves_arrays():
                gc.collect()  # a cycle of the function's locals may hold one
            tape, made = tracer.finish()
        finally:
            arithmetic.tracer = None
            tracer.close()

        held = [each.holds() for each in captures.guards]
        changed = [
            each.name
            for each, holds in zip(captures.guards, held, strict=True)
            if not holds and (not each.name or each.name in captures.reads or _holds_data(each.now()))
        ]
        if tape is not None and not changed:
            guards = list(itertools.compress(captures.guards, held))
            self._keep(key, _Trace(tape, guards, arithmetic, build), leaves.objects)
        else:
            self._note_side_effect(key, changed, captures)
        return build([*map(holding, made)], leaves.arrays, arithmetic.values)

    def _run(
        self, tracer: _core.Tracer, given: Any, named: Any, leaves: Leaves, arithmetic: Arithmetic
    ) -> Builder:
        """Calls the function, and gives its arrays to the tracer. Its own references end here."""
        by_identity = dict(zip(map(id, leaves.arrays), map(holding, tracer.take_stand_ins()), strict=True))
        arrays = [by_identity[id(each)] for each in leaves.arrays]
        numbers = [Variable(arithmetic, place) for place in range(len(leaves.numbers))]
        given, named = replaced((given, named), iter(arrays), iter(numbers))
        before = Leaves(given, named)
        result = self._function(*given, **named)

        after = Leaves(given, named)
        if after.key != before.key or not all(
            map(operator.is_, [*after.arrays, *after.numbers], [*arrays, *numbers])
        ):
            raise UsageError(
                f"compile: {self._where}: the function changes a list or a dict among its arguments, which "
                "cannot be replayed; write to the arrays in place, or return a new one"
            )
        results = Results(arrays, arithmetic, self._where)
        build = results.builder(result)
        tracer.take_results([array._value for _, array in results.arrays.values()])
        return build

    def _note_side_effect(self, key: Key, changed: list[str], captures: Captures) -> None:
        """The first time it may only fill a cache. That call was right, and the next is traced again."""
        if key not in self._unsettled:
            if len(self._unsettled) >= _core.MOST_TAPES:
                self._unsettled.clear()
            self._unsettled.add(key)
            return
        name = changed[0] if changed else ""
        what = f"changes {name!r}" if name else "changes an argument" if changed else "stores an array"
        raise UsageError(
            f"compile: {captures.reads.get(name, self._where)}: the function {what} outside itself at each "
            "call, which cannot be replayed; write to an array in place, or return the new value"
        )

    def _keep(self, key: Key, trace: _Trace, objects: list[Any]) -> None:
        own = weakref.ref(self)
        kept = weakref.ref(trace)

        def forget(_: object) -> None:
            if (compiled := own()) is not None and (orphan := kept()) is not None:
                orphan.is_orphan = True
                compiled._drop(key, lambda each: each.is_orphan)

        for each in objects:
            is_weak = type(each).__weakrefoffset__ != 0 and not isinstance(each, VALUES)
            trace.objects.append(weakref.ref(each, forget) if is_weak else each)
        with self._lock:
            self._unsettled.discard(key)
            self._traces[key] = (trace, *self._traces.get(key, ()))
            every = [(each, at) for at, traces in self._traces.copy().items() for each in traces]
            if len(every) > _core.MOST_TAPES:
                oldest, at = min(every, key=lambda pair: pair[0].last_use)
                self._drop(at, lambda each: each is oldest)

    def _drop(self, key: Key, goes: Callable[[_Trace], bool]) -> None:
        with self._lock:
            self._traces[key] = rest = tuple(itertools.filterfalse(goes, self._traces.get(key, ())))
            if not rest:
                self._traces.pop(key, None)


def compile(function: F) -> F:
    """Trace a function at its first call, and have later calls queue the same kernels without running it.

    It takes and gives arrays and numbers, also in tuples, lists and dicts. It may write arrays in place and
    launch your kernels. It is traced again for other types, shapes or strides, and when something that it
    captures has changed. What cannot be replayed, such as reading an array on the host, is a `UsageError`.
    """
    if not callable(function):
        raise UsageError(f"compile takes a function, not {function!r:.80}")
    return cast(F, Compiled(function))
