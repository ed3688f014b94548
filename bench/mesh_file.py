"""Times `clave transform` on a large binary PLY against `cp`, and checks what it writes.

    python3 bench/mesh_file.py build/release/bin/clave

Each row is the median of several runs that alternate with `cp`, with the input and the compiled kernels in
their caches. The files go in the folder for temporary files, or in --folder. It needs NumPy and GNU time.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

STEPS = ["--rotate", "z,30", "--translate", "1,2,3"]
SINE, COSINE = np.sin(np.radians(30)), np.cos(np.radians(30))
ROTATION = np.array([[COSINE, -SINE, 0], [SINE, COSINE, 0], [0, 0, 1]])
FACE = np.dtype([("count", "u1"), ("corners", "<i4", 3)])
PIECE = 1 << 20


def header(vertices: int, faces: int) -> bytes:
    lines = ["ply", "format binary_little_endian 1.0", f"element vertex {vertices}"]
    lines += [f"property float {axis}" for axis in "xyz"]
    lines += [f"element face {faces}", "property list uchar int vertex_indices", "end_header", ""]
    return "\n".join(lines).encode()


def points(vertices: int) -> Iterator[NDArray[np.float32]]:
    """Yield the same random points on every call."""
    random = np.random.default_rng(1)
    for first in range(0, vertices, PIECE):
        yield random.uniform(-100, 100, (min(PIECE, vertices - first), 3)).astype("<f4")


def triangles(vertices: int, faces: int) -> Iterator[bytes]:
    """Yield the same random faces on every call."""
    random = np.random.default_rng(2)
    for first in range(0, faces, PIECE):
        piece = np.empty(min(PIECE, faces - first), FACE)
        piece["count"] = 3
        piece["corners"] = random.integers(0, vertices, (len(piece), 3))
        yield piece.tobytes()


def write_mesh(path: Path, vertices: int, faces: int) -> None:
    with path.open("wb") as file:
        file.write(header(vertices, faces))
        file.writelines(piece.tobytes() for piece in points(vertices))
        file.writelines(triangles(vertices, faces))


def check_mesh(path: Path, vertices: int, faces: int) -> None:
    with path.open("rb") as file:
        right = file.read(len(header(vertices, faces))) == header(vertices, faces)
        for piece in points(vertices):
            moved = np.frombuffer(file.read(piece.nbytes), "<f4").reshape(-1, 3)
            np.testing.assert_allclose(moved, piece @ ROTATION.T + [1, 2, 3], rtol=2.0**-24, atol=1e-12)
        right &= all(file.read(len(piece)) == piece for piece in triangles(vertices, faces))
        if not right or file.read(1):
            raise SystemExit(f"{path} differs from the input in more than its coordinates")


def seconds(command: list[str | Path], output: Path, replace: bool) -> float:
    """Time a command that writes `output`, with the disk at rest."""
    if not replace:
        output.unlink(missing_ok=True)
    subprocess.run(["sync", "--file-system", output.parent], check=True)
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def peak_bytes(command: list[str | Path]) -> int:
    """Measure through GNU time, since a child of this process would start with this process's own peak."""
    result = subprocess.run(["time", "--format=%M", *command], check=True, capture_output=True, text=True)
    return 1024 * int(result.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clave", type=Path, help="the clave program")
    parser.add_argument("--vertices", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()

    print("| file | size | output | clave | cp | ratio | peak RSS | of size |")
    print("|---|---|---|---|---|---|---|---|")
    for name, faces in [("point cloud", 0), ("mesh", 2 * options.vertices)]:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            source, moved, copy = (Path(folder, f"{stem}.ply") for stem in ["source", "moved", "copy"])
            write_mesh(source, options.vertices, faces)
            size = source.stat().st_size
            transform: list[str | Path] = [options.clave, "transform", source, *STEPS, "-o", moved]
            subprocess.run(transform, check=True)
            peak = peak_bytes(transform)
            for replace in [False, True]:
                runs = [
                    (seconds(transform, moved, replace), seconds(["cp", source, copy], copy, replace))
                    for _ in range(options.runs)
                ]
                check_mesh(moved, options.vertices, faces)
                ours, theirs = (statistics.median(times) for times in zip(*runs, strict=True))
                print(
                    f"| {name} | {size / 1e6:.0f} MB | {'replaced' if replace else 'new'} "
                    f"| {1e3 * ours:.0f} ms | {1e3 * theirs:.0f} ms | {ours / theirs:.2f} "
                    f"| {peak / 1e6:.0f} MB | {peak / size:.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
