"""Prints the type stub of the functions that the Python module takes from the registry.

PYTHONPATH=build/release/python build/python/bin/python scripts/python_stub.py > python/clave/_signatures.pyi
"""

import inspect

import clave
from clave._operands import OPERATIONS

HEAD = '''"""Written by scripts/python_stub.py."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from ._array import Array
from ._device import Device
from ._function import Function
from ._sparse import SparseMatrix
from ._types import ShapeLike
'''
# By a parameter's name. Any other has the type of its default, or else takes an array.
TYPES = {
    **dict.fromkeys(["shape", "axis", "axes"], "ShapeLike"),
    "arrays": "Any",
    "bins": "ArrayLike",
    "combine": "Callable[..., Any]",
    "device": "Device",
    "dtype": "DTypeLike",
    "indices": "Any",
    "k": "int",
    "less": "Function",
    "rcond": "float",
}
# Of those that take no outputs.
RESULTS = {"eig": 2, "eigh": 2, "slogdet": 2, "lstsq": 3, "lu": 3, "svd": 3}
TAKE_SPARSE = ("dot", "gemv", "matmul", "matvec", "transpose")


def declaration(operation: clave._core.Operation) -> str:
    outputs = RESULTS.get(operation.name, sum(each.is_output for each in operation.parameters))
    arrays = f"tuple[{', '.join(['Array'] * outputs)}]" if outputs > 1 else "Array"
    updated = [each.name for each in operation.parameters if each.is_updated]
    types = TYPES | dict.fromkeys(updated, "Array") | {"out": arrays}
    operand = "ArrayLike | SparseMatrix" if operation.name in TAKE_SPARSE else "ArrayLike"

    def annotated(parameter: inspect.Parameter) -> inspect.Parameter:
        default = parameter.default
        kind = types.get(
            parameter.name, type(default).__name__ if isinstance(default, int | str) else operand
        )
        return parameter.replace(annotation=Text(kind + " | None" * (default is None)))

    parameters = map(annotated, inspect.signature(getattr(clave, operation.name)).parameters.values())
    varies = operation.kind == "reduction" or operation.name == "qr"
    result = "None" if updated else "Any" if varies else arrays
    return f"def {operation.name}{inspect.Signature(list(parameters))} -> {result}: ..."


class Text(str):
    """Prints without quotes in a signature."""

    __repr__ = str.__str__


if __name__ == "__main__":
    print(HEAD, *map(declaration, OPERATIONS.values()), sep="\n")
