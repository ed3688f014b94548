"""Transforms and convolution from the command line, and their example."""

import numpy as np
from programs import BUILD, clave, run


def test_a_file_in_pieces_gives_numpys_answer() -> None:
    x = np.random.default_rng(1).random((40_000, 12), np.float32)
    np.save("x.npy", x)
    clave("eval", "abs(rfft(convolve(x, float32([1, 2, 3]))))", "x=x.npy", "-o", "y.npy", "--memory", "4M")
    smooth = sum(weight * np.pad(x, [(0, 0), (k, 2 - k)]) for k, weight in enumerate([1, 2, 3]))
    np.testing.assert_allclose(np.load("y.npy"), abs(np.fft.rfft(smooth)), atol=1e-4)


def test_the_spectral_poisson_solver() -> None:
    assert float(run(BUILD / "examples/spectral_poisson").stdout.split()[-1]) < 1e-5
