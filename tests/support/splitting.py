"""Expressions that run in pieces, in chunks or on ranks, with NumPy's answers."""

from typing import Any

import numpy as np
from programs import THOROUGH


def save_arrays(rows: int) -> dict[str, Any]:
    """Seeded arrays of so many rows, each in its file."""
    random = np.random.default_rng(rows)
    arrays = {
        "x": random.normal(size=rows),
        "k": random.integers(0, 50, rows).astype(">i4"),
        "A": random.normal(size=(rows, 7)),
        "F": np.asfortranarray(random.normal(size=(rows, 7))),
        "v": random.normal(size=7),
    }
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)
    return arrays


BINDINGS = [f"{name}={name}.npy" for name in "xkAFv"]

CASES = {
    "sin(x) * k + iota(ROWS)": "np.sin(x) * k + np.arange(len(x))",
    "concat([x[:3], v])[:4] * sum(x + tile(v[:1], ROWS) * roll(iota(ROWS), 1)) + sum(pad(A[:2], 1))": (
        "np.concatenate([x[:3], v])[:4] * (x + v[0] * np.roll(np.arange(len(x)), 1)).sum()"
        " + np.pad(A[:2], 1).sum()"
    ),
    "(A - mean(A, axis=0)) * v + F / x[:, None]": "(A - A.mean(0)) * v + F / x[:, None]",
    "sum(x) + norm(A) + mean(k) + count_nonzero(k)": (
        "x.sum() + np.linalg.norm(A) + k.mean() + (k != 0).sum()"
    ),
    "argmax(k) + 1e6 * argmin(F) + max(x)": "k.argmax() + 1e6 * F.argmin() + x.max()",
    "argmin(floor(A), axis=0) + any(A > 3, axis=0)": "np.floor(A).argmin(0) + (A > 3).any(0)",
    "sum(A, axis=1) + A[:, 2] + F @ v": "A.sum(1) + A[:, 2] + F @ v",
    "A.T @ (A @ v) + x @ F": "A.T @ (A @ v) + x @ F",
    "histogram(A, 9, -2, 2) + histogram(k + 0.5, 9)": (
        "np.histogram(A, 9, (-2, 2))[0] + np.histogram(k + 0.5, 9)[0]"
    ),
    "inclusive_scan(A, axis=1) + exclusive_scan(F, axis=-1, segments=v > 9) + sort(A, 1) + argsort(F, 1)": (
        "A.cumsum(1) + F.cumsum(1) - F + np.sort(A, 1) + F.argsort(1)"
    ),
    "top_k(A, 2, 1) + inclusive_scan(F.T, axis=0, segments=x > 0).T[:, 5:]": (
        "(-A).argsort(1)[:, :2] + np.where(x[:, None] > 0, F, F.cumsum(1))[:, 5:]"
    ),
    "bincount(k)": "np.bincount(k)",
    "logaddexp(x, k) * var(x) + var(A, axis=1) + softmax(x) * logsumexp(x)": (
        "np.logaddexp(x, k) * x.var() + A.var(1) + np.exp(x) / np.exp(x).sum() * np.log(np.exp(x).sum())"
    ),
    "mean(A[:, :, None] * v, axis=[0, 2], keepdims=True)": "(A[:, :, None] * v).mean((0, 2), keepdims=True)",
    "(A.T * x).T + argmax(A.T, axis=0)[:, None] + sum(F.T, axis=1)": (
        "(A.T * x).T + A.argmax(1)[:, None] + F.sum(0)"
    ),
    "int64(A * 9).T @ int64(F * 9) + A.T @ F": "(A * 9).astype('i8').T @ (F * 9).astype('i8') + A.T @ F",
    "sum(F[-900:-1, ::-2]) + (A @ v)[ROWS // 2] + x[:3] + sum(x[:0])": (
        "F[-900:-1, ::-2].sum() + (A @ v)[len(x) // 2] + x[:3]"
    ),
}


def check_output(reference: str, arrays: dict[str, Any]) -> None:
    expected = np.asarray(eval(reference, {"np": np}, arrays))
    got = np.load("y.npy")
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(got, expected, rtol=1e-11, atol=1e-9)


def save_narrow_and_complex(rows: int) -> dict[str, Any]:
    """Whole numbers, whose sums are exact in float32. Those of half of the halves overflow float16."""
    random = np.random.default_rng(rows)
    signs = np.where(np.arange(rows) < rows / 2, 1, -1)[:, None]
    real, imaginary = random.integers(-9, 10, (2, rows, 3))
    arrays = {
        "H": (random.integers(200, 210, (rows, 3)) * signs).astype(">f2"),
        "Z": np.asfortranarray(real + 1j * imaginary, ">c8"),
        "B": random.integers(-9, 10, (rows, 1, 2, 3), "i2"),
    }
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)
    return {name: array.astype("f4") if name == "H" else array for name, array in arrays.items()}


# The references have the halves as floats.
NARROW_AND_COMPLEX = {
    "sum(H, axis=0) + H.T @ (H * 0 + 1)": "H.sum(0).astype('f2') + (H.T @ (H * 0 + 1)).astype('f2')",
}
if THOROUGH:
    NARROW_AND_COMPLEX |= {
        "Z.T @ Z + mean(Z * 0 + 2j) + sum(Z) + Z[0] * float32(argmax(Z))": (
            "Z.T @ Z + 2j + Z.sum() + Z[0] * np.float32(Z.argmax())"
        ),
        "B @ int16(iota(2, 3, 4))": "B @ np.arange(24, dtype='i2').reshape(2, 3, 4)",
    }


def check_exactly(reference: str, arrays: dict[str, Any]) -> None:
    np.testing.assert_array_equal(np.load("y.npy"), eval(reference, {"np": np}, arrays), strict=True)
