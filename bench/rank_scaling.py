"""Times a compute-bound expression on one rank and on more, each with one core of PoCL's.

    python3 bench/rank_scaling.py build/release/bin/clave [--ranks 2]

Times are those of the whole `mpirun`, as medians of runs that alternate.
"""

import argparse
import math
import statistics
import subprocess
import time
from pathlib import Path

MPIRUN = Path(__file__).resolve().parents[1] / "scripts/mpirun"
EXPRESSION = "mean(tanh(log(1 + exp(sin(x)))))"
# Its integral from 0 to 1, by the midpoint rule.
EXPECTED = statistics.fmean(
    math.tanh(math.log(1 + math.exp(math.sin((i + 0.5) / 1e5)))) for i in range(10**5)
)


def seconds_on(clave: Path, ranks: int, items: int) -> float:
    one_core = ["--bind-to", "core", "-x", "POCL_MAX_PTHREAD_COUNT=1"]
    command = [str(clave), "eval", "--mpi", "--device", "cpu", EXPRESSION, f"x=linspace(0, 1, {items})"]
    start = time.perf_counter()
    output = subprocess.check_output([MPIRUN, "-np", str(ranks), *one_core, *command])
    seconds = time.perf_counter() - start
    if not math.isclose(float(output), EXPECTED, rel_tol=1e-7):
        raise SystemExit(f"{ranks} ranks gave {float(output)}, not {EXPECTED}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clave", type=Path)
    parser.add_argument("--ranks", type=int, nargs="+", default=[2])
    parser.add_argument("--items", type=int, default=1 << 31)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    counts = [1, *options.ranks]
    for count in counts:
        seconds_on(options.clave, count, 1 << 24)  # compiles
    runs = [
        [seconds_on(options.clave, count, options.items) for count in counts] for _ in range(options.runs)
    ]
    medians = [statistics.median(column) for column in zip(*runs, strict=True)]
    print("| ranks | seconds | speed-up | target |\n|---|---|---|---|")
    for count, seconds in zip(counts, medians, strict=True):
        gain = medians[0] / seconds
        verdict = "" if count != 2 else "met" if gain >= 1.7 else "short"
        print(f"| {count} | {seconds:.2f} | {gain:.2f} | {verdict} |")


if __name__ == "__main__":
    main()
