"""DLPack in both directions, against NumPy, and against a producer and a consumer written here."""

import ctypes
import gc
import weakref
from typing import Any, ClassVar

import clave
import clave.opencl
import ml_dtypes
import numpy as np
import pyopencl as cl
import pytest
from comparing import floats, ints, refused, same
from random_arrays import assert_same, kernel_count, on_device, random_items, random_shape

CPU, CUDA, OPENCL = (1, 0), (2, 0), 4
READ_ONLY, IS_COPIED = 1, 2
NUMBERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
Deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Managed(ctypes.Structure):
    """`DLManagedTensorVersioned`."""

    _fields_ = [
        ("version", ctypes.c_uint32 * 2),
        ("context", ctypes.c_void_p),
        ("deleter", Deleter),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    ]


def contents(capsule: object) -> Managed:
    managed = Managed.from_address(capsule_pointer(capsule, b"dltensor_versioned"))
    managed.capsule = capsule
    return managed


class Wrapper:
    """Another library's array around any producer, to which it may give options of its own."""

    def __init__(self, inner: Any, *, is_legacy: bool = False, **options: object) -> None:
        self.inner, self.is_legacy, self.options = inner, is_legacy, options

    def __dlpack_device__(self) -> object:
        return self.options.get("dl_device") or self.inner.__dlpack_device__()

    def __dlpack__(self, **asked: object) -> object:
        if self.is_legacy and asked.keys() - {"stream"}:
            raise TypeError("unexpected keyword")
        return self.inner.__dlpack__(**asked | self.options)


class Foreign:
    """An OpenCL library's `int32` array over part of a buffer."""

    made: ClassVar[list["Foreign"]] = []  # a tensor and its deleter must outlive every consumer

    def __init__(self, queue: cl.CommandQueue, items: np.ndarray, view: np.ndarray, **fields: Any) -> None:
        self.queue, self.items, self.view, self.fields, self.in_use = queue, items, view, fields, []
        self.buffer = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=items)
        self.deleter = Deleter(self.in_use.remove)
        self.given: list[Managed] = []
        self.made.append(self)

    def download(self) -> np.ndarray:
        cl.enqueue_copy(self.queue, self.items, self.buffer)
        return self.view

    def __dlpack_device__(self) -> object:
        return OPENCL, 0

    def __dlpack__(self, *, dl_device: object = None, **options: Any) -> object:
        if dl_device == CPU:
            return self.download().__dlpack__(**options)
        counts = ctypes.c_int64 * self.view.ndim
        managed = Managed((1, 0), None, self.deleter, 0, self.buffer.int_ptr, (OPENCL, 0), self.view.ndim)
        managed.bits, managed.lanes, managed.shape = 32, 1, counts(*self.view.shape)
        managed.strides = counts(*(stride // 4 for stride in self.view.strides))
        managed.byte_offset = self.view.ctypes.data - self.items.ctypes.data
        for name, value in self.fields.items():
            setattr(managed, name, value)
        self.given.append(managed)
        self.in_use.append(ctypes.addressof(managed))
        return new_capsule(ctypes.addressof(managed), b"dltensor_versioned", None)


def foreign(key: object = ..., **fields: object) -> Foreign:
    items = np.arange(24, dtype="i4").reshape(4, 6)
    return Foreign(clave.opencl.queue(), items, items[key], **fields)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_each_type_passes_to_and_from_numpy(dtype: str) -> None:
    rng = np.random.default_rng(1)
    for is_legacy in [False, True] * 5:
        host = random_items(rng, random_shape(rng), dtype)
        turned = host[(*(slice(None, None, rng.choice([1, 2, -1])) for _ in host.shape), ...)].T
        a = clave.from_dlpack(Wrapper(turned, is_legacy=is_legacy))
        same(a, turned)
        assert_same(np.from_dlpack(Wrapper(a, is_legacy=is_legacy, dl_device=CPU)), turned)


def test_views_and_pending_arrays_reach_each_kind_of_consumer() -> None:
    rng = np.random.default_rng(2)
    for _ in range(10):
        host = random_items(rng, random_shape(rng, most_rank=2), "i4")
        assert_same(np.from_dlpack(on_device(rng, host), device="cpu"), host)
        for wrap in (lambda a: a), Wrapper, (lambda a: Wrapper(a, is_legacy=True)):
            a = on_device(rng, host)
            shared, copied = clave.from_dlpack(wrap(a), copy=False), clave.from_dlpack(wrap(a), copy=True)
            shared[...] = 1
            same(a, np.ones_like(host))
            same(copied, host)


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, clave.vector("f4", 4), clave.vector("u1", 16)])
def test_types_that_numpy_cannot_export(dtype: Any) -> None:
    host = floats(3, 4).view(dtype)
    a = clave.array(host)
    tensor = contents(a.__dlpack__(max_version=(1, 0), dl_device=CPU))
    assert (tensor.code, tensor.bits, tensor.lanes) in [(4, 16, 1), (2, 32, 4), (1, 8, 16)]
    assert ctypes.string_at(tensor.data, host.nbytes) == host.tobytes()
    back = clave.from_dlpack(Wrapper(a, dl_device=CPU))
    assert (back.dtype, np.asarray(back).tobytes()) == (host.dtype, host.tobytes())


@pytest.mark.parametrize("wrap", [lambda a: a, Wrapper])
def test_sharing_keeps_the_rule_of_laziness(wrap: Any) -> None:
    a = clave.array(ints(8)) + 1
    before = a + a
    shared = clave.from_dlpack(wrap(a[::-2]))
    between = shared + shared
    assert kernel_count(between) == 1
    shared[...] = 0
    same(before, 2 * (ints(8) + 1))
    same(between, 2 * (ints(8) + 1)[::-2])
    a[...] = 5
    del a
    same(shared, np.full(4, 5, "i4"))


def test_an_opencl_consumer_reads_and_writes_the_buffer() -> None:
    a = clave.array(ints(4, 6)) + 1
    before, queue = a + a, cl.CommandQueue(clave.opencl.queue().context)
    tensor = contents(a[1:, ::-2].__dlpack__(max_version=(1, 3)))
    assert (*tensor.version, tensor.flags, *tensor.device) == (1, 0, 0, *a.__dlpack_device__())
    assert (tensor.shape[:2], tensor.strides[:2], tensor.byte_offset) == ([3, 3], [6, -2], 44)
    assert clave.devices()[tensor.device[1]] == a.device.info
    buffer, found = cl.Buffer.from_int_ptr(tensor.data), np.empty((4, 6), "i4")
    between = a + a
    a[...] = a + a  # which must not move it to another buffer
    a.device.finish()
    cl.enqueue_copy(queue, found, buffer)
    assert_same(found, 2 * (ints(4, 6) + 1))
    last = a + a
    a.device.finish()
    cl.enqueue_copy(queue, buffer, np.zeros_like(found))
    for array, expected in (before, found), (between, found), (last, 2 * found), (a, 0 * found):
        same(array, expected)
    del tensor
    assert kernel_count(a + a) == 1  # it fuses again


def test_copies_and_read_only_arrays_are_flagged() -> None:
    a = clave.array(ints(3))
    wide = clave.broadcast_to(a, (2, 3))
    for array, options, flags in [
        (a, {"copy": True}, IS_COPIED),
        (a, {"dl_device": CPU}, IS_COPIED),
        (a, {"dl_device": a.__dlpack_device__(), "copy": False}, 0),
        (wide, {}, READ_ONLY),
        (wide, {"copy": True}, IS_COPIED),
    ]:
        assert contents(array.__dlpack__(max_version=(1, 0), **options)).flags == flags
    for producer in wide, Wrapper(wide):
        with refused("read-only"):
            clave.from_dlpack(producer)[0] = 1
    # A legacy capsule cannot say that it is read-only, so it has a copy.
    clave.from_dlpack(Wrapper(wide, is_legacy=True))[...] = 0
    same(a, ints(3))
    with refused("copy=False", "read-only", error=BufferError):
        wide.__dlpack__(copy=False)


def test_capsules_keep_their_items_and_then_free_them() -> None:
    device = clave.Device.best()
    gc.collect()
    held = device.memory_use().in_use
    for options in {}, {"max_version": (1, 0)}:
        capsule = clave.array(ints(1000)).__dlpack__(**options)
        assert device.memory_use().in_use > held
        del capsule
        assert device.memory_use().in_use == held
    with pytest.raises((BufferError, RuntimeError)):
        np.from_dlpack(clave.array(ints(1000)))  # NumPy must ask for the CPU
    host = ints(1000)
    watched = weakref.ref(host)
    clave.from_dlpack(host)
    del host
    assert (watched(), device.memory_use().in_use) == (None, held)


@pytest.mark.parametrize("key", [..., np.s_[1:, ::-2], np.s_[::-1, 2], np.s_[2, 3, ...], np.s_[:0]])
def test_a_foreign_buffer_of_the_context_is_shared(key: Any) -> None:
    theirs = foreign(key)
    expected = theirs.view.copy()
    copied, a = clave.from_dlpack(theirs, copy=True), clave.from_dlpack(theirs, copy=False).T
    a += a
    assert len(theirs.in_use) == (a.size != 0)
    del a
    assert theirs.in_use == []
    assert_same(theirs.download(), 2 * expected)
    same(copied, expected)


def test_foreign_buffers_that_cannot_be_written_or_shared() -> None:
    repeated = foreign(strides=(ctypes.c_int64 * 2)(0, 1))
    same(clave.from_dlpack(repeated), np.tile(repeated.items[0], (4, 1)))
    same(clave.from_dlpack(foreign(strides=None)), repeated.items)
    for theirs in repeated, foreign(flags=READ_ONLY):
        with refused("read-only"):
            clave.from_dlpack(theirs)[0] = 1
    for stride in 7, -1:
        with refused("does not lie within"):
            clave.from_dlpack(foreign(strides=(ctypes.c_int64 * 2)(stride, 1)))
    for theirs, text in (foreign(version=(2, 0)), "DLPack 2"), (foreign(code=2, bits=8), "(2, 8, 1)"):
        with refused("from_dlpack", text, error=BufferError):
            clave.from_dlpack(theirs)
        assert theirs.in_use == []

    context, items = cl.Context([clave.opencl.queue().device]), ints(5)
    apart = Foreign(cl.CommandQueue(context), items, items[1:])
    same(clave.from_dlpack(apart), ints(5)[1:])
    with refused("copy=False", error=BufferError):
        clave.from_dlpack(apart, copy=False)
    same(clave.from_dlpack(apart, device=clave.opencl.adopt(apart.queue), copy=False), ints(5)[1:])


def test_other_devices() -> None:
    a = clave.array(ints(5))
    for number, info in enumerate(clave.devices()):
        device = clave.Device.open(info.id)
        for moved in (
            clave.from_dlpack(a, device=device),
            clave.from_dlpack(ints(5), device=device),
            clave.from_dlpack(Wrapper(a, dl_device=(OPENCL, number))),
        ):
            assert (moved.device, moved.__dlpack_device__()) == (device, (OPENCL, number))
            same(moved, ints(5))
        if device != a.device:
            with refused("copy=False", error=BufferError):
                clave.from_dlpack(a, device=device, copy=False)


def test_refusals() -> None:
    a = clave.array(ints(3))
    for options in {"stream": 1}, {"dl_device": CUDA}, {"copy": False, "dl_device": CPU}:
        with refused("__dlpack__", next(iter(options)), error=BufferError):
            a.__dlpack__(**options)
    for dtype in np.dtype("i4,f4"), clave.vector("f4", 3):
        with refused("no type", error=BufferError):
            clave.Array.uninitialized(2, dtype).__dlpack__()
    for error in BufferError, ValueError:
        with refused("copy=False", "ndarray", error=error):
            clave.from_dlpack(ints(3), copy=False)
    with pytest.raises(AttributeError):
        clave.from_dlpack([1, 2])


def test_pytorch() -> None:
    torch = pytest.importorskip("torch")
    for place in ["cpu"] + ["cuda"] * torch.cuda.is_available():
        for dtype in torch.bool, torch.bfloat16, torch.int64, torch.complex64:
            theirs = torch.from_numpy(ints(5, 7) - 1).to(place, dtype).T[1:, ::2]
            a = clave.from_dlpack(theirs)
            same(a.astype("complex64"), theirs.to("cpu", torch.complex64).numpy())
            assert torch.equal(torch.from_dlpack(a, device="cpu"), theirs.cpu())


def test_cupy() -> None:
    cupy = pytest.importorskip("cupy")
    same(clave.from_dlpack((cupy.asarray(floats(5, 7)) * 2).T[1:, ::-2]), 2 * floats(5, 7).T[1:, ::-2])
