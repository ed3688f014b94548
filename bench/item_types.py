"""Times element-wise work and sums of halves and complex numbers beside PyTorch, on one NVIDIA GPU.

Each input has 1 GiB of random items. A rate counts each byte that must be read or written once, and comes
from the median over rounds of the wall clock around a batch of calls and a finish, after a warm-up. The copy
is the faster of Clave's and PyTorch's. Every result is checked against PyTorch's. The exit status is 1 if a
job with a target runs at less than 0.95 of the copy's rate.
"""

import argparse
import functools
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import clave
import numpy as np
import torch
from stopwatch import median_seconds

BYTES = 1 << 30
ROW = 4096
DISTINCT_ROWS = 256
TARGET = 0.95
TOLERANCES = {"float16": 2e-3, "bfloat16": 2e-2, "float32": 1e-5, "complex64": 1e-5, "complex128": 1e-13}


@dataclass
class Job:
    name: str
    work: Callable[[Any, Any, Any], Any]  # of a library and two arrays
    inputs: int = 1
    has_target: bool = True
    kinds: str = "real complex"


JOBS = [
    Job("a + b", lambda _, a, b: a + b, 2),
    Job("a * b", lambda _, a, b: a * b, 2),
    Job("a / b", lambda _, a, b: a / b, 2),
    Job("2.5 * a + b", lambda _, a, b: 2.5 * a + b, 2),
    Job("abs(a)", lambda m, a, _: m.abs(a)),
    Job("sqrt(a)", lambda m, a, _: m.sqrt(a)),
    Job("exp(a)", lambda m, a, _: m.exp(a)),
    Job("log(a)", lambda m, a, _: m.log(a)),
    Job("sin(a)", lambda m, a, _: m.sin(a)),
    Job("tanh(a)", lambda m, a, _: m.tanh(a)),
    Job("sum(a)", lambda m, a, _: m.sum(a, (0, 1))),
    Job("sum(a, 0)", lambda m, a, _: m.sum(a, 0)),
    Job("sum(a, 1)", lambda m, a, _: m.sum(a, 1)),
    Job("softmax(a, 1)", lambda m, a, _: m.softmax(a, 1), has_target=False, kinds="real"),
    Job("var(a, 1)", lambda m, a, _: m.var(a, 1) if m is clave else m.var(a, 1, False), has_target=False),
]


def seconds(work: Callable[[], object], finish: Callable[[], object]) -> float:
    return median_seconds(work, finish, warm_up=2, calls=20)


def operand(name: str, seed: int) -> tuple[clave.Array, Any]:
    """The same items for both libraries."""
    dtype = getattr(torch, name)
    parts = np.random.default_rng(seed).uniform(0.25, 1, (2, DISTINCT_ROWS, ROW)).astype(np.float32)
    rows = parts[0] + 1j * parts[1] if dtype.is_complex else parts[0]
    repeats = BYTES // (rows.size * dtype.itemsize)
    ours = clave.array(rows).astype(name) + clave.zeros((repeats, 1, 1), name)
    return ours.compute().reshape(-1, ROW), torch.from_numpy(rows).cuda().to(dtype).repeat(repeats, 1)


def check(job: Job, name: str, ours: clave.Array, theirs: Any) -> None:  # noqa: ANN401
    if ours.ndim:
        ours, theirs = ours[-DISTINCT_ROWS:], theirs[-DISTINCT_ROWS:]
    got, expected = np.asarray(ours.astype("complex128")), theirs.to(torch.complex128).cpu().numpy()
    tolerance = TOLERANCES[name]
    np.testing.assert_allclose(got, expected, tolerance, tolerance * abs(expected).mean(), err_msg=job.name)


def compute(job: Job, a: clave.Array, b: clave.Array) -> clave.Array:
    result: clave.Array = job.work(clave, a, b).compute()
    return result


def time_type(name: str, jobs: list[Job], device: clave.Device) -> bool:
    """Whether every target is met."""
    (a, theirs_a), (b, theirs_b) = operand(name, 1), operand(name, 2)
    copy = 2 * BYTES / min(seconds(a.clone, device.finish), seconds(theirs_a.clone, torch.cuda.synchronize))
    print(f"| {name} | copy | {copy / 1e9:.0f} | | | |")
    is_met = True
    for job in jobs:
        x, theirs_x = a, theirs_a
        if job.name.startswith("sum") and name == "float16":
            x, theirs_x = (a / 4096).compute(), theirs_a / 4096  # or the sum would be infinite
        own = functools.partial(compute, job, x, b)
        peer = functools.partial(job.work, torch, theirs_x, theirs_b)
        result = peer()
        check(job, name, own(), result)
        moved = job.inputs * BYTES + result.nbytes
        rate, peer_rate = moved / seconds(own, device.finish), moved / seconds(peer, torch.cuda.synchronize)
        verdict = "" if not job.has_target else ", met" if rate >= TARGET * copy else ", missed"
        is_met = is_met and verdict != ", missed"
        print(
            f"| {name} | `{job.name}` | {rate / 1e9:.0f} | {peer_rate / 1e9:.0f} | {rate / peer_rate:.2f} "
            f"| {rate / copy:.3f}{verdict} |"
        )
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--types", nargs="+", choices=TOLERANCES, default=[*TOLERANCES])
    parser.add_argument("--jobs", default="", help="a regular expression for their names")
    options = parser.parse_args()
    device = clave.Device.best()
    print(f"{device.info.name}, PyTorch {torch.__version__}\n")
    print("| type | job | GB/s | eager PyTorch | x PyTorch | x copy |\n|---|---|---|---|---|---|")
    results = []
    for name in options.types:
        kind = "complex" if name.startswith("complex") else "real"
        jobs = [job for job in JOBS if kind in job.kinds and re.search(options.jobs, job.name)]
        results.append(time_type(name, jobs, device))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
