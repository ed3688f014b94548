"""Times transforms and convolutions: beside cuFFT and VkFFT on a GPU, and else beside SciPy.

The libraries take turns after a warm-up. cuFFT's figure is the better of CuPy's and PyTorch's calls, and
VkFFT runs in a child process. Clave's results are checked against a peer's. The exit status is 1 if a target
is missed.
"""

import argparse
import importlib
import math
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import clave
import numpy as np
import scipy.fft
import scipy.ndimage
from stopwatch import Call, batch_seconds

Shape = tuple[int, ...]


@dataclass
class Job:
    name: str
    ours: Call
    peer: str
    calls: list[Call]  # the fastest counts
    wanted: Call
    target: float | None
    vkfft: list[int] | None = None


def random_items(shape: Shape, dtype: str) -> Any:
    parts = np.random.default_rng(1).random((*shape, 2 if "complex" in dtype else 1), np.float32) - 0.5
    return parts.view(np.complex64 if "complex" in dtype else np.float32)[..., 0].astype(dtype)


class Peers:
    def __init__(self) -> None:
        self.is_gpu = clave.Device.best().info.kind == "gpu"
        self.cupy, self.torch = map(
            importlib.import_module, ("cupy", "torch") if self.is_gpu else ("scipy",) * 2
        )
        self.name = "cuFFT" if self.is_gpu else "SciPy"

    def finish(self) -> None:
        if self.is_gpu:
            self.torch.cuda.synchronize()

    def transforms(self, function: str, host: Any, axes: Shape) -> list[Call]:
        if not self.is_gpu:
            return [partial(getattr(scipy.fft, f"{function}n"), host, axes=axes, workers=2)]
        a = self.cupy.asarray(host)
        return [
            partial(getattr(self.cupy.fft, f"{function}n"), a, axes=axes),
            partial(getattr(self.torch.fft, f"{function}n"), self.torch.from_dlpack(a), dim=axes),
        ]


def transform_job(
    peers: Peers, shape: Shape, rank: int, target: float | None, function: str, dtype: str
) -> Job:
    host, axes = random_items(shape, dtype), tuple(range(-rank, 0))
    if function == "irfft":  # cuFFT does not ignore these
        host.imag[..., [0, -1]] = 0
    a, calls = clave.array(host), peers.transforms(function, host, axes)
    return Job(
        "",
        lambda: getattr(clave, function)(a, axis=axes).compute(),
        peers.name,
        calls,
        calls[0],
        target,
        [math.prod(shape[:-rank]), *shape[: -rank - 1 : -1]]
        if (function, dtype) == ("fft", "complex64")
        else None,
    )


def filter_job(peers: Peers, shape: Shape) -> Job:
    hosts = random_items(shape, "complex64"), random_items(shape[-1:], "complex64")
    x, h = map(clave.array, hosts)
    if peers.is_gpu:
        fft, (own_x, own_h) = peers.torch.fft, (peers.torch.as_tensor(each, device="cuda") for each in hosts)
        options = {}
    else:
        fft, (own_x, own_h), options = scipy.fft, hosts, {"workers": 2}

    def theirs() -> object:
        return fft.ifft(fft.fft(own_x, **options) * own_h, **options)

    peer, target = ("PyTorch", 2) if peers.is_gpu else ("SciPy", None)
    return Job("", lambda: clave.ifft(clave.fft(x) * h).compute(), peer, [theirs], theirs, target)


def convolution_job(peers: Peers, shape: Shape, window: Shape, target: float | None) -> Job:
    hosts = random_items(shape, "float32"), random_items(window, "float32")
    a, weights = map(clave.array, hosts)
    copies: list[Call] = [a.clone]
    wanted = partial(scipy.ndimage.convolve, *hosts, mode="constant")
    if peers.is_gpu:
        own = [*map(peers.cupy.asarray, hosts)]
        wanted = partial(importlib.import_module("cupyx.scipy.ndimage").convolve, *own, mode="constant")
        copies.append(own[0].copy)
    return Job("", lambda: clave.convolve(a, weights, "same").compute(), "a copy", copies, wanted, target)


def jobs(peers: Peers) -> Iterator[tuple[str, Any]]:
    """Each name, and what makes its job."""
    is_gpu = peers.is_gpu
    count, square, cube = (
        (2**26, (8192, 8192), (512, 512, 256)) if is_gpu else (2**22, (2048, 2048), (128, 128, 256))
    )

    def text(shape: Shape) -> str:
        return " x ".join(map(str, shape))

    def transform(
        shape: Shape, rank: int, target: Any, function: str = "fft", dtype: str = "complex64"
    ) -> Any:
        name = f"rows of {shape[1]}" if rank < len(shape) else text(shape)
        own = target if is_gpu or target is None else 1.2
        return f"`{function}`, {dtype}, {name}", partial(
            transform_job, peers, shape, rank, own, function, dtype
        )

    for length, target in (1024, 0.95), (4096, 0.95), (1000, 0.95), (1009, 1.0), (16, None), (16384, None):
        yield transform((count // length, length), 1, target)
    shape: Shape
    for shape in (count,), square, cube:
        yield transform(shape, len(shape), 0.9)
    yield transform((count // 2048, 1024), 1, None, dtype="complex128")
    yield transform((count // 1024, 1024), 1, None, "rfft", "float32")
    yield transform((count // 1024, 513), 1, None, "irfft")
    yield transform(square, 2, None, "rfft", "float32")
    yield transform((count,), 1, None, "rfft", "float32")
    yield "`ifft(fft(x) * h)`, rows of 1024", partial(filter_job, peers, (count // 1024, 1024))
    for shape, window in [
        ((count,), (5,)),
        (square, (3, 3)),
        (square, (5, 5)),
        (cube, (3, 3, 3)),
        (square, (11, 11)),
    ]:
        is_held = is_gpu and math.prod(window) <= 27
        name = f"`convolve`, {text(shape)} by {text(window)}"
        yield name, partial(convolution_job, peers, shape, window, 0.85 if is_held else None)


def check(ours: Any, theirs: Any) -> None:
    """A sample of the items."""
    got, wanted = (each.reshape(-1)[::1021] for each in (ours, theirs))
    got, wanted = np.array(got.tolist()), np.array(wanted.tolist())
    np.testing.assert_array_less(np.linalg.norm(got - wanted), 2e-6 * np.linalg.norm(wanted))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the jobs' names")
    parser.add_argument("--vkfft", help="the program clave_vkfft, from the benchmarks' build")
    options = parser.parse_args()
    device, peers, verdicts = clave.Device.best(), Peers(), []

    def finish() -> None:
        device.finish()
        peers.finish()

    print(f"{device.info.name}\n\n| job | Clave, ms | peer, ms | VkFFT, ms | times as fast | target |")
    print("|---|---|---|---|---|---|")
    for name, make in jobs(peers):
        if not re.search(options.pattern, name):
            continue
        job: Job = make()
        check(job.ours(), job.wanted())
        works, calls = [job.ours, *job.calls], 20 if peers.is_gpu else 3
        # A lone call first keeps a GPU's switch from another library's context off the clock.
        rounds = [
            [[batch_seconds(work, finish, n) for n in (1, calls)][1] for work in works] for _ in range(8)
        ][1:]
        ours, *others = (statistics.median(column) for column in zip(*rounds, strict=True))
        ratio, verdict, vkfft = min(others) / ours, "", ""
        if job.vkfft and options.vkfft:
            vkfft = f"{1e3 * float(subprocess.check_output([options.vkfft, *map(str, job.vkfft)])):.3g}"
        if job.target is not None:
            verdicts.append(ratio >= job.target)
            verdict = f"{job.target}, {'met' if verdicts[-1] else 'MISSED'}"
        cells = (
            name,
            f"{1e3 * ours:.3g}",
            f"{job.peer} {1e3 * min(others):.3g}",
            vkfft,
            f"{ratio:.2f}",
            verdict,
        )
        print(f"| {' | '.join(cells)} |")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
