"""Times scans, sorts and `top_k` along an axis beside PyTorch and a copy, on one NVIDIA GPU.

Each figure is the median over rounds of the wall clock around a batch of calls and a finish, after a warm-up.
Both libraries write new results from the same random `float32` items, so Clave's `sort` includes a copy.
PyTorch's stable sort gives values and indices together, and is the peer of both `sort` and `argsort`. Every
result is checked against PyTorch's. The exit status is 1 if a target is missed.
"""

import argparse
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

import clave
import numpy as np
import torch
from stopwatch import median_seconds

SQUARE = (8192, 8192)
LINES = [
    (SQUARE, 1),
    (SQUARE, 0),
    ((8191, 8191), 1),
    ((8191, 8191), 0),
    ((22_000_000, 3), 1),
    ((1 << 18, 256), 0),
    ((3, 22_000_000), 1),
    ((3, 22_000_000), 0),
    ((1 << 21, 32), 1),
    ((1 << 19, 128), 1),
    ((1 << 17, 500), 1),
    ((1 << 16, 1024), 1),
    ((1 << 15, 2000), 1),
    ((1 << 10, 1 << 16), 1),
    ((64, 1 << 20), 1),
    ((256, 1024, 256), 1),
]


@dataclass
class Job:
    operation: str
    shape: tuple[int, ...]
    axis: int
    k: int = 0

    @property
    def name(self) -> str:
        operation = f"{self.operation} {self.k}" if self.k else self.operation
        return f"{operation}, {' x '.join(map(str, self.shape))}, axis {self.axis}"


JOBS = [Job(operation, *line) for operation in ("scan", "sort", "argsort") for line in LINES]
JOBS += [Job("top_k", SQUARE, axis, k) for axis, k in ((1, 10), (1, 100), (1, 2000), (0, 10))]
JOBS += [Job("top_k", (1 << 26,), 0, k) for k in (10, 1000, 100_000)]
JOBS += [Job("top_k", shape, 1, 2) for shape in ((22_000_000, 3), (1 << 20, 64), (1 << 18, 256))]
JOBS += [Job("top_k", (512, 128_000), 1, 50), Job("top_k", (64, 1 << 20), 1, 5000)]
# The least ratio of speeds, to a copy or to PyTorch.
TARGETS = {
    JOBS[0].name: ("copy", 0.85),
    JOBS[1].name: ("copy", 0.85),
    Job("sort", SQUARE, 1).name: ("peer", 1.5),
}


def milliseconds(work: Callable[[], object], finish: Callable[[], object]) -> float:
    return 1e3 * median_seconds(work, finish, warm_up=1, calls=lambda each: min(int(0.01 / each) + 1, 40))


def ours(job: Job, a: clave.Array) -> tuple[clave.Array, ...]:
    results: tuple[clave.Array, ...]
    if job.operation == "scan":
        results = (clave.inclusive_scan(a, axis=job.axis),)
    elif job.operation == "argsort":
        results = (clave.argsort(a, job.axis),)
    elif job.operation == "top_k":
        results = clave.top_k(a, job.k, job.axis)
    else:
        results = (a.clone(),)
        clave.sort(results[0], job.axis)
    clave.compute(*results)
    return results


def theirs(job: Job, t: torch.Tensor) -> object:
    if job.operation == "scan":
        return torch.cumsum(t, job.axis)
    if job.operation == "top_k":
        return torch.topk(t, job.k, job.axis)
    return torch.sort(t, dim=job.axis, stable=True)


def is_right(job: Job, a: clave.Array, t: torch.Tensor) -> bool:
    got = [torch.from_numpy(np.asarray(each)).cuda() for each in ours(job, a)]
    if job.operation == "scan":
        exact = torch.cumsum(t.double().movedim(job.axis, -1).contiguous(), -1).movedim(-1, job.axis)
        return bool((got[0] - exact).abs().max() <= 1e-5 * exact.abs().max())
    expected = torch.sort(t, dim=job.axis, stable=True, descending=job.operation == "top_k")
    if job.operation == "top_k":
        return all(torch.equal(x, y.narrow(job.axis, 0, job.k)) for x, y in zip(got, expected, strict=True))
    return bool(torch.equal(got[0], expected[job.operation == "argsort"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the jobs' names")
    pattern = parser.parse_args().pattern
    device = clave.Device.best()
    items = np.random.default_rng(1).standard_normal(1 << 26, np.float32)
    all_ours, all_theirs = clave.array(items), torch.from_numpy(items).cuda()
    print(f"{device.info.name}; PyTorch {torch.__version__}\n")
    print("| job | Clave, ms | PyTorch, ms | x PyTorch | of a copy | target |\n|---|---|---|---|---|---|")
    status = 0
    for job in (each for each in JOBS if re.search(pattern, each.name)):
        count = int(np.prod(job.shape))
        a, t = all_ours[:count].reshape(job.shape), all_theirs[:count].reshape(job.shape)
        if not is_right(job, a, t):
            sys.exit(f"{job.name}: wrong")
        own = milliseconds(lambda: ours(job, a), device.finish)  # noqa: B023
        peer = milliseconds(lambda: theirs(job, t), torch.cuda.synchronize)  # noqa: B023
        copy = min(milliseconds(a.clone, device.finish), milliseconds(t.clone, torch.cuda.synchronize))
        ratios, verdict = {"peer": peer / own, "copy": copy / own}, ""
        if job.name in TARGETS:
            against, least = TARGETS[job.name]
            verdict = f"{least} x {against}, {'met' if ratios[against] >= least else 'MISSED'}"
            status |= ratios[against] < least
        print(f"| {job.name} | {own:.3f} | {peer:.3f} | {peer / own:.2f} | {copy / own:.2f} | {verdict} |")
    return status


if __name__ == "__main__":
    sys.exit(main())
