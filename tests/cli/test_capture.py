"""CLAVE_CAPTURE and clave replay."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from programs import CLAVE, ROOT, clave, refusal, run

SAMPLE = ROOT / "tests/compat/capture-1"
ADD = "kernel void add(global const float* a, global float3* b) { b[get_global_id(0)] += a[0]; }"
LAUNCH = ("run", "add.cl", "--global", "2", "a=[0.5]", "b=iota(2,3)", "--print", "b")


@pytest.fixture
def sample() -> Path:
    return Path(shutil.copytree(SAMPLE, "sample"))


def edit(capture: Path, place: str, value: Any) -> None:  # noqa: ANN401
    """Set a key of the manifest, such as arguments.0.file; None removes it."""
    manifest = parent = json.loads((capture / "capture.json").read_text())
    *parents, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in parents:
        parent = parent[key]
    parent[last] = value
    if value is None:
        del parent[last]
    (capture / "capture.json").write_text(json.dumps(manifest))


def test_version_1_replays(sample: Path) -> None:
    """The sample has every kind of argument. It is never made again."""
    assert "agrees with" in clave("replay", SAMPLE)
    edit(sample, "a key of a later release", [1])
    assert "agrees with" in clave("replay", sample, "--check")


def test_a_difference_names_the_number_and_both_devices() -> None:
    Path("add.cl").write_text(ADD)
    clave(*LAUNCH, CLAVE_CAPTURE="out")
    capture = Path("out/add-0001")
    device = json.loads((capture / "capture.json").read_text())["device"]
    np.testing.assert_array_equal(np.load(capture / "inputs/1-b.npy")[:, :3], [[0, 1, 2], [3, 4, 5]])
    outputs = np.load(capture / "outputs/1-b.npy")
    outputs[:, 3] = 9  # the padding
    np.save(capture / "outputs/1-b.npy", outputs)
    assert "agrees" in clave("replay", "out")

    outputs[1, 2] = 5.25
    np.save(capture / "outputs/1-b.npy", outputs)
    edit(capture, "device.name", "Their GPU")
    report = run(CLAVE, "replay", "out", status=1).stdout
    assert "first: b[1].z is 5.5, expected 5.25" in report
    assert f"replayed on {device['name']} (driver {device['driver']})" in report
    assert "expected from Their GPU" in report
    assert "agrees" in clave("replay", "out", "--rtol", "0.05")

    edit(capture, "range.global", [1 << 20])
    edit(capture, "range.local", [1 << 20])
    (capture / "source/kernel.cl").write_text(ADD.replace("{", "{ if (get_global_id(0) < 2)"))
    assert "agrees" in clave("replay", "out", "--atol", "0.25")
    edit(capture, "range.local_was_given", True)
    assert "a local size of 1048576 is more than" in refusal("replay", "out")


def test_images_and_samplers() -> None:
    Path("dim.cl").write_text("""
        kernel void dim(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
            write_imagef(to, (int2)(get_global_id(0), 0), read_imagef(from, how, (int2)(9, 9)) / 2);
        }""")
    np.save("in.npy", np.full((1, 2, 3), 255, np.uint8))
    values = ("from=in.npy", "how=sampler(clamp_to_edge)", "to=zeros(1,2)", "--expect", "to=0.5")
    clave("run", "dim.cl", "--global", "2", *values, CLAVE_CAPTURE="out")
    assert "agrees" in clave("replay", "out")
    edit(Path("out/dim-0001"), "arguments.1.addressing", "clamp")
    assert "to[0, 0] is 0, expected 0.5" in run(CLAVE, "replay", "out", status=1).stdout


def test_processes_share_a_folder() -> None:
    Path("add.cl").write_text(ADD)
    environment = os.environ | {"CLAVE_CAPTURE": "out"}
    processes = [
        subprocess.Popen([CLAVE, *(word.replace("0.5", str(i)) for word in LAUNCH)], env=environment)
        for i in range(4)
    ]
    assert [process.wait() for process in processes] == [0] * 4
    assert sorted(os.listdir("out")) == [f"add-000{i}" for i in (1, 2, 3, 4)]
    assert sorted(np.load(path)[0] for path in Path("out").glob("*/inputs/0-a.npy")) == [0, 1, 2, 3]

    Path("out/add-0002/capture.json").unlink()
    shutil.copytree("out/add-0001", "out/.clave-0.tmp")  # another process's, unfinished
    result = run(CLAVE, "replay", "out", status=2)
    assert result.stdout.count("agrees") == 3
    assert "add-0002': it lacks 'capture.json'" in result.stderr


def test_a_crash_leaves_a_capture() -> None:
    Path("far.cl").write_text("kernel void far(global int* a, long at) { a[at] = 1; }")
    run(CLAVE, "run", "far.cl", "--global", "1", "a=[0]", f"at={1 << 44}", status=3, CLAVE_CAPTURE="out")
    assert sorted(os.listdir("out/far-0001")) == ["capture.json", "inputs", "source"]
    run(CLAVE, "replay", "out", status=3)
    np.save("out/far-0001/inputs/1-at.npy", np.int64(1))
    assert "past the end" in refusal("replay", "out", "--check", status=1)
    np.save("out/far-0001/inputs/1-at.npy", np.int64(0))
    assert "nothing was compared: the capture has no outputs" in run(CLAVE, "replay", "out", status=1).stdout


def test_a_launch_that_writes_nothing_does_not_agree() -> None:
    Path("look.cl").write_text("kernel void look(global const int* a) {}")
    run(CLAVE, "run", "look.cl", "--global", "1", "a=[0]", CLAVE_CAPTURE="out")
    assert "nothing was compared" in run(CLAVE, "replay", "out", status=1).stdout


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("version", 2, "version 2, and Clave"),
        ("format", "other", "not the manifest of a capture"),
        ("kernel", None, "lacks 'kernel'"),
        ("kernel", "other", "no kernel 'other'"),
        ("range.global", [-1], "'range.global[0]' must be a whole number"),
        ("range.local", [], "as long as 'range.global'"),
        ("sources", [], "starts with the main file"),
        ("sources.0", "/kernel.cl", "'sources[0]' must be the plain name"),
        ("arguments.0.file", "../outputs/0-to.npy", "'arguments[0].file' must be the plain name"),
        ("arguments.0.file", "absent.npy", "lacks 'inputs/absent.npy'"),
        ("arguments.0.kind", "pointer", "must be one of null, value"),
        ("arguments.0.kind", "value", "and not one"),
        ("arguments.0.offset", 1, "offset"),
        ("arguments.0", None, "it has 9 arguments"),
        ("flags", ["-include/other.h"], "could reach other files"),
    ],
)
def test_damaged_manifests(sample: Path, place: str, value: object, message: str) -> None:
    edit(sample, place, value)
    assert message in refusal("replay", sample)


def test_damaged_files(sample: Path) -> None:
    np.save(sample / "outputs/0-to.npy", np.zeros(1, np.int32))
    assert "differ in type or shape" in refusal("replay", sample)
    np.save(sample / "inputs/0-to.npy", np.zeros(4, np.float32))
    assert "but got Array<float32>" in refusal("replay", sample)
    manifest = sample / "capture.json"
    for text, message in [
        (manifest.read_text()[:200], "truncated"),
        ("<p>", "not JSON"),
        ("[" * 9999, "deep"),
    ]:
        manifest.write_text(text)
        assert message in refusal("replay", sample)
    assert "cannot read the folder 'absent'" in refusal("replay", "absent")
    assert "has no capture.json" in refusal("replay", sample / "inputs")


def test_nothing_outside_is_read(sample: Path) -> None:
    outside = Path("outside.h").resolve()
    outside.write_text("")
    header = sample / "source/1-types.h"
    text = header.read_text()
    for line in [
        f'#include "{outside}"',
        '#/**/include "outside.h"',
        "#include NAME",
        "??=include <outside.h>",
    ]:
        header.write_text(f"{text}\n{line}\n")
        assert "could reach a file outside the capture" in refusal("replay", sample)
    header.write_text(text)
    (sample / "inputs").rename("moved")
    (sample / "inputs").symlink_to("../moved")
    assert "'inputs' is a link" in refusal("replay", sample)


def test_a_header_tested_through_a_macro_is_kept_and_integers_stay_exact() -> None:
    Path("n.h").write_text("#define N 100000\n")
    Path("k.cl").write_text(
        '#define H "n.h"\n#if __has_include(H)\n#include H\n#else\n#define N 1\n#endif\n'
        "kernel void k(global int* a) { *a = N; }"
    )
    clave("run", "k.cl", "--global", 1, "a=[0]", "--expect", "a=100000", CLAVE_CAPTURE="out")
    assert "exactly" in clave("replay", "out")
    np.save("out/k-0001/outputs/0-a.npy", np.int32([100001]))
    assert "expected 100001" in run(CLAVE, "replay", "out", "--rtol", "0.01", status=1).stdout
