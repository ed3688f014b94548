"""Times `clave eval` on a file ten times its memory budget, beside plain reads and writes of the same bytes.

    python3 bench/beyond_memory.py build/release/bin/clave [--budget 256] [--folder DIR] [--bus GB/s]

Cold runs start with the file out of the system's cache, so the disk sets the pace; in warm ones the cache
stands in for a very fast disk. Times are medians, less the command's time on a tiny file. Results are
checked.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

COLUMNS = 1024
BLOCK_ROWS = 1024
# For each, the result for one block of rows, and whether the blocks' results add up or follow each other.
JOBS: dict[str, tuple[Callable[[NDArray[Any]], Any], bool]] = {
    "sum(sin(x) * x)": (lambda x: np.sum(np.sin(x) * x), True),
    "histogram(x, 64, 0, 1)": (lambda x: np.histogram(x, 64, (0, 1))[0], True),
    "x @ float32(iota(1024))": (lambda x: x @ np.arange(COLUMNS), False),
    "sin(x)": (np.sin, False),
}
# A child's peak starts from its parent's, so a small program starts it.
PEAK = """import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)"""


def write_blocks(path: Path, block: NDArray[Any], count: int) -> None:
    header = {"descr": "<f4", "fortran_order": False, "shape": (count * BLOCK_ROWS, COLUMNS)}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for _ in range(count):
            file.write(block.data)


def copy(source: Path, target: Path | None) -> None:
    """The peer: one thread that reads, and writes if there is a target."""
    buffer = memoryview(bytearray(4 << 20))
    with source.open("rb", buffering=0) as reader, open(target or os.devnull, "wb", buffering=0) as writer:
        while count := reader.readinto(buffer):
            writer.write(buffer[:count])


def seconds_of(action: Callable[[], object], source: Path, output: Path, is_cold: bool) -> float:
    output.unlink(missing_ok=True)
    os.sync()
    if is_cold:
        with source.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    start = time.perf_counter()
    action()
    if is_cold:
        os.sync()
    return time.perf_counter() - start


def time_job(text: str, block: NDArray[Any], count: int, folder: Path, options: argparse.Namespace) -> None:
    large, tiny, output = folder / "large.npy", folder / "tiny.npy", folder / "output.npy"
    peaks: dict[Path, int] = {}

    def evaluate(path: Path) -> None:
        words = [options.clave, "eval", text, f"x={path}", "-o", output, "--memory", f"{options.budget}M"]
        peaks[path] = int(subprocess.check_output([sys.executable, "-S", "-c", PEAK, *words]))

    evaluate(tiny)
    evaluate(large)
    reference, adds_up = JOBS[text]
    expected, got = reference(block.astype(np.float64)), np.load(output, mmap_mode="r")
    for part in [got / count] if adds_up else got.reshape(count, *expected.shape):
        np.testing.assert_allclose(part, expected, rtol=1e-5)
    peer = partial(copy, large, output if got.size == count * block.size else None)
    del got, part

    gigabytes = large.stat().st_size / 1e9
    for is_cold in True, False:
        steps = [(peer, large), (partial(evaluate, large), large), (partial(evaluate, tiny), tiny)]
        runs = [[seconds_of(*step, output, is_cold) for step in steps] for _ in range(options.runs)]
        plain, whole, start = (statistics.median(column) for column in zip(*runs, strict=True))
        ours, limit = gigabytes / (whole - start), min(gigabytes / plain, options.bus)
        added = (peaks[large] - peaks[tiny]) / 1024
        is_met = ours >= 0.8 * limit and added <= options.budget
        print(
            f"| `{text}` | {'cold' if is_cold else 'warm'} | {ours:.2f} | {limit:.2f} | {ours / limit:.2f} "
            f"| {peaks[tiny] / 1024:.0f} + {added:.0f} | {'met' if is_met else 'short'} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clave", type=Path)
    parser.add_argument("--budget", type=int, default=256, help="in MiB")
    parser.add_argument("--folder", type=Path, help="on the disk to measure")
    parser.add_argument("--bus", type=float, default=np.inf, help="the speed of uploads, from clave bench")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    block = np.random.default_rng(1).random((BLOCK_ROWS, COLUMNS), dtype=np.float32)
    count = (10 * options.budget << 20) // block.nbytes
    print(
        "| expression | cache | Clave, GB/s | limit, GB/s | ratio | host memory, MiB | targets |\n"
        + "|---" * 7
        + "|"
    )
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        write_blocks(Path(folder, "large.npy"), block, count)
        np.save(Path(folder, "tiny.npy"), block[:16])
        for text in JOBS:
            time_job(text, block, count, Path(folder), options)


if __name__ == "__main__":
    main()
