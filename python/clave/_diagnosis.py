"""Tells the user where a trace failed, and why a function is traced again."""

import contextlib
import dis
import re
from collections.abc import Iterator, Sequence
from types import TracebackType
from typing import Any

from ._errors import UsageError
from ._libraries import Libraries
from ._traces import Trace
from ._variables import Variable


def _users_last_call(error: Exception, libraries: Libraries) -> TracebackType | None:
    last, call = None, error.__traceback__
    while call is not None:
        if call.tb_frame.f_globals.get("__name__") not in libraries:
            last = call
        call = call.tb_next
    return last


def _line_of(call: TracebackType) -> str:
    return f"{call.tb_frame.f_code.co_filename}:{call.tb_lineno}"


def _may_have_passed_a_stand_in(call: TracebackType) -> bool:
    is_own_error = dis.opname[call.tb_frame.f_code.co_code[call.tb_lasti]] == "RAISE_VARARGS"
    return not is_own_error and Variable in map(type, call.tb_frame.f_locals.values())


@contextlib.contextmanager
def locating(libraries: Libraries, where: str) -> Iterator[None]:
    """Puts the user's line in each refusal. `where` is the one to name if no better one is known."""
    try:
        yield
    except UsageError as error:
        if (text := str(error)).startswith("compile: ") and not re.match(r"compile: .*:\d+: ", text):
            call = _users_last_call(error, libraries)
            error.args = (f"compile: {_line_of(call) if call else where}{text.removeprefix('compile')}",)
        raise
    except TypeError as error:
        if (call := _users_last_call(error, libraries)) and _may_have_passed_a_stand_in(call):
            error.args = (
                f"{error}\ncompile: {_line_of(call)}: a number from the arguments is a stand-in here. If "
                "this call needs a real one, as a NumPy seed does, give it int(n) or float(t)",
            )
        raise


def why_none_fits(traces: Sequence[Trace], numbers: Sequence[Any]) -> str:
    """Of the traces with a call's key. The newest one tells."""
    if not traces:
        return "an argument is another object, string or container each time"
    for guard in traces[0].guards:
        if not guard.holds():
            return f"{repr(guard.name) if guard.name else 'an argument'} keeps changing outside it"
    if traces[0].arithmetic.evaluate(numbers) is None:
        return "it needs the value of a number that keeps changing, as an index, a shape or float(t) does"
    return "its arrays keep differing in type, shape, strides, offset or identity"
