"""PyTorch's side of the benchmark, which clave_bench drives a line at a time.

`prepare JOB COUNT` makes random inputs, checks the result and answers `ready`.
`time CALLS` answers the seconds a call.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import torch


def prepare(job: str, count: int) -> Callable[[], object]:
    """Return a call that does the job, having checked it against float64 on the host."""
    function, scales = {"add": (torch.add, [10240, 1]), "sin": (torch.sin, [10240])}[job]
    inputs = [scale * torch.rand(count, device="cuda") for scale in scales]
    output = torch.full_like(inputs[0], torch.nan)
    call = partial(function, *inputs, out=output)
    call()
    expected = function(*(each[::4001].cpu().double() for each in inputs))
    torch.testing.assert_close(output[::4001].cpu().double(), expected, rtol=1e-6, atol=1e-9)
    return call


def seconds_a_call(call: Callable[[], object], calls: int) -> float:
    """Time a batch and a finish, after a warm-up."""
    call()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls


def main() -> None:
    for line in sys.stdin:
        command, *words = line.split()
        if command == "prepare":
            call = prepare(words[0], int(words[1]))
            print("ready", flush=True)
        else:
            print(seconds_a_call(call, int(words[0])), flush=True)


if __name__ == "__main__":
    main()
