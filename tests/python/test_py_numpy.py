"""NumPy's own functions on Clave's arrays: NumPy's answer, and no write that is lost."""

import random
from collections.abc import Callable
from typing import Any

import clave
import numpy as np
import pytest
from comparing import floats, ints, refused, same

READERS: list[Callable[[Any], Any]] = [
    np.cbrt,
    np.sum,
    np.ravel,
    np.median,
    lambda a: np.median(a.copy() if isinstance(a, np.ndarray) else a, overwrite_input=True),
    np.shape,
    np.cumsum,
    np.linalg.svdvals,
    np.flipud,
    np.add.reduce,
    np.rint,
    lambda a: np.concatenate([a, a]),
    lambda a: np.block([[a], [a]]),
    lambda a: np.where(a > 2, a, 0),
    lambda a: np.average(a, 0, weights=a),
    lambda a: np.multiply(a, 2, dtype=np.float32),
    lambda a: np.add(a, 1j),
    lambda a: np.matmul(a, np.transpose(a)),
]


@pytest.mark.parametrize("host", [floats(3, 5), ints(3, 5)], ids=["floats", "ints"])
def test_functions_give_numpys_answer(host: np.ndarray) -> None:
    for function in READERS:
        got, wanted = np.asarray(function(clave.array(host))), np.asarray(function(host))
        np.testing.assert_allclose(got, wanted, 1e-6, strict=True)


def test_scalars_mean_what_they_do_in_numpy() -> None:
    same(np.greater(clave.array([0.1], "float32"), np.float64(0.1)), np.array([True]))
    same(np.add(clave.array([200], "uint8"), np.int64(300)), np.array([500]))
    same(np.power(clave.array([4097]), 2), np.array([4097**2]))
    assert np.sin(clave.array([1], "uint8")).dtype == np.float16
    with pytest.raises(OverflowError):
        np.add(clave.array([200], "uint8"), 300)


def test_a_plain_call_stays_on_the_device() -> None:
    host = same_host = floats(40)
    a = clave.array(host)
    assert isinstance(np.arctan2(host, a), clave.Array)
    host += a
    assert host is same_host
    np.testing.assert_array_equal(host, 2 * floats(40))


WRITERS: list[Callable[[Any], Any]] = [
    lambda a: np.add(a, 1, out=a),
    lambda a: np.negative(a, a, where=a > 3),
    lambda a: np.add.at(a, [0, 0], 1),
    lambda a: np.cumsum(a, 0, out=a),
    lambda a: np.copyto(a[1], 9),
    lambda a: np.put(a=a, ind=[1], v=9),
    lambda a: np.clip(a, 2, 5, a),
    lambda a: np.fill_diagonal(a, 0),
    lambda a: np.put(a, [1, 7], -1),
    lambda a: np.putmask(a, a > 3, 0),
    lambda a: np.place(a, a > 3, [0]),
    lambda a: np.put_along_axis(a, np.zeros((1, 4), int), 0, 0),
]


@pytest.mark.parametrize("write", WRITERS)
def test_what_a_function_is_told_to_write_is_written(write: Callable[[Any], Any]) -> None:
    host, a = ints(4, 4), clave.array(ints(4, 4))
    assert (write(a) is a) == (write(host) is host)
    same(a, host)


@pytest.mark.parametrize("view", [np.ravel, np.transpose, np.squeeze, np.flip, np.atleast_2d, np.real])
def test_a_write_through_numpys_view_arrives(view: Callable[[Any], Any]) -> None:
    host, a = ints(4, 4), clave.array(ints(4, 4))
    view(a)[0] = view(host)[0] = 1
    same(a, host)


def test_a_write_in_place_that_numpy_hides_is_refused() -> None:
    a = clave.array(floats(4))
    with pytest.raises(ValueError, match="read-only"):
        np.apply_along_axis(lambda line: line.fill(0), 0, a)


@pytest.mark.filterwarnings("ignore:you are shuffling")
@pytest.mark.parametrize("shape", [(9,), (9, 3)])
def test_shuffles_permute(shape: tuple[int, ...]) -> None:
    rows = np.arange(np.prod(shape)).reshape(shape)
    for shuffle in (
        np.random.default_rng(1).shuffle,
        np.random.RandomState(1).shuffle,
        random.Random(1).shuffle,
    ):
        a = clave.array(rows)
        shuffle(a)
        assert np.asarray(a).tolist() != rows.tolist()
        np.testing.assert_array_equal(np.sort(a, 0), rows)


def test_plotting_finds_a_matrix() -> None:
    # Matplotlib asks for this name, and otherwise takes each row for a series.
    np.testing.assert_array_equal(clave.array(floats(40, 4)).to_numpy(), floats(40, 4), strict=True)


def test_equality_with_other_objects_is_item_by_item() -> None:
    a = clave.array([1, 2])
    same(a == None, np.array([False, False]))  # noqa: E711
    same(a != "text", np.array([True, True]))
    same(a == [None, 2], np.array([False, True]))
    assert 2 in clave.array([[1, 2]])


def test_masked_items_are_refused() -> None:
    masked = np.ma.array([1.0, 2.0, -9999.0], mask=[0, 0, 1])
    a = clave.zeros(3)
    for use in (
        lambda: clave.mean(masked),
        lambda: clave.array([masked, masked]),
        lambda: a + masked,
        lambda: a * np.ma.masked,
        lambda: a.__setitem__(..., masked),
        lambda: clave.transform_vertices(clave.Mat4(), masked[None], out=np.empty((1, 3))),
    ):
        with refused("masked", "compressed()"):
            use()
    same(clave.array(masked[:2]), np.array([1.0, 2.0]))
