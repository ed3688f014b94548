"""The reindexing operations against NumPy's, alone and fused."""

from collections.abc import Callable
from typing import Any

import clave
import numpy as np
import pytest
from random_arrays import ROUNDS, assert_same, kernel_count, on_device, random_items, random_shape

Step = Callable[[Any, Any], Any]  # of a library and an array
MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]
PAIR = np.dtype([("x", np.int32), ("y", np.int32), ("z", np.int32)])
TYPES = [np.float32, np.float32, np.int64, np.uint8, np.bool_, np.float16, np.complex64, PAIR]


def some_axis(rng: np.random.Generator, rank: int) -> int:
    return int(rng.integers(-rank, rank))


def some_axes(rng: np.random.Generator, rank: int) -> tuple[int, ...] | None:
    return None if rng.random() < 0.2 else tuple(rng.permutation(rank)[: rng.integers(1, rank + 1)].tolist())


def random_step(rng: np.random.Generator, name: str, shape: tuple[int, ...], dtype: Any) -> Step:  # noqa: ANN401
    """A call that NumPy takes for an array of this shape, which has an axis."""
    rank, axis = len(shape), some_axis(rng, len(shape))
    given: tuple[Any, ...]
    named: dict[str, Any] = {}
    if name in ("concat", "stack"):
        count = int(rng.choice([1, 2, 2, 3, 4, 6, 11]))
        starts = rng.integers(0, shape[axis] + 1, count).tolist() if name == "concat" else [0] * count
        keys = [(*[slice(None)] * (axis % rank), slice(start, None)) for start in starts]
        along = axis if name == "concat" else some_axis(rng, rank + 1)
        return lambda xp, a: getattr(xp, name)(
            [xp.flip(a[key]) if i % 2 else a[key] for i, key in enumerate(keys)], axis=along
        )
    if name == "broadcast_to":
        given = ((2, *[3 if extent == 1 else extent for extent in shape]),)
    elif name == "flip":
        given = (some_axes(rng, rank),)
    elif name == "roll":
        axes = some_axes(rng, rank)
        given = (tuple(rng.integers(-70, 70, len(axes or [0])).tolist()), axes)
    elif name == "pad":
        mode = "constant" if 0 in shape else rng.choice(MODES)
        given = (rng.choice([0, 1, 1, 2, 9], [(), (2,), (rank, 2)][rng.integers(3)]).tolist(), str(mode))
        if mode == "constant" and dtype != PAIR and rng.random() < 0.6:
            named["constant_values"] = random_items(
                rng, [(), (2,), (rank, 2)][rng.integers(3)], dtype
            ).tolist()
    elif name == "tile":
        given = (rng.choice([0, 1, 2, 3], rng.integers(1, 4), p=[0.04, 0.36, 0.3, 0.3]).tolist(),)
    elif name == "repeat":
        given = (rng.integers(0, 4, shape[axis]).tolist(), axis)
        given = given if rng.random() < 0.3 else (int(rng.integers(0, 8)), [axis, None][rng.integers(2)])
    elif name == "take":
        picked = random_shape(rng, 0, 2) if shape[axis] else (0,)
        indices = rng.integers(-shape[axis], max(shape[axis], 1), picked).astype(
            rng.choice(["i1", "i4", "i8"])
        )
        return lambda xp, a: xp.take(a, indices if xp is np else clave.array(indices), axis=axis)
    else:
        given = (int(rng.integers(-4, 5)),)
    return lambda xp, a: getattr(xp, name)(a, *given, **named)


NAMES = ["broadcast_to", "flip", "roll", "pad", "concat", "stack", "tile", "repeat", "tril", "triu", "take"]


@pytest.mark.parametrize("name", NAMES)
def test_each_agrees_with_numpy(name: str) -> None:
    for seed in range((6 if name == "pad" else 2) * ROUNDS):
        rng = np.random.default_rng([seed, NAMES.index(name)])
        dtype = np.dtype(TYPES[rng.integers(len(TYPES))])
        host = random_items(rng, random_shape(rng, 1), dtype)
        step = random_step(rng, name, host.shape, dtype)
        assert_same(step(clave, on_device(rng, host)), step(np, host), seed)


AFTER: list[Step] = [
    lambda xp, a: a * 2 + xp.flip(a),
    lambda xp, a: a[1::2],
    lambda xp, a: a.T[..., ::-1],
    lambda xp, a: a.reshape(-1),
    lambda xp, a: a[..., 1:] - a[..., :-1],
    lambda xp, a: a - xp.sum(a, axis=-1, keepdims=True),
    lambda xp, a: xp.sum(a, axis=0, keepdims=True) + xp.sum(a * a, axis=0, keepdims=True),
    lambda xp, a: xp.sum(a[..., None] * a[..., None, :], axis=-1),
    lambda xp, a: (np.cumsum if xp is np else clave.inclusive_scan)(a.reshape(-1)),
]


@pytest.mark.parametrize("seed", range(6 * ROUNDS))
def test_programs_agree_with_numpy(seed: int) -> None:
    rng = np.random.default_rng(seed)
    host = random_items(rng, random_shape(rng, 1, 2), np.int64)
    array, held = on_device(rng, host), []
    for _ in range(rng.integers(2, 7)):
        if not 0 < host.ndim <= 4 or host.size * max(host.shape) > 1 << 22:
            break
        is_reindex = rng.random() < 0.6
        step = (
            random_step(rng, rng.choice(NAMES), host.shape, host.dtype)
            if is_reindex
            else AFTER[rng.integers(len(AFTER))]
        )
        host, array = step(np, host), step(clave, array)
        if rng.random() < 0.2:
            held.append((array, host))
    for got, wanted in [(array, host), *held]:
        assert_same(got, wanted)


@pytest.mark.parametrize("shape", [(131, 257), (5500, 3), (128, 256)])
def test_arrays_that_take_the_forms_for_many_items(shape: tuple[int, int]) -> None:
    host = random_items(np.random.default_rng(0), shape, np.float32)

    def program(xp: Any, a: Any) -> Any:  # noqa: ANN401
        ring = xp.pad(a, 1, "reflect")
        return ring[2:, 1:-1] + ring[1:-1, :-2] + xp.roll(a, 5, 1) + xp.concat([a[:, 1:], a[:, :1]], axis=1)

    assert_same(program(clave, clave.array(host)), program(np, host))
    large = np.tile(host, (200, 1))[:, :64]
    assert_same(clave.concat([large, large[:7]]), np.concat([large, large[:7]]))
    turned = np.ascontiguousarray(host.T)
    assert_same(clave.roll(clave.array(host), 3, 0) + clave.array(turned).T, np.roll(host, 3, 0) + host)


def test_vectors_that_run_on_into_another_plane_or_start_before_the_output() -> None:
    rng = np.random.default_rng(4)
    for shape in [(30, 21, 35), (9, 3, 101, 7)]:
        host = random_items(rng, shape, np.float32)
        assert_same(
            clave.pad(clave.array(host)[:, ::-1], 1, value=3), np.pad(host[:, ::-1], 1, constant_values=3)
        )
    parts = [random_items(rng, (20_001 + i % 2,), np.float32) for i in range(6)]
    assert_same(
        clave.concat([clave.array(part)[1:] + 1 for part in parts]),
        np.concat([part[1:] + 1 for part in parts]),
    )
    blocks = list(random_items(rng, (6, 300, 80), np.float32))
    assert_same(clave.concat(blocks, 1), np.concat(blocks, 1))


def test_the_middle_of_a_pad_is_a_plain_read() -> None:
    a = clave.array(np.arange(12).reshape(3, 4))
    middle = clave.pad(a, 2, "reflect")[4:1:-1, 3:5] + 1
    assert "lookup" not in clave.explain(middle)
    assert_same(middle, np.arange(12).reshape(3, 4)[::-1, 1:3] + 1)


def test_pad_reflects_again_and_again() -> None:
    assert clave.eval("pad(zeros(1, 1), [0, 1, 2, 3])").shape == (2, 6)  # as C must give them
    assert_same(clave.pad([1, 2, 3], (1, 8), mode="reflect"), [2, 1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3])


def test_rank_zero() -> None:
    one = np.array(7, np.float32)
    steps: list[Step] = [
        lambda xp, a: xp.flip(a),
        lambda xp, a: xp.roll(a, 2),
        lambda xp, a: xp.pad(a, 2),
        lambda xp, a: xp.broadcast_to(a, (2, 0)),
        lambda xp, a: xp.stack([a, a]),
        lambda xp, a: xp.concat([a, a], axis=None),
        lambda xp, a: xp.tile(a, (2, 1)),
        lambda xp, a: xp.repeat(a, 3),
        lambda xp, a: xp.take(a, [0, -1]),
    ]
    for step in steps:
        assert_same(step(clave, clave.array(one)), step(np, one))


def test_many_axes() -> None:
    host = random_items(np.random.default_rng(1), (2, 3, 2, 2, 3, 2, 2, 2), np.int32)
    assert_same(clave.pad(host, (1, 0), "wrap"), np.pad(host, (1, 0), "wrap"))


@pytest.mark.parametrize("axis", [0, 1])
def test_a_thousand_arrays(axis: int) -> None:
    rng = np.random.default_rng(axis)
    parts = [random_items(rng, (2, 2), np.float32).repeat(i % 3, axis) for i in range(1000)]
    on = [clave.array(part) + 1 if i % 2 else clave.array(part + 1) for i, part in enumerate(parts)]
    assert_same(clave.concat(on, axis), np.concat(parts, axis) + 1)


def test_parts_are_computed_into_their_places() -> None:
    host = random_items(np.random.default_rng(2), (40, 40), np.float32)
    a = clave.array(host)
    joined = clave.concat([a @ a, clave.sum(a, 0, keepdims=True), *[a * k for k in range(20)]])
    assert "temporary" not in clave.explain(joined)
    assert_same(joined, np.concat([host @ host, host.sum(0, keepdims=True), *[host * k for k in range(20)]]))


def test_joined_arrays_take_numpys_type() -> None:
    parts = [np.ones(2, dtype) for dtype in (np.bool_, np.uint8, np.int8)]
    assert_same(clave.concat(parts), np.concat(parts))
    assert_same(clave.stack([[1, 2], clave.array([3, 4], "int8")], 1), np.array([[1, 3], [2, 4]]))
    assert_same(clave.concat(clave.array([[1, 2], [3, 4]])), [1, 2, 3, 4])
    assert_same(clave.stack([1, 2], [3, 4], 1), [[1, 3], [2, 4]])
    assert_same(clave.eval("concat([x, [1], x[::-1]], 0)", {"x": clave.array([5, 6])}), [5, 6, 1, 6, 5])


def test_a_result_may_overwrite_its_input() -> None:
    steps: list[Step] = [
        lambda xp, a, **out: xp.roll(a, 3, **out),
        lambda xp, a, **out: xp.concat([a[i : i + 100] for i in range(900, -1, -100)], **out),
    ]
    for step in steps:
        a = clave.iota(1000, "int32").compute()
        step(clave, a, out=a)
        assert_same(a, step(np, np.arange(1000, dtype=np.int32)))


def test_views_alias_and_the_rest_are_copies() -> None:
    a = clave.array([1, 2, 3])
    copies = [clave.roll(a, 0), clave.pad(a, 0), clave.concat([a]), clave.tile(a, 1), clave.repeat(a, 1)]
    spread = clave.broadcast_to(a, (2, 3))
    clave.flip(a)[0] = 9
    assert_same(spread, [[1, 2, 9]] * 2)
    for copy in copies:
        copy[0] = 0
        assert_same(copy, [0, 2, 3])
    assert_same(a, [1, 2, 9])
    with pytest.raises(clave.UsageError, match="read-only"):
        spread[0, 0] = 1


def neighbours(ring: Any) -> Any:  # noqa: ANN401
    return sum(ring[i : i + 64, j : j + 64] for i in range(3) for j in range(3))


def test_they_fuse() -> None:
    a, b = clave.array(np.ones((64, 64), np.float32)), clave.array(np.ones((64, 64), np.float32))
    ids = clave.array([3, 1, 2])
    for result in [
        *[neighbours(clave.pad(a + b, 1, mode)) for mode in MODES],
        sum(clave.roll(clave.roll(a, i, 0), j, 1) for i in (-1, 0, 1) for j in (-1, 0, 1)),
        clave.sum(clave.concat([clave.sin(a), b * 2], 1), 1),
        clave.stack([a, a + b, b], -1) * 2,
        clave.tril(clave.tile(clave.exp(a[:8]), (1, 1))) + clave.repeat(b[:4], 2, 0),
        clave.softmax(clave.take(clave.sin(a) * b, ids, 0), 1),
    ]:
        assert kernel_count(result) == 1, clave.explain(result)


def test_a_chain_of_stencils_grows_no_faster_than_its_steps() -> None:
    def program(xp: Any, u: Any) -> Any:  # noqa: ANN401
        for _ in range(200):
            u = xp.roll(u, 1) ^ (u | xp.pad(u, (0, 1), "edge")[1:])
        for _ in range(2000):
            u = xp.roll(u, 1)
        return u

    host = random_items(np.random.default_rng(3), (101,), np.int32)
    result = program(clave, clave.array(host))
    assert kernel_count(result) <= 200 + 2000 / 4
    assert_same(result, program(np, host))


def test_random_numbers_keep_their_places() -> None:
    numbers = clave.random_uniform(1000, seed=1)
    assert_same(clave.roll(clave.random_uniform(1000, seed=1), 3), np.roll(np.asarray(numbers), 3))


def test_positions_past_32_bits() -> None:
    a = clave.array(np.arange(7, dtype=np.int32))
    far = slice(2**33 - 5, 2**33 + 5)
    positions = np.arange(far.start, far.stop)
    assert_same(clave.tile(a, 2**31)[far], (positions % 7).astype(np.int32))
    assert_same(clave.repeat(a, 2**32)[far], (positions // 2**32).astype(np.int32))
    assert_same(clave.tile(a, 2**31 // 7)[-10:], np.tile(np.arange(7, dtype=np.int32), 2)[-10:])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("flip(a, 2)", r"flip: shape \(2, 3\) has no axis 2"),
        ("flip(a, [1, -1])", "flip: axis -1 is named twice"),
        ("broadcast_to(a, [3, 3])", r"broadcast_to: shape \(2, 3\) does not broadcast to \(3, 3\)"),
        ("roll(a, [1, 2, 3], [0, 1])", "roll: 3 shifts do not go with 2 axes"),
        ("roll(a, 1, True)", "roll: axis is a whole number, not a bool"),
        ("roll(a, 0.5)", "roll: shift is a whole number, not 0.5"),
        ("pad(a, -1)", "pad: a width is 0 or more, not -1"),
        ("pad(a, [1, 2, 3])", r"pad: width is one number.* not of shape \(3,\)"),
        ("pad(a, 1, 'mean')", "pad: mode is .* not 'mean'"),
        ("pad(a, 1, 'edge', value=1)", "pad: only the mode 'constant' takes a value"),
        ("pad(a, 1, value=0.5)", "pad: the number 0.5 does not fit"),
        ("pad(a[:0], 1, 'wrap')", r"pad: axis 0 of shape \(0, 3\) has no items"),
        ("pad(a, 2**62)", "pad: an axis of .* is too long"),
        ("concat([a, a.T])", r"concat: array 1 has shape \(3, 2\) and array 0 has \(2, 3\)"),
        ("concat([])", "concat: there are no arrays"),
        ("concat([a, a], 2)", r"concat: shape \(2, 3\) has no axis 2"),
        ("stack([a, a[0]])", r"stack: array 1 has shape \(3,\)"),
        ("stack([a, a], axis=-4)", "stack: .* no axis -4"),
        ("tile(a, -1)", "tile takes whole numbers from 0 up"),
        ("repeat(a, -1)", "repeat: a count is 0 or more, not -1"),
        ("repeat(a, [1, -2], 0)", "repeat: a count is 0 or more, not -2"),
        ("repeat(a, [1, 2], 1)", r"repeat: an axis of 3 items .* not shape \(2,\)"),
        ("repeat(a, 1.5)", "repeat: counts must be integers"),
        ("tril(a[0, 0])", r"tril: an array of shape \(\) has no diagonal"),
        ("take(a, [0.5])", "take: indices must be integers"),
        ("take(a, [0], 2)", r"take: shape \(2, 3\) has no axis 2"),
        ("take(a[:0], [0], 0)", "take: no index is in range for length 0"),
    ],
)
def test_mistakes_are_named(text: str, message: str) -> None:
    with pytest.raises(clave.UsageError, match=message):
        clave.eval(text, {"a": clave.array([[1, 2, 3], [4, 5, 6]])})
