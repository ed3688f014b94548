"""The user's kernels."""

import enum
from fractions import Fraction
from pathlib import Path
from typing import Any

import clave
import numpy as np
import pytest
from comparing import close, floats, refused, same

DEVICE = clave.Device.best()
BODY = np.dtype([("position", clave.vector("f4", 3)), ("mass", "f4"), ("tags", "i4", 2), ("spare", "i4")])
PROGRAM = DEVICE.build(
    """
    kernel void axpy(global const float* x, global float* y, float scale, uint n) {
        const size_t i = get_global_id(0);
        if (i < n) y[i] += scale * x[i];
    }
    kernel void place(global int* out, global int* unused, local int* shared) {
        shared[get_local_id(0)] = FACTOR * get_local_size(0);
        out[get_global_id(1) * 4 + get_global_id(0)] = shared[get_local_id(0)] + (unused == 0);
    }
    kernel void push(global Body* bodies, Body other, float3 by) {
        bodies[get_global_id(0)].position += by * other.mass + other.tags[1];
    }""",
    defines={"FACTOR": 10},
    structs={"Body": BODY},
)
axpy = PROGRAM.kernel("axpy")


def test_numbers_keywords_and_arrays_of_every_kind() -> None:
    x, y = clave.array(floats(8)), clave.zeros(8)
    axpy(8, x, y, 2, 8)
    axpy(8, x, y, n=8.0, scale=0.5)
    axpy(np.int64(8), y=y, x=floats(8), scale=np.float32(1), n=np.uint8(8))
    assert axpy.time(clave.padded(8).local(8), +x, y, np.array(True), 8) > 0
    close(y, 4.5 * floats(8))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"n": 2.5}, ["argument 4 'n' is 'uint'", "2.5"]),
        ({"n": -1}, ["'n'", "-1"]),
        ({"n": "8"}, ["'n'", "str"]),
        ({"scale": [1, 2]}, ["'scale'", "one value"]),
        ({"x": np.zeros(8, np.int32)}, ["argument 1 'x' is 'global const float*'", "int32"]),
        ({"x": 3}, ["'x'", "pass an array"]),
        ({"y": floats(8)}, ["'y'", "ndarray", "pass a clave.Array"]),
        ({"scael": 1}, ["'scael' is not a parameter", "x, y, scale, n"]),
    ],
)
def test_a_wrong_argument_is_named(arguments: dict[str, Any], words: list[str]) -> None:
    y = clave.array(floats(8))
    with refused("axpy", *words):
        axpy(8, **({"x": y, "y": y, "scale": 1, "n": 8} | arguments))
    same(y, floats(8))


def test_wrong_counts() -> None:
    y = clave.array(floats(8))
    with refused("'n' is missing"):
        axpy(8, y, y, 1)
    with refused("'scale' is missing"):
        axpy(8, y, y, n=1)
    with refused("'x' is given twice"):
        axpy(8, y, y, 1, x=y)
    with refused("takes 4 arguments", "got 5"):
        axpy(8, y, y, 1, 8, 9)
    with refused("starts with its range"):
        axpy(y, y, 1, 8)
    for work in -1, 2**64, (2, -1), (), (1, 1, 1, 1), clave.Range(60).local(16):
        with pytest.raises(clave.UsageError):
            axpy(work, y, y, 1, 8)


def test_ranges_local_memory_and_null() -> None:
    out = clave.zeros((3, 4), "i4")
    place = PROGRAM.kernel("place")
    place(clave.Range(4, 1).local(2, 1), out, None, clave.local(2))
    place(
        clave.Range((2, 1)).local(2, 1).offset(2, 2),
        out,
        clave.read_only(clave.zeros(1, "i4")),
        clave.local(2),
    )
    same(out, np.int32([[21] * 4, [0] * 4, [0, 0, 20, 20]]))


def test_structs_and_vectors() -> None:
    push, bodies, other = PROGRAM.kernel("push"), clave.array(np.zeros(2, BODY)), np.zeros(1, BODY)
    other["mass"], other["tags"] = 2, (0, 1)
    push(2, bodies, other[0], (1, 2, 3))
    push(2, bodies, ((0, 0, 0, 0), 1, (0, 0), 0), by=np.float32([1, 1, 1]))
    assert bodies[1]["position"].tolist()[:3] == (4, 6, 8)
    assert push.parameters[1].dtype == BODY
    assert "float3 position;" in clave.opencl_definition("Body", BODY)
    swapped = np.dtype([("mass", "f4"), ("position", "f4", 7)])
    with refused("'bodies'", "at byte"):
        push(2, clave.array(np.zeros(2, swapped)), other[0], (1, 2, 3))
    with refused("'by'", "float3"):
        push(2, bodies, other[0], (1, 2))


def test_what_a_program_tells() -> None:
    assert sorted(PROGRAM.kernel_names) == ["axpy", "place", "push"]
    assert PROGRAM.log == ""
    assert axpy.resources.largest_group >= 1
    assert axpy.parameters[0] == clave.Parameter(
        name="x", type_name="global const float*", kind="global", dtype=np.dtype("f4"), is_const=True
    )
    with refused("axpy"):
        PROGRAM.kernel("axpi")
    with refused("missing", error=clave.BuildError):
        DEVICE.build("kernel void k() { missing; }")


@pytest.mark.skipif(not DEVICE.info.has_images, reason="the device has no images")
def test_images_from_a_file_with_a_header() -> None:
    Path("headers").mkdir()
    Path("headers/shift.h").write_text("#define SHIFT (float2)(1.0f, 0.5f)\n")
    Path("blend.cl").write_text(
        """#include "shift.h"
        kernel void blend(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
            const int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(to, at, read_imagef(from, how, convert_float2(at) + SHIFT));
        }"""
    )
    blend = DEVICE.build_file(Path("blend.cl"), include_folders=["headers"], flags=["-cl-mad-enable"])
    source, result = (
        clave.Image(2, np.zeros((1, 2, 4), "u1"), normalized=True),
        clave.Image(2, floats(1, 2, 4)),
    )
    source.assign([[[0] * 4, [255] * 4]])
    blend.kernel("blend")((2, 1), source, clave.Sampler(filter="linear"), result)
    assert (source.dimensions, source.shape, source.dtype) == (2, (1, 2, 4), np.uint8)
    np.testing.assert_allclose(np.asarray(result.to_array())[0, :, 0], [0.5, 1], atol=0.01)


def test_defines_keep_their_values() -> None:
    mode = enum.Enum("mode", {"fast": 2})
    wholes = [
        True,
        np.True_,
        np.False_,
        np.array(True),
        clave.array(True),
        np.int8(-3),
        -(2**63),
        mode.fast,
        "1 + 1",
    ]
    reals = [np.inf, -np.float32("inf"), np.nan, np.float32(0.1), np.float16(0.1), Fraction(1, 4), -0.0, 1e22]
    expected = [1, 1, 0, 1, 1, -3, -(2**63), 2, 2]
    defines = {f"W{i}": each for i, each in enumerate(wholes)} | {
        f"R{i}": each for i, each in enumerate(reals)
    }
    lines = [f"#if W{i}\nwholes[{i}] = W{i};\n#endif" for i in range(len(wholes))]
    lines += [f"reals[{i}] = R{i};" for i in range(len(reals))]
    lines += ["#if defined BARE && LARGEST == 0xffffffffffffffff", "}", "#endif"]
    program = DEVICE.build(
        "\n".join(["kernel void k(global long* wholes, global float* reals) {", *lines]),
        defines=defines | {"BARE": None, "LARGEST": np.uint64(2**64 - 1)},
    )
    got = clave.zeros(len(wholes), "i8"), clave.zeros(len(reals), "f4")
    program.kernel("k")(1, *got)
    same(got[0], np.array(expected))
    same(got[1], np.array([float(each) for each in reals], "f4"))
    assert np.signbit(np.asarray(got[1])[6])

    with refused("N", "64 bits"):
        DEVICE.build("", defines={"N": 2**64})
    for value in 1j, (True, False), np.ones(2), b"1":
        with refused("N", "a string or a real number", error=TypeError):
            DEVICE.build("", defines={"N": value})
