"""Times `concat`, `pad`, `roll`, `take` and `put` beside PyTorch and a copy, on one NVIDIA GPU.

Each figure is the median over rounds of the wall clock around a batch of calls and a finish, after a warm-up.
Both libraries write new results from the same random `float32` items. The copy moves as many bytes as the
result has. Clave's results are checked against NumPy's. PyTorch's `put_` does less, since it leaves a
repeated index to chance. The exit status is 1 if a target is missed.
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import clave
import numpy as np
import torch
from along_axis import milliseconds

SIDE = 8192
OF_A_COPY, OF_THE_PEER = ("copy", 0.85), ("peer", 1.0)
TORCH_MODES = {"constant": "constant", "edge": "replicate", "reflect": "reflect", "wrap": "circular"}
rng = np.random.default_rng(1)


@dataclass
class Job:
    name: str
    inputs: Callable[[], list[Any]]
    work: Callable[..., Any]  # of NumPy or Clave, and the inputs
    in_torch: Callable[..., Any] | None
    target: tuple[str, float] | None = None


def items(*shapes: tuple[int, ...]) -> Callable[[], list[Any]]:
    return lambda: [rng.random(shape, np.float32) for shape in shapes]


def joins() -> Iterator[Job]:
    for count, axis in [(2, 0), (2, 1), (3, 0), (3, 1), (4, 0), (4, 1), (8, 0), (8, 1), (1000, 0)]:
        shape = (SIDE // count, SIDE) if axis == 0 else (SIDE, SIDE // count)
        yield Job(
            f"concat of {count}, axis {axis}",
            items(*[shape] * count),
            lambda xp, *parts, axis=axis: xp.concat(parts, axis=axis),
            lambda *parts, axis=axis: torch.cat(parts, axis),
            OF_A_COPY if count < 1000 else None,
        )
    odd = items(((1 << 25) + 1,), ((1 << 25) + 2,))
    yield Job(
        "concat of 2 odd vectors",
        odd,
        lambda xp, *parts: xp.concat(parts),
        lambda *parts: torch.cat(parts),
        OF_A_COPY,
    )
    for count in (3, 16):
        yield Job(
            f"stack of {count}, last axis",
            items(*[(SIDE * SIDE // count,)] * count),
            lambda xp, *parts: xp.stack(parts, axis=-1),
            lambda *parts: torch.stack(parts, -1),
        )


def padded_by_torch(a: Any, width: int, mode: str) -> Any:  # noqa: ANN401
    return torch.nn.functional.pad(a[None], (width,) * 2 * a.ndim, TORCH_MODES[mode])


def laplacian(xp: Any, a: Any) -> Any:  # noqa: ANN401
    return xp.roll(a, 1, 0) + xp.roll(a, -1, 0) + xp.roll(a, 1, 1) + xp.roll(a, -1, 1) - 4 * a


def ring_sum(ring: Any) -> Any:  # noqa: ANN401
    return ring[:-2, 1:-1] + ring[2:, 1:-1] + ring[1:-1, :-2] + ring[1:-1, 2:] - 4 * ring[1:-1, 1:-1]


def edges() -> Iterator[Job]:
    square = items((SIDE, SIDE))
    pads = [(square, 1, mode) for mode in ("constant", "edge", "reflect", "symmetric", "wrap")]
    for inputs, width, mode in [
        *pads,
        (square, 2, "constant"),
        (square, 4, "reflect"),
        (items((400, 400, 400)), 1, "constant"),
    ]:
        yield Job(
            f"pad by {width}, {mode}" + ("" if inputs is square else ", 400^3"),
            inputs,
            lambda xp, a, width=width, mode=mode: xp.pad(a, width, mode),
            partial(padded_by_torch, width=width, mode=mode) if mode in TORCH_MODES else None,
            OF_A_COPY,
        )
    for shift, axis in [(1, 0), (1, 1), (1000, 1), ((3, 5), (0, 1)), (7, None)]:
        yield Job(
            f"roll by {shift}, axis {axis}",
            square,
            lambda xp, a, shift=shift, axis=axis: xp.roll(a, shift, axis),
            lambda a, shift=shift, axis=axis: torch.roll(a, shift, axis),
            OF_A_COPY,
        )
    yield Job("stencil of rolls", square, laplacian, partial(laplacian, torch))
    for mode in ("constant", "edge"):
        yield Job(
            f"stencil over pad, {mode}",
            square,
            lambda xp, a, mode=mode: ring_sum(xp.pad(a, 1, mode)),
            lambda a, mode=mode: ring_sum(padded_by_torch(a, 1, mode)[0]),
        )
    yield Job("tril", square, lambda xp, a: xp.tril(a), torch.tril)
    yield Job("flip", square, lambda xp, a: +xp.flip(a), lambda a: torch.flip(a, (0, 1)))
    half = items((SIDE, SIDE // 2))
    yield Job("tile", half, lambda xp, a: xp.tile(a, 2), lambda a: a.repeat(1, 2))
    yield Job("repeat", half, lambda xp, a: xp.repeat(a, 2, 1), lambda a: a.repeat_interleave(2, 1))


def put(xp: Any, a: Any, indices: Any, values: Any) -> Any:  # noqa: ANN401
    xp.put(a, indices, values)
    return a


def indexing() -> Iterator[Job]:
    orders: dict[str, Callable[[int], Any]] = {
        "random": lambda n: rng.integers(0, n, n),
        "distinct": rng.permutation,
        "ascending": np.arange,
    }
    for power, order in [(26, "random"), (26, "distinct"), (26, "ascending")] + [
        (power, order) for power in (24, 22, 16) for order in ("random", "distinct")
    ]:
        n = 1 << power

        def inputs(n: int = n, order: str = order) -> list[Any]:
            return [rng.random(n, np.float32), orders[order](n), rng.random(n, np.float32)]

        target = OF_THE_PEER if power >= 24 else None
        yield Job(
            f"take 2^{power}, {order}",
            inputs,
            lambda xp, a, i, _: xp.take(a, i),
            lambda a, i, _: a.take(i),
            target,
        )
        yield Job(f"put 2^{power}, {order}", inputs, put, torch.Tensor.put_, target)
    for axis, shape in [(0, (1 << 18, 256)), (1, (SIDE, SIDE))]:
        yield Job(
            f"take along axis {axis} of {shape[0]} x {shape[1]}",
            lambda n=shape[axis], shape=shape: [rng.random(shape, np.float32), rng.integers(0, n, n)],  # type: ignore[misc]
            lambda xp, a, i, axis=axis: xp.take(a, i, axis),
            lambda a, i, axis=axis: a.index_select(axis, i),
            OF_THE_PEER,
        )


def measure(job: Job) -> bool:
    """Prints its row, and says whether it meets its target."""
    host = job.inputs()
    ours, theirs = [clave.array(each) for each in host], [torch.from_numpy(each).cuda() for each in host]
    wanted = job.work(np, *host)
    if not np.array_equal(np.asarray(job.work(clave, *ours)), wanted):
        sys.exit(f"{job.name}: the result is wrong")
    finish, source = ours[0].device.finish, clave.array(wanted)
    own = milliseconds(lambda: job.work(clave, *ours).compute(), finish)
    ratios = {"copy": milliseconds(source.clone, finish) / own}
    if job.in_torch is not None:
        ratios["peer"] = milliseconds(partial(job.in_torch, *theirs), torch.cuda.synchronize) / own
    is_met = job.target is None or ratios[job.target[0]] >= job.target[1]
    peer = f"{ratios['peer']:.2f}" if "peer" in ratios else ""
    print(
        f"| {job.name} | {own:.3f} | {ratios['copy']:.2f} | {peer} | {'' if is_met else 'missed'} |",
        flush=True,
    )
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pattern", nargs="?", default="", help="only the jobs whose names have this expression"
    )
    pattern = parser.parse_args().pattern
    print(clave.Device.best())
    print("| job | ms | over a copy | over PyTorch | target |\n|---|---|---|---|---|")
    met = [measure(job) for job in (*joins(), *edges(), *indexing()) if re.search(pattern, job.name)]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
