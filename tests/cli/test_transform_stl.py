"""clave transform on STL files."""

import re
import struct
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from programs import clave, public_files, refusal

TRIANGLE = np.dtype([("vectors", "<f4", (4, 3)), ("attribute", "<u2")])
FACET = "facet normal {} {} {}\n outer loop\n" + "  vertex {} {} {}\n" * 3 + " endloop\nendfacet\n"
MIRROR = ["--scale", "-1,1,1"]


def binary(vectors: Any, title: bytes = b"solid, but binary") -> bytes:  # noqa: ANN401
    triangles = np.zeros(len(vectors), TRIANGLE)
    triangles["vectors"], triangles["attribute"] = vectors, np.arange(len(vectors)) * 257
    return title.ljust(80) + struct.pack("<I", len(triangles)) + triangles.tobytes()


def text(vectors: Any) -> bytes:  # noqa: ANN401
    facets = "".join(FACET.format(*row) for row in np.reshape(vectors, (-1, 12)).tolist())
    return f"solid vertex 1 2 3\n{facets}endsolid\n".encode()


def vectors_of(data: bytes) -> Any:  # noqa: ANN401
    """The normal and the corners of each triangle."""
    if b"endfacet" not in data:
        return np.frombuffer(data, TRIANGLE, offset=84)["vectors"].astype(float)
    rows = re.findall(rb"(?:normal|  vertex) (.*)", data)
    return np.array(b" ".join(rows).split(), float).reshape(-1, 4, 3)


def outward(corners: Any) -> Any:  # noqa: ANN401
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def transform(data: bytes, *options: str) -> bytes:
    Path("in.STL").write_bytes(data)
    assert clave("transform", "in.STL", "-o", "out.stl", *options) == ""
    return Path("out.stl").read_bytes()


@pytest.mark.parametrize(("path", "answer"), public_files(".STL"))
def test_public_meshes(path: Path, answer: dict[str, Any]) -> None:
    data = path.read_bytes()
    assert transform(data) == data

    after = vectors_of(transform(data, "--rotate", "y,90"))
    x, y, z = after[:, 1:].reshape(-1, 3).T
    assert (len(x), len(after)) == (answer["vertices"], answer["faces"])
    assert np.arange(1, len(x) + 1) @ (-z + 2 * y + 3 * x) == pytest.approx(answer["order_sum"], abs=1e-6)
    np.testing.assert_array_equal(after, vectors_of(data)[..., ::-1] * [1, 1, -1])


@pytest.mark.parametrize(("encode", "count"), [(binary, 50_001), (text, 6_001)])
@pytest.mark.parametrize("mirrors", [False, True])
def test_random_meshes(encode: Any, count: int, mirrors: bool) -> None:  # noqa: ANN401
    random = np.random.default_rng(count + mirrors)
    matrix = random.normal(size=(3, 4))
    matrix[0] *= np.sign(np.linalg.det(matrix[:, :3])) * (-1 if mirrors else 1)
    corners = random.normal(size=(count, 3, 3)).astype("f4").astype(float)
    data = encode(np.concatenate([outward(corners)[:, None], corners], axis=1))

    result = transform(data, "--matrix", str(matrix.tolist()))
    after = vectors_of(result)
    expected = (corners @ matrix[:, :3].T + matrix[:, 3])[:, [0, 2, 1] if mirrors else [0, 1, 2]]
    np.testing.assert_allclose(after[:, 1:], expected, rtol=2.0**-24 if encode is binary else 0, atol=1e-14)
    np.testing.assert_allclose(after[:, 0], outward(expected), atol=1e-5)
    assert result == encode(after)


def test_text_as_it_is_found() -> None:
    form = (
        "\ufeff  SOLID pièce\0\r\ncolor 1 0 0\r\nFACET NORMAL 0.0 0.0 0.0\r\nOUTER LOOP\r\n"
        "VERTEX\t{} 1.0E+00 0\r\nVERTEX {}\r\nVERTEX {}\r\nENDLOOP\r\nENDFACET\r\nENDSOLID pièce\r\n\r\n"
        "solid\nendsolid\nsolid second\n"
        "facet normal -1.#IND00 nan nan outer loop vertex 0 0 0 vertex {} vertex {} endloop endfacet\n"
        "endsolid\x1a"
    )
    before = form.format("5412345.678", "+1.0 2.50 3", "4 5 6", "0 1 1", "0 2 2")
    after = form.format("-5412345.678", "-4 5 6", "-1 2.50 3", "0 2 2", "0 1 1")
    assert transform(before.encode(), *MIRROR).decode() == after


ONE = np.arange(12.0).reshape(1, 4, 3)


@pytest.mark.parametrize("tail", [b"endsolid\n", b"\0" * 200])
def test_bytes_after_the_triangles(tail: bytes) -> None:
    assert transform(binary(ONE) + tail, "--scale", "2") == binary(ONE * [[1], [2], [2], [2]]) + tail


def test_no_triangles() -> None:
    assert transform(binary(ONE[:0]), *MIRROR) == binary(ONE[:0])


def test_only_zero_normals_pass_a_perspective() -> None:
    options = ["--matrix", "[[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,1,1]]"]
    flat = ONE * [[0], [1], [1], [1]]
    assert transform(binary(flat), *options) == binary(flat / (flat[..., 2:] + 1))
    Path("in.stl").write_bytes(binary(ONE))
    assert "has normals" in refusal("transform", "in.stl", "-o", "out.stl", *options)


BAD_FILES = {
    "the file has 40": binary(ONE, b"title")[:40],
    "need 134 bytes, but the file has 133": binary(ONE)[:-1],
    "claims 4294967295 triangles": binary(ONE).replace(b" \1\0\0\0", b" \xff\xff\xff\xff"),
    "50 more bytes after the 0 triangles": binary(ONE).replace(b" \1\0\0\0", b" \0\0\0\0"),
    "in.stl:8: the file is truncated": text(ONE).removesuffix(b"endsolid\n"),
    "in.stl:4: expected a number, but found '3,0'": text(ONE).replace(b"3.0", b"3,0"),
    "in.stl:6: expected 'vertex', but found 'endloop'": text(ONE).replace(b"  vertex 6.0 7.0 8.0\n", b""),
    "in.stl:10: expected 'solid'": text(ONE) + b"vertex 1 2 3\n",
    "would pass for a name": text(ONE).replace(b"\n", b" ", 8).replace(b"endsolid", b"\nendsolid"),
    "UTF-16": text(ONE).decode().encode("utf-16"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_files(cause: str) -> None:
    Path("in.stl").write_bytes(BAD_FILES[cause])
    message = refusal("transform", "in.stl", "-o", "out.stl")
    assert cause in message
    assert "in.stl" in message
