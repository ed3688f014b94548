"""The names that a function's code may read or write, from its bytecode."""

import dis
import functools
import re
from collections.abc import Iterator
from types import CodeType
from typing import Literal, NamedTuple

_SCOPES = {
    **dict.fromkeys(["LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL", "DELETE_GLOBAL"], "global"),
    **dict.fromkeys(["LOAD_DEREF", "LOAD_CLASSDEREF", "STORE_DEREF", "DELETE_DEREF"], "cell"),
    **dict.fromkeys(["LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"], "attribute"),
    **dict.fromkeys(["STORE_ATTR", "DELETE_ATTR"], "attribute"),
    "IMPORT_NAME": "module",
}
# What follows the load in `n += 1` and `self.n += 1`, and in `n[0] += 1`.
_COUNTS = re.compile(
    r"LOAD_(CONST|SMALL_INT) (\w+ ((SWAP|ROT_TWO) )?STORE_SAME|"
    r"(COPY COPY|DUP_TOP_TWO) \w+ LOAD_(CONST|SMALL_INT))"
)


class Mention(NamedTuple):
    """A name in the code. Counting calls in it, or appending to it, is no `use` of its value."""

    scope: str  # one of the above, or "identity" for the operator `is`
    name: str
    where: str
    purpose: Literal["use", "count", "append"] = "use"
    key: str | None = None  # of the only item that is read, as in `name["key"]`


def format_attributes(text: str) -> list[str]:
    """Those that it would read as a format, such as `k` in "{0.k}"."""
    fields = re.findall(r"\{([\w.\[\]]+)[!:}]", text) if "{" in text else []
    return [name for field in fields for name in re.findall(r"\.(\w+)", field)]


def _name_mention(step: dis.Instruction, after: list[dis.Instruction], where: str) -> Mention:
    mention = Mention(_SCOPES[step.opname], step.argval, where)
    if step.opname.startswith(("STORE", "DELETE")):
        return mention
    if _SCOPES.get(after[0].opname) == "attribute" and after[0].argval == "append":
        return mention._replace(purpose="append")
    text = " ".join(
        "STORE_SAME" if each.opname.startswith("STORE") and each.argval == step.argval else each.opname
        for each in after
    )
    if _COUNTS.match(text):
        return mention._replace(purpose="count")
    is_text = after[0].opname == "LOAD_CONST" and isinstance(after[0].argval, str)
    if is_text and (after[1].opname == "BINARY_SUBSCR" or after[1].argrepr == "[]"):
        return mention._replace(key=after[0].argval)
    return mention


def _own_mentions(code: CodeType) -> Iterator[Mention]:
    lines = {offset: line for start, end, line in code.co_lines() for offset in range(start, end, 2)}
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    counted = None  # the name whose next store ends a count
    for place, step in enumerate(steps):
        where = f"{code.co_filename}:{lines.get(step.offset) or code.co_firstlineno}"
        if step.opname.startswith("STORE") and step.argval == counted:
            counted = None
        elif step.opname in _SCOPES:
            mention = _name_mention(step, steps[place + 1 : place + 6], where)
            counted = mention.name if mention.purpose == "count" else None
            yield mention
        elif step.opname == "IS_OP" and steps[place - 1].opname != "LOAD_CONST":
            yield Mention("identity", "is", where)
        elif step.opname == "MATCH_CLASS":
            yield Mention("attribute", "__match_args__", where)
        elif step.opname == "LOAD_CONST" and isinstance(step.argval, str):
            yield from (Mention("attribute", name, where) for name in format_attributes(step.argval))


@functools.lru_cache(maxsize=1024)
def _mentions(code: CodeType, file: str) -> tuple[Mention, ...]:
    return tuple(mention for each in codes_in(code) for mention in _own_mentions(each))


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """Itself, and that of the functions and comprehensions within it."""
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from codes_in(each)


def mentions_in(code: CodeType) -> tuple[Mention, ...]:
    """Those of the code within it too."""
    return _mentions(code, code.co_filename)  # equal code may be in two files
