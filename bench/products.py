"""Times dense products in each item type beside PyTorch and CuPy, on a GPU, and checks Clave's results.

PYTHONPATH=build/release/python python3 bench/products.py [-k WORD ...] [--alone]
"""

import argparse
import importlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import clave
import numpy as np
from stopwatch import Call, median_seconds

Shape = tuple[int, ...]

# The spacing of a type's values at 1.
STEPS = {"float16": 2**-10, "bfloat16": 2**-7, "float64": 2**-52, "complex128": 2**-52}
FLOAT32_STEP = 2**-23


@dataclass
class Job:
    dtype: str
    left: Shape
    right: Shape

    @property
    def name(self) -> str:
        return f"{self.dtype} {self.left} @ {self.right}"

    @property
    def is_matvec(self) -> bool:
        return min(len(self.left), len(self.right)) == 1


def jobs() -> Iterator[Job]:
    types = ["float32", "float64", "int32", "int64", "int8", "bool", "float16", "bfloat16"]
    types += ["complex64", "complex128"]
    yield Job("float32", (8192, 8192), (8192, 8192))
    yield from (Job(dtype, (4096, 4096), (4096, 4096)) for dtype in types)
    yield Job("float32", (16, 1, 512, 512), (16, 512, 512))
    yield Job("float32", (4096, 16, 512), (512, 512))
    yield from (Job(dtype, (16384, 16384), (16384,)) for dtype in types)
    yield from (Job(dtype, (16384,), (16384, 16384)) for dtype in types)


def random_items(shape: Shape, dtype: str, seed: int) -> clave.Array:
    uniform: clave.Array = clave.random_uniform(shape, seed=seed)
    if dtype == "bool":  # about half of the results are true
        return clave.less(uniform, 0.8 / shape[-1] ** 0.5).compute()
    if dtype.startswith("int"):
        return (255 * uniform - 128).astype(dtype).compute()
    if dtype.startswith("complex"):
        uniform = uniform + 1j * (clave.random_uniform(shape, seed=seed + 2) - 0.5)
    return (uniform - 0.5).astype(dtype).compute()


def on_host(items: clave.Array, dtype: str) -> np.ndarray:
    return np.asarray(items.astype("float32") if dtype == "bfloat16" else items)


def check(job: Job, a: np.ndarray, b: np.ndarray, result: np.ndarray) -> None:
    """Compare a sample of the rows and columns with NumPy's, in doubles unless they are exact."""
    if a.ndim > 1:
        a, result = a[..., ::257, :], (result[..., ::257, :] if b.ndim > 1 else result[::257])
    if b.ndim > 1:
        b, result = b[..., ::61], result[..., ::61]
    if a.dtype.kind in "bi":
        np.testing.assert_array_equal(result, a @ b)
        return
    exact = a.astype(np.result_type(a, "float64")) @ b
    step = STEPS.get(job.dtype, FLOAT32_STEP)
    bound = step * abs(exact) + 8 * min(step, FLOAT32_STEP) * (abs(a).astype("float64") @ abs(b))
    np.testing.assert_array_less(abs(result - exact), bound)


def seconds(call: Call, finish: Call) -> float:
    """The median of five batches of about 20 ms, after a warm-up."""
    return median_seconds(call, finish, warm_up=2, calls=lambda each: max(2, round(0.02 / each)))


def peer_seconds(job: Job, a: np.ndarray, b: np.ndarray) -> dict[str, float]:
    """Of each peer that has this product. Both use tensor cores for halves and doubles."""
    torch, cupy = importlib.import_module("torch"), importlib.import_module("cupy")
    times = {}
    x, y = (torch.from_numpy(each).cuda().to(getattr(torch, job.dtype)) for each in (a, b))
    if a.dtype.kind in "fc":
        times["PyTorch"] = seconds(partial(torch.matmul, x, y), torch.cuda.synchronize)
    elif job.dtype == "int8" and not job.is_matvec:
        times["PyTorch's _int_mm"] = seconds(lambda: torch._int_mm(x, y).to(x.dtype), torch.cuda.synchronize)
    if job.dtype != "bfloat16":
        times["CuPy"] = seconds(
            partial(cupy.matmul, cupy.asarray(a), cupy.asarray(b)), torch.cuda.synchronize
        )
    return times


def row(job: Job, device: clave.Device, with_peers: bool) -> list[str]:
    a, b = random_items(job.left, job.dtype, 1), random_items(job.right, job.dtype, 2)
    c = (a @ b).compute()
    own = seconds(partial(clave.matmul, a, b, out=c), device.finish)
    hosts = [on_host(each, job.dtype) for each in (a, b, c)]
    check(job, *hosts)
    if job.is_matvec:
        matrix = a if a.ndim == 2 else b
        target: Any = matrix.clone()
        copy = seconds(partial(target.__setitem__, ..., matrix), device.finish)
        size = matrix.size * matrix.dtype.itemsize
        speed = f"{size / own / 1e9:.0f} GB/s, {copy / 2 / own:.2f} of a copy"
    else:
        operations = (8 if job.dtype.startswith("complex") else 2) * c.size * job.left[-1]
        speed = f"{operations / own / 1e12:.1f} Top/s"
    peers = peer_seconds(job, hosts[0], hosts[1]) if with_peers else {}
    beside = "; ".join(f"{name} {1e3 * each:.3g}" for name, each in peers.items())
    return [job.name, f"{1e3 * own:.3g}", speed, beside, f"{min(peers.values()) / own:.2f}" if peers else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "-k", nargs="+", default=[""], help="run the jobs whose names have one of these texts"
    )
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    options = parser.parse_args()
    device = clave.Device.best()
    print(device.info.name, end="\n\n")
    print("| product | ms | speed | peers, ms | of the fastest peer |\n|---|---|---|---|---|")
    for job in jobs():
        if any(text in job.name for text in options.k):
            print("|", " | ".join(row(job, device, not options.alone)), "|", flush=True)


if __name__ == "__main__":
    main()
