"""Times the three NumPy programs of examples/ under clave.numpy, beside CuPy on a GPU and else beside NumPy.

The libraries take turns after a warm-up, which builds their kernels. A figure is the median over rounds of
the wall clock from the call until the device has finished. Clave's results are checked against the peer's.
The exit status is 1 if a target is missed.
"""

import argparse
import importlib
import re
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import clave
import numpy
from stopwatch import Call, batch_seconds

sys.path.append(str(Path(__file__).parent.parent / "examples"))
tsunami, option_prices, develop_photo = map(
    importlib.import_module, ("tsunami", "option_prices", "develop_photo")
)

PROGRAM_TARGET = 2
IMPORT_TARGET = 0.1
SMALL, SMALL_CALLS = 32, 2000
SMALL_OPERATIONS = ["a + b", "np.add(a, b)", "np.sin(a)", "np.where(mask, a, b)", "a.sum()", "np.mean(a)"]
SMALL_OPERATIONS += ["a[1:] - a[:-1]", "a.astype(np.float64)", "np.clip(a, 0.25, 0.5)", "np.zeros_like(a)"]
SMALL_STATEMENTS = ["c += b", "c[1:] = a[1:]", "c[mask] = 0"]


@dataclass
class Library:
    name: str
    np: Any
    finish: Call

    def run(self, work: Callable[[Any], Any]) -> Any:
        results = work(self.np)
        if self.name == "Clave":  # or they would stay pending
            clave.compute(*(each for each in results if isinstance(each, clave.Array)))
        return results


@dataclass
class Program:
    name: str
    work: Callable[[Any], Any]  # from a library to some arrays
    check: Callable[[Any, Any], None]


def on_host(array: Any) -> Any:
    return array.get() if hasattr(array, "get") else array


def tsunami_program(cells: int, steps: int) -> Program:
    seconds = steps * 0.6 * tsunami.WIDTH / cells / (3000 * tsunami.GRAVITY) ** 0.5
    return Program(
        f"tsunami, {cells} x {cells} cells, {steps} steps",
        lambda np: tsunami.simulate(np, cells, seconds),
        partial(numpy.testing.assert_allclose, rtol=0, atol=1e-9),
    )


def options_program(paths: int) -> Program:
    def work(np: Any) -> Any:
        payoffs, knocked_out, _ = option_prices.simulate(np, paths)
        return *option_prices.estimates(np, payoffs), knocked_out

    def check(ours: Any, theirs: Any) -> None:
        """The libraries draw different numbers, so this allows five standard errors of the difference."""
        numpy.testing.assert_array_less(abs(ours[0] - theirs[0]), 5 * 2**0.5 * theirs[1])
        numpy.testing.assert_allclose(ours[1], theirs[1], rtol=0.02)
        numpy.testing.assert_allclose(ours[2], theirs[2], atol=5 * (0.5 / paths) ** 0.5)

    return Program(f"option prices, {paths:,} paths", work, check)


def photo_programs(rows: int, libraries: list[Library], has_bus: bool) -> Iterator[Program]:
    photo = develop_photo.snapshot(rows, rows * 3 // 2)
    stored = {each.np: each.np.asarray(photo) for each in libraries}
    name = f"photograph, {photo.size / 3e6:.0f} megapixels"

    def check(ours: Any, theirs: Any) -> None:
        """A rounding may move a pixel to the next step of the tone curve."""
        errors = abs(ours[0].astype("int16") - theirs[0])
        numpy.testing.assert_array_less([errors.max(), errors.mean()], [3, 0.01])

    yield Program(name, lambda np: [develop_photo.develop(np, stored[np])], check)
    if has_bus:
        yield Program(
            f"{name}, from host to host",
            lambda np: [on_host(develop_photo.develop(np, np.asarray(photo)))],
            check,
        )


def programs(libraries: list[Library], is_gpu: bool) -> Iterator[Program]:
    for cells, steps in [(1024, 500), (4096, 200)] if is_gpu else [(512, 200), (2048, 20)]:
        yield tsunami_program(cells, steps)
    yield options_program(10_000_000 if is_gpu else 500_000)
    yield from photo_programs(4000 if is_gpu else 2000, libraries, is_gpu)


def in_turns(libraries: list[Library], works: list[Call], calls: int, rounds: int) -> list[float]:
    pairs = list(zip(works, libraries, strict=True))
    times = [[batch_seconds(work, each.finish, calls) for work, each in pairs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def time_program(program: Program, libraries: list[Library], rounds: int) -> list[float]:
    works: list[Callable[[], Any]] = [partial(each.run, program.work) for each in libraries]
    program.check(*([on_host(each) for each in work()] for work in works))
    return in_turns(libraries, works, 1, rounds)


def time_small(code: str, libraries: list[Library]) -> list[float]:
    """Each call launches its kernel."""
    a, b = numpy.random.default_rng(1).random((2, SMALL), "float32")

    def function_for(np: Any) -> Any:
        launch = ".compute()" if np.__name__ == "clave.numpy" else ""
        body = f"{code}; return c" if code in SMALL_STATEMENTS else f"return ({code}){launch}"
        names = {"np": np, "a": np.array(a), "b": np.array(b), "c": np.array(a), "mask": np.array(a < b)}
        exec(f"def work(): global c; {body}", names)
        return names["work"]

    works = [function_for(each.np) for each in libraries]
    for work in works:
        numpy.testing.assert_allclose(on_host(work()), function_for(numpy)(), rtol=1e-5, err_msg=code)
    in_turns(libraries, works, SMALL_CALLS, 1)
    return in_turns(libraries, works, SMALL_CALLS, 9)


def import_seconds() -> float:
    """The first of these processes caches the bytecode."""
    code = "import sys, time, numpy; sys.dont_write_bytecode = False; start = time.perf_counter()\n"
    code += "import clave.numpy; print(time.perf_counter() - start)"
    times = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(8)]
    return statistics.median(times[1:])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the jobs' names")
    parser.add_argument("--rounds", type=int, default=5, help="for each program")
    options = parser.parse_args()
    device = clave.Device.best()
    is_gpu = device.info.kind == "gpu"
    peer = Library("NumPy", numpy, lambda: None)
    if is_gpu:
        cupy = importlib.import_module("cupy")
        peer = Library("CuPy", cupy, cupy.cuda.runtime.deviceSynchronize)
    libraries = [Library("Clave", importlib.import_module("clave.numpy"), device.finish), peer]
    verdicts = []

    def report(name: str, times: list[float], unit: float, target: float | None) -> None:
        ratio, verdict = times[1] / times[0], ""
        if target is not None:
            verdicts.append(ratio >= target)
            verdict = f"{target}, {'met' if ratio >= target else 'MISSED'}"
        print(f"| {name} | {times[0] / unit:,.1f} | {times[1] / unit:,.1f} | {ratio:.2f} | {verdict} |")

    print(f"{device.info.name}; {peer.name} {peer.np.__version__}\n")
    print(f"| job | Clave | {peer.name} | times as fast | target |\n|---|---|---|---|---|")
    for program in programs(libraries, is_gpu):
        if re.search(options.pattern, program.name):
            report(
                f"{program.name}, ms", time_program(program, libraries, options.rounds), 1e-3, PROGRAM_TARGET
            )
    for code in SMALL_OPERATIONS + SMALL_STATEMENTS:
        if re.search(options.pattern, name := f"small `{code}`, us"):
            report(name, time_small(code, libraries), 1e-6, 1 if is_gpu else None)
    if re.search(options.pattern, "import"):
        seconds = import_seconds()
        verdicts.append(seconds < IMPORT_TARGET)
        print(f"\n`import clave.numpy` takes {seconds:.3f} s after NumPy's; the target is {IMPORT_TARGET}")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
