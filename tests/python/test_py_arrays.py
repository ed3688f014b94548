"""Arrays: what goes in, what comes out, and views."""

import copy
import pickle
from typing import Any

import clave
import numpy as np
import pytest
from comparing import floats, ints, refused, same

BODY = np.dtype([("position", clave.vector("f4", 3)), ("mass", "f4"), ("tags", "i2", (2, 3))], align=True)
GRID = ints(4, 6)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "q", "Q"])
@pytest.mark.parametrize("shape", [(), (0,), (5,), (2, 0, 3), (2, 3, 4)])
def test_every_type_and_shape_comes_back(dtype: str, shape: tuple[int, ...]) -> None:
    host = np.asarray(ints(*shape) - 1, dtype)
    a = clave.array(host)
    assert (a.shape, a.dtype, a.ndim, a.size) == (shape, host.dtype, host.ndim, host.size)
    same(a, host)


@pytest.mark.parametrize(
    "host",
    [
        GRID[::2, 1::3],
        GRID[::-1, ::-2],
        np.asfortranarray(GRID),
        GRID.astype(">i4").T,
        np.broadcast_to(GRID[0], (3, 6)),
        np.frombuffer(b"\0" + GRID.tobytes(), np.int32, offset=1),
        np.array([(1, 2.5), (3, 4.5)], [("a", ">i2"), ("b", ">f8")])[::-1],
    ],
)
def test_any_layout_is_read_rightly(host: np.ndarray) -> None:
    a = clave.array(host)
    assert a.dtype == host.dtype.newbyteorder("=")
    assert np.asarray(a).tolist() == host.tolist()
    b = clave.Array.uninitialized(a.shape, a.dtype)
    b[...] = host
    assert np.asarray(b).tolist() == host.tolist()


@pytest.mark.parametrize("dtype", ["g", "G", "U3", "O", "M8[s]", [("z", "G")]])
def test_other_types_are_refused(dtype: Any) -> None:
    with refused("cannot hold items of", "floats of 16 to 64"):
        clave.array(np.zeros(2, dtype))


def test_structs_and_vectors_keep_their_fields() -> None:
    host = np.zeros(3, BODY)
    host["position"]["y"], host["mass"] = [1, 2, 3], [4, 5, 6]
    a = clave.array(host)
    same(a, host)
    assert a[1]["mass"] == 5
    with refused("read-only", error=ValueError):
        a[1]["mass"] = 0
    a[0] = host[2]
    assert a[0]["position"]["y"] == 3
    same(clave.array(floats(8)).view(clave.vector("f4", 4)), floats(8).view(clave.vector("f4", 4)))
    with refused("not 5 of float32"):
        clave.vector("f4", 5)


def test_the_host_may_change_straight_after() -> None:
    host = np.zeros(3)
    a = clave.array(host)
    host[:] = 1
    same(a, np.zeros(3))


@pytest.mark.parametrize(
    "key",
    [
        1,
        np.s_[-3:],
        np.s_[:, -1],
        np.s_[::-1, 4:0:-2],
        np.s_[..., None, 1:],
        np.s_[None, np.int64(2), ..., 3],
        np.s_[1, 2, ...],
        np.s_[3:1],
        np.s_[-99:99, 2 : 10**30 : 10**30],
        (),
    ],
    ids=str,
)
def test_subscripts_are_numpys_views(key: Any) -> None:
    host, a = GRID.copy(), clave.array(GRID)
    view = a[key]
    same(view, host[key])
    host[key] = view[...] = -host[key]
    same(a, host)


def test_items_and_rows() -> None:
    a = clave.array(GRID)
    assert (a[1, -1].shape, a[1, -1].dtype) == ((), np.int32)
    assert a[1, -1] == GRID[1, -1] == a[1, -1:].item() == int(a[1:2, 5]) == float(a[1, 5, ...])
    assert len(a) == 4
    assert [list(row) for row in a] == GRID.tolist()
    assert repr(clave.array([1, 2])) == "array([1, 2])"
    assert not clave.array([0])
    with refused("24 items, not one"):
        bool(a)


@pytest.mark.parametrize("key", [4, (0, -7), (0, 0, 0), (..., ...), 1.0, (0, [7]), "x", [True]], ids=str)
def test_bad_subscripts_are_index_errors(key: Any) -> None:
    with pytest.raises(IndexError) as caught:
        clave.array(GRID)[key]
    assert isinstance(caught.value, clave.UsageError)


def test_an_array_as_a_subscript() -> None:
    host, a = GRID.copy(), clave.array(GRID)
    rows = np.array([True, False, False, True])
    for key in [3, -4], GRID > 4, rows, []:
        same(a[key], host[key])
    a[clave.array(1)][...] = 0  # a copy
    for x in host, a:
        x[[0, 2]] = GRID[1]
        x[rows] = GRID[:2]
        x[GRID > 4] = 0
        x.T[GRID.T == 2] = np.arange(np.count_nonzero(GRID == 2))
    same(a, host)


def test_shapes_change_without_a_copy() -> None:
    host = ints(2, 3, 4)
    a = clave.array(host)
    same(a.transpose(1, -1, 0), host.transpose(1, 2, 0))
    a.reshape(-1, 4)[5] = [9, 9, 9, 9]
    assert a[1, 2, 3] == 9
    for bad, words in ((5, -1), "no extent"), ((5, 5), "25"), ((-2, -12), "-2"):
        with refused(words):
            a.reshape(bad)
    with refused("each axis"):
        a.transpose(0, 0, 1)


def test_a_reshape_that_no_view_can_show_is_a_copy() -> None:
    a = clave.array(GRID)
    flat = a.T.reshape(-1)
    a[0] = 0
    same(flat, GRID.T.reshape(-1))
    flat[...] = 0
    same(a[1:], GRID[1:])


def test_assignment_narrows_within_a_kind() -> None:
    a = clave.array(np.zeros(3, np.uint8))
    a[:] = [1, 2, 3]
    for value, words in ([0.5] * 3, "cast"), (clave.array(floats(3)), "cast"), (300, "300"), ([1, 2], "(2,)"):
        with refused(words):
            a[:] = value
    same(a, np.uint8([1, 2, 3]))


def test_copies_are_separate() -> None:
    a = clave.array(GRID)
    copies = [a.clone(), clave.array(a), +a, copy.copy(a), copy.deepcopy(a), pickle.loads(pickle.dumps(a))]
    a[0] = GRID[1]
    for each in copies:
        same(each, GRID)
    for host in np.empty_like(GRID), np.empty_like(GRID, order="F"):
        copies[0].copy_to(host)
        np.testing.assert_array_equal(host, GRID)
    with refused("(4, 6)", "int32"):
        a.copy_to(np.empty((4, 6)))


def test_a_mapping_lasts_as_long_as_its_views() -> None:
    a = clave.array(GRID)
    row = a.map_write()[1]
    row[:] = 0
    with refused("mapped for writing"):
        a + 1
    del row
    seen = a.map_read()
    assert not seen.flags.writeable
    with refused("mapped for reading"):
        a[...] = GRID
    del a
    assert seen.tolist() == (GRID * [[1], [0], [1], [1]]).tolist()
    assert clave.zeros((0, 2)).map_write().shape == (0, 2)


def test_sources() -> None:
    same(clave.iota((2, 3)), np.arange(6).reshape(2, 3))
    same(clave.zeros(2, BODY), np.zeros(2, BODY))
    same(clave.ones((2, 3), "i2"), np.ones((2, 3), "i2"))
    pair = np.dtype([("n", "i4"), ("x", "f4")])
    same(clave.full(3, (1, 2.5), pair), np.array([(1, 2.5)] * 3, pair))
    same(clave.full(3, 2.5), np.full(3, 2.5, np.float32))
    same(clave.linspace(0, 2, 5), np.float32([0, 0.5, 1, 1.5, 2]))
    uniform = np.asarray(clave.random_uniform(4000, 2**64 - 1))
    assert 0 <= uniform.min() < 0.01 < 0.99 < uniform.max() < 1
    assert abs(np.std(clave.random_normal(4000, seed=1)) - 1) < 0.05
    with refused("300", "uint8"):
        clave.full(3, 300, "u1")
    with refused("shape", error=TypeError):
        clave.zeros()
    same(clave.linspace(0, 2, num=2), np.float32([0, 2]))
    with refused("not -1"):
        clave.zeros((2, -1))


def test_fields_and_lanes_keep_their_values() -> None:
    pair = np.dtype([("n", "i4"), ("x", "f4", 2)])
    assert np.asarray(clave.array([(1, (2, 0.5))], pair))["x"].tolist() == [[2, 0.5]]
    for item in (2.9, (1, 1)), (np.int64(2**32 + 5), (1, 1)), (1, (None, 1)), ("7", (1, 1)), (1,), 3:
        with pytest.raises(clave.UsageError):
            clave.array([item], pair)
    points = clave.array(np.arange(6).reshape(2, 3), clave.vector("f4", 3))
    points[0] = (7, 8, 9)
    assert np.asarray(points).tolist() == [(7, 8, 9, 0), (3, 4, 5, 0)]
    source = "kernel void k(global P* p, Q q) { p->n = q.n; }"
    kernel = points.device.build(source, structs={"P": pair, "Q": pair}).kernel("k")
    with pytest.raises(clave.UsageError, match=r"2\.9"):
        kernel(1, clave.zeros(1, pair), (2.9, (1, 1)))


def test_an_array_of_indices_outside_the_array_is_an_index_error() -> None:
    a = clave.array([1, 2, 3])
    with pytest.raises(IndexError):
        a[[0, 7]]
    with pytest.raises(IndexError):
        a[[9]] = 1
