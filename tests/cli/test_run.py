"""clave build and clave run, against NumPy."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from programs import CLAVE, clave, refusal, run

SOURCE = """
typedef float real;
typedef struct { short id; float2 size; } Tag;
typedef struct { float3 position; long count; Tag tags[2]; } Body;

kernel void add(global const real* a, global const real* b, global real* c, int n) {
    const int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
}
kernel void bump(global int* a) { a[get_global_id(0)] += 1; }
kernel void shift(global float4* v, float4 by, global float3* w) {
    v[get_global_id(0)] += by;
    if (w) w[get_global_id(0)] *= 2;
}
kernel void step_bodies(global Body* bodies, Tag tag) {
    global Body* body = bodies + get_global_id(0);
    body->position.z += tag.size.y;
    body->count += tag.id;
    body->tags[1] = tag;
}
kernel __attribute__((reqd_work_group_size(4, 1, 1))) void reverse(global int* a, local int* room) {
    room[get_local_id(0)] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] = room[3 - get_local_id(0)];
}
kernel void half_light(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, read_imagef(from, how, at + (int2)(1, 0)) / 2);
}
"""
ADD = ("add", "--global", "3", "a=[1,2,3]", "b=[0.5,0.5,0.5]", "c=zeros(3)", "n=3")
TAG = np.dtype([("id", "i2"), ("size", "f4", 2)])


@pytest.fixture(scope="module")
def file(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("my kernels") / "all.cl"
    path.write_text(SOURCE)
    return path


def test_build_lists_kernels_and_resources(file: Path) -> None:
    text = clave("build", file)
    assert "add(global const real* a, global const real* b, global real* c, int n)" in text
    assert "struct Tag of 16 bytes: int16 id at 0, float32x2 size at 8" in text
    kernels = {kernel["name"]: kernel for kernel in json.loads(clave("build", file, "--json"))["kernels"]}
    assert kernels["reverse"]["required_group"] == [4, 1, 1]
    assert kernels["add"]["parameters"][0]["dtype"] == "float32"
    assert [field["offset"] for field in kernels["step_bodies"]["parameters"][0]["fields"]] == [0, 16, 24]


def test_build_options_and_errors() -> None:
    Path("my headers").mkdir()
    Path("my headers/h.h").write_text("#define TYPE KIND\n")
    Path("k.cl").write_text("#include <h.h>\nkernel void eval(TYPE x) { FLAG; }")
    assert "eval(uint x)" in clave("build", "-I", "my headers", "-D", "KIND=unsigned int", "-DFLAG=", "k.cl")
    Path("bad.cl").write_text("\nkernel calcSin(global float* d) {}")
    assert re.search(r"bad.cl:2:8: error.*kernel void", refusal("build", "bad.cl"), re.DOTALL)
    assert "No such file" in refusal("build", "none.cl")


def test_arguments_take_their_parameters_types(file: Path) -> None:
    assert clave("run", file, *ADD, "--print", "c", "--print", "a") == "1.5 2.5 3.5\n1 2 3\n"
    a = np.random.default_rng(1).normal(size=(7, 11))
    np.save("a.npy", a)
    values = ("a=a.npy", "b=random(77)", "c=zeros(7,11)", "n=77.0")
    saves = ("--save", "c=c.npy", "--save", "b=b.npy")
    result = run(CLAVE, "run", file, "add", *values, "--global", "padded(77)", "--local", "16", *saves)
    assert "'a' were rounded to float32" in result.stderr
    b = np.load("b.npy")
    assert len(set(b)) == 77
    np.testing.assert_array_equal(np.load("c.npy"), a.astype("f4") + b.reshape(7, 11))


def test_vectors_local_memory_and_offsets(file: Path) -> None:
    shift = ("run", file, "shift", "--global", "2", "by=[1,2,3,4]", "--print", "v")
    assert clave(*shift, "v=iota(8)", "w=null") == "1 3 5 7 5 7 9 11\n"
    assert clave(*shift, "v=zeros(2,4)", "w=iota(2,3)", "--print", "w") == "1 2 3 4\n" * 2 + "0 2 4\n6 8 10\n"
    assert "(n, 3)" in refusal(*shift, "v=iota(8)", "w=iota(6)")
    reverse = ("reverse", "--global", "4", "--offset", "4", "a=iota(8)", "room=local(2*2)")
    assert clave("run", file, *reverse, "--print", "a") == "0 1 2 3 7 6 5 4\n"


def test_structs_from_rows_and_from_structured_files(file: Path) -> None:
    step = ("run", file, "step_bodies", "--global", "1", "tag=[7,0.25,0.5]")
    assert clave(*step, "bodies=iota(1,10)", "--print", "bodies") == "0 1 2.5 10 4 5 6 7 0.25 0.5\n"
    assert clave(*step, "bodies=zeros(2)", "--print", "bodies").count("\n") == 2
    assert "position.x, position.y" in refusal(*step, "bodies=iota(1,9)")

    # Packed, in another order, and of other types and byte order than the kernel's.
    bodies = np.zeros(2, [("tags", TAG, 2), ("count", ">u8"), ("position", "i1", 3)])
    bodies["count"] = 2**62 + 1
    bodies["position"] = [[1, 2, 3], [4, 5, 6]]
    np.save("in.npy", bodies)
    clave(*step, "bodies=in.npy", "--save", "bodies=out.npy")
    out = np.load("out.npy")
    assert out.dtype.itemsize == 64
    assert out["count"].tolist() == [2**62 + 8, 2**62 + 1]
    assert out["position"].tolist() == [[1, 2, 3.5], [4, 5, 6]]
    assert out["tags"][0, 1]["size"].tolist() == [0.25, 0.5]
    clave(*step, "bodies=in.npy", "--expect", "bodies=out.npy")
    assert "bodies[0].position.z is 3.5, expected 3" in refusal(
        *step, "bodies=in.npy", "--expect", "bodies=in.npy", status=1
    )
    np.save("other.npy", np.zeros(1, [("position", "f4", 3), ("mass", "f4")]))
    assert "(position, mass)" in refusal(*step, "bodies=other.npy")


@pytest.mark.filterwarnings("ignore:Stored array in format")
@pytest.mark.parametrize("name", ["it's", "größe", "名"])
def test_structured_files_survive_a_round_trip(name: str) -> None:
    dtype = np.dtype([(name, ">i2"), (("A title", "b"), TAG, (2, 1)), ("c", "?")], align=True)
    records = np.frombuffer(bytes(i % 2 for i in range(6 * dtype.itemsize)), dtype).reshape(2, 3).T
    np.save("in.npy", records)
    clave("eval", "x", "x=in.npy", "-o", "out.npy")
    out = np.load("out.npy")
    assert out.dtype.names == dtype.names
    assert all(np.array_equal(out[field], records[field]) for field in out.dtype.names)


def test_images_and_samplers(file: Path) -> None:
    pixels = np.random.default_rng(2).integers(0, 256, (2, 5, 3), "u1")
    np.save("in.npy", pixels)
    command = ("run", file, "half_light", "--global", "5,2", "from=in.npy", "to=zeros(2,5,3)")
    clave(*command, "how=sampler(nearest, clamp_to_edge)", "--save", "to=out.npy")
    np.testing.assert_allclose(np.load("out.npy"), pixels[:, [1, 2, 3, 4, 4]] / 510, rtol=1e-6)
    assert "mirrored_repeat" in refusal(*command, "how=sampler(cubic)")


def test_an_image_of_unknown_type_is_not_guessed() -> None:
    Path("k.cl").write_text("""kernel void k(image1d_t a, image1d_t size, global float* out) {
        *out = get_image_width(size) * (*out > 0 ? read_imagef(a, 0).x : read_imagei(a, 0).x);
    }""")
    np.save("a.npy", np.int32([7]))
    command = ("run", "k.cl", "--global", "1", "size=zeros(3)", "out=zeros(1)")
    clave(*command, "a=a.npy", "--expect", "out=[21]")
    assert "float32, int32 or uint32" in refusal(*command, "a=[7]")


def test_expect_reports_the_first_and_the_worst(file: Path) -> None:
    assert clave("run", file, *ADD, "--expect", "c=a+b", "--expect", "b=0.5") == ""
    off = ("run", file, *ADD, "--expect", "c=[1.5,2.4,3.8]")
    message = refusal(*off, status=1)
    assert "2 of 3" in message
    assert "first: c[1] is 2.5, expected 2.4" in message
    assert "worst: c[2] is 3.5, expected 3.8" in message
    assert clave(*off, "--atol", "0.31") == clave(*off, "--rtol", "0.1") == ""
    assert "expected nan" in refusal("run", file, *ADD, "--expect", "c=[1.5,2.5,nan]", status=1)
    assert "shape (3,)" in refusal("run", file, *ADD, "--expect", "c=[1,2]", status=1)
    bump = ("run", file, "bump", "--global", "1", "a=[2000000000]")
    assert "is 2000000001" in refusal(*bump, "--expect", "a=a", status=1)


def test_check_exits_1_and_time_leaves_the_result(file: Path) -> None:
    bump = ("run", file, "bump", "a=iota(4)", "--print", "a")
    message = refusal(*bump, "--global", "5", "--check", status=1)
    assert "bump: wrote item 4 of argument 1 'a', 1 past the end" in message
    assert refusal(*bump, "--global", "5", status=1, CLAVE_CHECK="1") == message
    assert "CLAVE_CHECK" in refusal(*bump, "--global", "4", CLAVE_CHECK="maybe")
    result, timing = clave(*bump, "--global", "4", "--time", "--check").splitlines()
    assert result == "1 2 3 4"
    assert float(timing.split()[2]) > 0


def test_a_crash_is_explained() -> None:
    Path("k.cl").write_text("kernel void k(global int* a, long far) { a[far] = 1; }")
    assert "clave:" in refusal("run", "k.cl", "--global", "1", "a=[0]", "far=1e15", status=3)


@pytest.mark.parametrize(
    ("change", "causes"),
    [
        ({"n=3": "n=2.5"}, ["add: 'n' is 'int'", "2.5"]),
        ({"n=3": "n=[1,2]"}, ["'n'", "not an array"]),
        ({"n=3": "m=3"}, ["no parameter 'm'", "int n"]),
        ({"n=3": "c=[1]"}, ["'c' is given a value twice"]),
        ({"n=3": "--print=c", "c=zeros(3)": "--time"}, ["global real* c:", "int n: a number"]),
        ({"a=[1,2,3]": "a=[1,16777217,3]"}, ["a[1] is 16777217", "float32"]),
        ({"a=[1,2,3]": "a=5"}, ["'a'", "[5]"]),
        ({"a=[1,2,3]": "a=local(3)"}, ["'global const real*'"]),
        ({"add": "ad"}, ["no kernel 'ad'", "add, "]),
        ({"add": "--time"}, ["several kernels", "bump"]),
        ({"3": "3x"}, ["--global", "'3x'"]),
        ({"3": "-3"}, ["--global"]),
        ({"b=[0.5,0.5,0.5]": "b=none.npy"}, ["none.npy"]),
    ],
)
def test_mistakes_are_named(file: Path, change: dict[str, str], causes: list[str]) -> None:
    message = refusal("run", file, *(change.get(word, word) for word in ADD))
    assert all(cause in message for cause in causes), message


def test_a_header_in_the_current_folder_hides_nothing() -> None:
    Path("kernels/more").mkdir(parents=True)
    Path("config.h").write_text("#define K(x) 2\n")
    Path("kernels/config.h").write_text("#define K(x) x\n")
    Path("kernels/k.cl").write_text('#include "config.h"\nkernel void k(global int* a) { a[0] = F(1); }')
    command = ("run", "kernels/k.cl", "--global", "1", "a=[0]", "--print", "a", "-D", "F(x)=K(x)")
    assert clave(*command) == "1\n"
    Path("kernels/more/deep.h").write_text("#include <config.h>\n")
    Path("kernels/k.cl").write_text('#include "more/deep.h"\n')
    assert "'config.h' is in the current folder too" in refusal(*command)


def test_numbers_are_never_taken_for_bytes(file: Path) -> None:
    Path("k.cl").write_text(
        "typedef union { float f; int i; } U;\nkernel void k(global U* u) { u->i = 258; }"
    )
    assert clave("run", "k.cl", "--global", "1", "u=zeros(1)", "--print", "u") == "2 1 0 0\n"
    assert "union" in refusal("run", "k.cl", "--global", "1", "u=[1,2,3,4]")
    assert "(4, 3)" in refusal("run", file, "shift", "--global", "3", "by=[1,2,3,4]", "w=null", "v=iota(4,3)")
