"""Turns the table of scripts/bench into a file for `clave bench --beside`, with each job's fastest peer.

scripts/bench | python3 bench/fastest_peers.py >peers.json
"""

import json
import sys

# For a row of the table: what does the same work on a GPU in `clave bench`, and the factor between units.
SAME_WORK = {
    "iota, GB/s": ("iota", 1),
    "add, GB/s": ("add", 1),
    "sin, GB/s": ("sin", 1),
    "sum, GB/s": ("sum", 1),
    "matvec, GB/s": ("matvec", 1),
    "matvec of 16384 x 16384, transposed, GB/s": ("matvec, transposed", 1),
    "scan, GB/s": ("scan", 1),
    "compress, half kept, GB/s": ("compress", 1),
    "histogram, GB/s": ("histogram", 1),
    "sort, Gkey/s": ("sort", 8),
    "sort of key-value pairs, Gkey/s": ("sort by key", 16),
    "matmul 8192^3, TFLOP/s": ("matmul", 1000),
}


def main() -> None:
    operations = []
    for line in sys.stdin:
        cells = [cell.strip() for cell in line.split("|")[1:]]
        if not cells or cells[0] not in SAME_WORK:
            continue
        name, factor = SAME_WORK[cells[0]]
        peers = (peer.rsplit(" ", 1) for peer in cells[2].split("; "))
        speed, by = max((float(speed), by) for by, speed in peers)
        unit = "GFLOP/s" if name == "matmul" else "GB/s"
        operations.append({"name": name, "value": speed * factor, "unit": unit, "by": by})
    json.dump({"version": 1, "device": "peers", "operations": operations}, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
