"""Random programs give what NumPy's eager order gives, however they are fused.

Each new kernel takes a driver up to a second, so few programs run. CLAVE_PROPERTY_ROUNDS asks for more.
"""

import hashlib
import math
import operator
import os
import random
import sys
from collections.abc import Callable
from typing import Any

import clave
import numpy as np
import pytest
from programs import run

ROUNDS = int(os.environ.get("CLAVE_PROPERTY_ROUNDS", "4"))
SHAPES = [(6,), (4, 6), (4, 6), (6, 6), (4, 1), (3, 4, 6), (2, 3, 2, 6), (37, 6)]
MOST_ITEMS = 2000


class Name:
    """One variable, in Clave and in NumPy."""

    def __init__(self, ours: clave.Array, host: Any) -> None:
        self.ours, self.host = ours, host


def fits(value: Name, target: Name) -> bool:
    given, wanted = value.host.shape, target.host.shape
    return len(given) <= len(wanted) and all(
        a in (1, b) for a, b in zip(given[::-1], wanted[::-1], strict=False)
    )


class Program:
    """Takes random steps on a few variables. Every choice follows from the seed, and none from a value."""

    def __init__(self, seed: int, dtype: str) -> None:
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.dtype = np.dtype(dtype)
        self.is_exact = self.dtype.kind == "i"
        self.seen = hashlib.sha256()
        self.steps: list[str] = []
        self.names = [self.fresh() for _ in range(3)]

    def run(self, length: int) -> str:
        """Gives a digest of all that it has read."""
        makers = {self.fresh: 1, self.source: 1, self.view: 6, self.map: 8, self.reduction: 3}
        makers |= {self.product: 1, self.scan: 1, self.copy: 1}
        actions = {self.assign: 2, self.in_place: 2, self.drop: 2, self.look: 1, self.compute: 1}
        weights: dict[Callable[[], Any], int] = {**makers, **actions}
        for step in self.random.choices(list(weights), list(weights.values()), k=length):
            if (made := step()) is not None and made.host.size <= MOST_ITEMS:
                self.names.append(made)
            self.steps.append(f"{step.__name__} {made.host.shape if made else ''}")
            del made
            while len(self.names) > 6:
                self.drop()
        while self.names:
            self.check(self.names.pop(self.random.randrange(len(self.names))))
        return self.seen.hexdigest()

    def pick(self, suits: Callable[[Name], bool] = lambda _: True) -> Any:
        """Mostly a recent one, so that chains grow."""
        names = [name for name in self.names if suits(name)]
        return self.random.choices(names, range(1, len(names) + 1))[0] if names else None

    def result(self, ours: clave.Array, host: Any) -> Name:
        """NumPy may lay a result out as its operands are, which decides whether a reshape of it is a view."""
        return Name(ours, np.array(host, order="C"))

    def check(self, name: Name) -> None:
        got = np.asarray(name.ours)
        self.seen.update(got.tobytes())
        assert (got.shape, got.dtype) == (name.host.shape, name.host.dtype), self.steps
        assert np.array_equal(got, name.host) if self.is_exact else np.isfinite(got).all(), self.steps

    def host_items(self, shape: tuple[int, ...]) -> np.ndarray:
        return (
            self.numbers.uniform(-1, 1, shape).astype(self.dtype)
            if not self.is_exact
            else self.numbers.integers(-9, 9, shape, self.dtype)
        )

    def fresh(self) -> Name:
        host = self.host_items(self.random.choice(SHAPES))
        return Name(clave.array(host), host)

    def source(self) -> Name:
        shape = self.random.choice(SHAPES)
        if self.random.random() < 0.5:
            return Name(clave.full(shape, 2, self.dtype), np.full(shape, 2, self.dtype))
        return Name(
            clave.iota(shape, self.dtype), np.arange(math.prod(shape), dtype=self.dtype).reshape(shape)
        )

    def subscript(self, shape: tuple[int, ...]) -> tuple[Any, ...]:
        key: list[Any] = []
        for extent in shape[: self.random.randint(1, 4)]:
            choices = [np.s_[:], np.s_[:], np.s_[::-1], np.s_[::2], np.s_[1:], np.s_[:-1], np.s_[-2::-2]]
            choices = choices if extent > 1 else choices[:4]
            key.append(self.random.choice([*choices, self.random.randrange(-extent, extent)]))
        if len(shape) < 4 and self.random.random() < 0.2:
            key.insert(self.random.randint(0, len(key)), None)
        return (*key, ...)

    def view(self) -> Name:
        x = self.pick()
        kind = self.random.choice(["subscript", "subscript", "T", "transpose", "reshape"])
        if kind == "subscript":
            key = self.subscript(x.host.shape)
            return Name(x.ours[key], x.host[key])
        if kind == "T":
            return Name(x.ours.T, x.host.T)
        if kind == "transpose":
            axes = self.random.sample(range(x.host.ndim), x.host.ndim)
            return Name(x.ours.transpose(axes), x.host.transpose(axes))
        shape = self.random.choice([(-1,)] + [(-1, n) for n in (1, 2, 3, 4, 6) if x.host.size % n == 0])
        ours, host = x.ours.reshape(shape), x.host.reshape(shape)
        # A part of a pending array may come to be stored alone, with no gaps that would force a copy.
        is_part = x.host.base is not None and x.host.size < x.host.base.size
        return self.result(+ours, host) if is_part and not x.host.flags.c_contiguous else Name(ours, host)

    def copy(self) -> Name:
        x = self.pick()
        ours = self.random.choice([operator.pos, clave.Array.clone, lambda a: a.astype(self.dtype)])(x.ours)
        return self.result(ours, x.host)

    def map(self) -> Name:
        x = self.pick()
        y = self.pick(lambda y: fits(y, x) or fits(x, y))
        # Floats stay small, since infinities and NaN would hide a difference.
        costly = (lambda m, a, b: a // 3 + b) if self.is_exact else (lambda m, a, b: m.sin(a * b))
        function = self.random.choice(
            [
                costly,
                costly,
                lambda m, a, b: a + b,
                lambda m, a, b: b - 3 * a,
                lambda m, a, b: m.maximum(a, -b),
            ]
        )
        return self.result(function(clave, x.ours, y.ours), function(np, x.host, y.host))

    def reduction(self) -> Name | None:
        if (x := self.pick(lambda x: x.host.ndim > 0)) is None:
            return None
        axes = tuple(self.random.sample(range(x.host.ndim), self.random.randint(1, x.host.ndim)))
        name, keeps = self.random.choice(["sum", "sum", "max"]), self.random.random() < 0.5
        return self.result(
            getattr(clave, name)(x.ours, axes, keepdims=keeps),
            getattr(np, name)(x.host, axes, keepdims=keeps),
        )

    def product(self) -> Name | None:
        x = self.pick(lambda x: x.host.ndim in (1, 2))
        y = x and self.pick(lambda y: y.host.ndim in (1, 2) and y.host.shape[-1] == x.host.shape[-1])
        return y and self.result(x.ours @ y.ours.T, x.host @ y.host.T)

    def scan(self) -> Name:
        x = self.pick()
        return self.result(clave.inclusive_scan(x.ours), np.cumsum(x.host))

    def target(self) -> Name:
        x = self.pick()
        if self.random.random() < 0.5:
            return x
        key = self.subscript(x.host.shape)
        return Name(x.ours[key], x.host[key])

    def assign(self) -> None:
        target = self.target()
        value = self.pick(lambda value: fits(value, target))
        if value is None or self.random.random() < 0.2:
            target.ours[...] = target.host[...] = self.random.choice([5, self.host_items(target.host.shape)])
        else:
            target.ours[...], target.host[...] = value.ours, value.host.copy()

    def in_place(self) -> None:
        target = self.target()
        value = self.pick(lambda value: fits(value, target)) or target
        if self.random.random() < 0.5:
            target.ours += value.ours
            target.host += value.host
        else:
            clave.subtract(value.ours, target.ours, out=target.ours)
            np.subtract(value.host, target.host, out=target.host)

    def drop(self) -> None:
        if len(self.names) > 2:
            self.names.pop(self.random.randrange(len(self.names) - 1))

    def look(self) -> None:
        self.check(self.pick())

    def compute(self) -> None:
        clave.compute(*(self.pick().ours for _ in range(3)))


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_integers_are_numpys(seed: int) -> None:
    Program(seed, "int64").run(30)


def digests() -> list[str]:
    return [Program(1000 + seed, "float32").run(20) for seed in range(ROUNDS // 2)]


def test_fusing_changes_no_bit() -> None:
    paths = os.pathsep.join(sys.path)
    unfused = run(sys.executable, "-B", __file__, CLAVE_TESTING="fuses=0", PYTHONPATH=paths)
    assert digests() == unfused.stdout.split()


if __name__ == "__main__":
    print(*digests())
