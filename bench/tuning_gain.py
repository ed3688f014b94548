"""Measures what `clave tune` has gained: each operation's speed with the tuning file over that without.

    clave tune && python3 bench/tuning_gain.py build/release/bin/clave

Runs of `clave bench` with and without the file alternate. A figure is the median of the pairs' ratios.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile

POWERS = (15, 20, 24)  # one size in each class


def speeds(clave: str, power: int, **environment: str) -> dict[str, float]:
    command = [clave, "bench", "--items", str(2**power), "--json"]
    report = json.loads(subprocess.check_output(command, env=os.environ | environment))
    return {row["name"]: row["value"] for row in report["operations"] if "load" not in row["name"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clave")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--powers", type=int, nargs="+", default=POWERS, help="sizes, as powers of two")
    options = parser.parse_args()

    cells: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as empty:
        for power in options.powers:
            pairs = [
                (speeds(options.clave, power), speeds(options.clave, power, CLAVE_CONFIG_DIR=empty))
                for _ in range(options.runs)
            ]
            for name in pairs[0][0]:
                gain = statistics.median(tuned[name] / plain[name] for tuned, plain in pairs)
                cells.setdefault(name, []).append(f"{gain:.2f}")
    print("| operation |", *(f"2^{power} |" for power in options.powers))
    print("|---" * (1 + len(options.powers)) + "|")
    for name, gains in cells.items():
        print(f"| {name} |", " | ".join(gains), "|")


if __name__ == "__main__":
    main()
