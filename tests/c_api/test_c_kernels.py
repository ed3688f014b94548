"""Building and launching through the C functions."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from c_library import CONSTANTS, DEVICE, Failure, assert_holds, c, named, read, text, upload
from programs import ROOT, run

SOURCE = """
kernel void axpy(global float* y, global const float* x, float a, uint count) {
    const size_t i = get_global_id(0);
    if (i < count) y[i] += a * (x ? x[i] : 1);
}
typedef struct { int add; float scale; } Step;
kernel void reverse_groups(global float* items, local float* room, Step step, float2 pair, ulong big) {
    const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0), own = get_local_id(0);
    room[own] = items[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    items[i] = room[get_local_size(0) - 1 - own] * step.scale + step.add + pair.y + big % 4;
}"""
HOST = np.random.default_rng(3).integers(-99, 99, (2, 131)).astype(np.float32)


@pytest.fixture(scope="module")
def program() -> int:
    return c.build(DEVICE, SOURCE, None)


def test_by_position_and_by_name(program: int) -> None:
    y, x, args = upload(HOST[0]), upload(HOST[1][:100]), c.args_create()
    c.args_array(args, None, y)
    c.args_array(args, "", x)
    c.args_integer(args, None, 2)
    c.args_number(args, None, 131)
    c.array_append(x, HOST[1][100:], 4 * 31)  # a launch takes the array as it is by then
    c.array_release(x)
    c.launch(program, "axpy", args, 1, [131], None)
    assert_holds(y, HOST[0] + 2 * HOST[1])

    c.args_array(args, None, y)
    c.args_integer(args, "count", 131)
    c.args_number(args, "a", 0.5)
    c.args_array(args, "x", "NONE")
    c.launch_padded(program, "axpy", args, 1, [131], [16])
    assert_holds(y, HOST[0] + 2 * HOST[1] + 0.5)


def test_local_memory_structs_vectors_and_groups(program: int) -> None:
    host = HOST[:, :128]
    args = named(items=(items := upload(host)))
    times = CONSTANTS["TIMES"]
    c.args_item(args, "big", "UINT64", np.array(2**64 - 1, np.uint64), 8)
    c.args_item(args, "pair", CONSTANTS["FLOAT32"] + times * 2, np.array([5, 20], np.float32), 8)
    c.args_item(args, "step", CONSTANTS["STRUCTURE"] + times * 8, np.array((100, 2), "i4,f4"), 8)
    c.args_local(args, "room", 8)
    c.launch(program, "reverse_groups", args, 2, [128, 2], [8, 1])
    assert_holds(items, host.reshape(-1, 8)[:, ::-1].reshape(2, 128) * 2 + 123)


def test_no_argument_is_used_again(program: int) -> None:
    y, args = upload(HOST[0]), c.args_create()

    def add_all_but_a() -> None:
        c.args_array(args, "y", y)
        c.args_array(args, "x", "NONE")
        c.args_integer(args, "count", 131)

    add_all_but_a()
    c.args_number(args, "a", 1)
    c.launch(program, "axpy", args, 1, [131], None)
    with pytest.raises(Failure, match="ERROR_USAGE .*axpy: takes 4 arguments .* but got 0"):
        c.launch(program, "axpy", args, 1, [131], None)
    c.args_number(args, "a", 1)
    with pytest.raises(Failure, match="ERROR_HANDLE"):
        c.launch(0, "axpy", args, 1, [131], None)
    add_all_but_a()
    with pytest.raises(Failure, match=r"ERROR_USAGE .*axpy: argument 3 'a' \('float'\) is missing"):
        c.launch(program, "axpy", args, 1, [131], None)
    assert_holds(y, HOST[0] + 1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            [("y", "f"), ("x", "i"), ("a", 1), ("count", 1)],
            r"2 'x' is 'global const float\*' .* Array<int32>",
        ),
        ([("y", "f"), ("x", "f"), ("a", 1), ("count", -1)], "'count' .* would not keep its value"),
        ([("y", "f"), ("x", 8), ("a", 1), ("count", 1)], "'x' .* pass an array"),
        ([("y", "f"), ("alpha", 1)], r"no parameter 'alpha'; it takes \(y, x, a, count\)"),
        ([("", "f"), ("y", "f")], "'y' is given both by position and by name"),
        ([("", "f"), ("", "f"), ("", 1), ("", 1), ("", 1), ("a", 1)], "'a' is given both"),
        ([("", "f"), ("", "f"), ("", 1), ("", 1), ("", 1)], "takes 4 arguments .* but got 5"),
        ([("a", 1), ("a", 2)], "'a' is given a value twice"),
        ([("a", 1), ("", 2)], "by position cannot follow 'a'"),
    ],
)
def test_mistakes_are_named(program: int, given: list[tuple[str, str | int]], message: str) -> None:
    args = c.args_create()
    with pytest.raises(Failure, match=f"ERROR_USAGE .*{message}"):
        for name, value in given:
            if isinstance(value, str):
                c.args_array(args, name, upload([1], value))
            else:
                c.args_number(args, name, value)
        c.launch(program, "axpy", args, 1, [1], None)


def test_threads_share_a_program(program: int) -> None:
    def fill(number: int) -> set[float]:
        y = c.zeros(DEVICE, "FLOAT32", 1, [131])
        for _ in range(50):
            args = named(y=y, x=CONSTANTS["NONE"])
            c.args_number(args, "a", number)
            c.args_integer(args, "count", 131)
            c.launch(program, "axpy", args, 1, [131], None)
        return set(read(y))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fill, range(8))) == [{50 * number} for number in range(8)]


def test_options_and_the_log() -> None:
    Path("my headers").mkdir()
    Path("my headers/h.h").write_text("#define H 4000\n")
    Path("k.cl").write_text(
        '#include "h.h"\n#warning mind\nkernel void k(global int* n) { *n = A + B + C + H; }'
    )
    program = c.build_file(
        DEVICE, "k.cl", """ -DA -D B=20\t-D"C=100 * ('4' - 49)" -I "my headers" -cl-mad-enable"""
    )
    assert "k.cl:2:" in text("program_log", program)
    c.launch(program, "k", named(n=(n := upload([0], np.int32))), 1, [1], None)
    assert c.array_get(n, 0) == 4321
    for options, message in [("-I", "needs a value"), ('-D "A', "never closed"), ("fast", "compiler flag")]:
        with pytest.raises(Failure, match=f"ERROR_USAGE .*{message}"):
            c.build_file(DEVICE, "k.cl", options)


def test_a_caller_may_have_floating_point_traps_on() -> None:
    script = (
        "import ctypes, numpy; libm = ctypes.CDLL('libm.so.6'); libm.feenableexcept(13)\n"
        "from c_library import *\n"
        "a = c.zeros(DEVICE, 'FLOAT32', 1, [2]); assert raw.clave_array_set(a, 0, 1e300) == 1\n"
        "c.eval_into(a, '1 / a', named(a=a)); c.device_finish(DEVICE)\n"
        "assert libm.fedisableexcept(13) == 13\n"
        "print(read(a))"
    )
    assert (
        run(sys.executable, "-B", "-c", script, PYTHONPATH=str(ROOT / "tests/support")).stdout
        == "[inf inf]\n"
    )


def test_statuses_that_need_a_process_of_their_own() -> None:
    def failure(script: str, **environment: str) -> str:
        command = sys.executable, "-B", "-c", f"from c_library import *\n{script}"
        return run(*command, status=1, PYTHONPATH=str(ROOT / "tests/support"), **environment).stderr

    Path("no drivers").mkdir()
    hidden = {"OCL_ICD_VENDORS": f"{Path('no drivers').resolve()}/", "OCL_ICD_FILENAMES": ""}
    assert "ERROR_DEVICE clave_device_open" in failure("", CLAVE_DEVICE="", **hidden)
    script = """program = c.build(DEVICE, "kernel void k(global int* n) { n[1] = 1; }", None)
c.launch(program, "k", named(n=upload([0], "i")), 1, [1], None)"""
    assert "ERROR_CHECK clave_launch: k" in failure(script, CLAVE_CHECK="1")
