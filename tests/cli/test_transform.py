"""clave transform."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from programs import clave, public_files, refusal


def transform(text: str, *options: str, **environment: str) -> str:
    Path("in.obj").write_bytes(text.encode())
    assert clave("transform", "in.obj", "-o", "out.obj", *options, **environment) == ""
    return Path("out.obj").read_bytes().decode()


def records(path: Path, keyword: str) -> Any:  # noqa: ANN401
    lines = [line.split() for line in path.read_text().splitlines()]
    return np.array([words[1:4] for words in lines if words[:1] == [keyword]], float).reshape(-1, 3)


@pytest.mark.parametrize(("path", "answer"), public_files(".obj"))
def test_public_meshes(path: Path, answer: dict[str, Any]) -> None:
    clave("transform", path, "-o", "same.obj")
    assert Path("same.obj").read_bytes() == path.read_bytes()

    clave("transform", path, "--rotate", "y,90", "-o", "out.obj")
    x, y, z = records(Path("out.obj"), "v").T
    assert len(x) == answer["vertices"]
    assert np.arange(1, len(x) + 1) @ (-z + 2 * y + 3 * x) == pytest.approx(answer["order_sum"], abs=1e-6)
    for keyword in ["v", "vn"]:
        expected = records(path, keyword)[:, ::-1] * [1, 1, -1]
        np.testing.assert_array_equal(records(Path("out.obj"), keyword), expected)

    def the_rest(file: Path) -> list[bytes]:
        return [line for line in file.read_bytes().splitlines(True) if not line.startswith((b"v ", b"vn "))]

    assert the_rest(Path("out.obj")) == the_rest(path)


def test_steps_apply_in_the_order_given() -> None:
    assert transform("v 1 2 3\n", "--scale", "2", "--translate", "-1,0,0") == "v 1 4 6\n"
    assert transform("v 1 2 3\n", "--translate", "-1,0,0", "--scale", "2") == "v 0 4 6\n"
    assert (
        transform("v 1 2 3\n", "--rotate", "z,90", "--scale", "1,2,3", "--rotate", "X,-450") == "v -2 9 -2\n"
    )
    assert transform("v 2 4 2\n", "--matrix", "[[1,0,0,0],[0,1,0,0],[0,0,1,2],[0,0,1,0]]") == "v 1 2 2\n"


@pytest.mark.parametrize("degrees", [30, 100, 200, -50])
def test_any_angle(degrees: int) -> None:
    transform("v 1 0 5\n", "--rotate", f"z,{degrees}")
    angle = np.radians(degrees)
    np.testing.assert_allclose(records(Path("out.obj"), "v"), [[np.cos(angle), np.sin(angle), 5]], atol=1e-15)


def test_only_the_changed_numbers_are_rewritten() -> None:
    before = (
        "\ufeffv\t+1.0  2.50 3e0 0.1 0.2 0.3 # v 1 1 1\r\n  v 1 \\\r\n 2 3\rvt 1 1\n# café\nv 5412345.678 0 0"
    )
    after = (
        "\ufeffv\t2  2.50 3e0 0.1 0.2 0.3 # v 1 1 1\r\n  v 2 \\\r\n 2 3\rvt 1 1\n# café\nv 5412346.678 0 0"
    )
    assert transform(before, "--translate", "1,0,0") == after


def test_normals_stay_normal_and_mirrors_face_outward() -> None:
    transform("v 0 0 0\nvn 0.6 0.8 0\n", "--scale", "3,4,1", "--translate", "9,9,9")
    np.testing.assert_allclose(records(Path("out.obj"), "vn"), [[0.5**0.5, 0.5**0.5, 0]])
    mirrored = transform("v 1 0 0\nvn 1 0 0\nvn nan nan nan\nf 1/1 2/2 3/3 44/4\n", "--scale", "-1,1,1")
    assert mirrored == "v -1 0 0\nvn -1 0 0\nvn nan nan nan\nf 1/1 44/4 3/3 2/2\n"


def test_a_device_without_doubles_never_drops_digits() -> None:
    no_doubles = {"CLAVE_TESTING": "has_double=0"}
    assert transform("v 0.348799 0.1 3\n", "--rotate", "y,90", **no_doubles) == "v 3 0.1 -0.348799\n"
    assert transform("v 0.1 0 0\n", "--translate", "5412000,0,0", **no_doubles) == "v 5412000.1 0 0\n"
    assert transform("v 5412345.678 0 0\n", "--scale", "2", **no_doubles) == "v 10824691.356 0 0\n"
    halving = str(np.diag([1, 1, 1, 2]).tolist())
    assert transform("v 1 2 3\n", "--matrix", halving, **no_doubles) == "v 0.5 1 1.5\n"


def test_arrays_of_points() -> None:
    points = np.random.default_rng(1).normal(size=(50, 3)).astype("f4")
    np.save("in.npy", points)
    np.save("m.npy", np.diag([2, 4, 8]))
    clave("transform", "in.npy", "--matrix", "m.npy", "-o", "in.npy")
    np.testing.assert_array_equal(np.load("in.npy"), points * np.array([2, 4, 8], "f4"))
    assert np.load("in.npy").dtype == "f4"


def test_float32_arrays_are_rounded_once() -> None:
    points = np.random.default_rng(2).normal(size=(70_000, 3)).astype("f4")
    expected = (points.astype(float) * 0.1 + [0.3, 0, 0]).astype("f4")
    points[-1, 1], expected[-1] = np.inf, np.nan
    np.save("in.npy", points)
    clave("transform", "in.npy", "--scale", "0.1", "--translate", "0.3,0,0", "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), expected)
    assert "float32 cannot hold" in refusal("transform", "in.npy", "--scale", "1e60", "-o", "out.npy")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"solid cube\n", "no vertices"),
        (b"v 1 2 3\nv 1 2\n", "in.obj:2"),
        (b"v 1,5 2,5 3,5\n", "decimal points"),
        (b"v 1 2 nan\n", "'nan'"),
        (b"v 1 2 3 v 4 5 6\n", "'v' is not"),
        (b"v 1 2 3\no C:\\\nv 4 5 6\n", "backslash"),
        (b"v 1 2 3\nV 1 2 3\n", "'V'"),
        (b"v 1 2 3\nv,1,2,3\n", "'v,1,2,3'"),
        ("v 1 2 3\nv\u00a01 2 3\n".encode(), "in.obj:2"),
        ("v 1 2 3\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_bad_meshes(content: bytes, cause: str) -> None:
    Path("in.obj").write_bytes(content)
    assert cause in refusal("transform", "in.obj", "-o", "out.obj")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--rotate", "w,90"], "AXIS,DEGREES"),
        (["--rotate", "y"], "AXIS,DEGREES"),
        (["--scale", "1,5"], "X,Y,Z"),
        (["--translate", "1,2,x"], "1,2,x"),
        (["--translate", "1,2,inf"], "inf"),
        (["--matrix", "[1,2,3]"], "(3,)"),
        (["--matrix", "zeros(4,4)"], "w becomes 0"),
    ],
)
def test_bad_options(options: list[str], cause: str) -> None:
    Path("in.obj").write_text("v 1 2 3\n")
    assert cause in refusal("transform", "in.obj", "-o", "in.obj", *options)


def test_bad_paths() -> None:
    Path("in.obj").write_text("v 1 2 3\n")
    Path("in.fbx").write_text("v 1 2 3\n")
    assert "No such file" in refusal("transform", "none.obj", "-o", "out.obj")
    assert ".obj meshes" in refusal("transform", "in.fbx", "-o", "out.fbx")
    assert "must end in .obj" in refusal("transform", "in.obj", "-o", "out.ply")
    assert "--output" in refusal("transform", "in.obj")


def test_microsofts_nan_is_no_comment() -> None:
    text = transform("v 1 2 3\nvn -1.#IND00 -1.#IND00 -1.#IND00\n", "--scale", "1,1,2")
    assert text.startswith("v 1 2 6\nvn ")
    Path("in.obj").write_text("v 1 2 1.#INF00\n")
    assert "1.#INF00" in refusal("transform", "in.obj", "-o", "out.obj", "--translate", "0,0,5")


@pytest.mark.parametrize("degrees", [20, 40, 50])
def test_flattening_is_no_mirror(degrees: int) -> None:
    steps = f"--rotate x,{degrees} --rotate y,25 --scale 1,1,0 --rotate y,-25 --rotate x,-{degrees}"
    assert transform("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", *steps.split()).endswith("f 1 2 3\n")
