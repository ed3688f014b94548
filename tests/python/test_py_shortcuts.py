"""The core makes the plainest calls by itself. They must give what Python's general path gives."""

import inspect
import itertools
import pickle
from collections.abc import Callable
from typing import Any

import clave
import numpy as np
import pytest
from comparing import floats, ints

HOSTS = [floats(6).reshape(2, 3), ints(3), np.array([[True], [False]]), np.uint8([1, 2, 3, 4])]
OPERANDS = [*map(clave.array, HOSTS), 2, -1, 300, 0.5, 2**70]
SHORTCUTS = [each for each in vars(clave).values() if isinstance(each, type(clave.sin))]


def outcome(function: Callable[..., Any], *given: object, **named: object) -> object:
    """All that can be told of a result without running it."""
    try:
        result = function(*given, **named)
    except (clave.Error, TypeError) as error:
        return type(error), str(error)
    return result if result is NotImplemented else (result.dtype, result.shape, clave.explain(result))


def agree(function: Any, *given: object, **named: object) -> None:
    assert outcome(function, *given, **named) == outcome(function.__wrapped__, *given, **named), function


def test_functions_agree_with_the_general_path() -> None:
    assert len(SHORTCUTS) > 60
    for function in SHORTCUTS:
        parameters = inspect.signature(function).parameters
        if "axis" in parameters:
            for a, axis, keepdims in itertools.product(OPERANDS[:3], (0, -1, 2), (False, True)):
                agree(function, a, axis=axis, keepdims=keepdims)
            continue
        for given in itertools.product(OPERANDS, repeat=len(parameters) - 1):
            if any(isinstance(each, clave.Array) for each in given):
                agree(function, *given)


@pytest.mark.parametrize("name", ["sub", "rsub", "rpow", "rtruediv", "lt", "eq", "rlshift"])
def test_operators_agree_with_the_general_path(name: str) -> None:
    for a, b in itertools.product(OPERANDS[:4], OPERANDS):
        agree(getattr(clave.Array, f"__{name}__"), a, b)


def test_a_result_that_was_stored_on_the_way_is_an_array_of_its_own() -> None:
    host = ints(12).reshape(3, 4)
    x = clave.array(host)
    totals = clave.sum(x, 0)
    centred, later = x - totals, totals * 2
    centred.compute()
    assert clave.explain(totals) == ""
    totals[1:] += 1
    np.testing.assert_array_equal(np.asarray(totals), host.sum(0) + [0, 1, 1, 1])
    np.testing.assert_array_equal(np.asarray(later), 2 * host.sum(0))
    np.testing.assert_array_equal(np.asarray(centred), host - host.sum(0))


def test_they_pass_for_functions() -> None:
    assert pickle.loads(pickle.dumps(clave.sin)) is clave.sin
    assert inspect.isroutine(clave.sum)
    assert clave.where.__name__ == "where"
    assert "sum" in str(clave.sum.__doc__)
