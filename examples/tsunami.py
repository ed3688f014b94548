"""A tsunami crosses a basin with a shoal and two islands: the shallow-water equations on a staggered grid.

python3 tsunami.py [--library numpy|cupy|clave.numpy] [--cells 512] [--picture tsunami.png]
"""

import argparse
import importlib
from typing import Any

import matplotlib.pyplot as plt

GRAVITY = 9.81
WIDTH = 400e3  # of the basin, in metres
DRAG = 2.5e-3


def simulate(np: Any, cells: int, seconds: float) -> tuple[Any, Any]:
    """The sea's surface at the end, and the highest that it has been. Land is NaN."""
    dx = WIDTH / cells
    x = (np.arange(cells) + 0.5) / cells
    x, y = x[None, :], x[:, None]

    def hill(east: float, north: float, radius: float) -> Any:
        return np.exp(-((x - east) ** 2 + (y - north) ** 2) / radius**2)

    depth = 3000 - 2700 * hill(0.45, 0.4, 0.1) - 5000 * (hill(0.35, 0.75, 0.05) + hill(0.7, 0.65, 0.04))
    land = depth < 200
    depth[land] = 200
    coast_x, coast_y = land[:, 1:] | land[:, :-1], land[1:] | land[:-1]

    surface = 5 * hill(0.15, 0.3, 0.02)
    highest = surface.copy()
    # Velocities lie on the faces between cells. Those on the basin's walls stay 0.
    u, v = np.zeros((cells, cells + 1)), np.zeros((cells + 1, cells))
    flux_x, flux_y = np.zeros_like(u), np.zeros_like(v)

    time = 0.0
    while time < seconds:
        height = depth + surface
        speed_squared = (u[:, 1:] ** 2 + u[:, :-1] ** 2 + v[1:] ** 2 + v[:-1] ** 2) / 2
        fastest = float((np.sqrt(GRAVITY * height) + np.sqrt(speed_squared)).max())
        dt = min(0.6 * dx / fastest, seconds - time)

        # The flow has no vorticity, so the slope of Bernoulli's head is all that drives it.
        head = GRAVITY * surface + speed_squared / 2
        inner_u, inner_v = u[:, 1:-1], v[1:-1]
        inner_u -= dt * (np.diff(head, axis=1) / dx + DRAG * inner_u * np.abs(inner_u) / height[:, 1:])
        inner_v -= dt * (np.diff(head, axis=0) / dx + DRAG * inner_v * np.abs(inner_v) / height[1:])
        inner_u[coast_x] = 0
        inner_v[coast_y] = 0

        # Each face carries the water of the cell upstream.
        flux_x[:, 1:-1] = inner_u * np.where(inner_u > 0, height[:, :-1], height[:, 1:])
        flux_y[1:-1] = inner_v * np.where(inner_v > 0, height[:-1], height[1:])
        surface -= dt / dx * (np.diff(flux_x, axis=1) + np.diff(flux_y, axis=0))
        highest = np.maximum(highest, surface)
        time += dt

    return np.where(land, np.nan, surface), np.where(land, np.nan, highest)


def draw(surface: Any, highest: Any, path: str) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
    for panel, field, title, colours, low, high in [
        (panels[0], surface, "Sea surface, m", "RdBu_r", -0.5, 0.5),
        (panels[1], highest, "Highest wave, m", "magma", 0, 1),
    ]:
        palette = plt.get_cmap(colours).with_extremes(bad="darkolivegreen")
        extent = (0, WIDTH / 1e3, 0, WIDTH / 1e3)
        figure.colorbar(panel.imshow(field, palette, vmin=low, vmax=high, origin="lower", extent=extent))
        panel.set(title=title, xlabel="km")
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", choices=["numpy", "cupy", "clave.numpy"], default="clave.numpy")
    parser.add_argument("--cells", type=int, default=512, help="along each side")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--picture", default="tsunami.png")
    options = parser.parse_args()
    np = importlib.import_module(options.library)

    surface, highest = simulate(np, options.cells, 60 * options.minutes)
    print(f"the highest wave in the eastern half: {float(np.nanmax(highest[:, options.cells // 2 :])):.3f} m")
    surface, highest = (each.get() if hasattr(each, "get") else each for each in (surface, highest))
    draw(surface, highest, options.picture)


if __name__ == "__main__":
    main()
