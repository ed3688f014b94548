"""Matrix Market files, sparse products in `clave eval`, and the example of conjugate gradients."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from programs import BUILD, clave, public_files, refusal, run

WIDE = "coordinate real general\n2 3 4\n1 1 1.5\n2 3 2\n1 2 -1\n2 3 +5e-1\n"


def write(text: str) -> str:
    Path("m.mtx").write_bytes(f"%%MatrixMarket matrix {text}".encode())
    return "A=m.mtx"


@pytest.mark.parametrize(("path", "answer"), public_files(".mtx"))
def test_public_files(path: Path, answer: dict[str, Any]) -> None:
    m, n = answer["shape"]
    for x, weights, key in [
        (np.ones(n), np.ones(m), "sum_A_ones"),
        (np.arange(1.0, n + 1), np.arange(1, m + 1) ** 2, "weighted"),
    ]:
        if key not in answer:
            continue
        np.save("x.npy", x)
        y = np.array(clave("eval", "A @ x", f"A={path}", "x=x.npy").split(), dtype=complex)
        assert weights @ y == pytest.approx(complex(answer[key]), rel=1e-9, nan_ok=True)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [("A @ [1, 2, 4]", "-0.5 10"), ("A.T @ [2, 4]", "3 -2 10"), ("[2, 4] @ A", "3 -2 10")],
)
def test_products(expression: str, expected: str) -> None:
    assert clave("eval", expression, write(WIDE)) == expected + "\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("array integer skew-symmetric\n3 3\n1\n2\n3", "0 -1 -2\n1 0 -3\n2 3 0\n"),
        ("ARRAY Integer General\r\n% note\r\n\r\n1 1\r\n\t9007199254740993 \r\n", "9007199254740993\n"),
    ],
)
def test_an_array_file_is_dense(text: str, expected: str) -> None:
    assert clave("eval", "A", write(text)) == expected


def test_type_option() -> None:
    clave("eval", "A", write("array real general\n1 1\n0.1\n"), "--type", "f32", "-o", "a.npy")
    assert np.load("a.npy").dtype == np.float32
    huge = write("coordinate real general\n1 1 1\n1 1 1e300\n")
    assert "m.mtx:3: 1e+300 is too large for float32" in refusal("eval", "A @ [1]", huge, "--type", "f32")


def test_a_large_file_stays_sparse() -> None:
    # Its upper triangle is longer than the reader's buffer, and it would take 320 GB as an array.
    n = 200_000
    entries = "".join(f"{i} {i + 1} {i % 7}\r\n" for i in range(1, n))
    matrix = write(f"coordinate integer symmetric\r\n{n} {n} {n - 1}\r\n{entries}")
    np.save("x.npy", np.ones(n))
    clave("eval", "A @ x", matrix, "x=x.npy", "-o", "y.npy")
    above = np.arange(1, n) % 7
    np.testing.assert_array_equal(np.load("y.npy"), np.r_[above, 0] + np.r_[0, above])


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("A", "never made dense"),
        ("2 * A", "never made dense"),
        ("A[0]", "never made dense"),
        ("A @ [1, 2]", "shape (2, 3) by shape (2,)"),
        ("[1, 2, 3] @ A", "shape (3,) by shape (2, 3)"),
        ("A @ A", "shape (2, 3) by shape (2, 3)"),
    ],
)
def test_other_uses_are_refused(expression: str, message: str) -> None:
    assert message in refusal("eval", expression, write(WIDE))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("coordinate real\n1 1 0\n", "1: a Matrix Market file starts with"),
        ("coordinate quaternion general\n", "1: the field is 'quaternion'"),
        ("array pattern general\n1 1\n", "1: a pattern has no values"),
        ("coordinate real general\n% nothing\n", "2: the file ends before"),
        ("coordinate real general\n2 -2 0\n", "2: the number of columns is '-2'"),
        ("coordinate real general\n9999999999 9999999999 0\n", "2: 9999999999 rows of"),
        ("coordinate real general\n2 2 99999999999999\n1 1 1\n", "2: the header announces 99999999999999"),
        ("array real general\n1000000 1000000\n1\n", "2: the header announces 1000000000000"),
        ("coordinate real symmetric\n2 3 0\n", "2: a matrix with a symmetry is square"),
        ("coordinate real general\n2 2 2\n1 1 1.000000\n", "3: the file ends after 1 of its 2"),
        ("coordinate real general\n2 2 1\n1 1 1\n\n2 2 1\n", "5: the header announces 1 entries, but"),
        ("coordinate real general\n2 2 1\n0 1 1\n", "3: the row is '0'"),
        ("coordinate real general\n2 2 1\n1 3 1\n", "3: the column is '3'"),
        ("coordinate real general\n2 2 1\n1 1 1,5\n", "3: '1,5' is not a number"),
        ("coordinate real general\n2 2 1\n1 1 1 2\n", "3: expected a row, a column and a value"),
        ("coordinate integer general\n2 2 1\n1 1 1.5\n", "3: the header announces integers"),
        ("coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "3: a skew-symmetric matrix has zeros"),
        ("coordinate complex general\n2 2 1\n1 1 1.000\n", "3: expected a row, a column, a real and an"),
        ("coordinate complex hermitian\n2 2 1\n1 1 1 2\n", "3: a hermitian matrix has real numbers"),
        ("coordinate complex skew-symmetric\n2 2 1\n1 1 0 2\n", "3: a skew-symmetric matrix has zeros"),
        ("coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n", "4: a matrix with a symmetry stores one"),
    ],
)
def test_bad_files(text: str, message: str) -> None:
    assert f"m.mtx:{message}" in refusal("eval", "A @ [1, 1]", write(text))


def test_conjugate_gradients() -> None:
    line = 2 * np.eye(24) - np.eye(24, k=1) - np.eye(24, k=-1)
    solution = np.linalg.solve(np.kron(line, np.eye(24)) + np.kron(np.eye(24), line), np.ones(24 * 24))
    output = run(BUILD / "examples/conjugate_gradients").stdout
    results = re.findall(r"(\w+): (\d+) iterations, mean (\S+), relative residual (\S+)", output)
    assert [name for name, *_ in results] == ["sparse", "dense"]
    for _, iterations, mean, residual in results:
        assert int(iterations) < 60
        assert float(mean) == pytest.approx(solution.mean(), rel=1e-5)
        assert float(residual) < 1e-4


def test_a_right_hand_side_is_one_column() -> None:
    Path("a.mtx").write_text(
        "%%MatrixMarket matrix coordinate unsigned-integer general\n2 3 2\n1 3 5\n2 1 7\n"
    )
    Path("b.mtx").write_text("%%MatrixMarket matrix array double general\n3 1\n1\n2\n3\n")
    assert clave("eval", "A @ b", "A=a.mtx", "b=b.mtx") == "15 7\n"
