"""Prices three options on a share by Monte Carlo, from a year of daily prices along each of many paths.

python3 option_prices.py [--library numpy|cupy|clave.numpy] [--paths 1000000] [--picture option_prices.png]
"""

import argparse
import importlib
import math
from typing import Any

import matplotlib.pyplot as plt

SPOT, STRIKE, BARRIER = 100.0, 100.0, 85.0
RATE, VOLATILITY = 0.03, 0.25  # a year
DAYS = 252
NAMES = ["European call", "Asian call", "down-and-out call"]


def simulate(np: Any, paths: int, batch: int = 250_000, seed: int = 1) -> tuple[Any, Any, Any]:
    """Each option's discounted payoff on each path, the share knocked out by each day, and a few paths."""
    rng = np.random.default_rng(seed)
    dt = 1 / DAYS
    drift, spread = (RATE - VOLATILITY**2 / 2) * dt, VOLATILITY * math.sqrt(dt)
    payoffs = np.empty((len(NAMES), paths))
    knock_outs = np.zeros(DAYS)

    for first in range(0, paths, batch):
        count = min(batch, paths - first)
        returns = drift + spread * rng.standard_normal((count, DAYS))
        prices = SPOT * np.exp(np.cumsum(returns, axis=1))

        below = prices < BARRIER
        is_out = below.any(axis=1)
        european = np.maximum(prices[:, -1] - STRIKE, 0)
        payoffs[0, first : first + count] = european
        payoffs[1, first : first + count] = np.maximum(prices.mean(axis=1) - STRIKE, 0)
        payoffs[2, first : first + count] = np.where(is_out, 0, european)
        knock_outs += np.bincount(below.argmax(axis=1)[is_out], minlength=DAYS)

    payoffs *= math.exp(-RATE)
    return payoffs, np.cumsum(knock_outs) / paths, prices[:40]


def estimates(np: Any, payoffs: Any) -> tuple[Any, Any]:
    """The prices, and their standard errors."""
    return payoffs.mean(axis=1), payoffs.std(axis=1) / np.sqrt(payoffs.shape[1])


def draw(samples: Any, knocked_out: Any, counts: Any, running: Any, path: str) -> None:
    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(11, 3.4), layout="constrained")
    for prices in samples:
        left.plot(prices, color="indianred" if prices.min() < BARRIER else "steelblue", linewidth=0.6)
    left.axhline(BARRIER, color="black", linestyle="--")
    left.set(title="Some paths, and the barrier", xlabel="day")
    middle.plot(100 * knocked_out, color="indianred")
    middle.set(title="Paths knocked out, %", xlabel="day")
    right.semilogx(counts, running.T, label=NAMES)
    right.set(title="Estimated price", xlabel="paths")
    right.legend()
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", choices=["numpy", "cupy", "clave.numpy"], default="clave.numpy")
    parser.add_argument("--paths", type=int, default=1_000_000)
    parser.add_argument("--picture", default="option_prices.png")
    options = parser.parse_args()
    np = importlib.import_module(options.library)

    payoffs, knocked_out, samples = simulate(np, options.paths)
    for name, price, error in zip(NAMES, *estimates(np, payoffs), strict=True):
        print(f"{name}: {float(price):.3f} +- {float(error):.3f}")
    counts = (options.paths ** np.linspace(0.3, 1, 200)).astype(int)
    running = np.cumsum(payoffs, axis=1)[:, counts - 1] / counts
    samples, knocked_out, counts, running = (
        each.get() if hasattr(each, "get") else each for each in (samples, knocked_out, counts, running)
    )
    draw(samples, knocked_out, counts, running, options.picture)


if __name__ == "__main__":
    main()
