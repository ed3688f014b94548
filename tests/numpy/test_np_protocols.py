"""NumPy's own functions on Clave's arrays, and what the namespace says of itself."""

import inspect
import sys
from typing import Any

import clave
import clave.numpy as xp
import numpy as np
import pytest
from comparing import floats, refused
from numpy_twins import agrees, cases, compare
from programs import ROOT, run

MODULES = {xp: np, xp.fft: np.fft, xp.linalg: np.linalg, xp.random: np.random}
NAMES = [(module, name) for module in MODULES for name in vars(module).get("__all__", vars(module))]
NAMES = [(module, name) for module, name in NAMES if name[0] != "_"]


@pytest.fixture
def no_host(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CLAVE_HOST_FALLBACK", "error")


@pytest.mark.usefixtures("no_host")
@pytest.mark.parametrize(
    "code",
    cases("""
    np.sort(a); np.mean(a, axis=0); np.concatenate([a, h]); np.linalg.norm(a); np.einsum("ij,kj", a, h); h * a
    np.add.reduce(a); np.maximum.accumulate(a, 1); np.multiply.outer(a[0], h[0]); np.where(a > 0, a, h)
    h @ a.T; np.add(a, h, out=a); np.add(a, 1, out=a, where=h > 0); np.sum(a, 0, out=a[0])
    np.add.at(a, [0, 0], 1); np.lib.stride_tricks.sliding_window_view(a, (2, 1), (1, 0))
    np.copyto(a, h[0]); np.zeros(2, "f4", like=a); np.asarray(h, like=a)
    np.divmod(a, 2); np.shape(a)
    """),
)
def test_numpy_dispatches_to_the_device(code: str) -> None:
    host, other = floats(2, 3), floats(3, 3)[1:]
    a, twin = xp.asarray(host), host.copy()
    got, wanted = (eval(code, {"np": np, "a": each, "h": other}) for each in (a, twin))
    compare((got, a), (wanted, twin))


@pytest.mark.parametrize(
    "code",
    cases("""
    np.unwrap(a); np.pad(a, 1, "linear_ramp"); np.spacing(a); np.add.reduceat(a, [0, 1])
    np.histogram(a, "auto")[0]; np.frexp(a, out=(a, None))[1]; np.apply_along_axis(np.sum, 0, a)
    np.char.mod("%.2f", np.trim_zeros(a[0]))
    """),
)
def test_what_clave_lacks_runs_on_the_host(code: str, monkeypatch: pytest.MonkeyPatch) -> None:
    twin = floats(2, 3)
    a = xp.asarray(twin)
    got, wanted = (eval(code, {"np": np, "a": each}) for each in (a, twin))
    np.testing.assert_array_equal(got, wanted, strict=True)
    np.testing.assert_array_equal(a.get(), twin)
    monkeypatch.setenv("CLAVE_HOST_FALLBACK", "error")
    with refused("would copy its arrays to the host"):
        eval(code, {"np": np, "a": a})


def test_no_write_is_lost_to_a_copy() -> None:
    a = xp.zeros((2, 2), "f4")
    np.ravel(a)[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        np.real_if_close(a)[0, 1] = 2
    np.asarray(a)[1, 0] = 3
    assert a.tolist() == [[1, 0], [0, 0]]


def test_a_mistyped_setting_is_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("CLAVE_HOST_FALLBACK", "raise")
    with refused("'copy' or 'error', not 'raise'"):
        np.unwrap(xp.ones(2))


def test_the_namespace_and_its_devices() -> None:
    a, info = xp.ones(2), xp.__array_namespace_info__()
    assert a.__array_namespace__() is a.__array_namespace__(api_version="2025.12") is xp
    with refused("not '2020.01'"):
        a.__array_namespace__(api_version="2020.01")
    assert a.device == info.default_device()
    assert a.dtype == info.default_dtypes()["real floating"]
    for device in info.devices():
        there = xp.arange(3, device=device)
        results = xp.zeros_like(there), xp.concat([there, [1]]), np.mean(there), xp.asarray(a, device=device)
        assert {each.device for each in results} == {device}


def own_functions() -> list[tuple[str, Any, Any]]:
    """With NumPy's of the same name, if it has one."""
    found = [(name, getattr(module, name), getattr(MODULES[module], name, None)) for module, name in NAMES]
    return [each for each in found if inspect.isfunction(each[1]) and each[1] is not each[2]]


def test_each_function_is_typed_and_has_a_docstring() -> None:
    assert len(own_functions()) > 150
    for name, function, _ in own_functions():
        signature = inspect.signature(function)
        assert function.__doc__, name
        assert signature.return_annotation is not signature.empty, name
        assert all(each.annotation is not each.empty for each in signature.parameters.values()), name


def test_parameters_have_numpys_names_and_places() -> None:
    def positional(function: Any) -> list[inspect.Parameter]:
        parameters = inspect.signature(function).parameters.values()
        return [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]

    wrong = []
    for name, function, numpys in own_functions():
        if inspect.isfunction(inspect.unwrap(numpys)):
            ours, theirs = positional(function), positional(numpys)
            by_name = [(i, each.name) for i, each in enumerate(theirs) if each.kind != each.POSITIONAL_ONLY]
            if len(ours) < len(theirs) or any(ours[i].name != own for i, own in by_name):
                wrong.append(name)
    assert wrong == ["clip"]  # whose bounds have the standard's names, and NumPy's as keywords


def test_the_manual_lists_only_names_that_exist() -> None:
    table = (ROOT / "docs/numpy.md").read_text().split("## Names")[1].split("|---|---|\n")[1].split("\n\n")[0]
    owners = {"`linalg`": xp.linalg, "`random`": xp.random, "a generator's methods": xp.random.Generator}
    for row in table.splitlines():
        owner = owners.get(row.split("|")[1].strip(), xp)
        assert [name for name in row.split("|")[2].split("`")[1].split() if not hasattr(owner, name)] == []


def test_importing_opens_no_device() -> None:
    no_drivers = {"OCL_ICD_VENDORS": "/nowhere/", "OCL_ICD_FILENAMES": ""}
    code = "import clave.numpy as np; print(np.float32, np.ndarray)"
    assert str(clave.Array) in run(sys.executable, "-B", "-c", code, **no_drivers).stdout


@pytest.mark.parametrize(
    "code",
    cases("""
    np.allclose(a, other); np.concatenate([a, other]); np.array_equal(s, s); np.unique(s); np.take(s, 0)["x"]
    np.pad(a.astype("u1"), 1, constant_values=-1); np.ravel(a, "f"); np.sum(a, keepdims=np._NoValue)
    np.polyval(a[0], np.poly1d([1, 2])).coeffs; np.testing.assert_equal(a.sum(), 15); np.isscalar(a[0, 0])
    np.average(a + 1700000001) - 1700000000; np.searchsorted(1e9 + np.arange(9.0), a + 10**9)
    """),
)
def test_numpys_functions_give_numpys_answer_where_the_device_has_none(code: str) -> None:
    host, structs = np.arange(6).reshape(2, 3), np.array([(2, 1), (1, 1), (2, 1)], [("x", "i4"), ("y", "i4")])
    other = xp.asarray(host, device=xp.__array_namespace_info__().devices()[-1])
    got = eval(code, {"np": np, "a": xp.asarray(host), "other": other, "s": xp.asarray(structs)})
    wanted = eval(code, {"np": np, "a": host, "other": host, "s": structs})
    np.testing.assert_array_equal(np.asarray(got), wanted, strict=True)


def test_writes_reach_numpys_arrays() -> None:
    host = np.zeros((2, 2))
    np.atleast_1d(host, xp.ones(1))[0][0, 1] = 1
    xp.fill_diagonal(host, 2)
    xp.add.at(host, (1, 0), xp.ones(1)[0])
    xp.copyto(host[1, 1:], xp.asarray([5]))
    xp.require(host)[0, 0] += 1
    assert host.tolist() == [[3, 1], [1, 5]]


@pytest.mark.parametrize(
    "code",
    cases("""
    np.insert(a, 1, 9, axis=0); np.triu_indices(3); np.nanpercentile(a, [30], axis=0)
    np.gcd(a.astype(int), 2); np.putmask(a, a > 0, 7); np.modf(a, a, a * 0)[0]
    np.save("a.npy", a) or np.load("a.npy"); np.testing.assert_array_equal(a, a)
    np.asarray(np.vectorize(abs)(a))
    """),
)
def test_other_names_are_numpys_own(code: str) -> None:
    agrees(eval(f"lambda np, a: {code}"), 4 * floats(2, 3))


def test_other_names_obey_the_setting_and_unknown_ones_are_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    assert not hasattr(xp, "no_such_name")
    monkeypatch.setenv("CLAVE_HOST_FALLBACK", "error")
    with refused("numpy.unwrap would copy"):
        xp.unwrap(xp.ones(2))


def test_a_constant_suits_any_device() -> None:
    for device in xp.__array_namespace_info__().devices():
        scaled = 2 * xp.sqrt(4) * xp.ones(2, device=device) / xp.log2(4)
        assert (scaled.device, scaled.tolist()) == (device, [2, 2])
