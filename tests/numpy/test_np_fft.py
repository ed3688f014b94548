"""The names of `numpy.fft`, and the two sliding products."""

import clave.numpy as xp
import pytest
from comparing import floats, refused
from numpy_twins import agrees, cases


@pytest.mark.parametrize(
    "code",
    cases("""
    fft.fft(a); fft.ifft(z, 4, 0, "ortho"); fft.rfft(a); fft.irfft(z); fft.hfft(z, 9)
    fft.ihfft(a, norm="forward"); fft.fft2(z); fft.ifft2(z); fft.rfft2(a); fft.irfft2(z, (4, 9))
    fft.fftn(z, (-1, 4), (0, 1)); fft.ifftn(z); fft.rfftn(a); fft.irfftn(z); fft.fftn(z, axes=(1, 1))
    fft.fft(z, out=z); fft.fft([1, 2]); fft.fftn(a, axes=()); fft.fftfreq(5, 0.1); fft.fftfreq(4)
    fft.rfftfreq(5, 2); fft.fftshift(a); fft.ifftshift(z, 1); convolve(a[0], [1, 2])
    convolve(2, a[0], "same"); correlate(z[0, :2], z[1]); correlate(a[0], a[1], "full")
    """),
)
def test_names(code: str) -> None:
    agrees(eval(f"lambda np, a, z: np.{code}"), floats(4, 5), floats(4, 10).view("F"))


def test_refusals() -> None:
    a = xp.ones((2, 2))
    with refused("axis 2 is out of bounds", error=IndexError):
        xp.fft.fft(a, axis=2)
    with refused("real items", error=TypeError):
        xp.fft.rfft(a * 1j)
    with refused("whole number"):
        xp.fft.fftfreq(2.5)
    with refused("two vectors"):
        xp.convolve(a, a)
