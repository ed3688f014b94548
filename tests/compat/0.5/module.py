"""Every name of the Python module. It reads scale.cl from the current folder.

Each kernel takes a driver up to a second to build, so some calls are made only if `--all` is given.
"""

import math
import sys
from collections.abc import Callable
from pathlib import Path

import clave
import numpy as np
from numpy.typing import ArrayLike

NAMES = """
    Array BuildError CacheInfo CheckError ClipFlags Device DeviceError DeviceInfo Error Event FileError
    Function Image Kernel KernelResources Mat4 MemoryUse OutOfMemory Parameter Program Range Sampler
    SparseMatrix UsageError Viewport argmax argmin argsort array bincount cache_info cast clear_cache compress
    count_nonzero devices dot exclusive_scan full gather gemm gemv histogram inclusive_scan iota linspace load
    local matmul matvec mean norm opencl_definition padded prod project_vertices random_normal random_uniform
    read_only reduce reduce_by_key save scatter scatter_add searchsorted sort sort_by_key transform_file
    transform_normals transform_vertices unique unique_consecutive upload vector zeros
"""
UNARY = """
    acos asin atan ceil cos cosh erf exp exp2 expm1 floor log log10 log1p log2 negative rsqrt sign sin sinh
    sqrt tan tanh
"""
BINARY = "add atan2 divide floor_divide hypot maximum minimum multiply remainder subtract"
TESTS = "isfinite isinf isnan logical_not"
COMPARISONS = "equal greater greater_equal less less_equal logical_and logical_or logical_xor not_equal"
BITS = "bitwise_and bitwise_or bitwise_xor left_shift right_shift"
ON_HOST = {
    "acos": np.arccos,
    "asin": np.arcsin,
    "atan": np.arctan,
    "atan2": np.arctan2,
    "erf": np.vectorize(math.erf),
    "pow": np.power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}


def floats(*items: ArrayLike) -> clave.Array:
    return clave.array(items, "float32")


def check(given: ArrayLike, expected: ArrayLike) -> None:
    assert np.shape(given) == np.shape(expected)
    np.testing.assert_allclose(np.asarray(given, float), np.asarray(expected, float), rtol=1e-5, atol=1e-5)


def raises(kind: type[Exception], work: Callable[[], object]) -> bool:
    try:
        work()
    except kind:
        return True
    return False


def names() -> None:
    every = f"{NAMES} {UNARY} {BINARY} {TESTS} {COMPARISONS} {BITS} clip fma invert where"
    assert set(every.split()) <= set(clave.__all__) and clave.__version__
    for name in "abs", "all", "any", "eval", "max", "min", "pow", "round", "sum":
        assert callable(getattr(clave, name)) and name not in clave.__all__
    for kind, base in {
        clave.UsageError: ValueError,
        clave.CheckError: clave.UsageError,
        clave.BuildError: Exception,
        clave.DeviceError: Exception,
        clave.OutOfMemory: MemoryError,
        clave.FileError: OSError,
    }.items():
        assert issubclass(kind, base) and issubclass(kind, clave.Error)
    assert clave.DeviceError("mine").status == 0


def devices() -> None:
    device = clave.Device.best()
    info: clave.DeviceInfo = device.info
    assert clave.Device.open(info.id) == device and info.id in [each.id for each in clave.devices()]
    assert (
        info.name and info.kind in ("gpu", "cpu", "accelerator") and info.max_allocation <= info.global_memory
    )
    before: clave.Event = device.mark()
    x = clave.upload([1, 2], dtype="float32", device=device)
    after = device.mark()
    after.wait()
    device.finish()
    assert after.done() and after.seconds_since(before) >= 0 and x.device == device
    device.trim_memory()
    use: clave.MemoryUse = device.memory_use()
    assert use.in_use >= 8 and use.cached == 0
    cache: clave.CacheInfo = clave.cache_info()
    assert tuple(cache) == (cache.folder, cache.entries, cache.bytes, cache.limit)


def arrays() -> None:
    a = floats([0, 1, 2], [3, 4, 5])
    assert (a.shape, a.ndim, a.size, len(a), a.dtype) == ((2, 3), 2, 6, 2, np.float32)
    assert a[1, 2] == 5 and a[1:, ::-2, None].shape == (1, 2, 1) and a[:1, :1].item() == 0
    check(a.T, [[0, 3], [1, 4], [2, 5]])
    assert a.transpose(1, 0).shape == (3, 2) and a.reshape(-1).view("uint32")[1] == 0x3F800000
    assert (
        raises(IndexError, lambda: a[2]) and a.astype("int8").dtype == clave.cast(a, "int8").dtype == np.int8
    )
    copy = a.clone()
    a[0] = floats(7, 8, 9)
    a.map_write()[1, 0] = 6
    host = np.empty((2, 3), "float32")
    a.copy_to(host)
    check(host, [[7, 8, 9], [6, 4, 5]])
    check(copy.map_read(), [[0, 1, 2], [3, 4, 5]])

    x = floats(1, 2, 3, 4)
    pending = x + x
    x += x
    check(pending.compute(), [2, 4, 6, 8])
    check(clave.add(x, x, out=x), [4, 8, 12, 16])
    check(clave.iota(4, "float32"), [0, 1, 2, 3])
    check(clave.zeros(4), [0, 0, 0, 0])
    assert clave.iota((2, 2)).dtype == np.int64 and clave.Array.uninitialized(3, "int8").shape == (3,)
    for source in (
        clave.full(4, 0.5),
        clave.linspace(0, 1, 4),
        clave.random_uniform(4, 1),
        clave.random_normal(4, seed=1),
    ):
        assert (source.shape, source.dtype) == ((4,), np.float32)
    assert isinstance(np.sin(x), clave.Array) and (clave.iota(4) / 2).dtype == np.float64

    clave.save("x.npy", x)
    check(np.load("x.npy"), [4, 8, 12, 16])
    Path("table.csv").write_text("a,b\n1,0.5\n3,1.5\n")
    check(clave.load("table.csv", columns=["b"], real="float32"), [0.5, 1.5])
    check(clave.eval("x + x", {"x": x}, real="float32", seed=1), [8, 16, 24, 32])
    assert raises(clave.FileError, lambda: clave.load("absent.npy"))


def elementwise() -> None:
    """The functions of a family are weighted and added, so that they share kernels."""
    x, y = np.float32([0.25, 0.625]), np.float32([0.75, 0.125])
    i, j = np.int32([5, 0, 2]), np.int32([1, 3, 2])
    for family, operands in (
        (f"{UNARY} abs round", [x]),
        (f"{BINARY} pow", [x, y]),
        (TESTS, [np.float32([0, 1, np.inf, np.nan])]),
        (f"{COMPARISONS} {BITS}", [i, j]),
        ("invert", [i]),
    ):
        on_device = [clave.array(operand) for operand in operands]
        terms = list(enumerate(family.split(), 1))
        given = sum(weight * getattr(clave, name)(*on_device) for weight, name in terms)
        check(
            given, sum(weight * (ON_HOST.get(name) or getattr(np, name))(*operands) for weight, name in terms)
        )
    a = clave.array(x)
    check(clave.where(a > 0.5, clave.clip(a, 0, 0.5), clave.fma(a, 2, 1)), [1.5, 0.5])

    def operators(a: np.ndarray | clave.Array, b: np.ndarray | clave.Array) -> ArrayLike:
        return (-a // b + a % b * abs(a) - ((a & b | ~a) ^ a << b >> 1)) / b + (a <= b) * a**2

    check(operators(clave.array(i), clave.array(j)), operators(i, j))
    check(clave.full(2, 0.5) + clave.linspace(1, 3, 2), [1.5, 3.5])
    # The first words of Philox 4x32-10 with a key and a counter of zero.
    assert list(clave.random_uniform(2, 0, "uint32")) == [0x6627E8D5, 0xE169C58D]


def operations() -> None:
    x, m = floats(3, 1, 4, 2), floats([1, 2], [3, 4])
    assert clave.sum(x) == 10 and clave.argmax(x) == 2 and clave.dot(x, x) == 30
    check(clave.sum(m, axis=1), [3, 7])
    check(clave.inclusive_scan(x), [3, 4, 8, 10])
    check(clave.exclusive_scan(x, clave.sum, out=x.clone()), [0, 3, 4, 8])
    check(clave.compress(floats(1, 0, 0, 1), x), [3, 2])
    check(clave.gather(x, [2, 0, -1, 0]), [4, 3, 2, 3])
    check(clave.histogram(x, 2, low=0, high=4), [1, 3])
    clave.sort(x)
    check(x, [1, 2, 3, 4])
    check(clave.matvec(m, floats(1, 10)), [21, 43])
    check(clave.matmul(m, m, tf32=False), [[7, 10], [15, 22]])
    check(m @ m, [[7, 10], [15, 22]])


def more_operations() -> None:
    x, keys = floats(3, 1, 4, 2), floats(7, 7, 5, 7)
    check([clave.prod(x), clave.min(x), clave.max(x), clave.argmin(x), clave.mean(x)], [24, 1, 4, 1, 2.5])
    check([clave.norm(x), clave.any(x), clave.all(x), clave.count_nonzero(x)], [30**0.5, 1, 1, 4])
    last = clave.Function("float last(float a, float b) { return b; }", "last", "float32", ["float32"] * 2)
    check(last(2, x), [3, 1, 4, 2])
    assert clave.reduce(x, last) == 2
    check(clave.exclusive_scan(x, combine=last, initial=9), [9, 3, 1, 4])
    check(clave.inclusive_scan(x, clave.max, segments=[True, False, False, True]), [3, 3, 4, 2])
    check(x[x > 2], [3, 4])
    check(clave.unique(keys), [5, 7])
    check(clave.unique_consecutive(keys), [7, 5, 7])
    check(clave.reduce_by_key(keys, x, combine=clave.min), [[7, 5, 7], [1, 4, 2]])
    above = clave.Function("bool above(float a, float b) { return a > b; }", "above", bool, ["float32"] * 2)
    check(clave.argsort(x, less=above), [2, 0, 3, 1])
    clave.sort_by_key(keys, x, descending=True)
    check(x, [3, 1, 2, 4])
    clave.scatter(x, [0, 1], floats(1, 2))
    clave.scatter_add(x, [2, 2], 0.5)
    check(x, [1, 2, 3, 4])
    check(clave.searchsorted(x, floats(2, 9), side="right"), [2, 4])
    check(clave.histogram(x, x), [1, 1, 2])
    check(clave.bincount([1, 1, 2], min_length=4), [0, 2, 1, 0])

    m, v, y = floats([1, 2], [3, 4]), floats(1, 10), floats(1, 10)
    c = m.clone()
    clave.gemv(2, m, v, -1, y)
    clave.gemm(2, m, m, -1, c)
    check(y, [41, 76])
    check(c, [[13, 18], [27, 40]])
    a = clave.SparseMatrix.from_triplets((2, 2), [0, 0, 1], [0, 1, 1], floats(1, 2, 3))
    assert (a.shape, a.nonzeros, a.dtype, a.device) == ((2, 2), 3, np.float32, v.device)
    check([a @ v, a.T @ v, clave.matvec(a.transpose(), v)], [[21, 30], [1, 32], [1, 32]])
    clave.save("a.mtx", clave.SparseMatrix.from_csr((2, 2), [0, 2, 3], [0, 1, 1], floats(1, 2, 3)))
    clave.gemv(1, clave.SparseMatrix.load("a.mtx", "float32"), v, 0, y)
    check(y, [21, 30])


def geometry() -> None:
    Mat4 = clave.Mat4
    moved = Mat4.translate((1, 2, 3))
    assert moved == Mat4.from_rows([[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]])
    assert moved == Mat4.from_columns(np.asarray(moved).T) and moved @ moved.inverse() == Mat4()
    check((Mat4.scale(2) @ moved)[1, 3], 4)
    check(Mat4.rotate(radians=math.pi / 2, axis=(0, 0, 1))[1, 0], 1)
    check(Mat4.look_at(eye=(0, 0, 5), target=(0, 0, 0), up=(0, 1, 0))[2, 3], -5)
    check(Mat4.perspective(fov_y=math.pi / 2, aspect=2, z_near=1, z_far=3)[0, 0], 0.5)
    check(Mat4.orthographic(left=0, right=4, bottom=0, top=2, z_near=1, z_far=3)[0, 0], 0.5)
    xyz, expected = np.float32([[0, 0, 0], [1, 1, 1]]), [[1, 2, 3, 1], [2, 3, 4, 1]]
    check(clave.transform_vertices(moved, xyz), expected)
    check(clave.transform_vertices(moved, xyz, out=np.empty((2, 4), "float32")), expected)


def projections_and_normals() -> None:
    points, mirror = floats([0, 0, 0], [2, 0, 0]), clave.Mat4.scale((-3, 1, 1))
    viewport = clave.Viewport(x=0, y=0, width=100, height=50, min_depth=0, max_depth=1)
    screen, flags = clave.project_vertices(clave.Mat4(), points, viewport)
    check(screen, [[50, 25, 0.5, 1], [150, 25, 0.5, 1]])
    check(flags, [0, clave.ClipFlags.right])
    check(clave.transform_normals(mirror, points), [[0, 0, 0], [-1, 0, 0]])
    clave.save("points.npy", points)
    clave.transform_file(mirror, input="points.npy", output="moved.npy")
    check(np.load("moved.npy"), [[0, 0, 0], [-6, 0, 0]])


def kernels() -> None:
    device = clave.Device.best()
    program: clave.Program = device.build_file("scale.cl")
    scale: clave.Kernel = program.kernel("scale")
    assert program.kernel_names == [scale.name] and isinstance(program.log, str)
    first: clave.Parameter = scale.parameters[0]
    assert (first.name, first.kind, first.dtype, first.is_const) == ("from", "global", np.float32, True)
    resources: clave.KernelResources = scale.resources
    assert first.type_name and resources.largest_group >= 4 and not resources.required_group
    x, y = floats(1, 2, 3, 4), floats(0, 0, 0, 0)
    scale(clave.Range(4).local(4), x, y, 2, clave.local(4))
    check(y, [2, 4, 6, 8])
    assert scale.time(clave.padded(3).local(4), clave.read_only(x), y, room=clave.local(4), factor=3) >= 0
    check(y, [3, 6, 9, 12])
    assert raises(clave.UsageError, lambda: scale(4, x, y))
    assert raises(clave.BuildError, lambda: device.build("kernel void broken("))


def structs_and_images() -> None:
    device = clave.Device.best()
    body = np.dtype([("position", clave.vector("float32", 2)), ("mass", "float32"), ("tag", "int32")])
    assert "Body" in clave.opencl_definition("Body", body)
    source = """kernel void move(global Body* bodies, float2 wind, constant int* none) {
        bodies[get_global_id(0)].position += wind;
        bodies[get_global_id(0)].tag = none ? 0 : TAG;
    }"""
    program = device.build(
        source, defines={"TAG": 7}, include_folders=["."], flags=["-cl-mad-enable"], structs={"Body": body}
    )
    bodies = clave.array(np.zeros(2, body))
    program.kernel("move")(clave.Range(1).offset(1), bodies, (10, 20), None)
    check([np.asarray(bodies)["tag"], np.asarray(bodies)["position"]["y"]], [[0, 7], [0, 20]])

    if not device.info.has_images:
        return
    image = clave.Image(2, np.uint8([[0, 0]]), normalized=True)
    image.assign(np.uint8([0, 255]))
    assert (image.dimensions, image.shape, image.dtype) == (2, (1, 2), np.uint8)
    check(image.to_array(), [[0, 255]])
    source = """kernel void look(read_only image2d_t image, sampler_t sampler, global float* seen) {
        *seen = read_imagef(image, sampler, (float2)(1.5f, 0.5f)).x;
    }"""
    seen, sampler = floats(0), clave.Sampler(filter="nearest", addressing="clamp_to_edge", normalized=False)
    device.build(source).kernel("look")(1, image, sampler, seen)
    check(seen, [1])


for part in (
    names,
    devices,
    arrays,
    operations,
    geometry,
    projections_and_normals,
    kernels,
    structs_and_images,
):
    part()
if "--all" in sys.argv:
    for part in elementwise, more_operations, clave.clear_cache:
        part()
