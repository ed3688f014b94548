"""All of NumPy's indexing, to read and to assign; take and put."""

from typing import Any

import clave
import numpy as np
import pytest
from random_arrays import (
    ROUNDS,
    assert_same,
    kernel_count,
    on_device,
    random_items,
    random_shape,
    strided_copy,
)


def random_key(rng: np.random.Generator, shape: tuple[int, ...], *, masks: bool = True) -> tuple[Any, ...]:
    """One that NumPy takes."""
    picked, key, axis = random_shape(rng, 1, 2), [], 0
    has_mask, has_ellipsis = masks and rng.random() < 0.4, False
    while axis < len(shape) and rng.random() < 0.9:
        kind, extent = rng.integers(9), shape[axis]
        if kind == 0:
            key.append(None)
        elif kind == 1 and not has_ellipsis:
            # The rest must then reach the last axis.
            tail = random_key(rng, shape[len(shape) - 1 :], masks=False)[:1]
            tail = [each for each in tail if isinstance(each, slice | int)]
            return (*key, ..., *tail)
        elif kind in (2, 3) or extent == 0:
            key.append(slice(int(rng.integers(-3, 3)), None, int(rng.choice([1, 1, 2, -1]))))
            axis += 1
        elif kind == 4:
            key.append(int(rng.integers(-extent, extent)))
            axis += 1
        elif has_mask and not any(isinstance(each, np.ndarray) for each in key):
            rank = int(rng.integers(0, min(2, len(shape) - axis) + 1))
            key.append(np.asarray(rng.random(shape[axis : axis + rank]) < 0.6))
            picked, axis = (int(key[-1].sum()),), axis + rank
        else:
            own = [1 if rng.random() < 0.2 else each for each in picked][rng.integers(len(picked)) :]
            key.append(rng.integers(-extent, extent, own).astype(rng.choice(["i1", "i4", "i8"])))
            has_mask, axis = False, axis + 1
    return tuple(key)


def device_key(rng: np.random.Generator, key: tuple[Any, ...]) -> tuple[Any, ...]:
    """With its arrays on the device, as lists, or as they are."""

    def other_form(each: Any) -> object:  # noqa: ANN401
        form = rng.integers(3) if isinstance(each, np.ndarray) else 0
        return each if form == 0 else each.tolist() if form == 1 and each.size else on_device(rng, each)

    return tuple(map(other_form, key))


def random_values(rng: np.random.Generator, shape: tuple[int, ...]) -> Any:  # noqa: ANN401
    own = [1 if rng.random() < 0.2 else each for each in shape][rng.choice([0, 0, 0, 1, 8]) :]
    return random_items(rng, tuple(own), np.float32) + np.float32(100)


@pytest.mark.parametrize("seed", range(10 * ROUNDS))
def test_subscripts_agree_with_numpy(seed: int) -> None:
    rng = np.random.default_rng(seed)
    host = random_items(rng, random_shape(rng, 1, 4), np.float32)
    key = random_key(rng, host.shape)
    assert_same(on_device(rng, host)[device_key(rng, key)], host[key], key)

    target, values = (
        strided_copy(rng, host) if seed % 2 else clave.array(host),
        random_values(rng, host[key].shape),
    )
    target[device_key(rng, key)] = on_device(rng, np.asarray(values))
    host[key] = values
    assert_same(target, host, key)


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_subscripts_under_compile(seed: int) -> None:
    rng = np.random.default_rng([seed, 1])
    host = random_items(rng, random_shape(rng, 2, 3), np.float32)
    key = random_key(rng, host.shape, masks=False)
    arrays = [each for each in key if isinstance(each, np.ndarray)]

    def step(a: Any, indices: list[Any]) -> Any:  # noqa: ANN401
        rest = iter(indices)
        own = tuple(next(rest) if each is None else each[0] for each in pattern)
        picked = a[own] * 2
        a[own] = picked + 1
        return picked

    pattern = tuple(None if isinstance(each, np.ndarray) else (each,) for each in key)
    compiled, array = clave.compile(step), clave.array(host)
    for _ in range(3):
        arrays = [rng.permuted(each) for each in arrays]
        assert_same(compiled(array, [clave.array(each) for each in arrays]), step(host, arrays), key)
        assert_same(array, host, key)


def test_where_the_picked_axes_go() -> None:
    host = random_items(np.random.default_rng(0), (2, 3, 4, 5), np.float32)
    ids, s = [1, 0, 1, 1, 0, 1, 0], np.s_
    keys = [
        s[:, ids, ids],
        s[:, ids, :, ids],
        s[0, :, ids],
        s[:, 0, ids],
        s[:, :, ids, ..., ids],
        s[:, ids, None, ids],
    ]
    for key in [*keys, True, False, s[:, True, 1], s[(1, 0), range(2)], s[:, []]]:
        assert_same(clave.array(host)[key], host[key], key)


def test_more_index_arrays_than_a_lookup_takes() -> None:
    rng = np.random.default_rng(1)
    host = random_items(rng, (2, 3, 2, 3, 2, 3), np.float32)
    key = tuple(rng.integers(-2, 2, (6, 9)))
    array = strided_copy(rng, host)
    assert_same(array[key], host[key])
    array[key] = host[key] = np.arange(9, dtype=np.float32)
    assert_same(array, host)


def test_a_mask_takes_a_value_under_compile() -> None:
    def step(a: Any, mask: Any) -> None:  # noqa: ANN401
        a[:, mask] = a[:, :1] + 1

    compiled, host = clave.compile(step), np.zeros((2, 3), np.float32)
    array = clave.array(host)
    for mask in np.array([[True, False, True], [False, True, False]]):
        compiled(array, clave.array(mask))
        step(host, mask)
        assert_same(array, host)


def test_an_index_of_rank_zero_gives_a_copy_and_can_be_assigned_through() -> None:
    a = clave.array([[1, 2], [3, 4]])
    a[clave.array(1), :][0] = 0
    a[np.array(0)] = [5, 6]
    assert_same(a[np.array(True)], [[[5, 6], [3, 4]]])


def test_a_computed_index_needs_no_wait_and_gives_no_view() -> None:
    a = clave.array([[1, 2], [3, 4]])
    beside_largest = clave.compile(lambda x: x[clave.argmax(x[:, 0]), 1])
    assert (beside_largest(a), beside_largest(-a)) == (4, -2)
    with pytest.raises(clave.UsageError, match="cannot give a view"):
        clave.compile(lambda x: x[clave.argmax(x[:, 0])])(a)


def test_a_scatter_that_throws_for_earlier_work_has_written_nothing() -> None:
    v, w = clave.iota(10).compute(), clave.iota(10).compute()
    with pytest.raises(clave.SubscriptError, match="take: index 99"):
        w[[1, 3, 2]] = clave.take(v, [5, 99, 7])
    assert_same(w, np.arange(10))


def test_take_stores_no_view_to_pick_from_it() -> None:
    m = np.arange(6).reshape(2, 3)
    assert_same(clave.take(clave.broadcast_to(clave.array(m).T, (10**11, 3, 2)), [1, -2]), [3, 2])
    assert_same(clave.take(clave.tile(clave.array(m), (10**6, 10**6)), [4, -1]), [1, 5])


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (np.s_[[0, 2]], "index 2 at position 1 is out of range for length 2"),
        (np.s_[[0, 1], [1, -4]], "index -4 at position 1 is out of range for length 3"),
        (np.s_[[0, 1], [0, 1, 2]], r"shapes \(2,\) and \(3,\) do not broadcast"),
        (np.s_[:, [True, False]], r"a mask at axis 1 of shape \(2, 3\) must have shape \(3,\), not \(2,\)"),
        (np.s_[[0], [0], [0]], "takes at most 2 indices, not 3"),
        (np.s_[:, [0.5]], "indices must be integers or bools"),
    ],
)
def test_a_bad_subscript_throws_at_once_and_changes_nothing(key: Any, message: str) -> None:  # noqa: ANN401
    a = clave.ones((2, 3))
    with pytest.raises(IndexError, match=message):
        a[key]
    with pytest.raises(IndexError, match=message):
        a[key] = 5
    assert_same(a, np.ones((2, 3), np.float32))


@pytest.mark.parametrize("count", [0, 1, 700, 70_001])
@pytest.mark.parametrize("form", ["distinct", "repeated", "ascending", "one value"])
def test_put_leaves_the_last_value(count: int, form: str) -> None:
    rng = np.random.default_rng(count)
    host = np.zeros(90_000, np.float32)
    ids = rng.permutation(host.size)[:count] if form == "distinct" else rng.integers(-500, 500, count)
    ids = np.sort(ids % host.size) if form == "ascending" else ids
    values = np.float32(3) if form == "one value" else rng.random(count, np.float32)
    array = clave.array(host)
    clave.put(array, clave.array(ids), values)
    np.put(host, ids, values)
    assert_same(array, host)


def test_put_into_any_view_and_along_an_axis() -> None:
    rng = np.random.default_rng(2)
    host = random_items(rng, (4, 5, 3), np.float32)
    array, ids = strided_copy(rng, host), rng.integers(-60, 60, (3, 7))
    clave.put(array, ids, [1, 2, 3, 4])
    np.put(host, ids, [1, 2, 3, 4])
    clave.put(array, [4, 0], array[:, 1:3], axis=1)
    host[:, [4, 0]] = host[:, 1:3].copy()
    assert_same(array, host)


BAD = [np.int64(-11), np.int32(10), np.uint64(2**64 - 1), np.int64(2**32 + 1)]


@pytest.mark.parametrize("bad", BAD)
def test_a_bad_index_throws_at_the_next_wait(bad: Any) -> None:  # noqa: ANN401
    ids = np.full(100, 3, bad.dtype)
    ids[57] = bad
    whole = clave.zeros(30).compute()
    a, on = whole[10:20], clave.array(ids)
    taken = clave.take(a, on).compute()
    with pytest.raises(IndexError, match=f"^take: index {bad} is out of range for length 10$"):
        np.asarray(taken)
    clave.put(a, on, clave.iota(100, "float32"))
    with pytest.raises(IndexError, match=f"^put: index {bad} is out of range for length 10$"):
        a.device.finish()
    assert not np.delete(np.asarray(whole), 13).any()


def test_a_bad_index_is_found_where_it_moves_nothing() -> None:
    one = clave.array([1.0])
    for table in (
        clave.zeros(1),
        one,
        one * 2,
        clave.broadcast_to(one, 3),
        clave.iota(3),
        clave.repeat(clave.ones(3), 2),
        clave.ones((2, 3)),
    ):
        with pytest.raises(IndexError, match="take: index 7"):
            np.asarray(clave.take(table, [0, 7]))
    with pytest.raises(IndexError, match="take: index 7"):
        np.asarray(clave.inclusive_scan(clave.take(one, [0, 7])))


def test_a_bad_index_in_a_replay_writes_no_other_item() -> None:
    def step(a: Any, rows: Any, columns: Any) -> None:  # noqa: ANN401
        a[rows, columns] = 1

    compiled, a = clave.compile(step), clave.zeros((3, 3)).compute()
    compiled(a, clave.array([1, 1]), clave.array([1, 1]))
    compiled(a, clave.array([1, 1]), clave.array([1, 3]))
    with pytest.raises(IndexError, match="^subscript: index 3 is out of range for length 3$"):
        a.device.finish()
    assert_same(a, np.pad(np.ones((1, 1), np.float32), 1))


def test_take_fuses_with_its_indices_its_table_and_its_user() -> None:
    host, ids = np.linspace(0, 1, 1000, dtype=np.float32), np.arange(0, 300, 7)
    total = clave.sum(clave.take(clave.array(host) * 3, clave.array(ids) * 2 - 5), 0)
    assert kernel_count(total) == 1
    np.testing.assert_allclose(total, np.sum(host[ids * 2 - 5] * 3), rtol=1e-6)


def test_take_keeps_the_items_that_it_was_given() -> None:
    a, ids = clave.array([1, 2, 3]), clave.array([2, 0])
    taken = clave.take(a, ids)
    a[2], ids[1] = 0, 1
    assert_same(taken, [3, 1])


@pytest.mark.parametrize("dtype", [np.complex64, np.float16])
def test_scatter_add_of_complex_numbers_and_halves(dtype: Any) -> None:  # noqa: ANN401
    rng = np.random.default_rng(3)
    host, values, ids = (
        random_items(rng, (5, 2), dtype),
        random_items(rng, (900, 2), dtype),
        rng.integers(-5, 5, 900),
    )
    array, exact = strided_copy(rng, host), host.astype(np.result_type(dtype, np.float32))
    clave.scatter_add(array, ids, values)
    np.add.at(exact, ids, values)
    assert_same(array, exact.astype(dtype))


def test_a_masks_empty_axis_suits_any() -> None:
    host = np.arange(6).reshape(2, 3)
    a = clave.array(host)
    for shape in (0,), (0, 3), (2, 0):
        mask = np.ones(shape, bool)
        assert a[clave.array(mask)].shape == host[mask].shape
        a[clave.array(mask)] = 9
    assert a.tolist() == host.tolist()
