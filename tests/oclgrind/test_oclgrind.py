"""Every built-in kernel, in both shapes, on a simulator that reports races, overruns and unwritten values."""

import re
import shutil
from pathlib import Path

import pytest
from programs import BUILD, ROOT, THOROUGH, run

pytestmark = pytest.mark.skipif(not shutil.which("oclgrind"), reason="oclgrind is not installed")

GPU_TILES = (
    "gpu_shape=1,scan.rounds=2,scan.compress_rounds=2,sort.items=2,sort.pair_items=2,sparse.items=4,"
    "histogram.in_flight=1,histogram.one_group_items=512,indexing.one_group_items=512,reduce.group_size=64,"
    "matmul.least_tiles=1,indexing.survey_from=1050,"
    "indexing.sort_from=1050,rows.least_map=0,rows.least_cached=4,rows.items=4,"
    "rows.most_items=8,scan.most_steps=2,scan.row_depth=2,scan.column_depth=2,sort.choice_items=4,"
    "fft.tile_bytes=8192,convolve.tile_items=512,solvers.leaf=8,solvers.lu_panel=8,solvers.qr_panel=4"
)
CPU_TILES = (
    "gpu_shape=0,elementwise.per_group=512,elementwise.tile_bytes=4096,reduce.per_group=512,scan.tile_bytes=1024,"
    "sort.least_block=256,sparse.items=256,histogram.one_group_items=512,indexing.one_group_items=512,"
    "vertices.per_group=128,matmul.slice=16,rows.per_group=256,rows.least_cached=4,scan.most_steps=8,"
    "sort.choice_items=256,fft.tile_bytes=8192,convolve.tile_items=512,solvers.leaf=8,solvers.lu_panel=8"
)
STALLS = "look_back.reversed=1,look_back.patience=1,scan.fan=2,wide_positions_from=0"
# The simulator itself has these limits.
SMALL = ["--max-wgsize", "64", "--local-mem-size", "16384"]
DEVICES = {
    "gpu": (f"{GPU_TILES},rows.gang=4", []),
    "small gpu": (f"{GPU_TILES},{STALLS},portable=1,has_double=0", SMALL),
    "cpu": (CPU_TILES, []),
    "small cpu": (f"{CPU_TILES},{STALLS},stream_from_bytes=0,has_double=0", SMALL),
}


def reports(device: str, *arguments: str, unwritten: bool = True, **environment: str) -> str:
    """What Oclgrind says, which its exit status does not show."""
    overrides, limits = DEVICES[device]
    checks = ["--data-races", "--check-api", "--max-errors", "10", "--num-threads", "1"]
    checks += ["--uninitialized"] if unwritten else []
    # Optimised code has instructions that the checks do not know.
    building = ["--build-options", "-cl-opt-disable"]
    program = BUILD / "tests/small_sizes"
    environment |= {"CLAVE_TESTING": overrides, "CLAVE_CACHE_SIZE": "0", "CLAVE_DEVICE": "Oclgrind"}
    if "has_double=0" in overrides:
        environment["NO_DOUBLES"] = "1"
    return run("oclgrind", *checks, *limits, *building, program, *arguments, **environment).stderr


def test_every_kernel_runs_without_a_report() -> None:
    for device in DEVICES if THOROUGH else ["small gpu", "cpu"]:
        assert (said := reports(device, SOURCES_TO="sources")) == "", f"{device}: {said}"

    built = [entry.split("\n", 1) for entry in Path("sources").read_text().split("\0")[:-1]]
    missed = []
    for path in ROOT.glob("src/**/*.cl"):
        text = path.read_text()
        names = {name for name, source in built if text in source}
        kernels = set(re.findall(r"^(?:KERNEL\(\w+\)|kernel void)\s+(\w+)\(", text, re.MULTILINE))
        missed += [f"{path.name}: {name}" for name in kernels - names] if names else [path.name]
    assert missed == []


@pytest.mark.skipif(not THOROUGH, reason="takes minutes")
@pytest.mark.parametrize("device", ["gpu", "small gpu"])
def test_more_programs_have_no_race(device: str) -> None:
    # A copy of a struct with padding, such as a cell of argmax, counts as a use of unwritten values.
    more = ("--gtest_also_run_disabled_tests", "--gtest_filter=Merged.*MorePrograms")
    assert reports(device, *more, unwritten=False) == ""


@pytest.mark.parametrize(
    ("fault", "words"), [("Race", "data race"), ("Unwritten", "Uninitialized"), ("Overrun", "Invalid write")]
)
def test_a_fault_is_reported(fault: str, words: str) -> None:
    assert words in reports("gpu", "--gtest_also_run_disabled_tests", f"--gtest_filter=Faulty.*{fault}")


def test_the_small_devices_refuse_doubles() -> None:
    faulty = ("--gtest_also_run_disabled_tests", "--gtest_filter=Faulty.*Double")
    assert reports("gpu", *faulty) == ""
    assert "has a double" in reports("small gpu", *faulty)
