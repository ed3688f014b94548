"""A pending array comes along with another only if that spares much work, and never with its own mistakes."""

from typing import Any

import clave
import numpy as np
import pytest
from comparing import floats

DEVICE = clave.Device.best()


def is_pending(a: clave.Array) -> bool:
    return clave.explain(a) != ""


def heavy(xp: Any, x: Any) -> Any:
    return xp.exp(xp.sin(x) + 0.5) + xp.sqrt(x * x + 1)


def test_results_of_shared_work_run_together() -> None:
    host = floats(1001)
    shared = heavy(clave, clave.array(host))
    call, put = shared + 1, 2 - shared
    del shared
    np.testing.assert_allclose(np.asarray(call), heavy(np, host) + 1, rtol=1e-5)
    assert not is_pending(put)
    before = put * 1
    put += 1
    np.testing.assert_allclose(np.asarray(before), 2 - heavy(np, host), rtol=1e-4, atol=1e-5)
    np.testing.assert_array_equal(np.asarray(put), np.asarray(before) + 1)


def test_a_loop_keeps_what_it_carries() -> None:
    def run(x: Any, v: Any) -> tuple[Any, Any]:
        for _ in range(40):
            v = v - 0.125 * x
            x = x + 0.125 * v
        return x, v

    hosts = floats(33), floats(33, seed=2)
    for read in (0, 1):
        both = run(*map(clave.array, hosts))
        both[read].compute()
        assert not is_pending(both[1 - read])
        np.testing.assert_array_equal(np.asarray(both[1 - read]), run(*hosts)[1 - read])


def test_reductions_of_one_large_array_run_together() -> None:
    host = floats(1 << 17).reshape(-1, 8)
    x = clave.array(host)
    low, high, doubled = clave.min(x, 0), clave.max(x, 0), x * 2
    np.testing.assert_array_equal(np.asarray(low), host.min(0))
    assert not is_pending(high)
    assert is_pending(doubled)
    np.testing.assert_array_equal(np.asarray(high), host.max(0))


def test_light_large_and_named_values_stay_pending() -> None:
    x = clave.array(floats(1001))
    light, step = x + 1, heavy(clave, x)
    other, outer, wanted = light * 2, step[:, None] * x, step + light
    used = DEVICE.memory_use().in_use
    wanted.compute()
    assert all(map(is_pending, (light, step, other, outer)))
    assert DEVICE.memory_use().in_use - used <= 4096


def test_no_mistake_comes_along() -> None:
    broken = clave.Function("float f(float x) { return y; }", "f", "float32", ["float32"])
    host = floats(1001)
    shared = heavy(clave, clave.array(host))
    wanted, unbuilt = shared + 1, broken(shared)
    negative = clave.array(np.int32([2])) ** (shared.astype("int32") - 100)
    del shared
    np.testing.assert_allclose(np.asarray(wanted), heavy(np, host) + 1, rtol=1e-5)
    DEVICE.finish()
    assert is_pending(unbuilt)
    with pytest.raises(clave.UsageError, match="negative"):
        np.asarray(negative)


def launches(profile: clave.Profile, word: str) -> int:
    return sum(row.count for row in profile.rows() if row.kind == "launch" and word in row.name)


def test_a_scan_runs_once_though_a_slice_of_its_user_comes_first() -> None:
    host = floats(9, 33)
    with clave.Profile() as profile:
        grown = clave.exp(clave.inclusive_scan(clave.array(host), axis=1))
        last, means = np.asarray(grown[:, -1] + 1), np.asarray(clave.mean(grown, 1))
    wanted = np.exp(np.cumsum(host, 1))
    np.testing.assert_allclose([last, means], [wanted[:, -1] + 1, wanted.mean(1)], rtol=1e-4)
    assert launches(profile, "inclusive_scan") == 1


def test_a_field_from_coordinates_is_not_made_again_in_every_step() -> None:
    def run(xp: Any, x: Any, u: Any) -> Any:
        land = heavy(xp, x[:, None] * x) > 3
        coast = land[1:] | land[:-1]
        for _ in range(8):
            u += 1
            u[1:][coast] = 0
        return u

    hosts = floats(33), floats(33, 33)
    with clave.Profile() as profile:
        np.testing.assert_array_equal(run(clave, *map(clave.array, hosts)), run(np, *hosts))
    assert launches(profile, "exp") <= 2
