"""Times `clave::load` beside NumPy, on a 1 GB .npy file and on tables, and checks every item.

    python3 bench/array_files.py build/release/bin/bench_load

Each time is the median of runs that alternate with the peer's, with the file in the system's cache. Tables
are read on one core. The files go in the folder for temporary files.
"""

import argparse
import io
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

COLUMNS = 8
BLOCK_ROWS = 50_000
TABLE_BYTES = 100e6
# For each, the format of a cell, and whether the numbers are whole.
TABLES = {
    "floats in 17 digits": ("%.17g", False),
    "floats as `-12.345`": ("%.3f", False),
    "floats as `+1.25E-01`": ("%+.2E", False),
    "floats in quotes": ('"%.6f"', False),
    "integers under 1000": ("%d", True),
}


def compare(
    loader: Path, path: Path, peer: Callable[[], object], expected: NDArray[Any], runs: int
) -> tuple[float, float, float]:
    """Clave's seconds, the peer's seconds, and Clave's added memory over the array's size."""
    words = expected.reshape(-1).view(np.uint64)
    checksum = int(words @ np.arange(1, words.size + 1, dtype=np.uint64))
    rows = []
    for _ in range(runs):
        seconds, memory, got = subprocess.check_output([loader, path]).split()
        if int(got) != checksum:
            raise SystemExit(f"Clave and NumPy read {path.name} differently")
        start = time.perf_counter()
        peer()
        rows.append((float(seconds), time.perf_counter() - start, int(memory) / expected.nbytes))
    ours, theirs, memories = zip(*rows, strict=True)
    return statistics.median(ours), statistics.median(theirs), max(memories)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "short"


def time_npy(loader: Path, folder: Path, runs: int) -> None:
    path = folder / "array.npy"
    array = np.random.default_rng(1).random(250_000_000, dtype=np.float32)
    np.save(path, array)
    os.sync()
    ours, theirs, memory = compare(loader, path, partial(np.fromfile, path, np.uint8), array, runs)
    is_met = ours <= 1.5 * theirs and memory <= 2
    print(
        f"| .npy | {1e3 / ours:.0f} | {1e3 / theirs:.0f} | {theirs / ours:.2f} "
        f"| {memory:.2f} | {verdict(is_met)} |"
    )
    path.unlink()


def time_table(loader: Path, folder: Path, runs: int, name: str) -> None:
    cell, is_whole = TABLES[name]
    random = np.random.default_rng(2)
    shape = (BLOCK_ROWS, COLUMNS)
    block = io.BytesIO()
    np.savetxt(block, random.integers(0, 1000, shape) if is_whole else random.normal(0, 30, shape), cell, ",")
    path = folder / "table.csv"
    header = ",".join(f"column{i}" for i in range(COLUMNS)) + "\n"
    path.write_bytes(header.encode() + block.getvalue() * round(TABLE_BYTES / block.tell()))
    os.sync()

    def loadtxt() -> NDArray[Any]:
        return np.loadtxt(
            path, np.int64 if is_whole else np.float64, delimiter=",", skiprows=1, quotechar='"'
        )

    ours, theirs, memory = compare(loader, path, loadtxt, loadtxt(), runs)
    megabytes = path.stat().st_size / 1e6
    is_met = megabytes / ours >= 150 and ours < theirs and memory <= 2
    print(
        f"| {name} | {megabytes / ours:.0f} | {megabytes / theirs:.0f} | {theirs / ours:.2f} "
        f"| {memory:.2f} | {verdict(is_met)} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("loader", type=Path, help="the bench_load program")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    print(
        "| file | Clave, MB/s | NumPy, MB/s | ratio | memory, of the array | targets |\n"
        "|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        time_npy(options.loader, Path(folder), options.runs)
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        for name in TABLES:
            time_table(options.loader, Path(folder), options.runs, name)


if __name__ == "__main__":
    main()
