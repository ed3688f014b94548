"""Moving items between devices, processes and pinned memory, and the profile that shows it."""

import copy
import gc
import pickle
import sys
from pathlib import Path

import clave
import clave.opencl
import numpy as np
import pyopencl as cl
import pytest
from comparing import floats, ints, refused, same
from programs import run
from random_arrays import assert_same, on_device, random_items, random_shape


def all_devices() -> list[clave.Device]:
    return [clave.Device.open(info.id) for info in clave.devices()]


def adopted_device() -> clave.Device:
    return clave.opencl.adopt(cl.CommandQueue(clave.opencl.queue().context))


@pytest.mark.parametrize("dtype", ["i4", "u1,i2"])
def test_to_device(dtype: str) -> None:
    rng = np.random.default_rng(1)
    for device in [*all_devices(), adopted_device()] * 8:
        host = random_items(rng, random_shape(rng, most_rank=2), dtype)
        a = on_device(rng, host)
        moved, copied = a.to_device(device), clave.array(a, device=device)
        assert (moved.device, copied.device, moved is a) == (device, device, device == a.device)
        same(moved, host)
        same(copied, host)


def test_to_device_refuses_streams_and_other_things() -> None:
    a = clave.array([1])
    with refused("to_device", "stream", "7"):
        a.to_device(a.device, stream=7)
    for device in "cpu", None:
        with refused("clave.Device", error=TypeError):
            a.to_device(device)


def test_devices_and_their_arrays_pickle() -> None:
    for device in all_devices():
        assert copy.copy(device) == copy.deepcopy(device) == pickle.loads(pickle.dumps(device)) == device
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            a = pickle.loads(pickle.dumps(clave.array(ints(3, 2), device=device), protocol))
            assert a.device == device
            same(a, ints(3, 2))
        item = clave.array([7])[0].to_device(device)
        assert {item, pickle.loads(pickle.dumps(item))} == {7}  # only scalars hash
    adopted = adopted_device()
    assert copy.deepcopy(adopted) == adopted
    with refused("pickle", "adopted queue"):
        pickle.dumps(adopted)
    assert pickle.loads(pickle.dumps(clave.array([1], device=adopted))).device == clave.Device.best()


def test_another_process_finds_the_device_or_says_that_it_is_absent() -> None:
    device = all_devices()[-1]
    pickles = [pickle.dumps(each) for each in (clave.array([4, 5], device=device), device)]
    name = device.info.name.encode()
    Path("all").write_bytes(b"".join(pickles + [each.replace(name, name[:-1] + b"?") for each in pickles]))
    code = """import clave, pickle
with open("all", "rb") as file:
    a, device, b = (pickle.load(file) for _ in range(3))
    print(a.device.info.id, device.info.id, b.device == clave.Device.best(), b.to_numpy())
    try: pickle.load(file)
    except clave.DeviceError as error: print(error)"""
    found, absent = run(sys.executable, "-B", "-c", code).stdout.splitlines()
    assert found == f"{device.info.id} {device.info.id} True [4 5]"
    assert f"'{device.info.name[:-1]}?'" in absent


def test_a_pickles_items_may_go_out_of_band() -> None:
    buffers: list[pickle.PickleBuffer] = []
    head = pickle.dumps(clave.array(floats(100, 50)).T, 5, buffer_callback=buffers.append)
    assert len(head) < 1000
    assert b"clave._" not in head  # private modules may be renamed
    same(pickle.loads(head, buffers=[bytes(each) for each in buffers]), floats(100, 50).T)


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (700, 401)])
@pytest.mark.parametrize("dtype", ["i4", "u1,i2"])
def test_a_host_array_is_numpys_memory(shape: tuple[int, ...], dtype: str) -> None:
    items = random_items(np.random.default_rng(2), shape, dtype)
    host = clave.HostArray(shape, dtype)
    assert (host.shape, host.dtype, host.ndim, host.size) == (shape, items.dtype, items.ndim, items.size)
    view = np.asarray(host)
    assert_same(view, np.zeros_like(items))
    host[...] = items
    a, twin = clave.array(host), copy.deepcopy(host)
    assert_same(view, items)
    for download in a.copy_to, lambda host: a.copy_to_async(host).wait():
        view[...] = np.zeros_like(items)
        download(host)
        assert_same(view, items)
    b = clave.Array.uninitialized(shape, dtype)
    b.copy_from_async(twin).wait()
    same(b, items)


def test_async_copies_take_parts_and_keep_the_order() -> None:
    host, a = clave.HostArray((2, 6), "i4"), clave.array(ints(12))
    before = a + a
    host[0] = 9
    a[::2].copy_from_async(host[0])
    done = (a + a)[:6].copy_to_async(host[1])
    done.wait()
    assert done.done()
    expected = np.where(np.arange(12) % 2, ints(12), 9)
    assert_same(host[1], 2 * expected[:6])
    same(before, 2 * ints(12))
    with refused("copy_to_async", "HostArray"):
        a.copy_to_async(ints(12))
    with refused("copy_from_async", "shape (12,)"):
        a.copy_from_async(host)
    with refused("copy_to_async", "strides"):
        a[:2].copy_to_async(host[:, 0])


def test_pinned_memory_outlives_its_views_and_copies() -> None:
    view = clave.HostArray(1 << 20)[1:]
    gc.collect()
    view[...] = floats(view.size)
    a = clave.Array.uninitialized(view.size)
    a.copy_from_async(view)
    del view
    clave.HostArray(1 << 20)
    same(a, floats(a.size))


def test_a_profile_counts_the_work_within_it() -> None:
    a = clave.array(floats(1000))
    with clave.Profile() as outer:
        with clave.Profile() as inner:
            b = (a + a).compute()
            assert [row.count for row in inner.rows() if row.kind == "launch"] == [1]
        np.asarray((b + b).compute())
    np.asarray(a + a)

    def figures(profile: clave.Profile) -> set[tuple[str, int, int]]:
        return {(row.name, row.count, row.bytes) for row in profile.rows() if row.kind in "launch transfer"}

    assert figures(inner) == {("add", 1, 8000)}
    assert figures(outer) == {("add", 2, 16000), ("download", 1, 4000)}
    assert all(isinstance(row, clave.ProfileRow) and row.host_seconds > 0 for row in outer.rows())
    header, *lines = str(outer).splitlines()
    assert header.split()[:2] == ["kind", "count"]
    assert [line.split()[0] for line in lines] == [row.kind for row in outer.rows()]
