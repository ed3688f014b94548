"""`clave_call`: its arguments, results and refusals, and the subscripts that all languages share."""

import random
from typing import Any

import numpy as np
import pytest
from c_library import CONSTANTS, DEVICE, Failure, Handle, assert_holds, c, call, read, upload

HOST = np.random.default_rng(1).integers(-99, 99, (5, 3, 7))


def array(values: Any, dtype: Any = None) -> Handle:  # noqa: ANN401
    return Handle(upload(values, dtype))


def test_arguments_go_by_position_name_or_alias() -> None:
    x = array(HOST)
    assert_holds(*call("sum", x, [0, -1], keepdims=True), HOST.sum((0, -1), keepdims=True))
    assert_holds(*call("sum", axis=None, a=x), np.array(HOST.sum()))
    assert_holds(*call("ones", 2, 3, "int8"), np.ones((2, 3), np.int8))
    assert_holds(*call("full", [2], fill_value=0.5), np.full(2, 0.5))


def test_spare_places_hold_none() -> None:
    total, spare = call("add", 1, 2, count=2)
    assert (read(total), spare) == (3, CONSTANTS["NONE"])


def test_random_arrays_differ_unless_seeded() -> None:
    assert (read(*call("random", 9)) != read(*call("random", 9))).all()
    assert_holds(*call("random", 9, seed=7), read(*call("random_uniform", [9], 7)))


def test_an_output_may_be_an_operand() -> None:
    x, totals = array(HOST, np.int32), array(np.zeros((5, 7), np.int64))
    call("add", x, array(HOST[0, 0]), out=x, count=0)
    assert_holds(x, (HOST + HOST[0, 0]).astype(np.int32))
    call("sum", x, 1, out=totals, count=0)
    assert_holds(totals, (HOST + HOST[0, 0]).sum(1))


def test_reindexing_aliases_where_numpy_does() -> None:
    x, host = array(HOST), HOST.copy()
    turned = Handle(*call("transpose", x, [2, 0, 1]))
    view, copy = (Handle(*call("reshape", turned, shape)) for shape in ([7, -1], [-1]))
    call("assign", view, 1000, 2, count=0)
    call("assign", copy, 2000, 0, count=0)
    host.transpose(2, 0, 1).reshape(7, -1)[2] = 1000
    assert_holds(x, host)
    assert_holds(copy, np.array([2000, *HOST.transpose(2, 0, 1).ravel()[1:]]))


@pytest.mark.parametrize("seed", range(6))
def test_random_subscripts_read_and_assign(seed: int) -> None:
    rng = random.Random(seed)

    def index(extent: int) -> int | slice:
        bounds = slice(rng.randint(-9, 2), rng.randint(-2, 9), rng.choice([1, 2]))
        backwards = slice(bounds.stop, bounds.start, -bounds.step)
        return rng.choice([rng.randrange(-extent, extent), bounds, backwards])

    key: list[Any] = [index(extent) for extent in HOST.shape[: rng.randint(1, 3)]]
    key.insert(rng.randint(0, len(key)), None)
    x, host = array(HOST), HOST.copy()
    assert_holds(*call("subscript", x, *key), HOST[tuple(key)])
    call("assign", x, array(-HOST[tuple(key)]), *key, count=0)
    host[tuple(key)] *= -1
    assert_holds(x, host)


@pytest.mark.parametrize("key", [HOST.T > 0, HOST.T[:, 0, 0] > 0, np.array([6, -7, 2])], ids=range(3))
def test_one_array_reads_and_assigns(key: Any) -> None:  # noqa: ANN401
    x, host = Handle(*call("transpose", array(HOST))), HOST.copy().T
    assert_holds(*call("subscript", x, array(key)), host[key])
    for value in (7, -HOST.T[key]):
        call("assign", x, array(value) if np.ndim(value) else value, array(key), count=0)
        host[key] = value
        assert_holds(x, host)


@pytest.mark.parametrize(
    ("function", "values", "keywords", "cause"),
    [
        ("summ", [], {}, "there are: sum,"),
        ("sum", [0, True], {}, "takes 2 arguments by position, not 3"),
        ("sum", [0], {"axis": 1}, "'axis' is given twice"),
        ("sum", [], {"axes": 1}, "no 'axes'"),
        ("sum", [], {"out": 1}, "'out' is written"),
        ("add", [], {}, "'b' is missing"),
        ("cast", ["flaot32"], {}, "such as float32 or int64, not 'flaot32'"),
        ("transpose", [0, 1, 1], {}, "each axis"),
        ("subscript", [5], {}, "index 5 is outside axis 0"),
        ("subscript", [1.0], {}, "whole number"),
        ("assign", [0.5, 0], {}, "0.5"),
    ],
    ids=range(11),
)
def test_a_refusal_names_its_cause(function: str, values: list[Any], keywords: Any, cause: str) -> None:  # noqa: ANN401
    x = array(HOST)
    with pytest.raises(Failure, match=f"ERROR_USAGE clave_call: .*{cause}"):
        call(function, x, *values, **keywords)
    assert_holds(x, HOST)


def test_kernels_and_calls_refuse_each_others_arguments() -> None:
    args = c.args_create()
    c.args_local(args, None, 4)
    with pytest.raises(Failure, match="only a kernel"):
        c.call(DEVICE, "abs", args, 0, None)
    c.args_text(args, None, "left")
    with pytest.raises(Failure, match="a kernel cannot take .* a word"):
        c.launch(c.build(DEVICE, "kernel void k(int n) {}", None), "k", args, 1, [1], None)
