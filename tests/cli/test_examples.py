"""The examples print the right numbers, and the README quotes them truly."""

import re
import struct
import zlib
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pytest
from programs import BUILD, ROOT, run


def numbers_from(example: str) -> list[float]:
    return [float(word) for word in run(BUILD / "examples" / example).stdout.split()]


def test_consecutive_numbers() -> None:
    assert numbers_from("consecutive_numbers") == list(range(512))


def test_matrix_times_vector() -> None:
    assert numbers_from("matrix_times_vector") == [84, 228, 372, 516]


def test_vector_add() -> None:
    assert numbers_from("vector_add") == [62, 62]


def test_sine_in_place() -> None:
    np.testing.assert_allclose(numbers_from("sine_in_place"), np.sin(np.arange(10240)), rtol=2**-21)


def test_vertex_stage() -> None:
    assert numbers_from("vertex_stage") == [0, 2, 1, 2, 0, 2, 2, 3, 0, 2, 3, 4]


def test_with_clblast() -> None:
    if not (BUILD / "examples/with_clblast").exists():
        pytest.skip("CLBlast is not installed")
    assert numbers_from("with_clblast") == [2, 4, 8, 10]


def read_png(path: Path) -> npt.NDArray[np.int64]:
    """The (height, width, 3) pixels of an 8-bit RGB file that is not interlaced."""
    data = path.read_bytes()
    width, height, *form = struct.unpack(">IIBBBBB", data[16:29])
    assert data[:8] == b"\x89PNG\r\n\x1a\n"
    assert form == [8, 2, 0, 0, 0]
    packed, at = b"", 8
    while at < len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8 : at + 8 + size] if name == b"IDAT" else b""
        at += size + 12
    lines = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, -1).astype(np.int64)
    filters, differences = lines[:, :1], lines[:, 1:].reshape(height, width, 3)

    # A pixel is predicted from those above it and to its left, so a whole diagonal can be undone at once.
    pixels = np.zeros((height + 1, width + 1, 3), np.int64)
    for diagonal in range(height + width - 1):
        y = np.arange(max(0, diagonal - width + 1), min(height, diagonal + 1))
        x = diagonal - y
        left, up, corner = near = np.array([pixels[y + 1, x], pixels[y, x + 1], pixels[y, x]])
        paeth = np.choose(abs(left + up - corner - near).argmin(axis=0), near)
        predicted = np.choose(filters[y], [0 * left, left, up, (left + up) // 2, paeth])
        pixels[y + 1, x + 1] = (differences[y, x] + predicted) % 256
    return pixels[1:, 1:]


@pytest.fixture
def renderer() -> Path:
    if not (BUILD / "examples/renderer").exists():
        pytest.skip("libpng is not installed")
    return BUILD / "examples/renderer"


def test_renderer_draws_the_picture_in_the_manual(renderer: Path, tmp_path: Path) -> None:
    run(renderer, tmp_path / "knot.png")
    picture = read_png(tmp_path / "knot.png")
    frames = np.split(picture, picture.shape[1] // picture.shape[0], axis=1)
    covered = [(frame != picture[0, 0]).any(axis=2) for frame in frames]
    assert len(covered) == 4
    for mask, before in zip(covered, np.roll(covered, 1, axis=0), strict=True):
        assert 0.2 < mask.mean() < 0.6
        assert not mask[[0, -1]].any()
        assert not mask[:, [0, -1]].any()
        assert (mask != before).mean() > 0.05
    # Devices round differently, which moves a few samples across an edge.
    assert (abs(picture - read_png(ROOT / "docs/renderer.png")) > 2).mean() < 0.002


def test_renderer_names_a_file_that_it_cannot_write(renderer: Path, tmp_path: Path) -> None:
    assert "absent/knot.png" in run(renderer, tmp_path / "absent/knot.png", status=1).stderr


def test_the_readme_quotes_the_examples() -> None:
    compiled = "".join(path.read_text() for path in (ROOT / "examples").glob("*.cpp"))
    [snippet] = re.findall(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    for line in snippet.splitlines():
        assert line.split("//")[0].strip() in compiled
