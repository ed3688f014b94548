"""Develops a dull, noisy photograph: white balance, an edge-keeping filter, sharpening and a tone curve.

python3 develop_photo.py [PHOTO] [--library numpy|cupy|clave.numpy] [--picture developed.png]
"""

import argparse
import importlib
import math
from typing import Any

import numpy
from PIL import Image

GAMMA = 2.2
LEVELS = 1024


def denoise(np: Any, image: Any, tolerance: float) -> Any:
    """A bilateral filter: each pixel becomes the mean of those around it that are like it."""
    rows, columns = image.shape
    padded = np.pad(image, 2, mode="reflect")
    total, weights = np.zeros_like(image), np.zeros_like(image)
    for i in range(5):
        for j in range(5):
            neighbour = padded[i : i + rows, j : j + columns]
            distance = (i - 2) ** 2 + (j - 2) ** 2
            weight = np.exp(-distance / 8 - ((neighbour - image) / tolerance) ** 2)
            total += weight * neighbour
            weights += weight
    return total / weights


def blur(np: Any, image: Any, sigma: float) -> Any:
    """A Gaussian blur, down the columns and then along the rows."""
    rows, columns = image.shape
    radius = math.ceil(2 * sigma)
    taps = [math.exp(-0.5 * (k / sigma) ** 2) for k in range(-radius, radius + 1)]
    taps = [tap / sum(taps) for tap in taps]
    padded = np.pad(image, radius, mode="reflect")
    down: Any = sum(tap * padded[k : k + rows] for k, tap in enumerate(taps))
    return sum(tap * down[:, k : k + columns] for k, tap in enumerate(taps))


def develop(np: Any, photo: Any) -> Any:
    """Both photographs are bytes, of shape (rows, columns, 3)."""
    light = (photo.astype(np.float32) / 255) ** GAMMA
    cast = light.mean(axis=(0, 1), dtype=np.float64)
    light *= (cast.mean() / cast).astype(np.float32)  # the scene is taken to be grey on average
    image = light ** (1 / GAMMA)

    # The eye sees detail in brightness alone, so colour can simply be blurred.
    red, green, blue = image[..., 0], image[..., 1], image[..., 2]
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    redness, blueness = blur(np, red - luma, 2), blur(np, blue - luma, 2)
    luma = denoise(np, luma, 0.06)
    luma += 0.8 * (luma - blur(np, luma, 1.5))

    # The tone curve is halfway between none and one that makes the histogram flat.
    level = np.clip(luma * LEVELS, 0, LEVELS - 1).astype(np.int32)
    curve = np.cumsum(np.bincount(level.ravel(), minlength=LEVELS)) / level.size
    luma = (luma + curve.astype(np.float32)[level]) / 2

    red, blue = luma + 1.8 * redness, luma + 1.8 * blueness
    green = (luma - 0.299 * red - 0.114 * blue) / 0.587
    return (255 * np.clip(np.stack([red, green, blue], axis=-1), 0, 1) + 0.5).astype(np.uint8)


def snapshot(rows: int, columns: int) -> Any:
    """Stands in for a camera: balls on a chequered floor, in dim yellow light."""
    rng = numpy.random.default_rng(1)
    y, x = (axis.astype("float32") / rows for axis in numpy.ogrid[:rows, :columns])
    distance = 1 / numpy.maximum(y - 0.25, 0.01)
    squares = (numpy.floor(2 * distance) + numpy.floor(3 * distance * (x - 0.7))) % 2
    floor = 0.55 + (0.5 * squares - 0.25) * numpy.exp(-distance / 8)
    scene = numpy.where(y > 0.25, floor, 0.85 - 1.2 * y)[..., None].repeat(3, axis=2)
    balls = [(0.75, 0.42, 0.14, (0.3, 0.9, 0.4)), (0.35, 0.55, 0.2, (1, 0.3, 0.25))]
    for across, down, radius, colour in [*balls, (1.1, 0.65, 0.24, (0.3, 0.5, 1))]:
        dx, dy = (x - across) / radius, (y - down) / radius
        inside = dx**2 + dy**2 < 1
        lit = numpy.maximum(0.7 * numpy.sqrt(abs(1 - dx**2 - dy**2)) - 0.5 * (dx + dy), 0)[inside, None]
        scene[inside] = (0.2 + 0.8 * lit) * colour + 0.5 * lit**40
    exposed = 20 + scene * (130, 115, 80) + 5 * rng.standard_normal(scene.shape)
    return exposed.clip(0, 255).astype(numpy.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", help="by default, a made-up one")
    parser.add_argument("--library", choices=["numpy", "cupy", "clave.numpy"], default="clave.numpy")
    parser.add_argument("--rows", type=int, default=2000, help="of the made-up photograph")
    parser.add_argument("--picture", default="developed.png", help="gets it before and after")
    options = parser.parse_args()
    np = importlib.import_module(options.library)

    if options.photo:
        photo = np.asarray(numpy.array(Image.open(options.photo).convert("RGB")))
    else:
        photo = np.asarray(snapshot(options.rows, options.rows * 3 // 2))
    both = np.concatenate([photo, develop(np, photo)], axis=1)
    Image.fromarray(both.get() if hasattr(both, "get") else both).save(options.picture)


if __name__ == "__main__":
    main()
