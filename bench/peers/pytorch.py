"""PyTorch's side of the benchmark, which clave_bench drives a line at a time.

`prepare JOB COUNT` makes random inputs, checks the result and answers `ready`.
`time CALLS` answers the seconds a call.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import torch

RANGES: dict[str, list[tuple[float, float]]] = {
    "add": [(0, 10240), (0, 1)],
    "sin": [(0, 10240)],
    "cos": [(-100, 100)],
    "exp": [(-80, 80)],
    "log": [(0.001, 10240)],
    "tanh": [(-5, 5)],
    "pow": [(0.001, 100), (-8, 8)],
}


def prepare_fused(count: int) -> Callable[[], object]:
    """Return the eager form of the fused sum, having checked it in float64."""
    a = 2 * torch.rand(count, device="cuda") - 1
    b = 10240 * torch.rand(count, device="cuda")

    def fused(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        return torch.sum(torch.sin(x) * y + x * x)

    torch.testing.assert_close(fused(a, b).double(), fused(a.double(), b.double()), rtol=0, atol=1e-4 * count)
    return partial(fused, a, b)


def prepare(job: str, count: int) -> Callable[[], object]:
    """Return a call that does the job, having checked it against float64 on the host."""
    if job == "fused":
        return prepare_fused(count)
    function = getattr(torch, job)
    inputs = [low + (high - low) * torch.rand(count, device="cuda") for low, high in RANGES[job]]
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
