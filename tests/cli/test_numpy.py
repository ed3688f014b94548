"""Random expressions over random types, shapes and views, with NumPy as the host evaluator."""

import os
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
from programs import CLAVE, clave, refusal, run

TYPES = [
    "bool",
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float32",
    "float64",
]
UNARY = [
    "abs",
    "sign",
    "floor",
    "ceil",
    "round",
    "negative",
    "invert",
    "logical_not",
    "isnan",
    "isinf",
    "isfinite",
]
BINARY = [
    *("add", "subtract", "multiply", "floor_divide", "remainder", "minimum", "maximum"),
    *("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"),
    *("logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor"),
    *("left_shift", "right_shift"),
]
REDUCTIONS = ["sum", "min", "max", "argmin", "argmax", "any", "all", "count_nonzero", "prod"]
SHAPES = [(), (1,), (67,), (5, 3), (3, 1, 37), (130, 132), (4100, 5), (3, 6001), (7, 50, 48), (2, 3, 4, 5, 6)]
ROUNDS = int(os.environ.get("CLAVE_PROPERTY_ROUNDS", "4"))


@dataclass
class Term:
    text: str
    value: Any


def items(rng: random.Random, dtype: str, shape: tuple[int, ...]) -> Any:  # noqa: ANN401
    numbers = np.random.default_rng(rng.getrandbits(32))
    if dtype[0] == "f":
        special = [0.0, -0.0, 0.5, -1.5, 2.5, 1e30] + (
            [np.inf, -np.inf, np.nan] if rng.random() < 0.5 else []
        )
        wide = numbers.normal(size=shape) * 100
    else:
        limits = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        special = [*limits, 0, 1, 3, 7]
        wide = numbers.integers(*limits, shape, dtype, endpoint=True)
    return np.where(
        numbers.random(shape) < 0.3, numbers.choice(np.array(special, dtype), shape), wide
    ).astype(dtype)


def leaf(rng: random.Random, shape: tuple[int, ...], files: list[str]) -> Term:
    """A view, perhaps transposed and with steps, that broadcasts to the shape."""
    if rng.random() < 0.3:
        shape = tuple(rng.choice([1, extent]) for extent in shape[rng.randint(0, len(shape)) :])
    transposed = rng.random() < 0.3
    steps = [rng.choice([1, 1, 1, 1, 2, -1]) for _ in shape]
    starts = [rng.choice([0, 0, 0, 1, 4]) if step > 0 else 0 for step in steps]
    stored = tuple(
        start + extent * abs(step) for start, extent, step in zip(starts, shape, steps, strict=True)
    )
    array = items(rng, rng.choice(TYPES), stored[::-1] if transposed else stored)
    name = f"x{len(files)}"
    np.save(name, array)
    files.append(f"{name}={name}.npy")
    index = ", ".join(f"{start or ''}::{step}" for start, step in zip(starts, steps, strict=True)) or "..."
    text = f"{name}{'.T' if transposed else ''}[{index}]"
    return Term(text, eval(text, {name: array}))


def promoted(terms: list[Term]) -> list[Term]:
    """Clave's one departure from NumPy: an integer with a float gives that float."""
    types = [term.value.dtype for term in terms]
    common = np.result_type(*([dtype for dtype in types if dtype.kind == "f"] or types))
    if common.kind == "f" and all(dtype.kind != "f" for dtype in types):
        return [Term(f"int64({term.text})", term.value.astype("int64")) for term in terms]
    return [Term(term.text, term.value.astype(common)) for term in terms]


def call(name: str, operands: list[Term]) -> Term:
    if name == "where":
        operands = [operands[0], *promoted(operands[1:])]
    elif not name.startswith("logical"):
        operands = promoted(operands)
    values = [operand.value for operand in operands]
    if name in ("floor", "ceil", "round", "sign") and values[0].dtype.kind != "f":
        value = np.sign(values[0]) if name == "sign" else values[0]  # older NumPy makes floats of them
    else:
        value = getattr(np, name)(*values)
    return Term(f"{name}({', '.join(operand.text for operand in operands)})", np.asarray(value))


def expression(rng: random.Random, shape: tuple[int, ...], files: list[str], depth: int) -> Term:
    if depth == 0:
        return leaf(rng, shape, files)
    arity = rng.choice([1, 2, 2, 2, 3])
    operands = [
        expression(rng, shape, files, depth - 1 if i == 0 else rng.randrange(depth)) for i in range(arity)
    ]
    while True:
        try:
            return call(rng.choice([UNARY, BINARY, ["where", "clip"]][arity - 1]), operands)
        except TypeError:  # NumPy has no such function for these types
            continue


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("testing", ["", "gpu_shape=1,portable=1"])
def test_random_expressions(seed: int, testing: str) -> None:
    rng = random.Random(f"{seed} {testing}")
    files: list[str] = []
    term = expression(rng, rng.choice(SHAPES), files, 3)
    text, expected, tolerance = term.text, term.value, 0.0
    if seed % 2:
        is_float = expected.dtype.kind == "f"
        name = rng.choice(REDUCTIONS[:-1] if is_float else REDUCTIONS)
        axis = rng.choice([None, *range(-expected.ndim, expected.ndim)])
        text = f"{name}({text}, axis={axis})"
        if name == "sum" and is_float:
            tolerance = 20 * np.finfo(expected.dtype).eps * np.sum(abs(expected.astype("g")), axis)
            expected = np.sum(expected.astype("g"), axis).astype(expected.dtype)
        else:
            expected = np.asarray(getattr(np, name)(expected, axis))
    clave("eval", text, *files, "-o", "y.npy", CLAVE_TESTING=testing, CLAVE_CACHE_SIZE="0")
    got = np.load("y.npy")
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape), text
    same = (got == expected) | ((got != got) & (expected != expected))
    assert np.all(same | (abs(got - expected) <= tolerance) if np.any(tolerance) else same), text


@pytest.mark.parametrize(
    "text",
    [
        "-2**2 + 2**-1 + 2**3**2 + (2**53 + 1) % 2 + 0xFF - -a**2",
        "(a > 3) & (a <= 9) | ~(a % 2 == 0) ^ (a >> 1 << 2 != 4)",
        "a[1:, ::-2][..., None, -1] + a.T[-100:100:3, 0] + a[a.argmax() // 6, 2]",
        "a.reshape(2, -1).sum(axis=0) - a[::-1].reshape((6, 2)).mean(-1)",
        "a / max(a, axis=1, keepdims=True) + dot(a[0], a[1]) + linspace(0, 1, num=4)",
        "a.astype(float32) * float32(0.1) + ones(4, dtype=float32) + full((3, 1), 2.5, dtype=float32)",
    ],
)
def test_the_language_is_pythons(text: str) -> None:
    a = np.arange(12).reshape(3, 4)
    np.save("a.npy", a)
    clave("eval", text, "a=a.npy", "-o", "y.npy")
    expected = eval(text, {**vars(np), "max": np.max, "a": a})
    assert np.load("y.npy").dtype == expected.dtype
    np.testing.assert_array_equal(np.load("y.npy"), expected)


def test_signed_zeros_and_halves() -> None:
    x = "x=[-0.0, 0.5, -0.5, 1.5, -2.5, nan]"
    assert clave("eval", "round(x)", x) == "-0 0 -0 2 -2 nan\n"
    assert clave("eval", "sign(x)", x) == "0 1 -1 1 -1 nan\n"
    assert clave("eval", "minimum(ceil(x), abs(x[0]))", x) == "-0 0 -0 0 -2 nan\n"


@pytest.mark.parametrize(
    ("words", "output"),
    [
        (["where(~isnan(k), [1, 2], 0)", "k=nan"], "0 0"),
        (["uint8([255]) + k", "k=int64(1)"], "256"),
        (["uint8([255]) + k", "k=2 - 1"], "0"),
        (["[2**64 - 1, 1 << 63, 0xFFFFFFFFFFFFFFFF >> 1]"], f"{2**64 - 1} {2**63} {2**63 - 1}"),
        (["[(-1)**101, -2**63, 2**70 % 7, 2**70 > 1e21]"], f"-1 {-(2**63)} 2 1"),
        (["sum(x) / count_nonzero(x)", "x=uint8([0, 2, 5])"], "3.5"),
        (["clip(uint8([0, 9, 255]), -1, 7)"], "0 7 7"),
        (["not -x", "x=[0, 2]"], "1 0"),
        (["linspace(0, inf, 2)"], "0 inf"),
    ],
)
def test_plain_numbers(words: list[str], output: str) -> None:
    assert clave("eval", *words) == output + "\n"


def test_random_values_differ_unless_seeded() -> None:
    assert clave("eval", "any(random(9) == random(9)) or any(a == b)", "a=random(9)", "b=random(9)") == "0\n"
    assert clave("eval", "not any(random(2, 3, seed=7) != random_uniform([2, 3], 7))") == "1\n"


def test_explain_prints_the_one_fused_kernel() -> None:
    result = run(CLAVE, "eval", "sum(sin(x)**2 * (1 + 2))", "x=[0.0]", "--explain")
    assert result.stdout == "0\n"
    assert "// Kernel 1 of 1\n" in result.stderr
    assert "clave_sin_double(v0)" in result.stderr


@pytest.mark.parametrize(
    ("text", "causes"),
    [
        ("1 < a < 3", ["column 7", "(a < x) & (x < b)"]),
        ("a + summ(a)", ["column 5", "there are: sum,"]),
        ("sum(a, axes=0)", ["column 1", "'axes'"]),
        ("sum(axis=0, a)", ["column 13", "without a name"]),
        ("1 + sum(a, 2)", ["column 5", "(3,) has no axis 2"]),
        ("max(a, a)", ["maximum(a, b)"]),
        ("a[3]", ["column 2", "index 3", "(3,)"]),
        ("a[0, 0]", ["at most 1"]),
        ("a[: a > 1]", ["whole number", "an array"]),
        ("a.shape", ["column 2", "x.sum()"]),
        ("a + float32", ["a type"]),
        ("a.astype(flaot32)", ["'float32'"]),
        ("2**" * 500 + "2", ["more than 100 deep"]),
        ("not " * 500 + "a", ["more than 100 deep"]),
        ("a[" * 500, ["more than 100 deep"]),
    ],
    ids=range(15),
)
def test_errors_point_at_their_cause(text: str, causes: list[str]) -> None:
    message = refusal("eval", text, "a=[1,2,3]")
    assert all(cause in message for cause in causes), message


@pytest.mark.parametrize("text", ["sum(a)", "argmax(a)", "a > 1", "float64([1])", "random(2, dtype=f64)"])
def test_a_device_without_doubles_says_so(text: str) -> None:
    np.save("a.npy", [1.5])
    assert "cannot compute in float64" in refusal("eval", text, "a=a.npy", CLAVE_TESTING="has_double=0")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_logaddexp(dtype: str) -> None:
    largest = np.finfo(dtype).max
    special = [0, -0.0, 1, 1000, -1000, largest, -largest, np.inf, -np.inf, np.nan]
    x = np.array([*special, *np.random.default_rng(1).normal(size=57) * 10], dtype)
    np.save("x.npy", x)
    clave("eval", "logaddexp(x[:, None], x)", "x=x.npy", "-o", "y.npy")
    with np.errstate(all="ignore"):
        expected = np.logaddexp(x[:, None], x)
    steps = 4 * np.finfo(dtype).eps
    assert np.load("y.npy").dtype == dtype
    np.testing.assert_allclose(np.load("y.npy"), expected, rtol=steps, atol=steps)
