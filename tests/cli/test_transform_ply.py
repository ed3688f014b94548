"""clave transform on PLY files."""

import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from programs import clave, public_files, refusal

# An element is its name, its properties as the header spells them, and its rows. A list's value is a list.
Element = tuple[str, Sequence[str], Sequence[Any]]

ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
CODES = dict(
    zip(["char", "uchar", "short", "ushort", "int", "uint", "float", "double"], "bBhHiIfd", strict=True)
)
CODES |= {"uint8": "B", "int32": "i", "int64": "q", "float32": "f", "float64": "d"}
XYZ = ["float x", "float y", "float z"]
NORMAL = ["float nx", "float ny", "float nz"]
INDICES = "list uchar int vertex_indices"
MIRROR = ["--scale", "-1,1,1"]
POINT: Element = ("vertex", XYZ, [(0, 2, 3)])

every_format = pytest.mark.parametrize("form", ORDERS)
text_and_binary = pytest.mark.parametrize("form", ["ascii", "binary_big_endian"])


def ply(form: str, *elements: Element, newline: str = "\n") -> bytes:
    lines = ["ply", f"format {form} 1.0", "comment café, end_header", "obj_info 1 2 3"]
    body = []
    for name, properties, rows in elements:
        lines += [f"element {name} {len(rows)}", *(f"property {each}" for each in properties)]
        for row in rows:
            codes, numbers = ORDERS[form], []
            for words, value in zip(map(str.split, properties), row, strict=True):
                is_list = words[0] == "list"
                codes += CODES[words[1]] + CODES[words[2]] * len(value) if is_list else CODES[words[0]]
                numbers += [len(value), *value] if is_list else [value]
            text = " ".join(map(str, numbers)) + newline
            body.append(text.encode() if form == "ascii" else struct.pack(codes, *numbers))
    return newline.join([*lines, "end_header", ""]).encode() + b"".join(body)


def parse(data: bytes) -> dict[str, list[dict[str, Any]]]:
    """The rows of each element."""
    head, _, body = data.partition(b"\nend_header")
    body = body.partition(b"\n")[2]
    lines = [line.split() for line in head.decode().splitlines()]
    order, text, at = ORDERS[lines[1][1]], iter(body.splitlines()), 0

    def number(kind: str, words: list[bytes]) -> Any:  # noqa: ANN401
        nonlocal at
        if not order:
            return float(words.pop(0))
        at += struct.calcsize(CODES[kind])
        return struct.unpack_from(order + CODES[kind], body, at - struct.calcsize(CODES[kind]))[0]

    declared: list[tuple[str, int, list[list[str]]]] = []
    for line in lines:
        if line[0] == "element":
            declared.append((line[1], int(line[2]), []))
        elif line[0] == "property":
            declared[-1][2].append(line[1:])
    result: dict[str, list[dict[str, Any]]] = {}
    for name, count, properties in declared:
        result[name] = [{} for _ in range(count)]
        for row in result[name]:
            words = [] if order else next(text).split()
            for each in properties:
                row[each[-1]] = (
                    [number(each[2], words) for _ in range(int(number(each[1], words)))]
                    if each[0] == "list"
                    else number(each[0], words)
                )
    return result


def take(rows: list[dict[str, Any]], names: Sequence[str]) -> Any:  # noqa: ANN401
    """Remove some columns, and return them."""
    return np.array([[row.pop(name) for name in names] for row in rows])


def transform(data: bytes, *options: str, **environment: str) -> bytes:
    Path("mesh.PLY").write_bytes(data)
    assert clave("transform", "mesh.PLY", "-o", "mesh.PLY", *options, **environment) == ""
    return Path("mesh.PLY").read_bytes()


def refused(data: bytes, *options: str, **environment: str) -> str:
    Path("in.ply").write_bytes(data)
    return refusal("transform", "in.ply", "-o", "out.ply", *options, **environment)


@pytest.mark.parametrize(("path", "answer"), public_files(".ply"))
def test_public_meshes(path: Path, answer: dict[str, Any]) -> None:
    data = path.read_bytes()
    assert transform(data) == data

    before, after = parse(data), parse(transform(data, "--rotate", "y,90", *MIRROR))
    points = -take(after["vertex"], "zyx") * [1, -1, 1]
    assert (len(points), len(after["face"])) == (answer["vertices"], answer["faces"])
    assert np.arange(1, len(points) + 1) @ points @ [1, 2, 3] == pytest.approx(answer["order_sum"], abs=1e-6)
    np.testing.assert_array_equal(points, take(before["vertex"], "xyz"))
    assert after["vertex"] == before["vertex"]
    for old, new in zip(before["face"], after["face"], strict=True):
        corners = next(iter(old.values()))
        assert next(iter(new.values())) == corners[:1] + corners[:0:-1]


@every_format
@pytest.mark.parametrize("mirrors", [False, True])
def test_random_meshes(form: str, mirrors: bool) -> None:
    random = np.random.default_rng(len(form) + mirrors)
    matrix = random.normal(size=(3, 4))
    matrix[0] *= np.sign(np.linalg.det(matrix[:, :3])) * (-1 if mirrors else 1)

    def values(declaration: str, length: int) -> Any:  # noqa: ANN401
        kind = declaration.split()[-2]
        numbers = random.normal(size=length) if CODES[kind] in "fd" else random.integers(0, 100, length)
        return numbers.tolist() if declaration.startswith("list") else numbers[0].item()

    vertex = [
        "double x",
        "float32 y",
        "float64 z",
        *NORMAL,
        "uchar red",
        "int64 id",
        "list ushort short seen",
    ]
    random.shuffle(vertex)
    face = {"uint8 flags": 1, "list int ushort vertex_index": 1, "list uchar double texcoord": 2}
    face |= {"list uchar uchar color": 3, "list uchar float corner_normals": 3}
    face |= {f"double normal_{axis}": 1 for axis in "xyz"}
    data = ply(
        form,
        ("face", list(face), [[values(p, face[p] * n) for p in face] for n in random.integers(3, 7, 200)]),
        ("camera", XYZ, [(1, 2, 3)]),
        ("vertex", vertex, [[values(p, n) for p in vertex] for n in random.integers(1, 4, 300)]),
        ("edge", [INDICES], [[[0, 1, 2]]]),
    )
    result = transform(data, "--matrix", str(matrix.tolist()))
    assert result.partition(b"\nend_header")[0] == data.partition(b"\nend_header")[0]
    before, after = parse(data), parse(result)

    def turned(normals: Any) -> Any:  # noqa: ANN401
        directions = normals @ np.linalg.inv(matrix[:, :3])
        return directions * (np.linalg.norm(normals, axis=1) / np.linalg.norm(directions, axis=1))[:, None]

    expected = take(before["vertex"], "xyz") @ matrix[:, :3].T + matrix[:, 3]
    if form != "ascii":
        expected[:, 1] = expected[:, 1].astype("f4")
    np.testing.assert_allclose(take(after["vertex"], "xyz"), expected, rtol=0, atol=1e-14)
    for name, axes in [("vertex", ["nx", "ny", "nz"]), ("face", ["normal_x", "normal_y", "normal_z"])]:
        np.testing.assert_allclose(take(after[name], axes), turned(take(before[name], axes)), rtol=1e-7)
    for old, new in zip(before["face"], after["face"], strict=True):
        order = np.arange(len(old["vertex_index"])) * (-1 if mirrors else 1)
        for name in ["vertex_index", "texcoord", "color", "corner_normals"]:
            old[name] = np.reshape(old[name], (len(order), -1))[order].ravel().tolist()
        expected = turned(np.reshape(old.pop("corner_normals"), (-1, 3)))
        np.testing.assert_allclose(new.pop("corner_normals"), expected.ravel(), rtol=1e-7)
    assert after == before


@pytest.mark.parametrize("form", ["binary_little_endian", "binary_big_endian"])
def test_many_blocks_are_correctly_rounded(form: str) -> None:
    random = np.random.default_rng(2)
    order = ORDERS[form]
    vertices = np.zeros(300_001, [("xyz", order + "f4", 3), ("red", "u1")])
    vertices["xyz"], vertices["red"] = random.normal(size=(len(vertices), 3)), 7
    faces = np.zeros(200_003, [("count", "u1"), ("corners", order + "i4", 3)])
    faces["count"], faces["corners"] = 3, random.integers(0, len(vertices), (len(faces), 3))
    head = ply(form, ("vertex", [*XYZ, "uchar red"], []), ("face", [INDICES], []))
    head = head.replace(b"vertex 0", b"vertex 300001").replace(b"face 0", b"face 200003")
    data = head + vertices.tobytes() + faces.tobytes()
    matrix = np.array([[0.3, 0.7, 0.1], [0.9, -0.2, 0.4], [0.1, 0.6, 0.8]]) + random.uniform(0, 0.01, (3, 3))

    vertices["xyz"] = vertices["xyz"].astype(np.longdouble) @ matrix.T + 0.1
    faces["corners"] = faces["corners"][:, [0, 2, 1]]
    result = transform(data, "--matrix", str(matrix.tolist()), "--translate", "0.1,0.1,0.1")
    assert result == head + vertices.tobytes() + faces.tobytes()
    assert f"'face' 200003 of 200003 starts at byte {len(data) - 13}" in refused(data[:-1])
    assert f"byte {len(head)} of 'in.ply'" in refused(data[:-1], "--scale", "1e300")


@text_and_binary
def test_survey_coordinates_keep_their_millimetres(form: str) -> None:
    kind = "float" if form == "ascii" else "double"

    def cloud(*point: float) -> bytes:
        return ply(form, ("vertex", [f"{kind} {axis}" for axis in "xyz"], [point]))

    data = cloud(5412345.678, 412345.001, 12.5)
    for device in "", "has_double=0":
        moved = transform(data, "--translate", "1,-2,0", CLAVE_TESTING=device)
        assert moved == cloud(5412346.678, 412343.001, 12.5)


def test_float32_needs_no_doubles() -> None:
    before, after = (ply("binary_little_endian", ("vertex", XYZ, [(x, 1 / 3, 3)])) for x in [1 / 7, 2 / 7])
    assert transform(before, "--scale", "2,1,1", CLAVE_TESTING="has_double=0") == after


@text_and_binary
def test_integers_are_never_cut_or_wrapped(form: str) -> None:
    def cloud(*row: int) -> bytes:
        return ply(form, ("vertex", ["short x", "uchar y", "int z", "char nx", "char ny", "char nz"], [row]))

    data = cloud(30, 200, -70, 90, 90, 0)
    assert transform(data, "--scale", "0.1,1.1,3") == cloud(3, 220, -210, 127, 12, 0)
    assert "7.5, which the file's int16 cannot hold" in refused(data, "--scale", "0.25,1,1")
    assert "400, which the file's uint8 cannot hold" in refused(data, "--scale", "2")


@text_and_binary
def test_missing_points_and_zero_normals(form: str) -> None:
    def cloud(x: int, z: float) -> bytes:
        return ply(
            form, ("vertex", XYZ + NORMAL, [[np.nan] * 6, (x, 2, 3, 0, 0, 0), (z, z, np.nan, 0, 1, 0)])
        )

    assert transform(cloud(1, 5), *MIRROR) == cloud(-1, np.nan)


@text_and_binary
def test_mirrored_strips_face_outward(form: str) -> None:
    def triangles(indices: list[int]) -> list[tuple[int, ...]]:
        found, start = [], 0
        for i, index in enumerate(indices):
            start = i + 1 if index < 0 else start
            if i >= start + 2 and len(set(three := indices[i - 2 : i + 1])) == 3:
                found.append(
                    tuple(np.roll(three[:: (-1) ** (i - start)], -np.argmin(three[:: (-1) ** (i - start)])))
                )
        return found

    strips = [0, 1, 2, 3, -1, 4, 5, 6, 7, 8, -1, 9, 9, 3, 2, -1, 1, 2, -1]
    long_strip = list(range(250_000 if ORDERS[form] else 10))
    properties = ["list int int vertex_indices", "uchar material"]
    data = ply(form, ("tristrips", properties, [(strips, 5), ([], 6), (long_strip, 7)]), POINT)
    mirrored = transform(data, *MIRROR)
    after = parse(mirrored)["tristrips"]
    assert triangles(after[0]["vertex_indices"]) == [(a, c, b) for a, b, c in triangles(strips)]
    assert [row["material"] for row in after] == [5, 6, 7]
    assert transform(mirrored, *MIRROR) == data


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@text_and_binary
def test_line_ends_marks_and_padding(form: str, newline: str) -> None:
    def cloud(x: int) -> bytes:
        vertex = ("vertex", ["uchar my label", "float X", "float Y", "float Z"], [(10, x, 2, 3)])
        return b"\xef\xbb\xbf" + ply(form, vertex, ("face", [], []), newline=newline) + b"\r\n\x1a\0"

    assert transform(cloud(1), *MIRROR) == cloud(-1)


def test_text_keeps_its_spelling() -> None:
    head = ply("ascii", ("vertex", XYZ, [(0, 0, 0)] * 2)).removesuffix(b"0 0 0\n" * 2)
    body = b"\n  %b\t+2.50 3e0  9 9 \ncomment 1 2 3\n%b -0.0 .5"
    assert transform(head + body % (b"1.0", b"2"), *MIRROR) == head + body % (b"-1", b"-2")


@text_and_binary
def test_no_vertices(form: str) -> None:
    data = ply(form, ("vertex", XYZ, []), ("face", [INDICES], []))
    assert transform(data, *MIRROR) == data


TRIANGLE: Element = ("face", [INDICES], [[[0, 0, 0]]])
TEXT = ply("ascii", POINT, TRIANGLE)
BINARY = ply("binary_little_endian", POINT, TRIANGLE)
LONG_LIST = ply("binary_little_endian", POINT, ("face", ["list int int vertex_indices"], [[[]]]))[:-4]

BAD_FILES = {
    "is empty": b"",
    "is not PLY": b"solid cube\n",
    "UTF-16": TEXT.decode().encode("utf-16"),
    "no 'end_header'": TEXT[:100],
    "in.ply:2: expected a format": TEXT.replace(b"ascii", b"binary"),
    "in.ply:5: expected 'element NAME COUNT'": TEXT.replace(b"vertex 1", b"vertex -1"),
    "in.ply:6: 'real' is not a PLY type": TEXT.replace(b"float x", b"real x"),
    "in.ply:7: 'x' of 'vertex' is declared twice": TEXT.replace(b"float y", b"float x"),
    "has no 'z'": TEXT.replace(b"float z", b"float w"),
    "no element 'vertex'": TEXT.replace(b"element vertex", b"element point"),
    "is a list": TEXT.replace(b"float x", b"list uchar float x"),
    "64-bit integer": TEXT.replace(b"float x", b"int64 x"),
    "claims 4000000000 of 'vertex'": TEXT.replace(b"vertex 1", b"vertex 4000000000"),
    f"claims {2**62} of 'vertex'": BINARY.replace(b"vertex 1", b"vertex %d" % 2**62),
    "in.ply:9: the file is truncated": BINARY[:-13],
    "'face' 2 of 2": BINARY.replace(b"face 1", b"face 2"),
    "'face' 1 of 1": LONG_LIST + struct.pack("<i", 2**31 - 1),
    "has a length of -1": LONG_LIST + struct.pack("<i", -1),
    "4 more bytes": BINARY + b"more",
    "ends after 1 of the 2 'face'": TEXT.replace(b"face 1", b"face 2"),
    "in.ply:13: the file is truncated": TEXT[:-3],
    "in.ply:12: this 'vertex' has 2 numbers": TEXT.replace(b"0 2 3", b"0 2"),
    "in.ply:14: the file has more rows": TEXT + b"1 2 3\n",
    "decimal points": TEXT.replace(b"0 2 3", b"0,5 2 3"),
    "has a length of 2.5": TEXT.replace(b"3 0 0 0", b"2.5 0 0 0"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_files(cause: str) -> None:
    message = refused(BAD_FILES[cause])
    assert cause in message
    assert "in.ply" in message


UNMIRRORABLE: dict[str, Element] = {
    "has no list 'vertex_indices'": ("face", ["int a", "int b", "int c"], [(0, 0, 0)]),
    "may belong to the corners": ("face", [INDICES, "list uchar int next"], [([0, 0, 0], [1, 2, 3])]),
    "corners of faces": ("face_extras", ["list uchar int next"], [[[1, 2, 3]]]),
    "is unsigned": ("normal", ["uchar nx", "uchar ny", "uchar nz"], [(128, 128, 255)]),
    "has no 'nz'": ("normal", NORMAL[:2], [(1, 0)]),
    "needs 256 indices": ("tristrips", [INDICES], [[list(range(255))]]),
}


@pytest.mark.parametrize("cause", UNMIRRORABLE)
def test_what_cannot_follow_a_mirror(cause: str) -> None:
    data = ply("binary_little_endian", POINT, UNMIRRORABLE[cause])
    assert cause in refused(data, *MIRROR)
    assert transform(data, "--translate", "1,0,0") == data.replace(
        struct.pack("<ff", 0, 2), struct.pack("<ff", 1, 2)
    )


def test_texture_faces_follow_a_mirror() -> None:
    corners = ["list uchar int texture_vertex_indices"]
    data = ply("ascii", POINT, ("multi_texture_face", corners, [[[4, 5, 6]]]))
    assert transform(data, *MIRROR).split()[-4:] == [b"3", b"4", b"6", b"5"]


@text_and_binary
def test_directions_and_lengths_never_stay_behind(form: str) -> None:
    def cloud(names: str, x: int = 1) -> bytes:
        properties = XYZ + [f"float {name}" for name in names.split()]
        return ply(form, ("vertex", properties, [[x, *range(len(properties) - 1)]]))

    turn, grow = ["--rotate", "x,30"], ["--scale", "2"]
    splat = "opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3"
    for steps in turn, grow, MIRROR:
        assert "Gaussian splat" in refused(cloud(splat), *steps)
    assert "'vx' of 'vertex' is part of a vector" in refused(cloud("vz vy vx"), *turn)
    assert "'tangent_x'" in refused(cloud("tangent_x tangent_y tangent_z"), *MIRROR)
    for names in "normal_0 normal_1 normal_2", "rotation_0 rotation_1 rotation_2", "x_eye y_eye z_eye":
        assert f"'{names.split()[0]}' of 'vertex' is part of a vector" in refused(cloud(names), *turn)
    assert transform(cloud("color_0 color_1 color_2"), *MIRROR) == cloud("color_0 color_1 color_2", -1)
    assert "'radius' of 'vertex' is a length" in refused(cloud("radius"), *grow)

    everything = splat + " vx vy vz radius"
    assert transform(cloud(everything), "--translate", "2,0,0") == cloud(everything, 3)
    assert transform(cloud("radius index flux fluy"), *MIRROR) == cloud("radius index flux fluy", -1)
