"""Times the dense solvers beside cuSOLVER, through PyTorch, on a GPU, and else beside LAPACK, through SciPy.

scikit-learn runs on Clave's arrays and on PyTorch's or NumPy's. The libraries take turns after a warm-up, and
Clave's results are checked first. The exit status is 1 if a target is missed.
"""

import argparse
import importlib
import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it as it is imported

import clave
import numpy as np
import scipy.linalg
import sklearn
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from stopwatch import batch_seconds

IS_GPU = clave.Device.best().info.kind == "gpu"
torch: Any = importlib.import_module("torch") if IS_GPU else None
Function = Callable[..., Any]


@dataclass
class Job:
    name: str
    shapes: list[tuple[int, ...]]
    ours: Function
    peers: list[Function]  # the fastest counts
    error: Function  # of our results and the operands, relative to their size
    target: float | None = None
    is_definite: bool = False


def distance(got: Any, wanted: Any) -> float:
    return float(clave.norm(got - wanted) / clave.norm(wanted))


def factorisations() -> Iterator[Job]:
    large, middle, small = (8192, 2048, 2048) if IS_GPU else (2048, 2048, 1024)

    def peer(on_gpu: str, on_cpu: str, **options: object) -> Function:
        if IS_GPU:
            return getattr(torch.linalg, on_gpu)  # type: ignore[no-any-return]
        return partial(getattr(scipy.linalg, on_cpu), check_finite=False, **options)

    def job(name: str, side: int, ours: Function, peers: list[Function], error: Function, target: Any) -> Job:
        is_definite = name.startswith(("cholesky", "eigh", "eigvalsh"))
        return Job(f"`{name}`, {side}", [(side, side)], ours, peers, error, target[not IS_GPU], is_definite)

    yield job(
        "cholesky",
        large,
        clave.cholesky,
        [peer("cholesky", "cholesky", lower=True)],
        lambda lower, a: distance(lower @ lower.T, a),
        (0.7, 0.6),
    )
    yield job(
        "lu",
        large,
        partial(clave.lu, p_indices=True),
        [peer("lu_factor", "lu_factor")],
        lambda f, a: distance((f[1] @ f[2])[f[0]], a),
        (0.7, 0.6),
    )
    yield job("qr", middle, clave.qr, [peer("qr", "qr")], lambda f, a: distance(f[0] @ f[1], a), (0.5, 0.6))
    yield job(
        "eigh",
        small,
        clave.eigh,
        [peer("eigh", "eigh", driver="evd")],
        lambda f, a: distance(f[1] * f[0] @ f[1].T, a),
        (0.3, 0.5),
    )
    yield job(
        "svd",
        small,
        clave.svd,
        [peer("svd", "svd"), *([partial(torch.linalg.svd, driver="gesvd")] if IS_GPU else [])],
        lambda f, a: distance(f[0] * f[1] @ f[2], a),
        (1.0, 0.5),
    )
    yield job(
        "eig",
        small // 2,
        clave.eig,
        [peer("eig", "eig")],
        lambda f, a: distance(f[1] * f[0], a @ f[1]),
        (None, None),
    )


def systems() -> Iterator[Job]:
    def error(x: Any, a: Any, b: Any) -> float:
        return float(clave.norm(a @ x - b) / clave.norm(x) / a.shape[-1])

    peers = [torch.linalg.solve] if IS_GPU else [np.linalg.solve]
    for count, side, target in (100_000, 8, 2 if IS_GPU else None), (10_000, 32, None):
        shapes: list[tuple[int, ...]] = [(count, side, side), (count, side, 1)]
        yield Job(f"`solve`, {count:,} of {side} x {side}", shapes, clave.solve, peers, error, target)


def estimators() -> Iterator[Job]:
    def variances(solver: str, x: Any) -> Any:
        return PCA(16, svd_solver=solver).fit(x).explained_variance_

    def weights(x: Any, y: Any) -> Any:
        return Ridge(solver="svd").fit(x, y).coef_

    def job(name: str, fit: Function, shapes: list[tuple[int, ...]]) -> Job:
        def error(got: Any, *operands: Any) -> float:
            return distance(got, clave.array(fit(*map(for_peer, operands)).tolist()))

        return Job(f"{name}, {shapes[0][0]:,} x 256", shapes, fit, [fit], error)

    rows = 10**6 if IS_GPU else 10**5
    for solver in "covariance_eigh", "full":
        yield job(f"PCA by `{solver}`", partial(variances, solver), [(rows, 256)])
    yield job("ridge regression", weights, [(rows, 256), (rows,)])


def for_peer(array: clave.Array) -> Any:
    """A square matrix lies by columns, which spares LAPACK's callers a transposition."""
    items = np.asarray(array, order="F" if array.shape == (len(array),) * 2 else "C")
    return torch.as_tensor(items, device="cuda") if IS_GPU else items


def finish() -> None:
    clave.Device.best().finish()
    if IS_GPU:
        torch.cuda.synchronize()


def times(job: Job) -> list[float]:
    """Clave's, and then the peers'."""
    operands = [clave.random_normal(shape, seed=i).compute() for i, shape in enumerate(job.shapes)]
    if job.is_definite:
        side = len(operands[0])
        operands = [(operands[0] @ operands[0].T / side + clave.array(np.eye(side, dtype="f"))).compute()]
    error = job.error(job.ours(*operands), *operands)
    assert error < 1e-3, f"{job.name}: the error is {error}"

    def ours() -> None:
        results = job.ours(*operands)
        clave.compute(*(results if isinstance(results, tuple) else [results]))

    works: list[Function] = [ours, *(partial(peer, *map(for_peer, operands)) for peer in job.peers)]
    calls = [max(1, min(20, int(0.03 / batch_seconds(work, finish, 1)))) for work in works * 2][len(works) :]

    def turn(work: Function, count: int) -> float:
        # OpenBLAS's threads spin for a while, and a GPU must switch from the other library's context.
        batch_seconds(work, finish, 1) if count > 1 and IS_GPU else time.sleep(0.15 * (not IS_GPU))
        return batch_seconds(work, finish, count)

    rounds = [list(map(turn, works, calls)) for _ in range(5 if IS_GPU else 9)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the jobs' names")
    pattern, verdicts = parser.parse_args().pattern, []
    sklearn.set_config(array_api_dispatch=True)
    print(f"{clave.Device.best().info.name}\n\n| job | Clave, ms | peer, ms | times as fast | target |")
    print("|---|---|---|---|---|")
    for job in [*factorisations(), *systems(), *estimators()]:
        if not re.search(pattern, job.name):
            continue
        ours, *others = times(job)
        ratio, verdict = min(others) / ours, ""
        if job.target is not None:
            verdicts.append(ratio >= job.target)
            verdict = f"{job.target}, {'met' if verdicts[-1] else 'MISSED'}"
        print(f"| {job.name} | {1e3 * ours:.3g} | {1e3 * min(others):.3g} | {ratio:.2f} | {verdict} |")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
