"""Reads the functions and constants of <clave/clave.h>, for whatever is generated from it."""

import re
from dataclasses import dataclass
from pathlib import Path

HEADER = Path(__file__).resolve().parents[1] / "include/clave/clave.h"


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # as the header has it, such as `const int64_t*` or `clave_array`

    @property
    def plain_type(self) -> str:
        """The type with a handle's name resolved."""
        return re.sub(r"clave_\w+", "int32_t", self.type)


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: tuple[Parameter, ...]


def code() -> str:
    return re.sub(r"/\*.*?\*/", "", HEADER.read_text(encoding="utf-8"), flags=re.DOTALL)


def functions() -> list[Function]:
    found = []
    for result, name, listed in re.findall(r"^CLAVE_C_API (.+) CLAVE_CALL (\w+)\(([^)]*)\);", code(), re.M):
        parts = [part.strip().rsplit(" ", 1) for part in listed.split(",") if part != "void"]
        found.append(Function(name, result, tuple(Parameter(word, kind) for kind, word in parts)))
    return found


def constants() -> dict[str, int]:
    return {name: int(value) for name, value in re.findall(r"\b(CLAVE_\w+) = (-?\d+)", code())}
