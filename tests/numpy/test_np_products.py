"""Products, `einsum` and `linalg`, against NumPy."""

# ruff: noqa: B023 (each function is called within its turn of the loop)

from math import inf, nan
from typing import Any

import clave
import clave.numpy as cnp
import numpy as np
import pytest
from comparing import refused
from numpy_cases import NUMBERS, Case, cases
from numpy_twins import agrees
from random_arrays import kernel_count


@pytest.mark.parametrize("name", ["dot", "inner", "outer", "kron", "vdot", "vecdot"])
def test_products_of_two(name: str) -> None:
    for case in cases(name, 3):
        a, shape = case.items(case.shape(0, 2 if name in ("outer", "kron") else 3)), list(case.shape(0, 2))
        if name in ("vdot", "vecdot"):
            shape = list(case.pick(a.shape, a.shape[::-1] if name == "vdot" else a.shape[-1:]))
        elif shape and a.ndim and case.pick(True, True, True, False):
            shape[0 if name == "dot" else -1] = a.shape[-1]
        case.check(
            lambda xp, a, b: getattr(xp, name)(a, b),
            a,
            case.items(tuple(shape), case.pick(NUMBERS, a.dtype.str)),
        )


def test_types_are_numpys() -> None:
    narrow, flags = np.full(5, 100, np.int8), np.array([True, False, True])
    agrees(lambda xp, a: (xp.dot(a, a), xp.trace(xp.outer(a, a)), xp.dot(a, 2), xp.einsum("i->", a)), narrow)
    agrees(lambda xp, a: (xp.vdot(a, a), xp.inner(a, ~a)), flags)
    agrees(lambda xp, a: xp.vecdot(a, a[::-1]), np.array([300, 1, 1, -300, 300, 300], np.float16))


def test_many_axes() -> None:
    a, b = np.arange(24.0).reshape(2, 1, 3, 2, 2), np.arange(12.0).reshape(3, 2, 2)
    agrees(
        lambda xp, a, b: (xp.kron(a, b), xp.dot(a, b), xp.vecdot(b, b[:, :1], axis=0, keepdims=True)), a, b
    )


def test_tensordot() -> None:
    for case in cases("tensordot", 3):
        a = case.items(case.shape())
        own = case.rng.permutation(a.ndim)[: case.rng.integers(a.ndim + 1)].tolist()
        shape = (*(a.shape[axis] for axis in own), *case.shape(0, 1))
        order = case.rng.permutation(len(shape))
        b, others = case.items(shape).transpose(order), np.argsort(order)[: len(own)].tolist()
        axes = case.pick((own, others), (own, others), len(own))
        case.check(lambda xp, a, b: xp.tensordot(a, b, axes), a, b)


def test_cross_and_trace() -> None:
    for case in cases("cross", 2):
        shape = case.shape(0, 2)
        a, b = (
            case.items((*shape, case.pick(3, 3, 4)), "f8 f4 i4 u1 c8"),
            case.items((3, *shape[1:])),
        )
        axisc = case.axis(len(shape) + 1)
        case.check(lambda xp, a, b: xp.cross(a, b, axisb=0, axisc=axisc), a, b)
        a = case.items(case.shape(2, 4))
        options = case.pick(0, 1, -2), case.axis(a.ndim), case.axis(a.ndim), case.pick(None, None, "c8")
        case.check(lambda xp, a: xp.trace(a, *options), a)


def random_sum(case: Case) -> tuple[str, list[np.ndarray]]:
    """With repeated subscripts, ellipses, and axes that broadcast."""
    extents = {letter: case.pick(2, 3, 4, 5, 1, 2, 3, case.pick(0, 7)) for letter in "aBcde"}
    batch, types = case.shape(0, 2), case.pick(NUMBERS, "f8", "f4", "i4", "c8", "?", "i1")
    terms, operands = [], []
    for _ in range(case.pick(1, 2, 2, 2, 3, 3, 4, 6)):
        letters = case.rng.choice(list(extents), case.pick(0, 1, 2, 2, 3, 3)).tolist()
        single = case.pick(*extents, *[None] * 20)
        shape, at = [1 if x == single else extents[x] for x in letters], case.rng.integers(len(letters) + 1)
        if case.pick(True, False, False, False):
            letters.insert(at, "...")
            shape[at:at] = batch[case.rng.integers(2) :]
        terms.append("".join(letters))
        operands.append(case.items(tuple(shape), types))
    subscripts = ",".join(terms)
    kept = [x for x in case.rng.permutation(list(extents)) if x in subscripts and case.flag()]
    kept.insert(case.rng.integers(len(kept) + 1), "..." * ("..." in subscripts))
    return subscripts + case.pick("", "->" + "".join(kept), " -> " + "".join(kept)), operands


def test_einsum() -> None:
    for case in cases("einsum", 12):
        subscripts, operands = random_sum(case)
        if np.result_type(*operands) != np.float16:  # NumPy rounds each step
            case.check(lambda xp, *given: xp.einsum(subscripts, *given), *operands, scale=50)


def test_forms_of_einsum() -> None:
    def code(xp: Any, a: Any, b: Any, out: Any) -> Any:
        path = ["einsum_path", (0, 2), (0, 1)]
        return [
            xp.einsum(a, [0, 1], b, [1, 2]),
            xp.einsum(a, [..., 30], b, [30, 2], [..., 2], optimize="greedy"),
            xp.einsum("ij,jk,kl", a, b, b, optimize=path),
            xp.einsum("ij,jk,kl", a, b, b, optimize=["einsum_path", (0, 1, 2)], out=out),
            xp.einsum("ij,jk", a, b, dtype="i8", casting="unsafe"),
            xp.einsum(",ij", 2, a),
        ]

    agrees(code, np.arange(6.0).reshape(2, 3), np.arange(9.0).reshape(3, 3), np.zeros((2, 3)))


def test_einsum_of_one_operand_is_a_view() -> None:
    def code(xp: Any, a: Any) -> Any:
        total = xp.einsum("ii", a[:1, :1])
        xp.einsum("ii->i", a)[...] = 7
        xp.einsum("ji", a)[0] += 1
        return total

    agrees(code, np.arange(9.0).reshape(3, 3))


@pytest.mark.parametrize(
    "subscripts",
    [
        "ij",
        "ij,j,k",
        "i,j",
        "ij,i",
        "ii,j",
        "ij,j->k",
        "ij,j->ii",
        "i.j,j",
        "i1,j",
        "...j,j->j",
        "ij,j->i->i",
        "...i...,j",
    ],
)
def test_bad_subscripts(subscripts: str) -> None:
    with pytest.raises(ValueError):
        np.einsum(subscripts, np.ones((2, 3)), np.ones(3))
    with refused("einsum: "):
        cnp.einsum(subscripts, cnp.ones((2, 3)), cnp.ones(3))


@pytest.mark.parametrize("matrices", [3, 7])
def test_einsum_makes_no_large_temporary(matrices: int) -> None:
    """From left to right, the product of the first two would have 10^12 items."""
    tall, vector = np.arange(2e6).reshape(-1, 2) % 3 / 1024, np.ones(10**6)
    operands = [tall.T if i % 2 else tall for i in range(matrices - 1)]
    subscripts = ",".join(["abcdefgh"[i : i + 2] for i in range(matrices - 1)] + ["abcdefgh"[matrices - 1]])
    agrees(lambda xp, *given: xp.einsum(subscripts, *given, optimize=xp is np), *operands, vector, scale=1000)


def test_sums_of_products_fuse() -> None:
    a = cnp.ones((5, 4, 3)).compute()
    for result in (
        cnp.einsum("ijk,ijk->i", a, a + 1),
        cnp.vecdot(a, 2 * a),
        cnp.linalg.norm(a - 1, axis=0),
    ):
        assert kernel_count(result) == 1


def test_norms() -> None:
    for case in cases("norms", 6):
        a = case.items(case.shape(), NUMBERS, nan, inf, 0)
        axis, keepdims = case.axes(a.ndim), case.flag()
        order = case.pick(None, None, 1, -1, inf, -inf, "fro", 0, 3, 0.5)
        case.check(lambda xp, a: xp.linalg.norm(a, order, axis, keepdims), a, scale=4)
        order = case.pick(2, 1, inf, -inf, 0, 3, -2)
        case.check(
            lambda xp, a: xp.linalg.vector_norm(a, axis=axis, keepdims=keepdims, ord=order), a, scale=4
        )


def test_the_standards_linalg() -> None:
    def code(xp: Any, a: Any) -> Any:
        linalg = xp.linalg
        first_power = linalg.matrix_power(a, 1)
        return [
            [linalg.matrix_norm(a, ord=order, keepdims=True) for order in ("fro", 1, -inf)],
            [first_power, *(linalg.matrix_power(a, n) for n in (0, 2, 11))],
            [linalg.cross(a, a[::-1], axis=-2), linalg.outer(a[0, 0], a[1, 1]), linalg.trace(a, offset=1)],
            [linalg.diagonal(a, offset=-1), linalg.matmul(a, linalg.matrix_transpose(a))],
            [linalg.tensordot(a, a[0], axes=1), linalg.vecdot(a, a, axis=0)],
        ]

    agrees(code, np.arange(18.0).reshape(2, 3, 3))
    a = cnp.arange(6.0).reshape(2, 3)
    assert isinstance(np.linalg.norm(a, axis=0), clave.Array) and isinstance(
        np.einsum("ij->i", a), clave.Array
    )


def test_refusals_name_the_argument() -> None:
    a = cnp.ones((2, 2))
    with refused("einsum", "order='F'", error=clave.UnsupportedError):
        cnp.einsum("ij,jk", a, a, order="F")
    with refused("einsum", "int16", "casting='safe'", error=clave.UnsupportedError):
        cnp.einsum("ij,jk", a.astype("i4"), a.astype("i4"), dtype="i2", casting="safe")
    with refused("dot: ", "(2, 2)", "(3,)"):
        cnp.dot(a, [1, 2, 3])
