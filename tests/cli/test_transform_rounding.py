"""clave transform on binary float32 coordinates, far from the origin."""

import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from programs import clave, refusal

Points = NDArray[np.float32]


def write(name: str, points: Points) -> None:
    if name.endswith(".npy"):
        np.save(name, points)
    elif name.endswith(".stl"):
        triangles = np.zeros(
            len(points) // 3, [("normal", "<f4", 3), ("corners", "<f4", 9), ("spare", "<u2")]
        )
        triangles["corners"] = points.reshape(-1, 9)
        Path(name).write_bytes(bytes(80) + struct.pack("<I", len(triangles)) + triangles.tobytes())
    else:
        lines = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
        lines += [f"property float {axis}" for axis in "xyz"] + ["end_header", ""]
        Path(name).write_bytes("\n".join(lines).encode() + points.astype("<f4").tobytes())


def cloud(count: int, size: float) -> Points:
    return np.random.default_rng(count).uniform(0, size, (count, 3)).astype("f4")


def check_shift(kind: str, points: Points, shift: float) -> None:
    write(f"in.{kind}", points)
    write(f"expected.{kind}", (points + np.array([shift, 0, 0])).astype("f4"))
    clave("transform", f"in.{kind}", "-o", f"out.{kind}", "--translate", f"{shift},0,0")
    assert Path(f"out.{kind}").read_bytes() == Path(f"expected.{kind}").read_bytes()


def refused(kind: str, points: Points, *steps: str, **environment: str) -> str:
    write(f"in.{kind}", points)
    return refusal("transform", f"in.{kind}", "-o", f"in.{kind}", *steps, **environment)


@pytest.mark.parametrize("kind", ["ply", "stl", "npy"])
def test_points_never_merge(kind: str) -> None:
    row = np.float32([[0.1 * i, 0, 0] for i in range(9)])
    far = ["--translate", "5412000,0,0"]
    assert "float64 coordinates" in refused(kind, row, *far)
    assert "by up to 0.2," in refused(kind, row, *far, CLAVE_TESTING="has_double=0")
    check_shift(kind, row, 100)
    check_shift(kind, row.round(), 5412000)


def test_the_verdict_is_on_the_whole_file() -> None:
    far = ["--translate", "5412000,0,0"]
    assert "by up to 0.25," in refused("ply", cloud(30, 20_000), *far)
    assert "1 across" in refused("ply", cloud(600_000, 1), "--translate", "600,0,0")
    check_shift("ply", cloud(30, 1), 600)
    assert "float32" in refused("ply", cloud(30, 1), "--scale", "1e-44")

    # The first blocks alone would be too small for where they are.
    points = cloud(600_000, 1)
    points[-10_000:] *= 1000
    points[0] = np.nan
    check_shift("npy", points, 10_000)
    check_shift("ply", points, 10_000)
    check_shift("ply", cloud(30, 100) + np.float32(5412000), 0.3)


def test_nothing_else_in_the_file_excuses_a_loss() -> None:
    row = np.float32([[0.1 * i, 0, 0] for i in range(100)])
    for points, steps in (
        (row + np.float32([0, 412_000, 0]), "--translate 5412000,0,0"),
        (row + np.float32([412_000, 0, 0]), "--translate 5000000,0,0"),
        (np.vstack([row, np.float32([-3e7, 0, 0])]), "--translate 5412000,0,0"),
        (np.vstack([cloud(1000, 50), np.float32([-3e7, 0, 0])]), "--translate 5412000,0,0"),
        (np.vstack([row / 1000, np.float32([-9000, 0, 0])]), "--translate 9000,0,0"),
        (row + np.float32([0, 5_412_000, 0]), "--rotate z,45"),
    ):
        assert "float32" in refused("ply", points, *steps.split())

    # A coarse mesh in small units has large errors, and loses nothing by them.
    check_shift("ply", cloud(1000, 1e6), 1e6)


@pytest.mark.parametrize(("shift", "declared"), [(100, "float"), (50_000, "double"), (5412000, "double")])
def test_text_declares_the_type_that_it_needs(shift: int, declared: str) -> None:
    def header(kind: str) -> str:
        axes = "".join(f"property {kind} {axis}\r\n" for axis in "zyx")
        camera = "element camera 1\r\nproperty float x\r\n"
        return f"ply\r\nformat ascii 1.0\r\n{camera}element vertex 9\r\n{axes}end_header\r\n1\r\n"

    Path("in.ply").write_bytes((header("float") + "".join(f"0 0 0.{i}\r\n" for i in range(9))).encode())
    clave("transform", "in.ply", "-o", "out.ply", "--translate", f"{shift},0,0")
    assert Path("out.ply").read_bytes().decode().startswith(header(declared))
