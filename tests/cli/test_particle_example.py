"""The particle example agrees with the same step in NumPy."""

import numpy as np
import pytest
from programs import BUILD, run


def test_particle_step() -> None:
    # These are short binary fractions, so that the step is exact in either precision.
    start = np.outer(np.arange(10000), [37, 101, 211, 7]) % 1021 / 1024
    velocity = start[:, 2:] - [0.5, 8 * 0.125]
    position = (start[:, :2] + velocity * 0.125) % 1
    cells = (position * 4).astype(int) @ [1, 4]
    order = np.argsort(cells, kind="stable")
    starts = np.searchsorted(cells[order], np.arange(16))

    *rows, energy = run(BUILD / "examples/particle_step").stdout.splitlines()
    expected = np.column_stack([starts, position[order][starts]])
    np.testing.assert_array_equal(np.loadtxt(rows, dtype=np.float32), expected)
    assert float(energy) == pytest.approx((velocity**2).sum() / 2, rel=1e-6)
