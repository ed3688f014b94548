"""Shapes, joining and indexing: NumPy's items, and a view exactly where NumPy gives one."""

from typing import Any

import clave.numpy as xp
import numpy as np
import pytest
from comparing import ints, refused
from numpy_twins import agrees, cases
from programs import sampled

# Each is of an array `a` of rank 3, with no axis of under two items.
REARRANGED = """
    np.reshape(a, -1); np.reshape(a, (-1, 1), "F"); a.reshape(-1, order="A"); np.reshape(a, -1, copy=True)
    np.ravel(a); a.ravel("F"); a.ravel("K"); a[:, 0, 0].ravel(); a.flatten(); a.flatten("F"); np.transpose(a)
    np.permute_dims(a, (1, -1, 0)); a.transpose(None); a.mT; np.swapaxes(a, 0, -1); np.moveaxis(a, 0, -1)
    np.moveaxis(a, (2, 0), (1, 2)); np.expand_dims(a, (0, -1)); np.expand_dims(a[0, 0, 0], 0)
    a[:1, :1].squeeze(); np.squeeze(a[:1, :1], 1); a[:1, :1, :1].squeeze(); np.flip(a); np.flip(a, (0, 2))
    np.flipud(a); np.fliplr(a); np.rot90(a); np.rot90(a, 2); np.rot90(a, -1, (2, 1)); np.rot90(a, 4)
    np.atleast_1d(a[0, 0, 0]); np.atleast_2d(a[0, 0]); np.atleast_3d(a[0, 0]); np.atleast_3d(a[0])
    np.split(a, [1], 1)[1]; np.unstack(a)[1]; np.array_split(a, 3, -1)[0]; np.hsplit(a, [1])[0]
    np.vsplit(a, len(a))[1]; np.real(a); np.roll(a, 5); np.roll(a, (1, -2), (0, 2)); np.roll(a, 1, (0, 1))
    np.tile(a, 2); np.tile(a[0], (2, 1, 2)); a.repeat(2); np.repeat(a, np.arange(len(a)), 0)
    np.repeat(a[0, 0, 0], 3); np.concatenate([a, a[:1]]); np.concat(a, axis=-1)
    np.concatenate([a, [1]], None); np.concatenate([a], dtype="float32"); np.stack([a, a], -1); np.stack(a)
    np.stack([a, a], 1, dtype="int8"); np.hstack([a[0, 0], 7]); np.hstack([a, a]); np.vstack([a[0, 0], a[0]])
    np.dstack([a[0], a[1]]); np.column_stack([a[0, :, 0], a[1]]); np.append(a, [1, 2]); np.append(a, a, 1)
    np.pad(a, 1); np.pad(a, (1, 2), constant_values=7.9); np.pad(a[0], ((0, 1), (3, 0)), "reflect")
    np.pad(a[0], 2, constant_values=((1, 2), (3, 4))); np.pad(a, [[1], [0], [2]], "wrap")
    np.pad(a, 0, "edge"); np.take(a, [1, -1]); a.take([[0, 1]], 1); np.take(a, [99, -99], 2, mode="wrap")
    np.take(a, [-1, 99], mode="clip"); np.take(a, [], 0); np.take_along_axis(a, a.argsort(1, stable=True), 1)
    np.take_along_axis(a, a[0, 0] % 2, None); np.compress([False, True], a, 1); a.compress([True, True])
    np.extract(a > 3, a); np.delete(a, 1, 0); np.delete(a, [0, -1]); np.delete(a, slice(None, None, 2), 2)
    np.choose(a % 2, [a, 0]); a.flat[1:5]; np.choose(a, [a, -a], mode="wrap"); np.where(a > 3, a, 0)
    np.select([a > 5, a > 2], [a, -a], 9)
"""

WRITERS = """
    np.put(a, [1, -1, 1], [7, 8]); a.put([99], 2.9, mode="clip"); a.T.put([1, 2], 0); a.fill(2.9); a.sort(0)
    a.flat.__setitem__(slice(1, None, 5), [8, 9]); setattr(a.T, "flat", range(a.size)); np.copyto(a, 9)
    np.copyto(a, a[0], where=a > 3); np.copyto(a, 2.9, "unsafe"); np.concatenate([-a[1:], -a[:1]], out=a) is a
    np.put_along_axis(a, a.argmax(1, keepdims=True), 0, 1)
    np.put_along_axis(a, np.array([0, 3]), [8, 9], None); np.take(a, np.arange(len(a))[::-1], 0, a) is a
    a[:, ::-1].sort(1)
"""

QUERIES = """
    np.shape(a); np.ndim([[1]]); np.size(a); np.size(a, -1); a.nbytes; a.T.strides; a[::-1].flags.c_contiguous
    a.T.flags["F_CONTIGUOUS"]; np.broadcast_to(a, (2, *a.shape)).flags.writeable; a.tolist(); a.tobytes("F")
    a.item(3); a.item(1, 0, -1); a.item((0, 1, 1)); np.broadcast_shapes((2, 1), 3)
    np.broadcast_arrays(a, 1, a[0]); np.shares_memory(a[0], a[1]); np.shares_memory(a, a.T[1])
    np.shares_memory(a[..., ::2], a[..., 1::2]); np.may_share_memory(a[..., ::2], a[..., 1::2])
    np.may_share_memory(a, a.copy()); np.shares_memory(a, [1]); np.nonzero(a > 3); np.where(a > 3)
    np.argwhere(a > 5); np.argwhere(a[0, 0, 0]); np.flatnonzero(a % 2); np.unravel_index(a.argmax(), a.shape)
    np.unravel_index(a[0], (2, 4), "F"); len(a.flat); list(a.flat)[3]; np.array_split(a, 7)
    np.split(a, [1, 99, 1], 2); np.atleast_1d(1, a); 3 in a; 99 in a; a.flat[-2]
"""


def shapes() -> list[tuple[int, ...]]:
    return [tuple(each) for each in np.random.default_rng(2).integers(2, 7, (3, 3)).tolist()]


@pytest.mark.parametrize("code", sampled(cases(REARRANGED), 2))
def test_a_write_reaches_the_base_exactly_where_it_does_in_numpy(code: str) -> None:
    make = eval(f"lambda np, a: {code}")

    def write_through(np: Any, a: Any) -> Any:
        result = make(np, a)
        before = result.copy()
        result[...] = 0
        return before, result

    for shape in shapes():
        agrees(write_through, ints(*shape))
        agrees(lambda np, a: make(np, a[::-1].T), ints(*shape))


@pytest.mark.parametrize("code", cases(WRITERS) + cases(QUERIES))
def test_writers_and_queries(code: str) -> None:
    for shape in shapes():
        agrees(eval(f"lambda np, a: {code}"), ints(*shape))


def test_a_diagonal_is_a_read_only_view() -> None:
    a = xp.zeros((3, 3))
    diagonal = a.T.diagonal()
    a[1, 1] = 5
    assert diagonal.tolist() == [0, 5, 0]
    with refused("read-only"):
        diagonal[0] = 1


@pytest.mark.parametrize(
    "code",
    cases("""
    np.reshape(a, 5); np.squeeze(a, 0); np.moveaxis(a, 0, 3); np.transpose(a, (0, 0)); np.expand_dims(a, 3)
    np.concatenate([]); np.concatenate([a, a[0]]); np.concatenate([a[0, 0]]); np.stack([a, a.T])
    np.split(a, 4, 1); np.take(a, [6]); np.take(a, -7); np.put(a, [0, 6], 1); np.take_along_axis(a, a * 9, 1)
    np.choose(a, [a]); np.pad(a, -1); np.pad(a, (1, 2, 3)); np.copyto(a, 0.5); np.copyto(a, a.T); np.sum(a, 2)
    np.sort(a, 2); np.concatenate([a * 0.5], dtype=int); np.compress([0, 0, 1], a, 0); np.delete(a, 9)
    np.unravel_index(9, 3); np.nonzero(a[0, 0]); np.max(a[:0]); np.argmin(a[:0]); np.broadcast_to(a, 3)
    np.diag(a[None])
    """),
)
def test_mistakes_raise_what_numpy_raises(code: str) -> None:
    host, call = ints(2, 3), eval(f"lambda np, a: {code}")
    with pytest.raises((ValueError, IndexError, TypeError)) as theirs:
        call(np, host.copy())
    kinds = np.exceptions.AxisError, ValueError, IndexError, TypeError
    with pytest.raises(next(kind for kind in kinds if isinstance(theirs.value, kind))):
        call(xp, a := xp.asarray(host))
    assert a.tolist() == host.tolist()


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("np.pad(a, 1, 'median')", "mode"),
        ("np.pad(a, 1, 'reflect', reflect_type='odd')", "reflect_type"),
        ("np.sort(a, order='x')", "order"),
        ("np.add(a, a, order='F')", "order"),
        ("np.add(a, a, signature='ii->i')", "signature"),
        ("np.matmul(a, a.T, axes=[])", "axes"),
        ("np.zeros(2, like=[])", "like"),
        ("np.errstate(divide='raise')", "divide"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(code: str, name: str) -> None:
    with refused(name, error=TypeError):
        eval(code, {"np": xp, "a": xp.asarray(ints(2, 3))})
