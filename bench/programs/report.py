"""Prints the figures of compare.py as a Markdown table, and sets them against the targets.

python3 bench/programs/report.py FIGURES.json
"""

import json
import math
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

FORMS = ("clave", "clave.compile", "c++", "c++.compile")
PEERS = ("torch.compile", "jax", "numpy", "torch", "cupy")
MIB = 2**20

# The geometric mean and the worst row, by whether the device is a GPU and whether the form is compiled.
TARGETS = {(True, True): (1.05, 0.8), (True, False): (0.75, None), (False, True): (2.0, 0.8)}


@dataclass
class Row:
    program: str
    largest_input: int  # bytes, as the next
    largest_temporary: int | None = None
    seconds: dict[str, float] = field(default_factory=dict)  # of contenders whose results were right
    first_call: dict[str, float] = field(default_factory=dict)

    def fastest_peer(self) -> str | None:
        return min(
            (name for name in PEERS if name in self.seconds), key=self.seconds.__getitem__, default=None
        )

    def ratio(self, form: str) -> float:
        """Speed as a multiple of the fastest peer's. A failure or a wrong result counts as 0."""
        peer = self.fastest_peer()
        return self.seconds[peer] / self.seconds[form] if peer and form in self.seconds else 0


@dataclass
class Figures:
    device: str
    gpu: bool
    contenders: list[str]
    rows: list[Row] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Figures":
        saved = json.loads(path.read_text())
        return Figures(**saved | {"rows": [Row(**row) for row in saved["rows"]]})

    def compared_forms(self) -> list[str]:
        has_peer = any(name in PEERS for name in self.contenders)
        return [name for name in self.contenders if name in FORMS and has_peer]

    def cells(self, row: Row) -> dict[str, str]:
        """By the column's heading."""
        cells = {"program": f"{row.program:14}"}
        for name in self.contenders:
            cells[f"{name}, ms"] = f"{row.seconds[name] * 1e3:.3g}" if name in row.seconds else "failed"
        for form in self.compared_forms():
            cells["fastest peer"] = row.fastest_peer() or "none"
            cells[f"{form}, x"] = f"{row.ratio(form):.2f}"
        if row.largest_temporary is not None:
            cells["temporary, MiB"] = f"{row.largest_temporary / MIB:.1f}"
        for name, seconds in row.first_call.items():
            cells[f"first call, {name}, s"] = f"{seconds:.2f}"
        return cells

    def print_row(self, row: Row) -> None:
        cells = self.cells(row)
        if row is self.rows[0]:
            print("|", " | ".join(heading.ljust(len(cell)) for heading, cell in cells.items()), "|")
            print("|---" * len(cells) + "|")
        print("|", " | ".join(cell.rjust(len(heading)) for heading, cell in cells.items()), "|", flush=True)

    def print_summary(self) -> None:
        print(f"\nOn {self.device}:\n")
        for form in self.compared_forms():
            mean = math.prod(row.ratio(form) for row in self.rows) ** (1 / len(self.rows))
            worst = min(self.rows, key=lambda row: row.ratio(form))
            for_mean, for_worst = TARGETS.get((self.gpu, form.endswith(".compile")), (None, None))
            print(
                f"- {form}: geometric mean {against(mean, for_mean)};",
                f"worst row {worst.program}, {against(worst.ratio(form), for_worst)}",
            )
        for name in self.rows[0].first_call:
            slowest = max(self.rows, key=lambda row: row.first_call[name])
            print(f"- slowest first call, {name}: {slowest.program}, {slowest.first_call[name]:.2f} s")
        if any(row.largest_temporary is not None for row in self.rows):
            over = [
                r.program for r in self.rows if (r.largest_temporary or 0) > max(r.largest_input, 16 * MIB)
            ]
            print("- temporaries over both the largest input and 16 MiB:", ", ".join(over) or "none")


def against(ratio: float, target: float | None) -> str:
    verdict = "" if target is None else f" (target {target:g}, {'met' if ratio >= target else 'short'})"
    return f"{ratio:.2f}{verdict}"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    figures = Figures.load(Path(sys.argv[1]))
    for row in figures.rows:
        figures.print_row(row)
    figures.print_summary()


if __name__ == "__main__":
    main()
