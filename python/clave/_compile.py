"""`compile`: replays a trace that fits the call, or else makes one."""

from __future__ import annotations

import functools
import gc
import operator
import warnings
from collections.abc import Callable
from types import MethodType
from typing import Any, TypeVar, cast

from . import _core
from ._array import Array, holding
from ._captures import Captures, Hints
from ._diagnosis import locating, why_none_fits
from ._errors import UsageError
from ._guards import Guard, all_hold, fingerprint
from ._keys import Draws
from ._libraries import Libraries
from ._operands import device_among, uploaded
from ._purity import Watcher
from ._traces import Key, Trace, Traces, clock, recognized
from ._trees import Builder, Leaves, Results, replaced
from ._variables import Arithmetic, Variable, pinned, python_number

F = TypeVar("F", bound=Callable[..., Any])

_TRACES_BEFORE_WARNING = 16


def _views(arrays: list[Any]) -> list[_core.View]:
    """A write to the upload of a NumPy array would be lost, and so is refused."""
    return [
        each._value if isinstance(each, Array) else uploaded(each, device_among(*arrays)).read_only()
        for each in arrays
    ]


def _holds_data(value: object) -> bool:
    """Whether it is or has an array, or a number that came from the arguments."""
    leaves = Leaves((value,), {})
    return any(isinstance(each, Array | Variable) for each in (*leaves.arrays, *leaves.numbers))


def _known_objects(captures: Captures, leaves: Leaves) -> set[int]:
    """The ids of those that the code could tell from a stand-in."""
    if "id" in captures.uses:
        return captures.identities | {id(each) for each in leaves.arrays if isinstance(each, Array)}
    return set() if captures.uses.keys().isdisjoint(["is", "is_", "is_not"]) else captures.identities


def _sort_of_call(leaves: Leaves, arithmetic: Arithmetic) -> Key:
    """All that the function has learned of its arguments, and so could use as the key of a cache."""
    arrays = [(each.shape, each.dtype, getattr(each, "device", None)) for each in leaves.arrays]
    return (*leaves.key, *arrays, fingerprint(tuple(arithmetic.values[i] for i in sorted(arithmetic.pinned))))


class Compiled:
    """What `compile` gives. Threads may share it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function
        code = getattr(function, "__code__", None)
        self._where = f"{code.co_filename}:{code.co_firstlineno}" if code else repr(function)
        self._traces = Traces()
        self._hints = Hints()
        self._states_left: dict[Key, int] = {}  # by each sort of call that changed something outside itself
        self._traces_in_a_row = 0
        self._has_warned = False
        self._why_not_kept = ""  # of the last trace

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
        traces = self._traces.by_key.get(key, ())
        for may_copy in (False, True):
            for trace in traces:
                values = trace.arithmetic.evaluate(numbers) if numbers else trace.arithmetic.values
                if values is None or trace.is_orphan or not all_hold(trace.guards):
                    continue
                if trace.known and recognized(leaves, trace.known) != trace.recognized:
                    continue
                if trace.draws.taken:
                    values = trace.draws.renewed(values)
                sent = values and [python_number(values[place]) for place in trace.arithmetic.sent]
                if (made := trace.tape.play(views, sent, may_copy)) is not None:
                    trace.last_use, self._traces_in_a_row = next(clock), 0
                    return trace.build([*map(holding, made)], leaves.arrays, values)
                trace.draws.give_back(values)
        self._count_trace(traces, numbers)
        libraries = Libraries(self._function)
        with locating(libraries, self._where):
            return self._trace(given, named, leaves, views, Arithmetic(numbers), libraries)

    def _count_trace(self, unfit: tuple[Trace, ...], numbers: list[Any]) -> None:
        self._traces_in_a_row += 1
        if self._traces_in_a_row > _TRACES_BEFORE_WARNING and not self._has_warned:
            self._has_warned = True
            cause = self._why_not_kept or why_none_fits(unfit, numbers)
            warnings.warn(
                f"compile: {self._where}: the function was traced {_TRACES_BEFORE_WARNING} times in a row, "
                f"which is slower than not compiling it: {cause}",
                RuntimeWarning,
                stacklevel=3,
            )

    def _trace(
        self,
        given: Any,
        named: Any,
        leaves: Leaves,
        views: list[_core.View],
        arithmetic: Arithmetic,
        libraries: Libraries,
    ) -> Any:
        key, roots = tuple(leaves.key), [self._function, *leaves.objects]
        self._traces.drop(key, Trace.is_lost)
        before = Captures(roots, libraries, self._hints)
        watcher, known = Watcher(before, self._hints), _known_objects(before, leaves)
        draws = Draws(arithmetic)
        tracer = arithmetic.tracer = _core.Tracer(views)
        try:
            with draws.recording(), watcher.watching():
                build = self._run(tracer, given, named, leaves, arithmetic, known)
            if tracer.leaves_arrays() or draws.seeded:
                gc.collect()  # a cycle of the function's locals may hold one
            tape, made = tracer.finish()
        finally:
            arithmetic.tracer = None
            tracer.close()

        # A trace is kept only if it left everything as it was, since a replay changes nothing but arrays.
        after = Captures(roots, libraries, self._hints)
        guards: list[Guard] = []
        changed: list[str] = []
        for guard in (*before.guards, *watcher.environment.values()):
            if guard.holds():
                guards.append(guard)
            elif not before.is_tally(guard.name) or _holds_data(guard.now()):
                changed.append(guard.name)
        if opaque := before.opaque or watcher.opaque:
            self._why_not_kept = f"a replay could not check {opaque}"
        elif tape is None or changed:
            self._note_side_effect(_sort_of_call(leaves, arithmetic), changed, before, after)
        elif draws.seeded:
            self._why_not_kept = "it seeds a generator that outlives the call"
        elif (
            after.names() != before.names()
            or _known_objects(after, leaves) != known
            or not after.codes.issuperset(watcher.unsearched)
        ):
            self._why_not_kept = "it reaches other code or objects each time"
        else:
            self._why_not_kept = ""
            self._states_left.pop(_sort_of_call(leaves, arithmetic), None)
            trace = Trace(tape, guards, arithmetic, draws, build, known, recognized(leaves, known))
            self._traces.keep(key, trace, [*leaves.objects, *(x for x in leaves.arrays if id(x) in known)])
        return build([*map(holding, made)], leaves.arrays, arithmetic.values)

    def _run(
        self,
        tracer: _core.Tracer,
        given: Any,
        named: Any,
        leaves: Leaves,
        arithmetic: Arithmetic,
        known: set[int],
    ) -> Builder:
        """Calls the function, and gives its arrays to the tracer. Its own references end here."""
        by_identity = dict(zip(map(id, leaves.arrays), map(holding, tracer.take_stand_ins()), strict=True))
        arrays = [each if id(each) in known else by_identity[id(each)] for each in leaves.arrays]
        for own, stand_in in zip(leaves.arrays, arrays, strict=True):
            stand_in._is_scalar = getattr(own, "_is_scalar", False)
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

    def _note_side_effect(self, call: Key, changed: list[str], before: Captures, after: Captures) -> None:
        """Filling a cache or setting a flag comes to rest. Changing what the same call left never will."""
        name = changed[0] if changed else ""
        what = f"changes {name!r}" if name else "changes an argument" if changed else "stores an array"
        if self._states_left.pop(call, None) == before.state():
            raise UsageError(
                f"compile: {before.uses.get(name, self._where)}: the function {what} outside itself at each "
                "call, which cannot be replayed; write to an array in place, or return the new value"
            )
        if len(self._states_left) >= _core.MOST_TAPES:
            self._states_left.clear()
        self._states_left[call] = after.state()
        self._why_not_kept = f"it {what} outside itself"


def compile(function: F) -> F:
    """Trace a function at its first call, and have later calls queue the same kernels without running it.

    It takes and gives arrays and numbers, also in tuples, lists and dicts. It may write arrays in place and
    launch your kernels. It is traced again for other types, shapes or strides, and when something that it
    captures has changed. What cannot be replayed, such as reading an array on the host, is a `UsageError`.
    """
    if not callable(function):
        raise UsageError(f"compile takes a function, not {function!r:.80}")
    return cast(F, Compiled(function))
