"""The benchmark's whole programs at small, awkward sizes: NumPy's values, from few kernels."""

import dataclasses
import os
import runpy
import sys
from typing import Any

import clave
import numpy as np
import pytest
from programs import ROOT, run

PROGRAMS = {
    program.name: program
    for program in runpy.run_path(str(ROOT / "bench/programs/programs.py"))["all_programs"](gpu=False)
}

# The shapes of the inputs, and the most kernels.
CASES = {
    "softmax": ([(37, 1001)], 1),
    "layer_norm": ([(37, 520), (520,), (520,)], 1),
    "standardize": ([(203, 67)], 1),
    "nearest_centre": ([(4099, 16), (33, 16)], 1),
    "heat": ([(43, 41, 47)], 1),
    "n_body": ([(2311,)] * 4, 1),
    "option_prices": ([(4099,)] * 3, 1),
    "moments": ([(4099, 67)], 1),
    "logistic_step": ([(1001, 67), (1001,), (67,)], 3),
    "shortest_paths": ([(131, 131)], 16),
    "attention": ([(131, 67)] * 3, 3),
    "reflect": ([(4099, 3)] * 2, 1),
    "label_points": ([(4099, 7), (50, 7)], 1),
    "wave": ([(301, 307)] * 2, 1),
    "quantize": ([(67, 1001)], 1),
    "forces": ([(701, 3)], 1),
    "four_sweeps": ([(301, 307)], 2),
}


def forces(xp: Any, points: Any) -> Any:
    """The components share each pair's distance."""
    d = points[:, None, :] - points[None, :, :]
    r2 = xp.sum(d * d, axis=2) + 0.1
    return xp.sum(d / (r2 * xp.sqrt(r2))[:, :, None], axis=1)


def four_sweeps(xp: Any, u: Any) -> Any:
    for _ in range(4):
        u = PROGRAMS["jacobi"].function(xp, u)
    return u


PROGRAMS |= {
    function.__name__: dataclasses.replace(PROGRAMS["jacobi"], function=function)
    for function in (forces, four_sweeps)
}


def listed(results: Any) -> tuple[Any, ...]:
    return results if isinstance(results, tuple) else (results,)


@pytest.mark.parametrize("name", CASES)
def test_a_program_is_numpys(name: str) -> None:
    shapes, most_kernels = CASES[name]
    program = dataclasses.replace(PROGRAMS[name], shapes=shapes)
    inputs = program.inputs()
    results = listed(program.function(clave, *map(clave.array, inputs)))
    schedule = clave.explain(*results)
    assert 0 < schedule.count("kernel ") <= most_kernels, schedule

    clave.compute(*results)
    wide = [each.astype("float64") if each.dtype.kind == "f" else each for each in inputs]
    for got, expected in zip(results, listed(program.function(np, *wide)), strict=True):
        tolerance = 1e-5 * np.abs(expected).max() if expected.dtype.kind == "f" else 0
        np.testing.assert_allclose(np.asarray(got), expected, rtol=0, atol=tolerance)


def dependent_means(xp: Any, x: Any, y: Any) -> Any:
    d = x[:, None] - y[None, :]
    level = xp.max(d, axis=1)[:, None]
    for _ in range(3):
        level = xp.mean((d - level) * (d - level), axis=1)[:, None]
    return level


@pytest.mark.parametrize("overrides", ["gpu_shape=0", "gpu_shape=1,rows.busy=64"])
def test_long_rows_of_repeated_inputs_fit_a_small_stack(overrides: str) -> None:
    command = ("sh", "-c", 'ulimit -s 2048 && exec "$@"', "sh", sys.executable, "-B", __file__)
    run(*command, CLAVE_TESTING=overrides, PYTHONPATH=os.pathsep.join(sys.path))


if __name__ == "__main__":
    points = [np.random.default_rng(n).random(n, "float32") for n in (256, 16383)]
    means = dependent_means(clave, *map(clave.array, points))
    np.testing.assert_allclose(np.asarray(means), dependent_means(np, *points), rtol=1e-4)
