"""Writes a few valid inputs of one parser into a folder: seeds.py PARSER FOLDER"""

import gzip
import io
import struct
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np


def npy(array: np.ndarray, version: tuple[int, int] = (1, 0)) -> bytes:
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npz(save: Callable[..., None]) -> bytes:
    file = io.BytesIO()
    save(file, np.arange(6, dtype=">i2").reshape(2, 3).T)
    return file.getvalue()


def ply(encoding: str, body: bytes) -> bytes:
    vertex = "".join(f"property float {name}\n" for name in ["x", "y", "z", "nx", "ny", "nz"])
    face = "property list uchar int vertex_indices\nproperty list uchar float texcoord\n"
    strips = "element tristrips 1\nproperty list int int vertex_indices\n"
    header = (
        f"ply\nformat {encoding} 1.0\ncomment a\nelement vertex 1\n{vertex}element face 1\n{face}{strips}"
    )
    return f"{header}end_header\n".encode() + body


def binary_ply(order: str, name: str) -> bytes:
    numbers = [1, 2, 3, 0, 0, 1, 3, 0, 0, 0, 6, *range(6), 4, 0, 0, 0, -1]
    return ply(f"binary_{name}_endian", struct.pack(f"{order}6fB3iB6f5i", *numbers))


FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1.5 0\nendloop\nendfacet\n"
SIGNATURE = (
    b"\x87ak\x81\x8baaff4[2]*\x01\x83\x09\x04\x10\xf5\xf4af\x83\x0b\x01\x08\x00\xf4af"
    b"\x00\x00\x01\x01\x83\x00\x00\x00"
)
SEEDS: dict[str, list[bytes | str]] = {
    "npy": [
        npy(np.array(True)),
        npy(np.arange(6, dtype=">i2").reshape(2, 3).T, (2, 0)),
        npy(
            np.zeros(2, [("é", ">f4", (2,)), ("s", np.dtype([("a", "u1"), ("b", "<f8")], align=True))]),
            (3, 0),
        ),
    ],
    "npz": [npz(np.savez), npz(np.savez_compressed)],
    "gz": [gzip.compress(npy(np.arange(3)), level) for level in (0, 9)],
    "mtx": [
        "%%MatrixMarket matrix array real skew-symmetric\n% a\n3 3\n1.5D+01\n-2\n\n3e0\n",
        "%%MatrixMarket matrix array unsigned-integer general\n1 2\n18446744073709551615\n2.0\n",
        "%%MatrixMarket matrix coordinate integer symmetric\r\n2 2 2\r\n1 1 4\r\n2 1 -1\r\n",
        "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3",
    ],
    "table": [
        '\ufeffTitle,,\r\n# note\r\n"a ""b""",c,\r\n1e-3,+5,\r\n\r\nNA,,\r\n#N/A,-inf,\r\n',
        "sep=;\nx;y\n1.234,5;1 000\n\u22122,5e3;TRUE\n",
        ':b,a\nwho\ta\tb\nm\ts\tkg\n"x\ny"\t"1,234,567"\t18446744073709551615\n',
        " 0 1 2 # one\n 0.5 1.#INF 9007199254740992\n",
        ",0,1\n0,1,234\n",
        "Wert\n1,5\n2,25\n".encode("utf-16"),
        gzip.compress(b"a b\n1 2\n"),
    ],
    "obj": ["# a\nv 1 2 3 0.5\nv 1e3 -2 3 1 0 0\r\nvn 0 0 1\nvt 0 1\nf 1/1/1 2//1 \\\n-1 # b\n"],
    "ply": [
        ply("ascii", b"1 2 3 0 0 1\n3 0 0 0 6 0 1 2 3 4 5\n4 0 0 0 -1\n"),
        binary_ply("<", "little"),
        binary_ply(">", "big"),
    ],
    "stl": [f"solid a\n{FACET}endsolid a\n", b"solid".ljust(80) + struct.pack("<I12fH", 1, *range(12), 7)],
    "expression": [
        "where(x > 0.5e1 and not n, -sin(x) ** 2, 0xFF // 3 % n) + 2**64 - 1 << 1",
        "x[..., None, 1:3:2][0]",
        "x.T.astype(int8).sum(axis=0, keepdims=True) @ [[1, 2], [3, 4]]",
    ],
    "cache": [b"0" * 32 + b" 3\nabcdef", b"\x82\x41w\x81" + SIGNATURE],
}

for number, seed in enumerate(SEEDS[sys.argv[1]]):
    Path(sys.argv[2], f"seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
