"""Times a compute-bound expression on one rank and on more, each with one core of PoCL's.

    python3 bench/rank_scaling.py build/release/bin/clave [--ranks 2]

Times are those of the whole `mpirun`, as medians of runs that alternate. The control is as many separate
commands on the same cores, each with a rank's share of the items: what the machine gives with no messages.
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


def seconds_on(clave: Path, ranks: int, items: int, apart: bool = False) -> float:
    one_core = ["--bind-to", "core", "-x", "POCL_MAX_PTHREAD_COUNT=1"]
    # A budget keeps a lone command from storing x, which ranks never do.
    mode, size = ("--memory=1G", items // ranks) if apart else ("--mpi", items)
    command = [str(clave), "eval", mode, "--device", "cpu", EXPRESSION, f"x=linspace(0, 1, {size})"]
    start = time.perf_counter()
    output = subprocess.check_output([MPIRUN, "-np", str(ranks), *one_core, *command])
    seconds = time.perf_counter() - start
    if not math.isclose(float(output.split()[0]), EXPECTED, rel_tol=1e-7):
        raise SystemExit(f"{ranks} ranks gave {output.decode()}, not {EXPECTED}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clave", type=Path)
    parser.add_argument("--ranks", type=int, nargs="+", default=[2])
    parser.add_argument("--items", type=int, default=1 << 31)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    counts = [1, *options.ranks]
    cases = [(count, apart) for count in counts for apart in (False, True)]
    for count, apart in cases:
        seconds_on(options.clave, count, 1 << 24, apart)  # compiles
    runs = [
        [seconds_on(options.clave, count, options.items, apart) for count, apart in cases]
        for _ in range(options.runs)
    ]
    times = dict(zip(cases, map(statistics.median, zip(*runs, strict=True)), strict=True))
    print("| ranks | seconds | speed-up | the control's | target |\n|---|---|---|---|---|")
    for count in counts:
        gain, control = (times[1, apart] / times[count, apart] for apart in (False, True))
        verdict = "" if count != 2 else "met" if gain >= 1.7 else "short"
        print(f"| {count} | {times[count, False]:.2f} | {gain:.2f} | {control:.2f} | {verdict} |")


if __name__ == "__main__":
    main()
