"""Which code is the user's own, and how much of a library's objects can be seen."""

import io
import re
import struct
import sys
from types import MemberDescriptorType
from typing import Any

import numpy as np

# Whatever runs within these has no bearing on a function's result.
QUIET = frozenset(["clave", "importlib", "_frozen_importlib", "logging", "traceback", "warnings"])
# Their objects never change, or show what changes as plain attributes, or are no source of values.
INERT = QUIET | frozenset(
    """_abc _struct _thread abc argparse contextlib datetime enum functools math operator types typing
    zoneinfo""".split()  # noqa: SIM905
)
_POINTER_BYTES = struct.calcsize("P")


def package_of(module: object) -> str:
    return module.partition(".")[0] if isinstance(module, str) else ""


def _is_standard(package: str) -> bool:
    return package in ("clave", "numpy") or package in sys.stdlib_module_names


class Libraries:
    """Contains the names of the installed modules, other than those of the function's own package."""

    def __init__(self, function: object) -> None:
        self._own = package_of(getattr(function, "__module__", None))
        self._known: dict[object, bool] = {}

    def __contains__(self, module: object) -> bool:
        if module not in self._known:
            package = package_of(module)
            file = getattr(sys.modules.get(package), "__file__", None) or ""
            is_installed = package != self._own and ("site-packages" in file or "dist-packages" in file)
            self._known[module] = is_installed or _is_standard(package) or package.startswith("namedtuple_")
        return self._known[module]

    def have_methods_of(self, kind: type) -> bool:
        """Whether a library's code, which is not searched, may read the attributes of such an object."""
        return any(
            base.__module__ in self and package_of(base.__module__) not in INERT | {"builtins"}
            for base in kind.__mro__
        )


def slots_of(kind: type) -> list[str]:
    return [
        name
        for base in kind.__mro__
        if hasattr(base, "__slots__")
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType)
    ]


def _is_hashed_by_value(value: object) -> bool:
    """By Python's convention it then never changes. Not every package keeps to that."""
    if type(value).__hash__ is object.__hash__ or not _is_standard(package_of(type(value).__module__)):
        return False
    try:
        hash(value)
    except (TypeError, ValueError):
        return False
    return not isinstance(value, memoryview)  # one that is read-only may show what another changes


def is_inert(value: object) -> bool:
    """Whether there is no more to see than the attributes that the user's code names."""
    kind = type(value)
    if isinstance(value, io.IOBase | np.ufunc):
        return True
    if hasattr(kind, "__get__") and has_hidden_state(kind):  # a function in C
        return True
    in_c = filter(has_hidden_state, kind.__mro__)
    return _is_hashed_by_value(value) or any(package_of(base.__module__) in INERT for base in (kind, *in_c))


def has_hidden_state(kind: type) -> bool:
    """Whether its objects are larger than their attributes need, as those of an extension type are."""
    pointers = len(slots_of(kind)) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return kind.__itemsize__ > 0 or kind.__basicsize__ > object.__basicsize__ + pointers * _POINTER_BYTES


def bytes_of(value: Any) -> bytes | None:
    """The state of an object that is a buffer, unless that holds pointers."""
    try:
        with memoryview(value) as view:
            return None if re.search("[&OPXZz]", re.sub(r":\w*:", "", view.format)) else view.tobytes()
    except (TypeError, ValueError, BufferError):
        return None
