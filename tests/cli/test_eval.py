"""clave eval, against NumPy."""

import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from programs import CLAVE, clave, in_turn, public_files, refusal, run

random = np.random.default_rng(7)


def evaluate(expression: str, *options: str, **arrays: Any) -> Any:  # noqa: ANN401
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)
    assert (
        clave("eval", expression, *(f"{name}={name}.npy" for name in arrays), *options, "-o", "y.npy") == ""
    )
    return np.load("y.npy")


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_three_jobs(dtype: str) -> None:
    a, b = random.normal(size=(2, 37, 1001)).astype(dtype)
    x = b[0]
    eps = np.finfo(dtype).eps
    product = evaluate("A @ x", A=a, x=x)
    assert product.dtype == dtype
    assert np.all(abs(product - a.astype("g") @ x.astype("g")) <= 8 * eps * (abs(a) @ abs(x)))
    np.testing.assert_array_equal(evaluate("a + b", a=a, b=b), a + b)
    np.testing.assert_allclose(evaluate("sin(x)", x=x * 100), np.sin((x * 100).astype("g")), rtol=4 * eps)


@pytest.mark.parametrize(("dtype", "symbol"), in_turn(["i1", "i8", "u2", "u8", "f4", "f8"], ["//", "%"]))
def test_division_matches_numpy(dtype: str, symbol: str) -> None:
    if dtype[0] == "f":
        special = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e-30, 1e30, 0.1, 1.0, -3.0]
        a = np.array([*special, *random.normal(size=40) * 100], dtype)
    else:
        limits = np.iinfo(dtype)
        a = np.array([limits.min, limits.max, 0, 1, 2, 7, -1 if limits.min else 3], dtype)
        a = np.concatenate([a, random.integers(limits.min, limits.max, 40, dtype)])
    with np.errstate(all="ignore"):
        expected = a[:, None] // a if symbol == "//" else a[:, None] % a
    got = evaluate(f"a {symbol} b", a=a[:, None], b=a)
    np.testing.assert_array_equal(got, expected)
    np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(expected[got == 0]))


@pytest.mark.parametrize(
    ("dtype", "order"), in_turn(["?", "i1", "u1", ">i2", "<u4", ">u8", ">f4", "<f8"], "CF")
)
def test_arrays_come_back_as_they_went(dtype: str, order: str) -> None:
    array = np.asarray(random.integers(0, 100, (2, 3, 5)) % 37, dtype, order=order)
    got = evaluate("a", a=array)
    np.testing.assert_array_equal(got, array)
    assert got.dtype == array.dtype.newbyteorder("=")


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (4,)])
def test_versions_and_odd_shapes(version: tuple[int, int], shape: tuple[int, ...]) -> None:
    with open("a.npy", "wb") as file:
        np.lib.format.write_array(file, np.full(shape, 1.5), version)
    clave("eval", "a * 2", "a=a.npy", "-o", "a.npy")
    assert np.load("a.npy").shape == shape
    assert np.all(np.load("a.npy") == 3)


@pytest.mark.parametrize(("path", "answer"), public_files(".npy"))
def test_public_files(path: Path, answer: dict[str, Any]) -> None:
    clave("eval", "a", f"a={path}", "-o", "y.npy")
    assert list(np.load("y.npy").shape) == answer["shape"]
    np.testing.assert_array_equal(np.load("y.npy"), np.load(path))


def test_prints_a_row_a_line_in_exact_digits() -> None:
    assert clave("eval", "A @ x", "A=2*iota(4,4)", "x=[0,3,6,9]") == "84 228 372 516\n"
    assert clave("eval", "iota(2, 3)") == "0 1 2\n3 4 5\n"
    assert clave("eval", "-x + 0.2", "x=[-0.1, nan, inf]") == "0.30000000000000004 nan -inf\n"
    assert clave("eval", "-2 * k", "k=4.5") == "-9\n"
    assert clave("eval", "x / 3", "x=[1]", "--type", "f32") == "0.33333334\n"


def test_an_expression_may_look_like_an_option() -> None:
    assert clave("eval", "-height", "height=[1,2]") == "-1 -2\n"
    assert clave("eval", "-omega*t", "omega=2", "t=3") == "-6\n"
    assert clave("eval", "--", "-h", "h=3") == "-3\n"
    assert clave("eval", "[1,2]") == "1 2\n"
    assert "column 3" in refusal("eval", "-1$")


@pytest.mark.parametrize("factor", ["0.1", "k", "(1 / 10)"])
def test_a_number_is_rounded_only_to_the_arrays_type(factor: str) -> None:
    assert evaluate(f"x * {factor}", "k=0.1", "--type", "f32", x=np.ones(1)).tolist() == [0.1]


def test_types() -> None:
    whole = np.arange(4, dtype="i4")
    assert evaluate("a * k", "k=2", a=whole).dtype == "i4"
    assert evaluate("a / 2", a=whole).dtype == "f8"
    assert evaluate("a @ a", a=whole).dtype == "i4"
    assert evaluate("a @ (a / 2)", "--type", "f32", a=whole).dtype == "f4"
    assert evaluate("a * k", "k=2.5", a=whole.astype("f4")).dtype == "f4"


def test_bad_input_names_its_cause_and_keeps_the_old_output() -> None:
    np.save("y.npy", [1, 2])
    np.save("records.npy", np.zeros(2, [("x", "f4")]))
    np.save("objects.npy", np.array([None]))
    Path("cut.npy").write_bytes(Path("y.npy").read_bytes()[:-1])
    Path("table.csv").write_text("1,2\n3\n")
    Path("folder.npy").mkdir()
    for value, cause in {
        "none.npy": "No such file",
        "folder.npy": "folder",
        "records.npy": "not numbers",
        "objects.npy": "objects",
        "cut.npy": "truncated",
        "table.csv": "line 2",
        "[1,": "in the value of a",
        "[1,2,3]": "(3,) and (2,)",
    }.items():
        assert cause in refusal("eval", "a + y", f"a={value}", "y=y.npy", "-o", "y.npy")
    assert "NAME=VALUE" in refusal("eval", "a", "+", "b")
    assert "No such file" in refusal("eval", "1", "-o", "nowhere/y.npy")
    assert ".npy" in refusal("eval", "1", "-o", "y.json")
    assert "at most" in refusal("eval", "zeros(1000000, 1000000)", status=3)


def test_a_failed_write_leaves_the_old_file() -> None:
    np.save("y.npy", [1, 2])
    np.save("big.npy", np.zeros(100_000))
    limited = 'trap "" XFSZ; ulimit -f 100; exec "$@"'
    result = run("bash", "-c", limited, "-", CLAVE, "eval", "a", "a=big.npy", "-o", "y.npy", status=2)
    assert "cannot write 'y.npy'" in result.stderr
    assert np.load("y.npy").tolist() == [1, 2]
    assert sorted(os.listdir()) == ["big.npy", "y.npy"]


def test_a_full_standard_output_is_an_error() -> None:
    with open("/dev/full", "w") as full:
        assert subprocess.run([CLAVE, "eval", "1"], stdout=full, stderr=subprocess.DEVNULL).returncode == 2


def test_replacing_a_file_keeps_its_link_and_permissions() -> None:
    np.save("real.npy", [0])
    Path("real.npy").chmod(0o600)
    Path("link.npy").symlink_to("real.npy")
    clave("eval", "[5]", "-o", "link.npy")
    assert np.load("real.npy").tolist() == [5]
    assert Path("real.npy").stat().st_mode & 0o777 == 0o600


def test_products_of_matrices_and_batches() -> None:
    random = np.random.default_rng(3)
    a, b = random.integers(-9, 9, (3, 20, 30)), random.integers(-9, 9, (30, 17))
    np.testing.assert_array_equal(evaluate("a @ b", a=a, b=b), a @ b)
    np.testing.assert_array_equal(evaluate("a[0] @ a.swapaxes(1, 2)", a=a), a[0] @ a.swapaxes(1, 2))
    np.testing.assert_array_equal(evaluate("b[:20, 0] @ a", a=a, b=b), b[:20, 0] @ a)
    np.testing.assert_array_equal(evaluate("matmul(b.T, b, tf32=True)", "--type", "f32", b=b), b.T @ b)


@pytest.mark.parametrize(
    "text",
    ["2**64 - 1", "(2**100 + 5) % 2**64", "-(2**100) // 2**40", "(1 << 100) >> 98", "(-1)**(2**70 + 1)"]
    + ["3**70", "2**126 + 2**126", "-(2**126) - 2**126 - 2**126", "2**100 * 2**100"],
)
def test_plain_whole_numbers_are_pythons_until_they_pass_64_bits(text: str) -> None:
    exact = eval(text)
    printed = clave("eval", "--", text)
    assert int(printed) == exact if abs(exact) < 2**64 else float(printed) == float(exact)
