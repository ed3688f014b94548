"""What every C function owes its caller: bad handles, null pointers and short buffers are statuses."""

import ctypes
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from c_library import CONSTANTS, DEVICE, FUNCTIONS, RESULTS, Failure, c, raw, read, text, to_c, upload
from programs import ROOT

SOURCE = "kernel void k() {}"
MAKERS = {
    "clave_device": lambda: c.device_open(""),
    "clave_array": lambda: upload([1], np.float32),
    "clave_mapping": lambda: c.array_map(upload([1]), "MAP_READ")[2],
    "clave_sparse": lambda: c.sparse_from_csr(1, 1, upload([0, 1]), upload([0]), upload([2], np.float32)),
    "clave_program": lambda: c.build(DEVICE, SOURCE, None),
    "clave_args": lambda: c.args_create(),
}
# The rest of a call that succeeds, by the parameter's name. Other numbers are 1.
USUAL = {
    **dict.fromkeys(["selector", "options", "group"]),
    **dict.fromkeys(["index", "axis", "begin", "first", "second"], 0),
    **dict.fromkeys(["extents", "range"], [1]),
    **{"type": "FLOAT32", "bytes": 4, "matrix_bytes": 64, "xyz_bytes": 12, "xyzw_bytes": 16, "capacity": 999},
    **{"name": "x", "source": SOURCE, "kernel": "k", "expression": "1", "function": "abs"},
}
TABLE_OPTIONS = ("separator", "decimal", "comment", "encoding")
NULLABLE = ("selector", "options", "group", "name", *TABLE_OPTIONS)
UNUSUAL = {
    "device_text": {"property": "name"},
    "device_number": {"property": "has_double"},
    "load": {"path": "a.npy"},
    "load_with": {"path": "a.npy", **dict.fromkeys(TABLE_OPTIONS)},
    "save": {"path": "a.npy"},
    "build_file": {"path": "k.cl"},
    "sparse_load": {"path": "a.mtx"},
    "args_text": {"text": "left"},
    "args_list": {"items": [1]},
    "call": {"function": "zeros"},
}


def good_call(name: str) -> dict[str, Any]:
    np.save("a.npy", [1])
    Path("k.cl").write_text(SOURCE)
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n")
    values = {}
    for parameter in FUNCTIONS[name].parameters:
        if parameter.type in MAKERS:
            value = MAKERS[parameter.type]()
        elif parameter.plain_type in RESULTS:
            value = ctypes.pointer(RESULTS[parameter.plain_type](77))
        elif parameter.type in ("char*", "void*", "const void*"):
            value = np.ones(256, np.float32)
        else:
            value = to_c(parameter, (USUAL | UNUSUAL.get(name, {})).get(parameter.name, 1))
        values[parameter.name] = value
    if name in ("matvec", "gemv", "matmul", "gemm"):
        values |= {key: upload([[1]], np.float32) for key in "abc" if key in values}
    values |= {key: upload([0]) for key in ("rows", "columns") if key in values}
    values |= {"offsets": upload([0, 1])} if "offsets" in values else {}
    values |= {"results": (ctypes.c_int32 * 1)()} if name == "call" else {}
    return values | ({"operands": (ctypes.c_int32 * 1)(values["target"])} if name == "apply" else {})


def status_of(name: str, values: dict[str, Any]) -> int:
    """Calls a function. If it fails, its message must name it and its results must be zero."""
    results = [value.contents for value in values.values() if hasattr(value, "contents")]
    for result in results:
        result.value = 77
    status = getattr(raw, f"clave_{name}")(*(getattr(value, "ctypes", value) for value in values.values()))
    if status != 0:
        assert [result.value for result in results] == [0] * len(results)
        assert name == "copy_last_error" or raw.clave_last_error().startswith(f"clave_{name}: ".encode())
    return status


@pytest.fixture(scope="module")
def bad_handles() -> dict[str, list[int]]:
    live = {kind: make() for kind, make in MAKERS.items()}
    bad = {}
    for kind, make in MAKERS.items():
        released = make()
        getattr(c, f"{kind.removeprefix('clave_')}_release")(released)
        others = [handle for other, handle in live.items() if other != kind]
        bad[kind] = [0, 1, -2, -(2**31), 2**31 - 1, live[kind] + 1, released, *others]
    return bad


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "last_error"])
def test_each_bad_parameter_is_a_status(name: str, bad_handles: dict[str, list[int]]) -> None:
    good = good_call(name)
    for parameter in FUNCTIONS[name].parameters:
        expected, wrong = "ERROR_USAGE", []
        if parameter.type in MAKERS:
            expected, wrong = "ERROR_HANDLE", bad_handles[parameter.type]
        elif parameter.type.endswith("*") and parameter.name not in NULLABLE:
            wrong = [None]
        elif parameter.name in ("type", "reduction", "order", "use"):
            wrong = [0, -1, 17 if parameter.name == "type" else 13, 2**31 - 1]
        elif parameter.name.endswith("bytes"):
            wrong = [-1, 3]
        elif parameter.name in ("rank", "axis", "index", "first", "second"):
            wrong = [-9, 2**31 - 1]
        elif parameter.name.endswith(("count", "capacity")):
            wrong = [-1]
        for value in wrong:
            assert status_of(name, good | {parameter.name: value}) == CONSTANTS[expected], (parameter, value)
    if name == "copy_last_error":
        raw.clave_device_release(0)  # a short message
    assert status_of(name, good) == 0, raw.clave_last_error()


def test_a_bad_handle_is_explained() -> None:
    with pytest.raises(Failure, match="clave_matvec: 'x' is a clave_device, not a clave_array"):
        c.matvec(upload([[1.0]]), DEVICE)
    with pytest.raises(Failure, match="ERROR_HANDLE clave_apply: 'operands' is 0, .* never set"):
        c.apply(upload([1.0]), "add", 2, [upload([1.0]), 0])


def test_a_released_handle_does_not_come_back() -> None:
    seen = set()
    for _ in range(20000):
        seen.add(args := c.args_create())
        c.args_release(args)
    assert len(seen) == 20000
    assert min(seen) >= 2**24


def test_each_exception_has_its_status() -> None:
    with pytest.raises(Failure, match=r"(?s)ERROR_BUILD .*<source>:2:"):
        c.build(DEVICE, "\nkernel k() {}", None)
    with pytest.raises(Failure, match="ERROR_FILE .*absent.npy"):
        c.load(DEVICE, "absent.npy")
    with pytest.raises(Failure, match="ERROR_OUT_OF_MEMORY"):
        c.zeros(DEVICE, "FLOAT32", 1, [2**50])


def test_text_is_cut_between_characters_and_the_message_stays() -> None:
    with pytest.raises(Failure):
        c.load(DEVICE, "é€.npy")
    message = raw.clave_last_error()
    c.device_finish(DEVICE)
    for capacity in range(1, len(message) + 2):
        buffer, length = ctypes.create_string_buffer(b"#" * (capacity + 1)), ctypes.c_int32()
        status = raw.clave_copy_last_error(buffer, capacity, ctypes.byref(length))
        assert status == (0 if capacity > len(message) else CONSTANTS["ERROR_TRUNCATED"])
        assert buffer.value.decode() == message[: capacity - 1].decode(errors="ignore")
        assert (length.value, buffer[capacity]) == (len(message), b"#")


def test_a_long_message_is_cut() -> None:
    with pytest.raises(Failure):
        c.device_number(DEVICE, "x" * 50000)
    assert len(text("copy_last_error")) == 16383


def test_each_thread_has_its_own_message() -> None:
    raw.clave_device_release(0)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(raw.clave_last_error).result() == b""
        assert pool.submit(raw.clave_array_release, 0).result() == CONSTANTS["ERROR_HANDLE"]
    assert raw.clave_last_error().startswith(b"clave_device_release")


def test_release_races_with_use() -> None:
    values = np.random.default_rng(1).integers(0, 99, 100_001)

    def use(array: int) -> None:
        host = np.empty_like(values)
        while (status := raw.clave_array_read(array, host.ctypes, host.nbytes)) == 0:
            assert (host == values).all()
        assert status == CONSTANTS["ERROR_HANDLE"]

    with ThreadPoolExecutor(5) as pool:
        for _ in range(50):
            array = upload(values)
            users = [pool.submit(use, array) for _ in range(3)]
            assert sorted(pool.map(raw.clave_array_release, [array] * 2)) == [0, CONSTANTS["ERROR_HANDLE"]]
            for user in users:
                user.result()


def test_threads_grow_and_read_one_array() -> None:
    array = upload([], np.int64)

    def work(first: int) -> None:
        for number in range(first, 2000, 4):
            c.array_append(array, np.array([number]), 8)
            assert number % 50 != 0 or 0 <= c.array_get(array, 0) < 4

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert sorted(read(array)) == list(range(2000))


def test_version_and_devices() -> None:
    assert re.search(rf"VERSION {re.escape(text('version'))} ", (ROOT / "CMakeLists.txt").read_text())
    ids = [text("device_text", c.device_open_at(index), "id") for index in range(c.device_count())]
    assert len(set(ids)) == len(ids)
    assert text("device_text", DEVICE, "id") in ids
    assert text("device_text", c.device_open(ids[-1]), "id") == ids[-1]
    assert 0 < c.device_number(DEVICE, "max_allocation") <= c.device_number(DEVICE, "global_memory")
    with pytest.raises(Failure, match="ERROR_USAGE .*'nmae' .* id, name,"):
        text("device_text", DEVICE, "nmae")
