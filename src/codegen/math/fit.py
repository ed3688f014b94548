"""Derives the polynomials of the .cl files beside it, and prints each with its worst error. Needs mpmath.

Each fit minimises the relative error of the whole function, by Remez's exchange on a grid.
"""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

import mpmath as mp

mp.mp.prec = 200
Curve = Callable[[mp.mpf], mp.mpf]
GRID_POINTS = 1500


class Fit(NamedTuple):
    """`weight` turns an error in `target` into a relative error of the whole function."""

    name: str
    target: Curve
    weight: Curve
    low: float
    high: float
    terms: dict[int, int]  # by the bits of the type


def odd_series(name: str, function: Curve, high: float, terms: dict[int, int], slope: int = 1) -> Fit:
    """Describe P in function(x) = slope * x + x^3 * P(x^2), for x up to `high`."""
    return Fit(
        name,
        lambda z: (function(mp.sqrt(z)) - slope * mp.sqrt(z)) / z**1.5,
        lambda z: z**1.5 / function(mp.sqrt(z)),
        0,
        high**2,
        terms,
    )


def log_ratio(s: mp.mpf) -> mp.mpf:
    return 2 * mp.atanh(s)


def erf_tail(high: float, terms: dict[int, int]) -> Fit:
    """Describe P in erf(1 + t) = 1 - exp(P(t)). 8^t raises the weight far out, to steady the fit there."""
    return Fit(
        "erf from 1", lambda t: mp.log(mp.erfc(1 + t)), lambda t: 8**t * mp.erfc(1 + t), 0, high - 1, terms
    )


FITS = [
    Fit(
        "exp",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: abs(r**2 / mp.expm1(r)),
        -0.347,
        0.347,
        {32: 5, 64: 11},
    ),
    Fit(
        "log",
        lambda f: (mp.log1p(f) - f) / f**2,
        lambda f: abs(f**2 / mp.log1p(f)),
        -0.2929,
        0.4143,
        {32: 9},
    ),
    odd_series("log", log_ratio, 0.1716, {64: 7}, slope=2),
    odd_series("pow", log_ratio, 0.1716, {32: 4}, slope=2),
    Fit(
        "pow",
        lambda z: (log_ratio(mp.sqrt(z)) / mp.sqrt(z) - 2 - 2 * z / 3) / z**2,
        lambda z: z**2 / 2,
        0,
        0.1716**2,
        {64: 7},
    ),
    odd_series("sine in cos and tan", mp.sin, 0.81, {32: 3, 64: 6}),
    Fit(
        "cosine",
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        lambda z: z / mp.cos(mp.sqrt(z)),
        0,
        0.81**2,
        {32: 4, 64: 7},
    ),
    odd_series("asin", mp.asin, 0.5, {32: 5, 64: 12}),
    odd_series("atan", mp.atan, 1, {32: 9, 64: 20}),
    Fit("erf to 1", lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, lambda z: 1, 0, 1, {32: 7, 64: 12}),
    erf_tail(4, {32: 8}),
    erf_tail(6, {64: 18}),
]


def minimax(fit: Fit, terms: int) -> tuple[list[mp.mpf], mp.mpf]:
    """Return the coefficients, highest power first, and their worst weighted error."""
    nodes = [(1 - mp.cospi(mp.mpf(2 * i + 1) / (2 * GRID_POINTS))) / 2 for i in range(GRID_POINTS)]
    grid = [
        (x, fit.target(x), fit.weight(x)) for x in (fit.low + (fit.high - fit.low) * node for node in nodes)
    ]
    peaks = [GRID_POINTS * (3 * i + 1) // (3 * terms + 4) for i in range(terms + 1)]
    for _ in range(12):
        rows = [
            [grid[i][0] ** p for p in range(terms)] + [(-1) ** n / grid[i][2]] for n, i in enumerate(peaks)
        ]
        coefficients = list(mp.lu_solve(rows, [grid[i][1] for i in peaks]))[-2::-1]
        errors = [(mp.polyval(coefficients, x) - y) * weight for x, y, weight in grid]
        runs = groupby(enumerate(errors), key=lambda point: point[1] > 0)
        peaks = [max(run, key=lambda point: abs(point[1]))[0] for _, run in runs]
        while len(peaks) > terms + 1:
            peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
    return coefficients, max(map(abs, errors))


def literal(value: mp.mpf, bits: int) -> str:
    with mp.workprec(24 if bits == 32 else 53):
        digits, exponent = float(+value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if bits == 32 else ''}"


def main() -> None:
    for fit in FITS:
        for bits, terms in fit.terms.items():
            coefficients, error = minimax(fit, terms)
            print(f"{fit.name}, {bits} bits, error 2^{float(mp.log(error, 2)):.1f}:")
            print("    " + ", ".join(literal(each, bits) for each in coefficients))


if __name__ == "__main__":
    main()
