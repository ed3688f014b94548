"""The names that a function's code may read, from its bytecode."""

import dis
import functools
import re
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

_SCOPES = {
    **dict.fromkeys(["LOAD_GLOBAL", "LOAD_NAME"], "global"),
    **dict.fromkeys(["LOAD_DEREF", "LOAD_CLASSDEREF"], "cell"),
    **dict.fromkeys(["LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"], "attribute"),
    "IMPORT_NAME": "module",
}
# What follows the load in `n += 1` and `self.n += 1`, and in `n[0] += 1`.
_COUNTS = re.compile(
    r"LOAD_(CONST|SMALL_INT) (\w+ ((SWAP|ROT_TWO) )?STORE_SAME|"
    r"(COPY COPY|DUP_TOP_TWO) \w+ LOAD_(CONST|SMALL_INT))"
)


class Load(NamedTuple):
    """A mention of a name. One that only counts calls, or adds to a log, does not `read` it."""

    scope: str
    name: str
    where: str
    reads: bool


def _own_loads(code: CodeType) -> Iterator[Load]:
    lines = {offset: line for start, end, line in code.co_lines() for offset in range(start, end, 2)}
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    for place, step in enumerate(steps):
        if step.opname not in _SCOPES:
            continue
        after = steps[place + 1 : place + 6]
        if _SCOPES.get(after[0].opname) == "attribute" and after[0].argval == "append":
            continue
        text = " ".join(
            "STORE_SAME" if each.opname.startswith("STORE") and each.argval == step.argval else each.opname
            for each in after
        )
        where = f"{code.co_filename}:{lines[step.offset]}"
        yield Load(_SCOPES[step.opname], step.argval, where, not _COUNTS.match(text))


@functools.lru_cache(maxsize=1024)
def _loads(code: CodeType, file: str) -> tuple[Load, ...]:
    inner = [load for each in code.co_consts if isinstance(each, CodeType) for load in loads_of(each)]
    return (*_own_loads(code), *inner)


def loads_of(code: CodeType) -> tuple[Load, ...]:
    """Those of the functions and comprehensions within it too."""
    return _loads(code, code.co_filename)  # equal code may be in two files
