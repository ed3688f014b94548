""".gz and .npz files, with Python's own modules and NumPy as the other side."""

import gzip
import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from programs import CLAVE, clave, refusal, run

RANDOM = np.random.default_rng(1)
ARRAYS = {
    "scalar": np.array(2.5),
    "empty": np.zeros((0, 3), "i2"),
    "größe": np.asfortranarray(RANDOM.integers(0, 99, (701, 1009)).astype(">i4")),
    "bodies": np.array([(1, [2, 3])], [("id", "i4"), ("at", "f4", 2)]),
}


def npy_bytes(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("name", ARRAYS)
def test_numpy_and_clave_read_each_others_arrays(name: str) -> None:
    array = ARRAYS[name]
    np.savez("only.npz", array)
    np.savez_compressed("all.NPZ.npz", **ARRAYS)
    Path("a.npy.gz").write_bytes(gzip.compress(npy_bytes(array), 1))
    for value, output in [("only.npz", "y.npy.gz"), (f"all.NPZ.npz:{name}", "y.npz"), ("a.npy.gz", "y.npz")]:
        clave("eval", "x", f"x={value}", "-o", output)
        got = np.load(output)["arr_0"] if output == "y.npz" else np.load(gzip.open(output))  # noqa: SIM115
        assert (got.shape, got.dtype) == (array.shape, array.dtype.newbyteorder("="))
        assert np.array_equal(got, array)


def test_numpy_and_clave_read_each_others_tables() -> None:
    x = RANDOM.normal(size=(30_001, 3))
    np.savetxt("x.gz", x, header="a b c")
    clave("eval", "x", "x=x.gz:c,a", "-o", "y.csv.gz")
    np.testing.assert_array_equal(np.loadtxt("y.csv.gz", delimiter=","), x[:, [2, 0]])


def test_members_padding_pipes_and_marks() -> None:
    Path("a.csv.gz").write_bytes(gzip.compress(b"1\n2") + gzip.compress(b"3\n4\n") + bytes(700))
    assert clave("eval", "x", "x=a.csv.gz") == "1 23 4\n"
    assert run("bash", "-c", '"$0" eval x x=- <a.csv.gz', CLAVE).stdout == "1 23 4\n"
    Path("b.tsv.gz").write_bytes(gzip.compress("1\t2\n".encode("utf-16")))
    assert clave("eval", "x", "x=b.tsv.gz") == "1 2\n"
    sparse = "%%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 5.0\n"
    Path("a.mtx.gz").write_bytes(gzip.compress(sparse.encode()))
    clave("eval", "A", "A=a.mtx.gz", "-o", "b.mtx.gz")
    assert gzip.decompress(Path("b.mtx.gz").read_bytes()).decode() == sparse


def test_damage_is_named() -> None:
    plain = npy_bytes(np.arange(1000))
    np.savez("a.npz", np.arange(1000))
    archive = Path("a.npz").read_bytes()
    text, array = gzip.compress(b"1\n2\n"), gzip.compress(plain)
    for name, content, cause in [
        ("a.csv.gz", text[:-4], "truncated"),
        ("a.csv.gz", text[:-8] + bytes(4) + text[-4:], "damaged"),
        ("a.csv.gz", text + b"3\n", "damaged"),
        ("a.npy.gz", array[:-8] + bytes(4) + array[-4:], "damaged"),
        ("a.npy.gz", gzip.compress(plain[:-1]), "truncated"),
        ("a.npy.gz", gzip.compress(plain + b"1"), "bytes after"),
        ("a.npy", array, "x.npy.gz"),
        ("a.npz", archive[:-30], "truncated"),
        ("a.npz", archive[:999] + b"\xff" + archive[1000:], "checksum"),
    ]:
        Path(name).write_bytes(content)
        assert cause in refusal("eval", "x", f"x={name}")
    with zipfile.ZipFile("b.npz", "w", zipfile.ZIP_BZIP2) as file:
        file.writestr("x.npy", plain)
    assert "deflate" in refusal("eval", "x", "x=b.npz")


def test_what_unpacks_past_the_limit_is_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("a.txt.gz").write_bytes(gzip.compress(b"1\n") + gzip.compress(b"#".ljust(1_000_000) + b"\n") * 1000)
    assert "the limit of 64 MiB plus 250 times" in refusal("eval", "x", "x=a.txt.gz")

    header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (100000000000,)}"
    Path("a.npy.gz").write_bytes(gzip.compress(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header))
    assert "truncated" in refusal("eval", "x", "x=a.npy.gz")
    monkeypatch.setenv("CLAVE_TESTING", "max_allocation=1048576")
    np.savez_compressed("a.npz", np.zeros(2 << 20, "u1"))
    assert "1 MiB" in run(CLAVE, "eval", "x", "x=a.npz", status=3).stderr
