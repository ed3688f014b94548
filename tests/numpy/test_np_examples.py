"""The three NumPy programs of examples/ give NumPy's results, and their pictures."""

import importlib
import math
import sys
from typing import Any

import clave.numpy as xp
import numpy as np
import pytest
from numpy_twins import HAS_DOUBLES, compare
from PIL import Image
from programs import ROOT


def example(name: str, monkeypatch: pytest.MonkeyPatch, *arguments: str) -> Any:
    """Its module, after it has run."""
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(sys, "argv", [name, *arguments, "--picture", "picture.png"])
    module = importlib.import_module(name)
    module.main()
    with Image.open("picture.png") as picture:
        assert np.asarray(picture).std() > 10
    return module


def test_tsunami(monkeypatch: pytest.MonkeyPatch) -> None:
    tsunami = example("tsunami", monkeypatch, "--cells", "47", "--minutes", "10")
    compare(tsunami.simulate(xp, 47, 600), tsunami.simulate(np, 47, 600), scale=100)


def test_option_prices(monkeypatch: pytest.MonkeyPatch) -> None:
    options = example("option_prices", monkeypatch, "--paths", "3000")
    ours, errors = map(np.asarray, options.estimates(xp, options.simulate(xp, 9000, batch=3000)[0]))
    theirs, _ = options.estimates(np, options.simulate(np, 9000)[0])
    np.testing.assert_array_less(abs(ours - theirs), 4 * math.sqrt(2) * errors)
    assert abs(ours[0] - 11.348) < 4 * errors[0]  # by Black and Scholes's formula


@pytest.mark.skipif(not HAS_DOUBLES, reason="it asks for float64")
def test_develop_photo(monkeypatch: pytest.MonkeyPatch) -> None:
    photo = example("develop_photo", monkeypatch, "--rows", "50")
    taken = photo.snapshot(50, 75)
    errors = abs(photo.develop(xp, xp.asarray(taken)).get().astype(int) - photo.develop(np, taken))
    assert errors.max() <= 2
    assert errors.mean() < 0.01
