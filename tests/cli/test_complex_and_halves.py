"""Complex numbers and halves in files, in chunks and as a kernel's arguments, against NumPy."""

from pathlib import Path

import numpy as np
import pytest
from programs import THOROUGH, clave, refusal
from splitting import NARROW_AND_COMPLEX, check_exactly, save_narrow_and_complex

KERNELS = """
kernel void twice(global const half* from, global half* to) {
    vstore_half(2 * vload_half(get_global_id(0), from), get_global_id(0), to);
}
kernel void shift(global float2* z, float2 by) { z[get_global_id(0)] += by; }
"""


def samples(shape: tuple[int, ...], dtype: str) -> np.ndarray:
    real, imaginary = np.random.default_rng(shape).normal(size=(2, *shape))
    return np.asarray(real + 1j * imaginary if "c" in dtype else real).astype(dtype)


def holds(path: str, expected: np.ndarray) -> None:
    native = expected.astype(expected.dtype.newbyteorder("="))
    np.testing.assert_array_equal(np.load(path), native, strict=True)


@pytest.mark.parametrize("dtype", ["<f2", ">f2", "<c8", ">c8", "<c16", ">c16"])
def test_numpys_files_in_either_order_of_bytes_and_axes(dtype: str) -> None:
    x = samples((5, 3, 7), dtype)
    np.save("x.npy", np.asfortranarray(x))
    np.savez_compressed("x.npz", x=x, none=x[:0], one=x[0, 0, 0])
    for name, expected in {
        "x.npy": x,
        "x.npz:x": x,
        "x.npz:none": x[:0],
        "x.npz:one": x[0, 0, 0, ...],
    }.items():
        clave("eval", "x", f"x={name}", "-o", "y.npy")
        holds("y.npy", expected)
    clave("eval", "x", "x=x.npy", "-o", "y.npz")
    np.testing.assert_array_equal(np.load("y.npz")["arr_0"], x)


def test_fields_of_a_struct() -> None:
    x = np.zeros(4, [("h", ">f2", 4), ("z", ">c8")])
    x["h"], x["z"] = samples((4, 4), "f2"), samples((4,), "c8")
    np.save("x.npy", x)
    clave("eval", "x", "x=x.npy", "-o", "y.npy")
    holds("y.npy", x)


def test_what_a_format_cannot_hold_is_refused_by_name() -> None:
    for output in ["y.npy", "y.npz", "y.npy.gz"]:
        assert "bfloat16" in refusal("eval", "bfloat16([1, 2])", "-o", output)
    assert "bfloat16" in refusal("eval", "bfloat16(iota(99999))", "-o", "y.npy", "--memory", "100K")
    assert "complex128" in refusal("eval", "[1, 2j]", "-o", "y.csv")
    np.save("bits.npy", np.zeros(2, "V2"))
    assert "bfloat16" in refusal("eval", "x", "x=bits.npy")
    np.save("wide.npy", np.zeros(2, "clongdouble"))
    assert "c32" in refusal("eval", "x", "x=wide.npy")
    np.save("z.npy", np.eye(3, dtype="c8"))
    assert "complex64" in refusal("transform", "z.npy", "-o", "y.npy", "--scale", "2")


@pytest.mark.parametrize("name", ["y.csv", "y.mtx"])
def test_every_half_survives_text(name: str) -> None:
    x = np.arange(1 << 16, dtype="u2").view("f2").reshape(-1, 4)
    np.save("x.npy", x)
    clave("eval", "x", "x=x.npy", "-o", name)
    clave("eval", "y", f"y={name}", "-o", "y.npy")
    np.testing.assert_array_equal(np.load("y.npy"), x.astype("f8"))


@pytest.mark.parametrize(
    ("symmetry", "entries", "expected"),
    [
        ("general", ["1 0", "2 3", "0 -4", "5 6"], [[1, -4j], [2 + 3j, 5 + 6j]]),
        ("symmetric", ["1 1", "2 3", "5 6"], [[1 + 1j, 2 + 3j], [2 + 3j, 5 + 6j]]),
        ("Hermitian", ["1 0", "2 3", "5 0"], [[1, 2 - 3j], [2 + 3j, 5]]),
        ("skew-symmetric", ["2 3"], [[0, -2 - 3j], [2 + 3j, 0]]),
    ],
)
def test_matrix_market(symmetry: str, entries: list[str], expected: list[list[complex]]) -> None:
    places = {4: ["1 1", "2 1", "1 2", "2 2"], 3: ["1 1", "2 1", "2 2"], 1: ["2 1"]}[len(entries)]
    lines = [f"{place} {entry}" for place, entry in zip(places, entries, strict=True)]
    header = f"%%MatrixMarket matrix {{}} complex {symmetry}\n2 2 "
    Path("dense.mtx").write_text(header.format("array") + "\n" + "\n".join(entries))
    Path("sparse.mtx").write_text(header.format("coordinate") + f"{len(lines)}\n" + "\n".join(lines))
    clave("eval", "A", "A=dense.mtx", "-o", "copy.mtx")
    for name in ["dense.mtx", "sparse.mtx"] if THOROUGH else []:
        clave("eval", "A.T", f"A={name}", "-o", "turned.mtx")
        clave("eval", "(A @ [1, 100j]) + (B @ [1, 100j]) * 1e4", f"A={name}", "B=turned.mtx", "-o", "y.npy")
        holds("y.npy", (np.array(expected) + 1e4 * np.transpose(expected)) @ [1, 100j])
    clave("eval", "A", "A=copy.mtx", "--type", "f32", "-o", "y.npy")
    holds("y.npy", np.array(expected, "c8"))


@pytest.mark.parametrize("text", NARROW_AND_COMPLEX)
def test_chunks_round_once(text: str) -> None:
    arrays = save_narrow_and_complex(20011)
    clave("eval", text, *(f"{name}={name}.npy" for name in arrays), "-o", "y.npy", "--memory", "100K")
    check_exactly(NARROW_AND_COMPLEX[text], arrays)


def test_a_kernels_arguments() -> None:
    Path("k.cl").write_text(KERNELS)
    twice = ("run", "k.cl", "twice", "--global", "2", "to=zeros(2)")
    assert clave(*twice, "from=[1.5, -3]", "--print", "to") == "3 -6\n"
    np.save("h.npy", h := samples((2,), "f2"))
    np.save("bits.npy", h.view("u2"))
    clave(*twice, "from=h.npy", "--save", "to=y.npy", "--expect", "to=[2, 2] * from")
    holds("y.npy", 2 * h)
    clave(*twice[:-1], "from=bits.npy", "to=bits.npy", "--save", "to=y.npy")
    holds("y.npy", (2 * h).view("u2"))
    assert "float16" in refusal(*twice, "from=[1, 1e9]")

    np.save("z.npy", z := samples((2, 3), "c8"))
    shift = ("run", "k.cl", "shift", "--global", "6", "z=z.npy", "by=1+2j")
    clave(*shift, "--save", "z=y.npy", "--expect", "z=z + complex64(1+2j)")
    holds("y.npy", z + np.complex64(1 + 2j))
    assert "differ" in refusal(*shift, "--expect", "z=z + 1", status=1)
    clave(*shift[:-2], "z=zeros(6, 2)", "by=1+2j", "--expect", "z=full([6], 1+2j)")
    clave(*twice[:-1], "from=[1, 2]", "to=zeros(2)", "--expect", "to=uint16([0x4000, 0x4400])")


def test_a_search_compares_halves_and_complex_numbers_as_such() -> None:
    Path("k.cl").write_text(KERNELS.replace("2 * vload", "TWO * vload"))
    search = ("--try", "TWO=2,2.0f", "--global", "2")
    clave("tune", "k.cl", "twice", *search, "from=[1.5, -3]", "to=zeros(2)", "--expect", "to=[3, -6]")
    clave("tune", "k.cl", "shift", *search, "z=[1j, 2]", "by=1j", "--expect", "z=z + 1j")
