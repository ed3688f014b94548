"""How each contender runs a program, and the timing that all of them share."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray
from programs import Array, Namespace, Program, Results

SAMPLE_STEP = 97

Function: TypeAlias = Callable[..., Results]


@dataclass(frozen=True)
class Contender:
    xp: Namespace
    upload: Callable[[NDArray[Any]], Array]
    wrap: Callable[[Function], Function]
    finish: Callable[[Results], object]
    download: Callable[[Array], NDArray[Any]]


@dataclass(frozen=True)
class Timing:
    seconds: float
    samples: list[NDArray[Any]]


def listed(results: Results) -> tuple[Array, ...]:
    return results if isinstance(results, tuple) else (results,)


def unwrapped(function: Function) -> Function:
    return function


def with_clave(compiled: bool) -> Contender:
    import clave

    xp: Namespace = clave
    device = clave.Device.best()

    def wrap(function: Function) -> Function:
        function = xp.compile(function) if compiled else function
        return lambda *arrays: clave.compute(*listed(function(*arrays)))

    return Contender(xp, clave.array, wrap, lambda _: device.finish(), numpy.asarray)


def with_cupy() -> Contender:
    import cupy

    return Contender(cupy, cupy.asarray, unwrapped, lambda _: cupy.cuda.Device().synchronize(), cupy.asnumpy)


def with_jax(gpu: bool, doubles: bool) -> Contender:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # the others need memory too
    import jax

    jax.config.update("jax_default_matmul_precision", "highest")
    jax.config.update("jax_enable_x64", doubles)
    upload = partial(jax.device_put, device=jax.devices("gpu" if gpu else "cpu")[0])
    return Contender(jax.numpy, upload, jax.jit, jax.block_until_ready, numpy.asarray)


def with_torch(gpu: bool, compiled: bool) -> Contender:
    import torch

    torch._dynamo.reset()  # else it stops compiling after eight programs
    same = ("abs", "argmin", "exp", "log", "mean", "minimum", "sin", "sqrt", "sum", "tanh", "where")
    xp = SimpleNamespace(
        **{name: getattr(torch, name) for name in same},
        max=lambda x, axis: torch.amax(x, axis),
        min=lambda x, axis: torch.amin(x, axis),
        maximum=torch.clamp_min,
    )
    return Contender(
        xp,
        lambda items: torch.from_numpy(items).to("cuda" if gpu else "cpu"),
        torch.compile if compiled else unwrapped,
        lambda _: gpu and torch.cuda.synchronize(),
        lambda array: array.cpu().numpy(),
    )


def contender_named(name: str, program: Program, gpu: bool) -> Contender:
    match name:
        case "clave" | "clave.compile":
            return with_clave(name == "clave.compile")
        case "torch" | "torch.compile":
            return with_torch(gpu, name == "torch.compile")
        case "jax":
            return with_jax(gpu, program.dtype == "float64")
        case "cupy":
            return with_cupy()
    return Contender(numpy, numpy.asarray, unwrapped, lambda _: None, numpy.asarray)


def prepare(contender: Contender, program: Program, inputs: list[NDArray[Any]]) -> Callable[[], Results]:
    """A call of the program, on inputs that have reached the device."""
    arrays = tuple(contender.upload(each) for each in inputs)
    contender.finish(arrays)
    return partial(contender.wrap(lambda *given: program.function(contender.xp, *given)), *arrays)


def samples_of(results: Results, download: Callable[[Array], NDArray[Any]]) -> list[NDArray[Any]]:
    return [download(each).ravel()[::SAMPLE_STEP].astype("float64") for each in listed(results)]


def measure(contender: Contender, call: Callable[[], Results], rounds: int, batch: int) -> Timing:
    """The median over rounds of a batch of calls and a finish, after a warm-up."""
    results = call()
    contender.finish(results)
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        for _ in range(batch):
            results = call()
        contender.finish(results)
        times.append((time.perf_counter() - start) / batch)
    return Timing(statistics.median(times), samples_of(results, contender.download))
