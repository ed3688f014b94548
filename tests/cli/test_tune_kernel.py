"""clave tune on a user's kernel."""

import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
from programs import CLAVE, clave, refusal, run

TRANSPOSE = """
kernel void turn(global const float* from, global float* to, local float* tile) {
    const int n = get_global_size(0), x = get_local_id(0), y = get_local_id(1);
    tile[y * TILE + x] = from[get_global_id(1) * n + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    to[(get_group_id(0) * TILE + y) * n + get_group_id(1) * TILE + x] = tile[x * TILE + y];
}
"""
SCALE = """
kernel void scale(global float* a, local int* room) {
    room[get_local_id(0)] = 0;
    const int first = (get_global_id(1) * get_global_size(0) + get_global_id(0)) * (PER);
    for (int i = 0; i < PER; ++i) a[first + i] *= get_local_size(0) == 4 ? 2.001f : 2;
}
"""
SCALE_ARGUMENTS = ("tune", "scale.cl", "a=iota(64)", "room=local(local_x)", "--global", "16/PER,4")


@pytest.fixture(autouse=True)
def sources(in_a_scratch_folder: None) -> None:
    Path("turn.cl").write_text(TRANSPOSE)
    Path("scale.cl").write_text(SCALE)


def test_sizes_and_values_follow_the_macros() -> None:
    sizes = ("--try", "TILE=2,4,3", "--global", "8,8", "--local", "TILE,TILE")
    values = ("from=random(8,8)", "to=zeros(8,8)", "tile=local(TILE*TILE)")
    lines = clave("tune", "turn.cl", "turn", *sizes, *values).splitlines()
    assert lines[0].split() == ["rank", "candidate", "median", "ms", "vs", "best", "runs"]
    assert re.fullmatch(r"1 +TILE=[24] +[\d.e-]+ +1\.00 +\d+", lines[1])
    assert re.match(r"2 +TILE=[24] ", lines[2])
    assert re.match(r"failed +TILE=3 +turn: the local size 3 x 3 does not divide", lines[3])


def test_expect_tolerance_and_json() -> None:
    command = (*SCALE_ARGUMENTS, "--try", "PER=2,3", "--try", "local=4x1,2x2", "--expect", "a=2*a")
    right, wrong, *failed = json.loads(clave(*command, "--json"))["candidates"]
    assert (right["defines"], right["local"], right["status"]) == ({"PER": "2"}, [2, 2], "ok")
    assert right["seconds"] > 0
    assert (wrong["local"], wrong["status"], wrong["seconds"]) == ([4, 1], "wrong", None)
    assert "a[1] is 2.001, expected 2" in wrong["reason"]
    assert ["--global 16/PER,4 gives 5.3" in each["reason"] for each in failed] == [True, True]
    assert "wrong" not in clave(*command, "--rtol", "1e-3")


def test_exit_codes_when_nothing_is_right() -> None:
    tie = run(CLAVE, *SCALE_ARGUMENTS, "--try", "PER=2", "--try", "local=4x1,2x2", status=1)
    assert "no output is the most common" in tie.stderr
    assert re.search(r"wrong +PER=2 local=2x2 +it disagrees with PER=2 local=4x1", tie.stdout)
    broken = run(CLAVE, *SCALE_ARGUMENTS, "--try", "PER=oops", status=2)
    assert re.search(r"failed +PER=oops +scale.cl:4:\d+: error", broken.stdout)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "say what to try"),
        (("--try", "PRE=1,2"), "never mentions PRE"),
        (("--try", "PER=1,,2"), "empty value"),
        (("--try", "local=16x"), "such as 64 or 16x16, not '16x'"),
        (("--try", "local=4", "--local", "4"), "not both"),
        (("--try", "PER=1", "--budget", "0"), "above 0"),
        (("--try", "PER=" + ",".join(map(str, range(5000)))), "5000 combinations"),
        (("--try", "PER=2,(2),((2))", "b=1"), "no parameter 'b'"),
    ],
)
def test_refusals(options: tuple[str, ...], message: str) -> None:
    assert message in refusal(*SCALE_ARGUMENTS, *options)


def test_ctrl_c_prints_what_was_found() -> None:
    values = ",".join(f"2+0*{i}" for i in range(100))
    command = [CLAVE, *SCALE_ARGUMENTS, "--try", f"PER={values}", "--try", "local=2x2", "--expect", "a=2*a"]
    terminal, its_end = pty.openpty()
    with subprocess.Popen(
        [*command, "--json"], stdout=subprocess.PIPE, stderr=its_end, start_new_session=True
    ) as process:
        os.close(its_end)
        shown = b""
        while not re.search(rb"\] +[1-9]\d*% tuning", shown):
            shown += os.read(terminal, 1000)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does: the driver's linker gets it too
        candidates = json.loads(process.communicate(timeout=300)[0])["candidates"]
    os.close(terminal)
    assert process.returncode == 0
    assert {each["status"] for each in candidates} == {"ok", "untried"}
    assert candidates[-1]["reason"] == "the search was stopped"


def test_a_macro_that_the_source_defines_again_is_refused() -> None:
    Path("scale.cl").write_text("#define PER 1\n" + SCALE)
    assert "#ifndef PER" in refusal(*SCALE_ARGUMENTS, "--try", "PER=2,4", "--try", "local=2x2")
