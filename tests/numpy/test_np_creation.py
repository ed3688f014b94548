"""Making arrays, and their types."""

import clave
import clave.numpy as xp
import numpy as np
import pytest
from comparing import floats, ints, refused
from numpy_twins import HAS_DOUBLES, agrees, cases, on_device

MAKERS = """
    np.array([[1, 2], [3, 4.5]]); np.array(3); np.array([]); np.array([1, 2], ndmin=3); np.array(range(4))
    np.array([1.7, -1.7], dtype=int); np.asarray([True, 2]); np.array([1j]); np.array(2**63); np.asarray(0.5)
    np.zeros(3); np.zeros((2, 0), bool); np.ones((), "int8"); np.ones((2, 3), complex); np.empty((2, 3)).shape
    np.zeros((2, 3), order="F").strides[0] == np.zeros(1).itemsize; np.ones((2, 3), order="F").flags["F"]
    np.full((2, 3), 7); np.full(2, 1.5, int); np.full((2, 3), [1, 2, 3]); np.full(2, True)
    np.full(2, 5, bool); np.full(2, np.float32(0.1)); np.eye(3); np.eye(2, 4, 1, int)
    np.eye(3, 2, -1, order="F"); np.identity(0); np.tri(3, 4, -1); np.arange(5); np.arange(2, 11, 3)
    np.arange(5, 0); np.arange(9, -9, -4); np.arange(3.0); np.arange(0, 1, 0.1); np.arange(0.5, 4, dtype=int)
    np.arange(250, 0, -60, dtype="uint8"); np.arange(stop=2); np.arange(1, 2, 0.3, dtype="float32")
    np.arange(2**62, 2**62 + 3); np.arange(np.int32(4)); np.linspace(0, 1, 7)
    np.linspace(-1, 2, 5, False, True); np.linspace(3, 4, 1); np.linspace(3, 4, 0)
    np.linspace(0, 10, 4, dtype=int); np.linspace([0, 1], 5, 3, axis=1); np.linspace(1j, 2, 3)
    np.linspace(np.float32(0), 1, 4); np.isnan(np.linspace(3, 4, 1, retstep=True)[1])
    np.linspace(3, 4, 0, False); np.logspace(0, 2, 3); np.logspace(0, 3, 4, base=2, dtype="float32")
    np.logspace(0, 1, 2, base=[2, 3]); np.indices((2, 3)); np.indices((2, 3), float, True)
    np.fromfunction(lambda i, j: i * 10 + j, (2, 3)); np.mgrid[:3]; np.mgrid[0:2, 1:4]; np.mgrid[-1:1:5j, :2]
    tuple(np.ogrid[:2, 0:1:0.5]); np.ogrid[0:1:3j]; np.meshgrid([1, 2, 3], [4.0, 5.0])
    np.meshgrid([1, 2], [3], [4, 5, 6], indexing="ij", sparse=True); np.ix_([0, 1], [True, False, True])
    np.r_[1:4, 0, [7, 8]]; np.r_[0:1:3j, 5]; np.c_[[1, 2], [3.5, 4]]
"""

FROM_ARRAYS = """
    np.array(a); np.array(a, "float32"); np.copy(a.T); np.asarray(a) is a; np.array(a) is a; np.array([a, a])
    np.array([a[0, 0], 2.5]); np.array([[a[0, 0], 1], [a[1, 1], a.sum()]]); np.asarray([a[0], a[1]], "int8")
    np.zeros_like(a); np.ones_like(a, float); np.full_like(a, 2.5); np.zeros_like(a, shape=2)
    np.zeros_like([1]); np.empty_like(a).shape; np.full((2, 4), a[0]); np.full(2, a[0, 0])
    np.arange(a[0, 0] + 3); np.linspace(a[0, 0], a[1, 1], 4); np.ascontiguousarray(a.T).flags.c_contiguous
    np.ascontiguousarray(a) is a; np.asfortranarray(a).strides; np.asfortranarray(a)
    np.ascontiguousarray(a[0, 0]); a.copy("F").strides; np.diag(a); np.diag(a, 2); np.diag(a[0])
    np.diag(a[0], -2); np.diag(a[0], 1); np.diagflat(a[:2, :2]); np.diagonal(a.T, -1); np.diagonal(a[::-1], 9)
    np.diagonal(a.reshape(3, 2, 2), 1, 2, 0); np.tril(a, 1); np.triu(a); np.fill_diagonal(a, 0)
    np.fill_diagonal(a.T, [1, 2], True); np.astype(a, "uint8"); np.astype(a, a.dtype, copy=False) is a
    a.astype(float); a.astype("int64", casting="safe", order="F")
"""


@pytest.mark.parametrize("code", cases(MAKERS))
def test_makers(code: str) -> None:
    agrees(eval(f"lambda np: {code}"))


@pytest.mark.parametrize("code", cases(FROM_ARRAYS))
def test_arrays_from_arrays(code: str) -> None:
    agrees(eval(f"lambda np, a: {code}"), ints(3, 4))


@pytest.mark.skipif(not HAS_DOUBLES, reason="NumPy computes in doubles")
def test_ranges_have_numpys_bits() -> None:
    random = np.random.default_rng(1)
    for _ in range(40):
        (start, stop), count = random.normal(0, 9, 2).tolist(), int(random.integers(1, 999))
        for dtype in None, "float32":
            agrees(lambda np: np.arange(start, stop, (stop - start) / count, dtype), scale=0)  # noqa: B023
            agrees(lambda np: np.linspace(start, stop, count, count % 2 == 0, dtype=dtype), scale=0)  # noqa: B023


def test_a_copy_is_apart_from_its_original() -> None:
    def write_both(np: object, a: clave.Array) -> object:
        copies = [np.array(a), a.copy(), a.flatten(), np.full((2, 3), a[0]), np.meshgrid(a[0], a[1])[0]]
        for each in copies:
            each += 1
        a *= 3
        return copies

    agrees(write_both, floats(2, 3))


def test_what_cannot_avoid_a_copy_is_refused() -> None:
    a = xp.ones((2, 3), "int32")
    assert xp.asarray(a, copy=False) is a
    for call in (
        lambda: xp.asarray([1], copy=False),
        lambda: xp.asarray(a, "int8", copy=False),
        lambda: xp.reshape(a.T, 6, copy=False),
    ):
        with refused("copy=False"):
            call()


def test_types() -> None:
    for given in (np.int8, 1), (np.int8, 1.0), ("f4", 1j), (bool, 1), ("u8", "i1"), ("f2", 1j), (1, 2.0):
        assert xp.result_type(*given) == on_device(np.result_type(*given))
    assert xp.result_type(xp.ones(1, "u1"), xp.ones((), "i1")) == np.int16
    assert (xp.can_cast(xp.ones(1, "i4"), "i8"), xp.can_cast("i4", "f4")) == (True, False)
    assert type(xp.finfo(xp.ones(1, "c8")).eps) is float
    assert xp.finfo("f4").tiny == np.finfo("f4").tiny
    assert xp.iinfo(xp.ones(1, "i2")).max == 32767
    assert xp.isdtype(xp.uint8, ("real floating", "integral"))
    info = xp.__array_namespace_info__()
    assert ("float64" in info.dtypes()) == HAS_DOUBLES
    assert info.default_dtypes()["real floating"] == xp.zeros(1).dtype
    assert info.default_device() in info.devices()


def test_arrays_are_made_on_the_device_that_is_asked_for() -> None:
    for device in xp.__array_namespace_info__().devices():
        model = xp.ones(2, device=device)
        made = [
            *(make(2, device=device) for make in (xp.zeros, xp.empty, xp.eye, xp.arange, xp.asarray)),
            *(xp.linspace(0, 1, device=device), xp.full(2, 1, device=device), xp.zeros_like(model)),
            *(xp.asarray(xp.ones(2), device=device), xp.zeros(2, like=model), np.zeros(2, like=model)),
            *(xp.add([1, 2], model), xp.concat([[1], model]), xp.where([True, False], 1, model)),
            *(xp.array([[1, 2], model]), xp.take([1, 2], model.astype(int)), xp.clip([1, 2], model, 3)),
        ]
        assert {each.device for each in made} == {device}
