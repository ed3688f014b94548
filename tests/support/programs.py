"""Running the built programs, and finding the public test files."""

import itertools
import json
import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLAVE_BUILD_DIR", ROOT / "build/release")).resolve()
CLAVE = BUILD / "bin/clave"
DATA = ROOT.parent / "shared/data"
THOROUGH = os.environ.get("CLAVE_THOROUGH") == "1"
[VERSION] = re.findall(r"project\(clave VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())


def run(*command: object, status: int = 0, **environment: str) -> subprocess.CompletedProcess[str]:
    """Run a program, which must end with this status."""
    words = [str(word) for word in command]
    result = subprocess.run(words, env=os.environ | environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def in_turn(cases: Iterable[Any], variants: Sequence[Any]) -> list[tuple[Any, Any]]:
    """Parameters that give each case one of the variants, or with CLAVE_THOROUGH=1 all."""
    return list(itertools.product(cases, variants) if THOROUGH else zip(cases, itertools.cycle(variants)))


def sampled(cases: Sequence[Any], step: int) -> Sequence[Any]:
    """One in so many, or with CLAVE_THOROUGH=1 all."""
    return cases if THOROUGH else cases[::step]


def on_library_path(folder: Path) -> str:
    """LD_LIBRARY_PATH with this folder first. The driver may need the rest."""
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))


def clave(*arguments: object, **environment: str) -> str:
    """The output of a command that must succeed and say nothing else."""
    result = run(CLAVE, *arguments, **environment)
    assert result.stderr == ""
    return result.stdout


def refusal(*arguments: object, status: int = 2, **environment: str) -> str:
    """The message of a command that must fail, print no result and change no file."""

    def files() -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}

    before = files()
    result = run(CLAVE, *arguments, status=status, **environment)
    assert result.stdout == ""
    assert files() == before
    return result.stderr


def public_files(extension: str) -> list[Any]:
    """Parameters (path, answer) for the public files of one kind."""
    if not DATA.is_dir():
        return [pytest.param(None, None, marks=pytest.mark.skip(reason="../shared/data is absent"))]
    entries = json.loads((DATA / "expected.json").read_text())
    return [
        pytest.param(DATA / entry["file"], entry["answer"], id=entry["file"])
        for entry in entries
        if entry["file"].endswith(extension)
    ]


def check_eval(expression: str, expected: Any, **arrays: Any) -> None:  # noqa: ANN401
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)
    clave("eval", expression, *(f"{name}={name}.npy" for name in arrays), "-o", "y.npy")
    np.testing.assert_array_equal(np.load("y.npy"), expected, strict=True)
