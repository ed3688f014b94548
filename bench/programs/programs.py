"""Twenty whole programs, each written once as plain array code over a namespace `xp`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy
from numpy.typing import NDArray

# Every contender brings its own, with no common base.
Namespace: TypeAlias = Any
Array: TypeAlias = Any
Results: TypeAlias = Array | tuple[Array, ...]


def softmax(xp: Namespace, x: Array) -> Results:
    e = xp.exp(x - xp.max(x, axis=1)[:, None])
    return e / xp.sum(e, axis=1)[:, None]


def layer_norm(xp: Namespace, x: Array, gain: Array, bias: Array) -> Results:
    d = x - xp.mean(x, axis=1)[:, None]
    return d / xp.sqrt(xp.mean(d * d, axis=1)[:, None] + 1e-5) * gain + bias


def standardize(xp: Namespace, x: Array) -> Results:
    d = x - xp.mean(x, axis=0)
    return d / xp.sqrt(xp.mean(d * d, axis=0))


def nearest_centre(xp: Namespace, x: Array, centres: Array) -> Results:
    d = x[:, None, :] - centres[None, :, :]
    return xp.min(xp.sum(d * d, axis=2), axis=1)


def jacobi(xp: Namespace, u: Array) -> Results:
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def heat(xp: Namespace, u: Array) -> Results:
    c = u[1:-1, 1:-1, 1:-1]
    return c + 0.1 * (
        u[:-2, 1:-1, 1:-1]
        + u[2:, 1:-1, 1:-1]
        + u[1:-1, :-2, 1:-1]
        + u[1:-1, 2:, 1:-1]
        + u[1:-1, 1:-1, :-2]
        + u[1:-1, 1:-1, 2:]
        - 6 * c
    )


def n_body(xp: Namespace, x: Array, y: Array, z: Array, m: Array) -> Results:
    dx, dy, dz = x[None, :] - x[:, None], y[None, :] - y[:, None], z[None, :] - z[:, None]
    r2 = dx * dx + dy * dy + dz * dz + 0.01
    w = m[None, :] / (r2 * xp.sqrt(r2))
    return xp.sum(dx * w, axis=1), xp.sum(dy * w, axis=1), xp.sum(dz * w, axis=1)


def option_prices(xp: Namespace, s: Array, k: Array, t: Array) -> Results:
    def phi(d: Array) -> Array:
        return 0.5 + 0.5 * xp.tanh(0.7978846 * (d + 0.044715 * d * d * d))

    v = 0.3 * xp.sqrt(t + 0.1)
    d1 = (xp.log((s + 1) / (k + 1)) + 0.065 * t) / v
    a, b, e = phi(d1), phi(d1 - v), (k + 1) * xp.exp(-0.02 * t)
    return (s + 1) * a - e * b, e * (1 - b) - (s + 1) * (1 - a)


def moments(xp: Namespace, x: Array) -> Results:
    return xp.min(x, axis=0), xp.max(x, axis=0), xp.sum(x, axis=0), xp.sum(x * x, axis=0)


def logistic_step(xp: Namespace, x: Array, y: Array, w: Array) -> Results:
    p = 1 / (1 + xp.exp(-(x @ (w - 0.5))))
    return w - 1e-6 * (x.T @ (p - y))


def mandelbrot(xp: Namespace, a: Array, b: Array) -> Results:
    cr, ci = 2.5 * a - 2, 2.5 * b - 1.25
    zr, zi, count = cr, ci, 0 * cr
    for _ in range(32):
        inside = zr * zr + zi * zi < 4
        zr, zi = xp.where(inside, zr * zr - zi * zi + cr, zr), xp.where(inside, 2 * zr * zi + ci, zi)
        count = xp.where(inside, count + 1, count)
    return count


def shortest_paths(xp: Namespace, d: Array) -> Results:
    for k in range(16):
        d = xp.minimum(d, d[:, k : k + 1] + d[k : k + 1, :])
    return d


def small_steps(xp: Namespace, x: Array, v: Array) -> Results:
    for _ in range(20):
        v = v - 0.01 * xp.sin(x - xp.mean(x[None, :], axis=1))
        x = x + 0.01 * v
    return x


def attention(xp: Namespace, q: Array, k: Array, v: Array) -> Results:
    return softmax(xp, (q @ k.T) * 0.125) @ v


def log_softmax(xp: Namespace, x: Array) -> Results:
    """Along the middle one of three axes, in float64."""
    d = x - xp.max(x, axis=1)[:, None, :]
    return d - xp.log(xp.sum(xp.exp(d), axis=1))[:, None, :]


def reflect(xp: Namespace, rays: Array, normals: Array) -> Results:
    """Rows of three items."""
    unit = normals / xp.sqrt(xp.sum(normals * normals, axis=1))[:, None]
    return rays - 2 * xp.sum(rays * unit, axis=1)[:, None] * unit


def label_points(xp: Namespace, x: Array, centres: Array) -> Results:
    """The nearest centre's index by the taxicab distance, in an odd dimension."""
    return xp.argmin(xp.sum(xp.abs(x[:, None, :] - centres[None, :, :]), axis=2), axis=1)


def wave(xp: Namespace, u: Array, before: Array) -> Results:
    """A stencil of 13 points, on a grid with odd sides."""
    rows, columns = u.shape

    def at(i: int, j: int) -> Array:
        return u[3 + i : rows - 3 + i, 3 + j : columns - 3 + j]

    laplacian = -49 / 9 * at(0, 0)
    for r, weight in (1, 3 / 2), (2, -3 / 20), (3, 1 / 90):
        laplacian = laplacian + weight * (at(-r, 0) + at(r, 0) + at(0, -r) + at(0, r))
    return 2 * at(0, 0) - before[3:-3, 3:-3] + 0.1 * laplacian


def quantize(xp: Namespace, x: Array) -> Results:
    """Integers, in rows of an odd length."""
    low = xp.min(x, axis=1)[:, None]
    return (x - low) * 256 // (xp.max(x, axis=1)[:, None] - low + 1)


def dense_layer(xp: Namespace, a: Array, b: Array, c: Array) -> Results:
    return xp.maximum(a @ b + c, 0)


@dataclass(frozen=True)
class Program:
    function: Callable[..., Results]
    shapes: list[tuple[int, ...]]
    dtype: str = "float32"
    signed: bool = False  # floats from -1 to 1, where the others are from 0

    @property
    def name(self) -> str:
        return self.function.__name__

    def inputs(self) -> list[NDArray[Any]]:
        return [self._random(seed, shape) for seed, shape in enumerate(self.shapes)]

    def _random(self, seed: int, shape: tuple[int, ...]) -> NDArray[Any]:
        generator = numpy.random.default_rng(seed)
        if self.dtype == "int32":
            return generator.integers(-(2**20), 2**20, shape, numpy.int32)
        items = generator.random(shape, numpy.float64 if self.dtype == "float64" else numpy.float32)
        return 2 * items - 1 if self.signed else items


def all_programs(gpu: bool) -> list[Program]:
    def size(on_gpu: int, on_cpu: int) -> int:
        return on_gpu if gpu else on_cpu

    rows, side, cube, bodies = size(16384, 2048), size(8192, 3072), size(512, 192), size(16384, 2048)
    long, tall, square, keys = size(2**26, 2**22), size(2**22, 2**17), size(4096, 1024), size(8192, 1024)
    return [
        Program(softmax, [(rows, 4096)]),
        Program(layer_norm, [(rows, 4096), (4096,), (4096,)]),
        Program(standardize, [(tall, 64)]),
        Program(nearest_centre, [(tall // 4, 16), (32, 16)]),
        Program(jacobi, [(side, side)]),
        Program(heat, [(cube,) * 3]),
        Program(n_body, [(bodies,)] * 4),
        Program(option_prices, [(long,)] * 3),
        Program(moments, [(tall, 64)]),
        Program(logistic_step, [(tall, 64), (tall,), (64,)]),
        Program(mandelbrot, [(square // 2,) * 2] * 2),
        Program(shortest_paths, [(square, square)]),
        Program(small_steps, [(1024,)] * 2),
        Program(attention, [(keys, 64)] * 3),
        Program(log_softmax, [(size(600, 60), 100, 520)], "float64"),
        Program(reflect, [(size(20_000_000, 2_000_000), 3)] * 2, signed=True),
        Program(label_points, [(size(2_000_000, 60_000), 7), (50, 7)]),
        Program(wave, [(side - 1, side + 3)] * 2),
        Program(quantize, [(size(60_000, 6000), 1001)], "int32"),
        Program(dense_layer, [(rows, 256), (256, size(4096, 512)), (size(4096, 512),)], signed=True),
    ]
