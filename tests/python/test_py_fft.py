"""Transforms, against pocketfft in `long double`. The error may be three times that of pocketfft itself."""

from typing import Any

import clave
import numpy as np
import pytest
import scipy.fft
from comparing import refused, same
from programs import THOROUGH, in_turn
from random_arrays import ROUNDS, kernel_count, strided_copy

NAMES = ["fft", "ifft", "rfft", "irfft"]
TYPES = ["f", "d"] if clave.Device.best().info.has_double else ["f"]
FORMS = [(name, dtype) for dtype in TYPES for name in NAMES]
# Every kind of butterfly, and the lengths on both sides of each method's limit.
SHORT = range(1, 131) if THOROUGH else [1, 2, 3, 4, 7, 12, 16, 17, 18, 31, 32, 37, 49, 74, 97, 105, 128, 130]
LONG = [1000, 1009, 3**7, 4096, 5003, 2 * 3 * 37 * 101, 3**10, 2**15]
LONG += [2048, 11**3, 8191, 16384, 17**4, 65537, 5**8, 720720, 1009 * 1013, 10**6 + 3, 2**24] * THOROUGH


def items(shape: tuple[int, ...], dtype: str, is_real: bool = False) -> Any:
    parts = np.random.default_rng(shape).standard_normal((2, *shape))
    return parts[0].astype(dtype) if is_real else (parts[0] + 1j * parts[1]).astype(dtype.upper())


def check(got: Any, name: str, host: Any, *arguments: Any) -> None:
    function = getattr(scipy.fft, f"{name}n")
    peer, exact = function(host, *arguments), function(host.astype(np.result_type(host, "g")), *arguments)
    assert (got.shape, got.dtype) == (peer.shape, peer.dtype)
    least = np.finfo(peer.dtype).eps / 4 * np.linalg.norm(exact)  # some lengths of pocketfft's are exact
    assert np.linalg.norm(np.asarray(got) - exact) <= 3 * max(np.linalg.norm(peer - exact), least)


@pytest.mark.parametrize(("length", "form"), in_turn([*SHORT, *LONG], FORMS))
def test_rows(length: int, form: tuple[str, str]) -> None:
    name, dtype = form
    rows = 2**16 // (length + 50) + 1
    host = items((rows, length // 2 + 1 if name == "irfft" else length), dtype, name == "rfft")
    check(getattr(clave, name)(clave.array(host), length), name, host, [length], [1])


@pytest.mark.parametrize(("length", "form"), in_turn([5, 60, 41, 9000, 3**9, 5003], FORMS))
def test_columns(length: int, form: tuple[str, str]) -> None:
    name, dtype = form
    host = items((2, length // 2 + 1 if name == "irfft" else length, 19), dtype, name == "rfft")
    check(getattr(clave, name)(clave.array(host), length, 1), name, host, [length], [1])


@pytest.mark.parametrize("name", ["rfft", "irfft"])
@pytest.mark.parametrize("length", [30000, 3**9 * 5])
def test_long_real_rows_find_the_rest_by_symmetry(name: str, length: int) -> None:
    host = items((2, length), "f", name == "rfft")
    check(getattr(clave, name)(clave.array(host), length), name, host, [length], [1])


@pytest.mark.parametrize("seed", range(8 * ROUNDS))
def test_any_axes_of_any_view(seed: int) -> None:
    rng, (name, dtype) = np.random.default_rng(seed), FORMS[seed % len(FORMS)]
    shape = tuple(rng.choice([1, 2, 3, 8, 9, 20, 37], rng.integers(2, 5)).tolist())
    axes = rng.permutation(len(shape))[: rng.integers(1, 4)].tolist()
    lengths = [int(rng.choice([shape[axis], shape[axis], 6, 11])) for axis in axes]
    host, norm = (
        items(shape, dtype, name == "rfft" or seed % 3 == 0),
        rng.choice(["backward", "ortho", "forward"]),
    )
    check(
        getattr(clave, name)(strided_copy(rng, host), lengths, axes, str(norm)),
        name,
        host,
        lengths,
        axes,
        norm,
    )


def test_a_long_real_axis_beside_one_with_a_huge_prime() -> None:
    host = items((2053, 8192), "f", True) if THOROUGH else items((3, 5000), "f", True)
    wanted = scipy.fft.rfft2(host, (2053, host.shape[1]))[::100]
    got = clave.rfft(host, (2053, host.shape[1])).compute()[::100]
    np.testing.assert_allclose(np.asarray(got), wanted, atol=3e-6 * abs(wanted).max())


@pytest.mark.parametrize("length", [74, 2 * 3**8, 2 * 5003])
def test_the_ends_of_a_real_spectrum_are_real(length: int) -> None:
    assert not np.asarray(clave.rfft(items((9, length), "f", True)))[:, [0, -1]].imag.any()


def test_the_definition() -> None:
    host, k = items((17,), "f"), np.arange(17)
    np.testing.assert_allclose(clave.fft(host), np.exp(-2j * np.pi * np.outer(k, k) / 17) @ host, atol=1e-5)


def test_types_and_defaults() -> None:
    same(clave.fft(np.ones(4, "f2")), np.complex64([4, 0, 0, 0]))
    assert clave.fft([1, 2]).dtype == np.result_type(TYPES[-1], 1j)
    a = clave.zeros((0, 3, 5))
    assert clave.rfft(a).shape == (0, 3, 3)
    assert clave.irfft(a).shape == (0, 3, 8)
    assert clave.fft(a, (2, 4)).shape == (0, 2, 4)
    same(clave.fft(a, 2, 0), np.zeros((2, 3, 5), "F"))
    check(clave.fft(host := items((4, 3, 2), "f"), axis=None), "fft", host)


def test_a_nan_stays_in_its_row() -> None:
    host = items((20, 24), "f", True)
    host[5, 3] = np.nan
    assert np.flatnonzero(np.isnan(np.asarray(clave.rfft(host))).any(axis=1)).tolist() == [5]


@pytest.mark.parametrize("shape", [(21, 40), (2, 20000)])
def test_work_before_and_after_fuses_and_changes_no_bit(shape: tuple[int, int]) -> None:
    x, h = clave.array(items(shape, "f", True)), clave.array(items(shape[1:], "f"))
    fused = abs(clave.ifft(clave.fft(clave.sin(x)) * h))
    assert kernel_count(fused) == 2
    steps = clave.ifft((clave.fft(clave.sin(x).compute()).compute() * h).compute()).compute()
    same(fused, np.asarray(abs(steps)))


@pytest.mark.parametrize("shape", [(21, 40), (2, 20000)])
def test_outputs_may_be_the_input(shape: tuple[int, int]) -> None:
    host = items(shape, "f")
    a, total = clave.array(host), clave.array(host)
    total += clave.fft(a)
    clave.fft(a, out=a)
    check(a, "fft", host, None, [1])
    same(total, host + np.asarray(a))


@pytest.mark.parametrize(("name", "shape"), [("fft", (2**18,)), ("rfft", (2**19,)), ("rfft", (8192, 62))])
def test_it_takes_at_most_one_more_array(name: str, shape: tuple[int, ...]) -> None:
    a = clave.array(items(shape, "f", name == "rfft"))
    a.device.trim_memory()
    before = a.device.memory_use().in_use
    result = (getattr(clave, name)(a, axis=None) * 2).compute()
    assert sum(a.device.memory_use()) - before <= 2.3 * result.nbytes  # the pool rounds up


def test_a_compiled_function_replays_it() -> None:
    compiled = clave.compile(lambda x: clave.rfft(x))
    for rows in items((3, 5, 37), "f", True):
        check(compiled(clave.array(rows)), "rfft", rows, None, [1])


def test_refusals() -> None:
    a = clave.zeros((3, 1))
    for call, message in [
        (lambda: clave.fft(a, 0), "fft: the length along axis 1 of shape (3, 1) is from 1 to 2^40, not 0"),
        (lambda: clave.irfft(a), "irfft: one item along axis 1"),
        (lambda: clave.fft(a, 2**62), "not 4611686018427387904"),
        (lambda: clave.fft(a, 2**31 + 11), "huge prime factor"),
        (lambda: clave.ifft(a, axis=2), "axis 2"),
        (lambda: clave.fft(a, axis=(1, -1)), "axis 1 is named twice"),
        (lambda: clave.fft(a, (2, 2), 0), "one length for each axis, but got 2 for 1"),
        (lambda: clave.fft(a, norm="unit"), "norm"),
        (lambda: clave.rfft(a * 1j), "real items, not complex64"),
        (lambda: clave.fft(a[0, 0]), "axis"),
    ]:
        with refused(message):
            call()
