"""Times Clave's Python module beside PyOpenCL on one device, and checks every result.

Each figure is the median over rounds of the wall clock around a batch of calls and a finish, after a warm-up.
The two take turns. PyOpenCL has its memory pool and its typed scalar arguments, which are its fast paths.
The exit status is 1 if a target is missed.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import clave
import clave.opencl
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl import clmath, tools

ADD = """
kernel void add(global const float* a, global const float* b, global float* c, int n) {
    const int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
}"""
SMALL = 32


@dataclass
class Job:
    name: str
    target: float  # how many times as fast as PyOpenCL
    calls: int
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    expected: Any


class Contest:
    def __init__(self, device: clave.Device) -> None:
        self.device = device
        self.queue = cl.CommandQueue(cl.Context([clave.opencl.queue(device).device]))
        self.pool = tools.MemoryPool(tools.ImmediateAllocator(self.queue))

    def arrays(self, count: int, seed: int) -> tuple[Any, clave.Array, Any]:
        """The same random numbers on the host, in Clave and in PyOpenCL."""
        host = np.random.default_rng(seed).random(count, np.float32)
        return host, clave.array(host, device=self.device), cl_array.to_device(self.queue, host, self.pool)

    def launch(self) -> Job:
        (x, a, cl_a), (y, b, cl_b), (_, c, cl_c) = (self.arrays(SMALL, seed) for seed in range(3))
        add = self.device.build(ADD).kernel("add")
        cl_add = cl.Program(self.queue.context, ADD).build().add
        cl_add.set_scalar_arg_dtypes([None, None, None, np.dtype(np.int32)])
        queue, buffer_a, buffer_b, buffer_c = self.queue, cl_a.data, cl_b.data, cl_c.data

        def ours() -> object:
            add(SMALL, a, b, c, SMALL)
            return c

        def theirs() -> object:
            cl_add(queue, (SMALL,), None, buffer_a, buffer_b, buffer_c, SMALL)
            return cl_c

        return Job("a launch", 1, 2000, ours, theirs, x + y)

    def small_operation(self) -> Job:
        (x, a, cl_a), (y, b, cl_b) = self.arrays(SMALL, 0), self.arrays(SMALL, 1)
        return Job(f"a + b on {SMALL} items", 1, 2000, lambda: (a + b).compute(), lambda: cl_a + cl_b, x + y)

    def fused_sum(self, power: int) -> Job:
        (x, a, cl_a), (y, b, cl_b) = self.arrays(2**power, 0), self.arrays(2**power, 1)
        return Job(
            f"sum(sin(a)*b + a*a) on 2^{power}",
            3,
            1,
            lambda: clave.sum(clave.sin(a) * b + a * a),
            lambda: cl_array.sum(clmath.sin(cl_a) * cl_b + cl_a * cl_a).get(),
            np.sum(np.sin(x) * y + x * x, dtype=np.float64),
        )

    def microseconds(self, job: Job, rounds: int) -> tuple[float, float]:
        ours, theirs = [], []
        for _ in range(1 + rounds):
            ours.append(seconds_a_call(job, job.ours, self.device.finish))
            theirs.append(seconds_a_call(job, job.theirs, self.queue.finish))
        return 1e6 * statistics.median(ours[1:]), 1e6 * statistics.median(theirs[1:])


def seconds_a_call(job: Job, call: Callable[[], Any], finish: Callable[[], None]) -> float:
    start = time.perf_counter()
    for _ in range(job.calls):
        result = call()
    finish()
    seconds = time.perf_counter() - start
    found = result.get() if isinstance(result, cl_array.Array) else result
    np.testing.assert_allclose(found, job.expected, rtol=1e-3, err_msg=job.name)
    return seconds / job.calls


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--power", type=int, help="the sum has 2^POWER items (default 28 on a GPU, else 26)")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    device = clave.Device.best()
    contest = Contest(device)
    power = options.power or (28 if device.info.kind == "gpu" else 26)
    print(f"{device.info.name}; Clave {clave.__version__}, PyOpenCL {cl.VERSION_TEXT}\n")
    print("| job | Clave, us | PyOpenCL, us | times as fast | target |\n|---|---|---|---|---|")
    missed = False
    for job in contest.launch(), contest.small_operation(), contest.fused_sum(power):
        ours, theirs = contest.microseconds(job, options.rounds)
        missed |= theirs / ours < job.target
        print(
            f"| {job.name} | {ours:,.1f} | {theirs:,.1f} | {theirs / ours:.2f} | {job.target} |", flush=True
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
