"""The examples print the right numbers, and the README quotes them truly."""

import re

import numpy as np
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


def test_the_readme_quotes_the_examples() -> None:
    compiled = "".join(path.read_text() for path in (ROOT / "examples").glob("*.cpp"))
    [snippet] = re.findall(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    for line in snippet.splitlines():
        assert line.split("//")[0].strip() in compiled
