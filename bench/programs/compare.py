"""Times whole programs under Clave and its peers, on the best device or on CLAVE_DEVICE.

    python3 bench/programs/compare.py
    python3 bench/programs/compare.py clave jax -k softmax n_body --json figures.json

The default contenders are both Python forms, beside torch.compile and JAX on a GPU, or JAX and NumPy on a
CPU. Results are checked against the first peer's, or NumPy's if there is none. A column "x" is a speed as a
multiple of the fastest peer's. The exit status is 1 if a contender failed or was wrong.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

import clave
import numpy
from contenders import SAMPLE_STEP, Timing, contender_named, listed, measure, prepare, samples_of
from numpy.typing import NDArray
from programs import Program, all_programs
from report import FORMS, PEERS, Figures, Row

TOLERANCES = {"float32": 1e-2, "float64": 1e-9, "int32": 0}  # of a sample's norm
CACHES = ("CLAVE_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "NEO_CACHE_DIR", "MESA_SHADER_CACHE_DIR")


class Trial:
    """One program and its inputs, which other processes get through a folder."""

    def __init__(self, program: Program, gpu: bool, folder: Path, options: argparse.Namespace) -> None:
        self.program, self.gpu, self.folder, self.options = program, gpu, folder, options
        self.inputs = program.inputs()

    @cached_property
    def files(self) -> list[str]:
        paths = [str(self.folder / f"input{i}.npy") for i in range(len(self.inputs))]
        for path, items in zip(paths, self.inputs, strict=True):
            numpy.save(path, items)
        return paths

    def time(self, name: str) -> Timing:
        rounds, batch = self.options.rounds, 5 if self.gpu else 1
        if name.startswith("c++"):
            saved = self.folder / "samples.npz"
            words = [
                self.options.cpp,
                name,
                self.program.name,
                rounds,
                batch,
                SAMPLE_STEP,
                saved,
                *self.files,
            ]
            seconds = float(subprocess.check_output([str(word) for word in words]))
            with numpy.load(saved) as samples:
                return Timing(seconds, [each.astype("float64") for each in samples.values()])
        contender = contender_named(name, self.program, self.gpu)
        return measure(contender, prepare(contender, self.program, self.inputs), rounds, batch)

    def reference(self) -> list[NDArray[Any]]:
        # In doubles, since NumPy adds the items of a long column one after another.
        wide = [each.astype("float64") if each.dtype.kind == "f" else each for each in self.inputs]
        return samples_of(self.program.function(numpy, *wide), numpy.asarray)

    def agree(self, samples: list[NDArray[Any]], reference: list[NDArray[Any]]) -> bool:
        tolerance = TOLERANCES[self.program.dtype]
        return len(samples) == len(reference) and all(
            a.shape == b.shape and numpy.linalg.norm(a - b) <= tolerance * numpy.linalg.norm(b)
            for a, b in zip(samples, reference, strict=True)
        )

    def largest_temporary(self) -> int:
        results = self.program.function(clave, *map(clave.array, self.inputs))
        written = re.findall(r"writes +temporary \d+: (\w+) \((.*)\)", clave.explain(*listed(results)))
        sizes = (
            numpy.dtype(dtype).itemsize * math.prod(map(int, re.findall(r"\d+", shape)))
            for dtype, shape in written
        )
        return max(sizes, default=0)

    def first_call(self, name: str, **environment: str) -> float:
        script = str(Path(__file__).with_name("first_call.py"))
        command = [sys.executable, script, name, self.program.name, "gpu" if self.gpu else "cpu", *self.files]
        empty = {variable: tempfile.mkdtemp(dir=self.folder) for variable in CACHES}
        return float(subprocess.check_output(command, env=os.environ | empty | environment))

    def row(self, names: list[str]) -> Row:
        row = Row(self.program.name, max(each.nbytes for each in self.inputs))
        timings = {}
        for name in names:
            try:
                timings[name] = self.time(name)
            except Exception as error:  # whatever a contender raises, the others go on
                print(f"{row.program}, {name}: {error!r:.300}", file=sys.stderr)
        reference = next((timings[n].samples for n in timings if n in PEERS), None) or self.reference()
        for name, timing in timings.items():
            if self.agree(timing.samples, reference):
                row.seconds[name] = timing.seconds
            else:
                print(f"{row.program}, {name}: wrong result", file=sys.stderr)
        row.largest_temporary = self.largest_temporary()
        if self.options.first_call:
            row.first_call = {name: self.first_call(name) for name in names if name.startswith("clave")}
        if self.options.baseline:
            row.first_call["baseline"] = self.first_call("clave", PYTHONPATH=self.options.baseline)
        return row


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    programs = [program.name for program in all_programs(gpu=False)]
    parser.add_argument("contenders", nargs="*", help=" ".join(FORMS + PEERS))
    parser.add_argument(
        "-k", nargs="+", choices=programs, default=programs, metavar="PROGRAM", help="only these"
    )
    parser.add_argument("--cpp", metavar="FILE", help="the program bench_programs, which has the C++ forms")
    parser.add_argument("--first-call", action="store_true", help="in new processes, with empty caches")
    parser.add_argument("--baseline", metavar="FOLDER", help="another build's module, for its first call")
    parser.add_argument("--rounds", type=int, default=5, help="of which the median counts")
    parser.add_argument("--json", type=Path, metavar="FILE", help="for report.py")
    options = parser.parse_args()
    for name in options.contenders:
        if name not in FORMS + PEERS:
            parser.error(f"'{name}' is not one of: {' '.join(FORMS + PEERS)}")
        if name.startswith("c++") and not options.cpp:
            parser.error(f"'{name}' needs --cpp")
    if options.rounds < 5:
        parser.error("--rounds must be 5 or more")
    return options


def main() -> None:
    options = parse_options()
    device = clave.Device.best()
    gpu = device.info.kind == "gpu"
    forms = FORMS if options.cpp else FORMS[:2]
    names = options.contenders or [*forms, *(PEERS[:2] if gpu else PEERS[1:3])]
    figures = Figures(device.info.name, gpu, names)
    for program in all_programs(gpu):
        if program.name not in options.k:
            continue
        with tempfile.TemporaryDirectory() as folder:
            figures.rows.append(Trial(program, gpu, Path(folder), options).row(names))
        device.trim_memory()
        figures.print_row(figures.rows[-1])
        if options.json:
            figures.save(options.json)
    figures.print_summary()
    sys.exit(any(name not in row.seconds for row in figures.rows for name in names))


if __name__ == "__main__":
    main()
